//! A failure is never a data point.

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;
use crate::script::Asked;

fn cut_off(asked: &Asked) -> String {
    let answer = asked.usual_answer();
    answer[..answer.rfind(']').unwrap()].to_owned()
}

#[test]
fn a_bad_answer_is_recorded_and_asked_again_with_a_fixed_note() {
    let env = Env::tiny();
    let mut prompts = Vec::new();
    env.record_with("relo run --backend live", |asked| {
        if asked.is("label", 1) {
            prompts.push(asked.user.clone());
        }
        (asked.attempt == 1).then(|| cut_off(asked))
    })
    .exits(0);
    assert_eq!(
        prompts[1],
        format!(
            "{}\n\n{}",
            prompts[0],
            include_str!("../../prompts/retry.md").trim_end()
        )
    );
    assert_eq!(
        env.json("data/demo/3_labeled/metadata.json")["ledger"]
            .as_array()
            .unwrap()
            .len(),
        12
    );
    let recall =
        |env: &Env| env.json("data/demo/9_evaluation/metrics.json")["judge_recall"].clone();
    assert_eq!(recall(&env), recall(&Env::recorded()));
    env.ok("relo verify");
}

#[test]
fn a_cut_off_or_malformed_review_or_verdict_is_never_scored() {
    let bad_answers: [fn(&Asked) -> String; 4] = [
        cut_off,
        |_| "No findings.".to_owned(),
        |_| "{}".to_owned(),
        |_| json!({"inline_comments": [{"comment": 3}], "verdicts": []}).to_string(),
    ];
    for role in ["review", "judge"] {
        for bad in bad_answers {
            let env = Env::tiny();
            let run = env
                .record_with("relo run --backend live --json", |asked| {
                    asked.is(role, 6).then(|| bad(asked))
                })
                .exits(4);
            let metrics = &run.json()["results"]["projects"]["demo"];
            let counts = &metrics["counts"]["generic"];
            assert_eq!(counts["matches"], 1);
            assert_eq!(counts["total"], 1);
            assert_eq!(counts["failed_cases"], 1);
            assert_eq!(metrics["failures"].as_array().unwrap().len(), 3);
            assert!(env.files("data/demo/7_judgments/generic/pr_6").is_empty());
        }
    }
}

#[test]
fn committed_failures_verify_and_more_attempts_mend_them() {
    let env = Env::tiny();
    env.edit("reviewlore.yaml", ", tuned_2, tuned_all", "");
    let run = env.record_with("relo run --backend live", |asked| {
        asked.is("review", 6).then(|| cut_off(asked))
    });
    assert_snapshot!(run, @"
    ## Recall

    | Project | Condition |        Cases |     Recall |      95% interval |  Reachable | ROUGE-L | chrF++ |   Dice |
    | ------- | --------- | -----------: | ---------: | ----------------: | ---------: | ------: | -----: | -----: |
    | demo    | generic   | 1 (1 failed) | 1/1 100.0% | 21 to 100 (rough) | 1/1 100.0% |  0.4286 | 0.2095 | 0.3704 |

    ## Notes

    - intervals resample whole PRs, and are rough where there are fewer than 30

    ## Failed, and in no score above

    - review demo/generic/pr_6/rev_66a2d4b3: the answer was malformed or cut off

    Run digest: 14050a1651e493f9275fd44b4ae1674c0102a8656e3cd0b0bdd8f6b275112364
    [stderr]
    [1/2] recorded review demo/generic/pr_6/rev_66a2d4b3
    warning: review demo/generic/pr_6/rev_66a2d4b3: envelope 3f0e5f69 is unusable: its JSON is invalid or cut off
    17 answers used, 1 of them new; 11 files changed
    incomplete: 1 item without a valid result
    hint: for unusable answers, raise `attempts` in the config and run live, which asks again for those alone; a PR that always fails can go in the project's `exclude`
    [exit 4]
    ");
    env.ok("relo verify").says("- review demo/generic/pr_6/");
    env.run("relo results").exits(4);

    env.configure("expect: {demo: {generic: 0.9}}");
    env.run("relo verify")
        .exits(1)
        .says("recall must be at least 0.9, but 1 of its cases failed");

    let before = env.envelopes().len();
    env.configure("attempts: 4");
    env.record("relo run --backend live").exits(0);
    assert_eq!(
        env.envelopes().len(),
        before + 2,
        "one review and its verdict"
    );
}

#[test]
fn rules_are_never_learned_from_a_part_of_the_tuning_prs() {
    for role in ["filter", "label", "extract"] {
        let env = Env::tiny();
        let run = env.record_with("relo run --backend live --json", |asked| {
            assert_ne!(asked.role, "consolidate");
            asked.is(role, 1).then(|| cut_off(asked))
        });
        let metrics = &run.exits(4).json()["results"]["projects"]["demo"];
        assert_eq!(
            metrics["failures"][0],
            json!({"slot": format!("{role} demo/pr_1"), "reason": "malformed"})
        );
        assert_eq!(
            metrics["judge_recall"],
            json!({"generic": 0.5, "tuned_2": null, "tuned_all": null})
        );
        env.ok("relo verify");
    }
}

#[test]
fn a_failed_batch_leaves_no_snapshot() {
    let env = Env::tiny();
    let is_second_batch = |asked: &Asked| asked.user.contains("Batch 2 of 2");
    env.record_with("relo run --backend live", |asked| {
        is_second_batch(asked).then(|| json!({"Code Defect": []}).to_string())
    })
    .exits(4)
    .says("is unusable: it does not say what became of candidate C1");
    assert!(
        !env.path("data/demo/5_optimization/snapshots/tuned_all.json")
            .exists()
    );
    assert_eq!(
        env.json("data/demo/9_evaluation/metrics.json")["judge_recall"],
        json!({"generic": 0.5, "tuned_2": 1.0, "tuned_all": null})
    );
}

#[test]
fn a_held_out_pr_that_could_not_be_labelled_is_listed() {
    let env = Env::tiny();
    env.record_with("relo run --backend live", |asked| {
        asked
            .is("label", 5)
            .then(|| asked.usual_answer().replace("Logic", "Magic"))
    })
    .exits(4)
    .says("- label demo/pr_5: the answer was malformed or cut off");
    assert_eq!(
        env.json("data/demo/3_labeled/pr_5.json")["review_threads"],
        json!([])
    );
    env.configure("expect: {demo: {tuned_2: 0.9}}");
    env.run("relo verify")
        .exits(1)
        .says("recall must be at least 0.9, but 1 of the project's PRs failed");
}

#[test]
fn lenient_replay_counts_a_miss_as_a_failure_and_records_nothing() {
    let env = Env::recorded();
    let envelope =
        env.json(&env.case_file("6_reviews", "generic", 5, "review.json"))["envelope"].clone();
    env.remove(&env.find(
        "data/envelopes",
        &format!("{}.json", envelope.as_str().unwrap()),
    ));
    let store = env.files("data/envelopes");
    env.configure("backend: {replay: {strict: false}}");
    env.run("relo run")
        .exits(4)
        .says("no answer is recorded")
        .says("1 (1 failed)");
    env.assert_files("data/envelopes", &store);
    env.run("relo verify").exits(3);
}
