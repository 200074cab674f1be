//! A stored `context.json`, as far as it is read back.

use serde::Deserialize;

use crate::model::case::Case;

#[derive(Deserialize)]
pub struct SavedContext {
    pub diff: Option<String>,
    human_comments: Vec<Comment>,
}

#[derive(Deserialize)]
struct Comment {
    body: String,
}

impl SavedContext {
    pub fn has_references_of(&self, case: &Case) -> bool {
        let saved = self.human_comments.iter().map(|comment| &comment.body);
        let current = case.references.iter().map(|reference| &reference.body);
        saved.eq(current)
    }
}
