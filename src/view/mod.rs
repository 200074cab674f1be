//! Rendering only: every figure here was computed elsewhere.
//!
//! Each table of the results is built once, in `tables/`, as a `table::Table` of typed cells. The files in `formats/`
//! only write a table out. `results` puts the terminal's tables in order, and `tables::in_report` those of the page
//! and the paper.

pub mod artifact;
pub mod bots;
pub mod branch_review;
pub mod case_studies;
pub mod checked;
mod checked_conclusions;
pub mod collection;
pub mod conclusions;
pub mod contrast;
pub mod daily_rules;
pub mod disclosures;
pub mod document;
mod figures;
mod formats;
pub mod funnel;
pub mod html;
mod leaderboard;
mod lines;
mod link;
pub mod localization;
mod markup;
pub mod notes;
pub mod paper;
pub mod plan;
mod plot;
pub mod results;
mod reviewers;
pub mod rules;
mod scorecard;
pub mod screen;
pub mod status;
mod summary;
mod table;
mod tables;
pub mod tasks;
pub mod upgrade;
pub mod validation;
pub mod verification;
mod wrapped;

pub use figures::shortened;
pub use lines::changed_lines;
