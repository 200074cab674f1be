//! Literal request keys for the questions that `run` never asks. The sample and `tests/frozen` pin the others.

use insta::assert_snapshot;

use crate::care_dataset::shop::{EXPORT, IMPORT, Shop};
use crate::env::Env;
use crate::localize::shop::{LOCALIZE, shop};

/// A line for each call that `command` would make, with its slot and its key.
fn planned_calls(env: &Env, command: &str) -> String {
    let plan = env
        .ok(&format!("{command} --backend claude-code --dry-run --json"))
        .json();
    let mut lines = String::new();
    for call in plan["calls"].as_array().unwrap() {
        let slot = call["slot"].as_str().unwrap();
        let key = call["key"].as_str().unwrap();
        lines += &format!("{slot} {key}\n");
    }
    lines
}

#[test]
fn reranking_keeps_its_keys() {
    let calls = planned_calls(&shop(), &format!("{LOCALIZE} --rerank"));
    assert_snapshot!(calls, @"
    rerank localize/demo__shop-1 63bff2f34655aa837f59e24e5cccdbe42d5a94b4e7ba8ac100e6b434487ada39
    rerank localize/demo__shop-2 57bcf8f757293c0637e47fc9c56acb7659d9882cc80a8df1fc18c046b0dbf2c6
    ");
}

#[test]
fn describing_keeps_its_keys() {
    let shop = Shop::new();
    shop.env.ok(IMPORT);
    let calls = planned_calls(&shop.env, EXPORT);
    assert_snapshot!(calls, @"
    describe shop/demo__shop-7@56a0903/problem_domain d7d025f0ee1ced886efa6573bcec86cbf3394707a3b9b23470125f9073d99edd
    describe shop/demo__shop-7@56a0903/difficulty 5735bbb89ca9a5bf20935cdcb8765194c1071f59df50ff5a088cb213c8e4e73e
    describe shop/demo__shop-7@56a0903/estimated_review_effort fffcfab2ff0769eca29ac367e591d303de8163b790264979992eab7d8e87151f
    ");
}

#[test]
fn rating_keeps_its_keys() {
    let env = Env::recorded();
    env.ok("relo validate setup");
    let calls = planned_calls(&env, "relo validate rate --model-rater");
    assert_snapshot!(calls, @"
    rate demo/generic/pr_5/rev_ca91cb8a d52207d6ced9fe9eddefbd99b01564358ddf874720d1ede3f86711124df007b3
    rate demo/tuned_2/pr_6/rev_66a2d4b3 17b92d5ed251c379508b109179b7e0ecc89ec9c69ba2444ef710315508441f16
    rate demo/generic/pr_6/rev_66a2d4b3 a79a60d422a87f3ef30693c434c556897b3f5135ef26ed63fe17e7b6c6c555f1
    ");
}
