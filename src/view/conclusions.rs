//! What a comparison allows one to say, in words.

use super::figures::{p_value, percent, points, points_range, thousands};
use crate::error::counted;
use crate::model::estimate::Evidence;
use crate::model::evaluation::Comparison;

/// `tuned_100 against generic: cannot tell. Recall is …`
pub fn sentence(comparison: &Comparison) -> String {
    format!(
        "{} against {}: {}. {}",
        comparison.condition,
        comparison.baseline,
        comparison.evidence.conclusion,
        grounds(comparison)
    )
}

/// The figures that the conclusion rests on, and what it would take to settle an open question.
pub(super) fn grounds(comparison: &Comparison) -> String {
    let evidence = &comparison.evidence;
    if evidence.n_comments == 0 {
        return "No comment was judged under both.".to_owned();
    }
    let mut grounds = format!(
        "Recall is {} against {}, {}.",
        percent(comparison.recall),
        percent(comparison.baseline_recall),
        difference(evidence)
    );
    if let Some(needed) = evidence.to_settle {
        grounds += &format!(
            " {} To settle {:.1} points would take about {} comments.",
            sensitivity(evidence.smallest_detectable, "difference"),
            needed.difference * 100.0,
            thousands(needed.comments)
        );
    }
    grounds
}

/// `+3.7 points (95% interval -1.7 to +9.1; p 0.23281; 242 comments in 128 PRs)`
fn difference(evidence: &Evidence) -> String {
    format!(
        "{} points ({}95% interval {}; p {}; {} in {})",
        points(evidence.difference.value),
        if evidence.is_rough { "rough " } else { "" },
        points_range(evidence.difference.interval),
        p_value(evidence.p_value),
        counted(evidence.n_comments, "comment"),
        counted(evidence.n_prs, "PR"),
    )
}

/// `This sample could detect a drop of 8.2 points or more.`
pub(super) fn sensitivity(smallest_detectable: Option<f64>, change: &str) -> String {
    match smallest_detectable {
        Some(size) => format!(
            "This sample could detect a {change} of {:.1} points or more.",
            size * 100.0
        ),
        None => format!("This sample is too small to detect any {change} reliably."),
    }
}
