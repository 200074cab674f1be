//! What an API's finish reason says about an answer. Only a reason that is known to mean so makes it whole.

use super::Parsed;
use crate::model::metadata::Reason;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Finish {
    Whole,
    Failed(Reason),
    /// The provider failed, and not the model.
    ProviderFailed,
    Unknown(String),
}

impl Finish {
    pub fn named(reason: &str) -> Self {
        let in_lower_case = reason.to_lowercase();
        // Gemini's compatible API adds a detail, as in `content_filter: PROHIBITED_CONTENT`.
        match in_lower_case.split(':').next().unwrap_or_default() {
            "" | "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "end"
            | "complete" | "completed" | "normal" => Self::Whole,
            "length" | "max_tokens" | "max_output_tokens" => Self::Failed(Reason::OutputLimit),
            "model_context_window_exceeded" | "model_length" => Self::Failed(Reason::TooLong),
            "content_filter"
            | "content_filtered"
            | "refusal"
            | "sensitive"
            | "safety"
            | "recitation"
            | "prohibited_content"
            | "blocklist"
            | "spii"
            | "guardrail_intervened" => Self::Failed(Reason::Refused),
            "error" | "network_error" | "insufficient_system_resource" | "abort" | "aborted" => {
                Self::ProviderFailed
            }
            _ => Self::Unknown(reason.to_owned()),
        }
    }

    /// The answer that `text` makes with this finish. `None` if it is no answer, and the call is to be sent again.
    pub fn with_text(self, text: String) -> Option<Parsed> {
        match self {
            Self::Whole => Some(Parsed::answer(text)),
            Self::Failed(reason) => Some(Parsed::failed(reason)),
            Self::ProviderFailed => None,
            Self::Unknown(reason) => Some(Parsed {
                unknown_finish: Some(reason),
                ..Parsed::failed(Reason::Malformed)
            }),
        }
    }
}
