//! Okapi BM25 in Lucene's form, and the ranker of that name.

use foldhash::HashMap;

use super::Options;
use super::paths::Language;
use super::terms::{Bag, Term};
use super::workers::Workers;
use crate::error::Result;
use crate::git::objects::{File, ObjectId};
use crate::model::localization::RankedFile;

pub struct Bm25 {
    pub k1: f64,
    pub b: f64,
}

const SWE_CARE: Bm25 = Bm25 { k1: 0.9, b: 0.4 };

impl Bm25 {
    /// A score for each document. `query` gives terms their weights, which add up where one is repeated.
    pub fn scores(&self, documents: &[&Bag], query: &[(Term, f64)]) -> Vec<f64> {
        let mut weights = vec![
            0.0;
            query
                .iter()
                .map(|(term, _)| *term as usize + 1)
                .max()
                .unwrap_or(0)
        ];
        query
            .iter()
            .for_each(|(term, weight)| weights[*term as usize] += weight);
        let (mut holders, mut matches) = (vec![0; weights.len()], Vec::new());
        for (at, document) in documents.iter().enumerate() {
            for (term, count) in &document.counts {
                if weights
                    .get(*term as usize)
                    .is_some_and(|weight| *weight > 0.0)
                {
                    holders[*term as usize] += 1;
                    matches.push((at, *term as usize, f64::from(*count)));
                }
            }
        }
        for (weight, holders) in weights
            .iter_mut()
            .zip(holders)
            .filter(|(_, holders)| *holders > 0)
        {
            *weight *= idf(holders, documents.len());
        }
        let mean = documents
            .iter()
            .map(|document| f64::from(document.length))
            .sum::<f64>()
            / documents.len() as f64;
        let mut scores = vec![0.0; documents.len()];
        for (at, term, count) in matches {
            let damping =
                self.k1 * (1.0 - self.b + self.b * f64::from(documents[at].length) / mean);
            scores[at] += weights[term] * count / (count + damping);
        }
        scores
    }
}

pub fn idf(holders: usize, documents: usize) -> f64 {
    libm::log((documents as f64 + 1.0) / (holders as f64 + 0.5))
}

#[derive(Default)]
pub struct Cache(HashMap<Document, Bag>);

/// A blob, and the language of its skeleton if it is read as one.
type Document = (ObjectId, Option<Language>);

impl Cache {
    pub fn score(
        &mut self,
        workers: &mut Workers,
        files: Vec<File>,
        query: &str,
        options: &Options,
    ) -> Result<Vec<RankedFile>> {
        let document = |file: &File| {
            (
                file.blob,
                Language::of(&file.path).filter(|_| options.reads_skeletons),
            )
        };
        let paths: HashMap<Document, &str> = files
            .iter()
            .map(|file| (document(file), &*file.path))
            .collect();
        let documents = workers.cached(
            &mut self.0,
            &files.iter().map(document).collect::<Vec<_>>(),
            |worker, it| {
                let text = worker.repository.blob_text(it.0)?;
                Ok(worker.words.bag(
                    &it.1
                        .and_then(|_| super::skeleton(paths[&it], &text))
                        .unwrap_or(text),
                ))
            },
        )?;
        let query = workers.first().words.bag(query);
        let query: Vec<_> = query
            .counts
            .iter()
            .map(|(term, count)| (*term, f64::from(*count)))
            .collect();
        let scored = files.into_iter().zip(SWE_CARE.scores(&documents, &query));
        Ok(scored
            .map(|(file, score)| RankedFile {
                file: file.path,
                score,
                signals: Default::default(),
            })
            .collect())
    }
}
