//! The lines of the checked block that hold the conclusions, from recipe 2 on. Their format is frozen.

use crate::model::comment_budget::CommentBudget;
use crate::model::estimate::Conclusion;
use crate::model::evaluation::{Comparison, Metrics, Scores};
use crate::model::gap::Gap;

/// Each conclusion of one project: on recall if it is a history, then of its leaderboards, then of its scorecard.
pub fn of_project(name: &str, metrics: &Metrics) -> Vec<String> {
    let mut lines = Vec::new();
    if !metrics.is_benchmark {
        lines.extend(on_recall(name, &metrics.scores));
    }
    for (judge, leaderboard) in &metrics.leaderboards {
        let measure = if leaderboard.scoring.is_partial() {
            "recall"
        } else {
            "f_score"
        };
        let within = budget_word(leaderboard.scoring.budget);
        for gap in &leaderboard.gaps {
            lines.push(format!(
                "{} {measure} by {judge}{within}",
                gap_line(name, gap)
            ));
        }
    }
    for gap in metrics.scorecard.iter().flat_map(|card| &card.gaps) {
        lines.push(format!("{} score", gap_line(name, gap)));
    }
    lines
}

/// `NAME generic_vs_tuned_all conclusion cannot_tell`, for a history or the pool.
pub fn on_recall(name: &str, scores: &Scores) -> Vec<String> {
    let comparisons = scores.comparisons.values();
    comparisons
        .map(|comparison| {
            let conclusion = comparison.evidence.conclusion;
            line(
                name,
                &comparison.baseline,
                &comparison.condition,
                conclusion,
            ) + &last_words(comparison)
        })
        .collect()
}

/// ` within_5`, to end a line with. It is empty without a budget.
pub fn budget_word(budget: Option<CommentBudget>) -> String {
    budget.map_or(String::new(), |budget| format!(" within_{}", budget.get()))
}

/// ` within_5 primary`, as far as they apply.
pub fn last_words(comparison: &Comparison) -> String {
    let mut words = budget_word(comparison.budget);
    if comparison.is_primary {
        words += " primary";
    }
    words
}

fn gap_line(name: &str, gap: &Gap) -> String {
    line(name, &gap.other, &gap.condition, gap.conclusion)
}

fn line(name: &str, baseline: &str, condition: &str, conclusion: Conclusion) -> String {
    let word = match conclusion {
        Conclusion::Better => "better",
        Conclusion::Ahead => "ahead",
        Conclusion::Worse => "worse",
        Conclusion::CannotTell => "cannot_tell",
    };
    format!("{name} {baseline}_vs_{condition} conclusion {word}")
}
