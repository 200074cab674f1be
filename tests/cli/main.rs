//! Transcripts of the command line: what a user types, and what they see.

mod adopted;
mod bad_input;
#[cfg(unix)]
mod claude_code;
mod conformance;
mod env;
mod envelopes;
mod failures;
mod isolation;
mod library;
mod recording;
mod sample;
mod score;
mod script;
mod stages;
mod tiny;
mod verify;
