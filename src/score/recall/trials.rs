//! How much a condition's recall varies from one trial to the next.

use crate::metrics::bootstrap;
use crate::model::condition::Condition;
use crate::model::evaluation::{Trials, rate};
use crate::score::grid::GridReference;
use crate::score::sample::GridSample;

/// Only the comments that were judged in every trial count.
pub fn measure(sample: &GridSample, trials: &[Condition]) -> Trials {
    let complete: Vec<GridReference> = sample
        .references()
        .filter(|reference| reference.catches(trials).is_some())
        .collect();
    let mut recalls = Vec::new();
    for trial in trials {
        let caught = complete
            .iter()
            .filter(|reference| reference.is_caught(trial) == Some(true));
        recalls.push(rate(caught.count(), complete.len()));
    }
    let mean = bootstrap::rate(&sample.reference_sums(|reference| {
        let catches = reference.catches(trials)?;
        Some(catches.caught as f64 / catches.trials as f64)
    }));
    let unstable_by_pr = sample.reference_sums(|reference| {
        let catches = reference.catches(trials)?;
        Some(f64::from(
            0 < catches.caught && catches.caught < catches.trials,
        ))
    });
    let [unstable, _] = bootstrap::totals(&unstable_by_pr);
    Trials {
        standard_deviation: mean.value.map(|mean| standard_deviation(&recalls, mean)),
        recalls,
        mean,
        unstable: unstable as usize,
        unstable_share: bootstrap::rate(&unstable_by_pr),
        n_comments: complete.len(),
    }
}

fn standard_deviation(recalls: &[Option<f64>], mean: f64) -> f64 {
    let squares: f64 = recalls
        .iter()
        .flatten()
        .map(|recall| (recall - mean) * (recall - mean))
        .sum();
    (squares / (recalls.len() as f64 - 1.0)).sqrt()
}
