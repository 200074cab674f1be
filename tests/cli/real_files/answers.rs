//! Lines and paths in a model's answer. Recipe 2 reads every spelling, and recipe 1 reads what it always did.

use serde_json::{Value, json};

use super::{FILE, LEAK, STRICT_RULE, benchmark, caught, listed};
use crate::env::Env;

const OCTAL: &str = r"app/gr\303\266\303\237e.py";

fn reviewed_as(recipe: u32, output: &str) -> Env {
    let conditions = format!("conditions: [{{name: ours, agent: relay, output: {output}}}]");
    benchmark(recipe, LEAK, &format!("{STRICT_RULE}\n    {conditions}"))
}

fn review(file: &str, line: &Value) -> String {
    json!({"inline_comments": [{"file_path": file, "line_number": line, "comment": LEAK}], "general_comments": []}).to_string()
}

fn stored(env: &Env) -> Vec<String> {
    listed(&env.json("data/p/6_reviews/ours/pr_1/review.json")["inline_comments"])
}

#[test]
fn recipe_2_reads_any_spelling_at_the_first_attempt() {
    for (file, line) in [
        (OCTAL, json!(7.0)),
        (r#""b/app/gr\303\266\303\237e.py""#, json!("7.0")),
        (r"C:\work\app\größe.py", json!("L7")),
        ("file://<checkout>/app/größe.py", json!("7–9")),
        ("/workspace/app/größe.py:7", json!("N/A")),
    ] {
        let env = reviewed_as(2, "json");
        env.record_with("relo run --backend live", |asked| {
            assert_eq!(asked.attempt, 1);
            Some(review(file, &line))
        })
        .exits(0);
        assert_eq!(stored(&env), [format!("{FILE}:7 - {LEAK}")], "{file}");
        assert_eq!(caught(&env, "ours"), 2);
    }
}

#[test]
fn recipe_1_still_asks_again_and_keeps_the_path_as_written() {
    let env = reviewed_as(1, "json");
    let answer = |attempt| if attempt == 1 { json!("L7") } else { json!(7) };
    env.record_with("relo run --backend live", |asked| {
        Some(review(OCTAL, &answer(asked.attempt)))
    })
    .exits(0);
    assert_eq!(stored(&env), [format!("{OCTAL}:7 - {LEAK}")]);
    assert!(
        env.envelopes()
            .values()
            .any(|envelope| envelope["request"]["attempt"] == 2)
    );

    reviewed_as(1, "json")
        .record_with("relo run --backend live", |_| {
            Some(review(FILE, &json!("L7")))
        })
        .exits(4)
        .says(r#"comment 0 has no usable line number: only recipe 2 reads "L7""#);
}

#[test]
fn a_defect_is_placed_by_the_same_spellings() {
    let answer = format!(
        "<review>\n<defect>\nfile_path: `{OCTAL}`\nline: L7-L9\nsuggestion: {LEAK}\n</defect>\n</review>"
    );
    for (recipe, place) in [(1, format!("`{OCTAL}`:null")), (2, format!("{FILE}:7"))] {
        let env = reviewed_as(recipe, "defects");
        env.record_with("relo run --backend live", |_| Some(answer.clone()))
            .exits(0);
        assert_eq!(stored(&env), [format!("{place} - {LEAK}")]);
    }
}

#[test]
fn so_is_an_issue_of_a_review_in_prose() {
    let issue = json!({"comment": LEAK, "file_path": "/srv/app/größe.py", "line_number": "lines 7 to 9", "optional": false});
    let env = reviewed_as(2, "markdown");
    env.record_with("relo run --backend live", |asked| match &*asked.role {
        "itemize" => Some(json!({"issues": [issue]}).to_string()),
        _ => Some(LEAK.to_owned()),
    })
    .exits(0);
    let issues = env.json("data/p/6_issues/ours/pr_1/issues.json");
    assert_eq!(listed(&issues["comments"]), [format!("{FILE}:7 - {LEAK}")]);
}

#[test]
fn the_strict_rule_of_recipe_2_reads_paths_that_were_stored_as_written() {
    for (recipe, expected) in [(1, 0), (2, 1)] {
        let env = benchmark(recipe, LEAK, STRICT_RULE);
        let comment = json!({"pr": 1, "file": FILE, "line": 7, "comment": LEAK});
        super::import_reviews(&env, "tool.json", comment).exits(0);
        env.edit(
            "data/p/1_imported/reviews/tool.json",
            FILE,
            "/ci/app/größe.py",
        );
        env.edit_json("data/p/1_imported/cases/pr_1.json", |case| {
            case["references"][0]["file_path"] = OCTAL.into();
        });
        let warnings = env.ok("relo run").stderr;
        assert_eq!(
            warnings.contains("takes paths of tool such as /ci/app/größe.py"),
            recipe == 1
        );
        assert_eq!(caught(&env, "tool"), expected);
    }
}
