//! Leaderboards: a row for each condition, which ranks are really apart, and how far the judges agree.

use super::conclusions;
use super::document::Document;
use super::figures::{
    UNDEFINED, decimal, estimate, p_value, percent, percent_range, points, points_range,
};
use super::paper::Card;
use crate::error::counted;
use crate::model::contrast::Precision;
use crate::model::estimate::{Estimate, ROUGH_BELOW};
use crate::model::leaderboard::{Gap, JudgeAgreement, Leaderboard, Scoring, SeverityRule, Tally};
use crate::model::results::Results;

pub fn sections(document: &mut Document, results: &Results, is_brief: bool) {
    for (project, metrics) in &results.projects {
        if let Some(scores) = &metrics.scorecard {
            let card = Card { project, scores };
            let all = [card.ranking()]
                .into_iter()
                .chain(card.details().filter(|_| !is_brief));
            all.filter(|it| !it.rows.is_empty())
                .for_each(|it| it.write(document));
        }
        // A rule judge's scores stand above.
        for (judge, board) in metrics
            .leaderboards
            .iter()
            .filter(|(_, it)| !(is_brief && it.method.is_by_rule()))
        {
            document.heading(title(project, judge, board));
            ranking(document, board);
            document.paragraph(sentence(board));
            document.list(exceptions(board, is_brief));
            if !is_brief {
                gaps(document, board);
                breakdowns(document, board);
            }
        }
        if !metrics.judge_agreement.is_empty() {
            document.heading(format_args!("The judges of {project}"));
            document.list(metrics.judge_agreement.iter().map(agreement));
        }
    }
}

pub fn title(project: &str, judge: &str, board: &Leaderboard) -> String {
    let rule = if board.scoring.severity == SeverityRule::LowNeutral {
        ", low-neutral"
    } else {
        ""
    };
    let by = if judge == crate::model::judge::USUAL {
        String::new()
    } else {
        format!(", judged by {judge}")
    };
    format!("Leaderboard of {project}{by}{rule}")
}

/// `F1`
pub fn f_name(scoring: &Scoring) -> String {
    format!("F{}", scoring.beta)
}

/// `53.8 (47 to 61)`
fn rate(estimate: Estimate) -> String {
    let interval = estimate
        .interval
        .map(|_| format!(" ({})", percent_range(estimate.interval)));
    decimal(estimate.value.map(|rate| rate * 100.0), 1) + &interval.unwrap_or_default()
}

fn cells(tally: &Tally) -> Vec<String> {
    let counts = [Some(tally.tp), tally.fp, Some(tally.missed)]
        .map(|it| it.map_or(UNDEFINED.to_owned(), |it| it.to_string()));
    [
        counts,
        [tally.precision, tally.recall, tally.f_score].map(rate),
    ]
    .concat()
}

pub fn possible_ranks(range: Option<(usize, usize)>) -> String {
    range.map_or(UNDEFINED.to_owned(), |(best, worst)| {
        if best == worst {
            best.to_string()
        } else {
            format!("{best} to {worst}")
        }
    })
}

fn ranking(document: &mut Document, board: &Leaderboard) {
    let rows = board.rows.iter().map(|row| {
        let rank = row
            .rank
            .map_or(UNDEFINED.to_owned(), |rank| rank.to_string());
        let others = [&row.silent_cases, &row.not_run_cases, &row.failed_cases]
            .map(|cases| cases.len().to_string());
        [
            vec![rank, row.condition.clone()],
            cells(&row.tally),
            vec![possible_ranks(row.rank_range)],
            others.into(),
        ]
        .concat()
    });
    let f_score = f_name(&board.scoring);
    let header = [
        "#",
        "Condition",
        "TP",
        "FP",
        "FN",
        "Precision",
        "Recall",
        &f_score,
        "Could rank",
        "Silent",
        "Not run",
        "Failed",
    ];
    document.table(&header, 2, rows);
}

/// Which ranks are really apart.
fn sentence(board: &Leaderboard) -> String {
    let rough = if board.n_prs < ROUGH_BELOW {
        "rough "
    } else {
        ""
    };
    let basis = format!(
        "Rates are in percent, with {rough}95% intervals from resampling the {}.",
        counted(board.n_prs, "PR")
    );
    if board.gaps.is_empty() {
        basis
    } else {
        format!("{basis} {}", which_are_apart(board))
    }
}

/// Empty where there is no gap to speak of.
pub fn which_are_apart(board: &Leaderboard) -> String {
    if board.gaps.is_empty() {
        return String::new();
    }
    let apart: Vec<&Gap> = board.gaps.iter().filter(|gap| gap.is_apart).collect();
    let gaps = format!("{} between neighbours", counted(board.gaps.len(), "gap"));
    if apart.is_empty() {
        return "No two neighbours are really apart.".to_owned();
    }
    let name = |gap: &&Gap| {
        format!(
            "{} over {}, {} {} points",
            gap.condition,
            gap.other,
            points_range(gap.difference.interval),
            f_name(&board.scoring)
        )
    };
    let (named, has) = (
        apart.iter().map(name).collect::<Vec<_>>().join("; "),
        if apart.len() == 1 { "has" } else { "have" },
    );
    let corrected = match board
        .gaps
        .iter()
        .filter(|gap| gap.adjusted_p_value < 0.05)
        .count()
    {
        0 => "none".to_owned(),
        count => count.to_string(),
    };
    format!(
        "Of the {gaps}, {} {has} an interval that excludes zero: {named}. After correcting for many comparisons, {corrected} would stand.",
        apart.len()
    )
}

/// What the rows leave out.
pub fn exceptions(board: &Leaderboard, is_brief: bool) -> Vec<String> {
    let mut notes = Vec::new();
    if board
        .rows
        .iter()
        .any(|row| row.silent_cases.len() + row.not_run_cases.len() + row.failed_cases.len() > 0)
    {
        notes.push("Where a tool was silent, the golden comments are missed. A PR that it was not run on, or whose review or judgment failed, is in none of its figures.".to_owned());
    }
    for row in board
        .rows
        .iter()
        .filter(|row| !row.not_run_cases.is_empty() && !is_brief)
    {
        notes.push(format!(
            "{} was not run on {}",
            row.condition,
            row.not_run_cases
                .iter()
                .map(|it| it.as_str())
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
    if !board.not_judged.is_empty() {
        notes.push(format!(
            "This judge's saved judgments do not cover {}. To rank them too, add a judge of your own under `judges:`.",
            board.not_judged.join(", ")
        ));
    }
    notes
}

fn gaps(document: &mut Document, board: &Leaderboard) {
    let rows = board.gaps.iter().map(|gap| {
        let apart = if gap.is_apart { "yes" } else { "no" }.to_owned();
        let interval = conclusions::rough(points_range(gap.difference.interval), gap.n_prs);
        vec![
            gap.condition.clone(),
            gap.other.clone(),
            apart,
            points(gap.difference.value),
            interval,
            p_value(gap.p_value),
            p_value(gap.adjusted_p_value),
        ]
    });
    if !board.gaps.is_empty() {
        document.table(
            &[
                "Above",
                "Below",
                "Apart",
                &format!("{} points", f_name(&board.scoring)),
                "95% interval",
                "p",
                "Holm p",
            ],
            3,
            rows,
        );
    }
}

fn breakdowns(document: &mut Document, board: &Leaderboard) {
    for (facet, values) in &board.breakdowns {
        let is_recall = values
            .values()
            .flatten()
            .any(|(_, tally)| tally.fp.is_none());
        let cell = |tally: &Tally| {
            if is_recall {
                format!(
                    "{}/{} {}",
                    tally.tp,
                    tally.tp + tally.missed,
                    rate(tally.recall)
                )
            } else {
                rate(tally.f_score)
            }
        };
        let rows = board.rows.iter().map(|row| {
            [row.condition.clone()]
                .into_iter()
                .chain(values.values().map(|by| cell(&by[&row.condition])))
                .collect()
        });
        let first = format!(
            "{} by {facet}",
            if is_recall {
                "Recall".to_owned()
            } else {
                f_name(&board.scoring)
            }
        );
        document.table(
            &[&*first]
                .into_iter()
                .chain(values.keys().map(String::as_str))
                .collect::<Vec<_>>(),
            1,
            rows,
        );
    }
}

pub fn agreement(it: &JudgeAgreement) -> String {
    let [first, second] = &it.judges;
    if it.n_verdicts == 0 {
        return format!("{first} and {second} have no verdict in common.");
    }
    let moves: Vec<String> = it
        .moves
        .iter()
        .map(|(name, [from, to])| format!("{name} {from} to {to}"))
        .collect();
    let moves = if moves.is_empty() {
        "No rank moves".to_owned()
    } else {
        format!("Ranks that move: {}", moves.join(", "))
    };
    format!(
        "{first} and {second} agree on {} of {} ({}), with kappa {}. {moves}; Kendall's tau is {}.",
        percent(it.agreement.value),
        counted(it.n_verdicts, "verdict"),
        percent_range(it.agreement.interval),
        estimate(it.kappa, 2),
        decimal(it.kendall_tau, 2),
    )
}

/// The two sides of a `diff`.
pub fn pair(
    document: &mut Document,
    Precision {
        scoring,
        tallies,
        gap,
    }: &Precision,
) {
    let (f_score, names) = (f_name(scoring), [&gap.other, &gap.condition]);
    let rows = names
        .into_iter()
        .zip(tallies)
        .map(|(name, tally)| [vec![name.clone()], cells(tally)].concat());
    document.table(
        &["", "TP", "FP", "FN", "Precision", "Recall", &f_score],
        1,
        rows,
    );
    document.paragraph(format!(
        "Over {}, {f_score} changes by {} points (95% interval {}; p {}). This sample {}.",
        counted(gap.n_prs, "PR"),
        points(gap.difference.value),
        conclusions::rough(points_range(gap.difference.interval), gap.n_prs),
        p_value(gap.p_value),
        conclusions::reach(gap.smallest_detectable, "difference"),
    ));
}
