//! The results in a few lines, for a person at a terminal: first the conclusions, and then one small table.

use super::conclusions::{self, Statement};
use super::document::{Document, Tone};
use super::figures::{decimal, percent, percent_range};
use super::leaderboard::ProjectLeaderboard;
use super::scorecard::ProjectScorecard;
use super::{notes, scorecard};
use crate::error::counted;
use crate::model::comment_budget::within;
use crate::model::condition::set_up_and_trial;
use crate::model::estimate::{Conclusion, Estimate};
use crate::model::evaluation::Scores;
use crate::model::results::Results;

/// A longer ranking is cut.
const MOST_RANKED: usize = 12;

/// `notes` are those that the rest of the output does not give.
pub(super) fn summary(results: &Results, notes: Vec<String>) -> Document {
    let mut document = Document::default();
    if results.has_pool() {
        let names: Vec<&str> = results.histories().map(|(name, _)| name).collect();
        history(&mut document, &conclusions::joined(&names), &results.pooled);
    }
    document.list(conclusions::why_not_pooled(results));
    for (name, metrics) in results.histories() {
        // The pool has only the conditions that all projects share.
        if !results.has_pool() || metrics.scores.conditions != results.pooled.conditions {
            history(&mut document, name, &metrics.scores);
        }
    }
    for (name, metrics) in results
        .projects
        .iter()
        .filter(|(_, metrics)| metrics.is_benchmark)
    {
        match ProjectScorecard::new(name, metrics) {
            Some(scorecard) => scores(&mut document, &scorecard),
            None => {
                for leaderboard in ProjectLeaderboard::in_project(name, metrics) {
                    ranking(&mut document, &leaderboard);
                }
            }
        }
    }
    notes::sections(&mut document, results, notes);
    document
}

fn history(document: &mut Document, subject: &str, scores: &Scores) {
    for comparison in scores.primary_first() {
        let statement = Statement::on_recall(comparison);
        let tone = match (statement.conclusion, statement.reservations()) {
            (Conclusion::Better, None) => Tone::Good,
            (Conclusion::Worse, None) => Tone::Bad,
            _ => Tone::Neutral,
        };
        document.answer(tone, statement.headline(), statement.brief_figures());
    }
    let mut rows = Vec::new();
    for (name, estimates) in &scores.estimates {
        let (set_up, trial) = set_up_and_trial(name);
        // A comparison goes by the mean of a condition's trials, and so does its row.
        let (label, recall) = match scores.trials.get(set_up) {
            Some(_) if trial > 1 => continue,
            Some(trials) => (
                format!("{set_up} ({} trials)", trials.recalls.len()),
                trials.mean,
            ),
            None => (name.clone(), estimates.recall),
        };
        let [recall, interval] = rate(recall);
        let comments = decimal(comments_per_case(scores, set_up), 1);
        rows.push(vec![label, recall, interval, comments]);
    }
    if rows.is_empty() {
        return;
    }
    let recall = within("Recall", scores.budget);
    let comments = match scores.budget {
        Some(_) => "Comments counted",
        None => "Comments a change",
    };
    document.table(&["Condition", &recall, "95% interval", comments], 1, rows);
    document.paragraph(format!(
        "Recall is the share of the {} on {} of {subject} that a reviewer also made.",
        counted(scores.n_reference_comments, "review comment"),
        counted(scores.n_cases, "change")
    ));
}

/// The mean over its trials.
fn comments_per_case(scores: &Scores, set_up: &str) -> Option<f64> {
    let trials = scores
        .estimates
        .iter()
        .filter(|(name, _)| set_up_and_trial(name).0 == set_up);
    let means: Vec<f64> = trials
        .filter_map(|(_, it)| it.comments_per_case.value)
        .collect();
    (!means.is_empty()).then(|| means.iter().sum::<f64>() / means.len() as f64)
}

fn rate(estimate: Estimate) -> [String; 2] {
    [percent(estimate.value), percent_range(estimate.interval)]
}

fn ranking(document: &mut Document, leaderboard: &ProjectLeaderboard) {
    document.heading(leaderboard.title());
    document.paragraph(leaderboard.headline());
    let all = &leaderboard.scores.rows;
    let mut rows = Vec::new();
    for row in all.iter().take(MOST_RANKED) {
        let mut cells = vec![row.condition.clone(), percent(row.ranking_score())];
        if !leaderboard.is_partial() {
            cells.push(percent(row.tally.precision.value));
            cells.push(percent(row.tally.recall.value));
        }
        rows.push(cells);
    }
    let score = leaderboard.score_heading();
    let mut header = vec!["Condition", &score];
    if !leaderboard.is_partial() {
        header.extend(["Precision", "Recall"]);
    }
    cut_table(document, &header, rows, all.len());
    document.list(leaderboard.omissions(true));
}

fn scores(document: &mut Document, scorecard: &ProjectScorecard) {
    document.heading(scorecard.title());
    document.paragraph(scorecard.headline());
    let all = &scorecard.scores.rows;
    let mut rows = Vec::new();
    for row in all.iter().take(MOST_RANKED) {
        let score = row
            .score
            .value
            .map(|score| scorecard::SCORE_UNIT.written(score));
        rows.push(vec![row.condition.clone(), score.unwrap_or_default()]);
    }
    cut_table(document, &["Condition", "Score"], rows, all.len());
}

fn cut_table(document: &mut Document, header: &[&str], mut rows: Vec<Vec<String>>, of: usize) {
    if of > rows.len() {
        rows.push(vec![format!("and {} more", of - rows.len())]);
    }
    if !rows.is_empty() {
        document.table(header, 1, rows);
    }
}
