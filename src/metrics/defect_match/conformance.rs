//! Agreement with recorded results of SWE-CARE's own evaluator, which are not part of the project.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Reference, Remark, Rule, Target};
use crate::metrics::{assert_close, treebank};
use crate::model::defects::{self, Defect};
use crate::model::instance::Instance;
use crate::model::rule_score::RuleScore;

#[derive(Deserialize)]
struct Vector {
    name: String,
    instance: Instance,
    prediction: Prediction,
    /// Null where the original fails.
    result: Value,
    defects: Value,
    reference_tokens: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct Prediction {
    review_text: String,
}

fn score(instance: &Instance, defects: &[Defect]) -> RuleScore {
    let references = instance
        .reference_review_comments
        .iter()
        .map(|comment| Reference {
            path: Some(&comment.path),
            line: comment.line,
            original_line: comment.original_line,
            diff_hunk: comment.diff_hunk.as_deref(),
            text: &comment.text,
        });
    let remarks = defects.iter().map(|defect| Remark {
        path: Some(&defect.path),
        line: defect.line,
        text: &defect.text,
    });
    Target::new(
        &instance.commit_to_review.patch_to_review,
        &Vec::from_iter(references),
        Rule::Published,
    )
    .score(&Vec::from_iter(remarks))
}

/// The same keys in the same order, and numbers within 1e-9.
fn agrees(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| agrees(a, b))
        }
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        _ => ours
            .as_f64()
            .zip(theirs.as_f64())
            .is_some_and(|(a, b)| (a - b).abs() <= 1e-9),
    }
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_published_rule_gives_the_originals_results() {
    let data = std::env::var_os("REVIEWLORE_CONFORMANCE_DATA")
        .expect("REVIEWLORE_CONFORMANCE_DATA names the data");
    let vectors =
        std::fs::read_to_string(PathBuf::from(data).join("vectors/swe-care-rule-based.jsonl"))
            .unwrap();
    let mut scored = 0;
    let mut failed = 0;
    for line in vectors.lines() {
        let Vector {
            name,
            instance,
            prediction,
            result,
            defects,
            reference_tokens,
        } = serde_json::from_str(line).unwrap();
        let read = defects::parse(&prediction.review_text);
        let shown = |defect: &Defect| json!({"path": defect.path, "line": defect.line, "text": defect.text, "tokens": treebank::tokens(&defect.text)});
        assert_eq!(Value::from_iter(read.iter().map(shown)), defects, "{name}");
        assert_eq!(defects::parse(&defects::write(&read)), read, "{name}");
        let tokens = instance
            .reference_review_comments
            .iter()
            .map(|comment| treebank::tokens(&comment.text));
        assert_eq!(Vec::from_iter(tokens), reference_tokens, "{name}");

        let ours = score(&instance, &read);
        if result.is_null() {
            // Both repeat the reference at its own line. Only its speaker's three tokens are missing.
            let brevity = (-3.0 / treebank::tokens(&read[0].text).len() as f64).exp();
            assert_close(ours.score, (2.0 + brevity) / 3.0);
            failed += 1;
        } else {
            let ours = json!(ours);
            let theirs = &result["evaluations"][0]["evaluation"];
            assert!(agrees(&ours, theirs), "{name}: {ours} is not {theirs}");
            scored += 1;
        }
    }
    assert_eq!((scored, failed), (26, 2));
}
