//! Rendering only: every figure here was computed elsewhere.

pub mod case_studies;
pub mod checked;
pub mod collection;
pub mod conclusions;
pub mod contrast;
pub mod document;
mod figures;
pub mod funnel;
pub mod html;
mod leaderboard;
mod lines;
pub mod localization;
mod markup;
pub mod notes;
pub mod paper;
pub mod plan;
mod plot;
mod price;
pub mod results;
pub mod rules;
pub mod status;
pub mod tasks;
pub mod validation;

pub use lines::changed_lines;
