//! Reads a patch strictly: a line that is not part of the format is a fault, since it could say anything.

use std::fmt;
use std::iter::Peekable;
use std::sync::LazyLock;

use regex::Regex;

use crate::model::diff::{bare_path, unquoted};
use crate::model::lines;

const GIT_HEADER: &str = "diff --git ";
const NO_FILE: &str = "/dev/null";
const NO_NEWLINE: &str = "\\ No newline at end of file";
/// How many characters of a line a message quotes.
const QUOTED: usize = 120;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    /// From 1, within the patch.
    number: usize,
    pub text: &'a str,
}

/// What is wrong with a line of the patch.
pub struct Fault {
    number: usize,
    quote: String,
    problem: &'static str,
}

impl Line<'_> {
    pub fn fault(&self, problem: &'static str) -> Fault {
        Fault {
            number: self.number,
            quote: self.text.chars().take(QUOTED).collect(),
            problem,
        }
    }

    fn foreign(&self) -> Fault {
        self.fault("is no part of a diff")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "its line {} {}: {:?}",
            self.number, self.problem, self.quote
        )
    }
}

/// The part of a patch that is about one file.
pub struct FilePatch<'a> {
    /// Its first line.
    pub header: Line<'a>,
    /// `None` if the file is added.
    pub old_path: Option<String>,
    /// `None` if the file is deleted.
    pub new_path: Option<String>,
    /// The patch says only that the file differs.
    pub is_called_binary: bool,
    /// The patch holds the file in git's encoding of binary data.
    pub has_binary_data: bool,
    pub hunks: Vec<Hunk<'a>>,
}

impl FilePatch<'_> {
    pub fn path(&self) -> &str {
        let path = self.new_path.as_ref().or(self.old_path.as_ref());
        path.map_or("", String::as_str)
    }

    /// Whether it is a rename or a copy.
    pub fn is_moved(&self) -> bool {
        self.old_path.as_ref().is_some_and(|old| old != self.path())
    }
}

pub struct Hunk<'a> {
    pub header: Line<'a>,
    /// How many lines of the old file come before it.
    pub old_offset: usize,
    pub new_offset: usize,
    /// What follows the line numbers, which is usually the start of a function.
    pub heading: &'a str,
    pub lines: Vec<Line<'a>>,
}

type Lines<'a> = Peekable<std::vec::IntoIter<Line<'a>>>;

pub fn files(patch: &str) -> Result<Vec<FilePatch<'_>>, Fault> {
    let numbered = lines::split(patch)
        .zip(1..)
        .map(|(text, number)| Line { number, text });
    let mut lines = numbered.collect::<Vec<_>>().into_iter().peekable();
    let mut files = Vec::new();
    while let Some(&first) = lines.peek() {
        if first.text.trim().is_empty() {
            lines.next();
        } else {
            files.push(file(first, &mut lines)?);
        }
    }
    Ok(files)
}

/// What the lines before a file's hunks say.
#[derive(Default)]
struct Headers<'a> {
    old_path: Option<String>,
    new_path: Option<String>,
    is_added: bool,
    is_deleted: bool,
    binary_line: Option<Line<'a>>,
}

impl<'a> Headers<'a> {
    /// Reads the lines that git puts after `diff --git`.
    fn read_extended(&mut self, lines: &mut Lines<'a>) -> Result<(), Fault> {
        static WITHOUT_PATH: LazyLock<Regex> = LazyLock::new(|| {
            let modes = "(old|new|deleted file|new file) mode [0-7]{1,6}";
            let ids = r"index [0-9a-f]{1,64}\.\.[0-9a-f]{1,64}( [0-7]{6})?";
            Regex::new(&format!(
                "^({modes}|{ids}|(dis)?similarity index [0-9]{{1,3}}%)$"
            ))
            .expect("the pattern is valid")
        });
        while let Some(&line) = lines.peek() {
            let text = line.text;
            if let Some(path) = text
                .strip_prefix("rename from ")
                .or(text.strip_prefix("copy from "))
            {
                set_path(&mut self.old_path, unquoted(path), line)?;
            } else if let Some(path) = text
                .strip_prefix("rename to ")
                .or(text.strip_prefix("copy to "))
            {
                set_path(&mut self.new_path, unquoted(path), line)?;
            } else if WITHOUT_PATH.is_match(text) {
                self.is_added |= text.starts_with("new file");
                self.is_deleted |= text.starts_with("deleted file");
            } else {
                break;
            }
            lines.next();
        }
        Ok(())
    }

    /// Reads the lines that start with `---` and `+++`, and the one that calls the file binary.
    fn read_names(&mut self, lines: &mut Lines<'a>) -> Result<(), Fault> {
        if let Some(line) = lines.next_if(|line| line.text.starts_with("--- ")) {
            match named_path(line)? {
                Some(path) => set_path(&mut self.old_path, path, line)?,
                None => self.is_added = true,
            }
        }
        if let Some(line) = lines.next_if(|line| line.text.starts_with("+++ ")) {
            match named_path(line)? {
                Some(path) => set_path(&mut self.new_path, path, line)?,
                None => self.is_deleted = true,
            }
        }
        self.binary_line = lines.next_if(|line| line.text.starts_with("Binary files "));
        Ok(())
    }
}

/// `header` is the next of `lines`.
fn file<'a>(header: Line<'a>, lines: &mut Lines<'a>) -> Result<FilePatch<'a>, Fault> {
    let mut headers = Headers::default();
    let git_names = header.text.strip_prefix(GIT_HEADER);
    if git_names.is_some() {
        lines.next();
        headers.read_extended(lines)?;
    }
    headers.read_names(lines)?;

    // A binary file, an empty one and a change of mode are named by `diff --git` alone.
    let named = headers.old_path.clone().or(headers.new_path.clone());
    let old_path = named
        .or_else(|| repeated_path(git_names?))
        .ok_or_else(|| header.foreign())?;
    let new_path = headers.new_path.unwrap_or_else(|| old_path.clone());
    let names_these = |names: &str, separator: &str| {
        let is = |name: &str, path: &str| name == NO_FILE || bare_path(name) == path;
        names.match_indices(separator).any(|(index, _)| {
            is(&names[..index], &old_path) && is(&names[index + separator.len()..], &new_path)
        })
    };
    let has_one_side = headers.is_added || headers.is_deleted;
    if git_names.is_some_and(|names| !names_these(names, " "))
        || (has_one_side && old_path != new_path)
    {
        return Err(header.fault("does not name the file that follows"));
    }
    if let Some(line) = headers.binary_line
        && line.text != "Binary files differ"
    {
        let names = line
            .text
            .trim_start_matches("Binary files ")
            .strip_suffix(" differ");
        if !names.is_some_and(|names| names_these(names, " and ")) {
            return Err(line.foreign());
        }
    }

    let has_binary_data = skip_binary_data(lines);
    let mut hunks = Vec::new();
    if !has_binary_data && headers.binary_line.is_none() {
        while let Some(header) = lines.next_if(|line| line.text.starts_with("@@")) {
            hunks.push(hunk(header, lines)?);
        }
    }
    Ok(FilePatch {
        header,
        old_path: if headers.is_added {
            None
        } else {
            Some(old_path)
        },
        new_path: if headers.is_deleted {
            None
        } else {
            Some(new_path)
        },
        is_called_binary: headers.binary_line.is_some(),
        has_binary_data,
        hunks,
    })
}

fn set_path(known: &mut Option<String>, path: String, line: Line) -> Result<(), Fault> {
    if known.as_ref().is_some_and(|known| *known != path) {
        return Err(line.fault("names another file than the line before"));
    }
    *known = Some(path);
    Ok(())
}

/// The path after `---` or `+++`, which a tab and a time may follow. `None` if that side has no file.
fn named_path(line: Line) -> Result<Option<String>, Fault> {
    let rest = &line.text["--- ".len()..];
    let (name, time) = rest.split_once('\t').unwrap_or((rest, ""));
    if !time
        .chars()
        .all(|c| c.is_ascii_digit() || "-+:. ".contains(c))
    {
        return Err(line.foreign());
    }
    Ok(if name == NO_FILE {
        None
    } else {
        Some(bare_path(name))
    })
}

/// The path in `a/path b/path`.
fn repeated_path(names: &str) -> Option<String> {
    names.match_indices(' ').find_map(|(index, _)| {
        let path = bare_path(&names[..index]);
        (path == bare_path(&names[index + 1..])).then_some(path)
    })
}

/// Returns whether there was any.
fn skip_binary_data(lines: &mut Lines) -> bool {
    static DATA: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("^((literal|delta) [0-9]+|[!-~]*)$").expect("the pattern is valid")
    });
    if lines
        .next_if(|line| line.text == "GIT binary patch")
        .is_none()
    {
        return false;
    }
    while lines.next_if(|line| DATA.is_match(line.text)).is_some() {}
    true
}

fn hunk<'a>(header: Line<'a>, lines: &mut Lines<'a>) -> Result<Hunk<'a>, Fault> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        let span = "([0-9]{1,9})(?:,([0-9]{1,9}))?";
        Regex::new(&format!(r"^@@ -{span} \+{span} @@")).expect("the pattern is valid")
    });
    let found = HEADER
        .captures(header.text)
        .ok_or_else(|| header.foreign())?;
    // A length of 1 may be left out.
    let [old_start, mut old_left, new_start, mut new_left] = [1, 2, 3, 4].map(|group| {
        let digits = found.get(group).map_or("1", |digits| digits.as_str());
        digits.parse::<usize>().expect("nine digits fit")
    });
    let mut hunk = Hunk {
        header,
        old_offset: offset(old_start, old_left),
        new_offset: offset(new_start, new_left),
        heading: header.text[found[0].len()..].trim(),
        lines: Vec::new(),
    };
    // A removed line may itself start with `-- `, so only the counts tell where a hunk ends.
    while let Some(&line) = lines.peek() {
        let has_sign = line.text.is_empty() || line.text.starts_with([' ', '+', '-']);
        if has_sign && old_left + new_left > 0 {
            if !line.text.starts_with('+') {
                old_left = old_left.saturating_sub(1);
            }
            if !line.text.starts_with('-') {
                new_left = new_left.saturating_sub(1);
            }
            hunk.lines.push(line);
        } else if line.text != NO_NEWLINE {
            break;
        }
        lines.next();
    }
    Ok(hunk)
}

/// A side without lines states the line before it, and any other states its first line.
fn offset(start: usize, length: usize) -> usize {
    if length == 0 {
        start
    } else {
        start.saturating_sub(1)
    }
}
