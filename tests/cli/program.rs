//! Shell scripts that stand in for agents' programs.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::env::Env;

/// One object that is a valid answer in every role of the tiny project.
pub fn universal_answer() -> String {
    let item = json!({"index": 0, "actionable": true, "category": "Logic Error", "confidence": "low",
        "generalizability": "generalizable", "lintability": "lintable", "human_comment_index": 0,
        "human_summary": "s", "reasoning": "r", "verdict": "match", "matched_ai_comment_index": 0});
    json!({"classifications": [item], "labels": [item], "candidates": ["Mend."], "Code Defect": ["Mend."],
        "categorizations": [item], "inline_comments": [], "general_comments": [{"comment": "Flawed."}],
        "verdicts": [item], "rules": []})
    .to_string()
}

impl Env {
    /// `bin/<name>` keeps its stdin in `$input`, logs its call, runs `then`, prints `stdout` and exits with `code`.
    pub fn install(&self, name: &str, stdout: &str, code: i32, then: &str) {
        self.write("stdout", stdout);
        let here = self.path("");
        let lines = [
            &format!("#!/bin/sh\nPATH=/usr/bin:/bin\nhere='{}'", here.display()),
            r#"[ "$1" = auth ] && exec cat "$here/login-status""#,
            r#"input=$(cat)"#,
            r#"echo call >>"$here/calls""#,
            then,
            &format!("cat \"$here/stdout\"\nexit {code}\n"),
        ];
        // A child process writes the program. If this process did, another test's child could inherit the file while
        // it is open for writing, and then it could not be run.
        let draft = self.path("bin/draft");
        let program = self.path(&format!("bin/{name}"));
        self.write("bin/draft", lines.join("\n"));
        assert!(
            std::process::Command::new("cp")
                .args([&draft, &program])
                .status()
                .unwrap()
                .success()
        );
        std::fs::set_permissions(program, std::fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn calls(&self) -> usize {
        std::fs::read_to_string(self.path("calls")).map_or(0, |calls| calls.lines().count())
    }

    /// The tiny project with the `command` agent `mine`, which runs `then` and gives the universal answer.
    pub fn with_command(then: &str) -> Self {
        let env = Self::tiny();
        env.edit(
            "reviewlore.yaml",
            "agent: relay",
            "agent: mine\nagents:\n  mine: {type: command, argv: [mine], inputs: [version], env: [RUN]}",
        );
        env.write("version", "1");
        env.install("mine", &universal_answer(), 0, then);
        env
    }
}
