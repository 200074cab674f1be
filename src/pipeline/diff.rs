//! Finds what the two arguments of `diff` name: a condition here, a folder of results, or a git revision.

use std::path::Path;

use super::{Goal, open};
use crate::config::{Config, FILE_NAME};
use crate::error::{Error, Result, shown};
use crate::git::Repository;
use crate::model::condition::Condition;
use crate::model::contrast::Contrast;
use crate::score::contrast;
use crate::score::contrast::Side;
use crate::stage::Workspace;

/// Where a command was started.
pub struct Here<'a> {
    pub folder: &'a Path,
    pub config: &'a Path,
    pub open: &'a dyn Fn() -> Result<Workspace>,
}

pub struct Source {
    /// The argument without its condition. Empty for this workspace.
    place: String,
    pub workspace: Workspace,
    condition: Option<String>,
    /// Holds the files of a revision.
    _checkout: Option<tempfile::TempDir>,
}

impl Source {
    /// Reads `CONDITION`, `FOLDER`, `REVISION`, or either of the last two with `:CONDITION`.
    pub fn named(text: &str, here: &Here) -> Result<Self> {
        let own = (here.open)();
        let mut known = Vec::new();
        match own {
            Ok(workspace)
                if workspace
                    .config
                    .all_conditions()
                    .iter()
                    .any(|it| it.name() == text) =>
            {
                return Ok(Self {
                    place: String::new(),
                    workspace,
                    condition: Some(text.to_owned()),
                    _checkout: None,
                });
            }
            Ok(workspace) => known.extend(
                workspace
                    .config
                    .all_conditions()
                    .iter()
                    .map(|it| it.name().to_owned()),
            ),
            Err(error) if here.config.exists() => return Err(error),
            Err(_) => {}
        }
        let readings = [(text, None)].into_iter().chain(
            text.rsplit_once(':')
                .map(|(place, name)| (place, Some(name))),
        );
        for (place, condition) in readings {
            if let Some((workspace, checkout)) =
                find(place, here).map_err(|error| error.at(place))?
            {
                return Ok(Self {
                    place: place.to_owned(),
                    workspace,
                    condition: condition.map(str::to_owned),
                    _checkout: checkout,
                });
            }
        }
        Err(Error::unknown(
            "condition, folder or git revision",
            text,
            known.iter().map(String::as_str),
        ))
    }

    fn label(&self, condition: &str) -> String {
        if self.place.is_empty() {
            condition.to_owned()
        } else {
            format!("{}:{condition}", self.place)
        }
    }

    fn at(&self, error: Error) -> Error {
        if self.place.is_empty() {
            error
        } else {
            error.at(&self.place)
        }
    }

    fn side(&self, names: &[String], condition: &str) -> Result<Side> {
        let observe = || {
            let projects = open::for_reading(&self.workspace, names)?;
            Side::load(self.label(condition), &projects, &self.trials(condition)?)
        };
        observe().map_err(|error| self.at(error))
    }

    fn trials(&self, condition: &str) -> Result<Vec<Condition>> {
        self.workspace
            .config
            .chosen_conditions(&[condition.to_owned()])
    }

    /// A gate must not pass on results that are older than the prompts and the config beside them.
    pub async fn require_current(&self, contrasts: &[(String, Contrast)]) -> Result<()> {
        if !self.workspace.config.path.is_file() || !self.workspace.store().exists() {
            return Ok(());
        }
        for (condition, contrast) in contrasts {
            let goal = Goal::Experiment {
                conditions: self.trials(condition)?,
                reviews: true,
                judges: true,
            };
            let derivation = super::derive(
                &self.workspace,
                &contrast.projects,
                &open::replaying(&self.workspace),
                &goal,
            )
            .await?;
            derivation.require_answers()?;
            if !derivation.differences()?.is_empty() {
                let problem = format!(
                    "the results of {} are not those that its config and prompts give",
                    self.label(condition)
                );
                return Err(Error::input(problem).hint("bring them up to date with `relo run`"));
            }
        }
        Ok(())
    }
}

fn find(place: &str, here: &Here) -> Result<Option<(Workspace, Option<tempfile::TempDir>)>> {
    let folder = here.folder.join(place);
    let load = |config: &Path| open::workspace(Config::load(config, None)?, None, false);
    let name = here.config.file_name().unwrap_or(FILE_NAME.as_ref());
    if let Some(config) = [folder.join(name), folder.join(FILE_NAME)]
        .iter()
        .find(|config| config.is_file())
    {
        return Ok(Some((load(config)?, None)));
    }
    let config = open::assumed_config(&folder)?;
    if !config.projects.is_empty() {
        return Ok(Some((open::workspace(config, Some(folder), false)?, None)));
    }
    let own = here.config.parent().unwrap_or(Path::new(""));
    let repository = Repository::around(own).filter(|_| !place.contains(':'));
    let Some(tree) = repository
        .as_ref()
        .map(|it| it.tree_at(place, own))
        .transpose()?
        .flatten()
    else {
        let is_other_folder = folder.is_dir() && !place.is_empty();
        let error = Error::input(format!(
            "the folder has no {FILE_NAME}, and is no data root"
        ));
        return if is_other_folder {
            Err(error)
        } else {
            Ok(None)
        };
    };
    let checkout = tempfile::tempdir()
        .map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
    repository
        .iter()
        .try_for_each(|it| it.export(&tree, checkout.path(), &[]))?;
    let config = checkout.path().join(name);
    if !config.is_file() {
        return Err(Error::input(format!(
            "this revision has no {}",
            shown(here.config)
        )));
    }
    let workspace = load(&config)?;
    if !workspace.root.starts_with(checkout.path()) || !workspace.root.is_dir() {
        return Err(Error::input("this revision holds no results")
            .hint("commit the data root, or compare two folders"));
    }
    Ok(Some((workspace, Some(checkout))))
}

/// One contrast for each pair of conditions, with the name of the second. `conditions` and `projects` narrow the choice.
pub fn contrasts(
    first: &Source,
    second: &Source,
    conditions: &[String],
    projects: &[String],
) -> Result<Vec<(String, Contrast)>> {
    let [old, new] = [first, second]
        .map(|it| open::projects(&it.workspace, projects).map_err(|error| it.at(error)));
    let (old, new) = (old?.names, new?.names);
    let shared: Vec<String> = old.into_iter().filter(|name| new.contains(name)).collect();
    let in_second = second.workspace.config.all_conditions();
    let pairs: Vec<(&str, &str)> = match (first.condition.as_deref(), second.condition.as_deref()) {
        (None, None) if conditions.is_empty() => in_second
            .iter()
            .filter(|it| it.trial() == 1)
            .map(|it| (it.name(), it.name()))
            .collect(),
        (None, None) => conditions.iter().map(|name| (&**name, &**name)).collect(),
        _ if !conditions.is_empty() => {
            return Err(Error::input(
                "--condition is for two folders or revisions that name none",
            ));
        }
        (old, new) => old.or(new).zip(new.or(old)).into_iter().collect(),
    };
    let mut contrasts = Vec::new();
    for (old, new) in pairs {
        if !conditions.is_empty() || first.condition.is_some() || second.condition.is_some() {
            [(first, old), (second, new)]
                .iter()
                .try_for_each(|(it, name)| {
                    it.trials(name).map(drop).map_err(|error| it.at(error))
                })?;
        }
        let has = |it: &Source, project: &str, name: &str| {
            it.workspace
                .config_of(project)
                .conditions
                .iter()
                .any(|it| it.name() == name)
        };
        let projects = shared
            .iter()
            .filter(|project| has(first, project, old) && has(second, project, new))
            .cloned();
        // Histories are pooled, and each benchmark stands alone.
        let (benchmarks, histories): (Vec<_>, Vec<_>) =
            projects.partition(|it| second.workspace.config.projects[it].is_benchmark());
        for projects in [&histories[..]]
            .into_iter()
            .chain(benchmarks.chunks(1))
            .filter(|it| !it.is_empty())
        {
            contrasts.push((
                new.to_owned(),
                contrast::between(&first.side(projects, old)?, &second.side(projects, new)?),
            ));
        }
    }
    if contrasts.is_empty() {
        let lacking = if shared.is_empty() {
            "project"
        } else {
            "condition in any project"
        };
        return Err(Error::input(format!("the two sides share no {lacking}"))
            .hint("a side can name its condition, as in main:generic"));
    }
    Ok(contrasts)
}

/// Where neither side names a condition: each `project/condition` of the first that the second has lost.
pub fn dropped(first: &Source, second: &Source, projects: &[String]) -> Result<Vec<String>> {
    let all = |source: &Source| -> Result<Vec<String>> {
        let names = open::projects(&source.workspace, projects)?.names;
        let of = |project: &String| {
            source
                .workspace
                .config_of(project)
                .conditions
                .iter()
                .map(|it| format!("{project}/{}", it.set_up()))
                .collect::<Vec<_>>()
        };
        Ok(names.iter().flat_map(of).collect())
    };
    let (mut old, new) = (all(first)?, all(second)?);
    old.retain(|name| {
        first.condition.is_none() && second.condition.is_none() && !new.contains(name)
    });
    old.dedup();
    Ok(old)
}
