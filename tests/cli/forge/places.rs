//! Each comment sits on the revision and line where it was written, whatever happened afterwards.

use serde_json::{Value, json};

use super::mock::*;

fn openings(pr: &Value, fields: &[&str]) -> Vec<Value> {
    let chosen = |thread: &Value| {
        fields
            .iter()
            .map(|field| thread["comments"][0][field].clone())
            .collect()
    };
    pr["review_threads"]
        .as_array()
        .unwrap()
        .iter()
        .map(chosen)
        .collect()
}

#[test]
fn every_merge_workflow_gives_the_right_base_and_a_case() {
    for platform in PLATFORMS {
        let prs = [
            Workflow::Merge,
            Workflow::Squash,
            Workflow::Rebase,
            Workflow::FastForward,
        ]
        .into_iter()
        .zip(1..);
        let reviewed_thrice = |(workflow, number)| {
            let mut pr = Pr::new(number, workflow);
            pr.pushes
                .push(files(&[("last.txt", &format!("{number}\n"))]));
            pr.threads.extend(
                [1, 2].map(|push| Thread::new(push, &format!("f{number}.txt"), On::New(1))),
            );
            pr
        };
        let mock = Mock::with(platform, prs.map(reviewed_thrice));
        let env = mock.env();
        env.ok("relo collect");
        for (commits, number) in mock.commits.iter().zip(1..) {
            let pr = env.pr(number);
            assert_eq!(pr["final_head_sha"], commits.last().to_string());
            for (index, head) in commits.heads.iter().enumerate() {
                let revision = &pr["revisions"][index];
                assert_eq!(revision["head_sha"], head.to_string());
                assert_eq!(
                    revision["merge_base_sha"],
                    commits.base.to_string(),
                    "{platform:?} {number} {index}"
                );
            }
            assert!(
                pr["revisions"][0]["diff"]
                    .as_str()
                    .unwrap()
                    .ends_with(&format!("@@ -0,0 +1 @@\n+flawed {number}\n"))
            );
        }
        env.configure("agent: relay\nsplit: {tuning_ratio: 0}");
        env.record("relo run --backend live").exits(0);
        assert_eq!(
            env.json("data/demo/4_split/metadata.json")["outputs"]["testable_revisions"],
            8
        );
    }
}

#[test]
fn lines_are_those_of_the_commented_revision() {
    let text = |letters: &str| {
        letters
            .chars()
            .map(|letter| format!("{letter}\n"))
            .collect::<String>()
    };
    let on_commit = |thread| Thread {
        is_on_commit: true,
        ..thread
    };
    let pr = Pr {
        before: files(&[("a", &text("abcdefghijklmnop")), ("gone", "x\n")]),
        pushes: vec![
            files(&[("a", &text("XYZabdefghijklmnop")), ("gone", "")]),
            files(&[("a", &text("XZabdfghijklmnop"))]),
            files(&[("a", &text("UVWXZabdfghijklmnop"))]),
        ],
        threads: vec![
            Thread::new(0, "a", On::New(3)),
            Thread::new(0, "a", On::New(2)),
            Thread::new(0, "a", On::Old(3)),
            Thread::new(0, "a", On::Old(4)),
            Thread::new(0, "a", On::File),
            Thread::new(0, "gone", On::Old(1)),
            on_commit(Thread::new(1, "a", On::New(2))),
            on_commit(Thread::new(1, "a", On::Old(7))),
            on_commit(Thread::new(1, "a", On::Old(2))),
            Thread::new(1, "a", On::New(15)),
            Thread::new(0, "a", On::Old(15)),
        ],
        ..Pr::new(1, Workflow::Squash)
    };
    for platform in PLATFORMS {
        let mock = Mock::with(platform, [pr.clone()]);
        let env = mock.env();
        env.ok("relo collect");
        let [first, second] = [0, 1].map(|push| mock.commits[0].heads[push].to_string());
        let expected = [
            json!([first, "a", 3, null, null]),     // Z, which later moves
            json!([first, "a", 2, null, null]),     // Y, which later goes
            json!([first, "a", 6, "old", 3]),       // c, removed before d
            json!([first, "a", 6, null, null]),     // d, unchanged, picked on the old side
            json!([first, "a", null, null, null]),  // the whole file
            json!([first, "gone", null, "old", 1]), // in a deleted file
            json!([second, "a", 2, null, null]),    // Z
            json!([second, "a", 6, "old", 5]), // e: line 7 of the commit before, and 5 of the base
            json!([second, "a", 2, "old", null]), // Y, which the base never had
            json!([second, "a", 15, null, null]), // o, outside the diff
            json!([first, "a", 17, null, null]), // o, outside the diff on the old side
        ];
        let fields = [
            "commit_sha",
            "file_path",
            "line_number",
            "side",
            "old_line_number",
        ];
        assert_eq!(openings(&env.pr(1), &fields), expected, "{platform:?}");
    }
}

#[test]
fn a_number_that_does_not_fit_its_hunk_is_corrected_or_dropped() {
    let mut pr = Pr::new(1, Workflow::Merge);
    pr.threads.push(pr.threads[0].clone());
    let mock = Mock::with(Platform::GitHub, [pr]);
    mock.state().prs[0]["reviewThreads"][0]["comments"][0]["originalLine"] = json!(7);
    mock.state().prs[0]["reviewThreads"][1]["comments"][0]["diffHunk"] =
        json!("@@ -0,0 +1 @@\n+of another commit");
    let env = mock.env();
    env.ok("relo collect");
    assert_eq!(
        openings(&env.pr(1), &["line_number"]),
        [json!([1]), json!([null])]
    );
}

#[test]
fn a_position_that_followed_a_rename_goes_back_to_the_old_name() {
    let pushes = vec![
        files(&[("old", "a\nb\nc\nd\ne\n")]),
        files(&[("old", ""), ("new", "x\na\nb\nc\nd\ne\n")]),
    ];
    let pr = Pr {
        pushes,
        threads: vec![Thread::new(0, "old", On::New(2))],
        ..Pr::new(1, Workflow::Merge)
    };
    let mock = Mock::with(Platform::GitLab, [pr]);
    let moved = json!({"head_sha": mock.commits[0].last().to_string(), "old_path": "new", "new_path": "new", "new_line": 3});
    mock.state().prs[0]["discussions"][0]["notes"][0]["position"] = moved;
    let env = mock.env();
    env.ok("relo collect");
    let first = mock.commits[0].heads[0].to_string();
    assert_eq!(
        openings(&env.pr(1), &["commit_sha", "file_path", "line_number"]),
        [json!([first, "old", 2])]
    );
}

#[test]
fn accounts_pending_reviews_and_later_edits() {
    let thread = Thread::new(0, "f1.txt", On::New(1));
    let pr = Pr {
        author: DELETED,
        titles: vec!["First title".to_owned(), "Last title".to_owned()],
        bodies: vec!["First text".to_owned(), "Last text".to_owned()],
        threads: vec![
            thread.clone().by(BOT, "One"),
            thread.clone().by(DELETED, "Two"),
            Thread {
                is_pending: true,
                ..thread.clone()
            },
            thread.by("reviewer-1", "Three"),
            Thread::new(1, "f1.txt", On::New(1)).by("reviewer-1", "Four"),
        ],
        ..Pr::new(1, Workflow::Squash)
    };
    for (platform, description) in [
        (Platform::GitHub, json!("First text")),
        (Platform::GitLab, json!(null)),
    ] {
        let mock = Mock::with(platform, [pr.clone()]);
        let env = mock.env();
        env.ok("relo collect");
        let pr = env.pr(1);
        let expected = json!([
            [BOT, "bot", "One"],
            ["ghost", null, "Two"],
            ["reviewer-1", "user", "Three"],
            ["reviewer-1", "user", "Four"]
        ]);
        assert_eq!(
            json!(openings(&pr, &["author", "author_type", "body"])),
            expected
        );
        assert_eq!(
            json!([pr["author"], pr["title"], pr["body"]]),
            json!(["ghost", "Last title", "Last text"])
        );
        let texts = [0, 1].map(|index| {
            json!([
                pr["revisions"][index]["title"],
                pr["revisions"][index]["description"]
            ])
        });
        assert_eq!(
            texts,
            [json!(["First title", description]), json!([null, null])]
        );
        let asked = mock
            .requests()
            .iter()
            .filter(|request| request.url.path().contains("/users/"))
            .count();
        assert_eq!(asked, if platform == Platform::GitLab { 2 } else { 0 });
    }
}

#[test]
fn long_lists_are_read_to_their_end() {
    let mut pr = Pr::new(1, Workflow::Merge);
    pr.threads = (0..250)
        .map(|index| {
            Thread::new(0, "f1.txt", On::New(1)).by("reviewer-1", &format!("thread {index}"))
        })
        .collect();
    pr.threads[200].comments = (0..150)
        .map(|index| ("reviewer-2", format!("reply {index}")))
        .collect();
    pr.titles = (0..120).map(|index| format!("title {index}")).collect();
    pr.bodies = (0..120).map(|index| format!("text {index}")).collect();
    for platform in PLATFORMS {
        let mock = Mock::with(platform, [pr.clone()]);
        let env = mock.env();
        env.ok("relo collect").says("Stored: 1 PR with 250 threads");
        let stored = env.pr(1);
        for (index, thread) in pr.threads.iter().enumerate() {
            let comments = stored["review_threads"][index]["comments"]
                .as_array()
                .unwrap();
            assert!(
                comments
                    .iter()
                    .map(|comment| &comment["body"])
                    .eq(thread.comments.iter().map(|(_, body)| body))
            );
        }
        assert_eq!(stored["revisions"][0]["title"], "title 0");
        assert!(platform == Platform::GitLab || stored["revisions"][0]["description"] == "text 0");
    }
}

#[test]
fn the_files_have_the_fields_of_the_sample() {
    let sample = |path: &str| -> Value {
        serde_json::from_slice(
            &std::fs::read(format!("{}/data/{path}.json", env!("CARGO_MANIFEST_DIR"))).unwrap(),
        )
        .unwrap()
    };
    for (platform, path) in [
        (Platform::GitHub, "shelfmark/1_collected/pr_11"),
        (Platform::GitLab, "tidegauge/1_collected/pr_9"),
    ] {
        let mock = Mock::plain(platform, [1]);
        let env = mock.env();
        env.ok("relo collect");
        let ours = env.pr(1);
        let theirs = sample(path);
        for object in ["", "/review_threads/0", "/review_threads/0/comments/0"] {
            for field in theirs.pointer(object).unwrap().as_object().unwrap().keys() {
                assert!(
                    ours.pointer(&format!("{object}/{field}")).is_some(),
                    "{platform:?} lacks {object}/{field}"
                );
            }
        }
    }
}
