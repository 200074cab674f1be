//! The Fisher-Freeman-Halton exact test: do lost and gained pairs split alike in every stratum?

use std::ops::RangeInclusive;

const MAX_TABLES: usize = 2_000_000;

/// Bounds the work when the tables are few but have thousands of strata each.
const MAX_STEPS: usize = 10 * MAX_TABLES;

/// Tables that are equally likely must count as such despite rounding.
const TIE_TOLERANCE: f64 = 1e-7;

/// The exact p-value for the 2 x k table of `(lost, gained)` strata: among the tables with the same
/// margins, the chance of one that is no more likely than this one.
///
/// `None` with fewer than two non-empty strata, or when there are too many tables to enumerate.
pub(crate) fn homogeneity_exact(strata: &[(u64, u64)]) -> Option<f64> {
    let strata: Vec<_> = strata
        .iter()
        .copied()
        .filter(|&stratum| stratum != (0, 0))
        .collect();
    if strata.len() < 2 {
        return None;
    }
    let margins = strata
        .iter()
        .try_fold(Margins { lost: 0, pairs: 0 }, Margins::add)?;

    // Tables grow a stratum at a time. Each is kept only if it can be completed, so their number
    // never falls and passing the limit early is final.
    let mut tables = vec![Table {
        unplaced: margins.lost,
        weight: 1.0,
    }];
    let mut later_pairs = margins.pairs;
    let mut observed = 1.0;
    let mut steps = 0;
    for (lost, gained) in strata {
        let size = lost + gained;
        later_pairs -= size;
        let weights = Weights::new(size, margins)?;
        observed *= weights.for_losses(lost);
        let mut grown = Vec::with_capacity(tables.len());
        for table in tables {
            for lost in possible_losses(table.unplaced, size, later_pairs) {
                steps += 1;
                if grown.len() == MAX_TABLES || steps > MAX_STEPS {
                    return None;
                }
                grown.push(Table {
                    unplaced: table.unplaced - lost,
                    weight: table.weight * weights.for_losses(lost),
                });
            }
        }
        tables = grown;
    }

    let weights = tables.iter().map(|table| table.weight);
    let as_extreme = weights
        .clone()
        .filter(|&weight| weight <= observed * (1.0 + TIE_TOLERANCE));
    Some(as_extreme.sum::<f64>() / weights.sum::<f64>())
}

/// The totals over all strata.
#[derive(Clone, Copy)]
struct Margins {
    lost: u64,
    pairs: u64,
}

impl Margins {
    fn add(self, &(lost, gained): &(u64, u64)) -> Option<Self> {
        let pairs = self.pairs.checked_add(lost)?.checked_add(gained)?;
        Some(Self {
            lost: self.lost + lost,
            pairs,
        })
    }
}

/// A table whose first strata are filled in.
struct Table {
    /// The losses left for the other strata.
    unplaced: u64,
    weight: f64,
}

/// How many of `losses` a stratum of `size` can take when the rest must fit in `elsewhere` pairs.
fn possible_losses(losses: u64, size: u64, elsewhere: u64) -> RangeInclusive<u64> {
    losses.saturating_sub(elsewhere)..=losses.min(size)
}

/// One stratum's factor in a table's weight, for each possible number of losses.
///
/// A table's chance is proportional to the product of `size choose lost` over its strata, which
/// soon overflows. Binomial chances at the pooled rate of loss, relative to their mode, change
/// every table's product by the same factor and keep the likely tables near 1.
struct Weights {
    fewest: u64,
    weights: Vec<f64>,
}

impl Weights {
    /// `None` if this stratum alone makes for too many tables.
    fn new(size: u64, Margins { lost, pairs }: Margins) -> Option<Self> {
        let (fewest, most) = possible_losses(lost, size, pairs - size).into_inner();
        if most - fewest >= MAX_TABLES as u64 {
            return None;
        }
        let mode = (u128::from(size) + 1) * u128::from(lost) / u128::from(pairs);
        let mode = (mode as u64).clamp(fewest, most);
        let odds = lost as f64 / (pairs - lost) as f64;
        let rise_after = |k: u64| odds * (size - k) as f64 / (k + 1) as f64;
        let index = |k: u64| (k - fewest) as usize;

        let mut weights = vec![1.0; index(most) + 1];
        for k in mode..most {
            weights[index(k + 1)] = flush_subnormal(weights[index(k)] * rise_after(k));
        }
        for k in (fewest..mode).rev() {
            weights[index(k)] = flush_subnormal(weights[index(k + 1)] / rise_after(k));
        }
        Some(Self { fewest, weights })
    }

    fn for_losses(&self, lost: u64) -> f64 {
        self.weights[(lost - self.fewest) as usize]
    }
}

/// A subnormal weight is too coarse to keep shrinking, so it becomes 0.
fn flush_subnormal(weight: f64) -> f64 {
    if weight < f64::MIN_POSITIVE {
        0.0
    } else {
        weight
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{assert_close, seeded};

    #[test]
    fn p_values_are_those_of_exact_fractions() {
        let cases: &[(&[(u64, u64)], f64)] = &[
            (&[(3, 1), (1, 3)], 0.4857142857142857),
            (&[(5, 0), (0, 0), (0, 5)], 0.007936507936507936),
            (&[(0, 4), (0, 9)], 1.0),
            (&[(4, 0), (9, 0)], 1.0),
            (&[(2, 7), (6, 1), (3, 3)], 0.03619909502262444),
            (&[(1, 0), (0, 2), (4, 4), (1, 6)], 0.1636500754147813),
            (&[(700, 800), (800, 700)], 0.0002989797448287483),
        ];
        for &(strata, expected) in cases {
            assert_close(homogeneity_exact(strata).unwrap(), expected);
        }
    }

    #[test]
    fn needs_two_strata_with_pairs() {
        assert_eq!(homogeneity_exact(&[]), None);
        assert_eq!(homogeneity_exact(&[(3, 4), (0, 0)]), None);
    }

    #[test]
    fn gives_up_on_too_many_tables() {
        assert_eq!(homogeneity_exact(&[(1000, 1000); 4]), None);
        assert_eq!(homogeneity_exact(&[(1 << 40, 1 << 40); 2]), None);
        assert_eq!(homogeneity_exact(&[(u64::MAX, u64::MAX); 2]), None);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ignores_the_order_of_rows_and_columns(strata in vec((0..8_u64, 1..8_u64), 2..5)) {
            let turned: Vec<_> = strata.iter().rev().map(|&(lost, gained)| (gained, lost)).collect();
            let p = homogeneity_exact(&strata).unwrap();
            prop_assert!(p > 0.0 && p <= 1.0);
            assert_close(homogeneity_exact(&turned).unwrap(), p);
        }
    }
}
