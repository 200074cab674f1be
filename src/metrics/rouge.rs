//! ROUGE-L (Lin, 2004): an F-score over the longest common subsequence of two texts' stemmed tokens.

use super::ngrams::LANES;
use super::porter;
use super::trie::{Node, ROOT, Trie};

/// Tokens up to this long are not stemmed.
const SHORT_TOKEN: usize = 3;

/// Reference texts, ready for ROUGE-L.
#[derive(Debug, Clone)]
pub(super) struct RougeL {
    vocabulary: Trie,
    tokens: Vec<Vec<Node>>,
}

impl RougeL {
    pub(super) fn new(references: &[&str]) -> Self {
        // Neither lower-casing nor stemming yields more ASCII letters than the text has bytes.
        let mut vocabulary = Trie::with_capacity(references.iter().map(|text| text.len()).sum());
        let tokens = references
            .iter()
            .map(|text| tokens(text, |token| vocabulary.add_word(token.iter().copied())));
        Self {
            tokens: tokens.collect(),
            vocabulary,
        }
    }

    pub(super) fn scores(&self, candidate: &str) -> [f64; LANES] {
        // No token is empty, so `ROOT` can stand for every token that the references lack.
        let candidate = tokens(candidate, |token| {
            self.vocabulary.word(token.iter().copied()).unwrap_or(ROOT)
        });
        std::array::from_fn(|lane| {
            self.tokens
                .get(lane)
                .map_or(0.0, |reference| self.score(reference, &candidate))
        })
    }

    fn score(&self, reference: &[Node], candidate: &[Node]) -> f64 {
        let common = lcs_length(reference, candidate, self.vocabulary.node_count());
        if common == 0 {
            return 0.0;
        }
        let precision = common as f64 / candidate.len() as f64;
        let recall = common as f64 / reference.len() as f64;
        2.0 * precision * recall / (precision + recall)
    }
}

/// Numbers the stemmed runs of ASCII letters and digits in the lower-cased `text`.
fn tokens(text: &str, mut number: impl FnMut(&[char]) -> Node) -> Vec<Node> {
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut token = Vec::with_capacity(32);
    // Lower-casing comes first because it turns U+0130 and the Kelvin sign into ASCII.
    let text = text.to_lowercase();
    for run in text
        .as_bytes()
        .split(|byte| !byte.is_ascii_alphanumeric())
        .filter(|run| !run.is_empty())
    {
        token.clear();
        token.extend(run.iter().copied().map(char::from));
        if token.len() > SHORT_TOKEN {
            porter::stem(&mut token);
        }
        tokens.push(number(&token));
    }
    tokens
}

/// The length of the longest common subsequence of two lists of nodes below `node_count`.
///
/// This is the bit-parallel method of Crochemore and others (2001). A row of the usual table is
/// kept as one bit per reference token, 0 where the row steps up, and one addition moves it past a
/// candidate token. Taking the reference 64 tokens at a time keeps the memory linear.
fn lcs_length(reference: &[Node], candidate: &[Node], node_count: usize) -> usize {
    let mut positions = vec![0_u64; node_count];
    let mut carries = vec![false; candidate.len()];
    let mut length = 0;
    for block in reference.chunks(u64::BITS as usize) {
        for (bit, &token) in block.iter().enumerate() {
            positions[token as usize] |= 1 << bit;
        }
        let mut row = u64::MAX;
        for (&token, carry) in candidate.iter().zip(&mut carries) {
            let matches = positions[token as usize];
            let sum = u128::from(row) + u128::from(row & matches) + u128::from(*carry);
            *carry = sum > u128::from(u64::MAX);
            row = sum as u64 | (row & !matches);
        }
        length += row.count_zeros() as usize;
        for &token in block {
            positions[token as usize] = 0;
        }
    }
    length
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{rouge_l, seeded};

    #[test]
    fn scores_are_those_of_rouge_score() {
        for (reference, candidate, expected) in [
            ("", "", 0.0),
            ("語", "語", 0.0),
            ("Caching results", "cached_result!", 1.0),
            ("its", "it", 0.0),
            ("a b c d", "d c b a", 0.25),
            ("close the file", "the file is never closed", 0.5),
            ("testing", "tes", 0.0),
            ("\u{212a} İx", "k i x", 1.0),
            ("naïve v2", "na ve v2", 1.0),
        ] {
            assert_eq!(
                rouge_l(reference, candidate),
                expected,
                "{reference:?} {candidate:?}"
            );
        }
    }

    fn lcs_by_table(reference: &[Node], candidate: &[Node]) -> usize {
        let mut row = vec![0; reference.len() + 1];
        for token in candidate {
            let above = row.clone();
            for (i, other) in reference.iter().enumerate() {
                row[i + 1] = if token == other {
                    above[i] + 1
                } else {
                    row[i].max(above[i + 1])
                };
            }
        }
        row[reference.len()]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn lcs_agrees_with_the_table(a in vec(0..12_u32, 0..200), b in vec(0..12_u32, 0..200)) {
            prop_assert_eq!(lcs_length(&a, &b, 12), lcs_by_table(&a, &b));
        }
    }
}
