//! The files of a clone that no model is shown, besides those that git ignores.

use std::path::{Path, PathBuf};

/// The workspace's own files in the clone, by their paths from its top.
#[derive(Default)]
pub struct Withheld {
    always: Vec<PathBuf>,
    while_untracked: Vec<PathBuf>,
}

impl Withheld {
    /// Each path is a file or a folder, and need not exist. One that is not below `top` is passed over.
    pub fn new(top: &Path, always: &[PathBuf], while_untracked: &[PathBuf]) -> Self {
        let from_top = |path: &PathBuf| {
            let folder = Path::new(".").join(path.parent()?).canonicalize().ok()?;
            Some(folder.strip_prefix(top).ok()?.join(path.file_name()?))
        };
        Self {
            always: always.iter().filter_map(from_top).collect(),
            while_untracked: while_untracked.iter().filter_map(from_top).collect(),
        }
    }

    pub(super) fn is_of_workspace(&self, path: &str) -> bool {
        is_within(path, &self.always)
    }

    pub(super) fn has_untracked(&self, path: &str) -> bool {
        is_within(path, &self.while_untracked)
    }
}

fn is_within(path: &str, places: &[PathBuf]) -> bool {
    places
        .iter()
        .any(|place| Path::new(path).starts_with(place))
}

/// Whether its name, or that of a folder above it, starts with `.env`.
pub(super) fn is_secret(path: &str) -> bool {
    let mut starts = path.split('/').filter_map(|name| name.get(..4));
    starts.any(|start| start.eq_ignore_ascii_case(".env"))
}
