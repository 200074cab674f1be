//! Paths and file I/O.

mod added_later;
pub mod changes;
pub mod conflict;
pub mod dotenv;
pub mod files;
pub mod json;
pub mod layout;
pub mod limits;
pub mod manifest;
pub mod pin;
pub mod rule_edits;
pub mod saved;
pub mod takes;
pub mod temporary;
pub mod text;
