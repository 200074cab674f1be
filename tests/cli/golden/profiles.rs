//! Martian's benchmark as it is today: categories, profiles, duplicate groups and skipped judgments.

use serde_json::{Value, json};

use crate::env::Env;

const FIRST: &str = "https://github.com/example/demo/pull/1";
const SECOND: &str = "https://github.com/example/demo/pull/2";

/// On the first PR, the tool catches the bug twice and the style comment, and misses the other two.
fn folder() -> Env {
    let env = Env::empty();
    let golden = |text: &str, category: Value| json!({"comment": text, "category": category});
    let comments = [
        golden("Leak: a.", json!("bug")),
        golden("Slow: a.", json!("perf")),
        golden("Name: a.", json!("style")),
        // Only the judgment gives this one its category.
        golden("Race: a.", Value::Null),
    ];
    let prs = json!([{"url": FIRST, "comments": comments}, {"url": SECOND, "comments": [golden("Gap: a.", json!("Test gap"))]}]);
    env.write("in/golden_comments/demo.json", prs.to_string());

    let texts =
        ["Leak: b.", "Other: b.", "It stays open.", "Name: b."].map(|text| json!({"text": text}));
    let candidates = json!({FIRST: {"tool": texts}, SECOND: {"tool": [{"text": "Gap: b."}]}});
    env.write("in/results/saved/candidates.json", candidates.to_string());
    let groups = json!({FIRST: {"tool": [[0, 2], [1], [3]]}});
    env.write("in/results/saved/dedup_groups.json", groups.to_string());
    let judgment = json!({
        "true_positives": [
            {"golden_comment": "Leak: a.", "matched_candidate": "Leak: b."},
            {"golden_comment": "Name: a.", "matched_candidate": "Name: b."},
        ],
        "false_negatives": [{"golden_comment": "Slow: a."}, {"golden_comment": "Race: a.", "category": "concurrency"}],
        "false_positives": [{"candidate": "Other: b."}],
        "fp": 1,
    });
    let evaluations = json!({FIRST: {"tool": judgment}, SECOND: {"tool": {"skipped": true}}});
    env.write("in/results/saved/evaluations.json", evaluations.to_string());
    env
}

fn imported() -> Env {
    let env = folder();
    env.ok("relo import golden in --project ours");
    env
}

#[test]
fn a_profile_counts_its_own_golden_comments_and_the_same_false_positives() {
    let env = imported();
    for (flags, counts) in [
        ("", "tool 2/1/2"),
        ("--profile all", "tool 2/1/2"),
        ("--profile core", "tool 1/1/2"),
        ("--profile STRICT", "tool 1/1/1"),
    ] {
        assert_eq!(env.board("saved", flags), [counts], "{flags}");
    }
    // F2 is 5 TP / (5 TP + 4 FN + FP), which is 5/14.
    let shown = env
        .ok("relo results --profile core --beta 2 --by category")
        .says("judged by saved, core profile")
        .says("| 35.7 (");
    assert!(!shown.stdout.contains("style"), "{shown}");
}

#[test]
fn a_skipped_judgment_is_not_run_and_is_no_failure() {
    let results = imported().ok("relo results --json").json();
    let row = &results["projects"]["ours"]["leaderboards"]["saved"]["rows"][0];
    assert_eq!(row["not_run_cases"], json!(["example__demo-2"]));
    assert_eq!(row["failed_cases"], json!([]));
}

#[test]
fn the_duplicate_of_a_match_is_no_false_positive_under_our_own_judge_either() {
    for (has_groups, counts) in [(true, "tool 3/1/2"), (false, "tool 3/2/2")] {
        let env = folder();
        if !has_groups {
            env.remove("in/results/saved/dedup_groups.json");
        }
        env.ok("relo import golden in --project ours");
        env.configure("      - name: own\nagent: relay");
        env.judge_all().exits(0);
        assert_eq!(env.board("own", ""), [counts]);
    }
}

#[test]
fn files_that_contradict_each_other_are_refused() {
    for (file, old, new, problem) in [
        (
            "dedup_groups",
            "[0,2]",
            "[0,4]",
            "candidates.json has no candidate 4",
        ),
        (
            "evaluations",
            "\"fp\":1",
            "\"fp\":2",
            "its `fp` is 2, but its `false_positives` lists 1",
        ),
    ] {
        let env = folder();
        env.edit(&format!("in/results/saved/{file}.json"), old, new);
        env.run("relo import golden in --project ours")
            .exits(2)
            .says(problem);
    }
}

#[test]
fn a_profile_needs_every_golden_comment_to_have_one_of_its_categories() {
    let env = Env::golden();
    env.import("tool.csv", "pr,comment\n1,Leak: b.").exits(0);
    env.judge_all().exits(0);
    for command in ["results", "report", "diff tool tool"] {
        env.run(&format!("relo {command} --profile core"))
            .exits(2)
            .says("ours: golden comment 1 of pr_1 has no category, so it is in no profile");
    }
}
