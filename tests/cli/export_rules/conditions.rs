//! What each kind of condition exports, and when its effect is quoted.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::app;
use crate::env::Env;

const LEARNED: &str = "data/demo/5_optimization/snapshots/tuned_all.json";
const SUPPLIED: &str = "data/demo/5_optimization/snapshots/two.json";
const OURS: &str = "# Ours\n\nMend what is flawed, as [the guide](guide.md) says.\n\nBuild\n---\n\n```sh\n# Twice\nmake\n```\n";

fn measured(conditions: &str) -> Env {
    let env = Env::tiny();
    env.edit("reviewlore.yaml", "generic, tuned_2, tuned_all", conditions);
    env.configure("recipe: 2");
    env.write("OURS.md", OURS);
    env.write(
        SUPPLIED,
        json!({"Code Defect": ["Mend lines.", "Name tests."]}).to_string(),
    );
    env.record("relo run --backend live").exits(0);
    env
}

/// The sentence that `results` has on a condition.
fn conclusion(env: &Env, condition: &str) -> String {
    let results = env.ok("relo results").stdout;
    let opening = format!("- {condition} against");
    results
        .lines()
        .find(|line| line.starts_with(&opening))
        .unwrap()[2..]
        .to_owned()
}

#[track_caller]
fn assert_no_effect(env: &Env, arguments: &str, reason: &str, words: &str) {
    let line = format!("relo export rules {arguments}");
    let said = env.ok(&line).says(words);
    assert!(!(said.stdout + &said.stderr).contains(" against "));
    let result = env.ok(&format!("{line} --json")).json();
    for part in [&result, &result["files"][0]] {
        assert_eq!(part["effect"], Value::Null);
        assert_eq!(part["no_effect"], reason);
    }
}

#[test]
fn an_effect_is_quoted_only_for_a_file_that_has_every_rule() {
    let env = measured("generic, two");
    let sentence = conclusion(&env, "two");
    env.ok("relo export rules - --condition two")
        .says(&sentence);
    let size = env.ok("relo export rules - --condition two").stdout.len();
    // The user's own text leaves too little room for the last rule.
    env.write("AGENTS.md", "a".repeat(32_768 - size));
    assert_no_effect(
        &env,
        "AGENTS.md --condition two",
        "rules_left_out",
        "No effect is quoted, because they were measured together",
    );

    let line = "relo export rules . --for agents,review --condition two";
    env.ok(line).says(&format!(
        "no effect is quoted for AGENTS.md, where some are left out. For REVIEW.md: {sentence}"
    ));
    let result = env.ok(&format!("{line} --json")).json();
    assert_eq!(result["effect"], Value::Null);
    assert_eq!(result["files"][0]["effect"], Value::Null);
    assert!(result["files"][1]["effect"].is_object());

    let labels = json!({"categorizations": [
        {"rule": "Mend lines.", "lintability": "requires_llm"},
        {"rule": "Name tests.", "lintability": "lintable"},
    ]});
    env.write(
        &SUPPLIED.replace(".json", "_categorized.json"),
        labels.to_string(),
    );
    assert_no_effect(
        &env,
        "- --skip-lintable --snapshot two",
        "rules_left_out",
        "some are left out",
    );
}

#[test]
fn no_effect_is_quoted_for_what_has_changed_since_the_reviews() {
    let env = measured(
        "generic, tuned_all, {name: ours, rules: OURS.md}, {name: terse, prompt: OURS.md}",
    );
    for condition in ["tuned_all", "ours", "terse"] {
        env.ok(&format!("relo export rules - --condition {condition}"))
            .says(&conclusion(&env, condition));
    }
    env.edit_json(LEARNED, |rules| rules["Code Style"] = json!(["Be kind."]));
    env.edit("OURS.md", "Mend", "Never mend");
    for condition in ["tuned_all", "ours", "terse"] {
        let words = "They differ from those that the reviews were made with.";
        assert_no_effect(
            &env,
            &format!("- --condition {condition}"),
            "other_rules",
            words,
        );
    }
}

#[test]
fn the_control_gives_its_instructions_and_lore_no_effect_of_its_rules_alone() {
    let env = measured("generic, thorough, lore");
    env.ok("relo export rules REVIEW.md --condition thorough")
        .says("REVIEW.md: wrote the control's instructions.")
        .says(&conclusion(&env, "thorough"));
    assert!(
        env.read("REVIEW.md")
            .contains("\n### How to comment\n\n- Be thorough.")
    );
    assert_no_effect(
        &env,
        "REVIEW.md --condition lore",
        "with_precedents",
        "is shown precedents too",
    );
    assert!(!env.read("REVIEW.md").contains("Be thorough."));
}

fn with_rules_file(text: &str) -> Env {
    let env = app();
    env.edit(
        "reviewlore.yaml",
        "tuned_3",
        "{name: ours, rules: AGENTS.md}",
    );
    env.write("AGENTS.md", text);
    env
}

#[test]
fn a_rules_file_goes_whole_into_another_tools_file() {
    let env = with_rules_file(OURS);
    env.ok("relo export rules AGENTS.md");
    let line = "relo export rules .coderabbit.yaml --condition ours";
    assert_snapshot!(env.ok(line), @r"
    app/ours has the rules in AGENTS.md. Their effect has not been measured.

    .coderabbit.yaml: wrote the rules in AGENTS.md.
    [exit 0]
    ");
    assert_snapshot!(env.read(".coderabbit.yaml"), @r#"
    # Keeps the settings of the dashboard and of the central config.
    inheritance: true
    reviews:
      path_instructions:
        - path: "**"
          instructions: |
            <!-- reviewlore:rules:begin -->
            <!-- From app/ours. `relo export rules` replaces this section. -->

            ## Code Review Rules

            ### Ours

            Mend what is flawed, as [the guide](guide.md) says.

            #### Build

            ```sh
            # Twice
            make
            ```

            ##### Code Defect

            - Close every file.
            - Check `@limits` before a loan.

            ##### Code Style

            - Write café with its accent.

            <!-- Checksums: 2wMX hRB/ vdJU zBtM 0Fqi mDIs qA/c 2wiL -->
            <!-- reviewlore:rules:end -->
    "#);
    let result = env.ok(&format!("{line} --json")).json();
    assert_eq!(result["snapshot"], Value::Null);
    assert_eq!(result["condition"], "ours");
    assert_eq!(result["files"][0]["changed"], false);

    env.edit(".coderabbit.yaml", "Mend what", "Mend all that");
    env.run(line)
        .exits(2)
        .says("to keep a change, make it in AGENTS.md too.");
    env.edit("AGENTS.md", "Mend what", "Mend all that");
    env.ok(line).says("wrote the rules in AGENTS.md.");
}

#[test]
fn a_rules_file_is_never_cut_and_never_exported_into_itself() {
    for (text, arguments, problem) in [
        (
            OURS,
            ". --for review,agents",
            "AGENTS.md: it is the file that app/ours reads",
        ),
        (
            OURS,
            "REVIEW.md --max-bytes 200",
            "the rules in AGENTS.md do not fit within 200 bytes",
        ),
        (
            OURS,
            "REVIEW.md --skip-lintable",
            "no single rules to leave out",
        ),
        (
            "Ours:\n\u{1b}[32mMend.",
            "- --for coderabbit",
            "line 2 has a control character",
        ),
        (
            "```sh\nmake\n",
            "REVIEW.md",
            "the rules in AGENTS.md: a code fence",
        ),
    ] {
        let env = with_rules_file(text);
        let before = env.files(".");
        env.run(&format!("relo export rules {arguments} --condition ours"))
            .exits(2)
            .says(problem);
        env.assert_files(".", &before);
    }
}
