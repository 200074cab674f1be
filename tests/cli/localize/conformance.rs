//! The rankers on 103 instances of SWE-bench Lite, with clones of their repositories:
//!
//!     REVIEWLORE_CONFORMANCE_DATA=DIR REVIEWLORE_REPO_CACHE=DIR cargo test --release -- --ignored localize

use std::path::Path;

use crate::env::Env;

/// Hit@1, 3, 5 and 10 in percent.
fn hits(ranker: &str) -> [f64; 4] {
    let clones =
        std::env::var_os("REVIEWLORE_REPO_CACHE").expect("REVIEWLORE_REPO_CACHE names the clones");
    let data = std::env::var_os("REVIEWLORE_CONFORMANCE_DATA")
        .expect("REVIEWLORE_CONFORMANCE_DATA names the data");
    let env = Env::copy_of(
        &Path::new(&data).join("swe-bench-lite"),
        &["lite-103.jsonl"],
    );
    let mut command = env.command(&format!(
        "relo localize --json --dataset lite-103.jsonl --timeout 3600 --ranker {ranker}"
    ));
    let output = command
        .arg("--repo-cache")
        .arg(std::path::absolute(clones).unwrap())
        .output()
        .unwrap();
    let results: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success(), "{}", results["summary"]);
    assert_eq!(
        results["summary"]["instances"], 103,
        "{}",
        results["summary"]
    );
    [1, 3, 5, 10].map(|k| 100.0 * results["summary"][format!("hit@{k}")].as_f64().unwrap())
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA and REVIEWLORE_REPO_CACHE"]
fn bm25_is_within_four_points_of_bm25s() {
    let ours = hits("bm25");
    assert!(
        ours.iter()
            .zip([38.8, 56.3, 60.2, 70.9])
            .all(|(ours, theirs)| (ours - theirs).abs() <= 4.0),
        "{ours:?}"
    );
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA and REVIEWLORE_REPO_CACHE"]
fn code_reaches_its_targets() {
    let [hit_at_1, _, hit_at_5, _] = hits("code");
    assert!(hit_at_1 >= 62.0, "{hit_at_1}");
    assert!(hit_at_5 >= 83.0, "{hit_at_5}");
}
