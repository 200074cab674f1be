//! `relo export swe-care`, of a project of instances.

use insta::assert_snapshot;
use serde_json::json;

use super::{IMPORT, INSTANCES, MONEY, judged, lines, records, run_folder};

const EXPORT: &str = "relo export swe-care out --project care";
const KEEN: &str = "org_keen/code_review_task_instances__bm25__k5__org_keen";

#[test]
fn instances_come_back_field_for_field() {
    let env = run_folder();
    let mut instances = records(INSTANCES);
    instances[0]["added_later"] = json!({"any": [1.5, null]});
    instances[1]["reference_review_comments"][0]["labels"] = json!({"is_resolved": true});
    env.write("run/code_review_task_instances.jsonl", lines(&instances));
    env.ok(IMPORT);
    env.ok(EXPORT).says("warning: care: the files lack 5 items");
    // Python reads a file by the locale, so what is written is ASCII.
    assert_eq!(
        env.read("out/code_review_task_instances.jsonl"),
        lines(&instances).replace('é', "\\u00e9")
    );
    assert!(env.files("out/evaluation").is_empty());
    assert!(!env.path("out/evaluation_report.json").exists());
}

#[test]
fn an_exported_run_imports_to_the_same_project() {
    let env = judged();
    assert_snapshot!(env.ok(&format!("{EXPORT} --context none")), @r"
    Wrote in out:
    - code_review_task_instances.jsonl: 3 records
    - code_review_text/code_review_task_instances__none.jsonl: 3 records
    - predictions/idle/code_review_task_instances__none__idle.jsonl: 2 records
    - evaluation/rule/idle/code_review_task_instances__none__idle_report.jsonl: 2 records
    - predictions/org_keen/code_review_task_instances__bm25__k5__org_keen.jsonl: 3 records
    - evaluation/rule/org_keen/code_review_task_instances__bm25__k5__org_keen_report.jsonl: 3 records
    - evaluation_report.json: 2 records
    [exit 0]
    ");
    assert_eq!(
        env.read(&format!("out/predictions/{KEEN}.jsonl")),
        env.read("run/predictions/keen/set__bm25__k5__org_keen.jsonl")
    );
    let data = env.files("data");
    let out = env.files("out");
    env.remove("data");
    assert_eq!(
        env.ok("relo import swe-care out --project care --json")
            .json()["duplicates"],
        json!([])
    );
    env.ok("relo run care");
    env.assert_files("data", &data);
    env.ok(&format!("{EXPORT} --context none"));
    env.assert_files("out", &out);
}

#[test]
fn texts_results_and_the_report_have_swe_care_s_fields() {
    let env = judged();
    env.ok(&format!("{EXPORT} --context none --as-published"));
    let text = &records(&env.read("out/code_review_text/code_review_task_instances__none.jsonl"))
        [0]["text"];
    assert_snapshot!(text.as_str().unwrap().split("Review the patch").next().unwrap(), @r"
    You are an experienced maintainer, and review a patch that is meant to resolve an issue in your project.
    The change is meant to resolve this issue.

    <issue>
    The tax on net prices is now 21%, in the café too
    </issue>

    Pull request: Raise the tax rate

    <patch>
    diff --git a/shop/tax.py b/shop/tax.py
    --- a/shop/tax.py
    +++ b/shop/tax.py
    @@ -3,2 +3,2 @@
     def add_tax(net):
    -    return money.cents(net * 1.2)
    +    return money.cents(net * 1.21)
    </patch>
    ");
    let results = records(&env.read(&format!("out/evaluation/rule/{KEEN}_report.jsonl")));
    assert_snapshot!(results[1], @r#"{"instance_id":"demo__shop-2@2222222","score":0.461703944785,"evaluations":[{"evaluator":"RuleBasedEvaluator","evaluation":{"score":0.461703944785,"precision":0.5,"recall":0.5,"f1":0.5,"average_match_score":0.442555917178,"average_location_similarity":0.575,"average_description_similarity":0.310111834356,"num_predicted":2,"num_reference":2,"num_true_positives":1,"matches":[{"predicted_idx":0,"reference_idx":0,"location_similarity":0.85,"description_similarity":0.606530659713,"combined_score":0.728265329856},{"predicted_idx":1,"reference_idx":1,"location_similarity":0.3,"description_similarity":0.0136930089991,"combined_score":0.1568465045}]}}]}"#);
    let report = env.json("out/evaluation_report.json");
    let idle = &report["model_results"]["idle"]["settings"]["none"];
    assert_eq!(idle["missing_instance_ids"], json!([MONEY]));
    assert_snapshot!(format!("{idle:#}\n{}", report["rankings"]), @r#"
    {
      "average_score": 0.0401127902907,
      "evaluated_instances": 2,
      "missing_instances": 1,
      "missing_instance_ids": [
        "demo__shop-2@2222222"
      ],
      "evaluator_scores": {
        "RuleBasedEvaluator": 0.0802255805813,
        "LLMEvaluator": 0.0,
        "reward_model": 0.0,
        "ModelBasedEvaluator": 0.0,
        "ActionableSuggestionMatchingEvaluator": 0.0,
        "LocationSimilarityEvaluator": 0.238333333333,
        "SemanticsSimilarityEvaluator": 0.0023434084104,
        "MatchScoreEvaluator": 0.120338370872
      },
      "metadata_scores": {
        "problem_domain": {
          "Bug Fixes": {
            "average_score": 0.0,
            "count": 2
          },
          "New Feature Additions": {
            "average_score": 0.120338370872,
            "count": 1
          }
        },
        "difficulty": {
          "low": {
            "average_score": 0.0,
            "count": 1
          },
          "high": {
            "average_score": 0.0,
            "count": 1
          }
        },
        "estimated_review_effort": {
          "effort_1": {
            "average_score": 0.0,
            "count": 1
          },
          "effort_3": {
            "average_score": 0.0,
            "count": 1
          }
        }
      }
    }
    {"by_average_score":[{"model":"org_keen","setting":"bm25_k5","average_score":0.358203510133,"evaluated_ratio":1.0},{"model":"idle","setting":"none","average_score":0.0401127902907,"evaluated_ratio":0.666666666667}],"best_setting_per_model":[{"model":"org_keen","setting":"bm25_k5","average_score":0.358203510133,"evaluated_ratio":1.0},{"model":"idle","setting":"none","average_score":0.0401127902907,"evaluated_ratio":0.666666666667}]}
    "#);
}
