//! The options that every command has, and the workspace that they point to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use crate::backend::Backend;
use crate::config::{self, Config};
use crate::error::Result;
use crate::pipeline::open;
use crate::stage::Workspace;

#[derive(Args)]
pub struct Global {
    /// Work as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// The config file [env: REVIEWLORE_CONFIG] [default: reviewlore.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The data root [env: RELO_OUT] [default: the config's output_dir]
    #[arg(short, long, global = true, visible_alias = "data-dir", value_name = "DIR")]
    out: Option<PathBuf>,
    /// replay, live, or an agent: claude-code, relay [env: REVIEWLORE_BACKEND]
    #[arg(long, global = true, value_name = "NAME")]
    backend: Option<String>,
    /// How many live calls run at once [default: the config's concurrency]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Live: ask again as a new take, and replace adopted stages. No answer is lost
    #[arg(long, global = true)]
    pub force: bool,
    /// Do not ask before spending or deleting
    #[arg(long, short, global = true)]
    pub yes: bool,
    /// List the calls that would be made. Call nothing and write nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// A few calls of each kind, in a data root of their own
    #[arg(long, global = true)]
    pub trial: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress and no warnings
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// From a program that embeds this one.
    #[arg(skip)]
    pub own_agent: Option<(String, Arc<dyn Backend>)>,
}

#[derive(Args)]
pub struct Projects {
    /// Keys under `projects:` in the config [default: all that have data]
    #[arg(value_name = "PROJECT")]
    pub names: Vec<String>,
}

/// A variable that is set but empty counts as not set.
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Global {
    /// A path from the command line or the environment.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.directory.clone().unwrap_or_default().join(path)
    }

    fn named_config(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| variable("REVIEWLORE_CONFIG").map(Into::into))
    }

    fn root(&self) -> Option<PathBuf> {
        self.out.clone().or_else(|| variable("RELO_OUT").map(Into::into)).map(|root| self.path(root))
    }

    pub fn backend(&self) -> Option<String> {
        self.backend.clone().or_else(|| Some(variable("REVIEWLORE_BACKEND")?.to_string_lossy().into_owned()))
    }

    pub fn agents(&self) -> Vec<&str> {
        config::AGENTS.into_iter().chain(self.own_agent.as_ref().map(|(name, _)| name.as_str())).collect()
    }

    pub fn load_config(&self) -> Result<Config> {
        Config::load(&self.path(self.named_config().unwrap_or_else(|| config::FILE_NAME.into())), &self.agents())
    }

    pub fn workspace(&self) -> Result<Workspace> {
        self.workspace_with(self.load_config()?)
    }

    pub fn workspace_with(&self, config: Config) -> Result<Workspace> {
        open::workspace(config, self.root(), self.trial)
    }

    /// For commands that only read, a data root is enough.
    pub fn config_or_assumed(&self) -> Result<Config> {
        match self.root() {
            Some(root) if self.named_config().is_none() && !self.path(config::FILE_NAME).exists() => {
                open::assumed_config(&root)
            }
            _ => self.load_config(),
        }
    }
}
