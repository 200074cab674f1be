//! An entry under `agents:`: which agent it stands for, and what of it enters a request.

mod agent;
mod presets;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::agent::{Agent, AgentProperties, CommandSettings, CostReport, HttpSettings};
use self::presets::{PRESETS, Preset};
use super::tool::{Fields, OutputForm, ToolSettings};
use super::{CLAUDE_CODE, RELAY, argv};
use crate::error::{Error, Result};
use crate::model::finding_scope::FindingScope;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentSettings {
    /// Without it, the agent's name is its type.
    #[serde(rename = "type")]
    kind: Option<String>,
    pub model: Option<String>,
    base_url: Option<String>,
    api_key_env: Option<String>,
    parameters: BTreeMap<String, Value>,
    argv: Vec<String>,
    inputs: Option<Vec<PathBuf>>,
    env: Vec<String>,
    tools: Option<bool>,
    /// The form of a tool's output.
    output: Option<OutputForm>,
    fields: Option<Fields>,
    /// Which of a tool's findings count. The default is diff.
    scope: Option<FindingScope>,
    /// The exit codes of a tool that did its work. The default is [0].
    ok_exit: Option<Vec<i32>>,
    /// A tool's version. It enters the keys, so change it when you upgrade the tool.
    version: Option<String>,
    /// A sandbox's command, put before a tool's argv. {dir} stands for the folder that must be writable in it.
    wrapper: Vec<String>,
}

/// What an agent's name stands for. From recipe 2 on, its hash enters each request.
#[derive(PartialEq, Eq, Serialize)]
pub struct Definition {
    #[serde(rename = "type")]
    kind: String,
    /// It holds no machine's paths.
    argv: Vec<String>,
    /// Only the names of the variables, since their values are credentials.
    env: BTreeSet<String>,
}

const BUILT_IN: [&str; 4] = [CLAUDE_CODE, "codex", "gemini", RELAY];

/// The agents that need no entry under `agents:`.
pub fn ready_made() -> impl Iterator<Item = &'static str> {
    BUILT_IN
        .into_iter()
        .chain(PRESETS.map(|preset| preset.kind))
}

impl AgentSettings {
    fn kind(&self, name: &str) -> String {
        self.kind.as_deref().unwrap_or(name).trim().to_lowercase()
    }

    pub fn agent(&self, name: &str) -> Result<Agent> {
        let kind = self.kind(name);
        let base_url = self.base_url.clone();
        if base_url
            .as_ref()
            .is_some_and(|url| !url.starts_with("http://") && !url.starts_with("https://"))
        {
            return Err(Error::input("base_url must start with http:// or https://"));
        }
        if kind == "anthropic"
            && self
                .parameters
                .get("stream")
                .is_some_and(|stream| *stream != false)
        {
            return Err(Error::input("an agent of type anthropic cannot `stream`"));
        }
        let (agent, allowed_keys): (_, &[&str]) = match kind.as_str() {
            CLAUDE_CODE => (Agent::ClaudeCode { base_url }, &["base_url", "tools"]),
            "codex" => (Agent::Codex { base_url }, &["base_url", "tools"]),
            "gemini" => (Agent::Gemini { base_url }, &["base_url", "tools"]),
            RELAY => (Agent::Relay, &["parameters", "tools"]),
            "command" => (
                Agent::Command(self.command()?),
                &["argv", "inputs", "env", "parameters", "tools"],
            ),
            "tool" => (
                Agent::Tool(Box::new(self.tool()?)),
                &[
                    "argv", "inputs", "env", "output", "fields", "scope", "ok_exit", "version",
                    "wrapper",
                ],
            ),
            _ => (
                Agent::Http(self.http(self.preset(&kind)?)),
                &["base_url", "api_key_env", "parameters"],
            ),
        };
        let keys = [
            ("base_url", self.base_url.is_some()),
            ("api_key_env", self.api_key_env.is_some()),
            ("parameters", !self.parameters.is_empty()),
            ("argv", !self.argv.is_empty()),
            ("inputs", self.inputs.is_some()),
            ("env", !self.env.is_empty()),
            ("tools", self.tools.is_some()),
            ("output", self.output.is_some()),
            ("fields", self.fields.is_some()),
            ("scope", self.scope.is_some()),
            ("ok_exit", self.ok_exit.is_some()),
            ("version", self.version.is_some()),
            ("wrapper", !self.wrapper.is_empty()),
            ("model", self.model.is_some() && kind == "tool"),
        ];
        for (key, is_set) in keys {
            if is_set && !allowed_keys.contains(&key) {
                return Err(Error::input(format!(
                    "`{key}` means nothing to an agent of type {kind}"
                )));
            }
        }
        Ok(agent)
    }

    fn preset(&self, kind: &str) -> Result<&'static Preset> {
        match PRESETS.iter().find(|preset| preset.kind == kind) {
            Some(preset) => Ok(preset),
            None if self.kind.is_none() => Err(Error::input(
                "it needs a `type`, such as `command` or `openai`",
            )),
            None => Err(Error::unknown(
                "type",
                kind,
                ready_made().chain(["command", "tool"]),
            )),
        }
    }

    fn command(&self) -> Result<CommandSettings> {
        if self.argv.is_empty() {
            return Err(Error::input(
                "a command needs `argv`, such as [python3, reviewer.py]",
            ));
        }
        let inputs = self.inputs.clone().ok_or_else(|| {
            Error::input("a command needs `inputs`").hint(
                "list the files that decide its answers, so that editing one changes the keys",
            )
        })?;
        Ok(CommandSettings {
            argv: self.argv.clone(),
            inputs,
            env: self.env.clone(),
        })
    }

    fn tool(&self) -> Result<ToolSettings> {
        let output = self.output.ok_or_else(|| {
            Error::input("a tool needs `output`, the form of what it prints or writes")
                .hint("choose from: sarif, rdjson, rdjsonl, json, jsonl, csv, tsv, markdown")
        })?;
        let tool = ToolSettings {
            argv: self.argv.clone(),
            inputs: self.inputs.clone().unwrap_or_default(),
            env: self.env.clone(),
            wrapper: self.wrapper.clone(),
            version: self.version.clone(),
            ok_exit: self.ok_exit.clone().unwrap_or_else(|| vec![0]),
            output,
            fields: self.fields.clone(),
            scope: self.scope.unwrap_or(FindingScope::Diff),
        };
        tool.check()?;
        Ok(tool)
    }

    /// A provider's key goes only to that provider, unless `api_key_env` says otherwise.
    fn http(&self, preset: &Preset) -> HttpSettings {
        let is_anthropic = preset.kind == "anthropic";
        let is_qwen = preset.kind == "qwen";
        let api_key_env = self.api_key_env.clone();
        match &self.base_url {
            Some(base_url) => HttpSettings {
                is_anthropic,
                is_qwen,
                needs_model: is_anthropic,
                base_url: base_url.clone(),
                base_url_env: None,
                api_key_env,
            },
            None => HttpSettings {
                is_anthropic,
                is_qwen,
                // OPENAI_BASE_URL can name a server that has only one model.
                needs_model: !matches!(preset.kind, "llama.cpp" | "openai"),
                base_url: preset.base_url.to_owned(),
                base_url_env: preset.base_url_env,
                api_key_env: api_key_env.or_else(|| preset.api_key_env.map(str::to_owned)),
            },
        }
    }

    /// `None` if the name says all that is known of who answers. So it is with a type's own name, and with a relay,
    /// which anyone may answer.
    pub fn definition(&self, name: &str) -> Option<Definition> {
        let kind = self.kind(name);
        let name = name.trim().to_lowercase();
        let is_named_by_type = kind == name && self.argv.is_empty();
        let is_named_relay = kind == RELAY && ready_made().all(|other| other != name);
        if is_named_by_type || is_named_relay {
            return None;
        }
        let inputs = self.inputs.as_deref().unwrap_or_default();
        Some(Definition {
            kind,
            argv: self
                .argv
                .iter()
                .map(|word| argv::portable(word, inputs))
                .collect(),
            env: self.env.iter().cloned().collect(),
        })
    }

    pub fn base_url(&self) -> Option<&str> {
        self.base_url.as_deref()
    }

    pub fn argv(&self) -> &[String] {
        &self.argv
    }

    pub fn has_tools(&self, name: &str) -> bool {
        if self.tools == Some(false) {
            return false;
        }
        let properties = match self.agent(name) {
            Ok(agent) => agent.properties(),
            Err(_) => AgentProperties::EMBEDDED,
        };
        properties.can_use_tools
    }

    /// The parameters as a request holds them: each value is JSON text, and the defaults of the
    /// agent's type are filled in. A tool's only parameter is its version.
    pub fn parameters(&self, name: &str) -> BTreeMap<String, String> {
        let default = match &*self.kind(name) {
            "anthropic" => Some(("max_tokens", "16000")),
            "qwen" => Some(("enable_thinking", "false")),
            _ => None,
        };
        let mut parameters = BTreeMap::new();
        if let Some((name, value)) = default {
            parameters.insert(name.to_owned(), value.to_owned());
        }
        for (name, value) in &self.parameters {
            parameters.insert(name.clone(), value.to_string());
        }
        if let Some(version) = &self.version {
            parameters.insert("version".to_owned(), Value::from(&**version).to_string());
        }
        parameters
    }
}
