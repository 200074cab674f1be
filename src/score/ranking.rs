//! Ranks the rows of a leaderboard or a scorecard, and says how far each rank is in doubt.

use crate::cores;
use crate::metrics::f_score;
use crate::model::estimate::Estimate;

#[derive(Clone, Copy)]
pub struct Rank {
    /// Counted from 1. Equal scores share a rank.
    pub rank: usize,
    /// The best and the worst rank that the row's gaps to all others allow.
    pub best: usize,
    pub worst: usize,
}

/// The score of one row minus that of a row below it, on the cases that both have.
pub struct Lead {
    pub difference: Estimate,
    pub n_prs: usize,
}

/// `rows` must be sorted by falling score, with the rows that have no score last. Those get no rank, so the result
/// can be shorter than `rows`.
pub fn rank<Row: Sync>(
    rows: &[Row],
    score: impl Fn(&Row) -> Option<f64>,
    lead: impl Fn(&Row, &Row) -> Lead + Sync,
) -> Vec<Rank> {
    let scores: Vec<f64> = rows.iter().filter_map(score).collect();
    let mut ranks = Vec::new();
    let mut pairs = Vec::new();
    for (index, own) in scores.iter().enumerate() {
        ranks.push(Rank {
            rank: 1 + scores.iter().filter(|other| *other > own).count(),
            best: 1,
            worst: scores.len(),
        });
        pairs.extend((index + 1..scores.len()).map(|below| (index, below)));
    }

    let leads = cores::map(&pairs, |&(above, below)| lead(&rows[above], &rows[below]));
    for ((above, below), lead) in pairs.into_iter().zip(leads) {
        let is_apart = f_score::is_apart(lead.difference, lead.n_prs);
        if is_apart && lead.difference.value > Some(0.0) {
            ranks[below].best += 1;
            ranks[above].worst -= 1;
        }
    }
    ranks
}
