//! A tiny project, `demo`, with real git history: PRs 1 to 4 are for tuning, and 5 and 6 are held out.
//! Each PR has one revision with one substantive comment, and a later revision that was merged.

use git2::{Oid, Repository, Signature, Time};
use serde_json::{Value, json};

use crate::env::Env;

/// Appears in the held-out comments and their replies.
pub const HELD_OUT: &str = "HELD-OUT-MARKER";
/// Appears in the commits that follow the last held-out revision, and in text that was written after the review.
pub const LATER: &str = "LATER-MARKER";

const CONFIG: &str = "\
agent: relay
conditions: [generic, tuned_2, tuned_all]
split: {tuning_ratio: 0.7}
optimizer: {batch_size: 3}
projects:
  demo: {platform: gitlab, repo: example/demo, subject_repo: repo}
";

pub fn collected(number: u64) -> String {
    format!("data/demo/1_collected/pr_{number}.json")
}

impl Env {
    pub fn tiny() -> Self {
        Self::tiny_with(6)
    }

    /// The tiny project with up to 12 PRs, one in each month.
    pub fn tiny_with(n_prs: u64) -> Self {
        let env = Self::empty();
        env.write("reviewlore.yaml", CONFIG);
        let repository = Repository::init_bare(env.path("repo")).unwrap();
        let mut main = commit(&repository, &[], "README", "demo\n");
        for number in 1..=n_prs {
            let file = format!("f{number}.txt");
            let head = commit(&repository, &[main], &file, &format!("flawed {number}\n"));
            let fixed = format!("fixed {number} {}\n", if number == 6 { LATER } else { "" });
            let last = commit(&repository, &[head], &file, &fixed);
            let merge = commit(&repository, &[main, last], &file, &fixed);
            let tree = repository.find_commit(head).unwrap().tree_id();
            let blob = Oid::hash_object(
                git2::ObjectType::Blob,
                format!("flawed {number}\n").as_bytes(),
            )
            .unwrap();
            let diff = format!(
                "diff --git a/{file} b/{file}\nnew file mode 100644\nindex 0000000..{:.7}\n--- /dev/null\n+++ b/{file}\n@@ -0,0 +1 @@\n+flawed {number}\n",
                blob.to_string()
            );
            let mut pr = pull_request(number, head, merge);
            pr["final_head_sha"] = json!(last.to_string());
            pr["revisions"] = json!([{"head_sha": head.to_string(), "merge_base_sha": main.to_string(), "tree": tree.to_string(), "diff": diff}]);
            env.write(&collected(number), format!("{pr:#}\n"));
            main = merge;
        }
        repository
            .reference("refs/heads/main", main, true, "")
            .unwrap();
        env
    }

    /// The tiny project with every answer recorded, and every stage written.
    pub fn recorded() -> Self {
        Self::built_once(|| {
            let env = Self::tiny();
            env.record("relo run --backend live").exits(0);
            env
        })
    }

    /// Leaves the collected files as the original artifact writes them.
    pub fn forget_revisions(&self) {
        for number in 1..=6 {
            self.edit_json(&collected(number), |pr| {
                pr.as_object_mut()
                    .unwrap()
                    .retain(|name, _| !matches!(&**name, "revisions" | "final_head_sha"))
            });
        }
    }

    /// A file of one case, in `6_reviews` or `7_judgments`.
    pub fn case_file(&self, stage: &str, condition: &str, number: u64, file: &str) -> String {
        self.find(&format!("data/demo/{stage}/{condition}/pr_{number}"), file)
    }
}

fn commit(repository: &Repository, parents: &[Oid], file: &str, content: &str) -> Oid {
    let parents: Vec<_> = parents
        .iter()
        .map(|id| repository.find_commit(*id).unwrap())
        .collect();
    let mut tree = repository
        .treebuilder(
            parents
                .first()
                .map(|parent| parent.tree().unwrap())
                .as_ref(),
        )
        .unwrap();
    tree.insert(
        file,
        repository.blob(content.as_bytes()).unwrap(),
        0o100_644,
    )
    .unwrap();
    let tree = repository.find_tree(tree.write().unwrap()).unwrap();
    let author = Signature::new("author-1", "author-1@example.invalid", &Time::new(0, 0)).unwrap();
    repository
        .commit(
            None,
            &author,
            &author,
            content,
            &tree,
            &parents.iter().collect::<Vec<_>>(),
        )
        .unwrap()
}

fn pull_request(number: u64, head: Oid, merge: Oid) -> Value {
    let comment = |author: &str, body: String| {
        json!({"id": "1", "author": author, "body": body, "file_path": format!("f{number}.txt"), "line_number": 1,
            "commit_sha": head.to_string(), "created_at": format!("2026-{number:02}-10T12:00:00Z")})
    };
    let marker = if number > 4 { HELD_OUT } else { "" };
    let threads = [
        vec![
            comment(
                "reviewer-1",
                format!("Line {number} is flawed, please mend it. {marker}"),
            ),
            comment("author-1", format!("Done {marker}")),
        ],
        vec![comment("reviewer-2", "LGTM".to_owned())],
    ];
    let summary = format!(
        "<!-- This is an auto-generated comment: summary -->\n{LATER}\n<!-- end of auto-generated comment: summary -->"
    );
    json!({
        "platform": "gitlab", "project": "example/demo", "number": number, "title": format!("Add file {number}"),
        "body": format!("Adds a file.\n\n{summary}"), "author": "author-1", "merged_at": format!("2026-{number:02}-20T12:00:00Z"),
        "base_ref": "main", "merge_commit_sha": merge.to_string(), "merge_commit_parent_count": 2,
        "review_threads": threads.map(|comments| json!({"is_resolved": true, "is_inline": true, "comments": comments})),
    })
}
