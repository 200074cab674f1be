//! The answer in a sentence, and the grounds for it.

use indexmap::IndexMap;
use serde::Serialize;

use crate::error::counted;
use crate::model::comment_budget::within;
use crate::model::estimate::ROUGH_BELOW;
use crate::model::evaluation::{Comparison, Scores};
use crate::model::report::Report;
use crate::model::results::{POOLED, Results};
use crate::view::conclusions::Statement;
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
    if let Some(reason) = conclusions::why_not_pooled(results) {
        return reason;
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
        let total = within(&counted(counts.total, "reference comment"), scores.budget);
        return format!(
            "{baseline} caught {recall} of {total}, and there is no other {noun} to compare it with."
        );
    }
    if let Some(primary) = scores.comparisons.values().find(|it| it.is_primary) {
        return format!("{}.", Statement::on_recall(primary).headline());
    }
    let (settled, open): (Vec<&Comparison>, Vec<&Comparison>) = scores
        .comparisons
        .values()
        .partition(|comparison| comparison.evidence.conclusion.is_settled());
    if settled.is_empty() {
        return nothing_is_settled(&open, scores);
    }
    let mut sentences: Vec<String> = settled
        .iter()
        .take(MOST_NAMED)
        .map(|comparison| format!("{}.", Statement::on_recall(comparison).headline()))
        .collect();
    if settled.len() > MOST_NAMED {
        sentences.push(format!(
            "{} in all are settled.",
            counted(settled.len(), "comparison")
        ));
    }
    if !open.is_empty() {
        sentences.push(format!("For {}, this sample cannot tell.", any_of(&open)));
    }
    sentences.join(" ")
}

/// One sentence for each baseline.
fn nothing_is_settled(open: &[&Comparison], scores: &Scores) -> String {
    let mut by_baseline: IndexMap<&str, Vec<&Comparison>> = IndexMap::new();
    for comparison in open {
        let own = by_baseline.entry(&comparison.baseline).or_default();
        own.push(comparison);
    }
    let mut sentences = Vec::new();
    for (baseline, comparisons) in by_baseline {
        let verb = if comparisons.len() > MOST_NAMED {
            "catch"
        } else {
            "catches"
        };
        let doubt = format!(
            "This sample cannot tell whether {} {verb} more of the reference comments than {baseline}",
            any_of(&comparisons)
        );
        sentences.push(within(&doubt, scores.budget) + ".");
    }
    sentences.join(" ")
}

/// `a, b or c`, or the number of conditions if they are many.
fn any_of(comparisons: &[&Comparison]) -> String {
    let names: Vec<&str> = comparisons
        .iter()
        .map(|comparison| comparison.condition.as_str())
        .collect();
    match &names[..] {
        [only] => (*only).to_owned(),
        [others @ .., last] if names.len() <= MOST_NAMED => {
            format!("{} or {last}", others.join(", "))
        }
        _ => counted(names.len(), "condition"),
    }
}

#[derive(Serialize)]
pub struct Grounds {
    headline: String,
    /// The two recalls and their difference.
    gist: String,
    text: String,
    gained: Comments,
    lost: Comments,
}

#[derive(Serialize)]
struct Comments {
    count: usize,
    link: String,
}

/// The grounds for each comparison of the pool. Of many, it gives the primary and the settled ones, and then the
/// largest differences.
pub fn grounds(report: &Report) -> Vec<Grounds> {
    let mut comparisons = report.results.pooled.primary_first();
    if comparisons.len() > MOST_NAMED {
        let size =
            |comparison: &Comparison| comparison.evidence.difference.value.unwrap_or(0.0).abs();
        let is_open = |comparison: &&Comparison| {
            !comparison.is_primary && !comparison.evidence.conclusion.is_settled()
        };
        comparisons.sort_by(|first, second| size(second).total_cmp(&size(first)));
        comparisons.sort_by_key(|comparison| (!comparison.is_primary, is_open(comparison)));
        let n_settled = comparisons.partition_point(|comparison| !is_open(comparison));
        comparisons.truncate(n_settled.max(MOST_NAMED));
    }
    comparisons
        .into_iter()
        .map(|comparison| grounds_for(report, comparison))
        .collect()
}

fn grounds_for(report: &Report, comparison: &Comparison) -> Grounds {
    let Comparison {
        baseline,
        condition,
        ..
    } = comparison;
    let statement = Statement::on_recall(comparison);
    let link = Link::to(POOLED, &[condition]);
    let [gained, lost] = report.gained_and_lost(POOLED, baseline, condition);
    Grounds {
        headline: statement.headline(),
        gist: gist(comparison),
        text: statement.grounds(),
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

fn gist(comparison: &Comparison) -> String {
    let evidence = &comparison.evidence;
    if evidence.n_prs == 0 {
        return "No comment was judged under both.".to_owned();
    }
    let rough = if evidence.n_prs < ROUGH_BELOW {
        "rough "
    } else {
        ""
    };
    format!(
        "It caught {} against {}, which is {} points ({rough}95% interval {}).",
        figures::percent(comparison.recall),
        figures::percent(comparison.baseline_recall),
        figures::points(evidence.difference.value),
        figures::points_range(evidence.difference.interval),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::estimate::Conclusion::{self, Better, CannotTell, Worse};
    use crate::model::estimate::{Estimate, Evidence};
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
            let evidence = Evidence {
                n_prs: 1,
                n_comments: 2,
                difference: Estimate::default(),
                is_rough: true,
                p_value: 1.0,
                conclusion: *conclusion,
                smallest_detectable: None,
                to_settle: None,
            };
            let comparison = Comparison {
                baseline: scores.baseline.clone(),
                condition: name.to_string(),
                baseline_recall: None,
                recall: None,
                budget: None,
                recall_over_all_comments: None,
                is_primary: false,
                evidence,
                adjusted_p_value: 1.0,
                basis: None,
            };
            scores.comparisons.insert(name.to_string(), comparison);
        }
        pooled_answer(&scores, "condition")
    }

    #[test]
    fn every_mix_of_conclusions_has_an_answer() {
        assert_eq!(answer_to(&[Worse]), "a against generic: worse.");
        assert_eq!(
            answer_to(&[Better, Worse, Better, CannotTell]),
            "a against generic: better. b against generic: worse. c against generic: better. \
             For d, this sample cannot tell."
        );
        assert_eq!(
            answer_to(&[CannotTell; 4]),
            "This sample cannot tell whether 4 conditions catch more of the reference comments than generic."
        );
    }
}
