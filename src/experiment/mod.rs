//! The experiment: review the held-out cases, judge the reviews, and score the verdicts.

pub mod audit;
mod breakdowns;
pub mod case_studies;
mod cases;
pub mod comparisons;
pub mod context;
pub mod contrast;
mod costs;
pub mod describe;
pub mod evaluate;
pub mod itemize;
pub mod judge;
mod judges;
pub mod leaderboard;
pub mod localize;
pub mod marks;
pub mod observations;
mod published;
pub mod report;
pub mod rerank;
pub mod results;
pub mod review;
pub mod reviewer;
mod rubric;
mod rule;
mod same_issue;
mod sample;
mod saved_context;
pub mod scorecard;
mod scores;
mod selection;
mod settings;
pub mod status;
pub mod validation;
mod verdicts;

pub use cases::{Cases, cases};
