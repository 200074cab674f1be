//! What each ranker returns. Rankings enter prompts, so the literal ones here must never change.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::shop::{BASE, LOCALIZE, instance, shop};
use crate::env::Env;

/// The predictions for the first instance.
fn predictions(env: &Env, options: &str) -> Vec<Value> {
    env.ok(&format!("{LOCALIZE} --json {options}")).json()["results"][0]["predictions"]
        .as_array()
        .unwrap()
        .clone()
}

fn signal(predictions: &[Value], file: &str, name: &str) -> f64 {
    predictions
        .iter()
        .find(|ranked| ranked["file"] == file)
        .unwrap()["signals"][name]
        .as_f64()
        .unwrap()
}

/// Ranks the files for an issue that gives every signal something to find, so that the scores pin all the signals.
fn ranking(options: &str) -> String {
    let env = shop();
    let issue = "`add_tax` rounds down\nSee shop.money and examples/demo.py for Cart.total_price\n```\n\
        File \"/srv/shop/cart.py\", line 5\nFile \"/srv/shop/tax.py\", line 4\nreturn money.cents(net * 1.2)\n```";
    env.instances(&[instance(1, issue, "shop/tax.py")]);
    let ranked = predictions(&env, options);
    for (name, _) in ranked[0]["signals"].as_object().into_iter().flatten() {
        assert!(
            ranked.iter().any(|file| file["signals"][name] != 0.0),
            "{name}"
        );
    }
    ranked
        .iter()
        .map(|ranked| format!("{} {}\n", ranked["file"], ranked["score"]))
        .collect()
}

#[test]
fn bm25_is_pinned() {
    assert_snapshot!(ranking("--ranker bm25"), @r#"
    "shop/tax.py" 6.10412803818
    "shop/cart.py" 3.482830449
    "examples/demo.py" 1.97245512454
    "shop/money.py" 0.995819982388
    "shop/__init__.py" 0.0
    "shop/a.py" 0.0
    "shop/b.py" 0.0
    "#);
}

#[test]
fn code_is_pinned() {
    assert_snapshot!(ranking("--ranker code"), @r#"
    "shop/tax.py" 14.1689339027
    "shop/cart.py" 10.6255116532
    "shop/money.py" 8.03106146441
    "examples/demo.py" 4.25166803226
    "shop/__init__.py" 1.16018641996
    "shop/a.py" 1.16018641996
    "shop/b.py" 1.16018641996
    "#);
}

#[test]
fn threads_earlier_instances_and_later_commits_change_nothing() {
    let env = shop();
    let rankers = ["bm25", "code"];
    let alone = rankers.map(|ranker| predictions(&env, &format!("--ranker {ranker} --jobs 1")));
    let fix = [("shop/a.py", "def add_tax(): 'rounds down'\n")];
    let mut later = instance(0, "Cart rounds", "shop/a.py");
    later["base_commit"] = json!(env.commit("repos/demo__shop", "add_tax rounds down", &fix));
    env.write(
        "issues.jsonl",
        format!("{later}\n{}", env.read("issues.jsonl")),
    );
    for (ranker, alone) in rankers.iter().zip(alone) {
        let results = env
            .ok(&format!("{LOCALIZE} --json --ranker {ranker} --jobs 7"))
            .json();
        assert_eq!(results["results"][1]["predictions"], json!(alone));
    }
}

#[test]
fn a_quoted_line_and_a_stack_frame_point_to_their_files() {
    let env = shop();
    let trace =
        "File \"/srv/shop/cart.py\", line 5\nFile \"/srv/shop/tax.py\", line 4\nreturn int(amount)";
    env.instances(&[instance(1, trace, "shop/money.py")]);
    let ranked = predictions(&env, "");
    let signals = |name| {
        ["shop/cart.py", "shop/tax.py", "shop/money.py"].map(|file| signal(&ranked, file, name))
    };
    assert_eq!(signals("traceback"), [0.5, 1.0, 0.0]);
    assert_eq!(
        signals("phrase").map(|value| value > 0.0),
        [false, false, true]
    );
}

#[test]
fn history_counts_where_there_is_some() {
    let env = shop();
    assert_eq!(
        signal(&predictions(&env, ""), "shop/money.py", "similar_commits"),
        1.0
    );
    env.write("repos/demo__shop/shallow", format!("{BASE}\n"));
    let shallow = predictions(&env, "");
    assert_eq!(shallow[0]["file"], json!("shop/tax.py"));
    assert_eq!(signal(&shallow, "shop/money.py", "similar_commits"), 0.0);
}

#[test]
fn every_language_has_definitions_and_imports_up_to_max_hops() {
    // The first file defines the name and imports the second, which imports the third.
    for files in [
        [
            ("p/one.py", "from . import two\ndef refund(): pass"),
            ("p/two.py", "import p.far"),
            ("p/far.py", ""),
        ],
        [
            ("one.js", "require('./two'); function refund() {}"),
            ("two.js", "import './far.js'"),
            ("far.js", ""),
        ],
        [
            ("one.ts", "import './two'; const refund = () => 1"),
            ("two.tsx", "export * from './far'"),
            ("far.ts", ""),
        ],
        [
            ("p/One.java", "import p.Two; class One { void refund() {} }"),
            ("p/Two.java", "import p.Far;"),
            ("p/Far.java", ""),
        ],
        [
            ("x.go", "import \"m/two\"\nfunc refund() {}"),
            ("two/x.go", "import \"m/far\""),
            ("far/x.go", ""),
        ],
        [
            ("src/lib.rs", "mod two; fn refund() {}"),
            ("src/two.rs", "use crate::far::Far;"),
            ("src/far.rs", ""),
        ],
        [
            ("lib/one.rb", "require 'two'\ndef refund; end"),
            ("lib/two.rb", "require_relative 'far'"),
            ("lib/far.rb", ""),
        ],
    ] {
        let env = Env::empty();
        let [one, two, far] = files.map(|(path, _)| path);
        let mut issue = instance(1, "refund() fails", one);
        issue["base_commit"] = json!(env.commit("repos/demo__shop", "Start", &files));
        env.instances(&[issue]);
        for (hops, reached) in [(0, [false, false]), (1, [true, false]), (2, [true, true])] {
            let ranked = predictions(&env, &format!("--max-hops {hops}"));
            assert_eq!(ranked[0]["file"], one, "{one}");
            assert!(signal(&ranked, one, "defines") > 0.0, "{one}");
            assert_eq!(
                [two, far].map(|file| signal(&ranked, file, "imported") > 0.0),
                reached,
                "{one}"
            );
        }
    }
}
