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

/// A rough price for the model's family, which is used only for estimates.
fn list_price(model: &str) -> Option<Price> {
    let (_, input) = [("haiku", 1.0), ("sonnet", 3.0), ("opus", 5.0)]
        .into_iter()
        .find(|(family, _)| model.contains(family))?;
    Some(Price {
        input: Some(input),
        output: Some(input * 5.0),
        ..Price::default()
    })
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
