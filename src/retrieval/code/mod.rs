//! The `code` ranker: a weighted sum of signals, each from 0 to 1.
//!
//! Identifiers count whole and in their parts. The title is the text's first line, and the prose is the text outside
//! code fences. Definitions and imports come from tree-sitter, for files up to 1 MiB.
//!
//! - `text`, `title`: BM25 of the whole file, for the whole text and for the title alone.
//! - `passage`, `passage_prose`: BM25 of the best passage, which runs from one definition to the next.
//! - `phrase`: the text quotes three words in a row that few files have, as from an error message.
//! - `names`, `path`: BM25 of the names that the file defines, and of its path.
//! - `defines`, `defines_prose`, `defines_title`: the file defines a rare name that the text uses.
//! - `named`: the text gives the file's path or its module.
//! - `traceback`: the file is in a stack trace. The innermost gets 1, the next 1/2, then 1/3 and so on.
//! - `imported`: the five best matches import it, within `--max-hops`.
//! - `similar_commits`: the 30 commits whose messages are most like the text changed it.
//! - `churn`: it has changed often, and lately.
//! - `size`: the logarithm of its length.
//! - `product`: it is not among examples, docs, benchmarks, scripts or vendored code.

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
use super::paths::Language;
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

/// One term of the weighted sum.
struct Signal {
    name: &'static str,
    weight: f64,
    /// A value for each file, in the files' order.
    values: Vec<f64>,
}

impl Signal {
    fn new(name: &'static str, weight: f64, values: Vec<f64>) -> Self {
        Self {
            name,
            weight,
            values,
        }
    }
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
            .filter_map(|file| Some((file.blob, Language::from_path(&file.path)?)))
            .collect();
        let sources = workers.cached(&mut self.sources, &keys, analyse)?;
        let keys = workers.repository().ancestors(commit, history::DEPTH)?;
        let commits = workers.cached(&mut self.commits, &keys, history::Commit::read)?;

        let tokenizer = &mut workers.first().parts;
        let quoted = Phrases::new(query);
        let prose = Query::new(&query::prose(query), tokenizer);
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
        let named = signals::named(&modules, &query);
        let imported = signals::imported(
            &modules,
            &sources,
            [&text, &defines, &named],
            options.max_hops,
        );
        let history = history::signals(&commits, &paths, &query);
        let path_bags: Vec<&Bag> = path_bags.iter().collect();
        // The weights come from benches/fit_ranker.py.
        let signals = [
            Signal::new("text", 0.7, text),
            Signal::new("title", 1.4, scaled(TEXT.scores(&texts, &query.title))),
            Signal::new("passage", 1.4, signals::best_passage(&sources, &query)),
            Signal::new(
                "passage_prose",
                1.9,
                signals::best_passage(&sources, &prose),
            ),
            Signal::new("phrase", 2.3, quoted.found_in(&phrases)),
            Signal::new("names", 0.9, scaled(TEXT.scores(&names, &query.all))),
            Signal::new("path", 0.7, scaled(TEXT.scores(&path_bags, &query.all))),
            Signal::new("defines", 1.5, defines),
            Signal::new(
                "defines_prose",
                1.7,
                signals::defines(&sources, &prose.names, tokenizer),
            ),
            Signal::new(
                "defines_title",
                1.0,
                signals::defines(&sources, &query.title_names, tokenizer),
            ),
            Signal::new("named", 1.3, named),
            Signal::new("traceback", 1.9, signals::traceback(&modules, &query)),
            Signal::new("imported", 1.5, imported),
            Signal::new("similar_commits", 1.2, history.similar_commits),
            Signal::new("churn", 1.4, history.churn),
            Signal::new("size", 1.0, signals::size(&texts)),
            Signal::new("product", 1.1, signals::product(&paths)),
        ];
        let ranked = paths.iter().enumerate().map(|(index, path)| RankedFile {
            file: (*path).to_owned(),
            score: signals
                .iter()
                .map(|signal| signal.weight * signal.values[index])
                .sum(),
            signals: signals
                .iter()
                .map(|signal| (signal.name, signal.values[index]))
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
        phrases: Phrases::new(&text),
        symbols,
    })
}
