//! Reads the rows of a Parquet file.

use std::path::Path;

use parquet::file::reader::SerializedFileReader;
use serde_json::Value;

use crate::error::{Error, Result};

pub fn rows(path: &Path) -> Result<Vec<Value>> {
    let read = || -> parquet::errors::Result<Vec<Value>> {
        SerializedFileReader::try_from(path)?
            .into_iter()
            .map(|row| Ok(row?.to_json_value()))
            .collect()
    };
    // The crate panics at some damage, and at column types that its row reader lacks.
    let problem = match std::panic::catch_unwind(read) {
        Ok(Ok(rows)) => return Ok(rows),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "a column is damaged or of an unknown type".to_owned(),
    };
    let hint = "download it again, or save it as JSON lines, or as Parquet with Snappy or Zstandard compression";
    Err(Error::in_file(path, format!("cannot read it as Parquet: {problem}")).hint(hint))
}

/// Whether it has the footer, which is written last.
pub fn is_whole(path: &Path) -> bool {
    SerializedFileReader::try_from(path).is_ok()
}
