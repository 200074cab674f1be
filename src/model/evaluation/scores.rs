//! Recall and the figures around it, as `metrics.json` stores them.

use std::collections::BTreeMap;

use serde::Serialize;
use serde::ser::SerializeMap;

use super::by_name::ByName;
use crate::model::basis::{Basis, Sides};
use crate::model::case::AuthorKind;
use crate::model::comment_budget::CommentBudget;
use crate::model::estimate::{Calibration, Estimate, Evidence};

/// What follows from the verdicts alone, for one project or for several pooled.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Scores {
    pub conditions: Vec<String>,
    /// The condition that the others are compared with. A learned one is compared with the control, if there is one.
    pub baseline: String,
    /// If it is set, every figure but `recall_curve` is of each review's first comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<CommentBudget>,
    pub n_prs: usize,
    pub n_cases: usize,
    pub n_reference_comments: usize,
    pub judge_recall: ByName<Option<f64>>,
    /// Recipe 1 has it only with a budget.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub recall_curve: ByName<Curve>,
    pub counts: ByName<Counts>,
    pub reachable_recall: ByName<Reachable>,
    pub non_llm_metrics: ByName<Similarity>,
    pub estimates: ByName<Estimates>,
    /// Only a condition with several trials is listed.
    pub trials: ByName<Trials>,
    /// This and the next two are by `<baseline>_vs_<condition>`. This one uses all trials, and they use only the first.
    pub comparisons: ByName<Comparison>,
    pub mcnemar: ByName<McNemar>,
    pub paired_overlap: ByName<Overlap>,
    pub per_category_recall: ByName<BTreeMap<String, Recall>>,
    pub recall_by_author_kind: ByName<BTreeMap<AuthorKind, Recall>>,
    pub ensembles: Vec<Ensemble>,
    /// By text metric, over the verdicts of all conditions.
    pub threshold_calibration: ByName<Option<Calibration>>,
}

impl Scores {
    /// The comparisons, in the order in which they are shown.
    pub fn primary_first(&self) -> Vec<&Comparison> {
        let mut comparisons: Vec<&Comparison> = self.comparisons.values().collect();
        comparisons.sort_by_key(|comparison| !comparison.is_primary);
        comparisons
    }
}

/// One condition's recall within its first K comments, for every K. The budget does not change it.
#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    /// How many reference comments were caught within 1 comment, within 2, and so on up to the longest review.
    pub caught_within: Vec<usize>,
    pub all_comments: Recall,
    pub comments_per_case: Option<f64>,
    /// The catches whose verdict names one match, where an earlier comment could be another.
    pub with_one_match_named: usize,
}

impl Curve {
    /// `comments` must be 1 or more.
    pub fn caught(&self, comments: usize) -> usize {
        let caught = self.caught_within.get(comments - 1);
        caught.copied().unwrap_or(self.all_comments.matches)
    }
}

/// One condition's figures with their intervals.
#[derive(Clone, Debug, Serialize)]
pub struct Estimates {
    pub recall: Estimate,
    pub reachable_recall: Estimate,
    pub rouge_l: Estimate,
    pub chrf: Estimate,
    pub dice: Estimate,
    pub comments_per_case: Estimate,
    /// The share of AI comments that matched a reference comment. The rest are unmatched, and need not be wrong.
    pub matched_share: Estimate,
    /// The share of missed comments that had an AI comment on their line.
    pub same_line_share: Estimate,
    /// The cost of the reviews alone, in US dollars.
    pub cost_per_case: Estimate,
    pub cost_per_catch: Estimate,
}

/// The run-to-run noise of one condition, over the comments that were judged in all its trials.
#[derive(Clone, Debug, Serialize)]
pub struct Trials {
    pub recalls: Vec<Option<f64>>,
    pub mean: Estimate,
    pub standard_deviation: Option<f64>,
    /// The comments that were caught in some trials and missed in others.
    pub unstable: usize,
    pub unstable_share: Estimate,
    pub n_comments: usize,
}

/// Over the comments that were judged in every trial of both. A comment counts by the share of trials that caught it.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub baseline: String,
    pub condition: String,
    pub baseline_recall: Option<f64>,
    pub recall: Option<f64>,
    /// What the recalls and the evidence are within.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<CommentBudget>,
    /// It is set if there is a budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recall_over_all_comments: Option<Sides>,
    /// Whether the config names it as `primary`, so that its p-value is not adjusted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_primary: bool,
    #[serde(flatten)]
    pub evidence: Evidence,
    /// Adjusted by Holm's method over the conditions. From recipe 2 on, the conclusion goes by it.
    pub adjusted_p_value: f64,
    /// Absent in a stored file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

pub fn rate(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Recall {
    pub recall: Option<f64>,
    pub matches: usize,
    pub total: usize,
    pub low_sample: bool,
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Counts {
    pub matches: usize,
    pub total: usize,
    pub cases: usize,
    /// Cases without a valid review or verdict. Their comments are not in `total`.
    pub failed_cases: usize,
    /// Cases that a tool from elsewhere was not run on, or that have no change to review. Their comments are not
    /// in `total` either.
    pub not_run_cases: usize,
    pub ai_comments: usize,
    /// The AI comments that matched a reference comment.
    pub matched_ai_comments: usize,
    /// Missed comments that had an AI comment on the very same line.
    pub same_line_no_match: usize,
}

/// Recall without the comments on files that the change does not touch.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reachable {
    pub reachable_recall: Option<f64>,
    pub n_reachable: usize,
    pub unreachable_excluded: usize,
    pub matches_reachable: usize,
    /// Counted as reachable because their case's diff is not at hand.
    pub n_unchecked: usize,
}

/// Means over the reference comments of the best score among the AI comments.
#[derive(Clone, Debug, Serialize)]
pub struct Similarity {
    pub avg_rouge_l: Option<f64>,
    pub avg_chrf: Option<f64>,
    pub avg_dice: Option<f64>,
    pub n_comments: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct McNemar {
    pub n_complete: usize,
    /// Lost: caught by the baseline only.
    pub discordant_b: u64,
    /// Gained: caught by the other condition only.
    pub discordant_c: u64,
    /// The difference in recall, over the paired comments.
    pub difference: Option<f64>,
    pub p_value: f64,
    /// Gained over lost.
    pub odds_ratio: Option<f64>,
    /// Adjusted by Holm's method over the conditions.
    pub adjusted_p_value: f64,
}

#[derive(Clone, Debug)]
pub struct Overlap {
    pub baseline: String,
    pub condition: String,
    pub both: usize,
    pub neither: usize,
    pub test: McNemar,
}

impl Serialize for Overlap {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("n_paired", &self.test.n_complete)?;
        map.serialize_entry("both", &self.both)?;
        map.serialize_entry(&format!("{}_only", self.baseline), &self.test.discordant_b)?;
        map.serialize_entry(&format!("{}_only", self.condition), &self.test.discordant_c)?;
        map.serialize_entry("neither", &self.neither)?;
        map.serialize_entry("mcnemar_exact_p", &self.test.p_value)?;
        map.serialize_entry("odds_ratio", &self.test.odds_ratio)?;
        map.end()
    }
}

/// Caught by any member, over the comments that all members were judged on.
#[derive(Clone, Debug, Serialize)]
pub struct Ensemble {
    pub members: Vec<String>,
    #[serde(flatten)]
    pub recall: Recall,
    /// An ensemble of as many trials of a single condition, if any has so many. It shows what mere repetition gives.
    pub repeated: Option<Box<Ensemble>>,
}
