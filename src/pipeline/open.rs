//! Opens a workspace, and chooses the projects to work on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::backend::replay::Replay;
use crate::config::Config;
use crate::envelope::store::Store;
use crate::error::{Error, Result, shown};
use crate::model::folder_name;
use crate::model::judge;
use crate::prompt::Prompts;
use crate::stage::{Asking, Project, Workspace};
use crate::workspace::files::Files;
use crate::workspace::{layout, text};

/// `root` is the data root that the user named, which even a trial leaves as it is.
pub fn workspace(config: Config, root: Option<PathBuf>, is_trial: bool) -> Result<Workspace> {
    let main_root: PathBuf = config
        .folder
        .join(&config.output_dir)
        .components()
        .collect();
    let root = root.unwrap_or_else(|| {
        let mut root = main_root.clone().into_os_string();
        if is_trial {
            root.push("-trial");
        }
        root.into()
    });
    Ok(Workspace {
        prompts: Prompts::new(&config)?,
        config,
        store: Store::new(root.join(layout::ENVELOPES)),
        root,
        is_trial,
        main_root,
        judge: None,
        scoring: Default::default(),
        inputs_hashes: Default::default(),
        rankings: Default::default(),
    })
}

/// The same workspace, without a command's choice of judge and scoring.
pub fn again(opened: &Workspace) -> Result<Workspace> {
    let root = Some(opened.root.clone());
    workspace(opened.config.clone(), root, opened.is_trial)
}

/// Leaves only the judge of this name, if one is named.
pub fn choose_judge(workspace: &mut Workspace, name: Option<&str>) -> Result<()> {
    let judges = workspace
        .config
        .projects
        .keys()
        .flat_map(|project| workspace.config.for_project(project).judges.clone());
    let known: indexmap::IndexSet<String> = judges.map(|judge| judge.name).collect();
    if let Some(unknown) = name.filter(|name| !known.contains(*name)) {
        return Err(Error::unknown(
            "judge",
            unknown,
            known.iter().map(String::as_str),
        ));
    }
    workspace.judge = name.map(str::to_owned);
    Ok(())
}

/// A config for a data root that comes without one: the projects and reviewed conditions on disk.
pub fn assumed_config(root: &Path) -> Result<Config> {
    let mut projects = text::names_in(root)?;
    projects.retain(|name| {
        folder_name::check_folder_name("project", name).is_ok()
            && root.join(name).join(layout::SPLIT).is_dir()
    });
    let mut conditions = Vec::new();
    for project in &projects {
        let files = Files::new(root.join(project));
        for condition in files.conditions()? {
            let reviews = files.path(&layout::condition_folder(layout::REVIEWS, &condition));
            if reviews.is_dir() && condition.first_judge.name == judge::USUAL {
                conditions.push(condition);
            }
        }
    }
    conditions.sort_by(|a, b| a.name().cmp(b.name()));
    conditions.dedup();
    Ok(Config::assumed(projects, conditions))
}

pub struct Selection {
    pub names: Vec<String>,
    /// Configured projects that were passed over because they have no data.
    pub without_data: Vec<String>,
}

/// The named projects, or else all that have data.
pub fn projects(workspace: &Workspace, named: &[String]) -> Result<Selection> {
    let has_data = |name: &String| {
        workspace.root.join(name).is_dir()
            || (workspace.is_trial && workspace.main_root.join(name).is_dir())
    };
    let has_judge =
        |name: &String| workspace.judge.is_none() || !workspace.config_of(name).judges.is_empty();
    let chosen = workspace
        .config
        .chosen_projects(named)?
        .into_iter()
        .cloned();
    if let Some(judge) = &workspace.judge
        && let Some(project) = named.iter().find(|name| !has_judge(name))
    {
        return Err(Error::input(format!(
            "project {project} has no judge `{judge}`"
        )));
    }
    let chosen = chosen.filter(has_judge);
    let (names, without_data): (Vec<_>, Vec<_>) = chosen.partition(has_data);
    let named_one_lacks_data = !named.is_empty() && !without_data.is_empty();
    if names.is_empty() || named_one_lacks_data {
        let name = without_data.first().map_or("<project>", String::as_str);
        let folder = shown(&workspace.root.join(name).join(layout::COLLECTED));
        return Err(
            Error::input(format!("there is no data for project {name}")).hint(format!(
                "run `relo collect {name}`, or put its PR files in {folder}"
            )),
        );
    }
    Ok(Selection {
        names,
        without_data,
    })
}

/// The named project, or else the only one that has data. `what` names, for the error, what the command reads from it.
pub fn one_project(workspace: &Workspace, named: Option<&String>, what: &str) -> Result<String> {
    match &projects(workspace, named.cloned().as_slice())?.names[..] {
        [name] => Ok(name.clone()),
        names => Err(Error::input(format!("{what} come from one project"))
            .hint(format!("pass --project: {}", names.join(", ")))),
    }
}

pub fn for_reading<'a>(workspace: &'a Workspace, names: &'a [String]) -> Result<Vec<Project<'a>>> {
    names
        .iter()
        .map(|name| Project::open(workspace, name, replaying(workspace)))
        .collect()
}

/// As [`replaying`], for a derivation that will not be written.
pub fn only_replaying(workspace: &Workspace) -> Asking {
    Asking {
        backend: Arc::new(Replay(workspace.store.only_to_read())),
        ..replaying(workspace)
    }
}

/// Strict replay of what was last recorded.
pub fn replaying(workspace: &Workspace) -> Asking {
    Asking {
        backend: Arc::new(Replay(workspace.store())),
        agent: None,
        is_forced: false,
        chosen: None,
        is_lenient: false,
        is_eager: false,
        shard: None,
    }
}
