//! Whatever `results`, `diff` or `report` reads, `verify` has checked.
//!
//! Each test changes one random field of one stored file, many times over. `REVIEWLORE_MUTATIONS` says how many.

use std::collections::BTreeMap;

use rand_mt::Mt;
use serde_json::{Value, json};

use crate::env::Env;
use crate::script::Asked;

const USUAL_COUNT: usize = 40;

/// The fields of an imported case that a report shows, and that reach no request and no derived file. In recipe 1
/// nothing else records them. In recipe 2 the checked block does.
const ONLY_SHOWN: [&str; 2] = ["/labels", "/severity"];

fn history(recipe: u32) -> Env {
    let env = Env::tiny();
    env.configure(&format!("recipe: {recipe}"));
    env.record("relo run --backend live").exits(0);
    env.record("relo judge --condition generic --backend live --force")
        .exits(0);
    env.ok("relo verify --update");
    env
}

/// A golden set, with the reviews of one condition and of one other tool.
fn benchmark(recipe: u32) -> Env {
    let env = Env::empty();
    let case = |number: u64| {
        let diff = format!("--- /dev/null\n+++ b/f{number}.txt\n@@ -0,0 +1 @@\n+flawed\n");
        json!({"pr": number, "title": format!("Add file {number}"), "language": "Rust", "diff": diff,
            "comments": [{"comment": format!("Line {number} is flawed."), "severity": "High"}]})
    };
    env.write("golden.json", json!([case(5), case(6)]).to_string());
    env.write(
        "tool.csv",
        "pr,comment\n5,A line is flawed.\n5,Rename it.\n6,Rename that.\n",
    );
    env.ok("relo import golden golden.json --project demo");
    env.write(
        "reviewlore.yaml",
        format!("recipe: {recipe}\nagent: relay\nprojects:\n  demo:\n    platform: imported\n    conditions: [generic]\n"),
    );
    env.ok("relo import reviews tool.csv --project demo");
    let judge = |asked: &Asked| {
        let found = asked.user.contains("A line is flawed.").then_some(0);
        let verdict = json!({"human_comment_index": 0, "human_summary": "s", "reasoning": "r",
            "verdict": if found.is_some() { "match" } else { "no_match" },
            "matched_ai_comment_index": found, "matched_ai_comment_indices": Vec::from_iter(found)});
        (asked.role == "judge").then(|| json!({"verdicts": [verdict]}).to_string())
    };
    env.record_with("relo run --backend live", judge).exits(0);
    env.record_with("relo judge --condition tool --backend live --force", judge)
        .exits(0);
    env.ok("relo verify --update");
    env
}

/// All that the three commands show.
fn outputs(env: &Env, compared: &str) -> String {
    let commands = [
        "relo results --json".to_owned(),
        format!("relo diff generic {compared} --json"),
        "relo report".to_owned(),
    ];
    commands
        .map(|command| env.run(&command).to_string())
        .concat()
        + &env.read("report.html")
}

/// What `verify` says beside the results. `None` if it fails.
fn disclosed(env: &Env) -> Option<Value> {
    let verified = env.run("relo verify --json");
    assert!(verified.code <= 3, "{verified}");
    if verified.code != 0 {
        return None;
    }
    let mut said = verified.json();
    said["results"].take();
    Some(said)
}

fn pick<'a, T>(random: &mut Mt, items: &'a [T]) -> &'a T {
    &items[random.next_u32() as usize % items.len()]
}

/// The stored JSON files, in groups of one stage and name, so that a rare kind is picked as often as a common one.
fn files_by_kind(env: &Env) -> Vec<Vec<String>> {
    let mut by_kind = BTreeMap::<String, Vec<String>>::new();
    for path in env
        .files("data")
        .into_keys()
        .filter(|path| path.ends_with(".json"))
    {
        let parts: Vec<&str> = path.split('/').collect();
        let kind = match parts[1] {
            "envelopes" => "envelope".to_owned(),
            _ => [
                parts[2],
                &parts[parts.len() - 1].replace(|c: char| c.is_ascii_digit(), ""),
            ]
            .concat(),
        };
        by_kind.entry(kind).or_default().push(path);
    }
    by_kind.into_values().collect()
}

/// The JSON pointers of all that lies below `pointer`.
fn fields(value: &Value, pointer: &str) -> Vec<String> {
    let names: Vec<String> = match value.pointer(pointer) {
        Some(Value::Object(fields)) => fields.keys().map(|name| name.replace('/', "~1")).collect(),
        Some(Value::Array(items)) => (0..items.len()).map(|index| index.to_string()).collect(),
        _ => Vec::new(),
    };
    let mut pointers = Vec::new();
    for name in names {
        let below = format!("{pointer}/{name}");
        pointers.extend(fields(value, &below));
        pointers.push(below);
    }
    pointers
}

fn delete(file: &mut Value, pointer: &str) {
    let (parent, name) = pointer.rsplit_once('/').unwrap();
    match file.pointer_mut(parent).unwrap() {
        Value::Array(items) => drop(items.remove(name.parse().unwrap())),
        Value::Object(fields) => drop(fields.shift_remove(&name.replace("~1", "/"))),
        _ => unreachable!("a field lies in an array or an object"),
    }
}

/// The new value has the type of the old where it can, so that the file is still read.
fn change(file: &mut Value, pointer: &str) {
    match file.pointer_mut(pointer).unwrap() {
        Value::Bool(flag) => *flag = !*flag,
        Value::String(text) => {
            let last = text.pop();
            text.push(if last == Some('1') { '2' } else { '1' });
        }
        Value::Array(items) => items.push(items.first().cloned().unwrap_or(json!(1))),
        Value::Object(fields) => drop(fields.insert("extra".to_owned(), json!(1))),
        number_or_null => *number_or_null = json!(number_or_null.as_u64().unwrap_or(0) + 1),
    }
}

fn nothing_changes_unnoticed(env: &Env, compared: &str, seed: u32, spared: &[&str]) {
    let count =
        std::env::var("REVIEWLORE_MUTATIONS").map_or(USUAL_COUNT, |count| count.parse().unwrap());
    let shown = outputs(env, compared);
    assert!(!shown.contains("error:"), "{shown}");
    let intact_disclosures = disclosed(env);
    assert!(intact_disclosures.is_some());
    let kinds = files_by_kind(env);
    let mut random = Mt::new(seed);
    let mut unnoticed = Vec::new();
    for _ in 0..count {
        let kind = pick(&mut random, &kinds);
        let path = pick(&mut random, kind);
        let intact = env.read(path);
        let mut pointers = fields(&env.json(path), "");
        if path.contains("/1_imported/cases/") {
            pointers.retain(|pointer| !spared.iter().any(|field| pointer.contains(field)));
        }
        let pointer = pick(&mut random, &pointers).clone();
        let verb = *pick(&mut random, &["delete", "change"]);
        env.edit_json(path, |file| match verb {
            "delete" => delete(file, &pointer),
            _ => change(file, &pointer),
        });
        if disclosed(env) == intact_disclosures && outputs(env, compared) != shown {
            unnoticed.push(format!("{verb} {pointer} in {path}"));
        }
        env.write(path, intact);
    }
    assert!(unnoticed.is_empty(), "{unnoticed:#?}");
}

#[test]
fn in_a_history_of_recipe_1() {
    nothing_changes_unnoticed(&history(1), "tuned_2", 1, &[]);
}

#[test]
fn in_a_history_of_recipe_2() {
    nothing_changes_unnoticed(&history(2), "tuned_2", 2, &[]);
}

#[test]
fn in_a_benchmark_of_recipe_1() {
    nothing_changes_unnoticed(&benchmark(1), "tool", 3, &ONLY_SHOWN);
}

#[test]
fn in_a_benchmark_of_recipe_2() {
    nothing_changes_unnoticed(&benchmark(2), "tool", 4, &[]);
}

#[test]
fn a_labelled_comment_may_not_lose_its_commit() {
    let env = history(1);
    let path = "data/demo/3_labeled/pr_6.json";
    env.edit_json(path, |pr| {
        delete(pr, "/review_threads/0/comments/0/commit_sha")
    });
    env.run("relo verify")
        .exits(1)
        .says(path)
        .says(r#"+          "commit_sha": "#);
    env.ok("relo verify --update");
    assert_eq!(env.ok("relo results --json").json()["pooled"]["n_cases"], 2);
}

#[cfg(unix)]
#[test]
fn a_link_brings_in_no_files_that_verify_does_not_see() {
    let env = history(1);
    env.write("elsewhere/rev_00000000/verdicts.json", "{}");
    let link = "data/demo/7_judgments/generic/pr_7";
    std::os::unix::fs::symlink(env.path("elsewhere"), env.path(link)).unwrap();
    env.ok("relo run");
    env.run("relo verify")
        .exits(1)
        .says(&format!("extra file: {link}"));
    assert!(env.path(link).join("rev_00000000/verdicts.json").exists());
}
