//! The `command` agent: any program, with the request on its stdin and the answer on its stdout.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::scratch::{self, Scratch};
use crate::backend::{Answering, Backend, Call, Checking, Unanswered};
use crate::config::CommandSettings;
use crate::envelope::{Envelope, Response};
use crate::error::{Error, Result};

pub struct Command {
    settings: CommandSettings,
    /// The config's folder, as an absolute path.
    folder: PathBuf,
}

impl Command {
    pub fn new(settings: CommandSettings, folder: &Path) -> Self {
        Self {
            settings,
            folder: std::path::absolute(folder.join(".")).unwrap_or_else(|_| folder.to_owned()),
        }
    }

    /// The program runs in a temporary folder, so a word of `argv` that names one of its inputs is
    /// made an absolute path.
    fn resolve(&self, word: &str) -> OsString {
        let path = self.folder.join(word);
        let is_input = path.exists()
            && self
                .settings
                .inputs
                .iter()
                .any(|input| path.starts_with(self.folder.join(input)));
        if is_input { path.into() } else { word.into() }
    }

    fn program(&self) -> Result<PathBuf> {
        let name = &self.settings.argv[0];
        which::which_in(self.resolve(name), std::env::var_os("PATH"), &self.folder).map_err(|_| {
            Error::input(format!(
                "the command's program `{name}` is not found, or is not executable"
            ))
            .hint("name a program on PATH, or give its path from the config's folder")
        })
    }

    async fn ask(&self, call: &Call) -> Result<Envelope, Unanswered> {
        let scratch = Scratch::new(call, &[]).await?;
        // If the program started in the checkout, a relative path to a script or module would run
        // the pull request's code.
        let mut command = scratch.command_outside(&self.program()?);
        command.args(
            self.settings.argv[1..]
                .iter()
                .map(|word| self.resolve(word)),
        );
        let checkout = if call.request.tree.is_empty() {
            None
        } else {
            Some(scratch.checkout().to_string_lossy().into_owned())
        };
        let input = format!(
            "{}\n",
            json!({"request": call.request, "checkout": checkout})
        );
        let secrets = scratch::variables(self.settings.env.iter().map(String::as_str));
        let finished = scratch.run(command, &input, &secrets).await?;
        if finished.status.success() {
            // The duration is left out, so that a deterministic program gives the same digest on
            // any machine.
            Ok(Envelope::new(
                &call.slot,
                call.request.clone(),
                Response::text(finished.stdout, None),
            ))
        } else {
            Err(Unanswered::crashed(
                finished.error_message(&call.request.agent),
            ))
        }
    }
}

impl Backend for Command {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(self.ask(call))
    }

    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(self.program().map(drop)?) })
    }
}
