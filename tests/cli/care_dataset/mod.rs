//! A SWE-CARE dataset, built from raw or collected PRs.

mod conformance;
mod describe;
mod import;
mod reward;
pub mod shop;

use serde_json::{Value, json};

use self::shop::*;

fn export(shop: &Shop) -> crate::env::Transcript {
    shop.env.run(&format!("{EXPORT} --no-metadata"))
}

#[test]
fn raw_prs_become_instances_and_classifications() {
    let shop = Shop::new();
    let env = &shop.env;
    let [base, first, _, head] = &shop.commits;
    insta::assert_snapshot!(env.ok(IMPORT), @r"
    Imported into shop: 2 PRs of demo/shop, with 4 commits and 2 threads.
    Next: relo export swe-care DIR --project shop --backend live
    [exit 0]
    ");
    env.ok(&format!("{EXPORT} --no-metadata --dry-run"))
        .says("Would write 1 instance");
    assert!(!env.path("out").exists());
    insta::assert_snapshot!(export(&shop), @r"
    | PRs                         | Count |
    | --------------------------- | ----: |
    | collected                   |     2 |
    | best commit has no comments |     1 |
    | instances                   |     1 |

    Wrote 1 instance and 2 classifications to out.
    [exit 0]
    ");
    let reference = |text, line| {
        json!({"text": text, "path": "tax.py", "diff_hunk": HUNK, "line": null, "start_line": null,
            "original_line": line, "original_start_line": null})
    };
    let expected = json!({
        "instance_id": format!("demo__shop-7@{}", &first[..7]), "repo": "demo/shop", "language": "Python",
        "pull_number": 7, "title": "Charge tax", "body": "Closes #5", "created_at": "2026-01-01T03:00:00Z",
        "problem_statement": "No tax\nPrices lack it.", "hints_text": "It is 20%.",
        "resolved_issues": [{"number": 5, "title": "No tax", "body": "Prices lack it."}], "base_commit": base,
        "commit_to_review": {"head_commit": first, "head_commit_message": "Add tax", "patch_to_review": shop.patch(1)},
        "reference_review_comments": [
            reference("@user1:\nPlease give this rate a name.\n\n@author:\nDone, @user1", 2),
            reference("@user1:\nShould this result be rounded?", 3),
        ],
        "merged_commit": head, "merged_patch": shop.patch(3),
        "metadata": {"problem_domain": null, "difficulty": null, "estimated_review_effort": null},
    });
    assert_eq!(env.read_lines(INSTANCES), [expected]);

    let written = env.files("out");
    export(&shop).exits(0);
    env.assert_files("out", &written);
    env.ok("relo import swe-care out --project bench")
        .says("1 instance with 2 reference comments");
    env.ok(&format!("{EXPORT} --no-metadata --keep-uncommented"));
    let instances = env.read_lines(INSTANCES);
    let numbers: Vec<&Value> = instances
        .iter()
        .map(|instance| &instance["pull_number"])
        .collect();
    assert_eq!(numbers, [8, 7]);
}

#[test]
fn sizes_are_real_unless_as_published() {
    let shop = Shop::new();
    shop.env.ok(IMPORT);
    let sizes = |flag: &str| {
        shop.env.ok(&format!("{EXPORT} --no-metadata {flag}"));
        let size = |commit: &Value| {
            ["reasonable_commit_size", "focused_file_changes"]
                .map(|rule| commit["rule_results"][rule].clone())
        };
        let classifications = shop.env.read_lines(EXPORTED);
        let commits = classifications[1]["commits"].as_array().unwrap();
        json!(Vec::from_iter(commits.iter().map(size)))
    };
    assert_eq!(sizes(""), json!([[0.7, 0.8], [0.4, 1.0], [0.4, 1.0]]));
    assert_eq!(
        sizes("--as-published"),
        json!([[0.1, 1.0], [0.1, 1.0], [0.1, 1.0]])
    );
}

#[test]
fn the_clone_gives_what_the_classifications_give() {
    let shop = Shop::new();
    let bare = Shop::new();
    shop.env.ok(IMPORT);
    export(&shop).exits(0);
    bare.env.remove(CLASSIFIED);
    bare.env.ok(IMPORT).says("2 PRs without all patches");
    export(&bare)
        .exits(2)
        .says("no PR of shop can be classified")
        .says("there is no patch for commit");
    assert!(!bare.env.path("out").exists());
    bare.add_clone();
    export(&bare).exits(0);
    bare.env.assert_files("out", &shop.env.files("out"));
}

#[test]
fn an_empty_patch_is_a_missing_one() {
    let shop = Shop::new();
    shop.change(CLASSIFIED, |pr| pr["commits"][1]["patch"] = "".into());
    shop.env.ok(IMPORT).says("1 PR without all patches");
    export(&shop).exits(4).says(&format!(
        "PR 7 is left out: there is no patch for commit {}",
        &shop.commits[2][..8]
    ));
    assert_eq!(shop.env.read_lines(INSTANCES).len(), 0);
    assert_eq!(shop.env.read_lines(EXPORTED).len(), 1);
}

#[test]
fn a_change_between_patches_with_different_bases_is_not_guessed() {
    let shop = Shop::new();
    shop.change(RAW, |pr| {
        let parents = &mut pr["commits"]["nodes"][2]["commit"]["parents"]["nodes"];
        parents
            .as_array_mut()
            .unwrap()
            .push(json!({"oid": "f".repeat(40)}));
    });
    shop.change(CLASSIFIED, |pr| {
        pr["commits"][2]["patch"] = shop.patch(3).replace("\nindex ", "\nindex f").into()
    });
    shop.env.ok(IMPORT);
    export(&shop)
        .exits(4)
        .says("PR 7 is left out: the patches do not tell how tax.py changed");

    let told = |line, is_changed| {
        let labels = json!({"referenced_line_changed_in_merged_commit": is_changed, "is_resolved": true,
            "is_outdated": true, "is_collapsed": false, "marked_as_dismissed": false});
        json!({"text": "", "path": "tax.py", "original_line": line, "labels": labels})
    };
    shop.change(CLASSIFIED, |pr| {
        pr["commits"][0]["labeled_review_comments"] = json!([told(2, false), told(3, true)])
    });
    shop.env.ok(&format!("{IMPORT} --force"));
    export(&shop).exits(0).says(&format!(
        "the size of commit {} is not known",
        &shop.commits[3][..8]
    ));
    let comments = &shop.env.read_lines(EXPORTED)[1]["commits"][0]["labeled_review_comments"];
    assert_eq!(
        [0, 1].map(|index| &comments[index]["labels"]["referenced_line_changed_in_merged_commit"]),
        [false, true]
    );
}
