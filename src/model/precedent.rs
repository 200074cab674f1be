//! A precedent: a comment that a reviewer wrote on a tuning PR, with the code that it was about.

use serde::{Deserialize, Serialize};

use super::case::place;
use super::pull_request::Comment;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Precedent {
    /// `P812.3` is the third kept thread of PR 812.
    pub id: String,
    pub pr_number: u64,
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    /// The line that it was written on, and the lines around that. They are empty if the diff does not show them.
    pub line: String,
    pub code: String,
    pub body: String,
}

impl Precedent {
    /// `thread` is the place, from 1, of the thread that `opening` opens. The code is left empty.
    pub fn new(pr_number: u64, thread: usize, opening: &Comment) -> Self {
        Self {
            id: format!("P{pr_number}.{thread}"),
            pr_number,
            file_path: opening.file_path.clone(),
            line_number: opening.line_number,
            body: opening.body.clone(),
            ..Self::default()
        }
    }

    pub fn place(&self) -> String {
        place(self.file_path.as_deref(), self.line_number)
    }
}
