//! Finds an agent's API key.
//!
//! Claude Code's key is never taken from `.env`, because it would replace the user's subscription without asking.

use std::path::Path;

use super::scratch::{self, Secrets};
use crate::error::Result;
use crate::workspace::dotenv;

/// Looks in the environment, and then in the `.env` of `folder`. The list is empty if neither sets the variable.
pub fn find(name: &str, folder: &Path) -> Result<Secrets> {
    let exported = scratch::variables([name]);
    if !exported.is_empty() {
        return Ok(exported);
    }
    match dotenv::variable(folder, name)? {
        Some(key) if !key.trim().is_empty() => Ok(vec![(name.to_owned(), key)]),
        _ => Ok(Secrets::new()),
    }
}
