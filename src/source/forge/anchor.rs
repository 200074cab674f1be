//! Puts a thread on the line that it was written on. Where that cannot be known it gets no line, never a guess.

use crate::error::Result;
use crate::git::Repository;
use crate::model::pull_request::{Comment, Sha};

pub struct Anchor {
    /// The revision that the thread was opened on. `None` if the forge has lost it.
    pub head: Option<Sha>,
    pub path: String,
    pub reported_position: ReportedPosition,
}

/// Where in its file the forge says that a thread is.
pub enum ReportedPosition {
    File,
    /// GitHub gives the line numbers as they were then, and the diff that the reviewer saw, down to the line.
    /// That may have been the diff of one commit, whose old side is not the PR's base.
    Hunk {
        hunk: String,
        line: u64,
        start: Option<u64>,
        is_old: bool,
    },
    /// A line of some commit. On GitLab, that commit may be later than the thread.
    Line {
        commit: Sha,
        path: String,
        line: u64,
        is_old: bool,
    },
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub path: String,
    /// In the head's file. For a removed line, the one that stands in its place.
    pub line: Option<u64>,
    pub start_line: Option<u64>,
    pub is_removed: bool,
    /// In the base's file, if the removed line was there.
    pub old_line: Option<u64>,
}

impl Anchor {
    /// The commits that placing it reads.
    pub fn commits(&self) -> impl Iterator<Item = &Sha> {
        let numbered = match &self.reported_position {
            ReportedPosition::Line { commit, .. } => Some(commit),
            ReportedPosition::File | ReportedPosition::Hunk { .. } => None,
        };
        self.head.iter().chain(numbered)
    }

    /// `base` is `None` if the revision is lost.
    pub fn place(&self, repository: &Repository, base: Option<&Sha>) -> Result<Place> {
        let mut place = Place {
            path: self.path.clone(),
            ..Place::default()
        };
        let revision = self.head.as_ref().zip(base);
        match &self.reported_position {
            ReportedPosition::File => {}
            ReportedPosition::Hunk {
                hunk,
                line,
                start,
                is_old,
            } => match (Hunk::parse(hunk), revision) {
                (Some(hunk), Some((head, base))) => {
                    let reported = if *is_old { None } else { Some(*line) };
                    place = hunk.place(repository, head, base, place.path, reported)?;
                    if !is_old && place.line == Some(*line) {
                        place.start_line = *start;
                    }
                }
                (None, Some((head, base))) if *is_old => {
                    let path = repository.path_in(head, base, &self.path)?;
                    let old = OldLine {
                        commit: base,
                        path: &path,
                        line: *line,
                    };
                    place.follow_old_line(repository, old, head, base)?;
                }
                // If its commit is gone, GitHub may give the number in a later one. The hunk stays as it was.
                (Some(hunk), None) if hunk.ends_removed => place.is_removed = true,
                (Some(hunk), None) => place.line = Some(hunk.new.next() - 1),
                (None, None) if *is_old => place.is_removed = true,
                (None, _) => {
                    place.line = Some(*line);
                    place.start_line = *start;
                }
            },
            ReportedPosition::Line {
                commit,
                path,
                line,
                is_old,
            } => match revision {
                Some((head, base)) if repository.has_commit(commit) => {
                    if *is_old {
                        place.path = repository.path_in(commit, head, path)?;
                        let old = OldLine {
                            commit,
                            path,
                            line: *line,
                        };
                        place.follow_old_line(repository, old, head, base)?;
                    } else {
                        place.path = repository.path_in(commit, head, &self.path)?;
                        let followed = repository.follow(commit, head, path, *line)?;
                        if followed.is_kept {
                            place.line = followed.line;
                        }
                    }
                }
                // Without the commits, the number holds only if it was given for the head itself.
                _ => {
                    place.is_removed = *is_old;
                    if !is_old && self.head.as_ref() == Some(commit) {
                        place.line = Some(*line);
                    }
                }
            },
        }
        Ok(place)
    }
}

impl Place {
    /// Puts a comment here, in the revision `head`.
    pub fn put(&self, comment: &mut Comment, head: Option<&Sha>) {
        comment.commit_sha = head.cloned();
        comment.file_path = Some(self.path.clone());
        comment.line_number = self.line;
        comment
            .other
            .insert("start_line".to_owned(), self.start_line.into());
        if self.is_removed {
            comment.other.insert("side".to_owned(), "old".into());
            comment
                .other
                .insert("old_line_number".to_owned(), self.old_line.into());
        }
    }

    /// Places a line that was given on the old side of some diff.
    fn follow_old_line(
        &mut self,
        repository: &Repository,
        old: OldLine,
        head: &Sha,
        base: &Sha,
    ) -> Result<()> {
        let in_base = repository.follow(old.commit, base, old.path, old.line)?;
        let in_head = repository.follow(old.commit, head, old.path, old.line)?;
        self.line = in_head.line;
        self.is_removed = !in_head.is_kept;
        self.old_line = if in_base.is_kept && self.is_removed {
            in_base.line
        } else {
            None
        };
        Ok(())
    }
}

/// A line on the old side of a diff.
struct OldLine<'a> {
    commit: &'a Sha,
    path: &'a str,
    line: u64,
}

/// A hunk whose last line is the commented one.
struct Hunk<'a> {
    old: Side<'a>,
    new: Side<'a>,
    ends_removed: bool,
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
    fn parse(text: &'a str) -> Option<Self> {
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

    /// `reported` is the forge's number for a line of the new side. It is trusted only if the text is there.
    fn place(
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
                place.line = Some(self.new.next() - 1);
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
