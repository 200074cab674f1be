//! The package for a paper: a workspace that stands on its own, and has been verified where it stands.

mod config;
mod copy;
mod data;
mod subjects;

use std::path::Path;

use serde::Serialize;

use crate::config::{Config, FILE_NAME};
use crate::error::{Error, Exit, Result};
use crate::experiment;
use crate::model::metadata::Metadata;
use crate::pipeline::open;
use crate::pipeline::verify::{self, Verification};
use crate::report;
use crate::stage::Workspace;
use crate::workspace::files::Files;
use crate::workspace::{layout, text};

const DATA: &str = "data";

#[derive(Debug, Default, Serialize)]
pub struct Artifact {
    pub projects: Vec<String>,
    pub envelopes: usize,
    pub files: usize,
    pub bytes: u64,
    pub digest: Option<String>,
    pub warnings: Vec<String>,
}

/// The projects whose repository is not known to be public.
pub fn private_projects<'a>(workspace: &Workspace, names: &'a [String]) -> Result<Vec<&'a str>> {
    let mut private = Vec::new();
    for name in names {
        let files = Files::new(workspace.root.join(name));
        let source = if workspace.config.projects[name].is_benchmark() { layout::IMPORTED } else { layout::COLLECTED };
        let metadata = files.json::<Metadata>(&layout::metadata(source))?;
        // On a forge of one's own, "public" may mean the staff.
        if workspace.config.projects[name].url.is_some()
            || !metadata.is_some_and(|it| it.other.get("visibility").is_some_and(|it| it == "public"))
        {
            private.push(name.as_str());
        }
    }
    Ok(private)
}

pub fn check_target(workspace: &Workspace, target: &Path) -> Result<()> {
    if target.is_file() || !text::names_where(target, |_| true)?.is_empty() {
        return Err(Error::in_file(target, "it is not empty, and nothing is overwritten").hint("name a new folder"));
    }
    let real = |path: &Path| {
        path.ancestors().find_map(|folder| Path::new(".").join(folder).canonicalize().ok()).unwrap_or_default()
    };
    if workspace.root.exists() && real(target).starts_with(real(&workspace.root)) {
        return Err(Error::in_file(target, "it lies in the data root, which is what gets packed")
            .hint("name a folder outside it"));
    }
    Ok(())
}

/// It is built beside `target` and moved there once it has verified, so a folder that exists is whole.
pub async fn write(workspace: &Workspace, names: &[String], target: &Path, is_kept: bool) -> Result<Artifact> {
    let source = passed(verify::verify(workspace, names, false).await?, "this workspace")?;
    let unwritable = |error| Error::in_file(target, error);
    let parent = if is_kept {
        Path::new(".").join(target).parent().unwrap_or(Path::new(".")).to_owned()
    } else {
        std::env::temp_dir()
    };
    std::fs::create_dir_all(&parent).map_err(unwritable)?;
    let scratch = tempfile::Builder::new().prefix(".relo-artifact-").tempdir_in(parent).map_err(unwritable)?;
    let folder = &scratch.path().join("artifact");

    let mut artifact = Artifact { projects: names.to_vec(), ..Artifact::default() };
    let with_repository = data::pack(workspace, names, folder, &mut artifact)?;
    artifact.warnings.extend(config::write(workspace, names, &with_repository, folder)?);
    let own_agent = workspace.config.own_agent_name.as_deref();
    let mut packed = open::workspace(Config::load(&folder.join(FILE_NAME), own_agent)?, None, false)?;
    // This writes the checked block, and carries what was added to the PR files into the later stages.
    verify::verify(&packed, &[], true).await?;
    let verification = passed(verify::verify(&packed, &[], false).await?, "the artifact")?;
    if verification.digest != source.digest {
        return Err(Error::new(Exit::CheckFailed, "the artifact does not replay the same answers as this workspace"));
    }
    // Only now, or the breakdowns would enter the files that were verified.
    packed.scoring.by = experiment::report::BREAKDOWNS.map(str::to_owned).into();
    pages(&packed, names, &verification, folder)?;

    (artifact.files, artifact.bytes) = copy::size(folder)?;
    artifact.digest = verification.digest;
    if is_kept {
        // An empty folder cannot be renamed over on every system.
        let _ = std::fs::remove_dir(target);
        std::fs::rename(folder, target).map_err(unwritable)?;
    }
    Ok(artifact)
}

fn passed(verification: Verification, what: &str) -> Result<Verification> {
    let mut problems = verification.findings.differences.iter().chain(&verification.unmet_expectations);
    match problems.next() {
        None => Ok(verification),
        Some(first) => Err(Error::new(
            Exit::CheckFailed,
            format!("{what} does not verify, so nothing was written:\n{}", first.trim_end()),
        )
        .hint("`relo verify` shows every difference")),
    }
}

fn pages(packed: &Workspace, names: &[String], verification: &Verification, folder: &Path) -> Result<()> {
    let results = verification.results.as_ref().expect("a verification that passed has results");
    let readme = format!(
        include_str!("README.md"),
        projects = names.join(", "),
        digest = verification.digest.as_deref().unwrap_or("none, as no answer is recorded here"),
        results = report::results::brief(results).markdown(),
    );
    let lines = |lines: Vec<String>| lines.join("\n") + "\n";
    [
        ("README.md", readme),
        ("RESULTS.md", report::results::full(results, report::results::Reading::Corrected).markdown()),
        ("report.html", experiment::report::html(packed, names, &open::replaying(packed))?),
        ("check.py", include_str!("check.py").to_owned()),
        (".gitattributes", lines(super::attributes(DATA))),
        (".gitignore", lines(super::ignored(DATA))),
    ]
    .iter()
    .try_for_each(|(name, content)| text::write(&folder.join(name), content))
}
