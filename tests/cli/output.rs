//! What every command's output has in common.

use serde_json::json;

use crate::env::Env;
use crate::tiny::collected;

#[test]
fn a_reader_that_stops_reading_is_no_error() {
    let env = Env::recorded();
    for line in [
        "relo --help",
        "relo run",
        "relo verify",
        "relo results",
        "relo status --json",
        "relo diff generic tuned_2",
        "relo case-studies lost-comments",
        "relo validate setup",
        "relo validate rate",
        "relo report",
        "relo envelopes list",
        "relo completions bash",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = env
            .command(line)
            .stdout(writer.try_clone().unwrap())
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(0), "{line}");
        assert_eq!(&*output.stderr, env.ok(line).stderr.as_bytes(), "{line}");
        let both = env
            .command(line)
            .stdout(writer.try_clone().unwrap())
            .stderr(writer)
            .status()
            .unwrap();
        assert_eq!(both.code(), Some(0), "{line}");
    }
}

#[test]
fn no_escape_in_a_comment_reaches_the_terminal() {
    let env = Env::tiny();
    let body = "Please mend line 6. \u{1b}[2J \u{9b}2J \u{9d}0;title\u{7} \u{7f}";
    env.edit_json(&collected(6), |pr| {
        pr["review_threads"][0]["comments"][0]["body"] = json!(body)
    });
    env.record("relo run --backend live").exits(0);
    let (path, _) = env
        .envelopes()
        .into_iter()
        .find(|(_, envelope)| envelope["request"].to_string().contains("title\\u0007"))
        .unwrap();
    let show = format!(
        "relo envelopes show {}",
        &path.rsplit('/').next().unwrap()[..12]
    );
    let lost = "relo case-studies lost-comments --cond-a tuned_2 --cond-b generic";
    let check = |line: &str, code| {
        let said = env.run(line).exits(code).says("2J").to_string();
        assert!(
            !said.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')),
            "{line}: {said:?}"
        );
    };
    for line in [&show, lost, "relo diff generic tuned_2"] {
        check(line, 0);
        check(&format!("{line} --json"), 0);
    }
    assert_eq!(
        env.ok(&format!("{lost} --json")).json()["projects"]["demo"]["lost_cases"][0]["human_text"],
        body
    );
    env.edit(&collected(6), "line 6", "line six");
    check("relo verify", 3);
}
