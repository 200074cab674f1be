//! What `check-tasks` keeps from the code that it runs, and from the text of a dataset.

use super::*;

#[test]
fn nothing_runs_without_allow_exec() {
    let demo = Demo::new();
    demo.tasks(&[
        demo.task(1, TESTS),
        with(demo.task(2, TESTS), "version", "2.0"),
    ]);
    let before = demo.env.files(".");
    insta::assert_snapshot!(demo.env.run(&format!("{CHECK} -y")), @r#"
    ## example/demo 1.10: 1 candidate

    - `touch installed`
    - `test -e installed && ./run "$@"`

    ## example/demo 2.0: 1 candidate

    Cannot be checked: there is no spec for example/demo 2.0

    These commands run the repository's own code, with your rights and no sandbox.
    [stderr]
    error: checking tasks runs a stranger's code, and nothing was run
    hint: pass --allow-exec, with a --wrapper unless you trust these repositories
    [exit 2]
    "#);
    demo.env
        .ok(&format!("{CHECK} --allow-exec --dry-run"))
        .says("touch installed");
    demo.env.assert_files(".", &before);
}

#[test]
fn the_code_gets_only_named_variables_an_empty_home_and_one_commit() {
    let mut demo = Demo::new();
    demo.commit("echo 42 > answer");
    demo.env.write("home/.netrc", "");
    demo.env
        .set("HOME", demo.env.path("home").to_str().unwrap());
    demo.env.set("FORGE_TOKEN", "dummy-token");
    demo.env.set("INDEX", "mirror");
    let script = r#"env; echo "home: [$(ls -A "$HOME")] commits: $(git cat-file --batch-check --batch-all-objects | grep -c commit)""#;
    demo.tasks(&[demo.task(1, &format!("{script}; {TESTS}"))]);
    demo.env
        .ok(&format!("{CHECK} --allow-exec --pass-env INDEX"))
        .says("without --wrapper");
    let log = demo.env.read("tasks-logs/example__demo-1.log");
    assert!(log.contains("INDEX=mirror"), "{log}");
    assert!(log.contains("home: [] commits: 1\n"), "{log}");
    assert!(!log.contains("dummy-token"), "{log}");
    demo.env
        .run(&format!("{CHECK} --allow-exec --pass-env UNSET"))
        .exits(2)
        .says("UNSET is not set");
}

#[test]
fn the_wrapper_gets_the_folder_and_a_broken_one_stops_the_run() {
    let demo = Demo::new();
    // As a container does, it forgets the variables and the working directory.
    demo.env
        .write("wrap", r#"test -d "${1#--in=}/repo" || exit; shift; cd /; exec env -i PATH="$PATH" WRAPPED=1 "$@""#);
    demo.tasks(&[demo.task(
        1,
        &format!(r#"test "$WRAPPED" && test -d "$HOME" || exit; {TESTS}"#),
    )]);
    let run = |wrapper: &str| {
        demo.env
            .command(CHECK)
            .args(["--allow-exec", "--wrapper", wrapper])
            .output()
            .unwrap()
    };
    assert!(
        run(&format!(
            "sh '{}' --in={{dir}}",
            demo.env.path("wrap").display()
        ))
        .status
        .success()
    );
    let broken = run("no-such-sandbox {dir}");
    assert_eq!(broken.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&broken.stderr).contains("the wrapper cannot run a shell"));
    assert_eq!(demo.lines("tasks-valid.jsonl").len(), 1);
}

#[test]
fn a_file_name_is_never_an_option_or_shell_text() {
    let demo = Demo::new();
    let patch = ["-x.sh", "$(echo a);b c.sh"]
        .map(|name| adding(name, &format!(r#"echo "PASSED $0"; {TESTS}"#)));
    demo.tasks(&[with(demo.task(1, ""), "test_patch", patch.concat())]);
    let result = demo.env.ok(&format!("{CHECK} --allow-exec --json")).json();
    assert_eq!(
        result["results"][0]["pass_to_pass"],
        json!(["$(echo a);b c.sh", "./-x.sh", "a::steady"])
    );
}

#[test]
fn no_patch_or_report_reaches_outside_the_checkout() {
    let mut demo = Demo::new();
    let report = "<testsuite><testcase name='a'/></testsuite>";
    demo.env.write("outside/report.xml", report);
    demo.base = demo.commit(&format!(
        "ln -s '{}' link",
        demo.env.path("outside").display()
    ));
    demo.spec("test_cmd: ./run, junit_xml: link");
    let task = |number, path| with(demo.task(number, ""), "test_patch", adding(path, "a"));
    demo.tasks(&[
        task(1, "../escaped"),
        task(2, "link/escaped"),
        task(3, ".git/escaped"),
        demo.task(4, "true"),
    ]);
    let result = demo
        .env
        .run(&format!("{CHECK} --allow-exec --json"))
        .exits(4)
        .json();
    let results = result["results"].as_array().unwrap();
    let outcomes = Value::from_iter(results.iter().map(|result| result["outcome"].clone()));
    assert_eq!(
        outcomes,
        json!([
            "test_patch_fails",
            "test_patch_fails",
            "test_patch_fails",
            "error"
        ])
    );
    assert_eq!(
        Vec::from_iter(demo.env.files("outside").into_keys()),
        ["outside/report.xml"]
    );
}

#[test]
fn a_tree_that_leads_elsewhere_is_not_checked_out() {
    let mut demo = Demo::new();
    let commit =
        "git -c user.name=author-1 -c user.email=author-1@example.invalid commit-tree -m change";
    let mut tasks = Vec::new();
    for (number, name) in (1..).zip(["..", ".git", ".GIT"]) {
        let tree =
            format!("printf '040000 tree %s\\t{name}\\n' $(git rev-parse HEAD:) | git mktree");
        demo.base = demo.sh(&format!("{commit} $({tree})")).trim().to_owned();
        tasks.push(demo.task(number, TESTS));
    }
    demo.tasks(&tasks);
    let run = demo.env.run(&format!("{CHECK} --allow-exec -q")).exits(4);
    assert_eq!(run.stdout.matches("cannot check out").count(), 3, "{run}");
}

#[test]
fn a_log_or_a_report_that_is_too_large_is_an_error_on_that_instance() {
    let demo = Demo::new();
    demo.spec("test_cmd: ./run, junit_xml: report.xml");
    let grow = |path: &str| format!("dd if=/dev/null of='{path}' bs=1048576 seek=300");
    let log = demo.env.path("tasks-logs/example__demo-2.log");
    demo.tasks(&[
        demo.task(1, &grow("report.xml")),
        demo.task(2, &grow(log.to_str().unwrap())),
    ]);
    demo.env
        .run(&format!("{CHECK} --allow-exec"))
        .exits(4)
        .says("report.xml: it is over 256 MiB")
        .says("example__demo-2.log: it is over 256 MiB");
}
