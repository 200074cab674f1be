//! Which cases and comments are triaged.
//!
//! Each is ranked by a hash of the seed and its name. So a larger sample holds the smaller one, and a new case
//! pushes out at most one that was paid for.

use std::collections::BTreeSet;

use crate::config::TriageSample;
use crate::envelope::hash_text;
use crate::model::case::{Case, CaseId};
use crate::model::review::Review;
use crate::model::verdict::Judgment;

/// One call sorts at most so many comments of a review.
const MOST_COMMENTS: usize = 40;

/// A review's comments, by their indices.
pub struct Choice {
    pub matched: Vec<usize>,
    /// How many of those are the best match of some reference comment. The others say the same again.
    pub n_best_matches: usize,
    /// Those of the unmatched comments that are to be sorted, ascending.
    pub asked: Vec<usize>,
    pub n_unmatched: usize,
}

/// Only a case with a diff can be triaged.
pub fn cases(all: &[Case], sample: TriageSample) -> BTreeSet<&CaseId> {
    let mut ids: Vec<&CaseId> = all
        .iter()
        .filter(|case| case.has_change())
        .map(|case| &case.id)
        .collect();
    ids.sort_by_cached_key(|id| hash_text(&format!("{} {id}", sample.seed)));
    ids.into_iter().take(sample.cases.get()).collect()
}

pub fn comments(case: &Case, review: &Review, judgment: &Judgment, sample: TriageSample) -> Choice {
    let matches = judgment.matched();
    let (matched, mut asked): (Vec<usize>, Vec<usize>) = review
        .comments()
        .map(|(index, _)| index)
        .partition(|index| matches.contains(index));
    let n_unmatched = asked.len();
    asked.sort_by_cached_key(|index| hash_text(&format!("{} {} {index}", sample.seed, case.id)));
    asked.truncate(MOST_COMMENTS);
    asked.sort_unstable();
    let best_matches: BTreeSet<usize> = judgment
        .verdicts
        .iter()
        .filter_map(|verdict| verdict.matched_ai_comment_index)
        .collect();
    Choice {
        matched,
        n_best_matches: best_matches.len(),
        asked,
        n_unmatched,
    }
}
