//! The subject repository: force pushes, a user's own clone, and remotes that fail.

use std::process::Command;

use serde_json::json;

use super::mock::*;
use crate::env::Env;

pub fn git(env: &Env, arguments: &[&str]) -> String {
    let output = Command::new(env.path("bin/git"))
        .args(arguments)
        .env_clear()
        .current_dir(env.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn force_pushed(platform: Platform) -> Mock {
    Mock::with(
        platform,
        [1, 2].map(|number| Pr {
            forced: Some(1),
            ..Pr::new(number, Workflow::Squash)
        }),
    )
}

#[test]
fn a_replaced_head_is_fetched_by_id_and_kept_or_else_counted_as_lost() {
    for platform in PLATFORMS {
        let mock = force_pushed(platform);
        let [kept, lost] = [0, 1].map(|pr| mock.commits[pr].heads[0].to_string());
        std::fs::remove_file(
            mock.clone_url()
                .join("objects")
                .join(&lost[..2])
                .join(&lost[2..]),
        )
        .unwrap();
        let env = mock.env();
        env.ok("relo collect")
            .says("PR 2: 1 thread, 0 revisions, 1 lost")
            .says("and 1 revision. Lost: 1 revision.");
        assert_eq!(env.pr(1)["revisions"][0]["head_sha"], json!(kept));
        assert_eq!(env.pr(2)["revisions"], json!([]));
        assert_eq!(
            env.pr(2)["review_threads"][0]["comments"][0]["commit_sha"],
            lost
        );
        git(&env, &["-C", "clone", "gc", "--quiet", "--prune=now"]);
        assert_eq!(
            git(&env, &["-C", "clone", "show", &format!("{kept}:f1.txt")]),
            "flawed 1\n"
        );
    }
}

#[test]
fn a_commit_that_github_no_longer_names_is_lost() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    mock.state().prs[0]["reviewThreads"][0]["comments"][0]["originalCommit"] = json!(null);
    mock.state().prs[0]["reviewThreads"][0]["comments"][0]["originalLine"] = json!(2);
    let env = mock.env();
    env.ok("relo collect").says("Lost: 1 revision.");
    assert_eq!(
        env.pr(1)["review_threads"][0]["comments"][0]["line_number"],
        1
    );
}

#[test]
fn commits_are_found_without_the_prs_ref_or_its_target_branch() {
    let mock = Mock::plain(Platform::GitLab, [1]);
    for name in ["refs/merge-requests/1/head", "refs/heads/main"] {
        std::fs::remove_file(mock.clone_url().join(name)).unwrap();
    }
    mock.env()
        .ok("relo collect")
        .says("and 1 revision. Lost: 0");
}

#[test]
fn a_users_clone_gains_only_our_refs() {
    let mut mock = Mock::plain(Platform::GitHub, [1]);
    let env = mock.env();
    let remote = mock.clone_url().display().to_string();
    git(
        &env,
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
    mock.add(&Pr::new(2, Workflow::Merge));
    git(&env, &["-C", &remote, "tag", "v1", "main"]);
    env.write("clone/README", "work in progress\n");
    let theirs = || {
        let mut files = env.files("clone");
        files.retain(|path, _| !path.contains("/objects/") && !path.contains("/refs/reviewlore/"));
        files
    };
    let before = theirs();
    env.ok("relo collect").says("and 2 revisions");
    assert_eq!(theirs(), before);

    env.remove("clone");
    git(
        &env,
        &[
            "clone",
            "--quiet",
            "--no-local",
            "--depth=1",
            "--branch",
            "main",
            &remote,
            "clone",
        ],
    );
    env.run("relo collect")
        .exits(2)
        .says("git fetch --unshallow");
}

#[test]
fn a_relative_remote_starts_from_the_config() {
    let mock = Mock::plain(Platform::GitHub, [1]);
    let env = mock.env();
    let remote = mock.clone_url();
    std::os::unix::fs::symlink(&remote, env.path("mirror")).unwrap();
    env.edit("reviewlore.yaml", &format!("{remote:?}"), "mirror");
    let output = env
        .command("relo -C .. collect")
        .current_dir(env.path("bin"))
        .output()
        .unwrap();
    assert_eq!(env.pr_numbers(), [1], "{output:?}");
}

#[test]
fn a_remote_that_fails_is_an_error_and_never_a_lost_revision() {
    let mock = force_pushed(Platform::GitHub);
    let other = Mock::plain(Platform::GitHub, [7]);
    let answering = |reply: Reply| {
        format!(
            "http://{}/demo.git",
            server::serve(None, move |_| reply.clone())
        )
    };
    for (remote, code, says) in [
        (
            answering(Reply::new(401, "").header("www-authenticate", "Basic")),
            2,
            "terminal prompts disabled",
        ),
        (
            answering(Reply::new(503, "")).replace("://", "://me:hidden-word@"),
            4,
            "503",
        ),
        (
            "nowhere".to_owned(),
            2,
            "does not appear to be a git repository",
        ),
        (
            other.clone_url().display().to_string(),
            2,
            "has neither its last head nor its merge",
        ),
    ] {
        let env = mock.env();
        env.edit(
            "reviewlore.yaml",
            &format!("{:?}", mock.clone_url()),
            &remote,
        );
        assert!(
            !env.run("relo collect")
                .exits(code)
                .says(says)
                .stderr
                .contains("hidden-word")
        );
        assert_eq!(env.pr_numbers(), [0; 0]);
    }

    let env = mock.env();
    let real = which::which("git").unwrap();
    let fails_by_id =
        "case \"$*\" in *reviewlore/commits*) echo 'fatal: early EOF' >&2; exit 128;; esac";
    env.shell_script("git", &format!("{fails_by_id}\nexec {real:?} \"$@\""));
    env.run("relo collect").exits(4).says("early EOF");
    assert_eq!(env.pr_numbers(), [0; 0]);
    env.remove("bin/git");
    env.run("relo collect")
        .exits(2)
        .says("the `git` program is not on PATH");
}
