//! Why it missed: what `results` knows of each miss without a model.

use serde_json::{Value, json};

use crate::env::Env;
use crate::tiny::collected;

fn misses(env: &Env, options: &str) -> Value {
    env.ok(&format!("relo results --json {options}")).json()["misses"]["demo"].clone()
}

/// The reasons that have a miss.
fn reasons(counts: &Value) -> Vec<&str> {
    let all = counts.as_object().unwrap().iter();
    all.filter(|(_, count)| **count != 0)
        .map(|(reason, _)| reason.as_str())
        .collect()
}

/// Records a run in which each review has just this comment, which catches nothing.
fn record_with_comment(env: &Env, file: &str, line: u64) {
    let comment = json!({"file_path": file, "line_number": line, "comment": "Add a test."});
    let review = json!({"inline_comments": [comment], "general_comments": []});
    env.record_with("relo run --backend live", |asked| {
        (asked.role == "review").then(|| review.to_string())
    })
    .exits(0);
}

fn move_reference(env: &Env, number: u64, file: &str) {
    env.edit_json(&collected(number), |pr| {
        pr["review_threads"][0]["comments"][0]["file_path"] = json!(file);
    });
}

#[test]
fn another_condition_counts_only_if_it_is_shown() {
    let env = Env::recorded();
    assert_eq!(
        misses(&env, "")["generic"],
        json!({"file_not_shown": 0, "comment_on_line": 0, "caught_by_other_trial": 0,
            "caught_by_other_condition": 1, "none_of_these": 0})
    );
    let alone = misses(&env, "--conditions generic");
    assert_eq!(reasons(&alone["generic"]), ["none_of_these"]);
    let stored = env.read("data/demo/9_evaluation/comparison.md");
    assert!(!stored.contains("Why it missed"));
}

#[test]
fn another_trial_comes_before_another_condition() {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "[generic,",
        "[{name: generic, trials: 2},",
    );
    let review =
        json!({"inline_comments": [], "general_comments": [{"comment": "A line is flawed."}]});
    env.record_with("relo run --backend live", |asked| {
        let is_second_trial = asked.file["request"]["trial"] == 2;
        (asked.role == "review" && is_second_trial).then(|| review.to_string())
    })
    .exits(0);
    assert_eq!(
        reasons(&misses(&env, "")["generic"]),
        ["caught_by_other_trial"]
    );
    env.ok("relo results").says("| Another trial caught it |");
}

#[test]
fn a_file_outside_the_diff_was_not_shown_unless_the_context_or_the_review_has_it() {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "tuned_2, tuned_all",
        "{name: with_files, context: all_k10}",
    );
    move_reference(&env, 5, "README");
    move_reference(&env, 6, "f2.txt");
    record_with_comment(&env, "f2.txt", 1);
    let misses = misses(&env, "");
    assert_eq!(
        reasons(&misses["generic"]),
        ["file_not_shown", "comment_on_line"]
    );
    assert_eq!(
        reasons(&misses["with_files"]),
        ["comment_on_line", "none_of_these"]
    );
}

#[test]
fn a_lock_file_was_not_shown_if_the_recipe_leaves_it_out() {
    for (recipe, not_shown) in [(1, 0), (2, 1)] {
        let env = Env::tiny();
        env.configure(&format!("recipe: {recipe}"));
        env.edit_json(&collected(6), |pr| {
            let diff = &mut pr["revisions"][0]["diff"];
            *diff = json!(diff.as_str().unwrap().replace("f6.txt", "yarn.lock"));
        });
        move_reference(&env, 6, "yarn.lock");
        record_with_comment(&env, "README", 1);
        assert_eq!(misses(&env, "")["generic"]["file_not_shown"], not_shown);
    }
}
