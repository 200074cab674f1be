//! What becomes of the files that are already there.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use insta::assert_snapshot;

use super::app;

#[test]
fn encoding_line_ends_and_mode_stay() {
    let env = app();
    let forms: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for (name, mine) in [
        ("REVIEW.md", "# Né\n"),
        (".coderabbit.yaml", "language: né\n"),
    ] {
        env.write(name, mine);
        env.ok(&format!("relo export rules {name}"));
        let plain = env.read(name);
        fs::set_permissions(env.path(name), fs::Permissions::from_mode(0o640)).unwrap();
        for encode in forms {
            let saved = |text: &str| encode(format!("\u{feff}{}", text.replace('\n', "\r\n")));
            env.write(name, saved(mine));
            env.ok(&format!("relo export rules {name}"));
            assert_eq!(fs::read(env.path(name)).unwrap(), saved(&plain));
            assert_eq!(
                fs::metadata(env.path(name)).unwrap().permissions().mode() & 0o777,
                0o640
            );
        }
    }
}

#[test]
fn a_link_stays_a_link_and_brings_the_limit_of_its_file() {
    let env = app();
    symlink("AGENTS.md", env.path("CLAUDE.md")).unwrap();
    let result = env
        .ok("relo export rules . --for claude,agents --json")
        .json();
    assert_eq!(result["files"].as_array().unwrap().len(), 1);
    assert!(env.path("CLAUDE.md").is_symlink());
    assert!(env.read("AGENTS.md").contains("Close every file."));
    env.write("AGENTS.md", "a".repeat(32_700));
    env.run("relo export rules CLAUDE.md")
        .exits(2)
        .says("no rule fits within 32768 bytes");
    symlink("REVIEW.md", env.path("REVIEW.md")).unwrap();
    env.run("relo export rules REVIEW.md")
        .exits(2)
        .says("form a loop");
}

#[test]
fn a_repositorys_link_may_lead_only_to_its_own_files() {
    let env = app();
    for path in ["outside/notes.md", "clone/.git/config"] {
        env.write(path, "Mine.\n");
    }
    symlink("../outside", env.path("clone/.github")).unwrap();
    env.run("relo export rules clone --for copilot")
        .exits(2)
        .says("a link leads to outside/copilot-instructions.md");
    for leads_to in [
        ".git/config",
        "../new/notes.md",
        "new/../../notes.md",
        ".github/new/notes.md",
        "../outside/notes.md",
    ] {
        let _ = fs::remove_file(env.path("clone/CLAUDE.md"));
        symlink(leads_to, env.path("clone/CLAUDE.md")).unwrap();
        let before = env.files(".");
        env.run("relo export rules clone --for review,claude")
            .exits(2)
            .says("clone/CLAUDE.md: a link leads to");
        env.assert_files(".", &before);
    }
    env.ok("relo export rules clone/CLAUDE.md");
    assert!(env.read("outside/notes.md").contains("Close every file."));
}

#[test]
fn nothing_is_written_unless_all_can_be() {
    let env = app();
    let refused = |problem: &str| {
        let before = env.files(".");
        env.run("relo export rules . --for review,agents")
            .exits(2)
            .says(problem);
        env.assert_files(".", &before);
    };
    env.write("AGENTS.md", "<!-- reviewlore:rules:begin -->\nMine.\n");
    refused("AGENTS.md: line 1: a begin mark without an end mark");
    env.write("AGENTS.md", b"n\xe9");
    refused("AGENTS.md: line 1 is not valid UTF-8");
    env.write("AGENTS.md", "Mine.\n");
    fs::set_permissions(env.path("AGENTS.md"), fs::Permissions::from_mode(0o444)).unwrap();
    refused("AGENTS.md: it is read-only");
}

#[test]
fn coderabbits_comments_and_layout_stay() {
    let env = app();
    let mine = "# Ours\nreviews:\n    path_instructions: # by folder\n    # Docs\n    - {path: docs/**, instructions: Be brief.}\n";
    env.write(".coderabbit.yml", mine);
    env.ok("relo export rules . --for coderabbit");
    assert_snapshot!(env.read(".coderabbit.yml"), @r#"
    # Ours
    reviews:
        path_instructions: # by folder
        - path: "**"
          instructions: |
            <!-- reviewlore:rules:begin -->
            <!-- From app/tuned_20. `relo export rules` replaces this section. -->

            ## Code Review Rules

            ### Code Defect

            - Close every file.
            - Check `@limits` before a loan.

            ### Code Style

            - Write café with its accent.

            <!-- Checksums: mDIs qA/c 2wiL -->
            <!-- reviewlore:rules:end -->
        # Docs
        - {path: docs/**, instructions: Be brief.}
    "#);
}

#[test]
fn a_new_scoped_copilot_file_applies_to_every_path() {
    let env = app();
    let path = ".github/instructions/review.instructions.md";
    env.ok(&format!("relo export rules {path}"));
    assert!(
        env.read(path)
            .starts_with("---\napplyTo: \"**\"\n---\n\n<!-- reviewlore:rules:begin -->\n")
    );
    env.ok(&format!("relo export rules {path}"))
        .says("already holds");
}

#[test]
fn it_warns_when_a_tool_may_not_heed_the_file() {
    let env = app();
    env.write("claude.md", "Mine.\n".repeat(200));
    env.ok("relo export rules claude.md")
        .says("looks for `CLAUDE.md`")
        .says("Claude Code advises under 200");
    env.write("AGENTS.override.md", "");
    env.ok("relo export rules AGENTS.md")
        .says("Codex reads the AGENTS.override.md beside it instead");
}
