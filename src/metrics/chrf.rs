//! chrF++ (Popović, 2017): an F-score over the character and word n-grams that two texts share.

use super::ngrams::{self, LANES, Ngrams, Overlap};
use super::trie::{Node, ROOT, Trie};

const CHAR_ORDER: usize = 6;
const WORD_ORDER: usize = 2;
const BETA_SQUARED: f64 = 4.0;

/// Reference texts, ready for chrF++.
#[derive(Debug, Clone)]
pub(super) struct Chrf {
    vocabulary: Trie,
    chars: Ngrams<CHAR_ORDER>,
    words: Ngrams<WORD_ORDER>,
}

impl Chrf {
    pub(super) fn new(references: &[&str]) -> Self {
        let chars: Vec<_> = references.iter().map(|text| chars(text)).collect();
        let mut vocabulary = Trie::with_capacity(chars.iter().map(Vec::len).sum());
        let words: Vec<_> = references
            .iter()
            .map(|text| words(text, |word| vocabulary.add_word(word.chars())))
            .collect();
        Self {
            vocabulary,
            chars: Ngrams::new(&chars),
            words: Ngrams::new(&words),
        }
    }

    pub(super) fn scores(&self, candidate: &str) -> [f64; LANES] {
        // No word is empty, so `ROOT` can stand for every word that the references lack.
        let words = words(candidate, |word| {
            self.vocabulary.word(word.chars()).unwrap_or(ROOT)
        });
        let by_char = self.chars.overlaps(&chars(candidate));
        let by_word = self.words.overlaps(&words);
        std::array::from_fn(|lane| f_score(by_char[lane].into_iter().chain(by_word[lane])))
    }
}

/// Averages precision and recall over the orders that both texts are long enough for.
fn f_score(overlaps: impl Iterator<Item = Overlap>) -> f64 {
    let mut precision = 0.0;
    let mut recall = 0.0;
    let mut orders = 0.0;
    for overlap in overlaps.filter(|overlap| overlap.reference > 0 && overlap.candidate > 0) {
        precision += overlap.shared as f64 / overlap.candidate as f64;
        recall += overlap.shared as f64 / overlap.reference as f64;
        orders += 1.0;
    }
    if precision == 0.0 {
        return 0.0;
    }
    precision /= orders;
    recall /= orders;
    let score = (1.0 + BETA_SQUARED) * precision * recall / (BETA_SQUARED * precision + recall);
    // sacrebleu reports a percentage; the same detour gives the same last bit.
    100.0 * score / 100.0
}

/// Python's `str.split` also splits at the four ASCII separator controls.
fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

fn chars(text: &str) -> Vec<u32> {
    ngrams::symbols(text, is_space)
}

/// Numbers the words of `text`. One ASCII punctuation mark comes off each as a word of its own:
/// the last character if it is one, or else the first.
fn words(text: &str, mut number: impl FnMut(&str) -> Node) -> Vec<Node> {
    let mut words = Vec::with_capacity(text.len() / 4);
    for word in text.split(is_space) {
        let cut = match word.as_bytes() {
            [.., last] if last.is_ascii_punctuation() => word.len() - 1,
            [first, ..] if first.is_ascii_punctuation() => 1,
            _ => 0,
        };
        for part in [&word[..cut], &word[cut..]] {
            if !part.is_empty() {
                words.push(number(part));
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{chrf, seeded};

    #[test]
    fn scores_are_those_of_sacrebleu() {
        for (reference, candidate, expected) in [
            ("", "", 0.0),
            ("fix", " ", 0.0),
            ("abc", "xyz", 0.0),
            ("a", "a", 1.0),
            ("Fix", "fix", 0.29166666666666663),
            ("add a test", "add a test, please", 0.8094849362331342),
            ("add a test, please", "add a test", 0.5150885515186561),
            ("no no no", "no", 0.33678756476683946),
            ("a b", "a\u{1f}b", 1.0),
            ("a b", "a\u{3000}b", 1.0),
            ("a b", "a\u{200b}b", 0.30303030303030304),
            ("größe (🦀)", "(größer) 🦀", 0.3715832983938814),
        ] {
            assert_eq!(
                chrf(reference, candidate),
                expected,
                "{reference:?} {candidate:?}"
            );
        }
    }

    #[test]
    fn one_punctuation_mark_comes_off_a_word() {
        let mut found = Vec::new();
        words("(a) (b c. ! ?! é, «d»", |word| {
            found.push(word.to_owned());
            ROOT
        });
        assert_eq!(found.join(" "), "(a ) ( b c . ! ? ! é , «d»");
    }

    proptest! {
            #![proptest_config(seeded())]

            #[test]
            fn overlaps_agree_with_crossing_off(reference in "[abé]{0,40}", candidate in "[abcé]{0,40}") {
                let reference = chars(&reference);
    let candidate = chars(&candidate);
                let overlaps = Ngrams::<CHAR_ORDER>::new(&[candidate.clone(), reference.clone()]).overlaps(&candidate)[1];
                for (order, overlap) in (1..).zip(overlaps) {
                    let mut left: Vec<_> = reference.windows(order).collect();
                    for ngram in candidate.windows(order) {
                        if let Some(index) = left.iter().position(|&other| other == ngram) {
                            left.swap_remove(index);
                        }
                    }
                    prop_assert_eq!(overlap.reference, reference.windows(order).len());
                    prop_assert_eq!(overlap.candidate, candidate.windows(order).len());
                    prop_assert_eq!(overlap.shared, overlap.reference - left.len());
                }
            }
        }
}
