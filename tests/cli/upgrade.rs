//! `relo upgrade`

use serde_json::json;

use crate::adopted::foreign;
use crate::answers_only::with_inputs;
use crate::artifact::moved;
use crate::env::Env;
use crate::frozen::{first_sample, frozen};
use crate::gates::REVIEWER;

const CONFIG: &str = "reviewlore.yaml";
const NOTE: &str = "reviewlore.yaml.upgrading";

/// Recipe 2 words these two templates differently. With wording of its own for both, a workspace keeps its requests.
fn with_own_templates(env: Env) -> Env {
    for (file, text) in [
        (
            "filter_actionability_user.md",
            include_str!("../../src/prompt/recipe_1/filter_actionability_user.md"),
        ),
        (
            "reviewer_user.md",
            include_str!("../../src/prompt/recipe_1/reviewer_user.md"),
        ),
    ] {
        env.write(&format!("prompts/{file}"), format!("Take care.\n\n{text}"));
    }
    env
}

/// A workspace of recipe 1 that can be upgraded without a call.
fn recorded() -> Env {
    Env::built_once(|| {
        let env = with_own_templates(Env::tiny());
        env.record("relo run --backend live").exits(0);
        env
    })
}

/// Recipe 1 loses the last line of this reviewer's prompt in the two tuned conditions.
fn with_an_appended_line() -> Env {
    let env = with_own_templates(Env::tiny());
    env.write(
        "prompts/reviewer_system.md",
        format!("{REVIEWER}Be brief.\n"),
    );
    env.record("relo run --backend live").exits(0);
    env.ok("relo verify --update");
    env
}

#[test]
fn the_first_release_s_workspaces_say_what_they_would_ask_and_keep_their_answers() {
    for env in [first_sample(), frozen()] {
        let before = env.files(".");
        let report = env.ok("relo upgrade --dry-run --json").json();
        assert_eq!(report["plan"]["stages"][0]["stage"], "filter");
        env.run("relo upgrade").exits(2).says("needs your leave");
        env.assert_files(".", &before);

        env.run("relo upgrade -y").exits(4);
        env.edit(CONFIG, "recipe: 2", "recipe: 1");
        env.ok("relo verify");
    }
}

#[test]
fn an_unedited_template_is_replaced_and_only_the_calls_that_differ_are_asked_again() {
    let env = Env::recorded();
    let path = "prompts/reviewer_user.md";
    env.write(
        path,
        include_str!("../../src/prompt/recipe_1/reviewer_user.md"),
    );
    let mut roles = Vec::new();
    env.record_with("relo upgrade --backend live", |call| {
        roles.push(call.role.clone());
        None
    })
    .exits(0);
    assert_eq!(
        env.read(path),
        include_str!("../../prompts/reviewer_user.md")
    );
    roles.dedup();
    assert_eq!(roles, ["filter", "review"]);
    env.ok("relo verify");
}

#[test]
fn a_workspace_whose_requests_stay_the_same_is_upgraded_without_a_call() {
    let env = recorded();
    env.ok("relo verify --update");
    let envelopes = env.files("data/envelopes");
    let prompts = env.files("prompts");
    let report = env.ok("relo upgrade --json").json();
    assert_eq!(report["state"], "done");
    assert_eq!(report["plan"]["calls"], json!([]));
    assert_eq!(report["prompts_left"].as_array().unwrap().len(), 2);
    env.assert_files("data/envelopes", &envelopes);
    env.assert_files("prompts", &prompts);
    assert_eq!(
        env.ok("relo verify --json").json()["digest"],
        report["digest"]
    );

    // On the newest recipe it does not even accept an edit to the results.
    env.edit("EXPECTED-OUTPUT.md", "generic", "other");
    let upgraded = env.files(".");
    env.ok("relo upgrade")
        .says("on recipe 2, which is the newest. Nothing was changed.");
    env.assert_files(".", &upgraded);
}

#[test]
fn it_first_says_what_it_would_ask_and_asks_only_that() {
    let env = with_an_appended_line();
    let before = env.files(".");
    insta::assert_snapshot!(env.ok("relo upgrade --dry-run --all"), @r"
    ## From recipe 1 to recipe 2

    - prompts/filter_actionability_user.md is left, as it has your own wording.
    - prompts/reviewer_system.md is left, as it has your own wording.
    - prompts/reviewer_user.md is left, as it has your own wording.

    These calls have no answer under the new recipe. Every recorded answer stays in the store.

    ## Plan

    | Project | Stage            | Agent | Calls |   Later | Estimate |
    | ------- | ---------------- | ----- | ----: | ------: | -------: |
    | demo    | review/tuned_2   | relay |     2 |         |  unknown |
    | demo    | review/tuned_all | relay |     2 |         |  unknown |
    | demo    | judge/tuned_2    | relay |     0 | about 2 |  unknown |
    | demo    | judge/tuned_all  | relay |     0 | about 2 |  unknown |

    - review demo/tuned_2/pr_5/rev_ca91cb8a
    - review demo/tuned_2/pr_6/rev_66a2d4b3
    - review demo/tuned_all/pr_5/rev_ca91cb8a
    - review demo/tuned_all/pr_6/rev_66a2d4b3

    A live run would make 4 calls, and later about 4 more that depend on answers not yet known, at a cost that is not known.
    [exit 0]
    ");
    env.run("relo upgrade")
        .exits(2)
        .says("needs your leave")
        .says("--backend live");
    env.assert_files(".", &before);

    env.run("relo upgrade -y")
        .exits(4)
        .says("Finish with `relo upgrade --backend live`");
    let mut asked = Vec::new();
    env.record_with("relo upgrade --backend live", |call| {
        asked.push((call.role.clone(), call.system.ends_with("Be brief.")));
        None
    })
    .exits(0)
    .says("Upgraded to recipe 2.");
    assert_eq!(asked, vec![("review".to_owned(), true); 4]);
    let after = env.files(".");
    for (path, bytes) in before
        .iter()
        .filter(|(path, _)| path.contains("/envelopes/"))
    {
        assert_eq!(after.get(path), Some(bytes), "{path}");
    }
    assert!(!env.path(NOTE).exists());
    env.ok("relo verify");
}

#[test]
fn the_config_keeps_its_comments_and_encoding() {
    let env = recorded();
    let saved = |text: &str| -> Vec<u8> {
        let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let config = env.read(CONFIG);
    env.write(CONFIG, saved(&format!("# Our study, é.\n\n{config}")));
    env.ok("relo upgrade");
    assert_eq!(
        env.files(CONFIG)[CONFIG],
        saved(&format!("# Our study, é.\n\nrecipe: 2\n{config}"))
    );
    env.ok("relo verify");
}

#[test]
fn it_does_not_quietly_accept_results_that_fail_or_edit_an_expectation() {
    let env = recorded();
    let verdicts = env.case_file("7_judgments", "generic", 6, ".json");
    env.edit(&verdicts, "\"r\"", "\"edited\"");
    env.configure("expect: {demo: {generic: 2/2}}");
    let before = env.files(".");
    env.run("relo upgrade")
        .exits(2)
        .says("do not verify under the present recipe");
    env.run("relo upgrade --force -y").exits(2).says("--force");
    env.assert_files(".", &before);
    env.run("relo upgrade -y")
        .exits(1)
        .says("Upgraded to recipe 2.")
        .says("expectation not met: demo/generic");
    assert!(env.read(CONFIG).ends_with("{generic: 2/2}}\n"));
}

#[test]
fn adopted_files_stay_as_they_are() {
    let env = foreign();
    let data = env.files("data");
    env.ok("relo upgrade")
        .says("What is adopted stays as it is")
        .says("demo review/generic");
    env.assert_files("data", &data);
    env.ok("relo verify");
}

#[test]
fn a_study_of_answers_only_is_upgraded_once_it_has_its_inputs() {
    let env = recorded();
    let study = with_inputs(&env);
    let bare = moved(&env, "out");
    let before = bare.files(".");
    bare.run("relo upgrade")
        .exits(2)
        .says("`relo collect demo`");
    bare.assert_files(".", &before);

    let answers = study.read("data/answers.jsonl");
    study
        .ok("relo upgrade")
        .says("No call has to be asked again.");
    assert_eq!(study.read("data/answers.jsonl"), answers);
    study.ok("relo verify");
}

#[test]
fn a_workspace_that_was_never_run_only_gets_the_new_number() {
    let collected = Env::tiny();
    let empty = Env::empty();
    empty.write(CONFIG, collected.read(CONFIG));
    for env in [collected, empty] {
        let mut expected = env.files(".");
        let config = format!("recipe: 2\n{}", env.read(CONFIG));
        expected.insert(format!("./{CONFIG}"), config.into());
        env.ok("relo upgrade").says("Upgraded to recipe 2.\n");
        env.assert_files(".", &expected);
    }
}

#[cfg(unix)]
mod killed {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use super::*;

    /// The system ends the program at its first write past a size, which is in blocks of 512 or 1,024 bytes.
    #[test]
    fn in_the_middle_of_a_write_it_ends_as_if_it_had_not_been() {
        let start = || {
            let env = recorded();
            env.configure(&"# A comment that makes the config longer than a block.\n".repeat(20));
            // With these to write again, there are files of several sizes to be killed in.
            env.remove_derived("demo");
            env
        };
        let mut n_killed_after_the_config = 0;
        for blocks in [0, 1, 3, 5] {
            let env = start();
            let whole = moved(&env, ".");
            whole.ok("relo upgrade -y");
            let status = Command::new("/bin/sh")
                .arg("-c")
                .arg(format!(
                    "ulimit -c 0; ulimit -f {blocks}; exec \"$0\" upgrade -y"
                ))
                .arg(env!("CARGO_BIN_EXE_relo"))
                .env_clear()
                .current_dir(env.path(""))
                .output()
                .unwrap()
                .status;
            assert!(status.signal().is_some(), "{blocks}: {status}");
            if env.read(CONFIG).contains("recipe: 2") {
                n_killed_after_the_config += 1;
            }
            env.ok("relo upgrade").says("Going on to recipe 2");
            env.assert_files(".", &whole.files("."));
        }
        assert_eq!(n_killed_after_the_config, 2);
    }

    #[test]
    fn between_two_calls_it_loses_no_answer_and_asks_none_twice() {
        let env = Env::with_command(
            r#"[ "$(wc -l <"$here/calls")" -eq "$(cat "$here/fatal-call")" ] && kill -KILL $PPID"#,
        );
        env.write("fatal-call", "0");
        env.ok("relo run --backend live -y");
        let n_calls = env.calls();
        let old_answers = env.envelopes();
        env.run("relo upgrade --backend live")
            .exits(2)
            .says("needs your leave");
        assert!(!env.read(CONFIG).contains("recipe"));

        let upgrade = "relo upgrade --backend live -y -j 1";
        env.write("fatal-call", (n_calls + n_calls / 2).to_string());
        let status = env.command(upgrade).output().unwrap().status;
        assert_eq!(status.signal(), Some(9));
        assert!(env.path(NOTE).exists());

        env.ok(upgrade).says("Upgraded to recipe 2.");
        // Only the call that was under way is made again.
        assert_eq!(env.calls(), 2 * n_calls + 1);
        let answers = env.envelopes();
        assert!(
            old_answers
                .iter()
                .all(|(path, old)| answers.get(path) == Some(old))
        );
        env.ok("relo verify");
    }
}
