//! The second call of a `lore` review, which chooses among the drafted comments by the project's history.

use crate::error::Result;
use crate::model::case::{Case, Change};
use crate::model::review::Review;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::RuleSet;
use crate::model::slot::Scope;
use crate::recipe::Attachments;
use crate::recipe::review::ShownChange;
use crate::recipe::review::choose::Choose;
use crate::recipe::review::lore::LoreReview;
use crate::retrieval::PrecedentIndex;
use crate::stage::{Answered, Halt, Project, Snapshot};

const PRECEDENTS_SHOWN: usize = 40;

/// What was learned from the tuning PRs.
pub struct Lore {
    rules: RuleSet,
    index: PrecedentIndex,
}

impl Lore {
    /// `None` if it could not be learned.
    pub fn load(project: &Project) -> Result<Option<Self>> {
        let Snapshot::Learned(rules) = project.snapshot(&RuleSetName::lore())? else {
            return Ok(None);
        };
        Ok(Some(Self {
            rules,
            index: PrecedentIndex::new(project.precedents()?),
        }))
    }

    /// The question about a change, with the precedents on the code that is most like it.
    pub fn question<'a>(&'a self, change: &'a Change, shown: ShownChange<'a>) -> LoreReview<'a> {
        let precedents = self.index.nearest(change.shown_diff(), PRECEDENTS_SHOWN);
        LoreReview::new(shown, &self.rules, precedents)
    }

    /// Of the case, only its name is used here.
    pub async fn choose(
        &self,
        project: &Project<'_>,
        scope: &Scope,
        case: &Case,
        change: &Change,
        drafted: Answered<Review>,
    ) -> Result<Answered<Review>, Halt> {
        let Some(drafts) = drafted.valid() else {
            return Ok(drafted);
        };
        let attachments = Attachments {
            tree: project.asker.readable_tree(scope, change),
            ..Attachments::default()
        };
        let precedents = self.index.nearest(change.shown_diff(), PRECEDENTS_SHOWN);
        let shown = ShownChange::new(change, attachments);
        let all = &self.index.precedents;
        let recent = &all[all.len().saturating_sub(200)..];
        let question = Choose::new(shown, drafts, &self.rules, &precedents, recent, |draft| {
            self.index.worded_like(&draft.comment, 3)
        });
        let group = case.id.as_str();
        let item = format!("{group}/choose");
        let chosen = project
            .asker
            .ask_in_group(scope, group, &item, &question)
            .await?;
        Ok(drafted.followed_by(chosen))
    }
}
