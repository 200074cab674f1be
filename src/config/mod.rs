//! reviewlore.yaml: where it is, what it says, and what it leaves to defaults.

mod agents;
mod check;
mod collection;
mod conditions;
pub mod edit;
mod exclude;
mod expect;
mod schema;
mod split;
mod yaml;

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::time::Duration;

use agents::AgentSettings;
pub use agents::{Agent, CommandSettings, HttpSettings, Price, Prices};
pub use collection::Collection;
pub use exclude::Exclusions;
pub use expect::Expectation;
pub use schema::{FilterSettings, Project as ProjectSettings, PromptFile, Settings};
pub use split::{Cases, Split};

use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::role::{Role, Scope};
use crate::workspace::text;

pub const FILE_NAME: &str = "reviewlore.yaml";
pub const CLAUDE_CODE: &str = "claude-code";
pub const RELAY: &str = "relay";

/// The newest set of request-building rules that this release knows.
const RECIPE: u32 = 1;

#[derive(Clone, Debug)]
pub struct Config {
    pub path: PathBuf,
    /// Paths in the file are relative to this.
    pub folder: PathBuf,
    /// The agent that an embedding program brings.
    pub own_agent_name: Option<String>,
    /// Set in a project's own view of the config.
    is_of_one_project: bool,
    settings: Settings,
}

impl Deref for Config {
    type Target = Settings;

    fn deref(&self) -> &Settings {
        &self.settings
    }
}

/// For the command line's overrides.
impl DerefMut for Config {
    fn deref_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }
}

/// For editors, most of which know draft 7 best.
pub fn json_schema() -> schemars::Schema {
    let mut schema = schemars::generate::SchemaSettings::draft07()
        .into_generator()
        .into_root_schema_for::<Settings>();
    schema.insert("title".to_owned(), FILE_NAME.into());
    schema.insert("required".to_owned(), ["projects"].into());
    schema
}

/// What `--backend` and `backend.name` choose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BackendChoice {
    Replay,
    /// With an agent in place of the config's, if one was named.
    Live(Option<String>),
}

impl BackendChoice {
    pub fn named(name: &str, agents: &[&str]) -> Result<Self> {
        match name.trim().to_lowercase().as_str() {
            "replay" => Ok(Self::Replay),
            "live" => Ok(Self::Live(None)),
            lower => match agents.iter().find(|agent| agent.to_lowercase() == lower) {
                Some(agent) => Ok(Self::Live(Some((*agent).to_owned()))),
                None => Err(Error::unknown(
                    "backend",
                    name,
                    ["replay", "live"].into_iter().chain(agents.iter().copied()),
                )),
            },
        }
    }
}

impl Config {
    /// `own_agent` is the name of an agent that an embedding program brings.
    pub fn load(path: &Path, own_agent: Option<&str>) -> Result<Self> {
        let content = text::read(path)?.ok_or_else(|| {
            Error::in_file(path, "no such file")
                .hint("run this in a workspace, or name one with `-C DIR` or `--config FILE`")
        })?;
        Self::parse(path, &content, own_agent)
    }

    pub fn parse(path: &Path, content: &str, own_agent: Option<&str>) -> Result<Self> {
        let place = crate::error::shown(path);
        // A newer recipe may come with keys that this release does not know.
        check::recipe(content).map_err(|error| error.at(&place))?;
        let mut settings = yaml::parse(&place, content)?;
        let own_lists = settings
            .projects
            .values_mut()
            .filter_map(|project| project.conditions.as_mut());
        for conditions in own_lists.chain([&mut settings.conditions]) {
            *conditions = conditions.iter().flat_map(Condition::expanded).collect();
        }
        agents::spell_as_defined(&mut settings);
        // On Gerrit, `repo` only names the repository in the PR files.
        for (name, project) in &mut settings.projects {
            if project.is_on_gerrit() && project.repo.is_empty() {
                project.repo.clone_from(name);
            }
        }
        let config = Self {
            path: path.to_owned(),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            own_agent_name: own_agent.map(str::to_owned),
            is_of_one_project: false,
            settings,
        };
        check::check(&config, own_agent)
            .map_err(|error| error.at(place))
            .map(|()| config)
    }

    /// For reading results that come without a config.
    pub fn assumed(projects: Vec<String>, conditions: Vec<Condition>) -> Self {
        let projects = projects
            .into_iter()
            .map(|name| (name, schema::Project::default()))
            .collect();
        Self {
            path: FILE_NAME.into(),
            folder: PathBuf::new(),
            own_agent_name: None,
            is_of_one_project: false,
            settings: Settings {
                projects,
                conditions,
                ..Settings::default()
            },
        }
    }

    /// The named projects, or all if none is named, in the config's order.
    pub fn chosen_projects(&self, names: &[String]) -> Result<Vec<&String>> {
        chosen("project", self.projects.keys(), |name| name, names)
    }

    pub fn token_file(&self) -> Option<PathBuf> {
        let path = self
            .backend
            .claude_code
            .oauth_token_file
            .as_deref()
            .filter(|path| !path.is_empty())?;
        let in_home = path
            .strip_prefix("~/")
            .and_then(|rest| Some(std::env::home_dir()?.join(rest)));
        Some(in_home.unwrap_or_else(|| self.folder.join(path)))
    }

    pub fn subject_repo(&self, project: &str) -> Option<PathBuf> {
        let path = &self.projects.get(project)?.subject_repo;
        (!path.is_empty()).then(|| self.folder.join(path))
    }

    pub fn agent_names<'a>(&'a self, own_agent: Option<&'a str>) -> Vec<&'a str> {
        let ready_made = agents::ready_made()
            .filter(|name| !self.agents.contains_key(*name))
            .map(|name| -> &'a str { name });
        self.agents
            .keys()
            .map(String::as_str)
            .chain(ready_made)
            .chain(own_agent)
            .collect()
    }

    pub fn agent_settings(&self, name: &str) -> AgentSettings {
        self.agents.get(name).cloned().unwrap_or_default()
    }

    pub fn agent_named(&self, name: &str) -> Result<Agent> {
        self.agent_settings(name).agent(name)
    }

    /// The condition's model, or the agent's, or the role's. The defaults apply to Claude Code alone.
    pub fn model(&self, scope: &Scope, agent: &str) -> Option<String> {
        let (chosen, default) = match scope.role {
            Role::Filter => (&self.filter.actionability.model, "claude-sonnet-4-6"),
            Role::Label | Role::Categorize => (&self.label.model, "claude-sonnet-4-6"),
            Role::Extract => (&self.models.optimizer_extract, "claude-sonnet-4-6"),
            Role::Consolidate => (&self.models.optimizer_consolidate, "claude-opus-4-6"),
            Role::Review => (&self.models.reviewer, "claude-sonnet-4-6[1m]"),
            Role::Itemize => (&self.models.itemizer, "claude-sonnet-4-6"),
            Role::Rerank => (&self.models.reranker, "claude-sonnet-4-6"),
            Role::Describe => (&self.models.describer, "claude-sonnet-4-6"),
            Role::Judge => (&self.models.judge, "claude-opus-4-6[1m]"),
            Role::Rate => (&self.models.rater, "claude-sonnet-4-6[1m]"),
        };
        let own = self
            .own_choices(scope)
            .and_then(|(_, model)| model.clone())
            .or(self.agent_settings(agent).model);
        let is_claude_code = matches!(self.agent_named(agent), Ok(Agent::ClaudeCode { .. }));
        own.or(chosen.clone())
            .or_else(|| is_claude_code.then(|| default.to_owned()))
    }

    /// The most that one call may cost, in US dollars.
    pub fn budget(&self, role: Role) -> f64 {
        let (chosen, default) = match role {
            Role::Filter => (self.filter.actionability.budget, 50.0),
            Role::Label | Role::Categorize => (self.label.budget, 50.0),
            Role::Extract => (self.budgets.optimizer_extract, 25.0),
            Role::Consolidate => (self.budgets.optimizer_consolidate, 50.0),
            Role::Review => (self.budgets.reviewer, 100.0),
            Role::Itemize => (self.budgets.itemizer, 50.0),
            Role::Rerank => (self.budgets.reranker, 50.0),
            Role::Describe => (self.budgets.describer, 50.0),
            Role::Judge => (self.budgets.judge, 50.0),
            Role::Rate => (self.budgets.rater, 50.0),
        };
        chosen.map_or(default, |budget| budget.0)
    }

    pub fn timeout(&self, role: Role) -> Duration {
        let default = match role {
            Role::Filter | Role::Label | Role::Describe => 300,
            Role::Extract | Role::Itemize | Role::Rerank => 600,
            Role::Consolidate | Role::Categorize => 900,
            Role::Review | Role::Judge | Role::Rate => 3600,
        };
        Duration::from_secs(
            self.backend
                .timeout
                .map_or(default, |seconds| seconds.get().into()),
        )
    }
}

fn chosen<'a, T>(
    kind: &str,
    all: impl Iterator<Item = &'a T> + Clone,
    name_of: fn(&T) -> &str,
    names: &[String],
) -> Result<Vec<&'a T>> {
    match names
        .iter()
        .find(|name| !all.clone().any(|known| name_of(known) == *name))
    {
        Some(unknown) => Err(Error::unknown(kind, unknown, all.map(name_of))),
        None => Ok(all
            .filter(|known| names.is_empty() || names.iter().any(|name| name == name_of(known)))
            .collect()),
    }
}
