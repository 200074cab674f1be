//! Tells from a service's error whether to wait or to stop. Its status alone often says the opposite.

use std::time::Duration;

use crate::backend::{Unanswered, Why};

// Each list holds signs in lower case.
const BAD_KEY: &[&str] = &[
    "api key not valid",
    "api_key_invalid",
    "pass a valid api key",
    "api key expired",
    "incorrect api key",
    "invalid api key",
    "refresh token",
];
const SPEND_LIMIT: &[&str] = &[
    "enforced_spend_limit_reached",
    "api usage limits",
    "billing_hard_limit",
    "spending cap",
];
const NO_CREDIT: &[&str] = &[
    "credit balance",
    "insufficient balance",
    "arrearage",
    "exceeded_current_quota_error",
    "free allocated quota",
    "freetieronly",
];
const NO_SUCH_MODEL: &[&str] = &[
    "model is not supported",
    "model_not_found",
    "model not exist",
    "invalid model",
    "not a valid model",
    "model is required",
    "provide a model",
];
const BAD_PARAMETER: &[&str] = &[
    "unsupported_parameter",
    "unsupported_value",
    "unknown_parameter",
    "unrecognized request argument",
    "extra inputs are not permitted",
    "range of max_tokens",
    "maximum allowed number of output tokens",
];
const DAILY_LIMIT: &[&str] = &["daily quota", "perday", "per day"];
const RATE_LIMIT: &[&str] = &[
    "rate limit",
    "rate_limit",
    "throttling",
    "too many requests",
];
/// Qwen's limit on tokens a minute has the code that OpenAI uses for an account without credit.
const QWEN_THROTTLE: &[&str] = &["#token-limit", "allocated quota exceeded"];

/// A call that a service has failed.
pub struct ServiceError<'a> {
    pub status: u16,
    /// What the user is shown.
    pub cause: String,
    /// All that the service said.
    pub text: &'a str,
    /// The wait that a header asks for.
    pub retry_after: Option<Duration>,
    pub is_from_qwen: bool,
}

impl<'a> ServiceError<'a> {
    /// An error that a program has passed on as text.
    pub fn relayed(status: u16, cause: String, text: &'a str) -> Self {
        Self {
            status,
            cause,
            text,
            retry_after: None,
            is_from_qwen: false,
        }
    }

    /// `log_in` is the hint for a refused login.
    pub fn classify(self, log_in: &str) -> Unanswered {
        let Self { status, cause, .. } = self;
        let text = self.text.to_lowercase();
        let says = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        let pause = self.retry_after.or_else(|| pause_named_in(&text));
        let is_throttle =
            status == 429 && (self.is_from_qwen || says(QWEN_THROTTLE) || pause.is_some());

        if says(BAD_KEY) {
            Unanswered::stop(cause, log_in)
        } else if says(SPEND_LIMIT) {
            Unanswered::stop(
                cause,
                "raise the account's spending limit, or choose another agent",
            )
        } else if says(NO_CREDIT) || (says(&["insufficient_quota"]) && !is_throttle) {
            Unanswered::out_of_credit(cause)
        } else if says(NO_SUCH_MODEL) || (status == 429 && says(&["limit: 0,", "limit: 0\\n"])) {
            Unanswered::stop(
                cause,
                "set `model` in the config to one that this account can use",
            )
        } else if says(BAD_PARAMETER) {
            Unanswered::stop(cause, "correct the agent's `parameters` in the config")
        } else if says(&["location is not supported"]) {
            Unanswered::stop(cause, "choose an agent whose service is offered here")
        } else if status == 429 && says(&["request too large"]) {
            let remedy = "this one request exceeds the account's rate limit, so raise that limit";
            Why::Abandoned(format!("{cause}; {remedy}")).into()
        } else if says(DAILY_LIMIT) && (status == 429 || says(&["quota"])) {
            Why::Limited { cause, until: None }.into()
        } else if status == 429 || (matches!(status, 400 | 403) && says(RATE_LIMIT)) {
            Unanswered::rate_limited(cause, pause)
        } else {
            let unanswered = Unanswered::from_status(status, cause, log_in);
            match unanswered.why {
                Why::Transient { cause, .. } => Why::Transient { cause, pause }.into(),
                _ => unanswered,
            }
        }
    }
}

/// Gemini names the wait in its body, as `"retryDelay": "34s"`, and its message and OpenAI's do so in words.
fn pause_named_in(text: &str) -> Option<Duration> {
    ["\"retrydelay\"", "retry in ", "try again in "]
        .into_iter()
        .find_map(|lead| {
            let (_, rest) = text.split_once(lead)?;
            let (seconds, _) = rest.trim_start_matches([':', ' ', '"']).split_once('s')?;
            Duration::try_from_secs_f64(seconds.trim().parse().ok()?).ok()
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_from_the_body() {
        for (text, seconds) in [
            (r#"{"retrydelay": "34s"}"#, Some(34.0)),
            ("please retry in 1.5s.", Some(1.5)),
            ("please try again in 20 seconds", Some(20.0)),
            ("please try again in 20ms", None),
            ("please retry in a few seconds", None),
        ] {
            assert_eq!(pause_named_in(text), seconds.map(Duration::from_secs_f64));
        }
    }
}
