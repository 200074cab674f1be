//! The files that a condition shows its reviewer.

use insta::assert_snapshot;
use serde_json::json;

use super::live::{LIVE, project};
use super::{CART, MONEY, TAX};
use crate::env::Env;
use crate::localize::prepare::clone_from_folder;

/// What stands before the pull request in the prompt of a condition's review.
fn preface(env: &Env, project: &str, condition: &str, case: &str) -> String {
    let key = env.json(&format!(
        "data/{project}/6_reviews/{condition}/{case}/review.json"
    ))["envelope"]
        .clone();
    let envelope =
        env.json(&env.find("data/envelopes", &format!("{}.json", key.as_str().unwrap())));
    envelope["request"]["user_prompt"]
        .as_str()
        .unwrap()
        .split("Pull request:")
        .next()
        .unwrap()
        .to_owned()
}

#[test]
fn each_context_chooses_its_files_at_the_base() {
    let contexts = [
        "none",
        "oracle",
        "oracle_merged",
        "bm25_k2",
        "bm25_k9_skeleton",
        "code_k2",
        "all_k3",
    ];
    let env = project(
        &format!("{{context: [{}], output: defects}}", contexts.join(", ")),
        "",
    );
    env.ok(LIVE);
    let files = |context: &str, case| {
        let preface = preface(&env, "care", context, case);
        let paths = preface
            .lines()
            .filter_map(|line| line.strip_prefix("[start of ")?.strip_suffix(']'));
        paths.collect::<Vec<_>>().join(" ")
    };
    assert_snapshot!(contexts.map(|context| format!("{context}: {} | {}", files(context, TAX), files(context, MONEY))).join("\n"), @r"
    none:  | 
    oracle: shop/tax.py | shop/money.py
    oracle_merged: shop/a.py shop/tax.py | shop/money.py
    bm25_k2: shop/cart.py shop/tax.py | shop/money.py shop/tax.py
    bm25_k9_skeleton: shop/tax.py | shop/money.py
    code_k2: shop/tax.py shop/cart.py | shop/money.py shop/tax.py
    all_k3: README.md examples/demo.py shop/__init__.py | README.md examples/demo.py shop/__init__.py
    ");
    assert_snapshot!(preface(&env, "care", "oracle", TAX), @r"
    The change is meant to resolve this issue.

    <issue>
    The tax on net prices is now 21%, in the café too
    </issue>

    These files are shown as they were before the change.

    <code>
    [start of shop/tax.py]
       1 from shop import money
       2 
       3 def add_tax(net):
       4     return money.cents(net * 1.2)
    [end of shop/tax.py]
    </code>
    ");
    assert_snapshot!(preface(&env, "care", "bm25_k9_skeleton", MONEY), @r"
    The change is meant to resolve this issue.

    <issue>
    An amount in cents is rounded down
    </issue>

    These files are shown as they were before the change, without the bodies of their functions.

    <code>
    [start of shop/money.py]
    def cents(amount):
        ...
    [end of shop/money.py]
    </code>
    ");
}

#[test]
fn a_history_s_conditions_take_contexts_too() {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "[generic, tuned_2, tuned_all]",
        "[{name: tuned_2, context: [none, all_k1]}]",
    );
    env.record("relo run --backend live").exits(0);
    let context = env.find("data/demo/6_reviews/tuned_2__all_k1/pr_5", "context.json");
    assert_eq!(
        env.json(&context)["files"],
        json!([{"path": "README", "lines": 1, "lines_left_out": 0}])
    );
    let case = context
        .split("all_k1/")
        .nth(1)
        .unwrap()
        .trim_end_matches("/context.json");
    assert!(
        preface(&env, "demo", "tuned_2__all_k1", case)
            .contains("[start of README]\n   1 demo\n[end of README]")
    );
    assert_eq!(preface(&env, "demo", "tuned_2__none", case), "");
    env.ok("relo export artifact artifact -y");
    env.edit("reviewlore.yaml", "all_k1", "oracle_merged");
    env.run("relo run")
        .exits(2)
        .says("only a task instance has a merged patch");
}

#[test]
fn what_is_cut_to_fit_is_recorded_and_reported() {
    let env = project(
        "{name: tight, context: oracle_merged, context_limit: 265, output: defects}",
        "",
    );
    env.ok(LIVE)
        .says("care: the files of tight were cut to fit in 3 cases, from demo__shop-1@1111111 on");
    assert_eq!(
        env.json(&format!("data/care/6_reviews/tight/{TAX}/context.json"))["files"],
        json!([{"path": "shop/a.py", "lines": 1, "lines_left_out": 0}, {"path": "shop/tax.py", "lines": 2, "lines_left_out": 2}])
    );
    assert!(
        preface(&env, "care", "tight", TAX)
            .contains("   2 \n[2 more lines are not shown]\n[end of shop/tax.py]")
    );
    assert_eq!(
        env.json("data/care/9_evaluation/metrics.json")["cut_cases"],
        json!({"tight": [TAX, MONEY, CART]})
    );
    env.ok("relo report");
    assert!(
        env.read("report.html")
            .contains("the files of tight were cut to fit")
    );
}

#[test]
fn a_context_that_cannot_be_read_stops_the_run_before_any_call() {
    let env = project("{context: [none, bm25_k2], output: defects}", "");
    env.edit(
        &format!("data/care/1_imported/instances/{MONEY}.json"),
        "\"base_commit\": \"3",
        "\"base_commit\": \"4",
    );
    env.run(LIVE)
        .exits(2)
        .says(&format!("care: context bm25_k2: {MONEY}: "))
        .says("cannot read commit 41ae3160");
    env.remove("subject-repos");
    env.run(LIVE)
        .exits(2)
        .says("there is no clone of demo/shop")
        .says("`relo collect care` clones what is missing");
    assert_eq!(env.calls(), 0);
    env.run("relo export swe-care out --context oracle")
        .exits(2)
        .says("there is no clone of demo/shop");
    env.run("relo export swe-care out")
        .exits(4)
        .says("no texts are written for bm25_k2")
        .says("__none.jsonl: 3 records");
}

#[test]
fn a_mistake_in_a_matrix_is_named() {
    for (entry, problem) in [
        ("{context: [none, bm25]}", "`bm25` is not a context"),
        ("{model: [], context: none}", "is empty"),
        ("{model: one, context: none}", "a condition needs a `name`"),
        ("{model: [a/b, a_b]}", "`a_b` is listed twice"),
        ("{name: mine, contexts: [none]}", "did you mean `context`?"),
    ] {
        project(entry, "").run("relo status").exits(2).says(problem);
    }
}

#[test]
#[cfg_attr(not(has_git), ignore = "needs git")]
fn collect_clones_the_repositories_of_the_instances() {
    let mut env = project("{context: [oracle], output: defects}", "");
    std::fs::create_dir_all(env.path("forge/demo")).unwrap();
    std::fs::rename(
        env.path("subject-repos/care/demo__shop"),
        env.path("forge/demo/shop.git"),
    )
    .unwrap();
    env.run("relo collect care")
        .exits(4)
        .says("demo/shop: cannot run git");
    clone_from_folder(&mut env);
    env.ok("relo collect care")
        .says("Repositories of care: 1 cloned, 0 already here, 0 failed.");
    env.ok("relo collect care").says("0 cloned, 1 already here");
    env.ok("relo export swe-care out");
    assert!(
        env.read("out/code_review_text/code_review_task_instances__oracle.jsonl")
            .contains("[start of shop/tax.py]")
    );
}

#[test]
fn an_artifact_brings_the_files_and_only_for_the_code_ranker_the_history() {
    for (context, has_history) in [("bm25_k2", false), ("code_k2", true)] {
        let env = project(
            &format!("{{context: [oracle, {context}], output: defects}}"),
            "",
        );
        env.ok(LIVE);
        let exported = env.ok("relo export artifact artifact -y");
        assert_eq!(exported.stderr.contains("history is included"), has_history);
        env.ok("relo -C artifact verify");
        let clone =
            git2::Repository::open(env.path("artifact/subject-repos/care/demo__shop")).unwrap();
        assert_eq!(
            clone.revparse_single(crate::localize::shop::BASE).is_ok(),
            has_history
        );
    }
}

#[test]
#[cfg(all(unix, has_git))]
fn an_artifact_has_the_same_history_whether_git_packs_it_or_fails() {
    let env = project("{context: [oracle, code_k2], output: defects}", "");
    env.ok(LIVE);
    let objects_after = |script: &str, artifact: &str| {
        env.shell_script("git", script);
        env.ok(&format!("relo export artifact {artifact} -y"));
        let clone = env.path(&format!("{artifact}/subject-repos/care/demo__shop"));
        let mut objects = std::collections::BTreeSet::new();
        let clone = git2::Repository::open(clone).unwrap();
        let store = clone.odb().unwrap();
        store.foreach(|id| objects.insert(*id)).unwrap();
        objects
    };
    let git = which::which("git").unwrap();
    let note = env.path("packed");
    let by_git = objects_after(&format!("{git:?} \"$@\" && echo done >{note:?}"), "one");
    assert_eq!(env.read("packed"), "done\n");
    assert!(by_git.contains(&crate::localize::shop::BASE.parse().unwrap()));
    assert_eq!(objects_after("exit 128", "other"), by_git);
}
