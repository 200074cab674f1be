//! The warning for a project that an earlier release collected from GitLab.

use crate::cli::global::Global;
use crate::error::{Result, counted};
use crate::model::collection::Record;
use crate::stage::Workspace;
use crate::workspace::files::Files;
use crate::workspace::layout;

pub fn warn_of_internal_notes(global: &Global, workspace: &Workspace, name: &str) -> Result<()> {
    let files = Files::new(workspace.root.join(name));
    let record: Option<Record> = files.json(&layout::metadata(layout::COLLECTED))?;
    let count = record.map_or(0, |record| record.prs_with_possible_internal_notes());
    if count == 0 {
        return Ok(());
    }
    global.warn(format_args!(
        "{name}: an earlier release collected {} from GitLab, and stored internal notes too, which only members may read. \
         The PR files, recorded answers and exports may quote them.\n\
         `{}` fetches the PRs without such notes, and ends this warning if they had none. \
         If the warning stays, collect and run in a new workspace before you share anything.",
        counted(count, "PR"),
        global.command(&format!("collect {name} --force")),
    ));
    Ok(())
}
