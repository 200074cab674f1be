//! A workspace as format 1 and recipe 1 stored it. It is never derived again: every release must verify it as it is.

use std::path::Path;

use crate::env::Env;
use crate::sample::sample;

pub fn frozen() -> Env {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/format-1");
    Env::copy_of(
        &folder,
        &[
            "reviewlore.yaml",
            "EXPECTED-OUTPUT.md",
            "data",
            "subject-repos",
        ],
    )
}

#[test]
fn format_1_verifies_without_a_write() {
    let env = frozen();
    let before = env.files(".");
    let verified = env
        .ok("relo verify")
        .says("Verified: every result follows from")
        .says("is on take 2");
    assert!(!verified.stdout.contains("adopted, so"), "{verified}");
    let verification = env.ok("relo verify --json").json();
    insta::assert_snapshot!(format!("{:#}", verification["not_checked"]), @r#"
    [
      "care: imported reviews have no raw answer, and are taken as given: other__none",
      "care: in recipe 1, the digest does not cover the reference comments that a judge without a model goes by: rule, strict",
      "golden: imported reviews have no raw answer, and are taken as given: tool",
      "saved: imported reviews have no raw answer, and are taken as given: keen, shaky, shy",
      "saved: imported verdicts have no raw answer, and are taken as given: lenient, strict",
      "the judge's validation is taken as given: no check can show how the sample in judge_validation was drawn, or who labelled it",
      "demo: 6 stored diffs could not be compared with the repository, for want of the commits",
      "care: 3 stored diffs could not be compared with the repository, for want of the commits"
    ]
    "#);
    env.ok("relo envelopes gc").says("0 envelopes to delete");
    let rated = env.ok("relo validate compare --json").json();
    assert_eq!(rated["n_labeled"], 3);
    assert_eq!(rated["n_outdated"], 0);
    assert_eq!(rated["pooled"]["agreements"], 2);
    env.assert_files(".", &before);
}

/// The same workspace as an answers-only export, with its inputs copied back in.
fn frozen_study() -> Env {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/format-1-answers-only");
    let study = Env::copy_of(&folder, &["reviewlore.yaml", "EXPECTED-OUTPUT.md", "data"]);
    copy_inputs(&frozen(), &study);
    study
}

fn copy_inputs(from: &Env, to: &Env) {
    for (path, bytes) in from.files(".") {
        if ["/1_collected/", "/1_imported/", "/subject-repos/"]
            .iter()
            .any(|folder| path.contains(folder))
        {
            to.write(&path, bytes);
        }
    }
}

#[test]
fn format_1_of_a_study_without_inputs_verifies() {
    let study = frozen_study();
    assert_eq!(
        study.ok("relo verify --json").json()["digest"],
        frozen().ok("relo verify --json").json()["digest"]
    );
    for path in ["data/answers.jsonl", "data/demo/inputs.json"] {
        study.write(path, r#"{"format": 2, "key": []}"#);
        study
            .run("relo verify")
            .exits(2)
            .says(&format!("{path}: format 2 is newer than this release"));
    }
}

/// The sample as the first release recorded it. Its answers are frozen, and its inputs are still the sample's.
pub fn first_sample() -> Env {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/first-sample");
    let names = ["reviewlore.yaml", "EXPECTED-OUTPUT.md", "prompts", "data"];
    let first = Env::copy_of(&folder, &names);
    copy_inputs(&sample(), &first);
    first
}

/// The same, with its stages and whole envelopes written.
pub fn first_sample_after_a_run() -> Env {
    Env::built_once(|| {
        let first = first_sample();
        first.ok("relo run");
        first
    })
}

#[test]
fn the_first_release_s_sample_verifies() {
    let verification = first_sample().ok("relo verify --strict --json").json();
    assert_eq!(verification["envelopes_used"], 354);
    assert_eq!(
        verification["digest"],
        "2fc576024ab03dda5ec9c4fb9888e23c6102e71cc3fdca9ac110819ab65fbff7"
    );
}

#[test]
fn whatever_is_newer_asks_for_an_upgrade() {
    let env = frozen();
    let first = |below: &str| env.files(below).into_keys().next().unwrap();
    let paths = [
        first("data/care/1_imported/instances"),
        first("data/care/1_imported/reviews"),
        first("data/envelopes"),
        first("data/golden/1_imported/cases"),
        "data/demo/split.json".to_owned(),
        "data/golden/takes.json".to_owned(),
        first("data/saved/1_imported/judgments"),
    ];
    for path in &paths {
        let intact = env.read(path);
        env.write(path, r#"{"format": 2, "slot": [], "response_sha256": {}}"#);
        env.run("relo verify")
            .exits(2)
            .says("format 2 is newer than this release")
            .says("upgrade relo");
        env.write(path, intact);
    }
    env.write("reviewlore.yaml", "added_later: true\nrecipe: 999\n");
    env.run("relo verify")
        .exits(2)
        .says("recipe 999 is newer than this release")
        .says("upgrade relo");
}
