//! Comments in scripts other than Latin.

use serde_json::json;

use super::{FILE, STRICT_RULE, benchmark, caught, import_reviews};
use crate::env::Env;

const CHINESE: &str = "文件打开以后没有关闭。";

/// The condition `tool` says `text` on the golden comment's very line.
fn import_comment(env: &Env, text: &str) {
    let comment = json!({"pr": 1, "file": FILE, "line": 7, "comment": text});
    import_reviews(env, "tool.json", comment).exits(0);
}

#[test]
fn the_strict_rule_of_recipe_2_compares_wording_in_any_script() {
    for (golden, comment, expected) in [
        (CHINESE, CHINESE, 1),
        (CHINESE, "这个文件一直没有关闭", 1),
        (CHINESE, "函数的名字太长了。", 0),
        (
            "ファイルが閉じられていません。",
            "ファイルが開いたままです",
            1,
        ),
        ("ファイルが閉じられていません。", "関数名を短くします。", 0),
        ("ไฟล์ไม่ได้ถูกปิด", "ไฟล์นี้ไม่ได้ถูกปิดเลย", 1),
        ("파일이 닫히지 않습니다", "파일이 닫히지 않습니다", 1),
        ("Файл не закрыт", "файл не закрывается", 1),
    ] {
        let env = benchmark(2, golden, STRICT_RULE);
        import_comment(&env, comment);
        assert!(!env.ok("relo run").stderr.contains("cannot compare"));
        assert_eq!(caught(&env, "tool"), expected, "{comment}");
    }
}

#[test]
fn published_figures_stay_and_come_with_a_warning() {
    let env = benchmark(1, CHINESE, STRICT_RULE);
    import_comment(&env, CHINESE);
    for command in ["relo run", "relo results"] {
        env.ok(command)
            .says("warning: p: ROUGE-L reads only ASCII letters and digits, so it means nothing for 2 of the 2")
            .says("warning: p: chrF++ is too low for 2 of the 2")
            .says("warning: p: judge `judge` cannot compare the wording of 2 of the 2");
    }
    assert_eq!(caught(&env, "tool"), 0);
    let stored = env.files("data/p/9_evaluation");
    assert!(
        stored
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("ASCII"))
    );

    let env = benchmark(2, CHINESE, "judges: [{name: judge, method: rule}]");
    import_comment(&env, CHINESE);
    env.ok("relo run");
    let page = env.read("data/p/9_evaluation/comparison.md");
    assert!(page.contains("cannot compare the wording"), "{page}");
}

#[test]
fn score_warns_of_the_pairs_that_it_cannot_read() {
    let env = Env::empty();
    let pair = |text| format!("{}\n", json!({"reference": text, "candidate": text}));
    env.write(
        "pairs.jsonl",
        [CHINESE, "파일을 닫으세요", "A naïve check"]
            .map(pair)
            .concat(),
    );
    env.ok("relo score pairs.jsonl")
        .says(r#"关闭。","rouge_l":0.0,"chrf":1.0}"#)
        .says("so it means nothing for 2 pairs")
        .says("so it is too low for 1 pair");
}
