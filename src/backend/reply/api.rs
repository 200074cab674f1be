//! Reads the bodies of the Anthropic API and of OpenAI-compatible ones.

use serde::Deserialize;
use serde_json::Value;

use super::claude_code::Usage;
use super::{Parsed, events, tokens};
use crate::model::metadata::Reason;

pub fn anthropic(body: &str) -> Option<Parsed> {
    let message: Value = serde_json::from_str(body).ok()?;
    let Some(blocks) = message["content"].as_array() else {
        return too_long(&message);
    };
    let text = match message["stop_reason"].as_str() {
        Some("refusal") => Err(Reason::Refused),
        Some("max_tokens" | "model_context_window_exceeded") => Err(Reason::Malformed),
        _ => Ok(blocks
            .iter()
            .filter_map(|block| block["text"].as_str())
            .collect()),
    };
    Some(Parsed {
        text,
        cost_usd: None,
        tokens: Usage::deserialize(&message["usage"])
            .ok()
            .and_then(|usage| usage.tokens()),
    })
}

/// Reads one object, or a stream of them. A stream without a finish reason was cut off in transit.
pub fn openai(body: &str) -> Option<Parsed> {
    let whole = serde_json::from_str::<Value>(body).ok();
    if let Some(whole) = &whole
        && !whole["choices"][0]["message"].is_object()
    {
        return too_long(whole);
    }
    let is_stream = whole.is_none();
    let field = if is_stream { "delta" } else { "message" };
    let parts = match whole {
        Some(whole) => vec![whole],
        None => events(body, "data:"),
    };
    let choices = || parts.iter().map(|part| &part["choices"][0]);
    if choices().any(|choice| choice["error"].is_object()) {
        return None;
    }
    let is_refusal = |choice: &Value| {
        let refusal = choice[field]["refusal"].as_str();
        refusal.is_some_and(|refusal| !refusal.is_empty())
    };
    let text = match choices().find_map(|choice| choice["finish_reason"].as_str()) {
        None if is_stream => return None,
        // The provider failed, and not the model.
        Some("error" | "insufficient_system_resource") => return None,
        Some("length") => Err(Reason::Malformed),
        Some("content_filter") => Err(Reason::Refused),
        _ if choices().any(is_refusal) => Err(Reason::Refused),
        _ => Ok(choices()
            .filter_map(|choice| choice[field]["content"].as_str())
            .collect()),
    };
    let usage = parts
        .iter()
        .map(|part| &part["usage"])
        .rfind(|usage| usage.is_object())
        .unwrap_or(&Value::Null);
    let tokens = tokens(
        &usage["prompt_tokens"],
        &usage["prompt_tokens_details"]["cached_tokens"],
        usage["completion_tokens"].as_u64(),
    );
    Some(Parsed {
        text,
        cost_usd: None,
        tokens,
    })
}

/// A prompt that is too long is the only error that counts as an answer, since asking again would
/// give the same error.
fn too_long(body: &Value) -> Option<Parsed> {
    let error = body
        .get("error")
        .or(body[0].get("error"))?
        .to_string()
        .to_lowercase();
    let signs = [
        "context_length_exceeded",
        "exceed_context_size",
        "prompt is too long",
        "maximum context length",
        "token count exceeds",
    ];
    if signs.iter().any(|sign| error.contains(sign)) {
        Some(Parsed::failed(Reason::TooLong))
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_that_hit_the_output_limit_is_cut_off_even_if_it_parses() {
        let chat = json!({"choices": [{"message": {"content": "{}"}, "finish_reason": "length"}]});
        assert_eq!(
            openai(&chat.to_string()).unwrap().text,
            Err(Reason::Malformed)
        );
        let message = json!({"content": [{"text": "{}"}], "stop_reason": "max_tokens"});
        assert_eq!(
            anthropic(&message.to_string()).unwrap().text,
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
        assert!(openai(&begun).is_none());
        let end = json!({"choices": [{"finish_reason": "stop"}], "usage": {"prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 4}}});
        let parsed = openai(&format!("{begun}data: {end}\n\ndata: [DONE]\n")).unwrap();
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
    fn of_all_errors_only_too_long_is_an_answer() {
        assert_eq!(
            openai(r#"{"error": {"code": "context_length_exceeded"}}"#)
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
                openai(body).is_none() && anthropic(body).is_none(),
                "{body}"
            );
        }
    }
}
