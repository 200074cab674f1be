//! `relo status`

use super::global::{Global, Projects};
use crate::error::{Exit, Result};
use crate::experiment::status;
use crate::model::evaluation::ByName;
use crate::pipeline::open;
use crate::report::{self, document::Document};
use crate::stage::Project;

pub fn run(global: &Global, projects: &Projects) -> Result<Exit> {
    let workspace = global.workspace_for_reading()?;
    let mut statuses = ByName::new();
    for name in workspace.config.chosen_projects(&projects.names)? {
        statuses.insert(name.clone(), status::of(&Project::open(&workspace, name, open::replaying(&workspace))?)?);
    }
    global.result(&serde_json::json!({ "projects": statuses }), || {
        let mut document = Document::default();
        statuses.iter().for_each(|(name, status)| report::status::project(&mut document, name, status));
        document.markdown()
    })?;
    Ok(Exit::Done)
}
