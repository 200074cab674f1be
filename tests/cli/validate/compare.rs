//! The agreement, and the audit.

use serde_json::json;

use super::{HOME, MANIFEST, agree, drawn, edit_source, file, make_foreign, rate};
use crate::case_studies::list;
use crate::frozen::first_sample_after_a_run;

#[test]
fn it_says_how_much_is_rated() {
    let env = drawn();
    env.ok("relo validate compare")
        .says("Nothing is rated, of 6 sampled verdicts");
    rate(&env, "00");
    env.ok("relo validate compare")
        .says("provisional: it rests on only 2 of 6");
    rate(&env, "0000");
    let compared = env.ok("relo validate compare");
    assert_eq!(
        env.read(&format!("{HOME}/agreement_report.md")),
        compared.stdout
    );
    assert!(!env.path(&format!("{HOME}/superseded")).exists());
    insta::assert_snapshot!(compared, @"
    ## Agreement with the rater

    Weighted for the sampling, the judge agrees with the rater 83.3% of the time (95% interval 40.3% to 97.4%); kappa 0.00 (-1.00 to 0.84). It rests on 6 sampled verdicts.

    | Unweighted       |      Agree |
    | ---------------- | ---------: |
    | demo/match       | 5/5 100.0% |
    | demo/no_match    | 0/1   0.0% |
    | all (kappa 0.00) | 5/6  83.3% |

    - sample_005: only the judge says no_match for demo/generic/pr_6/rev_66a2d4b3/idx_0
    [exit 0]
    ");
}

#[test]
fn the_results_have_an_agreement_once_a_verdict_is_rated() {
    let env = drawn();
    let check = || env.ok("relo results --json").json()["judge_check"].clone();
    assert_eq!(check(), json!(null));
    rate(&env, "n");
    assert_eq!(check()["rater"]["n_labeled"], json!(1));
    assert_eq!(check()["model_labelled"], json!(null));
    env.remove(HOME);
    assert_eq!(check(), json!(null));
}

/// One of five matches is drawn, and the only miss. So the match stands for five.
#[test]
fn the_weights_undo_the_sampling() {
    let env = drawn();
    env.remove(HOME);
    env.ok("relo validate setup --target 2");
    rate(&env, "00");
    let found = env.ok("relo validate compare --json").json();
    assert_eq!(
        found["pooled"],
        json!({"agreements": 1, "n": 2, "agreement": 0.5, "kappa": 0.0})
    );
    assert_eq!(
        found["per_stratum"]["demo/no_match"],
        json!({"labeled": 1, "agreements": 0, "rate": 0.0, "kappa": 0.0})
    );
    assert!((found["weighted"]["agreement"].as_f64().unwrap() - 5.0 / 6.0).abs() < 1e-9);
}

#[test]
fn a_label_on_a_review_that_has_changed_is_not_counted() {
    for is_foreign in [false, true] {
        let env = drawn();
        agree(&env);
        if is_foreign {
            make_foreign(&env)
        } else {
            env.remove(&file(2, "review.json"))
        }
        env.edit_json(&file(1, "review.json"), |copy| {
            copy["general_comments"][0]["index"] = json!(null)
        });
        edit_source(&env, 2, "reviewer_output_path", |review| {
            review["general_comments"][0]["comment"] = json!("New.")
        });
        let found = env
            .ok("relo validate compare --json")
            .says("sample_002: the review has changed")
            .json();
        assert_eq!(found["n_expected"], 6);
        assert_eq!(found["n_labeled"], 5);
        assert_eq!(found["n_outdated"], 1);
    }
}

#[test]
fn labels_typed_by_hand_are_checked() {
    let env = drawn();
    let path = file(1, "verdicts.json");
    let blank = env.read(&path);
    for (old, new, said) in [
        (
            "\"verdict\": null",
            "\"verdict\": \"maybe\"",
            "comment 0: \"maybe\" is not a verdict",
        ),
        ("\"verdict\": null", "\"verdict\": match", "line 8"),
        (
            "\"verdict\": null",
            "\"Verdict\": \"match\"",
            "missing field `verdict`",
        ),
        (
            "index\": null",
            "index\": 4",
            "the review has no AI comment 4",
        ),
        ("index\": 0", "index\": 1", "no such reference comment"),
    ] {
        env.edit(&path, old, new);
        env.run("relo validate compare")
            .exits(2)
            .says("sample_001/verdicts.json")
            .says(said);
        env.write(&path, &blank);
    }
    let typed = blank
        .replace("\"verdict\": null", "\"verdict\": \"No Match\"")
        .replace('\n', "\r\n");
    env.write(
        &path,
        format!("\u{feff}{typed}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    env.ok("relo validate status").says("Rated: 1 of 6");
    env.write(&path, blank.replace("index\": 0", "index\": \"0\""));
    rate(&env, "0").says("Rated: 1 of 6");
}

#[test]
fn json_takes_a_path_and_nothing_from_elsewhere_is_lost() {
    let env = drawn();
    let theirs = [
        ("agreement.json", "{\"n_labeled\": 50}"),
        ("agreement_report.md", "# Theirs"),
    ];
    for (name, text) in &theirs {
        env.write(&format!("{HOME}/{name}"), text);
    }
    let before = env.files(".");
    env.ok("relo validate compare --json out.json --dry-run");
    env.ok("relo validate audit --dry-run");
    env.run("relo validate compare demo")
        .exits(2)
        .says("a path goes with --json");
    env.run("relo validate compare --json data")
        .exits(2)
        .says("not a plain file");
    env.assert_files(".", &before);
    env.ok("relox validate compare --json out.json")
        .says("Nothing is rated");
    assert_eq!(
        env.read("out.json"),
        env.read(&format!("{HOME}/agreement.json"))
    );
    for (name, text) in &theirs {
        assert_eq!(env.read(&format!("{HOME}/superseded/{name}")), *text);
    }
}

#[test]
fn the_audit_lists_what_the_scores_count() {
    let env = first_sample_after_a_run();
    env.ok("relo validate audit").says("no sample is drawn");
    let audit = env.json("data/shelfmark/8_case_studies/same_line_no_match_audit.json");
    assert_ne!(audit["pooled"]["n_same_line_candidates"], 0);
    for (condition, counts) in env.json("data/shelfmark/9_evaluation/metrics.json")["counts"]
        .as_object()
        .unwrap()
    {
        assert_eq!(
            counts["same_line_no_match"],
            list(&audit["by_condition"][condition]["candidates"]).len()
        );
    }
    env.ok("relo validate setup --target 8");
    agree(&env);
    assert!(list(&env.json(MANIFEST)["samples"]).len() > 5);
    let found = env.ok("relo validate audit --n 5 --json").json();
    for (name, count) in [("per_class", 2), ("per_project", 3)] {
        let parts = found["agreement"][name].as_object().unwrap();
        let agreements: u64 = parts
            .values()
            .map(|part| part["agreements"].as_u64().unwrap())
            .sum();
        assert_eq!(parts.len(), count);
        assert_eq!(agreements, 5);
    }
    env.ok("relo verify");
    env.remove("data/tidegauge");
    env.ok("relo validate compare")
        .says("samples of projects that have no data here");
}
