//! A project's imported inputs: cases, other tools' reviews, and saved judgments.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Project;
use crate::config::CaseSource;
use crate::config::Config;
use crate::cores;
use crate::error::{Error, Result};
use crate::model::case::{Case, CaseId};
use crate::model::condition::{Condition, Output};
use crate::model::imported::{
    FORMAT, ImportedCase, ImportedReview, ImportedReviews, SavedJudgment, SavedJudgments,
    StoredInstance,
};
use crate::model::instance::Instance;
use crate::model::judging::Judging;
use crate::workspace::files::Files;
use crate::workspace::{json, layout};

#[derive(Default)]
pub(super) struct Imports {
    reviews: BTreeMap<String, ImportedReviews>,
    judgments: BTreeMap<String, SavedJudgments>,
}

impl Imports {
    /// Also tells the config which of its conditions came in prose.
    pub fn load(files: &Files, config: &mut Config) -> Result<Self> {
        let mut imports = Self::default();
        let imported: Vec<_> = config
            .conditions
            .iter_mut()
            .filter(|condition| condition.has_imported_file())
            .collect();
        let all = cores::try_map(&imported, |condition| {
            required::<ImportedReviews>(files, &layout::imported_reviews(condition.name()))
        })?;
        for (condition, found) in imported.into_iter().zip(all) {
            if found.reviews.values().any(|review| review.text.is_some()) {
                condition.output = Output::Markdown;
            }
            imports.reviews.insert(condition.name().to_owned(), found);
        }
        for judge in config.judges.iter().filter(|judge| judge.is_imported()) {
            imports.judgments.insert(
                judge.name.clone(),
                required(files, &layout::imported_judgments(&judge.name))?,
            );
        }
        Ok(imports)
    }
}

fn required<T: DeserializeOwned>(files: &Files, path: &str) -> Result<T> {
    let content = files.text(path)?.ok_or_else(|| {
        files.missing(path, "import it again, or take its name out of the config")
    })?;
    json::parse_versioned(&files.path(path), &content, FORMAT)
}

/// The cases of a golden set or the task instances, in order of id. Empty if none is imported.
pub fn imported_cases(files: &Files) -> Result<Vec<ImportedCase>> {
    let named = |path: &str, case: ImportedCase, path_of: fn(&CaseId) -> String| {
        if path_of(&case.id) == path {
            return Ok(case);
        }
        let error = Error::in_file(&files.path(path), format!("it holds case {}", case.id));
        Err(error.hint("each case has one file, named by its id"))
    };
    let mut cases = each(files, layout::IMPORTED_CASES, |path, case| {
        named(path, case, layout::imported_case)
    })?;
    let instances = each(
        files,
        layout::IMPORTED_INSTANCES,
        |path, stored: StoredInstance<Instance>| {
            named(path, stored.instance.into(), layout::imported_instance)
        },
    )?;
    cases.extend(instances);
    Ok(cases)
}

/// The task instances as they were imported, in order of id.
pub fn imported_instances(files: &Files) -> Result<Vec<Value>> {
    each(
        files,
        layout::IMPORTED_INSTANCES,
        |_, stored: StoredInstance<Value>| Ok(stored.instance),
    )
}

fn each<T: DeserializeOwned, U: Send>(
    files: &Files,
    folder: &str,
    keep: impl Fn(&str, T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let paths: Vec<String> = files
        .list(folder)?
        .into_iter()
        .filter(|path| path.ends_with(".json"))
        .collect();
    cores::try_map(&paths, |path| keep(path, required(files, path)?))
}

impl Project<'_> {
    /// A folder that is not a project of the config has no imported cases.
    pub fn case_source(&self) -> CaseSource {
        match self.config().projects.get(self.name) {
            Some(settings) => settings.case_source(),
            None => CaseSource::History,
        }
    }

    pub fn is_benchmark(&self) -> bool {
        self.case_source() == CaseSource::Imported
    }

    /// Whether it filters, labels and splits PRs, and learns rules from them.
    pub fn has_tuning_stages(&self) -> bool {
        match self.case_source() {
            CaseSource::History => true,
            CaseSource::Imported => false,
        }
    }

    /// The model and the setting that an imported condition's file names.
    pub fn imported_source(&self, condition: &Condition) -> [Option<String>; 2] {
        let found = self.imports.reviews.get(condition.name());
        found
            .map(|file| [file.model.clone(), file.setting.clone()])
            .unwrap_or_default()
    }

    pub fn imported_review(&self, condition: &Condition, case: &Case) -> Option<&ImportedReview> {
        if condition.author.is_some() {
            return Some(&self.bot_review(condition, case)?.review);
        }
        self.imports
            .reviews
            .get(condition.name())?
            .reviews
            .get(&case.id)
    }

    /// The inner `None` is a judgment that failed.
    pub fn saved_judgment(
        &self,
        judging: Judging<'_>,
        case: &Case,
    ) -> Option<Option<&SavedJudgment>> {
        self.imports
            .judgments
            .get(&judging.judge.name)?
            .judgments
            .get(judging.condition.name())?
            .get(&case.id)
            .map(Option::as_ref)
    }

    /// Whether its judge can have verdicts on it. An imported judge knows only the tools that came with it.
    pub fn is_judged(&self, judging: Judging<'_>) -> bool {
        let saved = self.imports.judgments.get(&judging.judge.name);
        judging.judge.method().gives_verdicts()
            && saved.is_none_or(|saved| saved.judgments.contains_key(judging.condition.name()))
    }

    fn is_skipped(&self, judging: Judging<'_>, case: &Case) -> bool {
        let saved = self.imports.judgments.get(&judging.judge.name);
        saved
            .and_then(|saved| saved.skipped.get(judging.condition.name()))
            .is_some_and(|cases| cases.contains(&case.id))
    }

    /// Whether the condition was not meant to review the case, which is neither a miss nor a failure.
    pub fn is_not_run(&self, judging: Judging<'_>, case: &Case) -> bool {
        if self.is_skipped(judging, case) {
            true
        } else if judging.condition.is_imported {
            self.imported_review(judging.condition, case).is_none()
                && self.saved_judgment(judging, case).is_none()
        } else {
            !case.has_change()
        }
    }
}
