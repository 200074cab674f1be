//! `review --base`: who reviews, what is shown, and what it costs.

use insta::assert_snapshot;
use serde_json::json;

use super::{LORE, MEND, REVIEW, three_comments, without_commit};
use crate::env::Env;

#[test]
fn the_budget_s_comments_come_with_their_code_and_what_is_behind_them() {
    let env = Env::measured_clone();
    let (review, _) = env.reviewed(LORE, three_comments());
    assert_snapshot!(without_commit(&review.exits(0).to_string()), @r#"
    src/new.txt:2: minor
        1 | first
      > 2 | flawed line
        3 | third
      This line is flawed.
      - Rule R1 (raised in 3 PRs): Mend flawed lines.
      - PR 3: "Line 3 is flawed, please mend it."
        https://gitlab.com/example/demo/-/merge_requests/3

    The whole change: minor
      Why is this needed?

    lore made 3 comments on the 1 file changed since main (12345678). The budget is
    2, and `--all` shows the rest. On 2 held-out changes, lore had a recall within 2
    comments of 100.0% (2 of 2).
    [stderr]
    the change includes what git does not track yet: src/new.txt
    [1/1] recorded review demo/lore/branch
    [exit 0]
    "#);
    env.ok(&format!("{LORE} --all"))
        .says("This one comes last.");
}

#[test]
fn a_branch_gets_the_very_request_that_a_held_out_change_got() {
    for condition in ["thorough", "lore"] {
        let env = Env::measured_clone();
        env.remove("src/new.txt");
        env.write("f5.txt", "flawed 5\n");
        env.commit_work("Add file 5\n\nAdds a file.\n");
        env.run(&format!("{REVIEW} --condition {condition}"))
            .exits(4);
        let mut asked = env.json(&env.find("relay", ".request.json"))["request"].take();

        let slot = format!("review demo/{condition}/pr_5/");
        let mut envelopes = env.envelopes().into_values();
        let measured = envelopes.find(|it| it["slot"].as_str().unwrap().starts_with(&slot));
        let measured = &measured.unwrap()["request"];
        // The clone has other files around the change.
        asked["tree"] = measured["tree"].clone();
        assert_eq!(asked, *measured);
    }
}

#[test]
fn the_config_names_the_usual_condition_and_without_that_it_is_the_control() {
    let env = Env::measured_clone();
    let (review, given) = env.reviewed(REVIEW, json!([]));
    review.exits(0).says("thorough has no comment");
    assert!(!given.contains(MEND));

    env.configure("default_condition: lore");
    let (_, given) = env.reviewed(REVIEW, json!([]));
    assert!(given.contains(MEND));

    env.edit(
        "reviewlore.yaml",
        "default_condition: lore",
        "default_condition: lorre",
    );
    assert_snapshot!(env.run(REVIEW), @r"
    [stderr]
    error: reviewlore.yaml: default_condition: unknown condition `lorre`
    hint: did you mean `lore`?
    [exit 2]
    ");
}

#[test]
fn the_same_files_cost_nothing_again_and_leave_the_workspace_as_it_was() {
    let env = Env::measured_clone();
    let data = env.files("data");
    let (first, _) = env.reviewed(LORE, three_comments());
    env.commit_work("Add a file\n\nIt was not committed when it was reviewed.");
    for flags in ["", "--backend replay", "--max-calls 0"] {
        let again = env.ok(&format!("{LORE} {flags}")).says("no call was made");
        assert_eq!(again.stdout, first.stdout);
    }
    env.assert_files("data", &data);
    env.ok("relo verify --strict");
    env.ok("relo envelopes gc").says("0 envelopes to delete");

    let (forced, given) = env.reviewed(&format!("{LORE} --force"), json!([{"comment": "Anew."}]));
    forced.says("Anew.");
    assert!(given.contains("Pull request: Add a file"));
    env.ok(LORE).says("Anew.");

    env.write("src/new.txt", "changed\n");
    env.run(&format!("{LORE} --backend replay"))
        .exits(3)
        .says("has not been reviewed yet");
    env.assert_files("data", &data);
}

#[test]
fn a_hook_fails_only_on_a_comment_that_it_shows() {
    let env = Env::measured_clone();
    env.reviewed(REVIEW, three_comments());
    env.ok(&format!("{REVIEW} --fail-on major"));
    env.run(&format!("{REVIEW} --fail-on major --all"))
        .exits(1)
        .says("failed: 1 comment at");
    env.run(&format!("{REVIEW} --fail-on minor --format sarif"))
        .exits(1)
        .json();
    env.ok(&format!("{REVIEW} --fail-on critical --all"));
}

#[test]
fn a_review_that_fails_is_not_a_review_without_comments() {
    let env = Env::measured_clone();
    let failed = env.record_with(&format!("{REVIEW} --format sarif"), |_| {
        Some("No.".to_owned())
    });
    assert_snapshot!(failed, @r"
    [stderr]
    the change includes what git does not track yet: src/new.txt
    [1/1] recorded review demo/thorough/branch
    warning: review demo/thorough/branch: envelope 9d761b61 is unusable: it holds no JSON object with `comments`
    failed: review demo/thorough/branch: the answer was malformed or cut off
    incomplete: 1 item without a valid result
    hint: for unusable answers, raise `attempts` in the config and run live, which asks again for those alone
    [exit 4]
    ");
}

#[test]
fn a_branch_without_changes_asks_nobody() {
    let env = Env::measured_clone();
    env.remove("src/new.txt");
    env.ok(&format!("{REVIEW} --fail-on minor"))
        .says("There is nothing to review");
    let sarif = env.ok(&format!("{REVIEW} --format sarif")).json();
    assert_eq!(sarif["runs"][0]["results"], json!([]));
}

#[test]
fn only_the_reviewer_that_was_measured_quotes_the_measurement() {
    let env = Env::measured_clone();
    let measurement = |line: &str| {
        let (review, _) = env.reviewed(&format!("{line} --json"), json!([]));
        review.json()["measurement"].clone()
    };
    assert_eq!(
        measurement(LORE),
        json!({"status": "measured", "condition": "lore", "caught": 2, "reference_comments": 2, "cases": 2, "budget": 2})
    );
    let other = json!({"status": "not_measured", "why": "other_set_up"});
    env.configure("models: {reviewer: another}");
    assert_eq!(measurement(LORE), other);
    env.edit("reviewlore.yaml", "models: {reviewer: another}", "");
    env.write("prompts/reviewer_lore.md", "Be brief.");
    assert_eq!(measurement(LORE), other);
}

#[test]
fn a_review_in_prose_is_divided_and_a_context_is_read_from_the_base() {
    let env = Env::measured_clone();
    let conditions =
        "[thorough, lore, {name: prose, output: markdown}, {name: files, context: oracle}]";
    env.edit("reviewlore.yaml", "[thorough, lore]", conditions);
    let prose = env.record_with(&format!("{REVIEW} --condition prose"), |asked| {
        Some(match &*asked.role {
            "review" => "The second line is flawed.".to_owned(),
            _ => json!({"issues": [{"comment": "Line two is flawed.", "optional": false}]})
                .to_string(),
        })
    });
    prose.exits(0).says("Line two is flawed.");

    env.edit(".gitignore", "/bin/", "/bin/\n/more/");
    let (_, given) = env.reviewed(&format!("{REVIEW} --condition files"), json!([]));
    assert!(given.contains("   3 /bin/\n"), "{given}");
}

#[test]
fn it_does_not_withdraw_the_requests_that_the_experiment_waits_for() {
    let env = Env::measured_clone();
    env.write("prompts/reviewer_thorough.md", "Be brief.");
    env.run("relo review --backend live --condition thorough")
        .exits(4);
    let requests = || {
        env.files("relay")
            .keys()
            .filter(|path| path.ends_with(".request.json"))
            .count()
    };
    let waiting = requests();
    env.run(REVIEW).exits(4);
    assert_eq!(requests(), waiting + 1);
}

#[cfg(unix)]
#[test]
fn caps_and_confirmation_hold_and_the_total_budget_counts_every_store() {
    let env = Env::measured_clone();
    env.write(".git/info/exclude", "/calls\n/stdout\n");
    env.configure("agents: {mine: {type: command, argv: [mine], inputs: [.gitignore]}}\nprices: {mine: {per_call: 1}}\ntotal_budget: 1.5");
    env.install("mine", r#"{"comments": []}"#, 0, "");
    let live = format!("{REVIEW} --backend mine");
    env.run(&live).exits(2).says("needs your leave");
    env.ok(&format!("{live} --dry-run"))
        .says("A live run would make 1 call,");
    env.run(&format!("{live} -y --max-cost 0.5"))
        .exits(4)
        .says("stopped by --max-cost");
    assert_eq!(env.calls(), 0);
    env.ok(&format!("{live} -y"));
    env.ok(&live);
    env.write("src/new.txt", "changed\n");
    env.run(&format!("{live} -y"))
        .exits(4)
        .says("$1.00 was spent before this run");
    assert_eq!(env.calls(), 1);
}
