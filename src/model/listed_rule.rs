//! A rule as one entry of a flat list, with its dimension beside it. The files of the rules in daily use hold these.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, Serialize, de};

use super::rules::{Distilled, Rule};
use super::taxonomy::{self, DIMENSIONS};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ListedRule {
    pub id: String,
    #[serde(deserialize_with = "words")]
    pub text: String,
    pub dimension: DimensionName,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub source_prs: BTreeSet<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub precedents: Vec<String>,
}

/// The name of one of the taxonomy's dimensions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct DimensionName(pub &'static str);

impl std::str::FromStr for DimensionName {
    type Err = String;

    /// One word of the name is enough, as in `style`.
    fn from_str(written: &str) -> Result<Self, String> {
        let names = DIMENSIONS.iter().map(|dimension| dimension.name);
        let has_word = |name: &&str| {
            name.split(' ')
                .any(|word| word.eq_ignore_ascii_case(written))
        };
        let by_word: Vec<&'static str> = names.clone().filter(has_word).collect();
        match (taxonomy::dimension(written), &by_word[..]) {
            (Some(name), _) | (None, &[name]) => Ok(Self(name)),
            _ => Err(format!(
                "`{written}` is not a dimension; choose from: {}",
                Vec::from_iter(names).join(", ")
            )),
        }
    }
}

impl<'de> Deserialize<'de> for DimensionName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?
            .parse()
            .map_err(de::Error::custom)
    }
}

/// A blank rule would vanish from its rule set without a word.
pub fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = String::deserialize(deserializer)?;
    if text.trim().is_empty() {
        return Err(de::Error::custom("a rule needs a text"));
    }
    Ok(text)
}

impl From<&Rule> for ListedRule {
    fn from(rule: &Rule) -> Self {
        Self {
            id: rule.distilled.id.clone(),
            text: rule.text.clone(),
            dimension: DimensionName(rule.dimension),
            paths: rule.distilled.paths.clone(),
            source_prs: rule.source_prs.clone(),
            precedents: rule.distilled.precedents.clone(),
        }
    }
}

impl From<ListedRule> for Rule {
    fn from(listed: ListedRule) -> Self {
        Self {
            dimension: listed.dimension.0,
            text: listed.text,
            source_prs: listed.source_prs,
            distilled: Distilled {
                id: listed.id,
                paths: listed.paths,
                precedents: listed.precedents,
            },
        }
    }
}
