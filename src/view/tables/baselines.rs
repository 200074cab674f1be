//! How tables name what a condition is compared with. Each project has its own baselines, and so has the pool.

use std::collections::BTreeSet;

use crate::model::evaluation::Scores;
use crate::model::results::Results;

pub struct Baselines<'a> {
    /// The baseline of every comparison, if they all have the same.
    shared: Option<&'a str>,
    /// Whether each condition has the same baseline in every project.
    pub are_alike_in_all_projects: bool,
    /// Whether some condition has a baseline of its own, as a learned one has in the control.
    differ_by_condition: bool,
    /// Whether a project that has comparisons has several trials of some condition.
    pub has_trials: bool,
}

/// The projects, and the pool, in which some condition is compared with a baseline.
pub fn compared(results: &Results) -> impl Iterator<Item = (&str, &Scores)> {
    results
        .scores()
        .filter(|(_, scores)| !scores.comparisons.is_empty())
}

impl<'a> Baselines<'a> {
    pub fn new(results: &'a Results) -> Self {
        let comparisons = || compared(results).flat_map(|(_, scores)| scores.comparisons.values());
        let names: BTreeSet<&str> = comparisons().map(|it| it.baseline.as_str()).collect();
        let shared = match names.len() {
            1 => names.first().copied(),
            _ => None,
        };
        let common: BTreeSet<&str> = compared(results)
            .map(|(_, scores)| scores.baseline.as_str())
            .collect();
        let are_alike = comparisons().all(|one| {
            comparisons()
                .all(|other| one.condition != other.condition || one.baseline == other.baseline)
        });
        Self {
            shared,
            are_alike_in_all_projects: common.len() == 1 && are_alike,
            differ_by_condition: !names.is_subset(&common),
            has_trials: compared(results).any(|(_, scores)| !scores.trials.is_empty()),
        }
    }

    pub fn in_heading(&self) -> &str {
        match self.shared {
            Some(name) => name,
            None if self.differ_by_condition => "each condition's baseline",
            None => "each project's baseline",
        }
    }

    /// A row names its baseline only if the heading cannot.
    pub fn row_label(&self, condition: &str, baseline: &str) -> String {
        if self.shared.is_some() {
            condition.to_owned()
        } else {
            format!("{condition} against {baseline}")
        }
    }
}
