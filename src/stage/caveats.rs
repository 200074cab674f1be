//! Gathers what must be said about the answers that were used: which model really gave them, and what is in doubt.

use std::collections::{BTreeMap, BTreeSet};

use crate::backend::Call;
use crate::backend::reply::{Doubt, Reply};
use crate::envelope::Key;
use crate::error::counted;
use crate::model::rules::one_line;

#[derive(Debug, Default)]
pub struct Caveats {
    /// By doubt, the slots that it concerns.
    doubts: BTreeMap<Doubt, BTreeSet<String>>,
    /// By who was asked and then by the model that answered, the answers.
    served: BTreeMap<Asked, BTreeMap<String, Answers>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Asked {
    agent: String,
    /// Empty if the choice was left to the agent.
    model: String,
}

#[derive(Debug, Default)]
struct Answers {
    keys: BTreeSet<Key>,
    units: BTreeSet<String>,
}

impl Caveats {
    /// `unit` names the call's unit together with its project.
    pub fn note(&mut self, unit: String, call: &Call, reply: &Reply) {
        for doubt in &reply.doubts {
            let slots = self.doubts.entry(doubt.clone()).or_default();
            slots.insert(call.slot.clone());
        }
        if let Some(served) = &reply.served_model {
            let asked = Asked {
                agent: call.request.agent.clone(),
                model: call.request.model.clone(),
            };
            let by_model = self.served.entry(asked).or_default();
            let answers = by_model.entry(one_line(served)).or_default();
            answers.keys.insert(call.key.clone());
            answers.units.insert(unit);
        }
    }

    /// One sentence for each doubt, and one for each agent and model whose answers came from another model.
    pub fn sentences(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (doubt, slots) in &self.doubts {
            let first = slots.first().expect("a doubt is noted with a slot");
            sentences.push(match slots.len() - 1 {
                0 => format!("{first}: {doubt}"),
                others => format!("{first} and {}: {doubt}", counted(others, "other call")),
            });
        }
        for (asked, by_model) in &self.served {
            let is_as_asked = by_model.len() == 1
                && by_model
                    .keys()
                    .all(|served| asked.model.is_empty() || is_same_model(&asked.model, served));
            if !is_as_asked {
                sentences.push(who_answered(asked, by_model));
            }
        }
        sentences
    }
}

fn who_answered(asked: &Asked, by_model: &BTreeMap<String, Answers>) -> String {
    let mut shares = Vec::new();
    for (model, answers) in by_model {
        let units = Vec::from_iter(answers.units.iter().map(String::as_str));
        let count = counted(answers.keys.len(), "answer");
        shares.push(format!("{model} gave {count} ({})", units.join(", ")));
    }
    let shares = shares.join(" and ");
    let Asked { agent, model } = asked;
    if model.is_empty() {
        format!("agent {agent} names no model, and its answers come from several: {shares}")
    } else {
        format!("agent {agent} was asked for {model}, but {shares}")
    }
}

/// Whether two names mean one model. One may add a provider, a date or a file's ending to the other.
fn is_same_model(asked: &str, served: &str) -> bool {
    let asked = words(asked);
    let served = words(served);
    let is_alias_of_family = matches!(asked.as_slice(), [family]
        if ["haiku", "sonnet", "opus", "fable"].contains(&family.as_str()) && served.contains(family));
    let Some(added) = served
        .strip_prefix(asked.as_slice())
        .or(asked.strip_prefix(served.as_slice()))
    else {
        return is_alias_of_family;
    };
    // A date or a revision starts with three digits or more. Fewer are a version, and so another model.
    let is_number = |word: &String| word.bytes().all(|byte| byte.is_ascii_digit());
    added.iter().all(is_number) && added.first().is_none_or(|word| word.len() >= 3)
}

fn words(model: &str) -> Vec<String> {
    let model = model.to_lowercase();
    let mut name = model.rsplit(['/', '\\']).next().unwrap_or_default();
    name = name.rsplit("anthropic.").next().unwrap_or_default();
    for ending in ["[1m]", ".gguf", ":latest", "-latest", "-v1:0"] {
        name = name.trim_end_matches(ending);
    }
    name.split(['-', '.', ':', '@', '_'])
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_or_a_provider_makes_no_other_model() {
        for (asked, served, is_same) in [
            ("gpt-4o", "gpt-4o-2024-08-06", true),
            ("claude-sonnet-4-6[1m]", "claude-sonnet-4-6", true),
            ("sonnet", "claude-sonnet-4-6", true),
            ("gemini-2.5-pro", "models/gemini-2.5-pro", true),
            ("Qwen3", "qwen3:latest", true),
            (
                "us.anthropic.claude-haiku-4-5-20251001-v1:0",
                "claude-haiku-4-5",
                true,
            ),
            ("gpt-4o", "gpt-4o-mini", false),
            ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", false),
            ("claude-sonnet-4", "claude-sonnet-4-5-20250929", false),
            ("opus", "claude-sonnet-4-6", false),
            ("qwen3:32b", "qwen3:8b", false),
        ] {
            assert_eq!(is_same_model(asked, served), is_same, "{asked} {served}");
        }
    }
}
