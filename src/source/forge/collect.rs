//! Stage 1: the most recently merged PRs that drew review or close an issue, each fetched once.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;

use super::listing::{Listed, Listing};
use super::origin::Origin;
use super::shelf::Shelf;
use super::{Tell, pseudonyms};
use crate::config::Config;
use crate::error::{Result, counted};
use crate::model::collection::{Params, Summary};
use crate::model::pull_request::PullRequest;
use crate::model::time::Moment;
use crate::workspace::layout;

const TRIAL_TARGET: usize = 10;

/// What the command line asks for.
pub struct Order<'a> {
    pub config: &'a Config,
    /// The project.
    pub name: &'a str,
    /// The data root.
    pub root: &'a Path,
    pub merged_before: Option<&'a Moment>,
    pub pseudonymize: bool,
    pub is_trial: bool,
    pub is_forced: bool,
    pub is_dry_run: bool,
}

pub async fn collect(order: &Order<'_>, tell: Tell<'_>) -> Result<Summary> {
    let config = order.config;
    let project = &config.projects[order.name];
    let params = Params {
        target_mrs: if order.is_trial {
            TRIAL_TARGET
        } else {
            config.collection.target_mrs
        },
        min_review_threads: config.collection.min_review_threads,
        trial: order.is_trial,
        merged_before: order.merged_before.cloned(),
        pseudonymize: order.pseudonymize || config.collection.pseudonymize,
        // Gerrit has no issues.
        linked_issues: config.collection.linked_issues && !project.is_on_gerrit(),
    };
    let mut shelf = Shelf::open(
        order.root.join(order.name).join(layout::COLLECTED),
        &project.repo,
        params,
    )?;
    let origin = Origin::open(order, tell).await?;
    shelf.describe(order.name, project, origin.is_public());

    let cutoff = order.merged_before.map_or(Timestamp::MAX, Moment::end);
    let in_time = shelf.prs.iter().filter(|(_, pr)| {
        pr.merged_at
            .as_ref()
            .is_none_or(|it| it.instant() <= cutoff)
    });
    let chosen = in_time.map(|(number, _)| *number).collect();
    Run {
        order,
        origin: &origin,
        tell,
        shelf,
        cutoff,
        chosen,
        summary: Summary::default(),
    }
    .all()
    .await
}

struct Run<'a> {
    order: &'a Order<'a>,
    origin: &'a Origin<'a>,
    tell: Tell<'a>,
    shelf: Shelf,
    cutoff: Timestamp,
    /// The PRs that count towards the target.
    chosen: BTreeSet<u64>,
    summary: Summary,
}

impl Run<'_> {
    async fn all(mut self) -> Result<Summary> {
        let (target, is_real) = (self.shelf.record.params.target_mrs, !self.order.is_dry_run);
        let complete_until = self
            .shelf
            .record
            .outputs
            .complete_until
            .as_ref()
            .filter(|_| !self.order.is_trial);
        let new_since = complete_until.map_or(Timestamp::MAX, Moment::instant);
        if self.order.is_forced {
            self.shelf.record.outputs.passed_over.clear();
        }
        if is_real {
            self.shelf.begin()?;
            self.fetch_ahead(new_since).await?;
        }
        // Stored PRs that the listing does not reach still count, and `--force` still fetches them.
        let mut unlisted = self.chosen.clone();
        let (mut listing, mut oldest) = (Listing::new(self.origin), new_since);
        while let Some(listed) = listing
            .next((self.chosen.len() >= target).then_some(new_since))
            .await?
        {
            oldest = oldest.min(listed.merged_at.unwrap_or(oldest));
            unlisted.remove(&listed.number);
            self.consider(&listed).await?;
        }
        for listed in listing
            .missed(if self.chosen.len() < target {
                Timestamp::MIN
            } else {
                oldest
            })
            .await?
        {
            unlisted.remove(&listed.number);
            self.consider(&listed).await?;
        }
        let deleted = self
            .shelf
            .record
            .outputs
            .collected
            .iter()
            .filter(|it| !self.shelf.prs.contains_key(it));
        for number in deleted
            .copied()
            .filter(|it| !self.is_skipped(*it) && !self.chosen.contains(it))
            .collect::<Vec<_>>()
        {
            self.summary.looked_at += 1;
            self.take(number, 0).await?;
        }
        for number in unlisted {
            self.summary.looked_at += 1;
            self.revisit(number).await?;
        }
        if is_real {
            self.shelf.finish(self.cutoff)?;
        }
        if let Origin::Gerrit { gerrit, .. } = self.origin {
            let left_out = self
                .shelf
                .prs
                .keys()
                .map(|number| gerrit.comments_on_no_file(*number));
            self.summary.comments_on_no_file = Some(left_out.sum());
            self.summary.beyond_target = Some(
                listing
                    .rest()
                    .iter()
                    .filter(|listed| self.would_take(listed))
                    .count(),
            );
        }
        Ok(Summary {
            stored: self.shelf.prs.values().map(|pr| pr.holdings).sum(),
            ..self.summary
        })
    }

    /// On Gerrit, gets the commits of the PRs that this run is about to take.
    async fn fetch_ahead(&self, new_since: Timestamp) -> Result<()> {
        let Origin::Gerrit { gerrit, .. } = self.origin else {
            return Ok(());
        };
        let mut candidates = gerrit.merged().prs;
        candidates.retain(|listed| self.would_take(listed));
        candidates.sort_by_key(|listed| Reverse((listed.merged_at, listed.number)));
        let new = candidates.partition_point(|listed| listed.merged_at >= Some(new_since));
        let short_of_target = self
            .shelf
            .record
            .params
            .target_mrs
            .saturating_sub(self.chosen.len());
        let taken = candidates
            .iter()
            .take(new.max(short_of_target))
            .map(|listed| listed.number);
        let taken_again = self
            .chosen
            .iter()
            .rev()
            .copied()
            .filter(|_| self.order.is_forced);
        gerrit.prepare(taken.chain(taken_again).collect()).await
    }

    fn would_take(&self, listed: &Listed) -> bool {
        listed.threads_at_most >= self.shelf.record.params.min_review_threads
            && listed.merged_at <= Some(self.cutoff)
            && !self.is_skipped(listed.number)
            && !self.shelf.prs.contains_key(&listed.number)
    }

    async fn consider(&mut self, listed: &Listed) -> Result<()> {
        let (number, record) = (listed.number, &self.shelf.record);
        let minimum = record.params.min_review_threads;
        let cannot_count = listed.threads_at_most < minimum && !record.params.linked_issues;
        self.summary.looked_at += 1;
        if listed.merged_at > Some(self.cutoff) {
            self.summary.merged_after_cutoff += 1;
        } else if self.is_skipped(number) {
            self.summary.skipped += 1;
        } else if self.shelf.prs.contains_key(&number) {
            self.revisit(number).await?;
        } else if listed.merged_at.is_none() {
            self.summary.undated += 1;
        } else if cannot_count || record.outputs.passed_over.contains(&number) {
            self.summary.too_few_threads += 1;
        } else {
            self.take(number, minimum).await?;
        }
        Ok(())
    }

    fn is_skipped(&self, number: u64) -> bool {
        self.order.config.projects[self.order.name]
            .skip_prs
            .contains(&number)
    }

    /// A file that changes voids the answers that were paid for it, so only `--force` writes one again.
    async fn revisit(&mut self, number: u64) -> Result<()> {
        if self.order.is_forced {
            return self.take(number, 0).await;
        }
        self.summary.already_here += 1;
        Ok(())
    }

    async fn take(&mut self, number: u64, minimum: usize) -> Result<()> {
        if !self.order.is_dry_run {
            let with_issues = self.shelf.record.params.linked_issues;
            let Some(pr) = self.origin.fetch(number, minimum, with_issues).await? else {
                self.summary.too_few_threads += 1;
                return self.shelf.pass_over(number);
            };
            self.store(pr)?;
        }
        self.chosen.insert(number);
        self.summary.fetched += 1;
        Ok(())
    }

    fn store(&mut self, mut pr: PullRequest) -> Result<()> {
        if self.shelf.record.params.pseudonymize {
            pseudonyms::apply(&mut pr, &self.order.config.filter.bot_usernames);
        }
        let held = self.shelf.put(&pr, &self.origin.token())?;
        let done = self.chosen.len() + usize::from(!self.chosen.contains(&pr.number));
        let lost = if held.lost_revisions > 0 {
            format!(", {} lost", held.lost_revisions)
        } else {
            String::new()
        };
        (self.tell)(format!(
            "[{done}/{}] PR {}: {}, {}{lost}",
            self.shelf.record.params.target_mrs.max(done),
            pr.number,
            counted(held.threads, "thread"),
            counted(held.revisions, "revision"),
        ));
        Ok(())
    }
}
