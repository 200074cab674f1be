//! Why a call got no answer, which decides what is done next: retry, wait, pass over or stop.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;

use crate::error::{Error, Exit};

/// Why a call has no answer. No envelope is recorded for it.
#[derive(Clone, Debug)]
pub struct Unanswered {
    pub(crate) why: Why,
    /// Whether it is taken to be lasting if every retry fails too.
    pub(crate) may_recur: bool,
    /// What the failed call cost, if the agent reported it.
    pub(crate) cost_usd: Option<f64>,
    /// Whether a model may have worked on it, although no cost was stated.
    pub(crate) may_be_billed: bool,
    /// Whether it is a rate limit, which is waited out even when the retries are used up.
    pub(crate) is_rate_limit: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Why {
    NotRecorded,
    /// The relay has handed the request out.
    Awaited,
    /// It would pass a cap on cost or calls.
    Capped,
    /// Sending it again may help, after at least `pause` if the server named one.
    Transient {
        cause: String,
        pause: Option<Duration>,
    },
    /// No call to this agent succeeds until its usage limit is reset.
    Limited {
        cause: String,
        until: Option<Timestamp>,
    },
    /// Sending it again would not help, but other calls may succeed.
    Abandoned(String),
    /// No call should be started after this one.
    Fatal(Error),
}

impl Unanswered {
    /// A failure that may pass, such as a rate limit. The call is sent again after a pause.
    pub fn transient(cause: impl Into<String>) -> Self {
        Why::Transient {
            cause: cause.into(),
            pause: None,
        }
        .into()
    }

    /// A failure that every call would share, such as a refused login. The run stops.
    pub fn fatal(cause: impl Into<String>) -> Self {
        Error::new(Exit::Incomplete, cause).into()
    }

    /// A transient failure of a call that had already started, and so may be billed.
    pub(crate) fn lost(cause: String) -> Self {
        Self {
            may_be_billed: true,
            ..Self::transient(cause)
        }
    }

    /// A program ended without an answer. That may pass, but it is more often a fault of the program.
    pub(crate) fn crashed(cause: String) -> Self {
        Self::transient(cause).likely_to_recur()
    }

    /// It is still retried. But if that fails too, the user is told to mend its cause, and not just to run again.
    pub(crate) fn likely_to_recur(self) -> Self {
        Self {
            may_recur: true,
            ..self
        }
    }

    /// What this failure means once the call will not be sent again.
    pub(crate) fn after_last_try(self) -> Self {
        if !self.may_recur {
            return self;
        }
        Self {
            why: Why::Abandoned(self.to_string()),
            ..self
        }
    }

    pub(crate) fn oversized(error: &std::io::Error) -> Self {
        Self {
            may_be_billed: true,
            ..Why::Abandoned(format!("the answer is not kept: {error}")).into()
        }
    }

    pub(crate) fn stop(cause: String, remedy: &str) -> Self {
        Error::new(Exit::Incomplete, cause).hint(remedy).into()
    }

    pub(crate) fn out_of_credit(cause: String) -> Self {
        Self::stop(cause, "add credit to the account; finished calls are kept")
    }

    /// `pause` is the wait that the server asked for.
    pub(crate) fn rate_limited(cause: String, pause: Option<Duration>) -> Self {
        Self {
            is_rate_limit: true,
            ..Why::Transient { cause, pause }.into()
        }
    }

    /// Classifies a failure by its HTTP status. `log_in` is the hint for a refused login.
    pub(crate) fn from_status(status: u16, cause: String, log_in: &str) -> Self {
        match status {
            401 | 403 => Self::stop(cause, log_in),
            402 => Self::out_of_credit(cause),
            404 | 405 | 410 | 501 => Self::stop(
                cause,
                "check the model's name, and any base_url, in the config",
            ),
            429 => Self::rate_limited(cause, None),
            400 | 406 | 411..=417 | 422 | 431 | 451 => Why::Abandoned(cause).into(),
            _ => Self::transient(cause),
        }
    }
}

#[doc(hidden)]
impl From<Why> for Unanswered {
    fn from(why: Why) -> Self {
        Self {
            why,
            may_recur: false,
            cost_usd: None,
            may_be_billed: false,
            is_rate_limit: false,
        }
    }
}

#[doc(hidden)]
impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        Why::Fatal(error).into()
    }
}

impl fmt::Display for Unanswered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.why {
            Why::NotRecorded => f.write_str("no answer is recorded"),
            Why::Awaited => f.write_str("its answer is awaited"),
            Why::Capped => f.write_str("it would pass a cap"),
            Why::Transient { cause, .. } | Why::Limited { cause, .. } | Why::Abandoned(cause) => {
                f.write_str(cause)
            }
            Why::Fatal(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Unanswered {}
