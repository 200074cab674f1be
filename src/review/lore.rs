//! What a `lore` reviewer is shown of the project's history.

use crate::error::Result;
use crate::model::case::Change;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::RuleSet;
use crate::recipe::review::ShownChange;
use crate::recipe::review::lore::LoreReview;
use crate::retrieval::PrecedentIndex;
use crate::stage::{Project, Snapshot};

const PRECEDENTS_SHOWN: usize = 40;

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
    pub fn question<'a>(&'a self, change: &Change, shown: ShownChange<'a>) -> LoreReview<'a> {
        let precedents = self.index.nearest(change.shown_diff(), PRECEDENTS_SHOWN);
        LoreReview::new(shown, &self.rules, precedents)
    }
}
