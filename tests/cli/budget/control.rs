//! A learned condition is compared with the control, and one comparison can be primary.

use serde_json::json;

use super::{block, rescore, study};
use crate::env::Env;

/// `generic` catches nothing, the control and `tuned_all` catch four flaws, and `lore` catches all ten.
fn four_conditions(more: &str) -> Env {
    let conditions = "conditions: [generic, {name: thorough, model: control}, {name: tuned_all, model: tuned}, \
                      {name: lore, model: lore}]";
    let config = format!("recipe: 2\nbudget: 5\n{conditions}\n{more}");
    study(&config, |model, pr| match (model, pr) {
        ("lore", _) | ("control" | "tuned", 3..=6) => "+",
        _ => "-",
    })
}

fn sentence_on(env: &Env, condition: &str) -> String {
    let results = env.ok("relo results").stdout;
    let opening = format!("- {condition} against");
    let line = results.lines().find(|line| line.starts_with(&opening));
    line.unwrap_or_else(|| panic!("{results}"))[2..].to_owned()
}

#[test]
fn a_learned_condition_is_compared_with_the_control_and_the_control_with_generic() {
    let env = four_conditions("");
    let results = env.ok("relo results --json").json();
    let names = results["pooled"]["comparisons"].as_object().unwrap().keys();
    assert_eq!(
        Vec::from_iter(names),
        [
            "generic_vs_thorough",
            "thorough_vs_tuned_all",
            "thorough_vs_lore"
        ]
    );
    let sentence = sentence_on(&env, "lore");
    assert!(
        sentence.contains("within 5 comments: cannot tell."),
        "{sentence}"
    );
    assert!(sentence.contains("p 0.03125, or 0.09375 corrected for 3 comparisons"));
    env.ok("relo diff thorough lore").says(&sentence);
    env.ok("relo results --conditions thorough,lore")
        .says(&sentence);
    env.ok("relo export rules - --snapshot tuned_all")
        .says(&sentence_on(&env, "tuned_all"));
    env.ok("relo report").says(
        "whether tuned_all or lore catches more of the reference comments than thorough within 5 comments.",
    );
    assert!(
        env.read("report.html")
            .contains("<strong>lore against thorough, within 5 comments: cannot tell.")
    );
}

#[test]
fn a_gain_over_generic_is_never_better_where_there_is_a_control() {
    let env = four_conditions("judges: [{name: ours}]");
    let word = "lore against generic, within 5 comments: ahead, but not against the control.";
    env.ok("relo diff generic lore").says(word);
    let results = env.ok("relo results --conditions generic,lore").says(word);
    assert!(!results.stdout.contains(": better"), "{results}");
    let results = env
        .ok("relo results --conditions generic,lore --json")
        .json();
    let gap = &results["projects"]["demo"]["leaderboards"]["ours"]["gaps"][0];
    assert_eq!(gap["conclusion"], "ahead");
    assert_eq!(
        gap["basis"]["caveats"],
        json!([{"kind": "not_against_control"}])
    );
}

#[test]
fn the_primary_comparison_is_not_adjusted_and_the_others_are_as_before() {
    let env = four_conditions("");
    let secondary = sentence_on(&env, "thorough");
    env.configure("primary: lore");
    rescore(&env);
    assert_eq!(sentence_on(&env, "thorough"), secondary);
    let sentence = sentence_on(&env, "lore");
    insta::assert_snapshot!(sentence, @"lore against thorough, within 5 comments (the primary comparison): better. Recall within 5 comments is 100.0% against 40.0%, +60.0 points (rough 95% interval +17.3 to +90.0; p 0.03125; 10 comments in 10 PRs). Over all comments, recall is 100.0% against 40.0%. Within the budget, it made 1.0 comments a case against 1.0.");
    env.ok("relo diff thorough lore").says(&sentence);
    env.run("relo diff lore thorough --fail-if-worse").exits(1);
    assert!(block(&env).ends_with("demo thorough_vs_lore conclusion better within_5 primary"));
    env.ok("relo report");
    let answer = "<strong>lore against thorough, within 5 comments (the primary comparison): better.</strong>";
    assert!(env.read("report.html").contains(answer));
}

#[test]
fn primary_names_a_condition_that_has_a_baseline() {
    for (name, problem) in [
        ("tuned_al", "tuned_all"),
        ("generic", "primary: `generic` is compared with no baseline"),
    ] {
        let env = Env::tiny();
        env.configure(&format!("primary: {name}"));
        env.run("relo status").exits(2).says(problem);
    }
}
