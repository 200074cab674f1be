//! What a reader must know to weigh the figures.

use super::document::Document;
use super::{bots, rules, validation};
use crate::error::counted;
use crate::model::case::AuthorKind;
use crate::model::estimate::ROUGH_BELOW;
use crate::model::evaluation::{ByName, Metrics};
use crate::model::results::Results;

/// For an output that lists no disclosures, these notes stand in for the two kinds that the results hold.
pub(super) fn all(results: &Results) -> Vec<String> {
    let mut notes = besides_disclosures(results);
    for (project, metrics) in &results.projects {
        if !metrics.adopted.is_empty() {
            notes.push(format!(
                "{project}: adopted from elsewhere: {}",
                metrics.adopted.join(", ")
            ));
        }
        notes.extend(exclusions(project, &metrics.excluded));
    }
    notes
}

/// Stored files hold some of the notes, and `verify` compares them, so that wording cannot change.
#[derive(Clone, Copy)]
enum Wording {
    Stored,
    Plain,
}

pub(super) fn besides_disclosures(results: &Results) -> Vec<String> {
    worded(results, Wording::Stored)
}

/// The same notes, for a reader who knows none of our terms.
pub(super) fn in_plain_words(results: &Results) -> Vec<String> {
    worded(results, Wording::Plain)
}

fn worded(results: &Results, wording: Wording) -> Vec<String> {
    let mut notes = Vec::new();
    if results
        .scores()
        .any(|(_, scores)| scores.n_prs < ROUGH_BELOW)
    {
        notes.push(match wording {
            Wording::Stored => format!(
                "intervals resample whole PRs, and are rough where there are fewer than {ROUGH_BELOW}"
            ),
            Wording::Plain => format!(
                "some figures rest on fewer than {ROUGH_BELOW} PRs, so even their margins of error are rough"
            ),
        });
    }
    let mut projects = results.projects.values();
    if let Some(budget) = results.budget()
        && projects.any(|metrics| metrics.scorecard.is_some() || !metrics.triage.is_empty())
    {
        notes.push(match wording {
            Wording::Stored => {
                "a scorecard and triage cover all of a review's comments, whatever the budget"
                    .to_owned()
            }
            Wording::Plain => format!(
                "where a review is scored as a whole, or its unmatched comments are sorted, all of it counts, and not \
                 only its first {budget}"
            ),
        });
    }
    if let Some(check) = &results.judge_check {
        notes.extend(check.rater.as_ref().map(validation::summary));
        notes.extend(check.model_labelled.as_ref().map(validation::summary));
    }
    for (project, metrics) in &results.projects {
        notes.extend(project_notes(project, metrics, wording));
    }
    notes
}

fn project_notes(project: &str, metrics: &Metrics, wording: Wording) -> Vec<String> {
    let scores = &metrics.scores;
    let mut notes = Vec::new();
    let unchecked = scores
        .reachable_recall
        .values()
        .map(|reachable| reachable.n_unchecked)
        .max()
        .unwrap_or(0);
    if unchecked > 0 && !metrics.is_benchmark {
        notes.push(match wording {
            Wording::Stored => format!(
                "{project}: {unchecked} of the comments count as reachable only because their diff is not at hand"
            ),
            Wording::Plain => format!(
                "{project}: the diff is missing for {}, so they are taken to be on a changed file",
                counted(unchecked, "reference comment")
            ),
        });
    }
    for (condition, cases) in &metrics.cut_cases {
        let count = counted(cases.len(), "case");
        let first = &cases[0];
        notes.push(format!(
            "{project}: the files of {condition} were cut to fit in {count}, from {first} on; \
             each case's context.json says how"
        ));
    }
    for (condition, counts) in &metrics.out_of_scope {
        notes.push(format!("{project}: {condition}: {counts}"));
    }
    let bot_recalls = scores
        .recall_by_author_kind
        .values()
        .filter_map(|by_kind| by_kind.get(&AuthorKind::Bot));
    if let Some(bot_comments) = bot_recalls.map(|recall| recall.total).max() {
        notes.push(format!(
            "{project}: warning: bots wrote {}, so recall partly measures agreement with another tool",
            counted(bot_comments, "reference comment")
        ));
    }
    for (condition, coverage) in &metrics.bots {
        for note in bots::coverage_notes(condition, coverage) {
            notes.push(format!("{project}: {note}"));
        }
    }
    for warning in &metrics.script_warnings {
        notes.push(format!("{project}: warning: {warning}"));
    }
    for note in rules::same_sources(&metrics.rules) {
        notes.push(format!("{project}: {note}"));
    }
    notes
}

/// A line for each PR in a project's `exclude`.
pub fn exclusions(project: &str, reasons: &ByName<String>) -> Vec<String> {
    reasons
        .iter()
        .map(|(key, reason)| format!("{}: {reason}", is_excluded(project, key)))
        .collect()
}

/// `widgets: PR 12 is excluded`. Among imported cases, the key can also be a case's id.
pub fn is_excluded(project: &str, key: &str) -> String {
    if key.parse::<u64>().is_ok() {
        format!("{project}: PR {key} is excluded")
    } else {
        format!("{project}: {key} is excluded")
    }
}

/// The notes, and then the failures.
pub(super) fn sections(document: &mut Document, results: &Results, notes: Vec<String>) {
    if !notes.is_empty() {
        document.heading("Notes");
        document.list(notes);
    }
    let failures: Vec<_> = results
        .projects
        .values()
        .flat_map(|metrics| &metrics.failures)
        .collect();
    if failures.is_empty() {
        return;
    }
    if results.scorecards().next().is_some() {
        document.heading("Failed");
        document.list(failures);
        document.paragraph("These are in no figure, except that among the scores a failed review is a missing case.");
    } else {
        document.heading("Failed, and in no score above");
        document.list(failures);
    }
}
