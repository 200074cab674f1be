//! `relo init`

use std::path::{Path, PathBuf};

use super::global::Global;
use crate::config::{self, BackendChoice, Config};
use crate::error::{Error, Exit, Result, counted, shown};
use crate::git::{self, Repository};
use crate::setup::address;
use crate::setup::init::{self, Choices, Setup};

#[derive(clap::Args)]
pub struct Args {
    /// owner/repo, the repository's URL, or the path of a mirror of Gerrit [default: the remote of the clone that this is run in]
    #[arg(value_name = "REPOSITORY")]
    repository: Option<String>,
    /// Which forge it is on, where the address does not say [default: github for owner/repo]
    #[arg(long, value_parser = ["github", "gitlab", "gerrit"], ignore_case = true)]
    platform: Option<String>,
    /// What to call the project [default: the repository's name]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// Learn no rules, and make every PR a test case
    #[arg(long)]
    no_tuning: bool,
    /// Unpack the sample into this folder instead
    #[arg(long, value_name = "DIR", conflicts_with_all = ["repository", "platform", "project", "no_tuning"])]
    sample: Option<PathBuf>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let (setup, next) = match &args.sample {
        Some(folder) => (
            init::for_sample(&global.path(folder))?,
            global.command_in(folder, "verify"),
        ),
        None => (for_repository(global, args)?, global.command("collect")),
    };
    if !global.dry_run {
        setup.apply()?;
    }
    global.result(&serde_json::json!({"files": setup, "next": next}), || {
        text(global, args, &setup, &next)
    })?;
    Ok(Exit::Done)
}

fn text(global: &Global, args: &Args, setup: &Setup, next: &str) -> String {
    let config_path = match &args.sample {
        Some(folder) => global.path(folder).join(config::FILE_NAME),
        None => global.config_path(),
    };
    let create = if global.dry_run {
        "Would create"
    } else {
        "Created"
    };
    let mut text = format!(
        "{create} {} for the workspace of {}",
        counted(setup.created.len(), "file"),
        shown(&config_path)
    );
    if !setup.extended.is_empty() {
        let extend = if global.dry_run {
            "would add lines to"
        } else {
            "added lines to"
        };
        text += &format!(", and {extend} {}", setup.extended.join(" and "));
    }
    if !setup.kept.is_empty() {
        let kept = if setup.kept.len() > 4 {
            counted(setup.kept.len(), "file")
        } else {
            setup.kept.join(", ")
        };
        text += &format!(". Left as it was: {kept}");
    }
    text += ".\n";
    if args.sample.is_none() {
        text += "Review with the control, `thorough`, unless another condition beats it on your history. In our study, none did.\n";
    }
    format!("{text}Next: {next}\n")
}

fn for_repository(global: &Global, args: &Args) -> Result<Setup> {
    let platform = args.platform.as_deref();
    let mut address = match &args.repository {
        Some(text) => address::parse(text, platform)?,
        None => {
            let remote = Repository::around(&global.path(""))
                .and_then(|clone| clone.remote_url())
                .ok_or_else(|| {
                    Error::input("this is not a clone with a remote `origin` or `upstream`")
                        .hint("name the repository: `relo init owner/repo`")
                })?;
            address::parse(&remote, platform).map_err(|error| error.at("this clone's remote"))?
        }
    };
    if let Some(path) = &mut address.clone_url
        && !git::is_address(path)
    {
        *path = path_for_config(global, path)?;
    }
    let agent = match global.named_backend(&Config::assumed(Vec::new(), Vec::new()))? {
        Some(BackendChoice::Live(Some(agent))) => agent,
        _ => config::CLAUDE_CODE.to_owned(),
    };
    let choices = Choices {
        address,
        name: args.project.as_deref(),
        agent: &agent,
        tunes: !args.no_tuning,
    };
    init::for_repository(&global.config_path(), &choices)
}

/// A path on the command line starts from the working directory, and one in the config from the config's folder.
fn path_for_config(global: &Global, given: &str) -> Result<String> {
    let path = global.path(given);
    // With -C, the working directory may not exist yet, and then nothing can be found from it.
    if global.path(".").exists() && !path.exists() {
        return Err(Error::in_file(&path, "no such folder")
            .hint("give the path of a `git clone --mirror`, or the address that you clone from"));
    }
    if global.config_path().parent().unwrap_or(Path::new("")) == global.path("") {
        return Ok(given.to_owned());
    }
    let absolute = std::path::absolute(&path).map_err(|error| Error::in_file(&path, error))?;
    Ok(absolute.display().to_string())
}
