//! The case explorer's data, as `data.d.ts` describes it: one index, and each case's detail apart, so that the
//! page parses only the cases that are opened.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::model::case::{AuthorKind, Case};
use crate::model::diff::Diff;
use crate::model::judge;
use crate::model::report::{Report, ReportedCase, Unjudged};
use crate::model::results::POOLED;
use crate::model::review::Review;
use crate::model::verdict::Judgment;
use crate::view::paper::Board;

/// JSON that cannot end the `<script>` that holds it, nor open a comment there.
fn embedded(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

pub fn index(report: &Report) -> String {
    let (results, pooled) = (&report.results, &report.results.pooled);
    let projects = results.projects.iter().map(|(name, it)| {
        let judges: Vec<&str> = it.leaderboards.keys().map(String::as_str).collect();
        json!({
            "name": name,
            "isBenchmark": it.is_benchmark,
            "conditions": it.scores.conditions,
            "baseline": it.scores.baseline,
            "judges": if judges.is_empty() { vec![judge::USUAL] } else { judges },
        })
    });
    embedded(&json!({
        "pool": {"name": POOLED, "conditions": pooled.conditions, "baseline": pooled.baseline},
        "projects": projects.collect::<Value>(),
        "isLowNeutral": Board::all(results).any(|it| it.is_low_neutral()),
        "cases": report.cases.iter().map(entry).collect::<Value>(),
    }))
}

/// The options of the filters. One with nothing to choose is empty.
pub fn choices(report: &Report) -> Value {
    let projects = report.results.projects.values();
    let references = report.cases.iter().flat_map(|it| &it.case.references);
    let has_judges = projects.clone().any(|it| it.leaderboards.len() > 1);
    let judges = projects
        .clone()
        .flat_map(|it| it.leaderboards.keys())
        .filter(|_| has_judges);
    let severities: BTreeSet<_> = references.clone().filter_map(|it| it.severity).collect();
    json!({
        "pool": report.results.histories().next().map(|_| POOLED),
        "conditions": projects.flat_map(|it| &it.scores.conditions).collect::<IndexSet<_>>(),
        "judges": judges.collect::<IndexSet<_>>(),
        "categories": references.map(|it| &it.category).collect::<BTreeSet<_>>(),
        "severities": severities.iter().map(|it| format!("{it:?}").to_lowercase()).collect::<Value>(),
        "labels": report.cases.iter().flat_map(|it| labels(&it.case)).collect::<BTreeSet<_>>(),
    })
}

fn labels(case: &Case) -> impl Iterator<Item = String> {
    case.labels
        .iter()
        .flat_map(|(facet, values)| values.iter().map(move |value| format!("{facet}: {value}")))
}

/// By judge, a letter for each condition: for the case, or for one of its reference comments.
fn letters(it: &ReportedCase, reference: Option<usize>) -> Vec<String> {
    let letter = |judged: &Result<(Review, Judgment), Unjudged>| match (judged, reference) {
        (Err(Unjudged::NotRun), _) => 'n',
        (Err(Unjudged::Failed(_)), _) => 'f',
        (Ok((review, _)), _) if review.comments().next().is_none() => 's',
        (Ok(_), None) => 'j',
        (Ok((_, judgment)), Some(at)) if judgment.verdicts[at].is_match() => 'c',
        (Ok(_), Some(_)) => 'm',
    };
    it.judged
        .iter()
        .map(|all| all.iter().map(letter).collect())
        .collect()
}

fn entry(it: &ReportedCase) -> Value {
    let references = it.case.references.iter().enumerate().map(|(at, reference)| {
        json!({
            "body": reference.body,
            "author": reference.author,
            "isByBot": reference.author_kind == AuthorKind::Bot,
            "category": reference.category,
            "path": reference.file_path,
            "line": reference.line_number,
            "severity": reference.severity.map(|severity| format!("{severity:?}").to_lowercase()),
            "outcomes": letters(it, Some(at)),
        })
    });
    json!({
        "project": it.project,
        "id": it.case.id,
        "title": it.case.title,
        "labels": labels(&it.case).collect::<Value>(),
        "states": letters(it, None),
        "references": references.collect::<Value>(),
    })
}

pub fn detail(it: &ReportedCase) -> String {
    let diff = it.diff.as_deref().map(Diff::parse);
    let review = |judged: &Result<(Review, Judgment), Unjudged>| match judged {
        Ok((review, judgment)) => judged_review(review, judgment),
        Err(Unjudged::NotRun) => json!({"failure": null}),
        Err(Unjudged::Failed(failure)) => json!({"failure": failure.to_string()}),
    };
    let reviews = it
        .judged
        .iter()
        .map(|all| all.iter().map(review).collect::<Value>());
    embedded(&json!({
        "diff": diff.as_ref().map(|diff| json!({"files": diff.files(), "hunks": diff.hunks()})),
        "reviews": reviews.collect::<Value>(),
    }))
}

fn judged_review(review: &Review, judgment: &Judgment) -> Value {
    let matched = judgment.matched();
    let comments = review.comments().map(|(index, it)| {
        let matching = judgment
            .verdicts
            .iter()
            .filter(|verdict| verdict.matched().contains(&index));
        let matches: Vec<usize> = matching
            .map(|verdict| verdict.human_comment_index)
            .collect();
        json!({
            "index": index,
            "body": it.comment,
            "path": it.file_path,
            "line": it.line_number,
            "severity": it.importance,
            "isMatched": matched.contains(&index),
            "matches": matches,
        })
    });
    json!({
        "comments": comments.collect::<Value>(),
        "reasonings": judgment.verdicts.iter().map(|verdict| verdict.reasoning.as_str()).collect::<Value>(),
        "reviewKey": review.provenance.envelope,
        "judgeKey": judgment.provenance.envelope,
    })
}
