//! The checked block of EXPECTED-OUTPUT.md. Its format is frozen: a stored block must match in every release.

use std::ops::Range;

use super::checked_conclusions::{self, budget_word};
use crate::model::estimate::Inference;
use crate::model::evaluation::{Metrics, Scores};
use crate::model::leaderboard::{Leaderboard, Row, Tally};
use crate::model::results::{POOLED, Results};
use crate::model::scorecard::SCORE;

const BEGIN: &str = "<!-- reviewlore:checked:begin -->";
const END: &str = "<!-- reviewlore:checked:end -->";

const PREAMBLE: &str = "# Expected output\n\n`relo verify` derives these lines again and compares them. `relo verify --update` rewrites them.";

/// Each line starts with the project's name.
pub fn project_lines(name: &str, metrics: &Metrics, digest: &str) -> Vec<String> {
    let mut lines = vec![sizes(name, &metrics.scores, metrics.failures.len())];
    if !metrics.is_benchmark {
        lines.extend(recalls(name, &metrics.scores));
    }
    lines.extend(curves(name, &metrics.scores));
    let within = budget_word(metrics.scores.budget);
    for (judge, leaderboard) in &metrics.leaderboards {
        for row in by_own_score(leaderboard, &metrics.scores.conditions) {
            let condition = &row.condition;
            let Tally { tp, fp, missed, .. } = row.tally;
            let fp = fp.unwrap_or_default();
            let not_run = row.not_run_cases.len();
            let failed = row.failed_cases.len();
            let counts = if leaderboard.scoring.is_partial() {
                format!("caught {tp} unmatched {fp} missed {missed}")
            } else {
                format!("tp {tp} fp {fp} fn {missed}")
            };
            lines.push(format!(
                "{name} {condition} judge {judge} {counts} not_run {not_run} failed_cases {failed}{within}"
            ));
        }
    }
    for row in metrics
        .scorecard
        .iter()
        .flat_map(|scorecard| &scorecard.rows)
    {
        let mut line = format!("{name} {} score {}", row.condition, fixed(row.score.value));
        for (judge, parts) in &row.evaluators {
            line += &format!(" by {judge} {}", fixed(parts[SCORE].value));
        }
        line += &format!(
            " missing {} failed_cases {}",
            row.missing_cases.len(),
            row.failed_cases.len()
        );
        lines.push(line);
    }
    if metrics.inference == Inference::Corrected {
        lines.extend(checked_conclusions::of_project(name, metrics));
    }
    lines.push(format!("{name} digest {digest}"));
    lines
}

/// The block lists rows by their own scores, however they rank. Equal ones are in the order of the `conditions`.
fn by_own_score<'a>(leaderboard: &'a Leaderboard, conditions: &[String]) -> Vec<&'a Row> {
    let score = |row: &Row| row.tally.score().value.unwrap_or(f64::NEG_INFINITY);
    let mut rows: Vec<&Row> = leaderboard.rows.iter().collect();
    rows.sort_by_key(|row| conditions.iter().position(|name| *name == row.condition));
    rows.sort_by(|a, b| score(b).total_cmp(&score(a)));
    rows
}

/// The digest is that of the whole run, and the other lines leave out the benchmarks.
pub fn pool_lines(results: &Results, digest: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let pool = results.has_pool().then_some(&results.pooled);
    if let Some(pool) = pool.or(results.pooled_across_judges.as_ref()) {
        lines.push(sizes(
            POOLED,
            pool,
            results
                .histories()
                .map(|(_, metrics)| metrics.failures.len())
                .sum(),
        ));
        lines.extend(recalls(POOLED, pool));
        lines.extend(curves(POOLED, pool));
        if results.inference() == Inference::Corrected {
            lines.extend(checked_conclusions::on_recall(POOLED, pool));
        }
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
        let rouge_l = fixed(similarity.avg_rouge_l);
        let chrf = fixed(similarity.avg_chrf);
        let matches = counts.matches;
        let total = counts.total;
        let failed = counts.failed_cases;
        let mut measure = "recall".to_owned();
        if let Some(budget) = scores.budget {
            measure += &format!("_within_{}", budget.get());
            let by_any = scores.recall_curve[condition].all_comments.matches;
            lines.push(format!("{name} {condition} recall {by_any}/{total}"));
        }
        lines.push(format!(
            "{name} {condition} {measure} {matches}/{total} failed_cases {failed} rouge_l {rouge_l} chrf {chrf}"
        ));
    }
    for (comparison, test) in &scores.mcnemar {
        let p = fixed(Some(test.p_value));
        let holm = fixed(Some(test.adjusted_p_value));
        lines.push(format!(
            "{name} {comparison} lost {} gained {} p {p} holm {holm}{}",
            test.discordant_b,
            test.discordant_c,
            checked_conclusions::last_words(&scores.comparisons[comparison])
        ));
    }
    lines
}

/// What each condition caught within 1 comment, within 2, and so on until it has caught all that it does.
fn curves(name: &str, scores: &Scores) -> Vec<String> {
    let mut lines = Vec::new();
    for (condition, curve) in &scores.recall_curve {
        let all = curve.all_comments;
        let mut line = format!("{name} {condition} caught_within");
        for caught in curve.caught_within.iter().filter(|it| **it < all.matches) {
            line += &format!(" {caught}");
        }
        lines.push(format!("{line} {} of {}", all.matches, all.total));
    }
    lines
}

/// The name that a line starts with.
pub fn owner(line: &str) -> &str {
    line.split(' ').next().unwrap_or_default()
}

/// Where the block is in the page. If its closing mark is missing it runs to the end, so that it is still compared.
fn block(page: &str) -> Option<Range<usize>> {
    let start = page.find(BEGIN)?;
    let end = match page[start..].find(END) {
        Some(offset) => start + offset + END.len(),
        None => page.len(),
    };
    Some(start..end)
}

/// The lines that a page holds, if it has a block.
pub fn stored(page: &str) -> Option<Vec<String>> {
    let mut lines = Vec::new();
    for line in page[block(page)?].lines().map(str::trim) {
        let is_markup = line.starts_with("```") || line == BEGIN || line == END;
        if !line.is_empty() && !is_markup {
            lines.push(line.to_owned());
        }
    }
    Some(lines)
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
