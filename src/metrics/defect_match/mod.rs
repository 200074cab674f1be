//! SWE-CARE's rule-based evaluator: pairs a review's remarks with reference comments by place and by wording.

#[cfg(test)]
mod conformance;
mod location;
#[cfg(test)]
mod tests;
mod thread;

use std::cmp::Ordering;

use self::location::{Location, Patch};
use super::bleu::{Bleu, Tokenizer, Vocabulary};
use crate::model::rule_score::{RuleMatch, RuleScore};

/// A pair is matched only if its combined score is above this.
const LEAST_MATCH: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark<'a> {
    pub path: Option<&'a str>,
    pub line: Option<u64>,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reference<'a> {
    pub path: Option<&'a str>,
    pub line: Option<u64>,
    pub original_line: Option<u64>,
    pub diff_hunk: Option<&'a str>,
    pub text: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rule {
    /// The evaluator behind SWE-CARE's published scores.
    Published,
    /// The same weights, with its faults mended. A reference is the first post of its thread, at `original_line` if
    /// it has no `line`. Paths are normalised. The best pair is matched first, so order does not matter. A true
    /// positive is in the reference's file and shares more than one token with it.
    Strict,
    /// The strict rule, which also finds the words in scripts that put no spaces between them.
    StrictInAnyScript,
}

/// One case's patch and references, ready to score any number of reviews.
#[derive(Clone, Debug)]
pub struct Target {
    rule: Rule,
    patch: Patch,
    vocabulary: Vocabulary,
    /// In the order that breaks ties: as given under the published rule, by content under the strict one.
    references: Vec<Prepared>,
}

#[derive(Clone, Debug)]
struct Prepared {
    index: usize,
    location: Location,
    text: Bleu,
}

impl Target {
    pub fn new(patch: &str, references: &[Reference], rule: Rule) -> Self {
        let patch = Patch::new(patch, rule);
        let mut vocabulary = Vocabulary::new(match rule {
            Rule::Published | Rule::Strict => Tokenizer::Treebank,
            Rule::StrictInAnyScript => Tokenizer::AnyScript,
        });
        let prepare = |(index, reference): (usize, &Reference)| {
            let (line, text) = match rule {
                Rule::Published => (reference.line, reference.text),
                Rule::Strict | Rule::StrictInAnyScript => (
                    reference.line.or(reference.original_line),
                    thread::first_post(reference.text),
                ),
            };
            let location = patch.locate(reference.path, line, reference.diff_hunk);
            Prepared {
                index,
                location,
                text: vocabulary.reference(text),
            }
        };
        let references = in_tie_order(references, rule)
            .into_iter()
            .map(prepare)
            .collect();
        Self {
            rule,
            patch,
            vocabulary,
            references,
        }
    }

    pub fn score(&self, remarks: &[Remark]) -> RuleScore {
        if remarks.is_empty() || self.references.is_empty() {
            return without_pairs(remarks.len(), self.references.len());
        }
        let remarks = in_tie_order(remarks, self.rule);
        let mut pairs: Vec<_> = remarks
            .iter()
            .flat_map(|&(index, remark)| self.pairs(index, remark))
            .collect();
        // The sort is stable, so of equal pairs the first wins.
        pairs.sort_by(|a, b| self.precedence(a, b));

        let mut matches: Vec<_> = (0..remarks.len()).map(unmatched).collect();
        let mut is_taken = vec![false; self.references.len()];
        for pair in pairs {
            let remark = pair.predicted_idx;
            let reference = pair.reference_idx as usize;
            if matches[remark].reference_idx < 0 && !is_taken[reference] {
                matches[remark] = pair;
                is_taken[reference] = true;
            }
        }
        summary(matches, self.references.len())
    }

    /// The matches that one remark could make.
    fn pairs(&self, index: usize, remark: &Remark) -> impl Iterator<Item = RuleMatch> {
        let location = self.patch.locate(remark.path, remark.line, None);
        let tokens = self.vocabulary.candidate(remark.text);
        let pairs = self.references.iter().map(move |reference| {
            let closeness = location.similarity(&reference.location);
            let overlap = reference.text.overlap(&tokens);
            let pair = RuleMatch {
                predicted_idx: index,
                reference_idx: reference.index as i64,
                location_similarity: closeness,
                description_similarity: overlap.bleu,
                combined_score: 0.5 * closeness + 0.5 * overlap.bleu,
                disqualified: false,
            };
            let qualifies = self.rule == Rule::Published
                || (location.is_in_file_of(&reference.location) && overlap.shared_tokens > 1);
            RuleMatch {
                disqualified: !qualifies && pair.true_positive().is_some(),
                ..pair
            }
        });
        pairs.filter(|pair| pair.combined_score > LEAST_MATCH)
    }

    /// Which of two pairs is matched first. A disqualified pair must not take the place of a true positive.
    fn precedence(&self, a: &RuleMatch, b: &RuleMatch) -> Ordering {
        let first = match self.rule {
            Rule::Published => a.predicted_idx.cmp(&b.predicted_idx),
            Rule::Strict | Rule::StrictInAnyScript => b
                .true_positive()
                .is_some()
                .cmp(&a.true_positive().is_some()),
        };
        first.then(b.combined_score.total_cmp(&a.combined_score))
    }
}

/// Each item with its index.
fn in_tie_order<T: Ord>(items: &[T], rule: Rule) -> Vec<(usize, &T)> {
    let mut items: Vec<_> = items.iter().enumerate().collect();
    if rule != Rule::Published {
        items.sort_by_key(|&(_, item)| item);
    }
    items
}

fn unmatched(predicted_idx: usize) -> RuleMatch {
    RuleMatch {
        predicted_idx,
        reference_idx: -1,
        location_similarity: 0.0,
        description_similarity: 0.0,
        combined_score: 0.0,
        disqualified: false,
    }
}

/// With no remarks or no references. Silence is perfect if there is nothing to find.
fn without_pairs(num_predicted: usize, num_reference: usize) -> RuleScore {
    let perfect_if_both_empty = f64::from(num_predicted == 0 && num_reference == 0);
    RuleScore {
        score: perfect_if_both_empty,
        precision: perfect_if_both_empty,
        recall: f64::from(num_reference == 0),
        f1: perfect_if_both_empty,
        average_match_score: perfect_if_both_empty,
        average_location_similarity: perfect_if_both_empty,
        average_description_similarity: perfect_if_both_empty,
        num_predicted,
        num_reference,
        num_true_positives: 0,
        matches: Vec::new(),
    }
}

fn summary(matches: Vec<RuleMatch>, num_reference: usize) -> RuleScore {
    let num_predicted = matches.len();
    let mean = |figure: fn(&RuleMatch) -> f64| {
        // Summed in rising order, so that the order of the remarks cannot change even the last bit.
        let mut values: Vec<_> = matches.iter().map(figure).collect();
        values.sort_by(f64::total_cmp);
        values.iter().sum::<f64>() / num_predicted as f64
    };
    let location = mean(|pair| pair.location_similarity);
    let description = mean(|pair| pair.description_similarity);
    let found = matches.iter().filter_map(RuleMatch::true_positive).count();
    let precision = found as f64 / num_predicted as f64;
    let recall = found as f64 / num_reference as f64;
    let f1 = if found == 0 {
        0.0
    } else {
        2.0 * precision * recall / (precision + recall)
    };
    RuleScore {
        score: (f1 + location + description) / 3.0,
        precision,
        recall,
        f1,
        average_match_score: (location + description) / 2.0,
        average_location_similarity: location,
        average_description_similarity: description,
        num_predicted,
        num_reference,
        num_true_positives: found,
        matches,
    }
}
