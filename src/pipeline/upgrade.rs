//! Moves a workspace to a newer recipe.
//!
//! The steps are: leave a note beside the config, replace the outdated prompts, edit the config, write the results,
//! and remove the note. Each file is replaced whole and each step can be repeated. So while the note is there, the
//! upgrade can be killed and run again.

#[cfg(test)]
mod tests;

use std::fs;
use std::path::{Path, PathBuf};

use super::job::Job;
use super::verify::{self, Verification};
use super::{Derivation, Goal, open};
use crate::config::{Config, recipe_line};
use crate::error::{Error, Result, shown};
use crate::model::recipe::Recipe;
use crate::model::upgrade::{Report, State};
use crate::prompt::Copies;
use crate::stage::{Asking, Project, Workspace};
use crate::workspace::layout::Unit;
use crate::workspace::saved::{self, Saved};
use crate::workspace::text;

const NOTE: &str =
    "`relo upgrade` has begun here. Run it again to finish, and it removes this file.\n";

pub struct Upgrade {
    /// The workspace as it will be. No file has to be written for that.
    pub workspace: Workspace,
    /// The projects that have data.
    pub projects: Vec<String>,
    pub is_resumed: bool,
    from: u32,
    copies: Copies,
    /// In the order in which they are written. The config is the last.
    edits: Vec<Edit>,
}

struct Edit {
    file: Saved,
    new_text: String,
}

impl Upgrade {
    /// `None` if there is nothing to do. It writes nothing.
    pub fn prepare(old: &Workspace, target: Recipe) -> Result<Option<Self>> {
        let path = &old.config.path;
        let is_resumed = note_path(path).exists();
        if old.config.recipe == target && !is_resumed {
            return Ok(None);
        }
        let file = Saved::read(saved::real_path(path)?)?;
        let new_text = recipe_line::set(&file.text, Recipe::NEWEST_NUMBER, file.newline())
            .map_err(|error| error.at(shown(path)))?;
        let mut config = Config::parse(path, &new_text, old.config.own_agent_name.as_deref())?;
        config.recipe = target;
        let mut workspace = open::workspace(config, Some(old.root.clone()), false)?;

        let copies = workspace.prompts.pass_over_outdated_copies();
        let mut edits = Vec::new();
        for outdated in &copies.outdated {
            let file = Saved::read(saved::real_path(&outdated.path)?)?;
            let lines = text::normalized(outdated.new_text) + "\n";
            let new_text = lines.replace('\n', file.newline());
            edits.push(Edit { file, new_text });
        }
        if new_text != file.text {
            edits.push(Edit { file, new_text });
        }
        let mut projects: Vec<String> = workspace.config.projects.keys().cloned().collect();
        projects.retain(|name| workspace.root.join(name).is_dir());
        Ok(Some(Self {
            workspace,
            projects,
            is_resumed,
            from: old.config.recipe_number.get(),
            copies,
            edits,
        }))
    }

    /// What it would do, still without the plan of its calls.
    pub fn report(&self) -> Result<Report> {
        let mut adopted = Vec::new();
        for project in open::for_reading(&self.workspace, &self.projects)? {
            let mut units = project.units(&project.config().conditions);
            units.push(Unit::evaluation());
            for unit in units {
                if project.is_adopted(&unit)? {
                    adopted.push(format!("{} {}", project.name, unit.name));
                }
            }
        }
        let outdated = self.copies.outdated.iter();
        Ok(Report {
            state: State::Planned,
            from: self.from,
            to: Recipe::NEWEST_NUMBER,
            is_resumed: self.is_resumed,
            prompts_replaced: outdated.map(|copy| shown(&copy.path)).collect(),
            prompts_left: self.copies.edited.iter().map(|path| shown(path)).collect(),
            adopted,
            ..Report::default()
        })
    }

    /// Writes the prompts and the config. If one of them cannot be written, none is.
    pub fn begin(&self) -> Result<()> {
        let config = &self.workspace.config;
        let note = note_path(&config.path);
        if self.is_resumed {
            text::sweep(&config.folder.join("."));
        }
        fs::write(&note, NOTE)
            .map_err(|error| Error::in_file(&note, format!("cannot write: {error}")))?;
        let staged: Result<Vec<_>> = self
            .edits
            .iter()
            .map(|edit| edit.file.stage(&edit.new_text))
            .collect();
        if staged.is_err() && !self.is_resumed {
            self.end()?;
        }
        for file in staged? {
            file.publish()?;
        }
        // A replaced prompt may be among a `command` agent's inputs.
        self.workspace
            .inputs_hashes
            .lock()
            .expect("no holder of the lock panics")
            .clear();
        Ok(())
    }

    /// Writes the derived files and the checked block. If they hold, the upgrade is over.
    pub async fn write_results(&self) -> Result<Verification> {
        let verification = verify::verify(&self.workspace, &[], true).await?;
        if verification.differences.is_empty() {
            self.end()?;
        }
        Ok(verification)
    }

    pub fn end(&self) -> Result<()> {
        let note = note_path(&self.workspace.config.path);
        fs::remove_file(&note).map_err(|error| Error::in_file(&note, error))
    }
}

/// `reviewlore.yaml.upgrading`
fn note_path(config: &Path) -> PathBuf {
    let mut path = config.as_os_str().to_owned();
    path.push(".upgrading");
    path.into()
}

/// An upgrade asks for all that `run` does.
impl Job for Upgrade {
    /// Whether every answer is there.
    type Output = bool;

    async fn derive<'a>(
        &'a self,
        workspace: &'a Workspace,
        asking: &Asking,
    ) -> Result<(Derivation<'a>, bool)> {
        let derivation =
            super::derive(workspace, &self.projects, asking, &Goal::Everything).await?;
        let is_answered = !derivation.is_waiting();
        Ok((derivation, is_answered))
    }

    fn units(&self, project: &Project) -> Vec<Unit> {
        Goal::Everything.units(project)
    }

    fn goal(&self) -> Option<&Goal> {
        None
    }
}
