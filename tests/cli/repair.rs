//! A derived file that is missing, or that holds a merge conflict, is derived again.

use std::collections::BTreeMap;

use crate::adopted::foreign;
use crate::env::Env;

const PAGE: &str = "EXPECTED-OUTPUT.md";
const METRICS: &str = "data/demo/9_evaluation/metrics.json";
const SPLIT_METADATA: &str = "data/demo/4_split/metadata.json";

/// Each stage's folder, and the command that derives it.
const STAGES: [(&str, &str); 8] = [
    ("2_filtered", "filter"),
    ("3_labeled", "label"),
    ("4_split", "split"),
    (
        "5_optimization/snapshots/tuned_2_categorized",
        "categorize --snapshot tuned_2",
    ),
    ("5_optimization", "optimize"),
    ("6_reviews", "review --review-only"),
    ("7_judgments", "judge"),
    ("9_evaluation", "evaluate"),
];

fn conflict(first: &str, second: &str) -> String {
    format!("<<<<<<< HEAD\n{first}=======\n{second}>>>>>>> topic\n")
}

/// Leaves the file as git does if two branches have changed its last line.
fn put_in_conflict(env: &Env, path: &str) {
    let content = env.read(path);
    let start = content.trim_end().rfind('\n').map_or(0, |end| end + 1);
    let (shared, last) = content.split_at(start);
    let last = last.trim_end();
    let sides = conflict(&format!("{last}\n"), &format!("7\n{last}\n"));
    env.write(path, format!("{shared}{sides}"));
}

fn derived_files(env: &Env) -> Vec<String> {
    let is_derived = |path: &String| STAGES.iter().any(|(folder, _)| path.contains(folder));
    env.files("data/demo")
        .into_keys()
        .filter(is_derived)
        .collect()
}

/// One file of each stage and name.
fn each_kind_of_file(env: &Env) -> Vec<String> {
    let mut by_kind = BTreeMap::new();
    for path in derived_files(env) {
        let parts: Vec<&str> = path.split('/').collect();
        let name = parts[parts.len() - 1].replace(|c: char| c.is_ascii_digit(), "");
        if !name.contains("tuned_all") {
            by_kind.insert((parts[2].to_owned(), parts.len(), name), path.clone());
        }
    }
    by_kind.into_values().collect()
}

fn each_stage_mends_its_own(damage: fn(&Env, &str), finding: &str) {
    let env = Env::recorded();
    let intact = env.files("data");
    let paths = each_kind_of_file(&env);
    assert!(paths.len() > 20, "{paths:#?}");
    for path in paths {
        damage(&env, &path);
        env.run("relo verify")
            .exits(1)
            .says(&finding.replace("PATH", &path));
        let (_, command) = STAGES
            .iter()
            .find(|(folder, _)| path.contains(folder))
            .unwrap();
        env.ok(&format!("relo {command}"));
        env.assert_files("data", &intact);
    }
}

#[test]
fn a_stage_writes_its_missing_file() {
    each_stage_mends_its_own(Env::remove, "missing file: PATH");
}

#[test]
fn a_stage_writes_its_file_that_holds_a_conflict() {
    each_stage_mends_its_own(put_in_conflict, "PATH: it holds a merge conflict");
}

#[test]
fn run_and_update_mend_every_file_at_once() {
    let env = Env::recorded();
    let intact = env.files("data");
    let paths = derived_files(&env);
    for command in [
        "relo run",
        "relo run --backend live",
        "relo verify --update",
    ] {
        for path in &paths {
            put_in_conflict(&env, path);
        }
        env.ok(command);
        env.assert_files("data", &intact);

        for path in paths.iter().filter(|path| path.ends_with("metadata.json")) {
            env.remove(path);
        }
        let mended = env.ok(command);
        assert!(!mended.to_string().contains("adopted"), "{mended}");
        env.assert_files("data", &intact);
    }
}

#[test]
fn the_stages_mend_every_conflict_one_after_another() {
    let env = Env::recorded();
    let intact = env.files("data");
    for path in derived_files(&env) {
        put_in_conflict(&env, &path);
    }
    env.run("relo results")
        .exits(2)
        .says("it holds a merge conflict")
        .says("`relo run` derives a derived file again");
    for command in [
        "filter",
        "label",
        "split",
        "optimize",
        "categorize --snapshot tuned_2",
        "categorize --snapshot tuned_all",
        "review --review-only",
        "judge",
        "evaluate",
    ] {
        env.ok(&format!("relo {command}"));
    }
    env.assert_files("data", &intact);
}

#[test]
fn the_checked_block_is_written_again_wherever_git_puts_its_marks() {
    let env = Env::recorded();
    env.ok("relo verify --update");
    let page = env.read(PAGE);
    let line = "demo cases 2 reference_comments 2 failures 0\n";
    let other = "demo cases 3 reference_comments 3 failures 0\n";
    for conflicted in [
        page.replace(line, &conflict(other, line)),
        conflict(&page, &page.replace(line, other)),
    ] {
        env.write(PAGE, conflicted);
        env.run("relo verify")
            .exits(1)
            .says("EXPECTED-OUTPUT.md: it holds a merge conflict");
        env.ok("relo verify --update");
        assert_eq!(env.read(PAGE), page);
    }

    let own_text = conflict("My note.\n", "Your note.\n");
    env.write(
        PAGE,
        own_text.clone() + &page.replace(line, &conflict(other, line)),
    );
    env.ok("relo verify --update");
    assert_eq!(env.read(PAGE), own_text + &page);
}

#[test]
fn a_conflict_with_a_side_from_elsewhere_is_set_aside() {
    let env = Env::recorded();
    for path in [
        &env.case_file("7_judgments", "generic", 5, "verdicts.json"),
        SPLIT_METADATA,
    ] {
        let ours = env.read(path);
        let conflicted = conflict(&ours, "{\"from\": \"elsewhere\"}\n");
        env.write(path, &conflicted);
        env.ok("relo run");
        assert_eq!(env.read(path), ours);
        assert_eq!(
            env.read(&path.replace("demo/", "demo/superseded/")),
            conflicted
        );
    }
}

#[test]
fn a_conflict_in_an_input_or_an_adopted_file_is_the_users_to_resolve() {
    for (env, path) in [
        (foreign(), "data/demo/2_filtered/pr_1.json"),
        (foreign(), "data/demo/4_split/test.txt"),
        (foreign(), METRICS),
        (Env::recorded(), "data/demo/1_collected/pr_1.json"),
        (Env::recorded(), "data/demo/split.json"),
    ] {
        put_in_conflict(&env, path);
        let before = env.files("data");
        env.run("relo verify --update")
            .exits(2)
            .says(&format!("{path}: it holds a merge conflict"));
        env.run("relo run");
        env.assert_files("data", &before);
    }
}

#[test]
fn lists_without_metadata_that_the_pin_does_not_give_are_an_adopted_split() {
    let env = Env::recorded();
    env.remove(SPLIT_METADATA);
    env.edit("data/demo/4_split/test.txt", "5\n6\n", "6\n5\n");
    let own = env.files("data/demo/4_split");
    env.ok("relo run");
    env.assert_files("data/demo/4_split", &own);

    // Once the results say that it is adopted, it stays so.
    env.edit("data/demo/4_split/test.txt", "6\n5\n", "5\n6\n");
    env.ok("relo verify")
        .says("adopted, so not derived again: split");
}

#[test]
fn deleted_metrics_from_elsewhere_are_written_and_the_rest_is_kept() {
    for command in ["relox evaluate demo", "relo run", "relo verify --update"] {
        let env = foreign();
        let metadata = env.read("data/demo/9_evaluation/metadata.json");
        let reviews = env.files("data/demo/6_reviews");
        env.remove(METRICS);
        env.run("relo verify")
            .exits(1)
            .says(&format!("missing file: {METRICS}"));
        env.ok(command);
        assert_eq!(env.json(METRICS)["judge_recall"]["generic"], 0.5);
        assert_eq!(
            env.read("data/demo/superseded/9_evaluation/metadata.json"),
            metadata
        );
        env.assert_files("data/demo/6_reviews", &reviews);
        env.ok("relo verify");
    }
}
