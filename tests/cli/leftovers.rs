//! What a run no longer needs is removed: relay requests, and the temporary folders of a killed run.

use std::collections::BTreeSet;

use crate::env::Env;

fn requests(env: &Env) -> BTreeSet<String> {
    let paths = env.files("relay").into_keys();
    paths
        .filter(|path| path.ends_with(".request.json"))
        .collect()
}

#[test]
fn an_edit_withdraws_the_requests_that_it_replaces_and_loses_no_answer() {
    let env = Env::tiny();
    env.run("relo filter --backend live").exits(4);
    let old = requests(&env);
    let answer = old.first().unwrap().replace(".request.json", ".answer.txt");
    env.write(&answer, "Paid for.");
    env.write("prompts/filter_actionability.md", "Sort.");
    env.run("relo filter --backend live")
        .exits(4)
        .says("removed from relay as no longer wanted: 6 requests");
    assert_eq!(requests(&env).len(), 6);
    assert!(requests(&env).is_disjoint(&old));
    assert_eq!(env.read(&answer), "Paid for.");
}

#[test]
fn a_run_withdraws_no_request_of_a_unit_that_it_does_not_cover() {
    let env = Env::recorded();
    env.run("relo review --condition tuned_2 --backend live --force")
        .exits(4);
    let open = requests(&env);
    assert_eq!(open.len(), 2);
    env.ok("relo review --condition generic --backend live");
    env.run("relo run --trial --backend live --force").exits(4);
    env.run("relo run --backend live --max-calls 1").exits(4);
    assert!(requests(&env).is_superset(&open));

    env.edit("reviewlore.yaml", "tuned_2, ", "");
    env.ok("relo run --backend live");
    assert!(requests(&env).is_disjoint(&open));
    assert_eq!(requests(&env).len(), 6, "the trial's requests stay");
    assert!(env.files("relay/checkouts").is_empty());
}

#[test]
fn the_next_run_removes_the_folders_of_a_killed_run_and_export() {
    let mut env = Env::with_command("touch litter; kill -KILL $PPID");
    env.write("tmp/relo-rescued-1/answer", "kept");
    env.set("TMPDIR", env.path("tmp").to_str().unwrap());
    let killed = env
        .command("relo filter --backend live -y --jobs 1")
        .output();
    assert_eq!(killed.unwrap().status.code(), None);
    let litter = env.find("tmp", "litter");
    env.write(".relo-scratch-a1b2c3/artifact/README.md", "half");
    env.write("out/.relo-scratch-a1b2c3/artifact/README.md", "half");

    env.install("mine", &crate::program::universal_answer(), 0, "");
    env.ok("relo run --backend live -y");
    assert!(!env.path(&litter).exists());
    assert!(!env.path(".relo-scratch-a1b2c3").exists());
    assert_eq!(env.read("tmp/relo-rescued-1/answer"), "kept");

    env.ok("relo verify --update");
    env.ok("relo export artifact out/study -y");
    assert!(!env.path("out/.relo-scratch-a1b2c3").exists());
}
