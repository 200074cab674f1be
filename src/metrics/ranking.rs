//! How well a ranking puts the wanted items first.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AtK {
    pub hit: f64,
    pub recall: f64,
    /// The sum of the precisions at the gold items among the first `k`, over the smaller of `k` and the number of
    /// gold items.
    pub average_precision: f64,
}

/// `gold` holds each item once. An item that is ranked twice counts only at its first place.
pub(crate) fn at_k<T: PartialEq>(ranked: &[T], gold: &[T], k: usize) -> AtK {
    let mut found = 0.0;
    let mut precisions = 0.0;
    for (index, item) in ranked.iter().take(k).enumerate() {
        if gold.contains(item) && !ranked[..index].contains(item) {
            found += 1.0;
            precisions += found / (index + 1) as f64;
        }
    }
    if found == 0.0 {
        return AtK::default();
    }
    AtK {
        hit: 1.0,
        recall: found / gold.len() as f64,
        average_precision: precisions / gold.len().min(k) as f64,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_follow_the_definitions() {
        for (ranked, gold, k, expected) in [
            ("xaxb", "abcd", 1, [0.0, 0.0, 0.0]),
            ("xaxb", "abcd", 2, [1.0, 0.25, 0.25]),
            ("xaxb", "ab", 10, [1.0, 1.0, 0.5]),
            ("abx", "abcd", 2, [1.0, 0.5, 1.0]),
            ("aaa", "a", 3, [1.0, 1.0, 1.0]),
            ("a", "", 1, [0.0, 0.0, 0.0]),
            ("", "a", 1, [0.0, 0.0, 0.0]),
        ] {
            let AtK {
                hit,
                recall,
                average_precision,
            } = at_k(ranked.as_bytes(), gold.as_bytes(), k);
            assert_eq!(
                [hit, recall, average_precision],
                expected,
                "{ranked} {gold} {k}"
            );
        }
    }
}
