//! How tables name what a condition is compared with. Each project has its own baseline, and so has the pool.

use crate::model::evaluation::Scores;
use crate::model::results::Results;

pub struct Baselines<'a> {
    /// The baseline of every comparison, if they all have the same.
    shared: Option<&'a str>,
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
        let mut names: Vec<&str> = compared(results)
            .map(|(_, scores)| scores.baseline.as_str())
            .collect();
        names.dedup();
        let shared = match names[..] {
            [only] => Some(only),
            _ => None,
        };
        Self {
            shared,
            has_trials: compared(results).any(|(_, scores)| !scores.trials.is_empty()),
        }
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    pub fn in_heading(&self) -> &str {
        self.shared.unwrap_or("each project's baseline")
    }

    /// A row names its baseline only if the heading cannot.
    pub fn row_label(&self, condition: &str, baseline: &str) -> String {
        if self.is_shared() {
            condition.to_owned()
        } else {
            format!("{condition} against {baseline}")
        }
    }
}
