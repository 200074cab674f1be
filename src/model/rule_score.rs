//! What SWE-CARE's rule-based evaluator says about one review, under that evaluator's field names.

use serde::{Deserialize, Serialize};

/// A true positive's combined score is above this.
const TRUE_POSITIVE: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleScore {
    /// The mean of `f1` and the two average similarities.
    pub score: f64,
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
    /// The mean of the next two, which are means over all remarks, matched or not.
    pub average_match_score: f64,
    pub average_location_similarity: f64,
    pub average_description_similarity: f64,
    pub num_predicted: usize,
    pub num_reference: usize,
    pub num_true_positives: usize,
    /// One for each remark, in their order. Empty if there are no references.
    pub matches: Vec<RuleMatch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleMatch {
    pub predicted_idx: usize,
    /// -1 if the remark got no reference. Its scores are then 0.
    pub reference_idx: i64,
    pub location_similarity: f64,
    pub description_similarity: f64,
    pub combined_score: f64,
    /// The score is high enough for a true positive, but the strict rule rejects the match.
    /// Under the published rule, this is always false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disqualified: bool,
}

impl RuleMatch {
    /// The reference's index, if this match is a true positive.
    pub fn true_positive(&self) -> Option<usize> {
        if self.combined_score > TRUE_POSITIVE && !self.disqualified {
            usize::try_from(self.reference_idx).ok()
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_match_tells_whether_it_is_a_true_positive() {
        for (reference, combined, more, expected) in [
            (2, 0.6, "", Some(2)),
            (2, 0.5, "", None),
            (-1, 0.6, "", None),
            (2, 0.6, r#","disqualified":true"#, None),
        ] {
            let stored = format!(
                r#"{{"predicted_idx":0,"reference_idx":{reference},"location_similarity":1.0,"description_similarity":0.2,"combined_score":{combined}{more}}}"#
            );
            let read: RuleMatch = serde_json::from_str(&stored).unwrap();
            assert_eq!(read.true_positive(), expected, "{stored}");
            assert_eq!(serde_json::to_string(&read).unwrap(), stored);
        }
    }
}
