//! SWE-CARE's jobs, on three model-written instances about the shop.

mod conformance;
#[cfg(unix)]
mod contexts;
mod export;
mod import;
#[cfg(unix)]
mod live;
mod scores;

use serde_json::{Value, json};

use crate::env::Env;

const INSTANCES: &str = include_str!("instances.jsonl");
const IMPORT: &str = "relo import swe-care run --project care";
const TAX: &str = "demo__shop-1@1111111";
const MONEY: &str = "demo__shop-2@2222222";
const CART: &str = "demo__shop-3@3333333";

fn records(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

fn review(defects: &[(&str, u32, &str)]) -> String {
    let block = |(path, line, text): &(&str, u32, &str)| {
        format!("<defect>\nfile_path: {path}\nline: {line}\nsuggestion: {text}\n</defect>\n")
    };
    format!(
        "<review>\n## Function\nIt works.\n\n## Defects\n{}</review>",
        defects.iter().map(block).collect::<String>()
    )
}

fn prediction(id: &str, defects: &[(&str, u32, &str)]) -> Value {
    json!({"instance_id": id, "review_text": review(defects), "review_trajectory": null})
}

/// A folder `run` with the instances, a model that finds much, and one that finds little and skips an instance.
pub fn run_folder() -> Env {
    let env = Env::empty();
    env.write("run/code_review_task_instances.jsonl", INSTANCES);
    let mut keen = [
        prediction(
            TAX,
            &[("shop/tax.py", 4, "Put the tax rate in a named constant.")],
        ),
        prediction(
            MONEY,
            &[
                ("shop/money.py", 2, "This rounds halves to even."),
                ("shop/a.py", 1, "Rename x."),
            ],
        ),
        prediction(
            CART,
            &[("shop/cart.py", 5, "Use the logger and not print.")],
        ),
    ];
    keen[0]["review_trajectory"] = json!(["Read the patch."]);
    env.write(
        "run/predictions/keen/set__bm25__k5__org_keen.jsonl",
        lines(&keen),
    );
    let idle = [
        prediction(TAX, &[]),
        prediction(CART, &[("shop/cart.py", 40, "Add tests.")]),
    ];
    env.write("run/predictions/idle/set__none__idle.jsonl", lines(&idle));
    env
}

fn judged() -> Env {
    Env::built_once(|| {
        let env = run_folder();
        env.ok(IMPORT);
        env.ok("relo run care");
        env
    })
}
