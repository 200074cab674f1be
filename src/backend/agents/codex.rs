//! The Codex agent: one confined, headless run of `codex exec` for each call.

use std::path::{Path, PathBuf};

use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;
use tokio::process::Command;

use super::scratch::{self, Ran, Scratch};
use crate::backend::reply::{Form, codex};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::envelope::Envelope;
use crate::error::{Error, Result};

const CONFINED: &str =
    "exec --json --ephemeral --skip-git-repo-check --ignore-user-config --ignore-rules";

const DISABLED: &str = "hooks plugins apps unbounded_connection_retries view_image goals sleep_tool image_generation shell_snapshot";

const SETTINGS: &str = r#"approval_policy="never" project_doc_max_bytes=0 skills.include_instructions=false
    web_search="disabled" agents.enabled=false allow_login_shell=false shell_environment_policy.inherit="core"
    analytics.enabled=false check_for_update_on_startup=false tools.experimental_request_user_input.enabled=false
    default_permissions="co""#;

/// A `$name` in a prompt would load a skill from these, and no switch stops it.
const LEFT_OUT: [&str; 2] = [".agents", ".codex"];

const KEY: &str = "CODEX_API_KEY";
const LOG_IN: &str = "log in with `codex login`, or set CODEX_API_KEY";

pub struct Codex {
    pub base_url: Option<String>,
}

/// The program, and the folder with the user's login unless there is a key.
fn program_and_login() -> Result<(PathBuf, Option<PathBuf>)> {
    let program = scratch::find_program("codex", "@openai/codex")?;
    if !scratch::variables([KEY]).is_empty() {
        return Ok((program, None));
    }
    let home = std::env::var_os("CODEX_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".codex")));
    match home.filter(|home| home.join("auth.json").exists()) {
        Some(home) => Ok((program, Some(home))),
        None => Err(Error::input("`codex` is not logged in").hint(LOG_IN)),
    }
}

/// A JSON string is also a TOML one.
fn quoted(path: &Path) -> Value {
    path.to_string_lossy().into()
}

/// Its shell may read the checkout, the system's programs, and its own, which it starts again in there.
fn confine(command: &mut Command, program: &Path, has_tools: bool) {
    let program = program
        .canonicalize()
        .unwrap_or_else(|_| program.to_owned());
    let installed = program
        .ancestors()
        .find(|folder| folder.ends_with("@openai"))
        .unwrap_or(&program);
    let readable = format!(
        r#"permissions.co.filesystem={{":minimal"="read",":workspace_roots"="read",{}="read"}}"#,
        quoted(installed)
    );
    let shell = ["shell_tool", "unified_exec"]
        .into_iter()
        .filter(|_| !has_tools);
    command.args(CONFINED.split(' ')).args(
        DISABLED
            .split(' ')
            .chain(shell)
            .flat_map(|feature| ["--disable", feature]),
    );
    command.args(
        SETTINGS
            .split_whitespace()
            .chain([&*readable])
            .flat_map(|setting| ["-c", setting]),
    );
}

impl Codex {
    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let ((program, login), request) = (program_and_login()?, &call.request);
        let scratch = Scratch::new(call, &LEFT_OUT).await?;
        let (mut command, home) = (scratch.command(&program)?, scratch.subfolder("home")?);
        command
            .env("HOME", &home)
            .env("USERPROFILE", &home)
            .env("CODEX_HOME", login.unwrap_or(home));
        confine(&mut command, &program, !request.tools.is_empty());
        let instructions = quoted(&scratch.file("system-prompt.md", &request.system_prompt)?);
        command.args(["-c", &format!("model_instructions_file={instructions}")]);
        command.args([
            "-c",
            &format!("model_reasoning_effort={}", Value::from(&*request.effort)),
        ]);
        if let Some(url) = self.base_url.as_deref().map(Value::from) {
            let provider = format!(
                r#"model_providers.relo={{name="relo",base_url={url},env_key="{KEY}",wire_api="responses"}}"#
            );
            command.args(["-c", r#"model_provider="relo""#, "-c", &provider]);
        }
        if let Some(model) = scratch.model()? {
            command.args(["-m", model]);
        }
        command.arg("-");

        let ran = scratch
            .run(command, &request.user_prompt, &scratch::variables([KEY]))
            .await?;
        // It would go on to review without having seen a file.
        if let Some(fault) = codex::sandbox_fault(&ran.stdout) {
            let cause = format!(
                "the sandbox of `codex` does not start, so it cannot read the checkout: {fault}"
            );
            return Err(Unanswered::stop(
                cause,
                "it needs user namespaces; or give the agent `tools: false`",
            ));
        }
        match codex::read(&ran.stdout) {
            Some(said) if ran.status.success() || said.text.is_err() => {
                Ok(ran.envelope(call, Form::Codex))
            }
            _ => Err(without_answer(&ran)),
        }
    }
}

impl Backend for Codex {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(program_and_login().map(drop)?) })
    }
}

/// Its errors are only sentences.
fn without_answer(ran: &Ran) -> Unanswered {
    let cause = codex::complaint(&ran.stdout).map_or_else(
        || ran.complaint("codex"),
        |said| format!("`codex` gave no answer: {said}"),
    );
    let stated = cause
        .split_once("unexpected status ")
        .and_then(|(_, rest)| rest.get(..3)?.parse().ok());
    let status = match stated {
        _ if cause.contains("hit your usage limit") => {
            return Why::Limited {
                until: reset(&cause, &ZonedDateTime::now()),
                cause,
            }
            .into();
        }
        _ if cause.contains("unexpected argument") || cause.contains("Unknown feature") => {
            return Unanswered::stop(cause, "update Codex");
        }
        _ if cause.contains("does not exist") => 404,
        _ if cause.contains("exceeds the maximum length") => 413,
        stated => stated.unwrap_or(500),
    };
    Unanswered::of_status(status, cause, LOG_IN)
}

/// "try again at 6:10 AM." names a minute of today, in local time.
fn reset(complaint: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let time = complaint.rsplit_once("again at ")?.1.trim_end_matches('.');
    let at = now
        .with()
        .time(jiff::civil::Time::strptime("%I:%M %p", time).ok()?)
        .build()
        .ok()?;
    at.timestamp()
        .checked_add(std::time::Duration::from_secs(60))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_is_the_end_of_the_minute_that_it_names() {
        let now = "2026-03-01T04:00:00+02:00[+02:00]".parse().unwrap();
        assert_eq!(
            reset("or try again at 6:10 PM.", &now),
            "2026-03-01T16:11:00Z".parse().ok()
        );
        assert_eq!(reset("or try again later.", &now), None);
    }
}
