//! What the PR file of one Gerrit change holds.

use serde_json::{Value, json};

use super::notedb::{Change, NoteDb, OWNER, REVIEWER, TRAILER};

const SHOP: &str = "shop.txt";

fn collected(notedb: &NoteDb, change: &mut Change) -> Value {
    change.set_status("merged");
    let env = notedb.env();
    env.ok("relo collect");
    env.pr(1)
}

fn pluck(list: &Value, pointer: &str) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|entry| entry.pointer(pointer).cloned().unwrap_or_default())
        .collect()
}

/// A field of each thread's first comment.
fn openings(pr: &Value, field: &str) -> Value {
    pluck(&pr["review_threads"], &format!("/comments/0/{field}"))
}

#[test]
fn a_revision_has_the_words_and_the_base_of_its_own_patch_set() {
    let notedb = NoteDb::new();
    let mut change = notedb.change(1);
    change.upload("First title\n\nFirst words.", &[("new.txt", "first\n")]);
    change.comment(REVIEWER, 1, "new.txt", 1, json!({}));
    let moved_on = notedb.commit(
        &[notedb.main],
        &[("meanwhile.txt", "meanwhile\n")],
        "Meanwhile",
    );
    change.upload_on(&[moved_on], "Second title", &[("new.txt", "second\n")], "");
    change.comment(REVIEWER, 2, "new.txt", 1, json!({}));
    change.upload_on(
        &[moved_on],
        "Last title\n\nLast words.",
        &[("new.txt", "last\n")],
        "",
    );
    let pr = collected(&notedb, &mut change);

    assert_eq!(pr["title"], "Last title");
    assert_eq!(pr["body"], "Last words.");
    assert_eq!(pr["author"], "user-1001");
    assert_eq!(pr["final_head_sha"], change.patch_sets[2].to_string());
    let revisions = &pr["revisions"];
    assert_eq!(
        pluck(revisions, "/title"),
        json!(["First title", "Second title"])
    );
    assert_eq!(
        pluck(revisions, "/description"),
        json!(["First words.", ""])
    );
    assert_eq!(
        pluck(revisions, "/merge_base_sha"),
        json!([notedb.main.to_string(), moved_on.to_string()])
    );
    let diff = revisions[1]["diff"].as_str().unwrap();
    assert!(diff.ends_with("+second\n"), "{diff}");
    assert!(!diff.contains("meanwhile"), "{diff}");
    assert!(!pr.to_string().contains(TRAILER));
    assert!(!pr.to_string().contains("Change-Id"));
}

#[test]
fn replies_join_their_thread_from_any_patch_set_and_the_last_says_whether_it_is_open() {
    let notedb = NoteDb::new();
    let mut change = notedb.change(1);
    change.upload("Edit", &[(SHOP, "one\n2\n")]);
    let asked = change.comment(
        REVIEWER,
        1,
        SHOP,
        2,
        json!({"message": "Why?", "fixSuggestions": [{"fixId": "f"}]}),
    );
    let praised = change.comment(
        REVIEWER,
        1,
        SHOP,
        1,
        json!({"message": "Good.", "unresolved": false}),
    );
    change.upload("Edit", &[(SHOP, "zero\none\nII\n")]);
    let answered = change.comment(
        OWNER,
        2,
        SHOP,
        3,
        json!({"message": "Done", "parentUuid": asked}),
    );
    change.comment(
        REVIEWER,
        2,
        SHOP,
        3,
        json!({"message": "Thanks", "parentUuid": answered, "unresolved": false}),
    );
    change.comment(
        OWNER,
        1,
        SHOP,
        1,
        json!({"message": "Is it?", "parentUuid": praised}),
    );
    change.comment(
        REVIEWER,
        2,
        SHOP,
        1,
        json!({"message": "Orphan", "parentUuid": "deleted"}),
    );
    let pr = collected(&notedb, &mut change);

    let threads = &pr["review_threads"];
    assert_eq!(openings(&pr, "body"), json!(["Why?", "Good.", "Orphan"]));
    assert_eq!(pluck(threads, "/is_resolved"), json!([true, false, false]));
    let first = &threads[0]["comments"];
    assert_eq!(pluck(first, "/body"), json!(["Why?", "Done", "Thanks"]));
    assert_eq!(
        pluck(first, "/author"),
        json!(["user-1002", "user-1001", "user-1002"])
    );
    assert_eq!(pluck(first, "/line_number"), json!([2, 2, 2]));
    assert_eq!(
        pluck(first, "/commit_sha"),
        json!(vec![change.patch_sets[0].to_string(); 3])
    );
    assert_eq!(first[0]["created_at"], "2026-01-01T01:00:00Z");
}

#[test]
fn a_comment_on_the_old_side_belongs_to_its_patch_set_and_gets_the_matching_new_line() {
    let notedb = NoteDb::new();
    let mut change = notedb.change(1);
    change.upload(
        "Rename",
        &[
            (SHOP, ""),
            ("store.txt", "zero\none\ntwo\nfour\nfive\nsix\n"),
        ],
    );
    let old_side = json!({"side": 0, "revId": notedb.main.to_string()});
    change.comment(REVIEWER, 1, "store.txt", 3, old_side.clone());
    change.comment(REVIEWER, 1, "store.txt", 1, old_side);
    change.comment(REVIEWER, 1, "store.txt", 0, json!({}));
    change.comment(
        REVIEWER,
        1,
        "store.txt",
        5,
        json!({"range": {"startLine": 2, "endLine": 5}}),
    );
    let pr = collected(&notedb, &mut change);

    assert_eq!(
        openings(&pr, "commit_sha"),
        json!(vec![change.patch_sets[0].to_string(); 4])
    );
    assert_eq!(openings(&pr, "file_path"), json!(vec!["store.txt"; 4]));
    assert_eq!(openings(&pr, "line_number"), json!([4, 2, null, 5]));
    assert_eq!(
        openings(&pr, "old_line_number"),
        json!([3, null, null, null])
    );
    assert_eq!(openings(&pr, "start_line"), json!([null, null, null, 2]));
}

#[test]
fn comments_on_no_file_are_counted_and_not_stored() {
    let notedb = NoteDb::new();
    let mut change = notedb.reviewed(1);
    for name in ["/COMMIT_MSG", "/MERGE_LIST", "/PATCHSET_LEVEL"] {
        change.comment(REVIEWER, 2, name, 0, json!({"message": "PERSONAL-MARKER"}));
    }
    change
        .notes
        .insert("ab/cd".to_owned(), json!({"submitRequirementResults": []}));
    change.set_status("merged");
    let env = notedb.env();
    env.ok("relo collect")
        .says("Not stored: 3 comments on a commit message, or on a change as a whole.");
    assert_eq!(
        env.ok("relo collect --json").json()["projects"]["demo"]["comments_on_no_file"],
        3
    );
    assert_eq!(env.pr(1)["revisions"].as_array().unwrap().len(), 1);
    assert!(!env.pr(1).to_string().contains("PERSONAL-MARKER"));
}

#[test]
fn a_bot_is_recognised_by_the_tags_on_its_comments() {
    let notedb = NoteDb::new();
    let mut change = notedb.reviewed(1);
    for mark in [
        json!({"isAi": true}),
        json!({"tag": "autogenerated:lint"}),
        json!({"tag": "autogenerated:gerrit:newPatchSet", "isAi": false}),
    ] {
        change.comment(REVIEWER, 1, "f1.txt", 1, mark);
    }
    assert_eq!(
        openings(&collected(&notedb, &mut change), "author_type"),
        json!([null, "bot", "bot", null])
    );
}

#[test]
fn a_merge_commit_is_compared_with_its_first_parent() {
    let notedb = NoteDb::new();
    let branch = notedb.commit(&[notedb.main], &[(SHOP, "one\nthree\n")], "On a branch");
    let mut change = notedb.change(1);
    change.upload_on(
        &[notedb.main, branch],
        "Merge",
        &[(SHOP, "one\nthree\n")],
        "",
    );
    for side in [1, -1, -2, 0] {
        change.comment(REVIEWER, 1, SHOP, 2, json!({"side": side}));
    }
    let pr = collected(&notedb, &mut change);
    assert_eq!(
        pr["revisions"][0]["merge_base_sha"],
        notedb.main.to_string()
    );
    assert_eq!(openings(&pr, "line_number"), json!([2, 2, null, null]));
    assert_eq!(
        openings(&pr, "old_line_number"),
        json!([null, 2, null, null])
    );
}

#[test]
fn a_patch_set_that_submitting_only_rebased_is_the_merged_revision_and_no_case() {
    let notedb = NoteDb::new();
    let moved_on = notedb.commit(
        &[notedb.main],
        &[("meanwhile.txt", "meanwhile\n")],
        "Meanwhile",
    );
    for (number, last_content, footers) in [
        (1, "a\n", "Status: merged\n"),
        (2, "b\n", "Status: merged\n"),
        (3, "a\n", ""),
    ] {
        let mut change = notedb.change(number);
        change.upload("Add", &[("new.txt", "a\n")]);
        change.comment(REVIEWER, 1, "new.txt", 1, json!({}));
        // Early releases of Gerrit wrote the merge first, and the rebased patch set after it.
        if footers.is_empty() {
            change.set_status("merged");
        }
        change.upload_on(&[moved_on], "Add", &[("new.txt", last_content)], footers);
    }
    let env = notedb.env();
    env.configure("split: {tuning_ratio: 0}");
    let funnel = &env.ok("relo collect --json").json()["projects"]["demo"]["funnel"];
    assert_eq!(funnel["revisions_left_out"]["final_revision"], 2);
    assert_eq!(funnel["testable_revisions"], 1);
    assert_eq!(
        [1, 2, 3].map(|number| env.pr(number)["revisions"][0]["is_merged"] == true),
        [true, false, true]
    );
}

#[test]
fn a_patch_set_that_the_host_has_lost_keeps_its_threads() {
    let notedb = NoteDb::with_reviewed([1]);
    notedb.delete_refs("refs/changes/01/1/[12]");
    let env = notedb.env();
    env.ok("relo collect")
        .says("Stored: 1 PR with 1 thread and 0 revisions. Lost: 1 revision.");
    assert_eq!(env.pr(1)["title"], "Add file 1");
    assert_eq!(openings(&env.pr(1), "line_number"), json!([1]));
}
