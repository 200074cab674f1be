//! Daily use: reviewing a branch, and editing and updating the rules.

mod branch;
mod clone;
mod formats;
mod rules;
mod update;

use git2::{IndexAddOption, Repository, RepositoryInitOptions, Signature, Time};
use serde_json::{Value, json};

use crate::env::{Env, Transcript};
use crate::script::Asked;

const REVIEW: &str = "relo review --base main";
const LORE: &str = "relo review --base main --condition lore";
const MEND: &str = "Mend flawed lines.";
const NAME: &str = "Name a test after its behaviour.";

/// One rule rests on PRs 1 to 3, and one for the tests on PR 4.
fn two_rules(asked: &Asked) -> Option<String> {
    let rules = json!({"rules": [
        {"text": MEND, "dimension": "Code Defect", "comments": ["P1.1", "P2.1", "P3.1"]},
        {"text": NAME, "dimension": "Code Style", "paths": ["tests/**"], "comments": ["P4.1"]},
    ]});
    (asked.role == "consolidate").then(|| rules.to_string())
}

impl Env {
    /// The tiny project, measured with `thorough` and `lore`, in a clone. Its branch `work` adds a flawed file.
    fn measured_clone() -> Self {
        Self::built_once(|| {
            let env = Self::tiny_with(8);
            env.hold_back(&[7, 8]);
            env.edit(
                "reviewlore.yaml",
                "generic, tuned_2, tuned_all",
                "thorough, lore",
            );
            env.configure("recipe: 2\nbudget: 2");
            env.record_with("relo run --backend live", two_rules)
                .exits(0);
            env.ok("relo verify --update");
            env.write(".gitignore", "/repo/\n/later/\n/bin/\n");
            env.start_branch();
            env.write("src/new.txt", "first\nflawed line\nthird\nfourth\n");
            env
        })
    }

    /// Moves collected PRs out of the way, until [`Self::collect_later`] brings them back.
    fn hold_back(&self, numbers: &[u64]) {
        for number in numbers {
            let path = crate::tiny::collected(*number);
            self.write(&format!("later/{number}"), self.read(&path));
            self.remove(&path);
        }
    }

    fn collect_later(&self, number: u64) {
        let pr = self.read(&format!("later/{number}"));
        self.write(&crate::tiny::collected(number), pr);
    }

    fn clone_here(&self) -> Repository {
        let mut options = RepositoryInitOptions::new();
        Repository::open(self.path(""))
            .or_else(|_| Repository::init_opts(self.path(""), options.initial_head("main")))
            .unwrap()
    }

    /// As `git add --all` and `git commit`.
    fn commit_work(&self, message: &str) {
        let clone = self.clone_here();
        let mut index = clone.index().unwrap();
        index.add_all(["*"], IndexAddOption::DEFAULT, None).unwrap();
        index.write().unwrap();
        let tree = clone.find_tree(index.write_tree().unwrap()).unwrap();
        let parent = clone.head().ok().map(|head| head.peel_to_commit().unwrap());
        let author =
            Signature::new("author-1", "author-1@example.invalid", &Time::new(0, 0)).unwrap();
        let parents = Vec::from_iter(&parent);
        clone
            .commit(Some("HEAD"), &author, &author, message, &tree, &parents)
            .unwrap();
    }

    /// Commits what is there to `main`, and goes on in the branch `work`.
    pub fn start_branch(&self) {
        self.commit_work("Start");
        let clone = self.clone_here();
        let tip = clone.head().unwrap().peel_to_commit().unwrap();
        clone.branch("work", &tip, false).unwrap();
        clone.set_head("refs/heads/work").unwrap();
    }

    /// Runs a review that gets these comments, and returns its transcript and all that its one call was given.
    pub fn reviewed(&self, line: &str, comments: Value) -> (Transcript, String) {
        let mut given = Vec::new();
        let transcript = self.record_with(line, |asked| {
            assert_eq!(asked.role, "review");
            let mut text = format!("{}\n{}\n", asked.system, asked.user);
            for (path, bytes) in self.files("relay/checkouts") {
                text += &format!("{path}\n{}\n", String::from_utf8_lossy(&bytes));
            }
            given.push(text);
            Some(json!({"comments": comments}).to_string())
        });
        assert_eq!(given.len(), 1, "{transcript}");
        (transcript, given.remove(0))
    }

    /// As [`Self::run`], with a last argument that may hold spaces.
    pub fn run_with_text(&self, line: &str, text: &str) -> Transcript {
        Transcript::capture(self.command(line).arg(text))
    }
}

fn three_comments() -> Value {
    json!([
        {"file_path": "src/new.txt", "line_number": 2, "importance": "minor", "comment": "This line is flawed.", "based_on": ["R1", "P3.1"]},
        {"file_path": null, "line_number": null, "importance": "minor", "comment": "Why is this needed?"},
        {"file_path": "src/new.txt", "line_number": 4, "importance": "major", "comment": "This one comes last."},
    ])
}

/// The commit's id is the one thing that differs between two runs of a test.
fn without_commit(text: &str) -> String {
    let commit = regex::Regex::new(r"\([0-9a-f]{8}\)").unwrap();
    commit.replace_all(text, "(12345678)").into_owned()
}
