//! `relo status`

use super::global::{Global, Projects};
use crate::error::{Exit, Result};
use crate::model::evaluation::ByName;
use crate::pipeline::open;
use crate::pipeline::status;
use crate::stage::Project;
use crate::view::{self, document::Document};

pub fn run(global: &Global, projects: &Projects) -> Result<Exit> {
    let workspace = global.workspace_for_reading()?;
    let mut statuses = ByName::new();
    for name in workspace.config.chosen_projects(&projects.names)? {
        let project = Project::open(&workspace, name, open::replaying(&workspace))?;
        statuses.insert(name.clone(), status::read(&project)?);
    }
    global.show(&serde_json::json!({ "projects": statuses }), || {
        let mut document = Document::default();
        for (name, status) in &statuses {
            view::status::project(&mut document, name, status);
        }
        document
    })?;
    Ok(Exit::Done)
}
