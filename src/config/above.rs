//! Finds the config from a subfolder of its workspace.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::FILE_NAME;

/// The nearest config above `start`, as a path that leads there by `..`. The search ends at the top of a git clone.
pub fn config_above(start: &Path) -> Option<PathBuf> {
    let real = Path::new(".").join(start).canonicalize().ok()?;
    let own = real.metadata().ok()?;
    let mut path = start.to_owned();
    for folder in real.ancestors() {
        if let Ok(file) = folder.join(FILE_NAME).metadata() {
            // A config names programs to run, and anyone can leave one in a shared folder.
            return (file.is_file() && has_same_owner(&file, &own)).then(|| path.join(FILE_NAME));
        }
        if folder.join(".git").exists() {
            break;
        }
        path.push("..");
    }
    None
}

#[cfg(unix)]
fn has_same_owner(one: &Metadata, other: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    one.uid() == other.uid()
}

#[cfg(not(unix))]
fn has_same_owner(_: &Metadata, _: &Metadata) -> bool {
    true
}
