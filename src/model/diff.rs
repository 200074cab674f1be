//! Reads a unified diff: which files it touches, and which line of the new file each line is.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use super::lines;

struct Line<'a> {
    text: &'a str,
    /// Set inside a hunk: the file that the line belongs to, as an index into `Diff::files`.
    file: Option<usize>,
    /// Its number in the new file. Removed lines have none.
    number: Option<u64>,
}

pub struct Diff<'a> {
    lines: Vec<Line<'a>>,
    files: Vec<String>,
}

/// A run of lines of one file, each with its number in the new file.
#[derive(Debug, PartialEq, Eq, serde::Serialize)]
pub struct Hunk<'a> {
    pub path: &'a str,
    pub header: &'a str,
    pub lines: Vec<(Option<u64>, &'a str)>,
}

/// How many lines an excerpt shows on each side of the one asked for.
const EXCERPT_MARGIN: usize = 4;

impl<'a> Diff<'a> {
    pub fn parse(diff: &'a str) -> Self {
        let mut parsed = Self {
            lines: Vec::with_capacity(diff.len() / 32),
            files: Vec::new(),
        };
        // A removed line may itself start with `-- `, so only the counts tell where a hunk ends.
        let mut old_left = 0_u64;
        let mut new_left = 0_u64;
        let mut next_number = 0_u64;
        for text in lines::split(diff) {
            let is_in_hunk = (old_left > 0 || new_left > 0)
                && (text.is_empty() || text.starts_with([' ', '+', '-', '\\']));
            let mut line = Line {
                text,
                file: None,
                number: None,
            };
            if is_in_hunk {
                line.file = parsed.files.len().checked_sub(1);
                if !text.starts_with(['+', '\\']) {
                    old_left = old_left.saturating_sub(1);
                }
                if !text.starts_with(['-', '\\']) {
                    line.number = Some(next_number);
                    next_number = next_number.saturating_add(1);
                    new_left = new_left.saturating_sub(1);
                }
            } else {
                // Any line other than a hunk's header leaves the counts at 0.
                let header = HunkHeader::parse(text).unwrap_or_default();
                old_left = header.old.length;
                new_left = header.new.length;
                next_number = header.new.start;
                parsed.files.extend(named_file(text));
            }
            parsed.lines.push(line);
        }
        parsed
    }

    /// Every path that the diff adds, changes, renames or deletes.
    pub fn files(&self) -> BTreeSet<&str> {
        self.files.iter().map(String::as_str).collect()
    }

    /// The same as [`Self::files`], to keep when the diff is gone.
    pub fn into_files(self) -> BTreeSet<String> {
        self.files.into_iter().collect()
    }

    /// The first and the last path that it names. For a diff of one file, those are its old and its new path.
    pub fn outer_paths(&self) -> Option<(&str, &str)> {
        Some((self.files.first()?, self.files.last()?))
    }

    /// For each line of the diff, whether it is in the body of a hunk.
    pub fn lines_in_hunks(&self) -> impl Iterator<Item = bool> {
        self.lines.iter().map(|line| line.file.is_some())
    }

    pub fn hunks(&self) -> Vec<Hunk<'_>> {
        // Each run is one line outside any hunk, followed by the lines of the hunk that it opens, if any.
        let runs = self.lines.chunk_by(|_, next| next.file.is_some());
        let hunks = runs.filter_map(|run| {
            let (header, lines) = run.split_first()?;
            Some(Hunk {
                path: &self.files[lines.first()?.file?],
                header: header.text,
                lines: lines.iter().map(|line| (line.number, line.text)).collect(),
            })
        });
        hunks.collect()
    }

    /// The diff with each line's number in the new file before it.
    pub fn numbered(&self) -> String {
        numbered(&self.lines)
    }

    /// One line of a new file, without its sign, if the diff shows it.
    pub fn line(&self, path: &str, number: u64) -> Option<&str> {
        self.lines[self.position(path, number)?].text.get(1..)
    }

    fn position(&self, path: &str, number: u64) -> Option<usize> {
        self.lines
            .iter()
            .position(|line| line.number == Some(number) && self.is_in(path, line))
    }

    fn is_in(&self, path: &str, line: &Line) -> bool {
        line.file.is_some_and(|file| self.files[file] == path)
    }

    /// The numbered lines around one line of a new file, if the diff shows it.
    pub fn excerpt(&self, path: &str, number: u64) -> Option<String> {
        let is_in_path = |line: &Line| self.is_in(path, line);
        let index = self.position(path, number)?;
        let before = self.lines[..index]
            .iter()
            .rev()
            .take(EXCERPT_MARGIN)
            .take_while(|line| is_in_path(line))
            .count();
        let after = self.lines[index + 1..]
            .iter()
            .take(EXCERPT_MARGIN)
            .take_while(|line| is_in_path(line))
            .count();
        Some(numbered(&self.lines[index - before..=index + after]))
    }
}

fn numbered(lines: &[Line]) -> String {
    let mut text = String::with_capacity(lines.iter().map(|line| line.text.len() + 8).sum());
    for line in lines {
        match (line.number, line.file) {
            (Some(number), _) => write!(text, "{number:>4} ").expect("a string takes any text"),
            (None, Some(_)) => text += "     ",
            (None, None) => {}
        }
        text.extend([line.text, "\n"]);
    }
    text.pop();
    text
}

/// The lines of the new file that a hunk's header names.
pub fn new_lines(header: &str) -> Option<Range<u64>> {
    let new = HunkHeader::parse(header)?.new;
    Some(new.start..new.start.saturating_add(new.length))
}

/// A line such as `@@ -3,2 +5,4 @@`.
#[derive(Default)]
struct HunkHeader {
    old: LineSpan,
    new: LineSpan,
}

impl HunkHeader {
    fn parse(text: &str) -> Option<Self> {
        let (old, rest) = text.strip_prefix("@@ -")?.split_once(" +")?;
        let new = rest.split(' ').next()?;
        Some(Self {
            old: LineSpan::parse(old)?,
            new: LineSpan::parse(new)?,
        })
    }
}

/// One side of a hunk's header: `5,4`, or just `5` for a single line.
#[derive(Default)]
struct LineSpan {
    start: u64,
    length: u64,
}

impl LineSpan {
    fn parse(text: &str) -> Option<Self> {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        Some(Self {
            start: start.parse().ok()?,
            length: length.parse().ok()?,
        })
    }
}

/// The path that a line outside the hunks names, if it names one.
fn named_file(header: &str) -> Option<String> {
    for prefix in ["rename from ", "rename to ", "copy to "] {
        if let Some(path) = header.strip_prefix(prefix) {
            return Some(unquoted(path));
        }
    }
    if let Some(both) = header.strip_prefix("diff --git ") {
        // Binary files and mode changes have no other header. Both halves name the same path.
        let middle = both.len() / 2;
        let old = bare_path(both.get(..middle)?);
        let new = bare_path(both.get(middle + 1..)?);
        return if old == new { Some(new) } else { None };
    }
    let rest = header
        .strip_prefix("--- ")
        .or(header.strip_prefix("+++ "))?;
    let path = rest.split('\t').next()?;
    if path == "/dev/null" {
        None
    } else {
        Some(bare_path(path))
    }
}

/// The path without quotes, and without the `a/` or `b/` that marks its side of the diff.
pub fn bare_path(path: &str) -> String {
    let mut path = unquoted(path);
    if path.starts_with("a/") || path.starts_with("b/") {
        path.drain(.."a/".len());
    }
    path
}

/// Undoes git's quoting of unusual paths: `"caf\303\251"` is `café`.
pub fn unquoted(path: &str) -> String {
    let inner = path
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.map_or_else(|| path.to_owned(), unescaped)
}

/// Undoes the escapes in what stands between git's quotes.
pub fn unescaped(inner: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = inner.bytes();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let unescaped = match rest.next() {
            None => byte,
            Some(b't') => b'\t',
            Some(b'n') => b'\n',
            // Three octal digits stand for one byte.
            Some(first @ b'0'..=b'3') => {
                let mut value = first - b'0';
                for digit in rest.by_ref().take(2) {
                    value = (value << 3) | (digit & 7);
                }
                value
            }
            Some(other) => other,
        };
        bytes.push(unescaped);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const DIFF: &str = "\
diff --git a/q.sql b/q.sql
--- a/q.sql
+++ b/q.sql
@@ -7,3 +9,3 @@ begin
 select 1;
--- a/comment
+++ b/comment
 end;
diff --git a/old name.txt b/new name.txt
rename from old name.txt
rename to new name.txt
diff --git \"a/caf\\303\\251.bin\" \"b/caf\\303\\251.bin\"
Binary files differ
diff --git a/gone b/gone
--- a/gone
+++ /dev/null
@@ -1 +0,0 @@
-bye
";

    #[test]
    fn finds_every_touched_file_and_no_line_that_looks_like_a_header() {
        let files = ["café.bin", "gone", "new name.txt", "old name.txt", "q.sql"];
        assert_eq!(Diff::parse(DIFF).files(), BTreeSet::from(files));
    }

    #[test]
    fn hunks_know_their_file_and_their_new_line_numbers() {
        let lines = vec![
            (Some(9), " select 1;"),
            (None, "--- a/comment"),
            (Some(10), "+++ b/comment"),
            (Some(11), " end;"),
        ];
        let changed = Hunk {
            path: "q.sql",
            header: "@@ -7,3 +9,3 @@ begin",
            lines,
        };
        let deleted = Hunk {
            path: "gone",
            header: "@@ -1 +0,0 @@",
            lines: vec![(None, "-bye")],
        };
        assert_eq!(Diff::parse(DIFF).hunks(), [changed, deleted]);
    }

    #[test]
    fn an_excerpt_has_new_line_numbers_and_stays_in_its_hunk() {
        let diff = Diff::parse(DIFF);
        let expected = "   9  select 1;\n     --- a/comment\n  10 +++ b/comment\n  11  end;";
        assert_eq!(diff.excerpt("q.sql", 10).as_deref(), Some(expected));
        assert!(diff.numbered().contains(expected));
        assert_eq!(diff.excerpt("q.sql", 12), None);
        assert_eq!(diff.excerpt("gone", 10), None);
    }

    proptest! {
        #![proptest_config(crate::metrics::seeded())]

        #[test]
        fn the_numbered_lines_are_those_of_the_new_file(
            old in prop::collection::vec("(-- a/x|\\+\\+ b/x|@@ -1 \\+1 @@|diff --git a/y b/y|[ab]|)", 0..20),
            new in prop::collection::vec("(-- a/x|\\+\\+ b/x|@@ -1 \\+1 @@|diff --git a/y b/y|[ab]|)", 0..20),
        ) {
            let [before, after] = [&old, &new].map(|lines| lines.iter().map(|line| format!("{line}\n")).collect::<String>());
            let lines = similar::TextDiff::from_lines(&before, &after);
            let text = lines.unified_diff().context_radius(100).header("a/f", "b/f").to_string();
            let diff = Diff::parse(&text);
            let numbered = diff.hunks().into_iter().flat_map(|hunk| hunk.lines);
            let found: Vec<(u64, &str)> = numbered.filter_map(|(number, line)| Some((number?, &line[1..]))).collect();
            let expected = (1..).zip(new.iter().map(String::as_str)).filter(|_| old != new);
            prop_assert_eq!(found, expected.collect::<Vec<_>>());
            prop_assert!(diff.files().into_iter().all(|path| path == "f"));
        }
    }
}
