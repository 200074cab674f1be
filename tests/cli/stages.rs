//! The stages one at a time, and their flags.

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;
use crate::tiny::collected;

#[test]
fn the_stages_one_by_one_give_what_run_gives() {
    let env = Env::recorded();
    let whole = env.files("data");
    env.remove_derived("demo");
    assert_snapshot!(env.run("relo split demo"), @"
    [stderr]
    error: data/demo/3_labeled: it holds no pr_<number>.json
    hint: run `relo label demo` first
    [exit 2]
    ");
    for line in [
        "relo filter demo",
        "relo label demo",
        "relox split demo",
        "relo optimize demo --extract-only",
        "relo optimize demo --consolidate-only --mr-range most_recent_2 -y",
        "relo optimize demo --mr-range all -y",
        "relo categorize demo",
        "relox review demo --condition generic",
        "relox review demo --review-only",
        "relo judge demo",
        "relox evaluate demo",
    ] {
        env.ok(line);
    }
    env.assert_files("data", &whole);
}

#[test]
fn each_rule_keeps_its_prs_through_every_batch() {
    let env = Env::recorded();
    let sources = |snapshot| {
        env.json(&format!(
            "data/demo/5_optimization/snapshots/{snapshot}.json"
        ))["Code Defect"][0]["source_prs"]
            .clone()
    };
    assert_eq!(sources("tuned_2"), json!([3, 4]));
    assert_eq!(sources("tuned_all"), json!([1, 2, 3, 4]));
    assert_eq!(
        env.read("data/demo/5_optimization/snapshots/tuned_all.md"),
        "- **Code Defect**\n  - Mend lines, as in R1 C1."
    );
}

#[test]
fn the_full_pass_leaves_a_snapshot_whenever_it_crosses_the_interval() {
    let env = Env::recorded();
    env.edit(
        "reviewlore.yaml",
        "batch_size: 3",
        "batch_size: 3, snapshot_interval: 2",
    );
    env.ok("relo optimize");
    let names: Vec<String> = env
        .files("data/demo/5_optimization/snapshots/full_pass")
        .into_keys()
        .collect();
    let names: Vec<&str> = names
        .iter()
        .filter_map(|path| path.rsplit('/').next()?.strip_suffix(".md"))
        .collect();
    assert_eq!(names, ["snapshot_003", "snapshot_004"]);
}

#[test]
fn dates_limit_extraction_and_a_bare_date_is_its_whole_day() {
    let env = Env::recorded();
    env.ok("relo optimize --extract-only --merged-after 2026-02-20 --merged-before 2026-03-20")
        .says("set them under `optimizer:`");
    let left: Vec<String> = env
        .files("data/demo/5_optimization/extraction")
        .into_keys()
        .collect();
    assert_eq!(
        left,
        ["metadata", "pr_2", "pr_3"]
            .map(|name| format!("data/demo/5_optimization/extraction/{name}.json"))
    );
}

#[test]
fn run_removes_what_no_condition_needs_but_keeps_a_users_notes() {
    let env = Env::recorded();
    let envelopes = env.files("data/envelopes");
    env.write("data/demo/6_reviews/generic/notes.txt", "mine");
    env.edit("reviewlore.yaml", ", tuned_2, tuned_all", "");
    env.run("relo verify")
        .exits(1)
        .says("extra file: data/demo/5_optimization/snapshots/tuned_2.json");
    env.ok("relo run");
    let left: Vec<String> = env
        .files("data/demo")
        .into_keys()
        .filter(|path| path.contains("tuned") || path.contains("5_optimization"))
        .collect();
    assert_eq!(left, [""; 0]);
    assert_eq!(env.read("data/demo/6_reviews/generic/notes.txt"), "mine");
    env.assert_files("data/envelopes", &envelopes);
}

#[test]
fn a_copy_of_a_derived_file_is_the_users() {
    let env = Env::recorded();
    let snapshots = "data/demo/5_optimization/snapshots";
    let copies = [
        format!("{snapshots}/curated.json"),
        format!("{snapshots}/full_pass/NOTES.md"),
        "data/demo/9_evaluation/before.json".to_owned(),
    ];
    let rules = env.read(&format!("{snapshots}/tuned_2.json"));
    for copy in &copies {
        env.write(copy, &rules);
    }
    env.edit("reviewlore.yaml", "tuned_all", "tuned_all, curated");
    env.ok("relo run")
        .says("adopted from elsewhere: consolidate/curated");
    env.edit("reviewlore.yaml", ", curated", "");
    env.ok("relo run");
    assert!(copies.iter().all(|copy| env.read(copy) == rules));
    assert!(env.files("data/demo/6_reviews/curated").is_empty());
}

#[test]
fn a_condition_without_its_snapshot_is_skipped_loudly() {
    let env = Env::recorded();
    env.remove("data/demo/5_optimization");
    env.run("relo review")
        .exits(4)
        .says("demo review/generic: derived")
        .says("tuned_2 is skipped, as it has no snapshot");
    env.run("relo review --condition tuned_2")
        .exits(2)
        .says("there is no snapshot `tuned_2`");
}

#[test]
fn a_stale_pair_is_an_error_and_never_a_score() {
    let env = Env::recorded();
    let other = json!({"general_comments": [{"comment": "Something else."}]}).to_string();
    env.record_with(
        "relo review --condition generic --review-only --backend live --force",
        |_| Some(other.clone()),
    )
    .exits(0);
    assert_snapshot!(env.run("relo evaluate"), @"
    [stderr]
    error: data/demo/7_judgments/generic/pr_5/rev_ca91cb8a/verdicts.json: stale: it judged another review
    hint: run `relo judge demo` first
    [exit 2]
    ");

    let env = Env::recorded();
    env.edit(
        "data/demo/3_labeled/pr_5.json",
        "please mend it",
        "but never mind",
    );
    env.run("relo results")
        .exits(2)
        .says("stale: it judged against other reference comments");

    let env = Env::recorded();
    env.edit(
        "data/demo/5_optimization/snapshots/tuned_2.json",
        "Mend",
        "Keep",
    );
    env.run("relo results")
        .exits(2)
        .says("stale: these reviews were made with other rules");
}

#[test]
fn a_comment_on_an_untouched_file_is_unreachable() {
    let env = Env::tiny();
    env.edit_json(&collected(6), |pr| {
        pr["review_threads"][0]["comments"][0]["file_path"] = json!("README")
    });
    env.record("relo run --backend live").exits(0);
    assert_eq!(
        env.json("data/demo/9_evaluation/metrics.json")["reachable_recall"]["generic"],
        json!({"reachable_recall": 1.0, "n_reachable": 1, "unreachable_excluded": 1, "matches_reachable": 1, "n_unchecked": 0})
    );
    env.ok("relo results")
        .says("| 1/2  50.0% |  0 to 100 (rough) | 1/1 100.0% |");
    env.ok("relo results --as-published")
        .says("| 1/2  50.0% |  0 to 100 (rough) | 1/2  50.0% |");
}

#[test]
fn a_review_without_comments_is_a_miss_that_needs_no_judge() {
    let env = Env::tiny();
    let silent = json!({"inline_comments": [], "general_comments": []}).to_string();
    let run = env.record_with("relo run --backend live --json", |asked| {
        assert_ne!(asked.role, "judge");
        (asked.role == "review").then(|| silent.clone())
    });
    assert_eq!(
        run.exits(0).json()["results"]["pooled"]["judge_recall"],
        json!({"generic": 0.0, "tuned_2": 0.0, "tuned_all": 0.0})
    );
}

#[test]
fn a_flag_outranks_the_environment_which_outranks_the_config() {
    let mut env = Env::recorded();
    std::fs::rename(env.path("data"), env.path("moved")).unwrap();
    std::fs::rename(env.path("reviewlore.yaml"), env.path("other.yaml")).unwrap();
    env.run("relo verify")
        .exits(2)
        .says("reviewlore.yaml: no such file");
    env.set("REVIEWLORE_CONFIG", "other.yaml");
    env.run("relo verify")
        .exits(2)
        .says("there is no data for project demo");
    env.set("RELO_OUT", "moved");
    env.ok("relo verify");
    env.run("relo verify -o data").exits(2);
    env.run("relo verify --config reviewlore.yaml").exits(2);
    env.set("REVIEWLORE_BACKEND", "live");
    env.ok("relo run").says("no call was made");
    assert!(
        !env.ok("relo run --backend replay")
            .stderr
            .contains("no call was made")
    );
    env.ok("relo -C repo verify --config ../other.yaml -o ../moved");
}
