//! A precedent: a comment that a reviewer wrote on a tuning PR, with the code that it was about.

use serde::{Deserialize, Serialize};

use super::case::place;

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
    pub fn place(&self) -> String {
        place(self.file_path.as_deref(), self.line_number)
    }
}
