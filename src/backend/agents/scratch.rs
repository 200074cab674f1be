//! What every agent that is a program shares: a private folder with the checkout in it, an
//! allow-listed environment, a deadline, and output that names no secret and no path.

use std::path::{Path, PathBuf};
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use regex::{NoExpand, Regex};
use tokio::process::Command;

use super::process;
use crate::backend::reply::Form;
use crate::backend::{CHECKOUT, CREDENTIAL, Call, Unanswered};
use crate::envelope::{Envelope, Response};
use crate::error::{Error, Result};
use crate::workspace::temporary::TemporaryFolder;
use crate::workspace::text;

/// What a program needs to start, and to reach its API.
const PASSED_ON: &str = "HOME PATH TMPDIR USER LANG HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy \
    SSL_CERT_FILE NODE_EXTRA_CA_CERTS SYSTEMROOT USERPROFILE APPDATA LOCALAPPDATA TEMP TMP COMSPEC PATHEXT";

/// These variables keep a program that starts in the checkout from running what the pull request
/// put there. If a checkout is laid out like a bare repository, Git would obey its `config`. On
/// Windows, npm's launcher would look for `node` in the working directory first.
pub const UNTRUSTED_CHECKOUT: [(&str, &str); 4] = [
    ("GIT_CONFIG_COUNT", "1"),
    ("GIT_CONFIG_KEY_0", "safe.bareRepository"),
    ("GIT_CONFIG_VALUE_0", "explicit"),
    ("NoDefaultCurrentDirectoryInExePath", "1"),
];

/// Anything shorter is a dummy, and replacing it would mangle ordinary words.
const SHORTEST_SECRET: usize = 12;

/// Variables with their values.
pub type Secrets = Vec<(String, String)>;

/// Reads those of the named environment variables that are set and not empty.
pub fn variables<'a>(names: impl IntoIterator<Item = &'a str>) -> Secrets {
    let mut variables = Vec::new();
    for name in names {
        if let Ok(value) = std::env::var(name)
            && !value.is_empty()
        {
            variables.push((name.to_owned(), value));
        }
    }
    variables
}

/// Replaces each secret, and the login of each proxy, by a placeholder.
pub fn without_secrets(mut text: String, secrets: &Secrets) -> String {
    for (_, secret) in secrets {
        let secret = secret.trim();
        if secret.len() >= SHORTEST_SECRET {
            text = text.replace(secret, CREDENTIAL);
        }
    }
    let proxy_names = PASSED_ON
        .split_whitespace()
        .filter(|name| name.to_uppercase().ends_with("_PROXY"));
    for (_, url) in variables(proxy_names) {
        if let Some(login) = login_in_url(&url) {
            text = text.replace(login, CREDENTIAL);
        }
    }
    text
}

/// The `user:password` part of a URL, if it has one.
fn login_in_url(url: &str) -> Option<&str> {
    let after_scheme = url.rsplit("://").next()?;
    let (login, _) = after_scheme.rsplit_once('@')?;
    login.contains(':').then_some(login)
}

/// Replaces `path` and its canonical form, as plain text and as JSON or a URI escapes them.
pub fn without_path(mut text: String, path: &Path, placeholder: &str) -> String {
    if let Ok(canonical) = path.canonicalize() {
        text = replace_path(&text, &canonical, placeholder);
    }
    replace_path(&text, path, placeholder)
}

fn replace_path(text: &str, path: &Path, placeholder: &str) -> String {
    let pattern: String = path.to_string_lossy().chars().map(spellings).collect();
    let pattern = Regex::new(&pattern).expect("each character is escaped");
    pattern
        .replace_all(text, NoExpand(placeholder))
        .into_owned()
}

/// A pattern for one character of a path: as it is, after backslashes, as `%C3%A9` or as `\u00e9`.
fn spellings(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.to_string();
    }
    let text = character.to_string();
    let plain = match character {
        '\\' => r"[\\/]".to_owned(),
        _ => regex::escape(&text),
    };
    let in_uri: String = text.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let in_json: String = text
        .encode_utf16()
        .map(|unit| format!(r"\\+u{unit:04x}"))
        .collect();
    format!(r"(?:\\*{plain}|(?i:{in_uri}|{in_json}))")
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
    /// It owns `folder`, and is taken only to be dropped.
    temporary: Option<TemporaryFolder>,
}

/// The result of a program that has exited, with secrets and paths removed from its output.
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    took: Duration,
}

impl<'a> Scratch<'a> {
    /// A folder that has no checkout yet.
    pub fn empty(call: &'a Call) -> Result<Self> {
        let temporary =
            TemporaryFolder::new().map_err(|error| Error::in_file(&std::env::temp_dir(), error))?;
        Ok(Self {
            call,
            folder: temporary.path().to_owned(),
            temporary: Some(temporary),
        })
    }

    /// Exports the call's checkout, without the files and folders named in `left_out`.
    pub async fn new(
        call: &'a Call,
        left_out: &'static [&'static str],
    ) -> Result<Self, Unanswered> {
        let scratch = Self::empty(call)?;
        if !call.request.tree.is_empty() {
            // A large tree takes seconds, during which other calls must be fed and read.
            let call = call.clone();
            let checkout = scratch.checkout();
            let exporting =
                tokio::task::spawn_blocking(move || call.export_without(&checkout, left_out));
            exporting
                .await
                .map_err(|error| Unanswered::fatal(error.to_string()))??;
        }
        Ok(scratch)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn checkout(&self) -> PathBuf {
        self.folder.join("checkout")
    }

    pub fn subfolder(&self, name: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        std::fs::create_dir_all(&path).map_err(|error| Error::in_file(&path, error))?;
        Ok(path)
    }

    /// Writes a file outside the checkout.
    pub fn file(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        text::write(&path, content)?;
        Ok(path)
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
            .envs(UNTRUSTED_CHECKOUT);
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
    ) -> Result<Finished, Unanswered> {
        command.envs(secrets.iter().cloned());
        let program = PathBuf::from(command.as_std().get_program());
        let started = Instant::now();
        let output = match process::run(command, input, self.call.timeout).await {
            Ok(Some(output)) => output,
            Ok(None) => {
                let seconds = self.call.timeout.as_secs();
                let cause = format!("no answer within {seconds} s, which `backend.timeout` sets");
                return Err(Unanswered {
                    may_recur: true,
                    ..Unanswered::lost(cause)
                });
            }
            Err(error) if error.kind() == std::io::ErrorKind::FileTooLarge => {
                return Err(Unanswered::oversized(&error));
            }
            Err(error) => {
                return Err(Error::in_file(&program, format!("cannot run it: {error}")).into());
            }
        };
        Ok(Finished {
            status: output.status,
            stdout: self.cleaned(&output.stdout, secrets),
            stderr: self.cleaned(&output.stderr, secrets),
            took: started.elapsed(),
        })
    }

    /// What a program wrote, as text without the secrets and without this folder's path.
    pub fn cleaned(&self, output: &[u8], secrets: &Secrets) -> String {
        let (text, _, _) = encoding_rs::UTF_8.decode(output);
        let text = without_path(text.into_owned(), &self.checkout(), CHECKOUT);
        without_secrets(without_path(text, &self.folder, "<scratch>"), secrets)
    }
}

impl Drop for Scratch<'_> {
    /// Removing a large tree takes as long as exporting it, so it also runs on a blocking thread.
    fn drop(&mut self) {
        let temporary = self.temporary.take();
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn_blocking(move || drop(temporary));
        }
    }
}

impl Finished {
    pub(super) fn envelope(self, call: &Call, form: Form) -> Envelope {
        let response = Response {
            form: form.name(),
            ..Response::text(self.stdout, Some(self.took))
        };
        Envelope::new(&call.slot, call.request.clone(), response)
    }

    /// Describes, from stderr, the failure of a program that reported none in its own format.
    pub fn error_message(&self, program: &str) -> String {
        let lines = || {
            self.stderr
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
        };
        let message = lines()
            .find(|line| line.to_lowercase().starts_with("error"))
            .or(lines().next_back());
        let (shortened, _) = crate::prompt::cut(message.unwrap_or("it gave no result"), 300);
        format!("`{program}` ended with {}: {shortened}", self.status)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_replaced_however_it_is_escaped() {
        for written in [
            "/tmp/é b/x-1",
            "/tmp/%C3%A9%20b/x-1",
            "%2ftmp%2f%c3%a9%20b%2fx-1",
            r"\/tmp\/\u00e9 b\/x-1",
            r"/tmp/\\u00E9\ b/x-1",
        ] {
            let text = format!("in {written}/a.py, not /tmp/é b/y");
            let replaced = replace_path(&text, Path::new("/tmp/é b/x-1"), "<$here>");
            assert_eq!(replaced, "in <$here>/a.py, not /tmp/é b/y", "{written}");
        }
        for written in [r"C:\t\x", r"C:\\t\\x", "C:/t/x", "C%3A/t/x"] {
            assert_eq!(replace_path(written, Path::new(r"C:\t\x"), "<>"), "<>");
        }
    }
}
