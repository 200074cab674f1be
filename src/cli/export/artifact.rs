//! `relo export artifact`

use std::path::PathBuf;

use crate::cli::global::Global;
use crate::cli::output;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::pipeline::open;
use crate::setup::artifact;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only this project; can be repeated [default: all that have data]
    #[arg(long = "project", value_name = "NAME")]
    projects: Vec<String>,
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    if global.trial {
        return Err(Error::input("a trial is not an experiment to publish").hint("leave out --trial"));
    }
    let (workspace, target) = (global.workspace()?, global.path(&args.folder));
    let names = open::projects(&workspace, &args.projects)?.names;
    artifact::check_target(&workspace, &target)?;
    let private = artifact::private_projects(&workspace, &names)?;
    if !private.is_empty() && !global.yes && !global.dry_run {
        output::say(format_args!(
            "Not known to be public: {}. The artifact will hold its source code, its review comments and their authors' names.",
            private.join(", ")
        ));
        if !output::agrees("packing a private repository", "pass -y if it may be shared")? {
            return Err(Error::new(Exit::Incomplete, "nothing was written"));
        }
    }
    let artifact = artifact::write(&workspace, &names, &target, !global.dry_run).await?;
    artifact.warnings.iter().for_each(|warning| global.warn(warning));
    global.result(&artifact, || {
        format!(
            "{} {}: {}, {}, {:.1} MB. It verifies.\nRun digest: {}\nA reader checks it with: {}\n",
            super::wrote(global),
            shown(&target),
            counted(artifact.files, "file"),
            counted(artifact.envelopes, "recorded answer"),
            artifact.bytes as f64 / 1e6,
            artifact.digest.as_deref().unwrap_or("none"),
            global.command_in(&args.folder, "verify"),
        )
    })?;
    Ok(Exit::Done)
}
