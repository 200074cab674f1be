//! How far two judges agree: on single verdicts, and on the ranking.

use crate::metrics::{bootstrap, f_score, kappa};
use crate::model::evaluation::ByName;
use crate::model::evaluation::paired::{Paired, ShiftCounts};
use crate::model::leaderboard::{JudgeAgreement, Leaderboard};
use crate::score::grid::{Grid, GridCase};
use crate::score::sample::GridSample;

/// `first` and `second` are the names of two judges that have a leaderboard in `boards`.
pub fn measure(
    grid: &Grid,
    boards: &ByName<Leaderboard>,
    first: &str,
    second: &str,
) -> JudgeAgreement {
    let sample = GridSample::new(grid.cases(first));
    let tables = sample.case_sums(|case| verdict_table(case, case.under_judge(second)));
    let agreeing: Vec<[f64; 2]> = tables
        .iter()
        .map(|&[both, first_only, second_only, neither]| {
            [both + neither, both + first_only + second_only + neither]
        })
        .collect();
    let [_, n_verdicts] = bootstrap::totals(&agreeing);

    let mut ranks = shared_ranks(&boards[first], &boards[second]);
    let kendall_tau = f_score::kendall_tau(&ranks.values().copied().collect::<Vec<_>>());
    ranks.retain(|_, [first_rank, second_rank]| first_rank != second_rank);
    JudgeAgreement {
        judges: [first.to_owned(), second.to_owned()],
        n_verdicts: n_verdicts as usize,
        agreement: bootstrap::rate(&agreeing),
        kappa: bootstrap::estimate(&tables, kappa::kappa),
        kendall_tau,
        moves: ranks,
    }
}

/// Counts the verdicts of one case by who found a match: both judges, the first only, the second only, or neither.
/// It is `None` if there is no verdict that both gave.
fn verdict_table(first: GridCase, second: GridCase) -> Option<[f64; 4]> {
    let mut shifts = ShiftCounts::default();
    for reference in first.references() {
        for condition in &first.grid.conditions {
            if let Some(by_first) = reference.is_caught(condition)
                && let Some(by_second) = second.reference(reference.index).is_caught(condition)
            {
                shifts.add(Paired::from_verdicts(by_first, by_second));
            }
        }
    }
    if shifts.total() == 0 {
        return None;
    }
    Some([shifts.both, shifts.lost, shifts.gained, shifts.neither].map(|count| count as f64))
}

/// The rank of each condition on each of the two boards. A condition that only one judge ranks would shift the ranks
/// below it, so only those that both rank are counted.
fn shared_ranks(first: &Leaderboard, second: &Leaderboard) -> ByName<[usize; 2]> {
    let first = ranking_scores(first);
    let second = ranking_scores(second);
    let shared: Vec<&String> = first
        .keys()
        .filter(|name| second.contains_key(*name))
        .collect();
    let rank = |scores: &ByName<f64>, name: &String| {
        1 + shared
            .iter()
            .filter(|other| scores[**other] > scores[name])
            .count()
    };
    shared
        .iter()
        .map(|&name| (name.clone(), [rank(&first, name), rank(&second, name)]))
        .collect()
}

fn ranking_scores(board: &Leaderboard) -> ByName<f64> {
    board
        .rows
        .iter()
        .filter_map(|row| Some((row.condition.clone(), row.ranking_score()?)))
        .collect()
}
