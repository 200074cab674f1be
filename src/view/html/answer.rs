//! The answer in a sentence, and the grounds for it.

use serde::Serialize;

use super::lead;
use crate::error::counted;
use crate::model::estimate::Conclusion;
use crate::model::evaluation::{Comparison, Scores};
use crate::model::report::Report;
use crate::model::results::{POOLED, Results};
use crate::view::paper::link::{Link, Show};
use crate::view::paper::{Board, Card};
use crate::view::{conclusions, figures};

/// More conditions than this are counted and not named.
const NAMED_UP_TO: usize = 3;

/// Of the histories, or without any, of the first scorecard or leaderboard.
pub fn answer(results: &Results) -> String {
    let (pooled, has_histories) = (&results.pooled, results.histories().next().is_some());
    let is_any_unshared = results
        .histories()
        .any(|(_, it)| it.scores.conditions != pooled.conditions);
    if let Some(card) = Card::all(results).next().filter(|_| !has_histories) {
        return card.lead();
    }
    match Board::all(results).next() {
        Some(board) if !has_histories => lead::opening(&board),
        _ if is_any_unshared && pooled.conditions.is_empty() => {
            "The histories share no condition, so each has its own results.".to_owned()
        }
        _ => of_pool(
            pooled,
            if is_any_unshared {
                "shared condition"
            } else {
                "condition"
            },
        ),
    }
}

fn of_pool(scores: &Scores, condition: &str) -> String {
    let baseline = &scores.baseline;
    let Some(counts) = scores
        .counts
        .get(baseline)
        .filter(|_| scores.counts.values().any(|it| it.total > 0))
    else {
        return "No reference comment has been judged, so there is no result yet.".to_owned();
    };
    if scores.comparisons.is_empty() {
        let (recall, total) = (
            figures::percent(scores.judge_recall[baseline]),
            counted(counts.total, "reference comment"),
        );
        return format!(
            "{baseline} caught {recall} of {total}, and there is no other {condition} to compare it with."
        );
    }
    let subject = |conclusion, joint: &str| {
        let all = scores
            .comparisons
            .values()
            .filter(|it| it.evidence.conclusion == conclusion);
        let names: Vec<&str> = all.map(|it| it.condition.as_str()).collect();
        let (last, others) = names.split_last()?;
        Some(match others.len() {
            0 => ((*last).to_owned(), "catches"),
            NAMED_UP_TO.. => (counted(names.len(), "condition"), "catch"),
            _ => (
                format!("{} {joint} {last}", others.join(", ")),
                if joint == "or" { "catches" } else { "catch" },
            ),
        })
    };
    let told = [(Conclusion::Better, "more"), (Conclusion::Worse, "fewer")].into_iter();
    let told = told
        .filter_map(|(conclusion, word)| Some((subject(conclusion, "and")?, word)))
        .enumerate();
    let told: Vec<String> = told
        .map(|(at, ((who, verb), word))| match at {
            0 => format!("{who} {verb} {word} of the reference comments than {baseline}"),
            _ => format!("{who} {verb} {word}"),
        })
        .collect();
    match (told.join(", and "), subject(Conclusion::CannotTell, "or")) {
        (told, None) => format!("{told}."),
        (told, Some((who, verb))) if told.is_empty() => {
            format!(
                "This sample cannot tell whether {who} {verb} more of the reference comments than {baseline}."
            )
        }
        (told, Some((who, _))) => format!("{told}; for {who}, this sample cannot tell."),
    }
}

#[derive(Serialize)]
pub struct Grounds<'a> {
    condition: &'a str,
    conclusion: String,
    text: String,
    /// How many comments, and the link to them.
    gained: (usize, String),
    lost: (usize, String),
}

/// For each comparison, or for the largest differences if there are many.
pub fn grounds(report: &Report) -> Vec<Grounds<'_>> {
    let mut all: Vec<&Comparison> = report.results.pooled.comparisons.values().collect();
    if all.len() > NAMED_UP_TO {
        let size = |it: &Comparison| it.evidence.difference.value.unwrap_or(0.0).abs();
        all.sort_by(|a, b| size(b).total_cmp(&size(a)));
    }
    let all = all.into_iter().take(NAMED_UP_TO).map(|it| {
        let (link, conclusion) = (Link::to(POOLED, &[&it.condition]), it.evidence.conclusion);
        let [gained, lost] = report.gained_and_lost(POOLED, &it.baseline, &it.condition);
        let adjusted = Conclusion::of(
            it.evidence.difference.value.unwrap_or(0.0),
            it.adjusted_p_value,
        );
        let doubt = if adjusted == conclusion {
            ""
        } else {
            " Allowing for the number of comparisons, it may be chance."
        };
        Grounds {
            condition: &it.condition,
            conclusion: conclusion.to_string(),
            text: conclusions::grounds(it) + doubt,
            gained: (gained, link.show(Show::Gained).to_string()),
            lost: (lost, link.show(Show::Lost).to_string()),
        }
    });
    all.collect()
}

#[cfg(test)]
mod tests {
    use super::Conclusion::{Better, CannotTell, Worse};
    use super::*;
    use crate::metrics::difference;
    use crate::model::evaluation::Counts;

    fn answer_to(conclusions: &[Conclusion]) -> String {
        let mut scores = Scores {
            baseline: "generic".into(),
            ..Scores::default()
        };
        let counts = Counts {
            matches: 1,
            total: 2,
            cases: 1,
            failed_cases: 0,
            not_run_cases: 0,
            ai_comments: 1,
            matched_ai_comments: 1,
            same_line_no_match: 0,
        };
        scores.counts.insert("generic".into(), counts);
        for (conclusion, name) in conclusions.iter().zip('a'..) {
            let mut evidence = difference::evidence(&[], 1);
            evidence.conclusion = *conclusion;
            let (baseline, condition) = (scores.baseline.clone(), name.to_string());
            let comparison = Comparison {
                baseline,
                condition,
                baseline_recall: None,
                recall: None,
                evidence,
                adjusted_p_value: 1.0,
            };
            scores.comparisons.insert(name.to_string(), comparison);
        }
        of_pool(&scores, "condition")
    }

    #[test]
    fn every_mix_of_conclusions_is_one_sentence() {
        assert_eq!(
            answer_to(&[Worse]),
            "a catches fewer of the reference comments than generic."
        );
        assert_eq!(
            answer_to(&[Better, Worse, Better, CannotTell]),
            "a and c catch more of the reference comments than generic, and b catches fewer; \
             for d, this sample cannot tell."
        );
        assert_eq!(
            answer_to(&[CannotTell; 4]),
            "This sample cannot tell whether 4 conditions catch more of the reference comments than generic."
        );
    }
}
