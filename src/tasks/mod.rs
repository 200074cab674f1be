//! Validates task candidates by running their tests before and after the patch.

mod attempt;
mod compare;
mod shell;
mod specs;
mod statuses;

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
pub use shell::Shell;
pub use specs::Specs;

use self::attempt::{Attempt, Stop};
use self::shell::Log;
use crate::error::{Error, Result, shown};
use crate::git::Repository;
use crate::model::task::{Checked, Finding, Outcome, Planned, Task, flat_name};
use crate::workspace::json;
use crate::workspace::temporary::TemporaryFolder;

pub struct Checker {
    pub specs: Specs,
    pub shell: Shell,
    pub repo_cache: PathBuf,
    pub log_dir: PathBuf,
    /// How often the tests run on each side of the patch.
    pub repeats: u16,
}

impl Checker {
    pub fn plan(&self, tasks: &[Task]) -> Vec<Planned> {
        let mut plan = IndexMap::new();
        for task in tasks {
            let planned = plan.entry((&task.repo, &task.version)).or_insert_with(|| {
                let spec = self.specs.for_task(task);
                let mut commands = Vec::new();
                if let Ok(spec) = &spec {
                    commands.extend(spec.python_command());
                    commands.extend(spec.install_commands());
                    commands.extend(spec.test_commands());
                }
                Planned {
                    repo: task.repo.clone(),
                    version: task.version.clone(),
                    candidates: 0,
                    commands,
                    error: spec
                        .and(self.clone_of(task))
                        .err()
                        .map(|error| error.message),
                }
            });
            planned.candidates += 1;
        }
        plan.into_values().collect()
    }

    /// Finds git and tries the wrapper, whose faults would otherwise be taken for those of every candidate.
    pub async fn prepare(&self) -> Result<PathBuf> {
        let git = which::which("git").map_err(|_| {
            Error::input("the `git` program is not on PATH")
                .hint("install it: it applies the patches")
        })?;
        let (_scratch, folder) = scratch()?;
        Shell::create_folders(&folder)?;
        let mut log = Log::create(&folder.with_file_name("log"))?;
        let problem = match self
            .shell
            .run(&folder, &["echo ready".to_owned()], &[], &mut log)
            .await?
        {
            Some(ran)
                if ran.is_success && ran.output.lines().any(|line| line.trim() == "ready") =>
            {
                return Ok(git);
            }
            Some(ran) => ran.error_line(),
            None => "it did not end in time".to_owned(),
        };
        Err(
            Error::input(format!("the wrapper cannot run a shell: {problem}")).hint(
                "it must run the command that follows it, with {dir} writable at the same path",
            ),
        )
    }

    /// `git` is what [`Self::prepare`] gave.
    pub async fn check(&self, task: &Task, git: &Path, warn: &dyn Fn(String)) -> Checked {
        let path = self.log_dir.join(format!("{}.log", task.instance_id));
        let mut log = None;
        let finding = async {
            let spec = self.specs.for_task(task)?;
            let repository = self.clone_of(task)?;
            if !repository.has_commit(&task.base_commit) {
                return Err(Stop::new(
                    Outcome::Error,
                    format!("the clone of {} lacks {}", task.repo, task.base_commit),
                ));
            }
            let (scratch, folder) = scratch()?;
            let mut attempt = Attempt {
                checker: self,
                git,
                task,
                spec,
                repository,
                folder,
                log: Log::create(&path)?,
            };
            log = Some(shown(&path));
            let finding = attempt.run().await;
            if let Err(error) = scratch.close() {
                warn(format!(
                    "cannot remove the checkout of {}: {error}",
                    task.instance_id
                ));
            }
            finding
        };
        let finding = finding
            .await
            .unwrap_or_else(|Stop { outcome, reason }| Finding::not_valid(outcome, reason));
        Checked {
            instance_id: task.instance_id.clone(),
            finding,
            log,
        }
    }

    fn clone_of(&self, task: &Task) -> Result<Repository> {
        let path = self.repo_cache.join(flat_name(&task.repo));
        if !path.exists() {
            return Err(Error::input(format!(
                "there is no clone of {} at {}",
                task.repo,
                shown(&path)
            )));
        }
        Repository::open(&path)
    }
}

/// A temporary folder, and the real path of one inside it for the commands.
fn scratch() -> Result<(TemporaryFolder, PathBuf)> {
    let made = TemporaryFolder::new();
    let made = made.and_then(|scratch| {
        let folder = scratch.path().canonicalize()?.join("task");
        Ok((scratch, folder))
    });
    made.map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))
}

/// The task with its two lists, which are JSON inside a string as in the published datasets.
pub fn instance(task: &Task, finding: &Finding) -> Task {
    let mut task = task.clone();
    for (field, tests) in [
        ("FAIL_TO_PASS", &finding.fail_to_pass),
        ("PASS_TO_PASS", &finding.pass_to_pass),
    ] {
        task.other
            .insert(field.to_owned(), json::value(tests).to_string().into());
    }
    task
}
