//! Outside formats, in and out.

pub mod branch_review;
mod commit_change;
pub mod dataset;
pub mod forge;
pub mod golden;
pub mod input_list;
pub mod localization;
pub mod records;
pub mod reviews;
pub mod rule_files;
pub mod swe_bench;
pub mod swe_care;
