//! Precision, recall and F-score of each condition under one judge, and how far judges agree.
//!
//! Against a partial list, no output has a false positive, a precision or an F-score. A tally's JSON then has `tp`,
//! `unmatched`, `fn` and `recall`, and `diff` has `by_recall` in place of `precision`. The judges `rule` and
//! `strict_rule` are refused there, since their score rests on an F-score.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::case::CaseId;
use super::comment_budget::CommentBudget;
use super::estimate::Estimate;
use super::evaluation::by_name::ByName;
pub use super::gap::Gap;
use super::judge::Method;
use super::profile::Profile;
use super::scorecard::Average;
use super::words::parse_from_words;

#[derive(Clone, Debug, Serialize)]
pub struct Scoring {
    pub severity: SeverityRule,
    #[serde(flatten)]
    pub ranked_by: RankedBy,
    /// Without one, golden comments of every category count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Profile>,
    /// Without one, every comment of a review counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<CommentBudget>,
    /// What to break the scores down by. `label` stands for every label of the cases.
    #[serde(skip)]
    pub by: Vec<String>,
    /// How a scorecard averages its judges.
    #[serde(skip)]
    pub average: Average,
}

/// The measure that ranks, conclusions and gates go by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RankedBy {
    FScore {
        /// How many times as much recall counts as precision.
        beta: f64,
    },
    /// The golden comments are a partial list, so a comment that matches none of them need not be wrong.
    Recall,
}

impl RankedBy {
    /// Recall is the F-score in which precision has no weight.
    pub fn beta(self) -> f64 {
        match self {
            Self::FScore { beta } => beta,
            Self::Recall => f64::INFINITY,
        }
    }
}

impl Serialize for RankedBy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::FScore { beta } => serializer.collect_map([("beta", beta)]),
            Self::Recall => serializer.collect_map([("complete", false)]),
        }
    }
}

impl Scoring {
    pub fn is_partial(&self) -> bool {
        self.ranked_by == RankedBy::Recall
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SeverityRule {
    All,
    /// A low golden comment is neither found nor missed, and a low AI comment is no false positive.
    LowNeutral,
}
parse_from_words!(SeverityRule, "all" => All, "low_neutral" => LowNeutral);

impl Default for Scoring {
    fn default() -> Self {
        Self {
            severity: SeverityRule::All,
            ranked_by: RankedBy::FScore { beta: 1.0 },
            profile: None,
            budget: None,
            by: Vec::new(),
            average: Average::Mean,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Leaderboard {
    pub method: Method,
    #[serde(flatten)]
    pub scoring: Scoring,
    pub n_prs: usize,
    /// By falling [`Row::ranking_score`].
    pub rows: Vec<Row>,
    /// Between each ranked row and the next.
    pub gaps: Vec<Gap>,
    /// The conditions that an imported judge never saw.
    pub not_judged: Vec<String>,
    /// By facet, such as `language`; then by its value; then by condition.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    pub breakdowns: ByName<ByName<ByName<Tally>>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub condition: String,
    /// Null without a score. Equal scores share a rank.
    pub rank: Option<usize>,
    /// The best and the worst rank that its gaps to all others allow.
    pub rank_range: Option<(usize, usize)>,
    #[serde(flatten)]
    pub tally: Tally,
    pub cases: usize,
    /// The reviewer said nothing on these cases, so their golden comments are missed.
    pub silent_cases: Vec<CaseId>,
    /// Neither these nor the failed cases are in any figure.
    pub not_run_cases: Vec<CaseId>,
    pub failed_cases: Vec<CaseId>,
    /// The F-score if it had been silent on the cases that it lacks and another row has. Absent if there are none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub f_score_if_silent: Option<f64>,
    /// The same for a partial list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recall_if_silent: Option<f64>,
}

impl Row {
    /// What the row is ranked by. A tool gains no rank by failing on its hard cases, or by not being run on them.
    pub fn ranking_score(&self) -> Option<f64> {
        self.score_if_silent().or(self.tally.score().value)
    }

    pub fn score_if_silent(&self) -> Option<f64> {
        self.f_score_if_silent.or(self.recall_if_silent)
    }
}

#[derive(Clone, Debug)]
pub struct Tally {
    pub tp: usize,
    /// The AI comments that matched nothing. Null in a breakdown by a property of golden comments, which they lack.
    pub fp: Option<usize>,
    pub missed: usize,
    pub precision: Estimate,
    pub recall: Estimate,
    pub f_score: Estimate,
    /// Against a partial list, neither the precision nor the F-score has a value.
    pub is_partial: bool,
}

impl Tally {
    /// The measure of its [`RankedBy`].
    pub fn score(&self) -> Estimate {
        if self.is_partial {
            self.recall
        } else {
            self.f_score
        }
    }
}

impl Serialize for Tally {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("tp", &self.tp)?;
        if self.is_partial {
            fields.serialize_entry("unmatched", &self.fp)?;
            fields.serialize_entry("fn", &self.missed)?;
            fields.serialize_entry("recall", &self.recall)?;
        } else {
            fields.serialize_entry("fp", &self.fp)?;
            fields.serialize_entry("fn", &self.missed)?;
            fields.serialize_entry("precision", &self.precision)?;
            fields.serialize_entry("recall", &self.recall)?;
            fields.serialize_entry("f_score", &self.f_score)?;
        }
        fields.end()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct JudgeAgreement {
    pub judges: [String; 2],
    /// How many times both judges said whether a golden comment was caught, over all conditions.
    pub n_verdicts: usize,
    pub agreement: Estimate,
    pub kappa: Estimate,
    /// The correlation of the two rankings, over the conditions that both rank.
    pub kendall_tau: Option<f64>,
    /// Each condition whose rank differs, with both ranks.
    pub moves: ByName<[usize; 2]>,
}
