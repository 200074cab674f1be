//! What a run of a review tool holds in the places where a model's call has its user prompt and its answer.

use serde::{Deserialize, Serialize};

use crate::model::pull_request::Sha;

/// The request's `user_prompt`, as JSON. Its `system_prompt` is the rules, and its `tree` is the head's.
#[derive(Serialize, Deserialize)]
pub struct ToolInput {
    pub title: String,
    pub description: String,
    /// Absent if the case has no checkout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<Sha>,
    /// Only for a tool that is given it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

/// The response's `output`, as JSON, in the form `tool`.
#[derive(Serialize, Deserialize)]
pub struct ToolRun {
    pub exit_code: i32,
    /// What it wrote to `{output}`, or else what it printed.
    pub output: String,
}
