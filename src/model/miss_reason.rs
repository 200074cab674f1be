//! What is known, without a model, of why a review missed a reference comment.

use indexmap::IndexMap;
use serde::Serialize;

use super::comment_budget::CommentBudget;

/// A miss gets the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MissReason {
    /// The review caught it, but only with comments beyond the budget.
    BeyondBudget,
    /// Neither the diff nor the context held the comment's file, and the review has no comment on it.
    FileNotShown,
    /// The review has a comment on the very line, and the judge found that it says something else.
    CommentOnLine,
    CaughtByOtherTrial,
    CaughtByOtherCondition,
    NoneOfThese,
}

impl MissReason {
    pub const ALL: [Self; 6] = [
        Self::BeyondBudget,
        Self::FileNotShown,
        Self::CommentOnLine,
        Self::CaughtByOtherTrial,
        Self::CaughtByOtherCondition,
        Self::NoneOfThese,
    ];

    /// Those that can hold, in order.
    pub fn possible(budget: Option<CommentBudget>) -> impl Iterator<Item = Self> {
        let all = Self::ALL.into_iter();
        all.filter(move |reason| *reason != Self::BeyondBudget || budget.is_some())
    }

    /// Its name in a link to the report's cases.
    pub fn name(self) -> &'static str {
        match self {
            Self::BeyondBudget => "beyond-budget",
            Self::FileNotShown => "not-shown",
            Self::CommentOnLine => "same-line",
            Self::CaughtByOtherTrial => "other-trial",
            Self::CaughtByOtherCondition => "other-condition",
            Self::NoneOfThese => "none",
        }
    }
}

/// One condition's misses. Every possible reason is listed, in order.
pub type MissCounts = IndexMap<MissReason, usize>;
