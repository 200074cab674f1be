//! A second model as the rater.

use super::{HOME, drawn, rate};
use crate::env::Env;

const RATE: &str = "relo validate rate --model-rater";

#[test]
fn its_labels_are_recorded_replayed_and_kept_apart() {
    let env = drawn();
    rate(&env, "n");
    env.configure("models: {rater: second}");
    let samples = env.files(HOME);
    let before = env.files(".");
    env.ok(&format!("{RATE} --dry-run --all"))
        .says("rate demo/generic/pr_6/rev_");
    env.run(RATE).exits(3).says("--model-rater --backend live");
    env.assert_files(".", &before);

    let recorded = env.record_with(&format!("{RATE} --backend live"), |asked| {
        assert_eq!(asked.role, "rate");
        assert_eq!(asked.file["request"]["model"].as_str(), Some("second"));
        assert!(!asked.file.to_string().contains("tuned_"));
        None
    });
    assert!(!recorded.exits(0).stderr.contains("warning"));
    env.assert_files(HOME, &samples);
    let ratings = env.files("data/demo/ratings");
    env.remove("data/demo/ratings");
    env.ok("relo envelopes gc -y");
    env.ok(RATE);
    env.assert_files("data/demo/ratings", &ratings);
    env.ok("relo verify")
        .says("the second model's ratings against its recorded answers")
        .says("the judge's validation is taken as given");
    let rating = env.find("data/demo/ratings/generic/pr_5", "verdicts.json");
    env.edit(&rating, "\"r\"", "\"edited\"");
    env.ok("relo verify")
        .says("the second model's ratings do not follow from the recorded answers");
    env.ok(RATE);

    env.ok("relo validate status")
        .says("Rated: 1 of 6")
        .says("Model-labelled: 6 of 6");
    env.ok("relo validate compare")
        .says("model-labelled verdicts (by relay with second) 100.0% of the time");
    let stored = env.json(&format!("{HOME}/agreement.json"));
    assert_eq!(stored["n_labeled"], 1);
    assert_eq!(stored["model_labelled"]["n_labeled"], 6);
}

#[test]
fn the_judge_is_no_second_opinion_on_itself() {
    let env = drawn();
    env.ok(&format!("{RATE} --dry-run"))
        .says("the rater and the judge are both relay");
    assert!(
        !env.ok(&format!("{RATE} --dry-run --backend codex"))
            .stderr
            .contains("warning")
    );
}

#[test]
fn a_failed_answer_is_no_label_and_another_take_can_mend_it() {
    let env = drawn();
    let live = format!("{RATE} --backend live");
    env.record_with(&live, |asked| {
        asked.is("rate", 5).then(|| "No idea.".to_owned())
    })
    .exits(4)
    .says("failed: rate demo/");
    env.ok("relo validate compare")
        .says("it rests on only 3 of 6");
    env.record(&format!("{live} --force")).exits(0);
    env.ok("relo validate status")
        .says("Model-labelled: 6 of 6");
    env.ok("relo verify").says("rate is on take 2");
}

#[test]
fn it_needs_a_sample() {
    Env::recorded()
        .run(RATE)
        .exits(2)
        .says("draw a sample with `relo validate setup`");
}
