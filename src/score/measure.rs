//! Computes all the metrics of one project, from the files of the stages before. It writes nothing.

use super::grid::Grid;
use super::sample::GridSample;
use super::{costs, leaderboard, recall, rule_counts, scorecard};
use crate::backend::reply::ClaudeResult;
use crate::error::Result;
use crate::judge::scripts;
use crate::model::case::CaseId;
use crate::model::condition::{self, Condition};
use crate::model::evaluation::{ByName, Metrics, StepSpend};
use crate::model::metadata::{Failure, Metadata, entries};
use crate::model::recipe::Recipe;
use crate::review::cases::Cases;
use crate::stage::Project;
use crate::workspace::files::Origin;
use crate::workspace::layout::Unit;

/// A project's metrics, with the grid that they were computed from.
#[derive(Debug)]
pub struct Evaluation {
    pub metrics: Metrics,
    pub grid: Grid,
}

pub fn measure(project: &Project, cases: &Cases, conditions: &[Condition]) -> Result<Evaluation> {
    let EarlierStages {
        mut failures,
        adopted,
    } = earlier_stages(project, conditions)?;
    let mut grid = Grid::load(project, cases, conditions, &mut failures)?;
    grid.load_later_judges(project, &mut failures)?;
    let leaderboards = leaderboard::by_judge(project, &grid)?;
    grid.load_review_scores(project, &mut failures)?;

    let steps = costs::by_step(project, conditions, ClaudeResult::tokens)?;
    let all_steps = StepSpend::joined(steps.values());
    let metrics = Metrics {
        scores: recall::score(&GridSample::new(grid.cases_under_first_judge()), conditions),
        is_benchmark: project.is_benchmark(),
        judge_agreement: leaderboard::judge_agreement(&grid, &leaderboards),
        leaderboards,
        scorecard: scorecard::measure(project, &grid)?,
        cut_cases: cut_cases(project, conditions)?,
        script_warnings: match project.config().recipe {
            Recipe::One => Vec::new(),
            _ => scripts::warnings(project.config(), &cases.all),
        },
        rules: rule_counts::by_snapshot(project, &condition::snapshots(conditions))?,
        costs: costs::dollars(&steps, &all_steps),
        known_cost_usd: all_steps.known_cost(),
        tokens: costs::tokens(&steps, &all_steps),
        failures,
        adopted,
        excluded: project.exclusions().reasons().clone(),
    };
    Ok(Evaluation { metrics, grid })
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
        if condition.is_imported {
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
