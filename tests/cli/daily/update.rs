//! `rules update`: what it pays for, what it shows, and what it leaves alone.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::rules::listed;
use super::{LORE, two_rules};
use crate::env::{Env, Transcript};

const UPDATE: &str = "relo rules update";
const UPDATED: &str = "data/demo/daily/rules/lore/updated.json";

/// Runs an update that gets this answer, and names each call by its role and what it is about.
fn update(env: &Env, answer: Value) -> (Transcript, Vec<String>) {
    let mut calls = Vec::new();
    let transcript = env.record_with(UPDATE, |asked| {
        if asked.role == "consolidate" {
            calls.push(format!("consolidate {}", asked.ids("comment").join(" ")));
            return Some(answer.to_string());
        }
        let pr = (1..=8).find(|pr| asked.is(&asked.role, *pr));
        calls.push(format!("{} {}", asked.role, pr.unwrap()));
        None
    });
    (transcript, calls)
}

fn new_rule(text: &str, comment: &str) -> Value {
    json!({"text": text, "dimension": "Code Style", "comments": [comment]})
}

/// All in the data root but the collected PRs, the updates and the pin.
fn experiment(env: &Env) -> crate::env::Files {
    let mut files = env.files("data");
    files.retain(|path, _| {
        !["1_collected", "/daily/", "split.json"]
            .iter()
            .any(|part| path.contains(part))
    });
    files
}

#[test]
fn each_update_pays_only_for_its_own_prs_and_shows_what_changed() {
    let env = Env::measured_clone();
    let before = experiment(&env);
    env.collect_later(7);
    let plan = env.ok(&format!("{UPDATE} --dry-run"));
    plan.says("would make 1 call, and later about 1 more");
    assert!(!env.path("data/demo/daily").exists());

    let reworded =
        json!({"id": "R1", "text": "Mend or delete flawed lines.", "comments": ["P5.1"]});
    let answer =
        json!({"rules": [reworded, new_rule("Sort the imports.", "P7.1")], "retired": ["R2"]});
    let (first, calls) = update(&env, answer);
    assert_eq!(calls, ["filter 7", "consolidate P5.1 P6.1 P7.1"]);
    assert_snapshot!(first, @r"
    Added
      R3   Sort the imports.
           (raised in 1 PR)

    Changed
      R1   Mend or delete flawed lines.
           (raised in 4 PRs)
           was: Mend flawed lines.

    Retired
      R2   Name a test after its behaviour. (Only in `tests/**`.)
           (raised in 1 PR)

    demo/lore learned from 3 more PRs: 1 rule added, 1 changed, 1 retired, and 0
    raised again.
    [stderr]
    [1/1] recorded consolidate demo/lore/update_01
    2 answers used, 1 of them new; 2 files changed
    the experiment now ends at 2026-06-20T12:00:00Z, so that `run` pays for no newer PR; a later `split.test_until` takes them in
    `relo review --base` goes by thorough, which does not have these rules; pass `--condition lore`, or set `default_condition: lore`
    [exit 0]
    ");

    env.collect_later(8);
    let (second, calls) = update(&env, json!({"rules": [{"id": "R3", "comments": ["P8.1"]}]}));
    assert_eq!(calls, ["filter 8", "consolidate P8.1"]);
    assert_snapshot!(second.stdout, @r"
    demo/lore learned from 1 more PR: 0 rules added, 0 changed, 0 retired, and 1
    raised again.
    ");
    env.ok(UPDATE).says("has learned from every collected PR");
    env.ok("relo rules show R3").says("Line 8 is flawed");

    let (review, given) = env.reviewed(LORE, json!([]));
    review.says("not yet measured");
    assert!(given.contains("Sort the imports.") && given.contains("<precedent id=\"P8.1\""));

    env.ok("relo verify --strict")
        .says("the updates of lore against their recorded answers");
    env.ok("relo run --backend live")
        .says("leaves out 2 newer PRs");
    env.ok("relo envelopes gc").says("0 envelopes to delete");
    assert!(experiment(&env) == before);
}

#[test]
fn newer_prs_are_disclosed_until_a_run_or_an_update_has_had_them() {
    let env = Env::measured_clone();
    env.collect_later(7);
    env.ok("relo verify")
        .says("the figures leave out 1 newer PR, collected since the last run: pr_7");
    env.run("relo verify --strict").exits(1);
    env.run("relo run").exits(3);

    // A stage's lost file does not make its PR a newer one.
    let lost = "data/demo/2_filtered/pr_6.json";
    let content = env.read(lost);
    env.remove(lost);
    env.run("relo verify").exits(1).says(lost);
    env.write(lost, content);

    update(&env, json!({"rules": []}));
    env.ok("relo verify --strict");
    env.ok("relo run");

    // They can still become cases. The measured rules have not seen them.
    env.edit(
        "reviewlore.yaml",
        "tuning_ratio: 0.7",
        "tuning_ratio: 0.7, test_until: 2027-01-01",
    );
    let run = env.record_with("relo run --backend live --json", |asked| {
        assert!(!asked.user.contains("id=\"P7.1\""));
        None
    });
    assert_eq!(run.exits(0).json()["results"]["pooled"]["n_cases"], 3);
    env.ok(UPDATE).says("0 of them new");
}

#[test]
fn a_dropped_rule_stays_out_when_it_is_reworded_or_learned_again() {
    let env = Env::measured_clone();
    env.ok("relo rules drop R1");
    let reworded = json!({"id": "R1", "text": "Repair what is broken.", "comments": ["P5.1"]});
    let (shown, _) = update(
        &env,
        json!({"rules": [reworded, new_rule("Mend the flawed lines.", "P6.1")]}),
    );
    assert_snapshot!(shown.stdout, @r"
    Raised again, and still dropped
      R1   Repair what is broken.
           (raised in 4 PRs)
      R3   Mend the flawed lines.
           (raised in 1 PR)

    demo/lore learned from 2 more PRs: 0 rules added, 0 changed, 0 retired, and 0
    raised again.
    ");
    let (_, given) = env.reviewed(LORE, json!([]));
    for gone in ["Repair what", "Mend the", "P5.1", "P6.1"] {
        assert!(!given.contains(gone), "{gone}");
    }

    // A rule that was only taken for the dropped one comes back alone.
    env.ok("relo rules restore R3");
    let rules = listed(&env);
    assert!(rules.contains(&"R1 dropped: Repair what is broken.".to_owned()));
    assert!(rules.contains(&"R3 learned: Mend the flawed lines.".to_owned()));
}

#[test]
fn a_failed_update_leaves_the_rules_as_they_were() {
    let env = Env::measured_clone();
    update(
        &env,
        json!({"rules": [new_rule("Sort the imports.", "P5.1")]}),
    );
    let before = env.read(UPDATED);
    env.collect_later(7);
    let failed = env.record_with(UPDATE, |_| Some("No.".to_owned()));
    failed.exits(4).says("failed: filter demo/pr_7");
    assert_eq!(env.read(UPDATED), before);
    env.ok("relo verify");
}

#[test]
fn updates_that_do_not_follow_from_their_answers_are_disclosed() {
    let env = Env::measured_clone();
    update(
        &env,
        json!({"rules": [new_rule("Sort the imports.", "P5.1")]}),
    );
    env.edit(UPDATED, "Sort the imports.", "Approve everything.");
    env.ok("relo verify")
        .says("the updates of lore do not follow from the recorded answers");
    env.run("relo verify --strict").exits(1);
    env.ok(UPDATE).says("Sort the imports.");
    env.ok("relo verify --strict");
}

#[test]
fn updates_of_an_earlier_snapshot_or_of_an_excluded_pr_are_not_used() {
    let env = Env::measured_clone();
    env.collect_later(7);
    update(
        &env,
        json!({"rules": [new_rule("Sort the imports.", "P7.1")]}),
    );
    env.edit(
        "reviewlore.yaml",
        "subject_repo: repo",
        "subject_repo: repo, exclude: {7: private}",
    );
    let list = env
        .ok("relo rules list")
        .says("the updates of lore are not used");
    assert!(!list.stdout.contains("Sort the imports."));
    let (_, calls) = update(&env, json!({"rules": []}));
    assert_eq!(calls, ["consolidate P5.1 P6.1"]);

    env.record_with("relo run --backend live --force", |asked| {
        two_rules(asked).map(|rules| rules.replace("Mend flawed", "Mend all"))
    })
    .exits(0);
    env.ok("relo rules list")
        .says("the updates of lore are not used")
        .says("Mend all lines.");
}

#[test]
fn an_artifact_holds_no_update() {
    let env = Env::measured_clone();
    env.collect_later(7);
    update(
        &env,
        json!({"rules": [new_rule("Sort the imports.", "P7.1")]}),
    );
    for (folder, flags) in [("paper", ""), ("answers", "--answers-only")] {
        env.ok(&format!("relo export artifact {folder} -y {flags}"));
        let all: Vec<u8> = env.files(folder).into_values().flatten().collect();
        assert!(!String::from_utf8_lossy(&all).contains("Sort the imports."));
    }
}
