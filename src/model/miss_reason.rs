//! What is known, without a model, of why a review missed a reference comment.

use indexmap::IndexMap;
use serde::Serialize;

/// A miss gets the first of these that holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum MissReason {
    /// Neither the diff nor the context held the comment's file, and the review has no comment on it.
    FileNotShown,
    /// The review has a comment on the very line, and the judge found that it says something else.
    CommentOnLine,
    CaughtByOtherTrial,
    CaughtByOtherCondition,
    NoneOfThese,
}

impl MissReason {
    pub const ALL: [Self; 5] = [
        Self::FileNotShown,
        Self::CommentOnLine,
        Self::CaughtByOtherTrial,
        Self::CaughtByOtherCondition,
        Self::NoneOfThese,
    ];

    /// Its name in a link to the report's cases.
    pub fn name(self) -> &'static str {
        match self {
            Self::FileNotShown => "not-shown",
            Self::CommentOnLine => "same-line",
            Self::CaughtByOtherTrial => "other-trial",
            Self::CaughtByOtherCondition => "other-condition",
            Self::NoneOfThese => "none",
        }
    }
}

/// One condition's misses. Every reason is listed, in order.
pub type MissCounts = IndexMap<MissReason, usize>;
