//! `localize --rerank`

use serde_json::json;

use super::shop::{LOCALIZE, shop};
use crate::script::Asked;

/// Puts shop/money.py first.
fn money_first(asked: &Asked) -> Option<String> {
    let files: Vec<&str> = asked
        .user
        .lines()
        .filter(|line| line.starts_with("<file "))
        .collect();
    assert_eq!(files.len(), 7, "{}", asked.user);
    assert!(
        files.iter().any(|line| line.contains("add_tax")),
        "{}",
        asked.user
    );
    Some(
        json!({"ranking": [files.iter().position(|line| line.contains("shop/money.py"))]})
            .to_string(),
    )
}

#[test]
fn a_model_reorders_the_files_and_it_replays() {
    let env = shop();
    env.run(&format!("{LOCALIZE} --rerank"))
        .exits(3)
        .says("the same command and `--backend live`");
    env.ok(&format!("{LOCALIZE} --rerank --backend relay --dry-run"))
        .says("would make 2 calls");
    let live = env
        .record_with(
            &format!("{LOCALIZE} --rerank --backend relay --top-k 3 --json"),
            money_first,
        )
        .exits(0)
        .json();
    assert_eq!(
        live["results"][0]["predicted_files"],
        json!(["shop/money.py", "shop/tax.py", "shop/cart.py"])
    );
    assert_eq!(live["results"][1]["metrics"]["hit@1"], json!(1.0));
    assert_eq!(live["config"]["use_semantic"], json!(true));

    assert_eq!(
        env.ok(&format!("{LOCALIZE} --use-semantic --top-k 3 --json"))
            .json()["results"],
        live["results"]
    );
    env.ok(&format!("{LOCALIZE} --rerank"))
        .says("Ranker code, reranked by a model, on 2 instances");
    let plain = env
        .ok(&format!(
            "{LOCALIZE} --use-semantic --no-use-semantic --json"
        ))
        .json();
    assert_eq!(plain["results"][0]["predicted_files"][0], "shop/tax.py");
}

#[test]
fn an_unusable_order_is_an_error_on_its_instance() {
    let env = shop();
    let mut unlucky = None;
    let run = env.record_with(
        &format!("{LOCALIZE} --rerank --backend relay --json"),
        |asked| {
            let issue = asked.user.split("</issue>").next().unwrap();
            if unlucky.get_or_insert(issue.to_owned()) == issue {
                Some(r#"{"ranking": [0, 7]}"#.to_owned())
            } else {
                money_first(asked)
            }
        },
    );
    let results = run
        .exits(4)
        .says("reranking failed: the answer was malformed")
        .json();
    assert_eq!(results["summary"]["errors"], json!(1));
    assert_eq!(results["scored"]["instances"], json!(1));
}
