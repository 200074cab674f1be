//! The Sørensen-Dice coefficient over the character bigrams of two texts.

use super::ngrams::{self, LANES, Ngrams};

/// Reference texts, ready for Dice.
#[derive(Debug, Clone)]
pub(super) struct Dice {
    chars: Vec<Vec<u32>>,
    bigrams: Ngrams<2>,
}

impl Dice {
    pub(super) fn new(references: &[&str]) -> Self {
        let chars: Vec<_> = references.iter().map(|text| chars(text)).collect();
        Self {
            bigrams: Ngrams::new(&chars),
            chars,
        }
    }

    pub(super) fn scores(&self, candidate: &str) -> [f64; LANES] {
        let candidate = chars(candidate);
        let overlaps = self.bigrams.overlaps(&candidate);
        std::array::from_fn(|lane| match overlaps[lane] {
            [_, bigrams] if bigrams.shared > 0 => {
                (2 * bigrams.shared) as f64 / (bigrams.reference + bigrams.candidate) as f64
            }
            // A text of one character has no bigram, but it still matches itself.
            _ => f64::from(!candidate.is_empty() && self.chars.get(lane) == Some(&candidate)),
        })
    }
}

fn chars(text: &str) -> Vec<u32> {
    ngrams::symbols(&text.to_lowercase(), char::is_whitespace)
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
            assert_eq!(
                dice(reference, candidate),
                expected,
                "{reference:?} {candidate:?}"
            );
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
