//! A case: one change to review, and the reference comments that it is scored against.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::diff::Diff;
use super::folder_name::check_folder_name;
use super::generated::ShortenedDiff;
use super::localization::FullName;
use super::pull_request::Sha;
use super::span::Span;
use super::spelling::path;
use super::words::parse_from_words;

/// A line of `testable_revisions.json`. It shows as `pr_12/rev_840d9ffe`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TestableRevision {
    pub pr_number: u64,
    pub head_sha: Sha,
    pub merge_base_sha: Sha,
    #[serde(default)]
    pub thread_count: usize,
    #[serde(default)]
    pub is_final_revision: bool,
}

impl TestableRevision {
    pub fn id(&self) -> CaseId {
        CaseId::of_revision(self.pr_number, &self.head_sha)
    }
}

/// The one name of a case, in paths, slots and reports: `pr_12/rev_840d9ffe`, or `owner__name-12@840d9ff`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct CaseId(String);

/// It names folders, so each of its parts must be plain.
impl TryFrom<String> for CaseId {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        for part in id.split(['/', '@']) {
            check_folder_name("case", part)?;
        }
        Ok(Self(id))
    }
}

/// By facet, such as `language`, the values that a case has.
pub type Labels = BTreeMap<String, Vec<String>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Severity {
    Critical,
    High,
    Medium,
    Low,
}
parse_from_words!(Severity, "low" => Low, "medium" => Medium, "high" => High, "critical" => Critical);

impl CaseId {
    pub fn of_revision(pr_number: u64, head: &Sha) -> Self {
        Self(format!("pr_{pr_number}/rev_{}", head.short()))
    }

    /// The name of one of its reference comments.
    pub fn reference(&self, index: usize) -> String {
        format!("{self}/idx_{index}")
    }

    /// The part that the cases of one PR share.
    pub fn pr(&self) -> &str {
        self.0.split(['/', '@']).next().unwrap_or_default()
    }

    /// Whether `name` is this id, the part that its PR's cases share, or that PR's number.
    pub fn is_named_by(&self, name: &str) -> bool {
        let number = self
            .pr()
            .rsplit(['-', '_'])
            .next()
            .filter(|last| last.parse::<u64>().is_ok());
        name == self.0 || name == self.pr() || Some(name) == number
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CaseId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Debug)]
pub struct Case {
    pub id: CaseId,
    pub origin: CaseOrigin,
    /// The PR's title as it ended up.
    pub title: String,
    pub references: Vec<ReferenceComment>,
}

/// Where a case comes from, with what only cases from there have.
#[derive(Clone, Debug)]
pub enum CaseOrigin {
    /// A revision of a PR that the split keeps out of tuning.
    HeldOut {
        revision: TestableRevision,
        /// The PR's description as it ended up.
        description: Option<String>,
    },
    Imported {
        labels: Labels,
        /// Whether it came with a change to show to a reviewer.
        has_change: bool,
        /// The address of its PR, as the golden set gives it.
        url: Option<String>,
    },
}

impl Case {
    pub fn revision(&self) -> Option<&TestableRevision> {
        match &self.origin {
            CaseOrigin::HeldOut { revision, .. } => Some(revision),
            CaseOrigin::Imported { .. } => None,
        }
    }

    /// An imported case keeps its description in its change, so it has none here.
    pub fn description(&self) -> Option<&str> {
        match &self.origin {
            CaseOrigin::HeldOut { description, .. } => description.as_deref(),
            CaseOrigin::Imported { .. } => None,
        }
    }

    pub fn labels(&self) -> &Labels {
        static NO_LABELS: Labels = Labels::new();
        match &self.origin {
            CaseOrigin::HeldOut { .. } => &NO_LABELS,
            CaseOrigin::Imported { labels, .. } => labels,
        }
    }

    /// Files that its repository is known to have: those of its diff, and those of its reference comments.
    pub fn known_files(&self, diff: &str) -> BTreeSet<String> {
        let mut files = Diff::parse(diff).into_files();
        let written: Vec<&str> = self
            .references
            .iter()
            .filter_map(|reference| reference.file_path.as_deref())
            .collect();
        let locator = path::Locator::new(&files, written.iter().copied(), &[]);
        let located: Vec<String> = written.iter().map(|path| locator.path(path)).collect();
        files.extend(located);
        files
    }

    pub fn promoted_references(&self) -> usize {
        self.references
            .iter()
            .filter(|reference| reference.author_kind == AuthorKind::Promoted)
            .count()
    }

    /// Whether there is a change to show to a reviewer.
    pub fn has_change(&self) -> bool {
        match self.origin {
            CaseOrigin::HeldOut { .. } => true,
            CaseOrigin::Imported { has_change, .. } => has_change,
        }
    }
}

/// All that a reviewer may know of a case.
#[derive(Clone, Debug)]
pub struct Change {
    pub title: String,
    pub description: String,
    pub diff: String,
    /// Set if the diff has files that a model is not shown.
    pub shortened: Option<ShortenedDiff>,
    pub tree: Option<Sha>,
    /// Where its context is read.
    pub base: Option<Sha>,
    /// Which clone holds it, if the project has several.
    pub repo: Option<FullName>,
    pub task: Option<Task>,
    /// What [`Self::numbered_diff`] gave, since every condition asks for it.
    pub numbered: OnceLock<String>,
}

impl Change {
    /// The diff as a prompt holds it.
    pub fn shown_diff(&self) -> &str {
        match &self.shortened {
            Some(shortened) => &shortened.text,
            None => &self.diff,
        }
    }

    /// The shown diff, with each line's number in the new file before it.
    pub fn numbered_diff(&self) -> &str {
        self.numbered
            .get_or_init(|| Diff::parse(self.shown_diff()).numbered())
    }

    pub fn is_left_out(&self, path: &str) -> bool {
        self.shortened
            .as_ref()
            .is_some_and(|shortened| shortened.left_out.contains(path))
    }
}

/// What a task instance knows of its change, and other cases do not.
#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub repo: FullName,
    /// The issues that the PR closes.
    pub statement: String,
    pub commit: Sha,
    pub commit_message: String,
    /// The files that the PR had changed when it was merged. Only the `oracle_merged` context gives them away.
    pub merged_files: Vec<String>,
}

/// Where a task instance's reference comment sits, as its forge states it.
#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    /// In the PR's last head. Absent once the thread is outdated.
    pub line: Option<u64>,
    pub diff_hunk: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ReferenceComment {
    pub body: String,
    pub author: String,
    pub author_kind: AuthorKind,
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    pub is_resolved: Option<bool>,
    pub category: String,
    pub dimension: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<Span>,
    /// By facet, what a golden set says of this comment besides its category.
    #[serde(skip)]
    pub labels: BTreeMap<String, String>,
    #[serde(skip)]
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthorKind {
    Human,
    Bot,
    /// A condition wrote it, and a person made it a reference comment. Its author is the condition.
    Promoted,
}

/// Where a comment sits, in words for a prompt.
pub fn place(file: Option<&str>, line: Option<u64>) -> String {
    match (file, line) {
        (Some(file), Some(line)) => format!("{file}:{line}"),
        (Some(file), None) => file.to_owned(),
        (None, _) => "general".to_owned(),
    }
}
