//! Useful and wrong comments a case, from the triage of each condition.
//!
//! The intervals resample PRs. They are widened to include the score interval of a Poisson count, so that a count of
//! zero still has an upper bound.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::judge::triage::{self, Triaged};
use crate::metrics::bootstrap;
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::metadata::Failure;
use crate::model::triage::{Kind, TriageScores};
use crate::review::cases::Cases;
use crate::stage::Project;

pub fn by_condition(
    project: &Project,
    cases: &Cases,
    conditions: &[Condition],
    failures: &mut Vec<Failure>,
) -> Result<ByName<TriageScores>> {
    let mut by_condition = ByName::new();
    for condition in conditions {
        if project.config().triage_sample(condition).is_some() {
            let reviews = triage::stored(project, cases, condition, failures)?;
            by_condition.insert(condition.name().to_owned(), score(&reviews));
        }
    }
    Ok(by_condition)
}

#[derive(Default)]
struct PrSums {
    cases: f64,
    useful: f64,
    wrong: f64,
}

fn score(reviews: &[Triaged]) -> TriageScores {
    let mut scores = TriageScores::default();
    let mut by_pr: BTreeMap<&str, PrSums> = BTreeMap::new();
    for review in reviews {
        scores.cases += 1;
        scores.matched += review.n_matched;
        scores.unmatched += review.n_unmatched;
        for sorted in &review.sorted {
            scores.kinds.add(sorted.kind);
        }
        let sums = by_pr.entry(review.case.id.pr()).or_default();
        sums.cases += 1.0;
        sums.useful += review.n_best_matches as f64 + estimated_count(review, Kind::Real);
        sums.wrong += estimated_count(review, Kind::Wrong);
    }
    let per_case = |count: fn(&PrSums) -> f64| {
        let prs: Vec<[f64; 2]> = by_pr.values().map(|pr| [count(pr), pr.cases]).collect();
        bootstrap::count_per_case(&prs)
    };
    TriageScores {
        n_prs: by_pr.len(),
        useful_per_case: per_case(|pr| pr.useful),
        wrong_per_case: per_case(|pr| pr.wrong),
        ..scores
    }
}

/// How many of a review's unmatched comments are of this kind. A sample of them stands for all.
fn estimated_count(review: &Triaged, kind: Kind) -> f64 {
    if review.sorted.is_empty() {
        return 0.0;
    }
    let count = review
        .sorted
        .iter()
        .filter(|sorted| sorted.kind == kind)
        .count();
    (count * review.n_unmatched) as f64 / review.sorted.len() as f64
}
