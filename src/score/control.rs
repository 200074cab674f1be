//! A learned condition is better only if it beats the control. A mere plea to be thorough raises recall too.

use super::grid::Grid;
use crate::model::basis::{Basis, Caveat};
use crate::model::condition::Condition;
use crate::model::estimate::Conclusion;
use crate::model::evaluation::Metrics;

/// What must be said if `condition` gains over `baseline`. Between two learned conditions, there is nothing to say.
pub fn caveat(baseline: &Condition, condition: &Condition, has_control: bool) -> Option<Caveat> {
    if !condition.is_learned() || baseline.is_learned() || baseline.is_control() {
        None
    } else if has_control {
        Some(Caveat::NotAgainstControl)
    } else {
        Some(Caveat::NoControl)
    }
}

/// Puts that caveat beside a "better". Where the control could have been the baseline, the word is only "ahead".
pub fn qualify(conclusion: &mut Conclusion, basis: &mut Basis, caveat: Option<Caveat>) {
    let Some(caveat) = caveat else {
        return;
    };
    if *conclusion != Conclusion::Better {
        return;
    }
    if caveat == Caveat::NotAgainstControl {
        *conclusion = Conclusion::Ahead;
    }
    basis.caveats.push(caveat);
}

/// Does the same for the neighbours on a project's leaderboards and its scorecard.
pub fn qualify_gaps(metrics: &mut Metrics, grid: &Grid) {
    let named = |name: &str| grid.conditions.iter().find(|known| known.name() == name);
    let boards = metrics.leaderboards.values_mut();
    let of_leaderboards = boards.flat_map(|board| &mut board.gaps);
    let of_scorecard = metrics.scorecard.iter_mut().flat_map(|card| &mut card.gaps);
    for gap in of_leaderboards.chain(of_scorecard) {
        if let Some(baseline) = named(&gap.other)
            && let Some(condition) = named(&gap.condition)
            && let Some(basis) = &mut gap.basis
        {
            let caveat = caveat(baseline, condition, grid.has_control);
            qualify(&mut gap.conclusion, basis, caveat);
        }
    }
}
