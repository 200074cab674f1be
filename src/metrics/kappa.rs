//! Cohen's kappa: how far two raters agree beyond chance.

use super::bootstrap;
use crate::model::estimate::Estimate;

/// Cohen's kappa, from -1 to 1, for two raters who each say yes or no to the same items.
///
/// The arguments count the items by who said yes. `None` when there is no item. When both raters
/// always give one and the same answer, chance agreement is 1 and kappa is taken to be 1.
pub fn cohen_kappa(both: u64, first_only: u64, second_only: u64, neither: u64) -> Option<f64> {
    kappa(&[both, first_only, second_only, neither].map(|count| count as f64))
}

pub(crate) fn kappa(counts: &[f64; 4]) -> Option<f64> {
    if *counts == [0.0; 4] {
        return None;
    }
    // (observed - chance) / (1 - chance), multiplied out so that only the division rounds.
    let [a, b, c, d] = *counts;
    let beyond_chance = 2.0 * (a * d - b * c);
    let attainable = (a + b) * (b + d) + (a + c) * (c + d);
    if attainable == 0.0 {
        return Some(1.0);
    }
    Some((beyond_chance / attainable).clamp(-1.0, 1.0))
}

/// The agreement and kappa of PRs that are each given as the four counts of [`cohen_kappa`].
///
/// If all PRs come out alike, every resample gives the same kappa. So we widen its interval to include that of the
/// agreement, rescaled by the chance agreement.
pub(crate) fn agreement_and_kappa(prs: &[[f64; 4]]) -> (Estimate, Estimate) {
    let agreeing: Vec<[f64; 2]> = prs
        .iter()
        .map(|[a, b, c, d]| [a + d, a + b + c + d])
        .collect();
    let agreement = bootstrap::rate(&agreeing);
    let mut estimate = bootstrap::estimate(prs, kappa);
    let [a, b, c, d] = bootstrap::totals(prs);
    let total = a + b + c + d;
    let attainable = ((a + b) * (b + d) + (a + c) * (c + d)) / (total * total);
    if let Some((low, high)) = agreement.interval {
        // If the two always gave one and the same answer, any kappa is possible.
        let rescaled = |agreement: f64| (1.0 - (1.0 - agreement) / attainable).max(-1.0);
        let widest = if attainable > 0.0 {
            (rescaled(low), rescaled(high))
        } else {
            (-1.0, 1.0)
        };
        estimate = estimate.widened_to(widest);
    }
    (agreement, estimate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_tables() {
        for (table @ [a, b, c, d], expected) in [
            ([0, 0, 0, 0], None),
            ([9, 0, 0, 0], Some(1.0)),
            ([0, 0, 0, 9], Some(1.0)),
            ([3, 0, 0, 4], Some(1.0)),
            ([4, 1, 1, 4], Some(0.6)),
            ([2, 1, 0, 1], Some(0.5)),
            ([0, 7, 0, 0], Some(0.0)),
            ([0, 5, 5, 0], Some(-1.0)),
            ([u64::MAX; 4], Some(0.0)),
        ] {
            assert_eq!(cohen_kappa(a, b, c, d), expected, "{table:?}");
        }
    }
}
