//! Merged PRs in the order of their merges, from a forge that lists them by their last update.

use std::collections::HashSet;

use jiff::Timestamp;

use super::origin::Origin;
use super::page::Listed;
use crate::error::Result;

pub struct Listing<'a> {
    origin: &'a Origin<'a>,
    seen: HashSet<u64>,
    /// The PRs that were listed and not yet returned, with the last merged at the end.
    waiting: Vec<Listed>,
    next: Option<String>,
    /// The latest update when the listing began.
    began: Timestamp,
    /// No PR on a page to come was updated later, so none was merged later. `None` after the last page.
    horizon: Option<Timestamp>,
}

impl<'a> Listing<'a> {
    pub fn new(origin: &'a Origin<'a>) -> Self {
        Self {
            origin,
            seen: HashSet::new(),
            waiting: Vec::new(),
            next: None,
            began: Timestamp::MIN,
            horizon: Some(Timestamp::MAX),
        }
    }

    /// The last merged PR of those not yet returned, unless it was merged before `since`. Undated PRs come last.
    pub async fn next(&mut self, since: Option<Timestamp>) -> Result<Option<Listed>> {
        loop {
            let newest = self.waiting.last().and_then(|pr| pr.merged_at);
            if self.horizon <= newest || self.horizon < since {
                if newest < since {
                    return Ok(None);
                }
                return Ok(self.waiting.pop());
            }
            let page = self.origin.merged(self.next.as_deref()).await?;
            let updates = page.prs.iter().map(|pr| pr.updated_at);
            if self.next.is_none() {
                self.began = updates.clone().max().unwrap_or(self.began);
            }
            self.horizon = match page.next {
                Some(_) => updates.min().or(self.horizon),
                None => None,
            };
            self.next = page.next;
            for pr in page.prs {
                if self.seen.insert(pr.number) {
                    self.waiting.push(pr);
                }
            }
            self.waiting.sort_by_key(|pr| (pr.merged_at, pr.number));
        }
    }

    /// The PRs that the pages so far have listed, and that [`Self::next`] has not returned.
    pub fn rest(&self) -> &[Listed] {
        &self.waiting
    }

    /// PRs merged from `since` on that the listing missed: an update moved them to a page that it had passed.
    pub async fn missed(&mut self, since: Timestamp) -> Result<Vec<Listed>> {
        let mut missed = Vec::new();
        let mut after = None;
        loop {
            let page = self.origin.merged(after.as_deref()).await?;
            let is_last =
                page.next.is_none() || page.prs.iter().any(|pr| pr.updated_at <= self.began);
            for pr in page.prs {
                let is_in_period = pr
                    .merged_at
                    .is_some_and(|merged| (since..=self.began).contains(&merged));
                if is_in_period && self.seen.insert(pr.number) {
                    missed.push(pr);
                }
            }
            if is_last {
                return Ok(missed);
            }
            after = page.next;
        }
    }
}
