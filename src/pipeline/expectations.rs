//! Holds the results against `expect:`.

use crate::config::{Config, Expectation};
use crate::model::metadata::Failure;
use crate::model::role::{Role, Scope};
use crate::score::evaluate::Evaluation;

/// A sentence for each expectation that is not met, in the named projects or else in all.
pub fn unmet(config: &Config, evaluations: &[Evaluation], named: &[String]) -> Vec<String> {
    let mut unmet = Vec::new();
    for (project, expected) in config
        .expect
        .iter()
        .filter(|(project, _)| named.is_empty() || named.contains(project))
    {
        for (condition, expectation) in expected {
            let problems = match evaluations.iter().find(|it| it.project == *project) {
                Some(evaluation) => problems(evaluation, condition, expectation),
                None => vec!["the project has no data".to_owned()],
            };
            unmet.extend(
                problems
                    .iter()
                    .map(|problem| format!("{project}/{condition}: {problem}")),
            );
        }
    }
    unmet
}

fn problems(evaluation: &Evaluation, condition: &str, expectation: &Expectation) -> Vec<String> {
    let (metrics, mut problems) = (&evaluation.metrics, Vec::new());
    let (at, _, counts) = metrics
        .scores
        .counts
        .get_full(condition)
        .expect("the config names only its own conditions");
    let is_of_a_pr = |failure: &&Failure| {
        Scope::of_slot(&failure.slot).is_some_and(|(_, scope)| scope.role <= Role::Label)
    };
    // Failures shrink the denominator, so they could carry a rate past its bound.
    let gap = match (
        counts.failed_cases,
        metrics.failures.iter().filter(is_of_a_pr).count(),
    ) {
        (0, 0) if counts.cases == 0 && counts.not_run_cases > 0 => {
            Some("the first judge has not judged it".to_owned())
        }
        (0, 0) if counts.not_run_cases > 0 => Some(format!(
            "it was not run on {} of the cases",
            counts.not_run_cases
        )),
        (0, 0) => None,
        (0, prs) => Some(format!("{prs} of the project's PRs failed")),
        (cases, _) => Some(format!("{cases} of its cases failed")),
    };
    if let Some(bound) = &expectation.recall {
        let is_met = bound.is_met_by(counts.matches, counts.total);
        let found = gap
            .clone()
            .filter(|_| bound.is_minimum())
            .or((!is_met).then(|| format!("it is {}/{}", counts.matches, counts.total)));
        problems.extend(found.map(|found| format!("recall must be {bound}, but {found}")));
    }
    if let Some(most) = expectation.max_comments_per_case {
        let found = match metrics.scores.estimates[condition].comments_per_case.value {
            None => Some("there is no case".to_owned()),
            Some(mean) if mean <= most => None,
            Some(mean) => Some(format!("there are {mean:.2}")),
        };
        problems.extend(
            gap.or(found)
                .map(|found| format!("there must be at most {most} comments a case, but {found}")),
        );
    }
    for name in &expectation.catches {
        let mut all = evaluation.cases.iter().flat_map(|it| {
            it.references
                .iter()
                .enumerate()
                .map(move |(index, reference)| (it.case.id.reference(index), reference))
        });
        let found = match all
            .find(|(known, _)| known == name)
            .map(|(_, reference)| reference.is_caught(at))
        {
            Some(Some(true)) => continue,
            Some(Some(false)) => "it is missed",
            Some(None) => "its case failed",
            None => {
                "there is no such reference comment; a name looks like pr_12/rev_840d9ffe/idx_0"
            }
        };
        problems.push(format!("{name} must be caught, but {found}"));
    }
    problems
}
