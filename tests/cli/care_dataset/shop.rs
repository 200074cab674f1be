//! A repository, and its PRs as SWE-CARE's raw files hold them. All of it is model-written.

use serde_json::{Value, json};

use crate::env::Env;

pub const CLONE: &str = "origin";
pub const RAW: &str = "raw/demo__shop_graphql_prs_data.jsonl";
pub const CLASSIFIED: &str = "raw/demo__shop_pr_classification.jsonl";
pub const INSTANCES: &str = "out/code_review_task_instances.jsonl";
pub const EXPORTED: &str = "out/demo__shop_pr_classification.jsonl";
pub const IMPORT: &str = "relo import swe-care raw --project shop";
pub const EXPORT: &str = "relo export swe-care out --project shop --language Python";
pub const HUNK: &str = "@@ -1,2 +1,3 @@\n def add_tax(net):\n-    return net\n+    rate = 1.2";

pub struct Shop {
    pub env: Env,
    /// The base, and then the three commits of PR 7.
    pub commits: [String; 4],
}

pub fn list(nodes: impl IntoIterator<Item = Value>) -> Value {
    let nodes = Vec::from_iter(nodes);
    json!({"totalCount": nodes.len(), "nodes": nodes})
}

fn time(hour: usize) -> String {
    format!("2026-01-01T{hour:02}:00:00Z")
}

impl Shop {
    /// PR 7 has two comments on its first commit, and one of the two lines changes. PR 8 is that commit alone.
    pub fn new() -> Self {
        let env = Env::empty();
        let tax = |rate| format!("def add_tax(net):\n    rate = {rate}\n    return net * rate\n");
        let start = [
            ("cart.py", "class Cart:\n    pass\n"),
            ("money.py", "def cents(amount):\n    pass\n"),
            ("notes.txt", "Prices\n"),
            ("tax.py", "def add_tax(net):\n    return net\n"),
        ];
        let first = [
            ("cart.py", "class Cart:\n    items = []\n"),
            ("notes.txt", "Taxed\n"),
            ("tax.py", &*tax("1.2")),
        ];
        let commits = [
            env.commit(CLONE, "Start", &start),
            env.commit(CLONE, "Add tax", &first),
            env.commit(CLONE, "Name the rate", &[("tax.py", &tax("RATE"))]),
            env.commit(CLONE, "Add the rate", &[("rates.py", "RATE = 1.2\n")]),
        ];
        let shop = Self { env, commits };
        shop.env.write_lines(RAW, &[shop.raw(8), shop.raw(7)]);
        shop.env.write_lines(
            CLASSIFIED,
            &[shop.classification(8), shop.classification(7)],
        );
        shop
    }

    fn last_commit(number: u64) -> usize {
        if number == 7 { 3 } else { 1 }
    }

    pub fn raw(&self, number: u64) -> Value {
        let head = &self.commits[Self::last_commit(number)];
        let commit = |index: usize| {
            let (message, files) =
                [("Add tax", 3), ("Name the rate", 1), ("Add the rate", 1)][index - 1];
            json!({"commit": {
                "oid": self.commits[index], "message": message, "changedFilesIfAvailable": files,
                "authoredDate": time(3 * index), "committedDate": time(3 * index),
                "parents": {"nodes": [{"oid": self.commits[index - 1]}]},
            }})
        };
        let post = |(id, login, body, line, hour): (&str, &str, &str, u64, usize)| {
            json!({
                "id": id, "author": {"login": login}, "body": body, "createdAt": time(hour), "path": "tax.py",
                "diffHunk": HUNK, "line": null, "startLine": null, "originalLine": line, "originalStartLine": null,
                "commit": {"oid": head}, "originalCommit": {"oid": self.commits[1]},
            })
        };
        let thread = |ids: &[&str]| {
            let comments = list(ids.iter().map(|id| json!({"id": id})));
            json!({"isResolved": true, "isOutdated": true, "isCollapsed": false, "comments": comments})
        };
        let posts = [
            ("a", "reviewer-1", "Please give this rate a name.", 2, 4),
            ("b", "reviewer-1", "Should this result be rounded?", 3, 4),
            ("c", "author-1", "Done, @reviewer-1", 2, 7),
        ];
        let said = |body, hour| json!({"author": {"login": "reporter-1"}, "body": body, "updatedAt": time(hour)});
        let issue = json!({
            "number": 5, "url": "https://example.com/demo/shop/issues/5", "title": "No tax", "body": "Prices lack it.",
            "comments": list([said("It is 20%.", 1), said("Thanks for the fix.", 5)]),
        });
        let mut reviews = Vec::new();
        let mut threads = Vec::new();
        if number == 7 {
            reviews.push(json!({"state": "COMMENTED", "comments": list(posts.map(post))}));
            threads.extend([thread(&["a", "c"]), thread(&["b"])]);
        }
        json!({
            "number": number, "url": format!("https://example.com/demo/shop/pull/{number}"), "title": "Charge tax",
            "body": "Closes #5", "author": {"login": "author-1"}, "createdAt": time(3), "mergedAt": time(12),
            "baseRefName": "main", "baseRefOid": self.commits[0], "headRefOid": head, "labels": list([]),
            "commits": list((1..=Self::last_commit(number)).map(commit)),
            "reviews": list(reviews), "reviewThreads": list(threads),
            "closingIssuesReferences": list([issue]),
        })
    }

    /// A classification that holds nothing but the patches.
    pub fn classification(&self, number: u64) -> Value {
        let commit = |index| json!({"commit_sha": self.commits[index], "labeled_review_comments": [], "patch": self.patch(index)});
        let commits = Value::from_iter((1..=Self::last_commit(number)).map(commit));
        json!({"repo_owner": "demo", "repo_name": "shop", "pr_number": number, "commits": commits})
    }

    pub fn patch(&self, index: usize) -> String {
        let repository = git2::Repository::open(self.env.path(CLONE)).unwrap();
        let tree = |commit: &str| {
            repository
                .find_commit(commit.parse().unwrap())
                .unwrap()
                .tree()
                .unwrap()
        };
        let old = tree(&self.commits[0]);
        let new = tree(&self.commits[index]);
        let diff = repository
            .diff_tree_to_tree(Some(&old), Some(&new), None)
            .unwrap();
        let file = |index| {
            git2::Patch::from_diff(&diff, index)
                .unwrap()
                .unwrap()
                .to_buf()
                .unwrap()
                .to_vec()
        };
        String::from_utf8((0..diff.deltas().len()).flat_map(file).collect()).unwrap()
    }

    /// Puts the repository where the imported project looks for it.
    pub fn add_clone(&self) {
        self.env
            .edit("reviewlore.yaml", "subject-repos/shop", CLONE);
    }

    /// Changes PR 7's line of one of the two files.
    pub fn change(&self, file: &str, change: impl FnOnce(&mut Value)) {
        let mut lines = self.env.read_lines(file);
        change(&mut lines[1]);
        self.env.write_lines(file, &lines);
    }
}

impl Env {
    pub fn read_lines(&self, path: &str) -> Vec<Value> {
        self.read(path)
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    pub fn write_lines(&self, path: &str, lines: &[Value]) {
        self.write(
            path,
            lines
                .iter()
                .map(|line| format!("{line}\n"))
                .collect::<String>(),
        );
    }
}
