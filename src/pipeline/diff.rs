//! Finds what the two arguments of `diff` name: a condition here, a folder of results, or a git revision.

mod doubts;

use std::ffi::OsStr;
use std::path::Path;

pub use self::doubts::Doubts;
use super::open;
use crate::config::{Config, FILE_NAME};
use crate::error::{Error, Result, shown};
use crate::git::Repository;
use crate::model::condition::Condition;
use crate::model::contrast::Contrast;
use crate::score::contrast;
use crate::score::contrast::{Side, SidePair};
use crate::stage::Workspace;
use crate::workspace::temporary::TemporaryFolder;

/// Where a command was started.
pub struct Here<'a> {
    pub folder: &'a Path,
    /// The folder that `.` stands for. It is above `folder` if the workspace is.
    pub home: &'a Path,
    pub config: &'a Path,
    pub open: &'a dyn Fn() -> Result<Workspace>,
}

impl Here<'_> {
    fn config_name(&self) -> &OsStr {
        self.config.file_name().unwrap_or(FILE_NAME.as_ref())
    }
}

/// What one argument of `diff` names.
pub struct Source {
    /// The argument without its condition. Empty for this workspace.
    place: String,
    pub workspace: Workspace,
    /// A data root can come without a config. Nothing then says what its results should be.
    has_config: bool,
    condition: Option<String>,
    /// Set for a revision, whose files it keeps from being deleted while they are read.
    checkout: Option<TemporaryFolder>,
}

impl Source {
    /// Reads `CONDITION`, `FOLDER`, `REVISION`, or either of the last two with `:CONDITION`.
    pub fn named(text: &str, here: &Here) -> Result<Self> {
        let mut known = Vec::new();
        match (here.open)() {
            Ok(workspace) => {
                for condition in workspace.config.all_conditions() {
                    known.push(condition.name().to_owned());
                }
                if known.iter().any(|name| name == text) {
                    return Ok(Self {
                        place: String::new(),
                        workspace,
                        has_config: here.config.is_file(),
                        condition: Some(text.to_owned()),
                        checkout: None,
                    });
                }
            }
            Err(error) if here.config.exists() => return Err(error),
            // Folders can be compared from outside any workspace.
            Err(_) => {}
        }
        if let Some(source) = Self::find(text, None, here)? {
            return Ok(source);
        }
        if let Some((place, condition)) = text.rsplit_once(':')
            && let Some(source) = Self::find(place, Some(condition), here)?
        {
            return Ok(source);
        }
        Err(Error::unknown(
            "condition, folder or git revision",
            text,
            known.iter().map(String::as_str),
        ))
    }

    fn find(place: &str, condition: Option<&str>, here: &Here) -> Result<Option<Self>> {
        let found = find_results(place, here).map_err(|error| error.at(place))?;
        Ok(found.map(|found| Self {
            place: place.to_owned(),
            workspace: found.workspace,
            has_config: found.has_config,
            condition: condition.map(str::to_owned),
            checkout: found.checkout,
        }))
    }

    fn label(&self, condition: &str) -> String {
        if self.place.is_empty() {
            condition.to_owned()
        } else {
            format!("{}:{condition}", self.place)
        }
    }

    fn place_or_here(&self) -> &str {
        if self.place.is_empty() || self.place == "." {
            "this workspace"
        } else {
            &self.place
        }
    }

    /// Says in the error which side it is about.
    fn locate(&self, error: Error) -> Error {
        if self.place.is_empty() {
            error
        } else {
            error.at(&self.place)
        }
    }

    fn side(&self, names: &[String], condition: &str, with_rivals: bool) -> Result<Side> {
        let load = || {
            let projects = open::for_reading(&self.workspace, names)?;
            let mut side = Side::load(self.label(condition), &projects, &self.trials(condition)?)?;
            if with_rivals {
                side.load_rivals(&projects)?;
            }
            Ok::<_, Error>(side)
        };
        load().map_err(|error| self.locate(error))
    }

    fn trials(&self, condition: &str) -> Result<Vec<Condition>> {
        self.workspace
            .config
            .chosen_conditions(&[condition.to_owned()])
    }

    fn project_names(&self, chosen: &[String]) -> Result<Vec<String>> {
        Ok(open::projects(&self.workspace, chosen)?.names)
    }

    fn has_condition(&self, project: &str, name: &str) -> bool {
        let config = self.workspace.config_of(project);
        config
            .conditions
            .iter()
            .any(|condition| condition.name() == name)
    }

    /// Each set-up of each project, as `project/condition`.
    fn set_ups(&self, projects: &[String]) -> Result<Vec<String>> {
        let mut set_ups = Vec::new();
        for project in self.project_names(projects)? {
            for condition in &self.workspace.config_of(&project).conditions {
                set_ups.push(format!("{project}/{}", condition.set_up()));
            }
        }
        set_ups.dedup();
        Ok(set_ups)
    }
}

struct Found {
    workspace: Workspace,
    has_config: bool,
    checkout: Option<TemporaryFolder>,
}

/// Reads `place` as a folder, and failing that as a git revision.
fn find_results(place: &str, here: &Here) -> Result<Option<Found>> {
    let folder = match place {
        "." => here.home.join(place),
        _ => here.folder.join(place),
    };
    if let Some(found) = in_folder(&folder, here)? {
        return Ok(Some(found));
    }
    if let Some(found) = at_revision(place, here)? {
        return Ok(Some(found));
    }
    if folder.is_dir() && !place.is_empty() {
        return Err(Error::input(format!(
            "the folder has no {FILE_NAME}, and is no data root"
        )));
    }
    Ok(None)
}

/// A folder holds results if it has a config, or if it is a data root by itself.
fn in_folder(folder: &Path, here: &Here) -> Result<Option<Found>> {
    let found = |workspace, has_config| Found {
        workspace,
        has_config,
        checkout: None,
    };
    for config in [folder.join(here.config_name()), folder.join(FILE_NAME)] {
        if config.is_file() {
            return Ok(Some(found(load_workspace(&config)?, true)));
        }
    }
    // This workspace's own data root must answer to its config, however it is named.
    if here.config.is_file() {
        let workspace = (here.open)()?;
        if is_same_folder(&workspace.root, folder) {
            return Ok(Some(found(workspace, true)));
        }
    }
    let config = open::assumed_config(folder)?;
    if config.projects.is_empty() {
        return Ok(None);
    }
    let workspace = open::workspace(config, Some(folder.to_owned()), false)?;
    Ok(Some(found(workspace, false)))
}

fn is_same_folder(first: &Path, second: &Path) -> bool {
    match (first.canonicalize(), second.canonicalize()) {
        (Ok(first), Ok(second)) => first == second,
        _ => false,
    }
}

/// Checks out this workspace as it was at a revision of the repository around it.
fn at_revision(revision: &str, here: &Here) -> Result<Option<Found>> {
    // Git would read what follows a colon as a path.
    if revision.contains(':') {
        return Ok(None);
    }
    let workspace_folder = here.config.parent().unwrap_or(Path::new(""));
    let Some(repository) = Repository::around(workspace_folder) else {
        return Ok(None);
    };
    let Some(tree) = repository.tree_at(revision, workspace_folder)? else {
        return Ok(None);
    };
    let checkout = TemporaryFolder::new()
        .map_err(|error| Error::input(format!("cannot make a temporary folder: {error}")))?;
    repository.export(&tree, checkout.path(), &[])?;
    let config = checkout.path().join(here.config_name());
    if !config.is_file() {
        return Err(
            Error::input(format!("this revision has no {}", shown(here.config)))
                .hint("there is nothing to compare with until the workspace has been merged there"),
        );
    }
    let mut workspace = load_workspace(&config)?;
    if !workspace.root.starts_with(checkout.path()) || !workspace.root.is_dir() {
        return Err(Error::input("this revision holds no results")
            .hint("commit the data root, or compare two folders"));
    }
    borrow_uncommitted(&mut workspace, workspace_folder, here);
    Ok(Some(Found {
        workspace,
        has_config: true,
        checkout: Some(checkout),
    }))
}

/// Clones are seldom committed, and envelopes need not be. Both find their content by its hash, so those of the
/// present workspace serve any revision.
fn borrow_uncommitted(revision: &mut Workspace, workspace_folder: &Path, here: &Here) {
    let checkout = revision.config.folder.clone();
    for project in revision.config.projects.values_mut() {
        if project.subject_repo.is_empty()
            || Repository::open(&checkout.join(&project.subject_repo)).is_ok()
        {
            continue;
        }
        if let Ok(clone) = workspace_folder.join(&project.subject_repo).canonicalize() {
            project.subject_repo = clone.to_string_lossy().into_owned();
        }
    }
    if !revision.store.exists()
        && let Ok(present) = (here.open)()
    {
        revision.store = present.store;
    }
}

fn load_workspace(config: &Path) -> Result<Workspace> {
    open::workspace(Config::load(config, None)?, None, false)
}

/// The names of a condition of the first source and of the one of the second that is compared with it.
struct ConditionPair {
    old: String,
    new: String,
}

impl ConditionPair {
    fn new(old: &str, new: &str) -> Self {
        Self {
            old: old.to_owned(),
            new: new.to_owned(),
        }
    }
}

/// A source that names no condition takes that of the other. If neither names one, each of the `chosen` conditions is
/// compared with itself, or else each that the second source has.
fn condition_pairs(
    first: &Source,
    second: &Source,
    chosen: &[String],
) -> Result<Vec<ConditionPair>> {
    match (&first.condition, &second.condition) {
        (None, None) if chosen.is_empty() => {
            let all = second.workspace.config.all_conditions();
            let first_trials = all.iter().filter(|condition| condition.trial() == 1);
            Ok(first_trials
                .map(|condition| ConditionPair::new(condition.name(), condition.name()))
                .collect())
        }
        (None, None) => Ok(chosen
            .iter()
            .map(|name| ConditionPair::new(name, name))
            .collect()),
        _ if !chosen.is_empty() => Err(Error::input(
            "--condition is for two folders or revisions that name none",
        )),
        (Some(old), Some(new)) => Ok(vec![ConditionPair::new(old, new)]),
        (Some(name), None) | (None, Some(name)) => Ok(vec![ConditionPair::new(name, name)]),
    }
}

/// Gives both sources the second's budget of comments, which takes no call. If theirs differed, it returns a sentence
/// that says so. A data root without a config takes the other's budget silently.
pub fn share_budget(first: &mut Source, second: &mut Source) -> Option<String> {
    let old = &mut first.workspace.config.comment_budget;
    let new = &mut second.workspace.config.comment_budget;
    if !second.has_config {
        *new = *old;
    }
    let replaced = std::mem::replace(old, *new);
    if replaced == *new || !first.has_config {
        return None;
    }
    let [before, after] = [replaced, *new].map(|budget| match budget {
        Some(budget) => format!("within {budget}"),
        None => "over all comments".to_owned(),
    });
    Some(format!(
        "the two sides have different budgets: {} is scored {before}, and {} {after}",
        first.place_or_here(),
        second.place_or_here()
    ))
}

/// A contrast, with the names that its two conditions have in their own configs.
pub struct Compared {
    old: String,
    new: String,
    pub contrast: Contrast,
}

/// `conditions` and `projects` narrow the choice.
pub fn compare(
    first: &Source,
    second: &Source,
    conditions: &[String],
    projects: &[String],
) -> Result<Vec<Compared>> {
    let mut comparisons = Vec::new();
    for (new, contrast) in contrasts(first, second, conditions, projects)? {
        let old = first.condition.as_ref().unwrap_or(&new).clone();
        comparisons.push(Compared { old, new, contrast });
    }
    Ok(comparisons)
}

/// The contrasts of each pair of conditions, each with the name of its second condition.
fn contrasts(
    first: &Source,
    second: &Source,
    conditions: &[String],
    projects: &[String],
) -> Result<Vec<(String, Contrast)>> {
    let mut shared = first
        .project_names(projects)
        .map_err(|error| first.locate(error))?;
    let in_second = second
        .project_names(projects)
        .map_err(|error| second.locate(error))?;
    shared.retain(|project| in_second.contains(project));
    let are_conditions_named =
        !conditions.is_empty() || first.condition.is_some() || second.condition.is_some();

    let is_one_workspace =
        first.workspace.root.canonicalize().ok() == second.workspace.root.canonicalize().ok();
    let mut pairs = Vec::new();
    for ConditionPair { old, new } in condition_pairs(first, second, conditions)? {
        // A condition that the user named must exist on both sides.
        if are_conditions_named {
            first.trials(&old).map_err(|error| first.locate(error))?;
            second.trials(&new).map_err(|error| second.locate(error))?;
        }
        let (benchmarks, histories): (Vec<String>, Vec<String>) = shared
            .iter()
            .filter(|project| {
                first.has_condition(project, &old) && second.has_condition(project, &new)
            })
            .cloned()
            .partition(|project| second.workspace.config.projects[project].is_benchmark());
        // Histories are pooled, and each benchmark stands alone.
        let mut groups = Vec::new();
        if !histories.is_empty() {
            groups.push(histories.as_slice());
        }
        groups.extend(benchmarks.chunks(1));
        for group in groups {
            pairs.push(SidePair {
                condition: new.clone(),
                first: first.side(group, &old, is_one_workspace && old != new)?,
                second: second.side(group, &new, false)?,
            });
        }
    }
    if pairs.is_empty() {
        let lacking = if shared.is_empty() {
            "project"
        } else {
            "condition in any project"
        };
        return Err(Error::input(format!("the two sides share no {lacking}"))
            .hint("a side can name its condition, as in main:generic"));
    }
    Ok(contrast::compare_all(pairs))
}

/// Each `project/condition` that the first source has and the second lacks. There are none if a side names its
/// condition, because the others then do not matter.
pub fn dropped(first: &Source, second: &Source, projects: &[String]) -> Result<Vec<String>> {
    let mut dropped = first.set_ups(projects)?;
    let kept = second.set_ups(projects)?;
    if first.condition.is_some() || second.condition.is_some() {
        return Ok(Vec::new());
    }
    dropped.retain(|name| !kept.contains(name));
    Ok(dropped)
}
