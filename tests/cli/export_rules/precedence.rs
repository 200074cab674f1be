//! An export never switches off the settings or instructions that a team already has.

use serde_json::Value;

use super::app;

#[test]
fn a_coderabbit_file_without_settings_inherits_and_one_with_settings_stays_as_it_is() {
    for (old, inheritance) in [
        (None, Some(true)),
        (Some(""), Some(true)),
        (Some("\u{feff}# Ours\r\n---\r\n"), Some(true)),
        (Some("language: en\n"), None),
        (Some("inheritance: false\n"), Some(false)),
    ] {
        let env = app();
        if let Some(old) = old {
            env.write(".coderabbit.yaml", old);
        }
        assert_eq!(env.ok("relo export rules . --for coderabbit").stderr, "");
        let yaml = env.read(".coderabbit.yaml");
        let config: Value = serde_saphyr::from_str(yaml.trim_start_matches('\u{feff}')).unwrap();
        assert_eq!(config["inheritance"].as_bool(), inheritance, "{yaml}");
        env.ok("relo export rules . --for coderabbit")
            .says("already holds");
    }
}

#[test]
fn a_file_that_would_outrank_the_teams_own_is_refused() {
    for (theirs, content, arguments, problem) in [
        (
            ".coderabbit.config.ts",
            "export default {}",
            ". --for review,coderabbit",
            "would ignore .coderabbit.config.ts",
        ),
        (
            ".coderabbit.config.ts",
            "export default {}",
            ".coderabbit.yml",
            "would ignore .coderabbit.config.ts",
        ),
        (
            ".coderabbit.yml",
            "language: en",
            ".coderabbit.yaml",
            "would ignore .coderabbit.yml",
        ),
        (
            ".coderabbit.yaml",
            "remote_config: {url: ours}",
            ". --for coderabbit",
            "`remote_config`",
        ),
        (
            "greptile.json",
            "{}",
            ". --for greptile",
            "would ignore greptile.json",
        ),
        (
            "greptile.json",
            "{}",
            ".greptile/rules.md",
            "would ignore greptile.json",
        ),
        (
            "web/app/AGENTS.md",
            "Ours.",
            ". --for claude",
            "would ignore web/app/AGENTS.md",
        ),
    ] {
        let env = app();
        env.write(theirs, content);
        let before = env.files(".");
        env.run(&format!("relo export rules {arguments}"))
            .exits(2)
            .says(problem);
        env.assert_files(".", &before);
    }
}

#[test]
fn what_is_switched_off_already_is_only_warned_of() {
    let env = app();
    env.write("greptile.json", "{}");
    env.write(".greptile/config.json", "{}");
    env.write(".coderabbit.config.ts", "export default {}");
    env.write(".coderabbit.yaml", "reviews:\n");
    env.ok("relo export rules . --for greptile,coderabbit")
        .says("it outranks greptile.json")
        .says("it outranks .coderabbit.config.ts")
        .says("add `inheritance: true`");
}

#[test]
fn a_new_claude_file_imports_the_agents_file_that_it_would_hide() {
    for (path, start) in [
        ("CLAUDE.md", "@AGENTS.md\n\n<!--"),
        (".claude/CLAUDE.md", "@../AGENTS.md\n\n<!--"),
        ("web/CLAUDE.md", "@../AGENTS.md\n\n<!--"),
    ] {
        let env = app();
        env.write(".git/HEAD", "");
        env.write("AGENTS.md", "Ours.\n");
        env.write("node_modules/theirs/AGENTS.md", "Theirs.\n");
        env.ok(&format!("relo export rules {path}"));
        assert!(env.read(path).starts_with(start), "{}", env.read(path));
        env.ok(&format!("relo export rules {path}"))
            .says("already holds");
    }
    let env = app();
    env.write("AGENTS.md", "Ours.\n");
    env.write("CLAUDE.md", "Ours too.\n");
    env.ok("relo export rules CLAUDE.md");
    assert!(!env.read("CLAUDE.md").contains("@AGENTS.md"));
}
