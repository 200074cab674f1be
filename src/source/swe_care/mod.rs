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
    /// Null where the model gave none. The key itself is required.
    #[serde(deserialize_with = "Option::deserialize")]
    pub review_text: Option<String>,
    pub review_trajectory: Option<Vec<String>>,
}
