//! The checked block of EXPECTED-OUTPUT.md. Its format is frozen: a stored block must match in every release.

use std::ops::Range;

use crate::model::evaluation::{Metrics, Scores};
use crate::model::leaderboard::{Row, Tally};
use crate::model::results::{POOLED, Results};
use crate::model::scorecard::SCORE;

const BEGIN: &str = "<!-- reviewlore:checked:begin -->";
const END: &str = "<!-- reviewlore:checked:end -->";

const PREAMBLE: &str = "# Expected output\n\n`relo verify` derives these lines again and compares them. `relo verify --update` rewrites them.";

/// Each line starts with the project's name.
pub fn of_project(name: &str, metrics: &Metrics, digest: &str) -> Vec<String> {
    let mut lines = vec![sizes(name, &metrics.scores, metrics.failures.len())];
    if !metrics.is_benchmark {
        lines.extend(recalls(name, &metrics.scores));
    }
    for (judge, row) in metrics
        .leaderboards
        .iter()
        .flat_map(|(judge, board)| board.rows.iter().map(move |row| (judge, row)))
    {
        let Row {
            condition,
            tally: Tally { tp, fp, missed, .. },
            not_run_cases,
            failed_cases,
            ..
        } = row;
        let (fp, not_run, failed) = (
            fp.unwrap_or_default(),
            not_run_cases.len(),
            failed_cases.len(),
        );
        lines.push(format!(
            "{name} {condition} judge {judge} tp {tp} fp {fp} fn {missed} not_run {not_run} failed_cases {failed}"
        ));
    }
    for row in metrics.scorecard.iter().flat_map(|card| &card.rows) {
        let by_judge: String = row
            .evaluators
            .iter()
            .map(|(judge, it)| format!(" by {judge} {}", fixed(it[SCORE].value)))
            .collect();
        let (score, missing, failed) = (
            fixed(row.score.value),
            row.missing_cases.len(),
            row.failed_cases.len(),
        );
        lines.push(format!(
            "{name} {} score {score}{by_judge} missing {missing} failed_cases {failed}",
            row.condition
        ));
    }
    lines.push(format!("{name} digest {digest}"));
    lines
}

/// The digest is that of the whole run, and the other lines leave out the benchmarks.
pub fn of_pool(results: &Results, digest: &str) -> Vec<String> {
    let mut lines = Vec::new();
    if results.histories().count() > 1 {
        lines.push(sizes(
            POOLED,
            &results.pooled,
            results.histories().map(|(_, it)| it.failures.len()).sum(),
        ));
        lines.extend(recalls(POOLED, &results.pooled));
    }
    lines.push(format!("{POOLED} digest {digest}"));
    lines
}

fn sizes(name: &str, scores: &Scores, failures: usize) -> String {
    format!(
        "{name} cases {} reference_comments {} failures {failures}",
        scores.n_cases, scores.n_reference_comments
    )
}

fn fixed(value: Option<f64>) -> String {
    value.map_or("none".to_owned(), |value| format!("{value:.6}"))
}

fn recalls(name: &str, scores: &Scores) -> Vec<String> {
    let mut lines = Vec::new();
    for (condition, counts) in &scores.counts {
        let similarity = &scores.non_llm_metrics[condition];
        let (rouge_l, chrf) = (fixed(similarity.avg_rouge_l), fixed(similarity.avg_chrf));
        let (matches, total, failed) = (counts.matches, counts.total, counts.failed_cases);
        lines.push(format!(
            "{name} {condition} recall {matches}/{total} failed_cases {failed} rouge_l {rouge_l} chrf {chrf}"
        ));
    }
    for (comparison, test) in &scores.mcnemar {
        let (p, holm) = (
            fixed(Some(test.p_value)),
            fixed(Some(test.adjusted_p_value)),
        );
        lines.push(format!(
            "{name} {comparison} lost {} gained {} p {p} holm {holm}",
            test.discordant_b, test.discordant_c
        ));
    }
    lines
}

/// The name that a line starts with.
pub fn owner(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

/// A block that lost its last mark runs to the end, so that it is still compared.
fn block(page: &str) -> Option<Range<usize>> {
    let start = page.find(BEGIN)?;
    Some(
        start
            ..page[start..]
                .find(END)
                .map_or(page.len(), |end| start + end + END.len()),
    )
}

/// The lines that a page holds, if it has a block.
pub fn stored(page: &str) -> Option<Vec<String>> {
    let lines = page[block(page)?].lines().map(str::trim);
    Some(
        lines
            .filter(|line| {
                !line.is_empty() && !line.starts_with("```") && ![BEGIN, END].contains(line)
            })
            .map(str::to_owned)
            .collect(),
    )
}

/// The page with a new block, and all else as it was.
pub fn page_with(page: Option<&str>, lines: &[String]) -> String {
    let new = format!("{BEGIN}\n```text\n{}\n```\n{END}", lines.join("\n"));
    let page = page.unwrap_or(PREAMBLE);
    match block(page) {
        Some(old) => format!("{}{new}{}\n", &page[..old.start], &page[old.end..]),
        None => format!("{page}\n\n{new}\n"),
    }
}
