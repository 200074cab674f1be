//! Pools the evaluations of several projects, and tests with the projects as strata.

use super::measure::Evaluation;
use super::recall;
use super::sample::GridSample;
use crate::metrics;
use crate::model::evaluation::{ByName, McNemar, Scores};
use crate::model::results::{Results, Stratified};

/// Benchmarks are listed, but only histories are pooled.
pub fn combine(evaluations: &[&Evaluation]) -> Results {
    let mut projects = ByName::new();
    let mut histories = Vec::new();
    for &evaluation in evaluations {
        projects.insert(evaluation.grid.project.clone(), evaluation.metrics.clone());
        if !evaluation.metrics.is_benchmark {
            histories.push(evaluation);
        }
    }
    let pooled = match &histories[..] {
        [only] => only.metrics.scores.clone(),
        _ => pool(&histories),
    };
    let mut stratified = ByName::new();
    for (comparison, pooled_test) in &pooled.mcnemar {
        stratified.insert(
            comparison.clone(),
            stratify(&histories, comparison, pooled_test),
        );
    }
    Results {
        projects,
        pooled,
        stratified,
        judge_check: None,
    }
}

/// Scores the cases of all histories as one sample, under the conditions that all of them have.
fn pool(histories: &[&Evaluation]) -> Scores {
    let mut shared = match histories.first() {
        Some(first) => first.grid.conditions.clone(),
        None => Vec::new(),
    };
    for history in histories {
        shared.retain(|condition| history.grid.conditions.contains(condition));
    }
    let cases = histories
        .iter()
        .flat_map(|history| history.grid.cases_under_first_judge());
    recall::score(&GridSample::new(cases), &shared)
}

fn stratify(histories: &[&Evaluation], comparison: &str, pooled_test: &McNemar) -> Stratified {
    let mut tests: Vec<(&String, &McNemar)> = Vec::new();
    for history in histories {
        // A project with another baseline has no such test.
        if let Some(test) = history.metrics.scores.mcnemar.get(comparison) {
            tests.push((&history.grid.project, test));
        }
    }
    let strata: Vec<(u64, u64)> = tests
        .iter()
        .map(|(_, test)| (test.discordant_b, test.discordant_c))
        .collect();
    let p_values: Vec<f64> = tests.iter().map(|(_, test)| test.p_value).collect();
    let projects = tests.iter().map(|&(project, _)| project.clone());
    Stratified {
        cmh_p_value: metrics::paired_cmh(&strata),
        odds_ratio: pooled_test.odds_ratio,
        homogeneity_p_value: metrics::homogeneity_exact(&strata),
        adjusted_over_projects: projects.zip(metrics::holm(&p_values)).collect(),
    }
}
