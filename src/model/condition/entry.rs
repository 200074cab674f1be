//! An entry under `conditions:`, and the conditions that it stands for.

use std::marker::PhantomData;
use std::num::{NonZeroU8, NonZeroUsize};
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::{Deserialize, Deserializer, de};

use super::{Condition, GENERIC, Output, Rules};
use crate::model::context::Context;
use crate::model::folder_name::{check_folder_name, plain_name};
use crate::model::rule_set_name::RuleSetName;
use crate::model::words::AnyOf;

const MOST_CELLS: usize = 1_000;

/// One entry of the list. It stands for each cell of its matrix in each trial.
struct Entry {
    cells: Vec<Condition>,
    trials: NonZeroU8,
}

/// Reads a list of entries as the conditions that they stand for.
pub fn deserialize_list<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<Condition>, D::Error> {
    let entries = Vec::<Entry>::deserialize(deserializer)?;
    Ok(expand(&entries))
}

pub fn deserialize_optional_list<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Vec<Condition>>, D::Error> {
    let entries = Option::<Vec<Entry>>::deserialize(deserializer)?;
    Ok(entries.as_deref().map(expand))
}

fn expand(entries: &[Entry]) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for entry in entries {
        for cell in &entry.cells {
            for trial in 1..=entry.trials.get() {
                conditions.push(cell.in_trial(trial.into()));
            }
        }
    }
    conditions
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Condition")]
pub struct Mapping {
    name: Option<String>,
    /// The login of a bot. Its comments on the collected PRs are the reviews.
    author: Option<String>,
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
    /// lore, tuned_N, tuned_all, none, or a file.
    rules: Option<String>,
    #[serde(default)]
    output: Output,
    trials: Option<NonZeroU8>,
    /// The condition that it is compared with. The default is generic, or for a learned one the control.
    baseline: Option<String>,
}

/// These two are for the JSON Schema.
pub type Written = AnyOf<String, Mapping>;
type Names = AnyOf<String, Vec<String>>;

/// One value, or a list whose values each enter a condition's name.
enum Axis<T> {
    One(T),
    Each(Vec<T>),
}

/// What one cell of a matrix takes from one axis.
struct AxisValue<T> {
    value: Option<T>,
    /// Only a value from a list enters the condition's name.
    name_part: Option<String>,
}

fn axis_values<T: Clone + ToString>(axis: &Option<Axis<T>>) -> Vec<AxisValue<T>> {
    match axis {
        None => vec![AxisValue {
            value: None,
            name_part: None,
        }],
        Some(Axis::One(value)) => vec![AxisValue {
            value: Some(value.clone()),
            name_part: None,
        }],
        Some(Axis::Each(values)) => values
            .iter()
            .map(|value| AxisValue {
                value: Some(value.clone()),
                name_part: Some(plain_name(&value.to_string())),
            })
            .collect(),
    }
}

impl Mapping {
    fn rules(&self) -> Result<Rules, String> {
        let Some(name) = &self.name else {
            return Ok(self
                .rules
                .as_deref()
                .map_or(Rules::None, Rules::from_config));
        };
        let named: Condition = name.parse()?;
        let is_built_in = name == GENERIC || RuleSetName::from_name(name).is_learned();
        let is_plain = self.agent.is_none()
            && self.model.is_none()
            && self.context.is_none()
            && self.prompt.is_none()
            && self.output == Output::Json;
        match self.rules.as_deref().map(Rules::from_config) {
            Some(rules) if is_built_in && rules != named.rules => Err(format!(
                "the name `{name}` says which rules it has; choose another name"
            )),
            Some(rules) => Ok(rules),
            None if is_built_in || is_plain => Ok(named.rules),
            None => Ok(Rules::None),
        }
    }

    fn bot_entry(&self, author: &str) -> Result<Entry, String> {
        let Some(name) = &self.name else {
            return Err("a condition with an `author` needs a `name`".into());
        };
        check_folder_name("condition", name)?;
        if name == GENERIC || RuleSetName::from_name(name).is_learned() {
            return Err(format!(
                "the name `{name}` says which rules it has; choose another name"
            ));
        }
        let author = author.trim().trim_start_matches('@');
        if author.is_empty() {
            return Err("`author` is empty; write the login of a bot".into());
        }
        let for_a_reviewer = [
            ("agent", self.agent.is_some()),
            ("model", self.model.is_some()),
            ("context", self.context.is_some()),
            ("context_limit", self.context_limit.is_some()),
            ("prompt", self.prompt.is_some()),
            ("rules", self.rules.is_some()),
            ("output", self.output != Output::Json),
            ("trials", self.trials.is_some()),
        ];
        if let Some((key, _)) = for_a_reviewer.iter().find(|(_, is_set)| *is_set) {
            return Err(format!(
                "the reviews of an `author` are already written, so it takes no `{key}`"
            ));
        }
        let condition = Condition {
            author: Some(author.to_owned()),
            baseline: self.baseline.clone(),
            ..Condition::imported(name)
        };
        Ok(Entry {
            cells: vec![condition],
            trials: NonZeroU8::MIN,
        })
    }

    fn into_entry(self) -> Result<Entry, String> {
        if let Some(author) = &self.author {
            return self.bot_entry(author);
        }
        let rules = self.rules()?;
        let agents = axis_values(&self.agent);
        let models = axis_values(&self.model);
        let contexts = axis_values(&self.context);
        let cell_count = agents
            .len()
            .saturating_mul(models.len())
            .saturating_mul(contexts.len());
        if cell_count > MOST_CELLS {
            return Err(format!("a matrix has at most {MOST_CELLS} conditions"));
        }
        let mut cells = Vec::new();
        for agent in &agents {
            for model in &models {
                for context in &contexts {
                    let parts = [
                        &self.name,
                        &agent.name_part,
                        &model.name_part,
                        &context.name_part,
                    ]
                    .into_iter()
                    .flatten();
                    let name = parts.map(String::as_str).collect::<Vec<_>>().join("__");
                    if name.is_empty() {
                        return Err("a condition needs a `name`, or a list under `agent`, `model` or `context`".into());
                    }
                    check_folder_name("condition", &name)?;
                    cells.push(Condition {
                        agent: agent.value.clone(),
                        model: model.value.clone(),
                        context: context.value.unwrap_or_default(),
                        rules: rules.clone(),
                        prompt: self.prompt.clone(),
                        baseline: self.baseline.clone(),
                        output: self.output,
                        context_limit: self.context_limit.map(NonZeroUsize::get),
                        entry_name: self.name.clone().unwrap_or_default(),
                        ..Condition::without_rules(&name)
                    });
                }
            }
        }
        if cells.is_empty() {
            return Err("a list under `agent`, `model` or `context` is empty".into());
        }
        Ok(Entry {
            cells,
            trials: self.trials.unwrap_or(NonZeroU8::MIN),
        })
    }
}

/// A name, or a mapping. Written out so that a misspelt key keeps its own error.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;

        impl<'de> de::Visitor<'de> for Either {
            type Value = Entry;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str(
                    "a condition's name, or its `name` with `agent`, `model`, `context`, `prompt`, `rules`, `output` or `trials`",
                )
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Entry, E> {
                let condition = name.parse().map_err(E::custom)?;
                Ok(Entry {
                    cells: vec![condition],
                    trials: NonZeroU8::MIN,
                })
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Entry, A::Error> {
                Mapping::deserialize(MapAccessDeserializer::new(map))?
                    .into_entry()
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
    /// Reads the value of an entry's `rules` key.
    pub fn from_config(text: &str) -> Self {
        let name = text.trim().to_lowercase();
        if name == "none" {
            return Self::None;
        }
        let rule_set = RuleSetName::from_name(&name);
        if rule_set.is_learned() {
            Self::Snapshot(rule_set)
        } else {
            Self::File(text.into())
        }
    }
}
