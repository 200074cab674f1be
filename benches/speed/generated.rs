//! Seeded text for the benchmarks, and the timing of whole processes.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rand_mt::Mt;

const SYLLABLES: [&str; 24] = [
    "re", "con", "ta", "in", "val", "ue", "pro", "cess", "er", "ing", "de", "fault", "ca", "che",
    "list", "ma", "pe", "ty", "the", "is", "ed", "tion", "a", "buf",
];
const VOCABULARY: usize = 4_000;

pub struct Writer {
    random: Mt,
    words: Arc<Vec<String>>,
}

impl Writer {
    pub fn seeded(seed: u32) -> Self {
        let mut writer = Self {
            random: Mt::new(seed),
            words: Arc::default(),
        };
        let word = |rank| {
            let syllables = if rank < 40 { 1 } else { 2 + writer.below(2) };
            (0..syllables)
                .map(|_| SYLLABLES[writer.below(SYLLABLES.len())])
                .collect()
        };
        let words = Arc::new((0..VOCABULARY).map(word).collect());
        Self { words, ..writer }
    }

    /// A writer with the same vocabulary and another seed.
    pub fn reseeded(&self, seed: u32) -> Self {
        Self {
            random: Mt::new(seed),
            words: Arc::clone(&self.words),
        }
    }

    /// Prose that is exactly `bytes` long.
    pub fn text(&mut self, bytes: usize) -> String {
        self.prose(bytes / 2 + 1)[..bytes].to_owned()
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.random.next_u32() as usize % bound
    }

    /// As in real text, a word's frequency is inversely proportional to its rank.
    fn word(&mut self) -> String {
        let rank =
            (VOCABULARY as f64).powf(self.below(1 << 20) as f64 / f64::from(1 << 20)) as usize;
        self.words[rank - 1].clone()
    }

    pub fn prose(&mut self, words: usize) -> String {
        let mut written = Vec::new();
        for _ in 0..words {
            let word = self.word();
            written.push(match self.below(24) {
                0 => format!("`{word}()`"),
                1 | 2 => word + ",",
                3 | 4 => word + ".",
                _ => word,
            });
        }
        written.join(" ")
    }

    /// A diff of one file. Each hunk has about 750 bytes.
    pub fn diff(&mut self, path: &str, hunks: usize) -> String {
        let mut diff = format!("diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n");
        for hunk in 0..hunks {
            diff += &format!("@@ -{},10 +{},18 @@\n", 1 + 32 * hunk, 1 + 40 * hunk);
            for sign in "    --++++++++++    ".chars() {
                diff += &format!(
                    "{sign}    {} = self.{}({}, {})\n",
                    self.word(),
                    self.word(),
                    self.word(),
                    self.word()
                );
            }
        }
        diff
    }
}

/// Times one whole `relo` process, which must succeed.
pub fn timed(folder: &Path, arguments: &[&str]) -> Duration {
    let mut relo = Command::new(env!("CARGO_BIN_EXE_relo"));
    relo.args(arguments)
        .arg("-q")
        .current_dir(folder)
        .stdout(Stdio::null());
    let started = Instant::now();
    assert!(
        relo.status().expect("relo starts").success(),
        "relo {arguments:?} failed"
    );
    started.elapsed()
}

/// The median time of five runs.
pub fn median(time: &dyn Fn() -> Duration) -> Duration {
    let mut times: Vec<Duration> = (0..5).map(|_| time()).collect();
    times.sort();
    times[2]
}
