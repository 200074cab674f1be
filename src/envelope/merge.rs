//! Joins other stores into one. No answer is lost: of two for one key, the first stands and both are kept.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::Key;
use super::store::{Entry, Store};
use crate::error::{Error, Result};
use crate::workspace::{layout, text};

#[derive(Debug, Default, Serialize)]
pub struct Merged {
    pub added: usize,
    pub already_here: usize,
    /// The calls that end up with more than one answer, each as its key and slot.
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
    let mut merged = Merged::default();
    let mut new = Vec::new();
    for folder in folders {
        for entry in entries_in(folder)? {
            let envelope = entry.load()?;
            let known = answers.entry(entry.key.clone()).or_default();
            if !known.insert(envelope.response_sha256.clone()) {
                merged.already_here += 1;
                continue;
            }
            if known.len() > 1 {
                merged
                    .rivals
                    .insert(format!("{} {}", entry.key.short(), envelope.notes.slot));
            }
            new.push(entry);
        }
    }
    merged.added = new.len();
    if !is_dry_run {
        for entry in &new {
            store.copy_in(entry)?;
        }
    }
    Ok(merged)
}

/// The envelope files of a store, or of the store in a data root. Rival answers come last.
fn entries_in(folder: &Path) -> Result<Vec<Entry>> {
    let candidates = [folder.join(layout::ENVELOPES), folder.to_owned()].map(Store::new);
    let Some(store) = candidates.into_iter().find(Store::exists) else {
        return Err(Error::in_file(folder, "no such folder"));
    };
    let (mut entries, _) = store.entries()?;
    // A shard that had nothing to record leaves a data root without a store.
    let marks_a_data_root = |name: &String| {
        name == layout::ENVELOPES || folder.join(name).join(layout::COLLECTED).is_dir()
    };
    let names = text::names_in(folder)?;
    if entries.is_empty() && !names.is_empty() && !names.iter().any(marks_a_data_root) {
        return Err(Error::in_file(folder, "it holds no envelopes")
            .hint("name a store, or the data root that holds it"));
    }
    entries.sort_by_key(|entry| entry.is_rival);
    Ok(entries)
}
