//! What decides a conclusion, beyond its difference and its p-value. It is shown and printed as JSON, and never stored.

use serde::Serialize;

use super::estimate::Inference;

#[derive(Clone, Debug, Serialize)]
pub struct Basis {
    #[serde(skip)]
    pub inference: Inference,
    /// The recall, F-score or score of each side, on the cases that were compared.
    pub figures: Sides,
    #[serde(flatten)]
    pub coverage: Coverage,
    /// How many comparisons were made together with this one, itself included.
    pub comparisons: usize,
    /// The p-value that allows for unequal trials and for all those comparisons. Recipe 2 goes by it.
    pub corrected_p_value: f64,
    /// The smallest detectable difference, if the baseline leaves room for so large a gain.
    pub detectable_gain: Option<f64>,
    /// The same, if the baseline has so much to lose.
    pub detectable_drop: Option<f64>,
    pub caveats: Vec<Caveat>,
}

impl Basis {
    /// The smallest detectable difference, if so large a one is possible in either direction.
    pub fn detectable(&self) -> Option<f64> {
        self.detectable_gain.or(self.detectable_drop)
    }
}

/// One figure of the two sides of a comparison.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Sides {
    pub condition: Option<f64>,
    pub baseline: Option<f64>,
}

/// Which cases a comparison rests on, and how much each side said on them.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Coverage {
    pub compared_cases: usize,
    /// Left out, because a review or a judgment of either side failed.
    pub failed_cases: usize,
    /// Left out, because only one side was run on them.
    pub not_run_cases: usize,
    /// The reference comments of the compared cases that were promoted from some condition's review.
    pub promoted_references: usize,
    /// AI comments in the mean review of a compared case.
    pub comments_per_case: Sides,
}

/// A fact that would change how a careful reader takes a conclusion.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Caveat {
    /// It has the better recall, and made markedly more comments.
    MoreComments,
    /// It has the worse recall, and made markedly fewer comments.
    FewerComments,
    /// A learned condition gains, in a project without the control.
    NoControl,
    /// A learned condition gains over another than the control, which the project has.
    NotAgainstControl,
    CasesLeftOut,
    /// The condition that found a promoted reference comment is sure to catch it.
    PromotedReferences,
    JudgeFailedValidation(FailedValidation),
    /// The verdicts of the two sides are those of different judges.
    DifferentJudges,
    /// Recipe 1 settles it by a p-value that is not corrected for the other comparisons.
    NotCorrected,
    /// Recipe 1 settles it by a test that a valid one does not bear out, as happens with unequal trials.
    NotConfirmed,
    /// One cannot tell only because of the correction for the other comparisons.
    LostToCorrection,
    /// One cannot tell, although the interval excludes zero.
    IntervalExcludesZero,
    /// It is settled, although the interval includes zero.
    IntervalIncludesZero,
    /// Recipe 1's smallest detectable difference is larger than any that can exist.
    ImpossibleDetectable,
}

/// The agreement of a judge that agrees too little with a rater.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FailedValidation {
    pub kappa: f64,
    pub n_labeled: usize,
    pub is_model_labelled: bool,
    /// The projects whose verdicts were rated.
    pub projects: Vec<String>,
}

/// A judge fails validation if its weighted kappa with a rater is below this.
pub const LEAST_KAPPA: f64 = 0.6;
