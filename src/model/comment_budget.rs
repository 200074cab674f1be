//! The budget of comments: only a review's first K comments count.

use std::fmt;
use std::num::NonZeroU16;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::verdict::{Finding, Judgment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct CommentBudget(NonZeroU16);

impl CommentBudget {
    pub fn get(self) -> usize {
        self.0.get().into()
    }

    /// Takes back every match with a comment beyond the budget. `ranked` are the review's comments, the first first.
    pub fn apply(self, judgment: &mut Judgment, ranked: &[usize]) {
        judgment.beyond_budget = ranked.iter().skip(self.get()).copied().collect();
        let counts = |index: &usize| !judgment.beyond_budget.contains(index);
        judgment.also_matched.retain(counts);
        for verdict in &mut judgment.verdicts {
            if !verdict.is_match() {
                continue;
            }
            verdict.matched_ai_comment_indices.retain(counts);
            let strongest = verdict.matched_ai_comment_index.filter(counts);
            let other = verdict.matched_ai_comment_indices.first().copied();
            verdict.matched_ai_comment_index = strongest.or(other);
            if verdict.matched_ai_comment_index.is_none() {
                verdict.verdict = Finding::NoMatch;
            }
        }
    }
}

/// `5 comments`
impl fmt::Display for CommentBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = if self.get() == 1 {
            "comment"
        } else {
            "comments"
        };
        write!(f, "{} {noun}", self.0)
    }
}

/// `recall within 5 comments`, or without a budget only the name of the measure.
pub fn within(measure: &str, budget: Option<CommentBudget>) -> String {
    match budget {
        Some(budget) => format!("{measure} within {budget}"),
        None => measure.to_owned(),
    }
}

/// It is written by hand so that every mistake gets one message, which tells the key from those that hold dollars.
impl<'de> Deserialize<'de> for CommentBudget {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let written = serde_json::Value::deserialize(deserializer)?;
        let count = written.as_u64().and_then(|count| u16::try_from(count).ok());
        count.and_then(NonZeroU16::new).map(Self).ok_or_else(|| {
            de::Error::custom(
                "`budget` is how many of a review's comments count, as a whole number from 1 to 65535; \
                 dollars go under `budgets` or `total_budget`",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn a_match_stands_if_any_of_its_comments_is_within_the_budget() {
        let verdict = |strongest: usize, all: &[usize]| {
            json!({"human_comment_index": 0, "verdict": "match", "matched_ai_comment_index": strongest,
                "matched_ai_comment_indices": all})
        };
        let verdicts = [verdict(0, &[0, 2]), verdict(0, &[0]), verdict(1, &[])];
        let mut judgment: Judgment = from_value(json!({"verdicts": verdicts})).unwrap();
        judgment.also_matched = vec![3];
        let budget: CommentBudget = from_value(json!(2)).unwrap();
        budget.apply(&mut judgment, &[2, 1, 0, 3]);
        let left: Vec<_> = judgment
            .verdicts
            .iter()
            .map(|verdict| (verdict.is_match(), verdict.matched_ai_comment_index))
            .collect();
        assert_eq!(left, [(true, Some(2)), (false, None), (true, Some(1))]);
        assert_eq!(Vec::from_iter(judgment.matched()), [1, 2]);
    }
}
