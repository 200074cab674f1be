//! Ranks the rows of a leaderboard or a scorecard, and says how far each rank is in doubt.

use super::gaps::Lead;
use crate::cores;
use crate::metrics::family::{self, Test};
use crate::model::estimate::{Conclusion, Inference};

#[derive(Clone, Copy)]
pub struct Rank {
    /// Counted from 1. Equal scores share a rank.
    pub rank: usize,
    /// The best and the worst rank that the row's gaps to all others allow.
    pub best: usize,
    pub worst: usize,
}

/// Two rows, by their indices.
#[derive(Clone, Copy)]
pub struct Pair {
    pub above: usize,
    pub below: usize,
}

impl Pair {
    pub fn neighbours(n_rows: usize) -> Vec<Self> {
        (1..n_rows)
            .map(|below| Self {
                above: below - 1,
                below,
            })
            .collect()
    }

    /// Every pair of rows, the neighbours first.
    fn all(n_rows: usize) -> Vec<Self> {
        let mut pairs = Self::neighbours(n_rows);
        for above in 0..n_rows {
            pairs.extend((above + 2..n_rows).map(|below| Self { above, below }));
        }
        pairs
    }
}

pub fn count_pairs(n_rows: usize) -> usize {
    n_rows * n_rows.saturating_sub(1) / 2
}

/// The tests of all pairs of rows. They are one family, since the scores decide which rows end up as neighbours.
pub struct PairTests {
    pairs: Vec<Pair>,
    tests: Vec<Test>,
    n_rows: usize,
    /// The p-values of the pairs with a row that the command does not show. They count as 1.
    unshown: Vec<f64>,
}

impl PairTests {
    /// `n_unshown` is the number of rows that the command leaves out.
    pub fn new(n_rows: usize, n_unshown: usize, test: impl Fn(Pair) -> Test + Sync) -> Self {
        let pairs = Pair::all(n_rows);
        Self {
            tests: cores::map(&pairs, |pair| test(*pair)),
            unshown: vec![1.0; count_pairs(n_rows + n_unshown) - pairs.len()],
            pairs,
            n_rows,
        }
    }

    /// The tests of each row against the next.
    pub fn between_neighbours(&self) -> &[Test] {
        &self.tests[..self.n_rows.saturating_sub(1)]
    }

    /// The p-values of all other pairs.
    pub fn other_p_values(&self) -> Vec<f64> {
        let others = &self.tests[self.between_neighbours().len()..];
        let p_values = others.iter().map(|test| test.p_value);
        p_values.chain(self.unshown.iter().copied()).collect()
    }

    /// `scores` are those of the rows, falling.
    pub fn rank(
        &self,
        scores: &[f64],
        inference: Inference,
        lead: impl Fn(Pair) -> Lead + Sync,
    ) -> Vec<Rank> {
        let is_above_ahead: Vec<bool> = match inference {
            Inference::Uncorrected => cores::map(&self.pairs, |pair| {
                let lead = lead(*pair);
                lead.is_apart_by_interval() && lead.difference.value > Some(0.0)
            }),
            Inference::Corrected => family::decide(&self.tests, &self.unshown, inference)
                .iter()
                .map(|decision| decision.conclusion == Conclusion::Better)
                .collect(),
        };
        let mut ranks = Vec::new();
        for own in scores {
            ranks.push(Rank {
                rank: 1 + scores.iter().filter(|other| *other > own).count(),
                best: 1,
                worst: scores.len(),
            });
        }
        for (pair, is_above_ahead) in self.pairs.iter().zip(is_above_ahead) {
            if is_above_ahead {
                ranks[pair.below].best += 1;
                ranks[pair.above].worst -= 1;
            }
        }
        ranks
    }
}
