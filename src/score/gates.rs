//! The gates of `diff`, and the measure that each goes by.

use crate::model::comment_budget::within;
use crate::model::contrast::{Contrast, Gate};
use crate::model::estimate::Conclusion;
use crate::model::leaderboard::RankedBy;

const RECALL: &str = "recall";

/// The gates that the user asked for. Drops are in percentage points.
#[derive(Clone, Copy)]
pub struct Gates {
    pub fails_if_worse: bool,
    pub max_drop: Option<f64>,
    pub max_recall_drop: Option<f64>,
}

impl Gates {
    pub fn any(self) -> bool {
        self.any_by_headline() || self.max_recall_drop.is_some()
    }

    /// Whether some gate goes by the measure of the conclusion.
    pub fn any_by_headline(self) -> bool {
        self.fails_if_worse || self.max_drop.is_some()
    }

    pub fn apply(self, contrast: &Contrast) -> Vec<Gate> {
        let (conclusion, difference, _) = contrast.headline();
        let ranked_by = contrast
            .precision
            .as_ref()
            .map(|both| both.scoring.ranked_by);
        let measure = match ranked_by {
            Some(RankedBy::FScore { beta }) => format!("F{beta}"),
            Some(RankedBy::Recall) | None => RECALL.to_owned(),
        };
        let budget = contrast.comparison.budget;
        let measure = within(&measure, budget);
        let mut gates = Vec::new();
        if self.fails_if_worse {
            gates.push(Gate {
                name: "--fail-if-worse".to_owned(),
                passed: conclusion != Conclusion::Worse,
                measure: measure.clone(),
                difference,
                is_statistical: true,
            });
        }
        if let Some(most) = self.max_drop {
            gates.push(bound("--max-drop", most, &measure, difference));
        }
        if let Some(most) = self.max_recall_drop {
            let difference = recall_difference(contrast);
            let recall = within(RECALL, budget);
            gates.push(bound("--max-recall-drop", most, &recall, difference));
        }
        gates
    }
}

/// A measure that is not known meets no bound.
fn bound(flag: &str, most: f64, measure: &str, difference: Option<f64>) -> Gate {
    Gate {
        name: format!("{flag} {most}"),
        // The margin absorbs rounding, and is far below one comment.
        passed: difference.is_some_and(|difference| -100.0 * difference <= most + 1e-9),
        measure: measure.to_owned(),
        difference,
        is_statistical: false,
    }
}

/// A benchmark's tallies follow `--severity` and `--profile`. But they leave out a whole case if one of its golden comments has changed.
fn recall_difference(contrast: &Contrast) -> Option<f64> {
    match &contrast.precision {
        Some(precision) if contrast.changed_references.is_empty() => {
            let [before, after] = &precision.tallies;
            Some(after.recall.value? - before.recall.value?)
        }
        _ => contrast.comparison.evidence.difference.value,
    }
}
