//! Temporary folders that the next run removes if this one is killed.
//!
//! A folder is locked while it is in use, and a lock ends with its process however that ends. Where a folder cannot
//! be locked, none is swept.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

/// For a folder in the system's temporary folder.
const PREFIX: &str = "relo-scratch-";
/// For one that stands among the user's files.
const HIDDEN_PREFIX: &str = ".relo-scratch-";

/// It is removed when it is dropped.
pub struct TemporaryFolder {
    folder: TempDir,
    /// Fields are dropped in order, so the lock outlasts the folder.
    _lock: Option<File>,
}

impl TemporaryFolder {
    pub fn new() -> io::Result<Self> {
        Self::create(&std::env::temp_dir(), PREFIX)
    }

    /// A hidden folder in `parent`, from where its content can be renamed into place.
    pub fn within(parent: &Path) -> io::Result<Self> {
        Self::create(parent, HIDDEN_PREFIX)
    }

    fn create(parent: &Path, prefix: &str) -> io::Result<Self> {
        loop {
            let folder = tempfile::Builder::new().prefix(prefix).tempdir_in(parent)?;
            let lock = File::open(folder.path()).ok();
            let lock = lock.filter(|lock| lock.lock().is_ok());
            // Another run may have swept it before it was locked.
            if folder.path().exists() {
                return Ok(Self {
                    folder,
                    _lock: lock,
                });
            }
        }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Removes it now, for a caller that wants to know whether that worked.
    pub fn close(self) -> io::Result<()> {
        self.folder.close()
    }
}

/// Removes what killed runs left in the system's temporary folder and directly in `parent`. It is only litter, so
/// this never fails.
pub fn sweep(parent: &Path) {
    remove_unlocked(&std::env::temp_dir());
    remove_unlocked(&Path::new(".").join(parent));
}

fn remove_unlocked(parent: &Path) {
    let Ok(entries) = fs::read_dir(parent) else {
        return;
    };
    for entry in entries.flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if (name.starts_with(PREFIX) || name.starts_with(HIDDEN_PREFIX))
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(folder) = File::open(entry.path())
            && folder.try_lock().is_ok()
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_folders_that_nobody_holds_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let in_use = TemporaryFolder::within(parent.path()).unwrap();
        let [left, rescued] = [".relo-scratch-left", "relo-rescued-1"].map(|name| {
            let folder = parent.path().join(name);
            fs::create_dir_all(folder.join("inner")).unwrap();
            folder
        });
        remove_unlocked(parent.path());
        assert!(in_use.path().exists());
        assert!(rescued.exists());
        assert!(!left.exists());
    }
}
