//! The Codex agent: one confined, headless run of `codex exec` for each call.
//!
//! Even without tools, its built-in models keep a patch tool or a script runner, which can neither read nor write
//! files. The user's own settings are out of its reach only if it logs in with an API key.

use std::path::{Path, PathBuf};

use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;
use tokio::process::Command;

use super::api_key;
use super::scratch::{self, Finished, Scratch, Secrets};
use super::service_error::ServiceError;
use crate::backend::reply::{Form, codex};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::envelope::Envelope;
use crate::error::{Error, Result};
use crate::model::recipe::Recipe;

const CONFINING_ARGS: &str =
    "exec --json --ephemeral --skip-git-repo-check --ignore-user-config --ignore-rules";

const DISABLED_FEATURES: &str = "hooks plugins apps unbounded_connection_retries view_image goals sleep_tool image_generation shell_snapshot";

const SETTINGS: &str = r#"approval_policy="never" project_doc_max_bytes=0 skills.include_instructions=false
    web_search="disabled" agents.enabled=false allow_login_shell=false shell_environment_policy.inherit="core"
    analytics.enabled=false check_for_update_on_startup=false tools.experimental_request_user_input.enabled=false
    default_permissions="co""#;

/// A `$name` in a prompt would load a skill from these, and no switch stops it.
const LEFT_OUT: [&str; 2] = [".agents", ".codex"];

const KEY: &str = "CODEX_API_KEY";
const LOGIN_HINT: &str = "log in with `codex login`, or set CODEX_API_KEY";

pub struct Codex {
    pub base_url: Option<String>,
    /// The config's folder, whose `.env` can hold the key.
    pub folder: PathBuf,
}

struct Installation {
    program: PathBuf,
    /// The folder with the user's login, or `None` if an API key is set.
    login: Option<PathBuf>,
    key: Secrets,
}

fn find_installation(folder: &Path) -> Result<Installation> {
    let program = scratch::find_program("codex", "@openai/codex")?;
    let key = api_key::find(KEY, folder)?;
    if !key.is_empty() {
        return Ok(Installation {
            program,
            login: None,
            key,
        });
    }
    let home = match std::env::var_os("CODEX_HOME") {
        Some(home) => Some(PathBuf::from(home)),
        None => std::env::home_dir().map(|home| home.join(".codex")),
    };
    match home {
        Some(home) if home.join("auth.json").exists() => Ok(Installation {
            program,
            login: Some(home),
            key,
        }),
        _ => Err(Error::input("`codex` is not logged in").hint(LOGIN_HINT)),
    }
}

/// Quotes a path for a TOML setting. A JSON string is also a valid TOML string.
fn quoted(path: &Path) -> Value {
    path.to_string_lossy().into()
}

/// Lets Codex's shell read only the checkout, the system's programs and Codex's own installation.
/// It needs the last because it starts itself again inside the sandbox.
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
    command.args(CONFINING_ARGS.split(' '));
    for feature in DISABLED_FEATURES.split(' ') {
        command.args(["--disable", feature]);
    }
    if !has_tools {
        command.args(["--disable", "shell_tool", "--disable", "unified_exec"]);
    }
    for setting in SETTINGS.split_whitespace() {
        command.args(["-c", setting]);
    }
    command.args(["-c", &readable]);
}

/// The setting for a server at `base_url`. Codex appends its path to the URL as text, so a query is passed apart.
fn provider(base_url: &str) -> String {
    let (address, query) = base_url.split_once('?').unwrap_or((base_url, ""));
    let address = Value::from(address);
    let mut fields =
        format!(r#"name="relo",base_url={address},env_key="{KEY}",wire_api="responses""#);
    if !query.is_empty() {
        let pairs: Vec<String> = query
            .split('&')
            .map(|pair| {
                let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
                format!("{}={}", Value::from(name), Value::from(value))
            })
            .collect();
        fields += &format!(",query_params={{{}}}", pairs.join(","));
    }
    format!("model_providers.relo={{{fields}}}")
}

impl Codex {
    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let Installation {
            program,
            login,
            key,
        } = find_installation(&self.folder)?;
        let request = &call.request;
        let scratch = Scratch::new(call, &LEFT_OUT).await?;
        let mut command = scratch.command(&program)?;
        let home = scratch.subfolder("home")?;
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
        if let Some(url) = &self.base_url {
            command.args(["-c", r#"model_provider="relo""#, "-c", &provider(url)]);
        }
        if let Some(model) = scratch.model()? {
            command.args(["-m", model]);
        }
        command.arg("-");

        let finished = scratch.run(command, &request.user_prompt, &key).await?;
        // If its sandbox fails, Codex still writes a review, without having seen any file.
        if let Some(fault) = codex::sandbox_fault(&finished.stdout) {
            let cause = format!(
                "the sandbox of `codex` does not start, so it cannot read the checkout: {fault}"
            );
            return Err(Unanswered::stop(
                cause,
                "it needs user namespaces; or give the agent `tools: false`",
            ));
        }
        match codex::read(Recipe::NEWEST, &finished.stdout) {
            Some(parsed) if finished.status.success() || parsed.text.is_err() => {
                Ok(finished.envelope(call, Form::Codex))
            }
            _ => Err(without_answer(&finished)),
        }
    }
}

impl Backend for Codex {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(find_installation(&self.folder).map(drop)?) })
    }
}

/// Codex reports errors only as sentences, so they are classified by their wording.
fn without_answer(finished: &Finished) -> Unanswered {
    let cause = match codex::error_message(&finished.stdout) {
        Some(message) => format!("`codex` gave no answer: {message}"),
        None => finished.error_message("codex"),
    };
    if cause.contains("hit your usage limit") {
        let until = reset_time(&cause, &ZonedDateTime::now());
        return Why::Limited { cause, until }.into();
    }
    if cause.contains("unexpected argument") || cause.contains("Unknown feature") {
        return Unanswered::stop(cause, "update Codex");
    }
    if cause.contains("Quota exceeded") && !cause.contains("Quota exceeded for") {
        return Unanswered::out_of_credit(cause);
    }
    if cause.contains("To use Codex with your ChatGPT plan") {
        return Unanswered::stop(cause, "change the account's plan, or set CODEX_API_KEY");
    }
    let status = if cause.contains("does not exist") {
        404
    } else if cause.contains("exceeds the maximum length") {
        413
    } else if let Some(status) = stated_status(&cause) {
        status
    } else if cause.contains("invalid_request_error") {
        400
    } else if cause.contains("Rate limit") {
        429
    } else {
        500
    };
    ServiceError::relayed(status, cause.clone(), &cause).classify(LOGIN_HINT)
}

fn stated_status(message: &str) -> Option<u16> {
    let (_, rest) = message
        .split_once("unexpected status ")
        .or_else(|| message.split_once("last status: "))?;
    rest.get(..3)?.parse().ok()
}

/// When a usage limit ends. "try again at 6:10 AM." names a minute of today in local time, and
/// the limit is taken to last until the end of that minute.
fn reset_time(message: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let (_, written) = message.rsplit_once("again at ")?;
    let time = jiff::civil::Time::strptime("%I:%M %p", written.trim_end_matches('.')).ok()?;
    let start_of_minute = now.with().time(time).build().ok()?;
    start_of_minute
        .timestamp()
        .checked_add(std::time::Duration::from_secs(60))
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_passed_apart_from_the_address() {
        assert_eq!(
            provider("https://example.com/openai?api-version=2025-04-01&a=b"),
            r#"model_providers.relo={name="relo",base_url="https://example.com/openai",env_key="CODEX_API_KEY",wire_api="responses",query_params={"api-version"="2025-04-01","a"="b"}}"#
        );
    }

    #[test]
    fn a_reset_is_the_end_of_the_minute_that_it_names() {
        let now = "2026-03-01T04:00:00+02:00[+02:00]".parse().unwrap();
        assert_eq!(
            reset_time("or try again at 6:10 PM.", &now),
            "2026-03-01T16:11:00Z".parse().ok()
        );
        assert_eq!(reset_time("or try again later.", &now), None);
    }
}
