//! AACR-Bench's files and its way of matching: a small set of our own writing, and the real one.

use serde_json::{Value, json};

use super::repository::history;
use crate::env::Env;

const CASE: &str = "data/ours/1_imported/cases/example__app-1.json";

fn comment(note: &str, path: &str, side: &str, [from, to]: [u64; 2]) -> Value {
    json!({"is_ai_comment": false, "note": note, "path": path, "side": side, "source_model": "",
        "from_line": from, "to_line": to, "category": "Code Defect", "context": "Diff Level"})
}

fn file(source: &str, target: &str, comments: &[Value]) -> String {
    let pr = json!({"project_main_language": "Rust", "source_commit": source, "target_commit": target,
        "githubPrUrl": "https://github.com/example/app/pull/1", "comments": comments, "category": "Bug Fix"});
    json!([pr]).to_string()
}

fn without_clone(comments: &[Value]) -> String {
    file(&"1".repeat(40), &"2".repeat(40), comments)
}

#[test]
fn a_file_is_read_as_it_is_with_its_change_from_source_to_target() {
    let env = Env::empty();
    let history = history(&env, "app");
    let mut by_model = comment("Default: on.", "flag.rs", "left", [9, 4]);
    by_model["is_ai_comment"] = json!(true);
    by_model["source_model"] = json!("some-model");
    let comments = [
        comment("Default: on.", "flag.rs", "right", [1, 2]),
        by_model,
    ];
    env.write(
        "positive_samples.json",
        file(&history.dates, &history.help, &comments),
    );
    insta::assert_snapshot!(env.ok("relo import golden positive_samples.json --project ours --subject-repo app"), @r"
    Imported into ours: 1 case (1 read from commits), 2 golden comments, 0 tools, 0 judges.
    Next: relo import reviews PATH --project ours
    [stderr]
    warning: turned round 1 range of lines with the last line first, from positive_samples.json: entry 1, comments 2 on
    [exit 0]
    ");

    assert!(
        env.read("reviewlore.yaml")
            .contains("- {name: judge, method: same_place}")
    );
    let case = env.json(CASE);
    assert_eq!(case["change"]["merge_base_sha"], history.cache);
    assert_eq!(case["change"]["head_sha"], history.help);
    assert_eq!(
        case["labels"],
        json!({"language": ["Rust"], "pr_category": ["Bug Fix"], "repository": ["example/app"]})
    );
    let turned = &case["references"][1];
    assert_eq!(turned["line_number"], 4);
    assert_eq!(turned["span"], json!({"last_line": 9, "side": "left"}));
    assert_eq!(
        turned["labels"],
        json!({"context": "Diff Level", "written_by": "some-model"})
    );
}

#[test]
fn rejected_comments_never_become_golden_without_a_word() {
    let env = Env::empty();
    let rejected = without_clone(&[comment("Wrong: no.", "a.rs", "right", [1, 1])]);
    env.write("set/negative_samples.json", &rejected);
    env.write(
        "set/positive_samples.json",
        without_clone(&[comment("Leak: a.", "a.rs", "right", [1, 1])]),
    );
    env.write("renamed.json", &rejected);
    env.run("relo import golden set/negative_samples.json --project ours")
        .exits(2)
        .says("it holds the comments that AACR-Bench's experts rejected");
    env.ok("relo import golden renamed.json --project ours --dry-run")
        .says("took the comments in renamed.json as accepted");
    env.ok("relo import golden set --project ours")
        .says("left out set/negative_samples.json")
        .says("1 golden comment");
    assert!(!env.read(CASE).contains("Wrong"));
    env.ok("relo import reviews set/negative_samples.json --project ours --condition rejected");
}

#[test]
fn a_match_needs_the_same_place_and_issue_and_is_one_to_one() {
    let env = Env::empty();
    let golden = [
        comment("Leak: a.", "a.rs", "right", [10, 12]),
        comment("Leak: a.", "a.rs", "right", [20, 20]),
    ];
    env.write("positive_samples.json", without_clone(&golden));
    env.ok("relo import golden positive_samples.json --project ours");
    env.configure("agent: relay");
    let tools = [
        ("after", "Leak: b.,a.rs,right,13,15", "1/0/1"),
        ("before", "Leak: b.,a.rs,right,5,9", "1/0/1"),
        ("far_after", "Leak: b.,a.rs,right,14,18", "0/1/2"),
        ("far_before", "Leak: b.,a.rs,right,8,", "0/1/2"),
        ("other_file", "Leak: b.,b.rs,right,10,12", "0/1/2"),
        ("other_side", "Leak: b.,a.rs,LEFT,10,12", "0/1/2"),
        ("other_issue", "Race: b.,a.rs,right,10,12", "0/1/2"),
        ("one_for_both", "Leak: b.,a.rs,right,1,30", "1/0/1"),
        (
            "two_for_one",
            "Leak: b.,a.rs,right,10,10\n1,Leak: c.,a.rs,right,11,11",
            "1/1/1",
        ),
        (
            "one_for_each",
            "Leak: b.,a.rs,,20,\n1,Leak: b.,a.rs,,10,",
            "2/0/0",
        ),
        ("nowhere", "Leak: b.,,,,", "1/0/1"),
    ];
    for (name, rows, _) in tools {
        let csv = format!("pr,comment,path,side,from_line,to_line\n1,{rows}\n");
        env.import(&format!("{name}.csv"), &csv).exits(0);
    }
    env.judge_all().exits(0);
    let board = env.board("judge", "");
    for (name, _, counts) in tools {
        assert!(
            board.contains(&format!("{name} {counts}")),
            "{name}: {board:?}"
        );
    }
    env.ok("relo results --by context,written_by")
        .says("Recall by context")
        .says("a person");

    env.ok("relo verify --update");
    env.edit(CASE, "\"last_line\": 12", "\"last_line\": 13");
    env.run("relo results")
        .exits(2)
        .says("stale: it judged against other reference comments");
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn every_accepted_comment_comes_in_and_matches_itself() {
    let files = ["positive_samples.json", "negative_samples.json"];
    let env = Env::copy_of(&crate::conformance::data("aacr-bench"), &files);
    env.ok("relo import golden . --project ours")
        .says("196 cases (0 read from commits), 1505 golden comments")
        .says("turned round 1 range")
        .says("did not read 1 column: `change_line_count`");
    env.ok("relo import reviews positive_samples.json --project ours --condition itself");
    env.configure("agent: relay");
    // This judge says yes to equal texts and to no others, so the repeated texts are told apart by their places alone.
    let by_equal_text = |asked: &crate::script::Asked| {
        let texts = |tag: &str| -> Vec<String> {
            let opening = format!("<{tag} index=");
            let closing = format!("</{tag}>");
            let elements = asked.user.split(&opening).skip(1);
            elements
                .map(|element| {
                    element[element.find('>').unwrap()..element.find(&closing).unwrap()].to_owned()
                })
                .collect()
        };
        let candidates = texts("candidate");
        let mut verdicts = Vec::new();
        for (index, golden) in texts("golden_comment").iter().enumerate() {
            let equal = candidates.iter().position(|candidate| candidate == golden);
            verdicts.push(
                json!({"human_comment_index": index, "human_summary": "s", "reasoning": "r",
                "verdict": "match", "matched_ai_comment_index": equal}),
            );
        }
        Some(json!({"verdicts": verdicts}).to_string())
    };
    env.record_with("relo run --backend live", by_equal_text)
        .exits(0);
    assert_eq!(env.board("judge", ""), ["itself 1505/0/0"]);

    let results = env.ok("relo results --json --by written_by,context").json();
    let breakdowns = &results["projects"]["ours"]["leaderboards"]["judge"]["breakdowns"];
    assert_eq!(
        breakdowns["written_by"]["a person"]["itself"]["tp"],
        1505 - 1114
    );
    assert_eq!(breakdowns["context"]["Repo Level"]["itself"]["tp"], 233);
}
