//! A request: all that can change a model's answer, and nothing else.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Key, hash_json};

/// One model call.
///
/// Its key is the lower-case hex SHA-256 of this object as RFC 8785 canonical JSON. Empty fields,
/// and a `trial`, `take` or `attempt` of 1, are left out; nothing else is. No path, URL, time,
/// budget, timeout, secret or program version enters it, except the `version` that the config gives a tool.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Request {
    /// `filter`, `label`, `extract`, `consolidate`, `categorize`, `review`, `itemize`, `judge`, `triage`, `rate`, `rerank`
    /// or `describe`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub role: String,
    /// Who answers, such as `claude-code` or `relay`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent: String,
    /// Empty leaves the choice to the agent.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub model: String,
    /// How hard the model should think: `low` or `high`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub effort: String,
    /// Other model parameters. Each value is its JSON text, so that every language hashes decimals alike.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parameters: BTreeMap<String, String>,
    /// The hash of the files that a `command` or a `tool` lists as its inputs.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub inputs_sha256: String,
    /// From recipe 2 on, the hash of what the agent's name stands for: its type, and a command's `argv` and `env`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub agent_sha256: String,
    /// The system prompt.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub system_prompt: String,
    /// The user prompt.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub user_prompt: String,
    /// What the agent may do in its checkout: `read`, `grep`, `glob`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// The JSON Schema that the answer is held to, as the text that is sent.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output_schema: String,
    /// The id of the git tree that the agent may read.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tree: String,
    /// Which repetition of a condition this is.
    #[serde(skip_serializing_if = "is_first")]
    pub trial: u32,
    /// Raised by a live `--force`, to ask again without replacing an answer.
    #[serde(skip_serializing_if = "is_first")]
    pub take: u32,
    /// Raised after an answer that could not be used.
    #[serde(skip_serializing_if = "is_first")]
    pub attempt: u32,
}

fn is_first(number: &u32) -> bool {
    *number == 1
}

impl Default for Request {
    fn default() -> Self {
        Self {
            role: String::new(),
            agent: String::new(),
            model: String::new(),
            effort: String::new(),
            parameters: BTreeMap::new(),
            inputs_sha256: String::new(),
            agent_sha256: String::new(),
            system_prompt: String::new(),
            user_prompt: String::new(),
            tools: Vec::new(),
            output_schema: String::new(),
            tree: String::new(),
            trial: 1,
            take: 1,
            attempt: 1,
        }
    }
}

impl Request {
    /// The name under which its answer is stored.
    pub fn key(&self) -> Key {
        Key(hash_json(self))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::{Value, json};

    use super::*;

    /// Names every field, so that a new one cannot be added without a test.
    fn full() -> Request {
        Request {
            role: "judge".into(),
            agent: "claude-code".into(),
            model: "m".into(),
            effort: "high".into(),
            parameters: [("temperature".into(), "0.6".into())].into(),
            inputs_sha256: "ab".into(),
            agent_sha256: "cd".into(),
            system_prompt: "Say \"é\"\n\u{1b}\u{1f980}".into(),
            user_prompt: "u".into(),
            tools: vec!["read".into()],
            output_schema: "{}".into(),
            tree: "4b825dc642cb6eb9a060e54bf8d69288fbee4904".into(),
            trial: 2,
            take: 3,
            attempt: 4,
        }
    }

    /// The literals come from Python's hashlib, by the recipe in docs/envelopes.md.
    #[test]
    fn keys_are_pinned() {
        let small = Request {
            role: "filter".into(),
            agent: "relay".into(),
            user_prompt: "u".into(),
            ..Request::default()
        };
        assert_eq!(
            json!(small),
            json!({"role": "filter", "agent": "relay", "user_prompt": "u"})
        );
        assert_eq!(
            small.key().as_str(),
            "bf69b6728e77a2e83d95c76f701be3b44a7eb7752ba10bde1f8ddd5287e39434"
        );
        assert_eq!(
            Request {
                inputs_sha256: String::new(),
                agent_sha256: String::new(),
                ..full()
            }
            .key()
            .as_str(),
            "cf46bd919ff65b8207337218ef873fc6ef9d355a40ff35d46cbde13cc59c2232"
        );
    }

    #[test]
    fn each_field_changes_the_key() {
        let fields = json!(full()).as_object().unwrap().clone();
        let mut keys = BTreeSet::from([full().key()]);
        for (name, value) in &fields {
            let mut changed = fields.clone();
            let mut without = fields.clone();
            changed[name] = match value {
                Value::String(text) => json!(format!("{text}x")),
                Value::Number(_) => json!(9),
                Value::Array(_) => json!(["grep"]),
                _ => json!({"temperature": "0.7"}),
            };
            without.remove(name);
            for variant in [changed, without] {
                let request: Request = serde_json::from_value(variant.into()).unwrap();
                assert!(keys.insert(request.key()), "{name} does not change the key");
            }
        }
        assert_eq!(keys.len(), 1 + 2 * 15);
    }
}
