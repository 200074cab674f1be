//! Where a tool runs, what it is given, and what is recorded.

use std::collections::BTreeSet;

use serde_json::json;

use super::{LIVE, THREE_FINDINGS};
use crate::env::Env;
use crate::tiny::{HELD_OUT, LATER, collected};

const PLAIN: &str = "argv: [lint], output: jsonl";

#[test]
fn a_tool_is_recorded_once_and_replays_without_it() {
    for recipe in [1, 2] {
        let env = Env::with_tool(PLAIN, THREE_FINDINGS);
        env.configure(&format!(
            "recipe: {recipe}\nmodels: {{reviewer: some-model}}"
        ));
        env.record(LIVE).exits(0).says("100.0%");
        assert_eq!(env.calls(), 2);
        assert_eq!(env.findings(), json!([["f5.txt", 1, "A line is flawed."]]));
        assert!(env.tool_envelopes()[0]["request"].get("model").is_none());

        let recorded = env.files("data");
        env.remove("bin");
        env.remove("repo");
        env.remove_derived("demo");
        env.ok("relo run");
        env.assert_files("data", &recorded);
        env.ok("relo verify --update");
        env.ok("relo verify");
    }
}

#[test]
fn it_runs_only_with_allow_exec() {
    let env = Env::with_tool("argv: [lint, --all, .], output: jsonl", THREE_FINDINGS);
    env.run("relo run --backend live -y")
        .exits(2)
        .says("tool lint would run in a stranger's checkout: lint --all .")
        .says("pass --allow-exec");
    env.ok("relo run --dry-run")
        .says("lint is a tool. Each of its calls is one run");
    assert_eq!(env.calls(), 0);

    env.record(LIVE).exits(0);
    env.ok("relo run --backend live");
    env.remove("bin");
    env.run(&format!("{LIVE} --force"))
        .exits(2)
        .says("the program `lint` is not found");
}

#[test]
fn its_repository_holds_the_base_and_the_head_and_nothing_else() {
    let script = r#"cp -R . "$here/seen-$file"; echo "$1 $2" >"$here/ends-$file""#;
    let env = Env::with_tool("argv: [lint, '{base}', '{head}'], output: jsonl", script);
    env.record(LIVE).exits(0);

    let repository = git2::Repository::open(env.path("seen-f6.txt")).unwrap();
    let head = repository.head().unwrap().peel_to_commit().unwrap();
    let base = head.parent(0).unwrap();
    assert_eq!(base.parent_count(), 0);
    assert_eq!(
        env.read("ends-f6.txt"),
        format!("{} {}\n", base.id(), head.id())
    );
    assert_eq!(
        repository.refname_to_id("refs/heads/main").unwrap(),
        base.id()
    );
    assert_eq!(head.message().unwrap(), "Add file 6\n\nAdds a file.\n");
    assert_eq!(
        head.tree_id().to_string(),
        env.json(&collected(6))["revisions"][0]["tree"]
    );
    assert!(base.tree().unwrap().get_name("f6.txt").is_none());
    assert!(repository.statuses(None).unwrap().is_empty());

    let objects = repository.odb().unwrap();
    let mut contents = Vec::new();
    let read = |id: &git2::Oid| {
        contents.push(String::from_utf8_lossy(objects.read(*id).unwrap().data()).into_owned());
        true
    };
    objects.foreach(read).unwrap();
    // Two commits, two trees, the README and six files.
    assert_eq!(contents.len(), 11);
    let files = env.files("seen-f6.txt").into_values();
    contents.extend(files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
    for hidden in [LATER, HELD_OUT, env.path("").to_str().unwrap()] {
        assert!(!contents.concat().contains(hidden), "{hidden}");
    }
}

#[test]
fn each_placeholder_is_filled_once_and_a_title_is_no_option() {
    let argv = "argv: [lint, '{title}', '--about={description}', '{diff}', '{rules}', '{rules_text}', '{line}:{x}']";
    let script =
        r#"{ printf '%s|' "$1" "$2" "$5" "$6"; cat "$4"; tail -1 "$3"; } >"$here/given-$file""#;
    let env = Env::with_tool(&format!("{argv}, output: jsonl"), script);
    env.edit(
        "reviewlore.yaml",
        "agent: lint}",
        "agent: lint, rules: tuned_all}",
    );
    env.edit_json(&collected(5), |pr| pr["title"] = json!("--fix {diff} $(x)"));
    env.record(LIVE).exits(0);

    let given = env.read("given-f5.txt");
    let parts: Vec<&str> = given.split('|').collect();
    assert_eq!(parts[..2], [" --fix {diff} $(x)", "--about=Adds a file."]);
    assert!(parts[2].contains("Mend lines"), "{given}");
    assert_eq!(parts[3], "{line}:{x}");
    assert_eq!(parts[4], format!("{}+flawed 5\n", parts[2].trim_start()));
}

#[test]
fn it_gets_only_the_variables_listed_and_a_home_of_its_own() {
    let script =
        r#"env >"$here/variables"; ls -A "$HOME" >"$here/in-home"; say $file 1 "Used $TOKEN.""#;
    let mut env = Env::with_tool(&format!("{PLAIN}, env: [TOKEN]"), script);
    env.set("TOKEN", "dummy-0123456789");
    env.set("OTHER", "unlisted");
    env.set("HTTPS_PROXY", "unlisted");
    env.set("HOME", env.path("").to_str().unwrap());
    env.record(LIVE).exits(0);
    let variables = env.read("variables");
    assert!(variables.contains("TOKEN=dummy-0123456789") && !variables.contains("unlisted"));
    assert_eq!(env.read("in-home"), "");
    assert_eq!(env.findings(), json!([["f5.txt", 1, "Used <credential>."]]));
}

#[test]
fn a_wrapper_is_put_before_it_and_enters_no_key() {
    let env = Env::with_tool(
        &format!("{PLAIN}, wrapper: [box, '--in={{dir}}']"),
        THREE_FINDINGS,
    );
    let wrapping = r#"[ "${1#--in=}/checkout" -ef . ] || exit 9; exec "$here/bin/$2""#;
    env.install("box", "", 0, wrapping);
    env.record(LIVE).exits(0);
    assert_eq!(env.calls(), 4);
    assert_eq!(env.findings(), json!([["f5.txt", 1, "A line is flawed."]]));
    env.edit("reviewlore.yaml", ", wrapper: [box, '--in={dir}']", "");
    env.ok("relo run");
}

#[test]
fn argv_inputs_and_version_are_in_its_key_under_every_recipe() {
    let settings =
        "argv: [lint, --config=ours.toml], inputs: [ours.toml], version: '1.0', output: jsonl";
    let script = r#"say $file 1 "$(cat "${1#--config=}") in ${1#--config=}""#;
    for recipe in [1, 2] {
        let env = Env::with_tool(settings, script);
        env.configure(&format!("recipe: {recipe}"));
        env.write("ours.toml", "strict");
        env.record(LIVE).exits(0);
        assert_eq!(
            env.findings(),
            json!([["f5.txt", 1, "strict in <input 0>"]])
        );
        for (file, old, new, said) in [
            ("reviewlore.yaml", "'1.0'", "'1.1'", "1.1"),
            ("reviewlore.yaml", "[lint,", "[lint, -v,", "`argv`"),
            ("ours.toml", "strict", "lax", "`inputs_sha256`"),
        ] {
            env.edit(file, old, new);
            env.run("relo run").exits(3).says(said);
            env.edit(file, new, old);
        }
        env.ok("relo run");
    }
}

#[test]
fn the_same_answers_and_files_result_wherever_it_ran() {
    let script = r#"uri=file://$(echo "$PWD" | sed 's/ /%20/g; s/é/%C3%A9/g')
        echo '{"runs": [{"results": [{"message": {"text": "See '"$PWD"'/README and '"$HOME"'."},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": "'"$uri/$file"'"}}}]}]}]}'"#;
    let [first, second] = [(); 2].map(|()| {
        let mut env = Env::with_tool("argv: [lint], output: sarif", script);
        env.write("tmp/keep", "");
        env.set("TMPDIR", env.path("tmp").to_str().unwrap());
        env.record(LIVE).exits(0);
        env
    });
    assert_eq!(
        first.findings(),
        json!([["f5.txt", null, "See README and <scratch>/home."]])
    );
    first.assert_files("data/demo", &second.files("data/demo"));
    let hashes = |env: &Env| -> BTreeSet<String> {
        let envelopes = env.envelopes().into_iter();
        envelopes
            .map(|(path, envelope)| format!("{path} {}", envelope["response_sha256"]))
            .collect()
    };
    assert_eq!(hashes(&first), hashes(&second));
}

#[test]
fn a_tool_that_did_not_do_its_work_is_never_a_silent_review() {
    let to_file = "argv: [lint, '{output}'], output: jsonl";
    let lenient = "argv: [lint], output: jsonl, ok_exit: [0, 1]";
    for (settings, script, said) in [
        (
            PLAIN,
            "say $file 1 Some.; exit 1",
            "`lint` exited with 1, which its `ok_exit` does not list",
        ),
        (PLAIN, "kill -9 $$", "`lint` ended with signal: 9"),
        (PLAIN, "sleep 30", "no answer within 2 s"),
        (
            lenient,
            "echo 'KeyError: x' >&2; exit 1",
            "`lint` exited with 1 and no output\n  KeyError: x",
        ),
        (
            "argv: [lint], output: sarif",
            "",
            "`lint` exited with 0 and no output",
        ),
        (
            to_file,
            "say $file 1 Printed.",
            "`lint` wrote no file at {output}",
        ),
        (
            to_file,
            r#"ln -s "$here/stdout" "$1""#,
            "`lint` wrote no file at {output}",
        ),
    ] {
        let env = Env::with_tool(settings, script);
        env.configure("backend: {timeout: 2, retries: 0}");
        env.record(LIVE).exits(4).says(said).says("mend the tool");
        assert!(env.tool_envelopes().is_empty(), "{script}");
        assert!(env.files("data/demo/6_reviews").is_empty(), "{script}");
    }
}

#[test]
fn an_exit_code_is_checked_again_at_replay() {
    let env = Env::with_tool(&format!("{PLAIN}, ok_exit: [0, 1]"), "exit 1");
    env.record(LIVE).exits(0);
    assert_eq!(env.findings(), json!([]));
    env.edit("reviewlore.yaml", "[0, 1]", "[0]");
    env.run("relo run")
        .exits(4)
        .says("exited with 1, which its `ok_exit` no longer lists");
}

#[test]
fn it_needs_no_price_under_a_cap_and_a_price_counts() {
    let env = Env::with_tool(PLAIN, THREE_FINDINGS);
    env.configure("prices: {relay: {per_call: 0}}");
    env.record(&format!("{LIVE} --max-cost 1")).exits(0);

    let env = Env::with_tool(PLAIN, THREE_FINDINGS);
    env.configure("prices: {relay: {per_call: 0}, lint: {per_call: 0.6}}");
    env.record(&format!("{LIVE} --max-cost 1"))
        .exits(4)
        .says("stopped by --max-cost 1");
    assert_eq!(env.calls(), 1);
}

#[test]
fn an_artifact_replays_it_and_can_run_it_again() {
    let script = r#"say $file 1 "A line is flawed. $1""#;
    let env = Env::with_tool(
        "argv: [lint, '{base}', 0.50], version: 0.10, output: jsonl",
        script,
    );
    env.record(LIVE).exits(0);
    env.ok("relo export artifact out -y");
    env.ok("relo -C out verify");
    let before = env.findings();

    // The reviews are written, and their judge is still to answer.
    env.run("relo -C out review --backend live --allow-exec -y --force")
        .exits(4)
        .says("2 of them new; 3 files changed");
    assert_eq!(env.calls(), 4);
    let review = env.json(&env.find("out/data/demo/6_reviews/lint/pr_5", "review.json"));
    assert_eq!(review["inline_comments"][0]["comment"], before[0][2]);
}

#[test]
fn a_case_without_a_checkout_is_reviewed_only_by_a_tool_that_takes_the_diff() {
    let env = Env::empty();
    let diff = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-old\n+new\n";
    env.write(
        "set.json",
        json!([{"case": "1", "comment": "Leak.", "diff": diff}]).to_string(),
    );
    env.ok("relo import golden set.json --project ours");
    env.write(
        "reviewlore.yaml",
        "agent: relay\nagents: {lint: {type: tool, argv: [lint, .], output: jsonl}}\n\
         projects: {ours: {platform: imported, conditions: [{name: lint, agent: lint}]}}\n",
    );
    env.install(
        "lint",
        "",
        0,
        r#"echo "{\"comment\": \"$(tail -1 "$1")$(ls -A)\"}""#,
    );
    env.run(LIVE)
        .exits(2)
        .says("no case has a checkout for the tool of lint to run in");

    env.edit("reviewlore.yaml", "[lint, .]", "[lint, '{diff}']");
    env.record(LIVE)
        .says("in 1 case without a checkout, the tool of lint has only the diff");
    let review = env.json(&env.find("data/ours/6_reviews", "review.json"));
    assert_eq!(review["general_comments"][0]["comment"], "+new");
}

#[test]
fn among_cases_with_a_checkout_one_without_is_a_failure() {
    let env = Env::with_tool(PLAIN, "say $file 1 Flawed.");
    let revision = &env.json(&collected(5))["revisions"][0];
    let case = |name| json!({"case": name, "comment": "Flawed.", "diff": revision["diff"]});
    env.write("set.json", json!([case("1"), case("2")]).to_string());
    env.ok("relo import golden set.json --project ours");
    env.edit_json("data/ours/1_imported/cases/pr_1.json", |case| {
        for field in ["head_sha", "merge_base_sha", "tree"] {
            case["change"][field] = revision[field].clone();
        }
    });
    env.write(
        "reviewlore.yaml",
        "agents: {lint: {type: tool, argv: [lint], output: jsonl}}\njudges: [{method: strict_rule}]\n\
         projects: {ours: {platform: imported, subject_repo: repo, conditions: [{name: lint, agent: lint}]}}\n",
    );
    env.run(LIVE)
        .exits(4)
        .says("review ours/lint/pr_2: the case has no checkout for the tool to run in");
    let review = env.json(&env.find("data/ours/6_reviews", "review.json"));
    assert_eq!(review["inline_comments"][0]["file_path"], "f5.txt");
}

#[test]
fn a_gate_says_what_it_cannot_see_of_a_tool() {
    let env = Env::with_tool("argv: [bin/lint], output: jsonl", THREE_FINDINGS);
    env.record(LIVE).exits(0);
    env.commit_all();
    env.ok("relo diff main . --max-drop 100")
        .says("tool lint states no `version`")
        .says("agent lint names bin/lint, which is not among its `inputs`");
}

#[test]
fn a_tool_that_never_varies_is_named() {
    for (script, warning) in [
        (
            "echo 'No API key' >&2",
            "has no finding in scope on any of its 2 cases",
        ),
        (
            r#"echo '{"message": "Bad credentials"}'"#,
            "says the same on all of its 2 cases",
        ),
    ] {
        Env::with_tool(PLAIN, script)
            .record(LIVE)
            .exits(0)
            .says(warning);
    }
    let varying = Env::with_tool(PLAIN, "say $file 1 Flawed.")
        .record(LIVE)
        .exits(0);
    assert!(!varying.stderr.contains("did its work"), "{varying}");
}

#[test]
fn a_path_that_was_taken_for_a_credential_fails_the_case() {
    let settings = format!("{PLAIN}, env: [SOURCES]");
    let mut env = Env::with_tool(&settings, "say $SOURCES/$file 1 Flawed.");
    env.set("SOURCES", "src/production");
    env.record(LIVE).exits(4).says("was taken for a credential");

    env.edit("reviewlore.yaml", "[SOURCES]", "[SOURCES=src]");
    env.run("relo run")
        .exits(2)
        .says("`env` lists only the names of variables");
}
