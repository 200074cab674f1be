//! The options that every command accepts, and the workspace that they point to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;

use crate::backend::Backend;
use crate::config::{self, BackendChoice, Config};
use crate::error::{Result, shown};
use crate::model::shard::Shard;
use crate::pipeline::open;
use crate::stage::{Project, Workspace};

#[derive(Args)]
pub struct Global {
    /// Work as if started in this folder
    #[arg(short = 'C', global = true, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// The config file [env: REVIEWLORE_CONFIG] [default: reviewlore.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// The data root [env: RELO_OUT] [default: the config's output_dir]
    #[arg(
        short,
        long,
        global = true,
        visible_alias = "data-dir",
        value_name = "DIR"
    )]
    pub out: Option<PathBuf>,
    /// replay, live, or an agent such as claude-code, codex, gemini or relay [env: REVIEWLORE_BACKEND]
    #[arg(long, global = true, value_name = "NAME")]
    backend: Option<String>,
    /// How many live calls run at once [default: the config's concurrency]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Start no call that would take this run's cost past so many US dollars
    #[arg(long, global = true, value_name = "USD", value_parser = dollars)]
    pub max_cost: Option<f64>,
    /// Send at most so many calls
    #[arg(long, global = true, value_name = "N")]
    pub max_calls: Option<usize>,
    /// Make only this share of the calls, and write only envelopes. auto reads Slurm's or Kubernetes' variables
    #[arg(long, global = true, value_name = "I/N|auto|sequential", conflicts_with = "force", value_parser = shard)]
    pub shard: Option<Shard>,
    /// Ask the model again, even where an answer is recorded. No answer is lost
    #[arg(long, global = true)]
    pub force: bool,
    /// Let a `tool` agent run on this machine
    #[arg(long, global = true)]
    pub allow_exec: bool,
    /// Do not ask before spending or deleting
    #[arg(long, short, global = true)]
    pub yes: bool,
    /// Say what would be done, such as the calls and their cost. Call no model and write nothing
    #[arg(long, global = true)]
    pub dry_run: bool,
    /// Try the set-up on a few calls of each kind, in a data root of their own
    #[arg(long, global = true)]
    pub trial: bool,
    /// Show every table, or with --dry-run every call
    #[arg(long, global = true)]
    pub all: bool,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Print no progress and no warnings
    #[arg(long, short, global = true)]
    pub quiet: bool,
    /// The config that was found above the folder that the command was started in.
    #[arg(skip)]
    config_above: Option<PathBuf>,
    /// An extra agent and its name, supplied by a program that embeds this one.
    #[arg(skip)]
    pub own_agent: Option<(String, Arc<dyn Backend>)>,
}

#[derive(Args)]
pub struct Projects {
    /// Keys under `projects:` in the config [default: all that have data]
    #[arg(value_name = "PROJECT")]
    pub names: Vec<String>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    match text.trim_start_matches('$').parse::<f64>() {
        Ok(usd) if usd >= 0.0 && usd.is_finite() => Ok(usd),
        _ => Err("expected US dollars, as in 2.50"),
    }
}

/// The path as one word of a shell command.
fn quoted(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_plain {
        text
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

fn shard(text: &str) -> Result<Shard, String> {
    Shard::parse(text, |name| std::env::var(name).ok())
}

/// A variable that is set but empty counts as not set.
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Global {
    /// Resolves a path from the command line or the environment against the folder that `-C` names.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.directory.clone().unwrap_or_default().join(path)
    }

    pub fn named_config(&self) -> Option<PathBuf> {
        self.config
            .clone()
            .or_else(|| variable("REVIEWLORE_CONFIG").map(Into::into))
    }

    pub fn root(&self) -> Option<PathBuf> {
        self.out
            .clone()
            .or_else(|| variable("RELO_OUT").map(Into::into))
            .map(|root| self.path(root))
    }

    pub fn own_agent_name(&self) -> Option<&str> {
        self.own_agent.as_ref().map(|(name, _)| name.as_str())
    }

    /// The backend that the command line or the environment names.
    pub fn named_backend(&self, config: &Config) -> Result<Option<BackendChoice>> {
        if let Some(name) = &self.backend {
            return self.parse_backend(name, config).map(Some);
        }
        match variable("REVIEWLORE_BACKEND") {
            Some(name) => self
                .parse_backend(&name.to_string_lossy(), config)
                .map(Some),
            None => Ok(None),
        }
    }

    /// The backend that the command line or the environment names, or else the config's.
    pub fn backend_choice(&self, config: &Config) -> Result<BackendChoice> {
        match self.named_backend(config)? {
            Some(choice) => Ok(choice),
            None => self.parse_backend(&config.backend.name, config),
        }
    }

    fn parse_backend(&self, name: &str, config: &Config) -> Result<BackendChoice> {
        let choice = BackendChoice::named(name, &config.agent_names(self.own_agent_name()))?;
        if let BackendChoice::Live(Some(agent)) = &choice {
            config.refuse_tool(agent)?;
        }
        Ok(choice)
    }

    /// Lets the command work from a subfolder of a workspace. Where a data root is named, no config is needed, so
    /// none is looked for.
    pub fn look_for_config_above(&mut self) {
        if self.named_config().is_none() && self.root().is_none() && !self.config_path().exists() {
            self.config_above = config::config_above(&self.path(""));
        }
        if let Some(path) = &self.config_above {
            self.note_workspace(path);
        }
    }

    /// The folder that the command was started in, or that of the workspace above it.
    pub fn home(&self) -> PathBuf {
        let above = self.config_above.as_deref().and_then(Path::parent);
        above.map_or_else(|| self.path(""), Path::to_owned)
    }

    pub fn note_workspace(&self, config: &Path) {
        self.note(format_args!("using {}", shown(config)));
    }

    pub fn config_path(&self) -> PathBuf {
        if let Some(above) = &self.config_above {
            return above.clone();
        }
        self.path(
            self.named_config()
                .unwrap_or_else(|| config::FILE_NAME.into()),
        )
    }

    pub fn load_config(&self) -> Result<Config> {
        Config::load(&self.config_path(), self.own_agent_name())
    }

    /// What to type to run a command in this workspace.
    pub fn command(&self, command: &str) -> String {
        let options = [
            ("-C", &self.directory),
            ("--config", &self.config),
            ("-o", &self.out),
        ];
        let mut line = "relo ".to_owned();
        for (flag, path) in options {
            if let Some(path) = path {
                line += &format!("{flag} {} ", quoted(path));
            }
        }
        line + command
    }

    /// What to type to run a command in the workspace in `folder`.
    pub fn command_in(&self, folder: &Path, command: &str) -> String {
        format!("relo -C {} {command}", quoted(&self.path(folder)))
    }

    pub fn workspace(&self) -> Result<Workspace> {
        self.workspace_with(self.load_config()?)
    }

    /// The workspace of a command that only reads. Given a data root, it needs no config file.
    pub fn workspace_for_reading(&self) -> Result<Workspace> {
        match self.root() {
            Some(root)
                if self.named_config().is_none() && !self.path(config::FILE_NAME).exists() =>
            {
                self.workspace_with(open::assumed_config(&root)?)
            }
            _ => self.workspace(),
        }
    }

    pub fn workspace_with(&self, config: Config) -> Result<Workspace> {
        open::workspace(config, self.root(), self.trial)
    }

    /// For a command whose `--out` is a file, and that needs a store but no project.
    pub fn workspace_without_projects(&self) -> Result<Workspace> {
        let config = if self.named_config().is_some() || self.config_path().exists() {
            self.load_config()?
        } else {
            let mut config = Config::assumed(Vec::new(), Vec::new());
            config.folder = self.path("");
            config
        };
        open::workspace(
            config,
            variable("RELO_OUT").map(|root| self.path(root)),
            false,
        )
    }

    /// The named projects, or all that have data. Prints a note for each project that is skipped.
    pub fn project_names(&self, workspace: &Workspace, named: &[String]) -> Result<Vec<String>> {
        let selection = open::projects(workspace, named)?;
        for name in &selection.without_data {
            self.note(format_args!("{name}: skipped, as it has no data"));
        }
        Ok(selection.names)
    }

    /// Opens the projects of [`Self::project_names`] for reading, in the config's order.
    pub fn projects<'a>(
        &self,
        workspace: &'a Workspace,
        named: &[String],
    ) -> Result<Vec<Project<'a>>> {
        let chosen = self.project_names(workspace, named)?;
        let names = workspace
            .config
            .projects
            .keys()
            .filter(|name| chosen.contains(name));
        names
            .map(|name| Project::open(workspace, name, open::replaying(workspace)))
            .collect()
    }

    /// Prints the warnings that the projects have gathered, and clears them.
    pub fn print_warnings(&self, projects: &[Project]) {
        for project in projects {
            let warnings = project.log().take_warnings();
            for warning in warnings {
                self.warn(warning);
            }
        }
    }
}
