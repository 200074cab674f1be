//! Finds what a text quotes from a file, such as an error message or a line of code.

use crate::retrieval::terms::words;

/// The hashes of each three words in a row on a line, sorted.
pub struct Phrases(Box<[u32]>);

impl Phrases {
    pub fn new(text: &str) -> Self {
        let mut hashes = Vec::new();
        for line in text.lines() {
            let words: Vec<u32> = words(line)
                .map(|word| fnv(word.bytes().map(u32::from)))
                .collect();
            hashes.extend(words.windows(3).map(|phrase| fnv(phrase.iter().copied())));
        }
        hashes.sort_unstable();
        hashes.dedup();
        Self(hashes.into())
    }

    /// Scores each file from 0 to 1. Each phrase's point is divided among the files that hold it.
    pub fn found_in(&self, files: &[&Self]) -> Vec<f64> {
        let mut sums = vec![0.0; files.len()];
        for phrase in &self.0 {
            let holders: Vec<usize> = (0..files.len())
                .filter(|file| files[*file].0.binary_search(phrase).is_ok())
                .collect();
            for file in &holders {
                sums[*file] += 1.0 / holders.len() as f64;
            }
        }
        sums.into_iter().map(|sum| sum / (sum + 2.0)).collect()
    }
}

/// Written out, because a library's hash may differ between releases and platforms.
fn fnv(values: impl Iterator<Item = u32>) -> u32 {
    values.fold(0x811c_9dc5, |hash, value| {
        (hash ^ value).wrapping_mul(0x0100_0193)
    })
}
