//! Triage of unmatched comments, its validation, and the promotion of a find.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::env::Env;
use crate::script::Asked;
use crate::tiny::HELD_OUT;

const RUN: &str = "relo run --backend live";
const CRASH: &str = "An empty file crashes the reader.";
/// Each review has these comments. The judge matches the first, and triage gives the others their kinds.
const COMMENTS: [(&str, &str); 5] = [
    ("A line is flawed.", ""),
    (CRASH, "real"),
    ("The name could be longer.", "minor"),
    ("The loop never ends.", "wrong"),
    ("This loop has no end.", "repeat"),
];

fn review(texts: impl Iterator<Item = String>) -> String {
    let comments: Vec<Value> = texts.map(|text| json!({"comment": text})).collect();
    json!({"general_comments": comments}).to_string()
}

fn triage(asked: &Asked, kind_of: impl Fn(usize) -> &'static str) -> String {
    let mut entries = Vec::new();
    for tag in asked.user.split("<comment index=\"").skip(1) {
        let index: usize = tag.split('"').next().unwrap().parse().unwrap();
        entries.push(json!({"index": index, "kind": kind_of(index), "repeats": 3, "reasoning": "I read the file."}));
    }
    json!({"triage": entries}).to_string()
}

fn answer(asked: &Asked) -> Option<String> {
    match asked.role.as_str() {
        "review" => Some(review(COMMENTS.iter().map(|(text, _)| text.to_string()))),
        "triage" => Some(triage(asked, |index| COMMENTS[index].1)),
        _ => None,
    }
}

fn configured(n_prs: u64, triage: &str) -> Env {
    let env = Env::tiny_with(n_prs);
    env.edit("reviewlore.yaml", ", tuned_2, tuned_all", "");
    env.configure(&format!("recipe: 2\ntriage: {triage}"));
    env
}

fn triaged() -> Env {
    Env::built_once(|| {
        let env = configured(6, "true");
        env.record_with(RUN, answer).exits(0);
        env
    })
}

fn scores(env: &Env) -> Value {
    env.run("relo results --json").json()["projects"]["demo"]["triage"]["generic"].clone()
}

fn triaged_cases(env: &Env) -> Vec<String> {
    let mut paths: Vec<String> = env.files("data/demo/7_triage").into_keys().collect();
    paths.retain(|path| path.ends_with("triage.json"));
    paths
}

fn press(env: &Env, keys: &str) -> String {
    let mut command = env.command("relo validate rate --triage");
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(keys.as_bytes())
        .unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn results_give_useful_and_wrong_comments_a_case_and_replay() {
    let env = triaged();
    let results = env.ok("relo results").stdout;
    let table = results
        .split("## ")
        .find(|section| section.starts_with("What the unmatched"));
    insta::assert_snapshot!(table.unwrap(), @r"
    What the unmatched comments are

    | Project | Condition | Cases | Matched | Real | Minor | Wrong | Repeat |    Useful a case |     Wrong a case |
    | ------- | --------- | ----: | ------: | ---: | ----: | ----: | -----: | ---------------: | ---------------: |
    | demo    | generic   |     2 |       2 |    2 |     2 |     2 |      2 | 2.0 (0.8 to 5.1) | 1.0 (0.3 to 3.6) |

    A model sorted the unmatched comments of a seeded sample of cases, so these figures are model-labelled. A person may see them quite differently: `relo validate rate --triage` checks that. Useful comments are the real problems, and the best match of each reference comment that was caught.
    ");
    env.ok("relo verify --update");
    env.ok("relo verify --strict");
    env.ok("relo report");
    assert!(
        env.read("report.html")
            .contains("What the unmatched comments are")
    );

    let in_a_case = r#""triage":{"kind":"real problem","reasoning":"I read the file."}"#;
    assert!(env.read("report.html").contains(in_a_case));

    let before = env.files("data");
    env.remove_derived("demo");
    env.ok("relo run");
    env.ok("relo envelopes gc --yes");
    env.assert_files("data", &before);
}

#[test]
fn it_sees_the_checkout_and_neither_the_condition_nor_the_references() {
    let env = configured(6, "true");
    env.edit(
        "reviewlore.yaml",
        "[generic]",
        "[{name: telltale, rules: none, trials: 2}]",
    );
    let mut requests = 0;
    let run = env.record_with(RUN, |asked| {
        if asked.role == "triage" {
            requests += 1;
            let whole = asked.file.to_string();
            assert!(
                !whole.contains("telltale") && !whole.contains(HELD_OUT),
                "{whole}"
            );
            assert!(asked.file["request"]["tree"].is_string());
            assert!(asked.user.contains("<other_comment index=\"0\""));
        }
        answer(asked)
    });
    run.exits(0);
    // There are two cases, and only the first trial is triaged.
    assert_eq!(requests, 2);
    assert!(!env.path("data/demo/7_triage/telltale@2").exists());
}

#[test]
fn a_larger_sample_pays_only_for_the_further_cases() {
    let env = configured(12, "{cases: 2}");
    env.record_with(RUN, answer).exits(0);
    let small = triaged_cases(&env);
    assert_eq!(small.len(), 2);

    env.edit("reviewlore.yaml", "cases: 2", "cases: 3");
    env.run("relo results").exits(4).says("triage demo/generic");
    let mut asked_again = Vec::new();
    let run = env.record_with(RUN, |asked| {
        asked_again.push(asked.role.clone());
        answer(asked)
    });
    run.exits(0);
    assert_eq!(asked_again, ["triage"]);
    assert!(small.iter().all(|case| triaged_cases(&env).contains(case)));
    assert_eq!(scores(&env)["cases"], 3);
}

#[test]
fn a_sample_of_a_very_long_review_stands_for_all_of_it() {
    let env = configured(6, "true");
    let run = env.record_with(RUN, |asked| match asked.role.as_str() {
        "review" => Some(review((0..100).map(|number| format!("Point {number}.")))),
        "triage" => Some(triage(asked, |_| "wrong")),
        _ => None,
    });
    run.exits(0)
        .says("Of a very long review it sorted a sample");
    let scores = scores(&env);
    assert_eq!(scores["unmatched"], 200);
    assert_eq!(scores["wrong"], 80);
    assert_eq!(scores["wrong_per_case"]["value"], 100.0);
}

#[test]
fn a_failed_triage_is_left_out_and_changes_no_recall() {
    let env = configured(6, "true");
    let run = env.record_with(RUN, |asked| {
        if asked.is("triage", 6) {
            Some("I cannot say.".to_owned())
        } else {
            answer(asked)
        }
    });
    run.exits(4).says("triage demo/generic/pr_6").says("2/2");
    assert_eq!(scores(&env)["cases"], 1);
    assert_eq!(scores(&env)["wrong_per_case"]["value"], 1.0);
}

#[test]
fn an_edited_or_dropped_triage_does_not_pass_unnoticed() {
    let env = triaged();
    env.ok("relo verify --update");
    let path = triaged_cases(&env).remove(0);
    env.edit(&path, "\"wrong\"", "\"real\"");
    env.run("relo verify").exits(1).says("triage.json");

    env.edit("reviewlore.yaml", "triage: true", "triage: false");
    env.ok("relo run");
    assert!(triaged_cases(&env).is_empty());
    env.ok("relo verify --update");
    env.run("relo verify --strict")
        .exits(1)
        .says("no result uses 2 recorded answers");
}

#[test]
fn a_misspelt_setting_is_named() {
    for (setting, problem) in [
        ("{case: 3}", "case"),
        ("{cases: 0}", "a whole number above 0"),
        ("30", "true, false, or a sample"),
    ] {
        configured(6, setting)
            .run("relo run")
            .exits(2)
            .says(problem);
    }
}

#[test]
fn a_rater_labels_blind_and_can_stop_and_correct() {
    let env = triaged();
    env.run("relo validate compare --triage")
        .exits(2)
        .says("no triaged comment has a label");
    let screens = press(&env, "rbwmq");
    assert!(
        screens.contains("Your label so far: real problem."),
        "{screens}"
    );
    assert!(
        screens.contains("Labelled: 2 of 8 triaged comments."),
        "{screens}"
    );
    assert!(!screens.contains("generic") && !screens.contains("I read the file."));
    let labels = env.json("data/demo/triage_labels.json");
    assert_eq!(
        [&labels["labels"][0]["label"], &labels["labels"][1]["label"]],
        ["wrong", "minor"]
    );

    assert!(press(&env, "a").contains("==== 3 of 8"));
    env.ok("relo validate status --triage").says("3 of 8");
    env.ok("relo verify --update")
        .says("triage_labels.json are taken as given");
}

#[test]
fn labels_from_elsewhere_give_the_agreement() {
    let env = triaged();
    let mut labels = Vec::new();
    for find in env.ok("relo validate promote demo --json").json()["finds"]
        .as_array()
        .unwrap()
    {
        for (number, label) in [(1, "Valid"), (2, "wrong"), (3, "wrong"), (4, "wrong")] {
            let text = format!("{}\r\n", COMMENTS[number].0);
            labels.push(json!({"case": find["case"], "comment": text, "label": label}));
        }
    }
    labels.push(json!({"case": "pr_1", "comment": "Nobody said this.", "label": "real"}));
    env.write(
        "data/demo/triage_labels.json",
        json!({"format": 1, "labels": labels}).to_string(),
    );
    insta::assert_snapshot!(env.ok("relo validate compare --triage"), @r"
    ## Triage against the rater's labels

    | Label | Real | Minor | Wrong | Repeat |
    | ----- | ---: | ----: | ----: | -----: |
    | valid |    2 |     0 |     0 |      0 |
    | wrong |    0 |     2 |     2 |      2 |

    - On whether a comment holds or is wrong, they agree on 6 of 8: 75.0% (41 to 93). Kappa is 0.50 (-0.18 to 0.86).
    - Triage calls wrong 4 of the 6 that the rater does, and 0 of the 2 that hold.

    Labelled: 8 of 8 triaged comments. A repeat counts as the comment that it repeats. The 95% intervals resample 2 PRs.
    [stderr]
    warning: demo: not counted: 1 label of comments that are not triaged now
    [exit 0]
    ");

    env.edit_json("data/demo/triage_labels.json", |file| {
        let mut twin = file["labels"][0].clone();
        twin["label"] = json!("wrong");
        file["labels"].as_array_mut().unwrap().push(twin);
    });
    env.run("relo validate compare --triage")
        .exits(2)
        .says("labelled both `valid` and `wrong`");
}

#[test]
fn a_promoted_find_is_judged_and_stands_beside_every_conclusion() {
    let env = Env::tiny();
    env.configure("recipe: 2\ntriage: true");
    env.record_with(RUN, answer).exits(0);
    let listed = env
        .ok("relo validate promote demo")
        .says(CRASH)
        .says("6 finds")
        .stdout;
    // The three conditions wrote the same four comments on each of two cases.
    env.ok("relo validate status --triage").says("0 of 8");
    assert!(!listed.contains("The loop never ends."));
    let name = listed.split(',').next().unwrap();
    env.run("relo validate promote demo generic/pr_9/1")
        .exits(2)
        .says("is no triaged comment");
    env.ok(&format!("relo validate promote demo {name} --dry-run"));
    assert!(!env.path("data/demo/promoted.json").exists());

    env.ok(&format!("relo validate promote demo {name} {name}"))
        .says("Promoted 1 comment.");
    env.run("relo results").exits(2).says("stale");
    let mut roles = Vec::new();
    let run = env.record_with(RUN, |asked| {
        roles.push(asked.role.clone());
        assert!(
            asked
                .user
                .contains(&format!("{CRASH}\n</reference_comment>"))
        );
        answer(asked)
    });
    run.exits(0)
        .says("3/3")
        .says("It counts 1 reference comment promoted from a review");
    // The three conditions wrote the same review, so they share one call.
    assert_eq!(roles, ["judge"]);
    env.ok("relo results").says("a condition, and promoted");
    env.ok("relo verify --update")
        .says("1 reference comment promoted from a condition's review");
    env.ok("relo diff generic tuned_all")
        .says("promoted from a review");

    env.edit("data/demo/promoted.json", "pr_5", "pr_9");
    env.run("relo run")
        .exits(2)
        .says("is no case of the project");
}

#[test]
fn saying_a_matched_point_again_is_not_useful() {
    let env = configured(6, "true");
    let verdict = json!({"human_comment_index": 0, "human_summary": "s", "reasoning": "r", "verdict": "match",
        "matched_ai_comment_index": 0, "matched_ai_comment_indices": [0, 1, 2]});
    let run = env.record_with(RUN, |asked| match asked.role.as_str() {
        "review" => Some(review((0..3).map(|number| format!("Flawed, {number}.")))),
        "judge" => Some(json!({"verdicts": [verdict]}).to_string()),
        _ => None,
    });
    run.exits(0);
    assert_eq!(scores(&env)["matched"], 6);
    assert_eq!(scores(&env)["useful_per_case"]["value"], 1.0);
}
