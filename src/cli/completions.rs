//! `relo completions`

use clap::{CommandFactory, ValueEnum};
use clap_complete::Shell;

use super::{Cli, output};
use crate::config;
use crate::error::{Exit, Result};
use crate::workspace::json;

#[derive(clap::Args)]
pub struct Args {
    /// A shell, or json-schema for an editor to complete reviewlore.yaml
    #[arg(value_name = "FOR", ignore_case = true)]
    target: Target,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Bash,
    Elvish,
    Fish,
    Powershell,
    Zsh,
    JsonSchema,
}

pub fn run(args: &Args) -> Result<Exit> {
    let shell = match args.target {
        Target::Bash => Shell::Bash,
        Target::Elvish => Shell::Elvish,
        Target::Fish => Shell::Fish,
        Target::Powershell => Shell::PowerShell,
        Target::Zsh => Shell::Zsh,
        Target::JsonSchema => {
            output::print_json(&json::pretty(&config::json_schema()))?;
            return Ok(Exit::Done);
        }
    };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "relo", &mut script);
    output::print(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Done)
}
