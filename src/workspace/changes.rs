//! The end of a run: how its results differ from the disk, to be written or to be shown.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::files::{Files, FolderLinks, Mark, Output};
use super::layout::{self, Unit};
use super::{added_later, conflict, json, text};
use crate::cores;
use crate::error::{Error, Result, shown};
use crate::model::recipe::Recipe;

#[derive(Debug)]
pub struct Change {
    path: String,
    old: Option<String>,
    new: Option<String>,
    owner: Owner,
}

/// Whose the file on disk is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Us,
    /// It is part of an adopted unit that is being replaced, or may be on one side of its merge conflict.
    Adopted,
    /// A result from elsewhere, among ours.
    Stranger,
    /// A note or the like that someone left among ours.
    User,
}

/// When a change is made. Changes of the same phase are made in any order.
///
/// Only JSON objects say whose a unit is. They are written first and removed last, so that a unit
/// is still known to be ours after a crash.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    WriteObjects,
    WriteOthers,
    RemoveOthers,
    RemoveObjects,
}

impl Change {
    /// Whether the file is missing or holds a merge conflict, so that the change replaces no result.
    pub fn is_repair(&self) -> bool {
        self.old.as_deref().is_none_or(conflict::is_in)
    }

    fn phase(&self) -> Phase {
        let content = self.new.as_ref().or(self.old.as_ref());
        let is_object = self.path.ends_with(".json")
            && content.is_some_and(|content| content.trim_start().starts_with('{'));
        match self.new {
            Some(_) if is_object => Phase::WriteObjects,
            Some(_) => Phase::WriteOthers,
            None if is_object => Phase::RemoveObjects,
            None => Phase::RemoveOthers,
        }
    }
}

/// How one stored file compares with what the run derived.
struct Comparison {
    /// `None` if the file stays as it is.
    change: Option<Change>,
    /// Whether the stored file marks its unit as ours.
    marks_unit_as_ours: bool,
}

impl Files {
    /// Every file whose bytes this run would change.
    pub fn changes(&self) -> Result<Vec<Change>> {
        let by_unit = cores::try_map(&self.replaced(), |(unit, output)| {
            self.changes_in(unit, &output.0)
        })?;
        let mut changes: Vec<Change> = by_unit.into_iter().flatten().collect();
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// Frees the units that the disk already holds. They are then read from there, and are not compared again.
    pub fn forget_unchanged(&self) {
        let differs = |(unit, output): &(Unit, Output)| {
            !self
                .changes_in(unit, &output.0)
                .is_ok_and(|changes| changes.is_empty())
        };
        let keeps = cores::map(&self.replaced(), differs);
        self.retain(keeps.into_iter());
    }

    fn changes_in(&self, unit: &Unit, output: &BTreeMap<String, String>) -> Result<Vec<Change>> {
        let mut paths: BTreeSet<String> = output.keys().cloned().collect();
        for path in &unit.paths {
            paths.extend(self.stored(path, FolderLinks::Listed)?);
        }
        let compared = cores::try_map(&Vec::from_iter(paths), |path| {
            self.compare(unit, path, output.get(path))
        })?;
        let is_ours = self.is_claimed(unit) || compared.iter().any(|file| file.marks_unit_as_ours);
        let mut changes: Vec<Change> = compared
            .into_iter()
            .filter_map(|file| file.change)
            .collect();
        for change in &mut changes {
            if !is_ours && change.old.is_some() {
                change.owner = Owner::Adopted;
            }
        }
        Ok(changes)
    }

    fn compare(&self, unit: &Unit, path: &str, new: Option<&String>) -> Result<Comparison> {
        let full = self.path(path);
        let is_json = path.ends_with(".json");
        let is_generated = new.is_some() || is_generated(unit, path);
        // What else lies here is never overwritten, so it need not be text.
        let old = if is_generated || is_json {
            text::read(&full)?
        } else {
            Some(String::new())
        };
        if let (Some(old), Some(new)) = (&old, new)
            && (old == new || old.replace("\r\n", "\n") == *new)
        {
            return Ok(Comparison {
                change: None,
                marks_unit_as_ours: is_json && new.starts_with('{'),
            });
        }
        let mark = match &old {
            Some(old) if is_json => Mark::read(&full, old)?,
            _ => Mark::Impossible,
        };
        let owner = match mark {
            _ if !is_generated => Owner::User,
            Mark::Lacking => Owner::Stranger,
            Mark::InConflict => Owner::Adopted,
            Mark::Ours | Mark::Impossible => Owner::Us,
        };
        let change = Change {
            path: path.to_owned(),
            old,
            new: new.cloned(),
            owner,
        };
        Ok(Comparison {
            change: Some(change),
            marks_unit_as_ours: mark == Mark::Ours,
        })
    }

    /// Writes and removes files, and returns how many. Nothing that is not ours is lost.
    pub fn apply(&self, mut changes: Vec<Change>) -> Result<usize> {
        if let Some(stranger) = changes
            .iter()
            .find(|change| change.owner == Owner::Stranger)
        {
            let problem = "it has no `derived_by`, so it came from elsewhere, but it lies among derived files";
            return Err(Error::in_file(&self.path(&stranger.path), problem)
                .hint("move it away, or delete it to derive it again"));
        }
        changes.retain(|change| change.owner != Owner::User);
        changes.sort_by_key(Change::phase);
        for change in changes
            .iter()
            .filter(|change| change.owner == Owner::Adopted)
        {
            self.set_aside(&change.path)?;
        }
        for together in changes.chunk_by(|a, b| a.phase() == b.phase()) {
            cores::try_map(together, |change| self.make(change))?;
        }
        for change in changes.iter().filter(|change| change.new.is_none()) {
            let path = self.path(&change.path);
            let folders = path
                .ancestors()
                .skip(1)
                .take(change.path.matches('/').count());
            // Removing a folder fails unless it is empty, so this stops at the first that is in use.
            for folder in folders {
                if fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
        Ok(changes.len())
    }

    fn make(&self, change: &Change) -> Result<()> {
        let path = self.path(&change.path);
        match &change.new {
            Some(new) => text::write(&path, new),
            None if change.owner == Owner::Us => {
                fs::remove_file(&path).map_err(|error| Error::in_file(&path, error))
            }
            None => Ok(()),
        }
    }

    fn set_aside(&self, path: &str) -> Result<()> {
        let place = |copy| {
            let suffix = if copy == 1 {
                String::new()
            } else {
                format!(".{copy}")
            };
            self.path(&format!("{}/{path}{suffix}", layout::SUPERSEDED))
        };
        let target = (1..)
            .map(place)
            .find(|target| !target.exists())
            .expect("some number is free");
        let moved = fs::create_dir_all(target.parent().unwrap_or(Path::new("")))
            .and_then(|()| fs::rename(self.path(path), &target));
        moved.map_err(|error| Error::in_file(&target, error))
    }

    /// What `verify` says of a change. `None` if the stored file still holds.
    pub fn difference(&self, change: &Change, recipe: Recipe) -> Result<Option<String>> {
        let path = self.path(&change.path);
        let (old, new) = match (&change.old, &change.new) {
            (None, _) => return Ok(Some(format!("missing file: {}\n", shown(&path)))),
            (_, None) => return Ok(Some(format!("extra file: {}\n", shown(&path)))),
            (Some(old), Some(new)) if conflict::is_in(old) && !conflict::is_in(new) => {
                return Ok(Some(format!("{}: {}\n", shown(&path), conflict::PROBLEM)));
            }
            _ if layout::is_rendering(&change.path) => return Ok(None),
            (Some(old), Some(new)) if change.path.ends_with(".json") => {
                let stored: Value = json::parse(&path, old)?;
                let fresh: Value = json::parse(&path, new)?;
                let fresh = json::aligned(&stored, &fresh, |place| {
                    added_later::is_listed(recipe, &change.path, place)
                });
                (json::pretty(&stored), json::pretty(&fresh))
            }
            (Some(old), Some(new)) => (text::normalized(old) + "\n", text::normalized(new) + "\n"),
        };
        Ok(unified_diff(&shown(&path), &old, &new))
    }
}

/// Whether a stage could have written this file. Any other is someone's own, whatever it holds.
fn is_generated(unit: &Unit, path: &str) -> bool {
    const PATHS: &[&str] = &[
        layout::TUNING_LIST,
        layout::TEST_LIST,
        layout::TESTABLE_REVISIONS,
        layout::PRECEDENTS,
        layout::METRICS,
        layout::COMPARISON,
    ];
    const NAMES: &[&str] = &[
        "metadata.json",
        layout::REVIEW,
        layout::ISSUES_FILE,
        layout::CONTEXT,
        layout::SYSTEM_PROMPT,
        layout::VERDICTS,
        layout::RUBRIC,
        layout::TRIAGE_FILE,
    ];
    /// These are given without their numbers.
    const NUMBERED_NAMES: &[&str] = &["pr_.json", "batch_.json", "snapshot_.json", "snapshot_.md"];

    let name = path.rsplit('/').next().unwrap_or(path);
    let unnumbered = name.replace(|c: char| c.is_ascii_digit(), "");
    unit.paths.iter().any(|own| own == path)
        || PATHS.contains(&path)
        || NAMES.contains(&name)
        || NUMBERED_NAMES.contains(&unnumbered.as_str())
}

pub fn unified_diff(name: &str, stored: &str, derived: &str) -> Option<String> {
    if stored == derived {
        return None;
    }
    let diff = similar::TextDiff::from_lines(stored, derived);
    let text = diff
        .unified_diff()
        .context_radius(2)
        .header(&format!("{name} (stored)"), &format!("{name} (derived)"))
        .to_string();
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_is_never_on_disk_without_a_file_that_marks_it() {
        let turn = |path: &str, content: &str, is_written: bool| {
            let content = || content.to_owned();
            let old = (!is_written).then(content);
            let new = is_written.then(content);
            Change {
                path: path.to_owned(),
                old,
                new,
                owner: Owner::Us,
            }
            .phase()
        };
        for (path, content) in [
            (layout::TESTABLE_REVISIONS, "[]"),
            (layout::TUNING_LIST, "1"),
        ] {
            assert!(
                turn("metadata.json", "{}", true) < turn(path, content, true),
                "{path}"
            );
            assert!(
                turn(path, content, false) < turn("metadata.json", "{}", false),
                "{path}"
            );
        }
    }
}
