//! One project's files as a stage sees them: what is on disk, with this run's results laid over it.
//!
//! A stage reads its inputs here and hands its results here, whether it runs alone or in the whole
//! pipeline. Nothing reaches the disk until the run's changes are applied.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::FileType;
use std::path::PathBuf;
use std::sync::{RwLock, RwLockReadGuard};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::layout::{self, Unit};
use super::{json, text};
use crate::cores;
use crate::error::{Error, Result};
use crate::model::condition::Condition;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Absent,
    Ours,
    Foreign,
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
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            replaced: RwLock::default(),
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

    /// The error for a file that an earlier command should have made.
    pub fn missing(&self, path: &str, hint: impl Into<String>) -> Error {
        Error::in_file(&self.path(path), "not found").hint(hint)
    }

    /// Every file at or below `path`, sorted.
    pub fn list(&self, path: &str) -> Result<BTreeSet<String>> {
        let mut found = self.stored(path)?;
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
    pub(super) fn stored(&self, path: &str) -> Result<BTreeSet<String>> {
        if self.path(path).is_file() {
            return Ok([path.to_owned()].into());
        }
        let below = cores::try_map(&text::entries_in(&self.path(path))?, |entry| {
            self.stored_below(path, entry)
        })?;
        Ok(below.into_iter().flatten().collect())
    }

    /// A link to a folder is not followed.
    fn stored_below(&self, folder: &str, (name, kind): &(String, FileType)) -> Result<Vec<String>> {
        let path = format!("{folder}/{name}");
        let mut found = Vec::new();
        if kind.is_dir() {
            for entry in text::entries_in(&self.path(&path))? {
                found.extend(self.stored_below(&path, &entry)?);
            }
        } else if kind.is_file() || kind.is_symlink() && self.path(&path).is_file() {
            found.push(path);
        }
        Ok(found)
    }

    /// A unit is ours if any of its files says so.
    pub fn origin(&self, unit: &Unit) -> Result<Origin> {
        // Most often the metadata settles it, and the other files need not even be listed.
        if !unit.is_supplied && self.is_ours(&unit.metadata)? {
            return Ok(Origin::Ours);
        }
        let mut origin = Origin::Absent;
        for path in &unit.paths {
            for file in self.list(path)? {
                if !unit.is_supplied && self.is_ours(&file)? {
                    return Ok(Origin::Ours);
                }
                origin = Origin::Foreign;
            }
        }
        Ok(origin)
    }

    pub fn is_ours(&self, path: &str) -> Result<bool> {
        if !path.ends_with(".json") {
            return Ok(false);
        }
        let Some(content) = self.text(path)? else {
            return Ok(false);
        };
        Ok(is_marked(&self.path(path), &content)? == Some(true))
    }

    /// The conditions that have rules, reviews or verdicts here, configured or not, by name.
    pub fn conditions(&self) -> Result<Vec<Condition>> {
        let mut names = BTreeSet::new();
        for stage in [layout::REVIEWS, layout::ISSUES, layout::JUDGMENTS] {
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

/// Whether a JSON object carries `derived_by`. `None` for JSON that is no object, and so cannot.
pub(super) fn is_marked(path: &std::path::Path, content: &str) -> Result<Option<bool>> {
    if !content.trim_start().starts_with('{') {
        json::parse::<IgnoredAny>(path, content)?;
        return Ok(None);
    }
    let fields: BTreeMap<String, IgnoredAny> = json::parse(path, content)?;
    Ok(Some(fields.contains_key(json::DERIVED_BY)))
}
