//! Which pairs of a reference comment and an AI comment describe the same issue? The model sees only their texts.

use serde::Serialize;

use super::{Question, Recipe, Unusable, verdicts};
use crate::model::case::ReferenceComment;
use crate::model::review::{AiComment, Review};
use crate::model::role::Role;
use crate::model::verdict::Verdict;
use crate::prompt::{Templates, templates};

#[derive(Serialize)]
pub struct SameIssue<'a> {
    references: Vec<ShownText<'a>>,
    ai_comments: Vec<ShownText<'a>>,
    #[serde(skip)]
    shown_references: &'a [ReferenceComment],
}

#[derive(Serialize)]
struct ShownText<'a> {
    index: usize,
    body: &'a str,
}

impl<'a> SameIssue<'a> {
    pub fn new(references: &'a [ReferenceComment], ai_texts: &[&'a str]) -> Self {
        Self {
            references: numbered(references.iter().map(|reference| reference.body.trim())),
            ai_comments: numbered(ai_texts.iter().copied()),
            shown_references: references,
        }
    }
}

fn numbered<'a>(bodies: impl Iterator<Item = &'a str>) -> Vec<ShownText<'a>> {
    bodies
        .enumerate()
        .map(|(index, body)| ShownText { index, body })
        .collect()
}

impl Question for SameIssue<'_> {
    /// One for each reference comment. All comments are numbered as they were shown.
    type Answer = Vec<Verdict>;
    const ROLE: Role = Role::Judge;

    fn templates(_: Recipe) -> Templates {
        templates!("judge_same_issue", "judge_same_issue_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        let to_comment = |shown: &ShownText| AiComment {
            comment: shown.body.to_owned(),
            ..AiComment::default()
        };
        let comments: Vec<AiComment> = self.ai_comments.iter().map(to_comment).collect();
        verdicts::read(
            reply,
            self.shown_references,
            &Review::from_comments(&comments),
        )
    }
}
