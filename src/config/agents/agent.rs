//! The kinds of agent, and the properties of each.

use std::path::PathBuf;

use crate::config::tool::ToolSettings;

/// An agent's settings, checked against its type. [`super::AgentSettings::agent`] says which `type` means which.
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
