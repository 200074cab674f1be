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
    insta::assert_snapshot!(sentence(&first), @"ours against generic: better, but not after correcting for 3 comparisons. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval +13.4 to +75.0; p 0.03125; 12 comments in 12 PRs). It made 2.0 comments a case against 2.0. Corrected for 3 comparisons, p is 0.09375, so recipe 2 cannot tell.");
    insta::assert_snapshot!(sentence(&second), @"ours against generic: cannot tell. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval +13.4 to +75.0; p 0.03125, or 0.09375 corrected for 3 comparisons; 12 comments in 12 PRs). This sample is too small to detect any difference reliably. To settle 50.0 points would take about 22 comments. It made 2.0 comments a case against 2.0. The interval excludes zero, but it makes no allowance for the other comparisons.");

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
    insta::assert_snapshot!(sentence(&first), @"ours against generic: better, but not by a test that permutes the trials. Recall is 100.0% against 93.0%, +7.0 points (rough 95% interval -3.4 to +16.1; p 0.01562; 20 comments in 20 PRs). It made 2.0 comments a case against 2.0. Recipe 1's test errs, above all with unequal trials. With the trials of each PR permuted, p is 0.55816, so recipe 2 cannot tell. The interval includes zero, but it is widened for caution, and the conclusion goes by the test.");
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
