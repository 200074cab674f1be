//! The results of the localisation benchmark, for a terminal, as Markdown and as a page.

use super::document::Document;
use super::figures::{UNDEFINED, estimate};
use super::markup::escaped;
use crate::error::counted;
use crate::model::localization::{Outcome, Results};

const METRICS: [&str; 4] = ["K", "Hit@K", "Recall@K", "MAP@K"];
const ERRORS: [&str; 2] = ["Instance", "Error"];
const INSTANCES: [&str; 4] = [
    "Instance",
    "Gold files",
    "First prediction",
    "Rank of the first gold file",
];
const MOST_WORST_INSTANCES: usize = 20;
const MOST_ON_PAGE: usize = 200;

pub fn text(results: &Results) -> String {
    overview(results).markdown()
}

pub fn markdown(results: &Results) -> String {
    let mut worst: Vec<&Outcome> = scored(results).collect();
    let recall = |outcome: &Outcome| match results.scored.cutoffs.last() {
        Some(cutoff) => outcome.metrics[&format!("recall@{}", cutoff.k)],
        None => 0.0,
    };
    let rank = |outcome: &Outcome| first_gold_rank(outcome).unwrap_or(usize::MAX);
    worst.sort_by(|first, second| {
        let by_recall = recall(first).total_cmp(&recall(second));
        by_recall.then(rank(second).cmp(&rank(first)))
    });
    let mut document = overview(results);
    document.section(
        "Worst instances",
        &INSTANCES,
        3,
        worst
            .into_iter()
            .take(MOST_WORST_INSTANCES)
            .map(instance_row)
            .map(as_code),
    );
    document.markdown()
}

pub fn html(results: &Results) -> String {
    let shown = if results.scored.instances > MOST_ON_PAGE {
        format!("The first {MOST_ON_PAGE} instances")
    } else {
        "Instances".into()
    };
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>File localisation</title>\n\
         <style>:root {{ color-scheme: light dark }} body {{ font-family: system-ui, sans-serif; margin: 2rem }} \
         table {{ border-collapse: collapse }} th, td {{ border-bottom: 1px solid #8886; padding: .3rem .8rem; \
         text-align: left }}</style>\n<h1>File localisation</h1>\n<p>{}</p>\n{}{}{}</html>\n",
        escaped(&summary(results)),
        html_section("Metrics", &METRICS, metric_rows(results)),
        html_section("Errors", &ERRORS, error_rows(results)),
        html_section(
            &shown,
            &INSTANCES,
            scored(results).take(MOST_ON_PAGE).map(instance_row)
        ),
    )
}

fn overview(results: &Results) -> Document {
    let mut document = Document::default();
    document.heading("File localisation");
    document.paragraph(summary(results));
    document.table(&METRICS, 0, metric_rows(results));
    if results.summary.errors > 0 {
        document.heading("Errors");
        document.list(error_rows(results).map(|row| as_code(row).join(": ")));
    }
    document
}

fn summary(results: &Results) -> String {
    let Results {
        config,
        summary,
        scored,
        ..
    } = results;
    let reranked = if config.use_semantic {
        ", reranked by a model,"
    } else {
        ""
    };
    let mut text = format!(
        "Ranker {}{reranked} on {} of {}, with 95% intervals.",
        config.ranker,
        counted(scored.instances, "instance"),
        config.dataset
    );
    if summary.errors > 0 {
        text += &format!(
            " Left out: {} with an error (the JSON's summary scores those 0).",
            summary.errors
        );
    }
    if summary.skipped_no_gold_files > 0 {
        text += &format!(
            " Skipped: {} with no gold file.",
            summary.skipped_no_gold_files
        );
    }
    text
}

fn scored(results: &Results) -> impl Iterator<Item = &Outcome> {
    results
        .results
        .iter()
        .filter(|outcome| outcome.error.is_none())
}

fn metric_rows(results: &Results) -> impl Iterator<Item = Vec<String>> {
    let cutoffs = results.scored.cutoffs.iter();
    cutoffs.map(|cutoff| {
        vec![
            cutoff.k.to_string(),
            estimate(cutoff.hit, 3),
            estimate(cutoff.recall, 3),
            estimate(cutoff.map, 3),
        ]
    })
}

fn error_rows(results: &Results) -> impl Iterator<Item = Vec<String>> {
    results.results.iter().filter_map(|outcome| {
        Some(vec![
            outcome.instance.instance_id.clone(),
            outcome.error.clone()?,
        ])
    })
}

/// `None` if no gold file is ranked.
fn first_gold_rank(outcome: &Outcome) -> Option<usize> {
    let gold_files = &outcome.instance.gold_files;
    let index = outcome
        .predicted_files
        .iter()
        .position(|file| gold_files.contains(file))?;
    Some(index + 1)
}

fn instance_row(outcome: &Outcome) -> Vec<String> {
    let first_prediction = outcome
        .predicted_files
        .first()
        .map_or(UNDEFINED, String::as_str);
    let rank = first_gold_rank(outcome).map_or(UNDEFINED.to_owned(), |rank| rank.to_string());
    vec![
        outcome.instance.instance_id.clone(),
        outcome.instance.gold_files.join(", "),
        first_prediction.to_owned(),
        rank,
    ]
}

/// Markdown would take the underscores of `__init__.py` for emphasis.
fn as_code(row: Vec<String>) -> Vec<String> {
    row.into_iter()
        .map(|cell| {
            if cell.contains(['_', '*', '<', '[']) {
                format!("`{}`", cell.replace('`', "'"))
            } else {
                cell
            }
        })
        .collect()
}

fn html_section(heading: &str, header: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let cells = |row: Vec<String>| {
        row.iter()
            .map(|cell| format!("<td>{}</td>", escaped(cell)))
            .collect::<String>()
    };
    let rows: String = rows
        .map(|row| format!("<tr>{}</tr>\n", cells(row)))
        .collect();
    if rows.is_empty() {
        return rows;
    }
    format!(
        "<h2>{heading}</h2>\n<table>\n<tr><th>{}</th></tr>\n{rows}</table>\n",
        header.join("</th><th>")
    )
}
