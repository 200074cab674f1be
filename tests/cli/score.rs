//! `relo score`

use insta::assert_snapshot;

use crate::env::Env;

#[test]
fn each_line_comes_back_with_its_scores() {
    let env = Env::empty();
    env.write("pairs.jsonl", "\u{feff}{\"id\": 1, \"reference\": \"closes files\", \"candidate\": \"close the file\"}\r\n\r\n{\"reference\": \"a\", \"candidate\": \"a\"}");
    let scored = env
        .ok("relo score pairs.jsonl")
        .says("{\"pairs\":2,\"seconds\":");
    assert_snapshot!(scored.stdout, @r#"
    {"id":1,"reference":"closes files","candidate":"close the file","rouge_l":0.8,"chrf":0.3172676323651987}
    {"reference":"a","candidate":"a","rouge_l":1.0,"chrf":1.0}
    "#);
}

#[test]
fn a_bad_line_is_named_and_nothing_is_printed() {
    let env = Env::empty();
    env.write(
        "pairs.jsonl",
        "{\"reference\": \"a\", \"candidate\": \"b\"}\n\n{\"reference\": \"a\"}\n",
    );
    assert_snapshot!(env.run("relo score pairs.jsonl"), @"
    [stderr]
    error: pairs.jsonl: line 3: it has no string `candidate`
    [exit 2]
    ");
}
