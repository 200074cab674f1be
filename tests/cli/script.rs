//! Scripted answers, given through the relay. They test the machinery, and say nothing of any model.

use serde_json::{Value, json};

use crate::env::{Env, Transcript};

pub struct Asked {
    pub role: String,
    pub system: String,
    pub user: String,
    pub attempt: u64,
    pub file: Value,
}

impl Asked {
    pub fn is(&self, role: &str, pr: u64) -> bool {
        self.role == role && self.user.contains(&format!("Add file {pr}"))
    }

    pub fn is_lore_review(&self) -> bool {
        self.role == "review" && self.user.starts_with("<rules>")
    }

    /// The ids of the past comments that it shows under this tag.
    pub fn ids(&self, tag: &str) -> Vec<&str> {
        let opening = format!("<{tag} id=\"");
        let lines = self.user.lines();
        lines
            .filter_map(|line| line.strip_prefix(&opening)?.split('"').next())
            .collect()
    }

    /// A valid answer. Every reviewer finds the flaw of PR 5, and only one with rules finds that of PR 6.
    pub fn usual_answer(&self) -> String {
        let each = |tag: &str, entry: Value| {
            let count = self.user.matches(&format!("<{tag} index=")).count();
            let field = if tag == "reference_comment" {
                "human_comment_index"
            } else {
                "index"
            };
            let numbered = |index: usize| {
                let mut entry = entry.clone();
                entry[field] = json!(index);
                entry
            };
            (0..count).map(numbered).collect::<Vec<_>>()
        };
        let answer = match &*self.role {
            "filter" => {
                json!({"classifications": each("comment", json!({"actionable": true, "reasoning": "r"}))})
            }
            "label" => {
                json!({"labels": each("comment", json!({"category": "Logic Error", "confidence": "high"}))})
            }
            "extract" => {
                let pr = (1..=6).find(|pr| self.is("extract", *pr)).unwrap_or(0);
                json!({"candidates": [format!("Mend line {pr}.")]})
            }
            "consolidate" if self.user.contains("<comment id=") => {
                let rule = json!({"text": "Mend lines.", "dimension": "Code Defect", "comments": self.ids("comment")});
                json!({"rules": [rule]})
            }
            "review" if self.is_lore_review() => {
                let comment = json!({"comment": "A line is flawed.", "based_on": ["R1"]});
                json!({"comments": [comment]})
            }
            "consolidate" => {
                let lines = self
                    .user
                    .lines()
                    .filter(|line| line.starts_with(['R', 'C']));
                let ids: Vec<&str> = lines
                    .filter_map(|line| line.split([':', ' ']).next())
                    .filter(|id| id[1..].parse::<u32>().is_ok())
                    .collect();
                json!({"Code Defect": [{"text": format!("Mend lines, as in {}.", ids.join(" ")), "from": ids}]})
            }
            "categorize" => {
                let entry = json!({"category": "Logic Error", "generalizability": "generalizable", "lintability": "requires_llm"});
                json!({"categorizations": each("rule", entry)})
            }
            "review" => {
                let finds = self.is("review", 5) || self.system.contains("Mend");
                let comment = if finds {
                    "A line is flawed."
                } else {
                    "Add a test."
                };
                json!({"inline_comments": [], "general_comments": [{"comment": comment}]})
            }
            _ => {
                let found = self.user.contains("A line is flawed.");
                let entry = json!({"human_summary": "s", "reasoning": "r", "verdict": if found { "match" } else { "no_match" },
                    "matched_ai_comment_index": found.then_some(0)});
                json!({"verdicts": each("reference_comment", entry)})
            }
        };
        format!("Thinking.\n===FINAL_OUTPUT_BEGIN===\n```json\n{answer}\n```\n")
    }
}

impl Env {
    pub fn record(&self, line: &str) -> Transcript {
        self.record_with(line, |_| None)
    }

    /// Runs the command and answers its requests, until it waits for no more. Where `answer` returns `None`, the
    /// usual answer is given.
    pub fn record_with(
        &self,
        line: &str,
        mut answer: impl FnMut(&Asked) -> Option<String>,
    ) -> Transcript {
        let mut transcript = self.run(line);
        for _ in 0..40 {
            if !transcript.stderr.contains("waiting for answers") {
                return transcript;
            }
            for path in self
                .files("relay")
                .keys()
                .filter(|path| path.ends_with(".request.json"))
            {
                let file = self.json(path);
                let text = |name: &str| file["request"][name].as_str().unwrap().to_owned();
                let attempt = file["request"]["attempt"].as_u64().unwrap_or(1);
                let asked = Asked {
                    role: text("role"),
                    system: text("system_prompt"),
                    user: text("user_prompt"),
                    attempt,
                    file,
                };
                self.write(
                    &path.replace(".request.json", ".answer.txt"),
                    answer(&asked).unwrap_or_else(|| asked.usual_answer()),
                );
            }
            transcript = self.run(&line.replace("--force", ""));
        }
        panic!("the run never ends:\n{transcript}");
    }
}
