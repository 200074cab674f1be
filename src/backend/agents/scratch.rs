//! What every agent that is a program shares: a private folder with the checkout in it, an
//! allow-listed environment, a deadline, and output that names no secret and no path.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use tokio::process::Command;

use super::process;
use crate::backend::reply::Form;
use crate::backend::{CHECKOUT, Call, Unanswered};
use crate::envelope::{Envelope, Response};
use crate::error::{Error, Result};
use crate::workspace::text;

/// What a program needs to start, and to reach its API.
const PASSED_ON: &str = "HOME PATH TMPDIR USER LANG HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy \
    SSL_CERT_FILE NODE_EXTRA_CA_CERTS SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP COMSPEC PATHEXT";

/// Keep a program that starts in the checkout from running what the pull request put there. Git would take a checkout
/// that is laid out as a bare repository for one, and obey its `config`. On Windows, npm's launcher would look for
/// `node` in the working directory first.
const DISTRUSTING: [(&str, &str); 4] = [
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "safe.bareRepository"),
    ("GIT_CONFIG_VALUE_0", "explicit"),
    ("NoDefaultCurrentDirectoryInExePath", "1"),
];

/// Anything shorter is a dummy, and replacing it would mangle ordinary words.
const SHORTEST_SECRET: usize = 12;

/// Variables with their values.
pub type Secrets = Vec<(String, String)>;

pub fn variables<'a>(names: impl IntoIterator<Item = &'a str>) -> Secrets {
    let set = names
        .into_iter()
        .filter_map(|name| Some((name.to_owned(), std::env::var(name).ok()?)));
    set.filter(|(_, value)| !value.is_empty()).collect()
}

pub fn without_secrets(text: String, secrets: &Secrets) -> String {
    let proxies = variables(
        PASSED_ON
            .split_whitespace()
            .filter(|name| name.to_uppercase().ends_with("_PROXY")),
    );
    let logins = proxies
        .iter()
        .filter_map(|(_, url)| Some(url.rsplit("://").next()?.rsplit_once('@')?.0))
        .filter(|login| login.contains(':'));
    let secrets = secrets
        .iter()
        .map(|(_, secret)| secret.trim())
        .filter(|secret| secret.len() >= SHORTEST_SECRET);
    secrets
        .chain(logins)
        .fold(text, |text, secret| text.replace(secret, "<credential>"))
}

/// Replaces `path` and where it really leads, also as JSON writes them.
pub fn without_path(mut text: String, path: &Path, placeholder: &str) -> String {
    for path in path
        .canonicalize()
        .ok()
        .as_deref()
        .into_iter()
        .chain([path])
        .map(Path::to_string_lossy)
    {
        let in_json = serde_json::Value::from(&*path).to_string();
        text = text
            .replace(in_json.trim_matches('"'), placeholder)
            .replace(&*path, placeholder);
    }
    text
}

pub fn find_program(name: &str, package: &str) -> Result<PathBuf> {
    which::which(name).map_err(|_| {
        Error::input(format!("the `{name}` program is not on PATH")).hint(format!(
            "install it with `npm install -g {package}`, or choose another agent"
        ))
    })
}

/// A command with nothing in its environment but what is allowed.
pub fn bare_command(program: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(variables(PASSED_ON.split_whitespace()));
    command
}

pub struct Scratch<'a> {
    call: &'a Call,
    folder: PathBuf,
}

pub struct Ran {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    took: Duration,
}

impl<'a> Scratch<'a> {
    /// Exports the call's checkout, without the files and folders named in `left_out`.
    pub async fn new(
        call: &'a Call,
        left_out: &'static [&'static str],
    ) -> Result<Self, Unanswered> {
        let folder = tempfile::Builder::new()
            .prefix("relo-")
            .tempdir()
            .map_err(|error| Error::in_file(&std::env::temp_dir(), error))?;
        let scratch = Self {
            call,
            folder: folder.keep(),
        };
        if !call.request.tree.is_empty() {
            // A large tree takes seconds, during which other calls must be fed and read.
            let (call, checkout) = (call.clone(), scratch.checkout());
            let exporting =
                tokio::task::spawn_blocking(move || call.export_without(&checkout, left_out));
            exporting
                .await
                .map_err(|error| Unanswered::fatal(error.to_string()))??;
        }
        Ok(scratch)
    }

    pub fn checkout(&self) -> PathBuf {
        self.folder.join("checkout")
    }

    pub fn subfolder(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        std::fs::create_dir_all(&path)
            .map_err(|error| Error::in_file(&path, error))
            .map(|()| path)
    }

    /// Writes a file outside the checkout.
    pub fn file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        text::write(&path, content).map(|()| path)
    }

    /// The call's model as an argument of a program. `None` leaves the choice to the program.
    pub fn model(&self) -> Result<Option<&str>> {
        match self.call.request.model.as_str() {
            "" => Ok(None),
            model if model.starts_with('-') => Err(Error::input(format!(
                "the model `{model}` would be taken for an option"
            ))
            .hint("correct its name in the config")),
            model => Ok(Some(model)),
        }
    }

    /// A command that starts in the checkout, which is empty if the call has no tree.
    pub fn command(&self, program: &Path) -> Result<Command> {
        let mut command = bare_command(program);
        command
            .current_dir(self.subfolder("checkout")?)
            .envs(DISTRUSTING);
        Ok(command)
    }

    /// A command that starts in the folder above the checkout.
    pub fn command_outside(&self, program: &Path) -> Command {
        let mut command = bare_command(program);
        command.current_dir(&self.folder);
        command
    }

    pub async fn run(
        &self,
        mut command: Command,
        input: &str,
        secrets: &Secrets,
    ) -> Result<Ran, Unanswered> {
        command.envs(secrets.iter().cloned());
        let (program, started) = (
            PathBuf::from(command.as_std().get_program()),
            Instant::now(),
        );
        let output = process::run(command, input, self.call.timeout)
            .await
            .map_err(|error| match error.kind() {
                std::io::ErrorKind::FileTooLarge => Unanswered::oversized(&error),
                _ => Error::in_file(&program, format!("cannot run it: {error}")).into(),
            })?
            .ok_or_else(|| {
                Unanswered::lost(format!(
                    "no answer within {} s",
                    self.call.timeout.as_secs()
                ))
            })?;
        let [stdout, stderr] = [&output.stdout, &output.stderr]
            .map(|bytes| without_secrets(self.without_paths(bytes), secrets));
        Ok(Ran {
            status: output.status,
            stdout,
            stderr,
            took: started.elapsed(),
        })
    }

    fn without_paths(&self, output: &[u8]) -> String {
        let text = without_path(
            String::from_utf8_lossy(output).into_owned(),
            &self.checkout(),
            CHECKOUT,
        );
        without_path(text, &self.folder, "<scratch>")
    }
}

/// Removes a folder when it is dropped, whichever thread that happens on.
struct Litter(PathBuf);

impl Drop for Litter {
    fn drop(&mut self) {
        // What stays behind is in the temporary folder.
        let _ = std::fs::remove_dir_all(&self.0);
    }
}

impl Drop for Scratch<'_> {
    /// Removing a large tree takes as long as exporting it, so it too keeps off the scheduler's thread.
    fn drop(&mut self) {
        let litter = Litter(std::mem::take(&mut self.folder));
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn_blocking(move || drop(litter));
        }
    }
}

impl Ran {
    pub(super) fn envelope(self, call: &Call, form: Form) -> Envelope {
        let response = Response {
            form: form.name(),
            ..Response::text(self.stdout, Some(self.took))
        };
        Envelope::new(&call.slot, call.request.clone(), response)
    }

    /// For a program that ended without saying why in its own format.
    pub fn complaint(&self, program: &str) -> String {
        let lines = || {
            self.stderr
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
        };
        let said = lines()
            .find(|line| line.to_lowercase().starts_with("error"))
            .or(lines().next_back());
        format!(
            "`{program}` ended with {}: {}",
            self.status,
            crate::prompt::cut(said.unwrap_or("it gave no result"), 300).0
        )
    }
}
