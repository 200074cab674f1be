//! Agreement with outside data, which is not part of the project. To run these:
//!
//!     REVIEWLORE_CONFORMANCE_DATA=DIR cargo test -- --ignored

use std::fs;
use std::path::PathBuf;

use reviewlore::metrics;
use serde_json::{Value, json};

use crate::env::Env;

pub fn data(path: &str) -> PathBuf {
    PathBuf::from(
        std::env::var_os("REVIEWLORE_CONFORMANCE_DATA")
            .expect("REVIEWLORE_CONFORMANCE_DATA names the data"),
    )
    .join(path)
}

fn read(path: &str) -> String {
    fs::read_to_string(data(path)).unwrap()
}

fn ase() -> Env {
    Env::copy_of(&data("reviewlore-ase"), &["reviewlore.yaml", "data"])
}

/// The tolerance is 1e-9. It is relative if the expected value is nonzero and smaller than 1.
#[track_caller]
fn assert_close(ours: f64, theirs: &Value, what: impl std::fmt::Display) {
    let theirs = theirs.as_f64().unwrap();
    let tolerance = if theirs == 0.0 {
        1e-9
    } else {
        1e-9 * theirs.abs().min(1.0)
    };
    assert!(
        (ours - theirs).abs() <= tolerance,
        "{ours} is not {theirs}: {what}"
    );
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn text_similarity_and_stems() {
    let env = Env::copy_of(&data("vectors"), &["text-similarity.jsonl"]);
    let lines = |text: &str| {
        text.lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<Value>>()
    };
    let expected = lines(&env.read("text-similarity.jsonl"));
    let pairs = expected.iter().map(|pair| {
        format!(
            "{}\n",
            json!({"reference": pair["reference"], "candidate": pair["candidate"]})
        )
    });
    env.write("pairs.jsonl", pairs.collect::<String>());
    let scored = lines(&env.ok("relo score pairs.jsonl").stdout);
    assert_eq!(scored.len(), expected.len());
    assert!(scored.len() > 600);
    for (ours, theirs) in scored.iter().zip(&expected) {
        for metric in ["rouge_l", "chrf"] {
            assert_close(ours[metric].as_f64().unwrap(), &theirs[metric], theirs);
        }
    }
    let stems = read("vectors/porter-stems.tsv");
    assert!(stems.lines().count() > 4000);
    for (word, stem) in stems.lines().map(|line| line.split_once('\t').unwrap()) {
        assert_eq!(metrics::porter_stem(word), stem);
    }
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn statistics() {
    let vectors: serde_json::Map<String, Value> =
        serde_json::from_str(&read("vectors/statistics.json")).unwrap();
    assert_eq!(vectors.len(), 5);
    for (kind, cases) in &vectors {
        for case in cases.as_array().unwrap() {
            check_statistic(kind, case);
        }
    }
}

fn check_statistic(kind: &str, case: &Value) {
    let count = |name: &str| case[name].as_u64().unwrap();
    let close = |ours: f64, name: &str| assert_close(ours, &case[name], case);
    match kind {
        "mcnemar_exact" => close(metrics::mcnemar_exact(count("b"), count("c")), "p"),
        "holm" => {
            let adjusted =
                metrics::holm(&serde_json::from_value::<Vec<f64>>(case["p"].clone()).unwrap());
            assert_eq!(adjusted.len(), case["adjusted"].as_array().unwrap().len());
            for (index, ours) in adjusted.iter().enumerate() {
                assert_close(*ours, &case["adjusted"][index], case);
            }
        }
        "wilson_95" => {
            let (low, high) = metrics::wilson_95(count("matches"), count("total")).unwrap();
            close(low, "low");
            close(high, "high");
        }
        "cohen_kappa" => close(
            metrics::cohen_kappa(
                count("both"),
                count("first_only"),
                count("second_only"),
                count("neither"),
            )
            .unwrap(),
            "kappa",
        ),
        "paired_cmh" => {
            let strata: Vec<(u64, u64)> =
                serde_json::from_value(case["strata_lost_gained"].clone()).unwrap();
            close(metrics::paired_cmh(&strata), "p");
            let lost = strata.iter().map(|(lost, _)| lost).sum();
            let gained = strata.iter().map(|(_, gained)| gained).sum();
            close(metrics::odds_ratio(lost, gained).unwrap(), "odds_ratio");
        }
        other => panic!("nothing checks {other}"),
    }
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn ase_gives_its_published_figures() {
    let env = ase();
    let published = env.json("data/ase/9_evaluation/metrics.json");
    env.ok("relox evaluate ase")
        .says(" 7/22 ")
        .says(" 9/22 ")
        .says("11/22 ")
        .says("0.6875")
        .says("0.21875")
        .says("$55.46");
    env.remove("data/ase/9_evaluation/metrics.json");
    env.ok("relox evaluate ase");
    let ours = env.json("data/ase/9_evaluation/metrics.json");
    let close = |pointer: String| {
        assert_close(
            ours.pointer(&pointer).unwrap().as_f64().unwrap(),
            published.pointer(&pointer).unwrap(),
            &pointer,
        )
    };
    for condition in ["generic", "tuned_100", "tuned_200"] {
        close(format!("/judge_recall/{condition}"));
        for mean in ["avg_rouge_l", "avg_chrf"] {
            close(format!("/non_llm_metrics/{condition}/{mean}"));
        }
        // The intervals are our addition.
        let mut categories = ours["per_category_recall"][condition].clone();
        for category in categories.as_object_mut().unwrap().values_mut() {
            category
                .as_object_mut()
                .unwrap()
                .remove("interval")
                .unwrap();
        }
        assert_eq!(categories, published["per_category_recall"][condition]);
    }
    for comparison in ["generic_vs_tuned_100", "generic_vs_tuned_200"] {
        for field in [
            "p_value",
            "adjusted_p_value",
            "discordant_b",
            "discordant_c",
        ] {
            close(format!("/mcnemar/{comparison}/{field}"));
        }
    }
    for step in published["costs"].as_object().unwrap().keys() {
        close(format!("/costs/{step}"));
    }
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn as_published_ase_costs_the_same_with_its_categorising() {
    let env = ase();
    // The slice lacks this file of the whole project.
    env.write(
        "data/ase/5_optimization/snapshots/tuned_100_categorized_metadata.json",
        json!({"step": "categorize", "cost": {"total_usd": 0.37}}).to_string(),
    );
    env.ok("relo results").says("$55.83");
    env.ok("relo results --as-published").says("$55.46");
    env.ok("relo verify");
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_originals_recipe_runs_as_typed_and_keeps_its_files() {
    let env = ase();
    let before = env.files(".");
    for (line, says) in [
        ("relo filter ase", "adopted"),
        ("relo label ase", "adopted"),
        ("relox split ase", "adopted"),
        (
            "relo optimize ase --mr-range most_recent_100 -y",
            "consolidate/tuned_100: adopted",
        ),
        (
            "relo optimize ase --mr-range all -y",
            "consolidate/tuned_200: adopted",
        ),
        (
            "relo categorize ase --snapshot tuned_100",
            "has no snapshot",
        ),
        ("relox review ase", "adopted"),
        ("relox evaluate ase", "11/22"),
        ("relo verify", "4 reviews against the raw answer"),
    ] {
        env.ok(line).says(says);
    }
    env.assert_files(".", &before);
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn ase_fails_to_verify_once_any_verdict_is_flipped() {
    let env = ase();
    let mut flipped = 0;
    for (path, intact) in env
        .files("data/ase/7_judgments")
        .iter()
        .filter(|(path, _)| path.ends_with("verdicts.json"))
    {
        for index in 0..env.json(path)["verdicts"].as_array().unwrap().len() {
            env.edit_json(path, |file| {
                let verdict = &mut file["verdicts"][index];
                let is_match = verdict["verdict"] == "no_match";
                verdict["verdict"] = json!(if is_match { "match" } else { "no_match" });
                verdict["matched_ai_comment_index"] = json!(is_match.then_some(0));
            });
            env.run("relo verify").exits(1);
            env.write(path, intact);
            flipped += 1;
        }
    }
    assert_eq!(flipped, 66);
}

#[cfg(unix)]
#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn each_captured_case_is_classed_as_answer_retry_wait_or_stop() {
    // An answer is recorded, however unusable. "skip" stops that one call, and lets the others go on.
    let classes = [
        (
            "answer",
            "success tool-read tool-read-stream verbose-array denied-tools structured structured-ignored max-tokens \
            reconnect-then-success refusal max-turns prompt-too-long prompt-too-long-local",
        ),
        (
            "retry",
            "rate-limit-429 overloaded-529 overloaded-503 server-500 tool-then-500 timeout connection-refused stream-cut \
            sigterm sigint slash-prompt structured-invalid empty-stdin root-bypass schema-draft-2020",
        ),
        ("wait", "usage-limit usage-limit-stream"),
        (
            "stop",
            "auth-401 not-logged-in credit-low unknown-model bad-flag untrusted",
        ),
        ("skip", "budget-exceeded budget-final input-too-large"),
    ];
    let mut checked = 0;
    for (program, agent) in [
        ("claude", "claude-code"),
        ("codex", "codex"),
        ("gemini", "gemini"),
    ] {
        let names = fs::read_dir(data(&format!("agent-clis/{program}")))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        for case in names.filter_map(|name| Some(name.strip_suffix(".exit")?.to_owned())) {
            let mut env = Env::tiny();
            env.set(&format!("{}_API_KEY", program.to_uppercase()), "dummy");
            env.configure("backend: {retries: 1, retry_delay: 0, max_wait: 0}\nattempts: 1");
            let captured = |ending: &str| read(&format!("agent-clis/{program}/{case}.{ending}"));
            env.write("stderr", captured("stderr"));
            env.install(
                program,
                &captured("stdout"),
                captured("exit").trim().parse().unwrap(),
                r#"cat "$here/stderr" >&2"#,
            );
            // None of them is a valid answer to the filter.
            let run = env
                .run(&format!("relo filter --backend {agent} -y --jobs 1"))
                .exits(if case == "bad-flag" { 2 } else { 4 });
            let class = match (env.calls(), env.envelopes().len()) {
                (6, 6) => "answer",
                (12, 0) => "retry",
                (1, 0) if run.stderr.contains("max_wait") => "wait",
                (1, 0) => "stop",
                (6, 0) => "skip",
                other => panic!("{program} {case}: {other:?}"),
            };
            let expected = classes
                .iter()
                .find(|(_, cases)| cases.split_whitespace().any(|name| name == case));
            assert_eq!(
                Some(class),
                expected.map(|(class, _)| *class),
                "{program} {case}"
            );
            checked += 1;
        }
    }
    assert_eq!(checked, 66);
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn on_ase_one_cannot_tell() {
    let env = ase();
    let comparisons = env.ok("relo results --json").json()["pooled"]["comparisons"].clone();
    let conclusions = ["tuned_100", "tuned_200"]
        .map(|condition| comparisons[format!("generic_vs_{condition}")]["conclusion"].clone());
    assert_eq!(conclusions, ["cannot_tell", "cannot_tell"]);
    env.ok("relo results")
        .says("that would take 77.3 points, which is more than is possible");
    let found = env.ok("relo diff generic tuned_100 --json").json()["comparisons"][0].clone();
    assert_eq!(
        ["gained", "lost"].map(|list| found[list].as_array().unwrap().len()),
        [4, 2]
    );
    assert_eq!(
        found["difference"],
        comparisons["generic_vs_tuned_100"]["difference"]
    );
}
