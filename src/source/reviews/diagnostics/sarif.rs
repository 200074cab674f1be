//! Reads SARIF 2.1.0, in which a result may give its rule, its message and its file by reference.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::{Findings, comment, importance, in_finding, items};
use crate::model::instance::number_or_null;
use crate::model::review::AiComment;
use crate::model::spelling::path;

/// A chain of base folders that is longer than this is taken for a loop.
const MOST_BASES: usize = 32;

pub fn read(log: &Value) -> Result<Findings, String> {
    if items(&log["runs"]).next().is_none() {
        return Err("it holds no run, so this is no review".to_owned());
    }
    let mut findings = Findings::default();
    for run in items(&log["runs"]) {
        // A run without `results` did not finish. That is not a tool that found nothing.
        if !run["results"].is_array()
            || items(&run["invocations"])
                .any(|invocation| invocation["executionSuccessful"] == false)
        {
            return Err("the tool's run failed, so this is no review".to_owned());
        }
        for (result, number) in items(&run["results"]).zip(1..) {
            if is_finding(result) {
                findings
                    .comments
                    .push(read_result(result, run).map_err(in_finding(number))?);
            }
        }
        let bases = run["originalUriBaseIds"].as_object().into_iter().flatten();
        for uri in bases.filter_map(|(_, base)| base["uri"].as_str()) {
            if is_absolute(uri) {
                findings.roots.push(decoded(uri));
            }
        }
    }
    Ok(findings)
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

fn read_result(result: &Value, run: &Value) -> Result<AiComment, String> {
    let component = component(result, &run["tool"]);
    let rule = rule(result, component).unwrap_or(&Value::Null);
    let location = items(&result["locations"])
        .find_map(|location| location.get("physicalLocation"))
        .unwrap_or(&Value::Null);
    let artifact = location
        .get("artifactLocation")
        .unwrap_or(&result["analysisTarget"]);
    let level = result["level"]
        .as_str()
        .or(rule["defaultConfiguration"]["level"].as_str())
        .unwrap_or("warning");
    comment(
        message(result, rule, component)?,
        file(artifact, run)?,
        &location["region"]["startLine"],
        &location["region"]["endLine"],
        importance(level)?,
    )
}

fn by_index<'a>(list: &'a Value, index: &Value) -> Option<&'a Value> {
    list.get(usize::try_from(number_or_null(index).ok()??).ok()?)
}

fn by_field<'a>(list: &'a Value, field: &str, wanted: Option<&str>) -> Option<&'a Value> {
    let wanted = wanted?;
    items(list).find(|item| item[field] == wanted)
}

/// The part of the tool that defines a result's rule. CodeQL keeps its rules in the tool's extensions.
fn component<'a>(result: &Value, tool: &'a Value) -> &'a Value {
    let reference = &result["rule"]["toolComponent"];
    let extensions = &tool["extensions"];
    by_index(extensions, &reference["index"])
        .or_else(|| by_field(extensions, "guid", reference["guid"].as_str()))
        .or_else(|| by_field(extensions, "name", reference["name"].as_str()))
        .unwrap_or(&tool["driver"])
}

fn rule<'a>(result: &Value, component: &'a Value) -> Option<&'a Value> {
    let rules = &component["rules"];
    let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
    by_index(rules, &result["ruleIndex"])
        .or_else(|| by_index(rules, &result["rule"]["index"]))
        .or_else(|| by_field(rules, "guid", result["rule"]["guid"].as_str()))
        .or_else(|| by_field(rules, "id", id))
        // A result may narrow its rule's id by one more part, as in `CA5350/md5`.
        .or_else(|| by_field(rules, "id", Some(id?.rsplit_once('/')?.0)))
}

fn message(result: &Value, rule: &Value, component: &Value) -> Result<Option<String>, String> {
    fn wording(message: &Value) -> Option<&str> {
        message["text"].as_str().or(message["markdown"].as_str())
    }
    let message = &result["message"];
    let arguments = &message["arguments"];
    let text = match (wording(message), message["id"].as_str()) {
        // Many tools quote code here without doubling its braces, so text without arguments is taken as it stands.
        (Some(text), _) if items(arguments).next().is_none() => text.to_owned(),
        (Some(template), _) => filled(template, arguments),
        (None, Some(id)) => {
            let template = wording(&rule["messageStrings"][id])
                .or(wording(&component["globalMessageStrings"][id]))
                .ok_or_else(|| {
                    format!("neither its rule nor its tool defines the message `{id}`")
                })?;
            filled(template, arguments)
        }
        (None, None) => return Ok(None),
    };
    Ok(Some(without_links(&text, result)))
}

/// Fills in a message's placeholders. It takes one pass, since an argument is often code with braces of its own.
fn filled(template: &str, arguments: &Value) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{\{|\}\}|\{([0-9]+)\}").expect("the pattern is valid"));
    let replacement = |found: &Captures| {
        let Some(index) = found.get(1) else {
            // A doubled brace stands for one.
            return found[0][1..].to_owned();
        };
        match index
            .as_str()
            .parse()
            .ok()
            .and_then(|index: usize| arguments.get(index))
        {
            Some(Value::String(argument)) => argument.clone(),
            Some(other) => other.to_string(),
            None => found[0].to_owned(),
        }
    };
    PLACEHOLDER.replace_all(template, replacement).into_owned()
}

/// `[user input](1)` links to one of the result's locations, which a comment does not keep. Its words stay.
fn without_links(text: &str, result: &Value) -> String {
    static LINK: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\[((?:[^\[\]\\]|\\.)*)\]\(([0-9]+)\)").expect("the pattern is valid")
    });
    let words = |found: &Captures| {
        let mut locations = items(&result["relatedLocations"]).chain(items(&result["locations"]));
        let is_link = found[2]
            .parse()
            .is_ok_and(|id: u64| locations.any(|location| location["id"] == id));
        if is_link {
            found[1].replace("\\[", "[").replace("\\]", "]")
        } else {
            found[0].to_owned()
        }
    };
    LINK.replace_all(text, words).into_owned()
}

/// The path that an artifact location gives, by itself or as an index, after those of its base folders.
fn file(artifact: &Value, run: &Value) -> Result<Option<String>, String> {
    let index = &artifact["index"];
    let location = if artifact["uri"].is_null() && matches!(number_or_null(index), Ok(Some(_))) {
        let listed = by_index(&run["artifacts"], index);
        &listed
            .ok_or_else(|| format!("its file is artifact {index}, which the run does not list"))?["location"]
    } else {
        artifact
    };
    let Some(mut uri) = location["uri"].as_str().map(str::to_owned) else {
        return Ok(None);
    };
    let mut base_id = location["uriBaseId"].as_str();
    for _ in 0..MOST_BASES {
        let Some(id) = base_id.filter(|_| !is_absolute(&uri)) else {
            return Ok(Some(decoded(&uri)));
        };
        // A base that the run does not define, such as `%SRCROOT%`, is the top of the repository.
        let base = &run["originalUriBaseIds"][id];
        if let Some(folder) = base["uri"].as_str().filter(|folder| !folder.is_empty()) {
            uri = format!("{}/{uri}", folder.trim_end_matches('/'));
        }
        base_id = base["uriBaseId"].as_str();
    }
    Err("its `uriBaseId` leads into a loop".to_owned())
}

fn is_absolute(uri: &str) -> bool {
    !uri.starts_with("..") && path::is_absolute(&decoded(uri))
}

fn decoded(uri: &str) -> String {
    if path::is_file_uri(uri) {
        path::plain(uri)
    } else {
        path::plain(&path::percent_decoded(uri))
    }
}
