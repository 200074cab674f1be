//! Puts the evaluations of projects together as results: side by side, pooled, and with the projects as strata.

use super::grid::Grid;
use super::measure::Evaluation;
use super::sample::GridSample;
use super::{comparisons, judge_check, recall};
use crate::error::Result;
use crate::model::basis::FailedValidation;
use crate::model::estimate::Inference;
use crate::model::evaluation::{ByName, McNemar, Metrics, Scores};
use crate::model::judge::JudgeIdentity;
use crate::model::results::{Results, Stratified};
use crate::stage::Project;
use crate::{judge, metrics};

/// The results as every command shows them, with the check of the judge. `evaluations` are of some of the `projects`.
pub fn conclude(projects: &[Project], evaluations: &[Evaluation]) -> Result<Results> {
    let evaluations: Vec<&Evaluation> = evaluations.iter().collect();
    let mut results = assemble(&evaluations, Evaluation::shown_metrics);
    results.judge_check = judge::validation::agreement(projects)?;

    let grids: Vec<&Grid> = evaluations
        .iter()
        .map(|evaluation| &evaluation.grid)
        .collect();
    let failures = judge_check::failures(projects, &grids)?;
    for grid in grids {
        if let Some(failure) = failures.get(&grid.project) {
            note_failed_judge(
                &mut results.projects[&grid.project],
                &grid.first_judge,
                failure,
            );
        }
    }
    let of_the_pool = results.histories().find_map(|(name, _)| failures.get(name));
    if let Some(failure) = of_the_pool {
        for comparison in results.pooled.comparisons.values_mut() {
            judge_check::note(&mut comparison.basis, failure);
        }
    }
    Ok(results)
}

/// Recipe 1's results have no curves without a budget. This gives its histories theirs, for a report.
pub fn add_curves(results: &mut Results, evaluations: &[Evaluation]) {
    let mut grids = Vec::new();
    for Evaluation { metrics, grid, .. } in evaluations {
        if !metrics.is_benchmark && metrics.scores.recall_curve.is_empty() {
            let sample = GridSample::new(grid.cases_under_first_judge());
            results.projects[&grid.project].scores.recall_curve =
                recall::curves(&sample, &grid.conditions);
            grids.push(grid);
        }
    }
    if results.has_pool() && !grids.is_empty() {
        let sample = GridSample::new(grids.iter().flat_map(|grid| grid.cases_under_first_judge()));
        results.pooled.recall_curve =
            recall::curves(&sample, &comparisons::shared_conditions(&grids));
    }
}

/// The results as a stored `comparison.md` shows them. That of recipe 1 keeps its first form, without any basis.
pub fn combine(evaluations: &[&Evaluation]) -> Results {
    assemble(evaluations, |evaluation| {
        match evaluation.metrics.inference {
            Inference::Uncorrected => evaluation.metrics.clone(),
            Inference::Corrected => evaluation.shown_metrics(),
        }
    })
}

/// Only the first judge is validated, so the conclusions of the others get no note.
fn note_failed_judge(metrics: &mut Metrics, judge: &str, failure: &FailedValidation) {
    for comparison in metrics.scores.comparisons.values_mut() {
        judge_check::note(&mut comparison.basis, failure);
    }
    let mut gaps = Vec::new();
    if let Some(leaderboard) = metrics.leaderboards.get_mut(judge) {
        gaps.extend(&mut leaderboard.gaps);
    }
    if let Some(scorecard) = &mut metrics.scorecard
        && scorecard.rule_judge.as_deref() == Some(judge)
    {
        gaps.extend(&mut scorecard.gaps);
    }
    for gap in gaps {
        judge_check::note(&mut gap.basis, failure);
    }
}

/// Benchmarks are listed, but only histories are pooled, and only if they have the same judge.
fn assemble(evaluations: &[&Evaluation], metrics_of: fn(&Evaluation) -> Metrics) -> Results {
    let mut projects = ByName::new();
    let mut histories = Vec::new();
    for &evaluation in evaluations {
        projects.insert(evaluation.grid.project.clone(), metrics_of(evaluation));
        if !evaluation.metrics.is_benchmark {
            histories.push(evaluation);
        }
    }
    let mut results = Results {
        projects,
        pooled: Scores::default(),
        different_judges: different_judges(&histories),
        pooled_across_judges: None,
        stratified: ByName::new(),
        misses: ByName::new(),
        acted_on: ByName::new(),
        judge_check: None,
    };
    let inference = results.inference();
    if let [only] = histories[..] {
        results.pooled = results.projects[&only.grid.project].scores.clone();
    } else if results.different_judges.is_empty() {
        results.pooled = pool(&histories, inference);
    } else if inference == Inference::Uncorrected {
        results.pooled_across_judges = Some(pool(&histories, inference));
    }
    for (comparison, pooled_test) in &results.pooled.mcnemar {
        let stratified = stratify(&histories, comparison, pooled_test);
        results.stratified.insert(comparison.clone(), stratified);
    }
    results
}

/// Each history's judge, for the first shared condition whose judges differ. It is empty if there is none.
fn different_judges(histories: &[&Evaluation]) -> ByName<JudgeIdentity> {
    let grids: Vec<&Grid> = histories.iter().map(|history| &history.grid).collect();
    for condition in comparisons::shared_conditions(&grids) {
        let judges: ByName<JudgeIdentity> = grids
            .iter()
            .filter_map(|grid| Some((grid.project.clone(), grid.judged_by(&condition)?.clone())))
            .collect();
        if judges.values().any(|judge| *judge != judges[0]) {
            return judges;
        }
    }
    ByName::new()
}

/// Scores the cases of all histories as one sample, under the conditions that all of them have.
fn pool(histories: &[&Evaluation], inference: Inference) -> Scores {
    let grids: Vec<&Grid> = histories.iter().map(|history| &history.grid).collect();
    let whole_grids: Vec<&Grid> = histories
        .iter()
        .map(|history| history.whole_grid())
        .collect();
    let sample = GridSample::new(grids.iter().flat_map(|grid| grid.cases_under_first_judge()));
    recall::score(
        &sample,
        &comparisons::shared_conditions(&grids),
        &whole_grids,
        inference,
    )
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
