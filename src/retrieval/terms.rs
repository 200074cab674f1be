//! Turns text into counted terms.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use crate::metrics::porter_stem;

/// Terms are numbered as threads come upon them, so nothing may be ordered by this number.
pub type Term = u32;

/// These are Lucene's stop words.
const STOP_WORDS: [&str; 33] = [
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it",
    "no", "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these",
    "they", "this", "to", "was", "will", "with",
];

/// A longer word is data. Lucene has the same limit.
const LONGEST_WORD: usize = 255;

/// The terms of a text with their counts, in the order of their first use.
#[derive(Debug, Default)]
pub struct Bag {
    pub counts: Box<[(Term, u32)]>,
    pub length: u32,
}

/// All clones of a tokenizer give a term the same number.
#[derive(Clone, Default)]
pub struct Tokenizer {
    splits_identifiers: bool,
    numbers: Arc<Mutex<HashMap<String, Term>>>,
    /// The terms of each word seen so far, so that only its first use needs stemming and the lock.
    known: HashMap<Box<str>, Box<[Term]>>,
    /// Scratch space with a count for each term. All counts are zero between calls.
    counts: Vec<u32>,
}

impl Tokenizer {
    pub fn for_words() -> Self {
        Self::default()
    }

    /// `parseHttpDate` counts as itself, `parse`, `http` and `date`.
    pub fn for_parts() -> Self {
        Self {
            splits_identifiers: true,
            ..Self::default()
        }
    }

    pub fn bag(&mut self, text: &str) -> Bag {
        let mut used = Vec::new();
        for word in words(text) {
            let terms = match self.known.get(word) {
                Some(terms) => terms,
                None => {
                    let terms = self.number(word);
                    &*self.known.entry(word.into()).or_insert(terms)
                }
            };
            for term in terms {
                let count = &mut self.counts[*term as usize];
                if *count == 0 {
                    used.push(*term);
                }
                *count += 1;
            }
        }
        let counts: Box<[_]> = used
            .into_iter()
            .map(|term| (term, std::mem::take(&mut self.counts[term as usize])))
            .collect();
        Bag {
            length: counts.iter().map(|(_, count)| count).sum(),
            counts,
        }
    }

    /// Every term in the bags that this tokenizer has made is below this number.
    pub fn term_count(&self) -> usize {
        self.counts.len()
    }

    fn number(&mut self, word: &str) -> Box<[Term]> {
        let stems = stems(word, self.splits_identifiers);
        let mut numbers = self.numbers.lock().expect("no holder of the lock panics");
        let terms = stems.into_iter().map(|stem| {
            let next = numbers.len() as Term;
            *numbers.entry(stem).or_insert(next)
        });
        let terms = terms.collect();
        self.counts.resize(numbers.len(), 0);
        terms
    }
}

/// Runs of two or more letters, digits and underscores.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_word(c))
        .filter(|word| (2..=LONGEST_WORD).contains(&word.len()))
}

/// This uses fixed ranges, because Unicode's tables change with the compiler.
fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '\u{c0}'..='\u{1fff}' | '\u{3040}'..='\u{d7ff}')
}

fn stems(word: &str, splits_identifiers: bool) -> Vec<String> {
    let mut pieces = if splits_identifiers {
        parts(word)
    } else {
        Vec::new()
    };
    if pieces != [word] {
        pieces.push(word);
    }
    let is_term = |piece: &&str| {
        piece.chars().nth(1).is_some()
            && !STOP_WORDS
                .iter()
                .any(|stop| stop.eq_ignore_ascii_case(piece))
    };
    pieces
        .into_iter()
        .filter(is_term)
        .map(porter_stem)
        .collect()
}

/// Splits at underscores, before a capital that starts a word, and around digits.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let bytes = piece.as_bytes();
        let mut start = 0;
        for index in 1..bytes.len() {
            let before = bytes[index - 1];
            let here = bytes[index];
            let starts_word = here.is_ascii_uppercase()
                && (before.is_ascii_lowercase()
                    || bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase));
            if starts_word || before.is_ascii_digit() != here.is_ascii_digit() {
                parts.push(&piece[start..index]);
                start = index;
            }
        }
        parts.push(&piece[start..]);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_count_whole_and_in_parts() {
        let terms = |text, splits| {
            words(text)
                .flat_map(|word| stems(word, splits))
                .collect::<Vec<_>>()
                .join(" ")
        };
        let text = "The HTTPServer’s is_closed(x) é2é __init__ utf8";
        assert_eq!(terms(text, false), "httpserver is_clos é2é __init__ utf8");
        assert_eq!(
            terms(text, true),
            "http server httpserver close is_clos é2é init __init__ utf utf8"
        );
    }

    #[test]
    fn a_bag_keeps_the_order_of_its_text_whatever_was_read_before() {
        let mut tokenizer = Tokenizer::for_words();
        tokenizer.clone().bag("cart price");
        let bag = tokenizer.bag("Prices of the cart, priced");
        assert_eq!((&*bag.counts, bag.length), (&[(1, 2), (0, 1)][..], 3));
    }
}
