//! What a reader must know to weigh the figures.

use super::document::Document;
use crate::error::counted;
use crate::model::case::AuthorKind;
use crate::model::estimate::ROUGH_BELOW;
use crate::model::evaluation::ByName;
use crate::model::results::Results;

pub fn of(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    if results
        .scores()
        .any(|(_, scores)| scores.n_prs < ROUGH_BELOW)
    {
        notes.push(format!(
            "intervals resample whole PRs, and are rough where there are fewer than {ROUGH_BELOW}"
        ));
    }
    let raters = results
        .judge_check
        .iter()
        .flat_map(|check| check.rater.iter().chain(&check.model_labelled));
    notes.extend(raters.map(super::validation::summary));
    for (project, metrics) in &results.projects {
        if !metrics.adopted.is_empty() {
            notes.push(format!(
                "{project}: adopted from elsewhere: {}",
                metrics.adopted.join(", ")
            ));
        }
        notes.extend(exclusions(project, &metrics.excluded));
        if !metrics.is_benchmark
            && let Some(unchecked @ 1..) = metrics
                .scores
                .reachable_recall
                .values()
                .map(|reachable| reachable.n_unchecked)
                .max()
        {
            notes.push(format!(
                "{project}: {unchecked} of the comments count as reachable only because their diff is not at hand"
            ));
        }
        for (condition, cases) in &metrics.cut_cases {
            let (count, first) = (counted(cases.len(), "case"), &cases[0]);
            notes.push(format!(
                "{project}: the files of {condition} were cut to fit in {count}, from {first} on; each case's context.json says how"
            ));
        }
        let by_bots = metrics
            .scores
            .recall_by_author_kind
            .values()
            .filter_map(|by| by.get(&AuthorKind::Bot));
        if let Some(bots) = by_bots.map(|recall| recall.total).max() {
            notes.push(format!(
                "{project}: warning: bots wrote {}, so recall partly measures agreement with another tool",
                counted(bots, "reference comment")
            ));
        }
        notes.extend(
            super::rules::same_sources(&metrics.rules).map(|note| format!("{project}: {note}")),
        );
    }
    notes
}

/// A line for each PR in a project's `exclude`.
pub fn exclusions(project: &str, reasons: &ByName<String>) -> Vec<String> {
    let line = |(key, reason): (&String, &String)| {
        let kind = if key.parse::<u64>().is_ok() {
            "PR "
        } else {
            ""
        };
        format!("{project}: {kind}{key} is excluded: {reason}")
    };
    reasons.iter().map(line).collect()
}

pub fn sections(document: &mut Document, results: &Results) {
    let notes = of(results);
    if !notes.is_empty() {
        document.heading("Notes");
        document.list(notes);
    }
    let failures: Vec<_> = results
        .projects
        .values()
        .flat_map(|metrics| &metrics.failures)
        .collect();
    if !failures.is_empty() {
        let has_scorecard = results.scorecards().next().is_some();
        document.heading(if has_scorecard {
            "Failed"
        } else {
            "Failed, and in no score above"
        });
        document.list(failures);
        if has_scorecard {
            document
                .paragraph("These are in no figure, except that among the scores a failed review is a missing case.");
        }
    }
}
