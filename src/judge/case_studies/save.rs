//! Writes files that no stage derives. One that came from elsewhere is moved to `superseded/` first.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::error::Result;
use crate::stage::Project;
use crate::workspace::files::{Files, Output};
use crate::workspace::json;
use crate::workspace::layout::{self, Unit};

/// `contents` holds paths below `folder`, with their text. Whether the files already there are ours or came from
/// elsewhere is read from a JSON file among them.
pub fn save(folder: &Path, contents: &[(&str, String)]) -> Result<()> {
    let files = Files::new(folder.to_owned());
    let mut output = Output::default();
    let mut paths = Vec::new();
    for (path, text) in contents {
        output.text(*path, text);
        paths.push((*path).to_owned());
    }
    files.replace(
        Unit {
            paths,
            ..Unit::folder("", "")
        },
        output,
    );
    files.apply(files.changes()?).map(drop)
}

/// A study from elsewhere stays as it is if all that it says still holds.
pub fn save_study(project: &Project, name: &str, study: &impl Serialize) -> Result<()> {
    let path = format!("{}/{name}", layout::CASE_STUDIES);
    if let Some(Value::Object(mut stored)) = project.files.json(&path)?
        && !stored.contains_key(json::DERIVED_BY)
        && stored.shift_remove("computed_at").is_some()
    {
        let stored = Value::Object(stored);
        if json::as_far_as(&stored, &json::value(study)) == stored {
            return Ok(());
        }
    }
    save(&project.files.path(""), &[(&path, json::derived(study))])
}
