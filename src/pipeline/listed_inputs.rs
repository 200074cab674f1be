//! In a study that came without its inputs: whether they are here now, and are the ones that it lists.

use std::collections::BTreeSet;

use crate::error::{Error, Result, shown};
use crate::source::input_list::InputList;
use crate::stage::Workspace;
use crate::workspace::files::Files;
use crate::workspace::layout;

/// Before any input is here, the next step is to get them, and no other error would say so.
pub fn require_collected(workspace: &Workspace, name: &str) -> Result<()> {
    let files = Files::new(workspace.root.join(name));
    let Some(list) = InputList::load(&files)? else {
        return Ok(());
    };
    if list.paths().any(|path| files.path(&path).exists()) {
        return Ok(());
    }
    let hint = if list.prs.is_empty() {
        format!("import its cases with `relo import`, and then run `relo collect {name}`")
    } else {
        format!("fetch them with `relo collect {name}`")
    };
    Err(Error::input(format!("{name}: this study came without its inputs")).hint(hint))
}

/// A line for each input that is missing, has changed, or is not on the list.
pub fn differences(workspace: &Workspace, name: &str) -> Result<Vec<String>> {
    require_collected(workspace, name)?;
    let files = Files::new(workspace.root.join(name));
    let Some(list) = InputList::load(&files)? else {
        return Ok(Vec::new());
    };
    let mut lines: Vec<String> = list
        .mismatches(&files)?
        .iter()
        .map(|found| format!("{name}: {found}\n"))
        .collect();

    let mut expected: BTreeSet<String> = list.paths().collect();
    expected.insert(layout::metadata(layout::COLLECTED));
    let excluded = workspace.config.projects[name].exclude.numbers();
    expected.extend(excluded.map(|number| layout::pull_request(layout::COLLECTED, number)));
    for path in files
        .list(layout::COLLECTED)?
        .difference(&expected)
        .filter(|path| path.ends_with(".json"))
    {
        lines.push(format!(
            "{}: it is not among the study's inputs\n",
            shown(&files.path(path))
        ));
    }
    Ok(lines)
}

/// Whether it lists its inputs, and none of its stages has been written.
pub fn is_never_run(files: &Files) -> bool {
    let stages = [
        layout::FILTERED,
        layout::REVIEWS,
        layout::JUDGMENTS,
        layout::EVALUATION,
    ];
    files.path(layout::INPUT_LIST).exists()
        && !stages.iter().any(|stage| files.path(stage).exists())
}
