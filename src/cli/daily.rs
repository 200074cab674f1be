//! What the commands for daily use share: they find the workspace from anywhere in a clone, and ask live by default.

use std::path::{Path, PathBuf};

use super::global::Global;
use crate::config::{self, BackendChoice, Config};
use crate::error::{Error, Result, shown};
use crate::git::Repository;
use crate::git::branch::WorkingCopy;
use crate::pipeline::branch::reviewer;
use crate::setup::address;
use crate::stage::Workspace;

impl Global {
    /// The config that is named, or else the nearest one up to the top of the clone, or else the clone's only one.
    pub fn find_config(&self) -> Result<Option<PathBuf>> {
        let here = self.config_path();
        if self.named_config().is_some() || here.exists() {
            return Ok(Some(here));
        }
        let start = Path::new(".").join(self.path(""));
        let start = start
            .canonicalize()
            .map_err(|error| Error::in_file(&start, error))?;
        let Some(clone) = WorkingCopy::around(&start)? else {
            return Ok(None);
        };
        // A config above the clone could be anyone's, and names programs to run.
        let above = start
            .ancestors()
            .take_while(|folder| folder.starts_with(&clone.top));
        let mut above = above.map(|folder| folder.join(config::FILE_NAME));
        if let Some(nearest) = above.find(|path| path.is_file()) {
            return Ok(Some(nearest));
        }
        let mut found = clone.tracked_files_named(config::FILE_NAME)?;
        for entry in std::fs::read_dir(&clone.top)
            .into_iter()
            .flatten()
            .flatten()
        {
            found.push(entry.path().join(config::FILE_NAME));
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
        named: Option<&String>,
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
