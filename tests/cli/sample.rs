//! The sample that ships with the project, replayed from its recorded answers.

use std::path::Path;

use serde_json::Value;

use crate::env::Env;

const PROJECTS: [&str; 3] = ["shelfmark", "tidegauge", "golden"];

pub fn sample() -> Env {
    Env::copy_of(
        Path::new(env!("CARGO_MANIFEST_DIR")),
        &[
            "reviewlore.yaml",
            "EXPECTED-OUTPUT.md",
            "prompts",
            "data",
            "subject-repos",
        ],
    )
}

#[test]
fn it_verifies_and_stays_as_it_is() {
    let env = sample();
    let before = env.files(".");
    env.ok("relo verify")
        .says("Verified: every result follows from");
    env.assert_files(".", &before);
    let strictly = env.ok("relo verify --strict --json").json();
    assert_eq!(strictly["not_checked"], serde_json::json!([]));
    env.ok("relo verify tidegauge");
    env.ok("relo envelopes gc")
        .says("0 envelopes to delete; 0 ");
}

#[test]
fn it_is_derived_again_to_the_same_bytes_anywhere() {
    for (jobs, zone, locale) in [
        (1, "Pacific/Kiritimati", "tr_TR.UTF-8"),
        (16, "America/St_Johns", "C"),
    ] {
        let mut env = sample();
        env.set("TZ", zone);
        env.set("LC_ALL", locale);
        let committed = env.files("data");
        for project in PROJECTS {
            env.remove_derived(project);
        }
        env.ok(&format!("relo run --jobs {jobs}"));
        env.assert_files("data", &committed);
    }
}

#[test]
fn the_built_in_prompts_are_the_samples() {
    let env = sample();
    // This one belongs to a condition of the sample, and is not built in.
    let own = env.read("prompts/prose_reviewer.md");
    env.remove("prompts");
    env.write("prompts/prose_reviewer.md", own);
    env.ok("relo verify");
}

#[test]
fn its_repositories_give_the_revisions_that_its_prs_store() {
    let env = sample();
    let digest = env.ok("relo run --json").json()["digest"].clone();
    for project in PROJECTS {
        for path in env.files(&format!("data/{project}/1_collected")).keys() {
            // Only a stored revision can say what a description was before it was edited.
            let is_in_git = |revision: &Value| {
                revision.get("description").is_none() && revision.get("title").is_none()
            };
            env.edit_json(path, |pr| {
                if pr["revisions"]
                    .as_array()
                    .is_some_and(|revisions| revisions.iter().all(is_in_git))
                {
                    pr.as_object_mut().unwrap().shift_remove("revisions");
                }
            });
        }
    }
    assert_eq!(env.ok("relo run --json").json()["digest"], digest);
}

#[test]
fn its_answers_claim_nothing_that_is_unknown() {
    for (path, envelope) in sample().envelopes() {
        assert_eq!(envelope["request"]["agent"], "relay", "{path}");
        assert!(envelope["request"].get("model").is_none(), "{path}");
        assert!(envelope.get("agent_version").is_none(), "{path}");
        assert!(
            envelope["response"]["duration_ms"].as_u64().is_none(),
            "{path}"
        );
    }
}
