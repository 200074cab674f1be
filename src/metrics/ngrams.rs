//! Counts the n-grams that two sequences share.

use super::trie::{Node, ROOT, Trie};

/// The numbers of n-grams of one order.
pub(super) struct Overlap {
    pub reference: usize,
    pub candidate: usize,
    pub shared: usize,
}

/// How often each run of 1 to `ORDER` symbols occurs in a sequence.
#[derive(Debug, Clone)]
pub(super) struct Ngrams<const ORDER: usize> {
    trie: Trie,
    /// Occurrences, by node.
    counts: Vec<u32>,
    length: usize,
}

impl<const ORDER: usize> Ngrams<ORDER> {
    pub(super) fn new(symbols: &[u32]) -> Self {
        let length = symbols.len();
        let mut trie = Trie::with_capacity(ORDER * length);
        let mut counts = vec![0; ORDER * length + 1];
        // Each pass extends the n-gram that starts at each position by one symbol.
        let mut ngrams = vec![ROOT; length];
        for offset in 0..ORDER.min(length) {
            for (ngram, &symbol) in ngrams.iter_mut().zip(&symbols[offset..]) {
                *ngram = trie.add_child(*ngram, symbol);
                counts[*ngram as usize] += 1;
            }
        }
        counts.truncate(trie.node_count());
        Self { trie, counts, length }
    }

    /// The overlap with `candidate` at each order. An occurrence is matched at most once.
    pub(super) fn overlaps(&self, candidate: &[u32]) -> [Overlap; ORDER] {
        let mut unmatched = self.counts.clone();
        // A position drops out once its n-gram is unknown: no longer one can be known.
        let mut known: Vec<(usize, Node)> = (0..candidate.len()).map(|start| (start, ROOT)).collect();
        std::array::from_fn(|offset| {
            let mut shared = 0;
            known.retain_mut(|(start, ngram)| {
                let symbol = candidate.get(*start + offset);
                let Some(longer) = symbol.and_then(|&symbol| self.trie.child(*ngram, symbol)) else {
                    return false;
                };
                *ngram = longer;
                let left = &mut unmatched[longer as usize];
                shared += usize::from(*left > 0);
                *left = left.saturating_sub(1);
                true
            });
            Overlap {
                reference: self.length.saturating_sub(offset),
                candidate: candidate.len().saturating_sub(offset),
                shared,
            }
        })
    }
}
