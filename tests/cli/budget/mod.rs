//! The budget of comments, the curve, the control and the primary comparison.

mod control;
mod curve;
mod gates;

use serde_json::{Value, json};

use crate::env::Env;
use crate::script::Asked;

const METRICS: &str = "data/demo/9_evaluation/metrics.json";
const BLOCK: &str = "EXPECTED-OUTPUT.md";
const CATCH: &str = "The flaw is in comment ";

/// Given the reviewer's model and the PR, the review with one sign for each comment. A `+` catches the flaw.
type Reviews = fn(&str, u64) -> &'static str;

/// Twelve PRs, of which 3 to 12 are held out, each with one reference comment.
fn study(config: &str, reviews: Reviews) -> Env {
    let env = Env::tiny_with(12);
    let project = "demo: {platform: gitlab, repo: example/demo, subject_repo: repo}";
    env.write(
        "reviewlore.yaml",
        format!("agent: relay\nsplit: {{tuning_ratio: 0.17}}\nprojects:\n  {project}\n{config}\n"),
    );
    env.record_with("relo run --backend live", |asked| {
        if asked.role == "judge" {
            return Some(verdict(asked));
        }
        let pr = (1..=12).rev().find(|pr| asked.is("review", *pr))?;
        let model = asked.file["request"]["model"].as_str().unwrap_or_default();
        Some(review(reviews(model, pr)))
    })
    .exits(0);
    env
}

fn review(signs: &str) -> String {
    let comment = |(index, sign)| match sign {
        '+' => json!({"comment": format!("{CATCH}{index}.")}),
        _ => json!({"comment": format!("Nit {index}.")}),
    };
    let comments: Value = signs.chars().enumerate().map(comment).collect();
    // Recipe 1 reads only the two lists, and recipe 2 reads them too.
    json!({"inline_comments": [], "general_comments": comments}).to_string()
}

/// The last match is named as the strongest, so that only the list of all matches gives the right rank.
fn verdict(asked: &Asked) -> String {
    let matches: Vec<usize> = (0..20)
        .filter(|index| asked.user.contains(&format!("{CATCH}{index}.")))
        .collect();
    let verdict = json!({"human_comment_index": 0, "human_summary": "s", "reasoning": "r",
        "verdict": if matches.is_empty() { "no_match" } else { "match" },
        "matched_ai_comment_index": matches.last(), "matched_ai_comment_indices": matches});
    json!({"verdicts": [verdict]}).to_string()
}

/// `wordy` catches every flaw, but in its fourth comment. `generic` catches seven, all in its first two.
fn wordy_against_generic(config: &str) -> Env {
    let conditions = "conditions: [generic, {name: wordy, model: wordy}]";
    study(&format!("{conditions}\n{config}"), |model, pr| {
        match (model, pr) {
            ("wordy", _) => "---+-",
            (_, 3..=5) => "+-+",
            (_, 6..=9) => "-+",
            _ => "--",
        }
    })
}

/// Runs again, which must ask nothing, and writes the checked block.
fn rescore(env: &Env) {
    let envelopes = env.files("data/envelopes");
    env.ok("relo run");
    env.ok("relo verify --update");
    env.assert_files("data/envelopes", &envelopes);
}

/// The lines of the checked block, without those that hold a hash.
fn block(env: &Env) -> String {
    let page = env.read(BLOCK);
    let is_figure = |line: &&str| {
        line.starts_with("demo ") && !line.contains("digest") && !line.contains("sha256")
    };
    Vec::from_iter(page.lines().filter(is_figure)).join("\n")
}
