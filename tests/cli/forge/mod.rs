//! `collect` and `survey`, against mocks of both forges and a real git remote. These tests need `git`.
#![cfg(all(unix, has_git))]

mod conformance;
mod dataset;
mod faults;
mod git;
mod golden;
mod issues;
pub mod mock;
mod network;
mod places;
mod privacy;
mod runs;
mod survey;
mod tokens;
mod walk_through;
