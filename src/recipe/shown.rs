//! Rules and precedents, as the questions of `lore` show them.

use serde::Serialize;

use crate::model::precedent::Precedent;
use crate::model::rules::Rule;

#[derive(Serialize)]
pub struct ShownRule<'a> {
    pub id: &'a str,
    text: &'a str,
    paths: &'a [String],
    pull_requests: usize,
}

impl<'a> ShownRule<'a> {
    pub fn new(rule: &'a Rule) -> Self {
        Self {
            id: &rule.distilled.id,
            text: &rule.text,
            paths: &rule.distilled.paths,
            pull_requests: rule.source_prs.len(),
        }
    }
}

#[derive(Serialize)]
pub struct ShownPrecedent<'a> {
    pub id: &'a str,
    place: String,
    line: &'a str,
    body: &'a str,
}

impl<'a> ShownPrecedent<'a> {
    pub fn new(precedent: &'a Precedent) -> Self {
        Self {
            id: &precedent.id,
            place: precedent.place(),
            line: &precedent.line,
            body: &precedent.body,
        }
    }
}
