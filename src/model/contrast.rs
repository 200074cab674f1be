//! What `diff` finds between two reviewers, on the cases that they share.

use serde::{Serialize, Serializer};

use super::basis::Basis;
use super::estimate::Conclusion;
use super::evaluation::{ByName, Comparison};
use super::leaderboard::{Gap, Scoring, Tally};

#[derive(Debug, Serialize)]
pub struct Contrast {
    /// The first side is the baseline.
    #[serde(flatten)]
    pub comparison: Comparison,
    /// Only a benchmark has this. The gates then go by its F-score, or by its recall if its list is partial.
    #[serde(flatten, serialize_with = "under_its_measure")]
    pub precision: Option<Precision>,
    pub projects: Vec<String>,
    pub shared_cases: usize,
    /// These three name cases, as `project/pr_12/rev_840d9ffe`. None of them is in any figure.
    pub only_in_first: Vec<String>,
    pub only_in_second: Vec<String>,
    pub failed_cases: Vec<String>,
    /// By project and then by PR, the reasons in either side's `exclude`.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub excluded: ByName<ByName<String>>,
    /// On each side.
    pub comments_per_case: [Option<f64>; 2],
    pub reviewer_changes: Vec<SettingChange>,
    pub judge_changes: Vec<SettingChange>,
    /// The shared cases whose reference comments differ. Only the comments that both have are compared.
    pub changed_references: Vec<String>,
    pub gained: Vec<Moved>,
    pub lost: Vec<Moved>,
    pub gates: Vec<Gate>,
}

#[derive(Debug, Serialize)]
pub struct Precision {
    #[serde(flatten)]
    pub scoring: Scoring,
    /// The tally of each side, summed over its trials.
    pub tallies: [Tally; 2],
    pub gap: Gap,
}

/// The tallies of a partial list hold no precision, and so have another name.
fn under_its_measure<S: Serializer>(
    precision: &Option<Precision>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let name = match precision {
        Some(precision) if precision.scoring.is_partial() => "by_recall",
        _ => "precision",
    };
    serializer.collect_map([(name, precision)])
}

impl Contrast {
    /// The conclusion, the difference, and the smallest drop that the conclusion would detect. They are about the
    /// F-score for a benchmark with a full list, and otherwise about recall.
    pub fn headline(&self) -> (Conclusion, Option<f64>, Option<f64>) {
        let detectable_drop = self.basis().and_then(|basis| basis.detectable_drop);
        match (&self.precision, &self.comparison.evidence) {
            (Some(Precision { gap, .. }), _) => {
                (gap.conclusion, gap.difference.value, detectable_drop)
            }
            (None, recall) => (recall.conclusion, recall.difference.value, detectable_drop),
        }
    }

    /// What decides the conclusion of the [`Self::headline`].
    pub fn basis(&self) -> Option<&Basis> {
        match &self.precision {
            Some(precision) => precision.gap.basis.as_ref(),
            None => self.comparison.basis.as_ref(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct SettingChange {
    pub projects: Vec<String>,
    pub setting: &'static str,
    pub first: String,
    pub second: String,
}

/// A reference comment that one side caught more often than the other.
#[derive(Debug, Serialize)]
pub struct Moved {
    pub project: String,
    /// The comment's name, as it is written in `expect:`.
    pub id: String,
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    pub body: String,
    /// On each side: in how many trials it was caught, and of how many.
    pub caught: [(usize, usize); 2],
    /// The comment that caught it.
    pub ai_comment: Option<String>,
    /// Why the judge found no match on the other side.
    pub why_missed: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Gate {
    /// Its flag, as it was typed.
    pub name: String,
    pub passed: bool,
    /// What it went by: `recall`, or an F-score such as `F1`. With a budget, as in `recall within 5 comments`.
    pub measure: String,
    /// The second side's measure less the first's.
    pub difference: Option<f64>,
    /// Whether it lets through a drop that could be chance.
    #[serde(skip)]
    pub is_statistical: bool,
}

/// The one setting that is a long text.
pub const SYSTEM_PROMPT: &str = "system prompt";
