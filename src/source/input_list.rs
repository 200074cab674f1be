//! `inputs.json`: which inputs a study rests on, by their hashes, for a study that does not carry them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::cores;
use crate::envelope::hash_value;
use crate::error::Result;
use crate::model::pull_request::{Comment, PullRequest, Revision, Thread};
use crate::model::time::Moment;
use crate::workspace::files::Files;
use crate::workspace::{json, layout, text};

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
pub struct InputList {
    format: u32,
    pub pseudonymized: bool,
    /// Oldest first.
    pub prs: Vec<ListedPr>,
    /// The hashes of imported files, by path.
    pub files: BTreeMap<String, String>,
}

/// The hashes cover what the stages read of a PR, and not what a forge changes by itself, such as whether a thread is
/// outdated. They are part of the format, so the fields below must stay as they are.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListedPr {
    pub number: u64,
    /// People go on commenting after a study has collected a PR. What is newer than this is not part of the study.
    pub last_comment_at: Option<Moment>,
    text_sha256: String,
    threads_sha256: String,
    /// `None` for a file that left its revisions to git.
    revisions_sha256: Option<String>,
}

/// An input that is not as the list says.
#[derive(Debug, Serialize)]
pub struct Mismatch {
    /// `PR 12`, or the path of a file.
    pub input: String,
    pub problem: String,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.input, self.problem)
    }
}

impl ListedPr {
    pub fn new(pr: &PullRequest) -> Self {
        let comments = pr.review_threads.iter().flat_map(|thread| &thread.comments);
        let last_comment_at = comments
            .filter_map(|comment| comment.created_at.clone())
            .max_by_key(Moment::instant);
        let text = json!([
            pr.project,
            pr.title,
            pr.body,
            pr.author,
            seconds(pr.merged_at.as_ref())
        ]);
        let threads: Value = pr.review_threads.iter().map(thread_fields).collect();
        let revisions = pr.revisions.as_ref().map(|revisions| {
            let fields = revisions.iter().map(revision_fields).collect();
            Value::Array(vec![json!(pr.final_head_sha), fields])
        });
        Self {
            number: pr.number,
            last_comment_at,
            text_sha256: hash_value(&text),
            threads_sha256: hash_value(&threads),
            revisions_sha256: revisions.as_ref().map(hash_value),
        }
    }

    /// The parts in which `pr` is not the listed one.
    fn changed_parts(&self, pr: &PullRequest) -> Vec<&'static str> {
        let found = Self::new(pr);
        let mut parts = Vec::new();
        if found.text_sha256 != self.text_sha256 {
            parts.push("its title, description, author or date");
        }
        if found.threads_sha256 != self.threads_sha256 {
            parts.push("its threads");
        }
        if self.revisions_sha256.is_some() && found.revisions_sha256 != self.revisions_sha256 {
            parts.push("its revisions");
        }
        parts
    }
}

fn seconds(moment: Option<&Moment>) -> Option<i64> {
    moment.map(|moment| moment.instant().as_second())
}

fn thread_fields(thread: &Thread) -> Value {
    let comment_fields = |comment: &Comment| {
        let place = json!([comment.commit_sha, comment.file_path, comment.line_number]);
        json!([
            comment.author,
            comment.is_by_bot(&[]),
            comment.body,
            place,
            seconds(comment.created_at.as_ref())
        ])
    };
    thread.comments.iter().map(comment_fields).collect()
}

fn revision_fields(revision: &Revision) -> Value {
    let Revision {
        head_sha,
        merge_base_sha,
        tree,
        diff,
        title,
        description,
        is_merged,
        // It follows from the tree and the diff.
        generated: _,
    } = revision;
    json!([
        head_sha,
        merge_base_sha,
        tree,
        diff,
        title,
        description,
        is_merged
    ])
}

/// The hash of an imported file's value, so that it does not matter how the file was saved. `None` if it is not there.
pub fn file_hash(files: &Files, path: &str) -> Result<Option<String>> {
    Ok(files.json::<Value>(path)?.as_ref().map(hash_value))
}

impl InputList {
    pub fn new(pseudonymized: bool, prs: Vec<ListedPr>, files: BTreeMap<String, String>) -> Self {
        Self {
            format: FORMAT,
            pseudonymized,
            prs,
            files,
        }
    }

    /// `None` in a project that has no such list, as is usual.
    pub fn load(files: &Files) -> Result<Option<Self>> {
        let path = files.path(layout::INPUT_LIST);
        match text::read(&path)? {
            Some(content) => json::parse_versioned(&path, &content, FORMAT).map(Some),
            None => Ok(None),
        }
    }

    pub fn store(&self, files: &Files) -> Result<()> {
        text::write(&files.path(layout::INPUT_LIST), &json::pretty(self))
    }

    /// Where each listed input belongs.
    pub fn paths(&self) -> impl Iterator<Item = String> {
        let prs = self
            .prs
            .iter()
            .map(|pr| layout::pull_request(layout::COLLECTED, pr.number));
        prs.chain(self.files.keys().cloned())
    }

    /// The listed inputs that are missing or have changed.
    pub fn mismatches(&self, files: &Files) -> Result<Vec<Mismatch>> {
        let changes = cores::try_map(&self.prs, |listed| {
            let path = layout::pull_request(layout::COLLECTED, listed.number);
            let stored = files.json::<PullRequest>(&path);
            stored.map(|stored| stored.map(|pr| listed.changed_parts(&pr)))
        })?;
        let mut mismatches = Vec::new();
        for (listed, changed_parts) in self.prs.iter().zip(changes) {
            let problem = match changed_parts {
                None => "has not been collected".to_owned(),
                Some(parts) if parts.is_empty() => continue,
                Some(parts) => {
                    format!("has changed since the study, in {}", parts.join(" and in "))
                }
            };
            mismatches.push(Mismatch {
                input: format!("PR {}", listed.number),
                problem,
            });
        }
        for (path, listed_hash) in &self.files {
            let problem = match file_hash(files, path)? {
                None => "has not been imported",
                Some(hash) if hash == *listed_hash => continue,
                Some(_) => "has changed since the study",
            };
            mismatches.push(Mismatch {
                input: path.clone(),
                problem: problem.to_owned(),
            });
        }
        Ok(mismatches)
    }
}
