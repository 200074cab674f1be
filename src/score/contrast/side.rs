//! One side of `diff`: a condition with its trials, in one or more projects.

use super::settings::{self, Settings};
use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::leaderboard::Scoring;
use crate::review;
use crate::score::grid::{Cell, Grid, GridCase};
use crate::stage::Project;

pub struct Side {
    pub(super) label: String,
    /// This is set for a benchmark, which is also compared by its F-score.
    pub(super) scoring: Option<Scoring>,
    pub(super) projects: ByName<ProjectResults>,
}

pub(super) struct ProjectResults {
    /// Its conditions are the trials of the side.
    grid: Grid,
    pub reviewer: Settings,
    pub judge: Settings,
    /// The project's `exclude`: the reason for each excluded PR.
    pub excluded: ByName<String>,
}

impl Side {
    /// Every project must have at least one of the `chosen` trials.
    pub fn load(label: String, projects: &[Project], chosen: &[Condition]) -> Result<Self> {
        let n_trials = projects
            .first()
            .map_or(0, |project| project.own(chosen).len());
        let mut loaded = ByName::new();
        for project in projects {
            let trials = project.own(chosen);
            if trials.len() != n_trials {
                let problem = format!("{label} has another number of trials in {}", project.name);
                return Err(Error::input(problem).hint("choose one with --project"));
            }
            let cases = review::cases::cases(project)?;
            let grid = Grid::load(project, &cases, &trials, &mut Vec::new())?;
            let mut reviewer = settings::for_reviewer(project, &trials[0])?;
            reviewer.insert("trials", n_trials.to_string());
            let results = ProjectResults {
                grid,
                reviewer,
                judge: settings::for_judge(project, &trials[0])?,
                excluded: project.exclusions().reasons().clone(),
            };
            loaded.insert(project.name.to_owned(), results);
        }
        let benchmark = projects.iter().find(|project| project.is_benchmark());
        Ok(Self {
            label,
            scoring: benchmark.map(|project| project.workspace.scoring.clone()),
            projects: loaded,
        })
    }

    /// The cases that the side was run on, by names such as `project/pr_12/rev_840d9ffe`.
    pub(super) fn cases(&self) -> ByName<GridCase<'_>> {
        let mut cases = ByName::new();
        for (project, ProjectResults { grid, .. }) in &self.projects {
            let first_trial = &grid.conditions[0];
            for case in grid.cases_under_first_judge() {
                if !matches!(case.cell(first_trial), Cell::NotRun) {
                    cases.insert(format!("{project}/{}", case.case.id), case);
                }
            }
        }
        cases
    }
}
