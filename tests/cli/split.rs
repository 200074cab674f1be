//! The keys under `split:` that choose the cases: by date, and by revision.

use serde_json::{Value, json};

use crate::env::Env;
use crate::tiny::collected;

const LIVE: &str = "relo run --backend live";

/// PR n of the tiny project was merged at noon on the 20th of month n.
fn with_split(keys: &str) -> Env {
    let env = Env::tiny();
    env.edit("reviewlore.yaml", "tuning_ratio: 0.7", keys);
    env
}

fn lists(env: &Env) -> [String; 2] {
    ["tuning", "test"].map(|list| {
        env.read(&format!("data/demo/4_split/{list}.txt"))
            .replace('\n', " ")
    })
}

#[test]
fn dates_include_their_whole_day_and_nothing_later_is_paid_for() {
    let env = with_split("tuning_until: 2026-02-20, test_until: 2026-05-20");
    env.record_with(LIVE, |asked| {
        assert!(!asked.is(&asked.role, 6), "{}", asked.user);
        None
    })
    .exits(0);
    assert_eq!(lists(&env), ["1 2 ", "3 4 5 "]);
    let pin = json!({"format": 1, "tuning_until": "2026-02-20", "cutoff": "2026-02-20T12:00:00Z", "tuning_prs": [1, 2]});
    assert_eq!(env.json("data/demo/split.json"), pin);

    env.edit("reviewlore.yaml", "2026-02-20", "20 February 2026");
    env.ok("relo verify");
    env.edit("reviewlore.yaml", "2026-05-20", "2026-06-20");
    env.record(LIVE).exits(0);
    assert_eq!(lists(&env), ["1 2 ", "3 4 5 6 "]);
}

#[test]
fn only_resplit_moves_a_pinned_date() {
    let env = Env::recorded();
    env.edit("reviewlore.yaml", "0.7", "0.7, tuning_until: 2026-03-31");
    env.run("relo run")
        .exits(2)
        .says("pinned at a tuning_ratio of 0.7, and the config has a tuning_until of 2026-03-31");
    env.ok("relo split --resplit")
        .says("`split.tuning_until` decides, so `split.tuning_ratio` has no effect");
    assert_eq!(lists(&env), ["1 2 3 ", "4 5 6 "]);
    env.edit("reviewlore.yaml", ", tuning_until: 2026-03-31", "");
    env.run("relo run")
        .exits(2)
        .says("pinned at a tuning_until of 2026-03-31, and the config has none");
}

#[test]
fn a_pr_from_before_the_date_is_never_tested_on() {
    let env = with_split("tuning_until: 2026-03-31");
    let held_back = env.read(&collected(3));
    env.remove(&collected(3));
    env.record(LIVE).exits(0);
    env.write(&collected(3), held_back);
    env.record(LIVE)
        .exits(0)
        .says("the pinned split leaves out 1 PR");
    assert_eq!(lists(&env), ["1 2 ", "4 5 6 "]);
}

#[test]
fn dates_that_cannot_work_are_refused_before_any_call() {
    for (keys, problem) in [
        (
            "tuning_until: 2026-03-31, test_until: 2026-03-31",
            "`test_until` must be later than `tuning_until`",
        ),
        (
            "test_until: 2025-12-31",
            "no PR was merged by `split.test_until`, 2025-12-31",
        ),
        ("tuning_until: 01/02/2026", "is not an ISO 8601 date"),
        ("cases: last", "`last` is not one of all, first"),
    ] {
        let env = with_split(keys);
        env.run(LIVE).exits(2).says(problem);
        assert!(env.files("relay").is_empty());
    }
    let env = with_split("tuning_until: 2026-03-31");
    env.edit_json(&collected(2), |pr| pr["merged_at"] = Value::Null);
    env.run(LIVE)
        .exits(2)
        .says("PR 2 has no `merged_at`, so no date can place it");
    env.exclude("2: it has no date");
    env.record(LIVE).exits(0);
    assert_eq!(lists(&env), ["1 3 ", "4 5 6 "]);
}

#[test]
fn cases_first_takes_the_revision_that_was_commented_on_first() {
    let env = Env::tiny();
    // A later revision of PR 6, whose thread stands first in the file.
    let later_head = "a".repeat(40);
    env.edit_json(&collected(6), |pr| {
        let mut revision = pr["revisions"][0].clone();
        revision["head_sha"] = json!(later_head);
        pr["revisions"].as_array_mut().unwrap().insert(0, revision);
        let mut comment = pr["review_threads"][0]["comments"][0].clone();
        comment["commit_sha"] = json!(later_head);
        comment["created_at"] = json!("2026-06-15T12:00:00Z");
        pr["review_threads"]
            .as_array_mut()
            .unwrap()
            .insert(0, json!({"comments": [comment]}));
    });
    env.record(LIVE).exits(0);
    let heads = || env.read("data/demo/4_split/testable_revisions.json");
    assert!(heads().contains(&later_head));

    env.edit("reviewlore.yaml", "0.7", "0.7, cases: first");
    assert_eq!(
        env.ok("relo run --json").json()["results"]["projects"]["demo"]["n_cases"],
        2
    );
    assert!(!heads().contains(&later_head));
    assert_eq!(
        env.json("data/demo/4_split/metadata.json")["outputs"]["revisions_left_out"]["later_revision"],
        1
    );
}
