//! The forms that a dataset comes in. pyarrow wrote the two Parquet files, which hold the shop's instances.

use serde_json::{Value, json};

use super::shop::{LOCALIZE, instance, shop};

pub const SNAPPY: &[u8] = include_bytes!("snappy.parquet");
pub const ZSTD: &[u8] = include_bytes!("zstd.parquet");

#[test]
fn every_form_gives_the_same_results() {
    let env = shop();
    let results = || env.ok(&format!("{LOCALIZE} --json")).json()["results"].take();
    let expected = results();
    let lines = env.read("issues.jsonl");
    let records: Vec<Value> = lines
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut theirs = records.clone();
    for (record, gold) in theirs.iter_mut().zip(["shop/tax.py", ".\\shop\\money.py"]) {
        record["gold_patch"] = record["patch"].take();
        record["gold_files"] = json!([gold]);
    }
    let windows = format!("\u{feff}{}", lines.replace('\n', "\r\n\r\n"));
    let forms: [Vec<u8>; 6] = [
        format!("{:#}", json!(records)).into(),
        json!(theirs).to_string().into(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into(),
        SNAPPY.into(),
        ZSTD.into(),
    ];
    for form in forms {
        env.write("issues.jsonl", form);
        assert_eq!(results(), expected);
    }
}

#[test]
fn a_bad_record_is_named() {
    let env = shop();
    let good = instance(1, "Tax", "shop/tax.py");
    let with = |field: &str, value: Value| {
        let mut bad = instance(2, "Tax", "shop/tax.py");
        bad[field] = value;
        bad
    };
    let cases: [(Vec<u8>, &str); 9] = [
        (
            format!("{good}\n\n{{\"repo\": ").into(),
            "line 3: it is not one JSON object (column 8)",
        ),
        (
            format!("{good}\n{}", with("repo", json!("../.."))).into(),
            "line 2: repo: `../..` is not of the form owner/name",
        ),
        (
            with("repo", json!("--upload-pack/x")).to_string().into(),
            "line 1: repo: `--upload-pack/x` is not of the form",
        ),
        (
            json!([good, with("base_commit", json!("-x"))])
                .to_string()
                .into(),
            "item 2: base_commit: `-x` is not a full git",
        ),
        (
            with("patch", Value::Null).to_string().into(),
            "line 1: it has neither `patch` nor `gold_files`",
        ),
        (
            format!("{good}\n{good}").into(),
            "instance `demo__shop-1` is there twice",
        ),
        (Vec::new(), "it has no instances"),
        (
            SNAPPY[..SNAPPY.len() / 2].into(),
            "cannot read it as Parquet",
        ),
        (renamed_column(), "row 1: missing field `base_commit`"),
    ];
    for (content, problem) in cases {
        env.write("issues.jsonl", content);
        env.run(LOCALIZE)
            .exits(2)
            .says(&format!("error: issues.jsonl: {problem}"));
    }
    env.run("relo localize --repo-cache repos --dataset data/absent.jsonl")
        .exits(2)
        .says("no such file");
}

fn renamed_column() -> Vec<u8> {
    regex::bytes::Regex::new("base_commit")
        .unwrap()
        .replace_all(SNAPPY, b"head_commit")
        .into_owned()
}
