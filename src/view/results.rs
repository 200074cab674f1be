//! The results as a command prints them: which tables and sentences, and in what order.

use super::document::Document;
use super::formats::terminal;
use super::leaderboard::{ProjectLeaderboard, agreement_sentence, judges_heading};
use super::scorecard::ProjectScorecard;
use super::table::{Layout, Table};
pub use super::tables::Reading;
use super::tables::{
    acted_on, authors, breakdowns, calibration, categories, curve, differences, ensembles, gaps,
    measures, misses, overlap, price, ranking, recall, scores, spend, stratified, triage, trials,
};
use super::{bots, notes, rules};
use crate::model::results::Results;

const LAYOUT: Layout = Layout::Terminal;

/// How much of the results a command shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// A few lines, for a terminal.
    Summary,
    /// Recall and the comparisons, with what a reader must know about them.
    Brief,
    /// Every table, as programs and the stored files have them.
    Full,
    /// Every table, for a person who has asked for them.
    All,
}

/// What a summary ends with.
pub const MORE: &str = "`--all` shows every table, and `relo report` the comments behind them.";

pub fn shown(results: &Results, detail: Detail) -> Document {
    shown_with(results, detail, notes::all(results))
}

/// As [`shown`], for an output that also lists the disclosures, and so need not note any of them.
pub fn before_disclosures(results: &Results, detail: Detail) -> Document {
    shown_with(results, detail, notes::besides_disclosures(results))
}

fn shown_with(results: &Results, detail: Detail, notes: Vec<String>) -> Document {
    match detail {
        Detail::Summary => super::summary::summary(results, notes),
        Detail::Brief => brief_with(results, notes),
        Detail::Full => full(results, Reading::Corrected),
        Detail::All => all_tables(
            results,
            Reading::Corrected,
            overlap::naming_its_trials(results),
            notes,
        ),
    }
}

fn brief_with(results: &Results, notes: Vec<String>) -> Document {
    let mut document = Document::default();
    recalls(&mut document, results, Reading::Corrected);
    let overlap = overlap::table(results, Reading::Corrected);
    terminal::section(&mut document, &overlap.within(results.budget()));
    conclusions(&mut document, results);
    rankings(&mut document, results, true);
    terminal::section(&mut document, &triage::table(results));
    notes::sections(&mut document, results, notes);
    document
}

pub fn full(results: &Results, reading: Reading) -> Document {
    all_tables(
        results,
        reading,
        overlap::table(results, reading),
        notes::all(results),
    )
}

fn all_tables(results: &Results, reading: Reading, overlap: Table, notes: Vec<String>) -> Document {
    let mut document = Document::default();
    let budget = results.budget();
    recalls(&mut document, results, reading);
    conclusions(&mut document, results);
    for table in [
        trials::table(results, LAYOUT),
        overlap,
        stratified::table(results),
        ensembles::table(results, LAYOUT),
        categories::table(results, LAYOUT),
        authors::table(results),
        price::table(results, LAYOUT),
        measures::table(results),
        calibration::table(results, LAYOUT),
    ] {
        terminal::section(&mut document, &table.within(budget));
    }
    rankings(&mut document, results, false);
    terminal::section(&mut document, &triage::table(results));
    terminal::section(&mut document, &misses::table(results).within(budget));
    acted_on_section(&mut document, results);
    rules::sections(&mut document, results);
    terminal::section(&mut document, &super::tables::rule_use::table(results));
    terminal::section(&mut document, &spend::table(results, reading));
    notes::sections(&mut document, results, notes);
    document
}

/// All that there is to show before any case has been reviewed.
pub fn only_acted_on(results: &Results) -> Document {
    let mut document = Document::default();
    acted_on_section(&mut document, results);
    document
}

fn acted_on_section(document: &mut Document, results: &Results) {
    let table = acted_on::table(results);
    let notes = bots::lacking_code_notes(results);
    if table.is_empty() && !notes.is_empty() {
        document.heading(&table.heading);
    }
    terminal::section(document, &table);
    document.list(notes);
}

fn recalls(document: &mut Document, results: &Results, reading: Reading) {
    let recall = recall::table(results, LAYOUT, reading);
    terminal::section(document, &recall.within(results.budget()));
    if results.has_history() {
        terminal::section(document, &curve::table(results, LAYOUT));
    }
}

fn conclusions(document: &mut Document, results: &Results) {
    let differences = differences::table(results, LAYOUT);
    terminal::section(document, &differences.within(results.budget()));
    document.list(differences::sentences(results));
}

/// Every conclusion in words and nothing else, for a paper.
pub(super) fn in_words(results: &Results) -> Document {
    let mut document = Document::default();
    document.list(differences::sentences(results));
    for scorecard in ProjectScorecard::all(results) {
        document.heading(scorecard.title());
        document.paragraph(scorecard.headline());
        document.list(scorecard.conclusions());
    }
    for leaderboard in ProjectLeaderboard::all(results) {
        document.heading(leaderboard.title());
        document.paragraph(leaderboard.headline());
        document.list(leaderboard.conclusions());
    }
    document
}

/// Each project's scorecard, its leaderboards, and how far its judges agree.
fn rankings(document: &mut Document, results: &Results, is_brief: bool) {
    for (project, metrics) in &results.projects {
        if let Some(scorecard) = ProjectScorecard::new(project, metrics) {
            terminal::typeset_section(document, &scores::ranking(&scorecard));
            document.list(scorecard.conclusions());
            if !is_brief {
                for table in scores::details(&scorecard) {
                    terminal::typeset_section(document, &table);
                }
            }
        }
        for leaderboard in ProjectLeaderboard::in_project(project, metrics) {
            // The scorecard already gives a rule judge's scores, which is enough for the brief results.
            if !(is_brief && leaderboard.scores.method.gives_rule_score()) {
                leaderboard_section(document, &leaderboard, is_brief);
            }
        }
        if !metrics.judge_agreement.is_empty() {
            document.heading(judges_heading(project));
            document.list(metrics.judge_agreement.iter().map(agreement_sentence));
        }
    }
    // Readers of a benchmark come for its ranking, so the curve follows it.
    if !results.has_history() {
        terminal::section(document, &curve::table(results, LAYOUT));
    }
}

/// The section is written even if nothing is ranked, because its notes say why.
fn leaderboard_section(document: &mut Document, leaderboard: &ProjectLeaderboard, is_brief: bool) {
    let ranking = ranking::table(leaderboard, LAYOUT);
    document.heading(&ranking.heading);
    terminal::grid(document, &ranking);
    document.paragraph(ranking.caption);
    document.list([leaderboard.conclusions(), leaderboard.omissions(is_brief)].concat());
    if is_brief {
        return;
    }
    let gaps = gaps::table(leaderboard, LAYOUT);
    if !gaps.is_empty() {
        terminal::grid(document, &gaps);
    }
    for breakdown in breakdowns::tables(leaderboard, LAYOUT) {
        terminal::grid(document, &breakdown);
    }
}
