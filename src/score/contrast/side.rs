//! One side of `diff`: a condition with its trials, in one or more projects.

use super::settings::{self, Settings};
use crate::error::{Error, Result};
use crate::model::basis::FailedValidation;
use crate::model::condition::Condition;
use crate::model::estimate::Inference;
use crate::model::evaluation::ByName;
use crate::model::judge::JudgeIdentity;
use crate::model::leaderboard::Scoring;
use crate::review;
use crate::score::grid::{Cell, Grid, GridCase};
use crate::score::judge_check;
use crate::score::leaderboard::scoring;
use crate::stage::Project;

pub struct Side {
    pub(super) label: String,
    /// This is set for a benchmark, which is also compared as on its leaderboard.
    pub(super) scoring: Option<Scoring>,
    pub(super) inference: Inference,
    pub(super) projects: ByName<ProjectResults>,
}

pub(super) struct ProjectResults {
    /// Its conditions are the trials of the side.
    pub grid: Grid,
    /// The verdicts of all the project's conditions, if they were asked for.
    pub whole_grid: Option<Grid>,
    pub failed_validation: Option<FailedValidation>,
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
                whole_grid: None,
                failed_validation: None,
                reviewer,
                judge: settings::for_judge(project, &trials[0])?,
                excluded: project.exclusions().reasons().clone(),
            };
            loaded.insert(project.name.to_owned(), results);
        }
        let grids: Vec<&Grid> = loaded.values().map(|results| &results.grid).collect();
        for (name, failure) in judge_check::failures(projects, &grids)? {
            loaded[&name].failed_validation = Some(failure);
        }
        let scoring = match projects.iter().find(|project| project.is_benchmark()) {
            Some(benchmark) => {
                let cases = loaded[benchmark.name].grid.cases_under_first_judge();
                Some(scoring::of_project(benchmark, cases.map(|case| case.case))?)
            }
            None => None,
        };
        Ok(Self {
            label,
            scoring,
            inference: projects.first().map_or(Inference::Corrected, |project| {
                project.config().recipe.into()
            }),
            projects: loaded,
        })
    }

    /// Adds the other conditions of the side's projects. A comparison with one of them then allows for the rest, as
    /// it does in the results.
    pub fn load_rivals(&mut self, projects: &[Project]) -> Result<()> {
        for project in projects {
            let cases = review::cases::cases(project)?;
            self.projects[project.name].whole_grid =
                Some(Grid::load_every_condition(project, &cases));
        }
        Ok(())
    }

    pub(super) fn judge_of(&self, project: &str) -> Option<&JudgeIdentity> {
        let grid = &self.projects[project].grid;
        grid.judged_by(&grid.conditions[0])
    }

    /// The trials of the side. They have the same names in all its projects.
    pub(super) fn trials(&self) -> &[Condition] {
        &self.projects[0].grid.conditions
    }

    /// Moves the named projects to a side of their own.
    pub(super) fn split_off(&mut self, names: &[String]) -> Self {
        Self {
            label: self.label.clone(),
            scoring: self.scoring.clone(),
            inference: self.inference,
            projects: names
                .iter()
                .filter_map(|name| self.projects.shift_remove_entry(name))
                .collect(),
        }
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
