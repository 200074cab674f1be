//! Agents of `type: tool`. A shell script stands in for the tool, and the relay judges.

mod config;
mod reading;
mod running;
mod scope;

use serde_json::{Value, json};

use crate::env::Env;

const LIVE: &str = "relo run --backend live --allow-exec -y";

/// Sets `$file` to the file that the case's PR adds.
const FIND_FILE: &str = "file=$(ls f*.txt | tail -1)";

/// Prints a finding as a line of JSON, given its file, its line and its text.
const SAY: &str = r#"say() { printf '{"file": "%s", "line": %s, "comment": "%s"}\n' "$@"; }"#;

/// One finding in the diff, one further down in its file, and one in a file that the PR leaves alone.
const THREE_FINDINGS: &str =
    r#"say README 1 Elsewhere.; say "$PWD/$file" 9 Below.; say "$PWD/$file" 1 'A line is flawed.'"#;

impl Env {
    /// The tiny project, whose one condition is reviewed by the tool `lint`. `script` can use `$file` and `say`.
    fn with_tool(settings: &str, script: &str) -> Self {
        let env = Self::tiny();
        env.edit(
            "reviewlore.yaml",
            "[generic, tuned_2, tuned_all]",
            "[{name: lint, agent: lint}]",
        );
        env.configure(&format!("agents:\n  lint: {{type: tool, {settings}}}"));
        env.install_tool(script, 0);
        env
    }

    fn install_tool(&self, script: &str, code: i32) {
        self.install("lint", "", code, &[FIND_FILE, SAY, script].join("\n"));
    }

    /// Each comment of the tool's review of PR 5, as its file, line and text.
    fn findings(&self) -> Value {
        let review = self.json(&self.case_file("6_reviews", "lint", 5, "review.json"));
        let comments = ["inline_comments", "general_comments"]
            .map(|list| review[list].as_array().unwrap().clone());
        let brief = |comment: &Value| {
            json!([
                comment["file_path"],
                comment["line_number"],
                comment["comment"]
            ])
        };
        comments.concat().iter().map(brief).collect()
    }

    fn tool_envelopes(&self) -> Vec<Value> {
        let all = self.envelopes().into_values();
        all.filter(|envelope| envelope["response"]["form"] == "tool")
            .collect()
    }
}
