//! The PRs that were collected after the experiment was last run, and whether it takes them in.

use std::collections::BTreeSet;

use serde::Deserialize;

use super::Project;
use crate::cores;
use crate::error::Result;
use crate::model::pull_request::pr_number_in;
use crate::model::recipe::Recipe;
use crate::model::time::Moment;
use crate::workspace::files::Files;
use crate::workspace::layout;
use crate::workspace::pin::Pin;

/// The collected PRs that no stage has seen, and that were merged after all which it has.
pub struct NewerPrs {
    pub numbers: Vec<u64>,
    /// When the last PR that a stage has seen was merged.
    pub after: Moment,
}

impl Project<'_> {
    /// Where the experiment ends if the config does not say.
    pub(super) fn implied_end(&self) -> Result<Option<Moment>> {
        if let Some(end) = self.pinned_end() {
            return Ok(Some(end));
        }
        if !self.asker.asking.keeps_to_last_run {
            return Ok(None);
        }
        Ok(self.prs_awaiting_a_run()?.map(|newer| newer.after))
    }

    /// A pin that cannot be read is left for the split to report, or to replace.
    pub fn pinned_end(&self) -> Option<Moment> {
        Pin::load(&self.files.path(layout::PIN)).ok()??.test_until
    }

    /// The newer PRs that the next `run` will take in, and that `verify` passes over until then.
    /// There are none if the experiment has an end, in a trial, and in recipe 1, whose `verify` wants their answers.
    pub fn prs_awaiting_a_run(&self) -> Result<Option<NewerPrs>> {
        let config = self.config();
        let has_end = config.split.test_until.is_some() || self.pinned_end().is_some();
        if has_end || config.recipe == Recipe::One || self.is_trial() {
            return Ok(None);
        }
        self.newer_prs()
    }

    /// `None` if there are none, or if no stage has been run.
    pub fn newer_prs(&self) -> Result<Option<NewerPrs>> {
        // Either stage will do, so that the loss of one file does not pass for a PR that was never run.
        let mut seen = numbers_in(&self.files, layout::FILTERED)?;
        seen.extend(numbers_in(&self.files, layout::LABELED)?);
        let mut unseen = &numbers_in(&self.inputs, layout::COLLECTED)? - &seen;
        unseen.retain(|number| !self.exclusions().has_pr(*number));
        if unseen.is_empty() {
            return Ok(None);
        }
        let dates = cores::try_map(&Vec::from_iter(seen), |number| self.merged_at(*number))?;
        let Some(after) = dates.into_iter().flatten().max_by_key(Moment::end) else {
            return Ok(None);
        };
        let mut numbers = Vec::new();
        for number in unseen {
            let merged = self.merged_at(number)?;
            if merged.is_some_and(|merged| merged.instant() > after.end()) {
                numbers.push(number);
            }
        }
        if numbers.is_empty() {
            return Ok(None);
        }
        Ok(Some(NewerPrs { numbers, after }))
    }

    fn merged_at(&self, number: u64) -> Result<Option<Moment>> {
        #[derive(Deserialize)]
        struct Dated {
            merged_at: Option<Moment>,
        }
        let path = layout::pull_request(layout::COLLECTED, number);
        let pr = self.inputs.json::<Dated>(&path)?;
        Ok(pr.and_then(|pr| pr.merged_at))
    }
}

/// The PRs that have a file in a stage's folder.
pub fn numbers_in(files: &Files, folder: &str) -> Result<BTreeSet<u64>> {
    let number = |path: &String| {
        let name = path.strip_prefix(folder)?.strip_prefix('/')?;
        pr_number_in(name.strip_suffix(".json")?)
    };
    Ok(files.list(folder)?.iter().filter_map(number).collect())
}
