//! Whether a patch, as any tool may have written it, shows the change between two commits and nothing else.
//!
//! Tools differ in their context, their alignment of lines and their detection of renames, so two patches are never
//! compared with each other. Each line of the patch is looked up in the files, and each change must be in the patch.

mod file_text;
mod hunks;
mod parse;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use git2::{ObjectType, Oid, Tree, TreeEntry};

pub(super) use self::file_text::RecentFiles;
use self::file_text::{FileText, is_binary};
use self::parse::{Fault, FilePatch};
use super::Repository;
use super::history::is_image_or_font;
use crate::error::Result;
use crate::model::pull_request::Sha;

/// The commits before and after a change.
pub struct Ends {
    pub old: Sha,
    pub new: Sha,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Agreement {
    Same,
    /// With what is wrong first.
    Differs(String),
    /// Nothing is wrong, but the patch gives some file in a form that cannot be checked.
    Unknown,
}

/// A file that is not the same in two trees.
#[derive(Default)]
struct ChangedFile {
    old: Option<TreeEntry<'static>>,
    new: Option<TreeEntry<'static>>,
}

impl Repository {
    pub fn compare_patch(&self, ends: &Ends, patch: &str) -> Result<Agreement> {
        let old = self.commit(&ends.old)?;
        let new = self.commit(&ends.new)?;
        let compare = || match parse::files(patch) {
            Ok(files) => self.compare_files(&old.tree()?, &new.tree()?, &files),
            Err(fault) => Ok(fault.into()),
        };
        let agreement =
            compare().map_err(|error| self.failed(format!("the files of {}", ends.new), &error))?;
        // What we write ourselves holds even where it cannot be read back, as with a path that is not UTF-8.
        if agreement != Agreement::Same && self.diff(&ends.old, &ends.new)? == patch {
            return Ok(Agreement::Same);
        }
        Ok(agreement)
    }

    fn compare_files(
        &self,
        old: &Tree,
        new: &Tree,
        files: &[FilePatch],
    ) -> Result<Agreement, git2::Error> {
        let mut changed = BTreeMap::new();
        self.find_changed("", Some(old), Some(new), &mut changed)?;
        let mut shown_old = BTreeSet::new();
        let mut shown_new = BTreeSet::new();
        let mut agreement = Agreement::Same;
        for file in files {
            let old_content = self.content_at(old, file.old_path.as_deref(), |_| None)?;
            let new_content = self.content_at(new, file.new_path.as_deref(), |id| {
                let old = old_content.clone().unwrap_or_default();
                old.patched_to(&file.hunks, id)
            })?;
            let is_first_of_old = shown_old.insert(file.old_path.as_deref());
            let is_first_of_new = shown_new.insert(file.new_path.as_deref());
            // A copy shows its source again, so only a deletion is known by its old path.
            let is_repeat = match file.new_path {
                Some(_) => !is_first_of_new,
                None => !is_first_of_old,
            };
            let lacks_a_side = old_content.is_none() || new_content.is_none();
            if !changed.contains_key(file.path()) || (file.is_moved() && lacks_a_side) {
                return Ok(file
                    .header
                    .fault("names a change that the commits do not make")
                    .into());
            }
            if is_repeat {
                return Ok(file.header.fault("shows a file for the second time").into());
            }
            let old_content = old_content.unwrap_or_default();
            let new_content = new_content.unwrap_or_default();
            let is_binary = old_content.is_binary || new_content.is_binary;
            if file.has_binary_data || (file.is_called_binary && !is_binary) {
                agreement = Agreement::Unknown;
            } else if (!is_binary || !file.hunks.is_empty())
                && let Err(fault) = hunks::check(file, &old_content.text, &new_content.text)
            {
                return Ok(fault.into());
            }
        }
        for (path, file) in &changed {
            let is_shown = (file.old.is_none() || shown_old.contains(&Some(path.as_str())))
                && (file.new.is_none() || shown_new.contains(&Some(path.as_str())));
            if !is_shown && !is_image_or_font(path) && self.has_changed_lines(file)? {
                return Ok(Agreement::Differs(format!("it leaves out {path}")));
            }
        }
        Ok(agreement)
    }

    /// Unlike libgit2's diff, this never opens a folder that both trees share.
    fn find_changed(
        &self,
        folder: &str,
        old: Option<&Tree>,
        new: Option<&Tree>,
        changed: &mut BTreeMap<String, ChangedFile>,
    ) -> Result<(), git2::Error> {
        let mut by_name = BTreeMap::<Vec<u8>, ChangedFile>::new();
        for entry in entries_not_in(old, new) {
            let file = by_name.entry(entry.name_bytes().to_owned()).or_default();
            file.old = Some(entry);
        }
        for entry in entries_not_in(new, old) {
            let file = by_name.entry(entry.name_bytes().to_owned()).or_default();
            file.new = Some(entry);
        }
        for (name, mut file) in by_name {
            let path = format!("{folder}{}", String::from_utf8_lossy(&name));
            let old_folder = self.take_folder(&mut file.old)?;
            let new_folder = self.take_folder(&mut file.new)?;
            if old_folder.is_some() || new_folder.is_some() {
                let folder = format!("{path}/");
                self.find_changed(&folder, old_folder.as_ref(), new_folder.as_ref(), changed)?;
            }
            if file.old.is_some() || file.new.is_some() {
                changed.insert(path, file);
            }
        }
        Ok(())
    }

    fn take_folder(&self, entry: &mut Option<TreeEntry>) -> Result<Option<Tree<'_>>, git2::Error> {
        let folder = entry.take_if(|entry| entry.kind() == Some(ObjectType::Tree));
        folder
            .map(|folder| self.inner.find_tree(folder.id()))
            .transpose()
    }

    /// Forges leave out what has no lines to show: binary and empty files, and changes of mode.
    fn has_changed_lines(&self, file: &ChangedFile) -> Result<bool, git2::Error> {
        let old = self.content(file.old.as_ref())?.unwrap_or_default();
        let new = self.content(file.new.as_ref())?.unwrap_or_default();
        Ok(old != new && !is_binary(&old) && !is_binary(&new))
    }

    /// `make` may know the content of a blob without reading it.
    fn content_at(
        &self,
        tree: &Tree,
        path: Option<&str>,
        make: impl FnOnce(Oid) -> Option<FileText>,
    ) -> Result<Option<Arc<FileText>>, git2::Error> {
        let Some(entry) = path.and_then(|path| tree.get_path(Path::new(path)).ok()) else {
            return Ok(None);
        };
        if let Some(known) = self.recent_files.get(entry.id()) {
            return Ok(Some(known));
        }
        if entry.kind() == Some(ObjectType::Blob)
            && let Some(made) = make(entry.id())
        {
            return Ok(Some(Arc::new(made)));
        }
        let content = self.content(Some(&entry))?;
        Ok(content.map(|content| self.recent_files.keep(entry.id(), FileText::new(content))))
    }

    /// What a patch shows as the content of an entry. A folder has none.
    fn content(&self, entry: Option<&TreeEntry>) -> Result<Option<Vec<u8>>, git2::Error> {
        let Some(entry) = entry else { return Ok(None) };
        Ok(match entry.kind() {
            Some(ObjectType::Blob) => Some(self.inner.find_blob(entry.id())?.content().to_owned()),
            Some(ObjectType::Commit) => Some(format!("Subproject commit {}\n", entry.id()).into()),
            _ => None,
        })
    }
}

impl From<Fault> for Agreement {
    fn from(fault: Fault) -> Self {
        Self::Differs(fault.to_string())
    }
}

/// The entries of `tree` that `other` does not have as they are.
fn entries_not_in(tree: Option<&Tree>, other: Option<&Tree>) -> Vec<TreeEntry<'static>> {
    let mut entries = Vec::new();
    for (index, entry) in tree.into_iter().flatten().enumerate() {
        // Most changes add and remove no file, so that a name is at the same index in both trees.
        let counterpart = other.and_then(|other| {
            other
                .get(index)
                .filter(|found| found.name_bytes() == entry.name_bytes())
                .or_else(|| other.get_name_bytes(entry.name_bytes()))
        });
        let is_shared = counterpart.is_some_and(|counterpart| {
            counterpart.id() == entry.id() && counterpart.filemode() == entry.filemode()
        });
        if !is_shared {
            entries.push(entry.to_owned());
        }
    }
    entries
}
