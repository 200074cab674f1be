//! The experiment: review the held-out cases, judge the reviews, and score the verdicts.

pub mod audit;
mod cases;
mod costs;
pub mod evaluate;
pub mod judge;
mod observations;
mod published;
pub mod results;
pub mod review;
mod scores;
pub mod status;

pub use cases::{Cases, cases};
