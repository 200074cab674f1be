//! The order of the stages, and the write or compare at the end.

pub mod audit;
mod block;
pub mod branch;
pub mod caps;
pub mod diff;
mod digest;
pub mod disclosures;
mod expectations;
pub mod gc;
mod goal;
pub mod job;
pub mod ledgers;
pub mod listed_inputs;
pub mod miss;
pub mod open;
pub mod pages;
pub mod plan;
mod repair;
pub mod report;
mod selection;
mod stages;
pub mod status;
mod stored_diffs;
mod tidy;
pub mod update;
pub mod upgrade;
pub mod verify;

use std::collections::{BTreeMap, BTreeSet};

pub use goal::Goal;
use serde::Serialize;

use crate::cores;
use crate::envelope::Key;
use crate::error::{Error, Result};
use crate::model::metadata::Failure;
use crate::model::results::Results;
use crate::score::evaluate::Evaluation;
use crate::score::results;
use crate::stage::{Asking, Halt, Miss, Project, Workspace};
use crate::workspace::{layout, text};

/// What a command derived. It is all still in memory.
pub struct Derivation<'a> {
    workspace: &'a Workspace,
    pub projects: Vec<Project<'a>>,
    evaluations: Vec<Evaluation>,
}

/// What became of the units that a command was to derive.
#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    pub derived: Vec<String>,
    pub adopted: Vec<String>,
    pub skipped: Vec<String>,
    pub failures: Vec<Failure>,
    /// By slot, why a live call got no answer.
    pub unanswered: BTreeMap<String, String>,
    /// Whether one of those calls would get no answer the next time either.
    pub has_rejection: bool,
    /// The requests that lie in the relay folder.
    pub awaited: BTreeSet<Key>,
    /// How many calls a cap kept from being made.
    pub capped: usize,
    /// How many calls are not this shard's to make.
    pub deferred: usize,
}

impl Outcome {
    pub fn is_complete(&self) -> bool {
        self.capped == 0
            && self.skipped.is_empty()
            && self.failures.is_empty()
            && self.unanswered.is_empty()
            && self.awaited.is_empty()
    }
}

/// Derives `goal` in each project, as far as the answers allow.
pub async fn derive<'a>(
    workspace: &'a Workspace,
    names: &'a [String],
    asking: &Asking,
    goal: &Goal,
) -> Result<Derivation<'a>> {
    for name in names {
        listed_inputs::require_collected(workspace, name)?;
    }
    let projects = names
        .iter()
        .map(|name| Project::open(workspace, name, asking.clone()))
        .collect::<Result<Vec<_>>>()?;
    for project in &projects {
        repair::reclaim_split(project)?;
        goal.check_conditions(project)?;
        project.choose_takes(&goal.units(project))?;
    }
    let mut evaluations = Vec::new();
    let outcomes = if asking.is_eager {
        let derivations = projects.iter().map(|project| stages::derive(project, goal));
        futures_util::future::join_all(derivations).await
    } else {
        cores::on_threads(&projects, |project| replay(project, goal))
    };
    for outcome in outcomes {
        match outcome {
            Ok(evaluation) => evaluations.extend(evaluation),
            Err(Halt::Waiting) => {}
            Err(Halt::Error(error)) => return Err(error),
        }
    }
    Ok(Derivation {
        workspace,
        projects,
        evaluations,
    })
}

/// Only what differs from the disk stays in memory, so a workspace of many projects needs little more than one does.
fn replay(project: &Project, goal: &Goal) -> Result<Option<Evaluation>, Halt> {
    let runtime = tokio::runtime::Builder::new_current_thread().build();
    let runtime = runtime.map_err(|error| Error::input(format!("cannot start: {error}")))?;
    let outcome = runtime.block_on(stages::derive(project, goal));
    if !listed_inputs::is_never_run(&project.files) {
        project.files.forget_unchanged();
    }
    project.revisions.forget();
    outcome
}

impl<'a> Derivation<'a> {
    /// What a job did in one project, which it did not evaluate.
    fn without_results(project: Project<'a>) -> Self {
        Self {
            workspace: project.workspace,
            projects: vec![project],
            evaluations: Vec::new(),
        }
    }

    /// The calls that the store cannot answer. Identical requests are one call.
    pub fn misses(&self) -> Vec<Miss> {
        let mut seen = BTreeSet::new();
        let all = self
            .projects
            .iter()
            .flat_map(|project| project.log().misses.clone());
        all.filter(|miss| seen.insert(miss.key.clone())).collect()
    }

    /// Strict replay's error, if any answer is missing.
    pub fn require_answers(&self) -> Result<()> {
        miss::check(self.workspace, &self.misses())
    }

    pub fn is_waiting(&self) -> bool {
        self.projects
            .iter()
            .any(|project| project.log().is_waiting())
    }

    /// The answers that were used, each with its response hash.
    pub fn used(&self) -> BTreeMap<Key, String> {
        self.projects
            .iter()
            .flat_map(|project| project.log().used.clone())
            .collect()
    }

    pub fn outcome(&self) -> Outcome {
        let mut outcome = Outcome::default();
        for project in &self.projects {
            let log = project.log();
            let named = |unit: &String| format!("{} {unit}", project.name);
            outcome.derived.extend(log.derived.iter().map(named));
            outcome.adopted.extend(log.adopted.iter().map(named));
            outcome.skipped.extend(log.skipped.iter().map(named));
            outcome.failures.extend(log.failures.iter().cloned());
            outcome.capped += log.capped.len();
            outcome.deferred += log.deferred.len();
            outcome.unanswered.extend(log.unanswered.clone());
            outcome.has_rejection |= log.has_rejection;
            outcome.awaited.extend(log.awaited.iter().cloned());
        }
        outcome
    }

    /// What the answers that were used cost, as far as is known, apart from `new` ones.
    pub fn known_cost_without(&self, new: &BTreeSet<Key>) -> f64 {
        let costs: BTreeMap<Key, f64> = self
            .projects
            .iter()
            .flat_map(|project| project.log().costs.clone())
            .collect();
        costs
            .iter()
            .filter(|(key, _)| !new.contains(key))
            .fold(0.0, |sum, (_, cost)| sum + cost)
    }

    pub fn warnings(&self) -> Vec<String> {
        self.projects
            .iter()
            .flat_map(|project| project.log().all_warnings())
            .collect()
    }

    /// `None` unless every project was evaluated.
    pub fn results(&self) -> Result<Option<Results>> {
        if self.evaluations.len() < self.projects.len() {
            return Ok(None);
        }
        results::conclude(&self.projects, &self.evaluations).map(Some)
    }

    /// How the stored files differ from the derived ones, as `verify` shows it.
    pub fn differences(&self) -> Result<Vec<String>> {
        let mut differences = Vec::new();
        for files in self.projects.iter().map(|project| &project.files) {
            // A study that came without its inputs has no stage on disk until it is run.
            if listed_inputs::is_never_run(files) {
                continue;
            }
            for change in files.changes()? {
                differences.extend(files.difference(&change, self.workspace.config.recipe)?);
            }
        }
        Ok(differences)
    }

    /// How many files [`Self::write`] would change.
    pub fn changed_files(&self) -> Result<usize> {
        self.projects
            .iter()
            .map(|project| Ok(project.files.changes()?.len()))
            .sum()
    }

    /// Writes the units that are complete, and returns how many files changed.
    pub fn write(&self) -> Result<usize> {
        let changes = self
            .projects
            .iter()
            .map(|project| project.files.changes())
            .collect::<Result<Vec<_>>>()?;
        // A run that was killed while it wrote has left something to change.
        if changes.iter().any(|changes| !changes.is_empty()) {
            text::sweep(&self.workspace.root);
        }
        self.workspace.store.save_carried()?;
        for project in &self.projects {
            if let Some(pin) = &project.log().pin {
                pin.store(&project.files.path(layout::PIN))?;
            }
        }
        let mut changed_files = 0;
        for (project, changes) in self.projects.iter().zip(changes) {
            changed_files += project.files.apply(changes)?;
        }
        Ok(changed_files)
    }
}
