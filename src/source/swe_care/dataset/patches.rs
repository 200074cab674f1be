//! What changed between two commits, worked out from their patches against one base and without the repository.

use std::collections::BTreeMap;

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
const MOST_LINES: u64 = 5_000_000;

impl<'a> Patch<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut starts: Vec<usize> = text
            .match_indices("\ndiff --git ")
            .map(|(at, _)| at + 1)
            .collect();
        starts.insert(0, 0);
        starts.push(text.len());
        let file = |ends: &[usize]| {
            let text = &text[ends[0]..ends[1]];
            let diff = Diff::parse(text);
            let (old_path, new_path) = diff
                .outer_paths()
                .map(|(old, new)| (old.to_owned(), new.to_owned()))?;
            let index = text.lines().find_map(|line| line.strip_prefix("index "));
            Some(FilePatch {
                old_path,
                new_path,
                old_blob: index.and_then(|ids| ids.split("..").next()),
                diff,
            })
        };
        Self(starts.windows(2).filter_map(file).collect())
    }

    pub fn files(&self) -> &[FilePatch<'a>] {
        &self.0
    }

    /// The lines that this patch itself changes in the file that had this path.
    pub fn changed_lines(&self, path: &str) -> ChangedLines {
        let mut changed = ChangedLines::default();
        for hunk in self
            .of_old(path)
            .into_iter()
            .flat_map(|file| file.diff.hunks())
        {
            for (old, new, _) in numbered(&hunk) {
                match (old, new) {
                    (Some(old), None) => changed.removed.extend([old]),
                    (None, Some(new)) => changed.added.extend([new]),
                    _ => {}
                }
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
        let more = later
            .0
            .iter()
            .filter(|file| self.of_old(&file.old_path).is_none());
        self.0
            .iter()
            .chain(more)
            .map(|file| Some(self.changes_in(later, &file.old_path, true)?.count()))
            .sum()
    }

    fn of_old(&self, path: &str) -> Option<&FilePatch<'a>> {
        self.0.iter().find(|file| file.old_path == path)
    }

    fn changes_in(&self, later: &Self, old_path: &str, is_same_base: bool) -> Option<ChangedLines> {
        let files = [self.of_old(old_path), later.of_old(old_path)];
        let is_same_file = match files.map(|file| file?.old_blob) {
            [Some(one), Some(other)] => one.starts_with(other) || other.starts_with(one),
            _ => is_same_base,
        };
        if !is_same_file {
            return None;
        }
        let hunks = files.map(|file| file.map(|file| file.diff.hunks()).unwrap_or_default());
        let shown = hunks.iter().flatten().flat_map(numbered);
        let base: BTreeMap<u64, &str> = shown
            .filter_map(|(old, _, text)| Some((old?, text)))
            .collect();
        let length = base.last_key_value().map_or(0, |(number, _)| *number);
        let [one, other] = hunks.map(|hunks| applied(&hunks, &base, length));
        Some(ChangedLines::between(&one?, &other?))
    }
}

/// The number of the first old line that a hunk shows, or that follows it if it shows none.
fn old_start(hunk: &Hunk) -> u64 {
    let range = hunk
        .header
        .trim_start_matches("@@ -")
        .split(' ')
        .next()
        .unwrap_or_default();
    let (start, length) = range.split_once(',').unwrap_or((range, "1"));
    start
        .parse::<u64>()
        .unwrap_or_default()
        .saturating_add(u64::from(length == "0"))
}

/// Each line's old number, new number and text.
fn numbered<'a>(hunk: &Hunk<'a>) -> Vec<(Option<u64>, Option<u64>, &'a str)> {
    let mut old_numbers = old_start(hunk)..=u64::MAX;
    let lines = hunk
        .lines
        .iter()
        .filter(|(_, text)| !text.starts_with('\\'));
    let line = |&(new, text): &(Option<u64>, &'a str)| {
        (
            if text.starts_with('+') {
                None
            } else {
                old_numbers.next()
            },
            new,
            text.get(1..).unwrap_or_default(),
        )
    };
    lines.map(line).collect()
}

/// The base with these hunks applied. A line that neither patch shows is the same on both sides, so its number
/// stands in for it.
fn applied(hunks: &[Hunk], base: &BTreeMap<u64, &str>, length: u64) -> Option<String> {
    let kept = |from: u64, until: u64| {
        let line = |number| {
            base.get(&number)
                .map_or(format!("\u{1}{number}\n"), |text| format!("{text}\n"))
        };
        (until <= MOST_LINES).then(|| (from..until).map(line).collect::<String>())
    };
    let (mut text, mut next) = (String::new(), 1);
    for hunk in hunks {
        // Hunks that go back would have the same stretch written again and again.
        let start = Some(old_start(hunk)).filter(|start| *start >= next)?;
        text += &kept(next, start)?;
        next = start;
        for (old, new, line) in numbered(hunk) {
            next += u64::from(old.is_some());
            text.extend(new.map(|_| format!("{line}\n")));
        }
    }
    Some(text + &kept(next, length.saturating_add(1))?)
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
        let line = |(at, edit): (usize, &u8)| match edit {
            0 => String::new(),
            1 => format!("other {at}\n"),
            2 => format!("line {at}\nmore {at}\n"),
            _ => format!("line {at}\n"),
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
