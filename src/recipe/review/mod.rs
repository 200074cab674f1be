//! What is wrong with this change? There is a question for each form that the review can take.

pub mod lore;
pub mod reply;

use serde::Serialize;

use super::{Attachments, Question, Recipe, Unusable};
use crate::model::case::Change;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::taxonomy::{DIMENSIONS, Dimension};
use crate::prompt::{self, Templates, description, templates};
use crate::workspace::text;

/// The control's system prompt, which takes the place of the one that a question names.
pub const THOROUGH_PROMPT: &str = templates!("reviewer_thorough", "reviewer_user").system;

const DESCRIPTION_LIMIT: usize = 3_000;

/// As much of a PR's description as a reviewer is shown.
pub fn shown_description(description: Option<&str>) -> String {
    let whole = description::by_author(description);
    let (shown, _) = prompt::cut(&whole, DESCRIPTION_LIMIT);
    shown.to_owned()
}

/// The issue that a change is meant to resolve. It is empty unless the case is a task instance.
pub fn issue(change: &Change) -> &str {
    change
        .task
        .as_ref()
        .map_or("", |task| task.statement.trim())
}

/// All that a reviewer learns, whichever form it answers in.
#[derive(Serialize)]
pub struct ShownChange<'a> {
    title: &'a str,
    description: &'a str,
    diff: &'a str,
    numbered_diff: &'a str,
    has_checkout: bool,
    has_issue: bool,
    taxonomy: &'static [Dimension],
    #[serde(skip)]
    attachments: Attachments<'a>,
}

impl<'a> ShownChange<'a> {
    pub fn new(change: &'a Change, attachments: Attachments<'a>) -> Self {
        Self {
            title: &change.title,
            description: &change.description,
            diff: change.shown_diff().trim_end_matches('\n'),
            numbered_diff: change.numbered_diff(),
            has_checkout: attachments.tree.is_some(),
            has_issue: !issue(change).is_empty(),
            taxonomy: &DIMENSIONS,
            attachments,
        }
    }
}

/// The values of the template that makes a reviewer's preface.
#[derive(Serialize)]
pub struct ShownContext<'a> {
    pub issue: &'a str,
    pub files: Vec<ContextFile<'a>>,
    pub is_skeleton: bool,
}

#[derive(Serialize)]
pub struct ContextFile<'a> {
    pub path: &'a str,
    pub text: String,
    pub lines_left_out: usize,
}

/// Asks for two lists of comments.
#[derive(Serialize)]
pub struct JsonReview<'a>(pub ShownChange<'a>);

impl Question for JsonReview<'_> {
    type Answer = Review;
    const ROLE: Role = Role::Review;

    fn templates(_: Recipe) -> Templates {
        templates!("reviewer_generic", "reviewer_user")
    }

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Review, Unusable> {
        reply::read_json(recipe, reply, self.0.diff)
    }

    fn attachments(&self) -> Attachments<'_> {
        self.0.attachments
    }
}

/// Asks for prose, which the itemize question then divides into issues.
#[derive(Serialize)]
pub struct MarkdownReview<'a>(pub ShownChange<'a>);

impl Question for MarkdownReview<'_> {
    type Answer = Review;
    const ROLE: Role = Role::Review;

    fn templates(_: Recipe) -> Templates {
        templates!("reviewer_generic", "reviewer_user_markdown")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Review, Unusable> {
        Ok(Review {
            text: Some(text::normalized(reply)),
            ..Review::default()
        })
    }

    fn attachments(&self) -> Attachments<'_> {
        self.0.attachments
    }
}

/// Asks for SWE-CARE's form, which has a block for each defect.
#[derive(Serialize)]
pub struct DefectsReview<'a>(pub ShownChange<'a>);

impl Question for DefectsReview<'_> {
    type Answer = Review;
    const ROLE: Role = Role::Review;

    fn templates(_: Recipe) -> Templates {
        templates!("reviewer_defects", "reviewer_defects_user")
    }

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Review, Unusable> {
        reply::read_defects(recipe, reply, self.0.diff)
    }

    fn attachments(&self) -> Attachments<'_> {
        self.0.attachments
    }
}
