//! Which of a draft review's comments would this project's reviewers write, and what would they add?

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ShownChange, reply};
use crate::model::case::place;
use crate::model::diff::Diff;
use crate::model::precedent::Precedent;
use crate::model::review::{self, AiComment, Review};
use crate::model::role::Role;
use crate::model::rules::RuleSet;
use crate::prompt::{Templates, answer, templates};
use crate::recipe::shown::{ShownPrecedent, ShownRule};
use crate::recipe::{Attachments, Question, Recipe, Unusable};

#[derive(Serialize)]
pub struct Choose<'a> {
    #[serde(flatten)]
    change: ShownChange<'a>,
    rules: Vec<ShownRule<'a>>,
    precedents: Vec<ShownPrecedent<'a>>,
    recent: Vec<ShownPrecedent<'a>>,
    drafts: Vec<Draft<'a>>,
}

#[derive(Serialize)]
struct Draft<'a> {
    /// The first has the number 1.
    number: usize,
    place: String,
    body: &'a str,
    similar: Vec<ShownPrecedent<'a>>,
    #[serde(skip)]
    comment: &'a AiComment,
}

/// What an entry of the answer has besides the fields of a new comment.
#[derive(Deserialize)]
struct Choice {
    draft: Option<usize>,
    based_on: Option<Vec<String>>,
}

impl<'a> Choose<'a> {
    pub fn new(
        change: ShownChange<'a>,
        drafts: &'a Review,
        rules: &'a RuleSet,
        precedents: &[&'a Precedent],
        recent: &'a [Precedent],
        similar: impl Fn(&AiComment) -> Vec<&'a Precedent>,
    ) -> Self {
        let show = |(comment, number): (&'a AiComment, usize)| Draft {
            number,
            place: place(comment.file_path.as_deref(), comment.line_number),
            body: comment.comment.trim(),
            similar: similar(comment)
                .into_iter()
                .map(ShownPrecedent::new)
                .collect(),
            comment,
        };
        Self {
            change,
            rules: rules.rules().iter().map(ShownRule::new).collect(),
            precedents: precedents
                .iter()
                .copied()
                .map(ShownPrecedent::new)
                .collect(),
            recent: recent.iter().map(ShownPrecedent::new).collect(),
            drafts: drafts.in_order().into_iter().zip(1..).map(show).collect(),
        }
    }

    /// The ids that were shown, each once. One that the model made up is no evidence, and spoils no comment.
    fn shown_among(&self, named: &[String]) -> Vec<String> {
        let rules = self.rules.iter().map(|rule| rule.id);
        let precedents = self.precedents.iter().map(|precedent| precedent.id);
        let shown = rules.chain(precedents);
        shown
            .filter(|id| named.iter().any(|named| named.trim() == *id))
            .map(str::to_owned)
            .collect()
    }
}

impl Question for Choose<'_> {
    /// The chosen comments, followed by the other drafts in their own order.
    type Answer = Review;
    const ROLE: Role = Role::Review;

    fn templates(_: Recipe) -> Templates {
        templates!("choose", "choose_user")
    }

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Review, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            comments: Vec<Value>,
        }
        let answer: Answer = answer::parse(reply, &["comments"])?;
        let mut left: Vec<&Draft> = self.drafts.iter().collect();
        let mut comments = Vec::new();
        for (index, entry) in answer.comments.iter().enumerate() {
            let unreadable = |error| format!("comment {index}: {error}");
            let choice = Choice::deserialize(entry).map_err(unreadable)?;
            let mut comment = match choice.draft {
                Some(number) => {
                    let position = left.iter().position(|draft| draft.number == number);
                    let position = position.ok_or_else(|| {
                        format!("it names draft {number} twice, or there is no such draft")
                    })?;
                    left.remove(position).comment.clone()
                }
                None => {
                    let entry = reply::Entry::deserialize(entry).map_err(unreadable)?;
                    reply::ranked_comment(recipe, index, entry)?
                }
            };
            comment.based_on = self.shown_among(&choice.based_on.unwrap_or_default());
            comments.push(comment);
        }
        comments.extend(left.iter().map(|draft| draft.comment.clone()));
        review::locate(&mut comments, &Diff::parse(self.change.diff).into_files());
        Ok(Review::from_comments(&comments))
    }

    fn attachments(&self) -> Attachments<'_> {
        self.change.attachments
    }
}
