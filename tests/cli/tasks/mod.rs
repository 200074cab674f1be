//! `export swe-bench` and `check-tasks`, on a small repository whose tests are shell scripts. These tests need `git`.
#![cfg(all(unix, has_git))]

mod check;
mod export;
mod grading;
mod guards;
mod runners;

use std::process::Command;

use serde_json::{Value, json};

use crate::env::Env;

const CLONE: &str = "repos/example__demo";
const CHECK: &str = "relo check-tasks tasks.jsonl --specs specs.yaml --repo-cache repos";

/// Its `answer` is wrong. `run` is an executable behind a link, and runs the scripts that it is given.
const START: &str = r#"
echo 41 > answer
printf '#!/bin/sh\nfor test; do sh "$test"; done\n' > runner
chmod +x runner
ln -s runner run"#;

struct Demo {
    env: Env,
    base: String,
}

impl Demo {
    /// `start` is a script that makes the files of the first commit.
    fn with(start: &str) -> Self {
        let mut env = Env::empty();
        env.set("PATH", std::env::var("PATH").unwrap());
        env.write(&format!("{CLONE}/README"), "demo\n");
        let mut demo = Self {
            env,
            base: String::new(),
        };
        demo.sh("git init -q");
        demo.base = demo.commit(start);
        demo
    }

    fn new() -> Self {
        let demo = Self::with(START);
        demo.spec("install: touch installed, test_cmd: test -e installed && ./run");
        demo
    }

    /// Runs a script in the clone.
    #[track_caller]
    fn sh(&self, script: &str) -> String {
        let mut sh = Command::new("sh");
        sh.args(["-ec", script])
            .current_dir(self.env.path(CLONE))
            .env_clear()
            .env("GIT_CONFIG_NOSYSTEM", "1");
        let output = sh
            .env("PATH", std::env::var("PATH").unwrap())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    fn commit(&self, script: &str) -> String {
        let commit =
            "git -c user.name=author-1 -c user.email=author-1@example.invalid commit -qm change";
        self.sh(&format!(
            "{script}\ngit add -A\n{commit}\ngit rev-parse HEAD"
        ))
        .trim()
        .to_owned()
    }

    fn spec(&self, keys: &str) {
        self.env
            .write("specs.yaml", format!("example/demo:\n  1.10: {{{keys}}}\n"));
    }

    /// Its patch mends the answer, and its test patch adds `script`.
    fn task(&self, number: u64, script: &str) -> Value {
        json!({
            "repo": "example/demo", "instance_id": format!("example__demo-{number}"), "base_commit": self.base,
            "patch": "--- a/answer\n+++ b/answer\n@@ -1 +1 @@\n-41\n+42\n", "test_patch": adding("test_a.sh", script),
            "problem_statement": "The answer is wrong\u{2028}", "version": "1.10",
        })
    }

    fn tasks(&self, tasks: &[Value]) {
        self.env.write(
            "tasks.jsonl",
            tasks
                .iter()
                .map(|task| format!("{task}\n"))
                .collect::<String>(),
        );
    }

    fn lines(&self, path: &str) -> Vec<Value> {
        self.env
            .read(path)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }
}

/// A test that the patch mends, and one that always passes.
const TESTS: &str = r#"grep -q 42 answer && echo "PASSED a::answer[is - 42]" || echo "FAILED a::answer[is - 42] - 41"; echo PASSED a::steady"#;

/// A patch that adds a file of one line.
fn adding(path: &str, line: &str) -> String {
    format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+{line}\n")
}

fn with(mut task: Value, field: &str, value: impl Into<Value>) -> Value {
    task[field] = value.into();
    task
}
