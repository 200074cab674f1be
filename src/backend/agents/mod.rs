//! The agents: what answers a live call. Each is a [`Backend`] that records nothing itself.

mod api_key;
mod claude_code;
mod cloud_provider;
mod codex;
mod command;
mod gemini;
mod http;
pub mod process;
pub mod relay;
pub mod relay_owners;
mod scratch;
mod service_error;
mod tool;

use std::path::PathBuf;
use std::sync::Arc;

use super::Backend;
use crate::config::{Agent, Config};
use crate::error::Result;

/// `token_file` holds Claude Code's login. Without `allows_exec`, a tool refuses to run.
pub fn named(
    name: &str,
    config: &Config,
    token_file: Option<PathBuf>,
    allows_exec: bool,
) -> Result<Arc<dyn Backend>> {
    Ok(match config.agent_named(name)? {
        Agent::ClaudeCode { base_url } => Arc::new(claude_code::ClaudeCode {
            token_file,
            base_url,
        }),
        Agent::Codex { base_url } => Arc::new(codex::Codex {
            base_url,
            folder: config.folder.clone(),
        }),
        Agent::Gemini { base_url } => Arc::new(gemini::Gemini {
            base_url,
            folder: config.folder.clone(),
        }),
        Agent::Relay => Arc::new(relay::Relay::new(config)),
        Agent::Command(settings) => Arc::new(command::Command::new(settings, &config.folder)),
        Agent::Tool(settings) => Arc::new(tool::Tool::new(
            name,
            *settings,
            &config.folder,
            allows_exec,
        )),
        Agent::Http(settings) => Arc::new(http::Http::new(settings, &config.folder)),
    })
}
