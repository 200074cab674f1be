//! Triage: what the AI comments that matched no reference comment are, and how far that can be trusted.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::case::CaseId;
use super::estimate::Estimate;
use super::review::AiComment;
use super::words::parse_from_words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// It is true, and should be mended before the merge.
    Real,
    /// It is true, but merging without it would do no harm.
    Minor,
    Wrong,
    /// Another comment of the review makes the same point.
    Repeat,
}
parse_from_words!(Kind, "real" => Real, "minor" => Minor, "wrong" => Wrong, "repeat" => Repeat);

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Real, Kind::Minor, Kind::Wrong, Kind::Repeat];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Kind::Real => "real problem",
            Kind::Minor => "fair but minor",
            Kind::Wrong => "wrong",
            Kind::Repeat => "repeat",
        })
    }
}

/// One unmatched comment, as triage found it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SortedComment {
    /// The number that verdicts know the comment by.
    pub index: usize,
    pub kind: Kind,
    /// The comment that it repeats, if it is a repeat.
    pub repeats: Option<usize>,
    pub reasoning: String,
}

/// The index of the comment that made the point first. It is `None` if the repeats lead round in a circle.
pub fn original(all: &[SortedComment], mut index: usize) -> Option<usize> {
    for _ in 0..=all.len() {
        let sorted = all.iter().find(|sorted| sorted.index == index);
        match sorted.and_then(|sorted| sorted.repeats) {
            Some(repeated) => index = repeated,
            None => return Some(index),
        }
    }
    None
}

/// How many comments are of each kind.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct KindCounts {
    pub real: usize,
    pub minor: usize,
    pub wrong: usize,
    pub repeat: usize,
}

impl KindCounts {
    pub fn add(&mut self, kind: Kind) {
        match kind {
            Kind::Real => self.real += 1,
            Kind::Minor => self.minor += 1,
            Kind::Wrong => self.wrong += 1,
            Kind::Repeat => self.repeat += 1,
        }
    }

    pub fn get(self, kind: Kind) -> usize {
        match kind {
            Kind::Real => self.real,
            Kind::Minor => self.minor,
            Kind::Wrong => self.wrong,
            Kind::Repeat => self.repeat,
        }
    }

    pub fn total(self) -> usize {
        self.real + self.minor + self.wrong + self.repeat
    }
}

/// One condition's comments on the sampled cases.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TriageScores {
    /// The sampled cases that were judged and triaged.
    pub cases: usize,
    pub n_prs: usize,
    pub matched: usize,
    /// It is more than the sum of the kinds if a review was so long that only a sample of it was triaged.
    pub unmatched: usize,
    #[serde(flatten)]
    pub kinds: KindCounts,
    /// The real problems, and the best match of each reference comment that was caught.
    pub useful_per_case: Estimate,
    pub wrong_per_case: Estimate,
}

/// A comment as the files that people keep name it. It says nothing of the condition, and outlasts a new order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct NamedComment {
    pub case: CaseId,
    pub file_path: Option<String>,
    pub line_number: Option<u64>,
    pub comment: String,
}

impl NamedComment {
    pub fn new(case: &CaseId, comment: &AiComment) -> Self {
        let named = Self {
            case: case.clone(),
            file_path: comment.file_path.clone(),
            line_number: comment.line_number,
            comment: comment.comment.clone(),
        };
        named.normalized()
    }

    /// Line ends and outer spaces make no other comment.
    pub fn normalized(self) -> Self {
        Self {
            comment: self.comment.replace("\r\n", "\n").trim().to_owned(),
            ..self
        }
    }
}

/// What a rater says of a comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Real,
    Minor,
    /// Real or minor, for labels from elsewhere that only accept or reject.
    Valid,
    Wrong,
    Repeat,
}
parse_from_words!(Label, "real" => Real, "minor" => Minor, "valid" => Valid, "wrong" => Wrong, "repeat" => Repeat);

impl Label {
    /// Whether the rater finds that the comment holds. Calling it a repeat does not say.
    pub fn holds(self) -> Option<bool> {
        match self {
            Label::Real | Label::Minor | Label::Valid => Some(true),
            Label::Wrong => Some(false),
            Label::Repeat => None,
        }
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Label::Real => Kind::Real.fmt(f),
            Label::Minor => Kind::Minor.fmt(f),
            Label::Valid => f.write_str("valid"),
            Label::Wrong => Kind::Wrong.fmt(f),
            Label::Repeat => Kind::Repeat.fmt(f),
        }
    }
}

/// How far triage agrees with a rater.
#[derive(Debug, Default, Serialize)]
pub struct TriageAgreement {
    pub triaged: usize,
    pub labeled: usize,
    pub n_prs: usize,
    /// By the rater's label, the kinds that triage gave.
    pub by_label: std::collections::BTreeMap<Label, KindCounts>,
    /// The rest is about whether a comment holds or is wrong. A repeat counts as the comment that it repeats.
    pub both_hold: usize,
    pub only_rater_holds: usize,
    pub only_triage_holds: usize,
    pub both_wrong: usize,
    pub agreement: Estimate,
    pub kappa: Estimate,
}

/// An unmatched comment that could become a reference comment.
#[derive(Debug, Serialize)]
pub struct Find {
    /// `<condition>/<case>/<index>`
    pub name: String,
    pub condition: String,
    #[serde(flatten)]
    pub comment: NamedComment,
    pub kind: Kind,
    pub reasoning: String,
    pub label: Option<Label>,
}
