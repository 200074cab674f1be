//! Checks the results against the config's `expect:`.

use serde::Serialize;

use crate::config::{Config, Expectation};
use crate::model::comment_budget::{CommentBudget, within};
use crate::model::disclosure::plain_line;
use crate::model::evaluation::{Comparison, Counts, Metrics, Scores};
use crate::model::metadata::Failure;
use crate::model::results::{POOLED, Results};
use crate::model::role::Role;
use crate::model::slot::Slot;
use crate::score::grid::Grid;
use crate::score::measure::Evaluation;
use crate::view::conclusions;

#[derive(Debug, Default)]
pub struct Checked {
    /// A sentence for each expectation that is not met.
    pub unmet: Vec<String>,
    /// The expectations that have a name and are met.
    pub claims: Vec<Claim>,
}

#[derive(Debug, Serialize)]
pub struct Claim {
    pub name: String,
    pub project: String,
    pub condition: String,
    /// What was checked under that name.
    pub statement: String,
}

/// Checks the expectations of the named projects, or else of all.
pub fn check(
    config: &Config,
    evaluations: &[Evaluation],
    results: &Results,
    named: &[String],
) -> Checked {
    let mut checked = Checked::default();
    for (project, expected) in &config.expect {
        if !named.is_empty() && !named.contains(project) {
            continue;
        }
        let evaluation = evaluations
            .iter()
            .find(|evaluation| evaluation.grid.project == *project);
        let scores = match project.as_str() {
            POOLED => Some(&results.pooled),
            _ => results.projects.get(project).map(|metrics| &metrics.scores),
        };
        for (condition, expectation) in expected {
            let mut problems = match evaluation {
                Some(evaluation) => problems(evaluation, condition, expectation),
                None if project == POOLED => problems_in_pool(results, condition, expectation),
                None => vec!["the project has no data".to_owned()],
            };
            let mut comparisons = scores.iter().flat_map(|scores| scores.comparisons.values());
            let comparison = comparisons.find(|it| it.condition == *condition);
            problems.extend(conclusion_problem(comparison, expectation));
            let name = expectation.name.as_deref().map(plain_line);
            let subject = match &name {
                Some(name) => format!("{project}/{condition} ({name})"),
                None => format!("{project}/{condition}"),
            };
            for problem in &problems {
                checked.unmet.push(format!("{subject}: {problem}"));
            }
            if let Some(name) = name
                && problems.is_empty()
            {
                checked.claims.push(Claim {
                    name,
                    project: project.clone(),
                    condition: condition.clone(),
                    statement: statement(expectation, comparison, config.comment_budget),
                });
            }
        }
    }
    checked
}

fn statement(
    expectation: &Expectation,
    comparison: Option<&Comparison>,
    budget: Option<CommentBudget>,
) -> String {
    let mut parts = Vec::new();
    if let (Some(_), Some(comparison)) = (expectation.conclusion, comparison) {
        let word = conclusions::word(comparison);
        parts.push(format!(
            "against {} has the conclusion \"{word}\"",
            comparison.baseline
        ));
    }
    if let Some(bound) = &expectation.recall {
        parts.push(within(&format!("has a recall of {bound}"), budget));
    }
    if let Some(most) = expectation.max_comments_per_case {
        let noun = if most == 1.0 { "comment" } else { "comments" };
        parts.push(format!("makes at most {most} {noun} a case"));
    }
    if !expectation.catches.is_empty() {
        let catches = format!("catches {}", expectation.catches.join(", "));
        parts.push(within(&catches, budget));
    }
    parts.join(", and ")
}

fn problems(evaluation: &Evaluation, condition: &str, expectation: &Expectation) -> Vec<String> {
    let Evaluation { metrics, grid, .. } = evaluation;
    // Missing cases shrink the denominator, so they could carry a rate past its bound.
    let incomplete = why_incomplete(metrics, condition);
    let mut problems = Vec::new();
    problems.extend(recall_problem(
        &metrics.scores,
        condition,
        expectation,
        incomplete.as_deref(),
    ));
    if let Some(most) = expectation.max_comments_per_case {
        // The author gets every comment, so those beyond the budget count here.
        let per_case = match metrics.scores.recall_curve.get(condition) {
            Some(curve) => curve.comments_per_case,
            None => metrics.scores.estimates[condition].comments_per_case.value,
        };
        let excess = match per_case {
            None => Some("there is no case".to_owned()),
            Some(mean) if mean <= most => None,
            Some(mean) => Some(format!("there are {mean:.2}")),
        };
        if let Some(why) = incomplete.or(excess) {
            problems.push(format!(
                "there must be at most {most} comments a case, but {why}"
            ));
        }
    }
    for name in &expectation.catches {
        if let Some(why) = why_not_caught(grid, condition, name) {
            let caught = within("caught", grid.budget);
            problems.push(format!("{name} must be {caught}, but {why}"));
        }
    }
    problems
}

fn problems_in_pool(results: &Results, condition: &str, expectation: &Expectation) -> Vec<String> {
    if !expectation.catches.is_empty() || expectation.max_comments_per_case.is_some() {
        return vec!["only `recall` and `conclusion` can be expected of the pool".to_owned()];
    }
    if !results.pooled.counts.contains_key(condition) {
        return vec!["the projects are not pooled under it".to_owned()];
    }
    let incomplete = results
        .histories()
        .find_map(|(_, metrics)| why_incomplete(metrics, condition));
    Vec::from_iter(recall_problem(
        &results.pooled,
        condition,
        expectation,
        incomplete.as_deref(),
    ))
}

/// `incomplete` says why its figures do not cover every case, if they do not.
fn recall_problem(
    scores: &Scores,
    condition: &str,
    expectation: &Expectation,
    incomplete: Option<&str>,
) -> Option<String> {
    let bound = expectation.recall.as_ref()?;
    let Counts { matches, total, .. } = scores.counts[condition];
    let recall = within("recall", scores.budget);
    match incomplete {
        Some(why) if bound.is_minimum() => Some(format!("{recall} must be {bound}, but {why}")),
        _ if bound.is_met_by(matches, total) => None,
        _ => Some(format!(
            "{recall} must be {bound}, but it is {matches}/{total}"
        )),
    }
}

fn conclusion_problem(
    comparison: Option<&Comparison>,
    expectation: &Expectation,
) -> Option<String> {
    let expected = expectation.conclusion?;
    let why = match comparison.map(|comparison| comparison.evidence.conclusion) {
        Some(found) if found == expected => return None,
        Some(found) => format!("it is \"{found}\""),
        None => "it is compared with no baseline".to_owned(),
    };
    Some(format!("the conclusion must be \"{expected}\", but {why}"))
}

/// It is `None` if the condition's figures cover every case.
fn why_incomplete(metrics: &Metrics, condition: &str) -> Option<String> {
    let counts = &metrics.scores.counts[condition];
    let failed_prs = metrics
        .failures
        .iter()
        .filter(|failure| is_of_a_pr(failure))
        .count();
    if counts.failed_cases > 0 {
        Some(format!("{} of its cases failed", counts.failed_cases))
    } else if failed_prs > 0 {
        Some(format!("{failed_prs} of the project's PRs failed"))
    } else if counts.not_run_cases == 0 {
        None
    } else if counts.cases == 0 {
        Some("the first judge has not judged it".to_owned())
    } else {
        Some(format!(
            "it was not run on {} of the cases",
            counts.not_run_cases
        ))
    }
}

/// Whether a PR failed before it could become a case.
fn is_of_a_pr(failure: &Failure) -> bool {
    Slot::parse(&failure.slot)
        .is_some_and(|slot| matches!(slot.scope.role, Role::Filter | Role::Label))
}

/// It is `None` if the condition caught the reference comment of this name.
fn why_not_caught(grid: &Grid, condition: &str, name: &str) -> Option<&'static str> {
    let condition = grid
        .conditions
        .iter()
        .find(|known| known.name() == condition)
        .expect("the config names only its own conditions");
    let reference = grid
        .references()
        .find(|reference| reference.case.case.id.reference(reference.index) == name);
    let Some(reference) = reference else {
        return Some(
            "there is no such reference comment; a name looks like pr_12/rev_840d9ffe/idx_0",
        );
    };
    match reference.is_caught(condition) {
        Some(true) => None,
        Some(false) if reference.is_caught_at_all(condition) == Some(true) => {
            Some("only a later comment catches it")
        }
        Some(false) => Some("it is missed"),
        None => Some("its case failed"),
    }
}
