//! A gate never passes an edit that was not run, and an ungated `diff` warns of it.

use crate::adopted::foreign;
use crate::artifact::moved;
use crate::env::Env;
use crate::tiny::collected;

const CONFIG: &str = "reviewlore.yaml";
const GATE: &str = "relo diff main . --max-drop 100";
const LIVE: &str = "relo run --backend live -y";
pub const REVIEWER: &str = include_str!("../../prompts/reviewer_system.md");

/// The tiny project in a recipe, with a condition that has its own prompt and rules file. It is recorded and committed.
fn committed(recipe: u32) -> Env {
    let env = Env::tiny();
    env.configure(&format!("recipe: {recipe}"));
    env.write("prompts/reviewer_system.md", REVIEWER);
    env.write("AGENTS.md", "Mend it.");
    env.write("ours.md", "Review.\n\n## Project-Specific Rules\n");
    env.edit(
        CONFIG,
        "tuned_2, tuned_all",
        "tuned_all, {name: ours, prompt: ours.md, rules: AGENTS.md}",
    );
    env.record(LIVE).exits(0);
    env.commit_all();
    env
}

fn append(env: &Env, path: &str, line: &str) {
    env.write(path, format!("{}{line}\n", env.read(path)));
}

#[test]
fn an_edit_to_any_stage_stops_a_gate_on_either_side() {
    let edits: [fn(&Env); 10] = [
        |env| env.write("prompts/filter_actionability.md", "Keep all."),
        |env| env.write("prompts/label_bitsai.md", "Label."),
        |env| env.write("prompts/optimizer_extract.md", "Extract."),
        |env| env.write("prompts/optimizer_consolidate.md", "Merge."),
        |env| env.write("prompts/categorize_rules.md", "Sort."),
        |env| env.write("prompts/judge_system.md", "Judge."),
        |env| env.configure("models: {optimizer_extract: other}"),
        |env| env.configure("filter: {exclude_patterns: ['^Line 1.*']}"),
        |env| env.edit(CONFIG, "batch_size: 3", "batch_size: 2"),
        |env| env.edit(&collected(1), "please mend it", "please drop it"),
    ];
    let recorded = committed(2);
    for (index, edit) in edits.into_iter().enumerate() {
        let env = moved(&recorded, ".");
        edit(&env);
        for sides in ["main .", ". main"] {
            let gated = env.run(&format!("relo diff {sides} --max-drop 100"));
            assert!(matches!(gated.code, 2 | 3), "edit {index}: {gated}");
            gated.says(" stale: ");
        }
        let ungated = env
            .ok("relo diff main .")
            .says("warning: the results of `.` ");
        assert!(ungated.stdout.contains(" stale: "), "{ungated}");
    }
}

#[test]
fn only_what_is_compared_has_to_be_current() {
    let env = committed(2);
    assert_eq!(env.ok(GATE).stderr, "");
    env.write("prompts/optimizer_extract.md", "Extract.");
    assert_eq!(env.ok("relo diff generic ours --max-drop 100").stderr, "");
    // The data root answers to the workspace's config, even if it is named by itself.
    env.run("relo diff main data --max-drop 100").exits(3);
    env.run("relo diff tuned_all ours --max-recall-drop 100")
        .exits(3)
        .says("the results of tuned_all are stale");

    env.remove("prompts/optimizer_extract.md");
    env.write("AGENTS.md", "Mend nothing.");
    env.run(GATE).exits(2).says("made with other rules");
    env.write("AGENTS.md", "Mend it.");
    env.edit(CONFIG, "[generic,", "[generic, {name: new, model: other},");
    env.run(GATE).exits(3).says("review demo/new/");
    env.ok(&format!("{GATE} --condition generic"));
}

#[test]
fn a_stale_revision_is_warned_of_and_does_not_block_the_change_that_runs_its_edit() {
    let env = Env::recorded();
    env.write("prompts/optimizer_extract.md", "Extract.");
    env.write(".gitignore", "/repo/\n");
    env.commit_all();
    env.record(LIVE).exits(0);
    env.ok(GATE)
        .says("warning: the results of `main` are stale");
}

#[test]
fn a_gate_needs_the_answers_but_they_need_not_be_committed() {
    let env = Env::recorded();
    env.write(".gitignore", "envelopes/\n/repo/\n");
    env.commit_all();
    assert_eq!(env.ok(GATE).stderr, "");
    env.remove("data/envelopes");
    env.write("prompts/reviewer_system.md", "Say nothing.");
    env.run(GATE).exits(3).says("there is no envelope store");
}

#[test]
fn in_recipe_2_an_appended_line_reaches_every_condition() {
    let env = committed(2);
    append(&env, "prompts/reviewer_system.md", "Be brief.");
    append(&env, "ours.md", "Be brief.");
    for condition in ["generic", "tuned_all", "ours"] {
        env.run(&format!("{GATE} --condition {condition}"))
            .exits(3)
            .says("+Be brief.");
    }
    env.record(LIVE).exits(0);
    assert_eq!(env.ok(GATE).stderr, "");
    let tuned = env.read(&env.case_file("6_reviews", "tuned_all", 5, "system_prompt.md"));
    assert!(tuned.ends_with(".\n\nBe brief.\n"), "{tuned}");
    assert!(tuned.contains("Mend lines") && !tuned.contains("(none)"));
}

#[test]
fn in_recipe_1_an_appended_line_that_is_lost_is_warned_of() {
    let env = committed(1);
    assert_eq!(env.ok(GATE).stderr, "");
    append(&env, "prompts/reviewer_system.md", "Be brief.");
    append(&env, "ours.md", "Be kind.");
    let lost = "prompts/reviewer_system.md: in recipe 1, no condition with rules gets the text under \
        `## Project-Specific Rules`, which begins \"Be brief.\"";
    let gate = format!("{GATE} --condition tuned_all");
    env.run(&gate).exits(2).says(lost);
    env.ok("relo diff main . --condition ours")
        .says("ours.md: in recipe 1")
        .says("Be kind.");
    env.record(LIVE).exits(0).says(lost);
    env.ok("relo verify").says(lost);
    env.ok(&gate).says(lost);
}

#[test]
fn an_edit_cannot_hide_behind_adopted_files() {
    let env = foreign();
    env.commit_all();
    env.ok(GATE)
        .says("the gate cannot tell whether adopted stages follow from the config and prompts");
    env.write("prompts/reviewer_system.md", "Say nothing.");
    env.run(GATE)
        .exits(2)
        .says("demo review/generic is adopted, so the edit");
    env.remove("prompts");
    env.configure("models: {judge: other}");
    env.run(GATE).exits(2).says("judge/generic is adopted");
    env.ok("relo diff main .")
        .says("warning: demo judge/generic is adopted");
}

#[test]
fn an_edit_cannot_hide_behind_an_agent_from_the_command_line() {
    let env = Env::tiny();
    env.edit(CONFIG, "agent: relay", "agent: codex");
    env.record("relo run --backend relay").exits(0);
    env.commit_all();
    env.edit(CONFIG, "agent: codex", "agent: gemini");
    env.run(GATE)
        .exits(2)
        .says("the config's agent is now gemini, but demo's takes.json still has relay answer");
    env.edit(CONFIG, "agent: gemini", "agent: relay");
    env.ok(GATE);
}

#[test]
fn in_recipe_2_an_agent_s_type_enters_the_key_and_its_address_does_not() {
    let first_key = |recipe: u32, agent: &str| {
        let env = Env::tiny();
        env.edit(CONFIG, "agent: relay", "agent: ours");
        env.configure(&format!("recipe: {recipe}\nagents: {{ours: {agent}}}"));
        env.ok("relo filter --dry-run --json").json()["calls"][0]["key"].to_string()
    };
    let ollama = "{type: ollama}";
    let llama = "{type: llama.cpp}";
    assert_eq!(first_key(1, ollama), first_key(1, llama));
    assert_ne!(first_key(2, ollama), first_key(2, llama));
    assert_eq!(
        first_key(2, ollama),
        first_key(2, "{type: Ollama, base_url: 'http://models.invalid'}")
    );
}

#[cfg(unix)]
mod command {
    use super::*;

    fn committed_with(recipe: u32, argv: &str) -> Env {
        let env = Env::with_command("");
        env.configure(&format!("recipe: {recipe}"));
        env.edit(CONFIG, "argv: [mine]", &format!("argv: [mine, {argv}]"));
        env.ok(LIVE);
        env.commit_all();
        env
    }

    #[test]
    fn in_recipe_2_argv_and_env_enter_the_key_and_no_envelope() {
        let env = committed_with(2, "--model, small, --token, SECRET-WORD");
        assert_eq!(env.ok(GATE).stderr, "");
        for (path, bytes) in env.files("data") {
            let text = String::from_utf8(bytes).unwrap();
            assert!(!text.contains("SECRET-WORD"), "{path}");
        }
        for (old, new) in [("small", "large"), ("[RUN]", "[RUN, LARGE]")] {
            env.edit(CONFIG, old, new);
            env.run(GATE)
                .exits(3)
                .says("covers the agent's `type`, `argv` and `env`");
            env.edit(CONFIG, new, old);
        }
    }

    #[test]
    fn in_recipe_1_a_gate_warns_that_it_cannot_see_argv() {
        let env = committed_with(1, "--model, small");
        assert_eq!(env.ok("relo diff main .").stderr, "");
        env.ok("relo diff generic tuned_all --fail-if-worse")
            .says("warning: in recipe 1, the `argv` and `env` of agent mine are in no key");
        env.edit(CONFIG, "small", "large");
        for line in [GATE, "relo diff main ."] {
            env.ok(line).says("so that edit was not run");
        }
        env.ok("relo verify");
    }

    #[test]
    fn a_machine_s_path_changes_no_key_but_a_gate_asks_about_it() {
        let env = committed_with(2, "--weights=/home/a/model.bin");
        env.edit(CONFIG, "/home/a/", "/srv/b/");
        env.ok("relo verify");
        env.run(GATE)
            .exits(2)
            .says("differ in the paths in the `argv` of agent mine");
        env.ok(&format!("{GATE} --allow-different"))
            .says("warning: the two sides differ");
        env.edit(CONFIG, "model.bin", "other.bin");
        env.run("relo verify").exits(3);
    }

    #[test]
    fn a_gate_names_a_script_that_is_not_an_input() {
        let env = committed_with(2, "script.py");
        env.write("script.py", "pass");
        env.ok(GATE)
            .says("agent mine names script.py, which is not among its `inputs`");
    }

    #[test]
    fn the_keys_survive_an_export_that_moves_the_inputs() {
        let env = Env::with_command("");
        let outside = Env::empty();
        outside.write("tool/a/prompt.md", "Review.");
        env.write("inputs/notes.md", "Notes.");
        let tool = outside.path("tool").display().to_string();
        env.configure("recipe: 2");
        env.edit(
            CONFIG,
            "argv: [mine], inputs: [version]",
            &format!(
                "argv: [mine, '{tool}/a/prompt.md', ./inputs/notes.md, version], inputs: [version, '{tool}/', inputs]"
            ),
        );
        env.ok(LIVE);
        let digest = env.ok("relo verify --json").json()["digest"].clone();
        env.ok("relo export artifact out -y");
        let artifact = moved(&env, "out");
        drop(outside);
        for word in ["inputs/1/tool/a/prompt.md", "inputs/2/inputs/notes.md"] {
            assert!(artifact.read(CONFIG).contains(word), "{word}");
            assert!(artifact.path(word).is_file(), "{word}");
        }
        assert_eq!(artifact.ok("relo verify --json").json()["digest"], digest);
    }

    #[test]
    fn a_changed_address_stops_a_gate_in_recipe_2() {
        let env = Env::tiny();
        let answer = serde_json::json!({"type": "result", "subtype": "success", "is_error": false,
            "result": crate::program::universal_answer(), "total_cost_usd": 0.01});
        env.install("claude", &answer.to_string(), 0, "");
        env.write("login-status", r#"{"loggedIn": true}"#);
        env.edit(CONFIG, "agent: relay", "agent: claude-code\nrecipe: 2");
        env.ok(LIVE);
        env.commit_all();
        env.configure("agents: {claude-code: {base_url: 'http://models.invalid'}}");
        env.ok("relo verify");
        env.run(GATE)
            .exits(2)
            .says("differ in the `base_url` of agent claude-code");
    }
}
