//! Who leads a leaderboard, and whether that lead is real.

use serde::Serialize;

use crate::model::results::Results;
use crate::view::figures::percent;
use crate::view::leaderboard;
use crate::view::paper::{Board, Card};

pub fn lead(board: &Board) -> String {
    let (project, scores) = (board.project, board.scores);
    let Some(first) = scores.rows.first().filter(|row| row.rank.is_some()) else {
        return format!("nothing in {project} has a score yet.");
    };
    let (name, score) = (
        &first.condition,
        format!(
            "an {} of {}",
            board.f_name(),
            percent(first.tally.f_score.value)
        ),
    );
    let Some(gap) = scores.gaps.first() else {
        return format!(
            "{name} has {score} on {project}, and there is no other condition to rank it against."
        );
    };
    let tied: Vec<&str> = scores.rows[1..]
        .iter()
        .filter(|row| row.rank == first.rank)
        .map(|it| &*it.condition)
        .collect();
    if !tied.is_empty() {
        return format!(
            "{name} shares the lead of {project} with {}, at {score}.",
            tied.join(" and ")
        );
    }
    let next = &gap.other;
    let standing = match (gap.is_apart, gap.adjusted_p_value < 0.05) {
        (false, _) => format!("but this sample cannot tell it from {next}"),
        _ if gap.difference.value < Some(0.0) => {
            format!("but is behind {next} on the PRs that both were judged on")
        }
        (true, true) => format!("and is really ahead of {next}"),
        (true, false) if scores.gaps.len() == 1 => format!("but the gap to {next} may be chance"),
        (true, false) => {
            format!("and is apart from {next}, though not after correcting for many comparisons")
        }
    };
    format!("{name} leads {project} with {score}, {standing}.")
}

/// The opening sentence, where the report is of benchmarks alone.
pub fn opening(board: &Board) -> String {
    let mut lead = lead(board);
    if board.n_judges > 1 {
        return format!("Under the first of {} judges, {lead}", board.n_judges);
    }
    if board.scores.rows.iter().all(|row| row.rank.is_none()) {
        lead[..1].make_ascii_uppercase();
    }
    lead
}

#[derive(Serialize)]
pub struct Summary {
    name: String,
    title: String,
    text: String,
}

/// `answer` is what the page has said already.
pub fn summaries(results: &Results, answer: &str) -> Vec<Summary> {
    let cards = Card::all(results).map(|card| {
        let lead = if card.lead() == answer {
            String::new()
        } else {
            card.lead() + " "
        };
        Summary {
            name: card.name("scores"),
            title: format!("Scores of {}", card.project),
            text: lead + &card.definition(),
        }
    });
    let boards = Board::all(results).filter(|board| !board.scores.method.is_by_rule());
    cards
        .chain(boards.map(|board| summary(&board, answer)))
        .collect()
}

fn summary(board: &Board, answer: &str) -> Summary {
    let (lead, gaps) = (lead(board), leaderboard::which_are_apart(board.scores));
    let text = if answer.ends_with(&lead) && !gaps.is_empty() {
        gaps
    } else {
        format!("{lead} {gaps}")
    };
    Summary {
        name: board.name("leaderboard"),
        title: board.title(),
        text,
    }
}
