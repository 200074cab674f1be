//! The signals that come from a commit's files. Each gives a value for every file, in the files' order.

use std::collections::{BTreeMap, BTreeSet};

use super::Source;
use super::modules::Modules;
use super::query::Query;
use crate::retrieval::bm25::{Bm25, idf};
use crate::retrieval::paths::is_peripheral;
use crate::retrieval::terms::{Bag, Tokenizer};

/// The textbook's settings.
pub const TEXT: Bm25 = Bm25 { k1: 1.2, b: 0.75 };
/// How many of the best matches have their imports followed.
const SEEDS: usize = 5;

/// Scales the values so that the largest is 1.
pub fn scaled(mut values: Vec<f64>) -> Vec<f64> {
    let largest = values.iter().copied().fold(0.0, f64::max);
    if largest > 0.0 {
        for value in &mut values {
            *value /= largest;
        }
    }
    values
}

/// The indexes of the `most` largest values above 0. Among equal values, the earlier comes first.
pub fn best(values: &[f64], most: usize) -> Vec<usize> {
    let mut indexes: Vec<usize> = (0..values.len())
        .filter(|index| values[*index] > 0.0)
        .collect();
    indexes.sort_by(|a, b| values[*b].total_cmp(&values[*a]));
    indexes.truncate(most);
    indexes
}

pub fn best_passage(sources: &[&Source], query: &Query) -> Vec<f64> {
    let passages: Vec<&Bag> = sources.iter().flat_map(|source| &source.passages).collect();
    let mut scores = TEXT.scores(&passages, &query.all).into_iter();
    let mut best_scores = Vec::with_capacity(sources.len());
    for source in sources {
        let own_scores = scores.by_ref().take(source.passages.len());
        best_scores.push(own_scores.fold(0.0, f64::max));
    }
    scaled(best_scores)
}

/// A name counts more the fewer files use it, and is shared among those that define it.
pub fn defines(
    sources: &[&Source],
    names: &BTreeMap<String, f64>,
    tokenizer: &mut Tokenizer,
) -> Vec<f64> {
    let mut definers = BTreeMap::<&str, BTreeSet<usize>>::new();
    for (index, source) in sources.iter().enumerate() {
        for definition in &source.symbols.definitions {
            if names.contains_key(&*definition.name) {
                definers.entry(&definition.name).or_default().insert(index);
            }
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
        for file in &files {
            sums[*file] += names[name] * rarity / files.len() as f64;
        }
    }
    // Not scaled, since the best of weak evidence is still weak.
    sums.into_iter().map(|sum| sum / (sum + 0.5)).collect()
}

/// Whether the text names a file, or less strongly its module.
pub fn named(modules: &Modules, query: &Query) -> Vec<f64> {
    let mut values = vec![0.0; modules.paths.len()];
    for path in &query.paths {
        note_mention(&mut values, modules.at_path(path), 1.0);
    }
    for name in &query.qualified {
        note_mention(&mut values, modules.qualified(name), 0.5);
    }
    values
}

/// How near a file is to the innermost frame of a stack trace.
pub fn traceback(modules: &Modules, query: &Query) -> Vec<f64> {
    let frames: indexmap::IndexSet<&[usize]> = query
        .frames
        .iter()
        .map(|path| modules.at_path(path))
        .filter(|files| !files.is_empty())
        .collect();
    let mut values = vec![0.0; modules.paths.len()];
    for (files, depth) in frames.into_iter().zip(1_u32..) {
        note_mention(&mut values, files, 1.0 / f64::from(depth));
    }
    values
}

/// Divides a mention among the files that it could mean. Each file keeps its strongest mention.
fn note_mention(values: &mut [f64], files: &[usize], strength: f64) {
    for &file in files {
        values[file] = values[file].max(strength / files.len() as f64);
    }
}

/// The logarithm of a file's length.
pub fn size(texts: &[&Bag]) -> Vec<f64> {
    let sizes = texts.iter().map(|text| libm::log1p(f64::from(text.length)));
    scaled(sizes.collect())
}

/// Whether a file is part of the product, as opposed to its examples, docs or vendored code.
pub fn product(paths: &[&str]) -> Vec<f64> {
    paths
        .iter()
        .map(|path| f64::from(!is_peripheral(path)))
        .collect()
}

/// The best files by `evidence` pass it on to what they import, thinner with each hop.
pub fn imported(
    modules: &Modules,
    sources: &[&Source],
    evidence: [&[f64]; 3],
    max_hops: usize,
) -> Vec<f64> {
    let evidence: Vec<f64> = (0..sources.len())
        .map(|index| evidence.iter().map(|values| values[index]).sum())
        .collect();
    let mut sums = vec![0.0; sources.len()];
    for seed in best(&evidence, SEEDS) {
        let mut seen = BTreeSet::from([seed]);
        let mut reached = vec![seed];
        for hop in 1..=max_hops.min(sources.len()) {
            let mut next = Vec::new();
            for importer in reached {
                for import in &sources[importer].symbols.imports {
                    for file in modules.imported_by(importer, import) {
                        if seen.insert(file) {
                            next.push(file);
                        }
                    }
                }
            }
            reached = next;
            for &file in &reached {
                sums[file] += evidence[seed] / (hop as f64 * (reached.len() as f64).sqrt());
            }
        }
    }
    scaled(sums)
}
