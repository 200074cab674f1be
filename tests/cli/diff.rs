//! `relo diff`, its gates, and the gates in `expect:`.

use serde_json::json;

use crate::env::Env;
use crate::tiny::collected;

const LIVE: &str = "relo run --backend live";

#[test]
fn two_conditions_are_compared_comment_by_comment() {
    let env = Env::recorded();
    insta::assert_snapshot!(env.ok("relo diff generic tuned_2 --fail-if-worse"), @"
    ## Summary: 1 comparison, 1 gate passed

    - On demo, tuned_2 against generic: cannot tell. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval -39.8 to +100.0; p 1; 2 comments in 2 PRs). This sample is too small to detect any difference reliably. To settle 50.0 points would take about 18 comments. It made 1.0 comments a case against 1.0.
      - Gate `--fail-if-worse` passed. It goes by recall, which changes by +50.0 points. This sample is too small to detect any drop reliably.

    ## `tuned_2` against `generic` on demo

    On 2 shared cases: 1 gained, 0 lost.

    ### What changed in the reviewer

    The system prompt (demo):

    ```diff
    -(none)
    +These rules were learned from earlier reviews in this project. They add to your review and do not limit it: first review as you otherwise would, then check the change against each rule that applies. …
    +
    +- **Code Defect**
    +  - Mend lines, as in C1 C2.
    ```

    ### Gained

    - demo `pr_6/rev_66a2d4b3/idx_0` at `f6.txt:1`
      - said: `Line 6 is flawed, please mend it. HELD-OUT-MARKER`
      - caught by: `A line is flawed.`
    [exit 0]
    ");
    env.ok("relo diff tuned_2 generic --max-drop 50")
        .says("Gate `--max-drop 50` passed. It goes by recall, which changes by -50.0 points.\n");
    env.run("relo diff tuned_2 generic --max-drop 49.9")
        .exits(1)
        .says("### Lost")
        .says("the gate --max-drop 49.9 is not met");
    env.ok("relo diff tuned_2 generic --max-drop 50 --fail-if-worse");
    env.run("relo diff generic tuned_al")
        .exits(2)
        .says("did you mean `tuned_all`?");
}

/// Records and commits a run, and then records another with a prompt under which the reviewer finds nothing.
fn with_a_worse_prompt(env: Env) -> Env {
    env.record(LIVE).exits(0);
    env.commit_all();
    env.write("prompts/reviewer_system.md", "Say nothing.");
    env.run("relo diff main . --fail-if-worse")
        .exits(3)
        .says("no recorded answer");
    let silent = json!({"inline_comments": [], "general_comments": []}).to_string();
    env.record_with(LIVE, |asked| {
        if asked.role == "review" {
            Some(silent.clone())
        } else {
            None
        }
    })
    .exits(0);
    env
}

#[test]
fn a_revision_is_compared_with_the_workspace_and_a_real_loss_fails_the_gate() {
    let env = Env::tiny();
    env.write("AGENTS.md", "Mend it.");
    env.edit(
        "reviewlore.yaml",
        "[generic, tuned_2, tuned_all]",
        "[generic, {name: ours, rules: AGENTS.md}]",
    );
    env.edit("reviewlore.yaml", "0.7", "0");
    let env = with_a_worse_prompt(env);

    let found = env
        .run("relo diff main . --fail-if-worse --json")
        .exits(1)
        .json();
    let generic = &found["comparisons"][0];
    let ours = &found["comparisons"][1];
    assert_eq!(generic["conclusion"], json!("cannot_tell"));
    assert_eq!(generic["gates"][0]["passed"], json!(true));
    assert_eq!(ours["conclusion"], json!("worse"));
    assert_eq!(ours["p_value"], json!(0.03125));
    assert_eq!(ours["gates"][0]["passed"], json!(false));
    assert_eq!(ours["lost"].as_array().unwrap().len(), 6);
    env.ok("relo diff main . --condition generic --fail-if-worse")
        .says("+Say nothing.");
    env.ok("relo diff . HEAD:ours")
        .says("HEAD:ours against .:ours: better");
    env.ok("relo diff main:generic main:ours")
        .says("5 gained, 0 lost");
}

#[test]
fn another_judge_or_other_references_are_refused_unless_allowed() {
    let old = Env::recorded();
    let env = Env::recorded();
    for (path, bytes) in old.files("data") {
        env.write(&format!("old/{path}"), bytes);
    }
    env.ok("relo diff old/data . --max-drop 0")
        .says("0 gained, 0 lost");

    env.configure("models: {judge: other}");
    env.record(LIVE).exits(0);
    insta::assert_snapshot!(env.run("relo diff old/data generic"), @"
    [stderr]
    error: old/data:generic and generic had different judges: the model is not set and `other`
    hint: that can move recall by itself: judge both alike, or pass --allow-different
    [exit 2]
    ");
    env.ok("relo diff old/data generic --allow-different")
        .says("model: not set to `other`");

    env.edit("reviewlore.yaml", "models: {judge: other}", "");
    env.edit(&collected(6), "please mend it", "please do mend it");
    env.record(LIVE).exits(0);
    env.run("relo diff old/data generic")
        .exits(2)
        .says("have different reference comments, as in demo/pr_6/");
    assert_eq!(
        env.ok("relo diff old/data generic --allow-different --json")
            .json()["comparisons"][0]["n_comments"],
        1
    );
}

#[test]
fn a_failed_case_is_no_loss_and_lets_no_gate_pass() {
    let env = Env::tiny();
    env.record_with(LIVE, |asked| {
        (asked.is("review", 5) && asked.system.contains("Mend")).then(|| "No.".to_owned())
    })
    .exits(4);
    let diff = env.run("relo diff generic tuned_all --max-drop 0").exits(4);
    diff.says("1 gained, 0 lost")
        .says("Left out, without a valid review or verdict: demo/pr_5/");
}

#[test]
fn expectations_name_comments_and_bound_the_volume() {
    let env = Env::recorded();
    let gained =
        env.ok("relo diff generic tuned_2 --json").json()["comparisons"][0]["gained"][0]["id"]
            .clone();
    env.configure(&format!(
        "expect:\n  demo:\n    tuned_2: {{recall: 2/2, catches: [{gained}], max_comments_per_case: 1}}"
    ));
    env.ok("relo verify");
    env.configure(&format!(
        "    generic: {{catches: [{gained}, pr_9], max_comments_per_case: 0.5}}"
    ));
    insta::assert_snapshot!(env.run("relo verify").exits(1).stderr, @"
    error: expectation not met: demo/generic: there must be at most 0.5 comments a case, but there are 1.00
    error: expectation not met: demo/generic: pr_6/rev_66a2d4b3/idx_0 must be caught, but it is missed
    error: expectation not met: demo/generic: pr_9 must be caught, but there is no such reference comment; a name looks like pr_12/rev_840d9ffe/idx_0
    ");
    env.edit("reviewlore.yaml", "{catches", "{cathes");
    env.run("relo verify")
        .exits(2)
        .says("did you mean `catches`?");
}

#[test]
fn a_gate_does_not_pass_on_what_was_never_run_or_is_gone() {
    let env = Env::recorded();
    env.write("prompts/reviewer_system.md", "Say nothing.");
    env.commit_all();
    env.run("relo diff main main --max-drop 0")
        .exits(3)
        .says("no recorded answer");
    env.remove("prompts");
    env.edit("reviewlore.yaml", ", tuned_all", "");
    env.ok("relo run");
    env.ok("relo diff main .")
        .says("warning: . no longer has demo/tuned_all");
    env.run("relo diff main . --max-drop 0")
        .exits(2)
        .says("a gate cannot vouch for that");
    env.ok("relo diff main . --max-drop 0 --condition generic");
}
