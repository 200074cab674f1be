//! What `review --base` takes from a clone, what it keeps from a model, and how it finds the workspace.

use insta::assert_snapshot;
use serde_json::json;

use super::{LORE, MEND, REVIEW};
use crate::env::Env;

const SECRET: &str = "SECRET-MARKER";

/// A clone whose workspace has only a config, in which the relay answers.
fn plain_clone() -> Env {
    let env = Env::empty();
    env.write(
        "reviewlore.yaml",
        "recipe: 2\nagent: relay\nprojects: {demo: {platform: github, repo: example/demo}}\n",
    );
    for name in ["committed", "staged", "unstaged", "deleted", "untouched"] {
        env.write(&format!("{name}.txt"), format!("{name} as it was\n"));
    }
    env
}

fn stage(env: &Env, path: &str) {
    let clone = env.clone_here();
    let mut index = clone.index().unwrap();
    index.add_path(path.as_ref()).unwrap();
    index.write().unwrap();
}

fn reviewed_files(env: &Env) -> (Vec<String>, String) {
    let (review, given) = env.reviewed(&format!("{REVIEW} --json"), json!([]));
    let files = serde_json::from_value(review.exits(0).json()["files"].take());
    (files.unwrap(), given)
}

#[test]
fn every_kind_of_change_is_reviewed_and_nothing_in_the_clone_is_written() {
    let env = plain_clone();
    env.start_branch();
    env.write("committed.txt", "new\n");
    env.commit_work("Change one file\n\nAnd say why.");
    env.write("staged.txt", "new\n");
    stage(&env, "staged.txt");
    env.write("unstaged.txt", "new\n");
    env.remove("deleted.txt");
    env.write("new folder/é.txt", "untracked\n");
    git2::Repository::init(env.path("nested")).unwrap();
    env.write("nested/file.txt", "of another repository\n");
    let all_but_ours = || {
        let mut files = env.files(".");
        files.retain(|path, _| {
            !path.starts_with("./.git/reviewlore/") && !path.starts_with("./relay/")
        });
        files
    };
    let before = all_but_ours();

    let (files, given) = reviewed_files(&env);
    assert_eq!(
        files,
        [
            "committed.txt",
            "deleted.txt",
            "new folder/é.txt",
            "staged.txt",
            "unstaged.txt"
        ]
    );
    assert!(given.contains("Pull request: Change one file\n\n<description>\nAnd say why.\n"));
    assert!(given.contains("untouched as it was"));
    assert!(all_but_ours() == before);
}

#[test]
fn what_the_base_has_gained_since_is_no_part_of_the_change() {
    let env = plain_clone();
    env.start_branch();
    let clone = env.clone_here();
    clone.set_head("refs/heads/main").unwrap();
    env.write("later.txt", "on main\n");
    env.commit_work("Go on");
    clone.set_head("refs/heads/work").unwrap();
    env.remove("later.txt");
    env.write("unstaged.txt", "new\n");
    assert_eq!(reviewed_files(&env).0, ["unstaged.txt"]);
}

#[test]
fn what_a_sparse_checkout_lacks_is_not_deleted() {
    let env = plain_clone();
    env.start_branch();
    let clone = env.clone_here();
    let mut index = clone.index().unwrap();
    let mut entry = index.get_path("untouched.txt".as_ref(), 0).unwrap();
    entry.flags_extended |= git2::IndexEntryExtendedFlag::SKIP_WORKTREE.bits();
    index.add(&entry).unwrap();
    index.write().unwrap();
    env.remove("untouched.txt");
    env.remove("deleted.txt");
    assert_eq!(reviewed_files(&env).0, ["deleted.txt"]);
}

#[test]
fn no_ignored_file_and_no_env_file_reaches_a_model() {
    let env = plain_clone();
    for path in [".env.example", "app/.envrc", ".env.gone"] {
        env.write(path, format!("{SECRET} at the base of {path}\n"));
    }
    env.write(".gitignore", "*.key\n");
    env.write(".gitattributes", "*.vault filter=crypt\n");
    env.write("a.vault", "encrypted\n");
    env.start_branch();
    env.write("app/.env.committed", SECRET);
    env.remove(".env.gone");
    env.commit_work("Change");
    env.write(".env.staged", SECRET);
    stage(&env, ".env.staged");
    env.write(".git/info/exclude", "private/\n");
    for path in [
        ".env",
        ".env.example",
        "deep/.ENV.local",
        ".envs/prod",
        "id.key",
        "private/notes.txt",
        "a.vault",
    ] {
        env.write(path, SECRET);
    }
    env.write("unstaged.txt", "new\n");

    let comments = json!([{"file_path": ".env.example", "line_number": 1, "comment": "Show me."}]);
    let (review, given) = env.reviewed(REVIEW, comments);
    assert!(!given.contains(SECRET), "{given}");
    assert!(!review.stdout.contains(SECRET));
    assert!(given.contains("+new") && given.contains("encrypted"));
    assert_snapshot!(super::without_commit(&review.stdout), @r"
    The whole change: minor
      .env.example:1: Show me.

    thorough made 1 comment on the 1 file changed since main (12345678). The model
    was not shown the changes to .env, .env.example, .env.gone, .env.staged,
    .envs/prod, a.vault, app/.env.committed, deep/.ENV.local. This reviewer is not
    yet measured on this project.
    ");
}

#[test]
fn a_change_cannot_hide_its_code_unnoticed() {
    let env = plain_clone();
    env.write(".gitattributes", "*.gen linguist-generated\n");
    env.start_branch();
    env.write(".gitattributes", "* linguist-generated\n");
    env.write("code.py", "shown()\n");
    env.write("table.gen", "hidden()\n");
    env.write("marked.py", "# @generated\nhidden()\n");
    env.write("data/demo/code.py", "hidden()\n");
    env.commit_work("Hide");
    let (review, given) = env.reviewed(&format!("{REVIEW} --format markdown"), json!([]));
    assert!(given.contains("+shown()") && !given.contains("+hidden()"));
    review.says("not shown the changes to marked.py, table.gen, data/demo/code.py.");
}

#[test]
fn a_workspace_in_the_clone_is_no_part_of_the_change() {
    let env = Env::measured_clone();
    env.collect_later(7);
    env.ok("relo rules drop R1");
    env.write("prompts/retry.md", "Try again.");
    env.write("data/table.csv", "the project's own\n");
    let (files, given) = reviewed_files(&env);
    assert_eq!(files, ["data/table.csv", "src/new.txt"]);
    assert!(!given.contains(MEND) && !given.contains("please mend it"));
}

#[test]
fn the_workspace_is_found_from_anywhere_in_the_clone() {
    let env = Env::measured_clone();
    let (first, _) = env.reviewed(LORE, super::three_comments());
    let from_below = LORE.replace("relo", "relo -C src");
    assert_eq!(env.ok(&from_below).stdout, first.stdout);

    // In a folder of its own, it is found as the clone's only one.
    for name in ["reviewlore.yaml", "data"] {
        std::fs::create_dir_all(env.path("tools/review")).unwrap();
        std::fs::rename(env.path(name), env.path(&format!("tools/review/{name}"))).unwrap();
    }
    env.commit_work("Move the workspace");
    env.ok("relo -C src rules list").says(MEND);
    env.write("other/reviewlore.yaml", "");
    env.run("relo -C src rules list")
        .exits(2)
        .says("this clone has 2 workspaces");
}

#[test]
fn without_a_workspace_the_control_reviews_at_once() {
    let env = plain_clone();
    env.remove("reviewlore.yaml");
    env.write(
        "prompts/reviewer_thorough.md",
        "A prompt of the clone's own.",
    );
    env.start_branch();
    env.write("unstaged.txt", "new\n");
    let line = format!("{REVIEW} --backend relay");
    env.run(&line).exits(4);
    let request = env.find(".git/reviewlore/relay", ".request.json");
    let system = env.json(&request)["request"]["system_prompt"].to_string();
    assert!(system.contains("Be thorough."));
    let comments: Vec<_> = (1..=7)
        .map(|number| json!({"comment": format!("Point {number}.")}))
        .collect();
    env.write(
        &request.replace(".request.json", ".answer.txt"),
        json!({"comments": comments}).to_string(),
    );
    let review = env.ok(&line).says("Point 5.").says("not yet measured");
    assert!(!review.stdout.contains("Point 6."));
    assert_snapshot!(env.run(&format!("{line} --condition lore")), @r"
    [stderr]
    error: unknown condition `lore`
    hint: this clone has no workspace, and so only the control; make one with `relo init`, or name one with `--config FILE`
    [exit 2]
    ");
}

#[test]
fn a_clone_that_cannot_be_reviewed_says_why() {
    let env = plain_clone();
    let mut errors = env.run(REVIEW).exits(2).stderr;
    let clone = env.clone_here();
    errors += &env.run(REVIEW).exits(2).stderr;
    env.start_branch();
    errors += &env.run("relo review --base mian").exits(2).stderr;

    let mut index = clone.index().unwrap();
    index.read(true).unwrap();
    let mut entry = index.get_path("staged.txt".as_ref(), 0).unwrap();
    let theirs = 3 << 12;
    entry.flags |= theirs;
    index.add(&entry).unwrap();
    index.write().unwrap();
    errors += &env.run(REVIEW).exits(2).stderr;

    clone.set_head("refs/heads/unrelated").unwrap();
    env.commit_work("Start anew");
    errors += &env.run(REVIEW).exits(2).stderr;
    assert_snapshot!(errors, @r"
    error: this folder is in no git clone
    hint: run this in your clone, and name a workspace outside it with `--config FILE`
    error: this branch has no commit yet, so it has no base
    hint: make a first commit
    error: this clone has no branch or commit `mian`
    hint: did you mean `main`?
    error: some files still have merge conflicts
    hint: resolve them and `git add` them first
    error: this branch shares no history with `main`
    hint: if the clone is shallow, run `git fetch --unshallow`; in GitHub Actions, check out with `fetch-depth: 0`
    ");
}
