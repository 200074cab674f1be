//! On a colleague's machine or in CI, the clone lacks the commits that were reviewed.

use serde_json::json;

use super::gerrit::notedb::NoteDb;
use super::git::git;
use super::mock::*;
use crate::env::Env;

fn force_pushed(platform: Platform) -> Mock {
    let pr = |number| Pr {
        forced: Some(1),
        ..Pr::new(number, Workflow::Squash)
    };
    Mock::with(platform, (1..=5).map(pr))
}

fn replace_with_an_ordinary_clone(env: &Env, mock: &Mock) {
    env.remove("clone");
    let remote = mock.clone_url().display().to_string();
    git(
        env,
        &[
            "clone",
            "--quiet",
            "--no-local",
            "--branch",
            "main",
            &remote,
            "clone",
        ],
    );
}

#[test]
fn a_live_run_names_the_command_that_fetches_them_and_that_changes_no_file() {
    for platform in PLATFORMS {
        let mut mock = force_pushed(platform);
        let env = mock.env();
        env.configure("agent: relay");
        env.ok("relo collect");
        replace_with_an_ordinary_clone(&env, &mock);
        env.record("relo run --backend live")
            .exits(2)
            .says("cannot read tree")
            .says("`relo collect --commits-only` fetches them");

        mock.add(&Pr::new(6, Workflow::Squash));
        mock.requests();
        let before = env.files("data");
        // Of each PR, the clone lacks the reviewed head and the last one.
        env.ok("relo collect --commits-only --dry-run")
            .says("demo: 10 commits to fetch");
        assert_eq!(
            env.ok("relo collect --commits-only --json").json()["commits"],
            json!({"demo": {"fetched": 10, "lost": []}})
        );
        assert!(mock.requests().is_empty());
        env.assert_files("data", &before);
        git(&env, &["-C", "clone", "gc", "--quiet", "--prune=now"]);
        env.ok("relo collect --commits-only")
            .says("demo: 0 commits fetched");
        env.record("relo run --backend live").exits(0);
    }
}

#[test]
fn an_ordinary_collection_fetches_them_too_and_names_the_prs_whose_commits_are_gone() {
    let mock = force_pushed(Platform::GitHub);
    let env = mock.env();
    env.ok("relo collect");
    let before = env.files("data");
    replace_with_an_ordinary_clone(&env, &mock);
    let gone = mock.commits[1].heads[0].to_string();
    let object = format!("objects/{}/{}", &gone[..2], &gone[2..]);
    std::fs::remove_file(mock.clone_url().join(object)).unwrap();
    env.ok("relo collect")
        .says("demo: 9 commits fetched")
        .says("The remote lacks commits of PR 2.");
    env.assert_files("data", &before);
}

#[test]
fn a_remote_that_cannot_be_read_is_an_error_and_no_lost_commit() {
    let mock = force_pushed(Platform::GitHub);
    let env = mock.env();
    env.ok("relo collect");
    env.remove("clone");
    env.edit(
        "reviewlore.yaml",
        &format!("{:?}", mock.clone_url()),
        "nowhere",
    );
    env.run("relo collect --commits-only")
        .exits(2)
        .says("does not appear to be a git repository");
}

#[test]
fn gerrits_patch_sets_come_back_into_a_new_clone() {
    let notedb = NoteDb::with_reviewed(1..=3);
    let env = notedb.env();
    env.ok("relo collect");
    env.remove("clone");
    env.ok("relo collect --commits-only");
    for number in 1..=3 {
        let head = &env.pr(number)["revisions"][0]["head_sha"];
        let kind = git(
            &env,
            &["-C", "clone", "cat-file", "-t", head.as_str().unwrap()],
        );
        assert_eq!(kind, "commit\n");
    }
}

#[test]
fn so_do_the_heads_of_a_golden_set() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    let url = &mock.url;
    let mut env = mock.bare_env();
    let remote = mock.clone_url();
    env.write(
        "gitconfig",
        format!("[url {remote:?}]\ninsteadOf = {url}/{REPO}.git\n"),
    );
    env.set("GIT_CONFIG_GLOBAL", env.path("gitconfig").to_str().unwrap());
    env.write(
        "reviewlore.yaml",
        format!(
            "collection: {{rate_limit_delay: 0}}\nprojects:\n  \
             gold: {{platform: imported, url: '{url}', token_env: FORGE_TOKEN, subject_repo: clone}}\n"
        ),
    );
    env.write(
        "golden.csv",
        format!("url,comment\n{url}/{REPO}/pull/1,A line is flawed.\n"),
    );
    env.ok("relo import golden golden.csv --project gold");
    env.ok("relo collect");
    let before = env.files("data");
    env.remove("clone");
    env.ok("relo collect --commits-only")
        .says("gold: 2 commits fetched");
    env.assert_files("data", &before);
}
