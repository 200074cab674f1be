//! Is each of these unmatched comments a real problem, fair but minor, wrong, or a repeat?
//!
//! The model sees the change and the review. It sees neither the condition nor the reference comments.

use serde::{Deserialize, Serialize};

use super::{Attachments, Question, Recipe, Unusable};
use crate::model::case::{Change, place};
use crate::model::diff::Diff;
use crate::model::pull_request::Sha;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::triage::{self, Kind, SortedComment};
use crate::prompt::{Templates, answer, templates};

#[derive(Serialize)]
pub struct Triage<'a> {
    title: &'a str,
    description: &'a str,
    numbered_diff: String,
    comments: Vec<ShownComment<'a>>,
    other_comments: Vec<ShownComment<'a>>,
    has_checkout: bool,
    #[serde(skip)]
    tree: Option<&'a Sha>,
}

#[derive(Serialize)]
struct ShownComment<'a> {
    index: usize,
    place: String,
    body: &'a str,
}

impl<'a> Triage<'a> {
    /// The comments at the indices `asked` are to be sorted, and those at `matched` are shown beside them.
    pub fn new(
        change: &'a Change,
        review: &'a Review,
        asked: &[usize],
        matched: &[usize],
        tree: Option<&'a Sha>,
    ) -> Self {
        let show = |indices: &[usize]| {
            let mut shown = Vec::new();
            for (index, comment) in review.comments() {
                if indices.contains(&index) {
                    shown.push(ShownComment {
                        index,
                        place: place(comment.file_path.as_deref(), comment.line_number),
                        body: comment.comment.trim(),
                    });
                }
            }
            shown.sort_by_key(|comment| comment.index);
            shown
        };
        Self {
            title: &change.title,
            description: &change.description,
            numbered_diff: Diff::parse(change.shown_diff()).numbered(),
            comments: show(asked),
            other_comments: show(matched),
            has_checkout: tree.is_some(),
            tree,
        }
    }

    fn check(&self, sorted: &SortedComment, all: &[SortedComment]) -> Result<(), Unusable> {
        let index = sorted.index;
        if sorted.reasoning.trim().is_empty() {
            return Err(format!("it gives no reasoning for comment {index}"));
        }
        if sorted.kind != Kind::Repeat {
            return Ok(());
        }
        let mut shown = self.comments.iter().chain(&self.other_comments);
        let is_known = shown.any(|comment| Some(comment.index) == sorted.repeats);
        if !is_known || triage::original(all, index).is_none() {
            return Err(format!(
                "it calls comment {index} a repeat, but names no comment that made the point first"
            ));
        }
        Ok(())
    }
}

impl Question for Triage<'_> {
    /// One for each comment that was asked about, in order.
    type Answer = Vec<SortedComment>;
    const ROLE: Role = Role::Triage;

    fn templates(_: Recipe) -> Templates {
        templates!("triage", "triage_user")
    }

    fn read(&self, _: Recipe, reply: &str) -> Result<Self::Answer, Unusable> {
        #[derive(Deserialize)]
        struct Answer {
            triage: Vec<SortedComment>,
        }
        let Answer { triage: mut all } = answer::parse(reply, &["triage"])?;
        all.sort_by_key(|sorted| sorted.index);
        let asked = self.comments.iter().map(|comment| comment.index);
        if !all.iter().map(|sorted| sorted.index).eq(asked) {
            return Err(format!(
                "it does not have exactly one entry for each of the {} comments",
                self.comments.len()
            ));
        }
        for sorted in &mut all {
            if sorted.kind != Kind::Repeat {
                sorted.repeats = None;
            }
        }
        for sorted in &all {
            self.check(sorted, &all)?;
        }
        Ok(all)
    }

    fn attachments(&self) -> Attachments<'_> {
        Attachments {
            tree: self.tree,
            ..Attachments::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Comments 0 and 2 are asked about, and 1 is matched. Each entry is an index, a kind and what it repeats.
    fn read(entries: &[(usize, &str, Option<usize>)]) -> Result<Vec<SortedComment>, Unusable> {
        let shown = |index| ShownComment {
            index,
            place: String::new(),
            body: "",
        };
        let question = Triage {
            title: "",
            description: "",
            numbered_diff: String::new(),
            comments: vec![shown(0), shown(2)],
            other_comments: vec![shown(1)],
            has_checkout: false,
            tree: None,
        };
        let entries: Vec<Value> = entries
            .iter()
            .map(|(index, kind, repeats)| json!({"index": index, "kind": kind, "repeats": repeats, "reasoning": "r"}))
            .collect();
        question.read(Recipe::Two, &json!({"triage": entries}).to_string())
    }

    #[test]
    fn entries_are_put_in_order_and_only_a_repeat_repeats() {
        let all = read(&[(2, "Repeat", Some(1)), (0, "REAL", Some(2))]).unwrap();
        let found: Vec<_> = all
            .iter()
            .map(|sorted| (sorted.index, sorted.kind, sorted.repeats))
            .collect();
        assert_eq!(found, [(0, Kind::Real, None), (2, Kind::Repeat, Some(1))]);
    }

    #[test]
    fn an_answer_that_does_not_fit_is_refused() {
        for entries in [
            &[(0, "real", None)][..],
            &[(0, "real", None), (1, "real", None)],
            &[(0, "real", None), (0, "real", None), (2, "real", None)],
            &[(0, "real", None), (2, "unsure", None)],
            &[(0, "real", None), (2, "repeat", None)],
            &[(0, "real", None), (2, "repeat", Some(2))],
            &[(0, "real", None), (2, "repeat", Some(7))],
            &[(0, "repeat", Some(2)), (2, "repeat", Some(0))],
        ] {
            assert!(read(entries).is_err(), "{entries:?}");
        }
    }
}
