//! One review with its verdicts, as they stand within the budget of comments.

use std::collections::BTreeMap;

use super::Similarities;
use crate::model::comment_budget::CommentBudget;
use crate::model::review::{AiComment, Review};
use crate::model::verdict::{Judgment, Verdict};

#[derive(Debug)]
pub struct JudgedReview {
    /// With every comment, also those beyond the budget.
    pub review: Review,
    /// Only a comment within the budget is a match.
    pub judgment: Judgment,
    /// For each reference comment, the rank of the first AI comment that matches it, within the budget or beyond.
    /// Ranks count from 0.
    pub catch_ranks: Vec<Option<usize>>,
    /// How many of those ranks could be too late, because the verdict names only its strongest match.
    pub n_doubtful_ranks: usize,
    /// By the index of the reference comment. They are measured under the first judge only.
    pub(super) similarities: BTreeMap<usize, Similarities>,
}

impl JudgedReview {
    /// `ranked` are the numbers of the review's comments, in their order of worth.
    pub(super) fn new(
        review: Review,
        mut judgment: Judgment,
        ranked: &[usize],
        budget: Option<CommentBudget>,
    ) -> Self {
        let mut catch_ranks = Vec::new();
        let mut n_doubtful_ranks = 0;
        for verdict in &judgment.verdicts {
            let matched = verdict.matched();
            let rank = ranked.iter().position(|index| matched.contains(index));
            if rank > Some(0) && verdict.matched_ai_comment_indices.is_empty() {
                n_doubtful_ranks += 1;
            }
            catch_ranks.push(rank);
        }
        if let Some(budget) = budget {
            budget.apply(&mut judgment, ranked);
        }
        Self {
            review,
            judgment,
            catch_ranks,
            n_doubtful_ranks,
            similarities: BTreeMap::new(),
        }
    }

    /// Notes that its judge never names a second match.
    pub(super) fn doubt_every_rank(&mut self) {
        let later = self.catch_ranks.iter().filter(|rank| **rank > Some(0));
        self.n_doubtful_ranks = later.count();
    }

    /// The comments within the budget, each with the number that verdicts know it by.
    pub fn counted_comments(&self) -> impl Iterator<Item = (usize, &AiComment)> {
        let comments = self.review.comments();
        comments.filter(|(index, _)| !self.judgment.beyond_budget.contains(index))
    }

    /// The number of comments within the budget.
    pub fn n_comments(&self) -> usize {
        self.counted_comments().count()
    }

    /// The comment of the review that the verdict names as its strongest match.
    pub fn matched_comment(&self, verdict: &Verdict) -> Option<&AiComment> {
        let matched = verdict.matched_ai_comment_index?;
        let (_, comment) = self
            .review
            .comments()
            .find(|(index, _)| *index == matched)?;
        Some(comment)
    }
}
