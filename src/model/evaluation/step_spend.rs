//! What a step of the pipeline cost, in dollars and in tokens.

use serde::Serialize;

use crate::model::spend::{self, Charge, Tokens};

#[derive(Clone, Debug, Serialize)]
pub struct TokenCount {
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub total_tokens: Option<u64>,
    pub cache_read: Option<u64>,
    pub cache_creation: Option<u64>,
    pub input_uncached: Option<u64>,
    /// Null where a stage from elsewhere gives only its total cost.
    pub n_calls: Option<usize>,
}

/// What one step of the pipeline was charged.
#[derive(Clone, Debug, Default)]
pub struct StepSpend {
    pub charges: Vec<Charge>,
    /// Whether some charge stands for a whole stage and not for one call.
    pub is_lumped: bool,
}

impl StepSpend {
    pub fn joined<'a>(steps: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        for step in steps {
            all.charges.extend(step.charges.iter().cloned());
            all.is_lumped |= step.is_lumped;
        }
        all
    }

    pub fn cost(&self) -> Option<f64> {
        spend::total_cost(&self.charges)
    }

    pub fn known_cost(&self) -> f64 {
        self.charges
            .iter()
            .filter_map(|charge| charge.cost_usd)
            .fold(0.0, |sum, cost| sum + cost)
    }

    pub fn tokens(&self) -> TokenCount {
        let sum: Option<Tokens> = self.charges.iter().map(|charge| charge.tokens).sum();
        TokenCount {
            input_tokens: sum.map(|sum| sum.input()),
            output_tokens: sum.map(|sum| sum.output_tokens),
            total_tokens: sum.map(|sum| sum.input().saturating_add(sum.output_tokens)),
            cache_read: sum.map(|sum| sum.cache_read),
            cache_creation: sum.map(|sum| sum.cache_creation),
            input_uncached: sum.map(|sum| sum.input_uncached),
            n_calls: (!self.is_lumped).then_some(self.charges.len()),
        }
    }
}
