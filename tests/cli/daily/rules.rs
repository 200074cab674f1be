//! `rules list`, `show`, `drop`, `edit`, `add` and `restore`.

use insta::assert_snapshot;
use serde_json::json;

use super::{LORE, MEND, NAME};
use crate::env::Env;

const EDITS: &str = "rule-edits.json";

/// `id origin: text` for each rule.
pub fn listed(env: &Env) -> Vec<String> {
    let listing = env.ok("relo rules list --json").json();
    let line = |rule: &serde_json::Value| {
        let field = |name: &str| rule[name].as_str().unwrap().to_owned();
        format!("{} {}: {}", field("id"), field("origin"), field("text"))
    };
    listing["rules"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect()
}

#[test]
fn each_rule_has_its_evidence_and_the_comments_that_it_came_from() {
    let env = Env::measured_clone();
    assert_snapshot!(env.run("relo rules list"), @r"
    Code Defect
      R1   Mend flawed lines.
           (raised in 3 PRs; behind 2 comments in the test, of which 2 matched)

    Code Style
      R2   Name a test after its behaviour. (Only in `tests/**`.)
           (raised in 1 PR; behind no comment in the test)

    demo/lore has 2 rules. On 2 held-out changes, lore had a recall within 2
    comments of 100.0% (2 of 2).
    [exit 0]
    ");
    assert_snapshot!(env.run("relo rules show r1"), @r"
    Code Defect
      R1   Mend flawed lines.
           (raised in 3 PRs; behind 2 comments in the test, of which 2 matched)

    PR 1, f1.txt:1 https://gitlab.com/example/demo/-/merge_requests/1
      | flawed 1
      Line 1 is flawed, please mend it.

    PR 2, f2.txt:1 https://gitlab.com/example/demo/-/merge_requests/2
      | flawed 2
      Line 2 is flawed, please mend it.

    PR 3, f3.txt:1 https://gitlab.com/example/demo/-/merge_requests/3
      | flawed 3
      Line 3 is flawed, please mend it.
    [exit 0]
    ");
    assert_snapshot!(env.run("relo rules show R9"), @r"
    [stderr]
    error: there is no rule `R9`
    hint: `relo rules list` shows the ids
    [exit 2]
    ");
}

#[test]
fn edits_reach_the_reviewer_and_leave_the_experiment_as_it_was() {
    let env = Env::measured_clone();
    let data = env.files("data");
    assert_snapshot!(env.run("relo rules drop R1"), @r"
    Dropped
      R1   Mend flawed lines.
           (raised in 3 PRs)
    [stderr]
    saved in rule-edits.json; commit it to share it
    `relo review --base` goes by thorough, which does not have these rules; pass `--condition lore`, or set `default_condition: lore`
    [exit 0]
    ");
    env.run_with_text("relo rules edit R2 --anywhere", "Name things\nwell.")
        .exits(0);
    env.run_with_text(
        "relo rules add --path docs/** --dimension style",
        "Wrap at 80.",
    )
    .exits(0);
    assert_snapshot!(env.read(EDITS), @r#"
    {
      "format": 1,
      "projects": {
        "demo": {
          "dropped": [
            {
              "id": "R1",
              "text": "Mend flawed lines.",
              "precedents": [
                "P1.1",
                "P2.1",
                "P3.1"
              ]
            }
          ],
          "own": [
            {
              "id": "U1",
              "text": "Name things well.",
              "dimension": "Code Style",
              "replaces": {
                "id": "R2",
                "text": "Name a test after its behaviour.",
                "precedents": [
                  "P4.1"
                ]
              }
            },
            {
              "id": "U2",
              "text": "Wrap at 80.",
              "dimension": "Code Style",
              "paths": [
                "docs/**"
              ]
            }
          ]
        }
      }
    }
    "#);
    assert_snapshot!(env.run("relo rules list"), @r"
    Code Style
      R2   Name things well.
           (edited, raised in 1 PR)
      U2   Wrap at 80. (Only in `docs/**`.)
           (your own)

    Dropped
      R1   Mend flawed lines.
           (raised in 3 PRs; behind 2 comments in the test, of which 2 matched)

    demo/lore has 2 rules. This reviewer is not yet measured, since its rules are
    edited.
    [exit 0]
    ");

    let comments = json!([{"comment": "Wrap it.", "based_on": ["U2", "R2", "R1", "P1.1"]}]);
    let (review, given) = env.reviewed(LORE, comments);
    let review = review
        .says("Rule U2 (your own): Wrap at 80.")
        .says("not yet measured");
    assert!(!review.stdout.contains("R1"));
    assert!(given.contains("R2 (raised in 1 PR): Name things well."));
    assert!(given.contains("only in docs/**): Wrap at 80."));
    // The comments behind the dropped rule would bring it back.
    assert!(given.contains("P4.1"));
    for gone in [MEND, NAME, "P1.1", "P3.1"] {
        assert!(!given.contains(gone), "{gone}");
    }
    let (review, given) = env.reviewed(&format!("{LORE} --as-learned"), json!([]));
    assert!(given.contains(MEND) && !review.stdout.contains("not yet measured"));

    env.ok("relo run");
    env.ok("relo verify --strict");
    env.assert_files("data", &data);
}

#[test]
fn edits_outlast_rules_that_are_learned_anew_under_other_ids_and_in_other_words() {
    let env = Env::measured_clone();
    env.ok("relo rules drop R1");
    env.run_with_text("relo rules edit R2", "Ours.").exits(0);
    let relearn = |rules: serde_json::Value| {
        env.record_with("relo run --backend live --force", |asked| {
            (asked.role == "consolidate").then(|| json!({"rules": rules}).to_string())
        })
        .exits(0);
    };
    let rule = |text: &str, comments: &[&str]| json!({"text": text, "dimension": "Code Style", "comments": comments});
    relearn(json!([
        rule("Give each test a telling name.", &["P4.1"]),
        rule("Sort the imports.", &["P2.1"]),
        rule("Leave no defect in a line.", &["P1.1", "P3.1"]),
    ]));
    let mut rules = listed(&env);
    rules.sort();
    assert_eq!(
        rules,
        [
            "R1 edited: Ours.",
            "R2 learned: Sort the imports.",
            "R3 dropped: Leave no defect in a line."
        ]
    );

    // An edited rule is the team's own, and stays when nothing like it is learned.
    relearn(json!([rule("Sort the imports.", &["P2.1"])]));
    assert_eq!(
        listed(&env),
        ["R1 learned: Sort the imports.", "U1 added: Ours."]
    );
}

#[test]
fn an_export_has_the_edits_and_no_effect_and_a_change_by_hand_can_be_kept() {
    let env = Env::recorded();
    let effect = |flags: &str| {
        env.ok(&format!("relo export rules - --json {flags}"))
            .json()["effect"]
            .take()
    };
    assert!(effect("").is_object());
    env.ok("relo export rules REVIEW.md");
    let learned = env.ok("relo rules list --json").json()["rules"][0]["text"].take();
    let learned = learned.as_str().unwrap();
    let reworded = format!("{learned} Always.");
    env.edit("REVIEW.md", learned, &reworded);
    env.run("relo export rules REVIEW.md")
        .exits(2)
        .says("relo rules edit R1");

    env.run_with_text("relo rules edit R1", &reworded).exits(0);
    env.run_with_text("relo rules add", "Wrap at 80.").exits(0);
    env.ok("relo export rules REVIEW.md --skip-lintable")
        .says("has not been measured");
    let exported = env.read("REVIEW.md");
    assert!(exported.contains(&reworded) && exported.contains("- Wrap at 80."));
    assert!(effect("").is_null());
    assert!(effect("--as-learned").is_object());
}

#[test]
fn each_edit_can_be_undone() {
    let env = Env::measured_clone();
    let before = env.ok("relo rules list").stdout;
    env.run_with_text("relo rules edit R1", "Ours.").exits(0);
    env.ok("relo rules drop R1 R2");
    env.run_with_text("relo rules add", "Wrap at 80.").exits(0);
    env.ok("relo rules restore R1 R2");
    env.run("relo rules restore U1")
        .exits(2)
        .says("relo rules drop U1");
    env.ok("relo rules drop U1");
    assert_eq!(env.ok("relo rules list").stdout, before);
}

#[test]
fn a_refused_edit_writes_nothing() {
    let env = Env::measured_clone();
    env.run("relo rules drop R1 R9")
        .exits(2)
        .says("no rule `R9`");
    env.run_with_text("relo rules add", " \n")
        .exits(2)
        .says("a rule needs a text");
    env.run_with_text("relo rules add", MEND)
        .exits(2)
        .says("rule R1 says that already");
    env.run("relo rules edit R1 --dimension code")
        .exits(2)
        .says("not a dimension");
    env.run("relo rules drop R1 --condition thorough")
        .exits(2)
        .says("has no learned rules");
    env.run("relo rules restore R1")
        .exits(2)
        .says("neither dropped nor edited");
    env.ok("relo rules drop R1 --dry-run");
    assert!(!env.path(EDITS).exists());
}

#[test]
fn a_file_of_edits_that_cannot_be_read_stops_every_use_of_the_rules_and_is_kept() {
    let env = Env::measured_clone();
    env.ok("relo rules drop R1");
    let clean = env.read(EDITS);
    let rules = listed(&env);
    env.write(EDITS, format!("\u{feff}{}", clean.replace('\n', "\r\n")));
    assert_eq!(listed(&env), rules);

    for (content, problem) in [
        (clean.replace("dropped", "droped"), "unknown field `droped`"),
        (clean.replace(MEND, " "), "a rule needs a text"),
        (clean.replace("\"format\": 1", "\"format\": 2"), "format 2"),
        (
            format!("<<<<<<< ours\n{clean}=======\n{clean}>>>>>>> theirs\n"),
            "conflict",
        ),
    ] {
        env.write(EDITS, &content);
        for line in ["relo rules drop R2", LORE, "relo export rules -"] {
            env.run(line).exits(2).says(EDITS).says(problem);
        }
        assert_eq!(env.read(EDITS), content);
    }
    env.write(EDITS, clean.replace("\"demo\"", "\"renamed\""));
    env.ok("relo rules list")
        .says("has edits for renamed, which is no project");
}

#[test]
fn the_first_release_s_rules_get_ids_and_can_be_edited_and_updated_too() {
    let env = Env::recorded();
    env.write(".gitignore", "/repo/\n");
    env.start_branch();
    env.write("new.txt", "new\n");
    env.ok("relo rules show R1").says("Line 4 is flawed");
    env.run_with_text("relo rules edit R1", "Ours.").exits(0);
    let update = env.record_with("relo rules update", |asked| {
        let rule =
            json!({"text": "Newer.", "dimension": "Code Style", "comments": asked.ids("comment")});
        Some(json!({"rules": [rule]}).to_string())
    });
    update
        .exits(0)
        .says("demo/tuned_all learned from 2 more PRs");
    assert_eq!(listed(&env), ["R1 edited: Ours.", "R2 learned: Newer."]);

    let mut system = String::new();
    let review = env.record_with("relo review --base main --condition tuned_all", |asked| {
        system.clone_from(&asked.system);
        None
    });
    review.exits(0).says("Add a test.");
    assert!(system.contains("  - Ours.") && system.contains("  - Newer."));
    env.ok("relo verify");
}

#[test]
fn a_gate_warns_of_what_has_changed_in_daily_use() {
    let env = Env::measured_clone();
    let gate = "relo diff main . --max-drop 5";
    assert!(!env.ok(gate).stderr.contains("warning"));
    env.configure("default_condition: lore");
    env.ok("relo rules drop R1");
    env.ok(gate)
        .says("`default_condition` was thorough and is lore")
        .says("the edits or updates of the rules have changed");
}

#[test]
fn an_export_says_if_git_would_not_commit_its_file() {
    let env = Env::measured_clone();
    env.write(".git/info/exclude", "AGENTS.md\n");
    env.ok("relo export rules AGENTS.md")
        .says("AGENTS.md: git ignores it");
    assert_eq!(env.ok("relo export rules REVIEW.md").stderr, "");
}
