//! How a tool's output becomes a review.

use serde_json::json;

use super::LIVE;
use crate::env::Env;

/// The tool writes `output` to its `{output}`, with the absolute path of the PR's file in place of `FILE`.
fn with_output(settings: &str, output: &str) -> Env {
    let script = r#"echo 'Working...'; sed "s|FILE|$PWD/$file|g" "$here/output" >"$1""#;
    let env = Env::with_tool(&format!("argv: [lint, '{{output}}'], {settings}"), script);
    env.write("output", output);
    env
}

#[test]
fn every_form_gives_the_same_review() {
    let place = json!({"physicalLocation": {"artifactLocation": {"uri": "file://FILE"}, "region": {"startLine": 1}}});
    let sarif = json!({"runs": [{"results": [{"message": {"text": "Bug: a leak."}, "locations": [place]}]}]});
    let diagnostic = json!({"message": "Bug: a leak.", "location": {"path": "FILE", "range": {"start": {"line": 1}}}});
    let flat = json!({"path": "FILE", "line": 1, "message": "Bug: a leak.", "url": null});
    let own = json!({"review": {"issues": [{"in": "FILE\n", "at": {"row": "1"}, "kind": "Bug\n", "says": "a \u{1b}[1mleak\u{1b}[0m."}]}});
    let fields =
        "fields: {comments: review.issues, comment: says, title: kind, file: in, line: at.row}";
    for (settings, output) in [
        ("output: sarif", sarif.to_string()),
        (
            "output: rdjson",
            json!({"diagnostics": [diagnostic]}).to_string(),
        ),
        ("output: rdjsonl", diagnostic.to_string()),
        ("output: json", format!("\u{feff}{}\r\n", json!([flat]))),
        ("output: jsonl", flat.to_string()),
        (
            "output: csv",
            "File,Line,Message\nFILE,1,Bug: a leak.".to_owned(),
        ),
        (
            "output: tsv",
            "file\tline\tcomment\nFILE\t1\tBug: a leak.".to_owned(),
        ),
        (&format!("output: json, {fields}"), own.to_string()),
    ] {
        let env = with_output(settings, &output);
        env.record(LIVE).exits(0);
        assert_eq!(
            env.findings(),
            json!([["f5.txt", 1, "Bug: a leak."]]),
            "{settings}"
        );
    }
}

#[test]
fn recipe_2_keeps_its_order_within_a_severity() {
    let findings = json!([
        {"file": "FILE", "line": 1, "comment": "B."},
        {"file": "FILE", "line": 1, "comment": "A."},
        {"file": "FILE", "line": 1, "comment": "C.", "severity": "error"},
    ]);
    let env = with_output("output: json", &findings.to_string());
    env.configure("recipe: 2");
    env.record(LIVE).exits(0);
    let expected = ["C.", "B.", "A."].map(|text| json!(["f5.txt", 1, text]));
    assert_eq!(env.findings(), json!(expected));
    env.ok("relo verify --update");
}

#[test]
fn in_recipe_1_the_order_of_its_findings_changes_nothing() {
    let findings = [
        json!({"file": "FILE", "line": 1, "comment": "C.", "severity": "error"}),
        json!({"file": "FILE", "line": 1, "comment": "A."}),
        json!({"file": "FILE", "line": 1, "comment": "B."}),
    ];
    for order in [[0, 1, 2], [2, 1, 0]] {
        let env = with_output(
            "output: json",
            &json!(order.map(|index| &findings[index])).to_string(),
        );
        env.record(LIVE).exits(0);
        assert_eq!(
            env.findings(),
            json!([
                ["f5.txt", 1, "C."],
                ["f5.txt", 1, "A."],
                ["f5.txt", 1, "B."]
            ])
        );
    }
}

#[test]
fn fields_are_mended_without_running_the_tool_again() {
    let output = json!({"found": [{"in": "FILE", "says": "A line is flawed."}]}).to_string();
    let env = with_output(
        "output: json, fields: {comments: issues, comment: says, file: inn}",
        &output,
    );
    env.record(LIVE)
        .exits(4)
        .says("it has no list of findings at `issues`, which `fields.comments` names")
        .says("mend the tool's `output` or `fields`, which needs no new run");
    env.remove("bin");

    env.edit("reviewlore.yaml", "issues", "found");
    env.record("relo run --backend live")
        .exits(0)
        .says("no finding of a review has what `fields.file` names");
    env.edit("reviewlore.yaml", "inn", "in");
    env.ok("relo status")
        .says("the tool's `output`, `fields` or `scope` has changed");
    env.record("relo run --backend live").exits(0);
    assert_eq!(
        env.findings(),
        json!([["f5.txt", null, "A line is flawed."]])
    );
    assert_eq!(env.calls(), 2);
}

#[test]
fn an_output_that_is_no_review_is_a_failure() {
    let failed_run =
        r#"{"runs": [{"results": [], "invocations": [{"executionSuccessful": false}]}]}"#;
    for (form, output, said) in [
        ("sarif", failed_run, "the tool's run failed"),
        (
            "sarif",
            "All checks passed!",
            "it is neither SARIF nor rdjson",
        ),
        ("json", r#"{"error": "no credit"}"#, "it has no `comment`"),
        ("json", r#"[{"comment": "Cut o"#, "output.json"),
    ] {
        let env = with_output(&format!("output: {form}"), output);
        env.record(LIVE)
            .exits(4)
            .says(said)
            .says("the tool's output could not be read as a review");
        assert_eq!(env.calls(), 2);
    }
}

#[test]
fn prose_is_divided_into_issues_and_then_narrowed() {
    let env = with_output(
        "output: markdown",
        "\u{1b}[1mFILE\u{1b}[0m is flawed, and README is short.",
    );
    let transcript = env.record_with(LIVE, |asked| {
        if asked.role != "itemize" {
            return None;
        }
        let file = if asked.user.contains("f5.txt is flawed") { "f5.txt" } else { "f6.txt" };
        let issue = |file, comment| json!({"file_path": file, "line_number": 1, "comment": comment, "optional": false});
        Some(json!({"issues": [issue("README", "Short."), issue(file, "A line is flawed.")]}).to_string())
    });
    transcript
        .exits(0)
        .says("100.0%")
        .says("lint: scope `diff` leaves out 2 of 4 findings");
    let review = env.json(&env.case_file("6_reviews", "lint", 5, "review.json"));
    assert_eq!(review["text"], "f5.txt is flawed, and README is short.");
}
