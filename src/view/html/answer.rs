//! The answer in a sentence, and the grounds for it.

use serde::Serialize;

use crate::error::counted;
use crate::model::estimate::Conclusion;
use crate::model::evaluation::{Comparison, Scores};
use crate::model::report::Report;
use crate::model::results::{POOLED, Results};
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::link::{Link, Show};
use crate::view::scorecard::ProjectScorecard;
use crate::view::{conclusions, figures};

/// If there are more conditions than this, they are counted and not named.
const MOST_NAMED: usize = 3;

/// The answer is about the histories. If there are none, it is about the first scorecard or leaderboard.
pub fn answer(results: &Results) -> String {
    if results.histories().next().is_none() {
        if let Some(scorecard) = ProjectScorecard::all(results).next() {
            return scorecard.headline();
        }
        if let Some(leaderboard) = ProjectLeaderboard::all(results).next() {
            return leaderboard_answer(&leaderboard);
        }
    }
    let pooled = &results.pooled;
    let are_all_shared = results
        .histories()
        .all(|(_, metrics)| metrics.scores.conditions == pooled.conditions);
    if are_all_shared {
        pooled_answer(pooled, "condition")
    } else if pooled.conditions.is_empty() {
        "The histories share no condition, so each has its own results.".to_owned()
    } else {
        pooled_answer(pooled, "shared condition")
    }
}

fn leaderboard_answer(leaderboard: &ProjectLeaderboard) -> String {
    let mut headline = leaderboard.headline();
    if leaderboard.n_judges > 1 {
        return format!(
            "Under the first of {} judges, {headline}",
            leaderboard.n_judges
        );
    }
    // Any other headline starts with a condition's name, which must keep its case.
    if leaderboard.scores.rows.iter().all(|row| row.rank.is_none()) {
        headline[..1].make_ascii_uppercase();
    }
    headline
}

/// `noun` is what the sentence calls a condition of the pool.
fn pooled_answer(scores: &Scores, noun: &str) -> String {
    let baseline = &scores.baseline;
    let is_any_judged = scores.counts.values().any(|counts| counts.total > 0);
    let counts = match scores.counts.get(baseline) {
        Some(counts) if is_any_judged => counts,
        _ => return "No reference comment has been judged, so there is no result yet.".to_owned(),
    };
    if scores.comparisons.is_empty() {
        let recall = figures::percent(scores.judge_recall[baseline]);
        let total = counted(counts.total, "reference comment");
        return format!(
            "{baseline} caught {recall} of {total}, and there is no other {noun} to compare it with."
        );
    }
    let mut clauses = Vec::new();
    for (conclusion, amount) in [(Conclusion::Better, "more"), (Conclusion::Worse, "fewer")] {
        let Some(Subject { who, verb }) = Subject::new(scores, conclusion) else {
            continue;
        };
        if clauses.is_empty() {
            clauses.push(format!(
                "{who} {verb} {amount} of the reference comments than {baseline}"
            ));
        } else {
            clauses.push(format!("{who} {verb} {amount}"));
        }
    }
    let settled = clauses.join(", and ");
    match Subject::new(scores, Conclusion::CannotTell) {
        None => format!("{settled}."),
        Some(Subject { who, verb }) if settled.is_empty() => {
            format!(
                "This sample cannot tell whether {who} {verb} more of the reference comments than {baseline}."
            )
        }
        Some(Subject { who, .. }) => format!("{settled}; for {who}, this sample cannot tell."),
    }
}

/// The conditions that have one conclusion, as the subject of a clause, and the verb that agrees with it.
struct Subject {
    who: String,
    verb: &'static str,
}

impl Subject {
    fn new(scores: &Scores, conclusion: Conclusion) -> Option<Self> {
        let names: Vec<&str> = scores
            .comparisons
            .values()
            .filter(|comparison| comparison.evidence.conclusion == conclusion)
            .map(|comparison| comparison.condition.as_str())
            .collect();
        let (last, others) = names.split_last()?;
        let subject = if others.is_empty() {
            Self {
                who: (*last).to_owned(),
                verb: "catches",
            }
        } else if names.len() > MOST_NAMED {
            Self {
                who: counted(names.len(), "condition"),
                verb: "catch",
            }
        } else if conclusion == Conclusion::CannotTell {
            Self {
                who: format!("{} or {last}", others.join(", ")),
                verb: "catches",
            }
        } else {
            Self {
                who: format!("{} and {last}", others.join(", ")),
                verb: "catch",
            }
        };
        Some(subject)
    }
}

#[derive(Serialize)]
pub struct Grounds<'a> {
    condition: &'a str,
    conclusion: String,
    text: String,
    gained: Comments,
    lost: Comments,
}

#[derive(Serialize)]
struct Comments {
    count: usize,
    link: String,
}

/// The grounds for each comparison of the pool, or for the largest differences if there are many.
pub fn grounds(report: &Report) -> Vec<Grounds<'_>> {
    let mut comparisons: Vec<&Comparison> = report.results.pooled.comparisons.values().collect();
    if comparisons.len() > MOST_NAMED {
        let size =
            |comparison: &Comparison| comparison.evidence.difference.value.unwrap_or(0.0).abs();
        comparisons.sort_by(|first, second| size(second).total_cmp(&size(first)));
        comparisons.truncate(MOST_NAMED);
    }
    comparisons
        .into_iter()
        .map(|comparison| grounds_for(report, comparison))
        .collect()
}

fn grounds_for<'a>(report: &Report, comparison: &'a Comparison) -> Grounds<'a> {
    let Comparison {
        baseline,
        condition,
        evidence,
        ..
    } = comparison;
    let mut text = conclusions::grounds(comparison);
    let adjusted = Conclusion::from_test(
        evidence.difference.value.unwrap_or(0.0),
        comparison.adjusted_p_value,
    );
    if adjusted != evidence.conclusion {
        text += " Allowing for the number of comparisons, it may be chance.";
    }
    let link = Link::to(POOLED, &[condition]);
    let [gained, lost] = report.gained_and_lost(POOLED, baseline, condition);
    Grounds {
        condition,
        conclusion: evidence.conclusion.to_string(),
        text,
        gained: Comments {
            count: gained,
            link: link.show(Show::Gained).to_string(),
        },
        lost: Comments {
            count: lost,
            link: link.show(Show::Lost).to_string(),
        },
    }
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
            let comparison = Comparison {
                baseline: scores.baseline.clone(),
                condition: name.to_string(),
                baseline_recall: None,
                recall: None,
                evidence,
                adjusted_p_value: 1.0,
            };
            scores.comparisons.insert(name.to_string(), comparison);
        }
        pooled_answer(&scores, "condition")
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
