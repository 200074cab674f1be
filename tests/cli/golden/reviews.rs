//! `import reviews`

use serde_json::{Value, json};

use crate::env::Env;

fn stored(env: &Env, tool: &str) -> Value {
    env.json(&format!("data/ours/1_imported/reviews/{tool}.json"))["reviews"].clone()
}

#[test]
fn every_format_gives_the_same_review() {
    let env = Env::golden();
    let place = json!([{"physicalLocation": {"artifactLocation": {"uri": "src/a%20b.rs"}, "region": {"startLine": 7}}}]);
    let sarif = json!({"version": "2.1.0", "runs": [{
        "tool": {"driver": {"rules": [{"id": "R", "messageStrings": {"m": {"text": "Leak: {0}."}}, "defaultConfiguration": {"level": "note"}}]}},
        "results": [
            {"ruleId": "R", "message": {"id": "m", "arguments": ["one"]}, "locations": place},
            {"message": {"text": "Hushed."}, "suppressions": [{"kind": "inSource"}]},
        ],
    }]});
    let diagnostic = json!({"message": "Leak: one.", "severity": "INFO", "location": {"path": "src/a b.rs", "range": {"start": {"line": 7}}}});
    let flat = json!({"case": "pr_1", "file": "src/a b.rs", "line": "7-9", "severity": "Low", "text": "Leak: one."});
    for (file, content) in [
        ("a/pr_1.sarif", sarif.to_string()),
        ("b/1.json", json!({"diagnostics": [diagnostic]}).to_string()),
        ("c/pr_1.rdjsonl", diagnostic.to_string()),
        ("f/pr_1.json", json!([diagnostic]).to_string()),
        ("g.json", json!([[flat], []]).to_string()),
        ("d.jsonl", flat.to_string()),
        (
            "e.csv",
            "PR;Path;Line;Severity;Message\n1;src/a b.rs;7,0;LOW;Leak: one.".to_owned(),
        ),
    ] {
        env.import(file, &content)
            .exits(0)
            .says("1 comment on 1 case (0 in prose, 0 silent); not run on 2");
        let comment = json!({"file_path": "src/a b.rs", "line_number": 7, "dimension": null, "importance": "low", "comment": "Leak: one."});
        assert_eq!(
            stored(&env, &file[..1]),
            json!({"pr_1": {"comments": [comment]}}),
            "{file}"
        );
    }
    env.ok("relo import reviews e.csv --project ours --ran-on-all")
        .says("(0 in prose, 2 silent); not run on 0");
}

#[test]
fn a_sarif_rule_may_lie_in_an_extension_and_an_argument_may_hold_braces() {
    let env = Env::golden();
    let rule = json!({"id": "R", "defaultConfiguration": {"level": "error"}});
    let sarif = json!({"runs": [{
        "tool": {"driver": {"rules": []}, "extensions": [{"rules": []}, {"rules": [rule]}]},
        "results": [
            {"rule": {"id": "R", "index": 0, "toolComponent": {"index": 1}},
                "message": {"text": "{0} lacks {1}.", "arguments": ["format(\"{1}\")", "a value"]}},
            {"kind": "Pass", "message": {"text": "Fine."}},
        ],
    }]});
    env.import("a/pr_1.sarif", &sarif.to_string())
        .exits(0)
        .says("1 comment on 1 case");
    let comment = &stored(&env, "a")["pr_1"]["comments"][0];
    assert_eq!(comment["comment"], "format(\"{1}\") lacks a value.");
    assert_eq!(comment["importance"], "high");
}

#[test]
fn a_failed_run_or_an_unknown_case_imports_nothing() {
    let env = Env::golden();
    let before = (env.files("data"), env.read("reviewlore.yaml"));
    env.import("a/pr_1.sarif", r#"{"runs": [{"tool": {}}]}"#)
        .exits(2)
        .says("the tool's run failed, so this is no review");
    env.import("d.json", r#"{"pr": 1, "review": null, "error": "timeout"}"#)
        .exits(2)
        .says("it tells of a failure");
    env.import(
        "e/pr_1.json",
        r#"{"message": "Not Found", "status": "404"}"#,
    )
    .exits(2)
    .says("it tells of a failure");
    env.import("f/pr_1.sarif", r#"{"runs": []}"#)
        .exits(2)
        .says("it holds no run");
    env.import("g/pr_1.rdjsonl", r#"{"message": null, "location": {}}"#)
        .exits(2)
        .says("finding 1: it has no message");
    env.import("b.csv", "pr,comment\n1,Leak.\n9,Lost.")
        .exits(2)
        .says("b.csv: row 3: `9` is no case of ours");
    env.import("c.json", r#"[{"pr": 1, "remark": "Leak."}]"#)
        .exits(2)
        .says("c.json: entry 1: it has no `comment`");
    assert_eq!((env.files("data"), env.read("reviewlore.yaml")), before);
    env.ok("relo import reviews b.csv --project ours --skip-unknown")
        .says("left out, as they are about no case: 1 record");
}

#[test]
fn githubs_comments_become_a_condition_of_a_history() {
    let env = Env::recorded();
    let head = env.json(&crate::tiny::collected(6))["revisions"][0]["head_sha"].clone();
    let comment = |login: &str, body: &str, reply_to: Option<u64>| {
        json!({"url": "https://api.github.com/repos/example/demo/pulls/comments/1", "pull_request_url": "https://api.github.com/repos/example/demo/pulls/6",
            "user": {"login": login}, "body": body, "path": "f6.txt", "line": null, "original_line": 1,
            "commit_id": "f".repeat(40), "original_commit_id": head, "in_reply_to_id": reply_to})
    };
    let comments = [
        comment("tool[bot]", "A line is flawed.", None),
        comment("tool[bot]", "Thanks.", Some(1)),
        comment("reviewer-1", "Hm.", None),
    ];
    env.write("tool.json", json!(comments).to_string());
    env.run("relo import reviews tool.json --project demo")
        .exits(2)
        .says("choose one with --author: reviewer-1, tool[bot]");
    env.run("relo import reviews tool.json --project demo --author tool --condition generic")
        .exits(2)
        .says("`generic` is listed twice");
    env.ok("relo import reviews tool.json --project demo --author tool");
    let results = env.record("relo run --backend live --json").exits(0).json()["results"].clone();
    let counts = &results["pooled"]["counts"]["tool"];
    assert_eq!(
        [
            "matches",
            "total",
            "ai_comments",
            "not_run_cases",
            "failed_cases"
        ]
        .map(|name| counts[name].clone()),
        [1, 1, 1, 1, 0]
    );
    env.ok("relo results")
        .says("1 (1 not run)")
        .says("adopted from elsewhere: review/tool");
    env.ok("relo diff generic tool").says("1 gained, 0 lost");
    env.ok("relo verify");
}
