//! `prices:`: what a call costs when its agent does not say.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::model::spend::Tokens;

/// In US dollars: for a million tokens of each kind, and for each call.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub input: Option<f64>,
    pub output: Option<f64>,
    pub cache_read: Option<f64>,
    pub cache_write: Option<f64>,
    pub per_call: Option<f64>,
}

impl Price {
    pub fn check(&self) -> Result<()> {
        let token_prices = [self.input, self.output, self.cache_read, self.cache_write];
        let mut stated = token_prices.into_iter().chain([self.per_call]).flatten();
        if !stated.all(|usd| usd >= 0.0 && usd.is_finite()) {
            return Err(Error::input("a price cannot be negative"));
        }
        let is_by_tokens = self.input.is_some() && self.output.is_some();
        let is_only_per_call = self.per_call.is_some() && token_prices.iter().all(Option::is_none);
        if is_by_tokens || is_only_per_call {
            Ok(())
        } else {
            Err(Error::input(
                "a price has both `input` and `output`, or just `per_call`",
            ))
        }
    }

    /// Fills in the cache prices that are not stated, at the multiples of the input price that Anthropic lists.
    pub fn with_anthropic_cache_rates(self) -> Self {
        Self {
            cache_read: self.cache_read.or(self.input.map(|input| input / 10.0)),
            cache_write: self.cache_write.or(self.input.map(|input| input * 1.25)),
            ..self
        }
    }

    /// How much less these tokens cost than they would without a cache. Writing to it can make that negative.
    pub fn cache_saving(&self, tokens: Tokens) -> Option<f64> {
        let uncached = Tokens {
            input_uncached: tokens.input(),
            output_tokens: tokens.output_tokens,
            ..Tokens::default()
        };
        Some(self.cost(Some(uncached))? - self.cost(Some(tokens))?)
    }

    /// `None` if the price is by tokens and they are unknown.
    pub fn cost(&self, tokens: Option<Tokens>) -> Option<f64> {
        let Some((input, output)) = self.input.zip(self.output) else {
            return self.per_call;
        };
        let tokens = tokens?;
        let parts = [
            (tokens.input_uncached, input),
            (tokens.cache_read, self.cache_read.unwrap_or(input)),
            (tokens.cache_creation, self.cache_write.unwrap_or(input)),
            (tokens.output_tokens, output),
        ];
        let token_cost: f64 = parts
            .iter()
            .map(|(count, usd)| *count as f64 * usd / 1e6)
            .sum();
        Some(token_cost + self.per_call.unwrap_or(0.0))
    }
}

/// By the name of a model, or else of an agent.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
pub struct Prices(pub IndexMap<String, Price>);

impl Prices {
    pub fn get(&self, agent: &str, model: &str) -> Option<Price> {
        self.0.get(model).or(self.0.get(agent)).copied()
    }
}
