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
    let header: Vec<&str> = ["Bucket"]
        .into_iter()
        .chain(study.conditions.iter().map(String::as_str))
        .collect();
    let rows = meanings.iter().map(|(bucket, meaning)| {
        let counts = study
            .buckets
            .values()
            .map(|buckets| buckets[bucket].len().to_string());
        [meaning.clone()].into_iter().chain(counts).collect()
    });
    document.section(
        &format!("{}: the judge against text similarity", study.project),
        &header,
        1,
        rows,
    );
    for (condition, buckets) in &study.buckets {
        for (bucket, meaning) in meanings[..2]
            .iter()
            .filter(|(bucket, _)| !buckets[bucket].is_empty())
        {
            let all = &buckets[bucket];
            let part = format!(" (the first {MOST_QUOTED} of {})", all.len());
            document.paragraph(format!(
                "{condition}, {meaning}{}",
                if all.len() > MOST_QUOTED { &part } else { "" }
            ));
            document.list(all.iter().take(MOST_QUOTED).map(|record| {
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

pub fn lost_comments(document: &mut Document, study: &LostComments, a: &str, b: &str) {
    document.heading(format_args!(
        "{}: caught by {a} and missed by {b}",
        study.project
    ));
    document.paragraph(format!(
        "Lost: {} of the {} judged under both.",
        study.n_lost, study.n_paired
    ));
    document.list(study.lost_cases.iter().map(|lost| {
        let why = format!("judge on {b}");
        let texts = [
            ("reference", &lost.human_text),
            (a, &lost.sides[a].matched_ai.ai_text),
            (&why, &lost.sides[b].judge_reasoning),
        ];
        entry(&lost.key, &format!(", {}", lost.category), texts)
    }));
}

pub(super) fn same_line(document: &mut Document, audit: &SameLineAudit) {
    let rows = audit.by_condition.iter().map(|(name, it)| {
        vec![
            name.clone(),
            share(it.counts.n_same_line_candidates, it.counts.n_no_match),
        ]
    });
    let heading = format!(
        "{}: misses with an AI comment on the same line",
        audit.project
    );
    document.section(&heading, &["Condition", "Of the misses"], 1, rows);
    document.list(
        audit
            .by_condition
            .iter()
            .flat_map(|(condition, same_line)| {
                same_line.candidates.iter().map(move |it| {
                    let ai = it
                        .same_line_ai_comments
                        .iter()
                        .map(|comment| ("AI", &comment.ai_comment));
                    let texts = [("reference", &it.human_text)]
                        .into_iter()
                        .chain(ai)
                        .chain([("judge", &it.judge_reasoning)]);
                    entry(&it.key, &format!(", {condition}"), texts)
                })
            }),
    );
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
