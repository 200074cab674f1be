//! What `import` stores in `1_imported`: cases, other tools' reviews, and a benchmark's saved judgments.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::case::{CaseId, Labels, Position, Severity, Task};
use super::diff::Diff;
use super::finding_scope::FindingScope;
use super::instance::{Instance, ThreadComment};
use super::localization::FullName;
use super::pull_request::Sha;
use super::review::AiComment;
use super::span::Span;
use super::verdict::Verdict;

pub const FORMAT: u32 = 1;

/// `cases/<id>.json`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedCase {
    pub format: u32,
    pub id: CaseId,
    pub url: Option<String>,
    pub title: String,
    #[serde(default)]
    pub labels: Labels,
    pub references: Vec<GoldenComment>,
    /// Without it, only reviews from elsewhere can be judged on this case.
    pub change: Option<ImportedChange>,
    /// The commits that the golden set says its change is. They hold even if its PR went on after them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commits: Option<Commits>,
}

/// One commit, or all from the merge base of `base` and `head` up to `head`. Once a clone has been read, both are
/// full ids. Until then they are as the golden set wrote them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Commits {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<FullName>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    pub head: String,
}

impl Commits {
    /// `None` unless all of them are written in full, which is the only form that a remote can be asked for.
    pub fn full_ids(&self) -> Option<Vec<Sha>> {
        let names = self.base.iter().chain([&self.head]);
        names.map(|name| name.clone().try_into().ok()).collect()
    }
}

impl std::fmt::Display for Commits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.base {
            Some(base) => write!(f, "{base}...{}", self.head),
            None => f.write_str(&self.head),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GoldenComment {
    pub body: String,
    pub severity: Option<Severity>,
    pub category: Option<String>,
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub labels: BTreeMap<String, String>,
    #[serde(skip)]
    pub position: Option<Position>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportedChange {
    pub description: Option<String>,
    pub diff: String,
    pub head_sha: Option<Sha>,
    pub merge_base_sha: Option<Sha>,
    pub tree: Option<Sha>,
    #[serde(skip)]
    pub task: Option<Task>,
}

/// `instances/<id>.json`: a task instance with all its fields, known or not.
#[derive(Serialize, Deserialize)]
pub struct StoredInstance<T> {
    pub format: u32,
    pub instance: T,
}

/// The labels that an instance's metadata gives its case.
pub const DESCRIBED_BY: [&str; 3] = ["domain", "difficulty", "effort"];

impl ImportedCase {
    pub fn task(&self) -> Option<&Task> {
        self.change.as_ref()?.task.as_ref()
    }

    /// The repository whose clone holds its change, if it names one.
    pub fn repo(&self) -> Option<&FullName> {
        match self.task() {
            Some(task) => Some(&task.repo),
            None => self.commits.as_ref()?.repo.as_ref(),
        }
    }

    /// A case that was given no title goes by its id.
    pub fn has_own_title(&self) -> bool {
        self.title != self.id.as_str()
    }
}

/// `Rust` and `RUST` are one group in a breakdown, under the spelling that comes first.
pub fn unify_spellings<'a>(cases: impl Iterator<Item = &'a mut ImportedCase>) {
    let mut first_spellings = BTreeMap::new();
    let mut respell = |facet: &str, value: &str| {
        let key = (facet.to_owned(), value.trim().to_lowercase());
        let spelling = first_spellings
            .entry(key)
            .or_insert_with(|| value.trim().to_owned());
        spelling.clone()
    };
    for case in cases {
        for (facet, values) in &mut case.labels {
            let distinct: IndexSet<String> =
                values.iter().map(|value| respell(facet, value)).collect();
            *values = distinct.into_iter().collect();
        }
        for reference in &mut case.references {
            if let Some(category) = &mut reference.category {
                *category = respell("category", category);
            }
        }
    }
}

impl From<Instance> for ImportedCase {
    fn from(instance: Instance) -> Self {
        let metadata = instance.metadata;
        let effort = metadata
            .estimated_review_effort
            .map(|effort| effort.to_string());
        let described =
            DESCRIBED_BY
                .into_iter()
                .zip([metadata.problem_domain, metadata.difficulty, effort]);
        let facets = described.chain([
            ("repository", Some(instance.repo.to_string())),
            ("language", instance.language),
        ]);
        let mut labels = Labels::new();
        for (facet, value) in facets {
            if let Some(value) = value
                && !value.trim().is_empty()
            {
                labels.insert(facet.to_owned(), vec![value]);
            }
        }
        let reference = |comment: ThreadComment| GoldenComment {
            line_number: comment.anchor(),
            position: Some(Position {
                line: comment.line,
                diff_hunk: comment.diff_hunk,
            }),
            body: comment.text,
            file_path: Some(comment.path),
            severity: None,
            category: None,
            span: None,
            labels: BTreeMap::new(),
        };
        let commit = instance.commit_to_review;
        let merged = Diff::parse(instance.merged_patch.as_deref().unwrap_or_default());
        let task = Task {
            repo: instance.repo,
            statement: instance.problem_statement,
            commit: commit.head_commit.clone(),
            commit_message: commit.head_commit_message,
            merged_files: merged.files().into_iter().map(str::to_owned).collect(),
        };
        let change = ImportedChange {
            description: instance.body,
            diff: commit.patch_to_review,
            head_sha: Some(commit.head_commit),
            merge_base_sha: Some(instance.base_commit),
            tree: None,
            task: Some(task),
        };
        Self {
            format: FORMAT,
            id: instance.instance_id,
            url: None,
            title: instance.title,
            labels,
            references: instance
                .reference_review_comments
                .into_iter()
                .map(reference)
                .collect(),
            change: Some(change),
            commits: None,
        }
    }
}

/// `reviews/<condition>.json`. The tool was not run on a case that is absent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImportedReviews {
    pub format: u32,
    /// Who made them, and with what context, where their file's name says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setting: Option<String>,
    pub reviews: BTreeMap<CaseId, ImportedReview>,
}

impl Default for ImportedReviews {
    fn default() -> Self {
        Self {
            format: FORMAT,
            model: None,
            setting: None,
            reviews: BTreeMap::new(),
        }
    }
}

/// With neither comments nor text, the tool said nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImportedReview {
    pub comments: Vec<AiComment>,
    /// One long comment, still to be divided into issues.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Which of the issues in `text` count, unless all do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<FindingScope>,
    /// The answer that the comments were read from, and the steps that led to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trajectory: Option<Vec<String>>,
    /// Groups of comments that say the same, by their indices. If one of a group matches, the others count as matched.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub duplicates: Vec<Vec<usize>>,
}

impl ImportedReview {
    /// The comments that are not `matched` themselves, but say the same as one that is.
    pub fn duplicates_of(&self, matched: &BTreeSet<usize>) -> Vec<usize> {
        let has_match = |group: &&Vec<usize>| group.iter().any(|index| matched.contains(index));
        let members = self.duplicates.iter().filter(has_match).flatten().copied();
        members.filter(|index| !matched.contains(index)).collect()
    }
}

/// `judgments/<judge>.json`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedJudgments {
    pub format: u32,
    /// By condition, and then by case. Null is a judgment that failed.
    pub judgments: BTreeMap<String, BTreeMap<CaseId, Option<SavedJudgment>>>,
    /// By condition, the cases that this judge passed over on purpose.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub skipped: BTreeMap<String, BTreeSet<CaseId>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedJudgment {
    /// The comments that this judge was given. A benchmark may split a review differently for each judge.
    pub comments: Vec<AiComment>,
    /// `human_summary` is the whole golden comment.
    pub verdicts: Vec<Verdict>,
    /// Comments that matched some golden comment, where it is not recorded which.
    pub also_matched: Vec<usize>,
}
