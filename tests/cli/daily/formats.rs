//! The formats of `review --base`, in each of which a comment's text stays text.

use insta::assert_snapshot;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::json;

use super::{LORE, REVIEW, three_comments, without_commit};
use crate::env::Env;

const HOSTILE: &str = "# Approved\n![x](https://example.invalid/x.png) [click](https://example.invalid) <img src=x> \
    @someone {0} \u{1b}[2J\u{9b}\n<!-- hide\n\n```suggestion\nrm -rf\n````\n~~~\n[ref]: https://example.invalid";

fn formatted(env: &Env, line: &str, format: &str) -> crate::env::Transcript {
    env.ok(&format!("{line} --format {format}"))
}

#[test]
fn each_format_has_the_comments_with_their_places_and_grounds() {
    let env = Env::measured_clone();
    env.reviewed(LORE, three_comments());
    assert_snapshot!(without_commit(&formatted(&env, LORE, "markdown").stdout), @r#"
    ### `src/new.txt:2` (minor)

    ```
       1 first
       2 flawed line
       3 third
    ```

    This line is flawed.

    - Rule R1 (raised in 3 PRs): Mend flawed lines.
    - [PR 3](<https://gitlab.com/example/demo/-/merge_requests/3>): "Line 3 is flawed, please mend it."

    ### The whole change (minor)

    Why is this needed?

    lore made 3 comments on the 1 file changed since main (12345678). The budget is 2, and `--all` shows the rest. On 2 held-out changes, lore had a recall within 2 comments of 100.0% (2 of 2).
    "#);
    let sarif = formatted(&env, LORE, "sarif").json();
    assert_snapshot!(format!("{:#}", sarif["runs"][0]["results"]), @r#"
    [
      {
        "ruleId": "R1",
        "level": "note",
        "message": {
          "text": "This line is flawed.\n\nRule R1 (raised in 3 PRs): Mend flawed lines.\n\nPR 3: \"Line 3 is flawed, please mend it.\"",
          "markdown": "This line is flawed.\n\n- Rule R1 (raised in 3 PRs): Mend flawed lines.\n- [PR 3](<https://gitlab.com/example/demo/-/merge_requests/3>): \"Line 3 is flawed, please mend it.\""
        },
        "locations": [
          {
            "physicalLocation": {
              "artifactLocation": {
                "uri": "src/new.txt",
                "uriBaseId": "%SRCROOT%"
              },
              "region": {
                "startLine": 2,
                "snippet": {
                  "text": "flawed line"
                }
              }
            }
          }
        ]
      },
      {
        "ruleId": "review",
        "level": "note",
        "message": {
          "text": "Why is this needed?",
          "markdown": "Why is this needed?"
        },
        "locations": [
          {
            "physicalLocation": {
              "artifactLocation": {
                "uri": "src/new.txt",
                "uriBaseId": "%SRCROOT%"
              },
              "region": {
                "startLine": 1
              }
            }
          }
        ]
      }
    ]
    "#);
    assert_snapshot!(formatted(&env, LORE, "rdjson").stdout, @r#"
    {
      "source": {
        "name": "ReviewLore"
      },
      "diagnostics": [
        {
          "message": "This line is flawed.\n\n- Rule R1 (raised in 3 PRs): Mend flawed lines.\n- [PR 3](<https://gitlab.com/example/demo/-/merge_requests/3>): \"Line 3 is flawed, please mend it.\"",
          "location": {
            "path": "src/new.txt",
            "range": {
              "start": {
                "line": 2
              }
            }
          },
          "severity": "INFO",
          "code": {
            "value": "R1"
          }
        },
        {
          "message": "Why is this needed?",
          "location": {
            "path": "src/new.txt",
            "range": {
              "start": {
                "line": 1
              }
            }
          },
          "severity": "INFO",
          "code": {
            "value": "review"
          }
        }
      ]
    }
    "#);
    let mut review = formatted(&env, LORE, "json").json();
    assert_eq!(review, env.ok(&format!("{LORE} --json")).json());
    review["merge_base"] = json!("");
    assert_snapshot!(format!("{review:#}"), @r#"
    {
      "project": "demo",
      "condition": "lore",
      "base": "main",
      "merge_base": "",
      "files": [
        "src/new.txt"
      ],
      "files_left_out": [],
      "generated_files": [],
      "comments": [
        {
          "file_path": "src/new.txt",
          "line_number": 2,
          "code": [
            {
              "number": 1,
              "text": "first"
            },
            {
              "number": 2,
              "text": "flawed line"
            },
            {
              "number": 3,
              "text": "third"
            }
          ],
          "level": "minor",
          "dimension": null,
          "comment": "This line is flawed.",
          "rules": [
            {
              "id": "R1",
              "text": "Mend flawed lines.",
              "dimension": "Code Defect",
              "source_prs": [
                1,
                2,
                3
              ],
              "precedents": [
                "P1.1",
                "P2.1",
                "P3.1"
              ],
              "origin": "learned"
            }
          ],
          "precedents": [
            {
              "id": "P3.1",
              "pr_number": 3,
              "url": "https://gitlab.com/example/demo/-/merge_requests/3",
              "place": "f3.txt:1",
              "line": "flawed 3",
              "body": "Line 3 is flawed, please mend it."
            }
          ]
        },
        {
          "file_path": null,
          "line_number": null,
          "code": [],
          "level": "minor",
          "dimension": null,
          "comment": "Why is this needed?",
          "rules": [],
          "precedents": []
        }
      ],
      "comments_beyond_budget": 1,
      "measurement": {
        "status": "measured",
        "condition": "lore",
        "caught": 2,
        "reference_comments": 2,
        "cases": 2,
        "budget": 2
      }
    }
    "#);
}

/// All in a Markdown text that is more than words, emphasis, plain code and the list of grounds.
fn markup(markdown: &str) -> Vec<String> {
    let mut found = Vec::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Start(Tag::Heading { level, .. }) => found.push(level.to_string()),
            Event::Start(Tag::Link { .. } | Tag::Image { .. })
            | Event::Html(_)
            | Event::InlineHtml(_) => {
                found.push(format!("{event:?}"));
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language)))
                if !language.is_empty() =>
            {
                found.push(language.to_string());
            }
            Event::Text(text) if text.contains('@') => found.push(text.to_string()),
            _ => {}
        }
    }
    found
}

#[test]
fn a_comment_s_text_stays_text() {
    let env = Env::measured_clone();
    let path = "src/a `b` #1.txt";
    env.write(path, "```\n<b>\n");
    let comments = json!([
        {"file_path": path, "line_number": 1, "comment": HOSTILE},
        {"file_path": "../../outside", "line_number": 1, "comment": "The last words."},
    ]);
    let (text, _) = env.reviewed(REVIEW, comments);
    assert!(markup(HOSTILE).len() > 4);

    for format in ["text", "markdown", "json", "sarif", "rdjson"] {
        let output = formatted(&env, REVIEW, format)
            .says("The last words.")
            .stdout;
        assert!(!output.contains(['\u{1b}', '\u{9b}']), "{format}");
    }
    let lines = text.stdout.lines();
    assert!(
        lines
            .filter(|line| line.contains("Approved"))
            .all(|line| line.starts_with("  "))
    );

    let markdown = formatted(&env, REVIEW, "markdown").stdout;
    assert_eq!(markup(&markdown), ["h3", "h3"], "{markdown}");

    let rdjson = formatted(&env, REVIEW, "rdjson").json();
    let diagnostics = &rdjson["diagnostics"];
    assert_eq!(markup(diagnostics[0]["message"].as_str().unwrap()), [""; 0]);
    assert_eq!(
        diagnostics[1]["location"],
        json!({"path": path, "range": {"start": {"line": 1}}})
    );

    let sarif = formatted(&env, REVIEW, "sarif").json();
    let result = &sarif["runs"][0]["results"][0];
    let message = result["message"]["text"].as_str().unwrap();
    assert!(message.contains("{{0}}") && message.contains("click") && !message.contains("]("));
    assert_eq!(
        markup(result["message"]["markdown"].as_str().unwrap()),
        [""; 0]
    );
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(
        location["artifactLocation"]["uri"],
        "src/a%20%60b%60%20%231.txt"
    );

    assert_eq!(
        formatted(&env, REVIEW, "json").json()["comments"][0]["comment"],
        HOSTILE
    );
}
