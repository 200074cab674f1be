//! BLEU-4 (Papineni and others, 2002) of one text against one reference, with smoothing 4 of Chen and Cherry (2014).

use foldhash::HashMap;

use super::trie::{ROOT, Trie};
use super::{scripts, treebank};

const ORDERS: usize = 4;

/// A token's number in a [`Vocabulary`].
pub(super) type Token = u32;

/// Stands for every token that no reference has.
const UNKNOWN: Token = Token::MAX;

/// Numbers the tokens of some references, so that a candidate is read once for all of them.
#[derive(Debug, Clone)]
pub(super) struct Vocabulary {
    tokenizer: Tokenizer,
    numbers: HashMap<Box<str>, Token>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Tokenizer {
    /// NLTK's tokens. A clause without spaces is one of them.
    Treebank,
    /// The same, with such a clause divided further.
    AnyScript,
}

impl Tokenizer {
    fn each_token(self, text: &str, mut emit: impl FnMut(&str)) {
        match self {
            Self::Treebank => treebank::each_token(text, emit),
            Self::AnyScript => {
                treebank::each_token(text, |token| scripts::each_piece(token, &mut emit));
            }
        }
    }
}

impl Vocabulary {
    pub(super) fn new(tokenizer: Tokenizer) -> Self {
        Self {
            tokenizer,
            numbers: HashMap::default(),
        }
    }

    pub(super) fn reference(&mut self, text: &str) -> Bleu {
        let mut tokens = Vec::with_capacity(text.len() / 4);
        self.tokenizer.each_token(text, |token| {
            let number = match self.numbers.get(token) {
                Some(known) => *known,
                None => {
                    let next = self.numbers.len() as Token;
                    self.numbers.insert(token.into(), next);
                    next
                }
            };
            tokens.push(number);
        });
        Bleu::new(&tokens)
    }

    pub(super) fn candidate(&self, text: &str) -> Vec<Token> {
        let mut tokens = Vec::with_capacity(text.len() / 4);
        self.tokenizer.each_token(text, |token| {
            tokens.push(self.numbers.get(token).copied().unwrap_or(UNKNOWN))
        });
        tokens
    }
}

/// A reference text, ready for BLEU.
#[derive(Debug, Clone)]
pub(super) struct Bleu {
    ngrams: Trie,
    /// How often each node of `ngrams` occurs.
    counts: Vec<u32>,
    length: usize,
}

/// What a candidate has in common with a reference.
#[derive(Debug, Clone, Copy)]
pub(super) struct Overlap {
    pub(super) bleu: f64,
    /// A repeated token counts as often as both texts have it.
    pub(super) shared_tokens: usize,
}

impl Bleu {
    fn new(tokens: &[Token]) -> Self {
        let mut ngrams = Trie::with_capacity(ORDERS * tokens.len());
        let mut counts = vec![0; ORDERS * tokens.len() + 1];
        for start in 0..tokens.len() {
            let mut node = ROOT;
            for &token in tokens[start..].iter().take(ORDERS) {
                node = ngrams.add_child(node, token);
                counts[node as usize] += 1;
            }
        }
        counts.truncate(ngrams.node_count());
        Self {
            ngrams,
            counts,
            length: tokens.len(),
        }
    }

    pub(super) fn overlap(&self, candidate: &[Token]) -> Overlap {
        let mut unmatched = self.counts.clone();
        let mut matches = [0; ORDERS];
        for start in 0..candidate.len() {
            let mut node = ROOT;
            for (&token, matches) in candidate[start..].iter().zip(&mut matches) {
                let Some(child) = self.ngrams.child(node, token) else {
                    break;
                };
                node = child;
                if unmatched[node as usize] > 0 {
                    unmatched[node as usize] -= 1;
                    *matches += 1;
                }
            }
        }
        Overlap {
            bleu: bleu(matches, candidate.len(), self.length),
            shared_tokens: matches[0],
        }
    }
}

/// Computes the score from the clipped matches of each order and the lengths of the two texts.
fn bleu(matches: [usize; ORDERS], candidate: usize, reference: usize) -> f64 {
    if matches[0] == 0 {
        return 0.0;
    }
    let mut sum = 0.0;
    let mut divisor = 5.0;
    for (order, matched) in matches.into_iter().enumerate() {
        let matched = match matched {
            0 if candidate == 1 => continue,
            0 => {
                divisor *= 2.0;
                libm::log(candidate as f64) / divisor
            }
            _ => matched as f64,
        };
        sum += libm::log(matched / candidate.saturating_sub(order).max(1) as f64) / ORDERS as f64;
    }
    let brevity = if candidate > reference {
        1.0
    } else {
        libm::exp(1.0 - reference as f64 / candidate as f64)
    };
    brevity * libm::exp(sum)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::{assert_close, seeded};

    fn overlap(reference: &str, candidate: &str) -> Overlap {
        let mut vocabulary = Vocabulary::new(Tokenizer::Treebank);
        vocabulary
            .reference(reference)
            .overlap(&vocabulary.candidate(candidate))
    }

    #[test]
    fn scores_follow_the_formula() {
        let mean = |precisions: [f64; 4]| precisions.iter().product::<f64>().powf(0.25);
        let ln_2 = 2_f64.ln();
        let ln_4 = 4_f64.ln();
        for (reference, candidate, shared, expected) in [
            ("", "", 0, 0.0),
            ("a", "", 0, 0.0),
            ("a b", "c d", 0, 0.0),
            ("Typo", "typo", 1, 1.0),
            ("a b c", "a", 1, (-2_f64).exp()),
            ("a b c d", "a b c d", 4, 1.0),
            ("a b c d", "a b c d e", 4, mean([0.8, 0.75, 2.0 / 3.0, 0.5])),
            (
                "a b c",
                "a b",
                2,
                (-0.5_f64).exp() * mean([1.0, 1.0, ln_2 / 10.0, ln_2 / 20.0]),
            ),
            (
                "a b a",
                "a a a a",
                2,
                mean([0.5, ln_4 / 10.0 / 3.0, ln_4 / 20.0 / 2.0, ln_4 / 40.0]),
            ),
        ] {
            let overlap = overlap(reference, candidate);
            assert_eq!(overlap.shared_tokens, shared, "{reference:?} {candidate:?}");
            assert_close(overlap.bleu, expected);
        }
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_score_is_at_most_one_and_zero_only_without_a_shared_token(a in "[abc ]{0,30}", b in "[abc ]{0,30}") {
            let Overlap { bleu, shared_tokens } = overlap(&a, &b);
            prop_assert!((0.0..=1.0).contains(&bleu));
            prop_assert_eq!(bleu == 0.0, shared_tokens == 0);
        }
    }
}
