//! Where `compare` and `audit` put their JSON.

use std::path::PathBuf;

use serde::Serialize;

use crate::cli::global::Global;
use crate::cli::output;
use crate::error::{Error, Result};
use crate::judge::case_studies;
use crate::view::document::Document;
use crate::workspace::json;

#[derive(clap::Args)]
pub struct Destination {
    /// With --json: write the JSON to this file, and print the tables
    path: Option<PathBuf>,
}

impl Destination {
    pub fn check(&self, global: &Global) -> Result<()> {
        let Some(path) = self.path.as_ref().map(|path| global.path(path)) else {
            return Ok(());
        };
        if !global.json {
            return Err(Error::in_file(&path, "a path goes with --json")
                .hint("write `--json PATH`, or leave it out"));
        }
        if path.file_name().is_none() || path.symlink_metadata().is_ok_and(|found| !found.is_file())
        {
            return Err(Error::in_file(&path, "it is not a plain file")
                .hint("without a path, --json prints the JSON"));
        }
        Ok(())
    }

    pub fn deliver(
        &self,
        global: &Global,
        value: &impl Serialize,
        document: &Document,
    ) -> Result<()> {
        let Some(path) = self.path.as_ref().map(|path| global.path(path)) else {
            return global.result(value, || document.markdown());
        };
        if !global.dry_run
            && let Some(folder) = path.parent()
            && let Some(name) = path.file_name()
        {
            case_studies::save(folder, &[(&name.to_string_lossy(), json::derived(value))])?;
        }
        output::print(&document.markdown())
    }
}
