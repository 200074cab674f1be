//! A bot that commented on the collected PRs: how its account is known, and what a reader must know of its reviews.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::pull_request::PullRequest;

const SUFFIX: &str = "[bot]";

/// The field of a pseudonymized PR that holds its [`NamedBots`]. It is absent unless a condition has an `author`.
pub const NAMED_BOTS: &str = "named_bots";

/// By the bare login of each condition's `author`, its pseudonym in one PR. It has none if it wrote nothing there.
pub type NamedBots = BTreeMap<String, Option<String>>;

/// A login without its letter case and its `[bot]`, which GitHub's REST API adds and its GraphQL API does not.
pub fn bare_login(login: &str) -> String {
    login.trim_end_matches(SUFFIX).to_lowercase()
}

/// Whether a condition's `author` means this account. On GitHub, `name[bot]` and the person `name` are two accounts.
pub fn is_meant_by(author: &str, login: &str, is_bot: bool) -> bool {
    bare_login(author) == bare_login(login) && (is_bot || !author.ends_with(SUFFIX))
}

impl PullRequest {
    pub fn named_bots(&self) -> NamedBots {
        let stored = self.other.get(NAMED_BOTS);
        stored
            .and_then(|stored| NamedBots::deserialize(stored).ok())
            .unwrap_or_default()
    }

    /// Gives the bots that conditions name their logins back. It changes nothing in a PR that is not pseudonymized.
    pub fn restore_named_bots(&mut self) {
        for (login, pseudonym) in self.named_bots() {
            let threads = self.review_threads.iter_mut();
            for comment in threads.flat_map(|thread| &mut thread.comments) {
                if pseudonym.as_ref() == Some(&comment.author) {
                    comment.author.clone_from(&login);
                }
            }
        }
    }
}

/// A bot that opened threads on the diffs of the collected PRs.
#[derive(Clone, Debug, Serialize)]
pub struct SeenBot {
    /// As a condition's `author` takes it. It is null for all the bots that have only pseudonyms.
    pub author: Option<String>,
    pub threads: usize,
    pub prs: usize,
    /// The condition that has this author, if the config has one.
    pub condition: Option<String>,
}

/// What a bot's recall rests on. Its reviews were not made for the cases, so they fit them only in part.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BotCoverage {
    pub author: String,
    /// The cases in which its review has a comment.
    pub cases_with_comments: usize,
    pub caught_in_those: usize,
    pub reference_comments_in_those: usize,
    /// The cases from the time when it was active in which its review has none.
    pub silent_cases: usize,
    /// The cases from before its first comment on any PR, or after its last.
    pub not_run_cases: usize,
    /// Comments on an earlier push that are part of a case's review.
    pub comments_carried_over: usize,
    /// Comments on an earlier push that are not, because their lines had changed since.
    pub comments_outdated: usize,
    /// The cases in which a person commented after it had.
    pub cases_with_bot_before_person: usize,
    /// The cases in which it commented after a person had.
    pub cases_with_person_before_bot: usize,
}
