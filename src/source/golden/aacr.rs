//! Keeps the comments that AACR-Bench's experts rejected out of a golden set. Only a file's name tells them apart.

use std::path::Path;

use crate::error::{Error, Result, shown};
use crate::source::records::Record;

const ACCEPTED: &str = "positive_samples.json";

/// Whether `file` holds rejected comments. That is an error if it is the whole `source`.
pub fn is_left_out(
    source: &Path,
    file: &Path,
    records: &[Record],
    warnings: &mut Vec<String>,
) -> Result<bool> {
    if !records.iter().any(|record| record.is_from_aacr) {
        return Ok(false);
    }
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let name = name.to_lowercase();
    if name.contains("negative") {
        let problem = "it holds the comments that AACR-Bench's experts rejected";
        if file == source {
            return Err(Error::in_file(file, problem).hint(format!(
                "import {ACCEPTED}; `relo import reviews` takes the rejected comments as a tool's"
            )));
        }
        warnings.push(format!("left out {}: {problem}", shown(file)));
        return Ok(true);
    }
    if !name.contains("positive") {
        warnings.push(format!(
            "took the comments in {} as accepted, but AACR-Bench's rejected ones have the same form; only those of {ACCEPTED} are golden",
            shown(file)
        ));
    }
    Ok(false)
}
