//! Agreement with SWE-CARE's own files, through the command line.

use serde_json::Value;

use super::{lines, records};
use crate::conformance::data;
use crate::env::Env;

fn assert_same(ours: &Value, theirs: &Value, name: &str) {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            assert!(ours.keys().eq(theirs.keys()), "{name}: {ours:?}");
            for (ours, theirs) in ours.values().zip(theirs.values()) {
                assert_same(ours, theirs, name);
            }
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            assert_eq!(ours.len(), theirs.len(), "{name}");
            for (ours, theirs) in ours.iter().zip(theirs) {
                assert_same(ours, theirs, name);
            }
        }
        (Value::String(_), _) => assert_eq!(ours, theirs, "{name}"),
        _ => {
            assert!(
                (ours.as_f64().unwrap() - theirs.as_f64().unwrap()).abs() <= 1e-9,
                "{name}: {ours} is not {theirs}"
            )
        }
    }
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_vectors_are_met_from_import_to_export() {
    let vectors =
        records(&std::fs::read_to_string(data("vectors/swe-care-rule-based.jsonl")).unwrap());
    let env = Env::empty();
    let id = |index: usize| format!("vector-{index:03}");
    for part in ["instance", "prediction"] {
        let mut all: Vec<Value> = vectors.iter().map(|vector| vector[part].clone()).collect();
        for (index, record) in all.iter_mut().enumerate() {
            record["instance_id"] = id(index).into();
        }
        env.write(&format!("run/set__none__{part}.jsonl"), lines(&all));
    }
    env.ok("relo import swe-care run --project care");
    env.ok("relo run care");
    env.ok("relo export swe-care out");
    let results = records(&env.read(&env.find("out/evaluation", "_report.jsonl")));
    assert_eq!(results.len(), vectors.len());
    let mut crashes = 0;
    for (index, (result, vector)) in results.iter().zip(&vectors).enumerate() {
        if vector["result"].is_null() {
            crashes += 1;
            assert!(
                (0.1..=1.0).contains(&result["score"].as_f64().unwrap()),
                "{result}"
            );
        } else {
            let mut theirs = vector["result"].clone();
            theirs["instance_id"] = id(index).into();
            assert_same(result, &theirs, vector["name"].as_str().unwrap());
        }
    }
    assert_eq!(crashes, 2);
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_real_instances_come_back_field_for_field() {
    let env = Env::copy_of(&data(""), &["swe-care"]);
    let file = "code_review_task_instances.jsonl";
    env.ok("relo import swe-care swe-care --project care")
        .says("3 instances with 10 reference comments")
        .says("min__oracle__deepseek-reasoner.jsonl: line 1: tobymao__sqlglot-5284@3f57fcd");
    env.ok("relo export swe-care out");
    let mut theirs = records(&env.read(&format!("swe-care/{file}")));
    theirs.sort_by_key(|instance| instance["instance_id"].to_string());
    assert!(lines(&records(&env.read(&format!("out/{file}")))) == lines(&theirs));
}
