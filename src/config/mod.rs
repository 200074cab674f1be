//! reviewlore.yaml: where it is, what it says, and what it leaves to defaults.

mod above;
mod agent_names;
mod agents;
mod argv;
mod check;
mod collection;
mod conditions;
pub mod edit;
mod exclude;
mod expect;
mod platform;
mod prices;
mod reasons;
pub mod recipe_line;
mod schema;
mod split;
pub mod tool;
mod triage;
mod yaml;

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use above::config_above;
use agents::AgentSettings;
pub use agents::{Agent, AgentProperties, CommandSettings, CostReport, HttpSettings};
pub use argv::InputWord;
pub use collection::Collection;
pub use exclude::Exclusions;
pub use expect::Expectation;
pub use platform::{CaseSource, Platform};
pub use prices::{Price, Prices};
use schema::ModelAndBudget;
pub use schema::{FilterSettings, Project as ProjectSettings, PromptFile, Settings};
pub use split::{Cases, Split};
use tool::ToolSettings;
pub use triage::{Triage, TriageSample};

use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::recipe::Recipe;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::workspace::text;

pub const FILE_NAME: &str = "reviewlore.yaml";
pub const CLAUDE_CODE: &str = "claude-code";
pub const RELAY: &str = "relay";

#[derive(Clone, Debug)]
pub struct Config {
    pub path: PathBuf,
    /// Paths in the file are relative to this.
    pub folder: PathBuf,
    pub recipe: Recipe,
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
        check::stated_recipe(content).map_err(|error| error.at(&place))?;
        let mut settings = yaml::parse(&place, content)?;
        let number = settings.recipe_number.get();
        let recipe =
            Recipe::numbered(number).ok_or_else(|| check::newer_recipe(number).at(&place))?;
        agent_names::spell_as_defined(&mut settings);
        conditions::name_built_ins(&mut settings, recipe);
        // On Gerrit, `repo` only names the repository in the PR files.
        for (name, project) in &mut settings.projects {
            if project.platform() == Platform::Gerrit && project.repo.is_empty() {
                project.repo.clone_from(name);
            }
        }
        let config = Self {
            path: path.to_owned(),
            folder: path.parent().unwrap_or(Path::new("")).to_owned(),
            recipe,
            own_agent_name: own_agent.map(str::to_owned),
            is_of_one_project: false,
            settings,
        };
        check::check(&config, own_agent).map_err(|error| error.at(place))?;
        Ok(config)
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
            recipe: Recipe::One,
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
        if path.is_empty() {
            return None;
        }
        Some(self.folder.join(path))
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

    /// `None` if the agent is of another type.
    pub fn tool_named(&self, agent: &str) -> Option<ToolSettings> {
        match self.agent_named(agent) {
            Ok(Agent::Tool(tool)) => Some(*tool),
            _ => None,
        }
    }

    /// The tool that makes the condition's reviews, if one does.
    pub fn tool_of(&self, condition: &Condition) -> Option<ToolSettings> {
        self.tool_named(condition.agent.as_deref()?)
    }

    /// Fails if the agent is a tool, which can answer no question.
    pub fn refuse_tool(&self, agent: &str) -> Result<()> {
        if self.tool_named(agent).is_none() {
            return Ok(());
        }
        Err(
            Error::input(format!("`{agent}` is a tool, which can only review")).hint(format!(
                "make it a condition's agent, as in `conditions: [{{name: {agent}, agent: {agent}}}]`, \
                 and run that with `--backend live --allow-exec`"
            )),
        )
    }

    /// An agent that the config does not know belongs to a program that embeds this one.
    pub fn agent_properties(&self, name: &str) -> AgentProperties {
        match self.agent_named(name) {
            Ok(agent) => agent.properties(),
            Err(_) => AgentProperties::EMBEDDED,
        }
    }

    /// The condition's model, or else the agent's, or else the config's for the role, or else the role's default.
    pub fn model(&self, scope: &Scope, agent: &str) -> Option<String> {
        if self.tool_named(agent).is_some() {
            return None;
        }
        let chosen = self
            .own_choices(scope)
            .model
            .map(str::to_owned)
            .or(self.agent_settings(agent).model)
            .or(self.role_settings(scope.role).model);
        if chosen.is_none() && self.agent_properties(agent).has_default_models {
            return Some(scope.role.default_model(self.recipe).to_owned());
        }
        chosen
    }

    /// Where the config chooses what [`Self::model`] returns, in words for a message.
    pub fn model_key(&self, scope: &Scope, agent: &str) -> String {
        if self.own_choices(scope).model.is_some() {
            return match (self.reviewer(scope), scope.judge_name()) {
                (Some(condition), _) => format!("`model` of condition {}", condition.set_up()),
                (None, judge) => format!("`model` of judge {}", judge.unwrap_or_default()),
            };
        }
        if self.agent_settings(agent).model.is_some() {
            return format!("`agents.{agent}.model`");
        }
        let key = match scope.role {
            Role::Filter => "filter.actionability.model",
            Role::Label | Role::Categorize => "label.model",
            Role::Extract => "models.optimizer_extract",
            Role::Consolidate => "models.optimizer_consolidate",
            Role::Review => "models.reviewer",
            Role::Itemize => "models.itemizer",
            Role::Judge => "models.judge",
            Role::Triage => "models.triager",
            Role::Rate => "models.rater",
            Role::Rerank => "models.reranker",
            Role::Describe => "models.describer",
        };
        format!("`{key}`")
    }

    /// The most that one call may cost, in US dollars.
    pub fn budget(&self, role: Role) -> f64 {
        match self.role_settings(role).budget {
            Some(budget) => budget.0,
            None => role.properties().default_budget_usd,
        }
    }

    pub fn timeout(&self, role: Role) -> Duration {
        Duration::from_secs(match self.backend.timeout {
            Some(seconds) => seconds.get().into(),
            None => role.properties().default_timeout_seconds,
        })
    }

    /// The model and the budget that the config's keys give a role.
    fn role_settings(&self, role: Role) -> ModelAndBudget {
        let models = &self.models;
        let budgets = &self.budgets;
        let (model, budget) = match role {
            Role::Filter => return self.filter.actionability.clone(),
            Role::Label | Role::Categorize => return self.label.clone(),
            Role::Extract => (&models.optimizer_extract, budgets.optimizer_extract),
            Role::Consolidate => (&models.optimizer_consolidate, budgets.optimizer_consolidate),
            Role::Review => (&models.reviewer, budgets.reviewer),
            Role::Itemize => (&models.itemizer, budgets.itemizer),
            Role::Judge => (&models.judge, budgets.judge),
            Role::Triage => (&models.triager, budgets.triager),
            Role::Rate => (&models.rater, budgets.rater),
            Role::Rerank => (&models.reranker, budgets.reranker),
            Role::Describe => (&models.describer, budgets.describer),
        };
        ModelAndBudget {
            model: model.clone(),
            budget,
        }
    }
}

/// The items with these names, or all if there are no names, in the order of `all`. An unknown name is an error.
fn chosen<'a, T>(
    kind: &str,
    all: impl Iterator<Item = &'a T> + Clone,
    name_of: fn(&T) -> &str,
    names: &[String],
) -> Result<Vec<&'a T>> {
    for name in names {
        if !all.clone().any(|known| name_of(known) == name) {
            return Err(Error::unknown(kind, name, all.map(name_of)));
        }
    }
    let is_chosen =
        |known: &&T| names.is_empty() || names.iter().any(|name| name == name_of(known));
    Ok(all.filter(is_chosen).collect())
}
