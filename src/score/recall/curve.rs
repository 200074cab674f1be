//! Recall within a review's first K comments, for every K. It follows from the verdicts, and takes no call.

use crate::model::condition::Condition;
use crate::model::evaluation::{Curve, rate};
use crate::score::grid::JudgedReview;
use crate::score::sample::GridSample;

pub fn measure(sample: &GridSample, condition: &Condition) -> Curve {
    let reviews: Vec<&JudgedReview> = sample
        .cases()
        .filter_map(|case| case.judged(condition))
        .collect();
    let lengths = || {
        reviews
            .iter()
            .map(|judged| judged.review.comments().count())
    };

    let mut caught_within = vec![0; lengths().max().unwrap_or(0)];
    for judged in &reviews {
        for &rank in judged.catch_ranks.iter().flatten() {
            for caught in &mut caught_within[rank..] {
                *caught += 1;
            }
        }
    }
    Curve {
        caught_within,
        all_comments: sample.recall(|reference| reference.is_caught_at_all(condition)),
        comments_per_case: rate(lengths().sum(), reviews.len()),
        with_one_match_named: reviews.iter().map(|judged| judged.n_doubtful_ranks).sum(),
    }
}
