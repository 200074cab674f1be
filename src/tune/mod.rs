//! Tuning: from collected PRs to a project's review rules.

pub mod categorize;
pub mod consolidate;
pub mod distill;
pub mod edits;
pub mod extract;
pub mod filter;
pub mod funnel;
pub mod in_use;
pub mod label;
pub mod partition;
mod past_threads;
mod screen;
pub mod split;
pub mod update;
