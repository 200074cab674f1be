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
            .flat_map(|it| it["comments"]["nodes"].as_array().unwrap().clone())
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

/// Each path with each type that it has.
fn shapes(path: &str, value: &Value, found: &mut BTreeSet<(String, &'static str)>) {
    let kind = match value {
        Value::Object(fields) => {
            fields
                .iter()
                .for_each(|(name, field)| shapes(&format!("{path}.{name}"), field, found));
            "object"
        }
        Value::Array(items) => {
            items
                .iter()
                .for_each(|item| shapes(&format!("{path}[]"), item, found));
            "array"
        }
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => {
            ["time", "other time"][usize::from(text.len() != 20)]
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
    let (mut ours, mut real) = (BTreeSet::new(), BTreeSet::new());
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
    real_prs().iter().for_each(|pr| shapes("", pr, &mut real));
    // The schema alone vouches for the fields that the real query did not ask for.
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

/// The collector and the mock both rest on this. Without its commit, one real comment has a later number.
#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn a_real_hunk_ends_at_the_original_line_while_the_original_commit_is_known() {
    let (prs, mut checked) = (real_prs(), 0);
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
        let start: usize = header
            .split_once(own)
            .unwrap()
            .1
            .split([',', ' '])
            .next()
            .unwrap()
            .parse()
            .unwrap();
        assert_eq!(
            comment["originalLine"],
            start
                + lines
                    .lines()
                    .filter(|it| !it.starts_with([other, '\\']))
                    .count()
                - 1,
            "{comment}"
        );
        checked += 1;
    }
    assert_eq!(checked, 17);
}
