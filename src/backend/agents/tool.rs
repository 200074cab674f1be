//! The `tool` agent: a review program that is run unchanged, in a repository that holds only the change.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::json;
use tokio::process::Command;

use super::scratch::{self, Finished, Scratch, Secrets};
use crate::backend::reply::Form;
use crate::backend::{Answering, Backend, Call, Checking, Unanswered, Why};
use crate::config::InputWord;
use crate::config::tool::{ToolSettings, option_and_value, placeholder};
use crate::envelope::tool::{ToolInput, ToolRun};
use crate::envelope::{Envelope, Response};
use crate::error::{Error, Result};
use crate::git::Ends;
use crate::prompt;
use crate::workspace::limits;

/// In a wrapper, the folder that holds the checkout and all else that is the tool's own.
const FOLDER: &str = "{dir}";

/// No program starts on Windows without these.
const OF_THE_SYSTEM: [&str; 3] = ["SYSTEMROOT", "COMSPEC", "PATHEXT"];

const LINES_OF_LOG: usize = 5;
const LONGEST_LINE_OF_LOG: usize = 300;

pub struct Tool {
    name: String,
    settings: ToolSettings,
    /// The config's folder, as an absolute path.
    folder: PathBuf,
    /// Whether the user passed `--allow-exec`.
    is_allowed: bool,
}

/// Each placeholder that `argv` uses, with its value in one run.
type Values = Vec<(&'static str, String)>;

impl Tool {
    pub fn new(name: &str, settings: ToolSettings, folder: &Path, is_allowed: bool) -> Self {
        Self {
            name: name.to_owned(),
            settings,
            folder: std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned()),
            is_allowed,
        }
    }

    /// The first program to start, which is the wrapper's if there is one.
    /// Every run needs it, so this is where `--allow-exec` is required.
    fn program(&self) -> Result<PathBuf> {
        let words = [&self.settings.wrapper[..], &self.settings.argv].concat();
        if !self.is_allowed {
            let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
            return Err(Error::input(format!(
                "tool {} would run in a stranger's checkout: {line}",
                self.name
            ))
            .hint(
                "pass --allow-exec, and give the tool a `wrapper` unless you trust these changes",
            ));
        }
        let name = &words[0];
        which::which_in(self.resolve(name), std::env::var_os("PATH"), &self.folder).map_err(|_| {
            Error::input(format!(
                "tool {}: the program `{name}` is not found, or is not executable",
                self.name
            ))
            .hint("name a program on PATH, or give its path from the config's folder")
        })
    }

    /// The tool starts in the checkout, so a word that names one of its inputs is made an absolute path.
    fn resolve(&self, word: &str) -> String {
        let (option, value) = option_and_value(word);
        match InputWord::find(value, &self.settings.inputs) {
            Some(_) => format!("{option}{}", self.folder.join(value).display()),
            None => word.to_owned(),
        }
    }

    /// The words after [`Self::program`].
    fn arguments(&self, scratch: &Scratch, values: &Values) -> Vec<String> {
        let ToolSettings { wrapper, argv, .. } = &self.settings;
        let mut words = Vec::new();
        for word in wrapper {
            words.push(
                self.resolve(word)
                    .replace(FOLDER, &scratch.folder().to_string_lossy()),
            );
        }
        // A wrapper finds a bare name by itself. A relative path must not lead it into the checkout.
        if argv[0].contains(std::path::is_separator) {
            words.push(self.folder.join(&argv[0]).display().to_string());
        } else {
            words.push(self.resolve(&argv[0]));
        }
        words.extend(
            argv[1..]
                .iter()
                .map(|word| filled(&self.resolve(word), values)),
        );
        words.split_off(1)
    }

    /// Writes the files that the placeholders stand for.
    fn values(
        &self,
        scratch: &Scratch,
        call: &Call,
        input: ToolInput,
        ends: Option<Ends>,
    ) -> Result<Values> {
        let rules = &call.request.system_prompt;
        let shown = |path: PathBuf| path.display().to_string();
        let diff_file = scratch.file("change.diff", &input.diff.unwrap_or_default())?;
        let mut values = vec![
            (placeholder::DIFF, shown(diff_file)),
            (placeholder::TITLE, input.title),
            (placeholder::DESCRIPTION, input.description),
            (placeholder::RULES, shown(scratch.file("rules.md", rules)?)),
            (placeholder::RULES_TEXT, rules.clone()),
            (placeholder::OUTPUT, shown(self.output_file(scratch))),
        ];
        if let Some(Ends { old, new }) = ends {
            values.push((placeholder::BASE, old.to_string()));
            values.push((placeholder::HEAD, new.to_string()));
        }
        Ok(values)
    }

    fn output_file(&self, scratch: &Scratch) -> PathBuf {
        scratch.folder().join(self.settings.output.file_name())
    }

    /// A command that starts in the checkout, with a home of its own and none of the user's variables but PATH.
    fn command(&self, program: &Path, scratch: &Scratch) -> Result<Command> {
        let mut command = Command::new(program);
        command
            .env_clear()
            .current_dir(scratch.subfolder("checkout")?)
            .envs(scratch::UNTRUSTED_CHECKOUT)
            .envs(scratch::variables(OF_THE_SYSTEM))
            .env("LANG", "C.UTF-8");
        // A relative entry would find the pull request's programs.
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        if let Ok(path) = std::env::join_paths(folders)
            && !path.is_empty()
        {
            command.env("PATH", path);
        }
        let home = scratch.subfolder("home")?;
        let temporary = scratch.subfolder("tmp")?;
        command.env("HOME", &home).env("TMPDIR", &temporary);
        if cfg!(windows) {
            command
                .env("USERPROFILE", &home)
                .env("TEMP", &temporary)
                .env("TMP", &temporary);
        }
        Ok(command)
    }

    async fn run(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let program = self.program()?;
        let input: ToolInput = serde_json::from_str(&call.request.user_prompt).map_err(|_| {
            Error::input(format!(
                "{}: `{}` is a tool, which can only review",
                call.slot, self.name
            ))
        })?;
        let scratch = Scratch::empty(call)?;
        let ends = check_out(call, &input, scratch.checkout()).await?;
        let values = self.values(&scratch, call, input, ends)?;
        let mut command = self.command(&program, &scratch)?;
        command.args(self.arguments(&scratch, &values));
        let secrets = scratch::variables(self.settings.env.iter().map(String::as_str));
        let finished = scratch.run(command, "", &secrets).await?;

        let run = self
            .outcome(&scratch, &finished, &secrets)
            .map_err(|problem| {
                let cause = format!("`{}` {problem}{}", self.name, self.last_words(&finished));
                Unanswered {
                    may_be_billed: true,
                    ..Why::Abandoned(self.without_inputs(cause)).into()
                }
            })?;
        // The duration is left out, so that a deterministic tool gives the same digest on any machine.
        let response = Response {
            form: Form::Tool.name(),
            ..Response::text(json!(run).to_string(), None)
        };
        Ok(Envelope::new(&call.slot, call.request.clone(), response))
    }

    /// What to record, or what shows that the tool did not do its work.
    fn outcome(
        &self,
        scratch: &Scratch,
        finished: &Finished,
        secrets: &Secrets,
    ) -> Result<ToolRun, String> {
        let Some(exit_code) = finished.status.code() else {
            return Err(format!("ended with {}", finished.status));
        };
        if !self.settings.ok_exit.contains(&exit_code) {
            return Err(format!(
                "exited with {exit_code}, which its `ok_exit` does not list"
            ));
        }
        let output = if self.settings.uses(placeholder::OUTPUT) {
            scratch.cleaned(&read_output(&self.output_file(scratch))?, secrets)
        } else {
            finished.stdout.clone()
        };
        if output.trim().is_empty() {
            // Many programs exit with 1 both when they find something and when they crash.
            let has_complained = exit_code != 0 && !finished.stderr.trim().is_empty();
            if has_complained || !self.settings.output.may_be_empty() {
                return Err(format!("exited with {exit_code} and no output"));
            }
        }
        Ok(ToolRun {
            exit_code,
            output: self.without_inputs(output),
        })
    }

    /// The end of what a tool that failed has logged. Each line starts with a line break.
    fn last_words(&self, finished: &Finished) -> String {
        let logs_to_stdout =
            finished.stderr.trim().is_empty() && self.settings.uses(placeholder::OUTPUT);
        let log = if logs_to_stdout {
            &finished.stdout
        } else {
            &finished.stderr
        };
        let log = console::strip_ansi_codes(log);
        let lines: Vec<&str> = log.lines().filter(|line| !line.trim().is_empty()).collect();
        let mut shown = String::new();
        for line in &lines[lines.len().saturating_sub(LINES_OF_LOG)..] {
            let (start, _) = prompt::cut(line.trim_end(), LONGEST_LINE_OF_LOG);
            shown += &format!("\n  {start}");
        }
        shown
    }

    /// The tool was given its inputs by their absolute paths, and may repeat those.
    fn without_inputs(&self, mut text: String) -> String {
        for (index, input) in self.settings.inputs.iter().enumerate() {
            let path: PathBuf = self.folder.join(input).components().collect();
            text = scratch::without_path(text, &path, &format!("<input {index}>"));
        }
        text
    }
}

/// Makes the repository that the tool runs in. `None` for a case without a checkout.
async fn check_out(
    call: &Call,
    input: &ToolInput,
    into: PathBuf,
) -> Result<Option<Ends>, Unanswered> {
    let Some(base) = input.base.clone() else {
        return Ok(None);
    };
    let message = format!("{}\n\n{}\n", input.title, input.description).replace('\0', "");
    let call = call.clone();
    // A large tree takes seconds, during which other calls must be fed and read.
    let checking_out = tokio::task::spawn_blocking(move || {
        call.subject()?
            .check_out_change(&base, &call.request.tree, &message, &into)
    });
    let ends = checking_out
        .await
        .map_err(|error| Unanswered::fatal(error.to_string()))??;
    Ok(Some(ends))
}

/// Fills in a word's placeholders. It takes one pass, since a title may hold braces of its own.
fn filled(word: &str, values: &Values) -> String {
    static IN_BRACES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{[a-z_]+\}").expect("the pattern is valid"));
    let value = |found: &Captures| match values.iter().find(|(name, _)| *name == &found[0]) {
        Some((_, value)) => value.replace('\0', ""),
        None => found[0].to_owned(),
    };
    let filled = IN_BRACES.replace_all(word, value).into_owned();
    // Without the space, a title could be an option, or name a file of options as `@file` does.
    if placeholder::OF_TEXT.contains(&word) && filled.starts_with(['-', '@']) {
        format!(" {filled}")
    } else {
        filled
    }
}

fn read_output(path: &Path) -> Result<Vec<u8>, String> {
    // A link could lead out of a sandbox, to a file that the tool itself may not read.
    if !path.symlink_metadata().is_ok_and(|file| file.is_file()) {
        return Err(format!("wrote no file at {}", placeholder::OUTPUT));
    }
    limits::ANSWER
        .read(path)
        .map_err(|error| format!("wrote an output that is not kept: {error}"))
}

impl Backend for Tool {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.run(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(self.program().map(drop)?) })
    }
}
