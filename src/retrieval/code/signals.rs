//! The signals that come from a commit's files. Each gives a value for every file, in the files' order.

use std::collections::{BTreeMap, BTreeSet};

use super::Source;
use super::modules::Modules;
use super::query::Query;
use crate::retrieval::bm25::{Bm25, idf};
use crate::retrieval::terms::{Bag, Tokenizer};

/// The textbook's settings.
pub const TEXT: Bm25 = Bm25 { k1: 1.2, b: 0.75 };
/// How many of the best matches have their imports followed.
const SEEDS: usize = 5;

/// With the largest at 1.
pub fn scaled(mut values: Vec<f64>) -> Vec<f64> {
    let largest = values.iter().copied().fold(0.0, f64::max);
    if largest > 0.0 {
        values.iter_mut().for_each(|value| *value /= largest);
    }
    values
}

/// The places of the `most` largest values above 0. Of equals, the first wins.
pub fn best(values: &[f64], most: usize) -> Vec<usize> {
    let mut places: Vec<usize> = (0..values.len()).filter(|at| values[*at] > 0.0).collect();
    places.sort_by(|a, b| values[*b].total_cmp(&values[*a]));
    places.truncate(most);
    places
}

pub fn best_passage(sources: &[&Source], query: &Query) -> Vec<f64> {
    let passages: Vec<&Bag> = sources.iter().flat_map(|source| &source.passages).collect();
    let mut scores = TEXT.scores(&passages, &query.all).into_iter();
    scaled(
        sources
            .iter()
            .map(|source| {
                scores
                    .by_ref()
                    .take(source.passages.len())
                    .fold(0.0, f64::max)
            })
            .collect(),
    )
}

/// A name counts more the fewer files use it, and is shared among those that define it.
pub fn defines(
    sources: &[&Source],
    names: &BTreeMap<String, f64>,
    tokenizer: &mut Tokenizer,
) -> Vec<f64> {
    let mut definers = BTreeMap::<&str, BTreeSet<usize>>::new();
    for (at, source) in sources.iter().enumerate() {
        for definition in source
            .symbols
            .definitions
            .iter()
            .filter(|definition| names.contains_key(&*definition.name))
        {
            definers.entry(&definition.name).or_default().insert(at);
        }
    }
    let mut sums = vec![0.0; sources.len()];
    for (name, files) in definers {
        // An identifier's last term is the whole of it.
        let Some(&(whole, _)) = tokenizer.bag(name).counts.last() else {
            continue;
        };
        let users = sources
            .iter()
            .filter(|source| source.text.counts.iter().any(|(term, _)| *term == whole))
            .count();
        let rarity = idf(users, sources.len()) / idf(0, sources.len());
        files
            .iter()
            .for_each(|at| sums[*at] += names[name] * rarity / files.len() as f64);
    }
    // Not scaled, since the best of weak evidence is still weak.
    sums.into_iter().map(|sum| sum / (sum + 0.5)).collect()
}

/// Whether the text names a file or its module, and how near the innermost frame of a stack trace it is.
pub fn mentions(modules: &Modules, query: &Query) -> (Vec<f64>, Vec<f64>) {
    let strongest = |mentions: Vec<(&[usize], f64)>| {
        let mut values = vec![0.0_f64; modules.paths.len()];
        for (files, strength) in mentions {
            files
                .iter()
                .for_each(|at| values[*at] = values[*at].max(strength / files.len() as f64));
        }
        values
    };
    let paths = query.paths.iter().map(|path| (modules.at_path(path), 1.0));
    let names = query
        .qualified
        .iter()
        .map(|name| (modules.qualified(name), 0.5));
    let frames: indexmap::IndexSet<&[usize]> = query
        .frames
        .iter()
        .map(|path| modules.at_path(path))
        .filter(|files| !files.is_empty())
        .collect();
    let frames = frames
        .into_iter()
        .zip(1_u32..)
        .map(|(files, depth)| (files, 1.0 / f64::from(depth)));
    (
        strongest(paths.chain(names).collect()),
        strongest(frames.collect()),
    )
}

/// The best files by `evidence` pass it on to what they import, thinner with each hop.
pub fn imported(
    modules: &Modules,
    sources: &[&Source],
    evidence: [&[f64]; 3],
    max_hops: usize,
) -> Vec<f64> {
    let evidence: Vec<f64> = (0..sources.len())
        .map(|at| evidence.iter().map(|values| values[at]).sum())
        .collect();
    let mut sums = vec![0.0; sources.len()];
    for seed in best(&evidence, SEEDS) {
        let (mut seen, mut reached) = (BTreeSet::from([seed]), vec![seed]);
        for hop in 1..=max_hops.min(sources.len()) {
            let imports = reached.iter().flat_map(|at| {
                sources[*at]
                    .symbols
                    .imports
                    .iter()
                    .map(move |import| (*at, import))
            });
            reached = imports
                .flat_map(|(at, import)| modules.imported_by(at, import))
                .filter(|at| seen.insert(*at))
                .collect();
            reached.iter().for_each(|at| {
                sums[*at] += evidence[seed] / (hop as f64 * (reached.len() as f64).sqrt())
            });
        }
    }
    scaled(sums)
}
