//! What the comparisons allow one to say, in a table and in words.

use super::document::Document;
use super::figures::{
    UNDEFINED, decimal, p_value, percent, percent_range, points, points_range, share_within,
    thousands,
};
use crate::error::counted;
use crate::model::estimate::{Evidence, ROUGH_BELOW};
use crate::model::evaluation::Comparison;
use crate::model::results::Results;

/// `tuned_100 against generic: cannot tell. Recall is …`
pub fn sentence(comparison: &Comparison) -> String {
    let Comparison {
        baseline,
        condition,
        evidence,
        ..
    } = comparison;
    format!(
        "{condition} against {baseline}: {}. {}",
        evidence.conclusion,
        grounds(comparison)
    )
}

pub(super) fn grounds(comparison: &Comparison) -> String {
    let evidence = &comparison.evidence;
    if evidence.n_comments == 0 {
        return "No comment was judged under both.".to_owned();
    }
    let [new, old] = [comparison.recall, comparison.baseline_recall].map(percent);
    let open = evidence.to_settle.map(|needed| {
        let (comments, size) = (thousands(needed.comments), needed.difference * 100.0);
        format!(
            " This sample {}. To settle {size:.1} points would take about {comments} comments.",
            reach(evidence.smallest_detectable, "difference")
        )
    });
    format!(
        "Recall is {new} against {old}, {}.{}",
        difference(evidence),
        open.unwrap_or_default()
    )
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

/// `could detect a drop of 8.2 points or more`
pub(super) fn reach(smallest_detectable: Option<f64>, what: &str) -> String {
    smallest_detectable.map_or(
        format!("is too small to detect any {what} reliably"),
        |size| {
            format!(
                "could detect a {what} of {:.1} points or more",
                size * 100.0
            )
        },
    )
}

pub(super) fn section(document: &mut Document, results: &Results) {
    let all = results
        .scores()
        .flat_map(|(project, scores)| scores.comparisons.values().map(move |it| (project, it)));
    let rows = all.map(|(project, comparison)| {
        let evidence = &comparison.evidence;
        vec![
            project.to_owned(),
            comparison.condition.clone(),
            evidence.conclusion.to_string(),
            points(evidence.difference.value),
            rough(points_range(evidence.difference.interval), evidence.n_prs),
            p_value(evidence.p_value),
            p_value(comparison.adjusted_p_value),
            decimal(evidence.smallest_detectable.map(|size| size * 100.0), 1),
            evidence
                .to_settle
                .map_or(UNDEFINED.to_owned(), |needed| thousands(needed.comments)),
        ]
    });
    let header = [
        "Project",
        "Condition",
        "Conclusion",
        "Points",
        "95% interval",
        "p",
        "Holm p",
        "Detectable",
        "To settle",
    ];
    if document.section(
        &format!("Against {}", results.pooled.baseline),
        &header,
        3,
        rows,
    ) {
        let trials = if results.pooled.trials.is_empty() {
            ""
        } else {
            ", on the mean of each condition's trials"
        };
        document.paragraph(format!("p is a sign-flip test over PRs{trials}."));
        document.list(results.pooled.comparisons.values().map(sentence));
    }
}

/// An interval, marked if it rests on few PRs.
pub(super) fn rough(interval: String, prs: usize) -> String {
    if prs < ROUGH_BELOW && interval != UNDEFINED {
        format!("{interval} (rough)")
    } else {
        interval
    }
}

pub(super) fn trials(document: &mut Document, results: &Results) {
    let all = results
        .scores()
        .flat_map(|(project, scores)| scores.trials.iter().map(move |it| (project, scores, it)));
    let rows = all.map(|(project, scores, (condition, trials))| {
        vec![
            project.to_owned(),
            condition.clone(),
            trials
                .recalls
                .iter()
                .map(|recall| percent(*recall))
                .collect::<Vec<_>>()
                .join(", "),
            percent(trials.mean.value),
            rough(percent_range(trials.mean.interval), scores.n_prs),
            decimal(trials.standard_deviation.map(|size| size * 100.0), 1),
            share_within(
                trials.unstable,
                trials.n_comments,
                trials.unstable_share.interval,
            ),
        ]
    });
    let header = [
        "Project",
        "Condition",
        "Trials",
        "Mean",
        "95% interval",
        "SD, points",
        "Caught only sometimes",
    ];
    document.section("Run-to-run noise", &header, 3, rows);
}
