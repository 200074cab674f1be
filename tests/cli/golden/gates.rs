//! The gates of `diff` on a benchmark, and the size of its Markdown.

use serde_json::json;

use crate::env::Env;

/// A project with one golden comment in each PR.
fn benchmark(n_prs: usize, padding: &str) -> Env {
    let env = Env::empty();
    let mut golden = "pr,title,comment\n".to_owned();
    for pr in 1..=n_prs {
        golden += &format!("{pr},Change {pr},Flaw {pr}: {padding}\n");
    }
    env.write("golden.csv", golden);
    env.ok("relo import golden golden.csv --project ours");
    env.configure("agent: relay");
    env
}

/// A tool that catches the flaws of the first PRs, and makes one false comment on each of the others.
fn add_tool(env: &Env, name: &str, n_prs: usize, n_caught: usize, extra: &[&str]) {
    let mut reviews = "pr,comment\n".to_owned();
    for pr in 1..=n_prs {
        let issue = if pr <= n_caught { "Flaw" } else { "Other" };
        reviews += &format!("{pr},{issue} {pr}: seen\n");
        for comment in extra {
            reviews += &format!("{pr},{comment}\n");
        }
    }
    env.import(&format!("{name}.csv"), &reviews).exits(0);
}

#[test]
fn a_fall_in_recall_passes_by_f1_and_fails_its_own_gate() {
    let env = benchmark(10, "mend it");
    add_tool(&env, "loud", 10, 6, &["Noise: one"]);
    add_tool(&env, "quiet", 10, 5, &[]);
    env.judge_all().exits(0);

    env.ok("relo diff loud quiet --max-drop 5")
        .says("Gate `--max-drop 5` passed. It goes by F1, which changes by +10.0 points.")
        .says("50.0% against 60.0%");
    env.ok("relo diff loud quiet --max-recall-drop 10");
    let both = "relo diff loud quiet --max-drop 5 --max-recall-drop 5 --beta 0.5";
    let failed = env
        .run(both)
        .exits(1)
        .says("**failed**. It goes by recall, which changes by -10.0 points.")
        .says("error: the gate --max-recall-drop 5 is not met by recall");
    assert!(
        failed
            .stdout
            .starts_with("## Summary: 1 comparison, 1 of 2 gates failed\n"),
        "{failed}"
    );
    let found = env.run(&format!("{both} --json")).exits(1).json();
    let gates = &found["comparisons"][0]["gates"];
    assert_eq!(gates[0]["measure"], "F0.5");
    assert_eq!(
        gates[1],
        json!({"name": "--max-recall-drop 5", "passed": false, "measure": "recall", "difference": -0.1})
    );
}

#[test]
fn the_markdown_fits_a_pr_comment_and_counts_what_it_leaves_out() {
    let env = benchmark(250, &"`é` ".repeat(60));
    add_tool(&env, "keen", 250, 250, &[]);
    add_tool(&env, "blind", 250, 0, &[]);
    env.judge_all().exits(0);

    let diff = env.run("relo diff keen blind --max-drop 5").exits(1).stdout;
    assert!((60_000..=65_536).contains(&diff.len()), "{}", diff.len());
    assert!(diff.starts_with("## Summary: 1 comparison, 1 of 1 gate failed\n"));
    let shown = diff.matches("\n  - said: ").count();
    assert_eq!(diff.matches("\n  - caught by: ").count(), shown);
    assert!(diff.contains(&format!("seen`\n- and {} more\n", 250 - shown)));
    assert!(diff.contains("shortened to fit a PR comment. `--json` has everything"));
    let found = env.ok("relo diff keen blind --json").json();
    assert_eq!(
        found["comparisons"][0]["lost"].as_array().unwrap().len(),
        250
    );
}
