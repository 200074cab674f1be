//! How much a commit changed, and which lines differ between two texts.

use std::collections::BTreeSet;

use git2::{DiffOptions, Patch};

use super::{Repository, sha};
use crate::error::Result;
use crate::model::timeline::Commit;

/// The removed lines by their old numbers, and the added lines by their new numbers.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct ChangedLines {
    pub removed: BTreeSet<u64>,
    pub added: BTreeSet<u64>,
}

impl ChangedLines {
    /// Aligned as `git diff` does by default.
    pub fn between(old: &str, new: &str) -> Self {
        let find = || {
            let mut options = DiffOptions::new();
            options.indent_heuristic(true).force_text(true);
            let patch = Patch::from_buffers(
                old.as_bytes(),
                None,
                new.as_bytes(),
                None,
                Some(&mut options),
            )?;
            let mut changed = Self::default();
            for hunk in 0..patch.num_hunks() {
                for index in 0..patch.num_lines_in_hunk(hunk)? {
                    let line = patch.line_in_hunk(hunk, index)?;
                    match line.origin() {
                        '-' => changed.removed.extend(line.old_lineno().map(u64::from)),
                        '+' => changed.added.extend(line.new_lineno().map(u64::from)),
                        _ => {}
                    }
                }
            }
            Ok::<_, git2::Error>(changed)
        };
        find().expect("two texts in memory can be compared")
    }

    pub fn count(&self) -> usize {
        self.removed.len() + self.added.len()
    }
}

impl Repository {
    /// Fills in a commit's parents and size, unless it or its first parent is not here.
    pub fn measure(&self, commit: &mut Commit) -> Result<()> {
        let Ok(found) = self.commit(&commit.sha) else {
            return Ok(());
        };
        let Ok(parent) = found.parent(0) else {
            return Ok(());
        };
        let stats = self
            .diff_with_renames(&parent, &found, None)
            .and_then(|diff| diff.stats());
        let stats =
            stats.map_err(|error| self.failed(format!("the diff of {}", commit.sha), &error))?;
        commit.parents = found.parent_ids().map(sha).collect();
        commit.changed_files = Some(stats.files_changed());
        commit.changed_lines = Some(stats.insertions() + stats.deletions());
        Ok(())
    }
}
