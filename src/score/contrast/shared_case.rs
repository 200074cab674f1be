//! A case that both sides of `diff` were judged on, with its reference comments matched up.

use crate::metrics::permutation::Trials;
use crate::model::case::{AuthorKind, ReferenceComment};
use crate::model::condition::Condition;
use crate::model::contrast::Moved;
use crate::model::evaluation::paired::{Catches, Paired, Shift};
use crate::score::grid::{GridCase, GridReference};

pub struct SharedCase<'a> {
    pub old: GridCase<'a>,
    pub new: GridCase<'a>,
    /// The reference comments that both sides have, in the old side's order.
    pub references: Vec<SharedReference<'a>>,
}

pub struct SharedReference<'a> {
    old: GridReference<'a>,
    new: GridReference<'a>,
    pub paired: Paired,
}

impl<'a> SharedCase<'a> {
    /// It is `None` unless every trial of both sides was judged.
    pub fn new(old: GridCase<'a>, new: GridCase<'a>) -> Option<Self> {
        if !old.is_judged_under_every_condition() || !new.is_judged_under_every_condition() {
            return None;
        }
        let mut unpaired: Vec<GridReference> = new.references().collect();
        let mut references = Vec::new();
        for before in old.references() {
            let partner = unpaired
                .iter()
                .position(|after| is_same(before.comment, after.comment));
            let Some(partner) = partner else { continue };
            let after = unpaired.remove(partner);
            references.push(SharedReference {
                old: before,
                new: after,
                paired: Paired {
                    baseline: before.catches(&old.grid.conditions)?,
                    other: after.catches(&new.grid.conditions)?,
                },
            });
        }
        Some(Self {
            old,
            new,
            references,
        })
    }

    /// Whether either side has a reference comment that the other lacks.
    pub fn has_changed_references(&self) -> bool {
        let n_shared = self.references.len();
        self.old.case.references.len() > n_shared || self.new.case.references.len() > n_shared
    }

    pub fn promoted_references(&self) -> usize {
        self.references
            .iter()
            .filter(|shared| shared.new.comment.author_kind == AuthorKind::Promoted)
            .count()
    }

    pub fn has_same_references_in_order(&self) -> bool {
        let is_in_place = |shared: &SharedReference| shared.old.index == shared.new.index;
        !self.has_changed_references() && self.references.iter().all(is_in_place)
    }
}

fn is_same(a: &ReferenceComment, b: &ReferenceComment) -> bool {
    a.file_path == b.file_path
        && a.line_number == b.line_number
        && a.body == b.body
        && a.severity == b.severity
}

impl<'a> SharedReference<'a> {
    /// The comment as the old side has it, with that side's trials.
    pub fn old_side(&self) -> (GridReference<'a>, &'a [Condition]) {
        (self.old, &self.old.case.grid.conditions)
    }

    pub fn new_side(&self) -> (GridReference<'a>, &'a [Condition]) {
        (self.new, &self.new.case.grid.conditions)
    }

    /// Whether each trial of the two sides caught the comment.
    pub fn outcomes(&self) -> Option<Trials<bool>> {
        Some(Trials {
            baseline: self.old.outcomes(&self.old.case.grid.conditions)?,
            other: self.new.outcomes(&self.new.case.grid.conditions)?,
        })
    }

    /// Describes a comment that was gained or lost.
    pub fn describe(&self) -> Moved {
        let (better, worse) = match self.paired.shift() {
            Shift::Gained => (self.new, self.old),
            Shift::Lost | Shift::Both | Shift::Neither => (self.old, self.new),
        };
        let as_pair = |catches: Catches| (catches.caught, catches.trials);
        let GridReference {
            case,
            index,
            comment,
        } = self.new;
        Moved {
            project: case.grid.project.clone(),
            id: case.case.id.reference(index),
            file_path: comment.file_path.clone(),
            line_number: comment.line_number,
            body: comment.body.clone(),
            caught: [as_pair(self.paired.baseline), as_pair(self.paired.other)],
            ai_comment: first_catching_comment(better),
            why_missed: first_reason_for_a_miss(worse),
        }
    }
}

fn first_catching_comment(reference: GridReference) -> Option<String> {
    reference.case.grid.conditions.iter().find_map(|trial| {
        let judged = reference.case.judged(trial)?;
        let comment = judged.matched_comment(reference.verdict(trial)?)?;
        Some(comment.comment.clone())
    })
}

fn first_reason_for_a_miss(reference: GridReference) -> Option<String> {
    let mut trials = reference.case.grid.conditions.iter();
    let trial = trials.find(|trial| reference.is_caught(trial) == Some(false))?;
    if reference.is_caught_at_all(trial)? {
        return Some("Only comments beyond the budget match it.".to_owned());
    }
    Some(reference.verdict(trial)?.reasoning.clone())
}
