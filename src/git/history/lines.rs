//! Follows one line of a file from one commit to another.

use git2::{Blob, DiffOptions, Patch};

use crate::error::Result;
use crate::git::Repository;
use crate::model::pull_request::Sha;

pub struct Followed {
    /// The same line, or else the one that stands where it was removed. `None` if nothing is left of the file.
    pub line: Option<u64>,
    pub is_kept: bool,
}

impl Repository {
    /// Empty if there is no such file.
    pub fn lines(&self, commit: &Sha, path: &str) -> Result<Vec<String>> {
        let lines = |blob: Blob| {
            String::from_utf8_lossy(blob.content())
                .lines()
                .map(str::to_owned)
                .collect()
        };
        Ok(self.blob(commit, path)?.map(lines).unwrap_or_default())
    }

    /// What the file of `from` is called in `to`. That is `path`, unless it was renamed.
    pub fn path_in(&self, from: &Sha, to: &Sha, path: &str) -> Result<String> {
        if self.blob(to, path)?.is_some() {
            return Ok(path.to_owned());
        }
        let old = self.commit(from)?;
        let new = self.commit(to)?;
        let diff = self.diff_with_renames(&old, &new, None);
        let diff = diff.map_err(|error| self.failed(format!("the diff of {to}"), &error))?;
        let delta = diff
            .deltas()
            .find(|delta| delta.old_file().path_bytes() == Some(path.as_bytes()));
        let new_path = delta.and_then(|delta| str::from_utf8(delta.new_file().path_bytes()?).ok());
        Ok(new_path.unwrap_or(path).to_owned())
    }

    pub fn follow(&self, from: &Sha, to: &Sha, path: &str, line: u64) -> Result<Followed> {
        let new_path = self.path_in(from, to, path)?;
        let (Some(old), Some(new)) = (self.blob(from, path)?, self.blob(to, &new_path)?) else {
            return Ok(Followed {
                line: None,
                is_kept: false,
            });
        };
        follow(old.content(), new.content(), line)
            .map_err(|error| self.failed(format!("{path} at {to}"), &error))
    }
}

fn follow(old: &[u8], new: &[u8], line: u64) -> Result<Followed, git2::Error> {
    let mut options = DiffOptions::new();
    let patch = Patch::from_buffers(
        old,
        None,
        new,
        None,
        Some(options.context_lines(0).force_text(true)),
    )?;
    // A side without lines is numbered by the line before it.
    let span = |start: u32, length: u32| {
        let first = if length == 0 {
            u64::from(start) + 1
        } else {
            u64::from(start)
        };
        first..first + u64::from(length)
    };
    let mut moved = line;
    for index in 0..patch.num_hunks() {
        let (hunk, _) = patch.hunk(index)?;
        let before = span(hunk.old_start(), hunk.old_lines());
        let after = span(hunk.new_start(), hunk.new_lines());
        if before.contains(&line) {
            let length = new.split_inclusive(|byte| *byte == b'\n').count() as u64;
            return Ok(Followed {
                line: (length > 0).then(|| after.start.min(length)),
                is_kept: false,
            });
        } else if line >= before.end {
            moved = after.end.saturating_add(line - before.end);
        }
    }
    Ok(Followed {
        line: Some(moved),
        is_kept: true,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn followed(old: &str, new: &str, line: u64) -> (Option<u64>, bool) {
        let file = |letters: &str| {
            letters
                .chars()
                .map(|letter| format!("{letter}\n"))
                .collect::<String>()
        };
        let followed = follow(file(old).as_bytes(), file(new).as_bytes(), line).unwrap();
        (followed.line, followed.is_kept)
    }

    #[test]
    fn a_removed_line_leads_to_the_one_in_its_place() {
        assert_eq!(followed("abc", "xyac", 2), (Some(4), false));
        assert_eq!(followed("abc", "axc", 2), (Some(2), false));
        assert_eq!(followed("abc", "ab", 3), (Some(2), false));
        assert_eq!(followed("abc", "", 1), (None, false));
        assert_eq!(followed("abc", "xaybc", 3), (Some(5), true));
    }

    proptest! {
        #[test]
        fn a_kept_line_has_the_same_text(old in "[a-e]{1,12}", new in "[a-e]{0,12}") {
            for (letter, line) in old.chars().zip(1..) {
                if let (Some(moved), true) = followed(&old, &new, line) {
                    prop_assert_eq!(new.chars().nth(moved as usize - 1), Some(letter));
                }
            }
        }
    }
}
