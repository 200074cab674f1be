//! One page of a forge's list of merged PRs.

use jiff::Timestamp;

/// What the list says of a PR, which is enough to decide whether to fetch it.
pub struct Listed {
    pub number: u64,
    pub merged_at: Option<Timestamp>,
    pub updated_at: Timestamp,
    pub threads_at_most: usize,
}

pub struct Page {
    pub prs: Vec<Listed>,
    /// The cursor or address of the next page, if there is one.
    pub next: Option<String>,
}
