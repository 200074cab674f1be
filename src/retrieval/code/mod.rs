//! The `code` ranker: a weighted sum of signals, each from 0 to 1. docs/retrieval.md describes them.

mod history;
mod modules;
mod phrases;
mod query;
mod signals;

use foldhash::HashMap;

use self::modules::Modules;
use self::phrases::Phrases;
use self::query::Query;
use self::signals::{TEXT, scaled};
use super::Options;
use super::paths::{self, Language};
use super::syntax::{self, Symbols};
use super::terms::Bag;
use super::workers::{Worker, Workers};
use crate::error::Result;
use crate::git::objects::{File, ObjectId};
use crate::model::localization::RankedFile;
use crate::model::pull_request::Sha;

/// All that is taken from one blob.
struct Source {
    text: Bag,
    /// The text, cut before each definition.
    passages: Vec<Bag>,
    /// The words of the names that it defines.
    names: Bag,
    phrases: Phrases,
    symbols: Symbols,
}

#[derive(Default)]
pub struct Cache {
    sources: HashMap<(ObjectId, Language), Source>,
    commits: HashMap<ObjectId, history::Commit>,
}

impl Cache {
    pub fn score(
        &mut self,
        workers: &mut Workers,
        commit: &Sha,
        files: &[File],
        query: &str,
        options: &Options,
    ) -> Result<Vec<RankedFile>> {
        let keys: Vec<_> = files
            .iter()
            .filter_map(|file| Some((file.blob, Language::of(&file.path)?)))
            .collect();
        let sources = workers.cached(&mut self.sources, &keys, analyse)?;
        let keys = workers.repository().ancestors(commit, history::DEPTH)?;
        let commits = workers.cached(&mut self.commits, &keys, history::Commit::read)?;

        let tokenizer = &mut workers.first().parts;
        let (quoted, prose) = (
            Phrases::of(query),
            Query::new(&query::prose(query), tokenizer),
        );
        let query = Query::new(query, tokenizer);
        let paths: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
        let modules = Modules::new(&paths);
        let texts: Vec<&Bag> = sources.iter().map(|source| &source.text).collect();
        let names: Vec<&Bag> = sources.iter().map(|source| &source.names).collect();
        let path_bags: Vec<Bag> = paths
            .iter()
            .map(|path| tokenizer.bag(modules::name_of(path)))
            .collect();
        let phrases: Vec<&Phrases> = sources.iter().map(|source| &source.phrases).collect();

        let text = scaled(TEXT.scores(&texts, &query.all));
        let defines = signals::defines(&sources, &query.names, tokenizer);
        let (named, traceback) = signals::mentions(&modules, &query);
        let imported = signals::imported(
            &modules,
            &sources,
            [&text, &defines, &named],
            options.max_hops,
        );
        let (similar_commits, churn) = history::signals(&commits, &paths, &query);
        // The weights come from benches/fit_ranker.py.
        let signals = [
            ("text", 0.7, text),
            ("title", 1.4, scaled(TEXT.scores(&texts, &query.title))),
            ("passage", 1.4, signals::best_passage(&sources, &query)),
            (
                "passage_prose",
                1.9,
                signals::best_passage(&sources, &prose),
            ),
            ("phrase", 2.3, quoted.found_in(&phrases)),
            ("names", 0.9, scaled(TEXT.scores(&names, &query.all))),
            (
                "path",
                0.7,
                scaled(TEXT.scores(&path_bags.iter().collect::<Vec<_>>(), &query.all)),
            ),
            ("defines", 1.5, defines),
            (
                "defines_prose",
                1.7,
                signals::defines(&sources, &prose.names, tokenizer),
            ),
            (
                "defines_title",
                1.0,
                signals::defines(&sources, &query.title_names, tokenizer),
            ),
            ("named", 1.3, named),
            ("traceback", 1.9, traceback),
            ("imported", 1.5, imported),
            ("similar_commits", 1.2, similar_commits),
            ("churn", 1.4, churn),
            (
                "size",
                1.0,
                scaled(
                    texts
                        .iter()
                        .map(|text| libm::log1p(f64::from(text.length)))
                        .collect(),
                ),
            ),
            (
                "product",
                1.1,
                paths
                    .iter()
                    .map(|path| f64::from(!paths::is_peripheral(path)))
                    .collect(),
            ),
        ];
        let ranked = paths.iter().enumerate().map(|(at, path)| RankedFile {
            file: (*path).to_owned(),
            score: signals
                .iter()
                .map(|(_, weight, values)| weight * values[at])
                .sum(),
            signals: signals
                .iter()
                .map(|(name, _, values)| (*name, values[at]))
                .collect(),
        });
        Ok(ranked.collect())
    }
}

fn analyse(worker: &mut Worker, (blob, language): (ObjectId, Language)) -> Result<Source> {
    let text = worker.repository.blob_text(blob)?;
    let symbols = syntax::symbols(language, &text);
    let starts = symbols
        .definitions
        .iter()
        .map(|definition| definition.start);
    let cuts: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    let names: Vec<&str> = symbols
        .definitions
        .iter()
        .map(|definition| &*definition.name)
        .collect();
    Ok(Source {
        text: worker.parts.bag(&text),
        passages: cuts
            .windows(2)
            .filter_map(|cut| Some(worker.parts.bag(text.get(cut[0]..cut[1])?)))
            .collect(),
        names: worker.parts.bag(&names.join(" ")),
        phrases: Phrases::of(&text),
        symbols,
    })
}
