//! Compares the diffs that the PR files store with the commits in the subject repository.

use crate::error::Result;
use crate::stage::Project;

#[derive(Debug, Default)]
pub struct Comparison {
    /// Each is a unified diff or a line, and ends with a line end.
    pub differences: Vec<String>,
    /// How many stored diffs were compared.
    pub compared: usize,
    /// How many could not be, because the repository or their commits are not here.
    pub not_compared: usize,
}

pub fn compare(_project: &Project) -> Result<Comparison> {
    Ok(Comparison::default())
}
