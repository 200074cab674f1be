//! One candidate: a checkout without the patch and one with it, each installed and tested.
//! Git never enters a checkout whose code has run, since that code could have configured it.

use std::fs;
use std::path::{Path, PathBuf};

use tokio::process::Command;

use super::Checker;
use super::compare::compare;
use super::shell::{Log, Ran, Shell};
use super::specs::Spec;
use super::statuses::Statuses;
use super::statuses::junit::{self, Reports};
use crate::backend::agents::process;
use crate::error::Error;
use crate::git::Repository;
use crate::model::task::{Finding, Outcome, Task};

pub struct Attempt<'a> {
    pub checker: &'a Checker,
    pub git: &'a Path,
    pub task: &'a Task,
    pub spec: &'a Spec,
    pub repository: Repository,
    /// Both sides run at this one path, since a test's id can hold it.
    pub folder: PathBuf,
    pub log: Log,
}

/// The runs of the tests so far, in order. A spec fills one of the two lists.
#[derive(Default)]
struct Runs {
    pytest: Vec<Statuses>,
    /// These become statuses only at the end, since a test's id depends on the other tests of every run.
    junit: Vec<Reports>,
}

/// Why a candidate went no further.
pub struct Stop {
    pub outcome: Outcome,
    pub reason: String,
}

impl Stop {
    pub fn new(outcome: Outcome, reason: String) -> Self {
        Self { outcome, reason }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::new(Outcome::Error, error.message)
    }
}

impl Attempt<'_> {
    pub async fn run(&mut self) -> Result<Finding, Stop> {
        let task = self.task;
        let arguments = self.check_out("before").await?;
        self.apply(&task.patch, &["--check"], Outcome::PatchFails)
            .await?;
        let mut runs = Runs::default();
        self.install_and_test("before", &arguments, &mut runs)
            .await?;
        let set_aside = self.folder.with_file_name("before");
        fs::rename(&self.folder, set_aside).map_err(|error| Error::in_file(&self.folder, error))?;
        self.check_out("after").await?;
        self.apply(&task.patch, &[], Outcome::PatchFails).await?;
        self.install_and_test("after", &arguments, &mut runs)
            .await?;
        let mut statuses = runs.pytest;
        statuses.extend(junit::statuses(&runs.junit));
        let (before, after) = statuses.split_at(self.checker.repeats.into());
        if after.iter().all(|run| run.0.is_empty()) {
            let source = if self.spec.junit_xml.is_some() {
                "at `junit_xml`"
            } else {
                "in the form of `pytest -rA`"
            };
            return Err(Stop::new(
                Outcome::Error,
                format!("the tests left no result {source}; see the log"),
            ));
        }
        Ok(compare(before, after))
    }

    fn checkout(&self) -> PathBuf {
        self.folder.join("repo")
    }

    /// Checks out the base commit and applies the test patch. Returns the arguments for the tests.
    async fn check_out(&mut self, side: &str) -> Result<Vec<String>, Stop> {
        let task = self.task;
        self.log.write_line(&format!(
            "== {side} the patch: check out {}",
            task.base_commit
        ))?;
        Shell::create_folders(&self.folder)?;
        self.repository
            .check_out(&task.base_commit, &self.checkout())?;
        if self.spec.requirements().is_some() {
            let commit = task
                .environment_setup_commit
                .as_ref()
                .unwrap_or(&task.base_commit);
            self.repository
                .check_out(commit, &self.folder.join("environment"))?;
        }
        let listed = self
            .apply(
                &task.test_patch,
                &["--apply", "--numstat", "-z"],
                Outcome::TestPatchFails,
            )
            .await?;
        let paths = listed
            .split('\0')
            .filter_map(|entry| entry.splitn(3, '\t').nth(2));
        let is_file = |path: &&str| {
            fs::symlink_metadata(self.checkout().join(path))
                .is_ok_and(|metadata| metadata.is_file())
        };
        let files: Vec<String> = paths.filter(is_file).map(str::to_owned).collect();
        Ok(self.spec.test_arguments(&files))
    }

    /// Git refuses a path that is outside the checkout, in `.git`, or beyond a link.
    async fn apply(
        &mut self,
        patch: &str,
        options: &[&str],
        failure: Outcome,
    ) -> Result<String, Stop> {
        let mut git = Command::new(self.git);
        git.args(["apply", "--whitespace=nowarn"])
            .args(options)
            .current_dir(self.checkout());
        git.env_clear().env("GIT_CONFIG_NOSYSTEM", "1");
        let end = if patch.ends_with('\n') { "" } else { "\n" };
        let ended = process::run(git, &format!("{patch}{end}"), self.checker.shell.timeout).await;
        let ended = ended.map_err(|error| Error::input(format!("cannot run git: {error}")))?;
        let ended = ended.ok_or(Error::input("`git apply` did not end in time"))?;
        if ended.status.success() {
            return Ok(String::from_utf8_lossy(&ended.stdout).into_owned());
        }
        let stderr = String::from_utf8_lossy(&ended.stderr);
        self.log.write_line(&stderr)?;
        let last_line = stderr.lines().last().unwrap_or_default();
        let reason = last_line.trim_start_matches("error: ");
        Err(Stop::new(failure, reason.to_owned()))
    }

    async fn install_and_test(
        &mut self,
        side: &str,
        arguments: &[String],
        runs: &mut Runs,
    ) -> Result<(), Stop> {
        let spec = self.spec;
        if let Some(command) = spec.python_command() {
            // A missing interpreter says nothing about the candidate, so it is not a failed install.
            let step = format!("{side} the patch: make a Python environment");
            self.required_step(&step, &[command], Outcome::Error)
                .await?;
        }
        let commands = spec.install_commands();
        if !commands.is_empty() {
            let step = format!("{side} the patch: install");
            self.required_step(&step, &commands, Outcome::InstallFails)
                .await?;
        }

        let checkout = self.checkout();
        if let Some(path) = &spec.junit_xml {
            // Reports that are there already do not come from these tests, so they are discarded.
            Reports::take(&checkout, path)?;
        }
        for run in 1..=self.checker.repeats {
            let step = format!("{side} the patch: test run {run}");
            let ran = self.step(&step, &spec.test_commands(), arguments).await?;
            match &spec.junit_xml {
                Some(path) => runs.junit.push(Reports::take(&checkout, path)?),
                None => runs.pytest.push(Statuses::from_pytest(&ran.output)),
            }
        }
        Ok(())
    }

    /// Runs a step whose failure stops the candidate with the outcome `failure`.
    async fn required_step(
        &mut self,
        step: &str,
        commands: &[String],
        failure: Outcome,
    ) -> Result<(), Stop> {
        let ran = self.step(step, commands, &[]).await?;
        if !ran.is_success {
            return Err(Stop::new(failure, format!("{step}: {}", ran.error_line())));
        }
        Ok(())
    }

    async fn step(
        &mut self,
        step: &str,
        commands: &[String],
        arguments: &[String],
    ) -> Result<Ran, Stop> {
        let shell = &self.checker.shell;
        self.log
            .write_line(format!("== {step} {}", arguments.join(" ")).trim_end())?;
        let ran = shell
            .run(&self.folder, commands, arguments, &mut self.log)
            .await?;
        ran.ok_or_else(|| {
            Stop::new(
                Outcome::Timeout,
                format!("{step}: over {} s", shell.timeout.as_secs()),
            )
        })
    }
}
