//! What each role may not know.

use std::fs;

use serde_json::json;

use crate::env::Env;
use crate::tiny::{HELD_OUT, LATER, collected};

/// Records a run, and returns each call's role with all that its agent was given: the request, and the names and
/// contents of the files in its checkout.
fn given(env: &Env) -> Vec<(String, String)> {
    let mut given = Vec::new();
    env.record_with("relo run --backend live", |asked| {
        let mut text = asked.file["request"].to_string();
        if let Some(checkout) = asked.file["checkout"].as_str() {
            for entry in fs::read_dir(checkout).unwrap() {
                let entry = entry.unwrap();
                // This fails on a folder such as `.git`: the project has none.
                text += &format!(
                    "\nfile {}: {}",
                    entry.file_name().display(),
                    fs::read_to_string(entry.path()).unwrap()
                );
            }
        }
        given.push((asked.role.clone(), text));
        None
    })
    .exits(0);
    given
}

fn roles_given(given: &[(String, String)], text: &str) -> Vec<String> {
    let roles: std::collections::BTreeSet<_> = given
        .iter()
        .filter(|(_, given)| given.contains(text))
        .map(|(role, _)| role.clone())
        .collect();
    roles.into_iter().collect()
}

#[test]
fn held_out_comments_and_later_commits_reach_neither_tuning_nor_the_reviewer() {
    for from_git in [false, true] {
        let env = Env::tiny();
        if from_git {
            env.forget_revisions();
        }
        let given = given(&env);
        assert_eq!(roles_given(&given, HELD_OUT), ["filter", "judge", "label"]);
        assert_eq!(roles_given(&given, LATER), [""; 0]);
        // The search would have found them: it finds the reviewed code and the tuning comments.
        assert_eq!(
            roles_given(&given, "file f6.txt: flawed 6"),
            ["judge", "review"]
        );
        assert_eq!(
            roles_given(&given, "Line 4 is flawed"),
            ["extract", "filter", "label"]
        );
        // Extraction sees the code that drew the comment, and not its fix.
        assert_eq!(roles_given(&given, "+flawed 4"), ["extract"]);
        assert_eq!(roles_given(&given, "+fixed"), [""; 0]);
    }
}

#[test]
fn the_judge_is_told_no_condition_author_or_outcome() {
    let given = given(&Env::tiny());
    for secret in ["generic", "tuned", "Mend", "reviewer-1", "resolved", "Done"] {
        assert!(
            !roles_given(&given, secret).contains(&"judge".to_owned()),
            "{secret}"
        );
    }
}

#[test]
fn the_reviewer_reads_the_text_as_it_was_at_the_revision() {
    let env = Env::tiny();
    env.edit_json(&collected(5), |pr| {
        pr["body"] = json!(format!("Now mended. {LATER}"));
        pr["revisions"][0]["description"] = json!("First draft.");
    });
    let given = given(&env);
    assert_eq!(roles_given(&given, "First draft."), ["review"]);
    assert_eq!(roles_given(&given, LATER), [""; 0]);
}

#[test]
fn the_split_is_also_cut_by_comment_time() {
    let env = Env::tiny();
    env.edit_json(&collected(2), |pr| {
        let reply = &mut pr["review_threads"][0]["comments"][1];
        reply["created_at"] = json!("2026-07-01T00:00:00Z");
        reply["body"] = json!(LATER);
    });
    env.edit_json(&collected(5), |pr| {
        pr["review_threads"][0]["comments"][0]["created_at"] = json!("2026-03-01T00:00:00Z")
    });
    assert_eq!(roles_given(&given(&env), LATER), [""; 0]);
    let outputs = &env.json("data/demo/4_split/metadata.json")["outputs"];
    assert_eq!(outputs["testable_revisions"], json!(1));
    assert_eq!(outputs["revisions_left_out"]["predates_tuning"], json!(1));
}

#[test]
fn rules_from_a_pr_that_is_now_held_out_are_refused() {
    let env = Env::recorded();
    env.edit("reviewlore.yaml", "0.7", "0.5");
    env.ok("relo split --resplit");
    for line in ["relo review --condition tuned_2", "relo evaluate"] {
        env.run(line)
            .exits(2)
            .says("tuning for tuned_2 has seen PR 4, which is a test PR");
    }
}

#[test]
fn a_test_pr_in_the_tuning_list_is_refused() {
    let env = Env::recorded();
    env.edit("data/demo/4_split/tuning.txt", "4\n", "4\n5\n");
    env.run("relo optimize")
        .exits(2)
        .says("tuning.txt: PR 5 is also a test PR");
}
