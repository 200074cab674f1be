//! `relo import swe-care`

use insta::assert_snapshot;
use serde_json::json;

use super::{CART, IMPORT, INSTANCES, TAX, lines, prediction, records, run_folder};
use crate::env::Env;
use crate::localize::prepare::hub;

/// The same instances as the hub stores them: with nested columns, and `created_at` as a timestamp.
const PARQUET: &[u8] = include_bytes!("instances.parquet");
const IDLE: &str = "run/predictions/idle/set__none__idle.jsonl";
const DATASET: &str = "run/code_review_task_instances.jsonl";

#[test]
fn a_folder_becomes_a_project_that_is_ready_to_run() {
    let env = run_folder();
    env.ok(&format!("{IMPORT} --dry-run"))
        .says("Would import into care");
    assert!(!env.path("reviewlore.yaml").exists());
    assert!(env.files("data").is_empty());
    assert_snapshot!(env.ok(IMPORT), @r"
    Imported into care:
    - 3 instances with 4 reference comments
    - idle__none: 2 predictions with 1 defect; 1 missing
    - org_keen__bm25_k5: 3 predictions with 4 defects; 0 missing
    Next: relo run care
    [exit 0]
    ");
    assert_snapshot!(env.read("reviewlore.yaml"), @r"
    # A ReviewLore workspace. Paths are relative to this file, and an unknown key is an error.
    recipe: 2

    projects:
      care:
        platform: imported
        subject_repo: subject-repos/care
        imported:
          - idle__none
          - org_keen__bm25_k5
        judges:
          - {name: rule, method: rule}
    ");
    let config = env.read("reviewlore.yaml");
    let data = env.files("data");
    env.ok(IMPORT);
    assert_eq!(env.read("reviewlore.yaml"), config);
    env.assert_files("data", &data);
    env.ok("relo status").says("3 cases");
}

#[test]
fn parquet_and_the_hub_give_the_same_files_as_json_lines() {
    let mut env = run_folder();
    env.ok(&format!("relo import swe-care {DATASET} --project care"));
    let expected = env.files("data");
    env.write("test.parquet", PARQUET);
    hub(&mut env, PARQUET);
    for source in ["test.parquet", "demo/issues"] {
        env.remove("data");
        env.ok(&format!("relo import swe-care {source} --project care"))
            .says("3 instances with 4 reference comments");
        env.assert_files("data", &expected);
    }
    env.run("relo import swe-care demo/issues --project care --split tests")
        .exits(2)
        .says("did you mean `test`?");
    env.run("relo import swe-care run/absent --project care")
        .exits(2)
        .says("run/absent: no such file or folder");
}

#[test]
fn a_bad_line_is_named_and_nothing_is_imported() {
    let instances = records(INSTANCES);
    let with = |pointer: &str, value| {
        let mut all = instances.clone();
        *all[1].pointer_mut(pointer).unwrap() = value;
        lines(&all)
    };
    for (file, content, problem) in [
        (
            DATASET,
            INSTANCES.replacen("\n", "\n\n{\"instance_id\": \n", 1),
            "line 3: it is not one JSON object",
        ),
        (
            DATASET,
            with("/base_commit", json!("--upload-pack=x")),
            "line 2: base_commit: ",
        ),
        (
            DATASET,
            with("/instance_id", json!("../../out")),
            "line 2: instance_id: `..` cannot name a case",
        ),
        (
            DATASET,
            with("/repo", json!("../shop")),
            "line 2: repo: `../shop` is not of the form owner/name",
        ),
        (
            DATASET,
            with("/reference_review_comments/1/line", json!(1.5)),
            "line 2: reference_review_comments[1].line: 1.5 is not",
        ),
        (
            DATASET,
            with("/commit_to_review/patch_to_review", json!("")),
            "line 2: its `patch_to_review` is empty",
        ),
        (
            IDLE,
            lines(&[prediction(TAX, &[]), json!({"instance_id": CART})]),
            "line 2: missing field `review_text`",
        ),
        (
            IDLE,
            lines(&[json!({"id": TAX, "review": ""})]),
            "line 1: it is none of SWE-CARE's records",
        ),
    ] {
        let env = run_folder();
        env.write(file, content);
        env.run(IMPORT).exits(2).says(&format!("{file}: {problem}"));
        assert!(!env.path("reviewlore.yaml").exists());
        assert!(env.files("data").is_empty());
    }
}

#[test]
fn an_id_that_cannot_have_a_folder_of_its_own_is_refused() {
    let env = run_folder();
    env.ok(IMPORT);
    let before = env.files("data");
    let mut instance = records(INSTANCES).remove(0);
    for (id, problem) in [
        (
            "Demo__Shop-1@1111111",
            "it differs from `demo__shop-1@1111111` only in letter case",
        ),
        ("demo/shop-1", "it holds a `/`"),
        (&"é".repeat(101), "it is longer than 200 bytes"),
        ("metadata.json", "its folder would be taken for a file"),
        ("shop.orig", "its folder would be taken for a file"),
    ] {
        instance["instance_id"] = json!(id);
        env.write(DATASET, instance.to_string());
        env.run(IMPORT)
            .exits(2)
            .says(&format!("`{id}` cannot name a case: {problem}"));
        env.assert_files("data", &before);
    }
}

#[test]
fn what_is_left_out_is_reported() {
    let env = run_folder();
    let mut again = records(INSTANCES).remove(0);
    again["title"] = json!("Another title");
    env.write(DATASET, format!("{INSTANCES}{again}\n"));
    env.write(
        IDLE,
        lines(&[
            prediction(TAX, &[]),
            prediction("demo__shop-9@9999999", &[]),
            prediction(TAX, &[("a", 1, "b")]),
        ]),
    );
    env.write(
        "run/evaluation/o3/idle/set__none__idle_report.jsonl",
        "{\"evaluations\": []}",
    );
    assert_snapshot!(env.ok(IMPORT), @r"
    Imported into care:
    - 3 instances with 4 reference comments
    - idle__none: 1 prediction with 0 defects; 2 missing
    - org_keen__bm25_k5: 3 predictions with 4 defects; 0 missing
    Next: relo run care
    [stderr]
    warning: left out 2 records whose id came before:
      run/code_review_task_instances.jsonl: line 4: demo__shop-1@1111111
      run/predictions/idle/set__none__idle.jsonl: line 3: demo__shop-1@1111111
    warning: left out 1 prediction for an unknown instance:
      run/predictions/idle/set__none__idle.jsonl: line 2: demo__shop-9@9999999
    warning: left out 1 file of another kind:
      run/evaluation/o3/idle/set__none__idle_report.jsonl
    [exit 0]
    ");
    let summary = env.ok(&format!("{IMPORT} --json")).json();
    assert_eq!(
        summary["unknown_instances"],
        json!([format!("{IDLE}: line 2: demo__shop-9@9999999")])
    );
    assert_eq!(summary["duplicates"].as_array().unwrap().len(), 2);
    assert_eq!(
        env.json(&format!("data/care/1_imported/instances/{TAX}.json"))["instance"]["title"],
        "Raise the tax rate"
    );
}

#[test]
fn predictions_need_their_instances_and_replace_others_only_by_force() {
    let env = run_folder();
    let import = format!("relo import swe-care {IDLE} --project care --condition mine");
    env.run(&import)
        .exits(2)
        .says("no prediction has a review of an instance of care");
    env.ok(IMPORT);
    env.run(&format!("{IMPORT} --condition mine"))
        .exits(2)
        .says("exactly one file");
    env.ok(&import)
        .says("mine: 2 predictions with 1 defect; 1 missing");
    env.write(IDLE, lines(&[prediction(TAX, &[("a.py", 1, "Mend.")])]));
    env.run(&import)
        .exits(2)
        .says("another review of the same case");
    env.ok(&format!("{import} --force"))
        .says("mine: 2 predictions with 2 defects; 1 missing");
}

#[test]
fn instances_do_not_join_another_kind_of_project() {
    let env = Env::tiny();
    env.write("run/instances.jsonl", INSTANCES);
    env.run("relo import swe-care run --project demo")
        .exits(2)
        .says("project demo is a repository's history");
    env.write("golden.csv", "case,comment\none,Flawed.\n");
    env.ok("relo import golden golden.csv --project golden");
    env.run("relo import swe-care run --project golden")
        .exits(2)
        .says("project golden is a golden set");
    env.ok(IMPORT);
    env.run("relo import golden golden.csv --project care")
        .exits(2)
        .says("project care holds task instances");
}

#[test]
fn any_tool_s_reviews_can_name_an_instance_by_its_pr() {
    let env = run_folder();
    env.ok(IMPORT);
    env.write(
        "linter.csv",
        "pr_url,path,line,comment\nhttps://github.com/demo/shop/pull/3,shop/cart.py,5,Use the logger.\n",
    );
    env.ok("relo import reviews linter.csv --project care");
    env.ok("relo run care");
    assert_eq!(
        env.json(&format!(
            "data/care/7_judgments/linter+rule/{CART}/verdicts.json"
        ))["verdicts"][0]["verdict"],
        "match"
    );
}

#[test]
fn predictions_that_would_count_for_less_are_named() {
    let env = run_folder();
    let mut marked_up = prediction(TAX, &[("a.py", 1, "Mend.")]);
    marked_up["review_text"] = marked_up["review_text"]
        .as_str()
        .unwrap()
        .replace("file_path:", "**File**:")
        .into();
    env.write(
        IDLE,
        lines(&[marked_up, json!({"instance_id": CART, "review_text": null})]),
    );
    env.write("run/set__none__other.json", "[]");
    env.ok(IMPORT)
        .says("idle__none: passed over 1 <defect> block without")
        .says(&format!("whose text is null:\n  {IDLE}: line 2"))
        .says("of another kind:\n  run/set__none__other.json");
    env.write("run/lite__none__IDLE.jsonl", env.read(IDLE));
    env.run(IMPORT)
        .exits(2)
        .says("it would be the condition `idle__none`, and so would run/lite__none__IDLE.jsonl");
}
