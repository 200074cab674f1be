//! Stage 9: from the verdicts to the figures. Nothing here asks a model.
//!
//! A project's reviews and verdicts are loaded once, into a [`grid::Grid`]. Recall, the leaderboards, the scorecard,
//! `diff` and the case studies all read that grid.

// What every figure is computed with.
mod basis;
pub mod comparisons;
mod control;
mod gaps;
pub mod grid;
mod judge_check;
mod ranking;
mod sample;

// The figures.
pub mod acted_on;
mod bots;
pub mod case_studies;
pub mod contrast;
pub mod costs;
pub mod leaderboard;
pub mod misses;
mod recall;
pub mod rule_counts;
mod rule_use;
pub mod scorecard;
mod triage;

// All the figures of one project or of several, and the stage that stores them.
pub mod evaluate;
pub mod gates;
pub mod measure;
pub mod measured;
pub mod published;
pub mod results;
