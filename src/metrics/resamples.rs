//! The bootstrap's resamples. They depend only on the number of PRs, so they are drawn once for all figures.
//!
//! The loops are plain, since iterators make an unoptimised build several times slower here.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::random::Random;

pub(super) const RESAMPLES: usize = 2_000;
/// The cache of draws is cleared when it would hold more than this many PRs, which take 32 MB.
const MAX_CACHED_PRS: usize = 16_000;

/// For each PR, how often each resample holds it. That is once on average, and never near 255.
type Draws = Arc<Vec<[u8; RESAMPLES]>>;

fn draws(prs: usize) -> Draws {
    static CACHE: Mutex<BTreeMap<usize, Draws>> = Mutex::new(BTreeMap::new());
    let cache = || CACHE.lock().expect("no holder of the lock panics");
    if let Some(draws) = cache().get(&prs) {
        return Arc::clone(draws);
    }
    let mut random = Random::seeded(1);
    let mut counts = vec![[0_u8; RESAMPLES]; prs];
    #[expect(
        clippy::needless_range_loop,
        reason = "it indexes the row that is drawn"
    )]
    for resample in 0..RESAMPLES {
        for _ in 0..prs {
            let count = &mut counts[random.below(prs)][resample];
            *count = count.saturating_add(1);
        }
    }
    let mut cache = cache();
    if cache.keys().sum::<usize>() + prs > MAX_CACHED_PRS {
        cache.clear();
    }
    Arc::clone(cache.entry(prs).or_insert(Arc::new(counts)))
}

/// For each of the PRs' sums, its total in each resample. Equal neighbours are added as one, so sorted PRs are quickest.
pub(super) fn resampled_totals<const N: usize>(prs: &[[f64; N]]) -> Vec<[f64; RESAMPLES]> {
    let draws = draws(prs.len());
    let mut totals = vec![[0.0; RESAMPLES]; N];
    let mut draws = draws.iter();
    for equal in prs.chunk_by(|a, b| a == b) {
        let mut held = [0_i32; RESAMPLES];
        for counts in draws.by_ref().take(equal.len()) {
            let mut resample = 0;
            while resample < RESAMPLES {
                held[resample] += counts[resample] as i32;
                resample += 1;
            }
        }
        for (totals, sum) in totals.iter_mut().zip(equal[0]) {
            if sum == 0.0 {
                continue;
            }
            let mut resample = 0;
            while resample < RESAMPLES {
                totals[resample] += held[resample] as f64 * sum;
                resample += 1;
            }
        }
    }
    totals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_totals_are_those_of_drawing_the_prs_one_by_one() {
        let prs = [
            [0.0, 1.0],
            [0.0, 1.0],
            [0.5, 2.0],
            [3.0, 0.0],
            [3.0, 0.0],
            [3.0, 0.0],
            [-1.0, 4.0],
        ];
        let totals = resampled_totals(&prs);
        let mut random = Random::seeded(1);
        for (first, second) in totals[0].iter().zip(&totals[1]) {
            let drawn = prs.map(|_| prs[random.below(prs.len())]);
            assert_eq!([*first, *second], crate::metrics::bootstrap::totals(&drawn));
        }
    }
}
