//! The clone of the subject repository. libgit2 is built without transports, so the `git` program fetches.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};

use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use super::api::incomplete;
use super::token::Token;
use crate::error::{Error, Result};
use crate::git::{HOOK_VARIABLES, Repository, is_address, without_logins};
use crate::model::pull_request::{PullRequest, Sha};

/// How git says that the server answered, and does not have it.
const ABSENT: [&str; 4] = [
    "couldn't find remote ref",
    "not our ref",
    "no such remote ref",
    "unadvertised object",
];
/// How git says that trying again will not help.
const REFUSED: [&str; 8] = [
    "authentication failed",
    "could not read username",
    "could not read password",
    "permission denied",
    "not found",
    "does not appear to be a git repository",
    "returned error: 403",
    "host key verification failed",
];

/// A ref of the remote, and where the clone keeps its copy.
pub struct RemoteRef {
    name: String,
    kept_as: String,
}

impl RemoteRef {
    pub fn pr_head(name: &str, number: u64) -> Self {
        Self {
            name: name.to_owned(),
            kept_as: Repository::own_ref(&format!("pull/{number}")),
        }
    }
}

pub struct LocalClone {
    pub repository: Repository,
    git: PathBuf,
    remote: PathBuf,
    token: Token,
}

impl LocalClone {
    /// A `remote` that is a relative path starts from `folder`.
    pub fn open(path: &Path, remote: &str, folder: &Path, token: Token) -> Result<Self> {
        if remote.is_empty() || remote.starts_with('-') {
            return Err(Error::input("`clone_url` is not an address")
                .hint("give an https or ssh address, or a path"));
        }
        let git = which::which("git").map_err(|_| {
            Error::input("the `git` program is not on PATH")
                .hint("install it: collection fetches with it")
        })?;
        let remote = if is_address(remote) {
            remote.into()
        } else {
            folder.join(remote)
        };
        Ok(Self {
            repository: Repository::open_or_create(path)?,
            git,
            remote,
            token,
        })
    }

    /// Gets those of `wanted` that the server still has: through the PR's refs, and then by id.
    pub async fn fetch(&self, pr: &PullRequest, head_ref: &str, wanted: &[&Sha]) -> Result<()> {
        let target = RemoteRef {
            name: format!("refs/heads/{}", pr.base_ref),
            kept_as: Repository::own_ref("target"),
        };
        let refs = [RemoteRef::pr_head(head_ref, pr.number), target];
        self.fetch_through(&refs, wanted).await
    }

    /// Gets those of `wanted` that the server still has: through `refs`, and then by id.
    pub async fn fetch_through(&self, refs: &[RemoteRef], wanted: &[&Sha]) -> Result<()> {
        let is_missing = |commit: &Sha| !self.repository.has_commit(commit);
        for RemoteRef { name, kept_as } in refs {
            if wanted.iter().any(|commit| is_missing(commit)) && Repository::is_ref_name(name) {
                self.fetch_if_there(name, kept_as).await?;
            }
        }
        for commit in wanted.iter().collect::<BTreeSet<_>>() {
            if is_missing(commit) {
                self.fetch_if_there(commit.as_str(), &Repository::keep_ref(commit))
                    .await?;
            }
        }
        Ok(())
    }

    /// Fetches all of them in one go, or none.
    pub async fn fetch_by_id(&self, commits: &BTreeSet<&Sha>) -> Result<()> {
        let refspecs = commits
            .iter()
            .map(|commit| format!("+{commit}:{}\n", Repository::keep_ref(commit)));
        self.fetch_refspecs(refspecs.collect(), "fetch the commits")
            .await
    }

    /// Each pair is what to fetch, and the ref to keep it under. That ref is moved below [`Repository::OWN_REFS`].
    pub async fn fetch_refs(&self, pairs: &[(&str, &str)]) -> Result<()> {
        let refspecs: String = pairs
            .iter()
            .map(|(from, to)| format!("+{from}:{}\n", Repository::own_ref(to)))
            .collect();
        self.fetch_refspecs(refspecs, "fetch the reviews").await
    }

    /// `refspecs` has one on each line.
    async fn fetch_refspecs(&self, refspecs: String, action: &str) -> Result<()> {
        // A command line cannot hold thousands of them.
        let mut git = self.fetch_command();
        git.args(["--stdin", "--"]).arg(&self.remote);
        let mut child = git
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(cannot_run)?;
        let mut input = child.stdin.take().expect("the input is piped");
        // If git ends before it has read them all, its own message says why.
        let write = async move { input.write_all(refspecs.as_bytes()).await };
        let (_, output) = tokio::join!(write, child.wait_with_output());
        self.check(&output.map_err(cannot_run)?, action)
    }

    /// The refs of the remote that match a pattern, each with the object that it names.
    pub async fn remote_refs(&self, pattern: &str) -> Result<Vec<(String, Sha)>> {
        let mut git = self.command();
        git.args(["ls-remote", "--refs", "--"])
            .arg(&self.remote)
            .arg(pattern);
        let output = git.output().await.map_err(cannot_run)?;
        self.check(&output, &format!("list {pattern}"))?;
        let parse = |line: &str| {
            let (id, name) = line.split_once('\t')?;
            Some((name.to_owned(), Sha::try_from(id.to_owned()).ok()?))
        };
        Ok(String::from_utf8_lossy(&output.stdout)
            .lines()
            .filter_map(parse)
            .collect())
    }

    fn command(&self) -> Command {
        let mut git = Command::new(&self.git);
        // The user's variables stay, since a credential helper may read the token from one of them.
        for name in HOOK_VARIABLES {
            git.env_remove(name);
        }
        if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
            git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
            git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        }
        git.env("LC_ALL", "C")
            .env("GIT_DIR", self.repository.git_folder())
            .stdin(Stdio::null())
            .kill_on_drop(true);
        // Only version 2 of the protocol serves any commit by its id. The speed limit ends a transfer that stalls.
        for setting in [
            "protocol.version=2",
            "http.lowSpeedLimit=1",
            "http.lowSpeedTime=600",
            "gc.auto=0",
            "maintenance.auto=false",
        ] {
            git.args(["-c", setting]);
        }
        git
    }

    fn fetch_command(&self) -> Command {
        let mut git = self.command();
        git.args([
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
        ]);
        git.arg("--refmap=").stdout(Stdio::null());
        git
    }

    /// It is no error if the server does not have `from`.
    async fn fetch_if_there(&self, from: &str, to: &str) -> Result<()> {
        let mut git = self.fetch_command();
        git.arg("--").arg(&self.remote).arg(format!("+{from}:{to}"));
        let output = git.output().await.map_err(cannot_run)?;
        if says_any(&output, &ABSENT) {
            return Ok(());
        }
        self.check(&output, &format!("fetch {from}"))
    }

    /// Turns a failure of git into an error. `action` completes the sentence "git cannot ...".
    fn check(&self, output: &Output, action: &str) -> Result<()> {
        if output.status.success() {
            return Ok(());
        }
        let stderr = String::from_utf8_lossy(&output.stderr);
        let message = self.token.redact(&without_logins(stderr.trim()));
        let first_lines: Vec<&str> = message.lines().take(6).collect();
        let problem = format!("git cannot {action}: {}", first_lines.join("\n  "));
        if says_any(output, &REFUSED) {
            return Err(Error::input(problem)
                .hint("git uses your own credentials; set them up, or set `clone_url`"));
        }
        Err(incomplete(problem))
    }
}

fn says_any(output: &Output, phrases: &[&str]) -> bool {
    let stderr = String::from_utf8_lossy(&output.stderr).to_lowercase();
    phrases.iter().any(|phrase| stderr.contains(phrase))
}

fn cannot_run(error: std::io::Error) -> Error {
    incomplete(format!("cannot run git: {error}"))
}
