//! Reads the bodies of the Anthropic API and of OpenAI-compatible ones.

use serde::Deserialize;
use serde_json::Value;

use super::claude_code::Usage;
use super::{Said, events, tokens};
use crate::model::metadata::Reason;

pub fn anthropic(body: &str) -> Option<Said> {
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
    Some(Said {
        text,
        cost_usd: None,
        tokens: Usage::deserialize(&message["usage"])
            .ok()
            .and_then(|usage| usage.tokens()),
    })
}

/// One object, or a stream of them. A stream that never says why it ended was cut in transit.
pub fn openai(body: &str) -> Option<Said> {
    let whole = serde_json::from_str::<Value>(body).ok();
    if let Some(whole) = whole
        .as_ref()
        .filter(|whole| !whole["choices"][0]["message"].is_object())
    {
        return too_long(whole);
    }
    let (is_whole, field) = (
        whole.is_some(),
        if whole.is_some() { "message" } else { "delta" },
    );
    let parts = whole.map_or_else(|| events(body, "data:"), |whole| vec![whole]);
    let choices = || parts.iter().map(|part| &part["choices"][0]);
    let text = match choices().find_map(|choice| choice["finish_reason"].as_str()) {
        None if !is_whole => return None,
        // The provider failed, and not the model.
        Some("error" | "insufficient_system_resource") => return None,
        _ if choices().any(|choice| choice["error"].is_object()) => return None,
        Some("length") => Err(Reason::Malformed),
        Some("content_filter") => Err(Reason::Refused),
        _ if choices().any(|choice| {
            choice[field]["refusal"]
                .as_str()
                .is_some_and(|why| !why.is_empty())
        }) =>
        {
            Err(Reason::Refused)
        }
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
    Some(Said {
        text,
        cost_usd: None,
        tokens,
    })
}

/// The one error that is an answer, since asking again would give it again.
fn too_long(body: &Value) -> Option<Said> {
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
    signs
        .iter()
        .any(|sign| error.contains(sign))
        .then(|| Said::failed(Reason::TooLong))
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
        let said = openai(&format!("{begun}data: {end}\n\ndata: [DONE]\n")).unwrap();
        assert_eq!(
            (
                said.text.as_deref(),
                said.tokens.map(|it| (it.input_uncached, it.cache_read))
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
