//! The public benchmark's folder: a small one of our own writing, and the real one.

use serde_json::{Value, json};

use crate::env::Env;

const URL: &str = "https://github.com/example/demo/pull/";

fn folder() -> Env {
    let env = Env::empty();
    let pr = |number| json!({"pr_title": "T", "url": format!("{URL}{number}"), "comments": [{"comment": "Leak: a.", "severity": "High"}]});
    env.write(
        "in/golden_comments/demo.json",
        json!([pr(1), pr(2), pr(3), pr(4)]).to_string(),
    );
    let found = json!([{"golden_comment": "Leak: a.", "matched_candidate": "Leak: c."}]);
    let missed = json!([{"golden_comment": "Leak: a."}]);
    let by_pr = |values: [Value; 3]| {
        Value::Object(
            (1..)
                .zip(values)
                .map(|(number, value)| (format!("{URL}{number}"), json!({"tool": value})))
                .collect(),
        )
        .to_string()
    };
    let texts = json!([{"text": "Leak: b."}, {"text": "Leak: c."}, {"text": "Other: d."}]);
    env.write(
        "in/results/saved/candidates.json",
        by_pr([texts, json!([]), json!([{"text": "Leak: e."}])]),
    );
    let evaluations = [
        json!({"true_positives": found, "false_positives": [{"candidate": "Other: d."}]}),
        json!({"false_negatives": missed}),
        json!({"false_negatives": missed, "errors": ["timeout"]}),
    ];
    env.write("in/results/saved/evaluations.json", by_pr(evaluations));
    env
}

#[test]
fn saved_judgments_are_adopted_and_a_judge_of_our_own_can_join_them() {
    let env = folder();
    env.ok("relo import golden in --project ours")
        .says("4 PRs, 4 golden comments, 1 tool, 1 judge");
    let results = env
        .run("relo results")
        .exits(4)
        .says("judge ours/tool+saved/example__demo-3: the imported judgment reports an error");
    results.says("|      1 |       1 |      1 |");
    assert_eq!(env.board("saved", ""), ["tool 1/1/1"]);

    env.import("late.csv", &format!("url,comment\n{URL}4,Leak: f."))
        .exits(0);
    env.run("relo results")
        .says("This judge's saved judgments do not cover late");
    env.configure("      - name: own\nagent: relay");
    env.judge_all().exits(4);
    assert_eq!(env.board("own", ""), ["tool 2/1/1", "late 1/0/0"]);

    env.edit(
        "data/ours/1_imported/cases/example__demo-1.json",
        "Leak: a.",
        "Leak: z.",
    );
    env.run("relo results")
        .exits(2)
        .says("tool on example__demo-1: stale: it judged other comments");
}

#[test]
fn a_judgment_of_other_golden_comments_is_refused() {
    let env = folder();
    env.edit("in/golden_comments/demo.json", "Leak: a.", "Leak: z.");
    env.run("relo import golden in --project ours")
        .exits(2)
        .says("it was made on another text of golden comment 1");
    assert!(!env.path("data").exists());
    assert!(!env.path("reviewlore.yaml").exists());
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn every_published_figure_comes_out() {
    let env = Env::copy_of(
        &crate::conformance::data("golden-benchmark"),
        &["golden_comments", "results", "expected.json"],
    );
    env.ok("relo import golden . --project public");
    let expected = env.json("expected.json");
    let mut checked = 0;
    for (reading, rule) in [("published", "all"), ("low_neutral", "low-neutral")] {
        let boards = env
            .ok(&format!("relo results --json --severity {rule}"))
            .json()["projects"]["public"]["leaderboards"]
            .clone();
        for (judge, board) in boards.as_object().unwrap() {
            for row in board["rows"].as_array().unwrap() {
                let percent = |name: &str| {
                    (row[name]["value"].as_f64().unwrap() * 1000.0).round_ties_even() / 10.0
                };
                let ours = json!({"tp": row["tp"], "fp": row["fp"], "fn": row["fn"],
                    "precision": percent("precision"), "recall": percent("recall"), "f1": percent("f_score")});
                assert_eq!(
                    ours,
                    expected[judge][row["condition"].as_str().unwrap()][reading],
                    "{judge} {}",
                    row["condition"]
                );
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 2 * 2 * 12);
    let first = expected.as_object().unwrap().keys().next().unwrap();
    let shown = env.ok(&format!("relo results public --judge {first}"));
    shown
        .says(
            "augment against bugbot: cannot tell. F1 is 53.8% against 44.9%, +8.8 points \
             (95% interval +1.1 to +16.8; p 0.03104, or 1 corrected for 66 comparisons",
        )
        .says("For the other 10 pairs of neighbours, this sample cannot tell");
}
