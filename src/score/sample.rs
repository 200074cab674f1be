//! Cases grouped by PR. The comments of one PR are not independent, so every interval resamples whole PRs, and every
//! test flips whole PRs.

use indexmap::IndexMap;

use super::grid::{GridCase, GridReference};
use crate::metrics::bootstrap;
use crate::model::evaluation::Recall;

/// A recall over fewer comments than this is marked as resting on a low sample.
const LOW_SAMPLE_BELOW: usize = 5;

/// `T` is a case of a grid, or in `diff` the same case in two grids.
pub struct Sample<T> {
    prs: Vec<Vec<T>>,
}

pub type GridSample<'a> = Sample<GridCase<'a>>;

impl<T: Copy> Sample<T> {
    /// The PRs keep the order in which they first appear.
    pub fn group<'a>(
        items: impl IntoIterator<Item = T>,
        case_of: impl Fn(T) -> GridCase<'a>,
    ) -> Self {
        let mut prs: IndexMap<(&str, &str), Vec<T>> = IndexMap::new();
        for item in items {
            let case = case_of(item);
            let pr = (case.grid.project.as_str(), case.case.id.pr());
            prs.entry(pr).or_default().push(item);
        }
        Self {
            prs: prs.into_values().collect(),
        }
    }

    pub fn n_prs(&self) -> usize {
        self.prs.len()
    }

    /// All cases, PR by PR.
    pub fn cases(&self) -> impl Iterator<Item = T> {
        self.prs.iter().flatten().copied()
    }

    /// For each PR, all that `find` gives for its cases. A PR for which it gives nothing has an empty list.
    pub fn by_pr<I: IntoIterator>(&self, find: impl Fn(T) -> I) -> Vec<Vec<I::Item>> {
        self.prs
            .iter()
            .map(|pr| pr.iter().copied().flat_map(&find).collect())
            .collect()
    }

    /// For each PR, the sums of what `count` gives for its cases. A PR for which it gives nothing is left out.
    pub fn case_sums<const N: usize>(
        &self,
        count: impl Fn(T) -> Option<[f64; N]>,
    ) -> Vec<[f64; N]> {
        self.by_pr(count)
            .iter()
            .filter(|counts| !counts.is_empty())
            .map(|counts| bootstrap::totals(counts))
            .collect()
    }
}

impl<'a> GridSample<'a> {
    pub fn new(cases: impl IntoIterator<Item = GridCase<'a>>) -> Self {
        Self::group(cases, |case| case)
    }

    pub fn references(&self) -> impl Iterator<Item = GridReference<'a>> {
        self.cases().flat_map(GridCase::references)
    }

    /// For each PR, all that `find` gives for its reference comments.
    pub fn references_by_pr<I: IntoIterator>(
        &self,
        find: impl Fn(GridReference<'a>) -> I,
    ) -> Vec<Vec<I::Item>> {
        self.by_pr(|case| case.references().flat_map(&find))
    }

    /// For each PR, the sum of a figure over the reference comments that have it, and their number.
    pub fn reference_sums(
        &self,
        figure: impl Fn(GridReference<'a>) -> Option<f64>,
    ) -> Vec<[f64; 2]> {
        self.references_by_pr(|reference| Some([figure(reference)?, 1.0]))
            .iter()
            .map(|pr| bootstrap::totals(pr))
            .collect()
    }

    /// A comment for which `is_caught` gives `None` is left out.
    pub fn recall(&self, is_caught: impl Fn(GridReference<'a>) -> Option<bool>) -> Recall {
        let prs = self.reference_sums(|reference| is_caught(reference).map(f64::from));
        let [matches, total] = bootstrap::totals(&prs).map(|sum| sum as usize);
        let estimate = bootstrap::rate(&prs);
        Recall {
            recall: estimate.value,
            matches,
            total,
            low_sample: total < LOW_SAMPLE_BELOW,
            interval: estimate.interval,
        }
    }
}
