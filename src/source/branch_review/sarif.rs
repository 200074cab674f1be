//! A review as SARIF 2.1.0, for editors and code scanning.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{TOOL, markdown, rule_id};
use crate::model::branch_review::{BranchComment, BranchReview, Level};
use crate::view::branch_review::{quote, rule_behind, shown_precedents};
use crate::view::daily_rules::instruction;
use crate::view::screen::printable;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

const ENCODED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'_')
    .remove(b'.');

pub fn write(review: &BranchReview) -> Value {
    let mut rules = IndexMap::new();
    let mut results = Vec::new();
    for comment in &review.comments {
        let description = match comment.rules.first() {
            Some(rule) => instruction(rule),
            None => "A review comment that rests on no rule.".to_owned(),
        };
        let id = rule_id(comment);
        let text = json!({"text": plain(&description)});
        let rule =
            json!({"id": id, "shortDescription": text, "fullDescription": text, "help": text});
        rules.insert(id, rule);
        // reviewdog would post the plain text as Markdown, if it had no other.
        let as_markdown = with_literal_braces(&markdown::body(comment));
        results.push(json!({
            "ruleId": id,
            "level": match comment.level {
                Level::Critical | Level::Major => "error",
                Level::Medium => "warning",
                Level::Minor => "note",
            },
            "message": {"text": message(comment), "markdown": as_markdown},
            "locations": [{"physicalLocation": location(comment)}],
        }));
    }
    let driver = json!({
        "name": TOOL,
        "version": env!("CARGO_PKG_VERSION"),
        "rules": Vec::from_iter(rules.into_values()),
    });
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    })
}

fn location(comment: &BranchComment) -> Value {
    let uri = utf8_percent_encode(&comment.anchor.path, ENCODED_IN_PATH).to_string();
    let mut region = json!({"startLine": comment.anchor.line});
    let mut code = comment.code.iter();
    if let Some(line) = code.find(|line| Some(line.number) == comment.line_number) {
        region["snippet"] = json!({"text": line.text});
    }
    json!({"artifactLocation": {"uri": uri, "uriBaseId": "%SRCROOT%"}, "region": region})
}

fn message(comment: &BranchComment) -> String {
    let mut paragraphs = vec![comment.comment.clone()];
    paragraphs.extend(comment.rules.iter().map(rule_behind));
    for precedent in shown_precedents(comment) {
        paragraphs.push(format!("PR {}: {}", precedent.pr_number, quote(precedent)));
    }
    plain(&paragraphs.join("\n\n"))
}

/// SARIF reads `[words](address)` as a link, even in plain text.
fn plain(text: &str) -> String {
    with_literal_braces(&printable(text).replace("](", "] ("))
}

/// SARIF reads `{0}` as a placeholder, and two braces as one.
fn with_literal_braces(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}
