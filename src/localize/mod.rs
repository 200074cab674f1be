//! The localisation benchmark: ranks the files for each instance, and then scores the rankings.

pub mod rerank;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use crate::error::{Error, Result, shown};
use crate::metrics::bootstrap;
use crate::metrics::ranking::{AtK, at_k};
use crate::model::estimate::Estimate;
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
    /// For each instance.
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

    /// In the order of `instances`. One repository is held in memory at a time.
    pub fn rank(&self, instances: Vec<Instance>, on_each: impl Fn()) -> Vec<Ranking> {
        let mut by_repo = BTreeMap::<FullName, Vec<_>>::new();
        for (at, instance) in instances.into_iter().enumerate() {
            by_repo
                .entry(instance.repo.clone())
                .or_default()
                .push((at, instance));
        }
        let mut rankings = BTreeMap::new();
        for (repo, instances) in by_repo {
            let mut index = self.open(&repo);
            for (at, instance) in instances {
                let files = index
                    .as_mut()
                    .map_err(|error| error.clone())
                    .and_then(|index| self.files(index, &instance));
                let files = files.map_err(|error| {
                    [error.message]
                        .into_iter()
                        .chain(error.hint)
                        .collect::<Vec<_>>()
                        .join("; ")
                });
                rankings.insert(at, Ranking { instance, files });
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
    let names = results
        .iter()
        .take(1)
        .flat_map(|outcome| outcome.metrics.keys());
    let summary = Summary {
        instances: results.len(),
        means: names
            .map(|name| {
                (
                    name.replace("ap@", "map@"),
                    mean(&|outcome| outcome.metrics[name]),
                )
            })
            .collect(),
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
    let (error, predictions) = (files.as_ref().err().cloned(), files.unwrap_or_default());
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
        let figures = [("hit", hit), ("recall", recall), ("ap", average_precision)];
        metrics.extend(figures.map(|(name, value)| (format!("{name}@{k}"), value)));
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
        .map(|one| at_k(&one.predicted_files, &one.instance.gold_files, k))
        .collect();
    let of = |estimate: fn(&[[f64; 2]]) -> Estimate, figure: fn(&AtK) -> f64| {
        estimate(&all.iter().map(|one| [figure(one), 1.0]).collect::<Vec<_>>())
    };
    AtCutoff {
        k,
        hit: of(bootstrap::rate, |one| one.hit),
        recall: of(bootstrap::rate, |one| one.recall),
        map: of(bootstrap::mean, |one| one.average_precision),
    }
}
