//! What must hold of each parser for any text, apart from never panicking.
//!
//! The parsers are private, so this is a module of the library, under `cfg(fuzzing)`.

#![allow(
    dead_code,
    clippy::duplicate_mod,
    reason = "a file that its own module hides is included again, for a part"
)]

#[path = "../../src/source/reviews/diagnostics/mod.rs"]
mod diagnostics;
#[path = "../../src/source/forge/gerrit/message.rs"]
mod message;
#[path = "../../src/source/swe_care/dataset/patches.rs"]
mod patches;
#[path = "../../src/setup/artifact/quotes.rs"]
mod quotes;
#[path = "../../src/tasks/statuses/mod.rs"]
mod statuses;

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::backend::reply;
use crate::config::{Config, edit};
use crate::metrics::defect_match::{Reference, Remark, Rule, Target};
use crate::model::diff::Diff;
use crate::model::rules::RuleSet;
use crate::model::time::Moment;
use crate::prompt::answer;
use crate::source::records;
use crate::view::checked;
use crate::workspace::json;
use crate::{Envelope, Request, Response};

type Check = fn(&str);

const PARSERS: [(&str, Check); 14] = [
    ("answer", answer),
    ("config", config),
    ("defects", defects),
    ("diff", diff),
    ("patches", patches),
    ("quotes", quotes),
    ("records", records),
    ("replies", replies),
    ("rule-files", rule_files),
    ("rules", rules),
    ("skeletons", skeletons),
    ("test-logs", test_logs),
    ("texts", texts),
    ("values", values),
];

/// Gives `text` to the parser that `PARSER` names.
pub fn run(text: &str) {
    static CHOSEN: LazyLock<Check> = LazyLock::new(|| {
        let name = std::env::var("PARSER").unwrap_or_default();
        let found = PARSERS.iter().find(|(known, _)| *known == name);
        found
            .unwrap_or_else(|| panic!("set PARSER to one of {:?}", PARSERS.map(|(known, _)| known)))
            .1
    });
    CHOSEN(text);
}

/// For a parser of two texts.
fn halves(text: &str) -> (&str, &str) {
    text.split_once('\0').unwrap_or((text, text))
}

/// An answer that is found in a reply has the field, and is found again when it stands alone.
fn answer(text: &str) {
    if let Ok(found) = answer::parse::<Value>(text, &["a"]) {
        assert!(found.get("a").is_some());
        assert_eq!(
            answer::parse::<Value>(&found.to_string(), &["a"]),
            Ok(found)
        );
    }
}

/// An edit that is made at all leaves a valid config valid.
fn config(text: &str) {
    let parse = |text: &str| Config::parse(Path::new("f"), text, None);
    let is_valid = parse(text).is_ok();
    if let Ok(edited) = edit::extend(text, "fuzzed", &[("imported", vec![json!("2048")])]) {
        assert!(!is_valid || parse(&edited).is_ok());
    }
    let _ = edit::extend(text, "p", &[("imported", vec![json!("a")])]);
}

/// Defects are written so that as many are read back, on the same lines.
fn defects(text: &str) {
    use crate::model::defects::{Defect, parse, write};
    let (found, lines) = (parse(text), |found: &[Defect]| {
        found.iter().map(|defect| defect.line).collect::<Vec<_>>()
    });
    assert!(
        found
            .iter()
            .all(|defect| !defect.path.is_empty() && !defect.text.is_empty())
    );
    assert_eq!(lines(&parse(&write(&found))), lines(&found));
}

/// Every numbered line has an excerpt, in a file that the diff names.
fn diff(text: &str) {
    let diff = Diff::parse(text);
    assert!(diff.numbered().len() >= text.lines().map(str::len).sum());
    for hunk in diff.hunks() {
        assert!(diff.files().contains(hunk.path));
        assert!(
            hunk.lines
                .iter()
                .filter_map(|line| line.0)
                .all(|number| diff.excerpt(hunk.path, number).is_some())
        );
    }
}

/// A place in a patch scores from 0 to 1.
fn patches(text: &str) {
    let (one, other) = halves(text);
    let (earlier, later) = (patches::Patch::parse(one), patches::Patch::parse(other));
    let _ = (
        earlier.distance_to(&later),
        earlier.changed_lines("x"),
        earlier.changes_until(&later, "x", false),
    );
    let reference = Reference {
        path: Some("x"),
        line: None,
        original_line: Some(2),
        diff_hunk: Some(other),
        text: "",
    };
    for rule in [Rule::Published, Rule::Strict] {
        let score = Target::new(one, &[reference], rule).score(&[Remark {
            path: Some("x"),
            line: Some(1),
            text: "",
        }]);
        assert!(
            score
                .matches
                .iter()
                .all(|pair| (0.0..=1.0).contains(&pair.location_similarity))
        );
    }
}

/// A quotation is a part of its text, and no shorter than asked for.
fn quotes(text: &str) {
    let (quoting, source) = halves(text);
    let mut finder = quotes::Finder::new([quoting].into_iter(), 20);
    finder.search("source", source);
    for quote in finder.quotes() {
        assert!((20..=quoting[quote.span].chars().count()).contains(&quote.characters));
    }
}

/// JSON reads as JSON, whatever is done for `NaN`.
fn records(text: &str) {
    for name in ["f.json", "f.csv", "f.tsv"].map(Path::new) {
        for record in records::read(name, text, &[&["comment"]])
            .into_iter()
            .flatten()
        {
            let _ = (
                record.case(),
                record.file_and_line().is_ok(),
                record.text(&["comment"]),
                record.list("comments"),
            );
        }
    }
    let _ = diagnostics::read(Path::new("f"), text);
    let with_nan = json::parse::<Value>(Path::new("f"), &format!("[NaN,{text}]"));
    if let Ok(plain) = serde_json::from_str::<Value>(&format!("[null,{text}]")) {
        assert_eq!(with_nan.ok(), Some(plain));
    }
}

/// No agent's output gives a blank answer.
fn replies(text: &str) {
    for form in ["anthropic", "claude-code", "codex", "gemini", "openai"] {
        let response = Response {
            form: form.to_owned(),
            ..Response::text(text, None)
        };
        let reply = reply::read(
            &Envelope::new("", Request::default(), response),
            &Default::default(),
        )
        .unwrap();
        assert!(!reply.text.is_ok_and(|answer| answer.trim().is_empty()));
    }
}

/// A file that was written can be written again with the same rule, which changes nothing.
fn rule_files(text: &str) {
    use crate::source::rule_files::Target;
    use crate::source::rule_files::in_memory::export_rules;

    let (file, rule) = halves(text);
    let rules: RuleSet = serde_json::from_value(json!({"Code Defect": [rule]})).unwrap();
    for target in [Target::Claude, Target::Coderabbit] {
        if let Ok(once) = export_rules(target, file, rules.clone()) {
            assert_eq!(export_rules(target, &once, rules.clone()).unwrap(), once);
        }
    }
}

/// A list of rules that is read gives a list that reads the same.
fn rules(text: &str) {
    if let Ok(rules) = RuleSet::from_markdown(text) {
        assert_eq!(RuleSet::from_markdown(&rules.markdown()), Ok(rules));
    }
    let lines = ["a 1".to_owned()];
    assert_eq!(
        checked::stored(&checked::page_with(Some(text), &lines)).as_deref(),
        Some(&lines[..])
    );
}

/// The first line is the file's name.
fn skeletons(text: &str) {
    let (path, code) = text.split_once('\n').unwrap_or(("a.py", text));
    let _ = crate::retrieval::skeleton(path, code);
    assert!(crate::retrieval::outline(path, code, 5).len() <= 5);
}

fn test_logs(text: &str) {
    assert!(
        statuses::Statuses::from_pytest(text)
            .0
            .keys()
            .all(|id| !id.contains('\n'))
    );
}

/// Every text metric lies from 0 to 1.
fn texts(text: &str) {
    use crate::metrics::{chrf, dice, rouge_l};
    let (one, other) = halves(text);
    assert!(
        [chrf, dice, rouge_l]
            .iter()
            .all(|metric| (0.0..=1.0).contains(&metric(one, other)))
    );
    let reference = Reference {
        path: None,
        line: None,
        original_line: None,
        diff_hunk: None,
        text: one,
    };
    let score = Target::new("", &[reference], Rule::StrictInAnyScript).score(&[Remark {
        path: None,
        line: None,
        text: other,
    }]);
    assert!(
        score
            .matches
            .iter()
            .all(|pair| (0.0..=1.0).contains(&pair.description_similarity))
    );
    let _ = crate::prompt::description::by_author(Some(text));
    let description =
        message::Message::parse(&format!("Title\n{text}\nReviewed-by: MARK")).description;
    assert!(text.contains("MARK") || !description.contains("MARK"));
}

/// Dates, addresses and names. A case's name stays inside its folder.
fn values(text: &str) {
    use crate::model::{context::Context, shard::Shard, spelling};
    assert!(
        !text
            .parse::<Moment>()
            .is_ok_and(|moment| moment.end() < moment.instant())
    );
    if let Ok(context) = text.parse::<Context>() {
        assert_eq!(context.to_string().parse(), Ok(context));
    }
    let _ = spelling::line::from_text(text);
    let _ = spelling::path::Locator::new(&["a".to_owned()].into(), text.lines(), &[]).path(text);
    if let Ok(case) = records::case_id(text) {
        assert!(
            Path::new(case.as_str())
                .components()
                .all(|part| matches!(part, std::path::Component::Normal(_)))
        );
    }
    let _ = (
        crate::setup::address::parse(text, None),
        Shard::parse(text, |_| None),
    );
    let _ = crate::setup::address::parse(text, Some("gerrit"));
    let _ = crate::source::swe_care::names::model_and_setting(text);
}
