//! `export reward-samples`

use serde_json::json;

use super::shop::*;

const REWARD: &str = "relo export reward-samples out --project shop";
const SAMPLES: &str = "out/demo__shop_rm_samples.jsonl";

#[test]
fn a_commit_with_both_kinds_of_comment_is_a_sample() {
    let shop = Shop::new();
    shop.change(RAW, |pr| pr["closingIssuesReferences"] = list([]));
    shop.env.ok(IMPORT);
    shop.env
        .ok(REWARD)
        .says("Wrote 1 sample from 2 PRs to out/demo__shop_rm_samples.jsonl.");
    let review = |line, text| {
        format!(
            "<diff_hunk>\n{HUNK}\n</diff_hunk>\n<path>tax.py</path>\n<line>{line}</line>\n\
             <review_comment>\n@user1:\n{text}\n</review_comment>"
        )
    };
    let expected = json!({
        "problem_statement": "Charge tax\nCloses #5", "patch_to_review": shop.patch(1),
        "pos_review": [review(2, "Please give this rate a name.\n\n@author:\nDone, @user1")],
        "neg_review": [review(3, "Should this result be rounded?")],
        "metadata": {"repo": "demo/shop", "pr_number": 7, "url": "https://example.com/demo/shop/pull/7",
            "commit_to_review": shop.commits[1], "file_source": "none"},
    });
    assert_eq!(shop.env.read_lines(SAMPLES), [expected]);

    shop.change(RAW, |pr| {
        pr["reviewThreads"]["nodes"][0]["isResolved"] = false.into()
    });
    shop.env.ok(&format!("{IMPORT} --force"));
    shop.env
        .ok(REWARD)
        .says("No commit has both positive and negative comments.");
    assert_eq!(shop.env.read(SAMPLES), "");
}

#[test]
fn each_source_gives_its_files_at_the_base() {
    let shop = Shop::new();
    shop.env.ok(IMPORT);
    shop.add_clone();
    for (source, expected) in [
        (
            "base_changed_files --max-files 1",
            &["cart.py", "notes.txt", "tax.py"][..],
        ),
        ("reviewed_file", &["tax.py"]),
        (
            "retrieved_base_changed_files --max-files 2",
            &["tax.py", "cart.py"],
        ),
        ("retrieved_all_files --max-files 2", &["tax.py", "money.py"]),
    ] {
        shop.env.ok(&format!(
            "relo export reward-samples samples.jsonl --file-source {source}"
        ));
        let sample = &shop.env.read_lines("samples.jsonl")[0];
        let text = sample["pos_review"][0].as_str().unwrap();
        let shown = text
            .lines()
            .filter_map(|line| line.strip_prefix("[start of ")?.strip_suffix(']'));
        assert_eq!(Vec::from_iter(shown), expected, "{source}");
        assert!(text.starts_with("<code>\n[start of "));
        assert!(text.contains(
            "[start of tax.py]\n   1 def add_tax(net):\n   2     return net\n[end of tax.py]\n"
        ));
        assert_eq!(
            sample["metadata"]["file_source"],
            source.split(' ').next().unwrap()
        );
    }
}

#[test]
fn a_missing_clone_or_base_is_an_error() {
    let shop = Shop::new();
    shop.env.ok(IMPORT);
    shop.env
        .run(&format!("{REWARD} --file-source reviewed_file"))
        .exits(2)
        .says("cannot open the subject repository");
    shop.env.commit(
        "subject-repos/shop",
        "Another repository",
        &[("tax.py", "")],
    );
    for source in [
        "base_changed_files",
        "reviewed_file",
        "retrieved_base_changed_files",
        "retrieved_all_files",
    ] {
        let said = format!("commit {}", shop.commits[0]);
        shop.env
            .run(&format!("{REWARD} --file-source {source}"))
            .exits(2)
            .says("error: PR 7: ")
            .says(&said);
    }
    assert!(!shop.env.path("out").exists());
}
