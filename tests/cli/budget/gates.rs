//! `expect:` and the gates of `diff`, within a budget.

use super::{rescore, wordy_against_generic};

#[test]
fn gates_go_by_the_budget() {
    let env = wordy_against_generic("recipe: 2");
    let gated = "relo diff generic wordy --fail-if-worse --max-recall-drop 5";
    env.ok(gated);
    env.configure("budget: 2");
    rescore(&env);
    env.run(gated)
        .exits(1)
        .says("is not met by recall within 2 comments")
        .says("It goes by recall within 2 comments, which changes by -70.0 points.")
        .says("On 10 shared cases, within 2 comments: 0 gained, 7 lost.");
    let diff = env.ok("relo diff generic wordy --json").json();
    let lost = &diff["comparisons"][0]["lost"][0];
    assert_eq!(
        lost["why_missed"],
        "Only comments beyond the budget match it."
    );
}

#[test]
fn a_change_cannot_move_the_bar_of_its_own_gate() {
    let env = wordy_against_generic("recipe: 2\nbudget: 2");
    env.commit_all();
    env.edit("reviewlore.yaml", "budget: 2", "budget: 4");
    rescore(&env);
    let problem = "HEAD is scored within 2 comments, and this workspace within 4 comments";
    env.run("relo diff HEAD . --fail-if-worse")
        .exits(2)
        .says(problem);
    for flags in ["", "--fail-if-worse --allow-different"] {
        env.ok(&format!("relo diff HEAD . --condition wordy {flags}"))
            .says(problem)
            .says("Recall within 4 comments is 100.0% against 100.0%");
    }
}

#[test]
fn expectations_go_by_the_budget_but_count_every_comment() {
    let env = wordy_against_generic("recipe: 2\nbudget: 2");
    rescore(&env);
    let diff = env.ok("relo diff generic wordy --json").json();
    let lost = diff["comparisons"][0]["lost"][0]["id"].as_str().unwrap();
    env.configure(&format!(
        "expect:\n  demo:\n    generic: {{name: Table 1, recall: 7/10}}\n    \
         wordy: {{recall: 50%, catches: [{lost}], max_comments_per_case: 4}}"
    ));
    env.run("relo verify")
        .exits(1)
        .says("recall within 2 comments must be at least 50%, but it is 0/10")
        .says("must be caught within 2 comments, but only a later comment catches it")
        .says("at most 4 comments a case, but there are 5.00")
        .says("has a recall of exactly 7/10 within 2 comments");
}
