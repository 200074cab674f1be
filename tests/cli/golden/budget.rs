//! A benchmark within a budget of comments, and the order of imported reviews.

use serde_json::json;

use crate::env::Env;

#[test]
fn imported_comments_go_by_severity_and_then_as_written() {
    let env = Env::golden();
    let comments = "pr,severity,comment\n1,low,Typo: misspelt.\n1,,Style: odd.\n1,Major,Noise: loud.\n1,high,Leak: open.\n";
    env.import("tool.csv", comments).exits(0);
    env.judge_all().exits(0);
    assert_eq!(env.board("judge", ""), ["tool 2/2/0"]);

    env.configure("budget: 1");
    assert_eq!(env.board("judge", ""), ["tool 0/1/2"]);
    env.edit("reviewlore.yaml", "budget: 1", "budget: 2");
    assert_eq!(env.board("judge", ""), ["tool 1/1/1"]);
    let results = env.ok("relo results --json").json();
    let curve = &results["projects"]["ours"]["recall_curve"]["tool"];
    assert_eq!(curve["caught_within"], json!([0, 1, 2, 2]));
    env.ok("relo results")
        .says("Leaderboard of ours, within 2 comments");
    env.ok("relo run");
    env.ok("relo verify --update");
    let line = "ours tool judge judge tp 1 fp 1 fn 1 not_run 2 failed_cases 0 within_2\n";
    assert!(env.read("EXPECTED-OUTPUT.md").contains(line));
}

#[test]
fn prose_goes_as_written_whatever_severity_its_issues_are_given() {
    let env = Env::golden();
    env.import("prose/1.md", "A typo, and some noise.").exits(0);
    env.configure("budget: 1");
    let issues = json!({"issues": [
        {"comment": "Typo: misspelt.", "severity": "low", "optional": false},
        {"comment": "Noise: loud.", "severity": "high", "optional": false},
    ]});
    env.record_with("relo run --backend live", |asked| match &*asked.role {
        "itemize" => Some(issues.to_string()),
        _ => super::scripted(asked),
    })
    .exits(0);
    assert_eq!(env.board("judge", ""), ["prose 1/0/1"]);
}

#[test]
fn a_judge_that_names_one_match_is_said_to() {
    let env = Env::golden();
    env.import("tool.csv", "pr,comment\n1,Noise: loud.\n1,Leak: open.\n")
        .exits(0);
    env.configure("budget: 1");
    let note = "The verdicts of ours name only one matching comment";
    assert!(!env.judge_all().exits(0).stdout.contains(note));
    env.configure("judges: [{name: placed, method: same_place}]");
    env.judge_all().exits(0).says(note);
}
