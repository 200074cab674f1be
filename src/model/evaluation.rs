//! `metrics.json`: all that is measured in one project. A rate of nothing is null, never 0 or 1.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;
use serde::ser::SerializeMap;

use super::case::{AuthorKind, CaseId};
use super::estimate::{Calibration, Estimate, Evidence};
use super::leaderboard::{JudgeAgreement, Leaderboard};
use super::metadata::Failure;
use super::rules::CategorySummary;
use super::scorecard::Scorecard;
use super::spend::{self, Charge, Tokens};

pub type ByName<T> = IndexMap<String, T>;

#[derive(Clone, Debug, Serialize)]
pub struct Metrics {
    #[serde(flatten)]
    pub scores: Scores,
    /// Whether its cases were imported. Such a project is ranked, and is not pooled with others.
    pub is_benchmark: bool,
    /// By judge.
    pub leaderboards: ByName<Leaderboard>,
    pub judge_agreement: Vec<JudgeAgreement>,
    /// With a judge that scores whole reviews.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scorecard: Option<Scorecard>,
    /// By condition, the cases whose context files did not all fit.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub cut_cases: ByName<Vec<CaseId>>,
    pub rules: ByName<RuleCount>,
    /// By step, then `grand_total`. Null if any call's cost is unknown.
    pub costs: ByName<Option<f64>>,
    /// The sum of the costs that are known.
    pub known_cost_usd: f64,
    /// By step. `grand_total` is review and judge together, and `all_steps` is everything.
    pub tokens: ByName<TokenCount>,
    pub failures: Vec<Failure>,
    /// The stages that came from elsewhere.
    pub adopted: Vec<String>,
    /// The project's `exclude`: by PR, why no stage uses it.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub excluded: ByName<String>,
}

/// What follows from the verdicts alone, for one project or for several pooled.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Scores {
    pub conditions: Vec<String>,
    /// The condition that the others are compared with.
    pub baseline: String,
    pub n_prs: usize,
    pub n_cases: usize,
    pub n_reference_comments: usize,
    pub judge_recall: ByName<Option<f64>>,
    pub counts: ByName<Counts>,
    pub reachable_recall: ByName<Reachable>,
    pub non_llm_metrics: ByName<Similarity>,
    pub estimates: ByName<Estimates>,
    /// For each condition that has several.
    pub trials: ByName<Trials>,
    /// These three are by `<baseline>_vs_<condition>`. The first is over all trials, and the others over the first.
    pub comparisons: ByName<Comparison>,
    pub mcnemar: ByName<McNemar>,
    pub paired_overlap: ByName<Overlap>,
    pub per_category_recall: ByName<BTreeMap<String, Recall>>,
    pub recall_by_author_kind: ByName<BTreeMap<AuthorKind, Recall>>,
    pub ensembles: Vec<Ensemble>,
    /// By text metric, over the verdicts of all conditions.
    pub threshold_calibration: ByName<Option<Calibration>>,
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
    /// Of the reviews alone, in US dollars.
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
    #[serde(flatten)]
    pub evidence: Evidence,
    /// By Holm, over the conditions. The conclusion goes by the unadjusted one.
    pub adjusted_p_value: f64,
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

#[derive(Clone, Debug, Serialize)]
pub struct Counts {
    pub matches: usize,
    pub total: usize,
    pub cases: usize,
    /// Cases without a valid review or verdict. Their comments are not in `total`.
    pub failed_cases: usize,
    /// Cases that a tool from elsewhere was not run on, or that have no change to review. Nor are theirs.
    pub not_run_cases: usize,
    pub ai_comments: usize,
    /// Those that matched a reference comment.
    pub matched_ai_comments: usize,
    /// Missed comments that had an AI comment on the very same line.
    pub same_line_no_match: usize,
}

/// Recall without the comments on files that the change does not touch.
#[derive(Clone, Debug, Serialize)]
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
    /// Gained.
    pub discordant_c: u64,
    /// In recall, over the paired comments.
    pub difference: Option<f64>,
    pub p_value: f64,
    /// Gained over lost.
    pub odds_ratio: Option<f64>,
    /// By Holm, over the conditions.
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
    /// As many trials of one condition, if any has so many: what mere repetition gives.
    pub repeated: Option<Box<Ensemble>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RuleCount {
    pub n_rules: u64,
    /// How many PRs the rules were really learned from.
    pub source_mr_count: Option<u64>,
    /// Null if only the snapshot's metadata is at hand.
    pub by_dimension: Option<ByName<usize>>,
    pub categories: Option<CategorySummary>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TokenCount {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub total_tokens: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_creation: Option<u64>,
    pub input_uncached: Option<u64>,
    /// Null where a stage from elsewhere gives only its total cost.
    pub n_calls: Option<usize>,
}

/// What one step of the pipeline was charged.
#[derive(Clone, Debug, Default)]
pub struct StepSpend {
    pub charges: Vec<Charge>,
    /// Whether some charge stands for a whole stage and not for one call.
    pub is_lumped: bool,
}

impl StepSpend {
    pub fn joined<'a>(steps: impl IntoIterator<Item = &'a Self>) -> Self {
        steps.into_iter().fold(Self::default(), |mut all, step| {
            all.charges.extend(step.charges.iter().cloned());
            Self {
                is_lumped: all.is_lumped || step.is_lumped,
                ..all
            }
        })
    }

    pub fn cost(&self) -> Option<f64> {
        spend::total_cost(&self.charges)
    }

    pub fn known_cost(&self) -> f64 {
        self.charges
            .iter()
            .filter_map(|charge| charge.cost_usd)
            .fold(0.0, |sum, cost| sum + cost)
    }

    pub fn tokens(&self) -> TokenCount {
        let sum: Option<Tokens> = self.charges.iter().map(|charge| charge.tokens).sum();
        TokenCount {
            input_tokens: sum.map(|sum| sum.input()),
            output_tokens: sum.map(|sum| sum.output_tokens),
            total_tokens: sum.map(|sum| sum.input().saturating_add(sum.output_tokens)),
            cache_read: sum.map(|sum| sum.cache_read),
            cache_creation: sum.map(|sum| sum.cache_creation),
            input_uncached: sum.map(|sum| sum.input_uncached),
            n_calls: (!self.is_lumped).then_some(self.charges.len()),
        }
    }
}
