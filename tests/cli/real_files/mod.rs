//! Files and answers as people, tools and models really write them.

mod answers;
mod diagnostics;
mod scripts;
mod sheets;

use serde_json::{Value, json};

use crate::env::{Env, Transcript};

const FILE: &str = "app/größe.py";
const DIFF: &str = r#"diff --git "a/app/gr\303\266\303\237e.py" "b/app/gr\303\266\303\237e.py"
--- "a/app/gr\303\266\303\237e.py"
+++ "b/app/gr\303\266\303\237e.py"
@@ -6,1 +6,2 @@
 def load(name):
+    return open(name).read()
"#;
const LEAK: &str = "The file is never closed.";

/// The project `p`, whose PRs 1 and 2 each have `comment` on line 7 of [`FILE`]. `settings` are the project's.
fn benchmark(recipe: u32, comment: &str, settings: &str) -> Env {
    let env = Env::empty();
    let case = |pr| json!({"pr": pr, "diff": DIFF, "comment": comment, "file": FILE, "line": 7});
    env.write("golden.json", json!([case(1), case(2)]).to_string());
    env.ok("relo import golden golden.json --project p");
    env.write(
        "reviewlore.yaml",
        format!("recipe: {recipe}\nagent: relay\nprojects:\n  p:\n    platform: imported\n    {settings}\n"),
    );
    env
}

const STRICT_RULE: &str = "judges: [{name: judge, method: strict_rule}]";

/// Writes a file in a folder, and imports the folder as a condition.
fn import_reviews(env: &Env, file: &str, content: impl ToString) -> Transcript {
    env.write(file, content.to_string());
    let folder = file.split('/').next().unwrap();
    env.run(&format!("relo import reviews {folder} --project p"))
}

/// Each comment as `file:line importance text`.
fn listed(comments: &Value) -> Vec<String> {
    let line = |comment: &Value| {
        let text = |name: &str| comment[name].as_str().unwrap_or("-");
        let number = &comment["line_number"];
        format!(
            "{}:{number} {} {}",
            text("file_path"),
            text("importance"),
            text("comment")
        )
    };
    comments.as_array().unwrap().iter().map(line).collect()
}

fn imported(env: &Env, tool: &str, case: &str) -> Vec<String> {
    listed(
        &env.json(&format!("data/p/1_imported/reviews/{tool}.json"))["reviews"][case]["comments"],
    )
}

/// How many golden comments the first judge found caught under a condition.
fn caught(env: &Env, condition: &str) -> u64 {
    let results = env.run("relo results --json").json();
    let rows = results["projects"]["p"]["leaderboards"]["judge"]["rows"]
        .as_array()
        .unwrap();
    let row = rows
        .iter()
        .find(|row| row["condition"] == condition)
        .unwrap();
    row["tp"].as_u64().unwrap()
}
