//! What every stage works with: the project's files, the config, and a way to ask a model.

mod answerer;
mod ask;
mod excluded;
pub mod history;
mod imports;
mod inputs;
mod log;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

pub use answerer::is_input;
pub use ask::{Answered, Question, Tally};
use futures_util::FutureExt;
pub use imports::{imported_cases, imported_instances};
pub use inputs::Snapshot;
pub use log::{Log, Miss};

use crate::backend::Backend;
use crate::config::Config;
use crate::cores;
use crate::envelope::hash_json;
use crate::envelope::store::Store;
use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::leaderboard::Scoring;
use crate::model::metadata::Metadata;
use crate::model::role::Scope;
use crate::model::shard::Shard;
use crate::prompt::{self, Prompts};
use crate::workspace::files::{Files, Origin, Output};
use crate::workspace::layout::{self, Unit};
use crate::workspace::pin::Pin;
use crate::workspace::takes::{Chosen, Take, Takes};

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
    /// By `command` agent, once it is needed.
    pub inputs_hashes: Mutex<BTreeMap<String, String>>,
}

impl Workspace {
    pub fn store(&self) -> Store {
        self.store.clone()
    }

    /// A project's own config, as far as this command concerns it.
    pub fn config_of(&self, project: &str) -> Config {
        let mut config = self.config.of_project(project);
        config
            .judges
            .retain(|judge| self.judge.as_ref().is_none_or(|name| *name == judge.name));
        // A benchmark's own conditions learn nothing first, so each can be tried as it is.
        let is_benchmark = config.projects.values().any(|it| it.is_benchmark());
        if self.is_trial && is_benchmark && config.conditions.iter().any(|it| !it.is_imported) {
            config
                .conditions
                .retain(|it| !it.is_imported && it.trial() == 1);
        } else if self.is_trial {
            config.conditions = vec![Condition::generic()];
            config.judges.truncate(1);
        }
        config.put_first_judge_in_charge();
        config
    }
}

/// How calls are answered in one derivation.
#[derive(Clone)]
pub struct Asking {
    pub backend: Arc<dyn Backend>,
    /// In place of the config's agent.
    pub agent: Option<String>,
    /// Raise the take of all that is derived, and replace what was adopted.
    pub is_forced: bool,
    /// Set in a live run, which must leave its takes and agent for later runs to replay.
    pub chosen: Option<Arc<Chosen>>,
    /// Whether an answer that is not recorded counts as a failed call, and not as an error.
    pub is_lenient: bool,
    /// Set for a live run and its plan, where a case is judged as soon as it is reviewed. Otherwise every answer is
    /// just read from the store, and so the work can be spread over the cores.
    pub is_eager: bool,
    /// Only this shard's calls go to the backend. The others are answered from the store or not at all.
    pub shard: Option<Shard>,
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

    /// Its own view of the config.
    config: Config,
    imports: imports::Imports,
    asking: Asking,
    log: Mutex<Log>,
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

/// Runs `work` side by side to its end, so that no answer in flight is dropped. An error outranks waiting.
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
        project.imports = imports::Imports::load(&project.inputs, &mut project.config)?;
        Ok(project)
    }

    /// Without the imported reviews and judgments that the config names, which need not be there yet.
    pub fn for_importing(workspace: &'a Workspace, name: &'a str, asking: Asking) -> Result<Self> {
        let files = Files::new(workspace.root.join(name));
        let has_own_inputs = !workspace.is_trial || files.path(layout::COLLECTED).is_dir();
        let inputs = Files::new(
            if has_own_inputs {
                &workspace.root
            } else {
                &workspace.main_root
            }
            .join(name),
        );
        let takes = Takes::load(files.path(layout::TAKES))?;

        let (config, imports) = (workspace.config_of(name), imports::Imports::default());
        let (revisions, log) = Default::default();
        Ok(Self {
            name,
            workspace,
            files,
            inputs,
            takes,
            revisions,
            config,
            imports,
            asking,
            log,
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Its own conditions of these names.
    pub fn own(&self, conditions: &[Condition]) -> Vec<Condition> {
        self.config
            .conditions
            .iter()
            .filter(|it| conditions.contains(it))
            .cloned()
            .collect()
    }

    /// Every unit before the evaluation that these conditions rest on, under every judge.
    pub fn units(&self, conditions: &[Condition]) -> Vec<Unit> {
        let history = Unit::of_history()
            .into_iter()
            .filter(|_| !self.is_benchmark());
        history
            .chain(Unit::of_conditions(
                &self.config.under_every_judge(conditions),
            ))
            .collect()
    }

    pub fn prompt_names(&self, scope: &Scope) -> prompt::Names {
        prompt::names(&self.config, scope)
    }

    /// As [`all`], of the same work on each item.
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
            // What is lacking is reported in order, so it is found again one item after another.
            self.log().misses.truncate(misses);
        }
        all(items.iter().map(|item| work(item))).await
    }

    pub fn is_trial(&self) -> bool {
        self.workspace.is_trial
    }

    pub fn is_eager(&self) -> bool {
        self.asking.is_eager
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no holder of the lock panics")
    }

    pub fn warn(&self, warning: impl std::fmt::Display) {
        self.log()
            .warnings
            .insert(format!("{}: {warning}", self.name));
    }

    /// The take and agent that this run uses for a unit, by its name.
    pub fn take(&self, unit: &str) -> Take {
        let mut take = self.takes.get(unit);
        if self.asking.is_forced {
            take.take = Some(take.number().saturating_add(1));
        }
        if let Some(agent) = &self.asking.agent {
            let is_replaced =
                Scope::named(unit).is_some_and(|scope| self.config().own_agent(&scope).is_none());
            take.agent = (is_replaced && *agent != self.config().agent).then(|| agent.clone());
        }
        take
    }

    /// Announces the units that this run will ask for.
    pub fn choose_takes(&self, units: &[Unit]) -> Result<()> {
        let Some(chosen) = &self.asking.chosen else {
            return Ok(());
        };
        let mut choices = Vec::new();
        for unit in units {
            // A unit without calls has a take only to remember that it is no longer to be adopted.
            let has_take = unit.scope.is_some() || self.files.origin(unit)? == Origin::Foreign;
            if has_take && !self.is_adopted(unit)? {
                choices.push((unit.name.clone(), self.take(&unit.name)));
            }
        }
        chosen.add(self.takes.clone(), choices);
        Ok(())
    }

    /// Whether a unit came from elsewhere and nobody has asked for it to be replaced.
    pub fn is_adopted(&self, unit: &Unit) -> Result<bool> {
        let is_retaken = !unit.is_supplied && self.take(&unit.name).number().get() > 1;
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
        let (prompts, names) = (&self.workspace.prompts, self.prompt_names(scope));
        let mut metadata = Metadata::new(step, self.name, tally.failures)
            .param("trial", self.is_trial())
            .charged(tally.ledger);
        metadata
            .prompt_versions
            .insert(names[0].to_owned(), prompts.version(names));
        metadata
            .prompt_sha256
            .insert(names[0].to_owned(), hash_json(&prompts.wording(names)?));
        Ok(metadata)
    }

    /// Pins the split when the run's results are written. A live run does so at once, before it pays for what follows.
    pub fn pin(&self, pin: Pin) -> Result<()> {
        if self.asking.chosen.is_some() {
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
