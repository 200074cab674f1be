//! What every stage works with: the project's files, the config, and a way to ask a model.

mod answered;
mod answerer;
mod ask;
pub mod bots;
mod caveats;
mod excluded;
pub mod history;
mod imports;
mod inputs;
mod log;
pub mod rework;
mod run_tool;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

pub use answered::{Answered, Tally};
pub use answerer::is_input;
pub use ask::{Asker, Asking, NamedQuestion};
use futures_util::FutureExt;
pub use imports::{imported_cases, imported_instances};
pub use inputs::Snapshot;
pub use log::{Log, Miss};
pub use run_tool::ToolCall;

use crate::config::CaseSource;
use crate::config::{Config, Triage};
use crate::cores;
use crate::envelope::hash_json;
use crate::envelope::store::Store;
use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::leaderboard::Scoring;
use crate::model::metadata::Metadata;
use crate::model::slot::Scope;
use crate::prompt::{Prompts, Templates};
use crate::recipe;
use crate::retrieval::Rankings;
use crate::workspace::files::{Files, Origin, Output};
use crate::workspace::layout::{self, Unit};
use crate::workspace::pin::Pin;
use crate::workspace::takes::Takes;

/// The config and the prompts, and where the data is.
pub struct Workspace {
    pub config: Config,
    pub prompts: Prompts,
    /// The data root.
    pub root: PathBuf,
    pub store: Store,
    /// `--trial`: a few calls of each kind, to try a set-up cheaply.
    pub is_trial: bool,
    /// The data root that a trial borrows collected PRs from when it has none.
    pub main_root: PathBuf,
    /// `--judge`: only this judge, and only the projects that have it.
    pub judge: Option<String>,
    pub scoring: Scoring,
    /// By `command` or `tool` agent, once it is needed.
    pub inputs_hashes: Mutex<BTreeMap<String, String>>,
    pub rankings: Rankings,
}

impl Workspace {
    pub fn store(&self) -> Store {
        self.store.clone()
    }

    /// A project's own config, as far as this command concerns it.
    pub fn config_of(&self, project: &str) -> Config {
        let mut config = self.config.for_project(project);
        config
            .judges
            .retain(|judge| self.judge.as_ref().is_none_or(|name| *name == judge.name));
        // Triage rests on the first judge's verdicts, whichever judge is singled out.
        if self.judge.is_some() {
            config.triage = Triage::default();
        }
        // A benchmark's own conditions learn nothing first, so each can be tried as it is.
        let is_benchmark = config
            .projects
            .values()
            .any(|settings| settings.is_benchmark());
        let has_own_conditions = config
            .conditions
            .iter()
            .any(|condition| !condition.is_imported);
        if self.is_trial && is_benchmark && has_own_conditions {
            config
                .conditions
                .retain(|condition| !condition.is_imported && condition.trial() == 1);
        } else if self.is_trial {
            config.conditions = vec![Condition::generic()];
            config.judges.truncate(1);
        }
        config.put_first_judge_in_charge();
        config
    }
}

pub struct Project<'a> {
    pub name: &'a str,
    pub workspace: &'a Workspace,
    pub files: Files,
    /// Where `1_collected` is read from.
    pub inputs: Files,
    /// As they were when the run began.
    pub takes: Takes,
    pub revisions: history::Revisions,
    /// It holds the project's own view of the config, and the log.
    pub asker: Asker<'a>,
    imports: imports::Imports,
    bots: bots::Bots,
    rule_sets: inputs::RuleSets,
}

/// Why a stage has no result.
#[derive(Debug)]
pub enum Halt {
    /// Some answer is not there yet. The log says which.
    Waiting,
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// Runs `work` side by side to its end, so that no answer in flight is dropped.
/// If some work fails and some waits, the error is returned.
pub async fn all<T>(
    work: impl IntoIterator<Item = impl Future<Output = Result<T, Halt>>>,
) -> Result<Vec<T>, Halt> {
    let mut outcomes = futures_util::future::join_all(work).await;
    outcomes.sort_by_key(|outcome| !matches!(outcome, Err(Halt::Error(_))));
    outcomes.into_iter().collect()
}

impl<'a> Project<'a> {
    pub fn open(workspace: &'a Workspace, name: &'a str, asking: Asking) -> Result<Self> {
        let mut project = Self::for_importing(workspace, name, asking)?;
        project.imports = imports::Imports::load(&project.inputs, &mut project.asker.config)?;
        project.bots = bots::Bots::load(&project)?;
        Ok(project)
    }

    /// Without the imported reviews and judgments and the bots that the config names, which need not be there yet.
    pub fn for_importing(workspace: &'a Workspace, name: &'a str, asking: Asking) -> Result<Self> {
        let files = Files::new(workspace.root.join(name));
        let has_own_inputs = !workspace.is_trial || files.path(layout::COLLECTED).is_dir();
        let inputs_root = if has_own_inputs {
            &workspace.root
        } else {
            &workspace.main_root
        };
        let inputs = Files::new(inputs_root.join(name));
        let takes = Takes::load(files.path(layout::TAKES))?;

        let config = workspace.config_of(name);
        Ok(Self {
            name,
            workspace,
            files,
            inputs,
            asker: Asker::new(name, workspace, config, takes.clone(), asking),
            takes,
            revisions: history::Revisions::default(),
            imports: imports::Imports::default(),
            bots: bots::Bots::default(),
            rule_sets: inputs::RuleSets::default(),
        })
    }

    pub fn config(&self) -> &Config {
        &self.asker.config
    }

    /// Its own conditions of these names.
    pub fn own(&self, conditions: &[Condition]) -> Vec<Condition> {
        self.config()
            .conditions
            .iter()
            .filter(|condition| conditions.contains(condition))
            .cloned()
            .collect()
    }

    /// Every unit before the evaluation that these conditions rest on, under every judge.
    pub fn units(&self, conditions: &[Condition]) -> Vec<Unit> {
        let mut units = match self.case_source() {
            CaseSource::History => Unit::for_history().into(),
            CaseSource::Imported => Vec::new(),
        };
        units.extend(Unit::for_judgings(
            &self.config().under_every_judge(conditions),
        ));
        for condition in conditions {
            if self.config().triage_sample(condition).is_some() {
                units.push(Unit::triage(condition));
            }
        }
        units
    }

    pub fn templates(&self, scope: &Scope) -> Templates {
        recipe::templates(self.config(), scope)
    }

    /// The model that answers the scope's calls, or the agent if it names none.
    pub fn answerer(&self, scope: &Scope) -> String {
        self.asker.answerer(scope)
    }

    /// Does the same work on each item, as [`all`] does. Replay spreads the items over the cores.
    pub async fn each<T: Sync, U: Send>(
        &self,
        items: &[T],
        work: impl AsyncFn(&T) -> Result<U, Halt> + Sync,
    ) -> Result<Vec<U>, Halt> {
        if !self.is_eager() {
            let misses = self.log().misses.len();
            let replayed = cores::map(items, |item| work(item).now_or_never()?.ok());
            if let Some(all) = replayed.into_iter().collect() {
                return Ok(all);
            }
            // Misses must be reported in order, so we drop those that the threads logged and find them again in turn.
            self.log().misses.truncate(misses);
        }
        all(items.iter().map(|item| work(item))).await
    }

    pub fn is_trial(&self) -> bool {
        self.workspace.is_trial
    }

    pub fn is_eager(&self) -> bool {
        self.asker.asking.is_eager
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.asker.log()
    }

    pub fn warn(&self, warning: impl std::fmt::Display) {
        self.log()
            .warnings
            .insert(format!("{}: {warning}", self.name));
    }

    /// Announces the units that this run will ask for.
    pub fn choose_takes(&self, units: &[Unit]) -> Result<()> {
        let Some(chosen) = &self.asker.asking.chosen else {
            return Ok(());
        };
        let mut choices = Vec::new();
        for unit in units {
            // A unit without calls has a take only to remember that it is no longer to be adopted.
            let has_take = unit.scope.is_some() || self.files.origin(unit)? == Origin::Foreign;
            if has_take && !self.is_adopted(unit)? {
                choices.push((unit.name.clone(), self.asker.take(&unit.name)));
            }
        }
        chosen.add(self.takes.clone(), choices);
        Ok(())
    }

    /// Whether a unit came from elsewhere and nobody has asked for it to be replaced.
    pub fn is_adopted(&self, unit: &Unit) -> Result<bool> {
        let is_retaken = !unit.is_supplied && self.asker.take(&unit.name).number().get() > 1;
        Ok(!is_retaken && self.files.origin(unit)? == Origin::Foreign)
    }

    /// As [`Self::is_adopted`], for a stage that then leaves the unit as it is.
    pub fn keeps(&self, unit: &Unit) -> Result<bool> {
        let is_adopted = self.is_adopted(unit)?;
        if is_adopted {
            self.log().adopted.insert(unit.name.clone());
        }
        Ok(is_adopted)
    }

    /// The metadata of a unit that made calls.
    pub fn metadata(&self, step: &str, scope: &Scope, tally: Tally) -> Result<Metadata> {
        let prompts = &self.workspace.prompts;
        let templates = self.templates(scope);
        let mut metadata = Metadata::new(step, self.name, tally.failures)
            .param("trial", self.is_trial())
            .charged(tally.ledger);
        metadata
            .prompt_versions
            .insert(templates.system.to_owned(), prompts.version(templates));
        metadata.prompt_sha256.insert(
            templates.system.to_owned(),
            hash_json(&prompts.wording(templates)?),
        );
        Ok(metadata)
    }

    /// Pins the split when the run's results are written. A live run does so at once, before it pays for what follows.
    pub fn pin(&self, pin: Pin) -> Result<()> {
        if self.asker.asking.chosen.is_some() {
            return pin.store(&self.files.path(layout::PIN));
        }
        self.log().pin = Some(pin);
        Ok(())
    }

    /// Hands in a complete unit.
    pub fn finish(&self, unit: Unit, mut output: Output, metadata: &Metadata) {
        output.json(&unit.metadata, metadata);
        self.log().derived.insert(unit.name.clone());
        self.log()
            .failures
            .extend(metadata.failures.iter().cloned());
        self.files.replace(unit, output);
    }
}
