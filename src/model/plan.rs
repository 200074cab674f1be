//! What a live run would ask, and about what it would cost.

use serde::Serialize;

use super::estimate::Needed;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Plan {
    pub stages: Vec<PlannedStage>,
    /// The calls whose requests can be built now.
    pub calls: Vec<PlannedCall>,
    /// Those of `calls` whose prompts will probably not fit in their model's context.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub too_large: Vec<OversizedCall>,
    /// The agents among them that are tools.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// Of the stages whose cost can be estimated.
    pub estimated_cost_usd: f64,
    /// What the recorded answers alone would change.
    pub files_changed: usize,
    /// Set if conditions will be compared.
    pub power: Option<Power>,
}

/// What a comparison over all the chosen projects can be expected to detect.
#[derive(Clone, Debug, Serialize)]
pub struct Power {
    /// Until the filter has run, these two are upper bounds.
    pub n_prs: usize,
    pub n_comments: usize,
    pub smallest_detectable: Option<f64>,
    pub to_detect: Needed,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlannedStage {
    pub project: String,
    pub stage: String,
    pub agent: String,
    pub model: String,
    /// Where the config chooses the model, in words for a message.
    #[serde(skip)]
    pub model_key: String,
    pub calls: usize,
    /// About how many more depend on answers that are not yet known.
    pub later_calls: usize,
    pub estimated_cost_usd: Option<f64>,
    /// Whether the estimate comes from earlier calls, and not from prompt sizes.
    pub is_from_earlier_calls: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct PlannedCall {
    pub slot: String,
    pub key: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct OversizedCall {
    pub slot: String,
    /// The model, or the agent if it names none.
    pub model: String,
    pub estimated_tokens: u64,
    pub context_tokens: u64,
}

impl Plan {
    pub fn all_calls(&self) -> usize {
        self.stages
            .iter()
            .map(|stage| stage.calls + stage.later_calls)
            .sum()
    }
}
