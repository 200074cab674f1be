//! One project's files as a stage sees them: what is on disk, with this run's results laid over it.
//!
//! A stage reads its inputs here and hands its results here, whether it runs alone or in the whole
//! pipeline. Nothing reaches the disk until the run's changes are applied.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::{RwLock, RwLockReadGuard};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::layout::{self, Unit};
use super::{conflict, json, text};
use crate::cores;
use crate::error::{Error, Result};
use crate::model::condition::Condition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Absent,
    Ours,
    Foreign,
}

/// What a listing does with a link to a folder, which it never follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FolderLinks {
    Skipped,
    /// A file behind such a link can still be read by its path, so `verify` must know of the link.
    Listed,
}

/// The new content of a unit, by path.
#[derive(Debug, Default)]
pub struct Output(pub(super) BTreeMap<String, String>);

impl Output {
    pub fn json(&mut self, path: impl Into<String>, content: &impl Serialize) {
        self.text(path, json::derived(content));
    }

    /// `file` gives an item's path and content.
    pub fn json_of_each<'a, T: Sync, U: Serialize>(
        &mut self,
        items: &'a [T],
        file: impl Fn(&'a T) -> (String, U) + Sync,
    ) {
        self.0.extend(cores::map(items, |item| {
            let (path, content) = file(item);
            (path, json::derived(&content))
        }));
    }

    pub fn text(&mut self, path: impl Into<String>, content: impl Into<String>) {
        self.0.insert(path.into(), content.into());
    }
}

pub struct Files {
    folder: PathBuf,
    replaced: RwLock<Vec<(Unit, Output)>>,
    /// The names of the units that are known to be ours, although no file of theirs says so.
    claimed: RwLock<BTreeSet<String>>,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            replaced: RwLock::default(),
            claimed: RwLock::default(),
        }
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.join(path)
    }

    pub fn replace(&self, unit: Unit, output: Output) {
        self.replaced
            .write()
            .expect("no holder of the lock panics")
            .push((unit, output));
    }

    /// Takes the unit for ours, whatever its files say.
    pub fn claim(&self, unit: &Unit) {
        self.claimed
            .write()
            .expect("no holder of the lock panics")
            .insert(unit.name.clone());
    }

    pub(super) fn is_claimed(&self, unit: &Unit) -> bool {
        let claimed = self.claimed.read().expect("no holder of the lock panics");
        claimed.contains(&unit.name)
    }

    pub(super) fn replaced(&self) -> RwLockReadGuard<'_, Vec<(Unit, Output)>> {
        self.replaced.read().expect("no holder of the lock panics")
    }

    /// Drops each unit for which `keeps` yields false. The units are in the order of [`Self::replaced`].
    pub(super) fn retain(&self, mut keeps: impl Iterator<Item = bool>) {
        self.replaced
            .write()
            .expect("no holder of the lock panics")
            .retain(|_| keeps.next().unwrap_or(true));
    }

    /// Drops all that this run has derived, so that none of it is written.
    pub fn discard(&self) {
        self.retain(std::iter::repeat(false));
    }

    pub fn text(&self, path: &str) -> Result<Option<String>> {
        match self.replaced().iter().find(|(unit, _)| unit.holds(path)) {
            Some((_, output)) => Ok(output.0.get(path).cloned()),
            None => text::read(&self.path(path)),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        self.text(path)?
            .map(|text| json::parse(&self.path(path), &text))
            .transpose()
    }

    pub fn has_conflict(&self, path: &str) -> Result<bool> {
        Ok(self.text(path)?.is_some_and(|text| conflict::is_in(&text)))
    }

    /// The error for a file that an earlier command should have made.
    pub fn missing(&self, path: &str, hint: impl Into<String>) -> Error {
        Error::in_file(&self.path(path), "not found").hint(hint)
    }

    /// Every file at or below `path`, sorted.
    pub fn list(&self, path: &str) -> Result<BTreeSet<String>> {
        let mut found = self.stored(path, FolderLinks::Skipped)?;
        for (unit, output) in self.replaced().iter() {
            found.retain(|file| !unit.holds(file));
            found.extend(
                output
                    .0
                    .keys()
                    .filter(|file| layout::is_within(file, path))
                    .cloned(),
            );
        }
        Ok(found)
    }

    /// Every file at or below `path` on disk.
    pub(super) fn stored(&self, path: &str, links: FolderLinks) -> Result<BTreeSet<String>> {
        if self.path(path).is_file() {
            return Ok([path.to_owned()].into());
        }
        let below = cores::try_map(&text::entries_in(&self.path(path))?, |entry| {
            self.stored_below(path, entry, links)
        })?;
        Ok(below.into_iter().flatten().collect())
    }

    fn stored_below(
        &self,
        folder: &str,
        (name, kind): &(String, FileType),
        links: FolderLinks,
    ) -> Result<Vec<String>> {
        // At the top, a leading slash would make the path absolute.
        let path = match folder {
            "" => name.clone(),
            _ => format!("{folder}/{name}"),
        };
        let mut found = Vec::new();
        if kind.is_dir() {
            for entry in text::entries_in(&self.path(&path))? {
                found.extend(self.stored_below(&path, &entry, links)?);
            }
        } else if kind.is_symlink() {
            let target = self.path(&path);
            if target.is_file() || (links == FolderLinks::Listed && target.is_dir()) {
                found.push(path);
            }
        } else if kind.is_file() {
            found.push(path);
        }
        Ok(found)
    }

    /// A unit is ours if any of its files says so. A merge conflict in one that is not ours is an error, since nothing
    /// can derive that file again.
    pub fn origin(&self, unit: &Unit) -> Result<Origin> {
        // Most often the metadata settles it, and the other files need not even be listed.
        if self.is_claimed(unit) || (!unit.is_supplied && self.is_ours(&unit.metadata)?) {
            return Ok(Origin::Ours);
        }
        let mut origin = Origin::Absent;
        let mut conflicted = None;
        for path in &unit.paths {
            for file in self.list(path)? {
                origin = Origin::Foreign;
                if unit.is_supplied {
                    continue;
                }
                match self.mark(&file)? {
                    Mark::Ours => return Ok(Origin::Ours),
                    Mark::InConflict => conflicted = conflicted.or(Some(file)),
                    Mark::Lacking | Mark::Impossible => {}
                }
            }
        }
        match conflicted {
            Some(file) => Err(conflict::error(&self.path(&file))),
            None => Ok(origin),
        }
    }

    pub fn is_ours(&self, path: &str) -> Result<bool> {
        Ok(self.mark(path)? == Mark::Ours)
    }

    fn mark(&self, path: &str) -> Result<Mark> {
        if !path.ends_with(".json") {
            return Ok(Mark::Impossible);
        }
        match self.text(path)? {
            Some(content) => Mark::read(&self.path(path), &content),
            None => Ok(Mark::Impossible),
        }
    }

    /// The conditions that have rules, reviews or verdicts here, configured or not, by name.
    pub fn conditions(&self) -> Result<Vec<Condition>> {
        let mut names = BTreeSet::new();
        for stage in [
            layout::REVIEWS,
            layout::ISSUES,
            layout::JUDGMENTS,
            layout::TRIAGE,
        ] {
            let folders = text::names_in(&self.path(stage))?.into_iter();
            names.extend(folders.filter(|name| self.path(stage).join(name).is_dir()));
        }
        for name in text::names_in(&self.path(layout::OPTIMIZATION))? {
            if let Some(volume) = name.strip_prefix("consolidation_") {
                names.insert(format!("tuned_{volume}"));
            }
        }
        Ok(names
            .into_iter()
            .filter_map(|name| Condition::from_folder(&name))
            .collect())
    }
}

/// What a file says of whose it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    /// It carries `derived_by`. If it holds a merge conflict, both sides do.
    Ours,
    Lacking,
    /// It is no JSON object, and so cannot carry the field.
    Impossible,
    /// It is an object with a merge conflict, and one side at least may have come from elsewhere.
    InConflict,
}

impl Mark {
    /// `content` is that of a JSON file.
    pub(super) fn read(path: &Path, content: &str) -> Result<Self> {
        if let Some(sides) = conflict::sides(content) {
            return Ok(Self::from_sides(&sides));
        }
        if !content.trim_start().starts_with('{') {
            json::parse::<IgnoredAny>(path, content)?;
            return Ok(Self::Impossible);
        }
        let fields: BTreeMap<String, IgnoredAny> = json::parse(path, content)?;
        if fields.contains_key(json::DERIVED_BY) {
            Ok(Self::Ours)
        } else {
            Ok(Self::Lacking)
        }
    }

    /// Git merges lines, so a side need not be valid JSON. It is judged by how it starts, as each of our files does.
    fn from_sides(sides: &[String; 2]) -> Self {
        let field = format!("\"{}\"", json::DERIVED_BY);
        let is_marked = |side: &String| {
            let fields = side.trim_start().strip_prefix('{');
            fields.is_some_and(|fields| fields.trim_start().starts_with(&field))
        };
        if sides.iter().all(is_marked) {
            Self::Ours
        } else if sides.iter().all(|side| side.trim_start().starts_with('[')) {
            Self::Impossible
        } else {
            Self::InConflict
        }
    }
}
