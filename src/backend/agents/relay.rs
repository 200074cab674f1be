//! The relay agent: writes each request to a folder, and picks up the answer that is put beside it.
//!
//! A file is named by its key and holds only the request and its checkout, so whoever answers
//! learns nothing of the condition or the case.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::relay_owners::{Coverage, Owners};
use super::scratch::without_path;
use crate::backend::{Answering, Backend, CHECKOUT, Call, Unanswered, Why};
use crate::config::Config;
use crate::envelope::store::Store;
use crate::envelope::{Envelope, Key, Response};
use crate::error::{Error, Result};
use crate::workspace::temporary::{self, TemporaryFolder};
use crate::workspace::{json, text};

pub const REQUEST: &str = ".request.json";
pub const ANSWER: &str = ".answer.txt";
const CHECKOUTS: &str = "checkouts";

pub struct Relay {
    folder: PathBuf,
}

impl Relay {
    pub fn new(config: &Config) -> Self {
        let folder = config.folder.join(&config.backend.relay.dir);
        Self {
            folder: std::path::absolute(&folder).unwrap_or(folder),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn file(&self, key: &Key, ending: &str) -> PathBuf {
        self.folder.join(format!("{key}{ending}"))
    }

    fn checkout(&self, tree: &str) -> Option<PathBuf> {
        if tree.is_empty() {
            None
        } else {
            Some(self.folder.join(CHECKOUTS).join(tree))
        }
    }

    /// A blank file is still being written, and so is no answer.
    fn read_answer(&self, key: &Key, tree: &str) -> Result<Option<String>> {
        let answer =
            text::read(&self.file(key, ANSWER))?.filter(|answer| !answer.trim().is_empty());
        Ok(answer.map(|answer| match self.checkout(tree) {
            Some(checkout) => without_path(answer, &checkout, CHECKOUT),
            None => answer,
        }))
    }

    fn write_request(&self, call: &Call) -> Result<(), Unanswered> {
        if !self.folder.exists() {
            text::write(&self.folder.join(".gitignore"), "*\n")?;
        }
        let checkout = self.checkout(&call.request.tree);
        if let Some(checkout) = &checkout
            && !checkout.exists()
        {
            // The tree is exported to a temporary folder and then moved, so that a checkout that
            // exists is always complete.
            let failed = |error| Error::in_file(checkout, error);
            let partial = TemporaryFolder::within(&self.folder).map_err(failed)?;
            let tree = partial.path().join("tree");
            call.export_checkout(&tree)?;
            fs::create_dir_all(self.folder.join(CHECKOUTS))
                .and_then(|()| fs::rename(tree, checkout))
                .map_err(failed)?;
        }
        let checkout = checkout.map(|path| path.to_string_lossy().into_owned());
        let content = json::pretty(&json!({"request": call.request, "checkout": checkout}));
        Ok(text::write(&self.file(&call.key, REQUEST), &content)?)
    }

    /// Removes what the store now holds and what is no longer wanted, so that the folder lists just the open
    /// requests. Returns how many were withdrawn without an answer being recorded.
    pub fn tidy(&self, store: &Store, coverage: &Coverage) -> Result<usize> {
        temporary::sweep(&self.folder);
        let mut owners = Owners::load(&self.folder);
        owners.add(coverage);
        let mut open_keys = BTreeSet::new();
        let mut withdrawn = 0;
        let mut done = BTreeSet::new();
        let mut needed = BTreeSet::new();
        for name in text::names_in(&self.folder)? {
            let Some(key) = name.strip_suffix(REQUEST).and_then(Key::parse) else {
                continue;
            };
            let Some(envelope) = store.get(&key)? else {
                let open = text::read(&self.file(&key, REQUEST))?
                    .and_then(|file| serde_json::from_str::<Value>(&file).ok());
                let request = &open.unwrap_or_default()["request"];
                let tree = request["tree"].as_str().unwrap_or_default().to_owned();
                let role = request["role"].as_str().unwrap_or_default();
                if owners.is_unwanted(&key, role, coverage) {
                    // An answer beside it stays, and is recorded if the request is ever made again.
                    let path = self.file(&key, REQUEST);
                    fs::remove_file(&path).map_err(|error| Error::in_file(&path, error))?;
                    withdrawn += 1;
                    done.insert(tree);
                } else {
                    needed.insert(tree);
                    open_keys.insert(key);
                }
                continue;
            };
            let tree = &envelope.request().tree;
            // An answer that differs from the recorded one is someone's work, and stays.
            let is_saved = self
                .read_answer(&key, tree)?
                .is_none_or(|answer| answer == envelope.response().output);
            // A file that cannot be removed is only clutter, so errors are ignored.
            if is_saved {
                let _ = fs::remove_file(self.file(&key, ANSWER));
            }
            let _ = fs::remove_file(self.file(&key, REQUEST));
            done.insert(tree.clone());
        }
        for tree in text::names_in(&self.folder.join(CHECKOUTS))? {
            if done.contains(&tree) && !needed.contains(&tree) {
                let _ = fs::remove_dir_all(self.folder.join(CHECKOUTS).join(tree));
            }
        }
        owners.save(&open_keys)?;
        Ok(withdrawn)
    }
}

impl Backend for Relay {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(async move {
            match self.read_answer(&call.key, &call.request.tree)? {
                Some(answer) => Ok(Envelope::new(
                    &call.slot,
                    call.request.clone(),
                    Response::text(answer, None),
                )),
                None => {
                    self.write_request(call)?;
                    Err(Why::Awaited.into())
                }
            }
        })
    }
}
