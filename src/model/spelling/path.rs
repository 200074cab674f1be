//! The ways to write the path of a file, and which file of a repository each means.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::line;
use crate::model::diff;

/// The path with `/` between its parts, and without quotes, git's escapes, `file://`, `.` and `..`.
pub fn plain(written: &str) -> String {
    let bare = written.trim_matches(|c: char| c.is_whitespace() || "`\"'".contains(c));
    let decoded = if is_file_uri(bare) {
        percent_decoded(&bare["file:".len()..])
    } else {
        without_git_escapes(bare)
    };
    let slashed = decoded.replace('\\', "/");
    let mut parts: Vec<&str> = Vec::new();
    for part in slashed.trim_start_matches("//?/").split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    let mut path = parts.join("/");
    if has_drive(&path) {
        path[..1].make_ascii_uppercase();
    } else if slashed.starts_with('/') {
        path.insert(0, '/');
    }
    path
}

pub fn is_file_uri(text: &str) -> bool {
    let start = text.get(.."file:/".len());
    start.is_some_and(|start| start.eq_ignore_ascii_case("file:/"))
}

pub fn percent_decoded(uri: &str) -> String {
    percent_encoding::percent_decode_str(uri)
        .decode_utf8_lossy()
        .into_owned()
}

/// A backslash is git's only if it escapes a quote, or the bytes of a whole character. In `logs\2024` it does neither.
fn without_git_escapes(path: &str) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"\\"|\\3[0-7]{2}\\2[0-7]{2}"#).expect("the pattern is valid")
    });
    if ESCAPE.is_match(path) {
        diff::unescaped(path)
    } else {
        path.to_owned()
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

/// Whether a [`plain`] path starts somewhere other than at the top of the repository.
pub fn is_absolute(path: &str) -> bool {
    has_drive(path)
        || ["/", "../", "~/"]
            .iter()
            .any(|start| path.starts_with(start))
}

/// A path that may end in a line, as `a.py:12` and `a.py#L12-L15` do.
struct Place<'a> {
    path: &'a str,
    line: Option<u64>,
}

impl<'a> Place<'a> {
    fn parse(written: &'a str) -> Self {
        static START: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r":L?[0-9]|#L[0-9]").expect("the pattern is valid"));
        for start in START.find_iter(written) {
            let (path, ending) = written.split_at(start.start());
            if let Ok(line) = line::from_text(ending) {
                return Self { path, line };
            }
        }
        Self {
            path: written,
            line: None,
        }
    }
}

/// Turns the paths of one review into paths from the top of the repository.
///
/// An absolute path starts with the folder that the repository was checked out in, its *root*. We find that from the
/// paths that end in a known file, and then take it off all the others too.
pub struct Locator<'a> {
    known_files: &'a BTreeSet<String>,
    /// Each ends in `/`. The first that a path starts with counts.
    pub roots: Vec<String>,
}

impl<'a> Locator<'a> {
    /// `stated_roots` are those that a file or the user names. Nothing below one of them is taken for a root.
    pub fn new<'p>(
        known_files: &'a BTreeSet<String>,
        paths: impl IntoIterator<Item = &'p str>,
        stated_roots: &[String],
    ) -> Self {
        let stated: Vec<String> = stated_roots
            .iter()
            .map(|root| format!("{}/", plain(root).trim_end_matches('/')))
            .collect();
        let mut unplaced: BTreeSet<String> = paths
            .into_iter()
            .map(|path| plain(Place::parse(path).path))
            .filter(|path| is_absolute(path) && !known_files.contains(path.trim_start_matches('/')))
            .collect();
        let mut roots = Vec::new();
        while let Some(root) = likeliest_root(&unplaced, known_files, &stated) {
            unplaced.retain(|path| !path.starts_with(&root));
            roots.push(root);
        }
        roots.extend(stated);
        Self { known_files, roots }
    }

    /// Mends a comment's file, and gives it the line that the file's path ends in if it has no other.
    pub fn locate(&self, file: &mut Option<String>, line: &mut Option<u64>) {
        let Some(written) = file.take_if(|path| !self.known_files.contains(path)) else {
            return;
        };
        let path = self.path(&written);
        if path.is_empty() {
            *line = None;
        } else {
            *file = Some(path);
            *line = line.or(Place::parse(&written).line);
        }
    }

    /// An absolute path that is below no root stays absolute.
    pub fn path(&self, written: &str) -> String {
        if self.known_files.contains(written) {
            return written.to_owned();
        }
        let path = &plain(Place::parse(written).path);
        // Git marks the sides of a diff with `a/` and `b/`, but a repository may also have such a folder.
        let mut shortened = ["", "/", "a/", "b/"]
            .into_iter()
            .filter_map(|start| path.strip_prefix(start));
        let known = shortened.find(|rest| self.known_files.contains(*rest));
        let below_root = || self.roots.iter().find_map(|root| path.strip_prefix(root));
        known.or_else(below_root).unwrap_or(path).to_owned()
    }
}

/// The root that makes known files of the most paths. Among equals it is a stated one, or else the outermost.
fn likeliest_root(
    paths: &BTreeSet<String>,
    known_files: &BTreeSet<String>,
    stated: &[String],
) -> Option<String> {
    let mut files_by_root = BTreeMap::<&str, Vec<&str>>::new();
    for path in paths {
        for (slash, _) in path.match_indices('/') {
            let (root, file) = path.split_at(slash + 1);
            if known_files.contains(file) {
                files_by_root.entry(root).or_default().push(file);
            }
        }
    }
    let is_stated = |root: &str| stated.iter().any(|known| known == root);
    files_by_root.retain(|root, files| {
        // Some tools state `/` whatever folder they ran in.
        let is_below_stated = stated
            .iter()
            .any(|outer| outer != "/" && root.starts_with(outer));
        // A bare name such as `__init__.py` recurs in many folders, so it proves little.
        let is_doubtful =
            files.iter().all(|file| !file.contains('/')) && has_path_beside(root, paths);
        is_stated(root) || !(is_below_stated || is_doubtful)
    });
    files_by_root
        .into_iter()
        .max_by_key(|(root, files)| (files.len(), is_stated(root), Reverse(root.len())))
        .map(|(root, _)| root.to_owned())
}

/// Whether some path lies in the folder above `root`, but not in `root`.
fn has_path_beside(root: &str, paths: &BTreeSet<String>) -> bool {
    let Some(slash) = root.trim_end_matches('/').rfind('/') else {
        return false;
    };
    let parent = &root[..=slash];
    parent != "/"
        && paths
            .iter()
            .any(|path| path.starts_with(parent) && !path.starts_with(root))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn located(known: &[&str], paths: &[&str], stated: &[&str]) -> Vec<String> {
        let known = known.iter().map(|file| file.to_string()).collect();
        let stated: Vec<String> = stated.iter().map(|root| root.to_string()).collect();
        let locator = Locator::new(&known, paths.iter().copied(), &stated);
        let locate = |path: &&str| {
            let mut file = Some(path.to_string());
            let mut line = None;
            locator.locate(&mut file, &mut line);
            crate::model::case::place(file.as_deref(), line)
        };
        paths.iter().map(locate).collect()
    }

    #[test]
    fn every_spelling_names_the_same_file() {
        for written in [
            "app/café x.py",
            "./app//café x.py",
            "`app/café x.py`",
            "b/app/café x.py",
            "/app/café x.py",
            "lib/../app/café x.py",
            "../../app/café x.py",
            r".\app\café x.py",
            r"app/caf\303\251 x.py",
            r#""b/app/caf\303\251 x.py""#,
            "/builds/team/app/app/café x.py",
            r"d:\a\repo\app\café x.py",
            r"\\?\D:\repo\app\café x.py",
            r"\\server\share\app\café x.py",
            "file:///builds/app/caf%C3%A9%20x.py",
            "FILE://localhost/builds/app/caf%C3%A9%20x.py",
            "file:///d%3A/repo/app/caf%C3%A9%20x.py",
        ] {
            assert_eq!(
                located(&["app/café x.py"], &[written], &[]),
                ["app/café x.py"],
                "{written}"
            );
        }
    }

    #[test]
    fn a_path_may_end_in_a_line() {
        let written = [
            "a.py:7",
            "a.py:7:3",
            "a.py#L7-L9",
            r"C:\ci\a.py:7-9",
            "`a.py:7`",
        ];
        assert_eq!(located(&["a.py"], &written, &[]), ["a.py:7"; 5]);
    }

    #[test]
    fn what_only_looks_like_an_escape_a_side_or_a_line_stays() {
        let written = [
            r"logs\2024\new.py",
            "b/a.py",
            "b/other.py",
            "50%25.md",
            "at:10am.md",
        ];
        assert_eq!(
            located(&["a.py", "b/a.py"], &written, &[]),
            [
                "logs/2024/new.py",
                "b/a.py",
                "b/other.py",
                "50%25.md",
                "at:10am.md"
            ]
        );
    }

    #[test]
    fn one_root_serves_all_paths_so_a_namesake_stays_another_file() {
        let written = [
            "/ci/vendor/src/a.c",
            "/ci/src/a.c",
            "/ci/b.c",
            "/usr/include/io.h",
        ];
        assert_eq!(
            located(&["src/a.c"], &written, &[]),
            ["vendor/src/a.c", "src/a.c", "b.c", "/usr/include/io.h"]
        );
        assert_eq!(
            located(&["src/a.c"], &written[..1], &["file:///ci/"]),
            ["vendor/src/a.c"]
        );
        let written = ["/ci/tests/__init__.py", "/ci/lib/a.py"];
        assert_eq!(located(&["__init__.py"], &written, &[]), written);
    }
}
