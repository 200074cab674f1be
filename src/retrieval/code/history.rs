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
/// A commit that changes more files is a sweep, and says nothing of any one.
const MOST_FILES: usize = 20;
const SIMILAR: usize = 30;
/// A change so many commits ago counts half.
const RECENT: f64 = 1_000.0;

#[derive(Default)]
pub struct Commit {
    message: Bag,
    paths: Vec<String>,
}

impl Commit {
    pub fn read(worker: &mut Worker, id: ObjectId) -> Result<Self> {
        let change = worker.repository.change(id)?;
        if change.paths.len() > MOST_FILES {
            return Ok(Self::default());
        }
        Ok(Self {
            message: worker.parts.bag(&change.message),
            paths: change.paths,
        })
    }
}

/// For each path: how much the commits whose messages are most like the query changed it, and how much all did.
/// `commits` has the newest first.
pub fn signals(commits: &[&Commit], paths: &[&str], query: &Query) -> (Vec<f64>, Vec<f64>) {
    let places: HashMap<&str, usize> = paths.iter().copied().zip(0..).collect();
    let shared_out = |votes: Vec<(usize, f64)>| {
        let mut sums = vec![0.0; paths.len()];
        for (commit, vote) in votes {
            let files: Vec<&usize> = commits[commit]
                .paths
                .iter()
                .filter_map(|path| places.get(path.as_str()))
                .collect();
            files
                .iter()
                .for_each(|at| sums[**at] += vote / files.len() as f64);
        }
        scaled(sums.into_iter().map(libm::log1p).collect())
    };
    let messages: Vec<&Bag> = commits.iter().map(|commit| &commit.message).collect();
    let likeness = scaled(TEXT.scores(&messages, &query.all));
    let similar = best(&likeness, SIMILAR)
        .into_iter()
        .map(|at| (at, likeness[at] * likeness[at]));
    let recent = (0..commits.len()).map(|age| (age, RECENT / (RECENT + age as f64)));
    (shared_out(similar.collect()), shared_out(recent.collect()))
}
