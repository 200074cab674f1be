//! The Gemini agent: one confined, headless run of `gemini` for each call.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::scratch::{self, Ran, Scratch, Secrets};
use crate::backend::reply::{Form, gemini};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::envelope::Envelope;
use crate::error::{Error, Result};

const CONFINED: &str = "-o json --skip-trust -e none --allowed-mcp-server-names none";

/// No switch keeps it from loading these, so they are not in its checkout.
const LEFT_OUT: [&str; 2] = ["GEMINI.md", ".gemini"];

const SET_KEY: &str = "set GEMINI_API_KEY to a valid key";

pub struct Gemini {
    pub base_url: Option<String>,
}

fn program_and_key() -> Result<(PathBuf, Secrets)> {
    let (program, key) = (
        scratch::find_program("gemini", "@google/gemini-cli")?,
        scratch::variables(["GEMINI_API_KEY"]),
    );
    if key.is_empty() {
        return Err(Error::input(
            "`gemini` has no key: it runs in a private home folder, without your login",
        )
        .hint(SET_KEY));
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
        let ((program, key), request) = (program_and_key()?, &call.request);
        let scratch = Scratch::new(call, &LEFT_OUT).await?;
        scratch.file(
            "home/.gemini/settings.json",
            &settings(!request.tools.is_empty()).to_string(),
        )?;
        let (mut command, home) = (scratch.command(&program)?, scratch.subfolder("home")?);
        command.env("HOME", &home).env("USERPROFILE", &home);
        command.env(
            "GEMINI_SYSTEM_MD",
            scratch.file("system-prompt.md", &request.system_prompt)?,
        );
        command
            .envs(scratch::variables(["GOOGLE_GEMINI_BASE_URL"]))
            .envs(
                self.base_url
                    .iter()
                    .map(|url| ("GOOGLE_GEMINI_BASE_URL", url)),
            );
        command.args(CONFINED.split(' '));
        if let Some(model) = scratch.model()? {
            command.args(["-m", model]);
        }

        let mut ran = scratch.run(command, &request.user_prompt, &key).await?;
        if !ran.status.success() {
            ran.stdout = last_object(&ran.stderr).to_owned();
        }
        if gemini::read(&ran.stdout).is_some() {
            Ok(ran.envelope(call, Form::Gemini))
        } else {
            Err(without_answer(&ran))
        }
    }
}

impl Backend for Gemini {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(program_and_key().map(drop)?) })
    }
}

/// Its error is a JSON object at the end of stderr, after any amount of other text.
fn last_object(stderr: &str) -> &str {
    let mut tails = stderr
        .rmatch_indices('{')
        .take(8)
        .map(|(at, _)| stderr[at..].trim_end());
    tails
        .find(|tail| serde_json::from_str::<Value>(tail).is_ok_and(|it| it.get("error").is_some()))
        .unwrap_or_default()
}

fn without_answer(ran: &Ran) -> Unanswered {
    let output: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    let Some(message) = output["error"]["message"].as_str() else {
        let cause = ran.complaint("gemini");
        let is_unconfinable =
            ran.status.code() == Some(55) || ran.stderr.contains("Unknown argument");
        return if is_unconfinable {
            Unanswered::stop(cause, "update Gemini CLI")
        } else {
            Unanswered::transient(cause)
        };
    };
    let cause = format!("`gemini` gave no answer: {message}");
    let status = match output["error"]["code"]
        .as_u64()
        .and_then(|code| code.try_into().ok())
    {
        _ if message.contains("daily quota") => return Why::Limited { cause, until: None }.into(),
        _ if message.contains("is not found") => 404,
        _ if message.contains("API key not valid") => 401,
        status => status.unwrap_or(500),
    };
    Unanswered::of_status(status, cause, SET_KEY)
}
