//! `relo export rules`: which rules go where, and what it says of them.

mod conditions;
mod files;
mod hand_edits;
mod names;
mod precedence;
mod scopes;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::env::Env;
use crate::frozen::first_sample_after_a_run;

const SNAPSHOT: &str = "data/app/5_optimization/snapshots/tuned_20.json";
const CATEGORIZED: &str = "data/app/5_optimization/snapshots/tuned_20_categorized.json";

/// One project, whose largest snapshot has three rules.
fn app() -> Env {
    let env = Env::empty();
    env.write(
        "reviewlore.yaml",
        "conditions: [generic, tuned_20, tuned_3]\nprojects:\n  app: {platform: github, repo: example/app}\n",
    );
    let rule = |text: &str, prs: &[u64]| json!({"text": text, "source_prs": prs});
    let rules = json!({
        "Code Defect": [rule("Close every file.", &[3]), rule("Check @limits before a loan.", &[3, 5, 8])],
        "Code Style": [rule("Write café with its accent.", &[5, 9])],
    });
    env.write(SNAPSHOT, rules.to_string());
    env
}

/// A distilled rule, which has an id and may have paths.
fn rule(id: &str, text: &str, paths: &[&str]) -> Value {
    json!({"id": id, "text": text, "paths": paths, "source_prs": [3], "precedents": ["P3.1"]})
}

fn users_rule(id: &str, text: &str) -> Value {
    json!({"id": id, "text": text, "precedents": []})
}

fn set_rules(env: &Env, rules: &[Value]) {
    env.write(SNAPSHOT, json!({"Code Defect": rules}).to_string());
}

#[test]
fn it_adds_a_section_and_then_has_nothing_to_do() {
    let env = app();
    env.write("AGENTS.md", "# App\n\nRun `make`.\n");
    env.ok("relo export rules AGENTS.md --dry-run")
        .says("AGENTS.md: would write 3 rules.");
    assert_eq!(env.read("AGENTS.md"), "# App\n\nRun `make`.\n");
    assert_snapshot!(env.ok("relo export rules AGENTS.md --cite"), @"
    app/tuned_20 has 3 rules. Their effect has not been measured.

    AGENTS.md: wrote 3 rules.
    [exit 0]
    ");
    assert_snapshot!(env.read("AGENTS.md"), @r"
    # App

    Run `make`.

    <!-- reviewlore:rules:begin -->
    <!-- From app/tuned_20. `relo export rules` replaces this section. -->

    ## Code Review Rules

    ### Code Defect

    - Close every file. (PR 3)
    - Check `@limits` before a loan. (PRs 3, 5, 8)

    ### Code Style

    - Write café with its accent. (PRs 5, 9)

    <!-- Checksums: mDIs qA/c 2wiL -->
    <!-- reviewlore:rules:end -->
    ");
    let before = env.files(".");
    env.ok("relo export rules AGENTS.md --cite")
        .says("AGENTS.md: already holds 3 rules.");
    env.assert_files(".", &before);
}

#[test]
fn the_samples_rules_reach_every_tool() {
    let env = first_sample_after_a_run();
    env.write("repo/README.md", "");
    env.run("relo export rules REVIEW.md")
        .exits(2)
        .says("name one with `--project`: shelfmark, tidegauge");
    let all = "review,claude,agents,copilot,bugbot,coderabbit,greptile,gemini";
    let result = env
        .ok(&format!(
            "relo export rules repo --project shelfmark --for {all} --skip-lintable --json"
        ))
        .json();
    assert_eq!(result["snapshot"], "tuned_all");
    let mut paths = Vec::new();
    for file in result["files"].as_array().unwrap() {
        let path = file["path"].as_str().unwrap();
        let text = env.read(path);
        let rules = |list: &str| file[list].as_array().unwrap();
        let count_in_text = |list: &str| {
            rules(list)
                .iter()
                .filter(|rule| text.contains(rule["text"].as_str().unwrap()))
                .count()
        };
        assert_eq!(rules("written").len(), 28, "{path}");
        assert_eq!(count_in_text("written"), 28, "{path}");
        assert_eq!(rules("left_out").len(), 4, "{path}");
        assert_eq!(count_in_text("left_out"), 0, "{path}");
        env.ok(&format!(
            "relo export rules {path} --project shelfmark --skip-lintable"
        ))
        .says("already holds");
        paths.push(path);
    }
    assert_snapshot!(paths.join("\n"), @"
    repo/REVIEW.md
    repo/CLAUDE.md
    repo/AGENTS.md
    repo/.github/copilot-instructions.md
    repo/.cursor/BUGBOT.md
    repo/.coderabbit.yaml
    repo/.greptile/rules.md
    repo/.gemini/styleguide.md
    ");
}

#[test]
fn the_rules_with_most_source_prs_get_the_room() {
    let env = app();
    env.ok("relo export rules REVIEW.md");
    let size = env.read("REVIEW.md").len();
    env.ok(&format!("relo export rules REVIEW.md --max-bytes {size}"))
        .says("already holds 3 rules.");
    let line = format!("relo export rules REVIEW.md --max-bytes {}", size - 1);
    assert_snapshot!(env.ok(&line), @r"
    app/tuned_20 has 3 rules. Their effect has not been measured.

    REVIEW.md: wrote 2 rules; 1 left out:

    - no room within 309 bytes: Close every file.
    [exit 0]
    ");
    assert_snapshot!(env.ok(&format!("{line} --json")).json().to_string(), @r#"{"project":"app","snapshot":"tuned_20","condition":"tuned_20","effect":null,"no_effect":"not_measured","files":[{"path":"REVIEW.md","targets":["review"],"changed":false,"written":[{"text":"Check @limits before a loan.","source_prs":[3,5,8],"id":"R2"},{"text":"Write café with its accent.","source_prs":[5,9],"id":"R3"}],"left_out":[{"text":"Close every file.","source_prs":[3],"id":"R1","reason":"too_large","limit":{"bytes":309}}],"effect":null,"no_effect":"not_measured"}]}"#);
    assert!(!env.read("REVIEW.md").contains("Close every file."));
}

#[test]
fn a_rule_that_the_user_wrote_is_the_last_to_be_left_out() {
    let env = app();
    set_rules(
        &env,
        &[
            rule("R1", "Close every file.", &[]),
            users_rule("U1", "Open every door."),
        ],
    );
    let size = env.ok("relo export rules -").stdout.len();
    env.ok(&format!(
        "relo export rules REVIEW.md --max-bytes {}",
        size - 1
    ))
    .says("bytes: Close every file.");
    assert!(env.read("REVIEW.md").contains("Open every door."));
}

#[test]
fn each_limit_counts_the_users_text_in_its_own_unit() {
    let env = app();
    let mine = "é".repeat(17_000);
    env.write("AGENTS.md", &mine);
    env.write("BUGBOT.md", &mine);
    assert_snapshot!(env.run("relo export rules AGENTS.md"), @"
    [stderr]
    error: AGENTS.md: no rule fits within 32768 bytes
    hint: shorten the file's other text, or raise `--max-bytes` if you gave it
    [exit 2]
    ");
    env.ok("relo export rules BUGBOT.md").says("wrote 3 rules.");
    let room = 30_000 - env.read("BUGBOT.md").chars().count();
    env.write("BUGBOT.md", mine + &"é".repeat(room + 1));
    env.ok("relo export rules BUGBOT.md")
        .says("no room within 30000 characters: Close every file.");

    env.write(".coderabbit.yaml", format!("# {}\n", "é".repeat(25_000)));
    env.edit(SNAPSHOT, "Check", &"long ".repeat(4000));
    env.ok("relo export rules .coderabbit.yaml")
        .says("wrote 2 rules")
        .says("no room within 20000 characters: long");
}

#[test]
fn lintability_must_be_that_of_these_rules() {
    let env = app();
    let line = "relo export rules - --skip-lintable";
    assert_snapshot!(env.run(line), @"
    [stderr]
    error: data/app/5_optimization/snapshots/tuned_20_categorized.json: not found
    hint: `--skip-lintable` needs it: run `relo categorize app --snapshot tuned_20`
    [exit 2]
    ");
    let entries = [
        ("Close every file.", "partially_lintable"),
        ("Check @limits before a loan.", "requires_llm"),
        ("Write café with its accent.", "lintable"),
    ];
    let entries =
        entries.map(|(rule, lintability)| json!({"rule": rule, "lintability": lintability}));
    env.write(CATEGORIZED, json!({"categorizations": entries}).to_string());
    assert_snapshot!(env.ok(line), @r"
    <!-- reviewlore:rules:begin -->
    <!-- From app/tuned_20. `relo export rules` replaces this section. -->

    ## Code Review Rules

    ### Code Defect

    - Close every file.
    - Check `@limits` before a loan.

    <!-- Checksums: mDIs qA/c -->
    <!-- reviewlore:rules:end -->
    [stderr]
    app/tuned_20 has 3 rules. Their effect has not been measured.

    stdout: wrote 2 rules; 1 left out:

    - lintable: Write café with its accent.
    [exit 0]
    ");
    assert_eq!(
        env.ok(&format!("{line} --json")).json()["content"],
        env.ok(line).stdout
    );
    env.edit(SNAPSHOT, "every", "each");
    env.run(line)
        .exits(2)
        .says("describes other rules")
        .says("relo categorize app --snapshot tuned_20");
}

#[test]
fn a_request_that_cannot_be_met_says_why_and_writes_nothing() {
    let env = app();
    env.write("data/app/5_optimization/snapshots/empty.md", "(none)");
    let before = env.files(".");
    for (arguments, problem) in [
        (".", ". is a folder"),
        ("ap --for claude", "there is no such folder"),
        ("docs/", "there is no such folder"),
        ("RULES.md --for claude,agents", "a file takes one target"),
        ("REVIEW.md --condition tuned_2", "did you mean `tuned_"),
        (
            "REVIEW.md --condition generic",
            "there is nothing to export",
        ),
        (
            "REVIEW.md --condition tuned_20 --snapshot tuned_20",
            "cannot be used with",
        ),
        ("- --for claude,agents", "stdout takes one target"),
        ("REVIEW.md --project ap", "did you mean `app`?"),
        (
            "REVIEW.md --snapshot tuned_3",
            "there is no snapshot `tuned_3`",
        ),
        ("REVIEW.md --snapshot empty", "has no rules"),
    ] {
        env.run(&format!("relo export rules {arguments}"))
            .exits(2)
            .says(problem);
    }
    env.assert_files(".", &before);
    env.edit("reviewlore.yaml", ", tuned_20, tuned_3", "");
    env.run("relo export rules REVIEW.md")
        .exits(2)
        .says("no condition is a tuned one");
}
