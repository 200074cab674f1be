//! A repository whose commit ids are the same on every run, and instances about it.

use git2::{Repository, Signature, Time};
use serde_json::{Value, json};

use crate::env::Env;

pub const LOCALIZE: &str = "relo localize --dataset issues.jsonl --repo-cache repos";
/// The last commit of [`shop`].
pub const BASE: &str = "31ae316053bdca2a79259f46a03ee9c20aa9139f";

const CART: &str = "from .tax import add_tax\n\nclass Cart:\n    def total_price(self):\n        return add_tax(self.net)\n";
const TAX: &str =
    "from shop import money\n\ndef add_tax(net):\n    return money.cents(net * 1.2)\n";

pub fn shop() -> Env {
    let env = Env::empty();
    let start = [
        ("README.md", "The tax on a cart's total price"),
        ("examples/demo.py", "print(Cart().total_price())\n"),
        ("shop/__init__.py", ""),
        ("shop/b.py", "x = 1\n"),
        ("shop/a.py", "x = 1\n"),
        ("shop/cart.py", CART),
        ("shop/money.py", "def cents(amount):\n    return amount\n"),
        ("shop/tax.py", TAX),
        (
            "tests/test_tax.py",
            "def test_rounding():\n    assert add_tax(1) == 1.2\n",
        ),
    ];
    env.commit("repos/demo__shop", "Start", &start);
    let rounding = [(
        "shop/money.py",
        "def cents(amount):\n    return int(amount)\n",
    )];
    assert_eq!(
        env.commit("repos/demo__shop", "Round amounts down", &rounding),
        BASE
    );
    env.instances(&[
        instance(
            1,
            "`add_tax` rounds down\nFile \"/srv/shop/tax.py\", line 4, from Cart.total_price",
            "shop/tax.py",
        ),
        instance(2, "The total price of a Cart is off", "shop/money.py"),
    ]);
    env
}

pub fn instance(number: u32, statement: &str, fixed: &str) -> Value {
    json!({
        "instance_id": format!("demo__shop-{number}"),
        "repo": "demo/shop",
        "base_commit": BASE,
        "problem_statement": statement,
        "patch": format!("diff --git a/{fixed} b/{fixed}\n--- a/{fixed}\n+++ b/{fixed}\n@@ -1 +1 @@\n-a\n+b\n"),
    })
}

impl Env {
    pub(super) fn instances(&self, instances: &[Value]) {
        self.write(
            "issues.jsonl",
            instances
                .iter()
                .map(|instance| format!("{instance}\n"))
                .collect::<String>(),
        );
    }

    /// Adds a commit to the bare repository in `folder`, and gives its id.
    pub fn commit(&self, folder: &str, message: &str, files: &[(&str, &str)]) -> String {
        let mut options = git2::RepositoryInitOptions::new();
        let repository =
            Repository::init_opts(self.path(folder), options.bare(true).initial_head("main"))
                .unwrap();
        let parent = repository
            .head()
            .and_then(|head| head.peel_to_commit())
            .ok();
        let mut update = git2::build::TreeUpdateBuilder::new();
        for (path, text) in files {
            update.upsert(
                *path,
                repository.blob(text.as_bytes()).unwrap(),
                git2::FileMode::Blob,
            );
        }
        let empty = || repository.treebuilder(None).unwrap().write().unwrap();
        let before = repository
            .find_tree(parent.as_ref().map_or_else(empty, git2::Commit::tree_id))
            .unwrap();
        let tree = repository
            .find_tree(update.create_updated(&repository, &before).unwrap())
            .unwrap();
        let author = Signature::new(
            "author-1",
            "author-1@example.invalid",
            &Time::new(1_700_000_000, 0),
        )
        .unwrap();
        repository
            .commit(
                Some("HEAD"),
                &author,
                &author,
                message,
                &tree,
                &Vec::from_iter(&parent),
            )
            .unwrap()
            .to_string()
    }
}
