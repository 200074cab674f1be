//! Reads the bodies of the Anthropic API and of OpenAI-compatible ones.

use serde::Deserialize;
use serde_json::Value;

use super::claude_code::Usage;
use super::finish::Finish;
use super::{Parsed, events, rejection, tokens, with_cache_writes};
use crate::model::metadata::Reason;
use crate::model::recipe::Recipe;
use crate::model::spend::Tokens;

pub fn anthropic(recipe: Recipe, body: &str) -> Option<Parsed> {
    let message: Value = serde_json::from_str(body).ok()?;
    let Some(blocks) = message["content"].as_array() else {
        return rejected(&message);
    };
    let stop_reason = message["stop_reason"].as_str();
    let finish = match (recipe, stop_reason) {
        (Recipe::One, Some("refusal")) => Finish::Failed(Reason::Refused),
        (Recipe::One, Some("max_tokens" | "model_context_window_exceeded")) => {
            Finish::Failed(Reason::Malformed)
        }
        (Recipe::One, _) | (_, None) => Finish::Whole,
        (_, Some(reason)) => Finish::named(reason),
    };
    let text = match recipe {
        Recipe::One => blocks
            .iter()
            .filter_map(|block| block["text"].as_str())
            .collect(),
        _ => blocks.iter().filter_map(text_of_part).collect(),
    };
    let usage = Usage::deserialize(&message["usage"]).ok();
    Some(Parsed {
        tokens: usage.and_then(|usage| usage.tokens()),
        model: model_named_in(&message),
        ..finish.with_text(text)?
    })
}

/// Reads one object, or a stream of them. A stream without a finish reason was cut off in transit.
pub fn openai(recipe: Recipe, body: &str) -> Option<Parsed> {
    let whole = serde_json::from_str::<Value>(body).ok();
    if let Some(whole) = &whole
        && !whole["choices"][0]["message"].is_object()
    {
        return rejected(whole);
    }
    let chat = Chat {
        recipe,
        is_stream: whole.is_none(),
        parts: match whole {
            Some(whole) => vec![whole],
            None => events(body, "data:"),
        },
    };
    let Some(finish) = chat.finish() else {
        // A stream can end in an error after its status has been sent.
        return chat.parts.iter().find_map(rejected);
    };
    Some(Parsed {
        tokens: chat.tokens(),
        model: chat.parts.iter().rev().find_map(model_named_in),
        ..finish.with_text(chat.text())?
    })
}

/// A chat completion, which is one part unless it was streamed.
struct Chat {
    recipe: Recipe,
    is_stream: bool,
    parts: Vec<Value>,
}

impl Chat {
    fn choices(&self) -> impl Iterator<Item = &Value> {
        self.parts.iter().map(|part| &part["choices"][0])
    }

    fn messages(&self) -> impl Iterator<Item = &Value> {
        let field = if self.is_stream { "delta" } else { "message" };
        self.choices().map(move |choice| &choice[field])
    }

    /// `None` if it holds an error, or is a stream that does not end.
    fn finish(&self) -> Option<Finish> {
        if self.choices().any(|choice| choice["error"].is_object()) {
            return None;
        }
        let mut reasons = self
            .choices()
            .filter_map(|choice| choice["finish_reason"].as_str());
        let stated = match self.recipe {
            Recipe::One => reasons.next().map(|reason| match reason {
                "error" | "insufficient_system_resource" => Finish::ProviderFailed,
                "length" => Finish::Failed(Reason::Malformed),
                "content_filter" => Finish::Failed(Reason::Refused),
                _ => Finish::Whole,
            }),
            _ if self.parts.iter().any(|part| part["error"].is_object()) => return None,
            // Some servers send an empty reason with every part, and some a `stop` after the real reason.
            _ => reasons
                .filter(|reason| !reason.is_empty())
                .map(Finish::named)
                .min_by_key(|finish| *finish == Finish::Whole),
        };
        match stated {
            None if self.is_stream => None,
            None | Some(Finish::Whole) if self.has_refusal() => {
                Some(Finish::Failed(Reason::Refused))
            }
            None => Some(Finish::Whole),
            stated => stated,
        }
    }

    fn has_refusal(&self) -> bool {
        self.messages().any(|message| {
            let refusal = message["refusal"].as_str().unwrap_or_default();
            let mut parts = self.listed_parts(message).iter();
            !refusal.is_empty() || parts.any(|part| part["type"] == "refusal")
        })
    }

    /// The parts of a message whose content is a list.
    fn listed_parts<'a>(&self, message: &'a Value) -> &'a [Value] {
        match (self.recipe, message["content"].as_array()) {
            (Recipe::One, _) | (_, None) => &[],
            (_, Some(parts)) => parts,
        }
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for message in self.messages() {
            text.extend(message["content"].as_str());
            text.extend(self.listed_parts(message).iter().filter_map(text_of_part));
        }
        text
    }

    fn tokens(&self) -> Option<Tokens> {
        let usage = self
            .parts
            .iter()
            .map(|part| &part["usage"])
            .rfind(|usage| usage.is_object());
        if self.recipe == Recipe::One {
            let usage = usage?;
            return tokens(
                &usage["prompt_tokens"],
                &usage["prompt_tokens_details"]["cached_tokens"],
                usage["completion_tokens"].as_u64(),
            );
        }
        // Moonshot puts a stream's usage into its last choice.
        let mut in_choices = self.choices().map(|choice| &choice["usage"]);
        let usage = usage.or_else(|| in_choices.find(|usage| usage.is_object()))?;
        let details = &usage["prompt_tokens_details"];
        let cached = first_count(&[
            &details["cached_tokens"],
            &usage["prompt_cache_hit_tokens"],
            &usage["cached_tokens"],
        ]);
        let written = first_count(&[
            &details["cache_write_tokens"],
            &details["cache_creation_input_tokens"],
        ]);
        let tokens = tokens(&usage["prompt_tokens"], cached, output_tokens(usage))?;
        Some(with_cache_writes(tokens, written))
    }
}

/// Thinking is billed as output. Most APIs count it in `completion_tokens`, but Gemini's and xAI's only in the total.
fn output_tokens(usage: &Value) -> Option<u64> {
    let completion = usage["completion_tokens"].as_u64();
    let total = usage["total_tokens"].as_u64();
    let rest_of_total = total
        .zip(usage["prompt_tokens"].as_u64())
        .and_then(|(total, prompt)| total.checked_sub(prompt));
    let thinking = first_count(&[
        &usage["completion_tokens_details"]["reasoning_tokens"],
        &usage["reasoning_tokens"],
    ]);
    let stated = match (completion, thinking.as_u64()) {
        // Thinking that exceeds the completion cannot be a part of it.
        (Some(completion), Some(thinking)) if thinking > completion && total.is_none() => {
            Some(completion.saturating_add(thinking))
        }
        _ => completion,
    };
    stated.max(rest_of_total)
}

/// Services differ in their names for a count.
fn first_count<'a>(candidates: &[&'a Value]) -> &'a Value {
    let count = candidates.iter().find(|candidate| candidate.is_u64());
    count.copied().unwrap_or(&Value::Null)
}

/// The text of one part of a list, unless it is thinking or anything else but the answer.
fn text_of_part(part: &Value) -> Option<&str> {
    let is_answer = matches!(part["type"].as_str(), None | Some("text" | "output_text"));
    if is_answer && part["thought"] != true {
        part.as_str().or(part["text"].as_str())
    } else {
        None
    }
}

fn model_named_in(part: &Value) -> Option<String> {
    let model = part["model"].as_str().filter(|model| !model.is_empty())?;
    Some(model.to_owned())
}

fn rejected(body: &Value) -> Option<Parsed> {
    let error = rejection::error_in(body)?;
    rejection::reason(&error.to_string()).map(Parsed::failed)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_that_hit_the_output_limit_is_cut_off_even_if_it_parses() {
        let chat = json!({"choices": [{"message": {"content": "{}"}, "finish_reason": "length"}]});
        assert_eq!(
            openai(Recipe::One, &chat.to_string()).unwrap().text,
            Err(Reason::Malformed)
        );
        let message = json!({"content": [{"text": "{}"}], "stop_reason": "max_tokens"});
        assert_eq!(
            anthropic(Recipe::One, &message.to_string()).unwrap().text,
            Err(Reason::Malformed)
        );
    }

    #[test]
    fn a_stream_counts_only_if_it_ends() {
        let delta = |text| {
            format!(
                "data: {}\n\n",
                json!({"choices": [{"delta": {"content": text}}]})
            )
        };
        let begun = delta("a") + &delta("b");
        assert!(openai(Recipe::One, &begun).is_none());
        let end = json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}});
        let parsed = openai(
            Recipe::One,
            &format!("{begun}data: {end}\n\ndata: [DONE]\n"),
        )
        .unwrap();
        assert_eq!(
            (
                parsed.text.as_deref(),
                parsed
                    .tokens
                    .map(|tokens| (tokens.input_uncached, tokens.cache_read))
            ),
            (Ok("ab"), Some((5, 4)))
        );
    }

    #[test]
    fn an_error_is_no_answer_unless_the_prompt_is_its_cause() {
        assert_eq!(
            openai(
                Recipe::One,
                r#"{"error": {"code": "context_length_exceeded"}}"#
            )
            .unwrap()
            .text,
            Err(Reason::TooLong)
        );
        let failed = r#"{"choices": [{"message": {"content": ""}, "finish_reason": "error"}]}"#;
        for body in [
            failed,
            r#"{"error": {"message": "busy"}}"#,
            "<html>",
            "",
            "{}",
        ] {
            assert!(
                openai(Recipe::One, body).is_none() && anthropic(Recipe::One, body).is_none(),
                "{body}"
            );
        }
    }
}
