//! `relo export artifact --answers-only`, with the inputs brought back by hand. `forge/restore.rs` fetches them.

use serde_json::json;

use crate::artifact::moved;
use crate::env::Env;
use crate::tiny::{HELD_OUT, collected};

const EXPORT: &str = "relo export artifact out --answers-only";
const ANSWERS: &str = "data/answers.jsonl";

/// Exports `env`, moves the export to another folder, and adds the PR files that it lists.
pub fn with_inputs(env: &Env) -> Env {
    env.ok(EXPORT);
    let study = moved(env, "out");
    for listed in study.json("data/demo/inputs.json")["prs"]
        .as_array()
        .unwrap()
    {
        let path = collected(listed["number"].as_u64().unwrap());
        study.write(&path, env.read(&path));
    }
    study
}

/// About `length` characters of text that appears nowhere else.
fn prose(word: &str, length: usize) -> String {
    let text: String = (100..)
        .take(length)
        .map(|number| format!("{word}{number} "))
        .collect();
    text[..length].trim_end().to_owned()
}

#[test]
fn it_holds_no_input_and_says_how_to_get_them() {
    let env = Env::recorded();
    env.ok(EXPORT)
        .says("It quotes 0 passages")
        .says("relo -C out collect, then relo -C out verify");
    let study = moved(&env, "out");
    let mut paths: Vec<String> = study.files(".").into_keys().collect();
    paths.retain(|path| !path.starts_with("./prompts/"));
    insta::assert_snapshot!(paths.join(" "), @"./.gitattributes ./.gitignore ./EXPECTED-OUTPUT.md ./README.md ./RESULTS.md ./data/answers.jsonl ./data/demo/inputs.json ./data/demo/split.json ./reviewlore-artifact.json ./reviewlore.yaml");
    for (path, bytes) in study.files(".") {
        let text = String::from_utf8(bytes).unwrap();
        for input in [
            HELD_OUT,
            "Add file",
            "flawed 5",
            "reviewer-1",
            "user_prompt",
        ] {
            assert!(!text.contains(input), "{path} holds {input}");
        }
    }
    for command in ["verify", "run"] {
        study
            .run(&format!("relo {command}"))
            .exits(2)
            .says("came without its inputs")
            .says("`relo collect demo`");
    }
    study
        .run("relo envelopes list")
        .exits(2)
        .says("these answers have no requests yet");
}

#[test]
fn with_its_inputs_it_verifies_and_runs_to_the_same_files() {
    let env = Env::recorded();
    env.record("relo review --condition generic --backend live --force")
        .exits(0);
    let digest = env.ok("relo run --json").json()["digest"].clone();
    let study = with_inputs(&env);
    assert_eq!(study.read(ANSWERS).lines().count(), env.envelopes().len());
    let before = study.files(".");
    let verified = study.ok("relo verify --json").json();
    assert_eq!(verified["digest"], digest);
    // Its inputs were copied in without the repository that `collect` would make.
    assert_eq!(
        verified["not_checked"],
        json!([
            "demo: 6 stored diffs could not be compared with the repository, for want of the commits"
        ])
    );
    study.assert_files(".", &before);
    study
        .run("relo export artifact again -y")
        .exits(2)
        .says("this study has not been run here");
    for command in ["report", "results"] {
        let refused = study.run(&format!("relo {command}")).exits(2);
        refused.says("hint: run `relo run` first");
    }

    // A live run asks nothing, and the answers become whole envelopes again.
    study.ok("relo run --backend live").says("0 of them new");
    study.assert_files("data/demo/7_judgments", &env.files("data/demo/7_judgments"));
    let original = env.envelopes();
    assert!(
        study
            .envelopes()
            .iter()
            .all(|(path, envelope)| original[path] == *envelope)
    );
    study.ok("relo verify");
    study.ok("relo export artifact again --answers-only");
    assert_eq!(study.read("again/data/answers.jsonl"), study.read(ANSWERS));
    study.remove("data/demo/9_evaluation/metrics.json");
    study.run("relo verify").exits(1).says("missing file");
}

#[test]
fn an_input_that_differs_is_named() {
    let study = with_inputs(&Env::recorded());
    let intact = study.read(&collected(5));
    study.edit(
        &collected(5),
        "\"is_resolved\": true",
        "\"is_resolved\": false",
    );
    study.ok("relo verify");
    study.edit(&collected(5), "LGTM", "LGTM!");
    insta::assert_snapshot!(study.run("relo verify"), @"
    demo: PR 5 has changed since the study, in its threads
    [stderr]
    error: the inputs are not those of the study: 1 difference
    hint: no request and no figure has changed with them: the study's digest and results still follow
    [exit 1]
    ");
    study.edit(&collected(5), "+flawed", "+mended");
    study.remove(&collected(2));
    study.write(
        &collected(7),
        intact.replace("\"number\": 5", "\"number\": 7"),
    );
    let expected = study.read("EXPECTED-OUTPUT.md");
    insta::assert_snapshot!(study.run("relo verify --update"), @"
    demo: PR 2 has not been collected
    demo: PR 5 has changed since the study, in its threads and in its revisions
    data/demo/1_collected/pr_7.json: it is not among the study's inputs
    [stderr]
    error: the inputs are not those of the study: 3 differences
    hint: `relo collect` fetches what is missing; only the study's author has an input as it was then
    [exit 1]
    ");
    assert_eq!(study.read("EXPECTED-OUTPUT.md"), expected);
}

#[test]
fn an_answer_that_was_edited_or_removed_fails() {
    let study = with_inputs(&Env::recorded());
    let intact = study.read(ANSWERS);
    study.write(
        ANSWERS,
        format!("\u{feff}{}\r\n", intact.replace('\n', "\r\n")),
    );
    study.ok("relo verify");
    study.write(ANSWERS, intact.replacen("no_match", "match", 1));
    study
        .run("relo verify")
        .exits(1)
        .says("damaged answer in data/answers.jsonl, line")
        .says("does not hash");
    study.write(ANSWERS, intact.split_once('\n').unwrap().1);
    study
        .run("relo verify")
        .exits(3)
        .says("no recorded answer for 1 call");

    // Another run gives different answers, whose hashes are valid.
    let other = Env::tiny();
    let reworded = other.record_with("relo run --backend live", |asked| {
        (asked.role == "judge").then(|| asked.usual_answer().replace("Thinking.", "Musing."))
    });
    reworded.exits(0);
    let replaced = with_inputs(&other).read(ANSWERS);
    study.write(ANSWERS, &replaced);
    study.run("relo verify").exits(1).says("-demo digest");
    study.write(ANSWERS, format!("{intact}{replaced}"));
    study
        .run("relo verify")
        .exits(1)
        .says("an earlier line has another answer for its key");
    study.write(ANSWERS, &intact);
    study.ok("relo run");
    study.write(ANSWERS, &replaced);
    study
        .run("relo verify")
        .exits(1)
        .says("it has another answer than envelope");
}

#[test]
fn it_lists_what_answers_and_files_quote_of_the_inputs_and_asks() {
    let env = Env::tiny();
    let comment = prose("said", 300);
    let description = prose("told", 190);
    let code = prose("code", 250);
    env.edit(&collected(1), "Done", &comment);
    env.edit(&collected(2), "Adds a file.", &description);
    // A file of the checkout that is in no diff.
    let repository = git2::Repository::open(env.path("repo")).unwrap();
    let mut tree = repository.treebuilder(None).unwrap();
    tree.insert(
        "secret.rs",
        repository.blob(code.as_bytes()).unwrap(),
        0o100_644,
    )
    .unwrap();
    let tree = tree.write().unwrap().to_string();
    // The repository lacks this head, so nothing shows that it has another tree.
    let head = env.json(&collected(5))["revisions"][0]["head_sha"].clone();
    let pr = env.read(&collected(5));
    env.write(
        &collected(5),
        pr.replace(head.as_str().unwrap(), &"1".repeat(40)),
    );
    env.edit_json(&collected(5), |pr| pr["revisions"][0]["tree"] = json!(tree));
    env.write("rules.md", format!("As a reviewer once put it: {comment}"));
    env.edit(
        "reviewlore.yaml",
        "tuned_2, tuned_all",
        "{name: ours, rules: rules.md}",
    );
    let recorded = env.record_with("relo run --backend live", |asked| {
        let quotes = asked.is("review", 5) && !asked.system.contains("said100");
        quotes.then(|| {
            format!(
                "I read \"{code}\", and \"{description}\".\n{}",
                asked.usual_answer()
            )
        })
    });
    recorded.exits(0);

    let refused = env
        .run(EXPORT)
        .exits(2)
        .says("would pass on 2 passages")
        .says("passing them on needs your leave");
    refused
        .says("- rules.md: 300 characters of demo/pr_1")
        .says("250 characters of demo: secret.rs");
    assert!(!env.path("out").exists());
    let passages = &env.ok(&format!("{EXPORT} --dry-run --json")).json()["passages"];
    assert_eq!(passages[0]["text"], json!(code));
    assert_eq!(passages[1]["text"], json!(comment));
    assert!(
        passages[0]["found_in"]
            .as_str()
            .unwrap()
            .starts_with("review demo/generic/pr_5/")
    );
    env.ok(&format!("{EXPORT} -y")).says("It quotes 2 passages");
}

#[test]
fn what_the_study_does_not_use_is_not_listed() {
    let env = Env::recorded();
    env.exclude("5: it may not be shared");
    env.edit("reviewlore.yaml", "0.7", "0.7, test_until: 2026-12-31");
    env.write(
        &collected(7),
        env.read(&collected(6))
            .replace("\"number\": 6", "\"number\": 7")
            .replace("2026-", "2027-"),
    );
    env.ok("relo run");
    let study = with_inputs(&env);
    let listed = study.json("data/demo/inputs.json")["prs"].clone();
    assert_eq!(
        listed
            .as_array()
            .unwrap()
            .iter()
            .map(|pr| &pr["number"])
            .collect::<Vec<_>>(),
        [1, 2, 3, 4, 6]
    );
    assert!(!study.read(ANSWERS).contains("pr_5"));
    let verified = study
        .ok("relo verify")
        .says("PR 5 is excluded: it may not be shared");
    assert_eq!(verified.stderr, "");
}

#[test]
fn the_address_stays_without_its_login() {
    let env = Env::recorded();
    env.edit(
        "reviewlore.yaml",
        "demo: {",
        "demo: {clone_url: 'https://me:hunter2@example.com/demo.git', ",
    );
    env.ok(EXPORT)
        .says("its PR files were not made by `collect`");
    let config = env.read("out/reviewlore.yaml");
    assert!(config.contains("https://example.com/demo.git"), "{config}");
    assert!(!config.contains("hunter2"), "{config}");
}
