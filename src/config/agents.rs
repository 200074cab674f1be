//! `agents:`: who can answer a call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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

/// An agent's settings, checked against its type. [`AgentSettings::agent`] says which `type` means which.
#[derive(Clone, Debug)]
// A variant that no `type` constructs is dead code, so forgetting its word does not compile.
#[deny(dead_code)]
pub enum Agent {
    ClaudeCode { base_url: Option<String> },
    Codex { base_url: Option<String> },
    Gemini { base_url: Option<String> },
    Relay,
    Command(CommandSettings),
    Tool(Box<ToolSettings>),
    Http(HttpSettings),
}

/// All that the rest of the program needs to know of a kind of agent, apart from how to call it.
pub struct AgentProperties {
    /// Whether its requests carry the role's effort.
    pub takes_effort: bool,
    pub can_use_tools: bool,
    /// Whether the roles' default models are its own.
    pub has_default_models: bool,
    pub cost_report: CostReport,
    /// Whether it calls anything that may cost money, so that the user must confirm the plan.
    pub needs_confirmation: bool,
}

/// What an agent's answer tells of its cost.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CostReport {
    /// It states the cost, and stops itself at a budget.
    Dollars,
    Tokens,
    Nothing,
}

impl AgentProperties {
    /// The properties of an agent that an embedding program brings.
    pub const EMBEDDED: Self = Self {
        takes_effort: true,
        can_use_tools: true,
        has_default_models: false,
        cost_report: CostReport::Nothing,
        needs_confirmation: true,
    };
}

impl Agent {
    pub fn properties(&self) -> AgentProperties {
        match self {
            Agent::ClaudeCode { .. } => AgentProperties {
                takes_effort: true,
                can_use_tools: true,
                has_default_models: true,
                cost_report: CostReport::Dollars,
                needs_confirmation: true,
            },
            Agent::Codex { .. } => AgentProperties {
                takes_effort: true,
                can_use_tools: true,
                has_default_models: false,
                cost_report: CostReport::Tokens,
                needs_confirmation: true,
            },
            Agent::Gemini { .. } => AgentProperties {
                takes_effort: false,
                can_use_tools: true,
                has_default_models: false,
                cost_report: CostReport::Tokens,
                needs_confirmation: true,
            },
            Agent::Relay => AgentProperties {
                takes_effort: true,
                can_use_tools: true,
                has_default_models: false,
                cost_report: CostReport::Nothing,
                needs_confirmation: false,
            },
            Agent::Command(_) => AgentProperties {
                takes_effort: true,
                can_use_tools: true,
                has_default_models: false,
                cost_report: CostReport::Nothing,
                needs_confirmation: true,
            },
            Agent::Tool(_) => AgentProperties {
                takes_effort: false,
                can_use_tools: false,
                has_default_models: false,
                cost_report: CostReport::Nothing,
                needs_confirmation: true,
            },
            Agent::Http(_) => AgentProperties {
                takes_effort: false,
                can_use_tools: false,
                has_default_models: false,
                cost_report: CostReport::Tokens,
                needs_confirmation: true,
            },
        }
    }

    /// The files that decide its answers, if it has such a setting. Their hash enters its requests.
    pub fn inputs(&self) -> Option<&[PathBuf]> {
        match self {
            Agent::Command(command) => Some(&command.inputs),
            Agent::Tool(tool) => Some(&tool.inputs),
            Agent::ClaudeCode { .. }
            | Agent::Codex { .. }
            | Agent::Gemini { .. }
            | Agent::Relay
            | Agent::Http(_) => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct CommandSettings {
    pub argv: Vec<String>,
    pub inputs: Vec<PathBuf>,
    /// The names of variables to pass on.
    pub env: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct HttpSettings {
    pub is_anthropic: bool,
    pub is_qwen: bool,
    /// Whether the API rejects a request that names no model.
    pub needs_model: bool,
    pub base_url: String,
    /// A variable that overrides a preset's URL.
    pub base_url_env: Option<&'static str>,
    pub api_key_env: Option<String>,
}

const BUILT_IN: [&str; 4] = [CLAUDE_CODE, "codex", "gemini", RELAY];

/// A type of HTTP agent, with the defaults of its provider.
struct Preset {
    kind: &'static str,
    base_url: &'static str,
    /// The variable that overrides the URL.
    base_url_env: Option<&'static str>,
    api_key_env: Option<&'static str>,
}

const PRESETS: [Preset; 8] = [
    Preset {
        kind: "anthropic",
        base_url: "https://api.anthropic.com",
        base_url_env: Some("ANTHROPIC_BASE_URL"),
        api_key_env: Some("ANTHROPIC_API_KEY"),
    },
    Preset {
        kind: "openai",
        base_url: "https://api.openai.com/v1",
        base_url_env: Some("OPENAI_BASE_URL"),
        api_key_env: Some("OPENAI_API_KEY"),
    },
    Preset {
        kind: "deepseek",
        base_url: "https://api.deepseek.com/v1",
        base_url_env: None,
        api_key_env: Some("DEEPSEEK_API_KEY"),
    },
    Preset {
        kind: "qwen",
        base_url: "https://dashscope.aliyuncs.com/compatible-mode/v1",
        base_url_env: None,
        api_key_env: Some("DASHSCOPE_API_KEY"),
    },
    Preset {
        kind: "moonshot",
        base_url: "https://api.moonshot.cn/v1",
        base_url_env: None,
        api_key_env: Some("MOONSHOT_API_KEY"),
    },
    Preset {
        kind: "gemini-api",
        base_url: "https://generativelanguage.googleapis.com/v1beta/openai",
        base_url_env: None,
        api_key_env: Some("GEMINI_API_KEY"),
    },
    Preset {
        kind: "llama.cpp",
        base_url: "http://127.0.0.1:8080/v1",
        base_url_env: None,
        api_key_env: None,
    },
    Preset {
        kind: "ollama",
        base_url: "http://127.0.0.1:11434/v1",
        base_url_env: None,
        api_key_env: None,
    },
];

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
