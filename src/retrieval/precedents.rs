//! Ranks past review comments for a change, by how like it their code and words are.

use std::sync::Mutex;

use super::bm25::Bm25;
use super::terms::{Term, Tokenizer};
use crate::model::diff::Diff;
use crate::model::precedent::Precedent;

const OKAPI: Bm25 = Bm25 { k1: 1.2, b: 0.75 };

/// One PR with many comments on one file must not fill the list.
const MOST_OF_ONE_PR: usize = 4;

pub struct PrecedentIndex {
    precedents: Vec<Precedent>,
    /// For each precedent, what each of its terms adds to its score.
    gains: Vec<Vec<(Term, f64)>>,
    tokenizer: Mutex<Tokenizer>,
}

impl PrecedentIndex {
    /// `precedents` are oldest first.
    pub fn new(precedents: Vec<Precedent>) -> Self {
        let mut tokenizer = Tokenizer::for_parts();
        let mut bags = Vec::new();
        for precedent in &precedents {
            let path = precedent.file_path.as_deref().unwrap_or_default();
            let code = without_numbers(&precedent.code);
            bags.push(tokenizer.bag(&[path, &precedent.line, &code, &precedent.body].join("\n")));
        }
        Self {
            precedents,
            gains: OKAPI.gains(&Vec::from_iter(&bags)),
            tokenizer: Mutex::new(tokenizer),
        }
    }

    /// At most `count` precedents that share terms with the paths and changed lines of `diff`, the best first.
    pub fn nearest(&self, diff: &str, count: usize) -> Vec<&Precedent> {
        let mut ranked = Vec::new();
        for (index, score) in self.scores(diff).into_iter().enumerate() {
            // Reviewers and their habits change, so the newest comment counts twice as much as the oldest.
            let recency = 1.0 + index as f64 / self.precedents.len() as f64;
            if score > 0.0 {
                ranked.push((score * recency, &self.precedents[index]));
            }
        }
        ranked.sort_by(|(left, _), (right, _)| right.total_cmp(left));
        let mut nearest: Vec<&Precedent> = Vec::new();
        for (_, precedent) in ranked {
            if nearest.len() == count {
                break;
            }
            let of_its_pr = nearest
                .iter()
                .filter(|it| it.pr_number == precedent.pr_number);
            if of_its_pr.count() < MOST_OF_ONE_PR {
                nearest.push(precedent);
            }
        }
        nearest
    }

    fn scores(&self, diff: &str) -> Vec<f64> {
        let mut text = String::new();
        for hunk in Diff::parse(diff).hunks() {
            text.extend([hunk.path, "\n"]);
            for (_, line) in hunk.lines {
                if line.starts_with(['+', '-']) {
                    text.extend([line, "\n"]);
                }
            }
        }
        let mut tokenizer = self.tokenizer.lock().expect("no holder of the lock panics");
        let bag = tokenizer.bag(&text);
        let mut weights = vec![0.0; tokenizer.term_count()];
        drop(tokenizer);
        // A term counts once, so that a long change is not ruled by what it repeats.
        for (term, _) in bag.counts {
            weights[term as usize] = 1.0;
        }
        let weighted = |&(term, gain): &(Term, f64)| weights[term as usize] * gain;
        let score = |gains: &Vec<(Term, f64)>| gains.iter().map(weighted).sum();
        self.gains.iter().map(score).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The places in `past` of the precedents for a change that adds `added`.
    fn nearest(past: &[(u64, &str)], added: &str, count: usize) -> Vec<usize> {
        let precedent = |(index, (pr_number, code)): (usize, &(u64, &str))| Precedent {
            id: index.to_string(),
            pr_number: *pr_number,
            code: format!("  42 +{code}"),
            ..Precedent::default()
        };
        let index = PrecedentIndex::new(past.iter().enumerate().map(precedent).collect());
        let diff = format!("--- a/x\n+++ b/x\n@@ -1 +1,2 @@\n context\n+{added}\n");
        let found = index.nearest(&diff, count);
        found.iter().map(|it| it.id.parse().unwrap()).collect()
    }

    #[test]
    fn the_most_alike_come_first_and_the_newer_of_two_equals() {
        let past = [
            (1, "openFile(path)"),
            (2, "close(file)"),
            (3, "close(file)"),
            (4, "context"),
        ];
        assert_eq!(nearest(&past, "open_file(path, 42)", 9), [0, 2, 1]);
        assert_eq!(nearest(&past, "open_file(path, 42)", 1), [0]);
        assert_eq!(nearest(&[], "open_file(path)", 9), [0; 0]);
    }

    #[test]
    fn one_pr_does_not_fill_the_list() {
        let mut past = vec![(1, "close(file)")];
        past.extend([(2, "close(file)"); 6]);
        assert_eq!(nearest(&past, "close()", 9), [6, 5, 4, 3, 0]);
    }
}
