//! The Claude Code agent: one confined, headless run of `claude` for each call.

use std::path::PathBuf;
use std::time::Duration;

use super::cloud_provider::CloudProvider;
use super::process;
use super::scratch::{self, Finished, Scratch, Secrets};
use super::service_error::ServiceError;
use crate::backend::reply::Form;
use crate::backend::reply::claude_code::{ClaudeResult, Ending};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::envelope::Envelope;
use crate::error::{Error, Result};
use crate::workspace::text;

/// No settings, hooks, MCP servers or rules files are loaded, and nothing outside the checkout is read.
/// The streamed form keeps the transcript of tool calls.
const CONFINING_ARGS: &str = "-p --output-format stream-json --verbose --no-session-persistence --safe-mode --restricted \
    --strict-mcp-config --disable-slash-commands --permission-mode dontAsk";

const FIXED_VARIABLES: [(&str, &str); 8] = [
    // Without these two, another model may answer in place of the one that was asked.
    ("CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK", "1"),
    ("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP", "1"),
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("DISABLE_AUTO_COMPACT", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("DISABLE_TELEMETRY", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
];

const INHERITED_VARIABLES: [&str; 2] = ["CLAUDE_CONFIG_DIR", "ANTHROPIC_BASE_URL"];
const OAUTH_TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";
const LOGIN_HINT: &str = "log in with `claude`, or set ANTHROPIC_API_KEY";

/// Each tool's name in a request, and Claude Code's name for it.
const TOOLS: [(&str, &str); 3] = [("read", "Read"), ("grep", "Grep"), ("glob", "Glob")];

pub struct ClaudeCode {
    /// If this is set, the token in the file is the only credential that is passed on.
    pub token_file: Option<PathBuf>,
    pub base_url: Option<String>,
}

fn program() -> Result<PathBuf> {
    scratch::find_program("claude", "@anthropic-ai/claude-code")
}

impl ClaudeCode {
    fn credentials(&self) -> Result<Secrets> {
        let Some(path) = &self.token_file else {
            return Ok(scratch::variables([
                "ANTHROPIC_API_KEY",
                "ANTHROPIC_AUTH_TOKEN",
                OAUTH_TOKEN,
            ]));
        };
        match text::read(path)?.as_deref().map(str::trim) {
            None | Some("") => Err(Error::in_file(path, "the token file is missing or empty")),
            Some(token) if !token.chars().all(|c| c.is_ascii_graphic()) => Err(Error::in_file(
                path,
                "the token file holds spaces, line breaks or characters that no token has",
            )
            .hint("put the token alone in it, on one line")),
            Some(token) => Ok(vec![(OAUTH_TOKEN.to_owned(), token.to_owned())]),
        }
    }

    async fn check_login(&self) -> Result<(), Unanswered> {
        let mut command = scratch::bare_command(&program()?);
        if !self.credentials()?.is_empty() || CloudProvider::from_environment().is_chosen() {
            return Ok(());
        }
        command
            .current_dir(std::env::temp_dir())
            .envs(FIXED_VARIABLES)
            .envs(scratch::variables(INHERITED_VARIABLES))
            .args(["auth", "status"]);
        // If the status cannot be read, the first call will report a missing login.
        let output = process::run(command, "", Duration::from_secs(30))
            .await
            .ok()
            .flatten();
        let status = output
            .and_then(|output| serde_json::from_slice::<serde_json::Value>(&output.stdout).ok());
        match status {
            Some(status) if status["loggedIn"] == false => {
                Err(Error::input("`claude` is not logged in")
                    .hint(LOGIN_HINT)
                    .into())
            }
            _ => Ok(()),
        }
    }

    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let request = &call.request;
        let scratch = Scratch::new(call, &[]).await?;
        let mut tools = Vec::new();
        for (our_name, their_name) in TOOLS {
            if request.tools.iter().any(|tool| tool == our_name) {
                tools.push(their_name);
            }
        }
        let mut command = scratch.command(&program()?)?;
        command
            .envs(FIXED_VARIABLES)
            .envs(scratch::variables(INHERITED_VARIABLES));
        if let Some(url) = &self.base_url {
            command.env("ANTHROPIC_BASE_URL", url);
        }
        command.args(CONFINING_ARGS.split_whitespace()).args([
            "--model",
            scratch.model()?.unwrap_or_default(),
            "--effort",
            &request.effort,
        ]);
        command.args([
            "--tools",
            &tools.join(","),
            "--max-budget-usd",
            &call.budget_usd.to_string(),
        ]);
        command
            .arg("--system-prompt-file")
            .arg(scratch.file("system-prompt.md", &request.system_prompt)?);

        let provider = CloudProvider::from_environment();
        command.envs(provider.settings);
        let mut secrets = self.credentials()?;
        secrets.extend(provider.secrets);

        let finished = scratch.run(command, &request.user_prompt, &secrets).await?;
        let result =
            ClaudeResult::find(&finished.stdout).ok_or_else(|| without_result(&finished))?;
        match result.ending() {
            None => Err(Unanswered {
                cost_usd: result.total_cost_usd,
                ..without_answer(&result)
            }),
            Some(Ending::Completed) if !finished.status.success() => Err(Unanswered {
                cost_usd: result.total_cost_usd,
                ..without_result(&finished)
            }),
            Some(_) => {
                let mut envelope = finished.envelope(call, Form::ClaudeCode);
                envelope.notes.agent_version = result.version;
                Ok(envelope)
            }
        }
    }
}

impl Backend for ClaudeCode {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(self.check_login())
    }
}

fn without_result(finished: &Finished) -> Unanswered {
    let cause = finished.error_message("claude");
    if cause.contains("unknown option") {
        Error::input(cause)
            .hint("update Claude Code: this one cannot be run confined")
            .into()
    } else if cause.contains("exceeds 10MB") {
        Why::Abandoned(cause).into()
    } else {
        Unanswered::crashed(cause)
    }
}

fn without_answer(result: &ClaudeResult) -> Unanswered {
    let cause = format!("`claude` gave no answer: {}", result.error_message());
    // Claude Code gives this error a code only on a subscription.
    if result.api_error.as_deref() == Some("long_context_credits_required")
        || cause.contains("required for long context")
    {
        return Unanswered::stop(
            cause,
            "a model whose name ends in [1m] needs usage credits, so turn those on or leave out the [1m]",
        );
    }
    match (result.api_error.as_deref(), result.api_error_status) {
        (Some("no_credential"), _) => Unanswered::stop(cause, LOGIN_HINT),
        (Some(error), _) if error.ends_with("credits_required") => Unanswered::stop(
            cause,
            "this model needs usage credits, so turn those on or choose another",
        ),
        (Some("usage_limit_reached"), _) => Why::Limited {
            cause,
            until: result.resets_at,
        }
        .into(),
        (_, Some(400)) if cause.contains("Credit balance") => Unanswered::out_of_credit(cause),
        (_, Some(status)) => {
            ServiceError::relayed(status, cause, result.error_message()).classify(LOGIN_HINT)
        }
        _ if result.terminal_reason.as_deref() == Some("budget_exhausted") => Why::Abandoned(
            format!("{cause}; raise this role's budget, or the run's cap"),
        )
        .into(),
        _ => Unanswered::transient(cause),
    }
}
