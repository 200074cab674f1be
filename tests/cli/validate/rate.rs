//! Rating by key.

use serde_json::json;

use super::{HOME, drawn, file, make_foreign, rate};
use crate::env::Env;

fn label(env: &Env, sample: u64) -> String {
    let entry = &env.json(&file(sample, "verdicts.json"))["verdicts"][0];
    format!("{} {}", entry["verdict"], entry["matched_ai_comment_index"])
}

#[test]
fn one_key_is_one_verdict() {
    insta::assert_snapshot!(rate(&drawn(), "d70"), @"
    Rated: 1 of 6 verdicts.

    5 samples to finish. `relo validate rate` goes on with sample_002.
    [stderr]
    Does an AI comment raise the same concern as the reference comment?

    ==== 1 of 6, sample_001: Add file 5

    [0] general
      | A line is flawed.

    ---- Reference comment, f5.txt:1

       1 +flawed 5

      | Line 5 is flawed, please mend it. HELD-OUT-MARKER

    number: that AI comment matches | n: no match | s: skip | b: back | d: diff | c: checkout | q: quit
    diff --git a/f5.txt b/f5.txt
    new file mode 100644
    index 0000000..c1eaa93
    --- /dev/null
    +++ b/f5.txt
    @@ -0,0 +1 @@
       1 +flawed 5

    number: that AI comment matches | n: no match | s: skip | b: back | d: diff | c: checkout | q: quit
    There is no AI comment 7.
    Saved: caught by [0].

    ==== 2 of 6, sample_002: Add file 6

    [0] general
      | A line is flawed.

    ---- Reference comment, f6.txt:1

       1 +flawed 6

      | Line 6 is flawed, please mend it. HELD-OUT-MARKER

    number: that AI comment matches | n: no match | s: skip | b: back | d: diff | c: checkout | q: quit
    [exit 0]
    ");
}

#[test]
fn it_skips_goes_back_and_resumes() {
    let env = drawn();
    env.edit_json(&file(3, "verdicts.json"), |labels| {
        labels["verdicts"][0]["reasoning"] = json!("mine")
    });
    rate(&env, "0 s 0 b N\r\nq 0")
        .says("Your verdict so far: caught by [0].")
        .says("Rated: 2 of 6");
    assert_eq!(
        [1, 2, 3, 4].map(|sample| label(&env, sample)),
        ["\"match\" 0", "null null", "\"no_match\" null", "null null"]
    );
    assert_eq!(
        env.json(&file(3, "verdicts.json"))["verdicts"][0]["reasoning"],
        "mine"
    );
    let resumed = rate(&env, "nbnnnnb0")
        .says("2 of 6, sample_002")
        .says("Rated: 6 of 6");
    assert!(!resumed.stderr.contains("sample_001"), "{resumed}");
    assert!(!resumed.stderr.contains("sample_003"), "{resumed}");
    assert_eq!(label(&env, 6), "\"match\" 0");
}

#[test]
fn a_long_review_takes_two_digits_and_passes_no_escape_on() {
    let env = Env::tiny();
    let comments = vec![json!({"comment": "A line is flawed.\u{1b}[2J\u{9b}0m\n[3] general"}); 12];
    let review = json!({"inline_comments": [], "general_comments": comments}).to_string();
    env.record_with("relo run --backend live", |asked| {
        (asked.role == "review").then(|| review.clone())
    })
    .exits(0);
    env.ok("relo validate setup");
    let rated = rate(&env, "11 1\n 2 15 10")
        .says("There is no AI comment 15.")
        .says("  | [3] general");
    assert!(!rated.stderr.contains(['\u{1b}', '\u{9b}']));
    assert_eq!(
        [1, 2, 3, 4].map(|sample| label(&env, sample)),
        [11, 1, 2, 10].map(|index| format!("\"match\" {index}"))
    );
}

#[test]
fn nothing_that_a_rater_sees_tells_the_condition_or_the_verdict() {
    let env = Env::tiny();
    let judge = |answer: String| {
        answer
            .replace("\"s\"", "\"SECRET\"")
            .replace("\"r\"", "\"SECRET\"")
    };
    env.record_with("relo run --backend live", |asked| {
        (asked.role == "judge").then(|| judge(asked.usual_answer()))
    });
    env.ok("relo validate setup");
    assert!(env.read(super::MANIFEST).contains("SECRET"));
    let files = env
        .files(&format!("{HOME}/samples"))
        .into_iter()
        .filter(|(path, _)| !path.ends_with("sample_info.json"));
    let mut seen: Vec<String> = files
        .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
        .collect();
    assert_eq!(seen.len(), 6 * 6);
    seen.push(
        rate(&env, &"dcn".repeat(6))
            .says("Rated: 6 of 6")
            .to_string(),
    );
    seen.push(env.ok("relo validate status --json").to_string());
    for text in &seen {
        for secret in ["SECRET", "generic", "tuned_", "envelope"] {
            assert!(!text.contains(secret), "{secret} in {text}");
        }
    }
}

#[test]
fn the_checkout_is_the_reviewed_tree_wherever_the_manifest_points() {
    let env = drawn();
    make_foreign(&env);
    rate(&env, "cn").says(&format!("The checkout is in {}", file(1, "worktree")));
    let number = &env.json(&file(1, "context.json"))["pr_number"];
    assert_eq!(
        env.read(&file(1, &format!("worktree/f{number}.txt"))),
        format!("flawed {number}\n")
    );
    assert!(!env.path("elsewhere").exists());
    env.remove("repo");
    rate(&env, "cn")
        .says("There is no checkout: ")
        .says("Rated: 2 of 6");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_not_written_through() {
    let env = drawn();
    std::fs::rename(env.path(&file(1, "")), env.path("elsewhere")).unwrap();
    std::os::unix::fs::symlink(
        env.path("elsewhere"),
        env.path(file(1, "").trim_end_matches('/')),
    )
    .unwrap();
    env.run("relo validate rate")
        .exits(2)
        .says("sample_001: it is a link");
}
