//! What changed between two commits, worked out from their patches against one base and without the repository.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::git::ChangedLines;
use crate::model::diff::{Diff, Hunk};

/// A patch, file by file.
pub struct Patch<'a>(Vec<FilePatch<'a>>);

pub struct FilePatch<'a> {
    pub old_path: String,
    pub new_path: String,
    /// The start of the old file's object id, which is zeros for a new file.
    old_blob: Option<&'a str>,
    diff: Diff<'a>,
}

/// No file is this long, and a damaged header must not fill the memory.
const MAX_LINES: u64 = 5_000_000;

impl<'a> FilePatch<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let diff = Diff::parse(text);
        let (old_path, new_path) = diff.outer_paths()?;
        let blobs = text.lines().find_map(|line| line.strip_prefix("index "));
        Some(Self {
            old_path: old_path.to_owned(),
            new_path: new_path.to_owned(),
            old_blob: blobs.and_then(|blobs| blobs.split("..").next()),
            diff,
        })
    }
}

impl<'a> Patch<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut files = Vec::new();
        let mut start = 0;
        for (line_end, _) in text.match_indices("\ndiff --git ") {
            files.extend(FilePatch::parse(&text[start..=line_end]));
            start = line_end + 1;
        }
        files.extend(FilePatch::parse(&text[start..]));
        Self(files)
    }

    pub fn files(&self) -> &[FilePatch<'a>] {
        &self.0
    }

    /// The lines that this patch itself changes in the file that had this path.
    pub fn changed_lines(&self, path: &str) -> ChangedLines {
        let mut changed = ChangedLines::default();
        for line in hunks(self.by_old_path(path)).iter().flat_map(numbered) {
            if line.new.is_none() {
                changed.removed.extend(line.old);
            }
            if line.old.is_none() {
                changed.added.extend(line.new);
            }
        }
        changed
    }

    /// What changes in a file, by its path after this patch, from here to `later`. `None` if the two may start
    /// from different versions of it.
    pub fn changes_until(
        &self,
        later: &Self,
        path: &str,
        is_same_base: bool,
    ) -> Option<ChangedLines> {
        let own = self.0.iter().find(|file| file.new_path == path);
        self.changes_in(later, own.map_or(path, |file| &file.old_path), is_same_base)
    }

    /// How many lines change in all files from here to `later`, which has the same base.
    pub fn distance_to(&self, later: &Self) -> Option<usize> {
        let only_in_later = later
            .0
            .iter()
            .filter(|file| self.by_old_path(&file.old_path).is_none());
        let mut distance = 0;
        for file in self.0.iter().chain(only_in_later) {
            distance += self.changes_in(later, &file.old_path, true)?.count();
        }
        Some(distance)
    }

    fn by_old_path(&self, path: &str) -> Option<&FilePatch<'a>> {
        self.0.iter().find(|file| file.old_path == path)
    }

    fn changes_in(&self, later: &Self, old_path: &str, is_same_base: bool) -> Option<ChangedLines> {
        let earlier = self.by_old_path(old_path);
        let later = later.by_old_path(old_path);
        let earlier_blob = earlier.and_then(|file| file.old_blob);
        let later_blob = later.and_then(|file| file.old_blob);
        let is_same_file = match (earlier_blob, later_blob) {
            (Some(one), Some(other)) => one.starts_with(other) || other.starts_with(one),
            _ => is_same_base,
        };
        if !is_same_file {
            return None;
        }
        let earlier = hunks(earlier);
        let later = hunks(later);
        // The lines of the base's file that either patch shows, by number.
        let mut base = BTreeMap::new();
        for line in earlier.iter().chain(&later).flat_map(numbered) {
            if let Some(number) = line.old {
                base.insert(number, line.text);
            }
        }
        let earlier_text = applied(&earlier, &base)?;
        let later_text = applied(&later, &base)?;
        Some(ChangedLines::between(&earlier_text, &later_text))
    }
}

/// A file that a patch does not touch has no hunks.
fn hunks<'a>(file: Option<&'a FilePatch>) -> Vec<Hunk<'a>> {
    match file {
        Some(file) => file.diff.hunks(),
        None => Vec::new(),
    }
}

/// The number of the first old line that a hunk shows, or that follows it if it shows none.
fn old_start(hunk: &Hunk) -> u64 {
    let ranges = hunk.header.trim_start_matches("@@ -");
    let range = ranges.split(' ').next().unwrap_or_default();
    let (start, length) = range.split_once(',').unwrap_or((range, "1"));
    let start = start.parse::<u64>().unwrap_or_default();
    if length == "0" {
        start.saturating_add(1)
    } else {
        start
    }
}

/// A line of a hunk, with its number on each side that has it.
struct Line<'a> {
    old: Option<u64>,
    new: Option<u64>,
    text: &'a str,
}

fn numbered<'a>(hunk: &Hunk<'a>) -> Vec<Line<'a>> {
    let mut old_numbers = old_start(hunk)..=u64::MAX;
    let mut lines = Vec::new();
    for &(new, text) in &hunk.lines {
        if text.starts_with('\\') {
            continue;
        }
        let old = if text.starts_with('+') {
            None
        } else {
            old_numbers.next()
        };
        let text = text.get(1..).unwrap_or_default();
        lines.push(Line { old, new, text });
    }
    lines
}

/// The base with these hunks applied. `None` if the hunks are damaged.
fn applied(hunks: &[Hunk], base: &BTreeMap<u64, &str>) -> Option<String> {
    let mut text = String::new();
    let mut next = 1;
    for hunk in hunks {
        let start = old_start(hunk);
        // Hunks that go back would have the same stretch written again and again.
        if start < next {
            return None;
        }
        text += &unchanged(base, next..start)?;
        next = start;
        for line in numbered(hunk) {
            if line.old.is_some() {
                next += 1;
            }
            if line.new.is_some() {
                text += line.text;
                text.push('\n');
            }
        }
    }
    let length = base.last_key_value().map_or(0, |(number, _)| *number);
    text += &unchanged(base, next..length.saturating_add(1))?;
    Some(text)
}

/// These lines of the base. A line that neither patch shows is the same on both sides, so its number stands in for it.
fn unchanged(base: &BTreeMap<u64, &str>, numbers: Range<u64>) -> Option<String> {
    if numbers.end > MAX_LINES {
        return None;
    }
    let line = |number| match base.get(&number) {
        Some(text) => format!("{text}\n"),
        None => format!("\u{1}{number}\n"),
    };
    Some(numbers.map(line).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn patch(old: &str, new: &str) -> String {
        let path = Some(std::path::Path::new("f"));
        let mut patch =
            git2::Patch::from_buffers(old.as_bytes(), path, new.as_bytes(), path, None).unwrap();
        String::from_utf8_lossy(&patch.to_buf().unwrap()).into_owned()
    }

    /// Line N of the base is kept, dropped, replaced or followed by a new one.
    fn edited(edits: &[u8]) -> String {
        let line = |(index, edit): (usize, &u8)| match edit {
            0 => String::new(),
            1 => format!("other {index}\n"),
            2 => format!("line {index}\nmore {index}\n"),
            _ => format!("line {index}\n"),
        };
        edits.iter().enumerate().map(line).collect()
    }

    proptest! {
        #[test]
        fn two_patches_give_what_the_files_give(one in prop::collection::vec(0..30_u8, 60), other in prop::collection::vec(0..30_u8, 60)) {
            let (base, one, other) = (edited(&[9; 60]), edited(&one), edited(&other));
            let (first, second, direct) = (patch(&base, &one), patch(&base, &other), patch(&one, &other));
            let (first, second) = (Patch::parse(&first), Patch::parse(&second));
            let expected = Patch::parse(&direct).changed_lines("f");
            prop_assert_eq!(first.distance_to(&second), Some(expected.count()));
            prop_assert_eq!(first.changes_until(&second, "f", true), Some(expected));
        }
    }

    #[test]
    fn patches_of_different_versions_of_a_file_tell_nothing() {
        let (first, second) = (patch("a\n", "b\n"), patch("z\na\n", "z\nb\n"));
        let (first, none) = (Patch::parse(&first), Patch::parse(""));
        assert_eq!(first.changes_until(&Patch::parse(&second), "f", true), None);
        assert_eq!(first.changes_until(&none, "f", false), None);
        assert_eq!(
            first
                .changes_until(&none, "f", true)
                .map(|changed| changed.count()),
            Some(2)
        );
    }

    #[test]
    fn hunks_out_of_order_tell_nothing() {
        let patch =
            "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -9 +9 @@\n-a\n+b\n@@ -1 +1 @@\n-c\n+d\n";
        assert_eq!(Patch::parse(patch).distance_to(&Patch::parse("")), None);
    }

    #[test]
    fn a_renamed_file_is_followed() {
        let renamed = |name: &str, line: &str| {
            format!(
                "diff --git a/old b/{name}\nrename from old\nrename to {name}\nindex 1234567..89abcde 100644\n\
                 --- a/old\n+++ b/{name}\n@@ -7,2 +7,2 @@\n same\n-was\n+{line}\n"
            )
        };
        let (first, second) = (renamed("draft", "one"), renamed("final", "two"));
        let changed = Patch::parse(&first).changes_until(&Patch::parse(&second), "draft", false);
        assert_eq!(
            changed,
            Some(ChangedLines {
                removed: [8].into(),
                added: [8].into()
            })
        );
    }
}
