//! The Claude Code agent, against a shell script that stands in for the program.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::env::Env;
use crate::program::universal_answer;
use crate::tiny::LATER;

const KEY: &str = "dummy-key-0123456789";

fn result(fields: Value) -> String {
    let mut result = json!({"type": "result", "is_error": false, "result": universal_answer(), "total_cost_usd": 0.25,
        "modelUsage": {"m": {"inputTokens": 100, "outputTokens": 10}}});
    result
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    format!("{result}\n")
}

#[test]
fn a_run_is_recorded_with_its_cost_and_replays_without_the_program() {
    let env = Env::recorded();
    let relayed = env.envelopes().len();
    env.install("claude", &result(json!({})), 0, "");
    env.ok("relo run --backend claude-code -y --jobs 16");
    // Three models are needed only by later stages, and each of those gets a probe.
    let calls = env.calls() - 3;
    assert_eq!(env.envelopes().len(), relayed + calls);
    let metrics = env.json("data/demo/9_evaluation/metrics.json");
    assert_eq!(
        metrics["costs"]["grand_total"],
        json!(0.25 * calls as f64),
        "an answer that conditions share is paid once"
    );
    assert_eq!(
        metrics["tokens"]["all_steps"]["total_tokens"],
        json!(110 * calls)
    );

    let recorded = env.files("data");
    env.remove("bin");
    env.remove_derived("demo");
    env.ok("relo run");
    env.assert_files("data", &recorded);
    env.ok("relo verify")
        .says("demo: filter is on take 1, answered by claude-code");
}

#[test]
fn the_reviewer_is_confined_and_no_secret_or_path_is_recorded() {
    let mut env = Env::recorded();
    env.set("ANTHROPIC_API_KEY", KEY);
    env.set("GITHUB_TOKEN", "not for the agent");
    let log = r#"printf '%s\n' "$@" | sed 's|^/.*/||' | tr '\n' ' ' >"$here/args"; env | cut -d= -f1 >"$here/names"; ls -A >>"$here/seen"; cat * >>"$here/seen"
        echo "{\"type\": \"system\", \"claude_code_version\": \"9.9\", \"cwd\": \"$PWD\", \"echo\": \"$ANTHROPIC_API_KEY\"}""#;
    env.install("claude", &result(json!({})), 0, log);
    env.ok("relo review --condition generic --review-only --backend claude-code -y --jobs 1");
    assert_snapshot!(env.read("args").trim_end(), @"-p --output-format stream-json --verbose --no-session-persistence --safe-mode --restricted --strict-mcp-config --disable-slash-commands --permission-mode dontAsk --model claude-sonnet-4-6[1m] --effort high --tools Read,Grep,Glob --max-budget-usd 100 --system-prompt-file system-prompt.md");
    let names = env.read("names");
    assert!(names.contains("ANTHROPIC_API_KEY"), "{names}");
    assert!(names.contains("CLAUDE_CODE_DISABLE_ATTACHMENTS"), "{names}");
    assert!(!names.contains("GITHUB_TOKEN"), "{names}");
    let seen = env.read("seen");
    assert!(seen.contains("flawed 6"), "{seen}");
    assert!(!seen.contains(LATER), "{seen}");
    assert!(!seen.contains(".git"), "{seen}");
    assert!(!seen.contains("json"), "{seen}");

    let envelope = env
        .envelopes()
        .into_values()
        .find(|envelope| envelope["request"]["agent"] == "claude-code")
        .unwrap();
    assert!(
        envelope["response"]["output"]
            .as_str()
            .unwrap()
            .contains(r#""cwd": "<checkout>", "echo": "<credential>""#),
        "{envelope}"
    );
    assert_eq!(envelope["agent_version"], "9.9");
}

#[test]
fn force_asks_again_for_just_one_condition_and_verify_names_the_take() {
    let mut env = Env::recorded();
    env.ok("relo verify --update");
    env.install("claude", &result(json!({})), 0, "");
    env.set("REVIEWLORE_BACKEND", "claude-code");
    let kept = [
        "data/envelopes",
        "data/demo/3_labeled",
        "data/demo/5_optimization",
        "data/demo/6_reviews/tuned_2",
    ]
    .map(|path| env.files(path));
    env.ok("relox review demo --condition generic --force -y");
    // Two reviews, two judgments, and a probe of the judge's model.
    assert_eq!(env.calls(), 5);
    assert!(
        kept.iter()
            .flatten()
            .all(|(path, bytes)| env.read(path).as_bytes() == bytes)
    );
    env.ok("relox evaluate demo");
    env.ok("relo verify --update");
    env.ok("relo verify")
        .says("demo: review/generic is on take 2, answered by claude-code");
    assert_eq!(env.calls(), 5);
}

#[test]
fn a_token_file_is_the_only_credential() {
    let mut env = Env::tiny();
    env.set("ANTHROPIC_API_KEY", KEY);
    env.set("REVIEWLORE_OAUTH_TOKEN_FILE", "token");
    env.install(
        "claude",
        &result(json!({})),
        0,
        r#"echo "$CLAUDE_CODE_OAUTH_TOKEN/$ANTHROPIC_API_KEY" >"$here/login""#,
    );
    env.run("relo filter --backend claude-code -y")
        .exits(2)
        .says("token: the token file is missing or empty");
    env.write("token", "dummy-\ntoken\n");
    env.run("relo filter --backend claude-code -y")
        .exits(2)
        .says("put the token alone in it, on one line");
    env.write("token", " dummy-token\n");
    env.ok("relo filter --backend claude-code -y --jobs 1");
    assert_eq!(env.read("login"), "dummy-token/\n");
}

#[test]
fn an_empty_answer_or_a_refusal_is_recorded_and_never_scored() {
    for (fields, code, reason, attempts) in [
        (json!({"result": ""}), 0, "empty", 3),
        (
            json!({"is_error": true, "stop_reason": "refusal"}),
            1,
            "refused",
            3,
        ),
        (
            json!({"is_error": true, "api_error": "prompt_too_long"}),
            1,
            "too_long",
            1,
        ),
    ] {
        let env = Env::recorded();
        env.install("claude", &result(fields), code, "");
        env.run("relo review --condition generic --backend claude-code -y")
            .exits(4);
        assert_eq!(env.calls(), 1 + 2 * attempts, "the judge's model is probed");
        let metrics =
            &env.run("relo evaluate --json").exits(4).json()["results"]["projects"]["demo"];
        assert_eq!(metrics["judge_recall"]["generic"], json!(null));
        assert_eq!(metrics["failures"][0]["reason"], json!(reason));
        assert_eq!(
            metrics["known_cost_usd"],
            json!(0.5 * attempts as f64),
            "failed attempts cost money too"
        );
    }
}

#[test]
fn a_call_that_got_no_answer_is_sent_again_and_leaves_the_workspace_as_it_was() {
    for (fields, then, calls, says) in [
        (
            json!({"is_error": true, "api_error_status": 429, "result": "Slow down"}),
            "",
            4,
            "no answer: review demo/generic/pr_5",
        ),
        (
            json!({"is_error": true, "api_error_status": 401, "result": "Bad key"}),
            "",
            1,
            "hint: log in with `claude`",
        ),
        (json!({}), "exit 3", 4, "it gave no result"),
    ] {
        let env = Env::recorded();
        env.configure("backend: {retries: 1, retry_delay: 0, max_wait: 0}");
        env.install("claude", &result(fields), 1, then);
        let before = env.files("data");
        env.run("relo review --condition generic --review-only --backend claude-code -y --jobs 1 --force")
            .exits(4)
            .says(says);
        assert_eq!(env.calls(), calls);
        if then.is_empty() {
            assert_eq!(
                env.read("data/unrecorded-costs.txt")
                    .matches("0.25 review demo/generic/")
                    .count(),
                calls
            );
            env.remove("data/unrecorded-costs.txt");
        }
        env.assert_files("data", &before);
    }
}

#[test]
fn a_silent_program_is_stopped_at_the_deadline() {
    let env = Env::recorded();
    env.configure("backend: {retries: 0, timeout: 1}");
    env.install("claude", "", 0, "sleep 600");
    env.run("relo judge --condition generic --backend claude-code -y")
        .exits(4)
        .says("no answer within 1 s");
}

#[test]
fn an_interrupt_keeps_every_finished_answer() {
    let env = Env::tiny();
    env.install(
        "claude",
        &result(json!({})),
        0,
        r#"if [ "$(wc -l <"$here/calls")" -eq 3 ]; then kill -INT $PPID; sleep 600; fi"#,
    );
    env.run("relo filter --backend claude-code -y --jobs 1")
        .exits(130);
    assert_eq!(env.envelopes().len(), 2);
    env.ok("relo filter --backend claude-code -y")
        .says("6 answers used, 4 of them new");
}

#[test]
fn a_missing_program_is_named_with_the_remedy() {
    let env = Env::recorded();
    let before = env.files(".");
    assert_snapshot!(env.run("relo run --backend claude-code -y"), @"
    [stderr]
    error: the `claude` program is not on PATH
    hint: install it with `npm install -g @anthropic-ai/claude-code`, or choose another agent
    [exit 2]
    ");
    env.assert_files(".", &before);
}
