//! From the scores of single reviews to the scorecard: the means over all cases, their intervals, and the ranks.

pub mod labels;

use std::collections::BTreeSet;
use std::slice;

use self::labels::Labels;
use super::basis;
use super::gaps::Lead;
use super::grid::{self, Grid, GridCase};
use super::ranking::{Pair, PairTests};
use super::sample::GridSample;
use crate::cores;
use crate::error::Result;
use crate::metrics::bootstrap;
use crate::metrics::family::{self, Test};
use crate::metrics::permutation::Trials;
use crate::model::basis::{Coverage, Sides};
use crate::model::condition::Condition;
use crate::model::estimate::{Estimate, Inference};
use crate::model::evaluation::ByName;
use crate::model::gap::Gap;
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
        gaps: Vec::new(),
    };
    let mut facets = DESCRIBED_BY.to_vec();
    let chosen = scoring.by.iter().map(String::as_str);
    facets.extend(chosen.filter(|facet| !DESCRIBED_BY.contains(facet)));

    let labelled = labels::label(project, &grid.conditions)?;
    let mut rows = cores::map(&labelled, |(condition, labels)| {
        let reviewer = Reviewer::new(&card, &sample, condition);
        let row = reviewer.unranked_row(grid, labels, &facets);
        (reviewer, row)
    });
    let score = |row: &Row| row.score.value.unwrap_or(f64::NEG_INFINITY);
    rows.sort_by(|(_, a), (_, b)| score(b).total_cmp(&score(a)));
    let (reviewers, mut rows): (Vec<Reviewer>, Vec<Row>) = rows.into_iter().unzip();
    let config = project.config();
    let n_unshown = config.conditions.len().saturating_sub(rows.len());
    let gaps = rank(&mut rows, &reviewers, n_unshown, config.recipe.into());
    Ok(Some(Scorecard { rows, gaps, ..card }))
}

/// Gives the sorted rows their ranks, and returns the gaps between neighbours.
fn rank(
    rows: &mut [Row],
    reviewers: &[Reviewer],
    n_unshown: usize,
    inference: Inference,
) -> Vec<Gap> {
    let scores: Vec<f64> = rows.iter().filter_map(|row| row.score.value).collect();
    let lead = |pair: Pair| reviewers[pair.above].lead_over(&reviewers[pair.below]);
    let all_pairs = PairTests::new(scores.len(), n_unshown, |pair| {
        reviewers[pair.above].test_against(&reviewers[pair.below])
    });
    for (row, rank) in rows
        .iter_mut()
        .zip(all_pairs.rank(&scores, inference, lead))
    {
        row.rank = Some(rank.rank);
        row.rank_range = Some((rank.best, rank.worst));
    }
    // Recipe 1 stores no conclusion of a scorecard, so it has no older rule to keep.
    let decisions = family::decide(
        all_pairs.between_neighbours(),
        &all_pairs.other_p_values(),
        Inference::Corrected,
    );
    let neighbours = Pair::neighbours(scores.len());
    cores::each(neighbours.len(), |index| {
        let mut lead = lead(neighbours[index]);
        // An interval without width would say that the two are the same.
        let n_cases = lead.coverage.compared_cases as f64;
        lead.difference = lead.difference.with_least_width(n_cases);
        lead.into_gap(&decisions[index])
    })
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

    /// This reviewer's score of the case and the other's. It is `None` if a judge failed on either review.
    fn paired_scores(&self, other: &Reviewer, case: GridCase) -> Option<[f64; 2]> {
        Some([
            self.score(case.review_scores(self.condition))?,
            self.score(case.review_scores(other.condition))?,
        ])
    }

    fn test_against(&self, other: &Reviewer) -> Test {
        let sums = self
            .sample
            .case_sums(|case| self.paired_scores(other, case));
        let prs: Vec<Trials<f64>> = sums
            .iter()
            .map(|&[own, others]| Trials {
                baseline: vec![others],
                other: vec![own],
            })
            .collect();
        Test::from_scores(&prs)
    }

    fn lead_over(&self, other: &Reviewer) -> Lead {
        let prs = self.sample.case_sums(|case| {
            let [own, others] = self.paired_scores(other, case)?;
            Some([own - others, 1.0])
        });
        let compared: Vec<[f64; 2]> = self
            .sample
            .cases()
            .filter_map(|case| self.paired_scores(other, case))
            .collect();
        let [own, others] =
            bootstrap::totals(&compared).map(|sum| bootstrap::quotient(sum, compared.len() as f64));
        let reviewed_by_both = basis::coverage(
            self.sample.cases(),
            slice::from_ref(other.condition),
            slice::from_ref(self.condition),
        );
        Lead {
            condition: self.condition.name().to_owned(),
            other: other.condition.name().to_owned(),
            figures: Sides {
                condition: own,
                baseline: others,
            },
            difference: bootstrap::mean(&prs),
            n_prs: prs.len(),
            is_recall: false,
            // A case without a review scores 0, so only a judge's failure leaves one out.
            coverage: Coverage {
                compared_cases: compared.len(),
                failed_cases: self.sample.cases().count() - compared.len(),
                not_run_cases: 0,
                ..reviewed_by_both
            },
        }
    }
}
