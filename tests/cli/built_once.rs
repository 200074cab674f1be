//! Workspaces that many tests start from. Recording one takes some eight runs of `relo`, and copying it takes none.

use std::collections::BTreeMap;
use std::fs;
use std::panic::Location;
use std::sync::{Arc, Mutex, OnceLock};

use crate::env::{Env, Files};

/// Each workspace, by the place in the source that builds it.
static BUILT: Mutex<BTreeMap<&Location, Arc<OnceLock<Contents>>>> = Mutex::new(BTreeMap::new());

struct Contents {
    /// A git repository needs some folders even while they are empty.
    folders: Vec<String>,
    files: Files,
}

impl Env {
    /// A fresh copy of the workspace that `build` makes, which is run only the first time.
    ///
    /// Only folders and the contents of files are copied, so `build` must set no variable and install no program.
    #[track_caller]
    pub fn built_once(build: fn() -> Env) -> Self {
        let place = Location::caller();
        let built = Arc::clone(BUILT.lock().unwrap().entry(place).or_default());
        let contents = built.get_or_init(|| {
            let original = build();
            Contents {
                folders: folders_below(&original, "."),
                files: original.files("."),
            }
        });
        let copy = Self::empty();
        for folder in &contents.folders {
            fs::create_dir(copy.path(folder)).unwrap();
        }
        for (path, bytes) in &contents.files {
            fs::write(copy.path(path), bytes).unwrap();
        }
        copy
    }
}

/// Each folder comes before those inside it.
fn folders_below(env: &Env, parent: &str) -> Vec<String> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(env.path(parent)).unwrap() {
        let entry = entry.unwrap();
        if entry.file_type().unwrap().is_dir() {
            let folder = format!("{parent}/{}", entry.file_name().to_string_lossy());
            folders.push(folder.clone());
            folders.extend(folders_below(env, &folder));
        }
    }
    folders
}
