//! The check of the judge: its sample, its labels, and what they show.

pub mod manifest;

use serde::Serialize;

use super::case::ReferenceComment;
use super::case_studies::{Misses, SameLineAudit};
use super::evaluation::ByName;
use super::review::AiComment;
use super::verdict::Finding;

/// What a rater is asked. Rating is blind, so it leaves out the condition and all that the judge said.
pub struct Question<'a> {
    pub sample: String,
    pub title: &'a str,
    pub reference: &'a ReferenceComment,
    /// Each with its number.
    pub comments: Vec<(usize, &'a AiComment)>,
}

/// A rater's verdict on one reference comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Label {
    /// With the AI comment that matches. Labels from elsewhere may name none.
    Match(Option<usize>),
    NoMatch,
}

/// Estimates for all verdicts, drawn or not. An interval is `[low, high]`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Weighted {
    pub agreement: f64,
    pub agreement_95: [f64; 2],
    /// `None` if judge and rater always give one and the same verdict.
    pub kappa: Option<f64>,
    pub kappa_95: Option<[f64; 2]>,
    /// The size of a simple random sample that would be as precise.
    pub effective_n: f64,
}

/// How many of the sampled verdicts one rater has labelled.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Progress {
    pub n_expected: usize,
    pub n_labeled: usize,
    /// How many of the expected verdicts are on a review that has changed or is gone. Their labels are ignored.
    pub n_outdated: usize,
}

/// How far one rater agrees with the judge.
#[derive(Clone, Debug, Serialize)]
pub struct Agreement {
    /// The agent and model, if the labels are a model's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model_labelled_by: Option<String>,
    #[serde(flatten)]
    pub progress: Progress,
    pub pooled: Pooled,
    /// `None` if nothing is rated.
    pub weighted: Option<Weighted>,
}

/// The agreement over all labels. It is unweighted, so it describes only the sample.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Pooled {
    pub agreements: usize,
    pub n: usize,
    pub agreement: Option<f64>,
    /// 0 if nothing is rated.
    pub kappa: f64,
}

/// What `results` and `report` show. A rater who has labelled nothing is `None`.
#[derive(Clone, Debug, Serialize)]
pub struct JudgeCheck {
    pub rater: Option<Agreement>,
    pub model_labelled: Option<Agreement>,
}

/// `agreement.json`
#[derive(Debug, Serialize)]
pub struct Comparison {
    pub spec_version: &'static str,
    pub scheme: &'static str,
    #[serde(flatten)]
    pub rater: Breakdown,
    pub model_labelled: Option<Breakdown>,
}

#[derive(Debug, Serialize)]
pub struct Breakdown {
    #[serde(flatten)]
    pub overall: Agreement,
    pub per_stratum: ByName<Part>,
    pub per_class: ByName<Part>,
    pub per_project: ByName<Part>,
    pub disagreements: Vec<Disagreement>,
}

/// The unweighted agreement over a subset of the labels.
#[derive(Debug, Serialize)]
pub struct Part {
    pub labeled: usize,
    pub agreements: usize,
    pub rate: Option<f64>,
    pub kappa: f64,
}

#[derive(Debug, Serialize)]
pub struct Disagreement {
    pub sample_folder: String,
    pub sample_key: String,
    pub judge_verdict: Finding,
}

#[derive(Debug, Serialize)]
pub struct Audit {
    pub projects: ByName<SameLineAudit>,
    pub pooled: Misses,
    /// `None` if no sample is drawn.
    pub agreement: Option<Comparison>,
}

/// How much is rated. A rater reads this, so it leaves out the conditions and the judge's verdicts.
#[derive(Debug, Serialize)]
pub struct Status {
    #[serde(flatten)]
    pub progress: Progress,
    pub n_model_labelled: usize,
    /// The folders that have a verdict left to rate.
    pub unfinished: Vec<String>,
}

/// What `validate setup` drew.
#[derive(Debug, Serialize)]
pub struct Setup {
    pub master_seed: i64,
    pub pooled_target: usize,
    pub strata: ByName<Cell>,
    pub n_samples: usize,
    pub n_new_samples: usize,
    pub n_expected: usize,
}

#[derive(Debug, Serialize)]
pub struct Cell {
    pub pool_size: usize,
    pub drawn: usize,
}
