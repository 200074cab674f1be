//! The bootstrap's resamples. They depend only on the number of PRs, so they are drawn once for all figures.
//!
//! The loops are plain, since iterators make an unoptimised build several times slower here.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::random::Random;

pub(super) const RESAMPLES: usize = 2_000;
/// Past so many PRs in all, the draws that are kept are forgotten. That is 32 MB.
const MOST_KEPT: usize = 16_000;

/// For each PR, how often each resample holds it. That is once on average, and never near 255.
type Draws = Arc<Vec<[u8; RESAMPLES]>>;

fn draws(prs: usize) -> Draws {
    static KEPT: Mutex<BTreeMap<usize, Draws>> = Mutex::new(BTreeMap::new());
    let kept = || KEPT.lock().expect("no holder of the lock panics");
    if let Some(draws) = kept().get(&prs) {
        return Arc::clone(draws);
    }
    let (mut random, mut counts) = (Random::seeded(1), vec![[0_u8; RESAMPLES]; prs]);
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
    let mut kept = kept();
    if kept.keys().sum::<usize>() + prs > MOST_KEPT {
        kept.clear();
    }
    Arc::clone(kept.entry(prs).or_insert(Arc::new(counts)))
}

/// For each of the PRs' sums, its total in each resample. Equal neighbours are added as one, so sorted PRs are quickest.
pub(super) fn resampled_totals<const N: usize>(prs: &[[f64; N]]) -> Vec<[f64; RESAMPLES]> {
    let (draws, mut totals) = (draws(prs.len()), vec![[0.0; RESAMPLES]; N]);
    let mut draws = draws.iter();
    for equal in prs.chunk_by(|a, b| a == b) {
        let mut held = [0_i32; RESAMPLES];
        for counts in draws.by_ref().take(equal.len()) {
            let mut at = 0;
            while at < RESAMPLES {
                held[at] += counts[at] as i32;
                at += 1;
            }
        }
        for (totals, sum) in totals
            .iter_mut()
            .zip(equal[0])
            .filter(|(_, sum)| *sum != 0.0)
        {
            let mut at = 0;
            while at < RESAMPLES {
                totals[at] += held[at] as f64 * sum;
                at += 1;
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
        let (totals, mut random) = (resampled_totals(&prs), Random::seeded(1));
        for (first, second) in totals[0].iter().zip(&totals[1]) {
            let drawn = prs.map(|_| prs[random.below(prs.len())]);
            assert_eq!([*first, *second], crate::metrics::bootstrap::totals(&drawn));
        }
    }
}
