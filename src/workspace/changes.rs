//! The end of a run: how its results differ from the disk, to be written or to be shown.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use serde_json::Value;

use super::files::{Files, Output, is_marked};
use super::layout::{self, Unit};
use super::{json, text};
use crate::cores;
use crate::error::{Error, Result, shown};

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
    /// It is part of an adopted unit that is being replaced.
    Adopted,
    /// A result from elsewhere, among ours.
    Stranger,
    /// A note or the like that someone left among ours.
    User,
}

impl Change {
    /// Changes of one turn are made in any order. Only JSON objects say whose a unit is, so they come first and go
    /// last, in case of a crash.
    fn turn(&self) -> (bool, bool) {
        let content = self.new.as_ref().or(self.old.as_ref());
        let is_object = self.path.ends_with(".json")
            && content.is_some_and(|it| it.trim_start().starts_with('{'));
        (self.new.is_none(), is_object == self.new.is_none())
    }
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
                .is_ok_and(|it| it.is_empty())
        };
        let keeps = cores::map(&self.replaced(), differs);
        self.retain(keeps.into_iter());
    }

    fn changes_in(&self, unit: &Unit, output: &BTreeMap<String, String>) -> Result<Vec<Change>> {
        let mut paths: BTreeSet<String> = output.keys().cloned().collect();
        for path in &unit.paths {
            paths.extend(self.stored(path)?);
        }
        let compared = cores::try_map(&Vec::from_iter(paths), |path| {
            self.change_of(unit, path, output.get(path))
        })?;
        let is_ours = compared.iter().any(|(_, is_ours)| *is_ours);
        let mut changes: Vec<Change> = compared
            .into_iter()
            .filter_map(|(change, _)| change)
            .collect();
        if !is_ours {
            changes
                .iter_mut()
                .filter(|change| change.old.is_some())
                .for_each(|change| change.owner = Owner::Adopted);
        }
        Ok(changes)
    }

    /// Also says whether the stored file marks its unit as ours.
    fn change_of(
        &self,
        unit: &Unit,
        path: &str,
        new: Option<&String>,
    ) -> Result<(Option<Change>, bool)> {
        let (full, is_json) = (self.path(path), path.ends_with(".json"));
        let is_generated = new.is_some() || is_generated(unit, path);
        // What else lies here is never overwritten, so it need not be text.
        let old = if is_generated || is_json {
            text::read(&full)?
        } else {
            Some(String::new())
        };
        if let Some(new) = new.filter(|new| {
            old.as_ref()
                .is_some_and(|old| old == *new || old.replace("\r\n", "\n") == **new)
        }) {
            return Ok((None, is_json && new.starts_with('{')));
        }
        let mark = old
            .as_ref()
            .filter(|_| is_json)
            .map(|old| is_marked(&full, old))
            .transpose()?
            .flatten();
        let owner = match mark {
            _ if !is_generated => Owner::User,
            Some(false) => Owner::Stranger,
            _ => Owner::Us,
        };
        Ok((
            Some(Change {
                path: path.to_owned(),
                old,
                new: new.cloned(),
                owner,
            }),
            mark == Some(true),
        ))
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
        changes.sort_by_key(Change::turn);
        for change in changes
            .iter()
            .filter(|change| change.owner == Owner::Adopted)
        {
            self.set_aside(&change.path)?;
        }
        for together in changes.chunk_by(|a, b| a.turn() == b.turn()) {
            cores::try_map(together, |change| self.make(change))?;
        }
        for change in changes.iter().filter(|change| change.new.is_none()) {
            let path = self.path(&change.path);
            let folders = path
                .ancestors()
                .skip(1)
                .take(change.path.matches('/').count());
            folders
                .map(fs::remove_dir)
                .take_while(Result::is_ok)
                .for_each(drop);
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
            self.path(&format!(
                "{}/{path}{}",
                layout::SUPERSEDED,
                if copy == 1 {
                    String::new()
                } else {
                    format!(".{copy}")
                }
            ))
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
    pub fn difference(&self, change: &Change) -> Result<Option<String>> {
        let path = self.path(&change.path);
        let (old, new) = match (&change.old, &change.new) {
            (None, _) => return Ok(Some(format!("missing file: {}\n", shown(&path)))),
            (_, None) => return Ok(Some(format!("extra file: {}\n", shown(&path)))),
            _ if layout::is_rendering(&change.path) => return Ok(None),
            (Some(old), Some(new)) if change.path.ends_with(".json") => {
                let (stored, fresh): (Value, Value) =
                    (json::parse(&path, old)?, json::parse(&path, new)?);
                // A file that lost its mark is not an older form of ours, so all of it is compared.
                let fresh = if change.owner == Owner::Us {
                    json::as_far_as(&stored, &fresh)
                } else {
                    fresh
                };
                (json::pretty(&stored), json::pretty(&fresh))
            }
            (Some(old), Some(new)) => (text::normalized(old) + "\n", text::normalized(new) + "\n"),
        };
        Ok(unified_diff(&shown(&path), &old, &new))
    }
}

/// Whether a stage could have written this file. Any other is someone's own, whatever it holds.
fn is_generated(unit: &Unit, path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    let unnumbered = name.replace(|c: char| c.is_ascii_digit(), "");
    unit.paths.iter().any(|own| own == path)
        || [
            layout::TUNING_LIST,
            layout::TEST_LIST,
            layout::TESTABLE_REVISIONS,
            layout::METRICS,
            layout::COMPARISON,
        ]
        .contains(&path)
        || [
            "metadata.json",
            layout::REVIEW,
            layout::ISSUES_FILE,
            layout::CONTEXT,
            layout::SYSTEM_PROMPT,
            layout::VERDICTS,
            layout::RUBRIC,
        ]
        .contains(&name)
        || ["pr_.json", "batch_.json", "snapshot_.json", "snapshot_.md"].contains(&&*unnumbered)
}

pub fn unified_diff(name: &str, stored: &str, derived: &str) -> Option<String> {
    (stored != derived).then(|| {
        let diff = similar::TextDiff::from_lines(stored, derived);
        diff.unified_diff()
            .context_radius(2)
            .header(&format!("{name} (stored)"), &format!("{name} (derived)"))
            .to_string()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_is_never_on_disk_without_a_file_that_marks_it() {
        let turn = |path: &str, content: &str, is_written: bool| {
            let content = || content.to_owned();
            let (old, new) = ((!is_written).then(content), is_written.then(content));
            Change {
                path: path.to_owned(),
                old,
                new,
                owner: Owner::Us,
            }
            .turn()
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
