//! `collect` in a study that came without its inputs.

use serde_json::{Value, json};

use super::gerrit::notedb::{NoteDb, REVIEWER};
use super::mock::{Mock, PLATFORMS, Platform};
use crate::env::Env;
use crate::tiny::collected;

/// Collects, records and exports in `env`, and moves the export into `study`. Returns the digest.
fn publish(env: &Env, collect: &str, study: &Env) -> Value {
    env.ok(collect);
    let digest = env.record("relo run --backend live --json").exits(0).json()["digest"].clone();
    env.ok("relo export artifact out --answers-only");
    for (path, bytes) in env.files("out") {
        study.write(&path["out/".len()..], bytes);
    }
    digest
}

#[test]
fn exactly_the_listed_changes_come_back_as_they_were() {
    let notedb = NoteDb::with_reviewed([1, 2, 3, 5]);
    let mut commented_later = notedb.reviewed(4);
    commented_later.set_status("merged");
    let env = notedb.env();
    let study = Env::with_git();
    env.collection("target_mrs: 4");
    let digest = publish(&env, "relo collect --pseudonymize", &study);

    notedb.reviewed(6).set_status("merged");
    commented_later.comment(
        7,
        2,
        "f4.txt",
        1,
        json!({"message": "A new thread on another patch set."}),
    );
    commented_later.comment(REVIEWER, 1, "f4.txt", 1, json!({"parentUuid": "c98"}));
    study
        .ok("relo collect --dry-run")
        .says("the study lists 4 PRs: 4 to fetch");
    study
        .run("relo collect --merged-before 2026-01-03")
        .exits(2)
        .says("it fixes which PRs are collected");
    insta::assert_snapshot!(study.ok("relo -q collect"), @"
    demo: the study lists 4 PRs: 4 fetched, 0 already here.

    - PR 4 has newer comments, which are left out

    Each has the hashes that the study lists. Next: relo verify
    [exit 0]
    ");
    assert_eq!(study.pr_numbers(), [2, 3, 4, 5]);
    for number in 2..=5 {
        assert_eq!(study.pr(number), env.pr(number));
    }
    assert_eq!(study.ok("relo verify --json").json()["digest"], digest);
    let before = study.files("data");
    study.ok("relo collect").says("0 fetched, 4 already here");
    study.assert_files("data", &before);

    // The clone serves a live run too.
    study.record("relo run --backend live --force").exits(0);
}

#[test]
fn a_change_that_was_edited_or_deleted_at_the_source_is_named() {
    let notedb = NoteDb::with_reviewed([1, 2, 3]);
    let mut edited = notedb.reviewed(4);
    edited.set_status("merged");
    let study = Env::with_git();
    publish(&notedb.env(), "relo collect", &study);

    for note in edited.notes.values_mut() {
        note["comments"][0]["message"] = json!("Removed by an administrator.");
    }
    edited.event(REVIEWER, "Update patch set 2", "");
    notedb.delete_refs("refs/changes/02/*");
    insta::assert_snapshot!(study.run("relo -q collect"), @"
    demo: the study lists 4 PRs: 3 fetched, 0 already here.

    - PR 2 cannot be fetched: the git remote has no such merged change
    - PR 4 has changed since the study, in its threads
    [stderr]
    error: the source no longer has 2 PRs as the study had it
    hint: `relo verify` says whether the results still follow
    [exit 1]
    ");
    study
        .run("relo verify")
        .exits(1)
        .says("PR 2 has not been collected")
        .says("PR 4 has changed");
}

#[test]
fn the_other_forges_give_a_study_back_too() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, 1..=5);
        let env = mock.env();
        let study = mock.bare_env();
        env.configure("agent: relay");
        let digest = publish(&env, "relo collect", &study);
        study.ok("relo collect -y").says("5 fetched");
        assert_eq!(study.read(&collected(5)), env.read(&collected(5)));
        assert_eq!(study.ok("relo verify --json").json()["digest"], digest);
    }
}

#[test]
fn a_strangers_config_gets_no_token_and_runs_no_hook_unasked() {
    let mock = Mock::plain(Platform::GitHub, 1..=5);
    let env = mock.env();
    let study = mock.bare_env();
    env.configure("agent: relay");
    publish(&env, "relo collect", &study);
    mock.state().requests.clear();
    study
        .run("relo collect")
        .exits(2)
        .says(&format!("send the value of FORGE_TOKEN to {}", mock.url))
        .says("pass -y");
    assert!(mock.state().requests.is_empty());

    let notedb = NoteDb::with_reviewed(1..=5);
    let study = Env::with_git();
    publish(&notedb.env(), "relo collect", &study);
    git2::Repository::init_bare(study.path("subject-repos/demo")).unwrap();
    study
        .run("relo collect")
        .exits(2)
        .says("run git in subject-repos/demo, with any hooks");
    study.edit("reviewlore.yaml", "subject-repos/demo", "../elsewhere");
    study
        .run("relo collect")
        .exits(2)
        .says("make a repository at");
    assert!(study.pr_numbers().is_empty());
}
