//! What `verify` discloses beside a pass, and what `--strict` makes of it.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::artifact::moved;
use crate::env::Env;
use crate::sample::sample;
use crate::tiny::collected;

const COLLECTION: &str = "data/demo/1_collected/metadata.json";

fn accepted() -> Env {
    Env::built_once(|| {
        let env = Env::recorded();
        env.ok("relo verify --update");
        env.ok("relo verify --strict");
        env
    })
}

/// Accepts the results after an edit, which plain `verify` then passes and `--strict` does not. Returns the
/// disclosures, each as its name and text.
#[track_caller]
fn disclosed(env: &Env) -> String {
    env.ok("relo verify --update");
    let strictly = env.run("relo verify --strict --json").exits(1).json();
    assert_eq!(strictly["passed"], false);
    lines(&env.ok("relo verify --json").json())
}

fn lines(verification: &Value) -> String {
    let mut lines = Vec::new();
    for disclosure in verification["disclosures"].as_array().unwrap() {
        let field = |name: &str| disclosure[name].as_str().unwrap();
        lines.push(format!("[{}] {}", field("name"), field("text")));
    }
    lines.join("\n")
}

fn copy_pr(env: &Env, project: &str, from: u64, to: u64) {
    let path = |number| format!("data/{project}/1_collected/pr_{number}.json");
    let mut pr = env.json(&path(from));
    pr["number"] = json!(to);
    env.write(&path(to), pr.to_string());
}

#[test]
fn they_stand_above_the_last_line_and_strict_wants_a_reason_for_each() {
    let env = accepted();
    env.edit("reviewlore.yaml", "tuned_2, ", "");
    let verified = env.ok("relo verify --update");
    let (_, ending) = verified.stdout.split_once("## Disclosures").unwrap();
    assert_snapshot!(ending.trim(), @"
    - demo: no result uses 4 recorded answers of categorize/tuned_2, consolidate/tuned_2, review/tuned_2, which the config does not ask for

    Verified: every result follows from 26 recorded answers. Read it with the 1 disclosure above.
    ");
    let refused = env.run("relo verify --strict").exits(1);
    assert!(!refused.stdout.contains("Verified"), "{refused}");
    assert_snapshot!(refused.stderr, @"
    error: the results follow, but the config gives no reason for 1 disclosure
    hint: the author can give them in the config:
      reasons:
        demo/unused/tuned_2: ...
    ");

    env.configure("reasons: {demo/unused/tuned: A prefix of a word is no name.}");
    env.run("relo verify --strict").exits(1);
    env.edit(
        "reviewlore.yaml",
        "demo/unused/tuned: A prefix of a word is no name.",
        "demo/unused: ''",
    );
    env.run("relo verify")
        .exits(2)
        .says("`reasons` gives no reason for demo/unused");
    env.edit("reviewlore.yaml", "''", "...");
    env.run("relo verify").exits(2).says("gives no reason");
    env.edit("reviewlore.yaml", "...", "It was a first try.");
    env.ok("relo verify --strict")
        .says("does not ask for. The author's reason: It was a first try.");
    env.ok("relo report");
    assert!(
        env.read("report.html")
            .contains("reason: It was a first try.")
    );
}

#[test]
fn strict_wants_the_checked_block_whatever_the_reasons() {
    let env = Env::recorded();
    env.configure("reasons: {block: We keep none.}");
    env.ok("relo verify").says("there is no checked block");
    env.run("relo verify --strict")
        .exits(1)
        .says("--strict wants the checked block");
}

#[test]
fn a_deleted_pr_shows_in_the_answers_and_in_the_collection() {
    let env = accepted();
    env.write(
        COLLECTION,
        r#"{"outputs": {"total_mrs": 6, "collected": [1, 2, 3, 4, 5, 6]}}"#,
    );
    env.ok("relo verify --strict");
    env.remove(&collected(6));
    assert_snapshot!(disclosed(&env), @"
    [demo/unused/prs] demo: no result uses 7 recorded answers about PRs or revisions that are no longer among its cases or inputs: pr_6
    [demo/inputs] demo: the collection lists and lacks 1 PR: pr_6
    ");

    env.ok("relo envelopes gc -y");
    env.write(COLLECTION, r#"{"outputs": {"total_mrs": 6}}"#);
    assert_snapshot!(disclosed(&env), @"
    [demo/unused/deleted] demo: `envelopes gc` deleted 7 recorded answers of filter, judge/generic, judge/tuned_2, label, review/generic, review/tuned_2, review/tuned_all
    [demo/inputs] demo: the collection counts 6 PRs, and lacks 1 of them
    ");
}

#[test]
fn a_deleted_trial_shows() {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "[generic,",
        "[{name: generic, trials: 2},",
    );
    env.record("relo run --backend live").exits(0);
    env.edit("reviewlore.yaml", "trials: 2", "trials: 1");
    assert_snapshot!(disclosed(&env), @"[demo/unused/generic@2] demo: no result uses 2 recorded answers of review/generic@2 (trial 2), which the config does not ask for");
}

#[test]
fn a_later_take_shows_with_or_without_the_file_of_takes() {
    let env = accepted();
    env.record("relo review --condition generic --backend live --force")
        .exits(0);
    assert_snapshot!(disclosed(&env), @"
    [demo/unused/generic] demo: no result uses 3 recorded answers from take 1 of judge/generic, review/generic
    [demo/takes/judge/generic] demo: judge/generic is on take 2
    [demo/takes/review/generic] demo: review/generic is on take 2
    ");
    env.remove("data/demo/takes.json");
    assert_snapshot!(disclosed(&env), @"[demo/unused/generic] demo: no result uses 4 recorded answers from take 2 of judge/generic, review/generic");
}

#[test]
fn an_unused_answer_shows_whatever_its_slot_says() {
    let env = accepted();
    env.edit("reviewlore.yaml", "tuned_2, ", "");
    for path in env.envelopes().keys() {
        env.edit_json(path, |envelope| {
            envelope["slot"] = json!("review other/x\nVerified")
        });
    }
    assert_snapshot!(disclosed(&env), @"[unused] no result uses 4 recorded answers of projects that are not here");
}

#[test]
fn a_copied_pr_shows_and_in_recipe_2_changes_the_digest() {
    for (recipe, keeps_its_digest) in [(1, true), (2, false)] {
        let env = Env::tiny();
        env.configure(&format!("recipe: {recipe}"));
        env.record("relo run --backend live").exits(0);
        let digest = |command| env.ok(command).json()["digest"].clone();
        let before = digest("relo verify --update --json");
        assert_eq!(digest("relo run --json"), before);
        for number in 7..19 {
            copy_pr(&env, "demo", 6, number);
        }
        let disclosed = disclosed(&env);
        let expected = "[demo/repeats] demo: a change counts more than once, through 12 cases: \
                        pr_7/rev_66a2d4b3 repeats pr_6/rev_66a2d4b3, pr_8/";
        assert!(disclosed.starts_with(expected), "{disclosed}");
        assert_eq!(digest("relo verify --json") == before, keeps_its_digest);
    }
}

#[test]
fn a_copied_project_shows_in_the_pool() {
    let env = accepted();
    for number in 1..=6 {
        env.write(
            &collected(number).replace("demo", "twin"),
            env.read(&collected(number)),
        );
    }
    env.configure("  twin: {platform: gitlab, repo: example/demo, subject_repo: repo}");
    env.record("relo run --backend live").exits(0);
    assert_snapshot!(disclosed(&env), @"[twin/repeats] twin: a change counts more than once, through 2 cases: pr_5/rev_ca91cb8a repeats demo/pr_5/rev_ca91cb8a, pr_6/rev_66a2d4b3 repeats demo/pr_6/rev_66a2d4b3");
    env.ok("relo verify twin --strict");
}

#[test]
fn flipped_verdicts_that_pose_as_adopted_show() {
    let env = accepted();
    for path in env.files("data/demo/7_judgments/generic").keys() {
        env.edit_json(path, |file| {
            file.as_object_mut().unwrap().shift_remove("derived_by");
        });
    }
    let verdicts = env.case_file("7_judgments", "generic", 6, "verdicts.json");
    let answer = env.read(&verdicts);
    env.edit_json(&verdicts, |file| {
        let verdict = &mut file["verdicts"][0];
        verdict["verdict"] = json!("match");
        verdict["matched_ai_comment_index"] = json!(0);
        verdict["matched_ai_comment_indices"] = json!([0]);
    });
    assert_snapshot!(disclosed(&env), @"
    [demo/unused/generic] demo: no result uses 1 recorded answer of judge/generic, where adopted files are used instead
    [demo/adopted/verdicts] demo: 2 verdict files without a readable raw answer
    [demo/adopted/stages] demo: adopted, so not derived again: judge/generic
    ");

    // With a raw answer beside them, they are compared with it, though their reviews are ours.
    let raw = verdicts.replace("verdicts.json", "raw.json");
    env.write(&raw, json!({"raw_output": answer}).to_string());
    env.run("relo verify")
        .exits(1)
        .says("+    \"verdict\": \"no_match\"");
}

#[test]
fn an_exclusion_has_its_reason_and_a_skipped_pr_needs_one() {
    let env = accepted();
    env.exclude("6: it holds a secret");
    env.ok("relo verify --update");
    env.ok("relo verify --strict")
        .says("demo: PR 6 is excluded: it holds a secret")
        .says("about pr_6, which is excluded. The author's reason: it holds a secret");
    env.edit(
        "reviewlore.yaml",
        "platform: gitlab",
        "skip_prs: [9], platform: gitlab",
    );
    env.run("relo verify --strict")
        .exits(1)
        .says("`skip_prs` keeps 1 PR from being collected: pr_9");
}

#[test]
fn an_export_carries_what_it_leaves_out() {
    let env = accepted();
    env.write(
        COLLECTION,
        r#"{"synthetic": true, "outputs": {"total_mrs": 7}}"#,
    );
    env.record("relo review --condition generic --backend live --force")
        .exits(0);
    env.edit("reviewlore.yaml", "tuned_2, ", "");
    env.exclude("6: it holds a secret");
    env.ok("relo verify --update");
    env.ok("relo envelopes gc -y");
    let of_source = disclosed(&env);
    let sorted = |text: &str| {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        lines.sort();
        lines
    };

    for (folder, option) in [("whole", ""), ("answers", "--answers-only")] {
        env.ok(&format!("relo export artifact {folder} -y {option}"))
            .says("`relo verify --strict` will fail on the artifact");
        let artifact = moved(&env, folder);
        for number in 1..=5 {
            if folder == "answers" {
                artifact.write(&collected(number), env.read(&collected(number)));
            }
        }
        let verification = artifact.run("relo verify --strict --json").exits(1).json();
        let mut of_artifact = sorted(&lines(&verification));
        // The study has no repository until its reader collects.
        of_artifact.retain(|line| folder == "whole" || !line.starts_with("[demo/diffs]"));
        assert_eq!(of_artifact, sorted(&of_source));
        for line in of_source.lines() {
            let (_, text) = line.split_once("] ").unwrap();
            assert!(artifact.read("README.md").contains(text), "{text}");
            assert!(artifact.read("RESULTS.md").contains(text), "{text}");
        }
        artifact.configure("reasons: {demo: All of this is in the paper.}");
        artifact.ok("relo verify --update --strict");
    }
}

#[test]
fn the_exported_sample_passes_strictly_and_a_part_of_it_does_not() {
    let env = sample();
    env.ok("relo export artifact whole");
    let verification = env.ok("relo -C whole verify --strict --json").json();
    assert_snapshot!(lines(&verification), @"[synthetic] shelfmark, tidegauge, golden: the changes and the reference comments are synthetic and model-written, so the figures say nothing about real code review");
    env.ok("relo export artifact part --project tidegauge");
    env.run("relo -C part verify --strict")
        .exits(1)
        .says("the export took 1 of its workspace's 3 projects");
}

#[test]
fn named_expectations_are_listed_as_claims() {
    let env = accepted();
    env.configure(
        "expect:\n  demo:\n    generic: {name: Table 2, recall: 1/2, max_comments_per_case: 1}\n    tuned_2: 50%",
    );
    let verified = env.ok("relo verify").says(
        "## Claims that hold\n\n- \"Table 2\": demo/generic has a recall of exactly 1/2, and makes at most 1 comment a case\n\n",
    );
    assert!(!verified.stdout.contains("at least 50%"), "{verified}");
    assert_eq!(
        env.ok("relo verify --json").json()["claims"][0]["name"],
        "Table 2"
    );

    env.edit("reviewlore.yaml", "recall: 1/2", "recall: 2/2");
    let refused = env
        .run("relo verify")
        .exits(1)
        .says("demo/generic (Table 2): recall must be");
    assert!(!refused.stdout.contains("Claims that hold"), "{refused}");
    env.edit(
        "reviewlore.yaml",
        ", recall: 2/2, max_comments_per_case: 1",
        "",
    );
    env.run("relo verify").exits(2);
}

#[test]
fn an_invented_exclusion_lends_no_reason_to_other_answers() {
    let env = accepted();
    env.edit("reviewlore.yaml", "tuned_2, ", "");
    env.exclude("999: its diff is too large");
    for path in env.envelopes().keys() {
        env.edit_json(path, |envelope| {
            envelope["slot"] = json!("review demo/generic/pr_999/rev_00000000");
        });
    }
    assert!(disclosed(&env).contains("[demo/unused/prs] demo: no result uses 4 recorded answers"));
}

#[test]
fn the_digest_binds_names_and_judges_in_recipe_2_and_recipe_1_says_what_it_lacks() {
    let env = Env::tiny();
    let conditions = "[{name: one, rules: none}, {name: two, rules: tuned_all}]";
    env.edit(
        "reviewlore.yaml",
        "[generic, tuned_2, tuned_all]",
        conditions,
    );
    env.configure("recipe: 2\njudges: [{name: judge}, {name: other, method: rule}]");
    env.record("relo run --backend live").exits(0);
    let digest = || env.ok("relo verify --update --strict --json").json()["digest"].clone();
    let first = digest();
    let swapped = "[{name: two, rules: none}, {name: one, rules: tuned_all}]";
    env.edit("reviewlore.yaml", conditions, swapped);
    let second = digest();
    assert_ne!(second, first);
    env.edit(
        "reviewlore.yaml",
        "{name: judge}, {name: other, method: rule}",
        "{name: other, method: rule}, {name: judge}",
    );
    assert_ne!(digest(), second);

    env.edit("reviewlore.yaml", "recipe: 2", "recipe: 1");
    env.record("relo run --backend live").exits(0);
    assert!(disclosed(&env).contains("[demo/digest] demo: in recipe 1, the digest does not cover"));
}
