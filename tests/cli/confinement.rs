//! What passes between relo and its surroundings: an agent's arguments, its checkout, and the home folder.

use crate::env::Env;

#[test]
fn a_model_is_never_an_option() {
    for (agent, program, key) in [
        ("claude-code", "claude", "ANTHROPIC_API_KEY"),
        ("codex", "codex", "CODEX_API_KEY"),
        ("gemini", "gemini", "GEMINI_API_KEY"),
    ] {
        let mut env = Env::tiny();
        env.set(key, "dummy");
        env.install(program, "", 0, "");
        env.configure(&format!(
            "agents: {{ours: {{type: {agent}, model: --yolo}}}}"
        ));
        env.run("relo filter --backend ours -y")
            .exits(2)
            .says("the model `--yolo` would be taken for an option");
        assert_eq!(env.calls(), 0);
    }
}

#[test]
#[cfg(has_git)]
fn git_takes_no_checkout_for_a_bare_repository() {
    let mut env = Env::tiny();
    env.set("ANTHROPIC_API_KEY", "dummy");
    env.configure("backend: {retries: 0}");
    let git = which::which("git").unwrap();
    let look =
        format!(r#"{git:?} init -q --bare .; {git:?} rev-parse --git-dir >"$here/said" 2>&1"#);
    env.install("claude", "", 1, &look);
    env.run("relo filter --backend claude-code -y --max-calls 1")
        .exits(4);
    assert!(
        env.read("said").contains("cannot use bare repository"),
        "{}",
        env.read("said")
    );
}

#[test]
fn a_git_config_that_is_out_of_reach_is_named_with_the_remedy() {
    let mut env = Env::recorded();
    env.forget_revisions();
    // Permissions do not stop root, but nobody can follow a link that leads to itself.
    std::os::unix::fs::symlink("home", env.path("home")).unwrap();
    env.set("HOME", env.path("home").to_str().unwrap());
    env.run("relo run")
        .exits(2)
        .says("home/.gitconfig")
        .says("set HOME to an empty folder");
    env.remove("home");
    env.ok("relo run");
}

#[test]
fn the_relay_records_no_path_of_its_checkout() {
    let env = Env::recorded();
    // JSON doubles the backslash, as it does in every path on Windows.
    env.configure(r"backend: {relay: {dir: 'a\b'}}");
    let review = "relo review --condition generic --review-only --backend live -y";
    env.run(&format!("{review} --force")).exits(4);
    for request in env
        .files(r"a\b")
        .into_keys()
        .filter(|path| path.ends_with(".request.json"))
    {
        let comment = serde_json::json!({"comment": env.json(&request)["checkout"]});
        let answer = format!(r#"{{"inline_comments": [], "general_comments": [{comment}]}}"#);
        env.write(&request.replace(".request.json", ".answer.txt"), answer);
    }
    env.ok(review);
    let outputs = env
        .envelopes()
        .into_values()
        .map(|envelope| envelope["response"]["output"].to_string());
    assert_eq!(
        outputs
            .filter(|output| output.contains(r#"\"<checkout>\""#))
            .count(),
        2
    );
}
