//! A forge on the loopback interface, with one repository whose history is real.
//!
//!     let mock = Mock::with(Platform::GitHub, (1..=6).map(|number| Pr::new(number, Workflow::Squash)));
//!     mock.env().ok("relo collect");

mod github;
mod gitlab;
mod graphql;
mod issue;
mod pr;
mod remote;
pub mod server;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

pub use issue::{Issue, OTHER, SECRET};
pub use pr::{BOT, DELETED, On, Pr, Thread, Workflow, files, time};
pub use remote::Commits;
use serde_json::Value;
pub use server::{Reply, Request};

use self::remote::Remote;
use crate::env::Env;

pub const REPO: &str = "example/demo";
pub const TOKEN: &str = "dummy-token-0123456789";
pub const PLATFORMS: [Platform; 2] = [Platform::GitHub, Platform::GitLab];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Platform {
    GitHub,
    GitLab,
}

/// Returns a reply to send in place of the mock's own, or `None` to let the mock answer.
type Fault = Box<dyn FnMut(&Request, &mut Vec<Value>) -> Option<Reply> + Send>;

pub struct State {
    /// Each PR with all that the forge knows of it, in the forge's own form.
    pub prs: Vec<Value>,
    pub issues: Vec<Issue>,
    pub requests: Vec<Request>,
    pub is_public: bool,
    /// The parts of each GitLab project that only its members see, such as `issues`.
    pub for_members: Vec<&'static str>,
    /// The most entries on a page of merged PRs.
    pub page_size: usize,
    fault: Option<Fault>,
}

pub struct Mock {
    pub platform: Platform,
    pub url: String,
    /// The commits of each PR, in the order in which the PRs were added.
    pub commits: Vec<Commits>,
    remote: Remote,
    state: Arc<Mutex<State>>,
    _folder: tempfile::TempDir,
}

impl Mock {
    pub fn with(platform: Platform, prs: impl IntoIterator<Item = Pr>) -> Self {
        let mut mock = Self::start(platform, None);
        for pr in prs {
            mock.add(&pr);
        }
        mock
    }

    /// Squashed PRs with one thread each.
    pub fn plain(platform: Platform, numbers: impl IntoIterator<Item = u64>) -> Self {
        Self::with(
            platform,
            numbers
                .into_iter()
                .map(|number| Pr::new(number, Workflow::Squash)),
        )
    }

    pub fn start(platform: Platform, tls: Option<Arc<rustls::ServerConfig>>) -> Self {
        let state = State {
            prs: Vec::new(),
            issues: Vec::new(),
            requests: Vec::new(),
            is_public: true,
            for_members: Vec::new(),
            page_size: 100,
            fault: None,
        };
        let state = Arc::new(Mutex::new(state));
        let scheme = if tls.is_some() { "https" } else { "http" };
        let shared = Arc::clone(&state);
        let address = server::serve(tls, move |request| {
            let state = &mut *shared.lock().unwrap();
            state.requests.push(request.clone());
            let fault = state
                .fault
                .as_mut()
                .and_then(|fault| fault(&request, &mut state.prs));
            fault.unwrap_or_else(|| match platform {
                Platform::GitHub => github::answer(state, &request),
                Platform::GitLab => gitlab::answer(state, &request),
            })
        });
        let folder = tempfile::tempdir().unwrap();
        let url = format!("{scheme}://{address}");
        let remote = Remote::new(folder.path());
        Self {
            platform,
            url,
            commits: Vec::new(),
            remote,
            state,
            _folder: folder,
        }
    }

    /// Merges one more PR.
    pub fn add(&mut self, pr: &Pr) {
        let refs = match self.platform {
            Platform::GitHub => "pull",
            Platform::GitLab => "merge-requests",
        };
        let commits = self
            .remote
            .merge(pr, &format!("refs/{refs}/{}/head", pr.number));
        let described = match self.platform {
            Platform::GitHub => github::describe(pr, &commits, &self.remote),
            Platform::GitLab => gitlab::describe(pr, &commits, &self.remote),
        };
        self.state().prs.push(described);
        self.commits.push(commits);
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Replaces any earlier fault. It may also change the PRs.
    pub fn fault(
        &self,
        fault: impl FnMut(&Request, &mut Vec<Value>) -> Option<Reply> + Send + 'static,
    ) {
        self.state().fault = Some(Box::new(fault));
    }

    /// The requests since this was last called.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().requests)
    }

    /// What GitHub replies to the body of a request.
    pub fn graphql(&self, body: &Value) -> Value {
        github::reply(&self.state(), body)
    }

    pub fn clone_url(&self) -> PathBuf {
        self.remote.repository.path().to_owned()
    }

    pub fn name(&self) -> String {
        format!("{:?}", self.platform).to_lowercase()
    }

    /// An empty folder, with `git` on the PATH and the token in `FORGE_TOKEN`.
    pub fn bare_env(&self) -> Env {
        let mut env = Env::with_git();
        env.set("FORGE_TOKEN", TOKEN);
        env
    }

    /// A workspace whose project `demo` is this mock's repository.
    pub fn env(&self) -> Env {
        let env = self.bare_env();
        let platform = self.name();
        let url = &self.url;
        let remote = self.clone_url();
        let config = format!(
            "collection: {{rate_limit_delay: 0, retry_base_delay: 0}}
projects:
  demo:
    platform: {platform}
    repo: {REPO}
    url: {url}
    clone_url: {remote:?}
    token_env: FORGE_TOKEN
    subject_repo: clone
"
        );
        env.write("reviewlore.yaml", config);
        env
    }
}

impl Env {
    /// An empty folder, with `git` on the PATH.
    pub fn with_git() -> Self {
        let mut env = Self::empty();
        std::fs::create_dir(env.path("bin")).unwrap();
        std::os::unix::fs::symlink(
            which::which("git").expect("these tests need git"),
            env.path("bin/git"),
        )
        .unwrap();
        env.set("GIT_CONFIG_NOSYSTEM", "1");
        env
    }

    /// Sets a key under `collection:` in a mock's workspace.
    pub fn collection(&self, setting: &str) {
        self.edit(
            "reviewlore.yaml",
            "collection: {",
            &format!("collection: {{{setting}, "),
        );
    }

    pub fn pr(&self, number: u64) -> Value {
        self.json(&crate::tiny::collected(number))
    }

    pub fn pr_numbers(&self) -> Vec<u64> {
        let number = |path: &String| {
            path.rsplit_once("/pr_")?
                .1
                .strip_suffix(".json")?
                .parse()
                .ok()
        };
        let mut numbers: Vec<u64> = self
            .files("data/demo/1_collected")
            .keys()
            .filter_map(number)
            .collect();
        numbers.sort_unstable();
        numbers
    }

    pub fn collection_record(&self) -> Value {
        self.json("data/demo/1_collected/metadata.json")
    }

    /// A shell script on the PATH.
    pub fn shell_script(&self, name: &str, script: &str) {
        use std::os::unix::fs::PermissionsExt;
        let path = format!("bin/{name}");
        // It may be a link to the real program, which must not be written through.
        let _ = std::fs::remove_file(self.path(&path));
        self.write(&path, format!("#!/bin/sh\n{script}\n"));
        std::fs::set_permissions(self.path(&path), std::fs::Permissions::from_mode(0o755)).unwrap();
    }
}
