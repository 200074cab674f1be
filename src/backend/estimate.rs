//! What a call will cost: the mean of earlier ones like it, or else a guess from its size.

use std::collections::BTreeMap;

use serde::Serialize;

use super::reply;
use crate::config::{Price, Prices};
use crate::envelope::Request;
use crate::envelope::store::Store;
use crate::error::Result;
use crate::model::role::Role;
use crate::model::spend::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    EarlierCalls,
    PromptSize,
}

#[derive(Clone, Debug, Default)]
pub struct Estimator {
    prices: Prices,
    earlier: BTreeMap<CallKind, KnownCosts>,
}

/// Calls of the same kind are expected to cost about the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct CallKind {
    role: String,
    agent: String,
    model: String,
}

impl CallKind {
    fn new(request: &Request) -> Self {
        Self {
            role: request.role.clone(),
            agent: request.agent.clone(),
            model: request.model.clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
struct KnownCosts {
    sum: f64,
    count: usize,
}

impl Estimator {
    pub fn from_store(store: &Store, prices: &Prices) -> Result<Self> {
        let mut estimator = Self {
            prices: prices.clone(),
            earlier: BTreeMap::new(),
        };
        for entry in store.entries()?.0 {
            let envelope = entry.load()?;
            if let Some(cost) = reply::read(&envelope, prices)?.charge.cost_usd {
                estimator.learn(envelope.request(), cost);
            }
        }
        Ok(estimator)
    }

    pub fn learn(&mut self, request: &Request, cost: f64) {
        let costs = self.earlier.entry(CallKind::new(request)).or_default();
        costs.sum += cost;
        costs.count += 1;
    }

    /// What all the answers in the store cost, as far as is known.
    pub fn spent(&self) -> f64 {
        self.earlier.values().map(|costs| costs.sum).sum()
    }

    /// A request without prompts stands for one that cannot be built yet.
    pub fn cost(&self, request: &Request) -> Option<(f64, Basis)> {
        if let Some(costs) = self.earlier.get(&CallKind::new(request)) {
            return Some((costs.sum / costs.count as f64, Basis::EarlierCalls));
        }
        let price = self
            .prices
            .get(&request.agent, &request.model)
            .or_else(|| list_price(&request.model))?;
        Some((
            price.cost(Some(guessed_tokens(request)))?,
            Basis::PromptSize,
        ))
    }
}

/// Anthropic's list prices for a million input tokens, by a part of the model's name. The first that fits holds.
/// Output costs five times as much.
const LIST_PRICES: [(&str, f64); 11] = [
    ("fable", 10.0),
    ("mythos", 10.0),
    ("opus-4-1", 15.0),
    ("opus-4-2025", 15.0),
    ("opus-5-5", 4.0),
    ("opus", 5.0),
    ("sonnet-5", 2.0),
    ("sonnet", 3.0),
    ("haiku-5", 0.1),
    ("3-5-haiku", 0.8),
    ("haiku", 1.0),
];

/// A rough price for the model, which is used only for estimates.
pub(super) fn list_price(model: &str) -> Option<Price> {
    let (_, input) = LIST_PRICES
        .into_iter()
        .find(|(name, _)| model.contains(name))?;
    let price = Price {
        input: Some(input),
        output: Some(input * 5.0),
        ..Price::default()
    };
    Some(price.with_anthropic_cache_rates())
}

/// An agent with tools reads much more than its prompt, and thinks for longer.
fn guessed_tokens(request: &Request) -> Tokens {
    let (usual_prompt, output_tokens) = match Role::named(&request.role) {
        Some(Role::Filter | Role::Label) => (1_000, 500),
        Some(Role::Consolidate | Role::Review) => (10_000, 8_000),
        _ => (4_000, 2_000),
    };
    let prompt = match request.system_prompt.len() + request.user_prompt.len() {
        0 => usual_prompt,
        bytes => bytes as u64 / 4,
    };
    let read_with_tools = if request.tools.is_empty() { 0 } else { 20_000 };
    Tokens {
        input_uncached: prompt + read_with_tools,
        output_tokens,
        ..Tokens::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_price_goes_by_the_models_generation() {
        for (model, input) in [
            ("claude-sonnet-4-6[1m]", Some(3.0)),
            ("claude-sonnet-5-5", Some(2.0)),
            ("claude-opus-4-1-20250805", Some(15.0)),
            ("claude-opus-4-6", Some(5.0)),
            ("claude-opus-5-5", Some(4.0)),
            ("claude-fable-5-1", Some(10.0)),
            ("some-model", None),
        ] {
            let price = list_price(model);
            assert_eq!(price.and_then(|price| price.input), input, "{model}");
        }
    }
}
