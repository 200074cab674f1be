//! What the command line asks `collect` to do for one project.

use std::path::Path;

use crate::config::{Config, ProjectSettings};
use crate::model::time::Moment;

pub struct CollectOptions<'a> {
    pub config: &'a Config,
    /// The project's name.
    pub name: &'a str,
    /// The data root.
    pub root: &'a Path,
    pub merged_before: Option<&'a Moment>,
    pub pseudonymize: bool,
    pub is_trial: bool,
    pub is_forced: bool,
    pub is_dry_run: bool,
}

impl<'a> CollectOptions<'a> {
    pub(super) fn project(&self) -> &'a ProjectSettings {
        &self.config.projects[self.name]
    }
}
