//! `relo init`

use crate::env::Env;

#[test]
fn it_writes_a_workspace_that_opens_and_names_the_next_command() {
    let env = Env::empty();
    env.ok("relo init example/widgets --dry-run")
        .says("Would create 40 files");
    assert!(env.files(".").is_empty());
    insta::assert_snapshot!(env.ok("relo -C work init example/widgets"), @"
    Created 40 files for the workspace of work/reviewlore.yaml.
    Review with the control, `thorough`, unless another condition beats it on your history. In our study, none did.
    Next: relo -C work collect
    [exit 0]
    ");
    insta::assert_snapshot!(env.read("work/.gitignore") + &env.read("work/.gitattributes"), @"
    .env
    /relay/
    /data-trial/
    /subject-repos/widgets/
    /report*.html
    /data/** text=auto eol=lf linguist-generated
    /EXPECTED-OUTPUT.md text=auto eol=lf
    /subject-repos/** -text
    ");
    assert_eq!(
        env.read("work/prompts/judge_system.md"),
        include_str!("../../prompts/judge_system.md")
    );
    env.ok("relo -C work status")
        .says("review/thorough")
        .says("review/lore");
    env.run("relo -C work run")
        .exits(2)
        .says("run `relo collect widgets`");

    // The examples in the config's comments are valid once they are uncommented.
    let config = env
        .read("work/reviewlore.yaml")
        .replace("  # - ", "  - ")
        .replace("  #   ", "    ")
        .replace("# total", "total");
    env.write("work/reviewlore.yaml", config);
    env.ok("relo -C work status")
        .says("review/our_rules")
        .says("review/cheaper")
        .says("review/our_prompt@2");
}

#[test]
fn in_a_clone_it_reads_the_remote_and_overwrites_nothing() {
    let env = Env::empty();
    env.run("relo init")
        .exits(2)
        .says("this is not a clone with a remote");
    let clone = git2::Repository::init(env.path("")).unwrap();
    clone
        .remote("origin", "https://github.com/fork/widgets")
        .unwrap();
    clone
        .remote(
            "upstream",
            "https://me:secret@gitlab.example.com/group/sub/2048.git",
        )
        .unwrap();
    for (path, content) in [
        (".gitignore", "target\r\n.env"),
        ("prompts/retry.md", "Mine."),
        ("data/theirs.csv", ""),
    ] {
        env.write(path, content);
    }
    insta::assert_snapshot!(env.ok("relo init --no-tuning --backend codex"), @r"
    Created 38 files for the workspace of reviewlore.yaml, and added lines to .gitignore. Left as it was: prompts/retry.md.
    Review with the control, `thorough`, unless another condition beats it on your history. In our study, none did.
    Next: relo collect
    [exit 0]
    ");
    let config = env.read("reviewlore.yaml");
    let settings: Vec<&str> = config
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
        .collect();
    insta::assert_snapshot!(settings.join("\n"), @r#"
    recipe: 2
    output_dir: reviewlore-data
    agent: codex
    backend:
      name: replay
    collection:
      target_mrs: 250
    split:
      tuning_ratio: 0
    budget: 5
    filter:
      bot_usernames: []
    default_condition: thorough
    conditions:
      - generic
      - thorough
    projects:
      "2048":
        platform: gitlab
        repo: group/sub/2048
        url: https://gitlab.example.com
        token_env: TOKEN_GITLAB_EXAMPLE_COM
        subject_repo: subject-repos/2048
    "#);
    assert_eq!(
        env.read(".gitignore"),
        "target\r\n.env\r\n/relay/\r\n/reviewlore-data-trial/\r\n/subject-repos/2048/\r\n/report*.html\r\n"
    );
    assert_eq!(env.read("prompts/retry.md"), "Mine.");
    env.ok("relo status 2048");

    let before = env.files(".");
    env.run("relo init example/other")
        .exits(2)
        .says("reviewlore.yaml: it exists, and init overwrites nothing");
    env.assert_files(".", &before);
}

#[test]
#[cfg(unix)]
fn it_writes_through_no_link() {
    for (link, leads_to) in [
        (".gitignore", "../outside/notes"),
        ("prompts", "../outside"),
    ] {
        let env = Env::empty();
        for path in ["outside/notes", "clone/README.md"] {
            env.write(path, "Mine.\n");
        }
        std::os::unix::fs::symlink(leads_to, env.path("clone").join(link)).unwrap();
        let before = env.files(".");
        env.run("relo -C clone init example/widgets")
            .exits(2)
            .says(&format!("clone/{link}: it is a link"));
        env.assert_files(".", &before);
    }
}

#[test]
fn without_tuning_every_pr_is_a_case() {
    let env = Env::empty();
    let tiny = Env::tiny();
    env.ok("relo init example/demo --no-tuning --backend relay");
    for (path, bytes) in tiny.files("data").into_iter().chain(tiny.files("repo")) {
        env.write(&path.replace("repo/", "subject-repos/demo/"), bytes);
    }
    let run = env.record("relo run --backend live --json").exits(0).json();
    assert_eq!(run["results"]["pooled"]["n_cases"], 6);
}

#[test]
fn the_sample_unpacks_and_verifies() {
    let env = Env::empty();
    env.ok("relo init --sample demo")
        .says("Next: relo -C demo verify");
    env.ok("relo -C demo verify")
        .says("Verified: every result follows from");
    assert_eq!(
        env.read("demo/EXPECTED-OUTPUT.md"),
        include_str!("../../EXPECTED-OUTPUT.md")
    );
    env.write("other/prompts/retry.md", "Mine.");
    env.run("relo init --sample other")
        .exits(2)
        .says("retry.md: it is not the sample's");
    assert_eq!(env.files("other").len(), 1);
}
