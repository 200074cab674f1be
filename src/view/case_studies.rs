//! The case studies, as counts and then as comments to read.

use super::document::Document;
use super::figures::share;
use crate::model::case::place;
use crate::model::case_studies::{
    Bucket, CommentKey, LostComments, RecallVsSimilarity, SameLineAudit, Thresholds,
};
use crate::model::rules::one_line;
use crate::prompt;

/// How many comments of a bucket are quoted. The file has them all.
const MOST_QUOTED: usize = 5;
const MOST_CHARACTERS: usize = 300;

pub fn recall_vs_similarity(document: &mut Document, study: &RecallVsSimilarity) {
    let Thresholds {
        low_rouge,
        high_rouge,
    } = study.thresholds;
    let meanings = [
        (
            Bucket::A,
            format!("A: caught, ROUGE-L under {low_rouge:.2}"),
        ),
        (
            Bucket::B,
            format!("B: missed, ROUGE-L over {high_rouge:.2}"),
        ),
        (Bucket::C, "C: other caught".to_owned()),
        (Bucket::D, "D: other missed".to_owned()),
    ];
    let mut header = vec!["Bucket"];
    header.extend(study.conditions.iter().map(String::as_str));
    let mut rows = Vec::new();
    for (bucket, meaning) in &meanings {
        let mut row = vec![meaning.clone()];
        row.extend(
            study
                .buckets
                .values()
                .map(|buckets| buckets[bucket].len().to_string()),
        );
        rows.push(row);
    }
    document.section(
        &format!("{}: the judge against text similarity", study.project),
        &header,
        1,
        rows,
    );
    // Only in A and B do the judge and text similarity disagree, so only those are quoted.
    for (condition, buckets) in &study.buckets {
        for (bucket, meaning) in &meanings[..2] {
            let records = &buckets[bucket];
            if records.is_empty() {
                continue;
            }
            let mut title = format!("{condition}, {meaning}");
            if records.len() > MOST_QUOTED {
                title += &format!(" (the first {MOST_QUOTED} of {})", records.len());
            }
            document.paragraph(title);
            document.list(records.iter().take(MOST_QUOTED).map(|record| {
                let ai = if *bucket == Bucket::A {
                    &record.matched_ai
                } else {
                    &record.top_rouge.comment
                };
                let texts = [
                    ("reference", &record.human_text),
                    ("AI", &ai.ai_text),
                    ("judge", &record.judge_reasoning),
                ];
                entry(
                    &record.key,
                    &format!(", ROUGE-L {:.2}", record.top_rouge.score),
                    texts,
                )
            }));
        }
    }
}

pub fn lost_comments(
    document: &mut Document,
    study: &LostComments,
    caught_by: &str,
    missed_by: &str,
) {
    document.heading(format_args!(
        "{}: caught by {caught_by} and missed by {missed_by}",
        study.project
    ));
    document.paragraph(format!(
        "Lost: {} of the {} judged under both.",
        study.n_lost, study.n_paired
    ));
    document.list(study.lost_cases.iter().map(|lost| {
        let judge = format!("judge on {missed_by}");
        let texts = [
            ("reference", &lost.human_text),
            (caught_by, &lost.sides[caught_by].matched_ai.ai_text),
            (&judge, &lost.sides[missed_by].judge_reasoning),
        ];
        entry(&lost.key, &format!(", {}", lost.category), texts)
    }));
}

pub(super) fn same_line(document: &mut Document, audit: &SameLineAudit) {
    let rows = audit.by_condition.iter().map(|(name, misses)| {
        vec![
            name.clone(),
            share(
                misses.counts.n_same_line_candidates,
                misses.counts.n_no_match,
            ),
        ]
    });
    let heading = format!(
        "{}: misses with an AI comment on the same line",
        audit.project
    );
    document.section(&heading, &["Condition", "Of the misses"], 1, rows);
    let mut entries = Vec::new();
    for (condition, misses) in &audit.by_condition {
        for candidate in &misses.candidates {
            let mut texts = vec![("reference", &candidate.human_text)];
            for comment in &candidate.same_line_ai_comments {
                texts.push(("AI", &comment.ai_comment));
            }
            texts.push(("judge", &candidate.judge_reasoning));
            entries.push(entry(&candidate.key, &format!(", {condition}"), texts));
        }
    }
    document.list(entries);
}

fn entry<'a>(
    key: &CommentKey,
    note: &str,
    texts: impl IntoIterator<Item = (&'a str, &'a String)>,
) -> String {
    let place = place(key.human_file.as_deref(), key.human_line);
    let texts: String = texts
        .into_iter()
        .map(|(who, text)| format!("\n  - {who}: {}", abridged(text)))
        .collect();
    format!(
        "{} comment {} at {place}{note}{texts}",
        key.case, key.human_comment_index
    )
}

fn abridged(text: &str) -> String {
    let line = one_line(text);
    let (start, is_cut) = prompt::cut(&line, MOST_CHARACTERS);
    format!("{start}{}", if is_cut { "..." } else { "" })
}
