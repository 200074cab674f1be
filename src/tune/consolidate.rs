//! Stage 5, second half: folds the candidates, oldest first and a batch at a time, into a rule set.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::split;
use crate::error::{Error, Result, counted};
use crate::model::metadata::{Metadata, Reason, entries};
use crate::model::pull_request::pr_name;
use crate::model::role::Role;
use crate::model::rule_set_name::{RuleSetName, Volume};
use crate::model::rules::{RuleEntry, RuleSet};
use crate::model::slot::Scope;
use crate::model::spend::Provenance;
use crate::model::time::Moment;
use crate::recipe::consolidate::{CandidateBatch, Consolidate, Folded};
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

#[derive(Deserialize)]
struct Extraction {
    pr_number: u64,
    source_mr_date: Option<Moment>,
    candidates: Vec<RuleEntry>,
    /// How the original artifact stores a failure.
    #[serde(default)]
    parse_error: bool,
}

#[derive(Serialize)]
struct Batch<'a> {
    batch_number: usize,
    mr_count: usize,
    candidate_count: usize,
    batch_date_range: Option<String>,
    source_prs: Vec<u64>,
    sources_inferred: bool,
    rules_before: &'a RuleSet,
    rules_after: &'a RuleSet,
    #[serde(flatten)]
    provenance: Provenance,
}

pub async fn derive(project: &Project<'_>, rule_set: &RuleSetName) -> Result<(), Halt> {
    if rule_set.is_lore() {
        return super::distill::derive(project).await;
    }
    let mut unit = Unit::consolidation(rule_set);
    if project.keeps(&unit)? {
        return Ok(());
    }
    let Some(volume) = rule_set.volume() else {
        return Ok(());
    };
    // Only the pass over all PRs keeps intermediate snapshots.
    let is_full_pass = full_pass(&project.config().snapshots()) == *rule_set;
    if is_full_pass {
        unit.paths.push(layout::FULL_PASS.to_owned());
    }

    let scope = Scope::within(Role::Consolidate, rule_set.name());
    let optimizer = &project.config().optimizer;
    let mut output = Output::default();
    let mut tally = Tally::default();
    let mut rules = RuleSet::default();
    let sources = match sources(project, volume)? {
        Some(sources) => sources,
        None => {
            tally.fail(scope.slot(project.name, ""), Reason::InputFailed);
            Vec::new()
        }
    };
    let batches: Vec<&[Extraction]> = sources.chunks(optimizer.batch_size.get()).collect();
    let mut batches_done = 0;
    let mut prs_done = 0;
    for batch in &batches {
        let number = batches_done + 1;
        let answered = consolidate(project, &scope, &rules, batch, number, batches.len()).await?;
        let Ok((folded, provenance)) = tally.count(answered) else {
            break;
        };
        let record = Batch {
            batch_number: number,
            mr_count: batch.len(),
            candidate_count: batch
                .iter()
                .map(|extraction| extraction.candidates.len())
                .sum(),
            batch_date_range: dates(batch),
            source_prs: numbers(batch),
            sources_inferred: folded.sources_inferred,
            rules_before: &rules,
            rules_after: &folded.rules,
            provenance,
        };
        output.json(
            format!("{}/batch_{number:02}.json", layout::consolidation(rule_set)),
            &record,
        );
        let passes_an_interval = (prs_done + batch.len()) / optimizer.snapshot_interval
            > prs_done / optimizer.snapshot_interval;
        rules = folded.rules;
        batches_done = number;
        prs_done += batch.len();
        if is_full_pass && (passes_an_interval || number == batches.len()) {
            snapshot(
                &mut output,
                |extension| format!("{}/snapshot_{prs_done:03}.{extension}", layout::FULL_PASS),
                &rules,
            );
        }
    }

    let is_complete = tally.failures.is_empty();
    let range = match volume {
        Volume::MostRecent(count) => format!("most_recent_{count}"),
        Volume::All => "all".to_owned(),
    };
    let mut metadata = project
        .metadata("consolidation", &scope, tally)?
        .field(
            "consolidation_run",
            layout::consolidation(rule_set).rsplit('/').next(),
        )
        .param("mr_range", range)
        .param("batch_size", optimizer.batch_size)
        .with(entries::SOURCE_PRS, sources.len())
        .param("source_prs", numbers(&sources))
        .output("batches_processed", batches_done);
    if is_complete {
        snapshot(
            &mut output,
            |extension| layout::snapshot(rule_set, extension),
            &rules,
        );
        metadata = metadata
            .with(entries::CONSOLIDATED_RULES, rules.rules().len())
            .output("prompt_file", layout::snapshot(rule_set, "md"))
            .output("rules_json", layout::snapshot(rule_set, "json"));
        if matches!(volume, Volume::MostRecent(count) if count > sources.len())
            && !project.is_trial()
        {
            project.warn(format!(
                "{} is learned from {}: no more gave a candidate rule",
                rule_set.name(),
                counted(sources.len(), "PR")
            ));
        }
    }
    project.finish(unit, output, &metadata);
    Ok(())
}

/// The rule set that `--mr-range all` means. The original artifact calls it `tuned_200`.
pub fn full_pass(snapshots: &[RuleSetName]) -> RuleSetName {
    let all = RuleSetName::learned(Volume::All);
    if snapshots.contains(&all) {
        all
    } else {
        RuleSetName::learned(Volume::MostRecent(200))
    }
}

fn snapshot(output: &mut Output, path: impl Fn(&str) -> String, rules: &RuleSet) {
    output.json(path("json"), rules);
    output.text(path("md"), rules.markdown());
}

/// The extractions to learn from, oldest first. It is `None` if any failed, because rules are never
/// learned from only some of the PRs.
fn sources(project: &Project, volume: Volume) -> Result<Option<Vec<Extraction>>> {
    let files = &project.files;
    let path = layout::metadata(layout::EXTRACTION);
    let hint = format!("run `relo optimize {} --extract-only` first", project.name);
    let metadata: Metadata = files
        .json(&path)?
        .ok_or_else(|| files.missing(&path, &hint))?;
    let mut sources = Vec::new();
    for file in files.list(layout::EXTRACTION)? {
        if file != path
            && file.ends_with(".json")
            && let Some(extraction) = files.json::<Extraction>(&file)?
        {
            sources.push(extraction);
        }
    }
    if !metadata.failures.is_empty() || sources.iter().any(|extraction| extraction.parse_error) {
        return Ok(None);
    }
    let folder = files.path(layout::EXTRACTION);
    if let Some(expected) = metadata.get(entries::PR_COUNT)
        && expected > sources.len()
    {
        return Err(Error::in_file(
            &folder,
            format!("it holds {} of its {expected} extractions", sources.len()),
        )
        .hint(hint));
    }
    sources.retain(|extraction| !project.exclusions().has_pr(extraction.pr_number));
    let tuning = split::tuning_numbers(project)?;
    if let Some(stray) = sources
        .iter()
        .find(|extraction| !tuning.contains(&extraction.pr_number))
    {
        let problem = format!(
            "it holds an extraction of PR {}, which is not a tuning PR",
            stray.pr_number
        );
        return Err(Error::in_file(&folder, problem).hint(hint));
    }
    let mut seen = BTreeSet::new();
    if let Some(copy) = sources
        .iter()
        .find(|extraction| !seen.insert(extraction.pr_number))
    {
        let problem = format!("it holds two extractions of PR {}", copy.pr_number);
        return Err(Error::in_file(&folder, problem)
            .hint(format!("keep only {}.json", pr_name(copy.pr_number))));
    }
    sources.retain(|extraction| !extraction.candidates.is_empty());
    sources.sort_by_key(|extraction| {
        (
            extraction.source_mr_date.as_ref().map(Moment::instant),
            extraction.pr_number,
        )
    });
    if let Volume::MostRecent(count) = volume {
        let older = sources.drain(..sources.len().saturating_sub(count)).len();
        if older > 0 && RuleSetName::learned(volume) == full_pass(&project.config().snapshots()) {
            let older = counted(older, "older PR");
            project.warn(format!(
                "tuned_{count} leaves out {older}; the condition `tuned_all` learns from all"
            ));
        }
    }
    Ok(Some(sources))
}

async fn consolidate(
    project: &Project<'_>,
    scope: &Scope,
    rules: &RuleSet,
    batch: &[Extraction],
    number: usize,
    batch_count: usize,
) -> Result<Answered<Folded>, Halt> {
    let mut candidates = Vec::new();
    for extraction in batch {
        for candidate in &extraction.candidates {
            candidates.push((extraction.pr_number, candidate.text()));
        }
    }
    let batch = CandidateBatch {
        number,
        batch_count,
        dates: dates(batch),
        candidates,
    };
    let question = Consolidate::new(project.name, rules, batch);
    let item = format!("batch_{number:02}");
    project.asker.ask(scope, &item, &question).await
}

fn numbers(extractions: &[Extraction]) -> Vec<u64> {
    extractions
        .iter()
        .map(|extraction| extraction.pr_number)
        .collect()
}

fn dates(batch: &[Extraction]) -> Option<String> {
    let dates = batch
        .iter()
        .filter_map(|extraction| extraction.source_mr_date.as_ref())
        .map(Moment::date);
    Some(format!("{} to {}", dates.clone().min()?, dates.max()?))
}
