//! Joins other stores into one. No answer is lost: of two for one key, the first stands and both are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use super::Key;
use super::store::Store;
use crate::error::{Error, Result};
use crate::workspace::{layout, text};

#[derive(Debug, Default, Serialize)]
pub struct Merged {
    pub added: usize,
    pub already_here: usize,
    /// The calls that now have more than one answer, each as its key and slot.
    pub rivals: BTreeSet<String>,
}

/// Every envelope is checked before the first is copied.
pub fn into(store: &Store, folders: &[PathBuf], is_dry_run: bool) -> Result<Merged> {
    let mut answers: BTreeMap<Key, BTreeSet<String>> = BTreeMap::new();
    for entry in store.entries()?.0 {
        answers
            .entry(entry.key.clone())
            .or_default()
            .insert(entry.load()?.response_sha256);
    }
    let (mut merged, mut new) = (Merged::default(), Vec::new());
    for folder in folders {
        let other = [folder.join(layout::ENVELOPES), folder.clone()]
            .map(Store::new)
            .into_iter()
            .find(Store::exists);
        let mut entries = other
            .ok_or_else(|| Error::in_file(folder, "no such folder"))?
            .entries()?
            .0;
        // A shard that had nothing to record leaves a data root without a store.
        let is_of_a_data_root = |name: &String| {
            name == layout::ENVELOPES || folder.join(name).join(layout::COLLECTED).is_dir()
        };
        let names = text::names_in(folder)?;
        if entries.is_empty() && !names.is_empty() && !names.iter().any(is_of_a_data_root) {
            return Err(Error::in_file(folder, "it holds no envelopes")
                .hint("name a store, or the data root that holds it"));
        }
        entries.sort_by_key(|entry| entry.is_rival);
        for entry in entries {
            let (envelope, known) = (entry.load()?, answers.entry(entry.key.clone()).or_default());
            if !known.insert(envelope.response_sha256.clone()) {
                merged.already_here += 1;
                continue;
            }
            merged.rivals.extend(
                (known.len() > 1).then(|| format!("{} {}", entry.key.short(), envelope.notes.slot)),
            );
            new.push(entry);
        }
    }
    merged.added = new.len();
    for entry in new.iter().filter(|_| !is_dry_run) {
        store.copy_in(entry)?;
    }
    Ok(merged)
}
