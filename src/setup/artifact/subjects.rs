//! A subject repository, cut to what replay, the comparison of stored diffs and a live run need.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::error::{Error, Result};
use crate::git::Repository;
use crate::model::context::Source;
use crate::model::imported::ImportedCase;
use crate::model::pull_request::{PullRequest, Sha};
use crate::review::{context, given_diffs};
use crate::stage::history::History;
use crate::stage::{self, Project};
use crate::workspace::files::Files;
use crate::workspace::{json, layout, text};

/// `copy` is the project's files in the artifact. Returns whether a repository was written to `into`.
pub fn pack(
    project: &Project,
    copy: &Files,
    into: &Path,
    warnings: &mut Vec<String>,
) -> Result<bool> {
    let needs_repository = !project.is_benchmark()
        || has_context_files(project)
        || stage::imported_cases(&project.inputs)?
            .iter()
            .any(|case| imported_tree(case).is_some());
    let name = project.name;
    let Some(subject) = project
        .workspace
        .config
        .subject_repo(name)
        .filter(|path| path.exists())
    else {
        if needs_repository {
            warnings.push(format!(
                "{name} has no subject repository here, so a live run of the artifact will need one"
            ));
        }
        return Ok(false);
    };
    if needs_history(project) {
        let warning =
            "has a `code` context, so its repository's history is included, with its authors";
        warnings.push(format!("{name} {warning}"));
    }
    store_revisions(project, copy)?;
    cut(project, copy, &subject, into)
}

/// Stores in the copied PR files all that replay would read from git.
fn store_revisions(project: &Project, copy: &Files) -> Result<()> {
    if project.is_benchmark() {
        return Ok(());
    }
    let history = History::new(project);
    let chosen = project.testable_revisions()?;
    for pr in collected(project)?
        .iter()
        .filter(|pr| pr.revisions.is_none())
    {
        // A split from elsewhere has chosen its own bases, and may come with a shallow clone.
        let cases = chosen.iter().filter(|case| case.pr_number == pr.number);
        let mut revisions = cases
            .map(|case| history.testable(case, || project.saved_diff(&case.id())))
            .collect::<Result<Vec<_>>>()?;
        let others = match history.commented(pr) {
            Err(_) if project.is_adopted(&layout::Unit::split())? && revisions.is_empty() => {
                continue;
            }
            Err(_) if project.is_adopted(&layout::Unit::split())? => Vec::new(),
            others => others?,
        };
        let known: BTreeSet<Sha> = revisions
            .iter()
            .map(|revision| revision.head_sha.clone())
            .collect();
        revisions.extend(
            others
                .into_iter()
                .filter(|revision| !known.contains(&revision.head_sha)),
        );
        let path = layout::pull_request(layout::COLLECTED, pr.number);
        let mut file: Value = copy.json(&path)?.unwrap_or_default();
        if let Ok(Some(head)) = history.final_head(pr) {
            file["final_head_sha"] = json::value(&head);
        }
        file["revisions"] = json::value(&revisions);
        text::write(&copy.path(&path), &json::pretty(&file))?;
    }
    Ok(())
}

fn collected(project: &Project) -> Result<Vec<PullRequest>> {
    let has_any = project
        .inputs
        .list(layout::COLLECTED)?
        .iter()
        .any(|path| *path != layout::metadata(layout::COLLECTED));
    if has_any {
        project.pull_requests(layout::COLLECTED, "")
    } else {
        Ok(Vec::new())
    }
}

/// What is kept of one repository.
#[derive(Default)]
struct Kept {
    trees: Vec<(String, Sha)>,
    /// The base commits that a context reads, or that a tool runs on.
    bases: BTreeSet<Sha>,
}

/// Whether a condition ranks files by the repository's history, which then has to travel with it.
fn needs_history(project: &Project) -> bool {
    project
        .config()
        .conditions
        .iter()
        .any(|condition| matches!(condition.context.source, Source::Code(_)))
}

fn has_context_files(project: &Project) -> bool {
    project
        .config()
        .conditions
        .iter()
        .any(|condition| condition.context.has_files())
}

fn has_tool(project: &Project) -> bool {
    let config = project.config();
    config
        .conditions
        .iter()
        .any(|condition| config.tool_of(condition).is_some())
}

/// Cuts `subject`, or each clone in it. Returns whether there was anything to keep.
fn cut(project: &Project, copy: &Files, subject: &Path, into: &Path) -> Result<bool> {
    let mut clones = BTreeMap::<PathBuf, Kept>::new();
    if project.is_benchmark() {
        for case in stage::imported_cases(&project.inputs)? {
            if let Some(tree) = imported_tree(&case) {
                let clone = context::clone_of(project, case.repo())?;
                clones.entry(clone).or_default().trees.push(tree);
            }
        }
    } else {
        let trees = test_trees(project, copy, &Repository::open(subject)?)?;
        if !trees.is_empty() {
            clones.entry(subject.to_owned()).or_default().trees = trees;
        }
    }
    if has_context_files(project) {
        for (_, change) in crate::review::cases::cases(project)?.with_changes()? {
            let clone = context::clone_of(project, change.repo.as_ref())?;
            clones
                .entry(clone)
                .or_default()
                .bases
                .extend(change.base.clone());
        }
    }
    if has_tool(project) {
        for (_, change) in crate::review::cases::cases(project)?.with_changes()? {
            if change.tree.is_some() {
                let kept = clones.entry(subject.to_owned()).or_default();
                kept.bases.extend(change.base.clone());
            }
        }
    }
    keep_ends_of_diffs(project, copy, &mut clones)?;
    for (clone, Kept { trees, bases }) in &clones {
        let repository = Repository::open(clone)?;
        let mut trees = trees.clone();
        let mut histories = Vec::new();
        for base in bases {
            if needs_history(project) {
                histories.push(base.clone());
            } else {
                let tree = repository.tree_of(&repository.commit_or_stand_in(base)?)?;
                trees.push((Repository::stand_in(base), tree));
            }
        }
        repository.cut(
            &trees,
            &histories,
            &into.join(clone.strip_prefix(subject).unwrap_or(Path::new(""))),
        )?;
    }
    Ok(!clones.is_empty())
}

/// Keeps the trees before and after each diff that a result rests on, so that `verify` can compare it in the artifact.
fn keep_ends_of_diffs(
    project: &Project,
    copy: &Files,
    clones: &mut BTreeMap<PathBuf, Kept>,
) -> Result<()> {
    let mut diffs = given_diffs::list(project, copy, None)?;
    diffs.retain(|diff| diff.is_used);
    for (clone, claimed) in given_diffs::by_repository(&diffs) {
        let Ok(repository) = Repository::open(clone) else {
            continue;
        };
        let found = repository.map_on_cores(&claimed, |repository, (diff, claim)| {
            claim.compare(repository, &diff.text)
        })?;
        for ((_, claim), compared) in claimed.iter().zip(found) {
            let Some(compared) = compared else { continue };
            let [old, new] = Repository::stand_ins_for_change(&claim.base, &claim.head);
            let trees = &mut clones.entry(clone.clone()).or_default().trees;
            trees.push((old, repository.tree_of(&compared.ends.old)?));
            trees.push((new, repository.tree_of(&compared.ends.new)?));
        }
    }
    Ok(())
}

/// The tree of the case's head, and the name of the branch that keeps it.
fn imported_tree(case: &ImportedCase) -> Option<(String, Sha)> {
    let tree = case.change.as_ref()?.tree.clone()?;
    Some((case.id.as_str().replace('.', "_"), tree))
}

/// The trees of all commented revisions of the test PRs, since a new take of the filter may make any of them a case.
fn test_trees(
    project: &Project,
    copy: &Files,
    repository: &Repository,
) -> Result<Vec<(String, Sha)>> {
    let chosen = project.testable_revisions()?;
    let mut trees = Vec::new();
    for number in project.split_list(layout::TEST_LIST)? {
        let pr = copy.json::<PullRequest>(&layout::pull_request(layout::COLLECTED, number))?;
        for revision in pr.and_then(|pr| pr.revisions).unwrap_or_default() {
            let name = format!("pr_{number}/rev_{}", revision.head_sha.short());
            if repository.has_tree(&revision.tree) {
                trees.push((name, revision.tree));
            } else if chosen.iter().any(|case| case.head_sha == revision.head_sha) {
                let problem = format!(
                    "{}: the subject repository lacks the tree of {name}",
                    project.name
                );
                return Err(Error::input(problem)
                    .hint(format!("fetch it with `relo collect {}`", project.name)));
            }
        }
    }
    Ok(trees)
}
