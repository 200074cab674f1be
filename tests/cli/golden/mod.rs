//! Golden sets: importing them, judging for precision, and leaderboards.

mod aacr;
mod budget;
mod commits;
mod gates;
mod judging;
mod partial;
mod profiles;
mod published;
mod ranking;
mod repository;
mod reviews;
mod sets;

use serde_json::{Value, json};

use crate::env::{Env, Transcript};
use crate::script::Asked;

/// A comment is about the issue that its first word names.
const GOLDEN: &str = "\
pr,title,language,severity,comment
1,Add a cache,Rust,High,Leak: the file is never closed.
1,Add a cache,Rust,Low,Typo: the name is misspelt.
2,Parse dates,Go,Critical,\"Crash: an empty date panics, always.\"
3,Add a flag,Go,Medium,Default: the flag is on by default.
";

fn tagged<'a>(text: &'a str, tag: &str) -> Vec<&'a str> {
    text.split(&format!("<{tag} index="))
        .skip(1)
        .map(|element| element.lines().nth(1).unwrap())
        .collect()
}

fn scripted(asked: &Asked) -> Option<String> {
    let issue = |text: &str| text.split(':').next().unwrap().to_owned();
    let answer = match &*asked.role {
        "judge" => {
            let verdict = |(index, golden): (usize, &&str)| {
                let candidates = tagged(&asked.user, "candidate").into_iter().enumerate();
                let all: Vec<usize> = candidates
                    .filter(|(_, candidate)| issue(candidate) == issue(golden))
                    .map(|(index, _)| index)
                    .collect();
                json!({"human_comment_index": index, "human_summary": "s", "reasoning": "r", "matched_ai_comment_indices": all,
                    "matched_ai_comment_index": all.first(), "verdict": if all.is_empty() { "no_match" } else { "match" }})
            };
            json!({"verdicts": tagged(&asked.user, "golden_comment").iter().enumerate().map(verdict).collect::<Value>()})
        }
        // A reviewer finds the issues that the added lines name.
        "review" if asked.user.contains("+// ") => {
            let found = asked
                .user
                .lines()
                .filter_map(|line| line.split_once("+// "));
            let comments: Value = found.map(|(_, text)| json!({"comment": text})).collect();
            json!({"inline_comments": [], "general_comments": comments})
        }
        "itemize" => {
            let items = asked
                .user
                .lines()
                .filter_map(|line| line.strip_prefix("- "));
            json!({"issues": items.map(|item| json!({"comment": item, "optional": item.contains("(nit)")})).collect::<Value>()})
        }
        _ => return None,
    };
    Some(answer.to_string())
}

impl Env {
    /// The project `ours`, with no condition yet.
    fn golden() -> Self {
        let env = Self::empty();
        env.write("golden.csv", GOLDEN);
        env.ok("relo import golden golden.csv --project ours");
        env.configure("agent: relay");
        env
    }

    fn import(&self, file: &str, content: &str) -> Transcript {
        self.write(file, content);
        self.run(&format!(
            "relo import reviews {} --project ours",
            file.split('/').next().unwrap()
        ))
    }

    fn judge_all(&self) -> Transcript {
        self.record_with("relo run --backend live", scripted)
    }

    /// `tool TP/FP/FN` for each row of a judge's leaderboard.
    fn board(&self, judge: &str, flags: &str) -> Vec<String> {
        let results = self.run(&format!("relo results --json {flags}")).json();
        let rows = results["projects"]["ours"]["leaderboards"][judge]["rows"]
            .as_array()
            .unwrap()
            .iter();
        rows.map(|row| {
            format!(
                "{} {}/{}/{}",
                row["condition"].as_str().unwrap(),
                row["tp"],
                row["fp"],
                row["fn"]
            )
        })
        .collect()
    }
}
