//! Each outcome of `check-tasks`, and the forms of its files.

use serde_json::json;

use super::*;

#[test]
fn each_outcome_is_told_and_only_the_valid_are_written() {
    let demo = Demo::new();
    demo.spec("install: test ! -e test_broken.sh && touch installed, test_cmd: test -e installed && ./run");
    let stale = "--- a/answer\n+++ b/answer\n@@ -1 +1 @@\n-40\n+42\n";
    demo.tasks(&[
        demo.task(1, TESTS),
        demo.task(2, "echo PASSED a::steady"),
        with(demo.task(3, TESTS), "patch", stale),
        with(demo.task(4, TESTS), "test_patch", stale),
        with(
            demo.task(5, TESTS),
            "test_patch",
            adding("test_broken.sh", ""),
        ),
        demo.task(
            6,
            &format!("{TESTS}; mkdir once && echo PASSED a::moody || echo FAILED a::moody"),
        ),
    ]);
    let cache = demo.env.files("repos");
    insta::assert_snapshot!(demo.env.ok(&format!("{CHECK} --allow-exec -q -j 3 -o valid.jsonl --log-dir logs")), @r"
    - example__demo-1: valid (1 FAIL_TO_PASS, 1 PASS_TO_PASS)
    - example__demo-2: no failing test (no test fails before the patch and passes after it)
    - example__demo-3: patch fails (answer: patch does not apply)
    - example__demo-4: test patch fails (answer: patch does not apply)
    - example__demo-5: install fails (before the patch: install: it printed nothing)
    - example__demo-6: flaky (1 test changed between runs, first a::moody)

    | Outcome          | Candidates |
    | ---------------- | ---------: |
    | valid            |          1 |
    | no failing test  |          1 |
    | patch fails      |          1 |
    | test patch fails |          1 |
    | install fails    |          1 |
    | flaky            |          1 |

    Wrote 1 valid instance to valid.jsonl. Logs: logs
    [exit 0]
    ");
    let valid = with(
        demo.task(1, TESTS),
        "FAIL_TO_PASS",
        r#"["a::answer[is - 42]"]"#,
    );
    assert_eq!(
        demo.lines("valid.jsonl"),
        [with(valid, "PASS_TO_PASS", r#"["a::steady"]"#)]
    );
    assert!(demo.env.read("valid.jsonl").is_ascii());
    assert_eq!(demo.env.files("logs").len(), 6);
    assert_eq!(
        demo.env
            .read("logs/example__demo-1.log")
            .matches("FAILED a::answer")
            .count(),
        2
    );
    demo.env.assert_files("repos", &cache);
}

#[test]
fn a_timeout_keeps_the_log_and_removes_the_checkout() {
    let mut demo = Demo::new();
    demo.env.write("tmp/kept", "");
    demo.env
        .set("TMPDIR", demo.env.path("tmp").to_str().unwrap());
    demo.tasks(&[demo.task(1, "echo so far; sleep 600")]);
    demo.env
        .ok(&format!("{CHECK} --allow-exec --timeout 5"))
        .says("timeout (before the patch: test run 1: over 5 s)");
    assert!(
        demo.env
            .read("tasks-logs/example__demo-1.log")
            .ends_with("so far\n[timeout]\n")
    );
    assert_eq!(demo.env.read("tasks-valid.jsonl"), "");
    assert_eq!(demo.env.files("tmp").len(), 1);
}

#[test]
fn junit_xml_serves_any_language() {
    let demo = Demo::new();
    demo.spec("test_cmd: sh test_a.sh, test_args: none, junit_xml: reports");
    let script = r#"mkdir -p reports; grep -q 42 answer || f='<failure/>'; echo "<testsuite><testcase classname='A' name='is 42'>$f</testcase><testcase name='steady'/></testsuite>" > reports/a.xml"#;
    demo.tasks(&[demo.task(1, script)]);
    let result = &demo.env.ok(&format!("{CHECK} --allow-exec --json")).json()["results"][0];
    assert_eq!(result["fail_to_pass"], json!(["A::is 42"]));
    assert_eq!(result["pass_to_pass"], json!(["steady"]));
}

#[test]
fn what_cannot_be_checked_is_an_error_on_that_instance() {
    let demo = Demo::new();
    demo.env.write(
        "specs.yaml",
        "example/demo: {1.10: {test_cmd: ./run}, 2.0: {python: '0.1'}}\nexample/gone: {1.10: {test_cmd: ./run}}",
    );
    demo.tasks(&[
        with(demo.task(1, TESTS), "repo", "example/gone"),
        with(demo.task(2, TESTS), "base_commit", "1".repeat(40)),
        with(demo.task(3, TESTS), "version", "1.1"),
        with(demo.task(4, TESTS), "version", "2.0"),
        demo.task(5, "echo no results"),
        demo.task(6, TESTS),
    ]);
    let run = demo
        .env
        .run(&format!("{CHECK} --allow-exec --json"))
        .exits(4);
    assert_eq!(run.json()["errors"], 5);
    assert_eq!(run.json()["valid"], 1);
    run.says("example__demo-1: error (there is no clone of example/gone at repos/example__gone)")
        .says("example__demo-2: error (the clone of example/demo lacks 1111")
        .says("example__demo-3: error (there is no spec for example/demo 1.1)")
        .says("example__demo-4: error (before the patch: make a Python environment")
        .says("example__demo-5: error (the tests left no result");
    assert_eq!(demo.lines("tasks-valid.jsonl").len(), 1);
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let demo = Demo::new();
    demo.env.write(
        "tasks.jsonl",
        format!("\u{feff}{:#}", json!([demo.task(1, TESTS)])).replace('\n', "\r\n"),
    );
    let specs = format!(
        "\u{feff}{:#}",
        json!({"Example/Demo": {"1.10": {"test_cmd": "./run"}}})
    );
    demo.env.write(
        "specs.yaml",
        specs
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    demo.env
        .ok(&format!("{CHECK} --allow-exec"))
        .says("Wrote 1 valid instance");
    demo.tasks(&[with(demo.task(1, TESTS), "hints_text", Value::Null)]);
    demo.env.edit("tasks.jsonl", ":null", ":NaN");
    demo.env
        .ok(&format!("{CHECK} --allow-exec"))
        .says("Wrote 1 valid instance");
}

#[test]
fn bad_files_are_named_with_their_fault() {
    let demo = Demo::new();
    let task = demo.task(1, TESTS);
    for (tasks, fault) in [
        (vec![], "it holds no candidate"),
        (
            vec![task.clone(), task.clone()],
            "it holds example__demo-1 twice",
        ),
        (
            vec![task.clone(), with(task.clone(), "version", 1.1)],
            "line 2: version: invalid type",
        ),
        (
            vec![with(task.clone(), "instance_id", "../a")],
            "`../a` cannot be the `instance_id`",
        ),
        (
            vec![with(task.clone(), "repo", "..")],
            "`..` cannot be the `repo`",
        ),
        (
            vec![with(task.clone(), "base_commit", "--all")],
            "`--all` is not a full git object id",
        ),
    ] {
        demo.tasks(&tasks);
        demo.env
            .run(&format!("{CHECK} --allow-exec"))
            .exits(2)
            .says(fault);
    }
    demo.tasks(&[task]);
    demo.env
        .run(&format!("{CHECK} --allow-exec -o tasks.jsonl"))
        .exits(2)
        .says("it is a folder or an input");
    demo.env.write("specs.yaml", "");
    demo.env
        .run(&format!("{CHECK} --allow-exec"))
        .exits(2)
        .says("it holds no spec");
    for (spec, fault) in [
        ("test_cmds: a", "did you mean `test_cmd`?"),
        ("junit_xml: ../a", "is outside the checkout"),
    ] {
        demo.spec(spec);
        demo.env
            .run(&format!("{CHECK} --allow-exec"))
            .exits(2)
            .says(fault);
    }
}

#[test]
fn a_blank_command_or_a_comment_is_no_failure() {
    let demo = Demo::new();
    demo.spec("pre_install: ['# none'], install: '', test_cmd: ./run");
    demo.tasks(&[demo.task(1, TESTS)]);
    demo.env
        .ok(&format!("{CHECK} --allow-exec"))
        .says("Wrote 1 valid instance");
}
