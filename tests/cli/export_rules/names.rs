//! Any file name will do, unless Markdown would damage the file.

use std::os::unix::fs::symlink;

use serde_json::json;

use super::app;

#[test]
fn a_name_that_no_tool_reads_gets_markdown_without_a_limit() {
    let env = app();
    let long = "Mine.\n".repeat(30_000);
    for name in ["docs/rules.md", "notes.txt", ".cursorrules"] {
        env.write(name, &long);
    }
    env.write(
        "guide",
        "<!-- reviewlore:rules:begin -->\n<!-- reviewlore:rules:end -->\nMine.\n",
    );
    let section = env.ok("relo export rules -").stdout;
    for name in [
        "docs/rules.md",
        "notes.txt",
        ".cursorrules",
        "guide",
        "RULES",
        "new/a.prompt",
    ] {
        let result = env.ok(&format!("relo export rules {name} --json"));
        assert_eq!(result.stderr, "");
        assert_eq!(result.json()["files"][0]["targets"], json!([]));
        assert!(env.read(name).contains(&section), "{name}");
        env.ok(&format!("relo export rules {name}"))
            .says("already holds 3 rules.");
    }
    assert!(env.read("notes.txt").starts_with(&long));
}

#[test]
fn one_target_gives_a_file_its_form_and_its_limit() {
    let env = app();
    env.ok("relo export rules central.yml --for coderabbit");
    assert_eq!(
        env.read("central.yml"),
        env.ok("relo export rules - --for coderabbit").stdout
    );
    env.write("TEAM.md", "a".repeat(32_700));
    env.run("relo export rules TEAM.md --for agents")
        .exits(2)
        .says("no rule fits within 32768 bytes");
}

#[test]
fn a_file_that_markdown_would_damage_is_refused() {
    let env = app();
    for name in [
        "main.py",
        "package.json",
        "Makefile",
        "requirements.txt",
        "a.swift",
        "NOTES.md",
    ] {
        env.write(name, "# Mine\n");
    }
    symlink("main.py", env.path("RULES.md")).unwrap();
    symlink("package.json", env.path("AGENTS.md")).unwrap();
    let before = env.files(".");
    for (arguments, problem) in [
        ("reviewlore.yaml", "Markdown would damage"),
        ("new.json", "Markdown would damage"),
        ("main.py --for agents --force", "Markdown would damage"),
        ("RULES.md", "main.py: Markdown would damage"),
        (". --for agents", "package.json: Markdown would damage"),
        ("Makefile", "it may not be prose"),
        ("requirements.txt", "it may not be prose"),
        ("a.swift", "it may not be prose"),
        ("NOTES.md --for coderabbit", "this is no YAML file"),
        (
            ".coderabbit.yaml --for agents",
            "both CodeRabbit's YAML and",
        ),
    ] {
        env.run(&format!("relo export rules {arguments}"))
            .exits(2)
            .says(problem);
    }
    env.assert_files(".", &before);
}
