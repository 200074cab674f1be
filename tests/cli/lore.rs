//! The control, and `lore`: its rules, its precedents, what they may not hold, and the count of their use.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::env::Env;
use crate::script::Asked;
use crate::tiny::{HELD_OUT, LATER, collected};

const RUN: &str = "relo run --backend live";
const LEARNED: &str = "data/demo/5_optimization";
const RULES: &str = "data/demo/5_optimization/snapshots/lore.json";
const AFTER_CUTOFF: &str = "AFTER-CUTOFF-MARKER";

fn tiny(conditions: &str) -> Env {
    let env = Env::tiny();
    env.edit("reviewlore.yaml", "generic, tuned_2, tuned_all", conditions);
    env.configure("recipe: 2");
    env
}

/// Records a run, and returns each call's role and prompts.
fn record(env: &Env, answer: impl Fn(&Asked) -> Option<Value>) -> Vec<(String, String)> {
    let mut calls = Vec::new();
    env.record_with(RUN, |asked| {
        let prompts = format!("{}\n{}", asked.system, asked.user);
        calls.push((asked.role.clone(), prompts));
        answer(asked).map(|answer| answer.to_string())
    })
    .exits(0);
    calls
}

fn roles_given(calls: &[(String, String)], text: &str) -> Vec<String> {
    let given = calls.iter().filter(|(_, prompts)| prompts.contains(text));
    let mut roles: Vec<String> = given.map(|(role, _)| role.clone()).collect();
    roles.sort();
    roles.dedup();
    roles
}

fn comment(body: &str, month: u32, like: &Value) -> Value {
    let mut comment = like.clone();
    comment["body"] = json!(body);
    comment["created_at"] = json!(format!("2026-{month:02}-11T12:00:00Z"));
    comment
}

#[test]
fn nothing_written_after_the_cutoff_or_held_out_reaches_a_rule_a_precedent_or_a_reviewer() {
    let env = tiny("thorough, lore, {name: rules_alone, rules: lore}");
    // Tuning ends in April. In May, PR 2 gets a reply and a new thread, which an older thread is said to repeat.
    env.edit_json(&collected(2), |pr| {
        let like = pr["review_threads"][0]["comments"][0].clone();
        let late = comment(
            &format!("This line is flawed too. {AFTER_CUTOFF}"),
            5,
            &like,
        );
        let threads = pr["review_threads"].as_array_mut().unwrap();
        threads[0]["comments"]
            .as_array_mut()
            .unwrap()
            .push(late.clone());
        threads.push(json!({"comments": [late]}));
        threads.push(json!({"comments": [comment("The same as below.", 2, &like)]}));
    });
    let calls = record(&env, |asked| {
        if asked.is("filter", 2) {
            let entry = |index, repeats: Value| json!({"index": index, "actionable": true, "repeats": repeats});
            let entries = [
                entry(0, json!(null)),
                entry(1, json!(null)),
                entry(2, json!(1)),
            ];
            return Some(json!({"classifications": entries}));
        }
        // This model copies all that it is shown into a rule.
        let rule = json!({"text": asked.user, "dimension": "Code Defect", "comments": asked.ids("comment")});
        (asked.role == "consolidate").then(|| json!({"rules": [rule]}))
    });
    assert_eq!(roles_given(&calls, AFTER_CUTOFF), ["filter", "label"]);
    assert_eq!(roles_given(&calls, HELD_OUT), ["filter", "judge", "label"]);
    assert_eq!(roles_given(&calls, LATER), [""; 0]);
    let files = env.files(LEARNED).into_values();
    let learned: String = files
        .map(|bytes| String::from_utf8(bytes).unwrap())
        .collect();
    for marker in [AFTER_CUTOFF, HELD_OUT, LATER] {
        assert!(!learned.contains(marker), "{marker}");
    }

    // The search would have found them: it finds a tuning comment, both as a precedent and in a rule.
    assert!(env.read(RULES).contains("Line 2 is flawed"));
    assert_eq!(roles_given(&calls, "<precedent id=\"P2.1\""), ["review"]);
    assert_eq!(
        roles_given(&calls, "Line 2 is flawed"),
        ["categorize", "consolidate", "filter", "label", "review"]
    );
}

#[test]
fn the_control_knows_nothing_of_the_project_and_lore_takes_no_call_for_each_pr() {
    let control = record(&tiny("thorough"), |_| None);
    assert_eq!(roles_given(&control, "Be thorough."), ["review"]);
    assert_eq!(
        roles_given(&control, "Line 4 is flawed"),
        ["filter", "label"]
    );

    let env = tiny("lore");
    let plan = env.ok(&format!("{RUN} --dry-run --json")).json();
    let stages = plan["stages"].as_array().unwrap();
    let calls = record(&env, |_| None);
    for (stage, role, expected) in [
        ("extract", "extract", 0),
        ("consolidate/lore", "consolidate", 1),
        ("review/lore", "review", 2),
    ] {
        let planned = stages.iter().find(|planned| planned["stage"] == stage);
        let planned = planned.map_or(0, |planned| planned["later_calls"].as_u64().unwrap());
        assert_eq!(planned, expected, "{stage}");
        let made = calls.iter().filter(|(made, _)| made == role);
        assert_eq!(made.count() as u64, expected, "{role}");
    }
    env.ok("relo verify --update --strict");
    env.ok("relo envelopes gc").says("0 envelopes to delete");

    // Without the condition, nothing that was learned for it stays.
    env.edit("reviewlore.yaml", "[lore]", "[thorough]");
    env.record(RUN).exits(0);
    assert_eq!(Vec::from_iter(env.files(LEARNED).keys()), [""; 0]);
}

/// One rule rests on PRs 1 to 3, and one for the tests on PR 4. The reviewer's first comment catches the flaw of PR 5.
fn two_rules(asked: &Asked) -> Option<Value> {
    let rule = |text, paths: &[&str], comments: &[&str]| json!({"text": text, "dimension": "Code Style", "paths": paths, "comments": comments});
    if asked.role == "consolidate" {
        let mend = rule("Mend lines.", &[], &["P1.1", "P2.1", "P3.1"]);
        return Some(json!({"rules": [mend, rule("Name tests.", &["tests/**"], &["P4.1"])]}));
    }
    let first = if asked.is("review", 5) {
        "A line is flawed."
    } else {
        "Hm."
    };
    let comments = json!([
        {"comment": first, "based_on": ["R1", "P4.1", "R77", "P5.1"]},
        {"comment": "Rename it.", "based_on": ["R2"]},
        {"comment": "Why?", "based_on": null},
    ]);
    asked
        .is_lore_review()
        .then(|| json!({"comments": comments}))
}

#[test]
fn a_comment_names_what_it_is_based_on_unseen_by_the_judge_and_results_count_that() {
    let env = tiny("thorough, lore");
    let calls = record(&env, two_rules);
    assert_eq!(roles_given(&calls, "R1"), ["review"]);
    let review = env.json(&env.case_file("6_reviews", "lore", 5, "review.json"));
    assert_eq!(
        review["general_comments"][0]["based_on"],
        json!(["R1", "P4.1"])
    );

    let table = || {
        let results = env.ok("relo results").stdout;
        let (_, section) = results.split_once("## The use of each rule\n\n").unwrap();
        section.split("\n\n").next().unwrap().to_owned()
    };
    assert_snapshot!(table(), @r"
    | Project | Condition | Id  | Rule                              | From PRs | Comments | Matched |
    | ------- | --------- | --- | --------------------------------- | -------: | -------: | ------: |
    | demo    | lore      | R1  | Mend lines.                       |        3 |        2 |       1 |
    | demo    | lore      | R2  | Name tests. (Only in `tests/**`.) |        1 |        2 |       0 |
    | demo    | lore      |     | (any precedent)                   |        - |        2 |       1 |
    | demo    | lore      |     | (no rule and no precedent)        |        - |        2 |       0 |
    ");
    env.ok("relo report");
    assert!(
        env.read("report.html")
            .contains("<b>R2</b> <span>Name tests.</span> (Only in tests")
    );

    env.configure("budget: 1");
    env.ok("relo run");
    assert_snapshot!(table(), @r"
    | Project | Condition | Id  | Rule                              | From PRs | Comments | Matched |
    | ------- | --------- | --- | --------------------------------- | -------: | -------: | ------: |
    | demo    | lore      | R1  | Mend lines.                       |        3 |        2 |       1 |
    | demo    | lore      | R2  | Name tests. (Only in `tests/**`.) |        1 |        0 |       0 |
    | demo    | lore      |     | (any precedent)                   |        - |        2 |       1 |
    | demo    | lore      |     | (no rule and no precedent)        |        - |        0 |       0 |
    ");
}

#[test]
fn the_rules_keep_to_their_size_and_are_exported_with_their_paths() {
    let env = tiny("thorough, lore");
    record(&env, two_rules);
    // The condition has precedents too, so its gain is not that of the rules alone.
    env.ok("relo export rules REVIEW.md --snapshot lore")
        .says("demo/lore has 2 rules. Their effect has not been measured.");
    assert!(
        env.read("REVIEW.md")
            .contains("Name tests. (Only in `tests/**`.)")
    );

    env.edit("reviewlore.yaml", "batch_size: 3", "max_rule_bytes: 40");
    let calls = record(&env, two_rules);
    assert_eq!(roles_given(&calls, "Mend lines."), ["categorize", "review"]);
    assert_eq!(roles_given(&calls, "Name tests."), [""; 0]);
    assert_eq!(
        env.json(RULES)["Code Style"],
        json!([{"text": "Mend lines.", "source_prs": [1, 2, 3], "id": "R1", "precedents": ["P1.1", "P2.1", "P3.1"]}])
    );
}

#[test]
fn a_precedent_from_a_pr_that_is_now_excluded_is_never_shown() {
    let env = tiny("lore");
    // No rule rests on PR 4, so only the precedents hold it.
    record(&env, |asked| {
        let rule = json!({"text": "Mend.", "dimension": "Code Style", "comments": ["P1.1"]});
        (asked.role == "consolidate").then(|| json!({"rules": [rule]}))
    });
    env.edit(
        "reviewlore.yaml",
        "subject_repo: repo",
        "subject_repo: repo, exclude: {4: secret}",
    );
    env.run("relo review --backend live")
        .exits(2)
        .says("learned from PR 4, which is excluded");
    let calls = record(&env, |_| None);
    assert_eq!(roles_given(&calls, "P3.1"), ["consolidate", "review"]);
    assert_eq!(roles_given(&calls, "P4.1"), [""; 0]);
}

#[test]
fn rules_that_could_not_be_learned_give_failed_cases_and_no_score() {
    let env = tiny("thorough, lore");
    let run = env.record_with(&format!("{RUN} --json"), |asked| {
        (asked.role == "consolidate").then(|| "I cannot.".to_owned())
    });
    let recall = run.exits(4).json()["results"]["pooled"]["judge_recall"].clone();
    assert_eq!(recall, json!({"thorough": 0.5, "lore": null}));
    assert!(!env.path(RULES).exists());
}

#[test]
fn the_names_are_built_in_only_for_a_model_s_list_of_comments_and_only_from_recipe_2_on() {
    tiny("{name: thorough, output: markdown}")
        .run("relo status")
        .exits(2)
        .says("conditions: thorough: that is the name of a built-in reviewer");

    let env = tiny("thorough, lore");
    env.edit("reviewlore.yaml", "recipe: 2", "recipe: 1");
    for name in ["thorough", "lore"] {
        let rules = format!("- **Code Style**\n  - A supplied rule of {name}.\n");
        env.write(&format!("{LEARNED}/snapshots/{name}.md"), rules);
    }
    let calls = record(&env, |_| None);
    assert_eq!(roles_given(&calls, "A supplied rule of lore."), ["review"]);
    assert_eq!(
        roles_given(&calls, "A supplied rule of thorough."),
        ["review"]
    );
    assert_eq!(roles_given(&calls, "Be thorough."), [""; 0]);
}

#[test]
fn a_trial_tries_each_condition_and_nothing_that_the_run_would_not_ask() {
    let env = tiny("thorough, lore, {name: ours, prompt: ours.md, trials: 2}");
    env.write("ours.md", "Be brief.");
    let mut roles = Vec::new();
    let trial = env.record_with(&format!("{RUN} --trial"), |asked| {
        roles.push(asked.role.clone());
        None
    });
    trial.exits(0);
    assert_eq!(roles.iter().filter(|role| *role == "review").count(), 3);
    assert!(!roles.contains(&"extract".to_owned()));
    env.ok("relo verify --trial");

    env.write("ours.md", "Be briefer.");
    env.run("relo verify --trial")
        .exits(3)
        .says("in the system prompt (ours.md)");
}

#[test]
fn a_condition_can_name_its_baseline_and_a_paper_its_conclusion() {
    let env = tiny("generic, thorough, {name: ours, prompt: ours.md, baseline: thorough}");
    env.write("ours.md", "Be brief.");
    env.configure("primary: ours");
    record(&env, |_| None);
    let results = env.ok("relo results --json").json();
    assert_eq!(
        results["pooled"]["comparisons"]["thorough_vs_ours"]["is_primary"],
        true
    );

    env.configure("expect: {(pooled): {ours: {name: Main, recall: 1/2, conclusion: cannot_tell}}}");
    env.ok("relo verify --update")
        .says("\"Main\": (pooled)/ours against thorough has the conclusion \"cannot tell\"");
    env.edit(
        "reviewlore.yaml",
        "1/2, conclusion: cannot_tell",
        "2/2, conclusion: better",
    );
    env.run("relo verify")
        .exits(1)
        .says("recall must be exactly 2/2, but it is 1/2")
        .says("the conclusion must be \"better\", but it is \"cannot tell\"");

    env.edit("reviewlore.yaml", "baseline: thorough", "baseline: ours");
    env.run("relo status")
        .exits(2)
        .says("conditions: ours: unknown baseline `ours`");
}
