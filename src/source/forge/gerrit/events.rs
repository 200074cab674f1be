//! What the events of a change's `meta` ref say: who owns it, whether it was merged, and its patch sets.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::git::LogEntry;
use crate::model::pull_request::Sha;

pub struct MergedChange {
    /// The id of the owner's account.
    pub owner: String,
    pub branch: String,
    pub subject: String,
    pub merged_at: Timestamp,
    /// By number.
    pub patch_sets: BTreeMap<u32, Sha>,
    /// The patch set that was submitted, if submitting added another.
    pub submitted: Option<u32>,
}

impl MergedChange {
    /// `None` for a change that is open or abandoned. `events` are oldest first.
    pub fn from_events(events: &[LogEntry]) -> Option<Self> {
        let mut branch = "";
        let mut subject = "";
        let mut patch_sets = BTreeMap::new();
        let mut merge = None;
        for event in events {
            branch = footer(event, "Branch").unwrap_or(branch);
            subject = footer(event, "Subject").unwrap_or(subject);
            if let Some((number, commit)) = patch_set(event).zip(uploaded_commit(event)) {
                patch_sets.insert(number, commit);
            }
            if let Some(status) = footer(event, "Status") {
                merge = if status.eq_ignore_ascii_case("merged") {
                    Some(event)
                } else {
                    None
                };
            }
        }
        let merge = merge?;
        let owner_email = &events.first()?.author_email;
        Some(Self {
            owner: owner_email.split('@').next()?.to_owned(),
            branch: branch.trim_start_matches("refs/heads/").to_owned(),
            subject: subject.to_owned(),
            merged_at: Timestamp::from_second(merge.seconds).ok()?,
            submitted: submitted_patch_set(merge, &patch_sets),
            patch_sets,
        })
    }
}

/// Today's Gerrit adds the rebased patch set in the event that merges it. Early releases added it in a later one.
fn submitted_patch_set(merge: &LogEntry, patch_sets: &BTreeMap<u32, Sha>) -> Option<u32> {
    let named = patch_set(merge)?;
    if uploaded_commit(merge).is_some() {
        return patch_sets
            .range(..named)
            .next_back()
            .map(|(number, _)| *number);
    }
    let (last, _) = patch_sets.last_key_value()?;
    if named < *last { Some(named) } else { None }
}

/// The footer can go on after the number, as in `3 (published)`.
fn patch_set(event: &LogEntry) -> Option<u32> {
    footer(event, "Patch-set")?.split(' ').next()?.parse().ok()
}

fn uploaded_commit(event: &LogEntry) -> Option<Sha> {
    Sha::try_from(footer(event, "Commit")?.to_owned()).ok()
}

/// Only the last paragraph holds footers. The text above it is free, and can quote any of them.
fn footer<'a>(event: &'a LogEntry, key: &str) -> Option<&'a str> {
    let (_, footers) = event.message.trim_end().rsplit_once("\n\n")?;
    let mut pairs = footers.lines().filter_map(|line| line.split_once(": "));
    pairs
        .rfind(|(name, _)| name.eq_ignore_ascii_case(key))
        .map(|(_, value)| value.trim())
}
