//! `collect` from Gerrit: choosing changes, going on from an earlier run, and hosts that give too little.

mod changes;
pub mod notedb;

use serde_json::json;

use self::notedb::{NoteDb, OWNER, REVIEWER};
use crate::env::Env;

#[test]
fn init_collect_and_run_need_only_a_mirror() {
    let notedb = NoteDb::with_reviewed(1..=6);
    let env = Env::with_git();
    std::os::unix::fs::symlink(notedb.repository.path(), env.path("demo.git")).unwrap();
    env.run("relo init demo.git")
        .exits(2)
        .says("a path needs --platform gerrit");
    env.run("relo init other.git --platform gerrit")
        .exits(2)
        .says("other.git: no such folder");
    env.ok("relo init demo.git --platform gerrit --backend relay");
    assert!(
        env.read("reviewlore.yaml")
            .contains("    platform: gerrit\n    clone_url: demo.git\n")
    );
    env.ok("relo collect")
        .says("Stored: 6 PRs with 6 threads and 6 revisions. Lost: 0 revisions.");
    env.record("relo run --backend live").exits(0);
    assert_eq!(
        env.ok("relo verify --json").json()["results"]["projects"]["demo"]["n_cases"],
        2
    );

    // The path starts from the working directory, and the config is elsewhere.
    env.ok("relo --config work/reviewlore.yaml init demo.git --platform gerrit");
    env.ok("relo -C work collect").says("Stored: 6 PRs");
}

#[test]
fn only_merged_changes_that_another_person_reviewed_are_taken() {
    let notedb = NoteDb::with_reviewed([1]);
    notedb.reviewed(2);
    notedb.reviewed(3).set_status("abandoned");
    let mut restored = notedb.reviewed(4);
    for status in ["abandoned", "new", "MERGED"] {
        restored.set_status(status);
    }
    notedb.reviewed(5).event(
        REVIEWER,
        "Update patch set 2\n\nThe log says:\n\nStatus: merged",
        "",
    );
    let mut quoting = notedb.reviewed(6);
    quoting.set_status("merged");
    quoting.event(
        REVIEWER,
        "Update patch set 2\n\nStatus: abandoned\nBranch: other",
        "",
    );
    let mut unreviewed = notedb.change(7);
    unreviewed.upload("Add a file", &[("new.txt", "new\n")]);
    unreviewed.comment(OWNER, 1, "new.txt", 1, json!({}));
    unreviewed.comment(REVIEWER, 1, "/COMMIT_MSG", 1, json!({}));
    unreviewed.set_status("merged");
    notedb
        .repository
        .reference("refs/changes/01/1/checks", notedb.main, true, "")
        .unwrap();

    let env = notedb.env();
    let summary = &env.ok("relo collect --json").json()["projects"]["demo"];
    assert_eq!(summary["looked_at"], json!(4));
    assert_eq!(summary["too_few_threads"], json!(1));
    assert_eq!(env.pr_numbers(), [1, 4, 6]);
    assert_eq!(env.pr(4)["merged_at"], "2026-01-04T05:00:00Z");
    assert_eq!(env.pr(6)["merged_at"], json!("2026-01-06T03:00:00Z"));
    assert_eq!(env.pr(6)["base_ref"], json!("main"));
}

#[test]
fn a_second_run_changes_nothing_and_a_later_one_adds_what_is_new() {
    let notedb = NoteDb::with_reviewed(1..=4);
    let env = notedb.env();
    env.collection("target_mrs: 2");
    env.ok("relo collect --dry-run")
        .says("| to fetch     |     2 |");
    assert!(!env.path("data").exists());
    assert!(!env.path("clone").exists());
    env.ok("relo collect")
        .says("A higher `collection.target_mrs` would add up to 2 older reviewed PRs.");
    assert_eq!(env.pr_numbers(), [3, 4]);
    let stored = env.files("data");
    env.ok("relo collect");
    env.assert_files("data", &stored);

    for number in 5..=7 {
        notedb.reviewed(number).set_status("merged");
    }
    env.ok("relo collect --merged-before 2026-01-06");
    assert_eq!(env.pr_numbers(), [3, 4, 5, 6]);
    env.remove(&crate::tiny::collected(3));
    env.remove("clone");
    env.ok("relo collect");
    assert_eq!(env.pr_numbers(), [3, 4, 5, 6, 7]);
    assert_eq!(
        env.read(&crate::tiny::collected(3)).as_bytes(),
        stored[&crate::tiny::collected(3)]
    );
}

#[test]
fn pseudonyms_replace_the_ids_of_accounts() {
    let notedb = NoteDb::with_reviewed([1]);
    let env = notedb.env();
    env.ok("relo collect --pseudonymize");
    let pr = env.pr(1);
    assert_eq!(pr["author"], "author");
    assert_eq!(pr["review_threads"][0]["comments"][0]["author"], "person-1");
    assert!(!pr.to_string().contains("user-"));
}

#[test]
fn a_host_that_gives_too_little_is_told_apart_from_a_wrong_address() {
    let notedb = NoteDb::with_reviewed([1]);
    let env = notedb.env();
    let mut host = notedb.repository.config().unwrap();
    host.set_str("uploadpack.hideRefs", "refs/changes/01/1/meta")
        .unwrap();
    insta::assert_snapshot!(env.run("relo -q collect"), @"
    [stderr]
    error: demo: the host offers the patch sets but withholds their `meta` refs, which hold the reviews
    hint: set `clone_url` to an address where you are signed in, or to a mirror that has refs/changes/*/meta
    [exit 2]
    ");
    notedb.delete_refs("refs/changes/*");
    env.run("relo collect")
        .exits(2)
        .says("the git remote has no refs/changes")
        .says("git clone --mirror");
    env.edit("reviewlore.yaml", "demo.git", "other.git");
    env.run("relo collect")
        .exits(2)
        .says("does not appear to be a git repository");
    env.write(
        "reviewlore.yaml",
        "projects: {demo: {platform: gerrit, subject_repo: clone}}",
    );
    env.run("relo collect")
        .exits(2)
        .says("a project on Gerrit needs a `clone_url`");
    assert!(!env.path("data").exists());
}

#[test]
fn a_damaged_note_is_named_and_its_change_can_be_skipped() {
    let notedb = NoteDb::with_reviewed([1, 3]);
    let mut damaged = notedb.reviewed(2);
    damaged.notes.insert(
        "ab/cd".to_owned(),
        json!({"comments": [{"message": "It has no key."}]}),
    );
    damaged.set_status("merged");
    let env = notedb.env();
    env.run("relo collect")
        .exits(2)
        .says("PR 2: its note ab/cd cannot be read: missing field `key`")
        .says("skip_prs");
    assert_eq!(env.pr_numbers(), [3]);
    env.edit("reviewlore.yaml", "platform:", "skip_prs: [2], platform:");
    env.ok("relo collect");
    assert_eq!(env.pr_numbers(), [1, 3]);
}
