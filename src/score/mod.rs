//! Stage 9: from the verdicts to the figures. Nothing here asks a model.

mod breakdowns;
pub mod comparisons;
pub mod contrast;
pub mod costs;
pub mod evaluate;
mod judges;
pub mod leaderboard;
pub mod marks;
pub mod observations;
pub mod published;
pub mod results;
mod sample;
pub mod scorecard;
mod scores;
mod settings;
