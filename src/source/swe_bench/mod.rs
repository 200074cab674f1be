//! SWE-bench task instances: made from collected PRs, and read and written as JSON lines.

mod candidates;
mod test_files;
mod version;

use std::collections::HashSet;
use std::path::Path;

pub use candidates::candidates;

pub use super::dataset::write;
use crate::error::{Error, Result};
use crate::model::folder_name::check_folder_name;
use crate::model::task::{Task, flat_name};

/// Reads tasks, and checks that each one's id and repository can name a file.
pub fn read(path: &Path) -> Result<Vec<Task>> {
    let tasks: Vec<Task> = super::dataset::read(path)?;
    if tasks.is_empty() {
        return Err(Error::in_file(path, "it holds no candidate")
            .hint("make some with `relo export swe-bench`"));
    }
    let mut ids = HashSet::new();
    for Task {
        instance_id, repo, ..
    } in &tasks
    {
        for (field, value, name) in [
            ("instance_id", instance_id, instance_id),
            ("repo", repo, &flat_name(repo)),
        ] {
            if check_folder_name(field, name).is_err() {
                return Err(Error::in_file(
                    path,
                    format!("`{value}` cannot be the `{field}` of a task"),
                )
                .hint("write them as owner__name-12 and owner/name"));
            }
        }
        if !ids.insert(instance_id.to_lowercase()) {
            return Err(
                Error::in_file(path, format!("it holds {instance_id} twice"))
                    .hint("remove one of them"),
            );
        }
    }
    Ok(tasks)
}
