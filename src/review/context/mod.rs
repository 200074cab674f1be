//! The context builder: what stands before the diff in a reviewer's prompt. It decides requests, so it is part of
//! recipe 1.

mod files;

use self::files::File;
pub use self::files::{Cache, clone_of};
use super::cases::Cases;
use crate::error::Result;
use crate::model::case::Change;
use crate::model::context::{Context, ShownFile};
pub use crate::recipe::review::issue;
use crate::recipe::review::{ContextFile, ShownContext};
use crate::stage::Project;

#[derive(Default)]
pub struct Preface {
    /// Empty if there is neither an issue nor a file.
    pub text: String,
    pub files: Vec<ShownFile>,
}

impl Preface {
    pub fn is_cut(&self) -> bool {
        self.files.iter().any(|file| file.lines_left_out > 0)
    }
}

/// As [`prefaces`]. In a live run, the repository is indexed on another thread, since this one serves the calls in
/// flight and Ctrl-C.
pub async fn prefaces_without_blocking(
    project: &Project<'_>,
    cases: &Cases<'_>,
    context: Context,
    limit: usize,
) -> Result<Vec<Preface>> {
    if project.is_eager() && context.has_files() {
        let changes: Vec<_> = cases.with_changes()?.collect();
        cases.context_files.fill(project, &changes, context).await;
    }
    prefaces(project, cases, context, limit)
}

/// One for each case that has a change. `limit` is in characters.
pub fn prefaces(
    project: &Project,
    cases: &Cases,
    context: Context,
    limit: usize,
) -> Result<Vec<Preface>> {
    let changes: Vec<_> = cases.with_changes()?.collect();
    let files = cases.context_files.get(project, &changes, context)?;
    let preface = |((_, change), files): (&(_, &Change), &Vec<File>)| {
        let issue = issue(change);
        let shown = fitted(
            files,
            limit.saturating_sub(issue.chars().count() + change.shown_diff().chars().count()),
        );
        let mut kept = Vec::new();
        for (file, shown) in files.iter().zip(&shown) {
            if shown.lines > 0 || shown.lines_left_out == 0 {
                kept.push(ContextFile {
                    path: &file.path,
                    text: first_lines(&file.text, shown.lines, context),
                    lines_left_out: shown.lines_left_out,
                });
            }
        }
        let text = if issue.is_empty() && kept.is_empty() {
            String::new()
        } else {
            project.workspace.prompts.context(&ShownContext {
                issue,
                files: kept,
                is_skeleton: context.is_skeleton,
            })?
        };
        Ok(Preface { text, files: shown })
    };
    changes.iter().zip(files.iter()).map(preface).collect()
}

fn first_lines(text: &str, count: usize, context: Context) -> String {
    let mut lines = Vec::new();
    for (line, number) in text.lines().take(count).zip(1_usize..) {
        // A skeleton's lines are not the file's, so numbers would mislead.
        if context.is_skeleton {
            lines.push(line.to_owned());
        } else {
            lines.push(format!("{number:>4} {line}"));
        }
    }
    lines.join("\n")
}

/// Whole lines, in order, until one does not fit in `room` characters.
fn fitted(files: &[File], room: usize) -> Vec<ShownFile> {
    let mut room = Some(room);
    let fit = |file: &File| {
        let fits = |line: &&str| {
            room = room.and_then(|room| room.checked_sub(line.chars().count() + 1));
            room.is_some()
        };
        let lines = file.text.lines().take_while(fits).count();
        ShownFile {
            path: file.path.clone(),
            lines,
            lines_left_out: file.text.lines().count() - lines,
        }
    };
    files.iter().map(fit).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_cut_from_the_end_at_a_line() {
        let files = ["één\ntwo\n", "three\nfour", "5\n"].map(|text| File {
            path: String::new(),
            text: text.to_owned(),
        });
        let shown = |room| {
            fitted(&files, room)
                .iter()
                .map(|file| (file.lines, file.lines_left_out))
                .collect::<Vec<_>>()
        };
        assert_eq!(shown(21), [(2, 0), (2, 0), (1, 0)]);
        assert_eq!(shown(20), [(2, 0), (2, 0), (0, 1)]);
        // The last file would fit, but a lower rank never takes the place of a higher one.
        assert_eq!(shown(17), [(2, 0), (1, 1), (0, 1)]);
        assert_eq!(shown(0), [(0, 2), (0, 2), (0, 1)]);
    }
}
