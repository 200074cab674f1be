//! What `export swe-care` and `export reward-samples` share: a dataset from a project's collected PRs.

use super::collect_again;
use crate::cli::collect::warn_of_internal_notes;
use crate::cli::global::Global;
use crate::error::{Error, Result, counted};
use crate::git::Repository;
use crate::model::pull_request::PullRequest;
use crate::source::swe_care::dataset::{Choices, Dataset};
use crate::stage::Project;
use crate::workspace::layout;

pub fn pull_requests(global: &Global, project: &Project) -> Result<Vec<PullRequest>> {
    let name = project.name;
    if project.is_benchmark() {
        return Err(
            Error::input(format!("{name} holds imported cases, and no collected PRs"))
                .hint("import the raw `_graphql_prs_data.jsonl` into a project of its own"),
        );
    }
    warn_of_internal_notes(global, project.workspace, name)?;
    let prs = project.pull_requests(layout::COLLECTED, &project.run_first("collect"))?;
    if prs.iter().all(|pr| pr.course().is_none()) {
        return Err(Error::input(format!(
            "the PRs of {name} were collected without their issues and commits"
        ))
        .hint(collect_again(global, name)));
    }
    Ok(prs)
}

/// Warns of what it had to leave out. It is an error if that is everything.
pub fn build<'a>(
    global: &Global,
    project: &Project,
    prs: &'a [PullRequest],
    choices: Choices,
) -> Result<Dataset<'a>> {
    let clone = project
        .config()
        .subject_repo(project.name)
        .filter(|path| path.exists());
    let clone = clone.map(|path| Repository::open(&path)).transpose()?;
    let dataset = Dataset::build(
        &project.config().projects[project.name].repo,
        prs,
        clone.as_ref(),
        choices,
    )?;
    let remedy = "fetch the PRs' commits into `subject_repo`, or import them with their `_pr_classification.jsonl`";
    if let Some(first) = dataset.warnings.first()
        && dataset.classifications().is_empty()
    {
        return Err(Error::input(format!(
            "no PR of {} can be classified; {first}",
            project.name
        ))
        .hint(remedy));
    }
    for warning in &dataset.warnings {
        global.warn(warning);
    }
    if dataset.funnel.patches_missing > 0 {
        global.warn(format_args!(
            "left out {}: {remedy}",
            counted(dataset.funnel.patches_missing, "PR")
        ));
    }
    if dataset.funnel.commits_not_collected > 0 {
        let prs = counted(dataset.funnel.commits_not_collected, "PR");
        let remedy = collect_again(global, project.name);
        global.warn(format_args!(
            "left out {prs} collected without commits: {remedy}"
        ));
    }
    Ok(dataset)
}
