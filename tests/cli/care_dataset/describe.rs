//! The three model-labelled fields.

use serde_json::{Value, json};

use super::shop::*;
use crate::script::Asked;

pub fn label(asked: &Asked) -> Option<String> {
    assert_eq!(asked.role, "describe");
    let answers = [
        ("problem_domain", json!("Bug Fixes")),
        ("difficulty", json!(2)),
        ("estimated_review_effort", json!(4)),
    ];
    let (field, value) = answers
        .into_iter()
        .find(|(field, _)| asked.user.contains(&format!("{{\"{field}\"")))?;
    let shown = [
        "Prices lack it.",
        "+    rate = 1.2",
        "whole pull request: 4",
    ]
    .map(|text| asked.user.contains(text));
    assert_eq!(
        shown,
        [
            field == "problem_domain",
            field != "problem_domain",
            field == "difficulty"
        ],
        "{}",
        asked.user
    );
    Some(json!({field: value}).to_string())
}

fn metadata(shop: &Shop) -> Value {
    let instance = &shop.env.read_lines(INSTANCES)[0];
    instance["metadata"]
        .as_object()
        .unwrap()
        .values()
        .cloned()
        .collect()
}

#[test]
fn a_model_labels_each_instance_and_it_replays() {
    let shop = Shop::new();
    let env = &shop.env;
    env.ok(IMPORT);
    env.run(EXPORT)
        .exits(3)
        .says("the same command and `--backend live`; --no-metadata asks no model");
    env.ok(&format!("{EXPORT} --backend relay --dry-run"))
        .says("would make 3 calls");
    env.run(&format!("{EXPORT} --backend relay"))
        .exits(4)
        .says("waiting for answers");
    assert!(!env.path("out").exists());
    env.record_with(&format!("{EXPORT} --backend relay"), label)
        .exits(0);
    assert_eq!(metadata(&shop), json!(["Bug Fixes", "medium", 4]));

    let written = env.files("out");
    env.remove("out");
    assert_eq!(
        env.ok(&format!("{EXPORT} --json")).json()["funnel"]["instances"],
        1
    );
    env.assert_files("out", &written);
}

#[test]
fn a_pr_label_gives_the_effort_and_an_unusable_answer_gives_null() {
    let shop = Shop::new();
    shop.change(RAW, |pr| {
        pr["labels"] = list(["bug", "Review effort 2/5"].map(|name| json!({"name": name})))
    });
    shop.env.ok(IMPORT);
    let run = shop
        .env
        .record_with(&format!("{EXPORT} --backend relay"), |asked| {
            assert!(!asked.user.contains("estimated_review_effort"));
            match (asked.user.contains("problem_domain"), asked.attempt) {
                (true, _) => Some(r#"{"problem_domain": "Taxes"}"#.to_owned()),
                (false, 1) => Some(r#"{"difficulty": 4}"#.to_owned()),
                (false, _) => label(asked),
            }
        });
    run.exits(4)
        .says("\"Taxes\" is none of the values")
        .says("null for want of a valid answer: 1 metadata field");
    assert_eq!(metadata(&shop), json!([null, "medium", 2]));
    shop.env
        .run(EXPORT)
        .exits(4)
        .says("/problem_domain: the answer was malformed");
    shop.env.ok(&format!("{EXPORT} --no-metadata"));
    assert_eq!(metadata(&shop), json!([null, null, 2]));
}
