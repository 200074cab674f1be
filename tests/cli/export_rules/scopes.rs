//! A rule with paths goes where its tool applies it to those paths alone.

use std::os::unix::fs::symlink;

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{app, rule, set_rules};
use crate::env::Env;

const ALL: &str = "relo export rules repo --for claude,copilot,coderabbit";

fn rules() -> [Value; 3] {
    [
        rule("R1", "Close every file.", &[]),
        rule("R2", "Name tests.", &["tests/**"]),
        rule("R3", "Wrap at 80.", &["docs/", "*.md"]),
    ]
}

/// A repository that has scoped rules of its own for each tool.
fn repository() -> Env {
    let env = app();
    set_rules(&env, &rules());
    env.write("repo/.claude/rules/tests.md", "Mine.\n");
    env.write("repo/.claude/rules/reviewlore-notes-abc123.md", "Mine.\n");
    env.write("repo/.github/instructions/tests.instructions.md", "Mine.\n");
    env.write(
        "repo/.coderabbit.yaml",
        "reviews:\n  path_instructions:\n    # Mine\n    - path: \"tests/**\"\n      instructions: Mine.\n",
    );
    env
}

fn file_for_tests(env: &Env, folder: &str) -> String {
    let mut paths = env.files(folder).into_keys();
    paths
        .find(|path| path.contains("reviewlore-tests-"))
        .unwrap()
}

#[test]
fn each_scope_gets_an_entry_or_a_file() {
    let env = repository();
    assert_snapshot!(env.ok(ALL), @r"
    app/tuned_20 has 3 rules. Their effect has not been measured.

    repo/CLAUDE.md: wrote 1 rule.

    repo/.claude/rules/reviewlore-md-docs-94f4ca.md: wrote 1 rule.

    repo/.claude/rules/reviewlore-tests-8fdcf8.md: wrote 1 rule.

    repo/.github/copilot-instructions.md: wrote 1 rule.

    repo/.github/instructions/reviewlore-md-docs-94f4ca.instructions.md: wrote 1 rule.

    repo/.github/instructions/reviewlore-tests-8fdcf8.instructions.md: wrote 1 rule.

    repo/.coderabbit.yaml: wrote 3 rules.
    [exit 0]
    ");
    assert_snapshot!(env.read("repo/.coderabbit.yaml"), @r#"
    reviews:
      path_instructions:
        - path: "**"
          instructions: |
            <!-- reviewlore:rules:begin -->
            <!-- From app/tuned_20. `relo export rules` replaces this section. -->

            ## Code Review Rules

            ### Code Defect

            - Close every file.

            <!-- Checksums: R1:mDIs -->
            <!-- reviewlore:rules:end -->
        - path: "{**/*.md,docs/**}"
          instructions: |
            <!-- reviewlore:rules:begin -->
            <!-- From app/tuned_20. `relo export rules` replaces this section. -->

            ## Code Review Rules for `**/*.md`, `docs/**`

            ### Code Defect

            - Wrap at 80.

            <!-- Checksums for 94f4ca: Nr7C R3:Bc7w -->
            <!-- reviewlore:rules:end -->
        - path: "tests/**"
          instructions: |
            <!-- reviewlore:rules:begin -->
            <!-- From app/tuned_20. `relo export rules` replaces this section. -->

            ## Code Review Rules for `tests/**`

            ### Code Defect

            - Name tests.

            <!-- Checksums for 8fdcf8: 34YS R2:0wzQ -->
            <!-- reviewlore:rules:end -->
        # Mine
        - path: "tests/**"
          instructions: Mine.
    "#);
    assert_snapshot!(env.read(&file_for_tests(&env, "repo/.claude")), @r#"
    ---
    paths:
      - "tests/**"
    ---

    <!-- reviewlore:rules:begin -->
    <!-- From app/tuned_20. `relo export rules` replaces this section. -->

    ## Code Review Rules for `tests/**`

    ### Code Defect

    - Name tests.

    <!-- Checksums for 8fdcf8: 34YS R2:0wzQ -->
    <!-- reviewlore:rules:end -->
    "#);
    let mut copilots = env.files("repo/.github").into_values();
    assert!(copilots.any(|file| file.starts_with(b"---\napplyTo: \"**/*.md,docs/**\"\n---\n")));
    assert!(!env.read("repo/CLAUDE.md").contains("Name tests."));
    let before = env.files(".");
    assert!(!env.ok(ALL).stdout.contains("wrote"));
    env.assert_files(".", &before);
}

#[test]
fn a_scope_without_rules_leaves_nothing_behind() {
    let env = repository();
    set_rules(&env, &rules()[..1]);
    env.ok(ALL);
    let unscoped = env.files("repo");
    set_rules(&env, &rules());
    env.ok(ALL);
    let scoped = env.files("repo");
    set_rules(&env, &rules()[..1]);
    env.ok(&format!("{ALL} --dry-run")).says("would be removed");
    env.assert_files("repo", &scoped);
    env.ok(ALL).says("removed, as it gets no rules.");
    env.assert_files("repo", &unscoped);
}

#[test]
fn what_the_user_added_to_a_scope_stays_when_its_rules_go() {
    let env = repository();
    env.ok(ALL);
    let claudes = file_for_tests(&env, "repo/.claude");
    let copilots = file_for_tests(&env, "repo/.github");
    let edits = [
        (&*claudes, "end -->\n", "end -->\nMine too.\n"),
        (&*copilots, "applyTo: \"tests/**", "applyTo: \"spec/**"),
        (
            "repo/.coderabbit.yaml",
            "\"{**/*.md,docs/**}\"",
            "\"manual/**\"",
        ),
        (
            "repo/.coderabbit.yaml",
            "\"tests/**\"\n      instructions: |",
            "\"tests/**\" # Why\n      instructions: |",
        ),
    ];
    for (path, old, new) in edits {
        env.edit(path, old, new);
    }
    assert!(!env.ok(ALL).stdout.contains("wrote"));
    set_rules(&env, &rules()[..1]);
    env.ok(ALL);
    for (path, _, new) in edits {
        let text = env.read(path);
        assert!(text.contains(new), "{text}");
        assert!(
            !text.contains("Name tests.") && !text.contains("Wrap at"),
            "{text}"
        );
    }
    assert!(!env.ok(ALL).stdout.contains("wrote"));
}

#[test]
fn a_rule_keeps_its_words_where_it_cannot_be_scoped() {
    let words = "Name tests. (Only in `tests/**`.)";
    let env = repository();
    env.ok("relo export rules repo --for review,claude");
    assert!(env.read("repo/REVIEW.md").contains(words));
    env.ok("relo export rules repo/CLAUDE.md")
        .says("which only an export with `--for` updates");
    assert!(env.read("repo/CLAUDE.md").contains(words));

    // Codex would not find what was moved out of a file that it shares with Claude Code.
    env.remove("repo/CLAUDE.md");
    symlink("AGENTS.md", env.path("repo/CLAUDE.md")).unwrap();
    env.ok("relo export rules repo --for claude")
        .says("removed");
    assert!(env.read("repo/AGENTS.md").contains(words));
}

#[test]
fn a_pattern_that_is_not_plain_stays_text() {
    let env = app();
    let patterns = [
        "a\"\n---\nb: c",
        "../up/**",
        "!src/**",
        "a,b",
        "` @notes.md `",
    ];
    let rules = patterns.map(|pattern| {
        rule(
            "R1",
            &format!("Mind {}.", pattern.len()),
            &["src/**", pattern],
        )
    });
    set_rules(&env, &rules);
    env.write("repo/README.md", "");
    env.ok(ALL);
    assert_eq!(env.files("repo").len(), 4);
    let config: Value = serde_saphyr::from_str(&env.read("repo/.coderabbit.yaml")).unwrap();
    let instructions = env.ok("relo export rules -").stdout;
    assert_eq!(
        config["reviews"]["path_instructions"],
        json!([{"path": "**", "instructions": instructions}])
    );
    assert!(instructions.contains("`` @notes.md ``"), "{instructions}");
}

#[test]
fn the_folder_of_the_scopes_may_not_lead_out_of_the_repository() {
    let env = repository();
    env.write("outside/notes.md", "Mine.\n");
    env.remove("repo/.claude/rules");
    symlink("../../outside", env.path("repo/.claude/rules")).unwrap();
    let before = env.files(".");
    env.run(ALL)
        .exits(2)
        .says("a link leads to outside/reviewlore-");
    env.assert_files(".", &before);
}
