//! The threads that read and analyse git objects.

use std::hash::Hash;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use foldhash::{HashMap, HashSet};

use super::terms::Tokenizer;
use crate::error::{Error, Exit, Result};
use crate::git::Repository;

/// Each holds a repository open, and past this many they only wait for each other.
const MAX_THREADS: usize = 16;

pub struct Worker {
    pub repository: Repository,
    /// Keeps identifiers whole.
    pub words: Tokenizer,
    /// Also splits them.
    pub parts: Tokenizer,
}

pub struct Workers {
    all: Vec<Worker>,
    pub deadline: Option<Instant>,
}

impl Workers {
    pub fn open(path: &Path, threads: usize) -> Result<Self> {
        let words = Tokenizer::for_words();
        let parts = Tokenizer::for_parts();
        let worker = |_| {
            Ok(Worker {
                repository: Repository::open(path)?,
                words: words.clone(),
                parts: parts.clone(),
            })
        };
        Ok(Self {
            all: (0..threads.clamp(1, MAX_THREADS))
                .map(worker)
                .collect::<Result<_>>()?,
            deadline: None,
        })
    }

    pub fn repository(&self) -> &Repository {
        &self.all[0].repository
    }

    pub fn first(&mut self) -> &mut Worker {
        &mut self.all[0]
    }

    pub fn check_deadline(&self) -> Result<()> {
        if is_past(self.deadline) {
            Err(Error::new(Exit::Incomplete, "ranking timed out"))
        } else {
            Ok(())
        }
    }

    /// The value of each key, from `cache` or else from `analyse`.
    pub fn cached<'a, K: Copy + Eq + Hash + Sync, V: Send>(
        &mut self,
        cache: &'a mut HashMap<K, V>,
        keys: &[K],
        analyse: impl Fn(&mut Worker, K) -> Result<V> + Sync,
    ) -> Result<Vec<&'a V>> {
        let mut seen = HashSet::default();
        let missing: Vec<K> = keys
            .iter()
            .copied()
            .filter(|key| !cache.contains_key(key) && seen.insert(*key))
            .collect();
        let next = AtomicUsize::new(0);
        let deadline = self.deadline;
        let work = |worker: &mut Worker| {
            let mut done = Vec::new();
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= missing.len() || is_past(deadline) {
                    return done;
                }
                done.push((index, analyse(worker, missing[index])));
            }
        };
        let mut done: Vec<_> = std::thread::scope(|scope| {
            let threads: Vec<_> = self
                .all
                .iter_mut()
                .take(missing.len())
                .map(|worker| scope.spawn(|| work(worker)))
                .collect();
            threads
                .into_iter()
                .flat_map(|thread| thread.join().expect("analysis does not panic"))
                .collect()
        });
        // Sorting makes sure that the same failure is reported every time.
        done.sort_by_key(|(index, _)| *index);
        for (index, value) in done {
            cache.insert(missing[index], value?);
        }
        self.check_deadline()?;
        Ok(keys.iter().map(|key| &cache[key]).collect())
    }
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
