//! Commands work from a subfolder of the workspace.

use crate::env::Env;

#[test]
fn a_command_finds_the_workspace_above_and_says_so() {
    let env = Env::recorded();
    env.ok("relo verify --update");
    let data = env.files("data");
    for command in [
        "verify --strict",
        "run",
        "results",
        "status",
        "diff generic tuned_2",
        "envelopes list",
    ] {
        let mut from_below = env.command(&format!("relo {command}"));
        let below = crate::env::Transcript::capture(from_below.current_dir(env.path("data/demo")));
        let below = below.exits(0).says("using ../../reviewlore.yaml");
        assert_eq!(below.stdout, env.ok(&format!("relo {command}")).stdout);
    }
    env.assert_files("data", &data);

    // A path that the user types is from where they are.
    env.write("notes/empty", "");
    env.ok("relo -C notes export rules REVIEW.md");
    assert!(env.path("notes/REVIEW.md").exists());
    env.commit_all();
    env.ok("relo -C notes diff main .");
}

#[test]
fn init_makes_a_workspace_where_it_is_run_and_a_clone_has_none_but_its_own() {
    let env = Env::recorded();
    env.write("inner/empty", "");
    git2::Repository::init(env.path("inner")).unwrap();
    env.run("relo -C inner status")
        .exits(2)
        .says("no such file");
    env.write("other/empty", "");
    env.ok("relo -C other init example/other");
    assert!(env.path("other/reviewlore.yaml").exists());
}
