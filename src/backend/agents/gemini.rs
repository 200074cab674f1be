//! The Gemini agent: one confined, headless run of `gemini` for each call.
//!
//! Without a model, each call first asks a routing model. The CLI also alters prompts: an `@word` that is exactly a
//! path of the checkout pulls that file in and respaces the prompt, and `${AvailableTools}` and the like are
//! substituted in a system prompt. It can read the checkout and its own temporary folder. Its output has no tool
//! calls, so its envelopes hold no transcript.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::api_key;
use super::scratch::{self, Finished, Scratch, Secrets};
use super::service_error::ServiceError;
use crate::backend::reply::{Form, gemini};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered};
use crate::envelope::Envelope;
use crate::error::{Error, Result};

const CONFINING_ARGS: &str = "-o json --skip-trust -e none --allowed-mcp-server-names none";

/// No switch keeps it from loading these, so they are not in its checkout.
const LEFT_OUT: [&str; 2] = ["GEMINI.md", ".gemini"];

const KEY_HINT: &str = "set GEMINI_API_KEY to a valid key";

pub struct Gemini {
    pub base_url: Option<String>,
    /// The config's folder, whose `.env` can hold the key.
    pub folder: PathBuf,
}

fn program_and_key(folder: &Path) -> Result<(PathBuf, Secrets)> {
    let program = scratch::find_program("gemini", "@google/gemini-cli")?;
    let key = api_key::find("GEMINI_API_KEY", folder)?;
    if key.is_empty() {
        return Err(Error::input(
            "`gemini` has no key: it runs in a private home folder, without your login",
        )
        .hint(KEY_HINT));
    }
    Ok((program, key))
}

fn settings(has_tools: bool) -> Value {
    let tools: &[&str] = if has_tools {
        &["read_file", "grep_search", "glob", "list_directory"]
    } else {
        &[]
    };
    json!({
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"maxAttempts": 1, "enableAutoUpdate": false},
        "privacy": {"usageStatisticsEnabled": false},
        "telemetry": {"enabled": false},
        "hooksConfig": {"enabled": false},
        "skills": {"enabled": false},
        "tools": {"core": tools},
        // A recursive search would turn any `@word` of a diff into the file that is most like it.
        "context": {"includeDirectoryTree": false, "fileFiltering": {"enableRecursiveFileSearch": false, "respectGeminiIgnore": false}},
        "experimental": {"enableAgents": false},
        "advanced": {"ignoreLocalEnv": true},
    })
}

impl Gemini {
    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let (program, key) = program_and_key(&self.folder)?;
        let request = &call.request;
        let scratch = Scratch::new(call, &LEFT_OUT).await?;
        scratch.file(
            "home/.gemini/settings.json",
            &settings(!request.tools.is_empty()).to_string(),
        )?;
        let mut command = scratch.command(&program)?;
        let home = scratch.subfolder("home")?;
        command.env("HOME", &home).env("USERPROFILE", &home);
        command.env(
            "GEMINI_SYSTEM_MD",
            scratch.file("system-prompt.md", &request.system_prompt)?,
        );
        command.envs(scratch::variables(["GOOGLE_GEMINI_BASE_URL"]));
        if let Some(url) = &self.base_url {
            command.env("GOOGLE_GEMINI_BASE_URL", url);
        }
        command.args(CONFINING_ARGS.split(' '));
        if let Some(model) = scratch.model()? {
            command.args(["-m", model]);
        }

        let mut finished = scratch.run(command, &request.user_prompt, &key).await?;
        let has_reported_error = !last_object(&finished.stdout).is_empty();
        if !finished.status.success() && !has_reported_error {
            finished.stdout = last_object(&finished.stderr).to_owned();
        }
        if gemini::read(&finished.stdout).is_some() {
            Ok(finished.envelope(call, Form::Gemini))
        } else {
            Err(without_answer(&finished))
        }
    }
}

impl Backend for Gemini {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async {
            // Gemini CLI appends its path to the URL as text, and so would put it into the query.
            if self.base_url.as_ref().is_some_and(|url| url.contains('?')) {
                let error = Error::input("`gemini` cannot use a `base_url` that has a query");
                return Err(error
                    .hint("use an agent of type `gemini-api` instead")
                    .into());
            }
            Ok(program_and_key(&self.folder).map(drop)?)
        })
    }
}

/// Gemini's error is a JSON object at the end of stderr, after any amount of other text.
fn last_object(stderr: &str) -> &str {
    for (start, _) in stderr.rmatch_indices('{').take(8) {
        let tail = stderr[start..].trim_end();
        if serde_json::from_str::<Value>(tail).is_ok_and(|object| object.get("error").is_some()) {
            return tail;
        }
    }
    ""
}

fn without_answer(finished: &Finished) -> Unanswered {
    let output: Value = serde_json::from_str(&finished.stdout).unwrap_or_default();
    let Some(message) = output["error"]["message"].as_str() else {
        let cause = finished.error_message("gemini");
        let is_unconfinable =
            finished.status.code() == Some(55) || finished.stderr.contains("Unknown argument");
        return if is_unconfinable {
            Unanswered::stop(cause, "update Gemini CLI")
        } else {
            Unanswered::transient(cause)
        };
    };
    let cause = format!("`gemini` gave no answer: {message}");
    let status = if message.contains("is not found") {
        404
    } else {
        let code = output["error"]["code"].as_u64();
        code.and_then(|code| code.try_into().ok()).unwrap_or(500)
    };
    ServiceError::relayed(status, cause, message).classify(KEY_HINT)
}
