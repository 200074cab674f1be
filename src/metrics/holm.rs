//! Holm's step-down correction for a family of tests.

/// The Holm-adjusted p-values of one family of tests, in the order given.
///
/// Of `m` p-values the smallest is multiplied by `m`, the next by `m - 1` and so on. No result is
/// above 1 or below that of a smaller p-value. Inputs are clamped to 0 to 1, and NaN counts as 1.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted: Vec<f64> = p_values
        .iter()
        .map(|&p| if p.is_nan() { 1.0 } else { p.clamp(0.0, 1.0) })
        .collect();
    let mut ascending: Vec<&mut f64> = adjusted.iter_mut().collect();
    ascending.sort_by(|a, b| a.total_cmp(b));
    let mut highest = 0.0;
    for (rank, p) in ascending.into_iter().enumerate() {
        let scaled = *p * (p_values.len() - rank) as f64;
        if scaled > highest {
            highest = scaled.min(1.0);
        }
        *p = highest;
    }
    adjusted
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::seeded;

    #[test]
    fn known_families() {
        assert!(holm(&[]).is_empty());
        assert_eq!(holm(&[0.3]), [0.3]);
        assert_eq!(holm(&[0.25, 0.0625, 0.3]), [0.5, 0.1875, 0.5]);
        assert_eq!(holm(&[0.6, 0.7]), [1.0, 1.0]);
        assert_eq!(holm(&[f64::NAN, -1.0, 0.125, 7.0]), [1.0, 0.0, 0.375, 1.0]);
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn keeps_the_order_and_lies_between_raw_and_bonferroni(raw in vec(0.0..0.4, 0..8)) {
            let adjusted = holm(&raw);
            for (p, q) in raw.iter().zip(&adjusted) {
                prop_assert!(p <= q && *q <= (p * raw.len() as f64).min(1.0));
                prop_assert!(raw.iter().zip(&adjusted).all(|(r, s)| r > p || s <= q));
            }
        }
    }
}
