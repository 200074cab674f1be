//! A review: the comments that one condition made on one case.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::defects::{self, Defect};
use super::span::Span;
use super::spelling::path::Locator;
use super::spend::Provenance;

/// In the defects format, the path of a comment that has none.
const NO_FILE: &str = "(general)";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AiComment {
    /// Its place in the answer. In an answer with two lists, the inline comments come first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line_number: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    pub dimension: Option<String>,
    pub importance: Option<String>,
    pub comment: String,
    /// The ids of the rules and precedents behind it. No judge is shown them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub based_on: Vec<String>,
}

impl AiComment {
    /// 0 for the most severe. A comment without a known severity is among the least.
    pub fn severity_rank(&self) -> u8 {
        match self.importance.as_deref() {
            Some("critical" | "blocker" | "fatal") => 0,
            Some("high" | "error" | "major") => 1,
            Some("medium" | "warning" | "moderate") => 2,
            _ => 3,
        }
    }
}

/// Makes the comments' paths start at the top of the repository, which has at least `known_files`.
pub fn locate(comments: &mut [AiComment], known_files: &BTreeSet<String>) {
    let locator = Locator::new(known_files, paths(comments), &[]);
    for comment in comments {
        locator.locate(&mut comment.file_path, &mut comment.line_number);
    }
}

pub fn paths(comments: &[AiComment]) -> impl Iterator<Item = &str> {
    comments
        .iter()
        .filter_map(|comment| comment.file_path.as_deref())
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Review {
    #[serde(default)]
    pub inline_comments: Vec<AiComment>,
    #[serde(default)]
    pub general_comments: Vec<AiComment>,
    /// A review in prose, in place of comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// An answer in the defects format: its comments, and what it says beside them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_text: Option<String>,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl Review {
    /// Numbers the comments in the order given, and then divides them into inline and general ones.
    pub fn from_comments(comments: &[AiComment]) -> Self {
        let numbered = comments
            .iter()
            .enumerate()
            .map(|(index, comment)| AiComment {
                index: Some(index),
                ..comment.clone()
            });
        let (inline_comments, general_comments) =
            numbered.partition(|comment| comment.file_path.is_some());
        Self {
            inline_comments,
            general_comments,
            ..Self::default()
        }
    }

    /// An answer in the defects format, and the defects that were read from it.
    pub fn from_defects(text: &str, defects: Vec<Defect>) -> Self {
        let comment = |Defect { path, line, text }| AiComment {
            file_path: Some(path),
            line_number: line,
            comment: text,
            ..AiComment::default()
        };
        let comments: Vec<AiComment> = defects.into_iter().map(comment).collect();
        Self {
            full_text: Some(text.to_owned()),
            ..Self::from_comments(&comments)
        }
    }

    /// All that it says, as one text: as it was written, or else its comments in the defects format.
    pub fn as_text(&self) -> String {
        if let Some(written) = self.full_text.as_ref().or(self.text.as_ref()) {
            return written.clone();
        }
        let mut defects = Vec::new();
        for (_, comment) in self.comments() {
            defects.push(Defect {
                path: comment.file_path.as_deref().unwrap_or(NO_FILE).to_owned(),
                line: comment.line_number,
                text: comment.comment.clone(),
            });
        }
        defects::write(&defects)
    }

    /// Every comment, with the number that verdicts know it by.
    pub fn comments(&self) -> impl Iterator<Item = (usize, &AiComment)> {
        let all = self.inline_comments.iter().chain(&self.general_comments);
        all.enumerate()
            .map(|(position, comment)| (comment.index.unwrap_or(position), comment))
    }

    /// The numbers of its comments in the order that they were written, which is their order of worth.
    pub fn ranked_as_written(&self) -> Vec<usize> {
        let mut indices: Vec<usize> = self.comments().map(|(index, _)| index).collect();
        indices.sort_unstable();
        indices
    }

    /// The same for a review whose order says little: the most severe come first.
    pub fn ranked_by_severity(&self) -> Vec<usize> {
        let mut comments: Vec<_> = self.comments().collect();
        comments.sort_by_key(|(index, comment)| (comment.severity_rank(), *index));
        comments.into_iter().map(|(index, _)| index).collect()
    }

    pub fn has_comment(&self, index: usize) -> bool {
        self.comments().any(|(known, _)| known == index)
    }
}
