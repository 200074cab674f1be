//! From the scores of single reviews to the scorecard: the means over all cases, their intervals, and the ranks.

pub mod labels;

use std::collections::BTreeSet;

use self::labels::Labels;
use super::grid::{self, Grid, GridCase};
use super::ranking::{self, Lead};
use super::sample::GridSample;
use crate::cores;
use crate::error::Result;
use crate::metrics::bootstrap;
use crate::model::condition::Condition;
use crate::model::estimate::Estimate;
use crate::model::evaluation::ByName;
use crate::model::imported::DESCRIBED_BY;
use crate::model::judge::Method;
use crate::model::scorecard::{self, Average, Group, ReviewScores, Row, Scorecard};
use crate::stage::Project;

/// A facet with these values shows them in this order.
const LEVELS: [&str; 3] = ["low", "medium", "high"];

/// It is `None` if no judge of the project scores whole reviews.
pub fn measure(project: &Project, grid: &Grid) -> Result<Option<Scorecard>> {
    let evaluators: ByName<Method> = grid::evaluators(project)
        .iter()
        .map(|judge| (judge.name.clone(), judge.method()))
        .collect();
    if evaluators.is_empty() {
        return Ok(None);
    }
    let scoring = &project.workspace.scoring;
    let sample = GridSample::new(grid.cases_under_first_judge());
    let first_evaluator = |is_wanted: fn(Method) -> bool| {
        let (name, _) = evaluators.iter().find(|(_, method)| is_wanted(**method))?;
        Some(name.clone())
    };
    let card = Scorecard {
        average: scoring.average,
        n_cases: sample.cases().count(),
        n_prs: sample.n_prs(),
        rule_judge: first_evaluator(Method::gives_rule_score),
        rubric_judge: first_evaluator(Method::gives_rubric_score),
        evaluators,
        rows: Vec::new(),
    };
    let mut facets = DESCRIBED_BY.to_vec();
    let chosen = scoring.by.iter().map(String::as_str);
    facets.extend(chosen.filter(|facet| !DESCRIBED_BY.contains(facet)));

    let labelled = labels::label(project, &grid.conditions)?;
    let rows = cores::map(&labelled, |(condition, labels)| {
        let reviewer = Reviewer::new(&card, &sample, condition);
        let row = reviewer.unranked_row(grid, labels, &facets);
        (reviewer, row)
    });
    let rows = rank(rows);
    Ok(Some(Scorecard { rows, ..card }))
}

fn rank(mut rows: Vec<(Reviewer, Row)>) -> Vec<Row> {
    let score = |row: &Row| row.score.value.unwrap_or(f64::NEG_INFINITY);
    rows.sort_by(|(_, a), (_, b)| score(b).total_cmp(&score(a)));
    let ranks = ranking::rank(
        &rows,
        |(_, row)| row.score.value,
        |(above, _), (below, _)| above.lead_over(below),
    );
    let mut rows: Vec<Row> = rows.into_iter().map(|(_, row)| row).collect();
    for (row, rank) in rows.iter_mut().zip(ranks) {
        row.rank = Some(rank.rank);
        row.rank_range = Some((rank.best, rank.worst));
    }
    rows
}

/// One condition, with all that its row is computed from.
struct Reviewer<'a> {
    card: &'a Scorecard,
    sample: &'a GridSample<'a>,
    condition: &'a Condition,
    has_reviews: bool,
}

impl<'a> Reviewer<'a> {
    fn new(card: &'a Scorecard, sample: &'a GridSample<'a>, condition: &'a Condition) -> Self {
        let has_reviews = sample
            .cases()
            .any(|case| !case.review_scores(condition).is_missing());
        Self {
            card,
            sample,
            condition,
            has_reviews,
        }
    }

    fn unranked_row(&self, grid: &Grid, labels: &Labels, facets: &[&str]) -> Row {
        let mut missing_cases = Vec::new();
        let mut failed_cases = Vec::new();
        for case in grid.cases_under_first_judge() {
            let scores = case.review_scores(self.condition);
            if scores.is_missing() {
                missing_cases.push(case.case.id.clone());
            } else if scores.has_failed_judge() {
                failed_cases.push(case.case.id.clone());
            }
        }
        let mut breakdowns = ByName::new();
        for facet in facets {
            let groups = self.groups(facet);
            if !groups.is_empty() {
                breakdowns.insert((*facet).to_owned(), groups);
            }
        }
        let is_reviewed = |case: GridCase| !case.review_scores(self.condition).is_missing();
        Row {
            condition: self.condition.name().to_owned(),
            model: labels.model.clone(),
            setting: labels.setting.clone(),
            rank: None,
            rank_range: None,
            score: self.mean(|_| true, |scores| self.score(scores)),
            as_published: self.mean(
                |_| true,
                |scores| self.card.score(scores, Average::AsPublished),
            ),
            of_reviewed: self.mean(is_reviewed, |scores| self.score(scores)),
            evaluators: self.by_evaluator(),
            missing_cases,
            failed_cases,
            breakdowns,
        }
    }

    fn score(&self, scores: &ReviewScores) -> Option<f64> {
        self.card.score(scores, self.card.average)
    }

    /// The mean of a figure over the cases that `is_included` admits.
    fn mean(
        &self,
        is_included: impl Fn(GridCase) -> bool,
        figure: impl Fn(&ReviewScores) -> Option<f64>,
    ) -> Estimate {
        // A condition that has reviewed nothing has no score, rather than a score of 0.
        if !self.has_reviews {
            return Estimate::default();
        }
        let included =
            |case: GridCase<'a>| is_included(case).then(|| case.review_scores(self.condition));
        let mut all_scores = self.sample.cases().filter_map(included);
        if all_scores.all(|scores| figure(scores).is_some()) {
            let prs = self
                .sample
                .case_sums(|case| Some([figure(included(case)?)?, 1.0]));
            return bootstrap::mean(&prs);
        }

        // A judge has failed on some review. Leaving that case out would give too much weight to the zeros of the
        // cases without a review. So it counts with the mean of the reviews that were judged.
        let prs = self.sample.case_sums(|case| {
            let scores = included(case)?;
            if scores.is_missing() {
                return Some([0.0, 0.0, 0.0, 1.0]);
            }
            let figure = figure(scores);
            Some([figure.unwrap_or(0.0), f64::from(figure.is_some()), 1.0, 1.0])
        });
        bootstrap::estimate(&prs, |&[sum, n_judged, n_reviewed, n_cases]| {
            if n_reviewed > 0.0 {
                Some(bootstrap::quotient(sum, n_judged)? * n_reviewed / n_cases)
            } else {
                Some(0.0)
            }
        })
    }

    /// For each judge, the mean of its score and of each part of that.
    fn by_evaluator(&self) -> ByName<ByName<Estimate>> {
        let mut by_evaluator = ByName::new();
        for (evaluator, (judge, method)) in self.card.evaluators.iter().enumerate() {
            let mut means = ByName::new();
            for part in scorecard::parts(*method) {
                let mean = self.mean(|_| true, |scores| scores.figure(evaluator, part));
                means.insert(part.to_owned(), mean);
            }
            by_evaluator.insert(judge.clone(), means);
        }
        by_evaluator
    }

    /// The score for each value of a facet, such as each difficulty.
    fn groups(&self, facet: &str) -> ByName<Group> {
        let values: BTreeSet<&String> = self
            .sample
            .cases()
            .filter_map(|case| case.case.labels().get(facet))
            .flatten()
            .collect();
        let mut values = Vec::from_iter(values);
        values.sort_by_key(|value| {
            LEVELS
                .iter()
                .position(|level| value.eq_ignore_ascii_case(level))
        });

        let mut groups = ByName::new();
        for value in values {
            let has_value = |case: GridCase| {
                let own = case.case.labels().get(facet);
                own.is_some_and(|own| own.contains(value))
            };
            let members = GridSample::new(self.sample.cases().filter(|case| has_value(*case)));
            let group = Group {
                score: self.mean(has_value, |scores| self.score(scores)),
                n_cases: members.cases().count(),
                n_prs: members.n_prs(),
            };
            groups.insert(value.clone(), group);
        }
        groups
    }

    fn lead_over(&self, other: &Reviewer) -> Lead {
        let prs = self.sample.case_sums(|case| {
            let own_score = self.score(case.review_scores(self.condition))?;
            let other_score = self.score(case.review_scores(other.condition))?;
            Some([own_score - other_score, 1.0])
        });
        Lead {
            difference: bootstrap::mean(&prs),
            n_prs: prs.len(),
        }
    }
}
