//! The observed cases, grouped by PR: the unit that every interval resamples and every test flips.

use indexmap::IndexMap;

use super::observations::{Observed, ObservedCase};
use crate::metrics::bootstrap;
use crate::model::evaluation::Recall;

pub struct Sample<'a> {
    prs: Vec<Vec<&'a ObservedCase>>,
}

impl<'a> Sample<'a> {
    pub fn of(cases: impl IntoIterator<Item = &'a ObservedCase>) -> Self {
        let mut prs: IndexMap<_, Vec<_>> = IndexMap::new();
        cases.into_iter().for_each(|case| {
            prs.entry((&case.project, case.case.id.pr()))
                .or_default()
                .push(case)
        });
        Self {
            prs: prs.into_values().collect(),
        }
    }

    pub fn n_prs(&self) -> usize {
        self.prs.len()
    }

    pub fn cases(&self) -> impl Iterator<Item = &'a ObservedCase> + Clone {
        self.prs.iter().flatten().copied()
    }

    pub fn references(&self) -> impl Iterator<Item = &'a Observed> + Clone {
        self.cases().flat_map(|case| &case.references)
    }

    /// What `see` finds in each reference comment, PR by PR. A comment that it has nothing on is left out.
    pub fn by_reference<T>(&self, see: impl Fn(&Observed) -> Option<T>) -> Vec<Vec<T>> {
        self.prs
            .iter()
            .map(|pr| {
                pr.iter()
                    .flat_map(|case| &case.references)
                    .filter_map(&see)
                    .collect()
            })
            .collect()
    }

    /// Each PR's sums of what `see` counts in its cases. A PR that it has nothing on is left out.
    pub fn case_sums<const N: usize>(
        &self,
        see: impl Fn(&ObservedCase) -> Option<[f64; N]>,
    ) -> Vec<[f64; N]> {
        let seen = self
            .prs
            .iter()
            .map(|pr| pr.iter().filter_map(|case| see(case)).collect::<Vec<_>>());
        seen.filter(|cases| !cases.is_empty())
            .map(|cases| bootstrap::totals(&cases))
            .collect()
    }

    /// Each PR's sum and count of a figure of its reference comments.
    pub fn reference_sums(&self, see: impl Fn(&Observed) -> Option<f64>) -> Vec<[f64; 2]> {
        self.by_reference(|it| Some([see(it)?, 1.0]))
            .iter()
            .map(|pr| bootstrap::totals(pr))
            .collect()
    }

    pub fn recall(&self, is_caught: impl Fn(&Observed) -> Option<bool>) -> Recall {
        let prs = self.reference_sums(|it| is_caught(it).map(f64::from));
        let ([matches, total], estimate) = (
            bootstrap::totals(&prs).map(|sum| sum as usize),
            bootstrap::rate(&prs),
        );
        Recall {
            recall: estimate.value,
            matches,
            total,
            low_sample: total < 5,
            interval: estimate.interval,
        }
    }
}
