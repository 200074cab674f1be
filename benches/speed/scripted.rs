//! The agent `scripted`, whose answers are valid, of a realistic length, and mean nothing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use reviewlore::{Answering, Backend, Call, Envelope, Request, Response};
use serde_json::{Value, json};

use crate::generated::Writer;

const DIMENSIONS: [&str; 4] = [
    "Code Defect",
    "Maintainability and Readability",
    "Performance Issue",
    "Code Style",
];
/// A rule has about 200 bytes, so a full rule set has 40 KB.
const RULES: usize = 200;

struct Scripted {
    writer: Writer,
    /// A shorter answer is padded with reasoning before its JSON.
    min_answer_bytes: usize,
}

/// Runs the workspace live against the scripted agent.
pub fn record(folder: &Path, min_answer_bytes: usize) {
    let line = [
        "relo",
        "run",
        "--backend",
        "live",
        "-y",
        "-q",
        "--jobs",
        "8",
        "-C",
    ]
    .map(Into::into);
    let arguments = line.into_iter().chain([folder.as_os_str().to_owned()]);
    let agent = Arc::new(Scripted {
        writer: Writer::seeded(2),
        min_answer_bytes,
    });
    assert!(
        reviewlore::run_with_agent(arguments, "scripted", agent) == ExitCode::SUCCESS,
        "the recording failed"
    );
}

impl Backend for Scripted {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        let request = call.request();
        let mut seed = DefaultHasher::new();
        call.slot().hash(&mut seed);
        let mut writer = self.writer.reseeded(seed.finish() as u32);
        let answer = answer(&mut writer, request).to_string();
        let reasoning = writer.text(self.min_answer_bytes.saturating_sub(answer.len() + 40));
        let text = format!("{reasoning}\n===FINAL_OUTPUT_BEGIN===\n```json\n{answer}\n```\n");
        Box::pin(async move {
            Ok(Envelope::new(
                call.slot(),
                request.clone(),
                Response::text(text, None),
            ))
        })
    }
}

fn answer(writer: &mut Writer, request: &Request) -> Value {
    let indices = |tag: &str| {
        0..request
            .user_prompt
            .matches(&format!("<{tag} index="))
            .count()
    };
    match &*request.role {
        "filter" => {
            let entry =
                |index| json!({"index": index, "actionable": true, "reasoning": writer.prose(15)});
            json!({"classifications": indices("comment").map(entry).collect::<Value>()})
        }
        "label" => {
            let entry = |index| json!({"index": index, "category": "Logic Error", "confidence": "high", "reasoning": writer.prose(15)});
            json!({"labels": indices("comment").map(entry).collect::<Value>()})
        }
        "extract" => {
            json!({"candidates": (0..2 + writer.below(3)).map(|_| writer.text(200)).collect::<Value>()})
        }
        "consolidate" => consolidated(writer, &request.user_prompt),
        "categorize" => {
            let entry = |index| {
                json!({"index": index, "reasoning": writer.prose(15), "category": "Logic Error",
                    "generalizability": "generalizable", "lintability": "requires_llm"})
            };
            json!({"categorizations": indices("rule").map(entry).collect::<Value>()})
        }
        "review" => {
            let comment = |_| {
                json!({"file_path": "pkg/module_0.py", "line_number": 1 + writer.below(18), "dimension": DIMENSIONS[0],
                    "importance": "minor", "comment": writer.text(250)})
            };
            json!({"inline_comments": (0..5).map(comment).collect::<Value>(), "general_comments": []})
        }
        _ => {
            let verdict = |index| {
                let found = if writer.below(3) == 0 {
                    Some(writer.below(5))
                } else {
                    None
                };
                json!({"human_comment_index": index, "human_summary": writer.prose(12), "reasoning": writer.prose(40),
                    "verdict": if found.is_some() { "match" } else { "no_match" }, "matched_ai_comment_index": found})
            };
            json!({"verdicts": indices("reference_comment").map(verdict).collect::<Value>()})
        }
    }
}

/// Each candidate becomes a rule, until there are enough.
fn consolidated(writer: &mut Writer, prompt: &str) -> Value {
    let ids = |letter: char| {
        let first_words = prompt
            .lines()
            .filter_map(|line| line.split([':', ' ']).next());
        first_words.filter(move |id| {
            id.strip_prefix(letter)
                .is_some_and(|number| number.parse::<u32>().is_ok())
        })
    };
    let room = RULES.saturating_sub(ids('R').count());
    let mut answer = json!({});
    for (index, dimension) in DIMENSIONS.iter().enumerate() {
        let own = ids('C').take(room).skip(index).step_by(DIMENSIONS.len());
        answer[dimension] = own
            .map(|id| json!({"text": writer.text(195), "from": [id]}))
            .collect();
    }
    answer["dropped"] = ids('C')
        .skip(room)
        .map(|id| json!({"id": id, "reason": "Covered."}))
        .collect();
    answer
}
