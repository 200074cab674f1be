//! Computes all the metrics of one project, from the files of the stages before. It writes nothing.

use super::grid::Grid;
use super::leaderboard::Lacking;
use super::sample::GridSample;
use super::{bots, control, costs, leaderboard, recall, rule_counts, rule_use, scorecard, triage};
use crate::backend::reply::ClaudeResult;
use crate::error::Result;
use crate::judge::scripts;
use crate::model::case::CaseId;
use crate::model::condition::{self, Condition};
use crate::model::estimate::Inference;
use crate::model::evaluation::{ByName, Comparison, Metrics, StepSpend};
use crate::model::finding_scope::OutOfScope;
use crate::model::leaderboard::{JudgeAgreement, Leaderboard};
use crate::model::metadata::{Failure, Metadata, entries};
use crate::model::recipe::Recipe;
use crate::model::scorecard::Scorecard;
use crate::review::cases::Cases;
use crate::stage::Project;
use crate::workspace::files::Origin;
use crate::workspace::layout::Unit;

/// A project's metrics, with the grid that they were computed from.
#[derive(Debug)]
pub struct Evaluation {
    /// As they are stored.
    pub metrics: Metrics,
    pub grid: Grid,
    /// The verdicts of every condition of the project, if `grid` has only some.
    whole_grid: Option<Grid>,
    conclusions: Conclusions,
}

/// The parts of the metrics that hold conclusions, as they are shown: each with its basis, and fairly ranked.
#[derive(Debug)]
struct Conclusions {
    comparisons: ByName<Comparison>,
    leaderboards: ByName<Leaderboard>,
    judge_agreement: Vec<JudgeAgreement>,
    scorecard: Option<Scorecard>,
}

impl Evaluation {
    pub fn shown_metrics(&self) -> Metrics {
        let mut metrics = self.metrics.clone();
        metrics.scores.comparisons = self.conclusions.comparisons.clone();
        metrics.leaderboards = self.conclusions.leaderboards.clone();
        metrics.judge_agreement = self.conclusions.judge_agreement.clone();
        metrics.scorecard = self.conclusions.scorecard.clone();
        metrics
    }

    pub(super) fn whole_grid(&self) -> &Grid {
        self.whole_grid.as_ref().unwrap_or(&self.grid)
    }
}

pub fn measure(project: &Project, cases: &Cases, conditions: &[Condition]) -> Result<Evaluation> {
    let EarlierStages {
        mut failures,
        adopted,
    } = earlier_stages(project, conditions)?;
    let mut grid = Grid::load(project, cases, conditions, &mut failures)?;
    grid.load_later_judges(project, &mut failures)?;
    let leaderboards = leaderboard::by_judge(project, &grid, Lacking::AsIfSilent)?;
    grid.load_review_scores(project, &mut failures)?;
    let triage = triage::by_condition(project, cases, conditions, &mut failures)?;

    let steps = costs::by_step(project, conditions, ClaudeResult::tokens)?;
    let all_steps = StepSpend::joined(steps.values());
    let has_every_condition = conditions == project.config().conditions;
    let whole_grid = (!has_every_condition).then(|| Grid::load_every_condition(project, cases));
    let inference = project.config().recipe.into();
    let sample = GridSample::new(grid.cases_under_first_judge());
    let mut metrics = Metrics {
        scores: recall::score(
            &sample,
            conditions,
            &[whole_grid.as_ref().unwrap_or(&grid)],
            inference,
        ),
        inference,
        is_benchmark: project.is_benchmark(),
        judge_agreement: leaderboard::judge_agreement(&grid, &leaderboards),
        leaderboards,
        scorecard: scorecard::measure(project, &grid)?,
        triage,
        cut_cases: cut_cases(project, conditions)?,
        bots: bots::coverage(project, &grid),
        out_of_scope: out_of_scope(project, conditions)?,
        script_warnings: match project.config().recipe {
            Recipe::One => Vec::new(),
            _ => scripts::warnings(project.config(), &cases.all),
        },
        rules: rule_counts::by_snapshot(project, &condition::snapshots(conditions))?,
        rule_use: rule_use::by_condition(project, &grid)?,
        costs: costs::dollars(&steps, &all_steps),
        known_cost_usd: all_steps.known_cost(),
        tokens: costs::tokens(&steps, &all_steps),
        failures,
        adopted,
        excluded: project.exclusions().reasons().clone(),
    };
    control::qualify_gaps(&mut metrics, &grid);
    let conclusions = Conclusions {
        comparisons: metrics.scores.comparisons.clone(),
        leaderboards: metrics.leaderboards.clone(),
        judge_agreement: metrics.judge_agreement.clone(),
        scorecard: metrics.scorecard.clone(),
    };
    if inference == Inference::Uncorrected {
        rank_as_recipe_1(&mut metrics, project, &grid)?;
    }
    remove_bases(&mut metrics);
    Ok(Evaluation {
        metrics,
        grid,
        whole_grid,
        conclusions,
    })
}

/// Recipe 1 stores each row's rank by its own cases, and no gaps of a scorecard.
fn rank_as_recipe_1(metrics: &mut Metrics, project: &Project, grid: &Grid) -> Result<()> {
    let mut rows = metrics.leaderboards.values().flat_map(|board| &board.rows);
    if rows.any(|row| row.score_if_silent().is_some()) {
        metrics.leaderboards = leaderboard::by_judge(project, grid, Lacking::ByOwnCases)?;
        metrics.judge_agreement = leaderboard::judge_agreement(grid, &metrics.leaderboards);
    }
    if let Some(scorecard) = &mut metrics.scorecard {
        scorecard.gaps.clear();
    }
    Ok(())
}

/// A basis can change with the judge's validation, which is no input of the evaluation. So none is stored.
fn remove_bases(metrics: &mut Metrics) {
    for comparison in metrics.scores.comparisons.values_mut() {
        comparison.basis = None;
    }
    let of_leaderboards = metrics
        .leaderboards
        .values_mut()
        .flat_map(|board| &mut board.gaps);
    let of_scorecard = metrics.scorecard.iter_mut().flat_map(|card| &mut card.gaps);
    for gap in of_leaderboards.chain(of_scorecard) {
        gap.basis = None;
    }
}

/// What the earlier stages say of themselves.
struct EarlierStages {
    /// The failures that were recorded by the stages that ran here.
    failures: Vec<Failure>,
    /// The names of the stages, reviews and judges that came from elsewhere.
    adopted: Vec<String>,
}

fn earlier_stages(project: &Project, conditions: &[Condition]) -> Result<EarlierStages> {
    let mut failures = Vec::new();
    let mut adopted = Vec::new();
    for unit in project.units(conditions) {
        match project.files.origin(&unit)? {
            Origin::Ours => {
                let metadata = project.files.json::<Metadata>(&unit.metadata)?;
                failures.extend(metadata.unwrap_or_default().failures);
            }
            Origin::Foreign => adopted.push(unit.name),
            Origin::Absent => {}
        }
    }
    for condition in conditions {
        if condition.has_imported_file() {
            adopted.push(format!("review/{}", condition.name()));
        }
    }
    for judge in &project.config().judges {
        if judge.is_imported() {
            adopted.push(format!("judge {}", judge.name));
        }
    }
    Ok(EarlierStages { failures, adopted })
}

/// For each condition that has any, the cases whose context files did not all fit.
fn cut_cases(project: &Project, conditions: &[Condition]) -> Result<ByName<Vec<CaseId>>> {
    let mut by_condition = ByName::new();
    for condition in conditions.iter().filter(|condition| !condition.is_imported) {
        let path = Unit::reviews(condition).metadata;
        let metadata = project.files.json::<Metadata>(&path)?.unwrap_or_default();
        if let Some(cases) = metadata.get(entries::CUT_CASES)
            && !cases.is_empty()
        {
            by_condition.insert(condition.name().to_owned(), cases);
        }
    }
    Ok(by_condition)
}

/// For each condition whose scope left any findings out, how many.
fn out_of_scope(project: &Project, conditions: &[Condition]) -> Result<ByName<OutOfScope>> {
    let mut by_condition = ByName::new();
    for condition in conditions {
        let unit = match condition.output {
            condition::Output::Markdown => Unit::issues(condition),
            _ if condition.is_imported => continue,
            _ => Unit::reviews(condition),
        };
        let metadata = project
            .files
            .json::<Metadata>(&unit.metadata)?
            .unwrap_or_default();
        if let Some(counts) = metadata.get(entries::OUT_OF_SCOPE)
            && counts.left_out > 0
        {
            by_condition.insert(condition.name().to_owned(), counts);
        }
    }
    Ok(by_condition)
}
