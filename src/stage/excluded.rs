//! What a project's `exclude` takes out, and the checks that it has really been taken out.
//!
//! If an excluded PR had tuning's last comment, a revision that was left out as `predates_tuning` can become a case.
//! `collect` still fetches an excluded PR; only `skip_prs` stops that. Among imported cases, a PR's number serves as
//! the key only if no other PR has it.

use std::collections::BTreeSet;

use super::Project;
use crate::config::Exclusions;
use crate::error::{Error, Result};
use crate::model::imported::ImportedCase;
use crate::model::pull_request::PullRequest;
use crate::model::rule_set_name::RuleSetName;
use crate::workspace::layout::{self, Unit};

impl Project<'_> {
    pub fn exclusions(&self) -> &Exclusions {
        &self.config().projects[self.name].exclude
    }

    /// The collected PRs that are excluded. They keep their places when the split is first made.
    pub fn excluded_prs(&self) -> Result<Vec<PullRequest>> {
        let mut prs = Vec::new();
        for number in self.exclusions().numbers() {
            prs.extend(
                self.inputs
                    .json(&layout::pull_request(layout::COLLECTED, number))?,
            );
        }
        Ok(prs)
    }

    /// A mistyped number would leave the PR in, while every report says that one is out.
    pub(super) fn warn_of_uncollected_exclusions(&self) {
        // A study that lists its inputs leaves the excluded ones off the list.
        if self.inputs.path(layout::INPUT_LIST).exists() {
            return;
        }
        for number in self.exclusions().numbers() {
            let path = layout::pull_request(layout::COLLECTED, number);
            if !self.inputs.path(&path).exists() {
                self.warn(format!(
                    "`exclude` names PR {number}, which is not among the collected PRs"
                ));
            }
        }
    }

    /// The imported cases that are not excluded.
    pub fn without_excluded(&self, mut cases: Vec<ImportedCase>) -> Result<Vec<ImportedCase>> {
        for key in self.exclusions().reasons().keys() {
            let named = cases.iter().filter(|case| case.id.is_named_by(key));
            let prs: Vec<&str> = named
                .map(|case| case.id.pr())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect();
            if prs.is_empty() && !self.inputs.path(layout::INPUT_LIST).exists() {
                self.warn(format!(
                    "`exclude` names {key}, which is not among the imported cases"
                ));
            } else if prs.len() > 1 {
                let problem = format!(
                    "{}: `exclude` names {key}, which is the number of several PRs",
                    self.name
                );
                return Err(Error::input(problem).hint(format!("name one of: {}", prs.join(", "))));
            }
        }
        cases.retain(|case| !self.exclusions().has_case(&case.id));
        Ok(cases)
    }

    /// Refuses rules that were learned before a PR was excluded. Adopted ones cannot be learned again, so they only
    /// draw a warning.
    pub fn check_not_learned_from_excluded(
        &self,
        snapshot: &RuleSetName,
        sources: &BTreeSet<u64>,
    ) -> Result<()> {
        if self.exclusions().is_empty() || !self.has_tuning_stages() {
            return Ok(());
        }
        let Some(number) = sources
            .iter()
            .find(|number| self.exclusions().has_pr(**number))
        else {
            return Ok(());
        };
        let problem = format!(
            "the rules of {} were learned from PR {number}, which is excluded",
            snapshot.name()
        );
        if self.is_adopted(&Unit::consolidation(snapshot))? {
            self.warn(problem);
            return Ok(());
        }
        Err(Error::input(problem)
            .at(self.name)
            .hint(format!("learn them again with `relo run {}`", self.name)))
    }
}
