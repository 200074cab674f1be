//! `verify` compares the diffs that are inputs with the subject repository.

use serde_json::{Value, json};

use crate::adopted::foreign;
use crate::env::Env;
use crate::tiny::collected;

const DIFFERS: &str = "is not the repository's";

fn revision(env: &Env, number: u64) -> Value {
    env.json(&collected(number))["revisions"][0].clone()
}

fn edit_revision(env: &Env, number: u64, field: &str, value: Value) {
    env.edit_json(&collected(number), |pr| pr["revisions"][0][field] = value);
}

#[test]
fn a_hint_in_a_diff_fails_although_every_answer_is_recorded() {
    // PR 2 is for tuning, and PR 6 is held out.
    for number in [2, 6] {
        let env = Env::tiny();
        env.edit(&collected(number), "+1 @@", "+1 @@ the flaw is here");
        env.record("relo run --backend live").exits(0);
        let before = env.files(".");
        for command in ["relo verify", "relo verify --update"] {
            env.run(command)
                .exits(1)
                .says(&collected(number))
                .says(r#"its line 6 has a heading that is not in the file: "@@ -0,0 +1 @@ the flaw is here""#);
        }
        env.assert_files(".", &before);

        // Replay needs no repository.
        env.remove("repo");
        env.ok("relo verify");
    }
}

#[test]
fn a_diff_in_another_form_verifies() {
    let env = Env::tiny();
    let plain = "--- /dev/null\r\n+++ f6.txt\r\n@@ -0,0 +1,1 @@\r\n+flawed 6";
    edit_revision(&env, 6, "diff", json!(plain));
    env.record("relo run --backend live").exits(0);
    env.ok("relo verify");
}

#[test]
fn emptying_a_diff_does_not_take_its_case_out_unnoticed() {
    let env = Env::recorded();
    edit_revision(&env, 6, "diff", json!(""));
    env.run("relo verify --update")
        .exits(1)
        .says("it leaves out f6.txt");
}

#[test]
fn the_repository_settles_a_revisions_tree_and_base() {
    let env = Env::recorded();
    let intact = revision(&env, 2);
    edit_revision(&env, 2, "tree", revision(&env, 3)["tree"].clone());
    env.run("relo verify").exits(1).says("its tree is");

    // From the fix to the flaw, a true diff would give the fix away.
    edit_revision(&env, 2, "tree", intact["tree"].clone());
    edit_revision(
        &env,
        2,
        "merge_base_sha",
        env.json(&collected(2))["final_head_sha"].clone(),
    );
    let undoing = "--- a/f2.txt\n+++ b/f2.txt\n@@ -1 +1 @@\n-fixed 2 \n+flawed 2\n";
    edit_revision(&env, 2, "diff", json!(undoing));
    env.record("relo run --backend live").exits(0);
    env.run("relo verify").exits(1).says(DIFFERS);
}

#[test]
fn the_diff_beside_an_adopted_review_is_compared() {
    let env = foreign();
    let context = env.case_file("6_reviews", "tuned_2", 6, "context.json");
    env.edit(&context, "diff --git", "Look at line 1.\\ndiff --git");
    env.run("relo verify")
        .exits(1)
        .says(&context)
        .says(r#"its line 1 is no part of a diff: "Look at line 1.""#);
}

#[test]
fn an_imported_case_is_compared_from_its_merge_base() {
    let env = Env::recorded();
    env.write(
        "golden.csv",
        "pr,title,comment\n2,Add file 2,It is flawed.\n",
    );
    env.ok("relo import golden golden.csv --project bench");
    env.write(
        "reviewlore.yaml",
        "projects:\n  bench: {platform: imported, subject_repo: repo, conditions: []}\n",
    );
    let repository = git2::Repository::open(env.path("repo")).unwrap();
    let mut change = revision(&env, 2);
    let base = repository.revparse_single(change["merge_base_sha"].as_str().unwrap());
    let base = base.unwrap().peel_to_commit().unwrap();
    let older_tree = base.parent(0).unwrap().tree().unwrap();
    let moved_on = repository.commit(
        None,
        &base.author(),
        &base.author(),
        "Undo",
        &older_tree,
        &[&base],
    );
    change["merge_base_sha"] = json!(moved_on.unwrap().to_string());
    let case = "data/bench/1_imported/cases/pr_2.json";
    env.edit_json(case, |case| case["change"] = change);
    env.ok("relo verify --update");

    env.edit(case, "+flawed 2", "+flawed 2 (wrong)");
    env.run("relo verify").exits(1).says(case).says(DIFFERS);
}

#[test]
fn an_artifact_keeps_what_its_diffs_are_compared_with() {
    let env = Env::tiny();
    env.forget_revisions();
    env.record("relo run --backend live").exits(0);
    env.ok("relo export artifact out -y");
    for number in [2, 6] {
        let names = ["reviewlore.yaml", "prompts", "data", "subject-repos"];
        let artifact = Env::copy_of(&env.path("out"), &names);
        artifact.edit(&collected(number), "+1 @@", "+1 @@ the flaw is here");
        artifact.record("relo run --backend live").exits(0);
        artifact
            .run("relo verify")
            .exits(1)
            .says(&collected(number))
            .says(DIFFERS);
    }
}
