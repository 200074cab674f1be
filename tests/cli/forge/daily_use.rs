//! A team's months with the tool, in a real clone, as docs/daily-use.md has them.

use std::process::Command;

use serde_json::json;

use super::mock::{Mock, Platform, Pr, REPO, TOKEN, Workflow};
use crate::env::Env;
use crate::script::Asked;

const DROPPED: &str = "Mend flawed lines.";
const REWORDED: &str = "Repair every line that has a flaw.";

fn git(env: &Env, words: &[&str]) -> String {
    let mut command = Command::new("git");
    command
        .current_dir(env.path(""))
        .env("GIT_CONFIG_GLOBAL", "/dev/null");
    for name in ["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"] {
        command.env_remove(name);
    }
    let output = command.args(words).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Each batch asks for the first rule again, and for one of its own.
fn learn(asked: &Asked) -> Option<String> {
    if asked.role != "consolidate" {
        return None;
    }
    let comments = asked.ids("comment");
    let (last, earlier) = comments.split_last().unwrap();
    let rule = |text: &str, comments: &[&str]| json!({"text": text, "dimension": "Code Style", "comments": comments});
    let rules = if asked.user.contains(DROPPED) {
        let reworded = json!({"id": "R1", "text": REWORDED, "comments": earlier});
        json!([
            reworded,
            rule(DROPPED, earlier),
            rule("Sort the imports.", &[last])
        ])
    } else {
        json!([rule(DROPPED, earlier), rule("Name tests well.", &[last])])
    };
    Some(json!({"rules": rules}).to_string())
}

#[test]
fn learn_review_drop_collect_update_review_and_export() {
    let mut mock = Mock::plain(Platform::GitHub, 1..=5);
    let mut env = mock.bare_env();
    git(&env, &["init", "--initial-branch", "unborn"]);
    git(
        &env,
        &["fetch", mock.clone_url().to_str().unwrap(), "main:main"],
    );
    git(&env, &["checkout", "main"]);
    let address = format!("{}/{REPO}", mock.url);
    env.write(
        ".git/gitconfig",
        format!("[url {:?}]\ninsteadOf = {address}.git\n", mock.clone_url()),
    );
    env.set(
        "GIT_CONFIG_GLOBAL",
        env.path(".git/gitconfig").to_str().unwrap(),
    );
    env.write(".git/info/exclude", "/bin/\n");

    env.ok(&format!(
        "relo init {address} --platform github --backend relay"
    ));
    env.write(".env", format!("TOKEN_127_0_0_1={TOKEN}\n"));
    env.edit(
        "reviewlore.yaml",
        "collection:",
        "collection:\n  rate_limit_delay: 0",
    );
    env.edit(
        "reviewlore.yaml",
        "default_condition: thorough",
        "default_condition: lore",
    );
    env.ok("relo collect");
    env.record_with("relo run --backend live", learn).exits(0);
    let measured = env.ok("relo verify --update --json").json();
    let verify = || {
        let now = env.ok("relo verify --json").json();
        assert_eq!(now["digest"], measured["digest"]);
        assert_eq!(now["results"]["pooled"], measured["results"]["pooled"]);
    };
    env.start_branch();
    env.write("src/new.txt", "flawed line\n");

    let review = || {
        let status = git(&env, &["status", "--porcelain"]);
        let comment = json!({"file_path": "src/new.txt", "line_number": 1, "comment": "Hm.", "based_on": ["R1", "R2"]});
        let (review, given) = env.reviewed("relo -C src review --base main", json!([comment]));
        assert_eq!(git(&env, &["status", "--porcelain"]), status);
        assert!(!given.contains(TOKEN));
        review.exits(0).stdout + &given
    };
    assert!(review().contains(&format!("Rule R1 (raised in 3 PRs): {DROPPED}")));
    verify();

    env.ok("relo rules drop R1");
    verify();
    env.ok("relo run");
    let mut since_the_drop = review();

    for number in [6, 7] {
        mock.add(&Pr::new(number, Workflow::Squash));
    }
    env.ok("relo collect");
    verify();
    env.record_with("relo rules update", learn)
        .exits(0)
        .says("learned from 3 more PRs: 1 rule added");
    verify();
    env.ok("relo run");
    env.ok("relo verify --strict");

    since_the_drop += &review();
    env.ok("relo export rules REVIEW.md");
    verify();
    let exported = env.read("REVIEW.md");
    for text in [&since_the_drop, &exported] {
        assert!(text.contains("Name tests well.") && text.contains("Sort the imports."));
        assert!(
            !text.contains(DROPPED) && !text.contains(REWORDED),
            "{text}"
        );
    }
}
