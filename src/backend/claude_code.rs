//! The Claude Code agent: one confined, headless run of `claude` for each call.

use std::path::{Path, PathBuf};
use std::time::Instant;

use tokio::process::Command;

use super::reply::{ClaudeResult, Ending};
use super::{Answering, Backend, CHECKOUT, Call, Unanswered, Why, process};
use crate::envelope::{Envelope, Response};
use crate::error::{Error, Exit, Result};
use crate::workspace::text;

/// No settings, hooks, MCP servers or rules files are loaded, and nothing outside the checkout is read.
/// The streamed form keeps the transcript of tool calls.
const CONFINED: [&str; 11] = [
    "-p",
    "--output-format",
    "stream-json",
    "--verbose",
    "--no-session-persistence",
    "--safe-mode",
    "--restricted",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--permission-mode",
    "dontAsk",
];

const SWITCHES: [(&str, &str); 6] = [
    ("CLAUDE_CODE_MAX_RETRIES", "2"),
    ("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"),
    ("DISABLE_AUTO_COMPACT", "1"),
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("DISABLE_TELEMETRY", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
];

/// What the program needs to start, to find a stored login and to reach its API.
const PASSED_ON: [&str; 18] = [
    "HOME",
    "PATH",
    "TMPDIR",
    "USER",
    "CLAUDE_CONFIG_DIR",
    "ANTHROPIC_BASE_URL",
    "HTTPS_PROXY",
    "https_proxy",
    "HTTP_PROXY",
    "http_proxy",
    "NO_PROXY",
    "no_proxy",
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "SYSTEMROOT",
    "USERPROFILE",
    "APPDATA",
    "TEMP",
];

const OAUTH_TOKEN: &str = "CLAUDE_CODE_OAUTH_TOKEN";
const CREDENTIALS: [&str; 3] = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", OAUTH_TOKEN];

/// Anything shorter is a dummy, and replacing it would mangle ordinary words.
const SHORTEST_SECRET: usize = 12;

pub struct ClaudeCode {
    /// Its content is then the only credential.
    pub token_file: Option<PathBuf>,
}

impl ClaudeCode {
    fn credentials(&self) -> Result<Vec<(&'static str, String)>> {
        let Some(path) = &self.token_file else {
            return Ok(CREDENTIALS.into_iter().filter_map(|name| Some((name, std::env::var(name).ok()?))).collect());
        };
        match text::read(path)?.as_deref().map(str::trim) {
            None | Some("") => Err(Error::in_file(path, "the token file is missing or empty")),
            Some(token) => Ok(vec![(OAUTH_TOKEN, token.to_owned())]),
        }
    }

    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let credentials = self.credentials()?;
        let scratch = tempfile::tempdir().map_err(|error| Error::in_file(&std::env::temp_dir(), error))?;
        let (checkout, system_prompt) = (scratch.path().join("checkout"), scratch.path().join("system-prompt.md"));
        let mut command = command(call, &checkout, &system_prompt)?;
        command.envs(credentials.iter().map(|(name, secret)| (name, secret)));
        std::fs::create_dir(&checkout).map_err(|error| Error::in_file(&checkout, error))?;
        call.export_checkout(&checkout)?;
        text::write(&system_prompt, &call.request.system_prompt)?;

        let started = Instant::now();
        let output = process::run(command, &call.request.user_prompt, call.timeout)
            .await
            .map_err(|error| Error::input(format!("cannot run `claude`: {error}")))?
            .ok_or_else(|| Unanswered::transient(format!("no answer within {} s", call.timeout.as_secs())))?;
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| redacted(bytes, &checkout, &credentials));
        let result = ClaudeResult::find(&stdout).ok_or_else(|| without_result(output.status, &stderr))?;
        if result.ending().is_none() {
            return Err(without_answer(&result));
        }
        if result.ending() == Some(Ending::Completed) && !output.status.success() {
            return Err(without_result(output.status, &stderr));
        }
        let response =
            Response { form: Response::CLAUDE_CODE.to_owned(), ..Response::text(stdout, Some(started.elapsed())) };
        let mut envelope = Envelope::new(&call.slot, call.request.clone(), response);
        envelope.notes.agent_version = result.version;
        Ok(envelope)
    }
}

impl Backend for ClaudeCode {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }
}

fn command(call: &Call, checkout: &Path, system_prompt: &Path) -> Result<Command> {
    let program = which::which("claude").map_err(|_| {
        Error::input("the `claude` program is not on PATH")
            .hint("install it with `npm install -g @anthropic-ai/claude-code`, or use `--backend relay`")
    })?;
    let request = &call.request;
    let tools: Vec<&str> = [("read", "Read"), ("grep", "Grep"), ("glob", "Glob")]
        .into_iter()
        .filter_map(|(ours, theirs)| request.tools.iter().any(|tool| tool == ours).then_some(theirs))
        .collect();
    let mut command = Command::new(program);
    command.current_dir(checkout).env_clear().envs(SWITCHES);
    command.envs(PASSED_ON.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.args(CONFINED).args(["--model", &request.model, "--effort", &request.effort, "--tools", &tools.join(",")]);
    command.args(["--max-budget-usd", &call.budget_usd.to_string()]).arg("--system-prompt-file").arg(system_prompt);
    Ok(command)
}

fn redacted(output: &[u8], checkout: &Path, credentials: &[(&str, String)]) -> String {
    let mut text = String::from_utf8_lossy(output).into_owned();
    for path in [checkout.canonicalize().ok().as_deref(), Some(checkout)].into_iter().flatten() {
        let in_json = serde_json::Value::from(path.to_string_lossy()).to_string();
        text = text.replace(in_json.trim_matches('"'), CHECKOUT);
    }
    let secrets = credentials.iter().map(|(_, secret)| secret).filter(|secret| secret.len() >= SHORTEST_SECRET);
    secrets.fold(text, |text, secret| text.replace(secret, "<credential>"))
}

fn without_result(status: std::process::ExitStatus, stderr: &str) -> Unanswered {
    let said = stderr.lines().find(|line| !line.trim().is_empty()).unwrap_or("it gave no result");
    let cause = format!("`claude` ended with {status}: {said}");
    if said.contains("unknown option") {
        Error::input(cause).hint("update Claude Code: this one cannot be run confined").into()
    } else if said.contains("exceeds 10MB") {
        Unanswered(Why::Abandoned(cause))
    } else {
        Unanswered::transient(cause)
    }
}

fn without_answer(result: &ClaudeResult) -> Unanswered {
    let cause = format!("`claude` gave no answer: {}", result.complaint());
    let stop = |hint: &str| Error::new(Exit::Incomplete, &cause).hint(hint).into();
    match (result.api_error.as_deref(), result.api_error_status) {
        (Some("no_credential"), _) | (_, Some(401 | 403)) => stop("log in with `claude`, or set ANTHROPIC_API_KEY"),
        (Some("usage_limit_reached"), _) => stop("run the same command again after the reset; finished calls are kept"),
        (_, Some(404)) => stop("check the model's name in reviewlore.yaml"),
        (_, Some(400)) if result.complaint().contains("Credit balance") => {
            stop("add credit, then run the same command again")
        }
        (_, Some(400 | 413)) => Unanswered(Why::Abandoned(cause)),
        _ if result.terminal_reason.as_deref() == Some("budget_exhausted") => {
            Unanswered(Why::Abandoned(format!("{cause}; raise this role's budget in reviewlore.yaml")))
        }
        _ => Unanswered::transient(cause),
    }
}
