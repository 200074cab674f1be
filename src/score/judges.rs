//! How far two judges agree: on single verdicts, and on the ranking.

use super::observations::ObservedCase;
use crate::metrics::{bootstrap, f_score, kappa};
use crate::model::evaluation::ByName;
use crate::model::leaderboard::{JudgeAgreement, Leaderboard};

/// `pair` holds the places of two boards, and `observed` the same cases as each of the two judges found them.
pub fn agreement(
    boards: &ByName<Leaderboard>,
    pair: [usize; 2],
    observed: [&[ObservedCase]; 2],
) -> JudgeAgreement {
    let mut prs = indexmap::IndexMap::<&str, [f64; 4]>::new();
    for (one, other) in observed[0].iter().zip(observed[1]) {
        let outcomes = one
            .references
            .iter()
            .zip(&other.references)
            .flat_map(|(a, b)| a.outcomes.iter().zip(&b.outcomes));
        for (a, b) in outcomes.filter_map(|(a, b)| a.zip(*b)) {
            prs.entry(one.case.id.pr()).or_default()
                [2 * usize::from(!a.is_caught) + usize::from(!b.is_caught)] += 1.0;
        }
    }
    let tables: Vec<[f64; 4]> = prs.into_values().collect();
    let agreeing: Vec<[f64; 2]> = tables
        .iter()
        .map(|it| [it[0] + it[3], it.iter().sum()])
        .collect();

    // A condition that only one judge ranks would shift the ranks below it, so both rank just the shared ones.
    let score = |board: usize, name: &str| {
        boards[board]
            .rows
            .iter()
            .find(|row| row.condition == name)?
            .tally
            .f_score
            .value
    };
    let scores = boards[pair[0]].rows.iter().filter_map(|row| {
        Some((
            &row.condition,
            [
                score(pair[0], &row.condition)?,
                score(pair[1], &row.condition)?,
            ],
        ))
    });
    let rank = |own: [f64; 2]| {
        [0, 1].map(|side| {
            1 + scores
                .clone()
                .filter(|(_, other)| other[side] > own[side])
                .count()
        })
    };
    let mut ranks: ByName<[usize; 2]> = scores
        .clone()
        .map(|(name, own)| (name.clone(), rank(own)))
        .collect();
    let kendall_tau = f_score::kendall_tau(&ranks.values().copied().collect::<Vec<_>>());
    ranks.retain(|_, [first, second]| first != second);
    JudgeAgreement {
        judges: pair.map(|at| boards.keys()[at].clone()),
        n_verdicts: bootstrap::totals(&agreeing)[1] as usize,
        agreement: bootstrap::rate(&agreeing),
        kappa: bootstrap::estimate(&tables, kappa::kappa),
        kendall_tau,
        moves: ranks,
    }
}
