//! SWE-CARE's files, in and out.

pub mod clones;
pub mod dataset;
pub mod names;
pub mod read;
pub mod write;

use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct Prediction {
    pub instance_id: String,
    pub review_text: String,
    pub review_trajectory: Option<Vec<String>>,
}
