//! The clone of the subject repository. libgit2 is built without transports, so the `git` program fetches.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::LazyLock;

use regex::Regex;
use tokio::process::Command;

use super::api::incomplete;
use super::token::Token;
use crate::error::{Error, Result};
use crate::git::{ELSEWHERE, Repository};
use crate::model::pull_request::{PullRequest, Sha};

/// How git says that the server answered, and does not have it.
const ABSENT: [&str; 4] = ["couldn't find remote ref", "not our ref", "no such remote ref", "unadvertised object"];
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

pub struct Subject<'a> {
    pub repository: Repository,
    git: PathBuf,
    remote: PathBuf,
    token: &'a Token,
}

impl<'a> Subject<'a> {
    /// A `remote` that is a relative path starts from `folder`.
    pub fn open(path: &Path, remote: &str, folder: &Path, token: &'a Token) -> Result<Self> {
        if remote.is_empty() || remote.starts_with('-') {
            return Err(Error::input("`clone_url` is not an address").hint("give an https or ssh address, or a path"));
        }
        let git = which::which("git").map_err(|_| {
            Error::input("the `git` program is not on PATH").hint("install it: collection fetches with it")
        })?;
        // Git's own rule: an address has a colon before any slash.
        let is_address = remote.split('/').next().is_some_and(|start| start.contains(':'));
        let remote = if is_address { remote.into() } else { folder.join(remote) };
        Ok(Self { repository: Repository::open_or_create(path)?, git, remote, token })
    }

    /// Gets those of `wanted` that the server still has: through the PR's refs, and then by id.
    pub async fn fetch(&self, pr: &PullRequest, head_ref: &str, wanted: &[&Sha]) -> Result<()> {
        let (own, is_missing) = (Repository::OWN_REFS, |commit: &Sha| !self.repository.has_commit(commit));
        let branch = format!("refs/heads/{}", pr.base_ref);
        for (from, to) in [(head_ref, format!("{own}/pull/{}", pr.number)), (&branch, format!("{own}/target"))] {
            if wanted.iter().any(|commit| is_missing(commit)) && Repository::is_ref_name(from) {
                self.run(from, &to).await?;
            }
        }
        for commit in wanted.iter().collect::<BTreeSet<_>>() {
            if is_missing(commit) {
                self.run(commit.as_str(), &Repository::keeper_of(commit)).await?;
            }
        }
        Ok(())
    }

    fn command(&self) -> Command {
        let mut git = Command::new(&self.git);
        let ours = std::env::vars_os().filter(|(_, value)| self.token.is_in(&value.to_string_lossy()));
        for name in ours.map(|(name, _)| name).chain(ELSEWHERE.map(Into::into)) {
            git.env_remove(name);
        }
        if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
            git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
            git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
        }
        git.env("LC_ALL", "C").env("GIT_DIR", self.repository.git_folder()).stdin(Stdio::null()).kill_on_drop(true);
        // Only the second protocol serves any commit by its id. A transfer that stalls must end.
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

    /// It is no error if the server does not have `from`.
    async fn run(&self, from: &str, to: &str) -> Result<()> {
        let mut git = self.command();
        git.args(["fetch", "--quiet", "--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"]);
        git.args(["--refmap=", "--"]).arg(&self.remote).arg(format!("+{from}:{to}"));
        let output = git.output().await.map_err(|error| incomplete(format!("cannot run git: {error}")))?;
        let said = self.token.hidden(&without_logins(String::from_utf8_lossy(&output.stderr).trim()));
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| said.to_lowercase().contains(phrase));
        if output.status.success() || says(&ABSENT) {
            return Ok(());
        }
        let problem = format!("git cannot fetch {from}: {}", said.lines().take(6).collect::<Vec<_>>().join("\n  "));
        Err(match says(&REFUSED) {
            true => Error::input(problem).hint("git uses your own credentials; set them up, or set `clone_url`"),
            false => incomplete(problem),
        })
    }
}

fn without_logins(text: &str) -> String {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"://[^/\s]*@").expect("the pattern is valid"));
    LOGIN.replace_all(text, "://").into_owned()
}
