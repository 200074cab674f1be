//! Who answers a scope's calls, and all that this puts into their requests.

use std::path::{Path, PathBuf};

use super::ask::Asker;
use crate::config::Agent;
use crate::envelope::{Request, hash_bytes, hash_json};
use crate::error::{Error, Result};
use crate::model::case::Change;
use crate::model::condition::Condition;
use crate::model::pull_request::Sha;
use crate::model::recipe::Recipe;
use crate::model::role::Tools;
use crate::model::slot::Scope;
use crate::workspace::{limits, text};

const READ_ONLY_TOOLS: [&str; 3] = ["read", "grep", "glob"];

const NOT_INPUTS: [&str; 5] = [
    ".git",
    ".DS_Store",
    "__pycache__",
    ".mypy_cache",
    ".ruff_cache",
];

impl Asker<'_> {
    /// The condition's agent, or the role's, or the one chosen on the command line, or the config's.
    pub fn agent(&self, scope: &Scope) -> String {
        if let Some(own) = self.config.own_agent(scope) {
            return own.to_owned();
        }
        let chosen = self.take(&scope.to_string()).agent;
        chosen.unwrap_or_else(|| self.config.agent.clone())
    }

    /// The model that answers, or the agent if it names none.
    pub fn answerer(&self, scope: &Scope) -> String {
        let agent = self.agent(scope);
        self.config.model(scope, &agent).unwrap_or(agent)
    }

    /// The files of a change, if the scope's agent is to read them.
    pub fn readable_tree<'c>(&self, scope: &Scope, change: &'c Change) -> Option<&'c Sha> {
        let tree = change.tree.as_ref()?;
        if self.has_tools(scope) {
            Some(tree)
        } else {
            None
        }
    }

    /// Whether the scope's calls come with a checkout.
    fn has_tools(&self, scope: &Scope) -> bool {
        let reads_code = match scope.role.properties().tools {
            Tools::Never => false,
            Tools::Always => true,
            Tools::ByMethod => self
                .config
                .judge(scope)
                .is_some_and(|judge| judge.method().properties().reads_code),
        };
        let agent = self.agent(scope);
        reads_code
            && !self.workspace.is_trial
            && self.config.agent_settings(&agent).has_tools(&agent)
    }

    /// A request of the scope, still without its prompts and its tree.
    pub fn blank_request(&self, scope: &Scope) -> Result<Request> {
        let config = &self.config;
        let agent = self.agent(scope);
        // An agent that the config does not know belongs to a program that embeds this one.
        let kind = config.agent_named(&agent).ok();
        let effort = if config.agent_properties(&agent).takes_effort {
            scope.role.properties().effort
        } else {
            ""
        };
        Ok(Request {
            role: scope.role.name().to_owned(),
            model: config.model(scope, &agent).unwrap_or_default(),
            effort: effort.to_owned(),
            parameters: config.agent_settings(&agent).parameters(&agent),
            inputs_sha256: match kind.as_ref().and_then(Agent::inputs) {
                Some(inputs) => self.inputs_hash(&agent, inputs)?,
                None => String::new(),
            },
            agent_sha256: self.definition_hash(&agent),
            tools: if self.has_tools(scope) {
                READ_ONLY_TOOLS.map(str::to_owned).into()
            } else {
                Vec::new()
            },
            trial: config.reviewer(scope).map_or(1, Condition::trial),
            take: self.take(&scope.to_string()).number().get(),
            agent,
            ..Request::default()
        })
    }

    /// Only the hash enters a request, because a command's `argv` may hold a secret.
    fn definition_hash(&self, agent: &str) -> String {
        let definition = match self.config.recipe {
            // The first release had no tools, so no key of it can change.
            Recipe::One if self.config.tool_named(agent).is_none() => None,
            _ => self.config.agent_settings(agent).definition(agent),
        };
        definition.as_ref().map(hash_json).unwrap_or_default()
    }

    /// Hashed once, so that every request of a run names the same inputs.
    fn inputs_hash(&self, agent: &str, inputs: &[PathBuf]) -> Result<String> {
        let mut known = self
            .workspace
            .inputs_hashes
            .lock()
            .expect("no holder of the lock panics");
        if !known.contains_key(agent) {
            let root = self.workspace.root.canonicalize().unwrap_or_default();
            let hashes = inputs
                .iter()
                .map(|input| self.config.folder.join(input))
                .map(|input| match input.canonicalize() {
                    Ok(input) if root.starts_with(&input) => Err(Error::in_file(
                        &input,
                        "it holds the data root, so every run would change it",
                    )),
                    _ => content_hash(&input, 0),
                });
            let hashes = hashes
                .collect::<Result<Vec<_>>>()
                .map_err(|error| error.at(format!("agents.{agent}.inputs")))?;
            known.insert(agent.to_owned(), hash_json(&hashes));
        }
        Ok(known[agent].clone())
    }
}

/// Whether a name within a `command` agent's inputs counts among them.
pub fn is_input(name: &str) -> bool {
    !NOT_INPUTS.contains(&name) && !name.starts_with(".env") && !text::is_backup(name)
}

/// Hashes a file, or a folder's names and files. Text is first normalised as a prompt is.
fn content_hash(path: &Path, depth: usize) -> Result<String> {
    if path.is_dir() && depth < 32 {
        let names = text::names_where(path, is_input)?;
        let entries = names
            .into_iter()
            .map(|name| Ok((content_hash(&path.join(&name), depth + 1)?, name)));
        return Ok(hash_json(&entries.collect::<Result<Vec<_>>>()?));
    }
    let bytes = limits::DATASET
        .read(path)
        .map_err(|error| Error::in_file(path, error))?;
    let content =
        text::decode(bytes.clone()).map_or(bytes, |text| text::normalized(&text).into_bytes());
    Ok(hash_bytes(&content))
}
