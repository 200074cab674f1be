//! The acted-on rate: how often the lines under a commenter's comments changed before the merge.

use serde::Serialize;

use super::case::AuthorKind;
use super::estimate::Estimate;

/// What became of the lines that a thread was opened on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    ActedOn,
    NotActedOn,
    /// The thread is on a whole file or PR, or on a line that could not be confirmed.
    NoLine,
    /// The clone lacks the commented revision or the merged one, or cannot tell where they branched off.
    CodeNotAtHand,
}

/// The acted-on rates of one project, over all its collected PRs.
#[derive(Clone, Debug, Serialize)]
pub struct ActedOn {
    pub n_prs: usize,
    pub people: Option<Commenter>,
    /// The bots and then the people, each with the most active first. Pseudonyms of people are not listed.
    pub commenters: Vec<Commenter>,
    /// Every thread that is counted.
    pub threads: Vec<CountedThread>,
}

/// One account, or a group of them.
#[derive(Clone, Debug, Serialize)]
pub struct Commenter {
    pub name: String,
    pub kind: AuthorKind,
    /// The PRs in which one of its comments has a known outcome.
    pub n_prs: usize,
    /// Over the comments with a known outcome.
    pub acted_on: ChangedShare,
    /// Over the lines that the same revisions add, and that no thread is on.
    pub other_lines: ChangedShare,
    /// The mean, over the comments, of the share of their revision's other lines that changed. A few large changes
    /// can hold most lines, so this is the rate to compare with `acted_on`.
    pub other_lines_by_comment: Estimate,
    pub no_line: usize,
    pub code_not_at_hand: usize,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct ChangedShare {
    pub changed: usize,
    pub total: usize,
    pub rate: Estimate,
}

#[derive(Clone, Debug, Serialize)]
pub struct CountedThread {
    pub pr: u64,
    /// Its index among the PR's `review_threads`.
    pub thread: usize,
    pub outcome: Outcome,
}

impl ActedOn {
    pub fn count(&self, outcome: Outcome) -> usize {
        let threads = self.threads.iter();
        threads.filter(|thread| thread.outcome == outcome).count()
    }

    /// Whether any thread has a known outcome.
    pub fn has_rate(&self) -> bool {
        self.count(Outcome::ActedOn) + self.count(Outcome::NotActedOn) > 0
    }
}
