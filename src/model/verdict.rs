//! Verdicts: whether each reference comment was caught, and by which AI comments.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::case::ReferenceComment;
use super::review::Review;
use super::rule_score::RuleScore;
use super::spend::Provenance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Match,
    NoMatch,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    pub human_comment_index: usize,
    pub human_file: Option<String>,
    pub human_line: Option<u64>,
    #[serde(default)]
    pub human_summary: String,
    pub verdict: Finding,
    /// The strongest match.
    pub matched_ai_comment_index: Option<usize>,
    /// Every match, ascending. Verdicts from elsewhere name only the strongest.
    #[serde(default)]
    pub matched_ai_comment_indices: Vec<usize>,
    #[serde(default)]
    pub reasoning: String,
}

impl Verdict {
    pub fn is_match(&self) -> bool {
        self.verdict == Finding::Match
    }

    pub fn matched(&self) -> BTreeSet<usize> {
        self.matched_ai_comment_index
            .iter()
            .chain(&self.matched_ai_comment_indices)
            .copied()
            .collect()
    }
}

/// A `verdicts.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Judgment {
    pub verdicts: Vec<Verdict>,
    /// The AI comments that count as matches though no verdict names them: by an imported judgment, or as duplicates.
    #[serde(skip)]
    pub also_matched: Vec<usize>,
    /// The AI comments that count for nothing, because they come after the budget of comments.
    #[serde(skip)]
    pub beyond_budget: BTreeSet<usize>,
    /// The scores, if the judge is the rule-based one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<RuleScore>,
    /// The hash of the review that was judged, and of the reference comments. Absent if adopted.
    pub review_sha256: Option<String>,
    pub references_sha256: Option<String>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl Judgment {
    /// The AI comments that matched some reference comment.
    pub fn matched(&self) -> BTreeSet<usize> {
        self.verdicts
            .iter()
            .flat_map(Verdict::matched)
            .chain(self.also_matched.iter().copied())
            .collect()
    }
}

/// Checks that `verdicts` could be a judgment of `review` against `references`.
pub fn check(
    verdicts: &[Verdict],
    references: &[ReferenceComment],
    review: &Review,
) -> Result<(), String> {
    let indices = verdicts.iter().map(|verdict| verdict.human_comment_index);
    if !indices.eq(0..references.len()) {
        let references = references.len();
        return Err(format!(
            "it does not have one verdict for each of the {references} reference comments, in order"
        ));
    }
    for (verdict, reference) in verdicts.iter().zip(references) {
        let index = verdict.human_comment_index;
        if verdict.human_file != reference.file_path || verdict.human_line != reference.line_number
        {
            return Err(format!(
                "verdict {index} is not at the place of its reference comment"
            ));
        }
        let mut named = verdict
            .matched_ai_comment_index
            .iter()
            .chain(&verdict.matched_ai_comment_indices);
        if verdict.is_match() && verdict.matched_ai_comment_index.is_none() {
            return Err(format!(
                "verdict {index} is `match` but names no AI comment"
            ));
        }
        if !verdict.is_match() && named.clone().next().is_some() {
            return Err(format!(
                "verdict {index} is `no_match` but names an AI comment"
            ));
        }
        if let Some(absent) = named.find(|named| !review.has_comment(**named)) {
            return Err(format!(
                "verdict {index} names AI comment {absent}, which the review does not have"
            ));
        }
    }
    Ok(())
}
