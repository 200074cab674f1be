//! Draws a validation sample exactly as Python's `random` module would.

use rand_mt::Mt;
use sha2::{Digest, Sha256};

/// The seed of one project's pool of one verdict.
pub fn stratum_seed(seed: i64, project: &str, verdict: &str) -> u64 {
    let hash = Sha256::digest(format!("{seed}|{project}|{verdict}"));
    hash.iter()
        .take(8)
        .fold(0, |seed, byte| seed << 8 | u64::from(*byte))
}

/// The seed of the order in which drawn reviews are numbered. Python ignores a seed's sign.
pub fn order_seed(seed: i64) -> u64 {
    (seed ^ 0xABCD).unsigned_abs()
}

/// As `random.Random(seed).shuffle(items)`.
pub fn shuffle<T>(items: &mut [T], seed: u64) {
    let low = seed as u32;
    let high = (seed >> 32) as u32;
    let mut generator = if high == 0 {
        Mt::new_with_key([low])
    } else {
        Mt::new_with_key([low, high])
    };
    for last in (1..items.len()).rev() {
        // Python draws just enough bits, and draws again if the number is too large.
        let unused_bits = u32::try_from(last + 1).map_or(0, u32::leading_zeros);
        let other = loop {
            let draw = (generator.next_u32() >> unused_bits) as usize;
            if draw <= last {
                break draw;
            }
        };
        items.swap(last, other);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seeds_and_orders_are_those_of_cpython() {
        assert_eq!(
            stratum_seed(42, "storybook", "match"),
            15_754_135_407_529_161_516
        );
        for (seed, length, start) in [
            (order_seed(42), 18, [9, 14, 17, 1, 0]),
            (order_seed(-7), 33, [4, 16, 6, 17, 10]),
            (0, 8, [4, 1, 5, 2, 0]),
            (1 << 32, 64, [41, 36, 16, 44, 61]),
            (15_754_135_407_529_161_516, 124, [20, 43, 12, 37, 2]),
            (u64::MAX, 5000, [2676, 4187, 2357, 1843, 858]),
        ] {
            let mut items: Vec<usize> = (0..length).collect();
            shuffle(&mut items, seed);
            assert_eq!(items[..5], start, "{seed}");
        }
    }
}
