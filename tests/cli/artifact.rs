//! `relo export artifact`

use crate::env::Env;

/// Copies `folder` into a new workspace that holds nothing else.
pub fn moved(env: &Env, folder: &str) -> Env {
    let copy = Env::empty();
    for (path, bytes) in env.files(folder) {
        copy.write(&path[folder.len() + 1..], bytes);
    }
    copy
}

#[test]
fn it_asks_before_packing_what_is_not_public_and_overwrites_nothing() {
    let env = Env::recorded();
    insta::assert_snapshot!(env.run("relo export artifact out"), @"
    [stderr]
    Not known to be public: demo. The artifact will hold its source code, its review comments and their authors' names.
    error: packing a private repository needs your leave, and there is no terminal to ask on
    hint: pass -y if it may be shared
    [exit 2]
    ");
    env.write(
        "data/demo/1_collected/metadata.json",
        r#"{"visibility": "public"}"#,
    );
    env.ok("relo export artifact out --dry-run")
        .says("Would write out");
    assert!(!env.path("out").exists());
    env.run("relo export artifact data/demo/out")
        .exits(2)
        .says("it lies in the data root");
    env.ok("relo export artifact out").says("It verifies.");
    env.run("relo export artifact out")
        .exits(2)
        .says("it is not empty");
}

#[test]
fn a_workspace_that_does_not_verify_is_not_packed() {
    let env = Env::recorded();
    env.edit(
        &env.case_file("7_judgments", "generic", 6, "verdicts.json"),
        "\"r\"",
        "\"edited\"",
    );
    let before = env.files(".");
    env.run("relo export artifact out -y")
        .exits(1)
        .says("this workspace does not verify, so nothing was written");
    env.assert_files(".", &before);
}

#[test]
fn it_replays_every_take_and_runs_live_again_without_the_history() {
    let env = Env::tiny();
    env.forget_revisions();
    env.record("relo run --backend live").exits(0);
    env.record("relo review --condition generic --backend live --force")
        .exits(0);
    let digest = env.ok("relo run --json").json()["digest"].clone();
    env.write(".env", "GITHUB_TOKEN=secret");
    env.ok("relo export artifact out -y");

    let artifact = moved(&env, "out");
    assert_eq!(artifact.ok("relo verify --json").json()["digest"], digest);
    assert_eq!(artifact.envelopes(), env.envelopes());
    assert!(
        artifact
            .read("README.md")
            .contains(digest.as_str().unwrap())
    );
    assert!(!artifact.path(".env").exists());

    // A parentless commit for each case and for each end of the six diffs, twelve trees, and twelve versions of files.
    let repository = git2::Repository::open(artifact.path("subject-repos/demo")).unwrap();
    let mut objects = 0;
    repository
        .odb()
        .unwrap()
        .foreach(|_| {
            objects += 1;
            true
        })
        .unwrap();
    assert_eq!(objects, 38);
    let mut checkouts = 0;
    let rerun = artifact.record_with("relo run --backend live --force", |asked| {
        if asked.is("review", 6)
            && let Some(checkout) = asked.file["checkout"].as_str()
        {
            assert_eq!(
                std::fs::read_to_string(format!("{checkout}/f6.txt")).unwrap(),
                "flawed 6\n"
            );
            checkouts += 1;
        }
        None
    });
    assert_eq!(rerun.code, 0, "{rerun}");
    assert!(checkouts > 0, "{rerun}");
}

#[test]
fn files_from_outside_are_brought_in_and_no_path_leads_back() {
    let env = Env::tiny();
    let outside = Env::empty();
    outside.write("AGENTS.md", "Mend it.");
    outside.write("judge.md", "You judge.");
    env.write("README.md", "Our own prompt.");
    let [rules, judge] =
        ["AGENTS.md", "judge.md"].map(|name| outside.path(name).display().to_string());
    env.edit(
        "reviewlore.yaml",
        "tuned_2, tuned_all",
        &format!("{{name: ours, rules: '{rules}', prompt: README.md}}"),
    );
    env.configure(&format!("output_dir: results\nprompts: {{judge: {{path: '{judge}'}}}}\nbackend: {{name: live, claude_code: {{oauth_token_file: /secret}}}}"));
    std::fs::rename(env.path("data"), env.path("results")).unwrap();
    env.record("relo run").exits(0);
    env.ok("relo export artifact out -y");

    let artifact = moved(&env, "out");
    drop((env, outside));
    artifact.ok("relo verify");
    insta::assert_snapshot!(artifact.read("reviewlore.yaml"), @"
    agent: relay
    conditions:
    - generic
    - name: ours
      rules: inputs/2/AGENTS.md
      prompt: inputs/1/README.md
    split:
      tuning_ratio: 0.7
    optimizer:
      batch_size: 3
    projects:
      demo:
        platform: gitlab
        repo: example/demo
        subject_repo: subject-repos/demo
    output_dir: data
    prompts:
      judge:
        path: prompts/judge_system.md
    backend:
      name: replay
      claude_code: {}
    ");
    assert_eq!(artifact.read("inputs/1/README.md"), "Our own prompt.");
}

#[test]
fn one_project_takes_only_its_own_answers() {
    let env = Env::empty();
    env.ok("relo init --sample .");
    env.configure("reasons: {shelfmark/takes: Unsaid., projects: One will do.}");
    // Six of its answers were first asked for by `golden`, which makes the same requests.
    env.ok("relo export artifact out --project tidegauge");
    let artifact = moved(&env, "out");
    let bytes: Vec<u8> = artifact.files("data").into_values().flatten().collect();
    let all = String::from_utf8_lossy(&bytes);
    assert!(!all.contains("shelfmark"));
    for file in ["reviewlore.yaml", "reviewlore-artifact.json", "README.md"] {
        assert!(!artifact.read(file).contains("shelfmark"), "{file}");
    }
    let digest = artifact.ok("relo verify --strict --json").json()["digest"].clone();
    assert!(
        env.read("EXPECTED-OUTPUT.md")
            .contains(&format!("tidegauge digest {}", digest.as_str().unwrap()))
    );
}

#[test]
fn an_agents_files_come_along_without_its_secrets() {
    let env = Env::tiny();
    let outside = Env::empty();
    for path in ["tool/review.py", "tool/.env.local"] {
        outside.write(path, "x");
    }
    env.write("prompts/reviewer_system.md", "The condition's own.");
    env.write("first.md", "The usual one.");
    let tool = outside.path("tool").display().to_string();
    env.edit(
        "reviewlore.yaml",
        "tuned_2, tuned_all",
        "{name: own, prompt: prompts/reviewer_system.md}",
    );
    env.configure(&format!(
        "prompts: {{reviewer_generic: {{path: first.md}}}}\nagents:\n  api: {{type: openai, base_url: 'https://me:hush@example.invalid/v1'}}\n  \
         mine: {{type: command, argv: [/opt/python, '{tool}/review.py'], inputs: ['{tool}']}}"
    ));
    env.record("relo run --backend live").exits(0);
    env.ok("relo export artifact out -y")
        .says("agent mine still names /opt/python");
    let config = env.read("out/reviewlore.yaml");
    assert!(config.contains("inputs/2/tool/review.py"), "{config}");
    assert!(!config.contains("hush"), "{config}");
    assert!(!config.contains(&tool), "{config}");
    assert_eq!(
        env.files("out/inputs").into_keys().collect::<Vec<_>>(),
        [
            "out/inputs/1/reviewer_system.md",
            "out/inputs/2/tool/review.py"
        ]
    );
}
