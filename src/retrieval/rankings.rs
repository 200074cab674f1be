//! The rankings that a command has made. An export verifies its artifact three times, and ranks its files once.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use super::{Index, Options};
use crate::error::Result;
use crate::model::localization::Ranker;
use crate::model::pull_request::Sha;

/// All that decides a ranking. It names the repository too, so that a copy has to show that it holds all it needs.
#[derive(PartialEq, Eq, Hash)]
pub struct Search {
    pub repository: PathBuf,
    pub commit: Sha,
    pub query: String,
    pub ranker: Ranker,
    pub top_k: usize,
    pub reads_skeletons: bool,
}

/// Its clones share what it holds.
#[derive(Clone, Default)]
pub struct Rankings(Arc<Mutex<HashMap<Search, Vec<String>>>>);

impl Rankings {
    fn known(&self) -> MutexGuard<'_, HashMap<Search, Vec<String>>> {
        self.0.lock().expect("no holder of the lock panics")
    }

    /// The paths of the best files that score above 0, best first. `index` is that of the search's repository.
    pub fn best_paths(&self, index: &mut Index, search: Search) -> Result<Vec<String>> {
        if let Some(paths) = self.known().get(&search) {
            return Ok(paths.clone());
        }
        let options = Options {
            top_k: search.top_k,
            reads_skeletons: search.reads_skeletons,
            ..Options::default()
        };
        let ranked = index.rank(&search.commit, &search.query, search.ranker, &options)?;
        let hits = ranked.into_iter().filter(|hit| hit.score > 0.0);
        let paths: Vec<String> = hits.map(|hit| hit.file).collect();
        self.known().insert(search, paths.clone());
        Ok(paths)
    }
}
