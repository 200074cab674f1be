//! How far a comment reaches beyond its first line, and on which side of the diff it stands.

use serde::{Deserialize, Serialize};

use super::words::parse_from_words;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub side: Option<Side>,
}

/// The lines on the left are those of the old file, and the lines on the right those of the new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Left,
    Right,
}
parse_from_words!(Side, "left" => Left, "right" => Right);
