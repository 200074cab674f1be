//! Which reference comments does a review share a concern with? The model sees each comment's place and code.

use serde::Serialize;

use super::{Attachments, Question, Recipe, Unusable, verdicts};
use crate::model::case::{Case, Change, ReferenceComment, place};
use crate::model::diff::Diff;
use crate::model::pull_request::Sha;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::verdict::Verdict;
use crate::prompt::{Templates, templates};

#[derive(Serialize)]
pub struct SameConcern<'a> {
    title: &'a str,
    references: Vec<ShownComment<'a>>,
    ai_comments: Vec<ShownComment<'a>>,
    has_checkout: bool,
    #[serde(skip)]
    tree: Option<&'a Sha>,
    #[serde(skip)]
    case_references: &'a [ReferenceComment],
    #[serde(skip)]
    review: &'a Review,
}

#[derive(Serialize)]
struct ShownComment<'a> {
    index: usize,
    place: String,
    code: Option<String>,
    body: &'a str,
}

impl<'a> SameConcern<'a> {
    /// `tree` is what the agent may read.
    pub fn new(
        case: &'a Case,
        change: Option<&'a Change>,
        review: &'a Review,
        tree: Option<&'a Sha>,
    ) -> Self {
        let diff = Diff::parse(change.map_or("", |change| &change.diff));
        let show =
            |index: usize, file: Option<&str>, line: Option<u64>, body: &'a str| ShownComment {
                index,
                place: place(file, line),
                code: file
                    .zip(line)
                    .and_then(|(file, line)| diff.excerpt(file, line)),
                body: body.trim(),
            };
        let mut references = Vec::new();
        for (index, reference) in case.references.iter().enumerate() {
            let file = reference.file_path.as_deref();
            references.push(show(index, file, reference.line_number, &reference.body));
        }
        let mut ai_comments = Vec::new();
        for (index, comment) in review.comments() {
            let file = comment.file_path.as_deref();
            ai_comments.push(show(index, file, comment.line_number, &comment.comment));
        }
        Self {
            title: change.map_or(&case.title, |change| &change.title),
            references,
            ai_comments,
            has_checkout: tree.is_some(),
            tree,
            case_references: &case.references,
            review,
        }
    }
}

impl Question for SameConcern<'_> {
    /// One for each reference comment, in order.
    type Answer = Vec<Verdict>;
    const ROLE: Role = Role::Judge;

    fn templates(_: Recipe) -> Templates {
        templates!("judge", "judge_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        verdicts::read(reply, self.case_references, self.review)
    }

    fn attachments(&self) -> Attachments<'_> {
        Attachments {
            tree: self.tree,
            ..Attachments::default()
        }
    }
}
