//! A review's comments, each with its code and the rules and past comments behind it.

use super::reviewer::Reviewer;
use crate::error::Result;
use crate::git::branch::Branch;
use crate::model::branch_review::{Anchor, BranchComment, CodeLine, Level};
use crate::model::case::place;
use crate::model::diff::Diff;
use crate::model::precedent::Precedent;
use crate::model::review::{AiComment, Review};
use crate::tune::in_use::past_comment;
use crate::view::shortened;

/// How many lines of code are shown on each side of a comment's own.
const MARGIN: u64 = 1;

/// In characters.
const LONGEST_LINE: usize = 200;

pub(super) struct Sources<'a> {
    pub reviewer: &'a Reviewer<'a>,
    pub precedents: &'a [Precedent],
    pub branch: &'a Branch,
    pub diff: &'a Diff<'a>,
}

impl Sources<'_> {
    /// `ranked` are the numbers of the comments, the best first.
    pub fn explain(&self, review: &Review, ranked: &[usize]) -> Result<Vec<BranchComment>> {
        let mut comments = Vec::new();
        for wanted in ranked {
            if let Some((_, comment)) = review.comments().find(|(index, _)| index == wanted) {
                comments.push(self.explain_one(comment)?);
            }
        }
        Ok(comments)
    }

    fn explain_one(&self, comment: &AiComment) -> Result<BranchComment> {
        let mut explained = BranchComment {
            file_path: None,
            line_number: None,
            code: Vec::new(),
            level: Level::from_rank(comment.severity_rank()),
            dimension: comment.dimension.clone(),
            comment: comment.comment.clone(),
            rules: Vec::new(),
            precedents: Vec::new(),
            anchor: Anchor::default(),
        };
        self.locate(comment, &mut explained);
        explained.anchor = self.anchor(&explained);
        if let (Some(project), Some(in_use)) = (&self.reviewer.experiment, &self.reviewer.rules) {
            for id in &comment.based_on {
                match self.precedents.iter().find(|precedent| precedent.id == *id) {
                    Some(precedent) => explained.precedents.push(past_comment(project, precedent)),
                    None => explained.rules.push(in_use.edited.rule(id)?),
                }
            }
        }
        Ok(explained)
    }

    fn anchor(&self, comment: &BranchComment) -> Anchor {
        let mut hunks = self.diff.hunks();
        hunks.retain(|hunk| {
            comment
                .file_path
                .as_deref()
                .is_none_or(|path| path == hunk.path)
        });
        let first_added = hunks.iter().find_map(|hunk| {
            let (number, _) = hunk.lines.iter().find(|(_, text)| text.starts_with('+'))?;
            Some((hunk.path, (*number)?))
        });
        let first_file = self.diff.files().first().copied().unwrap_or_default();
        let (path, line) = first_added.unwrap_or((first_file, 1));
        Anchor {
            path: comment.file_path.as_deref().unwrap_or(path).to_owned(),
            line: comment.line_number.unwrap_or(line),
        }
    }

    /// A model can name any place. One that the branch lacks becomes part of the text, where no editor will open it.
    fn locate(&self, comment: &AiComment, explained: &mut BranchComment) {
        let Some(path) = &comment.file_path else {
            return;
        };
        let Branch {
            repository, ends, ..
        } = self.branch;
        let text = repository.file_text(&ends.new, path).ok().flatten();
        if text.is_none() && !self.diff.files().contains(path.as_str()) {
            let named = place(Some(path), comment.line_number);
            explained.comment = format!("{named}: {}", comment.comment);
            return;
        }
        explained.file_path = Some(path.clone());
        let (Some(text), Some(line)) = (text, comment.line_number) else {
            return;
        };
        let mut code = Vec::new();
        for (text, number) in text.lines().zip(1_u64..) {
            if number.abs_diff(line) <= MARGIN {
                let text = shortened(text, LONGEST_LINE);
                code.push(CodeLine { number, text });
            }
        }
        if code.iter().any(|shown| shown.number == line) {
            explained.line_number = Some(line);
            explained.code = code;
        }
    }
}
