//! `relo localize`, on a small shop of our own.

mod conformance;
mod datasets;
pub mod prepare;
mod rankers;
mod rerank;
pub mod shop;

use insta::assert_snapshot;
use serde_json::json;

use self::shop::{BASE, LOCALIZE, instance, shop};

#[test]
fn results_and_reports_are_written_and_the_clone_is_left_alone() {
    let env = shop();
    let clone = env.files("repos");
    assert_snapshot!(env.run(&format!("{LOCALIZE} --out out/lite_results.json --report-dir reports")), @"
    ## File localisation

    Ranker code on 2 instances of issues.jsonl, with 95% intervals.

    |   K |                  Hit@K |               Recall@K |                  MAP@K |
    | --: | ---------------------: | ---------------------: | ---------------------: |
    |   1 | 0.500 (0.000 to 1.000) | 0.500 (0.000 to 1.000) | 0.500 (0.000 to 1.000) |
    |   3 | 1.000 (0.342 to 1.000) | 1.000 (0.342 to 1.000) | 0.667 (0.333 to 1.000) |
    |   5 | 1.000 (0.342 to 1.000) | 1.000 (0.342 to 1.000) | 0.667 (0.333 to 1.000) |
    |  10 | 1.000 (0.342 to 1.000) | 1.000 (0.342 to 1.000) | 0.667 (0.333 to 1.000) |
    [stderr]
    wrote out/lite_results.json
    wrote reports/lite_report.md
    wrote reports/lite_report.html
    [exit 0]
    ");
    env.assert_files("repos", &clone);
    let mut results = env.json("out/lite_results.json");
    assert!(results["elapsed_seconds"].is_f64());
    assert_eq!(
        results["results"][0]["predictions"][0]["file"],
        "shop/tax.py"
    );
    results["results"][0]["predictions"].take();
    assert_snapshot!(format!("{}\n{}\n{}", results["config"], results["summary"], results["results"][0]), @r#"
    {"dataset":"issues.jsonl","repo_cache":"repos","limit":null,"top_k":10,"max_hops":2,"use_semantic":false,"ranker":"code","include_tests":false}
    {"instances":2,"hit@1":0.5,"recall@1":0.5,"map@1":0.5,"hit@3":1.0,"recall@3":1.0,"map@3":0.666666666667,"hit@5":1.0,"recall@5":1.0,"map@5":0.666666666667,"hit@10":1.0,"recall@10":1.0,"map@10":0.666666666667,"avg_gold_files":1.0,"avg_predicted_files":7.0,"errors":0,"skipped_no_gold_files":0}
    {"instance_id":"demo__shop-1","repo":"demo/shop","base_commit":"31ae316053bdca2a79259f46a03ee9c20aa9139f","gold_files":["shop/tax.py"],"predicted_files":["shop/tax.py","shop/cart.py","shop/money.py","examples/demo.py","shop/__init__.py","shop/a.py","shop/b.py"],"predictions":null,"metrics":{"hit@1":1.0,"recall@1":1.0,"ap@1":1.0,"hit@3":1.0,"recall@3":1.0,"ap@3":1.0,"hit@5":1.0,"recall@5":1.0,"ap@5":1.0,"hit@10":1.0,"recall@10":1.0,"ap@10":1.0},"error":null}
    "#);
    assert_snapshot!(env.read("reports/lite_report.md").split_once("## Worst").unwrap().1, @"
     instances

    | Instance       | Gold files    | First prediction | Rank of the first gold file |
    | -------------- | ------------- | ---------------- | --------------------------: |
    | `demo__shop-2` | shop/money.py | shop/cart.py     |                           3 |
    | `demo__shop-1` | shop/tax.py   | shop/tax.py      |                           1 |
    ");
    assert!(
        env.read("reports/lite_report.html")
            .contains("<td>demo__shop-1</td><td>shop/tax.py</td>")
    );
}

#[test]
fn a_missing_repository_or_commit_is_listed_and_is_no_data_point() {
    let env = shop();
    let mut instances =
        [1, 2, 3, 4].map(|number| instance(number, "add_tax rounds down", "shop/tax.py"));
    instances[1]["repo"] = json!("demo/gone");
    instances[2]["base_commit"] = json!("1".repeat(40));
    instances[3]["problem_statement"] = json!(" ");
    instances[3]["instance_id"] = json!("<script>");
    env.instances(&instances);
    assert_snapshot!(env.run(&format!("{LOCALIZE} --top-k 1 -o r.json --report-dir .")), @"
    ## File localisation

    Ranker code on 1 instance of issues.jsonl, with 95% intervals. Left out: 3 with an error (the JSON's summary scores those 0).

    |   K |                  Hit@K |               Recall@K | MAP@K |
    | --: | ---------------------: | ---------------------: | ----: |
    |   1 | 1.000 (0.207 to 1.000) | 1.000 (0.207 to 1.000) | 1.000 |

    ## Errors

    - `demo__shop-2`: `there is no clone of demo/gone at repos/demo__gone; --prepare clones what is missing`
    - `demo__shop-3`: the clone has no commit 1111111111111111111111111111111111111111; fetch it
    - `<script>`: its problem statement is blank
    [stderr]
    wrote r.json
    wrote r_report.md
    wrote r_report.html
    [exit 4]
    ");
    let results = env.json("r.json");
    assert_eq!(results["summary"]["hit@1"], json!(0.25));
    assert_eq!(results["summary"]["errors"], json!(3));
    assert_eq!(results["scored"]["cutoffs"][0]["hit"]["value"], 1.0);
    assert_eq!(results["summary"].get("hit@3"), None);
    let page = env.read("r_report.html");
    assert!(page.contains("&lt;script&gt;"));
    assert!(!page.contains("<script"));
}

#[test]
fn a_timeout_and_a_folder_that_is_no_clone_are_errors_too() {
    let env = shop();
    env.run(&format!("{LOCALIZE} --timeout 0.000000001"))
        .exits(4)
        .says("on 0 instances")
        .says("ranking timed out");
    env.remove("repos/demo__shop/objects");
    env.run(LOCALIZE)
        .exits(4)
        .says("remove it, and --prepare clones it again");
}

#[test]
fn tests_are_gold_and_ranked_only_on_request() {
    let env = shop();
    env.instances(&[
        instance(1, "test_rounding fails", "tests/test_tax.py"),
        instance(2, "Tax", "shop/tax.py"),
    ]);
    env.ok(&format!("{LOCALIZE} --limit 1"))
        .says("on 1 instance ")
        .says("Skipped: 1 with no gold file");
    for ranker in ["bm25", "code"] {
        let results = env
            .ok(&format!(
                "{LOCALIZE} --json --include-tests --limit 1 --ranker {ranker}"
            ))
            .json();
        assert_eq!(results["results"][0]["base_commit"], json!(BASE));
        assert_eq!(results["summary"]["hit@1"], json!(1.0));
    }
}

#[test]
fn nothing_is_written_by_a_dry_run_or_over_the_dataset() {
    let env = shop();
    let before = env.files(".");
    env.ok(&format!("{LOCALIZE} --dry-run --report-dir reports"))
        .says("would write reports/issues_code_report.md");
    env.run(&format!("{LOCALIZE} -o ./issues.jsonl"))
        .exits(2)
        .says("it is the dataset");
    env.run(&format!("{LOCALIZE} -o repos"))
        .exits(2)
        .says("--out names the results file");
    env.assert_files(".", &before);
}
