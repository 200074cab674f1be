//! A condition: one reviewer set-up.

use serde::{Deserialize, Deserializer, de};

/// The name of the condition without rules, which the others are compared with.
pub const GENERIC: &str = "generic";

/// How many tuning PRs a rule set is learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Volume {
    MostRecent(usize),
    All,
}

/// `generic`, `tuned_N`, `tuned_all`, or the name of a snapshot or of reviews that came from elsewhere.
/// Or any name with a reviewer of its own, which then has rules only if the name is a tuned one.
#[derive(Clone, Debug, Default)]
pub struct Condition {
    name: String,
    pub agent: Option<String>,
    pub model: Option<String>,
}

/// Within one config, a name is one condition.
impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// A name, or a mapping with `name`. Written out so that a misspelt key keeps its own error.
impl<'de> Deserialize<'de> for Condition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Mapping {
            name: String,
            agent: Option<String>,
            model: Option<String>,
        }
        struct Either;
        impl<'de> de::Visitor<'de> for Either {
            type Value = Condition;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.write_str("a condition's name, or its `name` with an `agent` or a `model`")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Condition, E> {
                name.parse().map_err(E::custom)
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Condition, A::Error> {
                let Mapping { name, agent, model } = Mapping::deserialize(de::value::MapAccessDeserializer::new(map))?;
                Ok(Condition { agent, model, ..self.visit_str::<A::Error>(&name)? })
            }
        }
        deserializer.deserialize_any(Either)
    }
}

impl Condition {
    pub fn generic() -> Self {
        Self { name: GENERIC.to_owned(), ..Self::default() }
    }

    pub fn tuned(volume: Volume) -> Self {
        let name = match volume {
            Volume::MostRecent(count) => format!("tuned_{count}"),
            Volume::All => "tuned_all".to_owned(),
        };
        Self { name, ..Self::default() }
    }

    /// The snapshot that commands mean when none is named.
    pub fn usual_snapshot() -> Self {
        Self::tuned(Volume::MostRecent(100))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn has_rules(&self) -> bool {
        self.volume().is_some() || self.name != GENERIC && self.agent.is_none() && self.model.is_none()
    }

    /// What its rules are learned from, if they are learned here.
    pub fn volume(&self) -> Option<Volume> {
        let volume = match self.name.strip_prefix("tuned_")? {
            "all" => Volume::All,
            count => Volume::MostRecent(count.parse().ok().filter(|count| *count > 0)?),
        };
        (Self::tuned(volume) == *self).then_some(volume)
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        check_folder_name("condition", &name)?;
        Ok(Self { name, ..Self::default() })
    }
}

impl std::str::FromStr for Condition {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        name.to_owned().try_into()
    }
}

/// Projects and conditions name folders, so a name must stay one plain path component.
pub fn check_folder_name(kind: &str, name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    if is_plain {
        Ok(())
    } else {
        Err(format!("`{name}` cannot name a {kind}: start with a letter or digit, and add only `_`, `-` and `.`"))
    }
}
