//! Generated workspaces, before anything is recorded.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::generated::{Writer, timed};

pub const PAPER_PROJECTS: usize = 3;
const PRS: usize = 240;
/// How many of each project's 48 newest PRs have a revision to review. They add up to 128.
const REVISIONS: [usize; PAPER_PROJECTS] = [43, 43, 42];

fn write(path: &Path, content: &Value) {
    fs::create_dir_all(path.parent().expect("it is in a folder"))
        .expect("the workspace can be written");
    fs::write(path, format!("{content:#}\n")).expect("the workspace can be written");
}

/// The paper's three projects, `times` over.
pub fn histories(folder: &Path, times: usize) {
    let mut writer = Writer::seeded(1);
    let mut projects = json!({});
    for project in 0..PAPER_PROJECTS * times {
        let name = format!("generated_{project}");
        projects[&name] = json!({"platform": "github", "repo": format!("example/{name}")});
        let collected = folder.join("data").join(&name).join("1_collected");
        write(
            &collected.join("metadata.json"),
            &json!({"synthetic": true}),
        );
        for number in 1..=PRS {
            let is_held_out = number > PRS * 4 / 5;
            let is_commented = if is_held_out {
                PRS - number < REVISIONS[project % PAPER_PROJECTS]
            } else {
                number % 16 != 0
            };
            write(
                &collected.join(format!("pr_{number}.json")),
                &pull_request(&mut writer, &name, number, is_commented),
            );
        }
    }
    let config = json!({"agent": "scripted", "conditions": ["generic", "tuned_100", "tuned_200"], "projects": projects});
    write(&folder.join("reviewlore.yaml"), &config);
}

/// One revision with a diff of about 12 KB, and 1 to 7 threads.
fn pull_request(writer: &mut Writer, project: &str, number: usize, is_commented: bool) -> Value {
    let [head, base, tree, last] = [1, 2, 3, 4].map(|kind| format!("{number:08x}{kind:032x}"));
    let day = jiff::civil::date(2025, 1, 1) + jiff::Span::new().days(number as i64);
    let diff: String = (0..1 + writer.below(7))
        .map(|file| writer.diff(&format!("pkg/module_{file}.py"), 4))
        .collect();
    let mut threads = Vec::new();
    for _ in 0..1 + writer.below(7) {
        let line = 1 + writer.below(18);
        let words = 10 + writer.below(50);
        let post = |author: &str, body: String| {
            json!({"author": author, "body": body, "file_path": "pkg/module_0.py", "line_number": line,
                "commit_sha": head, "created_at": format!("{day}T09:00:00Z")})
        };
        let opening = if is_commented {
            writer.prose(words)
        } else {
            "LGTM".to_owned()
        };
        let comments = [
            post("reviewer-1", opening),
            post("author-1", writer.prose(8)),
        ];
        threads.push(json!({"is_resolved": true, "comments": comments}));
    }
    json!({
        "platform": "github", "project": format!("example/{project}"), "number": number, "title": writer.prose(8),
        "body": writer.prose(80), "author": "author-1", "merged_at": format!("{day}T17:00:00Z"), "base_ref": "main",
        "final_head_sha": last, "review_threads": threads,
        "revisions": [{"head_sha": head, "merge_base_sha": base, "tree": tree, "diff": diff}],
    })
}

/// A golden set whose cases are each reviewed and judged, with prompts of about 8 KB.
pub fn golden_set(folder: &Path, calls: usize) {
    let mut writer = Writer::seeded(1);
    let case = |number| {
        let comments: Value = (0..3)
            .map(|index| json!({"comment": writer.text(300), "file_path": "pkg/module_0.py", "line_number": 5 + index}))
            .collect();
        json!({"case": format!("case_{number}"), "title": writer.prose(8), "diff": writer.diff("pkg/module_0.py", 8), "comments": comments})
    };
    write(
        &folder.join("golden.json"),
        &(0..calls / 2).map(case).collect(),
    );
    timed(
        folder,
        &["import", "golden", "golden.json", "--project", "generated"],
    );
    let project = json!({"platform": "imported", "conditions": ["generic"], "judges": [{"method": "same_concern"}]});
    write(
        &folder.join("reviewlore.yaml"),
        &json!({"agent": "scripted", "projects": {"generated": project}}),
    );
}
