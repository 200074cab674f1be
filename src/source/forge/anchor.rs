//! Puts a thread on the line that it was written on. Where that cannot be known it gets no line, never a guess.

use crate::error::Result;
use crate::git::Repository;
use crate::model::pull_request::{Comment, Sha};

pub struct Anchor {
    /// The revision that the thread was opened on. `None` if the forge has lost it.
    pub head: Option<Sha>,
    pub path: String,
    pub spot: Spot,
}

pub enum Spot {
    File,
    /// GitHub: the numbers as they were then, and the viewed diff down to the line.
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
        let numbered = if let Spot::Line { commit, .. } = &self.spot {
            Some(commit)
        } else {
            None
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
        match (&self.spot, revision) {
            (Spot::File, _) => {}
            (
                Spot::Hunk {
                    hunk,
                    line,
                    start,
                    is_old,
                },
                _,
            ) => match (Hunk::parse(hunk), revision) {
                (Some(hunk), Some((head, base))) => {
                    place = hunk.place(
                        repository,
                        head,
                        base,
                        place.path,
                        (!is_old).then_some(*line),
                    )?;
                    let is_as_told = !is_old && place.line == Some(*line);
                    place.start_line = start.filter(|_| is_as_told);
                }
                (None, Some((head, base))) if *is_old => {
                    let path = repository.path_in(head, base, &self.path)?;
                    place.remove(repository, (base, &path, *line), head, base)?;
                }
                // With its commit gone, GitHub may give the number in a later one. The hunk stays as it was.
                (Some(hunk), None) => {
                    place.is_removed = hunk.ends_removed;
                    place.line = (!hunk.ends_removed).then(|| hunk.new.next() - 1);
                }
                (None, None) if *is_old => place.is_removed = true,
                (None, _) => (place.line, place.start_line) = (Some(*line), *start),
            },
            (
                Spot::Line {
                    commit,
                    path,
                    line,
                    is_old,
                },
                Some((head, base)),
            ) if repository.has_commit(commit) => {
                place.path =
                    repository.path_in(commit, head, if *is_old { path } else { &self.path })?;
                if *is_old {
                    place.remove(repository, (commit, path, *line), head, base)?;
                } else {
                    let followed = repository.follow(commit, head, path, *line)?;
                    place.line = followed.line.filter(|_| followed.is_kept);
                }
            }
            (
                Spot::Line {
                    commit,
                    line,
                    is_old,
                    ..
                },
                _,
            ) => {
                place.is_removed = *is_old;
                place.line = Some(*line).filter(|_| !is_old && self.head.as_ref() == Some(commit));
            }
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
    fn remove(
        &mut self,
        repository: &Repository,
        told: (&Sha, &str, u64),
        head: &Sha,
        base: &Sha,
    ) -> Result<()> {
        let (commit, path, line) = told;
        let (in_base, in_head) = (
            repository.follow(commit, base, path, line)?,
            repository.follow(commit, head, path, line)?,
        );
        (self.line, self.is_removed) = (in_head.line, !in_head.is_kept);
        self.old_line = in_base.line.filter(|_| in_base.is_kept && self.is_removed);
        Ok(())
    }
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
        Some(Self {
            first: u64::from(start.parse::<u32>().ok()?) + u64::from(length == "0"),
            lines: Vec::new(),
        })
    }

    fn next(&self) -> u64 {
        self.first + self.lines.len() as u64
    }

    fn is_in(&self, file: &[String]) -> bool {
        self.lines
            .iter()
            .zip(self.first..)
            .all(|(text, number)| holds(file, number, text))
    }
}

fn holds(file: &[String], number: u64, text: &str) -> bool {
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
            hunk.old
                .lines
                .extend((!line.starts_with('+')).then_some(text));
            hunk.new.lines.extend((!hunk.ends_removed).then_some(text));
        }
        (hunk.old.lines.len() + hunk.new.lines.len() > 0).then_some(hunk)
    }

    /// `told` is the forge's number for a line of the new side. It holds only if the text is there.
    fn place(
        &self,
        repository: &Repository,
        head: &Sha,
        base: &Sha,
        path: String,
        told: Option<u64>,
    ) -> Result<Place> {
        let file = repository.lines(head, &path)?;
        let fits = self.new.is_in(&file);
        if !self.ends_removed {
            let is_there = |told: &u64| {
                self.new
                    .lines
                    .last()
                    .is_some_and(|text| holds(&file, *told, text))
            };
            let line = told.filter(is_there).or(fits.then(|| self.new.next() - 1));
            return Ok(Place {
                path,
                line,
                ..Place::default()
            });
        }
        let line = Some(self.new.next().min(file.len() as u64)).filter(|line| fits && *line > 0);
        let mut place = Place {
            path,
            line,
            is_removed: true,
            ..Place::default()
        };
        for viewed in [Some(base.clone()), repository.first_parent(head)]
            .into_iter()
            .flatten()
        {
            let path = repository.path_in(head, &viewed, &place.path)?;
            if self.old.is_in(&repository.lines(&viewed, &path)?) {
                let in_base = repository.follow(&viewed, base, &path, self.old.next() - 1)?;
                place.old_line = in_base.line.filter(|_| in_base.is_kept);
                break;
            }
        }
        Ok(place)
    }
}
