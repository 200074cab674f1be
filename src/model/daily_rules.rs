//! The rules in daily use, as `relo rules` shows them, and what has been measured of their reviewer.

use serde::Serialize;

use super::comment_budget::CommentBudget;
use super::listed_rule::ListedRule;
use super::rule_use::Uses;

#[derive(Clone, Debug, Serialize)]
pub struct RuleInUse {
    #[serde(flatten)]
    pub rule: ListedRule,
    pub origin: Origin,
    /// What an edited rule said as it was learned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learned_text: Option<String>,
    /// The comments on held-out changes that named it. It is absent if they were not made with this wording.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses: Option<Uses>,
}

impl RuleInUse {
    pub fn new(rule: ListedRule, origin: Origin) -> Self {
        Self {
            rule,
            origin,
            learned_text: None,
            uses: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Learned,
    Edited,
    Added,
    Dropped,
}

/// A comment that a reviewer wrote on a past PR.
#[derive(Clone, Debug, Serialize)]
pub struct PastComment {
    pub id: String,
    pub pr_number: u64,
    pub url: Option<String>,
    /// Its file and line.
    pub place: String,
    /// The line of code, if it is known.
    pub line: String,
    pub body: String,
}

/// Whether the very reviewer that is used has been measured on held-out changes.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Measurement {
    Measured {
        condition: String,
        caught: usize,
        reference_comments: usize,
        cases: usize,
        budget: Option<CommentBudget>,
    },
    NotMeasured {
        why: Unmeasured,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unmeasured {
    NoResults,
    Edited,
    Updated,
    EditedAndUpdated,
    /// Its model, prompt, context or rules are not those of the stored reviews.
    OtherSetUp,
}

/// What an update did to the rules in use.
#[derive(Debug, Default, Serialize)]
pub struct RuleChanges {
    pub added: Vec<RuleInUse>,
    pub changed: Vec<ChangedRule>,
    /// Newer comments went against them, or other rules have taken their room.
    pub retired: Vec<RuleInUse>,
    /// The rules that were new or raised again, and stay out because the team has dropped them.
    pub still_dropped: Vec<RuleInUse>,
    /// The ids of the rules that were raised again, and say what they said.
    pub raised_again: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct ChangedRule {
    pub before: RuleInUse,
    pub after: RuleInUse,
}

impl RuleChanges {
    /// A rule is known by its id.
    pub fn between(before: &[RuleInUse], after: &[RuleInUse]) -> Self {
        let is_kept = |rule: &RuleInUse| rule.origin != Origin::Dropped;
        // A reworded rule changes its id when the learned rule behind it goes.
        let is_same = |one: &RuleInUse, other: &RuleInUse| {
            let is_own = |rule: &RuleInUse| matches!(rule.origin, Origin::Edited | Origin::Added);
            one.rule.id == other.rule.id
                || (is_own(one) && is_own(other) && one.rule.text == other.rule.text)
        };
        let mut changes = Self::default();
        for new in after {
            let old = before.iter().find(|old| is_same(old, new));
            let is_raised =
                old.is_none_or(|old| !new.rule.source_prs.is_subset(&old.rule.source_prs));
            if !is_kept(new) {
                if is_raised {
                    changes.still_dropped.push(new.clone());
                }
                continue;
            }
            match old.filter(|old| is_kept(old)) {
                None => changes.added.push(new.clone()),
                Some(old) if old.rule.text != new.rule.text || old.rule.paths != new.rule.paths => {
                    changes.changed.push(ChangedRule {
                        before: old.clone(),
                        after: new.clone(),
                    });
                }
                Some(_) if is_raised => changes.raised_again.push(new.rule.id.clone()),
                Some(_) => {}
            }
        }
        for old in before.iter().filter(|old| is_kept(old)) {
            if !after.iter().any(|new| is_same(old, new) && is_kept(new)) {
                changes.retired.push(old.clone());
            }
        }
        changes
    }
}
