//! Results that came from elsewhere are inputs: kept, checked as far as they can be, and named.

use serde_json::{Value, json};

use crate::env::Env;

/// The tiny project as the original artifact would have left it: no `derived_by`, no envelopes, and one raw answer.
pub fn foreign() -> Env {
    let env = Env::recorded();
    env.remove("data/envelopes");
    for path in env
        .files("data/demo")
        .keys()
        .filter(|path| path.ends_with(".json"))
    {
        env.edit_json(path, |file| {
            if let Some(fields) = file.as_object_mut() {
                fields.retain(|name, _| {
                    !matches!(
                        &**name,
                        "derived_by"
                            | "ledger"
                            | "envelope"
                            | "review_sha256"
                            | "references_sha256"
                    )
                });
                if let Some(cost) = fields.get_mut("cost_usd") {
                    *cost = json!(0.25);
                }
            }
        });
    }
    let review = env.case_file("6_reviews", "generic", 5, "review.json");
    let printed = json!({"type": "result", "result": env.read(&review)}).to_string();
    env.write(
        &review.replace("review.json", "raw.json"),
        json!({"raw_output": printed, "cost_usd": 0.25}).to_string(),
    );
    env.write(
        "data/demo/9_evaluation/metrics.json",
        r#"{"conditions": ["generic", "tuned_2"], "judge_recall": {"generic": 0.5, "tuned_2": 1.0},
            "threshold_calibration": {"note": "none"}, "costs": {"review": 1.0, "filter": 3.0, "grand_total": 4.0},
            "mcnemar": {"generic_vs_tuned_2": {"discordant_b": 0, "discordant_c": 1, "odds_ratio": 0.0}}}"#,
    );
    env
}

#[test]
fn every_command_keeps_adopted_files() {
    let env = foreign();
    let before = env.files(".");
    for command in [
        "filter",
        "label",
        "split",
        "optimize",
        "categorize",
        "review",
        "evaluate",
        "run",
        "run --force",
        "run --backend live",
    ] {
        env.ok(&format!("relo {command}")).says("adopted");
    }
    env.ok("relo verify")
        .says("demo: 1 review against the raw answer")
        .says("demo: 5 reviews without a readable raw answer")
        .says("what these files do not determine: costs.filter");
    env.assert_files(".", &before);
}

#[test]
fn files_too_incomplete_to_verify_still_give_a_report_that_says_so() {
    let env = foreign();
    env.remove("data/demo/4_split/tuning.txt");
    env.run("relo verify").exits(2).says("tuning.txt");
    env.ok("relo report");
    assert!(
        env.read("report.html")
            .contains("its adopted files cannot be checked")
    );
}

#[test]
fn verify_finds_what_contradicts_the_other_files() {
    type Tamper = fn(&mut Value);
    let tampers: [(&str, &str, Tamper, &str); 5] = [
        (
            "7_judgments",
            "verdicts.json",
            |file| file["verdicts"][0]["verdict"] = json!("no_match"),
            "verdict 0 is `no_match` but names an AI comment",
        ),
        (
            "7_judgments",
            "verdicts.json",
            |file| file["verdicts"][0] = json!({"human_comment_index": 0, "human_file": "f5.txt", "human_line": 1, "verdict": "no_match"}),
            "+    \"generic\": 0.0,",
        ),
        (
            "7_judgments",
            "verdicts.json",
            |file| file["verdicts"][0]["matched_ai_comment_index"] = json!(7),
            "names AI comment 7",
        ),
        (
            "6_reviews",
            "review.json",
            |file| file["general_comments"][0]["comment"] = json!("Better."),
            "-      \"comment\": \"Better.\"",
        ),
        (
            "6_reviews",
            "context.json",
            |file| file["human_comments"] = json!([]),
            "its human comments are not those of the labelled PR",
        ),
    ];
    for (stage, file, tamper, finding) in tampers {
        let env = foreign();
        env.edit_json(&env.case_file(stage, "generic", 5, file), tamper);
        let before = env.files(".");
        env.run("relo verify").exits(1).says(finding);
        env.run("relo verify --update").exits(1);
        env.assert_files(".", &before);
    }
}

#[test]
fn live_force_replaces_one_condition_and_sets_the_old_files_aside() {
    let env = foreign();
    let review = env.case_file("6_reviews", "generic", 5, "raw.json");
    let old = env.read(&review);
    let tuned = env.files("data/demo/6_reviews/tuned_2");
    env.record("relo review --condition generic --review-only --backend live --force")
        .exits(0);
    assert_eq!(env.read(&review.replace("demo/", "demo/superseded/")), old);
    env.run("relo evaluate")
        .exits(2)
        .says("stale: it judged a review that has since been replaced");

    env.record("relo judge --condition generic --backend live --force")
        .exits(0);
    env.ok("relo evaluate");
    env.ok("relo verify")
        .says("review/generic is on take 2")
        .says("follows from the adopted files and 4 recorded answers");
    env.assert_files("data/demo/6_reviews/tuned_2", &tuned);
    assert!(
        env.path("data/demo/superseded/9_evaluation/metrics.json")
            .exists()
    );
}

#[test]
fn adopted_reviews_are_not_credited_to_new_rules() {
    let env = foreign();
    env.record("relo optimize --backend live --force").exits(0);
    env.run("relo evaluate")
        .exits(2)
        .says("these adopted reviews were made with rules that have since been replaced");
}

#[test]
fn a_forced_run_replaces_every_stage_although_it_is_resumed_without_force() {
    let env = foreign();
    let run = env
        .record("relo run --backend live --force --json")
        .exits(0)
        .json();
    assert_eq!(run["results"]["projects"]["demo"]["adopted"], json!([]));
    env.ok("relo verify")
        .says("Verified: every result follows from 30 recorded answers.");
}

#[test]
fn a_rules_file_from_elsewhere_is_a_condition() {
    let env = Env::tiny();
    env.edit("reviewlore.yaml", "tuned_2, tuned_all", "house");
    env.write(
        "data/demo/5_optimization/snapshots/house.md",
        "- **Code Style**\r\n  - Mend all.\r\n",
    );
    env.record("relo run --backend live")
        .exits(0)
        .says("| house     |     2 | 2/2");
    env.ok("relo verify")
        .says("adopted, so not derived again: consolidate/house");
}

#[test]
fn an_excluded_pr_leaves_the_figures_of_adopted_stages_too() {
    let env = foreign();
    env.exclude("6: why, 4: it was tuned on");
    let run = env
        .ok("relo run --json")
        .says("the rules of tuned_2 were learned from PR 4, which is excluded");
    assert_eq!(run.json()["results"]["projects"]["demo"]["n_cases"], 1);
    assert!(
        env.path("data/demo/superseded/9_evaluation/metrics.json")
            .exists()
    );
    env.ok("relo verify").says("demo: PR 6 is excluded: why");
}

#[test]
fn adopted_stages_cannot_be_exported_as_answers_only() {
    foreign()
        .run("relo export artifact out --answers-only")
        .exits(2)
        .says("filter is adopted, so no recorded answer");
}

#[test]
fn adopted_metrics_must_state_each_conditions_recall() {
    let env = foreign();
    env.edit(
        "data/demo/9_evaluation/metrics.json",
        r#""generic": 0.5, "#,
        "",
    );
    env.run("relo verify")
        .exits(1)
        .says(r#"+    "generic": 0.5"#);
}

#[test]
fn as_published_the_cost_leaves_out_categorising() {
    let env = foreign();
    let state = |path: &str, cost: f64| {
        env.edit_json(&format!("data/demo/{path}"), |metadata| {
            metadata["cost"] = json!({"total_usd": cost})
        })
    };
    state("2_filtered/metadata.json", 1.0);
    state("3_labeled/metadata.json", 2.0);
    state("5_optimization/extraction/metadata.json", 4.0);
    for volume in ["2", "all"] {
        state(
            &format!("5_optimization/consolidation_{volume}/metadata.json"),
            8.0,
        );
        state(
            &format!("5_optimization/snapshots/tuned_{volume}_categorized_metadata.json"),
            0.1,
        );
    }
    // The twelve reviews and verdict files cost $0.25 each.
    env.ok("relo results").says("| categorize ").says("$26.20");
    let published = env.ok("relo results --as-published").says("$26.00");
    assert!(!published.stdout.contains("| categorize "), "{published}");
}
