//! ReviewLore makes claims about AI code review checkable: every result is a pure function of
//! committed inputs and recorded model answers.
//!
//! The product is the `relo` command line. The library offers its entry point, the [`Backend`] trait
//! through which every model call goes, and the [`metrics`].

// Each module imports only from those below it in this list.
mod cli;

mod setup;

mod pipeline;

mod tasks;

mod tune;

mod describe;
mod localize;

mod score;

mod judge;

mod review;

mod stage;

mod recipe;

mod source;

mod view;

mod retrieval;

mod backend;

mod envelope;

mod prompt;

pub mod metrics;

mod config;
mod cores;

mod git;
mod net;
mod workspace;

mod model;

mod error;

#[cfg(fuzzing)]
#[path = "../.ci/fuzz/parsers.rs"]
pub mod fuzz;

pub use backend::{Answering, Backend, Call, Checking, Unanswered};
pub use cli::{run, run_with_agent};
pub use envelope::{Envelope, Key, Request, Response};
