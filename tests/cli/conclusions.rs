//! One conclusion, with all that decides it, in every command that gives one.

use serde_json::{Value, json};

use crate::env::Env;
use crate::script::Asked;

const METRICS: &str = "data/demo/9_evaluation/metrics.json";

/// Twelve PRs, of which 3 to 12 are held out. `more` goes after the project `demo`.
fn history(recipe: u32, conditions: &str, more: &str) -> Env {
    let env = Env::tiny_with(12);
    let config = format!(
        "recipe: {recipe}\nagent: relay\nconditions: [{conditions}]\nsplit: {{tuning_ratio: 0.17}}\nprojects:\n  \
         demo: {{platform: gitlab, repo: example/demo, subject_repo: repo}}\n{more}"
    );
    env.write("reviewlore.yaml", config);
    env
}

/// The number of the PR that a review is asked for.
fn reviewed_pr(asked: &Asked) -> Option<u64> {
    (1..=12).rev().find(|pr| asked.is("review", *pr))
}

fn has_rules(asked: &Asked) -> bool {
    asked.system.contains("Mend")
}

fn review(finds: bool, n_comments: usize) -> String {
    let first = if finds {
        "A line is flawed."
    } else {
        "Add a test."
    };
    let mut comments = vec![json!({"comment": first})];
    comments.extend((1..n_comments).map(|index| json!({"comment": format!("Nit {index}.")})));
    json!({"inline_comments": [], "general_comments": comments}).to_string()
}

/// The sentence on `tuned_all`, which must be the same in every command.
#[track_caller]
fn the_one_sentence(env: &Env) -> String {
    let results = env.run("relo results").stdout;
    let line = results
        .lines()
        .find(|line| line.starts_with("- tuned_all against"));
    let sentence = &line.unwrap_or_else(|| panic!("{results}"))[2..];
    for command in [
        "relo run",
        "relo verify",
        "relo export rules - --snapshot tuned_all",
    ] {
        env.run(command).says(sentence);
    }
    let (headline, _) = sentence.split_once(". ").unwrap();
    let (_, word) = headline.split_once(": ").unwrap();
    env.run("relo diff generic tuned_all").says(sentence);
    env.run("relo report --paper paper");
    assert!(env.read("paper/conclusions.md").contains(sentence));
    let page = env
        .read("report.html")
        .replace("</b>", "")
        .replace("&#x27;", "'");
    assert!(page.contains(sentence));
    if word != "cannot tell" {
        assert!(page.contains(&format!("<strong>{headline}.")));
    }
    sentence.to_owned()
}

fn basis(env: &Env) -> Value {
    let results = env.run("relo results --json").json();
    let basis = &results["pooled"]["comparisons"]["generic_vs_tuned_all"]["basis"];
    let diff = env.run("relo diff generic tuned_all --json").json();
    assert_eq!(diff["comparisons"][0]["basis"], *basis);
    let exported = env
        .run("relo export rules - --snapshot tuned_all --json")
        .json();
    assert_eq!(exported["effect"]["basis"], *basis);
    basis.clone()
}

#[test]
fn a_hundred_comments_against_three_is_no_plain_better() {
    for recipe in [1, 2] {
        let env = history(recipe, "generic, tuned_all", "");
        env.record_with("relo run --backend live", |asked| {
            reviewed_pr(asked)?;
            Some(review(
                has_rules(asked),
                if has_rules(asked) { 100 } else { 3 },
            ))
        })
        .exits(0);
        let sentence = the_one_sentence(&env);
        let upgrade = "run `relo upgrade` and ";
        assert_eq!(sentence.contains(upgrade), recipe == 1);
        insta::allow_duplicates! {
            insta::assert_snapshot!(sentence.replace(upgrade, ""), @"tuned_all against generic: better, but with 100.0 comments a case against 3.0, and without the control. Recall is 100.0% against 0.0%, +100.0 points (rough 95% interval +56.7 to +100.0; p 0.00195; 10 comments in 10 PRs). It made 100.0 comments a case against 3.0. A longer review catches more. Merely asking for a thorough review may gain as much: to find out, add `thorough` to `conditions:`.");
        }
        assert_eq!(
            basis(&env)["caveats"],
            json!([{"kind": "more_comments"}, {"kind": "no_control"}])
        );
        assert!(
            env.read("paper/differences.csv")
                .contains("with 100.0 comments a case against 3.0")
        );
        assert!(!env.read(METRICS).contains("basis"));
    }
}

/// It is better on the six cases that it reviewed, and has no review of the four that the baseline caught.
#[test]
fn the_cases_that_are_left_out_stand_beside_the_word() {
    let env = history(1, "generic, tuned_all", "");
    env.record_with("relo run --backend live", |asked| {
        let is_late = reviewed_pr(asked)? > 8;
        if has_rules(asked) && is_late {
            return Some("No review.".to_owned());
        }
        Some(review(has_rules(asked) || is_late, 1))
    })
    .exits(4);
    insta::assert_snapshot!(the_one_sentence(&env), @"tuned_all against generic: better, but on only 6 of 10 cases, and without the control. Recall is 100.0% against 0.0%, +100.0 points (rough 95% interval +36.3 to +100.0; p 0.03125; 6 comments in 6 PRs). It made 1.0 comments a case against 1.0. Of 10 cases, this leaves out 4 whose review or judgment failed. Merely asking for a thorough review may gain as much: to find out, run `relo upgrade` and add `thorough` to `conditions:`.");
    assert_eq!(basis(&env)["failed_cases"], 4);
    assert!(!env.read("report.html").contains("catches more of"));
}

#[test]
fn a_judge_that_failed_validation_stands_beside_the_word() {
    let env = history(1, "generic, tuned_all", "");
    env.record("relo run --backend live").exits(0);
    env.ok("relo validate setup");
    let stored = env.files("data/demo");
    let rate = |label: fn(&Value) -> Value| {
        let manifest = env.json("data/judge_validation/manifest.json");
        for sample in manifest["samples"].as_array().unwrap() {
            let id = sample["sample_id"].as_u64().unwrap();
            let path = format!("data/judge_validation/samples/sample_{id:03}/verdicts.json");
            let verdict = label(&sample["verdicts"][0]["judge_verdict_at_sampling"]);
            env.edit_json(&path, |labels| {
                labels["verdicts"][0]["matched_ai_comment_index"] =
                    json!((verdict == "match").then_some(0));
                labels["verdicts"][0]["verdict"] = verdict;
            });
        }
    };
    rate(Value::clone);
    assert!(the_one_sentence(&env).contains(": better, but without the control. "));
    rate(|_| json!("no_match"));
    insta::assert_snapshot!(the_one_sentence(&env), @"tuned_all against generic: better, but without the control, and by a judge that failed validation. Recall is 100.0% against 10.0%, +90.0 points (rough 95% interval +45.6 to +100.0; p 0.00391; 10 comments in 10 PRs). It made 1.0 comments a case against 1.0. Merely asking for a thorough review may gain as much: to find out, run `relo upgrade` and add `thorough` to `conditions:`. The judge failed validation: on 20 verdicts of demo, its kappa with the rater is 0.00, below 0.6.");
    assert_eq!(basis(&env)["caveats"][1]["kind"], "judge_failed_validation");
    env.assert_files("data/demo", &stored);
}

/// Rules gain six PRs, which is enough for one comparison and too little for two.
fn with_two_comparisons(recipe: u32) -> Env {
    let env = history(
        recipe,
        "generic, {name: twin, model: another}, tuned_all",
        "",
    );
    env.record_with("relo run --backend live", |asked| {
        Some(review(reviewed_pr(asked)? > 8 || has_rules(asked), 1))
    })
    .exits(0);
    env.ok("relo verify --update");
    env
}

#[test]
fn recipe_2_corrects_for_every_condition_even_where_only_two_are_shown() {
    let env = with_two_comparisons(2);
    let sentence = the_one_sentence(&env);
    insta::assert_snapshot!(sentence, @"tuned_all against generic: cannot tell. Recall is 100.0% against 40.0%, +60.0 points (rough 95% interval +17.3 to +90.0; p 0.03125, or 0.0625 corrected for 2 comparisons; 10 comments in 10 PRs). This sample is too small to detect any difference reliably. To settle 60.0 points would take about 19 comments. It made 1.0 comments a case against 1.0. The interval excludes zero, but it makes no allowance for the other comparisons.");
    env.ok("relo results --conditions generic,tuned_all")
        .says(&sentence);
    assert!(
        env.read("EXPECTED-OUTPUT.md")
            .contains("demo generic_vs_tuned_all conclusion cannot_tell\n")
    );
    env.ok("relo diff tuned_all generic --fail-if-worse")
        .says("passed. It goes by recall, which changes by -60.0 points.")
        .says("points. This sample could detect a drop of 100.0 points or more.");
    env.run("relo diff tuned_all generic --max-drop 50")
        .exits(1);
}

#[test]
fn recipe_1_keeps_its_word_and_says_that_it_is_not_corrected() {
    let env = with_two_comparisons(1);
    insta::assert_snapshot!(the_one_sentence(&env), @"tuned_all against generic: better, but not after correcting for 2 comparisons, and without the control. Recall is 100.0% against 40.0%, +60.0 points (rough 95% interval +17.3 to +90.0; p 0.03125; 10 comments in 10 PRs). It made 1.0 comments a case against 1.0. Corrected for 2 comparisons, p is 0.0625, so recipe 2 cannot tell. Merely asking for a thorough review may gain as much: to find out, run `relo upgrade` and add `thorough` to `conditions:`.");
    assert_eq!(
        env.json(METRICS)["comparisons"]["generic_vs_tuned_all"]["conclusion"],
        "better"
    );
    assert!(!env.read("EXPECTED-OUTPUT.md").contains("conclusion"));
}

#[test]
fn a_scorecard_has_conclusions_too_and_only_recipe_2_stores_them() {
    for recipe in [1, 2] {
        let env = history(
            recipe,
            "generic, tuned_all",
            "judges: [{name: rule, method: rule}]",
        );
        env.record_with("relo run --backend live", |asked| {
            let pr = reviewed_pr(asked).filter(|_| has_rules(asked))?;
            let comment = json!({"file_path": format!("f{pr}.txt"), "line_number": 1, "comment": "A line is flawed."});
            Some(json!({"inline_comments": [comment], "general_comments": []}).to_string())
        })
        .exits(0)
        .says("tuned_all against generic: better, but without the control. The score is");
        env.ok("relo verify --update");
        let line = "demo generic_vs_tuned_all conclusion better score\n";
        assert_eq!(env.read("EXPECTED-OUTPUT.md").contains(line), recipe == 2);
        assert_eq!(
            env.json(METRICS)["scorecard"]["gaps"].is_array(),
            recipe == 2
        );
    }
}

fn with_a_second_history(recipe: u32, judge: &str) -> Env {
    let twin = format!(
        "  twin: {{platform: gitlab, repo: example/demo, subject_repo: repo, judges: [{judge}]}}\n"
    );
    let env = history(recipe, "generic, tuned_all", &twin);
    for (path, content) in env.files("data/demo") {
        env.write(&path.replace("/demo/", "/twin/"), content);
    }
    env.record("relo run --backend live").exits(0);
    env.ok("relo verify --update");
    env
}

#[test]
fn histories_with_one_judge_are_pooled() {
    let env = with_a_second_history(2, "{name: judge}");
    env.ok("relo results").says("Stratified by project");
    assert!(
        env.read("EXPECTED-OUTPUT.md")
            .contains("(pooled) generic_vs_tuned_all conclusion better\n")
    );
}

#[test]
fn verdicts_of_different_judges_are_never_pooled() {
    for (recipe, judge) in [
        (1, "{model: lenient}"),
        (2, "{name: second}"),
        (2, "{method: rule}"),
    ] {
        let env = with_a_second_history(recipe, judge);
        let results = env
            .ok("relo results")
            .says("not pooled, because their judges differ");
        let shown = results.says("twin: tuned_all against generic").stdout;
        let pooled_rows = shown.lines().filter(|line| line.starts_with("| (pooled)"));
        assert_eq!(
            pooled_rows
                .filter(|row| row.contains("generic") || row.contains("tuned"))
                .count(),
            0
        );
        assert!(!shown.contains("Stratified"), "{shown}");

        let results = env.ok("relo results --json").json();
        assert_eq!(results["pooled"]["n_cases"], 0);
        assert_eq!(results["stratified"], json!({}));
        assert_ne!(
            results["different_judges"]["demo"],
            results["different_judges"]["twin"]
        );
        let diff = env.ok("relo diff generic tuned_all --json").json();
        assert_eq!(diff["comparisons"][0]["projects"], json!(["demo"]));
        assert_eq!(diff["comparisons"][1]["projects"], json!(["twin"]));
        env.ok("relo report --paper paper").says("not pooled");
        assert!(!env.read("paper/recall.csv").contains("(pooled)"));

        // Recipe 1's block has always had these lines.
        let block = env.read("EXPECTED-OUTPUT.md");
        assert_eq!(
            block.contains("(pooled) tuned_all recall 20/20"),
            recipe == 1
        );
        assert!(!env.ok("relo verify").stdout.contains("(pooled)"));
    }
}
