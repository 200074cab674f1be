//! `collect` and `survey`, against mocks of the forges and real git remotes. These tests need `git`.
#![cfg(all(unix, has_git))]

mod conformance;
mod dataset;
mod faults;
mod gerrit;
mod git;
mod golden;
mod internal_notes;
mod issues;
pub mod mock;
mod network;
mod places;
mod privacy;
mod restore;
mod runs;
mod survey;
mod tokens;
mod walk_through;
