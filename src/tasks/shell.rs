//! Runs a spec's commands: inside the wrapper, with none of the user's environment, and into a log.
//!
//! The commands get `PATH`, `LANG`, an empty `HOME` and `TMPDIR`, their folder in `RELO_TASK`, and the variables that
//! the user names. Their process group is ended after each step. A wrapper is split into words as a shell would split
//! it, with no expansion.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::process::Command;

use crate::backend::agents::process;
use crate::error::{Error, Result};
use crate::workspace::limits;

/// In a wrapper, the folder that the commands work in.
const FOLDER: &str = "{dir}";
/// A container inherits neither variables nor a working directory, so the script sets its own.
const PROLOGUE: &str = r#"export RELO_TASK="$1" HOME="$1/home" TMPDIR="$1/tmp"
shift
cd "$RELO_TASK/repo" || exit
if [ -d "$RELO_TASK/venv" ]; then export VIRTUAL_ENV="$RELO_TASK/venv" PATH="$RELO_TASK/venv/bin:$PATH"; fi
"#;

pub struct Shell {
    wrapper: Vec<String>,
    variables: Vec<(String, OsString)>,
    pub timeout: Duration,
}

pub struct Ran {
    pub is_success: bool,
    pub output: String,
}

/// A file that the commands write to as they go, so it is whole after a timeout or Ctrl-C.
pub struct Log {
    file: File,
    path: PathBuf,
}

impl Shell {
    /// `passed` names the variables that the commands get besides PATH.
    pub fn new(wrapper: Option<&str>, passed: &[String], timeout: Duration) -> Result<Self> {
        let wrapper = match wrapper.map(shlex::split) {
            None => Vec::new(),
            Some(Some(words)) if !words.is_empty() => words,
            Some(_) => {
                return Err(Error::input("--wrapper is not a command").hint("close its quotes"));
            }
        };
        let variable = |name: &str| match std::env::var_os(name) {
            Some(value) => Ok((name.to_owned(), value)),
            None => Err(Error::input(format!("the variable {name} is not set"))
                .hint("--pass-env takes a name alone")),
        };
        let variables = passed
            .iter()
            .map(String::as_str)
            .chain(["PATH"])
            .map(variable)
            .collect::<Result<_>>()?;
        Ok(Self {
            wrapper,
            variables,
            timeout,
        })
    }

    /// Makes the folders that the commands expect in `folder`.
    pub fn create_folders(folder: &Path) -> Result<()> {
        for name in ["home", "tmp", "repo"] {
            fs::create_dir_all(folder.join(name)).map_err(|error| Error::in_file(folder, error))?;
        }
        Ok(())
    }

    /// Stops at the first command that fails. `None` if the time ran out.
    pub async fn run(
        &self,
        folder: &Path,
        commands: &[String],
        arguments: &[String],
        log: &mut Log,
    ) -> Result<Option<Ran>> {
        // `set -e` alone would miss a failure in the first half of `a && b`. With `:`, a step may be blank or a comment.
        let steps = commands
            .iter()
            .map(|command| format!("{{ :\n{command}\n}} || exit\n"));
        let script = PROLOGUE.to_owned() + &steps.collect::<String>();
        for command in commands {
            log.write_line(&format!("$ {command}"))?;
        }
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", r#"exec "$@" >>"$0" 2>&1"#])
            .arg(&log.path);
        command.args(
            self.wrapper
                .iter()
                .map(|word| word.replace(FOLDER, &folder.to_string_lossy())),
        );
        command
            .args(["/bin/sh", "-c", &script, "sh"])
            .arg(folder)
            .args(arguments)
            .current_dir(folder);
        command
            .env_clear()
            .env("HOME", folder.join("home"))
            .env("LANG", "C.UTF-8")
            .envs(self.variables.clone());
        let start = log
            .file
            .seek(io::SeekFrom::End(0))
            .map_err(|error| log.failed(&error))?;
        let ended = process::run(command, "", self.timeout).await;
        let ended = ended.map_err(|error| Error::input(format!("cannot run /bin/sh: {error}")))?;
        let output = log.since(start).map_err(|error| log.failed(&error));
        let Some(ended) = ended else {
            log.write_line("[timeout]")?;
            return Ok(None);
        };
        log.write_line(&format!("[{}]", ended.status))?;
        Ok(Some(Ran {
            is_success: ended.status.success(),
            output: output?,
        }))
    }
}

impl Ran {
    /// The last line that speaks of an error, or else the last.
    pub fn error_line(&self) -> String {
        let lines = || {
            self.output
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
        };
        let last = lines()
            .rfind(|line| line.to_lowercase().contains("error"))
            .or(lines().next_back());
        last.unwrap_or("it printed nothing")
            .chars()
            .take(200)
            .collect()
    }
}

impl Log {
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            let path = std::path::absolute(path)?;
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&path, "")?;
            Ok(Self {
                file: File::options().read(true).append(true).open(&path)?,
                path,
            })
        };
        create().map_err(|error: io::Error| Error::in_file(path, format!("cannot write: {error}")))
    }

    pub fn write_line(&mut self, line: &str) -> Result<()> {
        writeln!(self.file, "{line}").map_err(|error| self.failed(&error))
    }

    fn since(&mut self, start: u64) -> io::Result<String> {
        let size = self.file.metadata()?.len().saturating_sub(start);
        limits::FILE.check(size)?;
        self.file.seek(io::SeekFrom::Start(start))?;
        Ok(String::from_utf8_lossy(&limits::FILE.read_from(&self.file, Some(size))?).into_owned())
    }

    fn failed(&self, error: &io::Error) -> Error {
        Error::in_file(&self.path, error)
    }
}
