//! What the whole experiment cost, learning included, in a sentence or two.

use crate::model::evaluation::Metrics;
use crate::model::report::Report;
use crate::model::spend;
use crate::view::conclusions::joined;
use crate::view::figures::{amount, cost, thousands};

const LEARNING: &str = "to learn rules";
/// What the money went on, with the steps of `metrics.json` that each purpose covers.
const PURPOSES: [(&str, &[&str]); 5] = [
    ("to sort the past comments", &["filter", "label"]),
    (LEARNING, &["extraction", "consolidation", "categorize"]),
    ("to review", &["review", "itemize"]),
    ("to judge", &["judge"]),
    ("to sort the unmatched comments", &["triage"]),
];

/// `None` is unknown.
struct Part {
    purpose: &'static str,
    dollars: Option<f64>,
    calls: Option<usize>,
}

pub fn sentences(report: &Report) -> Vec<String> {
    let projects: Vec<&Metrics> = report.results.projects.values().collect();
    let mut parts: Vec<Part> = PURPOSES
        .iter()
        .map(|(purpose, steps)| part(&projects, purpose, steps))
        .collect();
    parts.retain(|part| part.calls != Some(0));
    let known_dollars = projects.iter().map(|metrics| metrics.known_cost_usd).sum();

    let mut sentences = vec![summary(&parts, known_dollars)];
    let reviewers = || report.designs.values().flat_map(|design| &design.reviewers);
    let has_learned_rules = reviewers().any(|reviewer| reviewer.condition.is_learned());
    if has_learned_rules && parts.iter().all(|part| part.purpose != LEARNING) {
        sentences.push("What it cost to learn the rules is not recorded.".to_owned());
    }
    if reviewers().any(|reviewer| reviewer.condition.is_imported) {
        sentences.push("What the reviews from elsewhere cost is not known.".to_owned());
    }
    sentences
}

fn part(projects: &[&Metrics], purpose: &'static str, steps: &[&str]) -> Part {
    let mut dollars = Vec::new();
    let mut calls = Vec::new();
    for metrics in projects {
        for step in steps {
            dollars.extend(metrics.costs.get(*step).copied());
            calls.extend(metrics.tokens.get(*step).map(|tokens| tokens.n_calls));
        }
    }
    Part {
        purpose,
        dollars: spend::total(dollars),
        calls: calls.into_iter().sum(),
    }
}

/// In dollars if any price is known, and otherwise in calls.
fn summary(parts: &[Part], known_dollars: f64) -> String {
    if parts.is_empty() {
        return "No model was asked here.".to_owned();
    }
    let total = spend::total(parts.iter().map(|part| part.dollars));
    if total.is_some() || known_dollars > 0.0 {
        let shares = shares(parts, |part| match part.dollars {
            Some(_) => cost(part.dollars, 0.0),
            None => "an unknown sum".to_owned(),
        });
        return format!(
            "The calls cost {} in all: {shares}.",
            cost(total, known_dollars)
        );
    }
    let Some(calls) = parts.iter().map(|part| part.calls).sum() else {
        return "No prices were recorded.".to_owned();
    };
    let shares = shares(parts, |part| thousands(part.calls.unwrap_or(0) as u64));
    format!(
        "No prices were recorded. It took {}: {shares}.",
        amount(calls, "call")
    )
}

fn shares(parts: &[Part], size: impl Fn(&Part) -> String) -> String {
    let shares: Vec<String> = parts
        .iter()
        .map(|part| format!("{} {}", size(part), part.purpose))
        .collect();
    joined(&Vec::from_iter(shares.iter().map(String::as_str)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unknown_price_is_never_zero() {
        let of = |learning, reviewing, known| {
            let parts = [("to learn", learning, 1200), ("to review", reviewing, 3)];
            let parts = parts.map(|(purpose, dollars, calls)| Part {
                purpose,
                dollars,
                calls: Some(calls),
            });
            summary(&parts, known)
        };
        assert_eq!(
            of(Some(2.0), Some(0.5), 2.5),
            "The calls cost $2.50 in all: $2.00 to learn and $0.50 to review."
        );
        assert_eq!(
            of(None, Some(0.5), 0.5),
            "The calls cost at least $0.50 in all: an unknown sum to learn and $0.50 to review."
        );
        assert_eq!(
            of(None, None, 0.0),
            "No prices were recorded. It took 1,203 calls: 1,200 to learn and 3 to review."
        );
    }
}
