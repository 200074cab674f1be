//! The `triage` key: whether unmatched comments are sorted, and on how many cases.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::de::value::MapAccessDeserializer;
use serde::{Deserialize, Deserializer, de};

use crate::model::words::AnyOf;

/// `false`, `true`, or the sample's settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Triage(pub Option<TriageSample>);

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TriageSample {
    /// At most so many cases are triaged, the same ones under every condition.
    pub cases: NonZeroUsize,
    pub seed: u32,
}

/// For the JSON Schema.
pub type Written = AnyOf<bool, TriageSample>;

impl Default for TriageSample {
    fn default() -> Self {
        Self {
            cases: const { NonZeroUsize::new(30).unwrap() },
            seed: 42,
        }
    }
}

/// Written out so that a misspelt key keeps its own error.
impl<'de> Deserialize<'de> for Triage {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> de::Visitor<'de> for Either {
            type Value = Triage;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("true, false, or a sample such as {cases: 50, seed: 1}")
            }

            fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<Triage, E> {
                Ok(Triage(is_on.then(TriageSample::default)))
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Triage, A::Error> {
                let sample = TriageSample::deserialize(MapAccessDeserializer::new(map))?;
                Ok(Triage(Some(sample)))
            }
        }

        deserializer.deserialize_any(Either)
    }
}
