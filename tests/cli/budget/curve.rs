//! Recall within the first K comments, and what a budget does to the results.

use serde_json::json;

use super::{BLOCK, METRICS, block, rescore, wordy_against_generic};
use crate::env::Env;

#[test]
fn the_curve_has_every_k_and_changes_no_other_figure() {
    let env = wordy_against_generic("recipe: 2");
    let metrics = env.json(METRICS);
    let curves = &metrics["recall_curve"];
    assert_eq!(curves["generic"]["caught_within"], json!([3, 7, 7]));
    assert_eq!(curves["wordy"]["caught_within"], json!([0, 0, 0, 10, 10]));
    assert_eq!(curves["generic"]["comments_per_case"], 2.3);
    assert_eq!(
        metrics["judge_recall"],
        json!({"generic": 0.7, "wordy": 1.0})
    );
    assert!(metrics.get("budget").is_none());

    let results = env.ok("relo results").stdout;
    let section = results
        .split("## ")
        .find(|it| it.starts_with("Recall within"));
    insta::assert_snapshot!(section.unwrap(), @r"
    Recall within the first comments

    | Project | Condition |    Within 1 |    Within 2 |    Within 3 |             All comments | Comments a case |
    | ------- | --------- | ----------: | ----------: | ----------: | -----------------------: | --------------: |
    | demo    | generic   | 3/10  30.0% | 7/10  70.0% | 7/10  70.0% |  7/10  70.0% (40 to 100) |             2.3 |
    | demo    | wordy     | 0/10   0.0% | 0/10   0.0% | 0/10   0.0% | 10/10 100.0% (72 to 100) |             5.0 |

    Conclusions go by all comments, since the config sets no `budget`.
    ");
    rescore(&env);
    assert!(block(&env).contains(
        "demo generic caught_within 3 7 of 10\ndemo wordy caught_within 0 0 0 10 of 10\n"
    ));

    env.ok("relo report --paper paper");
    assert_eq!(env.read("paper/curve.svg").matches("<polyline").count(), 2);
    assert!(env.read("paper/curve.csv").contains("within_2_count"));
    assert!(env.read("report.html").contains("<section id=\"curve\">"));
}

#[test]
fn a_budget_turns_the_conclusion_and_stands_beside_it_everywhere() {
    let env = wordy_against_generic("recipe: 2");
    env.ok("relo results")
        .says("wordy against generic: cannot tell. Recall is 100.0% against 70.0%");
    rescore(&env);
    let digests = |env: &Env| {
        env.read(BLOCK)
            .split_once("demo digest")
            .unwrap()
            .1
            .to_owned()
    };
    let before = digests(&env);

    env.configure("budget: 2");
    env.run("relo verify").exits(1);
    rescore(&env);
    assert_eq!(digests(&env), before);
    insta::assert_snapshot!(block(&env), @r"
    demo cases 10 reference_comments 10 failures 0
    demo generic recall 7/10
    demo generic recall_within_2 7/10 failed_cases 0 rouge_l 0.093269 chrf 0.099493
    demo wordy recall 10/10
    demo wordy recall_within_2 0/10 failed_cases 0 rouge_l 0.000000 chrf 0.036791
    demo generic_vs_wordy lost 7 gained 0 p 0.015625 holm 0.015625 within_2
    demo generic caught_within 3 7 of 10
    demo wordy caught_within 0 0 0 10 of 10
    demo generic_vs_wordy conclusion worse within_2
    ");

    let results = env.ok("relo results").stdout;
    let sentence = results
        .lines()
        .find(|line| line.starts_with("- wordy against"));
    let sentence = &sentence.unwrap()[2..];
    insta::assert_snapshot!(sentence, @"wordy against generic, within 2 comments: worse. Recall within 2 comments is 0.0% against 70.0%, -70.0 points (rough 95% interval -100.0 to -26.0; p 0.01562; 10 comments in 10 PRs). Over all comments, recall is 100.0% against 70.0%. Within the budget, it made 2.0 comments a case against 2.0.");
    for command in ["relo run", "relo verify", "relo diff generic wordy"] {
        env.ok(command).says(sentence);
    }
    let headings = results.lines().filter(|line| line.starts_with("## "));
    insta::assert_snapshot!(Vec::from_iter(headings).join("\n"), @r"
    ## Recall, within 2 comments
    ## Recall within the first comments
    ## Against generic, within 2 comments
    ## Comment by comment, against generic, within 2 comments
    ## Ensembles, within 2 comments
    ## Recall by category, within 2 comments
    ## The price of recall, within 2 comments
    ## Other measures, with intervals, within 2 comments
    ## Text similarity in place of the judge, within 2 comments
    ## Why it missed, within 2 comments
    ## Comments that were acted on, a proxy
    ## Cost
    ## Notes
    ");

    env.ok("relo report --paper paper");
    assert!(env.read("paper/conclusions.md").contains(sentence));
    assert!(
        env.read("paper/recall.csv")
            .contains(",recall_within_2_comments,")
    );
    assert!(
        env.read("paper/differences.svg")
            .contains("within 2 comments")
    );
    assert!(
        env.read("report.html")
            .contains("<strong>wordy against generic, within 2 comments: worse.")
    );

    let results = env.ok("relo results --json").json();
    assert_eq!(results["misses"]["demo"]["wordy"]["beyond_budget"], 10);
    assert_eq!(results["pooled"]["budget"], 2);
    assert_eq!(results["pooled"]["counts"]["wordy"]["ai_comments"], 20);
    assert_eq!(
        results["pooled"]["recall_curve"]["wordy"]["all_comments"]["matches"],
        10
    );
}

#[test]
fn recipe_1_stores_nothing_new_until_it_has_a_budget() {
    let env = wordy_against_generic("recipe: 1");
    rescore(&env);
    let before = env.files("data");
    for path in [METRICS, BLOCK, "data/demo/9_evaluation/comparison.md"] {
        let stored = env.read(path);
        for word in ["within", "curve", "budget", "primary"] {
            assert!(!stored.contains(word), "{path} has {word}");
        }
    }
    env.configure("budget: 2");
    rescore(&env);
    assert!(block(&env).contains("demo wordy recall 10/10\ndemo wordy recall_within_2 0/10 "));
    assert_eq!(
        env.json(METRICS)["comparisons"]["generic_vs_wordy"]["conclusion"],
        "worse"
    );
    env.edit("reviewlore.yaml", "budget: 2", "");
    rescore(&env);
    env.assert_files("data", &before);
}

#[test]
fn an_artifact_keeps_its_budget_and_its_script_checks_the_figure() {
    let env = wordy_against_generic("recipe: 2\nbudget: 1\nprimary: wordy");
    rescore(&env);
    env.ok("relo export artifact out -y");
    env.ok("relo -C out verify")
        .says("within 1 comment (the primary comparison)");
    let Ok(python) = which::which("python3") else {
        return;
    };
    let check = || {
        let mut command = std::process::Command::new(&python);
        crate::env::Transcript::capture(command.arg(env.path("out/check.py")))
    };
    check().exits(0).says("demo generic recall_within_1 3/10");
    env.edit("out/EXPECTED-OUTPUT.md", "within_1 3/10", "within_1 7/10");
    check()
        .exits(1)
        .says("generic recall_within_1 is 3/10, but");
}

#[test]
fn a_budget_is_a_whole_number_of_comments() {
    for value in ["0", "2.5", "-1", "{reviewer: 2}", "five", "[5]", "70000"] {
        let env = Env::tiny();
        env.configure(&format!("budget: {value}"));
        env.run("relo status")
            .exits(2)
            .says("`budget` is how many of a review's comments count")
            .says("dollars go under `budgets` or `total_budget`");
    }
}
