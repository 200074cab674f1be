//! `relo case-studies`

use std::path::Path;

use serde_json::{Value, json};

use crate::env::Env;
use crate::frozen::first_sample_after_a_run;

const LOST: &str = "data/demo/8_case_studies/lost_comments.json";

pub fn ase() -> Env {
    let data = std::env::var_os("REVIEWLORE_CONFORMANCE_DATA")
        .expect("REVIEWLORE_CONFORMANCE_DATA names the data");
    Env::copy_of(
        &Path::new(&data).join("reviewlore-ase"),
        &["reviewlore.yaml", "data"],
    )
}

pub fn list(value: &Value) -> &Vec<Value> {
    value
        .as_array()
        .unwrap_or_else(|| panic!("{value} is no list"))
}

#[test]
fn a_lost_comment_is_shown_with_what_caught_it() {
    let env = Env::recorded();
    env.ok("relo case-studies lost-comments")
        .says("caught by generic and missed by tuned_all")
        .says("Lost: 0 of");
    insta::assert_snapshot!(env.ok("relox case-studies lost-comments demo --cond-a tuned_2 --cond-b generic"), @"
    ## demo: caught by tuned_2 and missed by generic

    Lost: 1 of the 2 judged under both.

    - pr_6/rev_66a2d4b3 comment 0 at f6.txt:1, Logic Error
      - reference: Line 6 is flawed, please mend it. HELD-OUT-MARKER
      - tuned_2: A line is flawed.
      - judge on generic: r
    [stderr]
    in full: data/demo/8_case_studies/lost_comments.json
    [exit 0]
    ");
    let lost = &env.json(LOST)["lost_cases"][0];
    assert_eq!(lost["pr_number"], json!(6));
    assert_eq!(lost["tuned_2"]["judge_verdict"], json!("match"));
    assert_eq!(lost["generic"]["top_rouge_ai_text"], "Add a test.");
    env.ok("relo verify");
}

#[test]
fn conditions_must_be_known_different_and_judged() {
    let env = Env::recorded();
    env.run("relo case-studies lost-comments --cond-b tuned_3")
        .exits(2)
        .says("did you mean `tuned_2`?");
    env.run("relo case-studies lost-comments --cond-a generic --cond-b generic")
        .exits(2)
        .says("two different");
    env.remove("data/demo/7_judgments/generic/pr_6");
    env.run("relo case-studies lost-comments --cond-a tuned_2 --cond-b generic")
        .exits(4)
        .says("Lost: 0 of the 1 judged under both")
        .says("1 review left out for want of verdicts: judge demo/generic/pr_6");
    env.remove("data/demo/7_judgments");
    env.run("relo case-studies recall-similarity")
        .exits(2)
        .says("there are no verdicts");
}

#[test]
fn the_buckets_divide_the_comments_that_the_scores_count() {
    // It has no budget of comments, which the scores go by and the buckets do not.
    let env = first_sample_after_a_run();
    let before = env.files(".");
    let studies = env
        .ok("relo case-studies recall-similarity --json --dry-run")
        .json();
    env.assert_files(".", &before);
    let metrics = env.json("data/shelfmark/9_evaluation/metrics.json");
    for condition in ["generic", "tuned_8", "tuned_all"] {
        let [a, b, c, d] = ["A", "B", "C", "D"].map(|bucket| -> Vec<f64> {
            let records = list(&studies["projects"]["shelfmark"]["buckets"][condition][bucket]);
            records
                .iter()
                .map(|record| record["top_rouge"]["score"].as_f64().unwrap())
                .collect()
        });
        let all = [&a[..], &b, &c, &d].concat();
        let counts = &metrics["counts"][condition];
        assert_eq!(counts["matches"], json!(a.len() + c.len()));
        assert_eq!(counts["total"], json!(all.len()));
        let mean = metrics["non_llm_metrics"][condition]["avg_rouge_l"]
            .as_f64()
            .unwrap();
        assert!((all.iter().sum::<f64>() / all.len() as f64 - mean).abs() < 1e-9);
        assert!(a.is_sorted());
        assert!(d.is_sorted());
        assert!(b.iter().rev().is_sorted());
        assert!(c.iter().rev().is_sorted());
        assert!(a.iter().all(|score| *score < 0.15));
        assert!(c.iter().all(|score| *score >= 0.15));
        assert!(b.iter().all(|score| *score > 0.3));
        assert!(d.iter().all(|score| *score <= 0.3));
    }
}

#[test]
fn a_study_from_elsewhere_stays_while_it_holds_and_is_then_set_aside() {
    let env = Env::recorded();
    env.ok("relo case-studies lost-comments");
    env.edit(
        LOST,
        r#""derived_by": "reviewlore""#,
        r#""computed_at": "2026-05-01T10:00:00Z""#,
    );
    let theirs = env.read(LOST);
    env.ok("relo case-studies lost-comments");
    assert_eq!(env.read(LOST), theirs);
    env.ok("relo case-studies lost-comments --cond-b tuned_2");
    assert_eq!(
        env.read("data/demo/superseded/8_case_studies/lost_comments.json"),
        theirs
    );
    assert_eq!(env.json(LOST)["comparison"], "generic_vs_tuned_2");
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn ase_loses_two_comments_and_has_the_published_similarity() {
    let env = ase();
    env.ok("relox case-studies lost-comments ase")
        .says("missed by tuned_100")
        .says("Lost: 2 of the 22");
    env.ok("relox case-studies recall-similarity ase");
    let study = env.json("data/ase/8_case_studies/recall_vs_similarity.json");
    assert_eq!(study["conditions"], json!(["tuned_100"]));
    let scores = list(&study["all_records"]["tuned_100"])
        .iter()
        .map(|record| record["top_chrf"]["score"].as_f64().unwrap());
    let published =
        &env.json("data/ase/9_evaluation/metrics.json")["non_llm_metrics"]["tuned_100"]["avg_chrf"];
    assert!((scores.sum::<f64>() / 22.0 - published.as_f64().unwrap()).abs() < 1e-9);
}
