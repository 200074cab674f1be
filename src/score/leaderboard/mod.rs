//! Ranks the conditions by precision and recall together, once for each judge.

mod agreement;
mod breakdowns;
pub mod tally;

use std::slice;

pub use breakdowns::BREAKDOWNS;

use super::grid::{Cell, Grid};
use super::ranking::{self, Lead};
use super::sample::GridSample;
use crate::cores;
use crate::error::Result;
use crate::metrics::{self, f_score};
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::judge::{self, Judge};
use crate::model::judging::Judging;
use crate::model::leaderboard::{Gap, JudgeAgreement, Leaderboard, Row, Scoring};
use crate::stage::Project;

/// A row of a leaderboard, with the condition that it is about.
struct Entry<'a> {
    condition: &'a Condition,
    row: Row,
}

impl Entry<'_> {
    fn f_score(&self) -> Option<f64> {
        self.row.tally.f_score.value
    }
}

/// The leaderboard of each judge that gives verdicts, by the judge's name.
///
/// A history with just the usual judge has none. People's comments are not a full list of a change's flaws, so
/// precision against them says little.
pub fn by_judge(project: &Project, grid: &Grid) -> Result<ByName<Leaderboard>> {
    let judges: Vec<&Judge> = project
        .config()
        .judges
        .iter()
        .filter(|judge| judge.method().gives_verdicts())
        .collect();
    let has_only_the_usual_judge = matches!(
        &judges[..],
        [only] if !only.method().properties().always_has_leaderboard && only.name == judge::USUAL
    );
    let mut boards = ByName::new();
    if has_only_the_usual_judge && !project.is_benchmark() {
        return Ok(boards);
    }
    for judge in judges {
        boards.insert(judge.name.clone(), leaderboard(project, grid, judge)?);
    }
    Ok(boards)
}

/// The agreement of each pair of judges that have a leaderboard.
pub fn judge_agreement(grid: &Grid, boards: &ByName<Leaderboard>) -> Vec<JudgeAgreement> {
    let mut agreements = Vec::new();
    for (index, first) in boards.keys().enumerate() {
        for second in boards.keys().skip(index + 1) {
            agreements.push(agreement::measure(grid, boards, first, second));
        }
    }
    agreements
}

fn leaderboard(project: &Project, grid: &Grid, judge: &Judge) -> Result<Leaderboard> {
    let scoring = &project.workspace.scoring;
    let sample = GridSample::new(grid.cases(&judge.name));
    let (judged, not_judged): (Vec<&Condition>, Vec<&Condition>) = grid
        .conditions
        .iter()
        .partition(|condition| project.is_judged(Judging::new(condition, judge)));

    let mut entries = cores::map(&judged, |condition| Entry {
        condition,
        row: unranked_row(&sample, condition, scoring),
    });
    entries.sort_by(|a, b| {
        b.f_score()
            .partial_cmp(&a.f_score())
            .expect("scores are numbers")
    });
    let ranks = ranking::rank(&entries, Entry::f_score, |above, below| {
        let prs = paired_sums(&sample, above.condition, below.condition, scoring);
        Lead {
            difference: f_score::difference(&prs, scoring.beta),
            n_prs: prs.len(),
        }
    });
    for (entry, rank) in entries.iter_mut().zip(&ranks) {
        entry.row.rank = Some(rank.rank);
        entry.row.rank_range = Some((rank.best, rank.worst));
    }

    let in_order: Vec<&Condition> = entries.iter().map(|entry| entry.condition).collect();
    Ok(Leaderboard {
        method: judge.method(),
        scoring: scoring.clone(),
        n_prs: sample.n_prs(),
        gaps: gaps_between_neighbours(&sample, &in_order[..ranks.len()], scoring),
        breakdowns: breakdowns::measure(&sample, &in_order, scoring)?,
        rows: entries.into_iter().map(|entry| entry.row).collect(),
        not_judged: not_judged
            .iter()
            .map(|condition| condition.name().to_owned())
            .collect(),
    })
}

fn unranked_row(sample: &GridSample, condition: &Condition, scoring: &Scoring) -> Row {
    let prs = sample.case_sums(|case| tally::count(case, slice::from_ref(condition), scoring));
    let mut row = Row {
        condition: condition.name().to_owned(),
        rank: None,
        rank_range: None,
        tally: tally::from_sums(&prs, scoring.beta),
        cases: 0,
        silent_cases: Vec::new(),
        not_run_cases: Vec::new(),
        failed_cases: Vec::new(),
    };
    for case in sample.cases() {
        let id = &case.case.id;
        match case.cell(condition) {
            Cell::Failed => row.failed_cases.push(id.clone()),
            Cell::NotRun => row.not_run_cases.push(id.clone()),
            Cell::Judged(judged) => {
                row.cases += 1;
                if judged.n_comments() == 0 {
                    row.silent_cases.push(id.clone());
                }
            }
        }
    }
    row
}

fn gaps_between_neighbours(
    sample: &GridSample,
    ranked: &[&Condition],
    scoring: &Scoring,
) -> Vec<Gap> {
    let mut gaps = cores::each(ranked.len().saturating_sub(1), |index| {
        let above = ranked[index];
        let below = ranked[index + 1];
        let prs = paired_sums(sample, above, below, scoring);
        tally::gap(above.name(), below.name(), &prs, scoring.beta)
    });
    let p_values: Vec<f64> = gaps.iter().map(|gap| gap.p_value).collect();
    for (gap, adjusted) in gaps.iter_mut().zip(metrics::holm(&p_values)) {
        gap.adjusted_p_value = adjusted;
    }
    gaps
}

/// For each PR, the counts of two conditions on the cases that both were judged on.
fn paired_sums(
    sample: &GridSample,
    one: &Condition,
    other: &Condition,
    scoring: &Scoring,
) -> Vec<tally::PairedCounts> {
    sample.case_sums(|case| {
        Some(tally::side_by_side(
            tally::count(case, slice::from_ref(one), scoring)?,
            tally::count(case, slice::from_ref(other), scoring)?,
        ))
    })
}
