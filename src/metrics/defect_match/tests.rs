use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;
use crate::metrics::{assert_close, seeded};

const PATCH: &str = "--- a/x.py\n+++ b/x.py\n@@ -10,2 +10,2 @@\n a\n b\n";
const TEXT: &str = "Close the file here";
const RULES: [Rule; 2] = [Rule::Published, Rule::Strict];

const EXACT: Remark = Remark {
    path: Some("x.py"),
    line: Some(10),
    text: TEXT,
};
const REFERENCE: Reference = Reference {
    path: Some("x.py"),
    line: Some(10),
    original_line: None,
    diff_hunk: None,
    text: TEXT,
};

fn score(references: &[Reference], remarks: &[Remark], rule: Rule) -> RuleScore {
    Target::new(PATCH, references, rule).score(remarks)
}

fn taken(score: &RuleScore) -> Vec<i64> {
    score
        .matches
        .iter()
        .map(|pair| pair.reference_idx)
        .collect()
}

fn figures(score: &RuleScore) -> [f64; 7] {
    let RuleScore {
        average_location_similarity: location,
        average_description_similarity: description,
        ..
    } = *score;
    [
        score.score,
        score.precision,
        score.recall,
        score.f1,
        score.average_match_score,
        location,
        description,
    ]
}

#[test]
fn empty_lists_have_fixed_scores() {
    for rule in RULES {
        assert_eq!(figures(&score(&[], &[], rule)), [1.0; 7]);
        assert_eq!(figures(&score(&[REFERENCE], &[], rule)), [0.0; 7]);
        assert_eq!(
            figures(&score(&[], &[EXACT], rule)),
            [0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0]
        );
    }
}

#[test]
fn an_unmatched_remark_lowers_precision_and_both_means() {
    let stray = Remark {
        path: Some("y.py"),
        line: Some(90),
        text: "Typo",
    };
    for rule in RULES {
        let score = score(&[REFERENCE], &[stray, EXACT], rule);
        assert_eq!(taken(&score), [-1, 0]);
        for (actual, expected) in
            figures(&score)
                .into_iter()
                .zip([5.0 / 9.0, 0.5, 1.0, 2.0 / 3.0, 0.5, 0.5, 0.5])
        {
            assert_close(actual, expected);
        }
    }
}

#[test]
fn the_rules_differ_on_what_is_a_true_positive() {
    let outdated = Reference {
        line: None,
        original_line: Some(10),
        ..REFERENCE
    };
    let thread = Reference {
        text: "@user1:\nClose the file here\n\n@author:\nGood catch",
        ..REFERENCE
    };
    for (reference, remark, expected) in [
        (REFERENCE, EXACT, [1, 1]),
        (
            REFERENCE,
            Remark {
                text: "Unrelated words",
                ..EXACT
            },
            [0, 0],
        ),
        (
            REFERENCE,
            Remark {
                text: "Rename the class",
                ..EXACT
            },
            [1, 0],
        ),
        (
            REFERENCE,
            Remark {
                text: "Shut the file",
                ..EXACT
            },
            [1, 1],
        ),
        (
            REFERENCE,
            Remark {
                path: Some("y.py"),
                ..EXACT
            },
            [1, 0],
        ),
        (
            Reference {
                path: None,
                ..REFERENCE
            },
            Remark {
                path: None,
                ..EXACT
            },
            [1, 0],
        ),
        (
            REFERENCE,
            Remark {
                path: Some("`./x.py`"),
                text: "Shut the file",
                ..EXACT
            },
            [0, 1],
        ),
        (
            outdated,
            Remark {
                text: "Shut the file",
                ..EXACT
            },
            [0, 1],
        ),
        (
            thread,
            Remark {
                text: "Good catch",
                ..EXACT
            },
            [1, 0],
        ),
    ] {
        let found = RULES.map(|rule| score(&[reference], &[remark], rule).num_true_positives);
        assert_eq!(found, expected, "{reference:?} {remark:?}");
    }
}

#[test]
fn the_published_rule_serves_the_first_remark_and_the_strict_rule_the_best() {
    let remarks = [
        Remark {
            text: "Typo",
            ..EXACT
        },
        EXACT,
    ];
    assert_eq!(
        RULES.map(|rule| taken(&score(&[REFERENCE], &remarks, rule))),
        [[0, -1], [-1, 0]]
    );
    assert_eq!(
        RULES.map(|rule| taken(&score(&[REFERENCE; 2], &[EXACT; 3], rule))),
        [[0, 1, -1]; 2]
    );
}

#[test]
fn a_disqualified_pair_does_not_displace_a_true_positive() {
    let elsewhere = Remark {
        path: Some("y.py"),
        ..EXACT
    };
    let loose = Remark {
        text: "The file leaks",
        ..EXACT
    };
    let alone = |remark| {
        score(&[REFERENCE], &[remark], Rule::Strict)
            .matches
            .remove(0)
    };
    assert!(
        alone(elsewhere).disqualified
            && alone(elsewhere).combined_score > alone(loose).combined_score
    );
    assert_eq!(
        taken(&score(&[REFERENCE], &[elsewhere, loose], Rule::Strict)),
        [-1, 0]
    );
}

#[test]
fn threads_can_share_a_target() {
    let target = Target::new(PATCH, &[REFERENCE], Rule::Strict);
    assert_eq!(
        std::thread::scope(|scope| scope.spawn(|| target.score(&[EXACT]).score).join().unwrap()),
        1.0
    );
}

/// Drawn from few values, so that ties are common.
fn remark() -> impl Strategy<Value = Remark<'static>> {
    let path = option::of(select(&["x.py", "./x.py", "y.py"]));
    let line = option::of(select(&[0, 9, 10, 11, 13, u64::MAX]));
    let text = select(&[
        "",
        "a",
        "a b",
        "b a",
        "a b c d e",
        "@user1:\na b c\n\n@author:\nd e",
    ]);
    (path, line, text).prop_map(|(path, line, text)| Remark { path, line, text })
}

fn reference() -> impl Strategy<Value = Reference<'static>> {
    let hunk = option::of(select(&[
        "",
        "@@ -1 +9,4 @@",
        "@@ -1 +0,0 @@",
        "@@ -1 +18446744073709551615,9 @@",
    ]));
    (remark(), option::of(9..12_u64), hunk).prop_map(
        |(Remark { path, line, text }, original_line, diff_hunk)| Reference {
            path,
            line,
            original_line,
            diff_hunk,
            text,
        },
    )
}

fn in_two_orders<T: Clone + std::fmt::Debug>(
    item: impl Strategy<Value = T>,
) -> impl Strategy<Value = [Vec<T>; 2]> {
    vec(item, 0..7).prop_flat_map(|items| {
        Just(items.clone())
            .prop_shuffle()
            .prop_map(move |new| [items.clone(), new])
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn figures_are_shares_and_no_reference_is_taken_twice(
        references in vec(reference(), 0..6), remarks in vec(remark(), 0..6), rule in select(&RULES),
    ) {
        let score = score(&references, &remarks, rule);
        prop_assert!(figures(&score).iter().all(|figure| (0.0..=1.0).contains(figure)), "{score:?}");
        let taken = taken(&score);
        prop_assert!(taken.iter().enumerate().all(|(position, index)| *index < 0 || !taken[..position].contains(index)));
    }

    #[test]
    fn the_strict_rule_ignores_order(references in in_two_orders(reference()), remarks in in_two_orders(remark())) {
        let [one, other] = [0, 1].map(|order| figures(&score(&references[order], &remarks[order], Rule::Strict)));
        prop_assert_eq!(one, other);
    }
}
