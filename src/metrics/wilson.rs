//! Wilson's score interval for a proportion.

/// The 97.5th percentile of the standard normal distribution.
pub(super) const Z: f64 = 1.959_963_984_540_054;

/// The 95% Wilson score interval `(low, high)` for `matches` out of `total`, without continuity
/// correction.
///
/// `None` when there is no proportion: `total` is 0 or less than `matches`.
pub fn wilson_95(matches: u64, total: u64) -> Option<(f64, f64)> {
    if total == 0 || matches > total {
        return None;
    }
    Some(wilson(matches as f64, total as f64))
}

/// `hits` may be a mean over trials, and so a fraction.
pub(super) fn wilson(hits: f64, n: f64) -> (f64, f64) {
    let misses = n - hits;
    let centre = hits + Z * Z / 2.0;
    let margin = Z * (hits * misses / n + Z * Z / 4.0).sqrt();
    let bound = |numerator: f64| (numerator / (n + Z * Z)).clamp(0.0, 1.0);
    // Rounding must not move an end that is exactly 0 or 1.
    let low = if hits == 0.0 {
        0.0
    } else {
        bound(centre - margin)
    };
    let high = if misses == 0.0 {
        1.0
    } else {
        bound(centre + margin)
    };
    (low, high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::assert_close;

    #[test]
    fn intervals_are_those_of_scipy() {
        for (matches, total, low, high) in [
            (0, 1, 0.0, 0.7934506856227626),
            (1, 1, 0.20654931437723745, 1.0),
            (5, 10, 0.236593090512564, 0.7634069094874361),
            (3, 40, 0.025836025774588198, 0.19864233524310543),
            (999, 1000, 0.9943574414020421, 0.9998234536293739),
        ] {
            let interval = wilson_95(matches, total).unwrap();
            assert_close(interval.0, low);
            assert_close(interval.1, high);
        }
    }

    #[test]
    fn needs_a_proportion() {
        assert_eq!(wilson_95(0, 0), None);
        assert_eq!(wilson_95(3, 2), None);
    }

    #[test]
    fn holds_the_observed_proportion() {
        for total in 1..60 {
            for matches in 0..=total {
                let (low, high) = wilson_95(matches, total).unwrap();
                assert!((low..=high).contains(&(matches as f64 / total as f64)));
            }
        }
    }
}
