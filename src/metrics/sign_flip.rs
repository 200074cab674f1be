//! The sign-flip test: if two conditions were alike, each PR's net gain could as well have been a loss.

/// The exact two-sided p-value for each PR's net gain.
pub(super) fn p_value(nets: &[i64]) -> f64 {
    let mut sizes: Vec<usize> = nets
        .iter()
        .map(|net| net.unsigned_abs() as usize)
        .filter(|size| *size > 0)
        .collect();
    sizes.sort_unstable();
    let total_size: usize = sizes.iter().sum();
    let net = nets.iter().sum::<i64>().unsigned_abs() as usize;
    // A total is at least as far from 0 as ours if the PRs of one sign add up to at most `lesser`.
    let lesser = (total_size - net) / 2;
    // `chances[sum]` is the chance that those PRs so far that got this sign add up to `sum`.
    let mut chances = vec![0.0; lesser + 1];
    chances[0] = 1.0;
    for size in sizes {
        for sum in (0..=lesser).rev() {
            let with_this_pr = if sum >= size {
                chances[sum - size]
            } else {
                0.0
            };
            chances[sum] = (chances[sum] + with_this_pr) / 2.0;
        }
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{assert_close, mcnemar_exact, seeded};

    #[test]
    fn with_one_comment_a_pr_it_is_mcnemars_test() {
        assert_close(
            p_value(&[vec![-1; 18], vec![1; 27], vec![0; 197]].concat()),
            mcnemar_exact(18, 27),
        );
        assert_eq!(p_value(&[]), 1.0);
    }

    proptest! {
        #![proptest_config(seeded())]
        #[test]
        fn it_counts_every_way_to_flip_the_signs(nets in prop::collection::vec(-5_i64..=5, 0..11)) {
            let total = |flips: u32| nets.iter().enumerate().map(|(index, net)| if flips >> index & 1 == 1 { -net } else { *net }).sum::<i64>().abs();
            let as_far = (0..1 << nets.len()).filter(|flips| total(*flips) >= total(0)).count();
            prop_assert_eq!(p_value(&nets), as_far as f64 / f64::from(1 << nets.len()));
        }
    }
}
