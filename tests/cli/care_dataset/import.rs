//! `import swe-care` of raw PRs.

use serde_json::{Value, json};

use super::shop::*;

const STORED: &str = "data/shop/1_collected/pr_7.json";

#[test]
fn imported_prs_are_ordinary_collected_ones() {
    let shop = Shop::new();
    let env = &shop.env;
    env.ok(&format!("{IMPORT} --dry-run")).says("Would import");
    assert!(!env.path("data").exists());
    assert!(!env.path("reviewlore.yaml").exists());
    env.ok(&format!("relo import swe-care {RAW} --project shop"));
    let pr = env.json(STORED);
    assert_eq!(
        pr["closing"]["course"]["commits"][0]["patch"],
        shop.patch(1)
    );
    let reply = &pr["review_threads"][0]["comments"][1];
    let place =
        json!(["author", "file_path", "line_number", "commit_sha"].map(|field| &reply[field]));
    assert_eq!(place, json!(["author-1", "tax.py", 2, shop.commits[1]]));

    // The clone's branch holds the PR already, so only the PR's own base can tell where it began.
    shop.add_clone();
    let mut twin: Value = shop
        .raw(7)
        .to_string()
        .replace("2026-01-01", "2026-02-01")
        .parse()
        .unwrap();
    twin["number"] = 8.0.into();
    twin["url"] = "https://example.com/demo/shop/pull/8".into();
    env.write_lines(RAW, &[shop.raw(7), twin]);
    env.remove(CLASSIFIED);
    env.ok(&format!("{IMPORT} --force"));
    env.configure("agent: relay\nconditions: [generic]\nsplit: {tuning_ratio: 0.5}");
    env.record("relo run shop --backend live").exits(0);
    assert_eq!(
        env.json("data/shop/4_split/testable_revisions.json")[0]["merge_base_sha"],
        shop.commits[0]
    );

    env.record_with(&format!("{EXPORT} --backend live"), super::describe::label)
        .exits(0);
    env.ok("relo envelopes gc -y")
        .says("0 envelopes deleted; 3 ");
    env.ok(EXPORT);
}

#[test]
fn counts_and_words_are_read_in_any_spelling() {
    let shop = Shop::new();
    shop.env.ok(IMPORT);
    let before = shop.env.files("data");
    shop.change(RAW, |pr| {
        pr["commits"]["totalCount"] = json!(3.0);
        pr["reviewThreads"]["totalCount"] = json!("2");
        pr["commits"]["nodes"][0]["commit"]["changedFilesIfAvailable"] = json!(3.0);
        let mut draft = pr["reviews"]["nodes"][0].clone();
        draft["state"] = "pending".into();
        pr["reviews"]["nodes"].as_array_mut().unwrap().push(draft);
    });
    assert_eq!(shop.env.ok(&format!("{IMPORT} --force")).stderr, "");
    shop.env.assert_files("data", &before);
    shop.change(RAW, |pr| {
        for index in 0..2 {
            let review = &mut pr["reviews"]["nodes"][index];
            review["comments"] = json!({"totalCount": u64::MAX, "nodes": []});
        }
    });
    shop.env
        .ok(&format!("{IMPORT} --force"))
        .says("review comments");
}

#[test]
fn only_force_replaces_a_stored_pr() {
    let shop = Shop::new();
    shop.env.ok(IMPORT);
    let before = shop.env.files("data");
    shop.env.ok(IMPORT);
    shop.change(RAW, |pr| pr["title"] = "Other".into());
    shop.env
        .run(IMPORT)
        .exits(2)
        .says("pr_7.json: it holds another version of this PR");
    shop.env.assert_files("data", &before);
    shop.env.ok(&format!("{IMPORT} --force"));
    assert_eq!(shop.env.json(STORED)["title"], "Other");
}

#[test]
fn a_bad_line_is_named_and_nothing_is_written() {
    let cases: [(&str, &str, Value, &str); 6] = [
        (
            RAW,
            "/headRefOid",
            json!("abc"),
            "line 2: headRefOid: `abc` is not a full git object id",
        ),
        (
            RAW,
            "/url",
            json!("https://example.com/demo/shop/pull/9"),
            "line 2: url:",
        ),
        (
            RAW,
            "/commits/nodes/0/commit/committedDate",
            json!("01/02/2026"),
            "line 2: commits.nodes[0].commit.committedDate",
        ),
        (
            CLASSIFIED,
            "/commits",
            json!(null),
            "line 2: commits: invalid type",
        ),
        (
            CLASSIFIED,
            "/commits/0/commit_sha",
            json!("f".repeat(40)),
            "line 2: PR 7: commit ffffffff is not among",
        ),
        (
            CLASSIFIED,
            "/commits/0/patch",
            json!("Not Found"),
            "line 2: PR 7: the patch of commit",
        ),
    ];
    for (file, pointer, value, said) in cases {
        let shop = Shop::new();
        shop.change(file, |pr| *pr.pointer_mut(pointer).unwrap() = value);
        shop.env
            .run(IMPORT)
            .exits(2)
            .says(&format!("{file}: {said}"));
        assert!(!shop.env.path("data").exists());
        assert!(!shop.env.path("reviewlore.yaml").exists());
    }
}

#[test]
fn what_is_left_out_or_cut_short_is_reported() {
    let shop = Shop::new();
    let mut short = shop.raw(7);
    let mut again = shop.raw(7);
    short["reviewThreads"] = json!({"totalCount": 2, "nodes": []});
    again["title"] = "Second".into();
    short["reviews"]["nodes"][0]["comments"]["nodes"][2]["replyTo"] = json!({"id": "a"});
    shop.env.write_lines(RAW, &[short, again]);
    shop.env.write_lines(
        CLASSIFIED,
        &[7, 8, 7].map(|number| shop.classification(number)),
    );
    insta::assert_snapshot!(shop.env.ok(IMPORT), @r"
    Imported into shop: 1 PR of demo/shop, with 3 commits and 2 threads.
    Next: relo export swe-care DIR --project shop --backend live
    [stderr]
    warning: left out 2 records whose PR came before:
      raw/demo__shop_graphql_prs_data.jsonl: line 2: PR 7
      raw/demo__shop_pr_classification.jsonl: line 3: PR 7
    warning: left out 1 classification without a raw PR:
      raw/demo__shop_pr_classification.jsonl: line 2: PR 8
    warning: raw/demo__shop_graphql_prs_data.jsonl: line 1: PR 7 lacks 2 threads
    [exit 0]
    ");
    let pr = shop.env.json(STORED);
    let threads = [0, 1].map(|index| &pr["review_threads"][index]);
    assert_eq!(
        threads.map(|thread| thread["comments"].as_array().unwrap().len()),
        [2, 1]
    );
    assert_eq!(pr["title"], json!("Charge tax"));
    assert_eq!(threads[0]["is_resolved"], Value::Null);
}

#[test]
fn each_repository_needs_a_project_of_its_own() {
    let shop = Shop::new();
    let env = &shop.env;
    let other = "raw/demo__till_graphql_prs_data.jsonl";
    env.write(other, env.read(RAW).replace("demo/shop", "demo/till"));
    env.run(IMPORT)
        .exits(2)
        .says("several repositories: demo/shop, demo/till")
        .says("a project of its own");
    env.ok(&format!("relo import swe-care {RAW} --project shop"));
    env.ok(IMPORT).says("demo/till");
    env.run(&format!("relo import swe-care {other} --project shop"))
        .exits(2)
        .says("the project is demo/shop");
    env.run(&format!("relo import swe-care {CLASSIFIED} --project shop"))
        .exits(2)
        .says("_graphql_prs_data.jsonl");
}

#[test]
fn raw_prs_and_instances_never_share_a_project() {
    let shop = Shop::new();
    let env = &shop.env;
    env.ok(IMPORT);
    env.ok("relo export swe-care raw --project shop --no-metadata");
    env.ok("relo import swe-care raw --project bench")
        .says("1 instance")
        .says(RAW);
    env.ok(&format!("{IMPORT} --force"))
        .says("2 PRs")
        .says("code_review_task_instances.jsonl");
    env.run(&format!("relo import swe-care {RAW} --project bench"))
        .exits(2)
        .says("project bench holds imported cases");
    env.run("relo export swe-care out --project bench --no-metadata")
        .exits(2)
        .says("collected PRs");
    env.run("relo export reward-samples out --project bench")
        .exits(2)
        .says("no collected PRs");
}

#[test]
fn a_pseudonymized_project_gets_no_login() {
    let shop = Shop::new();
    shop.change(RAW, |pr| {
        pr["commits"]["nodes"][1]["commit"]["message"] = "As @reviewer-1 asked".into()
    });
    shop.env
        .write("reviewlore.yaml", "collection: {pseudonymize: true}\n");
    shop.env.ok(IMPORT);
    shop.env.edit("reviewlore.yaml", "true", "false");
    shop.env.ok(&format!("{IMPORT} --force"));
    let stored = shop.env.read(STORED);
    for login in ["author-1", "reviewer-1", "reporter-1"] {
        assert!(!stored.contains(login), "{stored}");
    }
    shop.env.ok(&format!("{EXPORT} --no-metadata"));
    let text = &shop.env.read_lines(INSTANCES)[0]["reference_review_comments"][0]["text"];
    assert_eq!(
        text,
        "@user1:\nPlease give this rate a name.\n\n@author:\nDone, @user1"
    );
}
