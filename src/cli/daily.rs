//! What the commands for daily use share: they find the workspace from anywhere in a clone, and ask live by default.

use std::path::PathBuf;

use super::global::Global;
use crate::config::{self, BackendChoice, Config};
use crate::error::{Error, Result, shown};
use crate::git::Repository;
use crate::git::branch::WorkingCopy;
use crate::pipeline::branch::reviewer;
use crate::setup::address;
use crate::stage::Workspace;
use crate::workspace::text;

impl Global {
    /// The config that every command would use, or else the clone's only one.
    pub fn find_config(&self) -> Result<Option<PathBuf>> {
        let usual = self.config_path();
        if self.named_config().is_some() || usual.exists() {
            return Ok(Some(usual));
        }
        let Some(clone) = WorkingCopy::around(&self.path(""))? else {
            return Ok(None);
        };
        let mut found = clone.tracked_files_named(config::FILE_NAME)?;
        // One that is not committed is looked for in the folders at the top.
        for name in text::names_where(&clone.top, |_| true)? {
            found.push(clone.top.join(name).join(config::FILE_NAME));
        }
        found.retain(|path| path.is_file());
        found.sort();
        found.dedup();
        if found.len() > 1 {
            let paths: Vec<String> = found.iter().map(|path| shown(path)).collect();
            return Err(
                Error::input(format!("this clone has {} workspaces", found.len()))
                    .hint(format!("name one with `--config`: {}", paths.join(", "))),
            );
        }
        if let Some(path) = found.first() {
            self.note_workspace(path);
        }
        Ok(found.pop())
    }

    /// As [`Self::workspace`], from anywhere in the clone.
    pub fn found_workspace(&self) -> Result<Workspace> {
        let path = self.find_config()?.unwrap_or_else(|| self.config_path());
        self.workspace_with(Config::load(&path, self.own_agent_name())?)
    }

    /// The projects that the user may mean, going by the clone's remote if none is named.
    pub fn meant_projects<'a>(
        &self,
        config: &'a Config,
        named: Option<&str>,
    ) -> Result<Vec<&'a str>> {
        let remote = Repository::around(&self.path("")).and_then(|clone| clone.remote_url());
        // Only the path matters here, and it is read alike for every forge.
        let address = remote.and_then(|remote| address::parse(&remote, Some("gitlab")).ok());
        reviewer::projects(
            config,
            named,
            address.as_ref().map(|address| &*address.repo),
        )
    }

    /// The work is new by its nature, so the config's `replay` does not hold for it. One that the user names does.
    pub fn live_unless_named(&self, config: &Config) -> Result<BackendChoice> {
        match self.backend_choice(config)? {
            BackendChoice::Replay if self.named_backend(config)?.is_none() => {
                Ok(BackendChoice::Live(None))
            }
            choice => Ok(choice),
        }
    }
}
