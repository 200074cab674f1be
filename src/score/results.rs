//! Pools the evaluations of several projects, and tests with the projects as strata.

use std::borrow::Cow;

use super::evaluate::Evaluation;
use super::scores;
use crate::metrics;
use crate::model::condition::Condition;
use crate::model::evaluation::Scores;
use crate::model::results::{Results, Stratified};

pub fn of(all: &[&Evaluation]) -> Results {
    let evaluations: Vec<&Evaluation> = all
        .iter()
        .copied()
        .filter(|it| !it.metrics.is_benchmark)
        .collect();
    let pooled = match &evaluations[..] {
        [only] => only.metrics.scores.clone(),
        _ => pool(&evaluations),
    };
    let stratified = pooled.mcnemar.iter().map(|(comparison, pooled)| {
        // A project whose own baseline is another has no such test.
        let evaluations = evaluations
            .iter()
            .filter(|it| it.metrics.scores.mcnemar.contains_key(comparison));
        let tests = evaluations
            .clone()
            .map(|evaluation| &evaluation.metrics.scores.mcnemar[comparison]);
        let strata: Vec<(u64, u64)> = tests
            .clone()
            .map(|test| (test.discordant_b, test.discordant_c))
            .collect();
        let adjusted = metrics::holm(&tests.map(|test| test.p_value).collect::<Vec<_>>());
        let stratified = Stratified {
            cmh_p_value: metrics::paired_cmh(&strata),
            odds_ratio: pooled.odds_ratio,
            homogeneity_p_value: metrics::homogeneity_exact(&strata),
            adjusted_over_projects: evaluations
                .map(|evaluation| evaluation.project.clone())
                .zip(adjusted)
                .collect(),
        };
        (comparison.clone(), stratified)
    });
    Results {
        projects: all
            .iter()
            .map(|evaluation| (evaluation.project.clone(), evaluation.metrics.clone()))
            .collect(),
        stratified: stratified.collect(),
        judge_check: None,
        pooled,
    }
}

fn pool(evaluations: &[&Evaluation]) -> Scores {
    let mut shared: Vec<Condition> = evaluations
        .first()
        .map(|first| first.conditions.clone())
        .unwrap_or_default();
    shared.retain(|condition| {
        evaluations
            .iter()
            .all(|it| it.conditions.contains(condition))
    });
    let mut cases = Vec::new();
    for evaluation in evaluations {
        let places: Vec<usize> = shared
            .iter()
            .filter_map(|it| evaluation.conditions.iter().position(|own| own == it))
            .collect();
        let is_as_it_is = evaluation.conditions == shared;
        cases.extend(evaluation.cases.iter().map(|it| {
            if is_as_it_is {
                Cow::Borrowed(it)
            } else {
                Cow::Owned(it.under(&places))
            }
        }));
    }
    scores::score(&shared, &cases.iter().map(Cow::as_ref).collect::<Vec<_>>())
}
