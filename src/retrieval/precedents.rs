//! Ranks past review comments for a change, by how alike their code and words are.

use std::sync::Mutex;

use super::bm25::Bm25;
use super::terms::{Bag, Tokenizer};
use crate::model::diff::Diff;
use crate::model::precedent::Precedent;

const OKAPI: Bm25 = Bm25 { k1: 1.2, b: 0.75 };

/// One PR with many comments on one file must not fill the list.
const MOST_OF_ONE_PR: usize = 4;

pub struct PrecedentIndex {
    /// Oldest first.
    pub precedents: Vec<Precedent>,
    bags: Vec<Bag>,
    bodies: Vec<Bag>,
    tokenizer: Mutex<Tokenizer>,
}

impl PrecedentIndex {
    /// `precedents` are oldest first.
    pub fn new(precedents: Vec<Precedent>) -> Self {
        let mut tokenizer = Tokenizer::for_parts();
        let mut bags = Vec::new();
        let mut bodies = Vec::new();
        for precedent in &precedents {
            let path = precedent.file_path.as_deref().unwrap_or_default();
            let code = without_numbers(&precedent.code);
            bags.push(tokenizer.bag(&[path, &precedent.line, &code, &precedent.body].join("\n")));
            bodies.push(tokenizer.bag(&precedent.body));
        }
        Self {
            precedents,
            bags,
            bodies,
            tokenizer: Mutex::new(tokenizer),
        }
    }

    /// At most `count` precedents that share terms with the paths and added lines of `diff`, the best first.
    pub fn nearest(&self, diff: &str, count: usize) -> Vec<&Precedent> {
        let mut query = String::new();
        for hunk in Diff::parse(diff).hunks() {
            query.extend([hunk.path, "\n"]);
            for (_, line) in hunk.lines {
                if line.starts_with(['+', '-']) {
                    query.extend([line, "\n"]);
                }
            }
        }
        self.best(&self.bags, &query, count)
    }

    pub fn worded_like(&self, text: &str, count: usize) -> Vec<&Precedent> {
        self.best(&self.bodies, text, count)
    }

    fn best(&self, bags: &[Bag], query: &str, count: usize) -> Vec<&Precedent> {
        let query = self
            .tokenizer
            .lock()
            .expect("no holder of the lock panics")
            .bag(query);
        // A term counts once, so that a long change is not ruled by what it repeats.
        let query: Vec<_> = query.counts.iter().map(|(term, _)| (*term, 1.0)).collect();
        let scores = OKAPI.scores(&Vec::from_iter(bags), &query);
        let mut ranked = Vec::new();
        for (index, score) in scores.into_iter().enumerate() {
            // Reviewers and their habits change, so the newest comment counts twice as much as the oldest.
            let recency = 1.0 + index as f64 / bags.len() as f64;
            if score > 0.0 {
                ranked.push((score * recency, &self.precedents[index]));
            }
        }
        ranked.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        let mut best: Vec<&Precedent> = Vec::new();
        for (_, precedent) in ranked {
            if best.len() == count {
                break;
            }
            let of_its_pr = best.iter().filter(|it| it.pr_number == precedent.pr_number);
            if of_its_pr.count() < MOST_OF_ONE_PR {
                best.push(precedent);
            }
        }
        best
    }
}

/// An excerpt's line numbers would match any number in a change.
fn without_numbers(excerpt: &str) -> String {
    let lines = excerpt.lines().map(|line| {
        line.trim_start()
            .trim_start_matches(|c: char| c.is_ascii_digit())
    });
    lines.collect::<Vec<_>>().join("\n")
}
