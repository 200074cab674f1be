//! A project's `exclude` takes a PR out of every stage, and every report says so.

use serde_json::json;

use crate::env::Env;
use crate::tiny::collected;

const LIVE: &str = "relo run --backend live";

impl Env {
    /// Sets `exclude` in the config of the tiny project.
    pub fn exclude(&self, entries: &str) {
        self.edit(
            "reviewlore.yaml",
            "demo: {",
            &format!("demo: {{exclude: {{{entries}}}, "),
        );
    }
}

#[test]
fn excluding_a_tuning_pr_that_always_fails_unblocks_the_results() {
    let env = Env::tiny();
    let rejected = env.record_with(LIVE, |asked| {
        asked
            .is("filter", 2)
            .then(|| "I cannot help with that.".to_owned())
    });
    rejected
        .exits(4)
        .says("a PR that always fails can go in the project's `exclude`");
    let pin = env.read("data/demo/split.json");

    env.exclude("2: the provider rejects it");
    env.record(LIVE)
        .exits(0)
        .says("- demo: PR 2 is excluded: the provider rejects it");
    assert_eq!(env.read("data/demo/split.json"), pin);
    assert_eq!(env.read("data/demo/4_split/tuning.txt"), "1\n3\n4\n");
    assert_eq!(env.read("data/demo/4_split/test.txt"), "5\n6\n");
    let with_pr_2: Vec<String> = env
        .files("data/demo")
        .into_keys()
        .filter(|path| path.contains("pr_2"))
        .collect();
    assert_eq!(with_pr_2, [collected(2)]);
    env.write(&collected(2), "damaged");
    env.ok("relo verify");
}

#[test]
fn the_first_split_is_the_same_with_and_without_exclusions() {
    let whole = Env::recorded();
    let env = Env::tiny();
    env.exclude("'#1': one, pr_4: four");
    env.record_with(LIVE, |asked| {
        assert!(!asked.is(&asked.role, 1), "{}", asked.user);
        assert!(!asked.is(&asked.role, 4), "{}", asked.user);
        None
    })
    .exits(0);
    assert_eq!(
        env.read("data/demo/split.json"),
        whole.read("data/demo/split.json")
    );
    assert_eq!(env.read("data/demo/4_split/test.txt"), "5\n6\n");
    env.ok("relo verify")
        .says("PR 1 is excluded: one")
        .says("PR 4 is excluded: four");
}

#[test]
fn tuning_still_ends_at_the_merge_of_an_excluded_last_pr() {
    let env = Env::tiny();
    // Written after PR 3 was merged, and before PR 4 was.
    env.edit_json(&collected(3), |pr| {
        pr["review_threads"][0]["comments"][1]["created_at"] = json!("2026-04-01")
    });
    env.record(LIVE).exits(0);
    env.exclude("4: why");
    env.record_with(LIVE, |asked| {
        assert_ne!(asked.role, "extract");
        None
    })
    .exits(0);
}

#[test]
fn every_report_lists_it_and_counts_without_it() {
    let env = Env::recorded();
    let pin = env.read("data/demo/split.json");
    env.exclude("6: it holds a <secret>");
    env.run("relo verify").exits(1);
    let line = "demo: PR 6 is excluded: it holds a <secret>";
    for command in [
        "results",
        "run",
        "verify",
        "evaluate",
        "case-studies lost-comments",
    ] {
        env.ok(&format!("relo {command}")).says(line);
    }
    env.ok("relo diff generic tuned_all")
        .says("demo: PR 6 is excluded: `it holds a <secret>`");
    env.ok("relo report --paper paper");
    assert!(
        env.read("report.html")
            .contains("PR 6 is excluded: it holds a &lt;secret&gt;")
    );
    assert_eq!(
        env.read("paper/excluded.csv").lines().nth(1),
        Some("demo,6,it holds a <secret>")
    );
    let project = &env.ok("relo verify --json").json()["results"]["projects"]["demo"];
    assert_eq!(project["excluded"], json!({"6": "it holds a <secret>"}));
    assert_eq!(project["n_cases"], json!(1));
    assert_eq!(env.read("data/demo/split.json"), pin);

    // Its answers are kept, so taking it back in costs nothing.
    env.ok("relo envelopes gc -y").says("0 envelopes deleted");
    env.edit("reviewlore.yaml", "6: it holds a <secret>", "");
    assert_eq!(
        env.ok("relo run --json").json()["results"]["projects"]["demo"]["n_cases"],
        2
    );
}

#[test]
fn no_report_calls_a_pr_excluded_while_the_rules_come_from_it() {
    let env = Env::recorded();
    env.exclude("3: why");
    for command in ["results", "report", "diff generic tuned_all"] {
        env.run(&format!("relo {command}"))
            .exits(2)
            .says("were learned from PR 3, which is excluded");
    }
}

#[test]
fn a_wrong_entry_is_named() {
    for (entries, problem) in [
        ("2: ''", "`exclude` gives no reason for 2"),
        ("2", "`exclude` gives no reason for 2"),
        ("2: a, '#2': b", "`exclude` lists 2 twice"),
        ("two: why", "exclude: `two` is not the number of a PR"),
        ("1: a, 2: a, 3: a, 4: a, 5: a, 6: a", "every PR is excluded"),
    ] {
        let env = Env::tiny();
        env.exclude(entries);
        env.run(LIVE).exits(2).says(problem);
    }
    let env = Env::recorded();
    env.exclude("66: mistyped");
    env.ok("relo run")
        .says("`exclude` names PR 66, which is not among the collected PRs");
}
