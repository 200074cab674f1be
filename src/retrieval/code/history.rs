//! What the commits up to the ranked one say about its files.

use foldhash::HashMap;

use super::query::Query;
use super::signals::{TEXT, best, scaled};
use crate::error::Result;
use crate::git::objects::ObjectId;
use crate::retrieval::terms::Bag;
use crate::retrieval::workers::Worker;

/// How many commits are read.
pub const DEPTH: usize = 5_000;
/// A commit that changes more files than this is a sweeping change, which says nothing about any
/// one of them.
const MAX_FILES: usize = 20;
/// How many of the commits that are most like the query count as similar.
const SIMILAR: usize = 30;
/// A change that is this many commits old counts half.
const RECENT: f64 = 1_000.0;

#[derive(Default)]
pub struct Commit {
    message: Bag,
    paths: Vec<String>,
}

impl Commit {
    pub fn read(worker: &mut Worker, id: ObjectId) -> Result<Self> {
        let change = worker.repository.change(id)?;
        if change.paths.len() > MAX_FILES {
            return Ok(Self::default());
        }
        Ok(Self {
            message: worker.parts.bag(&change.message),
            paths: change.paths,
        })
    }
}

/// The signals that come from history, each with a value for every path.
pub struct Signals {
    /// How much the file was changed by the commits whose messages are most like the query.
    pub similar_commits: Vec<f64>,
    /// How much the file was changed by all commits, of which the recent ones count more.
    pub churn: Vec<f64>,
}

/// `commits` has the newest first.
pub fn signals(commits: &[&Commit], paths: &[&str], query: &Query) -> Signals {
    let file_indexes: HashMap<&str, usize> = paths.iter().copied().zip(0..).collect();
    // Each commit's vote is divided among the files that it changed.
    let shared_out = |votes: Vec<(usize, f64)>| {
        let mut sums = vec![0.0; paths.len()];
        for (commit, vote) in votes {
            let files: Vec<&usize> = commits[commit]
                .paths
                .iter()
                .filter_map(|path| file_indexes.get(path.as_str()))
                .collect();
            for file in &files {
                sums[**file] += vote / files.len() as f64;
            }
        }
        scaled(sums.into_iter().map(libm::log1p).collect())
    };
    let messages: Vec<&Bag> = commits.iter().map(|commit| &commit.message).collect();
    let likeness = scaled(TEXT.scores(&messages, &query.all));
    let similar = best(&likeness, SIMILAR)
        .into_iter()
        .map(|commit| (commit, likeness[commit] * likeness[commit]));
    let recent = (0..commits.len()).map(|age| (age, RECENT / (RECENT + age as f64)));
    Signals {
        similar_commits: shared_out(similar.collect()),
        churn: shared_out(recent.collect()),
    }
}
