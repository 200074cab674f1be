//! Rule sets, and how their rules are categorised.

use std::collections::{BTreeMap, BTreeSet};

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::taxonomy::{self, DIMENSIONS};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Rule {
    #[serde(skip)]
    pub dimension: &'static str,
    pub text: String,
    /// The PRs whose comments it was learned from.
    pub source_prs: BTreeSet<u64>,
    #[serde(flatten)]
    pub distilled: Distilled,
}

/// What a rule of `lore` has, and other rules lack.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Distilled {
    /// Such as `R12`. A rule keeps it when it is reworded, and no other rule ever gets it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub id: String,
    /// Patterns for the files that it applies to. Without any, it applies to all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The ids of the past comments that ask for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub precedents: Vec<String>,
}

impl Rule {
    /// Its text, and where it applies.
    pub fn instruction(&self) -> String {
        match self.distilled.paths.as_slice() {
            [] => self.text.clone(),
            paths => format!("{} (Only in `{}`.)", self.text, paths.join("`, `")),
        }
    }
}

/// Rules in the order of their dimensions. Stored as an object with one array for each dimension.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct RuleSet {
    rules: Vec<Rule>,
}

impl RuleSet {
    /// Puts each rule on one line, drops blanks, and merges exact repeats within a dimension.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut kept = indexmap::IndexMap::new();
        for mut rule in rules {
            rule.text = one_line(&rule.text);
            let key = (rule.dimension, rule.text.clone(), rule.distilled.id.clone());
            let source_prs = rule.source_prs.clone();
            kept.entry(key)
                .or_insert(rule)
                .source_prs
                .extend(source_prs);
        }
        let mut rules: Vec<Rule> = kept.into_values().collect();
        rules.retain(|rule| !rule.text.is_empty());
        rules.sort_by_key(|rule| {
            DIMENSIONS
                .iter()
                .position(|dimension| dimension.name == rule.dimension)
        });
        Self { rules }
    }

    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Gives the rules ids by their places, `R1` and so on, unless all of them came with one.
    pub fn with_ids(mut self) -> Self {
        if self.rules.iter().any(|rule| rule.distilled.id.is_empty()) {
            for (rule, number) in self.rules.iter_mut().zip(1..) {
                rule.distilled.id = format!("R{number}");
            }
        }
        self
    }

    pub fn within(&self, dimension: &str) -> impl Iterator<Item = &Rule> {
        self.rules
            .iter()
            .filter(move |rule| rule.dimension == dimension)
    }

    /// The list that a reviewer is given.
    pub fn markdown(&self) -> String {
        let mut lines = Vec::new();
        for group in self.rules.chunk_by(|a, b| a.dimension == b.dimension) {
            lines.push(format!("- **{}**", group[0].dimension));
            lines.extend(
                group
                    .iter()
                    .map(|rule| format!("  - {}", rule.instruction())),
            );
        }
        if lines.is_empty() {
            "(none)".to_owned()
        } else {
            lines.join("\n")
        }
    }

    /// Reads that list back, for a snapshot that came without its JSON.
    pub fn from_markdown(list: &str) -> Result<Self, String> {
        if list.trim().is_empty() {
            return Err("it is empty; a list without rules reads `(none)`".to_owned());
        }
        let mut rules: Vec<Rule> = Vec::new();
        let mut dimension = None;
        // The indent of the first bullet or heading.
        let mut margin = None;
        for (line, number) in list.lines().zip(1..) {
            let indent = line.len() - line.trim_start().len();
            let line = line.trim();
            if line.is_empty() || line == "(none)" {
                continue;
            }
            let item = line
                .strip_prefix(['-', '*', '+'])
                .and_then(|rest| rest.strip_prefix(' '));
            if let Some(heading) = item.or(line.strip_prefix('#')) {
                // An item that is indented past the margin is a rule, even if it only names a dimension.
                let is_at_margin = indent <= *margin.get_or_insert(indent);
                let named = taxonomy::dimension(heading.trim_matches(['*', '_', '#', ' ']));
                if is_at_margin && named.is_some() {
                    dimension = named;
                    continue;
                }
            }
            if let Some(text) = item
                && let Some(dimension) = dimension
            {
                rules.push(Rule {
                    dimension,
                    text: text.to_owned(),
                    ..Rule::default()
                });
            } else if let Some(wrapped) = rules.last_mut() {
                // Any other line continues the rule above it.
                wrapped.text = format!("{} {line}", wrapped.text);
            } else {
                return Err(format!(
                    "line {number}: expected a dimension such as `- **{}**`, then its rules",
                    DIMENSIONS[0].name
                ));
            }
        }
        Ok(Self::new(rules))
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A rule or candidate as files and answers spell it.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a rule: a string, or an object with `text`")]
pub enum RuleEntry {
    Text(String),
    Object {
        #[serde(alias = "rule")]
        text: String,
        #[serde(default)]
        source_prs: BTreeSet<u64>,
        from: Option<Vec<String>>,
        #[serde(flatten)]
        other: Map<String, Value>,
    },
}

impl RuleEntry {
    pub fn text(&self) -> &str {
        let (RuleEntry::Text(text) | RuleEntry::Object { text, .. }) = self;
        text
    }

    /// The entries under each key of `object` that names a dimension.
    pub fn by_dimension(
        object: &Map<String, Value>,
    ) -> Result<Vec<(&'static str, RuleEntry)>, String> {
        let mut entries = Vec::new();
        for (key, value) in object {
            if let Some(dimension) = taxonomy::dimension(key) {
                let listed = Vec::<RuleEntry>::deserialize(value)
                    .map_err(|error| format!("{key}: {error}"))?;
                entries.extend(listed.into_iter().map(|entry| (dimension, entry)));
            }
        }
        Ok(entries)
    }
}

impl TryFrom<Map<String, Value>> for RuleSet {
    type Error = String;

    fn try_from(object: Map<String, Value>) -> Result<Self, String> {
        if !object.keys().any(|key| taxonomy::dimension(key).is_some()) {
            return Err(format!(
                "a rule set lists its rules by dimension, such as `{}`",
                DIMENSIONS[0].name
            ));
        }
        let mut rules = Vec::new();
        for (dimension, entry) in RuleEntry::by_dimension(&object)? {
            let mut rule = Rule {
                dimension,
                text: entry.text().to_owned(),
                ..Rule::default()
            };
            if let RuleEntry::Object {
                source_prs, other, ..
            } = entry
            {
                rule.source_prs = source_prs;
                // A supplied rule set may use these names for something else.
                if other.contains_key("precedents") {
                    rule.distilled =
                        Distilled::deserialize(other).map_err(|error| error.to_string())?;
                }
            }
            rules.push(rule);
        }
        Ok(Self::new(rules))
    }
}

impl Serialize for RuleSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(DIMENSIONS.len()))?;
        for dimension in &DIMENSIONS {
            map.serialize_entry(
                dimension.name,
                &self.within(dimension.name).collect::<Vec<_>>(),
            )?;
        }
        map.end()
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Categorization {
    pub index: usize,
    pub dimension: &'static str,
    pub within_dimension_index: usize,
    pub rule: String,
    pub source_prs: BTreeSet<u64>,
    pub category: &'static str,
    pub generalizability: &'static str,
    pub lintability: &'static str,
    pub reasoning: String,
}

pub type Counts = BTreeMap<String, usize>;

/// How the rules of a snapshot divide along each axis.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CategorySummary {
    pub n_rules: usize,
    pub by_category: Counts,
    pub by_generalizability: Counts,
    pub by_lintability: Counts,
    pub by_dimension_x_lintability: Value,
    pub by_dimension_x_generalizability: Value,
}

pub fn tally<'a>(names: impl IntoIterator<Item = &'a str>) -> Counts {
    let mut tally = Counts::new();
    for name in names {
        *tally.entry(name.to_owned()).or_default() += 1;
    }
    tally
}

/// The ten most frequent, by falling count and then by name.
pub fn top_ten(tally: &Counts) -> Vec<(&str, usize)> {
    let mut ranked: Vec<_> = tally
        .iter()
        .map(|(name, count)| (name.as_str(), *count))
        .collect();
    ranked.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    ranked.truncate(10);
    ranked
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stored_spelling_of_a_rule_is_read_and_listed_on_one_line() {
        let rules: RuleSet = serde_json::from_str(
            r#"{"Code Style": ["Wrap\n  at 80.", {"rule": "Wrap at 80."}, " "],
                "Code Defect": [{"text": "Close files.", "source_prs": [3]}], "note": 1}"#,
        )
        .unwrap();
        assert_eq!(
            rules.markdown(),
            "- **Code Defect**\n  - Close files.\n- **Code Style**\n  - Wrap at 80."
        );
        assert_eq!(
            serde_json::from_value::<RuleSet>(serde_json::json!(rules)).unwrap(),
            rules
        );
        assert_eq!(RuleSet::default().markdown(), "(none)");
        assert_eq!(
            RuleSet::from_markdown(&rules.markdown().replace("Wrap ", "Wrap\n"))
                .unwrap()
                .markdown(),
            rules.markdown()
        );
    }

    #[test]
    fn a_list_may_have_any_bullets_or_headings() {
        let read = |list| RuleSet::from_markdown(list).unwrap().markdown();
        let clean = "- **Code Defect**\n  - Close files.\n  - Check.\n- **Code Style**\n  - Wrap.";
        assert_eq!(
            read("* __code defect__\n  * Close files.\n  + Check.\n\n## Code Style\n\n- Wrap."),
            clean
        );
    }

    #[test]
    fn a_rule_that_only_names_a_dimension_is_not_lost() {
        let list = "- **Code Defect**\n  - Code Style\n  - Close files.";
        assert_eq!(RuleSet::from_markdown(list).unwrap().markdown(), list);
    }

    #[test]
    fn neither_an_empty_file_nor_an_object_without_dimensions_is_an_empty_rule_set() {
        assert!(RuleSet::from_markdown(" \n").is_err());
        assert!(serde_json::from_str::<RuleSet>(r#"{"rules": ["Close files."]}"#).is_err());
    }
}
