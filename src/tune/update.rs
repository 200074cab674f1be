//! `rules update`: folds the PRs that were merged after tuning into a rule set, as `lore` folds in a batch.
//!
//! Each update takes its own calls. So a later one replays the earlier ones, and pays only for its own PRs.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::distill::{self, BATCH_SIZE};
use super::{filter, past_threads, split};
use crate::envelope::hash_json;
use crate::error::Result;
use crate::model::listed_rule::ListedRule;
use crate::model::precedent::Precedent;
use crate::model::pull_request::PullRequest;
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::RuleSet;
use crate::model::slot::Scope;
use crate::recipe::distill::{Distill, PastThread, Pool};
use crate::stage::{self, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::json;
use crate::workspace::layout::{self, Unit};
use crate::workspace::pin::Pin;

const FORMAT: u32 = 1;

/// `daily/rules/<rule set>/updated.json`
#[derive(Serialize, Deserialize)]
pub struct Updated {
    format: u32,
    /// The hash of the snapshot that the updates started from.
    snapshot_sha256: String,
    updates: Vec<Update>,
    pub rules: Vec<ListedRule>,
    /// Only those of the updates' PRs.
    pub precedents: Vec<Precedent>,
}

/// The PRs of one update.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Update {
    /// The experiment has filtered these already.
    held_out: BTreeSet<u64>,
    newer: BTreeSet<u64>,
}

impl Update {
    pub fn prs(&self) -> impl Iterator<Item = u64> {
        self.held_out.union(&self.newer).copied()
    }
}

impl Updated {
    pub fn load(project: &Project, rule_set: &RuleSetName) -> Result<Option<Self>> {
        let path = layout::updated_rules(rule_set);
        let parse = |text: String| json::parse_versioned(&project.files.path(&path), &text, FORMAT);
        project.files.text(&path)?.map(parse).transpose()
    }

    pub fn prs(&self) -> impl Iterator<Item = u64> {
        self.updates.iter().flat_map(Update::prs)
    }

    /// Whether it still rests on this snapshot, and on no PR that has since been excluded.
    pub fn is_current(&self, project: &Project, snapshot: &RuleSet) -> bool {
        self.snapshot_sha256 == hash_json(snapshot)
            && !self.prs().any(|number| project.exclusions().has_pr(number))
    }
}

/// The updates of one rule set, and the PRs that they need.
pub struct Updates<'a> {
    rule_set: &'a RuleSetName,
    snapshot: &'a RuleSet,
    /// The collected PRs that were merged after all tuning PRs, oldest first.
    later_prs: Vec<PullRequest>,
    all: Vec<Update>,
}

impl<'a> Updates<'a> {
    /// Those that were made before. `snapshot` is the rule set as it was learned, with ids.
    pub fn stored(
        project: &Project,
        rule_set: &'a RuleSetName,
        snapshot: &'a RuleSet,
    ) -> Result<Self> {
        let tuning = BTreeSet::from_iter(split::tuning_numbers(project)?);
        let mut later_prs = filter::collected(project)?;
        later_prs.sort_by_key(PullRequest::merge_order);
        if let Some(last) = later_prs.iter().rposition(|pr| tuning.contains(&pr.number)) {
            later_prs.drain(..=last);
        }
        let is_later = |number: &u64| later_prs.iter().any(|pr| pr.number == *number);
        let stored = Updated::load(project, rule_set)?;
        let mut all = stored.map(|stored| stored.updates).unwrap_or_default();
        for update in &mut all {
            update.held_out.retain(is_later);
            update.newer.retain(is_later);
        }
        all.retain(|update| update.prs().next().is_some());
        Ok(Self {
            rule_set,
            snapshot,
            later_prs,
            all,
        })
    }

    /// Adds an update with the PRs that none has had yet, and returns how many those are.
    pub fn add_new(&mut self, project: &Project) -> Result<usize> {
        let done: BTreeSet<u64> = self.all.iter().flat_map(Update::prs).collect();
        let labeled = stage::numbers_in(&project.files, layout::LABELED)?;
        let mut new = Update::default();
        for pr in self
            .later_prs
            .iter()
            .filter(|pr| !done.contains(&pr.number))
        {
            if labeled.contains(&pr.number) && project.labeled(pr.number)?.failure.is_none() {
                new.held_out.insert(pr.number);
            } else {
                new.newer.insert(pr.number);
            }
        }
        let count = new.prs().count();
        if count > 0 {
            self.all.push(new);
        }
        Ok(count)
    }

    /// About how many calls fold in the last update.
    pub fn last_batches(&self) -> usize {
        let last: BTreeSet<u64> = self.all.last().into_iter().flat_map(Update::prs).collect();
        let prs = self.later_prs.iter().filter(|pr| last.contains(&pr.number));
        let threads: usize = prs.map(|pr| pr.review_threads.len()).sum();
        threads.div_ceil(BATCH_SIZE)
    }

    /// Nothing is handed in if a call fails, so the rules in use stay as they are.
    pub async fn derive(&self, project: &Project<'_>) -> Result<(), Halt> {
        let scope = Scope::within(Role::Consolidate, self.rule_set.name());
        let mut tally = Tally::default();
        let threads = self.threads(project, &mut tally).await?;
        let mut pool = self.first_pool(project)?;
        let batches = threads
            .iter()
            .flat_map(|threads| threads.chunks(BATCH_SIZE));
        for (batch, number) in batches.zip(1..) {
            if !tally.failures.is_empty() {
                break;
            }
            let question = Distill::new(project.name, &pool, batch);
            let item = format!("update_{number:02}");
            let answered = project.asker.ask(&scope, &item, &question).await?;
            if let Ok((folded, _)) = tally.count(answered) {
                pool = folded;
            }
        }
        if !tally.failures.is_empty() {
            project.log().failures.extend(tally.failures);
            return Ok(());
        }

        let rules = self.within_budget(project, pool.rules)?;
        let threads = threads.into_iter().flatten();
        let updated = Updated {
            format: FORMAT,
            snapshot_sha256: hash_json(self.snapshot),
            updates: self.all.clone(),
            rules: rules.rules().iter().map(ListedRule::from).collect(),
            precedents: threads.map(|thread| thread.precedent).collect(),
        };
        let mut output = Output::default();
        output.json(layout::updated_rules(self.rule_set), &updated);
        let metadata = project.metadata_with("update", Distill::TEMPLATES, tally)?;
        project.finish(Unit::update(self.rule_set), output, &metadata);
        Ok(())
    }

    /// For each update, the threads that ask for a change.
    async fn threads(
        &self,
        project: &Project<'_>,
        tally: &mut Tally,
    ) -> Result<Vec<Vec<PastThread>>, Halt> {
        let is_newer = |number| self.all.iter().any(|update| update.newer.contains(&number));
        let mut newer = self.later_prs.clone();
        newer.retain(|pr| is_newer(pr.number));
        for pr in &mut newer {
            filter::screen(pr, &project.config().filter);
        }
        *tally = filter::keep_what_asks_for_a_change(project, &mut newer).await?;

        let mut threads = Vec::new();
        for update in &self.all {
            let mut prs = newer.clone();
            prs.retain(|pr| update.newer.contains(&pr.number));
            for number in &update.held_out {
                prs.push(project.labeled(*number)?);
            }
            prs.sort_by_key(PullRequest::merge_order);
            threads.push(past_threads::from_prs(project, &prs)?);
        }
        Ok(threads)
    }

    /// `lore` also goes on with the rules that had no room in its snapshot, since newer comments may raise them.
    fn first_pool(&self, project: &Project) -> Result<Pool> {
        if self.rule_set.is_lore()
            && let Some(pool) = distill::stored_pool(project)?
        {
            return Ok(pool);
        }
        let rules = self.snapshot.rules().iter();
        let numbers = rules.filter_map(|rule| rule.distilled.id.get(1..)?.parse().ok());
        Ok(Pool {
            rules: self.snapshot.clone(),
            ids_used: numbers.max().unwrap_or(0),
            ..Pool::default()
        })
    }

    /// Only `lore` has a budget.
    fn within_budget(&self, project: &Project, found: RuleSet) -> Result<RuleSet> {
        if !self.rule_set.is_lore() {
            return Ok(found);
        }
        let learned_from: BTreeSet<u64> = self.all.iter().flat_map(Update::prs).collect();
        let tuning = split::prs_to_learn_from(project)?;
        let later = self.later_prs.iter();
        let later = later.filter(|pr| learned_from.contains(&pr.number));
        let numbers: Vec<u64> = tuning.iter().chain(later).map(|pr| pr.number).collect();
        let max_bytes = project.config().optimizer.max_rule_bytes.get();
        Ok(distill::weightiest(&found, &numbers, max_bytes))
    }
}

/// Ends the experiment at its last PR, so that the next `run` does not pay for reviews of the newer ones.
pub fn pin_the_end(project: &Project) -> Result<()> {
    if project.config().split.test_until.is_none()
        && let Some(mut pin) = Pin::load(&project.files.path(layout::PIN))?
        && pin.test_until.is_none()
        && let Some(newer) = project.newer_prs()?
    {
        pin.test_until = Some(newer.after);
        project.pin(pin)?;
    }
    Ok(())
}
