//! SARIF and rdjson as linters write them.

use serde_json::{Value, json};

use super::{FILE, LEAK, STRICT_RULE, benchmark, caught, import_reviews, imported};

fn result(message: Value, artifact: Value) -> Value {
    let location = json!({"artifactLocation": artifact, "region": {"startLine": 7}});
    json!({"ruleId": "R/sub", "message": message, "locations": [{"physicalLocation": location}]})
}

fn diagnostic(path: &str, severity: Value) -> Value {
    json!({"message": LEAK, "severity": severity, "location": {"path": path, "range": {"start": {"line": 7}}}})
}

#[test]
fn absolute_paths_are_caught_in_every_format_and_recipe() {
    let uri = json!({"uri": "file:///D:/a/web/app/gr%C3%B6%C3%9Fe.py"});
    let sarif = json!({"runs": [{"results": [result(json!({"text": LEAK}), uri)]}]});
    for recipe in [1, 2] {
        let env = benchmark(recipe, LEAK, STRICT_RULE);
        for (file, content) in [
            ("a/1.sarif", sarif.to_string()),
            (
                "b/1.rdjsonl",
                diagnostic("/builds/web/app/größe.py", json!(2)).to_string(),
            ),
            (
                "c/all.csv",
                format!("pr,location,severity,comment\n1,D:\\web\\app\\größe.py:7,medium,{LEAK}"),
            ),
        ] {
            assert_eq!(import_reviews(&env, file, content).exits(0).stderr, "");
            assert_eq!(
                imported(&env, &file[..1], "pr_1"),
                [format!("{FILE}:7 medium {LEAK}")]
            );
        }
        env.ok("relo run");
        assert_eq!(["a", "b", "c"].map(|tool| caught(&env, tool)), [1, 1, 1]);
    }
}

#[test]
fn a_root_comes_from_another_case_or_from_the_user() {
    let env = benchmark(1, LEAK, STRICT_RULE);
    let elsewhere = diagnostic("/ci/web/lib/util.py", Value::Null);
    let expected = [format!("lib/util.py:7 - {LEAK}")];
    import_reviews(&env, "a/2.rdjsonl", &elsewhere)
        .exits(0)
        .says("kept the absolute path of 1 comment, such as /ci/web/lib/util.py");
    env.ok("relo import reviews a --project p --root /ci/web --force");
    assert_eq!(imported(&env, "a", "pr_2"), expected);

    env.write("b/2.rdjsonl", elsewhere.to_string());
    import_reviews(
        &env,
        "b/1.rdjsonl",
        diagnostic("/ci/web/app/größe.py", Value::Null),
    )
    .exits(0);
    assert_eq!(imported(&env, "b", "pr_2"), expected);
}

#[test]
fn a_sarif_message_or_file_may_be_given_by_reference() {
    let env = benchmark(1, LEAK, STRICT_RULE);
    let here = || json!({"uri": "app/a.py"});
    let mut of_extension = result(json!({"id": "own"}), json!({"index": 1}));
    of_extension["rule"] = json!({"toolComponent": {"name": "pack"}});
    let mut linked = result(
        json!({"text": "From [input](1), in calls[0](2) and {{ x }}."}),
        here(),
    );
    linked["relatedLocations"] = json!([{"id": 1}]);
    let mut run = json!({
        "tool": {
            "driver": {
                "globalMessageStrings": {"shared": {"text": "{0} is {{open}}."}, "m": {"text": "Outranked."}},
                "rules": [{"id": "R", "messageStrings": {"m": {"text": "Of the rule."}}}],
            },
            "extensions": [{"name": "pack", "globalMessageStrings": {"own": {"text": "Of the pack."}}}],
        },
        "originalUriBaseIds": {"TOP": {"uri": "file:///ci/my%20web/"}, "APP": {"uri": "app/", "uriBaseId": "TOP"}},
        "artifacts": [{"location": here()}, {"location": {"uri": "b.py", "uriBaseId": "APP"}}],
        "results": [
            result(json!({"id": "shared", "arguments": ["{{f}}"]}), json!({"index": 0})),
            result(json!({"id": "m"}), json!({"uri": "vendor/app/größe.py", "uriBaseId": "TOP"})),
            result(json!({"text": "{{{0}}}", "arguments": ["x"]}), json!({"uri": "c.py", "uriBaseId": "%SRCROOT%"})),
            of_extension,
            linked,
        ],
    });
    import_reviews(&env, "a/1.sarif", json!({"runs": [run]})).exits(0);
    assert_eq!(
        imported(&env, "a", "pr_1"),
        [
            "app/a.py:7 medium {{f}} is {open}.",
            "vendor/app/größe.py:7 medium Of the rule.",
            "c.py:7 medium {x}",
            "app/b.py:7 medium Of the pack.",
            "app/a.py:7 medium From input, in calls[0](2) and {{ x }}.",
        ]
    );

    run["originalUriBaseIds"]["LOOP"] = json!({"uri": "x/", "uriBaseId": "LOOP"});
    for (message, artifact, problem) in [
        (
            json!({"id": "gone"}),
            here(),
            "finding 1: neither its rule nor its tool defines the message `gone`",
        ),
        (
            json!({"id": "m"}),
            json!({"index": 9}),
            "its file is artifact 9, which the run does not list",
        ),
        (
            json!({"id": "m"}),
            json!({"uri": "a", "uriBaseId": "LOOP"}),
            "its `uriBaseId` leads into a loop",
        ),
    ] {
        run["results"] = json!([result(message, artifact)]);
        import_reviews(&env, "b/1.sarif", json!({"runs": [run]}))
            .exits(2)
            .says(problem);
    }
}

#[test]
fn a_clean_run_in_rdjson_is_silence() {
    let env = benchmark(1, LEAK, STRICT_RULE);
    for (file, content) in [
        ("a/1.rdjson", ""),
        ("b/1.rdjsonl", "\r\n"),
        ("c/1.rdjson", "{}"),
        (
            "d/1.json",
            r#"{"source": {"name": "lint"}, "severity": "WARNING"}"#,
        ),
        ("e/1.rdjson.json", r#"{"diagnostics": null}"#),
    ] {
        import_reviews(&env, file, content)
            .exits(0)
            .says("0 comments on 1 case (0 in prose, 1 silent)");
    }
    import_reviews(&env, "f/1.sarif", "")
        .exits(2)
        .says("it is empty");
    import_reviews(&env, "g/1.rdjson", r#"{"source": {}, "error": "crashed"}"#).exits(2);
}

#[test]
fn a_tools_own_json_is_not_taken_for_rdjson_without_its_places() {
    let env = benchmark(2, LEAK, STRICT_RULE);
    let own = json!([{"message": LEAK, "filename": "a.py", "location": {"row": 7, "column": 1}}]);
    import_reviews(&env, "a/1.json", own)
        .exits(2)
        .says("finding 1: its location has `row`");
}

#[test]
fn a_severity_in_rdjson_may_be_its_number() {
    let env = benchmark(1, LEAK, STRICT_RULE);
    let diagnostics =
        [json!(0), json!(1), json!("2"), json!(3.0)].map(|number| diagnostic("a.py", number));
    import_reviews(
        &env,
        "a/1.rdjson",
        json!({"severity": 3, "diagnostics": diagnostics}),
    )
    .exits(0);
    let expected = ["low", "high", "medium", "low"].map(|level| format!("a.py:7 {level} {LEAK}"));
    assert_eq!(imported(&env, "a", "pr_1"), expected);
    import_reviews(&env, "b/1.rdjsonl", diagnostic("a.py", json!(4)))
        .exits(2)
        .says("finding 1: `4` is not a level");
}

#[test]
fn a_message_loses_its_colours() {
    let env = benchmark(1, LEAK, STRICT_RULE);
    let coloured = json!({"message": "\x1b[31mUnused\x1b[0m name\n", "location": {"path": "a.py"}});
    import_reviews(&env, "a/1.rdjsonl", coloured).exits(0);
    assert_eq!(imported(&env, "a", "pr_1"), ["a.py:null - Unused name"]);
}
