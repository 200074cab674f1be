//! `collection.linked_issues`, and the candidates that `export swe-bench` makes of what it stores.

use serde_json::{Value, json};

use super::mock::*;
use crate::env::Env;

/// A PR that has no threads, and that mends a file and adds a test.
fn fix(number: u64, body: &str) -> Pr {
    let pushes = vec![
        files(&[(&format!("f{number}.py"), "mended\n")]),
        files(&[(&format!("test_{number}.py"), "t\n")]),
    ];
    Pr {
        bodies: vec![body.to_owned()],
        pushes,
        ..Pr::unreviewed(number)
    }
}

fn linking(mock: &Mock, issues: impl IntoIterator<Item = Issue>) -> Env {
    mock.state().issues.extend(issues);
    let env = mock.env();
    env.collection("linked_issues: true");
    env
}

fn exported(env: &Env) -> Vec<Value> {
    env.read("tasks.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn a_pr_that_closes_an_issue_is_kept_and_exported() {
    for platform in PLATFORMS {
        let body = format!(
            "Fixes: #102, fixes {OTHER}#7, fixes {SECRET}#8, fixes gone/gone#9, fixes #1, fixes #999"
        );
        let prs = [
            fix(1, "See #101"),
            Pr {
                closes: vec![103, 102],
                message: "Mend it\n\nCloses #101",
                ..fix(2, &body)
            },
            Pr {
                closes: vec![101],
                ..Pr::unreviewed(3)
            },
            Pr {
                pushes: vec![files(&[("test_4.py", "t\n")])],
                ..fix(4, "Fixes #101")
            },
            Pr::new(5, Workflow::Merge),
            Pr {
                workflow: Workflow::Merge,
                ..fix(6, "Resolves #101")
            },
        ];
        let mock = Mock::with(platform, prs);
        let foreign = [
            Issue {
                repo: OTHER,
                ..Issue::new(7)
            },
            Issue {
                repo: SECRET,
                ..Issue::new(8)
            },
        ];
        let env = linking(
            &mock,
            [101, 102, 103].map(Issue::new).into_iter().chain(foreign),
        );
        env.ok("relo collect");
        assert_eq!(env.pr_numbers(), [2, 3, 4, 5, 6]);
        env.ok("relo export swe-bench tasks.jsonl --dry-run")
            .says("Would write 2 candidates");
        assert!(!env.path("tasks.jsonl").exists());
        insta::allow_duplicates! {
            insta::assert_snapshot!(env.ok("relo export swe-bench tasks.jsonl --project demo"), @r"
            | PRs                      | Count |
            | ------------------------ | ----: |
            | collected                |     5 |
            | close no issue           |     1 |
            | change nothing but tests |     1 |
            | change no test           |     1 |
            | candidates               |     2 |

            Wrote 2 candidates to tasks.jsonl. Next: relo check-tasks
            [stderr]
            warning: 2 candidates with the version 0.0: fetch the repository's tags if it has releases
            [exit 0]
            ");
        }
        let mut task = exported(&env).remove(0);
        assert!(
            task["patch"]
                .take()
                .as_str()
                .unwrap()
                .starts_with("diff --git a/f2.py b/f2.py\n")
        );
        assert!(
            task["test_patch"]
                .take()
                .as_str()
                .unwrap()
                .starts_with("diff --git a/test_2.py b/test_2.py\n")
        );
        let expected = json!({
            "repo": REPO, "instance_id": "example__demo-2", "patch": null, "test_patch": null, "version": "0.0",
            "base_commit": mock.commits[1].base.to_string(), "environment_setup_commit": mock.commits[5].base.to_string(),
            "problem_statement": "Bug 101\nIt breaks.\nBug 102\nIt breaks.\nBug 103\nIt breaks.\nBug 7\nIt breaks.\n",
            "hints_text": "", "created_at": time(2, 1), "pull_number": 2, "issue_numbers": ["101", "102", "103", "example/library#7"],
        });
        assert_eq!(task, expected);
    }
}

#[test]
fn what_was_written_after_the_fix_began_stays_out() {
    for platform in PLATFORMS {
        let mock = Mock::with(platform, [fix(2, "Fixes #101")]);
        // There is more than a page of comments, and the last one was edited after the fix began.
        let hints: Vec<String> = (0..120).map(|index| format!("Hint {index}")).collect();
        let mut comments: Vec<_> = hints
            .iter()
            .map(|hint| ("reviewer-1", hint.clone(), 0))
            .collect();
        comments.push(("author-1", "Mend the line".to_owned(), 3));
        let env = linking(
            &mock,
            [Issue {
                edited: Some(3),
                comments,
                ..Issue::new(101)
            }],
        );
        env.ok("relo collect");
        let warnings = env.ok("relo export swe-bench tasks.jsonl").stderr;
        let task = &exported(&env)[0];
        assert_eq!(task["hints_text"], hints.join("\n"));
        // GitLab does not tell the earlier body, so there is a warning in its place.
        let is_told = platform == Platform::GitHub;
        let body = if is_told {
            "It breaks."
        } else {
            "The fix is to mend the line"
        };
        assert_eq!(task["problem_statement"], format!("Bug 101\n{body}\n"));
        assert_eq!(
            warnings.contains("issue 101 was edited after the fix began"),
            !is_told
        );
    }
}

#[test]
fn issues_are_fetched_only_on_request() {
    for platform in PLATFORMS {
        // On GitLab this thread makes the PR one that is fetched and passed over.
        let talk = vec![Thread::new(0, "f1.py", On::Conversation)];
        let mock = Mock::with(
            platform,
            [
                Pr {
                    threads: talk,
                    ..fix(1, "Fixes #101")
                },
                Pr::new(2, Workflow::Squash),
            ],
        );
        mock.state().issues.push(Issue::new(101));
        let env = mock.env();
        env.ok("relo collect");
        let asks = |request: &Request| {
            request.url.path().contains("issues") || request.body["operationName"] == "Links"
        };
        assert!(!mock.requests().iter().any(asks));
        assert_eq!(env.pr_numbers(), [2]);
        env.run("relo export swe-bench tasks.jsonl")
            .exits(2)
            .says("set `collection.linked_issues: true`");
        env.collection("linked_issues: true");
        env.ok("relo collect");
        let funnel = env.ok("relo export swe-bench tasks.jsonl --json").json();
        assert_eq!(funnel["issues_not_collected"], 1);
        assert_eq!(funnel["candidates"], 1);
    }
}

#[test]
fn an_issue_that_cannot_be_read_is_an_error() {
    for platform in PLATFORMS {
        let mock = Mock::with(platform, [fix(1, "Fixes #101")]);
        let env = linking(&mock, [Issue::new(101)]);
        let asks = |request: &Request| {
            request.url.path().ends_with("/issues/101") || request.body["operationName"] == "Issue"
        };
        mock.fault(move |request, _| asks(request).then(|| Reply::new(502, "Bad Gateway")));
        env.run("relo collect")
            .exits(4)
            .says("PR 1: issue example/demo#101");
        mock.fault(|_, _| None);
        env.ok("relo collect");
        assert_eq!(env.pr_numbers(), [1]);
    }
}

#[test]
fn issues_are_pseudonymized_and_reach_no_later_stage() {
    for platform in PLATFORMS {
        let bodies = vec!["Fixes #101, as @onlooker-1 asked".to_owned()];
        let mock = Mock::with(
            platform,
            [Pr {
                bodies,
                ..Pr::new(1, Workflow::Squash)
            }],
        );
        let comments = vec![(
            "commenter-1",
            "@author-1, reporter-1 is right".to_owned(),
            0,
        )];
        let env = linking(
            &mock,
            [Issue {
                body: "cc @onlooker-1",
                comments,
                ..Issue::new(101)
            }],
        );
        let plain = mock.env();
        for env in [&env, &plain] {
            env.ok("relo collect --pseudonymize");
            env.configure("filter: {min_word_count: 100}");
            env.ok("relo filter");
        }
        let issue = &env.pr(1)["closing"]["issues"][0];
        let said = json!([
            issue["author"],
            issue["body"],
            issue["comments"][0]["author"],
            issue["comments"][0]["body"]
        ]);
        assert_eq!(
            said,
            json!([
                "person-4",
                "cc @person-2",
                "person-3",
                "@author, person-4 is right"
            ])
        );
        assert_eq!(
            env.read("data/demo/2_filtered/pr_1.json"),
            plain.read("data/demo/2_filtered/pr_1.json")
        );
    }
}
