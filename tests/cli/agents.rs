//! Choosing agents, the `command` agent, and what is checked before any work starts.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::env::Env;
use crate::program::universal_answer;

#[test]
fn a_condition_or_a_role_can_have_an_agent_of_its_own() {
    let env = Env::with_command(
        r#"printf '%s\n' "$input" >>"$here/inputs"
        ls -A >>"$here/cwd"; ls "$(printf '%s' "$input" | sed -n 's/.*"checkout":"\(.*\)"}$/\1/p')" >>"$here/seen" 2>&1"#,
    );
    env.edit(
        "reviewlore.yaml",
        "agent: mine",
        "agent: relay\nroles: {label: mine}",
    );
    env.edit(
        "reviewlore.yaml",
        "tuned_2, tuned_all",
        "{name: ours, agent: mine, model: large}",
    );
    env.record("relo run --backend live -y")
        .exits(0)
        .says("| ours      |     2 |");
    let inputs: Vec<Value> = env
        .read("inputs")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let asked: Vec<_> = inputs
        .iter()
        .map(|input| {
            json!([
                input["request"]["role"],
                input["request"]["model"],
                input["checkout"].is_string()
            ])
        })
        .collect();
    assert_eq!(
        asked,
        [
            vec![json!(["label", null, false]); 6],
            vec![json!(["review", "large", true]); 2]
        ]
        .concat()
    );
    assert!(env.read("seen").contains("f6.txt"));
    assert_eq!(env.read("cwd"), "checkout\ncheckout\n");
    env.remove("bin");
    env.ok("relo verify");
}

#[test]
fn editing_a_commands_inputs_changes_its_keys_and_line_ends_do_not() {
    let env = Env::with_command("");
    env.ok("relo filter --backend live -y");
    env.write("version", "1\r\n");
    env.ok("relo filter");
    env.write("version", "2");
    env.run("relo filter").exits(3).says("in `inputs_sha256`");
    env.edit("reviewlore.yaml", "[version]", "[.]");
    env.run("relo filter")
        .exits(2)
        .says("it holds the data root");
    env.edit("reviewlore.yaml", "[.]", "[version]");
    env.remove("version");
    env.run("relo filter")
        .exits(2)
        .says("agents.mine.inputs: version: No such file");
}

#[test]
fn an_agent_without_tools_gets_a_request_without_tools() {
    let env = Env::with_command("");
    env.edit("reviewlore.yaml", "env: [RUN]", "tools: false");
    env.remove("repo");
    env.ok("relo run --backend live -y");
    for envelope in env.envelopes().values() {
        let request = &envelope["request"];
        assert!(request.get("tools").is_none(), "{request}");
        assert!(request.get("tree").is_none(), "{request}");
        assert!(
            !request["user_prompt"]
                .as_str()
                .unwrap()
                .contains("working directory")
        );
    }
}

#[test]
fn a_command_that_fails_is_not_recorded_and_one_that_says_nothing_is_not_scored() {
    let env = Env::with_command("echo 'Error: no licence' >&2; exit 9");
    env.configure("backend: {retries: 0}");
    env.run("relo filter --backend live -y")
        .exits(4)
        .says("`mine` ended with exit status: 9: Error: no licence");
    assert!(env.envelopes().is_empty());
    env.install("mine", "", 0, "");
    env.run("relo filter --backend live -y")
        .exits(4)
        .says("failed: filter demo/pr_1: the answer was empty");
}

#[test]
fn a_missing_program_or_login_is_found_before_any_call() {
    let env = Env::with_command("");
    let config = env.read("reviewlore.yaml");
    let complaint = |judge: &str| {
        env.write(
            "reviewlore.yaml",
            format!("{config}roles: {{judge: {judge}}}"),
        );
        env.run("relo run --backend live -y").exits(2).stderr
    };
    let mut said = ["codex", "gemini", "deepseek"].map(complaint).concat();
    for name in ["claude", "codex", "gemini"] {
        env.install(name, "", 0, "");
    }
    env.write("login-status", r#"{"loggedIn": false}"#);
    said += &["claude-code", "codex", "gemini"].map(complaint).concat();
    assert_snapshot!(said, @"
    error: the `codex` program is not on PATH
    hint: install it with `npm install -g @openai/codex`, or choose another agent
    error: the `gemini` program is not on PATH
    hint: install it with `npm install -g @google/gemini-cli`, or choose another agent
    error: DEEPSEEK_API_KEY is not set
    hint: set DEEPSEEK_API_KEY to a valid key
    error: `claude` is not logged in
    hint: log in with `claude`, or set ANTHROPIC_API_KEY
    error: `codex` is not logged in
    hint: log in with `codex login`, or set CODEX_API_KEY
    error: `gemini` has no key: it runs in a private home folder, without your login
    hint: set GEMINI_API_KEY to a valid key
    ");
    assert_eq!(env.calls(), 0);
}

#[test]
fn an_answer_counts_although_its_program_leaves_a_child_behind_and_a_proxys_login_is_hidden() {
    let mut env = Env::with_command(r#"sleep 600 & echo "$HTTPS_PROXY""#);
    env.set("HTTPS_PROXY", "http://me:secret@proxy.invalid");
    env.ok("relo filter --backend live -y");
    for envelope in env.envelopes().values() {
        let output = envelope["response"]["output"].as_str().unwrap();
        assert!(output.starts_with("http://<credential>@proxy"));
    }
}

#[test]
fn an_agent_that_never_answers_leaves_the_workspace_replaying_as_it_did() {
    let env = Env::with_command("");
    env.configure("roles: {filter: mine}\nbackend: {retries: 0}");
    env.ok("relo run --backend live -y");
    env.install("claude", "", 1, "");
    env.run("relo run --backend claude-code -y").exits(4);
    let overloaded = r#"{"type": "result", "is_error": true, "api_error_status": 529}"#;
    env.install("claude", overloaded, 1, "");
    env.run("relo label --backend claude-code -y --force")
        .exits(4)
        .says("hint: run the command again to go on");
    env.ok("relo verify");
}

#[test]
fn bad_agent_settings() {
    let env = Env::tiny();
    let config = env.read("reviewlore.yaml");
    let settings = [
        "agents: {mine: {type: command, argv: [x]}}",
        "agents: {mine: {type: opnai}}",
        "agents: {mine: {model: m}}",
        "agents: {codex: {argv: [x]}}",
        "agents: {ollama: {base_url: 'localhost:1'}}",
        "roles: {reviewer: codex}",
        "roles: {review: codx}",
        "prices: {m: {input: 1}}",
    ];
    let mut configs = settings.map(|line| format!("{config}{line}")).to_vec();
    configs.push(config.replace("tuned_2", "{name: a, agnet: codex}"));
    let mut said = String::new();
    for config in configs {
        env.write("reviewlore.yaml", config);
        said += &env.run("relo status").exits(2).stderr;
    }
    assert_snapshot!(said, @"
    error: reviewlore.yaml: agents.mine: a command needs `inputs`
    hint: list the files that decide its answers, so that editing one changes the keys
    error: reviewlore.yaml: agents.mine: unknown type `opnai`
    hint: did you mean `openai`?
    error: reviewlore.yaml: agents.mine: it needs a `type`, such as `command` or `openai`
    error: reviewlore.yaml: agents.codex: `argv` means nothing to an agent of type codex
    error: reviewlore.yaml: agents.ollama: base_url must start with http:// or https://
    error: reviewlore.yaml: roles: unknown role `reviewer`
    hint: did you mean `review`?
    error: reviewlore.yaml: roles.review: unknown agent `codx`
    hint: did you mean `codex`?
    error: reviewlore.yaml: prices.m: a price has both `input` and `output`, or just `per_call`
    error: reviewlore.yaml:2:33: unknown key `agnet`
    hint: did you mean `agent`?
    ");
}

#[test]
fn codex_and_gemini_are_read_and_priced() {
    let codex = [
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": "I will look."}}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": universal_answer()}}),
        json!({"type": "turn.completed", "usage": {"input_tokens": 1000, "cached_input_tokens": 200, "output_tokens": 50}}),
    ];
    let gemini = json!({"response": universal_answer(),
        "stats": {"models": {"m": {"tokens": {"prompt": 1000, "cached": 200, "candidates": 40, "thoughts": 10}}}}});
    for (agent, stdout) in [
        ("codex", codex.map(|event| format!("{event}\n")).concat()),
        ("gemini", gemini.to_string()),
    ] {
        let mut env = Env::tiny();
        env.set(&format!("{}_API_KEY", agent.to_uppercase()), "dummy");
        env.install(agent, &stdout, 0, "");
        env.configure(&format!(
            "prices: {{{agent}: {{input: 100, cache_read: 10, output: 1000}}}}"
        ));
        env.ok(&format!("relo run --backend {agent} -y"));
        // The prices are per million tokens: (800 x 100 + 200 x 10 + 50 x 1000) / 1,000,000.
        assert_eq!(
            env.json("data/demo/5_optimization/extraction/pr_1.json")["cost_usd"],
            json!(0.132)
        );
        env.ok("relo verify");
    }
}
