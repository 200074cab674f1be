//! A rubric judge's ratings of one review: four fields, each on five dimensions.

use serde::{Deserialize, Serialize};

use super::evaluation::by_name::ByName;
use super::spend::Provenance;

pub const FIELDS: [&str; 4] = ["function", "quality", "style", "documentation"];
/// The dimensions that each field is rated on, with their weights.
pub const DIMENSIONS: [(&str, f64); 5] = [
    ("correctness", 0.3),
    ("relevance", 0.25),
    ("clarity", 0.2),
    ("consistency", 0.15),
    ("language", 0.1),
];

/// A `rubric.json`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rubric {
    /// By field, and then by dimension.
    pub ratings: ByName<ByName<f64>>,
    pub field_scores: ByName<f64>,
    /// The mean of the fields.
    pub score: f64,
    /// The hash of the text that was rated.
    pub review_sha256: String,
    #[serde(flatten)]
    pub provenance: Provenance,
}

impl Rubric {
    /// `rating` is asked for each field and dimension, so that none can be left out to raise the mean.
    pub fn from_ratings<E>(rating: impl Fn(&str, &str) -> Result<f64, E>) -> Result<Self, E> {
        let mut rubric = Self::default();
        for field in FIELDS {
            let mut ratings = ByName::new();
            let mut score = 0.0;
            for (dimension, weight) in DIMENSIONS {
                let rating = rating(field, dimension)?;
                ratings.insert(dimension.to_owned(), rating);
                score += weight * rating;
            }
            rubric.ratings.insert(field.to_owned(), ratings);
            rubric.field_scores.insert(field.to_owned(), score);
            rubric.score += score / FIELDS.len() as f64;
        }
        Ok(rubric)
    }
}
