//! The review of a branch, as `relo review --base` shows it.

use serde::Serialize;

use super::daily_rules::{Measurement, PastComment, RuleInUse};
use super::pull_request::Sha;

#[derive(Debug, Serialize)]
pub struct BranchReview {
    /// Absent if the review draws on no project's history.
    pub project: Option<String>,
    pub condition: String,
    /// As the user named it.
    pub base: String,
    /// The commit where the branch left it.
    pub merge_base: Sha,
    pub files: Vec<String>,
    /// The changed files that no model was shown, since they could hold a secret or are the workspace's own.
    pub files_left_out: Vec<String>,
    /// Those of `files` whose changes the model was not shown, since they are generated.
    pub generated_files: Vec<String>,
    /// The best first.
    pub comments: Vec<BranchComment>,
    /// How many more the reviewer made.
    pub comments_beyond_budget: usize,
    pub measurement: Measurement,
}

#[derive(Debug, Serialize)]
pub struct BranchComment {
    /// From the top of the clone. It is always a file that the branch has or deletes, and the line is one of its lines.
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    /// That line, and those around it.
    pub code: Vec<CodeLine>,
    pub level: Level,
    pub dimension: Option<String>,
    pub comment: String,
    pub rules: Vec<RuleInUse>,
    pub precedents: Vec<PastComment>,
    /// Its file and line, or else the nearest that the change adds. Code scanning and reviewdog need both.
    #[serde(skip)]
    pub anchor: Anchor,
}

#[derive(Clone, Debug, Default)]
pub struct Anchor {
    pub path: String,
    pub line: u64,
}

#[derive(Debug, Serialize)]
pub struct CodeLine {
    pub number: u64,
    pub text: String,
}

/// How much a comment matters. A model's is major or minor, and a tool's can be any.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[value(aliases = ["any", "low", "note", "info"])]
    Minor,
    #[value(aliases = ["warning", "moderate"])]
    Medium,
    #[value(aliases = ["high", "error"])]
    Major,
    Critical,
}

impl Level {
    /// From [`super::review::AiComment::severity_rank`].
    pub fn from_rank(rank: u8) -> Self {
        match rank {
            0 => Self::Critical,
            1 => Self::Major,
            2 => Self::Medium,
            _ => Self::Minor,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Minor => "minor",
            Self::Medium => "medium",
            Self::Major => "major",
            Self::Critical => "critical",
        }
    }
}
