//! Keeps two runs on one machine from paying for the same call.
//!
//! A claim is a lock on a file in the temporary folder, so it ends with its process however that
//! ends. It only saves money: where it cannot be had, the store still keeps both answers.

use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::time::Duration;

use super::store::Store;
use super::{Key, hash_text};

pub struct Claim {
    path: PathBuf,
    _locked: File,
}

/// Waits while another run holds the claim. The caller must then look in the store again.
pub async fn take(store: &Store, key: &Key) -> Option<Claim> {
    // The lock is named after the data root, since the store may not exist yet.
    let root = store.folder().parent()?.join(".").canonicalize().ok()?;
    let hash = hash_text(&format!("{}{key}", root.display()));
    let path = std::env::temp_dir().join(format!("relo-{}.lock", &hash[..32]));
    let file = File::create_new(&path)
        .or_else(|_| File::open(&path))
        .ok()?;
    loop {
        match file.try_lock() {
            Ok(()) => {
                return Some(Claim {
                    path,
                    _locked: file,
                });
            }
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_millis(25)).await,
            Err(TryLockError::Error(_)) => return None,
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // A failure does no harm, since a lock file that stays behind is used again.
        let _ = std::fs::remove_file(&self.path);
    }
}
