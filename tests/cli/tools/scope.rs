//! Which findings count, of a tool that is run and of reviews that are imported.

use serde_json::json;

use super::{LIVE, THREE_FINDINGS};
use crate::env::Env;

#[test]
fn the_scope_is_changed_without_running_the_tool_again() {
    let env = Env::with_tool("argv: [lint], output: jsonl, scope: diff", THREE_FINDINGS);
    env.record(LIVE)
        .exits(0)
        .says("lint: scope `diff` leaves out 4 of 6 findings");
    env.remove("bin");

    env.edit("reviewlore.yaml", "scope: diff", "scope: files");
    env.record("relo run --backend live")
        .exits(0)
        .says("lint: scope `files` leaves out 2 of 6 findings");
    assert_eq!(
        env.findings(),
        json!([["f5.txt", 1, "A line is flawed."], ["f5.txt", 9, "Below."]])
    );

    env.edit("reviewlore.yaml", "scope: files", "scope: all");
    let transcript = env.record("relo run --backend live").exits(0);
    assert!(!transcript.stdout.contains("leaves out"));
    assert_eq!(env.findings()[0], json!(["README", 1, "Elsewhere."]));
}

#[test]
fn an_import_keeps_all_findings_unless_it_names_a_scope() {
    let env = Env::recorded();
    let findings = json!([
        {"file": "/ci/f5.txt", "line": 1, "end_line": 4, "comment": "Inside."},
        {"file": "/ci/f5.txt", "line": 9, "comment": "Below."},
        {"file": "/ci/README", "line": 1, "comment": "Elsewhere."},
    ]);
    env.write("pr_5.json", findings.to_string());
    for (name, flag, said) in [
        (
            "a",
            "",
            "has 3 comments on 1 case (0 in prose, 0 silent); not run on 1.\n",
        ),
        (
            "b",
            "--scope files",
            "has 2 comments on 1 case (0 in prose, 0 silent); not run on 1; scope `files` leaves out 1 of 3 findings.\n",
        ),
        (
            "c",
            "--scope diff",
            "has 1 comment on 1 case (0 in prose, 0 silent); not run on 1; scope `diff` leaves out 2 of 3 findings.\n",
        ),
    ] {
        // The second import finds that nothing differs.
        for _ in 0..2 {
            env.ok(&format!(
                "relo import reviews pr_5.json --project demo --condition {name} {flag}"
            ))
            .says(said);
        }
    }
}

#[test]
fn imported_prose_is_narrowed_once_it_is_divided() {
    let env = Env::recorded();
    env.write("pr_5.md", "Two things.");
    env.ok("relo import reviews pr_5.md --project demo --condition prose --scope diff");
    let issue = |file| json!({"file_path": file, "line_number": 1, "comment": "Flawed.", "optional": false});
    let issues = json!({"issues": [issue("README"), issue("f5.txt")]}).to_string();
    env.record_with("relo run --backend live", |asked| {
        (asked.role == "itemize").then(|| issues.clone())
    })
    .says("prose: scope `diff` leaves out 1 of 2 findings");
}

#[test]
fn a_scope_needs_the_case_s_diff() {
    let env = Env::empty();
    env.write("set.csv", "pr,comment\n1,Leak.");
    env.ok("relo import golden set.csv --project ours");
    env.write("lint.csv", "pr,file,comment\n1,a.py,Leak.");
    env.run("relo import reviews lint.csv --project ours --scope files")
        .exits(2)
        .says("pr_1 has no diff, so --scope cannot tell which findings count");
    assert!(env.files("data/ours/1_imported/reviews").is_empty());
}

#[test]
fn a_file_imports_again_over_what_was_stored_without_line_ranges() {
    let env = Env::recorded();
    let mut finding = json!({"file": "f5.txt", "line": 1, "comment": "Inside."});
    let import = "relo import reviews pr_5.json --project demo --condition lint";
    env.write("pr_5.json", json!([finding]).to_string());
    env.ok(import);
    let stored = env.files("data");
    finding["end_line"] = json!(4);
    env.write("pr_5.json", json!([finding]).to_string());
    env.ok(import);
    env.assert_files("data", &stored);
}
