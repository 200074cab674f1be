//! The one seam between the pipeline and a model.

pub(crate) mod agents;
pub(crate) mod context_window;
pub(crate) mod estimate;
pub(crate) mod first_calls;
mod limiter;
pub(crate) mod live;
pub(crate) mod meter;
pub(crate) mod replay;
pub(crate) mod reply;
mod unanswered;

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;

pub use unanswered::Unanswered;
pub(crate) use unanswered::Why;

use crate::envelope::{Envelope, Key, Request};
use crate::error::Error;
use crate::git::{Repository, clones};

/// The placeholder that replaces the path of the agent's checkout in an answer.
pub(crate) const CHECKOUT: &str = "<checkout>";
/// The one that replaces a secret.
pub(crate) const CREDENTIAL: &str = "<credential>";

/// Answers model calls. Replay, live recording and each agent are backends.
pub trait Backend: Send + Sync {
    /// Gives the envelope for `call`. Whatever a model said is an answer, however unusable.
    /// [`Unanswered`] is for a call that got none.
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a>;

    /// Fails if no call could succeed, as with a missing program or login. It runs before any work starts.
    fn check(&self) -> Checking<'_> {
        Box::pin(async { Ok(()) })
    }
}

/// The future that [`Backend::check`] returns.
pub type Checking<'a> = Pin<Box<dyn Future<Output = Result<(), Unanswered>> + Send + 'a>>;

/// The future that [`Backend::answer`] returns.
pub type Answering<'a> = Pin<Box<dyn Future<Output = Result<Envelope, Unanswered>> + Send + 'a>>;

/// A request, with the settings that are not part of its key, such as its timeout and budget.
#[derive(Clone, Debug)]
pub struct Call {
    pub(crate) request: Request,
    pub(crate) key: Key,
    pub(crate) slot: String,
    pub(crate) budget_usd: f64,
    pub(crate) timeout: Duration,
    pub(crate) repository: Option<PathBuf>,
}

impl Call {
    /// What is asked.
    pub fn request(&self) -> &Request {
        &self.request
    }

    /// Its name for people, such as `judge ase/generic/pr_3791/rev_840d9ffe`.
    pub fn slot(&self) -> &str {
        &self.slot
    }

    /// Writes the files that the agent may read into `folder`. Without a tree, it writes nothing.
    pub fn export_checkout(&self, folder: &Path) -> Result<(), Unanswered> {
        self.export_without(folder, &[])
    }

    fn export_without(&self, folder: &Path, left_out: &[&str]) -> Result<(), Unanswered> {
        if self.request.tree.is_empty() {
            return Ok(());
        }
        Ok(self
            .subject()?
            .export(&self.request.tree, folder, left_out)?)
    }

    /// The repository that has the call's tree.
    fn subject(&self) -> Result<Repository, Error> {
        let repository = self.repository.as_deref().ok_or_else(|| {
            Error::input(format!(
                "{} needs a checkout, but its project has no `subject_repo`",
                self.slot
            ))
        })?;
        clones::with_tree(repository, &self.request.tree)
    }
}
