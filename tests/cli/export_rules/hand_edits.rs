//! An export undoes nothing that was changed by hand in its section, unless it is forced to.

use insta::assert_snapshot;
use serde_json::Value;

use super::{SNAPSHOT, app, rule, set_rules, users_rule};
use crate::env::Env;

fn three_rules() -> [Value; 3] {
    [
        rule("R1", "Close every file.", &[]),
        rule("R2", "Name a test after what it *proves*.", &["tests/**"]),
        rule(
            "R3",
            "Check @limits before a loan of <b> or snake_case.",
            &[],
        ),
    ]
}

fn exported(arguments: &str) -> (Env, String) {
    let env = app();
    set_rules(&env, &three_rules());
    let line = format!("relo export rules {arguments}");
    env.ok(&line);
    (env, line)
}

#[test]
fn it_stops_and_names_the_commands_that_keep_each_change() {
    let (env, line) = exported("REVIEW.md --cite");
    env.edit(
        "REVIEW.md",
        "- Close every file. (PR 3)\n",
        "- Ask @ops, and don't [guess](a.md).\n",
    );
    env.edit("REVIEW.md", "Name a test", "Name each test");
    let before = env.files(".");
    assert_snapshot!(env.run(&line), @r#"
    [stderr]
    error: REVIEW.md: the export would undo 3 changes made by hand in its section:
      added:    Ask @ops, and don't [guess](a.md).
      reworded: Name a test after what it *proves*. (Only in `tests/**`.)
            to: Name each test after what it *proves*. (Only in `tests/**`.)
      deleted:  Close every file.
    hint: to keep a change, make it to the rules too (`relo rules list` shows their ids):
      relo rules add "Ask @ops, and don't [guess](a.md)."
      relo rules edit R2 'Name each test after what it *proves*.'
      relo rules drop R1
    Or move your text outside the marks, or overwrite it with `--force`
    [exit 2]
    "#);
    env.run(&format!("{line} --dry-run")).exits(2);
    env.run("relo export rules . --for agents,review").exits(2);
    env.assert_files(".", &before);

    // The changes are made one by one, while learning has replaced another rule.
    let mut rules = three_rules();
    rules[2] = rule("R4", "Sort imports.", &[]);
    rules[1]["text"] = "Name each test after what it *proves*.".into();
    set_rules(&env, &rules);
    env.run(&line).exits(2).says("undo 2 changes");
    rules[0] = users_rule("U1", "Ask @ops, and don't [guess](a.md).");
    set_rules(&env, &rules);
    assert_eq!(env.ok(&line).stderr, "");
    assert_eq!(
        env.read("REVIEW.md"),
        env.ok("relo export rules - --cite").stdout
    );
}

#[test]
fn force_overwrites_and_shows_what_was_there() {
    let (env, line) = exported("REVIEW.md");
    let written = env.read("REVIEW.md");
    env.edit("REVIEW.md", "every file", "every file and socket");
    env.ok(&format!("{line} --force"))
        .says("to: Close every file and socket.");
    assert_eq!(env.read("REVIEW.md"), written);
}

#[test]
fn every_kind_of_change_is_noticed() {
    let reordered =
        "- Name a test after what it *proves*. (Only in `tests/**`.)\n- Close every file.\n";
    let in_order =
        "- Close every file.\n- Name a test after what it *proves*. (Only in `tests/**`.)\n";
    for (old, new, said) in [
        ("every file.", "every file!", "edit R1 'Close every file!'"),
        ("every file.", "everyfile.", "edit R1"),
        ("a loan", "each loan", "each loan of <b> or snake_case.'"),
        (
            "Close every file.",
            "--fast is slow.",
            "add -- '--fast is slow.'",
        ),
        ("every file.", "**every** file.", "edit R1"),
        (" (Only in `tests/**`.)", "", "edit R2"),
        (
            "### Code Defect\n",
            "### Code Defect\n\nBe kind.\n",
            "added:    Be kind.",
        ),
        ("### Code Defect\n", "### Bugs\n", "added:    Bugs"),
        ("- Close every file.", "<!-- - Close every file. -->", "R1"),
        (in_order, reordered, "the order of the lines"),
    ] {
        let (env, line) = exported("REVIEW.md");
        env.edit("REVIEW.md", old, new);
        env.run(&line).exits(2).says(said);
    }
}

#[test]
fn a_deleted_rule_does_not_return_in_other_words() {
    let (env, line) = exported("REVIEW.md");
    env.edit("REVIEW.md", "- Close every file.\n", "");
    env.edit(SNAPSHOT, "Close every file.", "Release each handle.");
    env.run(&line).exits(2).says("relo rules drop R1");
}

#[test]
fn a_change_in_the_entry_or_the_file_of_a_scope_is_noticed() {
    for (target, folder, ending) in [
        ("coderabbit", ".", ".coderabbit.yaml"),
        ("claude", ".claude/rules", ".md"),
        ("copilot", ".github/instructions", ".md"),
    ] {
        let (env, line) = exported(&format!(". --for {target}"));
        env.edit(&env.find(folder, ending), "Name a test", "Name each test");
        env.run(&line)
            .exits(2)
            .says("edit R2 'Name each test after what it *proves*.'");
        env.edit(SNAPSHOT, "Name a test", "Name each test");
        env.ok(&line);

        env.edit(&env.find(folder, ending), "for `tests/**`", "for `spec/**`");
        env.run(&line)
            .exits(2)
            .says("hint: move your text outside the marks");
        env.ok(&format!("{line} --force"));

        // The file or entry would be removed, and the new words with it.
        env.edit(
            &env.find(folder, ending),
            "Name each test",
            "Name all tests",
        );
        set_rules(&env, &three_rules()[..1]);
        env.run(&line).exits(2).says("added:    Name all tests");
    }
}

#[test]
fn the_work_of_a_formatter_or_of_git_is_no_change() {
    let formatters: [fn(&str) -> String; 9] = [
        |text| text.replace("Review Rules", "Review\u{a0}Rules"),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "  \n"),
        |text| text.replace("\n- ", "\n\n*   "),
        |text| text.replace("\n- ", "\n1. "),
        |text| {
            text.replace(" every ", "\n  every\n")
                .replace(" R2:", "\nR2:")
        },
        |text| {
            text.replace("*proves*", "_proves_")
                .replace("snake_", "snake\\_")
        },
        |text| text.replace("&lt;", "\\<"),
        |text| text.replace("## Code Review Rules", "Code Review Rules\n-----"),
    ];
    for format in formatters {
        let (env, line) = exported("REVIEW.md --cite");
        let formatted = format(&env.read("REVIEW.md"));
        assert_ne!(formatted, env.read("REVIEW.md"));
        env.write("REVIEW.md", &formatted);
        set_rules(&env, &[rule("R4", "Sort imports.", &[])]);
        assert_eq!(env.ok(&line).stderr, "", "{formatted}");
    }
}

#[test]
fn a_section_without_checksums_is_replaced_and_what_differs_is_shown() {
    let env = app();
    let first_release = "<!-- reviewlore:rules:begin -->\n\
        <!-- From app/tuned_20. `relo export rules` replaces this section. -->\n\n\
        ## Code Review Rules\n\n### Code Defect\n\n- Close every file.\n- Check `@limits` before a loan.\n\n\
        ### Code Style\n\n- Write café with its accent.\n\n<!-- reviewlore:rules:end -->\n";
    env.write("REVIEW.md", first_release);
    assert_eq!(env.ok("relo export rules REVIEW.md").stderr, "");
    let written = env.read("REVIEW.md");
    env.write(
        "REVIEW.md",
        first_release.replace("Close every file.", "Be kind."),
    );
    assert_snapshot!(env.ok("relo export rules REVIEW.md"), @r"
    app/tuned_20 has 3 rules. Their effect has not been measured.

    REVIEW.md: wrote 3 rules.
    [stderr]
    warning: REVIEW.md: its section has no checksums, so a change by hand looks like a change of the rules. These lines go (-) and come (+); to keep a change of yours, make it with `relo rules`:
      - Be kind.
      + Close every file.
    [exit 0]
    ");
    assert_eq!(env.read("REVIEW.md"), written);
}
