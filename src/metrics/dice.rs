//! The Sørensen-Dice coefficient over the character bigrams of two texts.

use super::ngrams::Ngrams;

/// A reference text, ready for Dice.
#[derive(Debug, Clone)]
pub(super) struct Dice {
    chars: Vec<u32>,
    bigrams: Ngrams<2>,
}

impl Dice {
    pub(super) fn new(reference: &str) -> Self {
        let chars = chars(reference);
        Self { bigrams: Ngrams::new(&chars), chars }
    }

    pub(super) fn score(&self, candidate: &str) -> f64 {
        let candidate = chars(candidate);
        match self.bigrams.overlaps(&candidate) {
            [_, it] if it.shared > 0 => (2 * it.shared) as f64 / (it.reference + it.candidate) as f64,
            _ => f64::from(!candidate.is_empty() && candidate == self.chars),
        }
    }
}

fn chars(text: &str) -> Vec<u32> {
    let mut chars = Vec::with_capacity(text.len());
    chars.extend(text.to_lowercase().chars().filter(|c| !c.is_whitespace()).map(u32::from));
    chars
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::metrics::{dice, seeded};

    #[test]
    fn known_scores() {
        for (reference, candidate, expected) in [
            ("night", "nacht", 0.25),
            ("Null Check", "nullcheck", 1.0),
            ("a", "b", 0.0),
            ("", "", 0.0),
            (" \n", "\u{a0}", 0.0),
            ("É", "é", 1.0),
            ("日本語", "日本人", 0.5),
        ] {
            assert_eq!(dice(reference, candidate), expected, "{reference:?} {candidate:?}");
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        /// Outside ASCII, `strsim` counts lengths in bytes.
        #[test]
        fn agrees_with_strsim_on_ascii(a in "[abc][abc ]{0,12}", b in "[abc][abc ]{0,12}") {
            prop_assert_eq!(dice(&a, &b), strsim::sorensen_dice(&a, &b));
        }

        #[test]
        fn is_symmetric_and_in_range(a in "[aAbİé語🦀 ]{0,8}", b in "[aAbİé語🦀 ]{0,8}") {
            prop_assert!((0.0..=1.0).contains(&dice(&a, &b)));
            prop_assert_eq!(dice(&a, &b), dice(&b, &a));
        }
    }
}
