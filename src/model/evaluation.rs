//! `metrics.json`: all that is measured in one project. A rate of nothing is null, never 0 or 1.

pub mod by_name;
pub mod paired;
mod scores;
mod step_spend;

use serde::Serialize;

pub use self::by_name::ByName;
pub use self::scores::*;
pub use self::step_spend::{StepSpend, TokenCount};
use super::bot::BotCoverage;
use super::case::CaseId;
use super::estimate::Inference;
use super::finding_scope::OutOfScope;
use super::leaderboard::{JudgeAgreement, Leaderboard};
use super::metadata::Failure;
use super::rule_use::RuleUse;
use super::rules::CategorySummary;
use super::scorecard::Scorecard;
use super::triage::TriageScores;

#[derive(Clone, Debug, Serialize)]
pub struct Metrics {
    #[serde(flatten)]
    pub scores: Scores,
    #[serde(skip)]
    pub inference: Inference,
    /// Whether its cases were imported. Such a project is ranked, and is not pooled with others.
    pub is_benchmark: bool,
    /// By judge.
    pub leaderboards: ByName<Leaderboard>,
    pub judge_agreement: Vec<JudgeAgreement>,
    /// Only a project with a judge that scores whole reviews has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scorecard: Option<Scorecard>,
    /// By condition, if the config asks for triage.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub triage: ByName<TriageScores>,
    /// By condition, the cases whose context files did not all fit.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub cut_cases: ByName<Vec<CaseId>>,
    /// By condition, for those that have an `author`.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub bots: ByName<BotCoverage>,
    /// By condition, the findings that its scope left out.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub out_of_scope: ByName<OutOfScope>,
    /// Which figures mean nothing in the reference comments' script. Recipe 1 stores none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub script_warnings: Vec<String>,
    pub rules: ByName<RuleCount>,
    /// By condition, for those whose comments name the rules behind them.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub rule_use: ByName<RuleUse>,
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

#[derive(Clone, Debug, Serialize)]
pub struct RuleCount {
    pub n_rules: u64,
    /// How many PRs the rules were really learned from.
    pub source_mr_count: Option<u64>,
    /// Null if only the snapshot's metadata is at hand.
    pub by_dimension: Option<ByName<usize>>,
    pub categories: Option<CategorySummary>,
}
