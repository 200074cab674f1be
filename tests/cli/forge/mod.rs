//! `collect` and `survey`, against mocks of the forges and real git remotes. These tests need `git`.
#![cfg(all(unix, has_git))]

mod acted_on;
mod bots;
mod commits;
mod conformance;
mod daily_use;
mod dataset;
mod examples;
mod faults;
mod gerrit;
mod git;
mod golden;
mod hub;
mod internal_notes;
mod issues;
pub mod mock;
mod network;
mod places;
mod privacy;
mod replies;
mod restore;
mod runs;
mod survey;
mod tokens;
mod walk_through;
