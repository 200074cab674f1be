//! Counts the n-grams that a sequence shares with each of several others.

use super::trie::{Node, ROOT, Trie};

/// How many references share one trie. Each has a lane, and all lanes are counted in one pass.
pub(super) const LANES: usize = 4;

/// The numbers of n-grams of one order.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub reference: usize,
    pub candidate: usize,
    pub shared: usize,
}

/// The characters of `text`, without its spaces.
pub(super) fn symbols(text: &str, is_space: impl Fn(char) -> bool) -> Vec<u32> {
    let mut symbols = vec![0; text.len()];
    let mut kept = 0;
    for c in text.chars() {
        // A space is written too and then overwritten, which avoids an unpredictable branch.
        symbols[kept] = c.into();
        kept += usize::from(!is_space(c));
    }
    symbols.truncate(kept);
    symbols
}

/// How often each run of 1 to `ORDER` symbols occurs in each of at most [`LANES`] sequences.
#[derive(Debug, Clone)]
pub(super) struct Ngrams<const ORDER: usize> {
    trie: Trie,
    /// Occurrences, by node.
    counts: Vec<[u32; LANES]>,
    lengths: [usize; LANES],
}

impl<const ORDER: usize> Ngrams<ORDER> {
    pub(super) fn new(sequences: &[Vec<u32>]) -> Self {
        let lengths: [usize; LANES] =
            std::array::from_fn(|lane| sequences.get(lane).map_or(0, Vec::len));
        let most = ORDER * lengths.iter().sum::<usize>();
        let mut trie = Trie::with_capacity(most);
        let mut counts = vec![[0; LANES]; most + 1];
        for (lane, symbols) in sequences.iter().enumerate() {
            // Each pass extends the n-gram that starts at each position by one symbol.
            let mut ngrams = vec![ROOT; symbols.len()];
            for offset in 0..ORDER.min(symbols.len()) {
                for (ngram, &symbol) in ngrams.iter_mut().zip(&symbols[offset..]) {
                    *ngram = trie.add_child(*ngram, symbol);
                    counts[*ngram as usize][lane] += 1;
                }
            }
        }
        Self {
            trie,
            counts,
            lengths,
        }
    }

    /// For each sequence, its overlap with `candidate` at each order. An occurrence is matched at most once.
    pub(super) fn overlaps(&self, candidate: &[u32]) -> [[Overlap; ORDER]; LANES] {
        let mut seen = vec![0_u32; self.trie.node_count()];
        let mut known: Vec<(usize, Node)> =
            (0..candidate.len()).map(|start| (start, ROOT)).collect();
        let shared: [[u32; LANES]; ORDER] = std::array::from_fn(|offset| {
            known.pop_if(|(start, _)| *start + offset == candidate.len());
            let mut shared = [0; LANES];
            let mut kept = 0;
            // Whether an n-gram is known is unpredictable, so nothing here branches on it. An
            // unknown one is `ROOT`, whose count is 0 in every lane.
            for index in 0..known.len() {
                let (start, ngram) = known[index];
                let longer = self.trie.child_or_root(ngram, candidate[start + offset]);
                let seen = &mut seen[longer as usize];
                let counts = self.counts[longer as usize];
                shared = std::array::from_fn(|lane| shared[lane] + u32::from(*seen < counts[lane]));
                *seen += 1;
                // A position drops out once its n-gram is unknown, since no longer one can be known.
                known[kept] = (start, longer);
                kept += usize::from(longer != ROOT);
            }
            known.truncate(kept);
            shared
        });
        std::array::from_fn(|lane| {
            std::array::from_fn(|offset| Overlap {
                reference: self.lengths[lane].saturating_sub(offset),
                candidate: candidate.len().saturating_sub(offset),
                shared: shared[offset][lane] as usize,
            })
        })
    }
}
