//! The files of `8_case_studies`: the comments behind the scores.

use std::collections::BTreeMap;

use serde::Serialize;

use super::case::{Case, CaseId};
use super::evaluation::ByName;
use super::review::AiComment;
use super::verdict::Finding;

pub const THRESHOLDS: Thresholds = Thresholds {
    low_rouge: 0.15,
    high_rouge: 0.30,
};

/// Names one reference comment.
#[derive(Clone, Debug, Serialize)]
pub struct CommentKey {
    pub case: CaseId,
    pr_number: Option<u64>,
    head_sha: Option<String>,
    pub human_comment_index: usize,
    pub human_file: Option<String>,
    pub human_line: Option<u64>,
}

impl CommentKey {
    pub fn new(case: &Case, index: usize) -> Self {
        let revision = case.revision();
        Self {
            case: case.id.clone(),
            pr_number: revision.map(|revision| revision.pr_number),
            head_sha: revision.map(|revision| revision.head_sha.short().to_owned()),
            human_comment_index: index,
            human_file: case.references[index].file_path.clone(),
            human_line: case.references[index].line_number,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct RecallVsSimilarity {
    pub project: String,
    pub thresholds: Thresholds,
    pub conditions: Vec<String>,
    pub all_records: ByName<Vec<Record>>,
    pub buckets: ByName<BTreeMap<Bucket, Vec<Record>>>,
}

#[derive(Debug, Serialize)]
pub struct Thresholds {
    pub low_rouge: f64,
    pub high_rouge: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Bucket {
    /// Caught in other words.
    A,
    /// Missed, although some AI comment shares its words.
    B,
    /// The other matches.
    C,
    /// The other misses.
    D,
}

/// One reference comment under one condition.
#[derive(Clone, Debug, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub key: CommentKey,
    pub human_text: String,
    pub judge_verdict: Finding,
    pub matched_ai_comment_index: Option<usize>,
    pub judge_reasoning: String,
    pub matched_ai: Quoted,
    pub top_rouge: Nearest,
    pub top_chrf: Nearest,
    pub n_ai_comments: usize,
}

impl Record {
    pub fn bucket(&self) -> Bucket {
        match self.judge_verdict {
            Finding::Match if self.top_rouge.score < THRESHOLDS.low_rouge => Bucket::A,
            Finding::NoMatch if self.top_rouge.score > THRESHOLDS.high_rouge => Bucket::B,
            Finding::Match => Bucket::C,
            Finding::NoMatch => Bucket::D,
        }
    }
}

/// An AI comment. The default stands for none.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Quoted {
    pub ai_text: String,
    pub ai_file: Option<String>,
    pub ai_line: Option<u64>,
}

impl From<&AiComment> for Quoted {
    fn from(comment: &AiComment) -> Self {
        Self {
            ai_text: comment.comment.clone(),
            ai_file: comment.file_path.clone(),
            ai_line: comment.line_number,
        }
    }
}

/// The AI comment that a text metric scores highest.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Nearest {
    pub score: f64,
    pub ai_index: Option<usize>,
    #[serde(flatten)]
    pub comment: Quoted,
}

#[derive(Debug, Serialize)]
pub struct LostComments {
    pub project: String,
    pub comparison: String,
    /// The comments that both conditions were judged on.
    pub n_paired: usize,
    pub n_lost: usize,
    pub lost_cases: Vec<Lost>,
}

#[derive(Debug, Serialize)]
pub struct Lost {
    #[serde(flatten)]
    pub key: CommentKey,
    pub human_text: String,
    pub category: String,
    pub dimension: String,
    /// The condition that caught it, and then the one that did not.
    #[serde(flatten)]
    pub sides: ByName<Side>,
}

#[derive(Debug, Serialize)]
pub struct Side {
    pub top_rouge_score: f64,
    pub top_rouge_ai_text: String,
    pub top_rouge_ai_file: Option<String>,
    pub top_rouge_ai_line: Option<u64>,
    pub n_ai_comments: usize,
    pub judge_verdict: Finding,
    pub matched_ai_comment_index: Option<usize>,
    pub matched_ai: Quoted,
    pub judge_reasoning: String,
}

impl From<Record> for Side {
    fn from(record: Record) -> Self {
        Self {
            top_rouge_score: record.top_rouge.score,
            top_rouge_ai_text: record.top_rouge.comment.ai_text,
            top_rouge_ai_file: record.top_rouge.comment.ai_file,
            top_rouge_ai_line: record.top_rouge.comment.ai_line,
            n_ai_comments: record.n_ai_comments,
            judge_verdict: record.judge_verdict,
            matched_ai_comment_index: record.matched_ai_comment_index,
            matched_ai: record.matched_ai,
            judge_reasoning: record.judge_reasoning,
        }
    }
}

/// The misses that have an AI comment on their very line, where a judge is most likely to be too strict.
#[derive(Debug, Serialize)]
pub struct SameLineAudit {
    pub project: String,
    pub conditions: Vec<String>,
    pub by_condition: ByName<SameLine>,
    pub pooled: Misses,
}

#[derive(Debug, Serialize)]
pub struct SameLine {
    #[serde(flatten)]
    pub counts: Misses,
    pub candidates: Vec<Candidate>,
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Misses {
    pub n_no_match: usize,
    pub n_same_line_candidates: usize,
}

impl std::iter::Sum for Misses {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, next| Self {
            n_no_match: sum.n_no_match + next.n_no_match,
            n_same_line_candidates: sum.n_same_line_candidates + next.n_same_line_candidates,
        })
    }
}

#[derive(Debug, Serialize)]
pub struct Candidate {
    #[serde(flatten)]
    pub key: CommentKey,
    pub human_text: String,
    pub human_summary: String,
    pub judge_reasoning: String,
    pub same_line_ai_comments: Vec<OnTheLine>,
}

#[derive(Debug, Serialize)]
pub struct OnTheLine {
    pub ai_comment_index: usize,
    pub ai_comment: String,
}
