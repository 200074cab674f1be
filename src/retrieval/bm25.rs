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

/// How often a term of the query occurs in one document.
struct Occurrence {
    document: usize,
    term: usize,
    count: f64,
}

impl Bm25 {
    /// A score for each document. `query` gives terms their weights, which add up where one is repeated.
    pub fn scores(&self, documents: &[&Bag], query: &[(Term, f64)]) -> Vec<f64> {
        let term_count = query
            .iter()
            .map(|(term, _)| *term as usize + 1)
            .max()
            .unwrap_or(0);
        let mut weights = vec![0.0; term_count];
        for (term, weight) in query {
            weights[*term as usize] += weight;
        }

        // For each term of the query, the number of documents that hold it.
        let mut holders = vec![0; term_count];
        let mut occurrences = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            for &(term, count) in &document.counts {
                let term = term as usize;
                if term < term_count && weights[term] > 0.0 {
                    holders[term] += 1;
                    occurrences.push(Occurrence {
                        document: index,
                        term,
                        count: f64::from(count),
                    });
                }
            }
        }
        for (weight, holders) in weights.iter_mut().zip(holders) {
            if holders > 0 {
                *weight *= idf(holders, documents.len());
            }
        }

        let mean_length = mean_length(documents);
        let mut scores = vec![0.0; documents.len()];
        for Occurrence {
            document,
            term,
            count,
        } in occurrences
        {
            let damping = self.damping(documents[document], mean_length);
            scores[document] += weights[term] * count / (count + damping);
        }
        scores
    }

    /// For each document, what each of its terms adds to its score if a query holds the term with a weight of 1.
    /// Their sum in this order is what [`Self::scores`] gives, to the last bit.
    pub fn gains(&self, documents: &[&Bag]) -> Vec<Vec<(Term, f64)>> {
        let mut holders = HashMap::<Term, usize>::default();
        for (term, _) in documents.iter().flat_map(|document| &document.counts) {
            *holders.entry(*term).or_default() += 1;
        }
        let mean_length = mean_length(documents);
        let gains = |document: &&Bag| {
            let damping = self.damping(document, mean_length);
            let gain = |&(term, count): &(Term, u32)| {
                let count = f64::from(count);
                let weight = idf(holders[&term], documents.len());
                (term, weight * count / (count + damping))
            };
            document.counts.iter().map(gain).collect()
        };
        documents.iter().map(gains).collect()
    }

    fn damping(&self, document: &Bag, mean_length: f64) -> f64 {
        self.k1 * (1.0 - self.b + self.b * f64::from(document.length) / mean_length)
    }
}

fn mean_length(documents: &[&Bag]) -> f64 {
    let lengths = documents.iter().map(|document| f64::from(document.length));
    lengths.sum::<f64>() / documents.len() as f64
}

pub fn idf(holders: usize, documents: usize) -> f64 {
    libm::log((documents as f64 + 1.0) / (holders as f64 + 0.5))
}

#[derive(Default)]
pub struct Cache(HashMap<Document, Bag>);

/// A file's content as the ranker reads it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Document {
    blob: ObjectId,
    /// The blob's language if it is read as a skeleton, and `None` if it is read whole.
    skeleton_language: Option<Language>,
}

impl Cache {
    pub fn score(
        &mut self,
        workers: &mut Workers,
        files: Vec<File>,
        query: &str,
        options: &Options,
    ) -> Result<Vec<RankedFile>> {
        let document = |file: &File| Document {
            blob: file.blob,
            skeleton_language: if options.reads_skeletons {
                Language::from_path(&file.path)
            } else {
                None
            },
        };
        let paths: HashMap<Document, &str> = files
            .iter()
            .map(|file| (document(file), &*file.path))
            .collect();
        let keys: Vec<Document> = files.iter().map(document).collect();
        let documents = workers.cached(&mut self.0, &keys, |worker, document| {
            let mut text = worker.repository.blob_text(document.blob)?;
            if document.skeleton_language.is_some()
                && let Some(skeleton) = super::skeleton(paths[&document], &text)
            {
                text = skeleton;
            }
            Ok(worker.words.bag(&text))
        })?;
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
