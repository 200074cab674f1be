//! The Sørensen-Dice coefficient over the character bigrams of two texts.

/// The Sørensen-Dice similarity of two texts, from 0 to 1, ignoring case and whitespace.
///
/// This is `strsim::sorensen_dice` on the lower-cased texts, except that a blank text scores 0.
/// It counts shared bigrams in characters but lengths in bytes, so texts outside ASCII score lower
/// than the textbook formula gives, unless they are equal.
pub fn dice(reference: &str, candidate: &str) -> f64 {
    if reference.trim().is_empty() || candidate.trim().is_empty() {
        return 0.0;
    }
    strsim::sorensen_dice(&reference.to_lowercase(), &candidate.to_lowercase())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::seeded;

    #[test]
    fn known_scores() {
        for (reference, candidate, expected) in [
            ("night", "nacht", 0.25),
            ("Null Check", "nullcheck", 1.0),
            ("a", "b", 0.0),
            ("", "", 0.0),
            (" \n", "\u{a0}", 0.0),
            ("É", "é", 1.0),
            ("日本語", "日本人", 0.125),
        ] {
            assert_eq!(dice(reference, candidate), expected, "{reference:?} {candidate:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn is_symmetric_and_in_range(a in "[aAbİé語🦀 ]{0,8}", b in "[aAbİé語🦀 ]{0,8}") {
            prop_assert!((0.0..=1.0).contains(&dice(&a, &b)));
            prop_assert_eq!(dice(&a, &b), dice(&b, &a));
        }
    }
}
