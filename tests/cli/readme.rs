//! The commands in the tables of jobs, in the README and in docs/commands.md, run as they stand there. Only the placeholders are filled in.
#![cfg(all(unix, has_git))]

use serde_json::json;

use crate::env::Env;
use crate::forge::mock::{Mock, Platform, REPO, TOKEN};
use crate::program::universal_answer;
use crate::tiny::collected;

/// Each row's purpose, with its commands.
fn rows() -> Vec<(&'static str, Vec<&'static str>)> {
    let pages = [
        include_str!("../../README.md"),
        include_str!("../../docs/commands.md"),
    ];
    let lines = pages
        .into_iter()
        .flat_map(str::lines)
        .filter_map(|line| line.strip_prefix("| ")?.split_once(" | "));
    let commands = |cell: &'static str| {
        cell.split('`')
            .filter(|code| code.starts_with("relo "))
            .collect::<Vec<_>>()
    };
    lines
        .map(|(purpose, cell)| (purpose, commands(cell)))
        .filter(|(_, commands)| !commands.is_empty())
        .collect()
}

/// A `claude` that finds every flaw.
fn with_claude(env: Env) -> Env {
    let result = json!({"type": "result", "is_error": false, "result": universal_answer(), "total_cost_usd": 0.25});
    env.install("claude", &format!("{result}\n"), 0, "");
    env
}

/// The workspace in which a row's commands run, and the row's placeholder with the text that replaces it.
fn setting(purpose: &str, forge: &Mock) -> (Env, Option<(&'static str, String)>) {
    let without_links = regex::Regex::new(r"\[|\]\(.*?\)")
        .unwrap()
        .replace_all(purpose, "");
    match &*without_links {
        "check a paper's numbers" => {
            let env = Env::recorded();
            env.ok("relo export artifact ARTIFACT -y");
            env.remove("data");
            (env, None)
        }
        "check a study that came without its inputs" => {
            let env = forge.env();
            env.configure("agent: relay");
            env.ok("relo collect");
            env.record("relo run --backend live").exits(0);
            env.ok("relo export artifact STUDY --answers-only");
            env.remove("data");
            // Its config names the mock's address, so `collect` asks before it sends the token there.
            (env, Some(("collect", "collect -y".to_owned())))
        }
        "see why a comment counted as caught" => {
            let env = Env::recorded();
            let listed = env.ok("relo envelopes list --role judge").stdout;
            (env, Some(("KEY", listed[..8].to_owned())))
        }
        "run the experiment again, live" => (with_claude(Env::recorded()), None),
        "review your branch, and keep its rules" => {
            let env = with_claude(Env::empty());
            env.write(".gitignore", "/calls\n");
            env.start_branch();
            env.write("new.txt", "new\n");
            (env, Some(("main", "main -y".to_owned())))
        }
        "measure a review program as it is" => {
            let env = Env::tiny();
            env.install("lint", "", 0, r#"echo '{"comment": "Flawed."}'; exit"#);
            env.edit("reviewlore.yaml", "agent: relay", "agent: claude-code");
            env.edit(
                "reviewlore.yaml",
                "tuned_2, tuned_all",
                "{name: lint, agent: lint}",
            );
            env.configure("agents: {lint: {type: tool, argv: [lint], output: jsonl}}");
            (with_claude(env), None)
        }
        "see whether authors act on your review bot" => (forge.env(), None),
        "measure recall on your escaped bugs" => {
            let env = with_claude(Env::tiny());
            let commit = env.json(&collected(1))["revisions"][0]["head_sha"].clone();
            env.write(
                "bugs.csv",
                format!("commit,bug\n{commit},A line is flawed.\n"),
            );
            env.remove("reviewlore.yaml");
            (env, Some(("CLONE", "repo".to_owned())))
        }
        "measure a reviewer on your history" => {
            let mut env = with_claude(forge.bare_env());
            let address = format!("{}/{REPO}", forge.url);
            env.write(
                "gitconfig",
                format!("[url {:?}]\ninsteadOf = {address}.git\n", forge.clone_url()),
            );
            env.set("GIT_CONFIG_GLOBAL", env.path("gitconfig").to_str().unwrap());
            env.set("TOKEN_127_0_0_1", TOKEN);
            (
                env,
                Some(("owner/repo", format!("{address} --platform github"))),
            )
        }
        "fail CI if the reviewer got worse" => {
            let env = Env::recorded();
            env.commit_all();
            env.write(
                ".git/refs/remotes/origin/main",
                env.read(".git/refs/heads/main"),
            );
            (env, None)
        }
        "rank review tools on a golden set" => {
            let env = with_claude(Env::empty());
            env.write("SET", "pr,comment\n1,The file is never closed.\n");
            env.write("tool.csv", "pr,comment\n1,It leaks.\n");
            (env, Some(("FILE", "tool.csv".to_owned())))
        }
        "score SWE-CARE predictions, with no key" => (
            crate::swe_care::run_folder(),
            Some(("DIR", "run".to_owned())),
        ),
        "publish an experiment" => (Env::recorded(), Some(("DIR", "DIR -y".to_owned()))),
        _ => panic!("the manual has a row that is not tested: {purpose}"),
    }
}

#[test]
fn each_row_s_commands_succeed() {
    let rows = rows();
    let forge = Mock::plain(Platform::GitHub, 1..=5);
    assert_eq!(rows.len(), 13, "{rows:?}");
    for (purpose, commands) in rows {
        let (env, placeholder) = setting(purpose, &forge);
        for line in commands {
            let mut line = line.to_owned();
            if let Some((name, value)) = &placeholder {
                line = line.replace(name, value);
            }
            // A live run asks before it spends, and there is no terminal to answer on.
            if line.contains("--backend") {
                line += " -y";
            }
            env.ok(&line);
            if env.path("reviewlore.yaml").exists()
                && !env.read("reviewlore.yaml").contains("rate_limit_delay")
            {
                let config = env
                    .read("reviewlore.yaml")
                    .replace("collection:", "collection:\n  rate_limit_delay: 0");
                env.write("reviewlore.yaml", config);
            }
        }
    }
}
