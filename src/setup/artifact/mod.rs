//! The package for a paper: a workspace that stands on its own, and has been verified where it stands.

mod answers_only;
mod config;
mod copy;
mod data;
mod passages;
mod quotes;
mod subjects;

use std::path::Path;

use serde::Serialize;

use self::config::Repositories;
pub use self::passages::{Passage, SHORTEST_PASSAGE};
use crate::config::CaseSource;
use crate::config::{Config, FILE_NAME};
use crate::error::{Error, Exit, Result};
use crate::model::collection::Record;
use crate::model::disclosure::{Disclosure, Kind};
use crate::model::metadata::{Metadata, entries};
use crate::pipeline::verify::{self, Verification};
use crate::pipeline::{disclosures, listed_inputs, open};
use crate::stage::Workspace;
use crate::workspace::files::Files;
use crate::workspace::manifest::Manifest;
use crate::workspace::temporary::{self, TemporaryFolder};
use crate::workspace::{layout, text};

const DATA: &str = "data";
/// The artifact's name within its temporary folder.
const FOLDER: &str = "artifact";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Whole,
    /// No request, PR text, diff or tree.
    AnswersOnly,
}

#[derive(Debug, Default, Serialize)]
pub struct Artifact {
    pub projects: Vec<String>,
    pub envelopes: usize,
    pub files: usize,
    pub bytes: u64,
    pub digest: Option<String>,
    pub disclosures: Vec<Disclosure>,
    /// Whether `verify --strict` passes on it.
    pub passes_strictly: bool,
    pub warnings: Vec<String>,
    /// With answers only: what it passes on of its inputs all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passages: Option<Vec<Passage>>,
}

/// The projects whose repository is not known to be public.
pub fn private_projects<'a>(workspace: &Workspace, names: &'a [String]) -> Result<Vec<&'a str>> {
    let mut private = Vec::new();
    for name in names {
        let files = Files::new(workspace.root.join(name));
        let source = match workspace.config.projects[name].case_source() {
            CaseSource::History => layout::COLLECTED,
            CaseSource::Imported => layout::IMPORTED,
        };
        let metadata = files.json::<Metadata>(&layout::metadata(source))?;
        let visibility = metadata.and_then(|metadata| metadata.get(entries::VISIBILITY));
        let is_public = visibility.is_some_and(|visibility| visibility == "public");
        // On a self-hosted forge, "public" may mean that only the staff can see it.
        let is_self_hosted = workspace.config.projects[name].url.is_some();
        let record = files.json::<Record>(&layout::metadata(layout::COLLECTED))?;
        let may_hold_internal_notes =
            record.is_some_and(|record| record.prs_with_possible_internal_notes() > 0);
        if is_self_hosted || !is_public || may_hold_internal_notes {
            private.push(name.as_str());
        }
    }
    Ok(private)
}

pub fn check_target(workspace: &Workspace, target: &Path) -> Result<()> {
    if target.is_file() || !text::names_where(target, |_| true)?.is_empty() {
        return Err(
            Error::in_file(target, "it is not empty, and nothing is overwritten")
                .hint("name a new folder"),
        );
    }
    let real = |path: &Path| {
        path.ancestors()
            .find_map(|folder| Path::new(".").join(folder).canonicalize().ok())
            .unwrap_or_default()
    };
    if workspace.root.exists() && real(target).starts_with(real(&workspace.root)) {
        return Err(Error::in_file(
            target,
            "it lies in the data root, which is what gets packed",
        )
        .hint("name a folder outside it"));
    }
    Ok(())
}

/// An artifact that has verified, in a temporary folder. Unless it is kept, it is deleted.
pub struct Draft {
    pub artifact: Artifact,
    scratch: TemporaryFolder,
}

impl Draft {
    /// It is built beside `target`, so that one rename keeps it and a folder that exists is whole.
    /// A dry run has no `target`.
    pub async fn build(
        workspace: &Workspace,
        names: &[String],
        target: Option<&Path>,
        contents: Contents,
    ) -> Result<Self> {
        let source = passed(
            verify::verify(workspace, names, false).await?,
            "this workspace",
        )?;
        if names
            .iter()
            .any(|name| listed_inputs::is_never_run(&Files::new(workspace.root.join(name))))
        {
            return Err(
                Error::input("this study has not been run here").hint("run `relo run` first")
            );
        }
        let beside_target =
            target.and_then(|target| Some(Path::new(".").join(target).parent()?.to_owned()));
        let parent = beside_target.unwrap_or_else(std::env::temp_dir);
        let unwritable = |error| Error::in_file(&parent, error);
        std::fs::create_dir_all(&parent).map_err(unwritable)?;
        temporary::sweep(&parent);
        let scratch = TemporaryFolder::within(&parent).map_err(unwritable)?;
        let folder = &scratch.path().join(FOLDER);

        let mut artifact = Artifact {
            projects: names.to_vec(),
            ..Artifact::default()
        };
        let mut disclosures = source.study_disclosures;
        disclosures.extend(projects_left_out(workspace, names));
        let verification = match contents {
            Contents::Whole => {
                pack_whole(workspace, names, &disclosures, folder, &mut artifact).await?
            }
            Contents::AnswersOnly => {
                answers_only::pack(workspace, names, &disclosures, folder, &mut artifact).await?
            }
        };
        if verification.digest != source.digest {
            return Err(Error::new(
                Exit::CheckFailed,
                "the artifact does not replay the same answers as this workspace",
            ));
        }
        let size = copy::size(folder)?;
        artifact.files = size.files;
        artifact.bytes = size.bytes;
        artifact.passes_strictly = verification.passes_strictly();
        artifact.digest = verification.digest;
        artifact.disclosures = verification.disclosures;
        Ok(Self { artifact, scratch })
    }

    pub fn keep(&self, target: &Path) -> Result<()> {
        // An empty folder cannot be renamed over on every system.
        let _ = std::fs::remove_dir(target);
        std::fs::rename(self.scratch.path().join(FOLDER), target)
            .map_err(|error| Error::in_file(target, error))
    }
}

/// Their names may be private, so only their number is given.
fn projects_left_out(workspace: &Workspace, names: &[String]) -> Option<Disclosure> {
    let all = workspace.config.projects.len();
    if names.len() == all {
        return None;
    }
    let text = format!(
        "the export took {} of its workspace's {all} projects",
        names.len()
    );
    Some(Disclosure::new(Kind::Exclusion, "projects", &text))
}

async fn pack_whole(
    workspace: &Workspace,
    names: &[String],
    of_source: &[Disclosure],
    folder: &Path,
    artifact: &mut Artifact,
) -> Result<Verification> {
    let with_repository = data::pack(workspace, names, folder, artifact)?;
    artifact.warnings.extend(config::write(
        workspace,
        names,
        &Repositories::Packed(&with_repository),
        folder,
    )?);
    write_git_settings(Vec::new(), folder)?;
    settle_and_verify(&open_packed(workspace, folder)?, of_source).await
}

fn open_packed(source: &Workspace, folder: &Path) -> Result<Workspace> {
    open::workspace(
        Config::load(
            &folder.join(FILE_NAME),
            source.config.own_agent_name.as_deref(),
        )?,
        None,
        false,
    )
}

/// Writes the checked block, the manifest and the pages. `of_source` are the disclosures of the exported workspace.
async fn settle_and_verify(packed: &Workspace, of_source: &[Disclosure]) -> Result<Verification> {
    // This also carries what was added to the PR files into the later stages.
    let settled = verify::verify(packed, &[], true).await?;
    let mut carried = Vec::new();
    for disclosure in of_source {
        if !disclosures::is_among(disclosure, &settled.study_disclosures) {
            carried.push(disclosure.clone());
        }
    }
    // The pages also tell what no reader of these files can check. A reader who fetches the inputs may be able to.
    if !packed.store.carried_path().exists() {
        for disclosure in &settled.disclosures {
            if !disclosures::is_among(disclosure, &settled.study_disclosures) {
                carried.push(disclosure.clone());
            }
        }
    }
    Manifest::new(carried).store(&packed.config.folder)?;
    verify::verify(packed, &[], true).await?;
    passed(verify::verify(packed, &[], false).await?, "the artifact")
}

fn passed(verification: Verification, what: &str) -> Result<Verification> {
    let mut problems = verification
        .differences
        .iter()
        .chain(&verification.unmet_expectations);
    match problems.next() {
        None => Ok(verification),
        Some(first) => Err(Error::new(
            Exit::CheckFailed,
            format!(
                "{what} does not verify, so nothing was written:\n{}",
                first.trim_end()
            ),
        )
        .hint("`relo verify` shows every difference")),
    }
}

/// `ignored` are further lines of `.gitignore`.
fn write_git_settings(ignored: Vec<String>, folder: &Path) -> Result<()> {
    let write = |name: &str, lines: Vec<String>| {
        text::write(&folder.join(name), &(lines.join("\n") + "\n"))
    };
    write(".gitattributes", super::attributes(DATA))?;
    write(".gitignore", [super::ignored(DATA), ignored].concat())
}
