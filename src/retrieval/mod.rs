//! Ranks the source files of any commit for a piece of text, with no checkout and no model.
//!
//! Rankings enter prompts, so all that decides one is fixed under its ranker's name. Sums run in a fixed order,
//! and logarithms come from `libm`, so a score has the same bits on every machine and with any number of threads.

mod bm25;
mod code;
mod okapi;
mod paths;
mod precedents;
mod rankings;
mod skeleton;
mod syntax;
mod terms;
#[cfg(test)]
mod tests;
mod workers;

use std::path::Path;
use std::sync::LazyLock;
use std::time::Instant;

use regex::Regex;

pub use self::okapi::okapi_order;
use self::paths::Language;
pub use self::paths::is_test;
pub use self::precedents::PrecedentIndex;
pub use self::rankings::{Rankings, Search};
pub use self::skeleton::skeleton;
pub use self::syntax::outline;
use self::workers::Workers;
use crate::error::{Error, Result};
use crate::model::localization::{RankedFile, Ranker};
use crate::model::pull_request::Sha;
use crate::workspace::text;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub top_k: usize,
    /// How many imports away from the best matches `code` looks.
    pub max_hops: usize,
    pub includes_tests: bool,
    /// Whether `bm25` reads each file as its skeleton.
    pub reads_skeletons: bool,
    /// Past it, ranking fails. It never changes a ranking.
    pub deadline: Option<Instant>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            top_k: 10,
            max_hops: 2,
            includes_tests: false,
            reads_skeletons: false,
            deadline: None,
        }
    }
}

/// A repository, and all that has been read from it. A blob is analysed once, however many commits hold it.
pub struct Index {
    workers: Workers,
    bm25: bm25::Cache,
    code: code::Cache,
}

impl Index {
    /// `threads` defaults to the number of cores.
    pub fn open(repository: &Path, threads: Option<usize>) -> Result<Self> {
        let threads =
            threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        Ok(Self {
            workers: Workers::open(repository, threads)?,
            bm25: Default::default(),
            code: Default::default(),
        })
    }

    /// The best files first, and equals in the order of their paths. The query's first line is its title.
    pub fn rank(
        &mut self,
        commit: &Sha,
        query: &str,
        ranker: Ranker,
        options: &Options,
    ) -> Result<Vec<RankedFile>> {
        // In a pasted log, a colour code would join the word after it.
        static COLOUR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("the pattern is valid"));
        let query = &text::normalized(&COLOUR.replace_all(query, ""));
        if !self.workers.repository().has_commit(commit) {
            return Err(Error::input(format!("the clone has no commit {commit}")).hint("fetch it"));
        }
        self.workers.deadline = options.deadline;
        let sources = |is_test: fn(&str) -> bool| {
            let is_ranked = |path: &str| {
                Language::from_path(path).is_some() && (options.includes_tests || !is_test(path))
            };
            let mut files = self.workers.repository().files(commit)?;
            files.retain(|file| is_ranked(&file.path));
            Ok::<_, Error>(files)
        };
        let mut files = match ranker {
            Ranker::Bm25 => {
                let sources = sources(paths::has_test_word)?;
                self.bm25
                    .score(&mut self.workers, sources, query, options)?
            }
            Ranker::Code => {
                let sources = sources(is_test)?;
                self.code
                    .score(&mut self.workers, commit, &sources, query, options)?
            }
        };
        self.workers.check_deadline()?;
        files.sort_by(|a, b| {
            b.score
                .total_cmp(&a.score)
                .then_with(|| a.file.cmp(&b.file))
        });
        files.truncate(options.top_k);
        Ok(files)
    }

    /// The READMEs at the root and then the source files, each in the order of their paths, without tests.
    pub fn all_files(&self, commit: &Sha) -> Result<Vec<String>> {
        let is_readme =
            |path: &str| !path.contains('/') && path.to_lowercase().starts_with("readme");
        let mut all: Vec<String> = self
            .workers
            .repository()
            .files(commit)?
            .into_iter()
            .map(|file| file.path)
            .collect();
        all.retain(|path| {
            (is_readme(path) || Language::from_path(path).is_some()) && !paths::has_test_word(path)
        });
        all.sort_by_key(|path| !is_readme(path));
        Ok(all)
    }

    pub fn repository(&self) -> &crate::git::Repository {
        self.workers.repository()
    }

    /// `None` if the commit has no such file.
    pub fn text(&self, commit: &Sha, path: &str) -> Result<Option<String>> {
        self.workers.repository().file_text(commit, path)
    }
}
