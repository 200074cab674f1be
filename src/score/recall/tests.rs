//! Scores of small made-up samples.

mod conclusions;

use std::collections::BTreeMap;

use serde_json::{from_value, json};

use super::*;
use crate::model::case::{AuthorKind, Case, CaseOrigin, ReferenceComment, TestableRevision};
use crate::model::review::Review;
use crate::model::verdict::Judgment;

const TOUCHED_FILE: &str = "touched.rs";

/// A PR with one reference comment on this file.
fn case(number: usize, file: &str) -> Case {
    let sha = "0".repeat(40);
    let revision = json!({"pr_number": number, "head_sha": sha, "merge_base_sha": sha});
    let revision: TestableRevision = from_value(revision).unwrap();
    Case {
        id: revision.id(),
        origin: CaseOrigin::HeldOut {
            revision,
            description: None,
        },
        title: String::new(),
        references: vec![ReferenceComment {
            body: String::new(),
            author: String::new(),
            author_kind: AuthorKind::Human,
            file_path: Some(file.to_owned()),
            line_number: None,
            is_resolved: None,
            category: "c".to_owned(),
            dimension: String::new(),
            severity: None,
            span: None,
            labels: Default::default(),
            position: None,
        }],
    }
}

/// The review has two comments, and costs a dollar.
fn judged_review(is_caught: bool) -> (Review, Judgment) {
    let review = json!({"general_comments": [{"comment": "a"}, {"comment": "b"}], "cost_usd": 1.0});
    let verdict = json!({
        "human_comment_index": 0,
        "verdict": if is_caught { "match" } else { "no_match" },
        "matched_ai_comment_index": is_caught.then_some(1),
    });
    (
        from_value(review).unwrap(),
        from_value(json!({"verdicts": [verdict]})).unwrap(),
    )
}

/// Each comment is a PR of its own, written with one sign for each condition: `+` is caught, `-` is missed, and `?`
/// is failed. An `x` at the end makes the comment unreachable.
fn grid_of(conditions: &[&str], comments: &[&str]) -> Grid {
    let mut cases = Vec::new();
    for (number, signs) in comments.iter().enumerate() {
        let mut reviews = BTreeMap::new();
        for (condition, sign) in conditions.iter().zip(signs.chars()) {
            if sign != '?' {
                reviews.insert((*condition).to_owned(), judged_review(sign == '+'));
            }
        }
        let file = if signs.ends_with('x') {
            "other.rs"
        } else {
            TOUCHED_FILE
        };
        cases.push((case(number, file), reviews));
    }
    let conditions = conditions
        .iter()
        .filter_map(|name| Condition::from_folder(name))
        .collect();
    let similarities = Similarities {
        rouge_l: 0.5,
        chrf: 0.0,
        dice: 0.0,
    };
    Grid::made_up(conditions, cases, TOUCHED_FILE, similarities)
}

fn scores_by(inference: Inference, conditions: &[&str], comments: &[&str]) -> Scores {
    let grid = grid_of(conditions, comments);
    let sample = GridSample::new(grid.cases_under_first_judge());
    score(&sample, &grid.conditions, &[&grid], inference)
}

fn scores_of(conditions: &[&str], comments: &[&str]) -> Scores {
    scores_by(Inference::Uncorrected, conditions, comments)
}

fn scores(comments: &[&str]) -> Scores {
    scores_of(&["tuned_5", "generic"], comments)
}

#[test]
fn a_comment_counts_by_the_share_of_trials_that_caught_it() {
    let scores = scores_of(
        &["generic", "generic@2", "ours"],
        &["+-+", "--+", "+++", "-+-", "+?+"],
    );
    let (comparison, trials) = (
        &scores.comparisons["generic_vs_ours"],
        &scores.trials["generic"],
    );
    assert_eq!(
        (scores.comparisons.len(), comparison.evidence.n_comments),
        (1, 4)
    );
    assert_eq!(
        (comparison.baseline_recall, comparison.recall),
        (Some(0.5), Some(0.75))
    );
    assert_eq!(comparison.evidence.difference.value, Some(0.25));
    assert_eq!(
        (
            trials.unstable,
            trials.n_comments,
            trials.standard_deviation
        ),
        (2, 4, Some(0.0))
    );
    let repeated = scores.ensembles[0].repeated.as_ref().unwrap();
    assert_eq!(
        (repeated.members.join(" "), repeated.recall.matches),
        ("generic generic@2".to_owned(), 3)
    );
}

#[test]
fn recall_has_a_price() {
    let scores = scores(&["+-", "--", "+-", "--"]);
    let (tuned, generic) = (&scores.estimates["tuned_5"], &scores.estimates["generic"]);
    assert_eq!(
        [
            tuned.comments_per_case,
            tuned.matched_share,
            tuned.cost_per_catch
        ]
        .map(|estimate| estimate.value),
        [2.0, 0.25, 2.0].map(Some)
    );
    assert_eq!(
        (generic.cost_per_catch.value, generic.cost_per_case.value),
        (None, Some(1.0))
    );
}

#[test]
fn a_failed_case_is_neither_a_miss_nor_half_of_a_pair() {
    let scores = scores(&["++", "+-", "+-", "-+", "--x", "?+"]);
    let (tuned, generic) = (&scores.counts["tuned_5"], &scores.counts["generic"]);
    assert_eq!(
        (
            tuned.matches,
            tuned.total,
            tuned.failed_cases,
            tuned.ai_comments
        ),
        (3, 5, 1, 10)
    );
    assert_eq!(
        (generic.matches, generic.total, generic.failed_cases),
        (3, 6, 0)
    );
    let test = &scores.mcnemar["generic_vs_tuned_5"];
    assert_eq!(
        (test.n_complete, test.discordant_b, test.discordant_c),
        (5, 1, 2)
    );
    assert_eq!((test.odds_ratio, test.difference), (Some(2.0), Some(0.2)));
    assert_eq!(
        (
            scores.ensembles[0].recall.matches,
            scores.ensembles[0].recall.total
        ),
        (4, 5)
    );
    assert_eq!(
        scores.reachable_recall["tuned_5"].reachable_recall,
        Some(0.75)
    );
}

#[test]
fn a_rate_of_nothing_is_undefined() {
    let scores = scores(&["?+"]);
    assert_eq!(
        (
            scores.judge_recall["tuned_5"],
            scores.non_llm_metrics["tuned_5"].avg_rouge_l
        ),
        (None, None)
    );
    assert_eq!(scores.mcnemar["generic_vs_tuned_5"].difference, None);
}
