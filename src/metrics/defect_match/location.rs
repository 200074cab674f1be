//! How close two places in a patch are: by file, by line and by hunk.

use std::ops::Range;

use foldhash::HashMap;

use super::Rule;
use crate::model::diff::{self, Diff};

/// The lines that each hunk of a patch has in the new file.
#[derive(Debug, Clone)]
pub(super) struct Patch {
    hunks: HashMap<String, Vec<Range<u64>>>,
    rule: Rule,
}

#[derive(Debug, Clone)]
pub(super) struct Location {
    path: Option<String>,
    line: Option<u64>,
    /// Its hunk, or the lines that stand in for one.
    span: Range<u64>,
}

impl Patch {
    pub(super) fn new(patch: &str, rule: Rule) -> Self {
        let diff = Diff::parse(patch);
        let mut hunks: HashMap<_, _> = diff
            .files()
            .into_iter()
            .map(|path| (path.to_owned(), Vec::new()))
            .collect();
        for hunk in diff.hunks() {
            if let Some(file_hunks) = hunks.get_mut(hunk.path) {
                file_hunks.extend(diff::new_lines(hunk.header));
            }
        }
        Self { hunks, rule }
    }

    /// The span is the new side of `diff_hunk`, else the patch's hunk that holds the line, else ten lines around it.
    pub(super) fn locate(
        &self,
        path: Option<&str>,
        line: Option<u64>,
        diff_hunk: Option<&str>,
    ) -> Location {
        let path = match self.rule {
            Rule::Published => path.map(str::to_owned),
            Rule::Strict | Rule::StrictInAnyScript => path.and_then(|path| self.normalized(path)),
        };
        let stated = diff_hunk.and_then(|hunk| hunk.lines().find_map(diff::new_lines));
        let span = match (stated, line) {
            (Some(stated), _) if !stated.is_empty() => stated,
            (_, Some(line)) => self.span_around(path.as_deref(), line),
            (_, None) => 0..0,
        };
        Location { path, line, span }
    }

    fn span_around(&self, path: Option<&str>, line: u64) -> Range<u64> {
        if let Some(path) = path
            && let Some(hunks) = self.hunks.get(path)
            && let Some(hunk) = hunks.iter().find(|hunk| hunk.contains(&line))
        {
            return hunk.clone();
        }
        line.saturating_sub(5).max(1)..line.saturating_add(5)
    }

    /// `a/` and `b/` stay on a path that the patch itself has, since they are then real folders.
    fn normalized(&self, path: &str) -> Option<String> {
        let path = path
            .trim_matches(|c: char| c == '`' || c.is_whitespace())
            .replace('\\', "/");
        let path = path
            .split('/')
            .filter(|part| !matches!(*part, "" | "."))
            .collect::<Vec<_>>()
            .join("/");
        let mut rest = path.as_str();
        while let Some(shorter) = rest.strip_prefix("a/").or(rest.strip_prefix("b/"))
            && !self.hunks.contains_key(rest)
        {
            rest = shorter;
        }
        (!rest.is_empty()).then(|| rest.to_owned())
    }
}

impl Location {
    pub(super) fn is_in_file_of(&self, other: &Self) -> bool {
        self.path.is_some() && self.path == other.path
    }

    /// A weighted sum of three figures. The path gives 1 if it is the same. The line gives 1, less a tenth for each
    /// line of distance, or 0.1 beyond five lines. The hunk gives the share of the reference's span that lies in this
    /// one.
    pub(super) fn similarity(&self, reference: &Self) -> f64 {
        let path = f64::from(self.is_in_file_of(reference));
        let line = match (self.line, reference.line) {
            (Some(ours), Some(theirs)) if ours.abs_diff(theirs) <= 5 => {
                1.0 - ours.abs_diff(theirs) as f64 / 10.0
            }
            (Some(_), Some(_)) => 0.1,
            (None, None) => 0.5,
            _ => 0.0,
        };
        let ours = &self.span;
        let theirs = &reference.span;
        let shared = ours
            .end
            .min(theirs.end)
            .saturating_sub(ours.start.max(theirs.start));
        let hunk = if shared == 0 {
            0.0
        } else {
            shared as f64 / (theirs.end - theirs.start) as f64
        };
        (0.7 * path + 0.15 * line + 0.15 * hunk).clamp(0.0, 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::assert_close;

    const PATCH: &str = "--- a/x.py\n+++ b/x.py\n@@ -10,2 +10,2 @@\n a\n b\n--- a/b/y.py\n+++ b/b/y.py\n@@ -1 +1 @@\n a\n";

    #[test]
    fn a_span_is_the_stated_hunk_or_the_patchs_or_a_window() {
        let patch = Patch::new(PATCH, Rule::Published);
        for (path, line, diff_hunk, expected) in [
            ("x.py", Some(11), Some("@@ -1,2 +3,4 @@ def f():\n a"), 3..7),
            ("x.py", None, Some("@@ -1 +3 @@"), 3..4),
            ("x.py", Some(11), Some("@@ -1,2 +0,0 @@"), 10..12),
            ("x.py", Some(11), Some("no header"), 10..12),
            ("x.py", Some(12), None, 7..17),
            ("z.py", Some(11), None, 6..16),
            ("x.py", Some(2), None, 1..7),
            ("x.py", Some(u64::MAX), None, u64::MAX - 5..u64::MAX),
            ("x.py", None, None, 0..0),
        ] {
            assert_eq!(
                patch.locate(Some(path), line, diff_hunk).span,
                expected,
                "{path} {line:?} {diff_hunk:?}"
            );
        }
    }

    #[test]
    fn similarity_weighs_file_line_and_hunk() {
        let patch = Patch::new(PATCH, Rule::Published);
        let x = Some("x.py");
        let z = Some("z.py");
        for (ours, theirs, expected) in [
            ((x, Some(10)), (x, Some(10)), 1.0),
            ((x, Some(16)), (x, Some(11)), 0.7 + 0.15 * 0.5 + 0.15 * 0.5),
            ((x, Some(17)), (x, Some(11)), 0.7 + 0.15 * 0.1),
            ((z, Some(10)), (x, Some(10)), 0.3),
            ((x, None), (x, Some(10)), 0.7),
            ((x, None), (x, None), 0.7 + 0.15 * 0.5),
            ((None, None), (None, None), 0.15 * 0.5),
        ] {
            let [ours, theirs] = [ours, theirs].map(|(path, line)| patch.locate(path, line, None));
            assert_close(ours.similarity(&theirs), expected);
        }
    }

    #[test]
    fn only_the_strict_rule_normalises_paths() {
        for (path, expected) in [
            ("./x.py", Some("x.py")),
            ("`b/x.py`", Some("x.py")),
            (".\\src\\x.py", Some("src/x.py")),
            ("b/y.py", Some("b/y.py")),
            ("a/b/y.py", Some("b/y.py")),
            (".github/ci.yml", Some(".github/ci.yml")),
            ("``", None),
        ] {
            let read = |rule| Patch::new(PATCH, rule).locate(Some(path), None, None).path;
            assert_eq!(read(Rule::Strict).as_deref(), expected);
            assert_eq!(read(Rule::Published).as_deref(), Some(path));
        }
    }
}
