//! Stage 1: the most recently merged PRs that drew review or close an issue, each fetched once.
//!
//! A dry run reads only the list of PRs, so some of those that it counts may prove to have too few threads.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use jiff::Timestamp;

use super::collected_prs::CollectedPrs;
use super::gerrit::Gerrit;
use super::listing::Listing;
use super::origin::Origin;
use super::page::Listed;
use super::{CollectOptions, Tell, pseudonyms};
use crate::config::Platform;
use crate::error::{Result, counted};
use crate::model::collection::{Params, Summary};
use crate::model::pull_request::PullRequest;
use crate::model::time::Moment;
use crate::workspace::layout;

const TRIAL_TARGET: usize = 10;

pub async fn collect(options: &CollectOptions<'_>, tell: Tell<'_>) -> Result<Summary> {
    let config = options.config;
    let project = options.project();
    let has_issues = match project.platform() {
        Platform::GitHub | Platform::GitLab => true,
        Platform::Gerrit | Platform::Imported => false,
    };
    let params = Params {
        target_mrs: if options.is_trial {
            TRIAL_TARGET
        } else {
            config.collection.target_mrs
        },
        min_review_threads: config.collection.min_review_threads,
        trial: options.is_trial,
        merged_before: options.merged_before.cloned(),
        pseudonymize: options.pseudonymize || config.collection.pseudonymize,
        // Gerrit has no issues.
        linked_issues: config.collection.linked_issues && has_issues,
    };
    let folder = options.root.join(options.name).join(layout::COLLECTED);
    let mut stored = CollectedPrs::open(folder, &project.repo, params)?;
    let origin = Origin::open(options, tell).await?;
    stored.describe(options.name, project, origin.is_public());

    let cutoff = options.merged_before.map_or(Timestamp::MAX, Moment::end);
    let mut chosen = BTreeSet::new();
    for (number, pr) in &stored.prs {
        if pr
            .merged_at
            .as_ref()
            .is_none_or(|merged| merged.instant() <= cutoff)
        {
            chosen.insert(*number);
        }
    }
    let collector = Collector {
        options,
        origin: &origin,
        tell,
        stored,
        cutoff,
        chosen,
        summary: Summary::default(),
    };
    collector.run().await
}

/// The state of one run of `collect`.
struct Collector<'a> {
    options: &'a CollectOptions<'a>,
    origin: &'a Origin<'a>,
    tell: Tell<'a>,
    stored: CollectedPrs,
    cutoff: Timestamp,
    /// The PRs that count towards the target.
    chosen: BTreeSet<u64>,
    summary: Summary,
}

impl Collector<'_> {
    async fn run(mut self) -> Result<Summary> {
        let new_since = self.new_since();
        if self.options.is_forced {
            self.stored.record.outputs.passed_over.clear();
        }
        if !self.options.is_dry_run {
            self.stored.begin()?;
            if let Some(gerrit) = self.origin.gerrit() {
                gerrit.prepare(self.expected_prs(gerrit, new_since)).await?;
            }
        }

        let mut listing = Listing::new(self.origin);
        let unlisted = self.consider_listed(&mut listing, new_since).await?;
        for number in self.deleted_prs() {
            self.summary.looked_at += 1;
            self.take(number, 0).await?;
        }
        // Stored PRs that the listing does not reach still count, and `--force` still fetches them.
        for number in unlisted {
            self.summary.looked_at += 1;
            self.revisit(number).await?;
        }
        if !self.options.is_dry_run {
            self.stored.finish(self.cutoff)?;
        }

        if let Some(gerrit) = self.origin.gerrit() {
            let numbers = self.stored.prs.keys();
            let on_no_file = numbers.map(|number| gerrit.comments_on_no_file(*number));
            self.summary.comments_on_no_file = Some(on_no_file.sum());
            let beyond_target = listing
                .rest()
                .iter()
                .filter(|listed| self.would_take(listed));
            self.summary.beyond_target = Some(beyond_target.count());
        }
        self.summary.withheld_issues =
            Some(self.origin.withheld_issues()).filter(|count| *count > 0);
        self.summary.stored = self.stored.prs.values().map(|pr| pr.counts).sum();
        Ok(self.summary)
    }

    fn target(&self) -> usize {
        self.stored.record.params.target_mrs
    }

    fn is_target_reached(&self) -> bool {
        self.chosen.len() >= self.target()
    }

    /// Every PR that was merged since this time is fetched, even beyond the target.
    fn new_since(&self) -> Timestamp {
        match &self.stored.record.outputs.complete_until {
            Some(until) if !self.options.is_trial => until.instant(),
            _ => Timestamp::MAX,
        }
    }

    /// Goes through the merged PRs, the newest first. Returns the stored PRs that it did not come across.
    async fn consider_listed(
        &mut self,
        listing: &mut Listing<'_>,
        new_since: Timestamp,
    ) -> Result<BTreeSet<u64>> {
        let mut unlisted = self.chosen.clone();
        let mut oldest = new_since;
        loop {
            let since = if self.is_target_reached() {
                Some(new_since)
            } else {
                None
            };
            let Some(listed) = listing.next(since).await? else {
                break;
            };
            if let Some(merged_at) = listed.merged_at {
                oldest = oldest.min(merged_at);
            }
            unlisted.remove(&listed.number);
            self.consider(&listed).await?;
        }
        let missed_since = if self.is_target_reached() {
            oldest
        } else {
            Timestamp::MIN
        };
        for listed in listing.missed(missed_since).await? {
            unlisted.remove(&listed.number);
            self.consider(&listed).await?;
        }
        Ok(unlisted)
    }

    /// The PRs that an earlier run stored, whose files are gone, and that this run has not taken yet.
    fn deleted_prs(&self) -> Vec<u64> {
        let is_deleted = |number: &u64| {
            !self.stored.prs.contains_key(number)
                && !self.is_skipped(*number)
                && !self.chosen.contains(number)
        };
        let ever_stored = &self.stored.record.outputs.collected;
        ever_stored.iter().copied().filter(is_deleted).collect()
    }

    /// The PRs that this run is about to take, in order, so that Gerrit can fetch their commits in one go.
    fn expected_prs(&self, gerrit: &Gerrit, new_since: Timestamp) -> Vec<u64> {
        let mut candidates = gerrit.merged().prs;
        candidates.retain(|listed| self.would_take(listed));
        candidates.sort_by_key(|listed| Reverse((listed.merged_at, listed.number)));
        let new_count = candidates.partition_point(|listed| listed.merged_at >= Some(new_since));
        let short_of_target = self.target().saturating_sub(self.chosen.len());
        candidates.truncate(new_count.max(short_of_target));

        let mut numbers: Vec<u64> = candidates.iter().map(|listed| listed.number).collect();
        if self.options.is_forced {
            numbers.extend(self.chosen.iter().rev());
        }
        numbers
    }

    fn would_take(&self, listed: &Listed) -> bool {
        listed.threads_at_most >= self.stored.record.params.min_review_threads
            && listed.merged_at <= Some(self.cutoff)
            && !self.is_skipped(listed.number)
            && !self.stored.prs.contains_key(&listed.number)
    }

    async fn consider(&mut self, listed: &Listed) -> Result<()> {
        let number = listed.number;
        let record = &self.stored.record;
        let minimum = record.params.min_review_threads;
        let cannot_count = listed.threads_at_most < minimum && !record.params.linked_issues;
        self.summary.looked_at += 1;
        if listed.merged_at > Some(self.cutoff) {
            self.summary.merged_after_cutoff += 1;
        } else if self.is_skipped(number) {
            self.summary.skipped += 1;
        } else if self.stored.prs.contains_key(&number) {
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
        self.options.project().skip_prs.contains(&number)
    }

    /// Changing a PR's file invalidates the recorded answers about it, so only `--force` writes one again.
    async fn revisit(&mut self, number: u64) -> Result<()> {
        if self.options.is_forced {
            return self.take(number, 0).await;
        }
        self.summary.already_here += 1;
        Ok(())
    }

    async fn take(&mut self, number: u64, minimum: usize) -> Result<()> {
        if !self.options.is_dry_run {
            let with_issues = self.stored.record.params.linked_issues;
            let Some(pr) = self.origin.fetch(number, minimum, with_issues).await? else {
                self.summary.too_few_threads += 1;
                return self.stored.pass_over(number);
            };
            self.store(pr)?;
        }
        self.chosen.insert(number);
        self.summary.fetched += 1;
        Ok(())
    }

    fn store(&mut self, mut pr: PullRequest) -> Result<()> {
        if self.stored.record.params.pseudonymize {
            pseudonyms::apply(&mut pr, self.options.config, self.options.name);
        }
        let counts = self.stored.put(&pr, &self.origin.token())?;
        let mut done = self.chosen.len();
        if !self.chosen.contains(&pr.number) {
            done += 1;
        }
        let lost = if counts.lost_revisions > 0 {
            format!(", {} lost", counts.lost_revisions)
        } else {
            String::new()
        };
        (self.tell)(format!(
            "[{done}/{}] PR {}: {}, {}{lost}",
            self.target().max(done),
            pr.number,
            counted(counts.threads, "thread"),
            counted(counts.revisions, "revision"),
        ));
        Ok(())
    }
}
