//! Merged PRs in the order of their merges, from a forge that lists them by their last update.

use std::collections::HashSet;

use jiff::Timestamp;

use super::origin::Origin;
use crate::error::Result;

pub struct Listed {
    pub number: u64,
    pub merged_at: Option<Timestamp>,
    pub updated_at: Timestamp,
    pub threads_at_most: usize,
}

pub struct Page {
    pub prs: Vec<Listed>,
    pub next: Option<String>,
}

pub struct Listing<'a> {
    origin: &'a Origin<'a>,
    seen: HashSet<u64>,
    /// Listed and not yet given, with the last merged at the end.
    waiting: Vec<Listed>,
    next: Option<String>,
    /// The latest update when the listing began.
    began: Timestamp,
    /// No PR on a page to come was updated later, so none was merged later. `None` after the last page.
    horizon: Option<Timestamp>,
}

impl<'a> Listing<'a> {
    pub fn new(origin: &'a Origin<'a>) -> Self {
        let (began, horizon) = (Timestamp::MIN, Some(Timestamp::MAX));
        Self {
            origin,
            seen: HashSet::new(),
            waiting: Vec::new(),
            next: None,
            began,
            horizon,
        }
    }

    /// The last merged of those not yet given, unless it was merged before `since`. Undated ones come at the end.
    pub async fn next(&mut self, since: Option<Timestamp>) -> Result<Option<Listed>> {
        loop {
            let newest = self.waiting.last().and_then(|pr| pr.merged_at);
            if self.horizon <= newest || self.horizon < since {
                return Ok(if newest < since {
                    None
                } else {
                    self.waiting.pop()
                });
            }
            let page = self.origin.merged(self.next.as_deref()).await?;
            let updates = page.prs.iter().map(|pr| pr.updated_at);
            if self.next.is_none() {
                self.began = updates.clone().max().unwrap_or(self.began);
            }
            self.horizon = updates
                .min()
                .or(self.horizon)
                .filter(|_| page.next.is_some());
            self.next = page.next;
            self.waiting.extend(
                page.prs
                    .into_iter()
                    .filter(|pr| self.seen.insert(pr.number)),
            );
            self.waiting.sort_by_key(|pr| (pr.merged_at, pr.number));
        }
    }

    /// The PRs that the pages so far have listed, and that were not given.
    pub fn rest(&self) -> &[Listed] {
        &self.waiting
    }

    /// PRs merged from `since` on that the listing missed: an update moved them to a page that it had passed.
    pub async fn missed(&mut self, since: Timestamp) -> Result<Vec<Listed>> {
        let (mut missed, mut after) = (Vec::new(), None);
        loop {
            let page = self.origin.merged(after.as_deref()).await?;
            let is_last =
                page.next.is_none() || page.prs.iter().any(|pr| pr.updated_at <= self.began);
            let is_due = |pr: &Listed| {
                pr.merged_at
                    .is_some_and(|merged| (since..=self.began).contains(&merged))
            };
            missed.extend(
                page.prs
                    .into_iter()
                    .filter(|pr| is_due(pr) && self.seen.insert(pr.number)),
            );
            if is_last {
                return Ok(missed);
            }
            after = page.next;
        }
    }
}
