//! The case explorer's data, as `data.d.ts` describes it: one index, and each case's detail apart, so that the
//! page parses only the cases that are opened.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::markdown;
use crate::model::case::{AuthorKind, Case, Severity};
use crate::model::condition::set_up_and_trial;
use crate::model::diff::Diff;
use crate::model::evaluation::{Metrics, Scores};
use crate::model::judge;
use crate::model::miss_reason::MissReason;
use crate::model::report::{ReasonsByJudge, Report, ReportedCase, Unjudged};
use crate::model::results::POOLED;
use crate::model::review::Review;
use crate::model::triage::SortedComment;
use crate::model::verdict::Judgment;
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::tables::misses;

/// JSON that cannot end the `<script>` that holds it, nor open a comment there.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

pub fn index(report: &Report) -> String {
    let results = &report.results;
    let pooled = &results.pooled;
    let mut projects = Vec::new();
    for (name, metrics) in &results.projects {
        let mut judges: Vec<&str> = metrics.leaderboards.keys().map(String::as_str).collect();
        if judges.is_empty() {
            judges.push(judge::USUAL);
        }
        projects.push(json!({
            "name": name,
            "isBenchmark": metrics.is_benchmark,
            "unmatchedName": unmatched_name(metrics),
            "conditions": metrics.scores.conditions,
            "baseline": metrics.scores.baseline,
            "baselines": baselines(&metrics.scores),
            "judges": judges,
            "aiSeverities": ai_severities(report, name),
        }));
    }
    embedded(&json!({
        "pool": {"name": POOLED, "conditions": pooled.conditions, "baseline": pooled.baseline, "baselines": baselines(pooled)},
        "budget": results.budget(),
        "projects": projects,
        "isLowNeutral": ProjectLeaderboard::all(results).any(|leaderboard| leaderboard.is_low_neutral()),
        "reasons": miss_reasons(MissReason::ALL.into_iter()),
        "cases": report.cases.iter().map(|reported| index_entry(report, reported)).collect::<Value>(),
    }))
}

/// The severities that the project's AI comments have. The page cannot tell without opening every case.
fn ai_severities<'a>(report: &'a Report, project: &'a str) -> BTreeSet<&'a str> {
    let mut severities = BTreeSet::new();
    for reported in report.cases_of(project) {
        for (review, _) in reported.judged.iter().flatten().flatten() {
            let comments = review.comments();
            severities.extend(comments.filter_map(|(_, comment)| comment.importance.as_deref()));
        }
    }
    severities
}

/// Pairs of a condition and what it is compared with.
fn baselines(scores: &Scores) -> Value {
    let comparisons = scores.comparisons.values();
    comparisons
        .map(|comparison| json!([comparison.condition, comparison.baseline]))
        .collect()
}

/// What an AI comment that matched nothing is called. Only a full list of golden comments shows it to be wrong.
fn unmatched_name(metrics: &Metrics) -> &'static str {
    let mut leaderboards = metrics.leaderboards.values();
    if metrics.is_benchmark && !leaderboards.any(|board| board.scoring.is_partial()) {
        "false positive"
    } else {
        "unmatched"
    }
}

/// The options of the filters. A filter that would have nothing to choose between has none.
pub fn choices(report: &Report) -> Value {
    let projects = &report.results.projects;
    let mut conditions = IndexSet::new();
    let mut judges = IndexSet::new();
    for metrics in projects.values() {
        conditions.extend(&metrics.scores.conditions);
        judges.extend(metrics.leaderboards.keys());
    }
    if projects
        .values()
        .all(|metrics| metrics.leaderboards.len() <= 1)
    {
        judges.clear();
    }
    let mut categories = BTreeSet::new();
    let mut severities = BTreeSet::new();
    let mut case_labels = BTreeSet::new();
    for reported in &report.cases {
        case_labels.extend(labels(&reported.case));
        for reference in &reported.case.references {
            categories.insert(&reference.category);
            severities.extend(reference.severity);
        }
    }
    json!({
        "pool": (!report.results.pooled.conditions.is_empty()).then_some(POOLED),
        "set_ups": conditions.iter().map(|name| set_up_and_trial(name).0).collect::<IndexSet<_>>(),
        "conditions": conditions,
        "judges": judges,
        "categories": categories,
        "severities": severities.into_iter().map(severity_name).collect::<Value>(),
        "labels": case_labels,
        "reasons": miss_reasons(MissReason::possible(report.results.budget())),
    })
}

fn miss_reasons(reasons: impl Iterator<Item = MissReason>) -> Value {
    let described =
        |reason: MissReason| json!({"name": reason.name(), "label": misses::label(reason)});
    reasons.map(described).collect()
}

/// One string for each judge, with one sign for each condition: the reason's place among all reasons, or `-`.
fn reason_digits(reasons: &ReasonsByJudge) -> Vec<String> {
    let digit = |reason: &Option<MissReason>| {
        let place = MissReason::ALL.iter().position(|it| Some(*it) == *reason);
        place.map_or("-".to_owned(), |place| place.to_string())
    };
    reasons
        .iter()
        .map(|by_condition| by_condition.iter().map(digit).collect())
        .collect()
}

fn severity_name(severity: Severity) -> String {
    format!("{severity:?}").to_lowercase()
}

fn labels(case: &Case) -> impl Iterator<Item = String> {
    case.labels()
        .iter()
        .flat_map(|(facet, values)| values.iter().map(move |value| format!("{facet}: {value}")))
}

/// One string for each judge, with one letter for each condition. The letter says what became of the case, or of
/// the reference comment with this index.
fn letters(reported: &ReportedCase, reference: Option<usize>) -> Vec<String> {
    let letter = |judged: &Result<(Review, Judgment), Unjudged>| match (judged, reference) {
        (Err(Unjudged::NotRun), _) => 'n',
        (Err(Unjudged::Failed(_)), _) => 'f',
        (Ok((review, _)), _) if review.comments().next().is_none() => 's',
        (Ok(_), None) => 'j',
        (Ok((_, judgment)), Some(index)) if judgment.verdicts[index].is_match() => 'c',
        (Ok(_), Some(_)) => 'm',
    };
    reported
        .judged
        .iter()
        .map(|by_condition| by_condition.iter().map(letter).collect())
        .collect()
}

fn index_entry(report: &Report, reported: &ReportedCase) -> Value {
    let references = reported
        .case
        .references
        .iter()
        .enumerate()
        .map(|(index, reference)| {
            json!({
                "body": markdown::tree(&reference.body),
                "author": reference.author,
                "isByBot": reference.author_kind == AuthorKind::Bot,
                "isPromoted": reference.author_kind == AuthorKind::Promoted,
                "category": reference.category,
                "path": reference.file_path,
                "line": reference.line_number,
                "severity": reference.severity.map(severity_name),
                "outcomes": letters(reported, Some(index)),
                "reasons": reason_digits(&reported.misses[index]),
            })
        });
    json!({
        "project": reported.project,
        "id": reported.case.id,
        "title": reported.case.title,
        "url": report.case_url(reported).and_then(markdown::web_address),
        "labels": labels(&reported.case).collect::<Value>(),
        "states": letters(reported, None),
        "references": references.collect::<Value>(),
    })
}

pub fn detail(reported: &ReportedCase) -> String {
    let diff = reported.diff.as_deref().map(Diff::parse);
    let mut reviews = Vec::new();
    for (judge, by_condition) in reported.judged.iter().enumerate() {
        let mut shown = Vec::new();
        for (judged, sorted) in by_condition.iter().zip(&reported.triage) {
            // Triage goes by the first judge, and another may have been given other comments.
            let sorted: &[SortedComment] = if judge == 0 { sorted } else { &[] };
            shown.push(match judged {
                Ok((review, judgment)) => judged_review(review, judgment, sorted),
                Err(Unjudged::NotRun) => json!({"failure": null}),
                Err(Unjudged::Failed(failure)) => json!({"failure": failure.to_string()}),
            });
        }
        reviews.push(shown);
    }
    embedded(&json!({
        "diff": diff.as_ref().map(|diff| json!({"files": diff.files(), "hunks": diff.hunks()})),
        "reviews": reviews,
    }))
}

fn judged_review(review: &Review, judgment: &Judgment, sorted: &[SortedComment]) -> Value {
    let matched = judgment.matched();
    let comments = review.comments().map(|(index, comment)| {
        let matching = judgment
            .verdicts
            .iter()
            .filter(|verdict| verdict.matched().contains(&index));
        let matches: Vec<usize> = matching
            .map(|verdict| verdict.human_comment_index)
            .collect();
        let triage = sorted
            .iter()
            .find(|sorted| sorted.index == index)
            .map(|sorted| json!({"kind": sorted.kind.to_string(), "reasoning": markdown::tree(&sorted.reasoning)}));
        json!({
            "index": index,
            "body": markdown::tree(&comment.comment),
            "path": comment.file_path,
            "line": comment.line_number,
            "severity": comment.importance,
            "isMatched": matched.contains(&index),
            "basedOn": comment.based_on,
            "isBeyondBudget": judgment.beyond_budget.contains(&index),
            "matches": matches,
            "triage": triage,
        })
    });
    json!({
        "comments": comments.collect::<Value>(),
        "reasonings": judgment.verdicts.iter().map(|verdict| markdown::tree(&verdict.reasoning)).collect::<Value>(),
        "reviewKey": review.provenance.envelope,
        "judgeKey": judgment.provenance.envelope,
    })
}
