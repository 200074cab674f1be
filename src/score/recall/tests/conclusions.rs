//! The conclusions of small made-up samples, under both recipes.

use super::*;
use crate::model::basis::Caveat;
use crate::model::estimate::Conclusion::{Better, CannotTell};
use crate::model::estimate::Inference::{Corrected, Uncorrected};
use crate::view::conclusions::sentence;

/// `groups` says how many comments have each pattern of signs.
fn ours(inference: Inference, conditions: &[&str], groups: &[(usize, &str)]) -> Comparison {
    let comments: Vec<&str> = groups
        .iter()
        .flat_map(|&(count, signs)| vec![signs; count])
        .collect();
    scores_by(inference, conditions, &comments).comparisons["generic_vs_ours"].clone()
}

fn caveats(comparison: &Comparison) -> &[Caveat] {
    &comparison.basis.as_ref().unwrap().caveats
}

#[test]
fn the_best_of_several_conditions_must_clear_a_higher_bar() {
    let conditions = ["generic", "ours", "second", "third"];
    let groups = [(6, "-+--"), (6, "++++")];
    let first = ours(Uncorrected, &conditions, &groups);
    let second = ours(Corrected, &conditions, &groups);
    assert_eq!(first.evidence.conclusion, Better);
    assert_eq!(second.evidence.conclusion, CannotTell);
    assert!(second.evidence.to_settle.unwrap().comments > 12);
    insta::assert_snapshot!(sentence(&first), @"");
    insta::assert_snapshot!(sentence(&second), @"");

    let clear = ours(Corrected, &conditions, &[(7, "-+--"), (6, "++++")]);
    assert_eq!(clear.evidence.conclusion, Better);
    assert_eq!(caveats(&clear), []);
}

#[test]
fn one_lucky_trial_is_not_better_than_five() {
    let conditions = [
        "generic",
        "generic@2",
        "generic@3",
        "generic@4",
        "generic@5",
        "ours",
    ];
    let groups = [(4, "-+++++"), (3, "+++-++"), (13, "++++++")];
    let first = ours(Uncorrected, &conditions, &groups);
    assert_eq!(first.evidence.conclusion, Better);
    insta::assert_snapshot!(sentence(&first), @"");
    let second = ours(Corrected, &conditions, &groups);
    assert_eq!(second.evidence.conclusion, CannotTell);
    assert!((second.evidence.p_value - 2.0 * (5.0_f64 / 6.0).powi(7)).abs() < 1e-12);
}

#[test]
fn where_the_interval_and_the_word_disagree_the_sentence_says_why() {
    for inference in [Uncorrected, Corrected] {
        let too_few = ours(inference, &["generic", "ours"], &[(5, "-+")]);
        assert_eq!(too_few.evidence.conclusion, CannotTell);
        assert!(sentence(&too_few).contains("The interval excludes zero, but it is approximate"));

        let conditions = [
            "generic",
            "generic@2",
            "generic@3",
            "ours",
            "ours@2",
            "ours@3",
        ];
        let slight = ours(inference, &conditions, &[(6, "++-+++"), (20, "------")]);
        assert_eq!(slight.evidence.conclusion, Better);
        assert!(sentence(&slight).contains("The interval includes zero, but it is widened"));
    }
}

#[test]
fn a_detectable_difference_is_a_possible_one() {
    let groups = [(3, "-+"), (3, "+-"), (6, "++"), (6, "--")];
    let first = ours(Uncorrected, &["generic", "ours"], &groups);
    assert!(first.evidence.smallest_detectable.unwrap() > 0.5);
    assert_eq!(caveats(&first), [Caveat::ImpossibleDetectable]);
    assert!(sentence(&first).contains("which is more than is possible"));
    let second = ours(Corrected, &["generic", "ours"], &groups);
    assert_eq!(second.evidence.smallest_detectable, None);
    assert!(sentence(&second).contains("too small to detect any difference reliably."));

    let near_the_top = ours(Corrected, &["generic", "ours"], &[(36, "++"), (4, "--")]);
    assert!(
        sentence(&near_the_top).contains("a drop of 22.5 points or more, and no possible gain")
    );
}
