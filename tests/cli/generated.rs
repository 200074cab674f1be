//! Recipe 2 leaves lock files and generated files out of a diff.

use serde_json::json;

use crate::env::Env;
use crate::tiny::collected;

const LOCK: &str = "diff --git a/yarn.lock b/yarn.lock\n--- /dev/null\n+++ b/yarn.lock\n@@ -0,0 +1 @@\n+LOCKED-VERSION\n";
const NOTE: &str = "[The changes to yarn.lock are left out, as it is a lock file.]";

/// Records a run, and gives the user prompts of one role.
fn prompts(env: &Env, role: &str) -> Vec<String> {
    env.record("relo run --backend live").exits(0);
    let mut prompts = Vec::new();
    for envelope in env.envelopes().values() {
        if envelope["request"]["role"] == role {
            prompts.push(envelope["request"]["user_prompt"].to_string());
        }
    }
    prompts.sort();
    prompts
}

fn tiny(recipe: u32) -> Env {
    let env = Env::tiny();
    env.configure(&format!("recipe: {recipe}"));
    env
}

#[test]
fn a_diff_without_such_files_is_shown_as_in_recipe_1() {
    // What follows the diff is worded by the recipe.
    let up_to_the_diff = |recipe| {
        let prompts = prompts(&tiny(recipe), "review");
        let start = |prompt: &String| prompt.split_once("</diff>").unwrap().0.to_owned();
        Vec::from_iter(prompts.iter().map(start))
    };
    assert_eq!(up_to_the_diff(1), up_to_the_diff(2));
}

#[test]
fn a_lock_file_is_named_and_not_shown_even_if_it_is_the_whole_change() {
    for recipe in [1, 2] {
        let env = tiny(recipe);
        for number in [1, 5] {
            env.edit_json(&collected(number), |pr| {
                let diff = &mut pr["revisions"][0]["diff"];
                *diff = json!(format!("{LOCK}{}", diff.as_str().unwrap()));
            });
        }
        env.edit_json(&collected(6), |pr| pr["revisions"][0]["diff"] = json!(LOCK));
        let reviews = prompts(&env, "review");
        assert!(reviews.concat().contains("flawed 5"));
        for prompt in reviews {
            assert_eq!(prompt.contains(NOTE), recipe == 2);
            assert_eq!(prompt.contains("LOCKED-VERSION"), recipe == 1);
        }
        let extractions = prompts(&env, "extract").concat();
        assert_eq!(extractions.contains("LOCKED-VERSION"), recipe == 1);

        let recorded = env.files("data");
        env.remove("repo");
        env.remove_derived("demo");
        env.ok("relo run");
        env.assert_files("data", &recorded);
    }
}

#[test]
fn gitattributes_mark_a_file_and_the_artifact_replays_that_without_the_history() {
    let env = tiny(2);
    env.forget_revisions();
    // PR 5's reviewed head gets a `.gitattributes`.
    let repository = git2::Repository::open(env.path("repo")).unwrap();
    let pr = env.json(&collected(5));
    let old = pr["review_threads"][0]["comments"][0]["commit_sha"]
        .as_str()
        .unwrap();
    let head = repository.find_commit(old.parse().unwrap()).unwrap();
    let mut tree = repository.treebuilder(Some(&head.tree().unwrap())).unwrap();
    let attributes = repository.blob(b"f[5].txt linguist-generated\r\n").unwrap();
    tree.insert(".gitattributes", attributes, 0o100_644)
        .unwrap();
    let tree = repository.find_tree(tree.write().unwrap()).unwrap();
    let new = head
        .amend(None, None, None, None, None, Some(&tree))
        .unwrap();
    env.write(
        &collected(5),
        env.read(&collected(5)).replace(old, &new.to_string()),
    );

    let reviews = prompts(&env, "review").concat();
    assert!(reviews.contains("f5.txt are left out, as it is marked as generated"));
    assert!(!reviews.contains("flawed 5"));
    assert!(reviews.contains("flawed 6"));

    env.ok("relo verify --update");
    env.ok("relo export artifact study -y");
    let exported = env.json(&format!("study/{}", collected(5)));
    assert_eq!(exported["revisions"][0]["generated"], json!(["f5.txt"]));
    env.ok("relo -C study verify");
}
