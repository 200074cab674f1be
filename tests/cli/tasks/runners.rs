//! `check-tasks` on what real test runners report.

use serde_json::{Value, json};

use super::{CHECK, Demo};

/// The result for a candidate whose runner reports `before` without the patch, and `after` with it.
fn check(before: &str, after: &str, spec: &str) -> Value {
    let demo = Demo::with(&format!(
        "echo 41 > answer\ncat > 41.txt <<'END'\n{before}\nEND\ncat > 42.txt <<'END'\n{after}\nEND"
    ));
    demo.spec(&format!("test_args: none, {spec}"));
    demo.tasks(&[demo.task(1, "true")]);
    demo.env.ok(&format!("{CHECK} --allow-exec --json")).json()["results"][0].clone()
}

const JUNIT: &str = "test_cmd: cp $(cat answer).txt out.xml, junit_xml: out.xml";

#[test]
fn nodes_namesakes_and_colour_codes_hide_no_test() {
    let report = |failure: &str| {
        format!(
            r#"<testsuites><testsuite name="read"><testcase name="works" classname="test">{failure}</testcase></testsuite>
            <testsuite name="write"><testcase name="works" classname="test"/><testcase name="flushes" classname="test"/></testsuite>
            <testsuite name="seek"><testcase name="works" classname="test"><skipped/></testcase></testsuite></testsuites>"#
        )
    };
    let result = check(
        &report("<failure message=\"\x1b[31m41\x1b[39m\"/>"),
        &report(""),
        JUNIT,
    );
    assert_eq!(result["fail_to_pass"], json!(["read::test::works"]));
    assert_eq!(
        result["pass_to_pass"],
        json!(["test::flushes", "write::test::works"])
    );
}

#[test]
fn a_test_that_passes_only_on_a_rerun_is_flaky() {
    let report = |first: &str, second: &str| {
        format!(
            r#"<testsuite><testcase name="a">{first}</testcase><testcase name="b">{second}</testcase></testsuite>"#
        )
    };
    let result = check(
        &report("<failure/>", ""),
        &report("", "<flakyFailure/>"),
        JUNIT,
    );
    assert_eq!(result["outcome"], "flaky");
    assert_eq!(result["flaky"], json!(["b"]));
}

#[test]
fn a_subtest_that_the_patch_mends_makes_a_task() {
    let passed = "=== short test summary info ===\nPASSED t.py::T::test_sum";
    let failed = format!("{passed}\nSUBFAILED(i=1) t.py::T::test_sum - AssertionError: 41 != 42");
    let result = check(&failed, passed, "test_cmd: cat $(cat answer).txt");
    assert_eq!(result["fail_to_pass"], json!(["t.py::T::test_sum"]));
}
