//! The localisation benchmark: ranks the files for each instance, and then scores the rankings.
//!
//! The 95% intervals resample instances. Those of Hit@K and Recall@K are never narrower than Wilson's.

pub mod rerank;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::error::{Error, Result, shown};
use crate::metrics::bootstrap;
use crate::metrics::ranking::{AtK, at_k};
use crate::model::localization::{
    AtCutoff, FullName, Instance, Outcome, RankedFile, Ranker, Ranking, Results, Scored, Settings,
    Summary,
};
use crate::retrieval::{Index, Options};

const CUTOFFS: [usize; 4] = [1, 3, 5, 10];

pub struct Retrieval<'a> {
    pub repo_cache: &'a Path,
    pub ranker: Ranker,
    pub options: Options,
    /// The time allowed for each instance.
    pub timeout: Duration,
    pub threads: Option<usize>,
}

impl Retrieval<'_> {
    pub fn open(&self, repo: &FullName) -> Result<Index> {
        let path = self.repo_cache.join(repo.folder());
        if !path.exists() {
            return Err(
                Error::input(format!("there is no clone of {repo} at {}", shown(&path)))
                    .hint("--prepare clones what is missing"),
            );
        }
        Index::open(&path, self.threads).map_err(|error| match error.hint {
            Some(_) => error.hint("remove it, and --prepare clones it again"),
            None => error,
        })
    }

    /// The rankings are in the order of `instances`. One repository is held in memory at a time.
    pub fn rank(&self, instances: Vec<Instance>, on_each: impl Fn()) -> Vec<Ranking> {
        let mut by_repo = BTreeMap::<FullName, Vec<_>>::new();
        for (position, instance) in instances.into_iter().enumerate() {
            by_repo
                .entry(instance.repo.clone())
                .or_default()
                .push((position, instance));
        }
        let mut rankings = BTreeMap::new();
        for (repo, instances) in by_repo {
            let mut index = self.open(&repo);
            for (position, instance) in instances {
                let files = match &mut index {
                    Ok(index) => self.files(index, &instance),
                    Err(error) => Err(error.clone()),
                };
                let files = files.map_err(|error| match error.hint {
                    Some(hint) => format!("{}; {hint}", error.message),
                    None => error.message,
                });
                rankings.insert(position, Ranking { instance, files });
                on_each();
            }
        }
        rankings.into_values().collect()
    }

    fn files(&self, index: &mut Index, instance: &Instance) -> Result<Vec<RankedFile>> {
        if instance.query.is_empty() {
            return Err(Error::input("its problem statement is blank"));
        }
        let options = Options {
            deadline: Instant::now().checked_add(self.timeout),
            ..self.options
        };
        index.rank(
            &instance.base_commit,
            &instance.query,
            self.ranker,
            &options,
        )
    }
}

/// `skipped` is how many instances had no gold file.
pub fn score(
    rankings: Vec<Ranking>,
    config: Settings,
    skipped: usize,
    elapsed: Duration,
) -> Results {
    // A list of `top_k` files says nothing about a longer one.
    let cutoffs: Vec<usize> = CUTOFFS.into_iter().filter(|k| *k <= config.top_k).collect();
    let results: Vec<Outcome> = rankings
        .into_iter()
        .map(|ranking| outcome(ranking, &cutoffs))
        .collect();
    let scored: Vec<&Outcome> = results
        .iter()
        .filter(|outcome| outcome.error.is_none())
        .collect();
    let mean = |figure: &dyn Fn(&Outcome) -> f64| {
        results.iter().map(figure).sum::<f64>() / results.len() as f64
    };
    let mut means = IndexMap::new();
    // Every outcome has the same metrics.
    if let Some(first) = results.first() {
        for name in first.metrics.keys() {
            means.insert(
                name.replace("ap@", "map@"),
                mean(&|outcome| outcome.metrics[name]),
            );
        }
    }
    let summary = Summary {
        instances: results.len(),
        means,
        avg_gold_files: mean(&|outcome| outcome.instance.gold_files.len() as f64),
        avg_predicted_files: mean(&|outcome| outcome.predicted_files.len() as f64),
        errors: results.len() - scored.len(),
        skipped_no_gold_files: skipped,
    };
    let scored = Scored {
        instances: scored.len(),
        cutoffs: cutoffs.iter().map(|k| estimates(&scored, *k)).collect(),
    };
    Results {
        config,
        summary,
        scored,
        results,
        elapsed_seconds: elapsed.as_millis() as f64 / 1000.0,
    }
}

fn outcome(Ranking { instance, files }: Ranking, cutoffs: &[usize]) -> Outcome {
    let error = files.as_ref().err().cloned();
    let predictions = files.unwrap_or_default();
    let predicted_files: Vec<String> = predictions
        .iter()
        .map(|ranked| ranked.file.clone())
        .collect();
    let mut metrics = IndexMap::new();
    for k in cutoffs {
        let AtK {
            hit,
            recall,
            average_precision,
        } = at_k(&predicted_files, &instance.gold_files, *k);
        metrics.insert(format!("hit@{k}"), hit);
        metrics.insert(format!("recall@{k}"), recall);
        metrics.insert(format!("ap@{k}"), average_precision);
    }
    Outcome {
        instance,
        predicted_files,
        predictions,
        metrics,
        error,
    }
}

fn estimates(outcomes: &[&Outcome], k: usize) -> AtCutoff {
    let all: Vec<AtK> = outcomes
        .iter()
        .map(|outcome| at_k(&outcome.predicted_files, &outcome.instance.gold_files, k))
        .collect();
    // The bootstrap takes a numerator and a denominator for each instance, and each counts once.
    let samples = |figure: fn(&AtK) -> f64| -> Vec<[f64; 2]> {
        all.iter().map(|scores| [figure(scores), 1.0]).collect()
    };
    AtCutoff {
        k,
        hit: bootstrap::rate(&samples(|scores| scores.hit)),
        recall: bootstrap::rate(&samples(|scores| scores.recall)),
        map: bootstrap::mean(&samples(|scores| scores.average_precision)),
    }
}
