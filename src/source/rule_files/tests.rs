//! Any rule text stays text, and any layout of a file keeps its own bytes.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Parser, Tag};

use super::in_memory::export_rules;
use super::section::{BEGIN, END};
use super::*;

fn export(target: Target, old: &str, texts: &[impl ToString]) -> Result<String> {
    let rule = |text: String| Rule {
        dimension: "Code Defect",
        text,
        source_prs: [3, 5].into(),
        ..Rule::default()
    };
    let rules = RuleSet::new(texts.iter().map(ToString::to_string).map(rule));
    export_rules(target, old, rules)
}

/// Exports, and checks that a later export replaces all of an earlier one.
#[track_caller]
fn export_repeatedly(target: Target, old: &str) -> String {
    let run = |old: &str, rule: &str| {
        export(target, old, &[rule]).unwrap_or_else(|error| panic!("{old:?}: {error}"))
    };
    let new = run(old, "Né.");
    assert_eq!(run(&new, "Né."), new);
    assert_eq!(run(&run(old, "Another é rule."), "Né."), new);
    new
}

#[test]
fn a_last_line_of_spaces_does_not_indent_the_mark() {
    for old in ["Mine.\n\n ", "Mine.\n\n    ", "\n\n\t"] {
        assert!(
            export_repeatedly(Target::Agents, old).starts_with(&format!("{old}\n{BEGIN}\n")),
            "{old:?}"
        );
    }
}

#[test]
fn the_section_goes_at_the_end_or_under_the_users_own_heading() {
    let quoted = format!("```\n{BEGIN}\n```\n~~~~\n{END}\n~~~\n~~~~\nSee `{BEGIN}`.");
    assert!(
        export_repeatedly(Target::Agents, &quoted).starts_with(&format!("{quoted}\n\n{BEGIN}\n"))
    );
    for newline in ["\n", "\r\n", "\r"] {
        let new = export_repeatedly(
            Target::Agents,
            &"## Code Review Rules\nMine.\n## Build\nmake".replace('\n', newline),
        );
        let expected = format!(
            "## Code Review Rules\nMine.\n\n{BEGIN}\n<!-- From a/b. `relo export rules` replaces this section. -->\n\n\
             ### Code Defect\n\n- Né. (PRs 3, 5)\n\n<!-- Checksums: 66Ee -->\n{END}\n\n## Build\nmake"
        );
        assert_eq!(new, expected.replace('\n', newline));
    }
}

#[test]
fn marks_that_are_not_one_pair_are_refused() {
    for (old, problem) in [
        (
            format!("a\n{BEGIN}\nmine"),
            "line 2: a begin mark without an end mark",
        ),
        (
            format!("{END}\n{BEGIN}"),
            "line 1: an end mark without a begin mark",
        ),
        (
            format!("{BEGIN}\n{END}\n{BEGIN}\n{END}"),
            "line 3: a second begin mark",
        ),
        (
            format!("{BEGIN}\n{END}\n{END}"),
            "line 3: a second end mark",
        ),
        (format!("{BEGIN}\n{END} mine"), "line 2: a damaged mark"),
        (
            "<!-- reviewlore:rules:begn -->".to_owned(),
            "line 1: a damaged mark",
        ),
        (
            "```sh\nmake".to_owned(),
            "a code fence or HTML block is never closed, and would swallow the rules",
        ),
    ] {
        assert_eq!(
            export(Target::Review, &old, &["A."]).unwrap_err().message,
            format!("file: {problem}")
        );
    }
}

/// CodeRabbit's file with the usual rule, and one for a folder.
fn with_scoped_rule(old: &str) -> String {
    let rules = serde_json::json!({"Code Defect": [
        {"text": "Né.", "source_prs": [3, 5]},
        {"text": "Be brief.", "paths": ["docs/"], "precedents": []},
    ]});
    export_rules(
        Target::Coderabbit,
        old,
        serde_json::from_value(rules).unwrap(),
    )
    .unwrap()
}

#[test]
fn every_layout_of_coderabbits_file_is_only_added_to() {
    for old in [
        "",
        "# only é a comment",
        "---\n",
        "language: en # é\n",
        "  language: en",
        "reviews:",
        "reviews: # none\nchat: {}\n",
        "'reviews':\n    # why\n    profile: chill\n",
        "reviews:\n  path_instructions:\n  # - path: old\n  profile: chill\n",
        "reviews:\n  path_instructions:\n  - path: a\n    instructions: |\n      é\n",
        "reviews:\n    path_instructions: # mine\n\n        # first\n        -   path: a\n            instructions: b",
        "reviews:\n  path_instructions: [{path: a, instructions: b}] # mine\n",
        "reviews:\n  path_instructions:\n    [\n      {path: a, instructions: b},\n    ]\n",
        "reviews: {profile: chill}\n",
        "reviews: {path_instructions: []}\n",
        "{\"language\": \"en\"}",
    ] {
        for old in ["\n", "\r\n", "\r"].map(|newline| old.replace('\n', newline)) {
            let new = export_repeatedly(Target::Coderabbit, &old);
            let mut rest = new.chars();
            assert!(
                old.chars().all(|c| rest.any(|kept| kept == c)),
                "{old:?} became {new:?}"
            );
            assert!(
                !old.contains("\r\n") || !new.replace("\r\n", "").contains(['\r', '\n']),
                "{new:?}"
            );
            let scoped = with_scoped_rule(&new);
            assert!(scoped.contains("\"docs/**\""), "{scoped:?}");
            assert_eq!(with_scoped_rule(&scoped), scoped);
            let back = export(Target::Coderabbit, &scoped, &["Né."]).unwrap();
            let is_flow = !new.contains("instructions: |");
            assert!(back == new || is_flow, "{new:?} became {back:?}");
            assert!(!back.contains("Be brief."), "{back:?}");
        }
    }
}

#[test]
fn an_empty_value_gives_way_to_a_block() {
    let expected = export_repeatedly(
        Target::Coderabbit,
        "reviews:\n  path_instructions: # none\nchat: {}\n",
    );
    for empty in ["[]", "[ ]", "null", "~"] {
        let old = format!("reviews:\n  path_instructions: {empty} # none\nchat: {{}}\n");
        assert_eq!(export_repeatedly(Target::Coderabbit, &old), expected);
    }
    assert_eq!(
        export_repeatedly(Target::Coderabbit, "reviews: {}\n"),
        export_repeatedly(Target::Coderabbit, "reviews:\n")
    );
}

#[test]
fn what_the_user_changed_in_our_entry_outside_the_marks_stays() {
    let edited = export_repeatedly(Target::Coderabbit, "")
        .replace("\"**\"", "src/**")
        .replace(": |\n", ": |- # ours\n        Be brief.\n")
        + "        Be kind.\n\n  # next\n  profile: chill\n";
    assert_eq!(export_repeatedly(Target::Coderabbit, &edited), edited);
}

#[test]
fn yaml_that_an_edit_would_harm_is_refused() {
    let entry = format!("  - instructions: \"{BEGIN}\\n{END}\"\n");
    for (old, problem) in [
        (
            "reviews:\n  path_instructions: &list\n  - path: a\nother: *list\n",
            "without changing something else",
        ),
        (
            "list: &list []\nreviews:\n  path_instructions: *list\n",
            "without changing something else",
        ),
        (
            "base: &b {path_instructions: [{path: a}]}\nreviews:\n  <<: *b\n",
            "without changing something else",
        ),
        ("reviews: yes please", "expected a mapping `reviews`"),
        (
            "reviews:\n  path_instructions: {path: a}",
            "expected a mapping `reviews`",
        ),
        ("reviews: [", "not valid YAML"),
        (
            "language:\u{a0}en\nreviews:\n",
            "line 1 has a no-break space",
        ),
        (
            &format!("reviews:\n  path_instructions:\n{entry}{entry}"),
            "entries 1 and 2 both hold the marks",
        ),
    ] {
        let message = export(Target::Coderabbit, old, &["A."])
            .unwrap_err()
            .message;
        assert!(message.contains(problem), "{old:?}: {message}");
    }
}

const AWKWARD: &str = "(<!-- reviewlore:rules:(begin|end) -->|<!--|-->|```|~~~|@a/b|&#64;|&commat;|\\[a\\]\\(b\\)|\
    \\[a\\]: b|<a href=b>|<=|1\\. |[-+*_#>|:'\"!&@<()\\[\\]]|[`\\\\ ]|[\\x00\\t\\r\\n\\x1b\\x7f\\x85\\u2028\\uFEFF\\uFFFF]|\
    a|\\PC){1,10}";

proptest! {
    #![proptest_config(Config { cases: 1024, failure_persistence: None, rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn rule_text_stays_text(mut texts in vec(AWKWARD, 1..4)) {
        texts.push("Last.".to_owned());
        let markdown = export(Target::Claude, "[a]: relative.md\n", &texts).unwrap();
        let mut items = 0;
        let mut html = 0;
        let mut blocks = 0;
        for event in Parser::new(&markdown) {
            match event {
                Event::Text(text) => prop_assert!(!text.contains('@'), "{markdown}"),
                Event::Start(Tag::Item) => items += 1,
                Event::Html(_) => html += 1,
                Event::Start(Tag::Heading { .. } | Tag::List(_)) => blocks += 1,
                Event::Start(Tag::HtmlBlock | Tag::Emphasis | Tag::Strong) | Event::Code(_) | Event::End(_) => {}
                other => prop_assert!(false, "{other:?} in {markdown}"),
            }
        }
        let distinct: BTreeSet<String> = texts.iter().map(|text| crate::model::rules::one_line(text)).collect();
        prop_assert_eq!((items, html, blocks), (distinct.iter().filter(|text| !text.is_empty()).count(), 4, 3));
        prop_assert_eq!(&export(Target::Claude, &markdown, &texts).unwrap(), &markdown);

        for old in ["", "{}"] {
            let yaml = export(Target::Coderabbit, old, &texts).unwrap();
            let entry = serde_json::json!({"path": "**", "instructions": markdown[markdown.find(BEGIN).unwrap()..]});
            let parsed: serde_json::Value = serde_saphyr::from_str(&yaml).unwrap();
            let mut expected = serde_json::json!({"reviews": {"path_instructions": [entry]}});
            if old.is_empty() {
                expected["inheritance"] = true.into();
            }
            prop_assert_eq!(parsed, expected);
            prop_assert_eq!(&export(Target::Coderabbit, &yaml, &texts).unwrap(), &yaml);
        }
    }
}
