//! The split is pinned at first use.

use serde_json::json;

use crate::env::Env;
use crate::tiny::collected;

const LIVE: &str = "relo run --backend live";

/// Records a run without PRs 1 and 6, and then adds their files as if they were collected later.
fn grown() -> Env {
    let env = Env::tiny();
    let held_back = [1, 6].map(|number| (collected(number), env.read(&collected(number))));
    for (path, _) in &held_back {
        env.remove(path);
    }
    env.record(LIVE).exits(0);
    for (path, content) in &held_back {
        env.write(path, content);
    }
    env
}

#[test]
fn collecting_more_adds_cases_and_keeps_the_rules() {
    let env = grown();
    let pin = json!({"format": 1, "tuning_ratio": 0.7, "cutoff": "2026-03-20T12:00:00Z", "tuning_prs": [2, 3]});
    assert_eq!(env.json("data/demo/split.json"), pin);
    let rules = env.files("data/demo/5_optimization");
    let run = env.record_with(LIVE, |asked| {
        let is_new =
            ["filter", "label"].iter().any(|role| asked.is(role, 1)) || asked.is(&asked.role, 6);
        assert!(is_new, "asked again: {} {}", asked.role, asked.user);
        None
    });
    run.exits(0)
        .says("the pinned split leaves out 1 PR merged before its cutoff");
    env.assert_files("data/demo/5_optimization", &rules);
    assert_eq!(env.read("data/demo/4_split/test.txt"), "4\n5\n6\n");
    assert_eq!(env.json("data/demo/split.json"), pin);
}

#[test]
fn only_resplit_moves_it() {
    let env = grown();
    env.record(LIVE).exits(0);
    env.ok("relo split --resplit --dry-run");
    assert_eq!(
        env.json("data/demo/split.json")["tuning_prs"],
        json!([2, 3])
    );
    env.edit("reviewlore.yaml", "0.7", "0.5");
    insta::assert_snapshot!(env.run("relo run"), @"
    [stderr]
    error: data/demo/split.json: the split is pinned at a tuning_ratio of 0.7, and the config has 0.5
    hint: restore the ratio, or split again with `relo split demo --resplit`, which needs new rules and reviews
    [exit 2]
    ");
    env.ok("relo split --resplit");
    assert_eq!(
        env.json("data/demo/split.json")["tuning_prs"],
        json!([1, 2, 3])
    );
    env.remove(&collected(2));
    env.run("relo run")
        .exits(2)
        .says("tuning PR 2 is no longer among the collected PRs");
}

#[test]
fn verify_needs_no_pin_and_writes_none() {
    let env = Env::recorded();
    env.remove("data/demo/split.json");
    env.ok("relo verify");
    assert!(!env.path("data/demo/split.json").exists());
    env.write("data/demo/split.json", r#"{"format": 2}"#);
    env.run("relo verify").exits(2).says("upgrade relo");
}

#[test]
fn a_collection_that_was_cut_short_is_not_pinned() {
    let env = Env::tiny();
    env.write(
        "data/demo/1_collected/metadata.json",
        r#"{"status": "incomplete"}"#,
    );
    env.run(LIVE)
        .exits(2)
        .says("finish it with `relo collect demo`");
    assert!(!env.path("data/demo/split.json").exists());
}
