//! What would this project's own reviewers say of this change? The model is shown their rules and precedents.

use serde::Serialize;

use super::{ShownChange, reply};
use crate::model::precedent::Precedent;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::rules::RuleSet;
use crate::prompt::{Templates, templates};
use crate::recipe::shown::{ShownPrecedent, ShownRule};
use crate::recipe::{Attachments, Question, Recipe, Unusable};

#[derive(Serialize)]
pub struct LoreReview<'a> {
    #[serde(flatten)]
    change: ShownChange<'a>,
    rules: Vec<ShownRule<'a>>,
    precedents: Vec<ShownPrecedent<'a>>,
}

impl<'a> LoreReview<'a> {
    pub fn new(
        change: ShownChange<'a>,
        rules: &'a RuleSet,
        precedents: Vec<&'a Precedent>,
    ) -> Self {
        Self {
            change,
            rules: rules.rules().iter().map(ShownRule::new).collect(),
            precedents: precedents.into_iter().map(ShownPrecedent::new).collect(),
        }
    }
}

impl Question for LoreReview<'_> {
    type Answer = Review;
    const ROLE: Role = Role::Review;

    fn templates(_: Recipe) -> Templates {
        templates!("reviewer_lore", "reviewer_lore_user")
    }

    fn read(&self, recipe: Recipe, reply: &str) -> Result<Review, Unusable> {
        let rules = self.rules.iter().map(|rule| rule.id);
        let precedents = self.precedents.iter().map(|precedent| precedent.id);
        let shown: Vec<&str> = rules.chain(precedents).collect();
        reply::read_json_based_on(recipe, reply, self.change.diff, &shown)
    }

    fn attachments(&self) -> Attachments<'_> {
        self.change.attachments
    }
}
