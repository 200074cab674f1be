//! What model services really send. Each test has a mock, on the loopback interface, with one service's shape.

mod answers;
mod costs;
mod errors;
pub mod mock;
#[cfg(unix)]
mod programs;

use serde_json::{Value, json};

use self::mock::Mock;
use crate::env::Env;

const RUN: &str = "relo run --backend live -y --jobs 1";
const FINDING: &str = "The retry loop never ends.";
const DRAFT: &str = "The counter is unused.";

/// A benchmark whose condition `ours` is reviewed by agent `api`, and judged by rule.
struct Study {
    recipe: u32,
    /// The agent's settings, apart from its URL.
    agent: &'static str,
    /// What follows the mock's address in the URL.
    path: &'static str,
    output: &'static str,
    cases: usize,
    added_lines: usize,
}

const STUDY: Study = Study {
    recipe: 2,
    agent: "type: openai, model: m",
    path: "/v1",
    output: "json",
    cases: 1,
    added_lines: 2,
};

impl Study {
    fn served_by(&self, mock: &Mock) -> Env {
        let settings = format!("{}, base_url: '{}{}'", self.agent, mock.url, self.path);
        self.with_agent(&settings)
    }

    fn with_agent(&self, settings: &str) -> Env {
        let env = Env::empty();
        let count = self.added_lines;
        let lines = "+tries = retry(tries, limit)\n".repeat(count);
        let diff = format!(
            "diff --git a/net.py b/net.py\n--- /dev/null\n+++ b/net.py\n@@ -0,0 +1,{count} @@\n{lines}"
        );
        let case = |number| {
            json!({"case": format!("c{number}"), "title": format!("Change {number}"), "diff": diff,
                "comments": [{"comment": FINDING, "file_path": "net.py", "line_number": 1}]})
        };
        let cases: Value = (1..=self.cases).map(case).collect();
        env.write("golden.json", cases.to_string());
        env.ok("relo import golden golden.json --project p");
        let Self { recipe, output, .. } = self;
        let config = format!(
            "recipe: {recipe}
agent: api
agents: {{api: {{{settings}}}}}
backend: {{retries: 1, retry_delay: 0}}
projects:
  p:
    platform: imported
    judges: [{{name: judge, method: strict_rule}}]
    conditions: [{{name: ours, agent: api, output: {output}}}]
"
        );
        env.write("reviewlore.yaml", config);
        env
    }
}

fn review(comment: &str) -> String {
    let comment = json!({"file_path": "net.py", "line_number": 1, "comment": comment});
    json!({"inline_comments": [comment], "general_comments": []}).to_string()
}

/// A chat completion of the model `m`.
fn chat(content: impl Into<Value>, finish_reason: &str) -> Value {
    let message = json!({"role": "assistant", "content": content.into()});
    json!({"object": "chat.completion", "model": "m",
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]})
}

fn good_chat() -> Value {
    chat(review(FINDING), "stop")
}

fn stream(contents: &[Value], finish_reason: &str) -> String {
    let mut body = String::new();
    for content in contents {
        let choice = json!({"delta": {"content": content}, "finish_reason": null});
        body += &format!("data: {}\n\n", json!({"model": "m", "choices": [choice]}));
    }
    let end = json!({"choices": [{"delta": {}, "finish_reason": finish_reason}]});
    body + &format!("data: {end}\n\ndata: [DONE]\n\n")
}

/// A message of the Anthropic API, which starts with its thinking.
fn message(text: &str, stop_reason: &str) -> Value {
    json!({"type": "message", "model": "m", "stop_reason": stop_reason,
        "content": [{"type": "thinking", "thinking": DRAFT}, {"type": "text", "text": text}],
        "usage": {"input_tokens": 400, "output_tokens": 100}})
}

fn metadata(env: &Env) -> Value {
    env.json("data/p/6_reviews/ours/metadata.json")
}

fn failures(env: &Env) -> Vec<String> {
    let metadata = metadata(env);
    let failures = metadata["failures"].as_array().unwrap().iter();
    failures
        .map(|failure| failure["reason"].as_str().unwrap().to_owned())
        .collect()
}

/// The text of all stored reviews.
fn reviews(env: &Env) -> String {
    let mut files = env.files("data/p/6_reviews");
    files.retain(|path, _| path.ends_with("review.json"));
    String::from_utf8(files.into_values().flatten().collect()).unwrap()
}
