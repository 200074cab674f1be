//! The gap between two reviewers on a leaderboard or a scorecard, or between the two sides of a benchmark's `diff`.

use super::basis::{self, Measured};
use crate::metrics::f_score;
use crate::metrics::family::Decision;
use crate::metrics::power::{self, Level};
use crate::model::basis::{Coverage, Sides};
use crate::model::estimate::{Estimate, Inference};
use crate::model::gap::Gap;

/// The figure of `condition` less that of `other`, on the cases that both have.
pub struct Lead {
    pub condition: String,
    pub other: String,
    pub figures: Sides,
    pub difference: Estimate,
    pub n_prs: usize,
    pub coverage: Coverage,
    /// Whether the figure is recall, which no further comment can lower.
    pub is_recall: bool,
}

impl Lead {
    /// Recipe 1's rule for whether two rows are apart.
    pub fn is_apart_by_interval(&self) -> bool {
        f_score::is_apart(self.difference, self.n_prs)
    }

    /// `decision` is what the lead's test came to in its family.
    pub fn into_gap(self, decision: &Decision) -> Gap {
        let level = Level::shared_by(decision.sharing_the_level());
        let measured = Measured {
            figures: self.figures,
            difference: self.difference,
            smallest_detectable: self
                .difference
                .interval
                .and_then(|interval| power::detectable_from(interval, self.n_prs, level)),
            coverage: self.coverage,
        };
        let mut basis = basis::explain(&measured, decision);
        if self.is_recall
            && let Some(caveat) = basis::doubt_about_the_comments(&self.coverage, decision)
        {
            basis.caveats.insert(0, caveat);
        }
        Gap {
            is_apart: match decision.inference {
                Inference::Uncorrected => self.is_apart_by_interval(),
                Inference::Corrected => decision.conclusion.is_settled(),
            },
            condition: self.condition,
            other: self.other,
            n_prs: self.n_prs,
            difference: self.difference,
            p_value: decision.p_value,
            adjusted_p_value: decision.adjusted_p_value,
            conclusion: decision.conclusion,
            smallest_detectable: basis::smallest_detectable(&measured, &basis),
            basis: Some(basis),
        }
    }
}
