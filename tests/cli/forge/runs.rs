//! Which PRs a run chooses, and what the next one does.

use std::sync::mpsc;

use nix::sys::signal::{Signal, kill};
use serde_json::json;

use super::mock::*;

const COLLECTED: &str = "data/demo/1_collected";

fn fetched(mock: &Mock) -> Vec<u64> {
    let requests = mock.requests();
    (1..40)
        .filter(|number| requests.iter().any(|request| request.fetches(*number)))
        .collect()
}

#[test]
fn a_first_collection() {
    let forced = Pr {
        forced: Some(1),
        ..Pr::new(3, Workflow::Rebase)
    };
    let mock = Mock::with(
        Platform::GitHub,
        [
            Pr::new(1, Workflow::Merge),
            Pr::unreviewed(2),
            forced,
            Pr::new(4, Workflow::Squash),
        ],
    );
    let env = mock.env();
    insta::assert_snapshot!(env.run("relo collect demo --merged-before 2026-01-03"), @"
    ## demo

    | Merged PRs                  | Count |
    | --------------------------- | ----: |
    | looked at                   |     4 |
    | merged after the cutoff     |     1 |
    | with too few review threads |     1 |
    | already here                |     0 |
    | fetched                     |     2 |

    Stored: 2 PRs with 2 threads and 2 revisions. Lost: 0 revisions.

    ## What demo has to test on

    | Step               | Left out | Count |
    | ------------------ | -------- | ----: |
    | PRs                |          |     2 |
    | Threads            |          |     2 |
    | Kept threads       |          |     2 |
    | Tuning PRs         |          |     1 |
    | Test PRs           |          |     1 |
    | Testable revisions |          |     1 |
    | Reference comments |          |     1 |

    A model then drops the threads that ask for no change, so the cases can be fewer.

    Next: relo run --backend live, which shows the cost and asks first
    [stderr]
    demo: [1/250] PR 3: 1 thread, 1 revision
    demo: [2/250] PR 1: 1 thread, 1 revision
    [exit 0]
    ");
    let mut record = env.collection_record();
    assert!(
        record["completed_at"]
            .take()
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .is_ok()
    );
    insta::assert_snapshot!(format!("{record:#}"), @r#"
    {
      "step": "collect",
      "project": "demo",
      "platform": "github",
      "repo": "example/demo",
      "visibility": "public",
      "status": "complete",
      "completed_at": null,
      "params": {
        "target_mrs": 250,
        "min_review_threads": 1,
        "trial": false,
        "merged_before": "2026-01-03",
        "pseudonymize": false
      },
      "outputs": {
        "total_mrs": 2,
        "collected": [
          1,
          3
        ],
        "complete_until": "2026-01-03T20:00:00Z"
      }
    }
    "#);
    insta::assert_snapshot!(env.run("relo collect --json --quiet"), @r#"
    {
      "projects": {
        "demo": {
          "looked_at": 4,
          "merged_after_cutoff": 0,
          "undated": 0,
          "too_few_threads": 1,
          "skipped": 0,
          "already_here": 2,
          "fetched": 1,
          "stored": {
            "prs": 3,
            "threads": 3,
            "revisions": 3,
            "lost_revisions": 0
          },
          "funnel": {
            "prs": 3,
            "threads": {
              "total_threads": 3,
              "stage1_kept": 3,
              "stage1_filtered_bot": 0,
              "stage1_filtered_self_comment": 0,
              "stage1_filtered_too_short": 0,
              "stage1_filtered_non_substantive": 0,
              "stage1_filtered_empty": 0,
              "stage3_filtered_non_actionable": 0,
              "stage3_cost_usd": null
            },
            "tuning_prs": 2,
            "tuning_threads": 2,
            "test_prs": 1,
            "unused_prs": 0,
            "threads_without_revision": 0,
            "revisions_left_out": {
              "final_revision": 0,
              "lost": 0,
              "empty_diff": 0,
              "predates_tuning": 0
            },
            "testable_prs": 1,
            "testable_revisions": 1,
            "reference_comments": 1
          }
        }
      },
      "benchmarks": {},
      "instances": {}
    }
    [exit 0]
    "#);
}

#[test]
fn the_last_merged_are_chosen_and_later_runs_fetch_only_what_is_new() {
    for platform in PLATFORMS {
        let mut prs: Vec<Pr> = (1..=12)
            .map(|number| Pr::new(number, Workflow::Squash))
            .collect();
        // Old PRs that were touched lately fill the first page.
        for pr in &mut prs[..3] {
            pr.updated = Some(13);
        }
        prs[10].threads[0].on = On::Conversation;
        let mut mock = Mock::with(platform, prs);
        mock.state().page_size = 3;
        let env = mock.env();
        env.collection("target_mrs: 3");
        env.ok("relo collect");
        assert_eq!(env.pr_numbers(), [9, 10, 12]);
        assert!(
            mock.requests()
                .iter()
                .all(|request| request.parameter("page").is_none_or(|page| page != "4"))
        );

        let before = env.files(COLLECTED);
        env.ok("relo collect");
        env.assert_files(COLLECTED, &before);
        assert_eq!(fetched(&mock), [0; 0]);

        for number in 14..=18 {
            mock.add(&Pr::new(number, Workflow::Merge));
        }
        env.ok("relo collect");
        assert_eq!(fetched(&mock), [14, 15, 16, 17, 18]);

        env.edit("reviewlore.yaml", "target_mrs: 3", "target_mrs: 10");
        env.ok("relo collect");
        assert_eq!(fetched(&mock), [7, 8]);
    }
}

#[test]
fn a_pr_that_is_touched_during_the_listing_is_not_missed() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, 1..=6);
        mock.state().page_size = 2;
        let field = if platform == Platform::GitHub {
            "updatedAt"
        } else {
            "updated_at"
        };
        mock.fault(move |request, prs| {
            let is_later_page = request.parameter("page").is_some()
                || request.body["variables"]["after"].is_string();
            if is_later_page {
                prs[2][field] = json!(time(9, 0));
            }
            None
        });
        let env = mock.env();
        env.ok("relo collect");
        assert_eq!(env.pr_numbers(), [1, 2, 3, 4, 5, 6]);
    }
}

#[test]
fn the_minimum_counts_inline_threads_and_may_be_lowered() {
    for platform in PLATFORMS {
        let mut prs = [1, 2].map(|number| Pr::new(number, Workflow::Merge));
        prs[0].threads.push(Thread::new(0, "f1.txt", On::File));
        prs[1].threads.extend([
            Thread::new(0, "", On::Conversation),
            Thread {
                is_pending: true,
                ..Thread::new(0, "f2.txt", On::File)
            },
        ]);
        let mock = Mock::with(platform, prs);
        let env = mock.env();
        env.collection("min_review_threads: 2");
        assert_eq!(
            env.ok("relo collect --json").json()["projects"]["demo"]["too_few_threads"],
            1
        );
        assert_eq!(env.pr_numbers(), [1]);
        env.edit("reviewlore.yaml", "threads: 2", "threads: 1");
        env.ok("relo collect");
        assert_eq!(env.pr_numbers(), [1, 2]);
    }
}

#[test]
fn a_pr_without_a_merge_date_is_counted_and_left_out() {
    let mock = Mock::plain(Platform::GitLab, 1..=2);
    mock.state().prs[1]["merged_at"] = json!(null);
    let env = mock.env();
    assert_eq!(
        env.ok("relo collect --json").json()["projects"]["demo"]["undated"],
        1
    );
    assert_eq!(env.pr_numbers(), [1]);
}

#[test]
fn only_force_writes_a_file_again() {
    let mock = Mock::plain(Platform::GitHub, 1..=3);
    let env = mock.env();
    env.collection("target_mrs: 2");
    env.ok("relo collect");
    mock.state().prs[1]["title"] = json!("Changed");
    env.ok("relo collect");
    assert_eq!(env.pr(2)["title"], "Add file 2");
    env.ok("relo collect --force");
    assert_eq!(env.pr(2)["title"], json!("Changed"));
    assert_eq!(env.pr_numbers(), vec![2, 3]);
}

#[test]
fn a_trial_takes_ten_and_a_dry_run_writes_nothing() {
    let mock = Mock::plain(Platform::GitLab, 1..=12);
    mock.state().is_public = false;
    let env = mock.env();
    assert_eq!(
        env.ok("relo collect --dry-run --json").json()["projects"]["demo"]["fetched"],
        12
    );
    assert!(!env.path("data").exists());
    assert!(!env.path("clone").exists());
    env.ok("relo collect --trial");
    let record = env.json("data-trial/demo/1_collected/metadata.json");
    assert_eq!(
        json!([
            record["outputs"]["total_mrs"],
            record["params"]["trial"],
            record["visibility"]
        ]),
        json!([10, true, "private"])
    );
    assert!(!env.path("data").exists());
}

#[test]
fn a_run_that_breaks_off_leaves_no_gap() {
    for platform in PLATFORMS {
        let mut mock = Mock::plain(platform, 1..=2);
        let env = mock.env();
        env.collection("target_mrs: 2");
        env.ok("relo collect");
        for number in 3..=6 {
            mock.add(&Pr::new(number, Workflow::Merge));
        }
        mock.fault(|request, _| request.fetches(5).then(|| Reply::new(500, "")));
        env.run("relo collect")
            .exits(4)
            .says("demo: PR 5: ")
            .says("run the command again");
        assert_eq!(env.pr_numbers(), vec![1, 2, 6]);
        assert_eq!(env.collection_record()["status"], json!("incomplete"));

        let (reached, waiting) = mpsc::channel();
        mock.fault(move |request, _| {
            if !request.fetches(4) {
                return None;
            }
            reached.send(()).unwrap();
            Some(Reply::new(429, "").header("retry-after", 600))
        });
        let mut child = env
            .command("relo collect --quiet")
            .stderr(std::process::Stdio::null())
            .spawn()
            .unwrap();
        waiting
            .recv_timeout(std::time::Duration::from_secs(120))
            .unwrap();
        kill(
            nix::unistd::Pid::from_raw(child.id() as i32),
            Signal::SIGINT,
        )
        .unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(env.collection_record()["status"], "incomplete");

        mock.fault(|_, _| None);
        mock.requests();
        env.ok("relo collect");
        assert_eq!(fetched(&mock), vec![3, 4]);
        assert_eq!(env.collection_record()["status"], json!("complete"));
    }
}

#[test]
fn bad_settings_are_named() {
    for platform in PLATFORMS {
        let mock = Mock::plain(platform, [1]);
        for (old, new, says) in [
            (
                "repo: example/demo",
                "repo: example/other",
                "check `repo` and `url`",
            ),
            ("repo: example/demo", "repo: demo", "write it as owner/name"),
            ("subject_repo: clone", "", "such as subject-repos/demo"),
            (
                "subject_repo: clone",
                "subject_repo: bin",
                "cannot open the subject repository",
            ),
            ("url: http://", "url: ", "not a forge's web root"),
            (
                "clone_url: \"",
                "clone_url: \"--upload-pack=",
                "`clone_url` is not an address",
            ),
            (
                "rate_limit_delay: 0",
                "rate_limit_delay: -1",
                "0 seconds or more",
            ),
        ] {
            let env = mock.env();
            env.edit("reviewlore.yaml", old, new);
            env.run("relo collect").exits(2).says(says);
            assert!(!env.path("data").exists(), "{says}");
        }
        let env = mock.env();
        env.ok("relo collect");
        env.edit("reviewlore.yaml", "example/demo", "example/other");
        env.run("relo collect")
            .exits(2)
            .says("it is a PR of example/demo, not of example/other");
    }
}
