//! Finds a commented line by the diff hunk that GitHub stores with the comment.

use super::Place;
use crate::error::Result;
use crate::git::Repository;
use crate::model::pull_request::Sha;

/// A hunk whose last line is the commented one.
pub struct Hunk<'a> {
    old: Side<'a>,
    new: Side<'a>,
    pub ends_removed: bool,
}

struct Side<'a> {
    first: u64,
    lines: Vec<&'a str>,
}

impl Side<'_> {
    /// `3,2` or `3`. A side without lines is numbered by the line before it.
    fn parse(range: &str) -> Option<Self> {
        let (start, length) = range.split_once(',').unwrap_or((range, "1"));
        let mut first = u64::from(start.parse::<u32>().ok()?);
        if length == "0" {
            first += 1;
        }
        Some(Self {
            first,
            lines: Vec::new(),
        })
    }

    /// The number of the line after this side's last.
    fn next(&self) -> u64 {
        self.first + self.lines.len() as u64
    }

    fn is_in(&self, file: &[String]) -> bool {
        self.lines
            .iter()
            .zip(self.first..)
            .all(|(text, number)| has_line(file, number, text))
    }
}

fn has_line(file: &[String], number: u64, text: &str) -> bool {
    // Forges differ in how they show other encodings, and drop a byte order mark.
    let plain = |text: &str| {
        text.chars()
            .filter(char::is_ascii_graphic)
            .collect::<String>()
    };
    let line = usize::try_from(number)
        .ok()
        .and_then(|number| file.get(number.checked_sub(1)?));
    line.is_some_and(|line| plain(line) == plain(text))
}

impl<'a> Hunk<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let mut lines = text.lines();
        let (old, rest) = lines.next()?.strip_prefix("@@ -")?.split_once(" +")?;
        let mut hunk = Self {
            old: Side::parse(old)?,
            new: Side::parse(rest.split(' ').next()?)?,
            ends_removed: false,
        };
        for line in lines.filter(|line| !line.starts_with('\\')) {
            let text = line.get(1..).unwrap_or_default();
            hunk.ends_removed = line.starts_with('-');
            if !line.starts_with('+') {
                hunk.old.lines.push(text);
            }
            if !hunk.ends_removed {
                hunk.new.lines.push(text);
            }
        }
        if hunk.old.lines.is_empty() && hunk.new.lines.is_empty() {
            return None;
        }
        Some(hunk)
    }

    /// The number of the last line on the new side.
    pub fn last_new_line(&self) -> u64 {
        self.new.next() - 1
    }

    /// `reported` is the forge's number for a line of the new side. It is trusted only if the text is there.
    pub fn place(
        &self,
        repository: &Repository,
        head: &Sha,
        base: &Sha,
        path: String,
        reported: Option<u64>,
    ) -> Result<Place> {
        let file = repository.lines(head, &path)?;
        let fits = self.new.is_in(&file);
        let mut place = Place {
            path,
            is_removed: self.ends_removed,
            ..Place::default()
        };
        if !self.ends_removed {
            if let Some(number) = reported
                && let Some(text) = self.new.lines.last()
                && has_line(&file, number, text)
            {
                place.line = Some(number);
            } else if fits {
                place.line = Some(self.last_new_line());
            }
            return Ok(place);
        }
        let following_line = self.new.next().min(file.len() as u64);
        if fits && following_line > 0 {
            place.line = Some(following_line);
        }
        // The reviewer saw either the PR's whole diff or the diff of its last commit.
        let old_sides = [Some(base.clone()), repository.first_parent(head)];
        for viewed in old_sides.into_iter().flatten() {
            let path = repository.path_in(head, &viewed, &place.path)?;
            if self.old.is_in(&repository.lines(&viewed, &path)?) {
                let in_base = repository.follow(&viewed, base, &path, self.old.next() - 1)?;
                if in_base.is_kept {
                    place.old_line = in_base.line;
                }
                break;
            }
        }
        Ok(place)
    }
}
