//! Ranks the conditions, once for each judge: by precision and recall together, or against a partial list by recall.
//!
//! Gaps are corrected for the comparisons of all pairs, since the scores decide which rows end up as neighbours. In
//! recipe 1, the range of ranks that a row could have goes by uncorrected intervals.

mod agreement;
mod breakdowns;
pub mod scoring;
pub mod tally;

use std::slice;

pub use breakdowns::BREAKDOWNS;

use self::tally::PairedTallies;
use super::basis;
use super::grid::{Cell, Grid};
use super::ranking::{Pair, PairTests};
use super::sample::GridSample;
use crate::cores;
use crate::error::Result;
use crate::metrics::permutation::Trials;
use crate::metrics::{bootstrap, f_score, family};
use crate::model::condition::Condition;
use crate::model::estimate::Inference;
use crate::model::evaluation::ByName;
use crate::model::judge::{self, Judge};
use crate::model::judging::Judging;
use crate::model::leaderboard::{Gap, JudgeAgreement, Leaderboard, RankedBy, Row, Scoring};
use crate::stage::Project;

/// How a row is ranked that lacks cases which other rows have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lacking {
    AsIfSilent,
    /// By the cases that it has, so that failing on the hard ones raises it. Recipe 1 stores this order.
    ByOwnCases,
}

/// A row of a leaderboard, with the condition that it is about.
struct Entry<'a> {
    condition: &'a Condition,
    row: Row,
}

/// The leaderboard of each judge that gives verdicts, by the judge's name.
///
/// A history with just the usual judge has none. People's comments are not a full list of a change's flaws, so
/// precision against them says little.
pub fn by_judge(project: &Project, grid: &Grid, lacking: Lacking) -> Result<ByName<Leaderboard>> {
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
        boards.insert(
            judge.name.clone(),
            leaderboard(project, grid, judge, lacking)?,
        );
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

fn leaderboard(
    project: &Project,
    grid: &Grid,
    judge: &Judge,
    lacking: Lacking,
) -> Result<Leaderboard> {
    let cases = grid.cases(&judge.name).map(|case| case.case);
    let scoring = &scoring::of_project(project, cases)?;
    let sample = GridSample::new(grid.cases(&judge.name));
    let (judged, not_judged): (Vec<&Condition>, Vec<&Condition>) = grid
        .conditions
        .iter()
        .partition(|condition| project.is_judged(Judging::new(condition, judge)));

    let mut entries = cores::map(&judged, |condition| {
        let mut row = unranked_row(&sample, condition, scoring);
        if lacking == Lacking::AsIfSilent && row.tally.score().value.is_some() {
            let score = score_if_silent(&sample, condition, &judged, scoring);
            match scoring.ranked_by {
                RankedBy::FScore { .. } => row.f_score_if_silent = score,
                RankedBy::Recall => row.recall_if_silent = score,
            }
        }
        Entry { condition, row }
    });
    entries.sort_by(|a, b| {
        b.row
            .ranking_score()
            .partial_cmp(&a.row.ranking_score())
            .expect("scores are numbers")
    });
    let n_unshown = project
        .config()
        .conditions
        .iter()
        .filter(|condition| !grid.conditions.contains(condition))
        .filter(|condition| project.is_judged(Judging::new(condition, judge)))
        .count();
    let inference = project.config().recipe.into();
    let gaps = rank(&mut entries, &sample, scoring, n_unshown, inference);

    let in_order: Vec<&Condition> = entries.iter().map(|entry| entry.condition).collect();
    Ok(Leaderboard {
        method: judge.method(),
        scoring: scoring.clone(),
        n_prs: sample.n_prs(),
        gaps,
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
        tally: tally::from_sums(&prs, scoring.ranked_by),
        cases: 0,
        silent_cases: Vec::new(),
        not_run_cases: Vec::new(),
        failed_cases: Vec::new(),
        f_score_if_silent: None,
        recall_if_silent: None,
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

/// It is `None` unless the condition lacks a case that one of its `rivals` was judged on.
fn score_if_silent(
    sample: &GridSample,
    condition: &Condition,
    rivals: &[&Condition],
    scoring: &Scoring,
) -> Option<f64> {
    let mut counts = Vec::new();
    let mut lacks_a_case = false;
    for case in sample.cases() {
        if let Some(own) = tally::count(case, slice::from_ref(condition), scoring) {
            counts.push(own);
        } else if rivals.iter().any(|rival| case.judged(rival).is_some()) {
            counts.push(tally::count_silence(case, scoring));
            lacks_a_case = true;
        }
    }
    if !lacks_a_case {
        return None;
    }
    f_score::f_score(&bootstrap::totals(&counts), scoring.ranked_by.beta())
}

/// Gives the sorted entries their ranks, and returns the gaps between neighbours.
fn rank(
    entries: &mut [Entry],
    sample: &GridSample,
    scoring: &Scoring,
    n_unshown: usize,
    inference: Inference,
) -> Vec<Gap> {
    let scores: Vec<f64> = entries
        .iter()
        .filter_map(|entry| entry.row.ranking_score())
        .collect();
    let conditions: Vec<&Condition> = entries.iter().map(|entry| entry.condition).collect();
    let trials = |row: usize| slice::from_ref(conditions[row]);
    let tallies = |pair: Pair| {
        let prs = sample.by_pr(|case| {
            Some(Trials {
                baseline: tally::count_each(case, trials(pair.below), scoring)?,
                other: tally::count_each(case, trials(pair.above), scoring)?,
            })
        });
        PairedTallies::new(&prs, scoring.ranked_by)
    };
    let lead = |pair: Pair| {
        let coverage = basis::coverage(sample.cases(), trials(pair.below), trials(pair.above));
        let above = conditions[pair.above].name();
        let below = conditions[pair.below].name();
        tallies(pair).lead(above, below, coverage)
    };

    let all_pairs = PairTests::new(scores.len(), n_unshown, |pair| tallies(pair).test());
    let ranks = all_pairs.rank(&scores, inference, lead);
    for (entry, rank) in entries.iter_mut().zip(ranks) {
        entry.row.rank = Some(rank.rank);
        entry.row.rank_range = Some((rank.best, rank.worst));
    }

    let neighbours = Pair::neighbours(scores.len());
    let tests = cores::each(neighbours.len(), |index| {
        let test = all_pairs.between_neighbours()[index];
        match inference {
            Inference::Uncorrected => tallies(neighbours[index]).with_first_test(test),
            Inference::Corrected => test,
        }
    });
    let decisions = family::decide(&tests, &all_pairs.other_p_values(), inference);
    cores::each(neighbours.len(), |index| {
        lead(neighbours[index]).into_gap(&decisions[index])
    })
}
