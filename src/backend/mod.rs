//! The one seam between the pipeline and a model.

pub(crate) mod claude_code;
pub(crate) mod live;
pub(crate) mod process;
pub(crate) mod relay;
pub(crate) mod replay;
pub(crate) mod reply;

use std::fmt;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::time::Duration;

use crate::envelope::{Envelope, Key, Request};
use crate::error::{Error, Exit};
use crate::git::Repository;

/// What stands in an answer for the folder that the agent was reading.
pub(crate) const CHECKOUT: &str = "<checkout>";

/// Answers model calls. Replay, live recording and each agent are backends.
pub trait Backend: Send + Sync {
    /// Gives the envelope for `call`. Whatever a model said is an answer, however unusable.
    /// [`Unanswered`] is for a call that got none.
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a>;
}

/// The future that [`Backend::answer`] returns.
pub type Answering<'a> = Pin<Box<dyn Future<Output = Result<Envelope, Unanswered>> + Send + 'a>>;

/// A request, with the circumstances that do not enter its key.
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
        if self.request.tree.is_empty() {
            return Ok(());
        }
        let repository = self.repository.as_deref().ok_or_else(|| {
            Error::input(format!("{} needs a checkout, but its project has no `subject_repo`", self.slot))
        })?;
        Ok(Repository::open(repository)?.export(&self.request.tree, folder)?)
    }
}

/// Why a call has no answer. Nothing is recorded for it.
#[derive(Clone, Debug)]
pub struct Unanswered(pub(crate) Why);

#[derive(Clone, Debug)]
pub(crate) enum Why {
    NotRecorded,
    /// The relay has handed the request out.
    Awaited,
    /// Sending it again may help.
    Transient(String),
    /// Sending it again would not help, but other calls may succeed.
    Abandoned(String),
    /// No call should be started after this one.
    Fatal(Error),
}

impl Unanswered {
    /// A failure that may pass, such as a rate limit. The call is sent again after a pause.
    pub fn transient(cause: impl Into<String>) -> Self {
        Self(Why::Transient(cause.into()))
    }

    /// A failure that every call would share, such as a refused login. The run stops.
    pub fn fatal(cause: impl Into<String>) -> Self {
        Error::new(Exit::Incomplete, cause).into()
    }
}

#[doc(hidden)]
impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Self(Why::Fatal(error))
    }
}

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Why::NotRecorded => f.write_str("no answer is recorded"),
            Why::Awaited => f.write_str("its answer is awaited"),
            Why::Transient(cause) | Why::Abandoned(cause) => f.write_str(cause),
            Why::Fatal(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Unanswered {}
