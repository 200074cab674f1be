//! What we build from 20 real PRs, against what SWE-CARE built from them.

use serde_json::{Value, json};

use crate::conformance::data;
use crate::env::Env;

const RAW: &str = "spring-projects__spring-framework_graphql_prs_data.jsonl";
const CLASSIFIED: &str = "spring-projects__spring-framework_pr_classification.jsonl";
const INSTANCES: &str = "code_review_task_instances.jsonl";

/// Imports the real PRs and exports them again. The published classifications are stripped down to their patches,
/// and their commits are reversed, so that the import cannot copy the expected results.
fn built(flags: &str) -> Env {
    let env = Env::copy_of(&data("swe-care"), &[RAW, CLASSIFIED, INSTANCES]);
    let mut bare = env.read_lines(CLASSIFIED);
    for pr in &mut bare {
        let patch = |commit: &Value| json!({"commit_sha": commit["commit_sha"], "patch": commit["patch"], "labeled_review_comments": []});
        pr["commits"] = pr["commits"]
            .as_array()
            .unwrap()
            .iter()
            .rev()
            .map(patch)
            .collect();
    }
    env.write_lines(&format!("in/{CLASSIFIED}"), &bare);
    env.write(&format!("in/{RAW}"), env.read(RAW));
    env.ok("relo import swe-care in --project spring");
    env.ok(&format!(
        "relo export swe-care out --project spring --no-metadata {flags}"
    ));
    env
}

fn commits(env: &Env, path: &str) -> Vec<Value> {
    env.read_lines(path)
        .iter()
        .flat_map(|pr| pr["commits"].as_array().unwrap().clone())
        .collect()
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn all_commits_get_their_published_comments_labels_and_scores() {
    let env = built("--as-published");
    let out = format!("out/{CLASSIFIED}");
    let ours = commits(&env, &out);
    let theirs = commits(&env, CLASSIFIED);
    assert_eq!(ours.len(), 43);
    assert_eq!(theirs.len(), 43);
    for (ours, theirs) in ours.iter().zip(&theirs) {
        for field in [
            "commit_sha",
            "labeled_review_comments",
            "rule_results",
            "total_score",
        ] {
            assert_eq!(
                ours[field], theirs[field],
                "{field} of {}",
                theirs["commit_sha"]
            );
        }
    }
    assert!(env.read_lines(&out) == env.read_lines(CLASSIFIED));
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_instances_are_the_published_ones_but_for_language_and_metadata() {
    let env = built("--as-published");
    let ours = env.read_lines(&format!("out/{INSTANCES}"));
    let theirs = env.read_lines(INSTANCES);
    assert_eq!(ours.len(), 3);
    assert_eq!(theirs.len(), 3);
    for (ours, theirs) in ours.iter().zip(&theirs) {
        let ours = ours.as_object().unwrap();
        let theirs = theirs.as_object().unwrap();
        assert!(ours.keys().eq(theirs.keys()));
        for field in theirs
            .keys()
            .filter(|field| !["language", "metadata"].contains(&field.as_str()))
        {
            assert_eq!(
                ours[field], theirs[field],
                "{field} of {}",
                theirs["instance_id"]
            );
        }
    }
}
