//! Stage 5 for `lore`: keeps the past comments as precedents, and distils a few rules from them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{past_threads, split};
use crate::error::Result;
use crate::model::metadata::{Reason, entries};
use crate::model::precedent::Precedent;
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::{Rule, RuleSet};
use crate::model::slot::Scope;
use crate::model::spend::Provenance;
use crate::recipe::distill::{Distill, Pool};
use crate::stage::{Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// How many comments one call folds in.
pub const BATCH_SIZE: usize = 200;

#[derive(Serialize)]
struct Batch<'a> {
    batch_number: usize,
    comment_count: usize,
    #[serde(flatten)]
    pool: &'a Pool,
    #[serde(flatten)]
    provenance: Provenance,
}

pub async fn derive(project: &Project<'_>) -> Result<(), Halt> {
    let rule_set = RuleSetName::lore();
    let unit = Unit::consolidation(&rule_set);
    if project.keeps(&unit)? {
        return Ok(());
    }
    let scope = Scope::within(Role::Consolidate, rule_set.name());
    let prs = split::prs_to_learn_from(project)?;
    let mut output = Output::default();
    let mut tally = Tally::default();
    // Rules are never learned from only some of the PRs.
    let threads = if prs.iter().any(|pr| pr.failure.is_some()) {
        tally.fail(scope.slot(project.name, ""), Reason::InputFailed);
        Vec::new()
    } else {
        past_threads::from_prs(project, &prs)?
    };

    let mut pool = Pool::default();
    let mut batches_done = 0;
    for (batch, number) in threads.chunks(BATCH_SIZE).zip(1..) {
        let item = format!("batch_{number:02}");
        let question = Distill::new(project.name, &pool, batch);
        let answered = project.asker.ask(&scope, &item, &question).await?;
        let Ok((folded, provenance)) = tally.count(answered) else {
            break;
        };
        pool = folded;
        batches_done = number;
        let record = Batch {
            batch_number: number,
            comment_count: batch.len(),
            pool: &pool,
            provenance,
        };
        let folder = layout::consolidation(&rule_set);
        output.json(format!("{folder}/{item}.json"), &record);
    }

    let is_complete = tally.failures.is_empty();
    let max_bytes = project.config().optimizer.max_rule_bytes.get();
    let mut metadata = project
        .metadata("consolidation", &scope, tally)?
        .param("max_rule_bytes", max_bytes)
        .with(entries::SOURCE_PRS, prs.len())
        .output("batches_processed", batches_done);
    if is_complete {
        let numbers: Vec<u64> = prs.iter().map(|pr| pr.number).collect();
        let rules = weightiest(&pool.rules, &numbers, max_bytes);
        let precedents: Vec<&Precedent> = threads.iter().map(|thread| &thread.precedent).collect();
        output.json(layout::snapshot(&rule_set, "json"), &rules);
        output.text(layout::snapshot(&rule_set, "md"), rules.markdown());
        output.json(layout::PRECEDENTS, &precedents);
        metadata = metadata
            .with(entries::CONSOLIDATED_RULES, rules.rules().len())
            .output("rules_found", pool.rules.rules().len())
            .output("precedents", precedents.len());
    }
    project.finish(unit, output, &metadata);
    Ok(())
}

/// All the rules that were found, as the last batch left them. `None` if there was no batch.
pub(super) fn stored_pool(project: &Project) -> Result<Option<Pool>> {
    let folder = layout::consolidation(&RuleSetName::lore());
    let mut batches = Vec::from_iter(project.files.list(&folder)?);
    batches.retain(|path| path.starts_with(&format!("{folder}/batch_")) && path.ends_with(".json"));
    // Batch 100 comes after batch 99.
    match batches.iter().max_by_key(|path| (path.len(), *path)) {
        Some(last) => project.files.json(last),
        None => Ok(None),
    }
}

/// The rules of the greatest weight whose list fits into `max_bytes`. Each PR behind a rule adds its place in `prs`,
/// which are oldest first, so a habit counts for more the more often and the more lately it was seen.
pub(super) fn weightiest(found: &RuleSet, prs: &[u64], max_bytes: usize) -> RuleSet {
    let places: BTreeMap<u64, usize> = prs.iter().copied().zip(1..).collect();
    let weight = |rule: &Rule| -> usize {
        let sources = rule.source_prs.iter();
        sources.filter_map(|pr| places.get(pr)).sum()
    };
    let mut by_weight = found.rules().to_vec();
    by_weight.sort_by_key(|rule| Reverse(weight(rule)));
    let mut kept = RuleSet::default();
    for count in 1..=by_weight.len() {
        let larger = RuleSet::new(by_weight[..count].iter().cloned());
        if larger.markdown().len() > max_bytes {
            break;
        }
        kept = larger;
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_budget_goes_to_what_was_asked_for_most_often_and_most_lately() {
        let rule = |text: &str, prs: &[u64]| Rule {
            dimension: "Code Style",
            text: text.to_owned(),
            source_prs: prs.iter().copied().collect(),
            ..Rule::default()
        };
        let found = RuleSet::new([
            rule("Old.", &[40]),
            rule("New.", &[10]),
            rule("Often.", &[40, 30, 20]),
        ]);
        let prs = [40, 30, 20, 10];
        let kept = |max_bytes| weightiest(&found, &prs, max_bytes).markdown();
        let two = "- **Code Style**\n  - Often.\n  - New.";
        assert_eq!(kept(two.len()), two);
        assert_eq!(kept(two.len() - 1), "- **Code Style**\n  - Often.");
        assert_eq!(kept(1), "(none)");
    }
}
