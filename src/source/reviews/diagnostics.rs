//! The findings of one run of a tool, as SARIF or as reviewdog's rdjson.

use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::model::instance::number_or_null;
use crate::model::review::AiComment;
use crate::source::records;

/// `None` if the file is of neither kind.
pub fn read(path: &Path, content: &str) -> Result<Option<Vec<AiComment>>> {
    let values = records::json_values(path, content)?.unwrap_or_default();
    let is_diagnostic =
        |value: &Value| value.get("message").is_some() && value["location"].is_object();
    let names_case = |value: &Value| records::CASE.iter().any(|name| value.get(name).is_some());
    let comments: Result<Vec<_>, String> = match &values[..] {
        [(_, log)] if log["runs"].as_array().is_some_and(Vec::is_empty) => {
            Err("it holds no run, so this is no review".to_owned())
        }
        [(_, log)] if log["runs"].is_array() => items(&log["runs"])
            .map(sarif)
            .collect::<Result<Vec<_>, _>>()
            .map(|runs| runs.concat()),
        [(_, run)] if run["diagnostics"].is_array() => {
            rdjson(items(&run["diagnostics"]), &run["severity"])
        }
        [(_, list)] if items(list).any(is_diagnostic) && !items(list).any(names_case) => {
            rdjson(items(list), &Value::Null)
        }
        lines if lines.iter().any(|(_, value)| is_diagnostic(value)) => {
            rdjson(lines.iter().map(|(_, value)| value), &Value::Null)
        }
        _ => return Ok(None),
    };
    comments
        .map(Some)
        .map_err(|problem| Error::in_file(path, problem))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn comment(
    text: Option<String>,
    file: Option<String>,
    line: &Value,
    level: Option<&str>,
) -> Result<AiComment, String> {
    let importance = match level.map(|level| level.trim().to_lowercase()).as_deref() {
        Some("error") => Some("high"),
        Some("warning") => Some("medium"),
        Some("note" | "info") => Some("low"),
        None | Some("none" | "unknown_severity") => None,
        Some(other) => return Err(format!("`{other}` is not a level")),
    };
    let number = number_or_null(line).map_err(|_| format!("{line} is not a line number"))?;
    Ok(AiComment {
        line_number: file.as_ref().and(number),
        file_path: file,
        importance: importance.map(str::to_owned),
        comment: text
            .filter(|text| !text.trim().is_empty())
            .ok_or("it has no message")?,
        ..AiComment::default()
    })
}

fn in_finding(number: usize) -> impl Fn(String) -> String {
    move |problem| format!("finding {number}: {problem}")
}

fn rdjson<'a>(
    diagnostics: impl Iterator<Item = &'a Value>,
    default_severity: &Value,
) -> Result<Vec<AiComment>, String> {
    let mut comments = Vec::new();
    for (diagnostic, number) in diagnostics.zip(1..) {
        let location = &diagnostic["location"];
        let text = diagnostic["message"].as_str().map(str::to_owned);
        let file = location["path"].as_str().map(str::to_owned);
        let line = &location["range"]["start"]["line"];
        let severity = diagnostic["severity"]
            .as_str()
            .or(default_severity.as_str());
        comments.push(comment(text, file, line, severity).map_err(in_finding(number))?);
    }
    Ok(comments)
}

fn sarif(run: &Value) -> Result<Vec<AiComment>, String> {
    // In SARIF, a run without `results` did not finish. That is not a tool that found nothing.
    if !run["results"].is_array()
        || items(&run["invocations"]).any(|invocation| invocation["executionSuccessful"] == false)
    {
        return Err("the tool's run failed, so this is no review".to_owned());
    }
    let mut comments = Vec::new();
    for (result, number) in items(&run["results"]).zip(1..) {
        if is_finding(result) {
            comments.push(sarif_comment(result, &run["tool"]).map_err(in_finding(number))?);
        }
    }
    Ok(comments)
}

fn is_word(value: &Value, word: &str) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.eq_ignore_ascii_case(word))
}

/// SARIF also lists checks that passed, and findings that are suppressed or fixed.
fn is_finding(result: &Value) -> bool {
    let is_suppressed = items(&result["suppressions"])
        .map(|suppression| &suppression["status"])
        .any(|status| status.is_null() || is_word(status, "accepted"));
    let is_passed = is_word(&result["kind"], "pass") || is_word(&result["kind"], "notApplicable");
    !is_suppressed && !is_passed && !is_word(&result["baselineState"], "absent")
}

fn sarif_comment(result: &Value, tool: &Value) -> Result<AiComment, String> {
    let rule = rule_of(result, tool).unwrap_or(&Value::Null);
    let message = &result["message"];
    let template = message["text"]
        .as_str()
        .or(message["markdown"].as_str())
        .or_else(|| rule["messageStrings"][message["id"].as_str()?]["text"].as_str());
    let text = template.map(|template| filled(template, &message["arguments"]));
    let location = &result["locations"][0]["physicalLocation"];
    let file = location["artifactLocation"]["uri"].as_str().map(|uri| {
        percent_encoding::percent_decode_str(uri.trim_start_matches("file://"))
            .decode_utf8_lossy()
            .into_owned()
    });
    let level = result["level"]
        .as_str()
        .or(rule["defaultConfiguration"]["level"].as_str())
        .unwrap_or("warning");
    comment(text, file, &location["region"]["startLine"], Some(level))
}

/// CodeQL keeps its rules in the tool's extensions.
fn rule_of<'a>(result: &Value, tool: &'a Value) -> Option<&'a Value> {
    let by_index =
        |list: &'a Value, index: &Value| list.get(usize::try_from(index.as_u64()?).ok()?);
    let extension = by_index(
        &tool["extensions"],
        &result["rule"]["toolComponent"]["index"],
    );
    let rules = &extension.unwrap_or(&tool["driver"])["rules"];
    let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
    by_index(rules, &result["ruleIndex"])
        .or_else(|| by_index(rules, &result["rule"]["index"]))
        .or_else(|| items(rules).find(|rule| rule["id"].as_str() == id))
}

/// Fills in a message's placeholders. It takes one pass, since an argument is often code with braces of its own.
fn filled(message: &str, arguments: &Value) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{([0-9]+)\}").expect("the pattern is valid"));
    let argument = |found: &Captures| {
        found[1]
            .parse::<usize>()
            .ok()
            .and_then(|index| arguments[index].as_str())
            .unwrap_or(&found[0])
            .to_owned()
    };
    PLACEHOLDER.replace_all(message, argument).into_owned()
}
