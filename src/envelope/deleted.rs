//! `deleted-answers.txt`: a line `<key> <slot>` for each envelope that `gc` deleted, so that `verify` still tells of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::Envelope;
use super::store::Store;
use crate::error::Result;
use crate::model::rules::one_line;
use crate::workspace::text;

const FILE_NAME: &str = "deleted-answers.txt";

fn path(store: &Store) -> PathBuf {
    store.folder().with_file_name(FILE_NAME)
}

fn lines(store: &Store) -> Result<BTreeSet<String>> {
    let content = text::normalized(&text::read(&path(store))?.unwrap_or_default());
    let lines = content.lines().map(str::trim);
    Ok(lines
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect())
}

/// Adds envelopes that are about to be deleted.
pub fn note<'a>(store: &Store, envelopes: impl Iterator<Item = &'a Envelope>) -> Result<()> {
    let mut lines = lines(store)?;
    for envelope in envelopes {
        let slot = one_line(&envelope.notes.slot);
        lines.insert(format!("{} {slot}", envelope.key()));
    }
    if lines.is_empty() {
        return Ok(());
    }
    text::write(&path(store), &(Vec::from_iter(lines).join("\n") + "\n"))
}

/// The slot of each deleted envelope.
pub fn slots(store: &Store) -> Result<Vec<String>> {
    let mut slots = Vec::new();
    for line in lines(store)? {
        let (_key, slot) = line.split_once(' ').unwrap_or_default();
        slots.push(slot.to_owned());
    }
    slots.sort();
    Ok(slots)
}
