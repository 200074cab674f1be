//! From each review's marks to the scorecard: means over all cases, their intervals, and the ranks.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{leaderboard, marks};
use crate::cores;
use crate::error::Result;
use crate::metrics::bootstrap;
use crate::model::case::Case;
use crate::model::condition::{Condition, plain_name};
use crate::model::estimate::Estimate;
use crate::model::evaluation::ByName;
use crate::model::imported::DESCRIBED_BY;
use crate::model::judge::Method;
use crate::model::metadata::Metadata;
use crate::model::role::{Role, Scope};
use crate::model::scorecard::{self, Average, Group, Marks, Row, Scorecard};
use crate::review;
use crate::review::context;
use crate::stage::Project;
use crate::workspace::layout::Unit;

/// The setting of reviews from elsewhere that name none.
const UNKNOWN: &str = "unknown";

/// The cases, and their places by PR: the unit that every interval resamples.
struct Sample<'a> {
    cases: &'a [Case],
    prs: Vec<Vec<usize>>,
}

/// `marks` is by condition, and then by case. `None` without a judge that scores whole reviews.
pub fn of(
    project: &Project,
    cases: &[Case],
    conditions: &[Condition],
    marks: &[Vec<Marks>],
) -> Result<Option<Scorecard>> {
    let evaluators: ByName<Method> = marks::evaluators(project)
        .iter()
        .map(|(_, it)| (it.name.clone(), it.method()))
        .collect();
    if evaluators.is_empty() {
        return Ok(None);
    }
    let mut prs = IndexMap::<&str, Vec<usize>>::new();
    cases
        .iter()
        .enumerate()
        .for_each(|(at, case)| prs.entry(case.id.pr()).or_default().push(at));
    let (sample, scoring) = (
        Sample {
            cases,
            prs: prs.into_values().collect(),
        },
        &project.workspace.scoring,
    );
    let first = |is_by_rule| {
        evaluators
            .iter()
            .find(|(_, it)| it.is_by_rule() == is_by_rule)
            .map(|(name, _)| name.clone())
    };
    let card = Scorecard {
        average: scoring.average,
        n_cases: cases.len(),
        n_prs: sample.prs.len(),
        rule_judge: first(true),
        rubric_judge: first(false),
        evaluators,
        rows: Vec::new(),
    };
    let others = scoring
        .by
        .iter()
        .map(String::as_str)
        .filter(|facet| !DESCRIBED_BY.contains(facet));
    let facets: Vec<&str> = DESCRIBED_BY.into_iter().chain(others).collect();
    let columns: Vec<_> = conditions
        .iter()
        .zip(labels(project, conditions)?)
        .zip(marks)
        .collect();
    let mut rows = cores::map(&columns, |((condition, labels), marks)| {
        let scores: Vec<Option<f64>> = marks
            .iter()
            .map(|it| card.score(it, card.average))
            .collect();
        (
            row(
                &card,
                &sample,
                condition,
                labels.clone(),
                marks,
                &scores,
                &facets,
            ),
            scores,
        )
    });
    let score = |row: &Row| row.score.value.unwrap_or(f64::NEG_INFINITY);
    rows.sort_by(|a, b| score(&b.0).total_cmp(&score(&a.0)));
    rank(&sample, &mut rows);
    Ok(Some(Scorecard {
        rows: rows.into_iter().map(|(row, _)| row).collect(),
        ..card
    }))
}

/// The model and the setting of each condition, which together tell it from the others.
pub fn labels(project: &Project, conditions: &[Condition]) -> Result<Vec<[String; 2]>> {
    let own = |it: &Condition| match it.is_imported {
        true => {
            let [model, setting] = project.imported_source(it);
            Ok([
                model.unwrap_or_else(|| it.name().to_owned()),
                setting.unwrap_or_else(|| UNKNOWN.to_owned()),
            ])
        }
        false => made_with(project, it),
    };
    let all = project
        .config()
        .conditions
        .iter()
        .map(|it| Ok((it, own(it)?)))
        .collect::<Result<Vec<_>>>()?;
    // They also name files.
    let spelt = |labels: &[String; 2]| {
        labels
            .each_ref()
            .map(|label| plain_name(label).to_lowercase())
    };
    let unique = |condition: &Condition| {
        let labels = own(condition)?;
        let is_shared = all
            .iter()
            .any(|(it, other)| it.set_up() != condition.set_up() && spelt(other) == spelt(&labels));
        let [model, setting] = labels;
        let trial = &condition.name()[condition.set_up().len()..];
        Ok([
            if is_shared {
                condition.name().to_owned()
            } else {
                model + trial
            },
            setting,
        ])
    };
    conditions.iter().map(unique).collect()
}

/// What its stored reviews were made with, which the config may no longer say.
fn made_with(project: &Project, condition: &Condition) -> Result<[String; 2]> {
    let Some(metadata) = project
        .files
        .json::<Metadata>(&Unit::reviews(condition).metadata)?
    else {
        return Ok([
            project.answerer(&Scope::within(Role::Review, condition.name())),
            condition.context.to_string(),
        ]);
    };
    let param = |name, otherwise: &str| {
        metadata
            .params
            .get(name)
            .and_then(|it| it.as_str())
            .unwrap_or(otherwise)
            .to_owned()
    };
    Ok([
        param(review::ANSWERED_BY, condition.set_up()),
        param(context::PARAM, "none"),
    ])
}

impl Sample<'_> {
    /// Each PR's sum and count of a figure of its cases. A case without it is left out.
    fn sums(&self, figure: impl Fn(usize) -> Option<f64>) -> Vec<[f64; 2]> {
        let sums = self.prs.iter().map(|pr| {
            pr.iter()
                .filter_map(|at| figure(*at))
                .fold([0.0; 2], |[sum, count], figure| [sum + figure, count + 1.0])
        });
        sums.filter(|[_, count]| *count > 0.0).collect()
    }

    /// Over the cases that `is_in` admits. Leaving out a failed judgment would give the missing cases' zeros more than
    /// their share, so the other reviewed cases stand for it. Without any of those, there is no mean.
    fn mean(
        &self,
        marks: &[Marks],
        is_in: impl Fn(usize) -> bool,
        figure: impl Fn(usize) -> Option<f64>,
    ) -> Estimate {
        if (0..marks.len()).all(|at| !is_in(at) || figure(at).is_some()) {
            return bootstrap::mean(&self.sums(|at| is_in(at).then(|| figure(at))?));
        }
        let sums = |at: &usize| match (&marks[*at], figure(*at)) {
            (Marks::Missing, _) => [0.0, 0.0, 0.0, 1.0],
            (_, figure) => [figure.unwrap_or(0.0), f64::from(figure.is_some()), 1.0, 1.0],
        };
        let prs = self.prs.iter().map(|pr| {
            bootstrap::totals(
                &pr.iter()
                    .filter(|at| is_in(**at))
                    .map(sums)
                    .collect::<Vec<_>>(),
            )
        });
        let prs: Vec<[f64; 4]> = prs.filter(|[.., all]| *all > 0.0).collect();
        bootstrap::estimate(&prs, |&[sum, judged, reviewed, all]| match reviewed > 0.0 {
            true => Some(bootstrap::quotient(sum, judged)? * reviewed / all),
            false => Some(0.0),
        })
    }

    fn groups(
        &self,
        facet: &str,
        marks: &[Marks],
        scores: &[Option<f64>],
        has_reviews: bool,
    ) -> ByName<Group> {
        let values = |at: usize| self.cases[at].labels.get(facet).into_iter().flatten();
        let mut all = Vec::from_iter(
            (0..self.cases.len())
                .flat_map(values)
                .collect::<BTreeSet<_>>(),
        );
        all.sort_by_key(|value| {
            ["low", "medium", "high"]
                .iter()
                .position(|level| value.eq_ignore_ascii_case(level))
        });
        let group = |value: &String| {
            let within: Vec<bool> = (0..marks.len())
                .map(|at| values(at).any(|own| own == value))
                .collect();
            let prs = self.sums(|at| within[at].then_some(0.0));
            let (score, n_cases) = (
                self.mean(marks, |at| has_reviews && within[at], |at| scores[at]),
                bootstrap::totals(&prs)[1] as usize,
            );
            (
                value.clone(),
                Group {
                    score,
                    n_cases,
                    n_prs: prs.len(),
                },
            )
        };
        all.into_iter().map(group).collect()
    }
}

fn row(
    card: &Scorecard,
    sample: &Sample,
    condition: &Condition,
    [model, setting]: [String; 2],
    marks: &[Marks],
    scores: &[Option<f64>],
    facets: &[&str],
) -> Row {
    // A condition that has reviewed nothing has no score, and not a score of 0.
    let is_reviewed = |at: usize| !matches!(marks[at], Marks::Missing);
    let has_reviews = (0..marks.len()).any(is_reviewed);
    let mean = |figure: &dyn Fn(usize) -> Option<f64>| sample.mean(marks, |_| has_reviews, figure);
    let evaluators = card
        .evaluators
        .iter()
        .enumerate()
        .map(|(evaluator, (judge, method))| {
            let figure = |part: &str| {
                (
                    part.to_owned(),
                    mean(&|at| marks[at].figure(evaluator, part)),
                )
            };
            (
                judge.clone(),
                scorecard::parts(*method).into_iter().map(figure).collect(),
            )
        });
    let cases = |is: fn(&Marks) -> bool| {
        sample
            .cases
            .iter()
            .zip(marks)
            .filter(|it| is(it.1))
            .map(|it| it.0.id.clone())
            .collect()
    };
    let breakdowns = facets.iter().map(|facet| {
        (
            (*facet).to_owned(),
            sample.groups(facet, marks, scores, has_reviews),
        )
    });
    Row {
        condition: condition.name().to_owned(),
        model,
        setting,
        rank: None,
        rank_range: None,
        score: mean(&|at| scores[at]),
        as_published: mean(&|at| card.score(&marks[at], Average::AsPublished)),
        of_reviewed: sample.mean(marks, is_reviewed, |at| scores[at]),
        evaluators: evaluators.collect(),
        missing_cases: cases(|it| matches!(it, Marks::Missing)),
        failed_cases: cases(
            |it| matches!(it, Marks::Given(marks) if marks.iter().any(Option::is_none)),
        ),
        breakdowns: breakdowns
            .filter(|(_, groups)| !groups.is_empty())
            .collect(),
    }
}

/// Of rows in order, each with its cases' scores.
fn rank(sample: &Sample, rows: &mut [(Row, Vec<Option<f64>>)]) {
    let ranked = rows
        .iter()
        .filter(|(row, _)| row.score.value.is_some())
        .count();
    let ranges = leaderboard::rank_ranges(ranked, |above, below| {
        let prs = sample.sums(|at| Some(rows[above].1[at]? - rows[below].1[at]?));
        (bootstrap::mean(&prs), prs.len())
    });
    for (at, range) in ranges.into_iter().enumerate() {
        rows[at].0.rank = rows
            .iter()
            .position(|it| it.0.score.value == rows[at].0.score.value)
            .map(|first| first + 1);
        rows[at].0.rank_range = Some(range);
    }
}
