//! Figures with their uncertainty, and what a comparison allows one to say.

use std::fmt;

use serde::Serialize;

use super::recipe::Recipe;
use super::words::parse_from_words;

/// With fewer PRs than this, an interval is rough.
pub const ROUGH_BELOW: usize = 30;

/// A p-value below this settles a comparison.
pub const SIGNIFICANCE_LEVEL: f64 = 0.05;

/// How a workspace gets from verdicts to conclusions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inference {
    /// Each comparison goes by its own p-value, from a test that assumes equal numbers of trials.
    Uncorrected,
    /// The p-value allows for unequal trials, and is corrected for the number of comparisons.
    Corrected,
}

impl From<Recipe> for Inference {
    fn from(recipe: Recipe) -> Self {
        match recipe {
            Recipe::One => Self::Uncorrected,
            Recipe::Two => Self::Corrected,
            #[cfg(test)]
            Recipe::Test => Self::Uncorrected,
        }
    }
}

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Estimate {
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Better,
    /// A learned condition's gain is settled, but not over the control, which it must beat to be better.
    Ahead,
    Worse,
    CannotTell,
}

parse_from_words!(Conclusion, "better" => Better, "ahead" => Ahead, "worse" => Worse, "cannot_tell" => CannotTell);

impl Conclusion {
    pub fn from_test(difference: f64, p_value: f64) -> Self {
        let is_significant = p_value < SIGNIFICANCE_LEVEL;
        if !is_significant {
            Self::CannotTell
        } else if difference > 0.0 {
            Self::Better
        } else {
            Self::Worse
        }
    }

    pub fn is_settled(self) -> bool {
        self != Self::CannotTell
    }
}

impl fmt::Display for Conclusion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Better => "better",
            Self::Ahead => "ahead",
            Self::Worse => "worse",
            Self::CannotTell => "cannot tell",
        })
    }
}

impl Estimate {
    pub fn excludes_zero(self) -> bool {
        self.interval
            .is_some_and(|(low, high)| low > 0.0 || high < 0.0)
    }
}

/// What paired verdicts say of a difference.
#[derive(Clone, Debug, Serialize)]
pub struct Evidence {
    pub n_prs: usize,
    pub n_comments: usize,
    pub difference: Estimate,
    pub is_rough: bool,
    /// By a two-sided permutation test over PRs, before any correction.
    pub p_value: f64,
    pub conclusion: Conclusion,
    /// The smallest difference that these comments would detect with 80% power. Null if they could detect none.
    pub smallest_detectable: Option<f64>,
    /// Set if one cannot tell.
    pub to_settle: Option<Needed>,
}

/// About how many reference comments in all would detect `difference` with 80% power.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Needed {
    pub comments: u64,
    pub difference: f64,
}

/// How well a text metric can stand in for the judge.
#[derive(Clone, Debug, Serialize)]
pub struct Calibration {
    /// Calling every score from here up a match agrees best with the judge.
    pub threshold: f64,
    /// Measured on the verdicts that the threshold was chosen on, so it is too high.
    pub kappa: f64,
    /// Measured on PRs that the threshold was not chosen on.
    pub cross_validated_kappa: Estimate,
    pub auc: f64,
    pub n_verdicts: usize,
}
