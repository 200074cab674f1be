//! An entry under `conditions:`, and the conditions that it stands for.

use std::marker::PhantomData;
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::{Deserialize, Deserializer, de};

use super::{Condition, GENERIC, Output, Rules, check_folder_name, plain_name};
use crate::model::context::Context;
use crate::model::words::AnyOf;

const MOST_CELLS: usize = 1_000;

#[derive(Clone, Debug, Default)]
pub(super) struct Repeats {
    /// The other cells of its matrix.
    cells: Vec<Condition>,
    trials: Option<NonZeroU8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Condition")]
pub struct Mapping {
    name: Option<String>,
    #[schemars(with = "Option<Names>")]
    agent: Option<Axis<String>>,
    #[schemars(with = "Option<Names>")]
    model: Option<Axis<String>>,
    /// none, oracle, oracle_merged, bm25_k5, code_k5 or all_k10, perhaps with _skeleton after it.
    #[schemars(with = "Option<Names>")]
    context: Option<Axis<Context>>,
    /// In characters, for the issue, the diff and the files together.
    context_limit: Option<NonZeroUsize>,
    /// A file, in place of the reviewer's system prompt.
    prompt: Option<PathBuf>,
    /// tuned_N, tuned_all, none, or a file.
    rules: Option<String>,
    #[serde(default)]
    output: Output,
    trials: Option<NonZeroU8>,
}

/// These two are for the JSON Schema.
pub type Written = AnyOf<String, Mapping>;
type Names = AnyOf<String, Vec<String>>;

/// One value, or a list whose values each enter a condition's name.
enum Axis<T> {
    One(T),
    Each(Vec<T>),
}

/// Each value, with its part of the name.
fn values<T: Clone + ToString>(axis: &Option<Axis<T>>) -> Vec<(Option<T>, Option<String>)> {
    match axis {
        None => vec![(None, None)],
        Some(Axis::One(value)) => vec![(Some(value.clone()), None)],
        Some(Axis::Each(all)) => all
            .iter()
            .map(|it| (Some(it.clone()), Some(plain_name(&it.to_string()))))
            .collect(),
    }
}

impl Mapping {
    fn rules(&self) -> Result<Rules, String> {
        let Some(name) = &self.name else {
            return Ok(self.rules.as_deref().map_or(Rules::None, Rules::written));
        };
        let named: Condition = name.parse()?;
        let is_built_in = name == GENERIC || named.volume().is_some();
        let is_plain = self.agent.is_none()
            && self.model.is_none()
            && self.context.is_none()
            && self.prompt.is_none();
        match self.rules.as_deref().map(Rules::written) {
            Some(rules) if is_built_in && rules != named.rules => Err(format!(
                "the name `{name}` says which rules it has; choose another name"
            )),
            Some(rules) => Ok(rules),
            None if is_built_in || is_plain && self.output == Output::Json => Ok(named.rules),
            None => Ok(Rules::None),
        }
    }

    fn condition(self) -> Result<Condition, String> {
        let shared = Condition {
            rules: self.rules()?,
            prompt: self.prompt.clone(),
            output: self.output,
            context_limit: self.context_limit.map(NonZeroUsize::get),
            ..Condition::default()
        };
        let sizes = [
            values(&self.agent).len(),
            values(&self.model).len(),
            values(&self.context).len(),
        ];
        if sizes.into_iter().fold(1, usize::saturating_mul) > MOST_CELLS {
            return Err(format!("a matrix has at most {MOST_CELLS} conditions"));
        }
        let mut cells = Vec::new();
        for (agent, of_agent) in values(&self.agent) {
            for (model, of_model) in values(&self.model) {
                for (context, of_context) in values(&self.context) {
                    let parts = [&self.name, &of_agent, &of_model, &of_context]
                        .into_iter()
                        .flatten();
                    let name = parts.map(String::as_str).collect::<Vec<_>>().join("__");
                    if name.is_empty() {
                        return Err("a condition needs a `name`, or a list under `agent`, `model` or `context`".into());
                    }
                    check_folder_name("condition", &name)?;
                    let (agent, model, context) =
                        (agent.clone(), model.clone(), context.unwrap_or_default());
                    cells.push(Condition {
                        name,
                        agent,
                        model,
                        context,
                        ..shared.clone()
                    });
                }
            }
        }
        let (first, others) = cells
            .split_first()
            .ok_or("a list under `agent`, `model` or `context` is empty")?;
        Ok(Condition {
            repeats: Repeats {
                cells: others.to_vec(),
                trials: self.trials,
            },
            ..first.clone()
        })
    }
}

impl Condition {
    /// Each cell of its matrix, itself first, in each trial.
    pub fn expanded(&self) -> Vec<Self> {
        let cells = [self].into_iter().chain(&self.repeats.cells);
        let trials = 1..=self.repeats.trials.map_or(1, NonZeroU8::get);
        let all = cells.flat_map(|cell| trials.clone().map(move |trial| (cell, trial)));
        let condition = |(at, (cell, trial)): (usize, (&Self, u8))| Self {
            name: if trial == 1 {
                cell.name.clone()
            } else {
                format!("{}@{trial}", cell.name)
            },
            repeats: Repeats::default(),
            is_repeat: at > 0,
            ..cell.clone()
        };
        all.enumerate().map(condition).collect()
    }
}

/// A name, or a mapping. Written out so that a misspelt key keeps its own error.
impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> de::Visitor<'de> for Either {
            type Value = Condition;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(
                    "a condition's name, or its `name` with `agent`, `model`, `context`, `prompt`, `rules`, `output` or `trials`",
                )
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Condition, E> {
                name.parse().map_err(E::custom)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Condition, A::Error> {
                Mapping::deserialize(MapAccessDeserializer::new(map))?
                    .condition()
                    .map_err(de::Error::custom)
            }
        }

        deserializer.deserialize_any(Either)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Axis<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Either<T> {
            type Value = Axis<T>;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a name, or a list of names")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Axis<T>, E> {
                T::deserialize(StrDeserializer::new(text)).map(Axis::One)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Axis<T>, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(items)).map(Axis::Each)
            }
        }

        deserializer.deserialize_any(Either(PhantomData))
    }
}

impl Rules {
    fn written(text: &str) -> Self {
        match text.trim().to_lowercase().as_str() {
            "none" => Self::None,
            name if Condition::named(name).volume().is_some() => Self::Snapshot(name.to_owned()),
            _ => Self::File(text.into()),
        }
    }
}
