//! What only a project's members may read is never stored, and those who stored it earlier are told.

use serde_json::{Value, json};

use super::mock::*;
use crate::env::Env;
use crate::tiny::collected;

/// The mock's issues have an internal note with this text too.
const HIDDEN: &str = "For members only";
const RECORD: &str = "data/demo/1_collected/metadata.json";
const WARNING: &str = "warning: demo: an earlier release collected";

fn note(id: u64, body: &str, marks: &[&str]) -> Value {
    let mut note = json!({
        "id": id, "type": "DiscussionNote", "body": body, "author": {"id": 7, "username": "reviewer-1"},
        "created_at": time(1, 1), "system": false, "internal": false, "confidential": false,
    });
    for mark in marks {
        note[mark] = json!(true);
    }
    note
}

fn discussions(mr: &mut Value) -> &mut Vec<Value> {
    mr["discussions"].as_array_mut().unwrap()
}

fn add_internal_notes(mr: &mut Value) {
    let text = format!("{HIDDEN}: this flaw can be exploited, please mend it.");
    let rename = format!("changed title from **{HIDDEN}** to **Ready**");
    let mut late_rename = note(9005, &rename, &["system", "internal"]);
    late_rename["created_at"] = json!(time(99, 0));
    let public_thread = discussions(mr)[0]["notes"].as_array_mut().unwrap();
    public_thread.push(note(9000, &text, &["internal"]));
    discussions(mr).extend([
        json!({"id": "new", "notes": [note(9001, &text, &["internal", "confidential"]), note(9002, &text, &[])]}),
        json!({"id": "old", "notes": [note(9003, &text, &["confidential"])]}),
        json!({"id": "system", "notes": [late_rename]}),
    ]);
}

fn assert_in_no_file(env: &Env) {
    for (path, bytes) in env.files(".") {
        assert!(!String::from_utf8_lossy(&bytes).contains(HIDDEN), "{path}");
    }
}

#[test]
fn the_text_of_an_internal_or_pending_note_is_in_no_file_and_no_output() {
    for platform in PLATFORMS {
        let pr = |number| {
            let mut pr = Pr::new(number, Workflow::Squash);
            pr.closes = vec![101];
            pr.threads.push(Thread {
                is_pending: true,
                ..pr.threads[0].clone().by("reviewer-1", HIDDEN)
            });
            pr
        };
        let mock = Mock::with(platform, (1..=5).map(pr));
        mock.state().issues.push(Issue::new(101));
        if platform == Platform::GitLab {
            mock.state().prs.iter_mut().for_each(add_internal_notes);
        }
        let mut cut_off = Some(Reply::new(
            200,
            format!(r#"[{{"notes": [{{"body": "{HIDDEN}"#),
        ));
        mock.fault(move |request, _| {
            cut_off.take_if(|_| request.url.path().ends_with("discussions"))
        });
        let env = mock.env();
        env.collection("linked_issues: true");
        env.configure("agent: relay");
        let transcripts = [
            env.ok("relo collect").says("5 PRs with 5 threads"),
            env.record("relo run --backend live").exits(0),
            env.ok("relo export swe-care care --no-metadata"),
            env.ok("relo export artifact paper -y"),
        ];
        assert_eq!(
            env.pr(1)["review_threads"][0]["comments"][1]["body"],
            "Done"
        );
        assert_in_no_file(&env);
        for transcript in transcripts.map(|transcript| transcript.to_string()) {
            assert!(!transcript.contains(HIDDEN), "{transcript}");
            assert!(!transcript.contains(WARNING), "{transcript}");
        }
    }
}

#[test]
fn a_project_is_public_only_if_its_code_and_its_merge_requests_are() {
    let mock = Mock::plain(Platform::GitLab, [1]);
    for (part, visibility) in [
        ("repository", "private"),
        ("merge_requests", "private"),
        ("issues", "public"),
    ] {
        mock.state().for_members = vec![part];
        let env = mock.env();
        env.ok("relo collect");
        assert_eq!(env.collection_record()["visibility"], visibility, "{part}");
    }
}

#[test]
fn issues_for_members_are_not_stored_with_public_prs() {
    let mock = Mock::with(
        Platform::GitLab,
        [Pr {
            bodies: vec![format!("Fixes #101, fixes {OTHER}#7")],
            ..Pr::new(1, Workflow::Squash)
        }],
    );
    for (repo, number) in [(REPO, 101), (OTHER, 7)] {
        mock.state().issues.push(Issue {
            repo,
            body: HIDDEN,
            ..Issue::new(number)
        });
    }
    let collect = || {
        let env = mock.env();
        env.collection("linked_issues: true");
        let transcript = env.ok("relo collect");
        (env, transcript)
    };
    mock.state().for_members = vec!["issues"];
    let (env, transcript) = collect();
    transcript.says("issue 101 is left out");
    assert_in_no_file(&env);

    // A project that is private as a whole is asked about before it is shared, so it keeps its own issues.
    mock.state().is_public = false;
    let (env, _) = collect();
    assert_eq!(env.pr(1)["closing"]["issues"].as_array().unwrap().len(), 1);

    mock.state().for_members.clear();
    mock.fault(|request, _| {
        let issue = json!({"title": HIDDEN, "description": HIDDEN, "confidential": true});
        let is_issue = request.url.path().contains("/issues/");
        is_issue.then(|| Reply::new(200, issue))
    });
    assert_in_no_file(&collect().0);
}

fn make_record_as_the_first_release_did(env: &Env) {
    env.edit_json(RECORD, |record| {
        let outputs = record["outputs"].as_object_mut().unwrap();
        outputs.remove("without_internal_notes").unwrap();
    });
}

#[test]
fn an_earlier_collection_is_warned_of_until_it_proves_to_have_had_no_internal_note() {
    let mut mock = Mock::plain(Platform::GitLab, 1..=2);
    let env = mock.env();
    env.ok("relo collect");
    make_record_as_the_first_release_did(&env);
    env.edit_json(&collected(1), |pr| {
        let comments = pr["review_threads"][0]["comments"].as_array_mut().unwrap();
        comments.push(json!({"id": "9000", "author": "reviewer-1", "body": HIDDEN}));
    });
    add_internal_notes(&mut mock.state().prs[0]);
    let before = env.read(&collected(1));
    mock.add(&Pr::new(3, Workflow::Squash));
    env.ok("relo collect")
        .says(&format!("{WARNING} 2 PRs from GitLab"))
        .says("`relo collect demo --force`");
    assert_eq!(env.read(&collected(1)), before);

    // The file is clean now, but what was derived from it may not be.
    for _ in 0..2 {
        env.ok("relo collect --force")
            .says(&format!("{WARNING} 1 PR from GitLab"))
            .says("in a new workspace");
    }
    assert_in_no_file(&env);

    let env = mock.env();
    env.ok("relo collect");
    make_record_as_the_first_release_did(&env);
    assert!(!env.ok("relo collect --force").stderr.contains(WARNING));
}

#[test]
fn an_earlier_collection_verifies_but_is_not_packed_without_asking() {
    let env = Env::recorded();
    let record = json!({"step": "collect", "platform": "gitlab", "visibility": "public", "outputs": {"total_mrs": 6}});
    env.write(RECORD, record.to_string());
    env.ok("relo verify");
    env.run("relo export artifact out")
        .exits(2)
        .says(&format!("{WARNING} 6 PRs"))
        .says("Not known to be public: demo");
    env.ok("relo export artifact out -y").says(WARNING);
    env.ok("relo export artifact answers --answers-only -y")
        .says(WARNING);

    env.edit_json(RECORD, |record| {
        record["outputs"]["without_internal_notes"] = json!([1, 2, 3, 4, 5, 6]);
    });
    assert!(
        !env.ok("relo export artifact clean")
            .stderr
            .contains(WARNING)
    );
}
