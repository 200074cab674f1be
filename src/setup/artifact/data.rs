//! What an artifact takes from the data root and the subject repositories.

use std::collections::BTreeSet;
use std::path::Path;

use super::{Artifact, DATA, copy, subjects};
use crate::envelope::store::Entry;
use crate::error::{Result, shown};
use crate::model::slot::Slot;
use crate::pipeline::{ledgers, open};
use crate::stage::{Project, Workspace};
use crate::workspace::files::Files;
use crate::workspace::layout;

/// Copies the projects and their answers, and returns the projects that come with a repository.
pub fn pack(
    workspace: &Workspace,
    names: &[String],
    folder: &Path,
    artifact: &mut Artifact,
) -> Result<Vec<String>> {
    let root = folder.join(DATA);
    let mut with_repository = Vec::new();
    for name in names {
        copy::project(&workspace.root.join(name), &root.join(name))?;
        let project = Project::open(workspace, name, open::replaying(workspace))?;
        let into = folder.join(layout::SUBJECT_REPOS).join(name);
        let copied = Files::new(root.join(name));
        let has_repository = subjects::pack(&project, &copied, &into, &mut artifact.warnings)?;
        if has_repository {
            with_repository.push(name.clone());
        }
    }
    for entry in envelopes(workspace, names)? {
        let path = entry
            .path
            .strip_prefix(&workspace.root)
            .expect("the store lies in the data root");
        copy::all(&entry.path, &root.join(path))?;
        artifact.envelopes += 1;
    }
    // These speak of every project, so they go only with all of them.
    let is_whole = names.len() == open::projects(workspace, &[])?.names.len();
    for shared in [layout::VALIDATION, layout::UNRECORDED_COSTS] {
        let path = workspace.root.join(shared);
        if !path.exists() {
            continue;
        }
        if is_whole {
            copy::all(&path, &root.join(shared))?;
        } else {
            artifact.warnings.push(format!(
                "{} is left out, as it covers other projects too",
                shown(&path)
            ));
        }
    }
    Ok(with_repository)
}

/// The envelopes of these projects, with those of earlier takes.
pub fn envelopes(workspace: &Workspace, names: &[String]) -> Result<Vec<Entry>> {
    // Identical requests share an envelope, whose slot names just one project.
    let mut used = BTreeSet::new();
    for name in names {
        used.extend(ledgers::all_keys(&Files::new(workspace.root.join(name)))?);
    }
    let mut entries = Vec::new();
    for entry in workspace.store().entries()?.0 {
        let slot = entry.load()?.notes.slot;
        if used.contains(entry.key.as_str())
            || Slot::parse(&slot).is_some_and(|slot| names.contains(&slot.project))
        {
            entries.push(entry);
        }
    }
    Ok(entries)
}
