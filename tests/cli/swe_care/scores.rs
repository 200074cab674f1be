//! The rule judges and the scorecard.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{CART, IMPORT, MONEY, TAX, judged};
use crate::env::Env;

const KEEN: &str = "org_keen__bm25_k5";

fn verdicts(env: &Env, folder: &str, case: &str) -> Value {
    env.json(&format!(
        "data/care/7_judgments/{folder}/{case}/verdicts.json"
    ))
}

#[test]
fn imported_predictions_are_judged_by_rule_without_a_call() {
    let env = judged();
    assert_snapshot!(env.ok("relo run care"), @r"
    ## Scores of care

    | Model    | Setting | Rank | Could rank |                 Score | As published | Of reviewed | Missing | Failed |
    | -------- | ------- | ---: | ---------: | --------------------: | -----------: | ----------: | ------: | -----: |
    | org_keen | bm25_k5 |    1 |     1 to 2 | 0.716 [0.462, 0.884]† |        0.358 |       0.716 |       0 |      0 |
    | idle     | none    |    2 |     1 to 2 | 0.080 [0.000, 0.241]† |        0.040 |       0.120 |       1 |      0 |

    The score is that of the judge rule. SWE-CARE's reward model was never released, and is left out of the mean. As published, the average is half the rule's score plus a quarter of the rubric's, with 0 for the reward model and for a judge that is absent. Means are over 3 cases, with 95% intervals from resampling whole PRs. A missing case has no review and scores 0; Of reviewed leaves those out. A failed case lacks a judge's answer, and the other reviewed cases stand for it. A condition could hold any rank that its paired gaps to all others allow, corrected for the comparisons of all pairs. † Rough: it rests on fewer than 30 PRs.

    - org_keen__bm25_k5 against idle__none: cannot tell. The score is 0.716 against 0.080, +0.636 (rough 95% interval +0.244 to +1.000; p 0.25; 3 PRs). This sample is too small to detect any difference reliably. It made 1.0 comments a case against 0.5. The interval excludes zero, but it is approximate, and the conclusion goes by the test.

    ## Recall within the first comments

    | Project | Condition         |   Within 1 |           All comments | Comments a case |
    | ------- | ----------------- | ---------: | ---------------------: | --------------: |
    | care    | idle__none        | 0/2   0.0% |   0/2   0.0% (0 to 66) |             0.5 |
    | care    | org_keen__bm25_k5 | 3/4  75.0% | 3/4  75.0% (30 to 100) |             1.3 |

    Conclusions go by all comments, since the config sets no `budget`. This table counts every reference comment, under the first judge.

    ## Notes

    - care: adopted from elsewhere: review/idle__none, review/org_keen__bm25_k5
    [stderr]
    0 answers used, 0 of them new; 0 files changed
    [exit 0]
    ");
    assert!(env.files("data/envelopes").is_empty());
    env.ok("relo verify --update");
    env.ok("relo verify");
    assert_snapshot!(env.read("EXPECTED-OUTPUT.md").split("```").nth(1).unwrap(), @r"
    text
    care cases 3 reference_comments 4 failures 0
    care idle__none caught_within 0 of 2
    care org_keen__bm25_k5 caught_within 3 of 4
    care org_keen__bm25_k5 judge rule tp 3 fp 1 fn 1 not_run 0 failed_cases 0
    care idle__none judge rule tp 0 fp 1 fn 2 not_run 1 failed_cases 0
    care org_keen__bm25_k5 score 0.716407 by rule 0.716407 missing 0 failed_cases 0
    care idle__none score 0.080226 by rule 0.080226 missing 1 failed_cases 0
    care idle__none_vs_org_keen__bm25_k5 conclusion cannot_tell f_score by rule
    care idle__none_vs_org_keen__bm25_k5 conclusion cannot_tell score
    care digest none
    care cases_sha256 0c348bb1b0f9bbf3fe9e70d406df26bb2fc1b31619ec05d7f277d2320639211f
    ");
    env.edit_json(
        &format!("data/care/7_judgments/{KEEN}+rule/{TAX}/verdicts.json"),
        |file| file["rule"]["score"] = json!(1.0),
    );
    env.run("relo verify").exits(1).says("\"score\": 1.0");
}

#[test]
fn results_go_by_setting_by_evaluator_and_by_label() {
    let printed = judged().ok("relo results care").stdout;
    let own = &printed[printed.find("## Scores of care by model").unwrap()
        ..printed.find("## Leaderboard").unwrap()];
    assert_snapshot!(own, @r"
    ## Scores of care by model and setting

    | Model    |                  none |               bm25_k5 |    Best |
    | -------- | --------------------: | --------------------: | ------: |
    | org_keen |                     – | 0.716 [0.462, 0.884]† | bm25_k5 |
    | idle     | 0.080 [0.000, 0.241]† |                     – |    none |

    With 95% intervals. † Rough: it rests on fewer than 30 PRs.

    ## Scores of care by evaluator

    | Model    | Setting |                  rule | rule: f1 | rule: location | rule: description |
    | -------- | ------- | --------------------: | -------: | -------------: | ----------------: |
    | org_keen | bm25_k5 | 0.716 [0.462, 0.884]† |    0.833 |          0.858 |             0.458 |
    | idle     | none    | 0.080 [0.000, 0.241]† |    0.000 |          0.238 |             0.002 |

    Each judge's score, with its 95% interval, is the mean of the parts that follow it. † Rough: it rests on fewer than 30 PRs.

    ## Scores of care by domain

    | Domain                | Cases |     org_keen__bm25_k5 |            idle__none |
    | --------------------- | ----: | --------------------: | --------------------: |
    | Bug Fixes             |     2 | 0.633 [0.462, 0.804]† | 0.000 [0.000, 0.000]† |
    | New Feature Additions |     1 |                 0.884 |                 0.241 |

    With 95% intervals. † Rough: it rests on fewer than 30 PRs.

    ## Scores of care by difficulty

    | Difficulty | Cases | org_keen__bm25_k5 | idle__none |
    | ---------- | ----: | ----------------: | ---------: |
    | low        |     1 |             0.804 |      0.000 |
    | high       |     1 |             0.462 |      0.000 |

    With 95% intervals.

    ## Scores of care by effort

    | Effort | Cases | org_keen__bm25_k5 | idle__none |
    | ------ | ----: | ----------------: | ---------: |
    | 1      |     1 |             0.804 |      0.000 |
    | 3      |     1 |             0.462 |      0.000 |

    With 95% intervals.

    ## Missing cases of care

    | Case                 | Missing in |
    | -------------------- | ---------- |
    | demo__shop-2@2222222 | idle__none |

    Each scores 0.
    ");
}

#[test]
fn a_missing_instance_scores_0_and_the_published_average_stays_available() {
    let env = judged();
    let card = &env.ok("relo results --json").json()["projects"]["care"]["scorecard"];
    let idle = &card["rows"][1];
    let score = |case| {
        verdicts(&env, "idle__none+rule", case)["rule"]["score"]
            .as_f64()
            .unwrap()
    };
    let sum = score(TAX) + score(CART);
    assert!(sum > 0.1);
    for (figure, expected) in [
        ("score", sum / 3.0),
        ("of_reviewed", sum / 2.0),
        ("as_published", sum / 3.0 / 2.0),
    ] {
        assert!(
            (idle[figure]["value"].as_f64().unwrap() - expected).abs() < 1e-9,
            "{figure}: {idle}"
        );
    }
    assert_eq!(idle["missing_cases"], json!([MONEY]));
    env.ok("relo results --as-published")
        .says("SWE-CARE's average as published")
        .says(&format!("{:.3} [", sum / 6.0));
    env.ok("relo report --paper paper")
        .says(&format!("{KEEN} ranks first in care, with a score of"));
    let page = env.read("report.html");
    assert!(page.contains("reward model was never released, and is left out of the mean"));
    assert!(page.contains("Scores of care by difficulty"));
    assert!(page.contains("Missing cases of care"));
    assert!(
        env.read("paper/settings-care.csv")
            .contains("\norg_keen,,,,,0.716")
    );
    assert!(
        env.read("paper/scores-care.csv")
            .contains("org_keen,bm25_k5,1,")
    );
}

#[test]
fn the_strict_rule_finds_the_line_of_an_outdated_thread() {
    let env = judged();
    env.edit(
        "reviewlore.yaml",
        "method: rule}",
        "method: rule}\n      - {name: strict, method: strict_rule}",
    );
    env.ok("relo run care");
    let location = |judge| {
        verdicts(&env, &format!("{KEEN}+{judge}"), MONEY)["rule"]["matches"][0]["location_similarity"].clone()
    };
    assert_eq!(location("rule"), json!(0.85));
    assert_eq!(location("strict"), json!(1.0));
    env.ok("relo results")
        .says("The score is that of the judge rule.")
        .says("strict: f1");
    env.ok("relo results --judge strict")
        .says("The score is that of the judge strict.");
    env.edit(
        "reviewlore.yaml",
        "method: strict_rule",
        "method: strict_rule, model: o3",
    );
    env.run("relo run").exits(2).says("a rule asks no model");
}

#[test]
fn a_history_can_be_judged_by_rule_too() {
    let env = Env::tiny();
    let comment = json!({"file_path": "f5.txt", "line_number": 1, "comment": "Line 5 is flawed."});
    let review = json!({"inline_comments": [comment], "general_comments": []}).to_string();
    env.record_with("relo run --backend live", |asked| {
        asked.is("review", 5).then(|| review.clone())
    })
    .exits(0);
    let envelopes = env.files("data/envelopes");
    env.configure("judges: [{name: judge}, {name: rule, method: rule}]");
    env.ok("relo run")
        .says("## Recall")
        .says("## Scores of demo");
    env.assert_files("data/envelopes", &envelopes);
    let rows = &env.json("data/demo/9_evaluation/metrics.json")["scorecard"]["rows"];
    // The right place in one of the two cases, and a comment without a place in the other.
    assert_eq!(
        ["location", "f1"].map(|part| &rows[0]["evaluators"]["rule"][part]["value"]),
        [&json!(0.5); 2]
    );
}

#[test]
fn a_score_of_references_that_have_since_moved_is_an_error() {
    let env = judged();
    env.edit(
        "run/code_review_task_instances.jsonl",
        "\"line\": 4",
        "\"line\": null",
    );
    env.ok(&format!("{IMPORT} --force"));
    env.run("relo results")
        .exits(2)
        .says("stale: it judged against other reference comments");
}

#[test]
fn a_label_is_one_group_however_it_is_spelt() {
    let clean = super::judged();
    let env = super::run_folder();
    let mut instances = super::records(super::INSTANCES);
    instances[1]["language"] = " PYTHON".into();
    env.write(
        "run/code_review_task_instances.jsonl",
        super::lines(&instances),
    );
    env.ok(super::IMPORT);
    env.ok("relo run care");
    let by_language = |env: &Env| env.ok("relo results --by language").stdout;
    assert_eq!(by_language(&env), by_language(&clean));
}
