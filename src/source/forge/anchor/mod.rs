//! Puts a thread on the line that it was written on. Where that cannot be known it gets no line, never a guess.

mod hunk;

use self::hunk::Hunk;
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
                (Some(hunk), None) => place.line = Some(hunk.last_new_line()),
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
