//! Text similarity and the statistics of paired verdicts, as pure functions.
//!
//! The text scores follow the Python packages that published results use. Everything is computed
//! with `+ - * /`, square roots and `libm` in a fixed order, so a result has the same bits on every
//! platform with IEEE 754 arithmetic. No input panics.

pub(crate) mod agreement;
mod bleu;
pub(crate) mod bootstrap;
pub(crate) mod calibration;
mod chrf;
pub(crate) mod defect_match;
mod dice;
pub(crate) mod difference;
pub(crate) mod f_score;
pub(crate) mod family;
mod holm;
mod homogeneity;
pub(crate) mod kappa;
mod ngrams;
mod paired;
pub(crate) mod permutation;
mod porter;
pub(crate) mod power;
mod random;
pub(crate) mod ranking;
mod reference;
mod resamples;
mod rouge;
pub(crate) mod scripts;
mod sign_flip;
mod treebank;
mod trie;
mod wilson;

pub use holm::holm;
pub(crate) use homogeneity::homogeneity_exact;
pub use kappa::cohen_kappa;
pub use paired::{mcnemar_exact, odds_ratio, paired_cmh};
pub use porter::porter_stem;
pub(crate) use reference::{Reference, best_scores, pair_scores};
pub use reference::{chrf, dice, rouge_l};
pub use wilson::wilson_95;

/// Fails unless `actual` is within a relative 1e-11 of `expected`.
#[cfg(test)]
#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    let close = (actual - expected).abs() <= 1e-11 * expected.abs();
    assert!(close, "got {actual:e}, expected {expected:e}");
}

/// Makes a property test quick, repeatable and free of files.
#[cfg(test)]
pub(crate) fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 128,
        failure_persistence: None,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    }
}
