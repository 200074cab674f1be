//! The GitHub mock and the collector, against replies that GitHub really gave.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::mock::*;

/// Real PRs. Their query reached comments through reviews, and here each is put into its thread.
fn real_prs() -> Vec<Value> {
    let data = std::env::var("REVIEWLORE_CONFORMANCE_DATA")
        .expect("REVIEWLORE_CONFORMANCE_DATA names the data");
    let path = format!("{data}/swe-care/spring-projects__spring-framework_graphql_prs_data.jsonl");
    let lines = std::fs::read_to_string(path).unwrap();
    let threaded = |line: &str| {
        let mut pr: Value = serde_json::from_str(line).unwrap();
        let reviews = pr["reviews"]["nodes"].as_array().unwrap().iter();
        let comments: Vec<Value> = reviews
            .flat_map(|review| review["comments"]["nodes"].as_array().unwrap().clone())
            .collect();
        for thread in pr["reviewThreads"]["nodes"].as_array_mut().unwrap() {
            for comment in thread["comments"]["nodes"].as_array_mut().unwrap() {
                *comment = comments
                    .iter()
                    .find(|whole| whole["id"] == comment["id"])
                    .unwrap()
                    .clone();
            }
        }
        pr
    };
    lines.lines().map(threaded).collect()
}

/// Collects every path in `value`, paired with each type that occurs there.
fn shapes(path: &str, value: &Value, found: &mut BTreeSet<(String, &'static str)>) {
    let kind = match value {
        Value::Object(fields) => {
            for (name, field) in fields {
                shapes(&format!("{path}.{name}"), field, found);
            }
            "object"
        }
        Value::Array(items) => {
            for item in items {
                shapes(&format!("{path}[]"), item, found);
            }
            "array"
        }
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => {
            if text.len() == 20 {
                "time"
            } else {
                "other time"
            }
        }
        Value::String(text) if text.len() == 40 && text.parse::<git2::Oid>().is_ok() => "object id",
        Value::String(text) if text.starts_with("@@ -") && !text.ends_with('\n') => "hunk",
        Value::String(_) => "text",
        Value::Number(_) => "number",
        Value::Bool(_) => "boolean",
        Value::Null => "null",
    };
    found.insert((path.to_owned(), kind));
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_github_mock_replies_in_the_real_shapes() {
    let mock = Mock::with(
        Platform::GitHub,
        [Pr::new(1, Workflow::Merge), Pr::unreviewed(2)],
    );
    let env = mock.env();
    env.collection("min_review_threads: 0");
    env.ok("relo collect");
    let mut ours = BTreeSet::new();
    let mut real = BTreeSet::new();
    for request in mock
        .requests()
        .iter()
        .filter(|request| request.body["operationName"] == "PullRequest")
    {
        shapes(
            "",
            &mock.graphql(&request.body)["data"]["found"]["pullRequest"],
            &mut ours,
        );
    }
    for pr in real_prs() {
        shapes("", &pr, &mut real);
    }
    // The real query did not ask for these fields, so only the schema can check them.
    let not_asked = [
        ".mergeCommit",
        ".userContentEdits",
        ".timelineItems",
        ".__typename",
        ".subjectType",
        ".state",
        ".outdated",
    ];
    ours.retain(|(path, _)| !not_asked.iter().any(|field| path.contains(field)));
    assert!(ours.len() > 30, "{ours:?}");
    assert_eq!(json!(Vec::from_iter(ours.difference(&real))), json!([]));
}

/// The collector and the mock both rely on this. It does not hold for one real comment whose commit is unknown.
#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn a_real_hunk_ends_at_the_original_line_while_the_original_commit_is_known() {
    let prs = real_prs();
    let mut checked = 0;
    for thread in prs
        .iter()
        .flat_map(|pr| pr["reviewThreads"]["nodes"].as_array().unwrap())
    {
        let comment = &thread["comments"]["nodes"][0];
        if comment["originalCommit"].is_null() {
            continue;
        }
        let (header, lines) = comment["diffHunk"]
            .as_str()
            .unwrap()
            .split_once('\n')
            .unwrap();
        let (own, other) = if thread["diffSide"] == "LEFT" {
            ('-', '+')
        } else {
            ('+', '-')
        };
        let (_, range) = header.split_once(own).unwrap();
        let start: usize = range.split([',', ' ']).next().unwrap().parse().unwrap();
        let own_lines = lines
            .lines()
            .filter(|line| !line.starts_with([other, '\\']))
            .count();
        assert_eq!(comment["originalLine"], start + own_lines - 1, "{comment}");
        checked += 1;
    }
    assert_eq!(checked, 17);
}
