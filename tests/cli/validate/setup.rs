//! Drawing the sample, and drawing more.

use serde_json::json;

use super::{HOME, MANIFEST, agree, drawn, edit_source, file, make_foreign};
use crate::case_studies::{ase, list};
use crate::env::Env;
use crate::frozen::first_sample_after_a_run;
use crate::sample::sample;

fn order(env: &Env) -> String {
    let manifest = env.json(MANIFEST);
    let keys = list(&manifest["samples"])
        .iter()
        .map(|sample| sample["verdicts"][0]["sample_key"].as_str().unwrap());
    keys.map(|key| key.replace("/idx_0", "\n")).collect()
}

/// The order is what Python's `random` gives for the original's procedure.
#[test]
fn the_draw_is_that_of_the_original() {
    let env = first_sample_after_a_run();
    // The original knows only histories.
    env.remove("data/golden");
    let before = env.files(".");
    env.ok("relo validate setup --target 6 --dry-run");
    env.assert_files(".", &before);
    insta::assert_snapshot!(env.ok("relox validate setup --target 6"), @"
    | Stratum            | Verdicts | Drawn |
    | ------------------ | -------: | ----: |
    | shelfmark/match    |       92 |     2 |
    | shelfmark/no_match |       28 |     2 |
    | tidegauge/match    |      100 |     2 |
    | tidegauge/no_match |       16 |     2 |

    Seed 42, target 6: 7 samples, 7 of them new, with 20 verdicts to rate.
    [stderr]
    golden: skipped, as it has no data
    [exit 0]
    ");
    insta::assert_snapshot!(order(&env), @"
    shelfmark/generic/pr_52/rev_2640b3fc
    shelfmark/tuned_8/pr_60/rev_c0c66d43
    tidegauge/tuned_all/pr_45/rev_81186355
    shelfmark/generic/pr_57/rev_7f28de32
    tidegauge/tuned_all/pr_48/rev_20640161
    tidegauge/tuned_all/pr_41/rev_04bbf3c5
    tidegauge/tuned_all/pr_39/rev_5a6fd670
    ");
}

#[test]
fn a_manifest_from_elsewhere_extends_unchanged() {
    let env = sample();
    env.ok("relo validate setup --target 6 --seed 7");
    make_foreign(&env);
    agree(&env);
    let text = env.read(MANIFEST);
    let old = env.json(MANIFEST);
    let before = env.files(".");
    env.ok("relo validate setup").says("0 of them new");
    env.run("relo validate setup --seed 42 --target 20")
        .exits(2)
        .says("the seed is locked at 7");
    env.run("relo validate setup --target 5")
        .exits(2)
        .says("the target is 6, and can only grow");
    env.assert_files(".", &before);

    env.ok("relo validate setup --target 20");
    let new = env.json(MANIFEST);
    let after = env.files(".");
    let old_samples = list(&old["samples"]);
    let new_samples = list(&new["samples"]);
    assert!(new_samples.len() > old_samples.len());
    assert_eq!(
        json!(new_samples[..old_samples.len()]).to_string(),
        old["samples"].to_string()
    );
    assert_eq!(new["created_at"], old["created_at"]);
    assert!(
        before
            .iter()
            .all(|(path, bytes)| path.ends_with("manifest.json") || after[path] == *bytes)
    );
    assert!(
        after
            .keys()
            .all(|path| before.contains_key(path) || path.contains(HOME))
    );
    assert_eq!(env.read(&format!("{HOME}/superseded/manifest.json")), text);

    let at_once = sample();
    at_once.ok("relo validate setup --target 20 --seed 7");
    assert_eq!(at_once.json(MANIFEST)["strata"], new["strata"]);
}

#[test]
fn a_changed_verdict_warns_and_ends_the_draw() {
    let env = drawn();
    let is_match =
        |sample: &serde_json::Value| sample["verdicts"][0]["judge_verdict_at_sampling"] == "match";
    let matched = list(&env.json(MANIFEST)["samples"])
        .iter()
        .position(is_match)
        .unwrap()
        + 1;
    agree(&env);
    edit_source(&env, matched, "judge_raw_output_path", |file| {
        let verdict = file["verdicts"][0].as_object_mut().unwrap();
        verdict.retain(|name, _| !name.starts_with("matched"));
        verdict["verdict"] = json!("no_match");
    });
    let before = env.files(HOME);
    env.ok("relo validate setup")
        .says(&format!("sample_00{matched}: a verdict has changed"));
    env.run("relo validate setup --target 60")
        .exits(2)
        .says("demo/match have changed since the draw");
    env.assert_files(HOME, &before);
    assert_eq!(
        env.ok("relo validate compare --json").json()["pooled"]["agreements"],
        5
    );
}

#[test]
fn labels_never_pass_to_another_review() {
    let env = drawn();
    agree(&env);
    env.remove(MANIFEST);
    let before = env.files(HOME);
    env.run("relo validate setup --seed 1")
        .exits(2)
        .says("sample_001: the manifest does not list it");
    env.assert_files(HOME, &before);
}

#[test]
fn a_lost_folder_is_made_again() {
    let env = drawn();
    let before = env.files(HOME);
    env.remove(&file(2, ""));
    env.ok("relo validate setup");
    env.assert_files(HOME, &before);
}

#[test]
fn it_needs_verdicts_and_a_manifest_that_adds_up() {
    let env = drawn();
    let manifest = env.read(MANIFEST);
    for (old, new, said) in [
        (
            "\"pool_size\": 5",
            "\"pool_size\": 2",
            "more keys than its pool_size",
        ),
        (
            "\"sample_id\": 2",
            "\"sample_id\": 1",
            "lists sample_001 twice",
        ),
        (
            "\"sample_id\": 2",
            "\"sample_id\": \"../x\"",
            "samples[1].sample_id",
        ),
        (
            "\"project\": \"demo\"",
            "\"project\": \"../demo\"",
            "does not fit its sample",
        ),
    ] {
        env.edit(MANIFEST, old, new);
        env.run("relo validate status").exits(2).says(said);
        env.write(MANIFEST, &manifest);
    }
    env.remove(HOME);
    env.run("relo validate compare")
        .exits(2)
        .says("draw a sample with `relo validate setup`");
    env.remove("data/demo/7_judgments");
    env.run("relo validate setup")
        .exits(2)
        .says("there are no verdicts");
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn adopted_verdicts_are_rated_without_a_repository() {
    let env = ase();
    let setup = env.ok("relox validate setup --target 6 --json").json();
    assert_eq!(
        setup["strata"]["ase/match"],
        json!({"pool_size": 27, "drawn": 3})
    );
    super::rate(&env, "dcn")
        .says("There is no checkout")
        .says("Rated: 1 of");
    agree(&env);
    env.ok("relox validate audit --json audit.json")
        .says("the rater 100.0% of the time");
    assert_eq!(env.json("audit.json")["pooled"]["n_no_match"], 39);
}
