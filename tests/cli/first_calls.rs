//! A live run fails before it spends, and no lasting failure is answered with "run the command again".

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;
use crate::program::universal_answer;
use crate::tiny::collected;

const LIVE: &str = "relo run --backend claude-code -y --jobs 8";

/// The tiny project with a `claude` that logs each call's model, runs `then`, and answers for $0.25.
fn with_claude(then: &str) -> Env {
    let env = Env::tiny();
    let answer = json!({"type": "result", "result": universal_answer(), "total_cost_usd": 0.25});
    let log = r#"model=$(printf '%s\n' "$@" | grep -A1 -x -e --model | tail -1); echo "$model" >>"$here/models""#;
    env.install("claude", &answer.to_string(), 0, &format!("{log}\n{then}"));
    env
}

const NEEDS_CREDITS: &str = r#"case "$model" in *1m*) echo '{"type": "result", "is_error": true, "api_error_status": 429,
    "api_error": "long_context_credits_required", "result": "Usage credits are required"}'; exit 1;; esac"#;

#[test]
fn a_model_that_needs_credits_stops_the_run_before_any_other_call() {
    let env = with_claude(NEEDS_CREDITS);
    assert_snapshot!(env.run(&format!("{LIVE} -q")), @"
    [stderr]
    error: `claude` gave no answer: Usage credits are required
    hint: a model whose name ends in [1m] needs usage credits, so turn those on or leave out the [1m]; to change the model, set `models.reviewer`
    [exit 4]
    ");
    assert_eq!(env.read("models"), "claude-sonnet-4-6[1m]\n");

    env.configure("recipe: 2");
    env.ok(LIVE);
}

#[test]
fn the_key_that_is_named_is_the_one_that_chose_the_model() {
    for (config, key) in [
        ("models: {judge: 'a[1m]'}", "`models.judge`"),
        (
            "judges: [{name: strict, model: 'a[1m]'}]",
            "`model` of judge strict",
        ),
        (
            "agents: {claude-code: {model: 'a[1m]'}}",
            "`agents.claude-code.model`",
        ),
    ] {
        let env = with_claude(NEEDS_CREDITS);
        env.configure(&format!("recipe: 2\n{config}"));
        env.run(LIVE).exits(4).says(&format!("set {key}\n"));
        assert_eq!(env.calls(), 1, "a known request goes alone, too");
    }
}

#[test]
fn a_probe_is_paid_for_but_leaves_no_envelope() {
    let env = with_claude("");
    env.configure("recipe: 2");
    let run = env.ok(&format!("{LIVE} --json")).json();
    assert_eq!(env.calls(), env.envelopes().len() + 1);
    assert_eq!(run["envelopes_used"], env.envelopes().len());
    assert_eq!(run["spent"]["known_cost_usd"], 0.25 * env.calls() as f64);
    assert_eq!(
        env.read("data/unrecorded-costs.txt"),
        "0.25 probe of claude-code claude-opus-4-6\n"
    );
    env.ok(LIVE).says("no call was made");
    assert_eq!(env.calls(), env.envelopes().len() + 1);
}

#[test]
fn probes_count_against_the_caps_and_never_take_all_the_calls() {
    for (cap, calls, answers) in [
        ("--max-calls 4", 4, 1),
        ("--max-calls 3", 3, 3),
        ("--max-cost 0.5", 2, 0),
    ] {
        let env = with_claude("");
        env.run(&format!("{LIVE} {cap}")).exits(4).says(cap);
        assert_eq!((env.calls(), env.envelopes().len()), (calls, answers));
    }
}

#[test]
fn only_the_first_shard_sends_probes() {
    let env = with_claude("");
    env.ok(&format!("{LIVE} --shard 2/2"));
    assert_eq!(env.calls(), env.envelopes().len());
    env.ok(&format!("{LIVE} --shard 1/2"));
    assert_eq!(env.calls(), env.envelopes().len() + 2);
}

#[test]
fn a_model_that_answers_nothing_stops_the_run_and_one_bad_request_does_not() {
    let reject = r#"{ echo '{"type": "result", "is_error": true, "api_error_status": 400, "result": "No"}'; exit 1; }"#;
    let env = with_claude(&format!(r#"[ "$model" = broken ] && {reject}"#));
    env.configure("filter: {actionability: {model: broken}}");
    env.run(LIVE)
        .exits(4)
        .says("probe of claude-code broken")
        .says("set `filter.actionability.model`");
    assert_eq!(env.read("models").matches("broken").count(), 2);

    let env = with_claude(&format!(r#"case "$input" in *'file 1'*) {reject};; esac"#));
    env.run(LIVE).exits(4).says("1 call got no answer");
    assert_eq!(env.envelopes().len(), 5);
}

#[test]
fn the_plan_names_a_request_that_is_too_large_for_its_model() {
    let env = Env::tiny();
    env.edit_json(&collected(5), |pr| {
        pr["revisions"][0]["diff"] = json!("+one more line of code\n".repeat(50_000));
    });
    env.record("relo run --backend live").exits(0);
    let plan = "relo review --condition generic --backend claude-code --dry-run";
    assert!(!env.ok(plan).stdout.contains("too large"));
    env.configure("models: {reviewer: claude-sonnet-4-6}");
    env.ok(plan)
        .says("- review demo/generic/pr_5/rev_ca91cb8a: about 28")
        .says("where claude-sonnet-4-6 is taken to hold 200,000");
    let too_large = &env.ok(&format!("{plan} --json")).json()["too_large"];
    assert_eq!(too_large.as_array().unwrap().len(), 1);
}

#[test]
fn claude_code_keeps_its_model_and_gets_only_the_chosen_clouds_variables() {
    let clouds = [
        ("CLAUDE_CODE_USE_BEDROCK", "AWS_SECRET_ACCESS_KEY"),
        ("CLAUDE_CODE_USE_VERTEX", "ANTHROPIC_VERTEX_PROJECT_ID"),
        ("CLAUDE_CODE_USE_FOUNDRY", "ANTHROPIC_FOUNDRY_API_KEY"),
    ];
    for (chosen, _) in clouds {
        let mut env = with_claude(
            r#"env >"$here/variables"; echo "$AWS_SECRET_ACCESS_KEY$ANTHROPIC_FOUNDRY_API_KEY""#,
        );
        env.write("login-status", r#"{"loggedIn": false}"#);
        for (switch, variable) in clouds {
            env.set(switch, if switch == chosen { "1" } else { "0" });
            env.set(variable, "dummy-value-0123456789");
        }
        env.ok("relo filter --backend claude-code -y --jobs 1");
        let variables = env.read("variables");
        assert!(variables.contains("CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK=1"));
        assert!(variables.contains("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP=1"));
        for (switch, variable) in clouds {
            assert_eq!(variables.contains(switch), switch == chosen);
            assert_eq!(variables.contains(variable), switch == chosen);
        }
        assert!(!json!(env.envelopes()).to_string().contains("dummy-value"));
    }
}

#[test]
fn a_program_that_keeps_failing_is_not_told_to_try_again() {
    for (agent, then, says) in [
        ("mine", "exit 9", "mend what its line names"),
        ("claude", "exit 9", "mend what its line names"),
        ("mine", "echo prose; exit", "mend its program"),
        ("mine", "exit", "mend its program"),
    ] {
        let env = Env::with_command("");
        env.configure("backend: {retries: 1, retry_delay: 0}");
        env.install(agent, "", 0, then);
        let backend = agent.replace("claude", "claude-code");
        let run = env.run(&format!("relo filter --backend {backend} -y"));
        let said = run.exits(4).says(says).stderr;
        assert!(!said.contains("command again"), "{said}");
        assert!(!said.contains("`attempts`"), "{said}");
    }
}
