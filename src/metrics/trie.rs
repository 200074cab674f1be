//! Numbers sequences of symbols, so that words and n-grams can be compared and counted as integers.

use std::hint::select_unpredictable;

/// Names one sequence in a [`Trie`]. Nodes are numbered from 0 without gaps.
pub(super) type Node = u32;

/// The empty sequence.
pub(super) const ROOT: Node = 0;

/// A trie whose edges all live in one open-addressed hash table, so that it allocates only twice.
#[derive(Debug, Clone)]
pub(super) struct Trie {
    /// For each node, the parent and symbol that lead to it.
    edges: Vec<u64>,
    node_count: usize,
    /// Nodes by the hash of their edge. `ROOT` is nobody's child, so it marks a free slot.
    slots: Vec<Node>,
}

impl Trie {
    /// A trie for at most `capacity` nodes besides the root. It never grows.
    pub(super) fn with_capacity(capacity: usize) -> Self {
        // A sparse table makes collisions, and the mispredicted branches they cost, rare.
        let slots = vec![ROOT; (4 * capacity).next_power_of_two()];
        Self {
            edges: vec![0; capacity + 1],
            node_count: 1,
            slots,
        }
    }

    /// One more than the highest node.
    pub(super) fn node_count(&self) -> usize {
        self.node_count
    }

    /// The node for `parent` followed by `symbol`, added if it is new.
    #[inline]
    pub(super) fn add_child(&mut self, parent: Node, symbol: u32) -> Node {
        let edge = edge(parent, symbol);
        let (slot, found) = self.slot(edge);
        let node = select_unpredictable(found == ROOT, self.node_count as Node, found);
        self.slots[slot] = node;
        self.edges[node as usize] = edge;
        self.node_count += usize::from(found == ROOT);
        node
    }

    /// The node for `parent` followed by `symbol`, if it was added.
    #[inline]
    pub(super) fn child(&self, parent: Node, symbol: u32) -> Option<Node> {
        match self.child_or_root(parent, symbol) {
            ROOT => None,
            node => Some(node),
        }
    }

    #[inline]
    pub(super) fn child_or_root(&self, parent: Node, symbol: u32) -> Node {
        self.slot(edge(parent, symbol)).1
    }

    /// The node for `word`, added if it is new.
    pub(super) fn add_word(&mut self, word: impl IntoIterator<Item = char>) -> Node {
        word.into_iter()
            .fold(ROOT, |node, letter| self.add_child(node, letter.into()))
    }

    /// The node for `word`, if it is an added word or the start of one.
    pub(super) fn word(&self, word: impl IntoIterator<Item = char>) -> Option<Node> {
        word.into_iter()
            .try_fold(ROOT, |node, letter| self.child(node, letter.into()))
    }

    /// The slot that holds `edge`, or else the free one where it belongs, with its node.
    #[inline]
    fn slot(&self, edge: u64) -> (usize, Node) {
        // Fibonacci hashing: the top bits of a product with 2^64 over the golden ratio.
        let size = self.slots.len();
        let mut slot = edge
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(size.trailing_zeros()) as usize;
        loop {
            slot &= size - 1;
            let node = self.slots[slot];
            // This tests `edges[node] == edge || node == ROOT` with a single branch. Each half
            // alone is unpredictable, but one of them nearly always holds.
            if (self.edges[node as usize] ^ edge).min(node.into()) == 0 {
                return (slot, node);
            }
            slot += 1;
        }
    }
}

fn edge(parent: Node, symbol: u32) -> u64 {
    (u64::from(parent) << 32) | u64::from(symbol)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_words_share_a_node_and_others_do_not() {
        let mut trie = Trie::with_capacity(4);
        let nodes = ["car", "cat", "car"].map(|word| trie.add_word(word.chars()));
        assert_eq!(nodes, [3, 4, 3]);
        assert_eq!(trie.word("cat".chars()), Some(4));
        assert_eq!(trie.word("cats".chars()), None);
    }

    #[test]
    fn an_empty_trie_holds_nothing() {
        assert_eq!(Trie::with_capacity(0).child(ROOT, 0), None);
    }
}
