//! Who tops a leaderboard, and what is concluded from its gaps.

use std::ops::RangeInclusive;

use super::scripted;
use crate::env::Env;

const METRICS: &str = "data/ours/9_evaluation/metrics.json";

/// Twelve PRs with one golden comment each.
fn benchmark(recipe: u32) -> Env {
    let env = Env::empty();
    let rows: Vec<String> = (1..=12)
        .map(|pr| format!("{pr},Leak{pr}: it leaks."))
        .collect();
    env.write("golden.csv", format!("pr,comment\n{}\n", rows.join("\n")));
    env.ok("relo import golden golden.csv --project ours");
    let config = env.read("reviewlore.yaml");
    let lines: Vec<&str> = config
        .lines()
        .filter(|line| !line.starts_with("recipe:"))
        .collect();
    env.write(
        "reviewlore.yaml",
        format!("recipe: {recipe}\nagent: relay\n{}\n", lines.join("\n")),
    );
    env
}

/// The tool is right on the PRs up to `last_found`, and wrong on the others that it reviewed.
fn add_tool(env: &Env, name: &str, reviewed: RangeInclusive<u32>, last_found: u32) {
    let mut file = "pr,comment\n".to_owned();
    for pr in reviewed {
        let issue = if pr <= last_found { "Leak" } else { "Wrong" };
        file += &format!("{pr},{issue}{pr}: says {name}.\n");
    }
    env.import(&format!("{name}.csv"), &file).exits(0);
}

#[test]
fn a_tool_that_lacks_its_hard_prs_does_not_top_the_leaderboard() {
    for recipe in [1, 2] {
        let env = benchmark(recipe);
        add_tool(&env, "steady", 1..=12, 9);
        add_tool(&env, "choosy", 1..=3, 3);
        add_tool(&env, "failing", 1..=12, 4);
        env.record_with("relo run --backend live", |asked| {
            if asked.user.contains("Wrong") && asked.user.contains("says failing") {
                return Some("No verdict.".to_owned());
            }
            scripted(asked)
        })
        .exits(4);
        assert_eq!(
            env.board("judge", ""),
            ["steady 9/3/3", "failing 4/0/0", "choosy 3/0/0"]
        );
        env.run("relo results")
            .says("failing lacks cases that others have, so it is ranked as if it had been silent on them, by an F1 of 50.0%")
            .says("Of 12 cases, this leaves out 8 whose review or judgment failed.");
        env.run("relo report").says("steady ranks first in ours");

        let stored = &env.json(METRICS)["leaderboards"]["judge"]["rows"];
        assert_eq!(
            stored[0]["condition"],
            if recipe == 1 { "choosy" } else { "steady" }
        );
        assert_eq!(env.read(METRICS).contains("f_score_if_silent"), recipe == 2);
        env.run("relo verify --update");
        let block = env.read("EXPECTED-OUTPUT.md");
        assert!(
            block.find("ours choosy judge").unwrap() < block.find("ours steady judge").unwrap()
        );
    }
}

#[test]
fn a_gap_is_corrected_for_all_pairs_and_a_tie_is_cannot_tell() {
    let with_lead = |recipe, last_found| {
        let env = benchmark(recipe);
        add_tool(&env, "keen", 1..=12, last_found);
        add_tool(&env, "dull", 1..=12, 2);
        add_tool(&env, "twin", 1..=12, 2);
        env.judge_all().exits(0);
        env
    };
    with_lead(1, 8)
        .ok("relo results")
        .says("keen against dull: better, but not after correcting for 3 comparisons. F1 is 66.7% against 16.7%");
    let slight = with_lead(2, 8);
    slight
        .ok("relo results")
        .says("keen against dull: cannot tell. F1 is 66.7% against 16.7%");
    slight
        .ok("relo diff dull keen")
        .says("On ours, keen against dull: cannot tell");
    assert_eq!(
        slight.json(METRICS)["leaderboards"]["judge"]["rows"][0]["rank_range"][1],
        3
    );

    let clear = with_lead(2, 12);
    clear
        .ok("relo results")
        .says("keen against dull: better. F1 is 100.0% against 16.7%");
    clear.run("relo diff keen dull --fail-if-worse").exits(1);
    assert_eq!(
        clear.json(METRICS)["leaderboards"]["judge"]["rows"][0]["rank_range"][1],
        1
    );
    clear.ok("relo verify --update");
    assert!(
        clear
            .read("EXPECTED-OUTPUT.md")
            .contains("ours dull_vs_keen conclusion better f_score by judge\n")
    );
    clear.ok("relo report --conditions dull,twin").says(
        "dull and twin rank first in ours, with an F1 of 16.7%. dull against twin: cannot tell.",
    );
}
