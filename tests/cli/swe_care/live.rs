//! Our own reviewers and the rubric judge, live against a scripted agent.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{CART, IMPORT, INSTANCES, MONEY, TAX, records, review};
use crate::env::Env;
use crate::localize::shop::shop;

pub const LIVE: &str = "relo run care --backend live -y";
const MATRIX: &str =
    "{model: [small, org/large], context: [none, oracle, bm25_k2], output: defects}";

fn ratings(rating: f64) -> Value {
    let field = json!({"correctness": rating, "relevance": rating, "clarity": rating, "consistency": rating, "language": rating});
    json!({"function": field, "quality": field, "style": field, "documentation": field})
}

/// A project of the instances, with `conditions` in its config. The reviewer finds the flaw in `add_tax` only if it is
/// shown the file, and only the large model finds the one in the cart. `first` holds shell `case` arms that are tried
/// before those.
pub fn project(conditions: &str, first: &str) -> Env {
    let env = shop();
    env.write("run/instances.jsonl", INSTANCES);
    env.ok(IMPORT);
    std::fs::create_dir(env.path("subject-repos")).unwrap();
    std::fs::rename(env.path("repos"), env.path("subject-repos/care")).unwrap();
    env.edit(
        "reviewlore.yaml",
        "method: rule}",
        &format!(
            "method: rule}}\n      - {{name: rubric, method: rubric, model: rater}}\n    conditions: [{conditions}]"
        ),
    );
    env.configure("agent: mine\nagents:\n  mine: {type: command, argv: [mine], inputs: []}");
    for (name, answer) in [
        (
            "tax",
            review(&[("shop/tax.py", 4, "Put the tax rate in a constant.")]),
        ),
        ("cart", review(&[("shop/cart.py", 5, "Use the logger.")])),
        ("good", ratings(0.8).to_string()),
        ("poor", ratings(0.2).to_string()),
    ] {
        env.write(name, answer);
    }
    let script = format!(
        r#"case $input in {first}
        *review_to_rate*'<defect>'*) exec cat "$here/good";;
        *review_to_rate*) exec cat "$here/poor";;
        *'start of shop/tax.py'*1.21*) exec cat "$here/tax";;
        *org/large*'print(self.net)'*) exec cat "$here/cart";;
        esac"#
    );
    env.install("mine", &review(&[]), 0, &script);
    env
}

#[test]
fn two_models_by_three_contexts_are_judged_both_ways_and_replay_byte_for_byte() {
    let env = project(MATRIX, "");
    env.edit("reviewlore.yaml", "recipe: 2", "recipe: 1");
    env.ok(&format!("{LIVE} --dry-run"))
        .says("review/org_large__bm25_k2")
        .says("judge/small__none+rubric");
    assert_snapshot!(env.ok(LIVE).stdout, @"
    ## Scores of care

    | Model     | Setting | Rank | Could rank |                 Score | As published | Of reviewed | Missing | Failed |
    | --------- | ------- | ---: | ---------: | --------------------: | -----------: | ----------: | ------: | -----: |
    | org/large | oracle  |    1 |     1 to 6 | 0.542 [0.100, 0.775]† |        0.392 |       0.542 |       0 |      0 |
    | org/large | bm25_k2 |    1 |     1 to 6 | 0.542 [0.100, 0.775]† |        0.392 |       0.542 |       0 |      0 |
    | small     | oracle  |    3 |     1 to 6 | 0.325 [0.100, 0.775]† |        0.225 |       0.325 |       0 |      0 |
    | small     | bm25_k2 |    3 |     1 to 6 | 0.325 [0.100, 0.775]† |        0.225 |       0.325 |       0 |      0 |
    | org/large | none    |    5 |     1 to 6 | 0.317 [0.100, 0.751]† |        0.217 |       0.317 |       0 |      0 |
    | small     | none    |    6 |     1 to 6 | 0.100 [0.100, 0.100]† |        0.050 |       0.100 |       0 |      0 |

    The score is the mean of the judges rule and rubric. SWE-CARE's reward model was never released, and is left out of the mean. As published, the average is half the rule's score plus a quarter of the rubric's, with 0 for the reward model and for a judge that is absent. Means are over 3 cases, with 95% intervals from resampling whole PRs. A missing case has no review and scores 0; Of reviewed leaves those out. A failed case lacks a judge's answer, and the other reviewed cases stand for it. A condition could hold any rank that its paired gaps to all others allow, with no correction for many comparisons. † Rough: it rests on fewer than 30 PRs.

    - org_large__oracle against org_large__bm25_k2: cannot tell. The score is 0.542 against 0.542, +0.000 (rough 95% interval -0.392 to +0.392; p 1, or 1 corrected for 15 comparisons; 3 PRs). This sample is too small to detect any difference reliably. It made 0.7 comments a case against 0.7.
    - For the other 4 pairs of neighbours, this sample cannot tell which is better.

    Run digest: 9da3fada1e663aa7f892e827eed47a10b29cd7993a00e0c1cc70752c1fa88a49
    ");
    env.ok("relo report --paper out");
    env.ok("relo export swe-care out/run");
    let calls = env.calls();
    let data = env.files("data");
    let page = env.read("report.html");
    let out = env.files("out");
    // 18 reviews, and a rating for each of the 5 that differ in their case or their text.
    assert_eq!(calls, 23);

    env.remove_derived("care");
    for path in ["bin", "out", "report.html"] {
        env.remove(path);
    }
    env.ok("relo run care")
        .says("23 answers used, 0 of them new");
    env.ok("relo report --paper out");
    env.ok("relo export swe-care out/run");
    env.assert_files("data", &data);
    env.assert_files("out", &out);
    assert!(env.read("report.html") == page);
    assert_eq!(env.calls(), calls);
    env.ok("relo verify");

    let path =
        "out/run/evaluation/rater/small/code_review_task_instances__oracle__small_report.jsonl";
    let result = &records(&env.read(path))[0];
    let [rule, rubric] = [0, 1].map(|index| {
        result["evaluations"][index]["evaluation"]["score"]
            .as_f64()
            .unwrap()
    });
    assert_eq!(rubric, 0.8, "{result}");
    assert!(
        (result["score"].as_f64().unwrap() - (rule + rubric) / 2.0).abs() < 1e-9,
        "{result}"
    );
    assert_eq!(result["evaluations"][1]["evaluation"]["style_score"], 0.8);
}

#[test]
fn no_request_holds_a_reference_comment_and_the_keys_stay() {
    let env = project(
        "{name: mine, context: oracle_skeleton, output: defects}",
        "",
    );
    env.edit("reviewlore.yaml", "recipe: 2", "recipe: 1");
    env.ok(LIVE);
    for envelope in env.envelopes().values() {
        let request = envelope["request"].to_string();
        assert!(!request.contains("named constant"), "{request}");
        assert!(!request.contains("halves"), "{request}");
        assert!(!request.contains("shop/a.py"), "{request}");
    }
    let key = |path: String| {
        env.json(&format!("data/care/{path}"))["envelope"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let keys = || {
        [
            key(format!("6_reviews/mine/{TAX}/review.json")),
            key(format!("7_judgments/mine+rubric/{TAX}/rubric.json")),
        ]
    };
    assert_snapshot!(keys().join("\n"), @r"
    5c50a8df319a1e956b9da3ce10b2441f5b634bd57e2262ff62d23f6b936d5baa
    c61347d0d76091e3c9ad73131b84dbf49419985308bf06382f2a180d2e227ba1
    ");

    // In recipe 2, the command's `argv` enters them.
    env.ok("relo upgrade --backend live -y");
    assert_snapshot!(keys().join("\n"), @"
    e35d4923de032b0746c4c12ea7972438c0ded6ac161eb4e177762ea474c82bee
    2bd8a22a7722f2bff986561467a6718a26c4c5444ff1118674512eddc0c163ee
    ");
}

#[test]
fn a_failed_review_is_missing_and_a_failed_rating_is_no_score() {
    let first = r#"*'print(self.net)'*review_to_rate*) exec echo '{"function": {"correctness": 1}}';;
        *review_to_rate*) exec cat "$here/good";;
        *'round(amount)'*) exec echo '<review> cut o';;"#;
    let env = project("{name: mine, context: oracle, output: defects}", first);
    env.run(LIVE)
        .exits(4)
        .says("it does not rate function.relevance")
        .says("it holds no whole `<review>`");
    let row =
        &env.run("relo results --json").exits(4).json()["projects"]["care"]["scorecard"]["rows"][0];
    assert_eq!(row["missing_cases"], json!([MONEY]));
    assert_eq!(row["failed_cases"], json!([CART]));
    let rule = env.json(&format!(
        "data/care/7_judgments/mine+rule/{TAX}/verdicts.json"
    ))["rule"]["score"]
        .as_f64()
        .unwrap();
    assert!(
        (row["score"]["value"].as_f64().unwrap() - (rule + 0.8) / 2.0 * 2.0 / 3.0).abs() < 1e-9,
        "{row}"
    );
    assert_eq!(
        row["evaluators"]["rubric"]["score"]["value"],
        0.533333333333
    );
    env.run("relo export swe-care out")
        .exits(4)
        .says("the files lack 2 items");
}

#[test]
fn a_rating_of_another_review_is_an_error() {
    let env = project("{name: mine, context: none, output: defects}", "");
    env.ok(LIVE);
    env.ok("relo results --judge rubric")
        .says("The score is that of the judge rubric.");
    env.ok("relo report --judge rubric")
        .says("mine has a score of 0.200 on care");
    env.edit(
        &format!("data/care/6_reviews/mine/{TAX}/review.json"),
        "It works.",
        "It works well.",
    );
    env.run("relo results")
        .exits(2)
        .says("rubric.json: stale: it rated another review");
}

#[test]
fn a_stored_rating_off_the_scale_is_an_error() {
    let env = project("{name: mine, context: none, output: defects}", "");
    env.ok(LIVE);
    env.edit_json(
        &format!("data/care/7_judgments/mine+rubric/{TAX}/rubric.json"),
        |rating| rating["score"] = json!(8),
    );
    env.run("relo results")
        .exits(2)
        .says("rubric.json: it has a score that is not from 0 to 1");
}

#[test]
fn rows_name_what_the_reviews_were_made_with() {
    let env = project(
        "{name: mine, model: small, context: none, output: defects, trials: 2}",
        "",
    );
    env.ok(LIVE);
    env.edit(
        "reviewlore.yaml",
        "model: small, context: none",
        "model: large, context: oracle",
    );
    let rows =
        env.ok("relo results --json").json()["projects"]["care"]["scorecard"]["rows"].clone();
    assert_eq!(
        [0, 1].map(|index| [&rows[index]["model"], &rows[index]["setting"]]),
        [["small", "none"], ["small@2", "none"]]
    );
    env.ok("relo status")
        .says("made with the context none, now oracle");
}

#[test]
fn what_was_never_run_has_no_score() {
    let env = project("{name: mine, context: none, output: defects}", "");
    let row =
        &env.run("relo results --json").exits(4).json()["projects"]["care"]["scorecard"]["rows"][0];
    assert!(row["score"]["value"].is_null(), "{row}");
    assert!(row["rank"].is_null(), "{row}");
    env.run("relo report")
        .exits(4)
        .says("Nothing in care has a score yet.");
}

#[test]
fn a_trial_tries_each_condition_and_judge_on_one_instance() {
    let env = project(MATRIX, "");
    env.ok(&format!("{LIVE} --trial"))
        .says("org/large")
        .says("Means are over 1 case");
    // Six reviews, and the two texts that they come to.
    assert_eq!(env.calls(), 8);
}
