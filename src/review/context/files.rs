//! Chooses and reads the files of a context, at each change's base. What cannot be read is an error, never an empty context.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};

use crate::cores;
use crate::error::{Error, Result, shown};
use crate::git::clones;
use crate::model::case::{Case, Change};
use crate::model::context::{Context, Source};
use crate::model::diff::Diff;
use crate::model::localization::{FullName, Ranker};
use crate::model::pull_request::Sha;
use crate::retrieval::{self, Index, Rankings, Search};
use crate::stage::Project;

#[derive(Clone)]
pub struct File {
    pub path: String,
    pub text: String,
}

/// For each change, its files, best first.
type Chosen = Arc<Vec<Vec<File>>>;

/// Every model of a matrix gets the same files, so they are chosen once.
#[derive(Default)]
pub struct Cache {
    chosen: Mutex<HashMap<Context, Result<Chosen>>>,
    /// Held while a repository is indexed in the background, so that only one is in memory at a time.
    indexing: tokio::sync::Mutex<()>,
}

/// A change whose files are to be chosen.
struct Wanted {
    /// Its place among all the changes.
    position: usize,
    case: String,
    change: Change,
}

impl Cache {
    fn chosen(&self) -> MutexGuard<'_, HashMap<Context, Result<Chosen>>> {
        self.chosen.lock().expect("no holder of the lock panics")
    }

    pub(super) fn get(
        &self,
        project: &Project,
        changes: &[(&Case, &Change)],
        context: Context,
    ) -> Result<Chosen> {
        let choose = || {
            if !context.has_files() {
                return Ok(Arc::new(vec![Vec::new(); changes.len()]));
            }
            choose_for_all(
                by_clone(project, changes)?,
                context,
                &project.workspace.rankings,
            )
        };
        let chosen = self.chosen().entry(context).or_insert_with(choose).clone();
        chosen.map_err(|error| error.at(format_args!("{}: context {context}", project.name)))
    }

    /// Chooses the files on another thread, so that [`Self::get`] then returns at once.
    pub(super) async fn fill(
        &self,
        project: &Project<'_>,
        changes: &[(&Case, &Change)],
        context: Context,
    ) {
        let _indexing = self.indexing.lock().await;
        if self.chosen().contains_key(&context) {
            return;
        }
        let wanted = by_clone(project, changes);
        let rankings = project.workspace.rankings.clone();
        let chosen =
            cores::in_background(move || choose_for_all(wanted?, context, &rankings)).await;
        self.chosen().insert(context, chosen);
    }
}

/// The project's `subject_repo` is one repository, or a folder with a clone at `owner__name` for each.
pub fn clone_of(project: &Project, repo: Option<&FullName>) -> Result<PathBuf> {
    let subject = project.config().subject_repo(project.name).ok_or_else(|| {
        Error::input("the project has no `subject_repo`")
            .hint("set it to where the files are to be read")
    })?;
    let Some(repo) = repo else { return Ok(subject) };
    if let Some(clone) = clones::find(&subject, Some(repo)) {
        return Ok(clone);
    }
    let own = subject.join(repo.folder());
    let problem = format!("there is no clone of {repo} at {}", shown(&own));
    let hint = format!("`relo collect {}` clones what is missing", project.name);
    Err(Error::input(problem).hint(hint))
}

fn by_clone(
    project: &Project,
    changes: &[(&Case, &Change)],
) -> Result<BTreeMap<PathBuf, Vec<Wanted>>> {
    let mut by_clone: BTreeMap<PathBuf, Vec<Wanted>> = BTreeMap::new();
    for (position, &(case, change)) in changes.iter().enumerate() {
        let wanted = Wanted {
            position,
            case: case.id.to_string(),
            change: change.clone(),
        };
        by_clone
            .entry(clone_of(project, change.repo.as_ref())?)
            .or_default()
            .push(wanted);
    }
    Ok(by_clone)
}

/// One repository is held in memory at a time.
fn choose_for_all(
    by_clone: BTreeMap<PathBuf, Vec<Wanted>>,
    context: Context,
    rankings: &Rankings,
) -> Result<Chosen> {
    let mut chosen = vec![Vec::new(); by_clone.values().map(Vec::len).sum()];
    for (clone, all_wanted) in by_clone {
        let mut index = Index::open(&clone, None)?;
        for wanted in all_wanted {
            chosen[wanted.position] =
                choose_for_change(&mut index, &wanted.change, context, rankings)
                    .map_err(|error| error.at(&wanted.case))?;
        }
    }
    Ok(Arc::new(chosen))
}

fn choose_for_change(
    index: &mut Index,
    change: &Change,
    context: Context,
    rankings: &Rankings,
) -> Result<Vec<File>> {
    let base = change
        .base
        .as_ref()
        .ok_or_else(|| Error::input("its base commit is not known, so no file can be read"))?;
    let base = &index.repository().commit_or_stand_in(base)?;
    let mut files = Vec::new();
    for path in paths(index, base, change, context, rankings)? {
        // What the change adds is not there yet, and a binary file has no lines to show.
        let Some(text) = index.text(base, &path)?.filter(|text| !text.contains('\0')) else {
            continue;
        };
        let skeleton = if context.is_skeleton {
            retrieval::skeleton(&path, &text)
        } else {
            None
        };
        files.push(File {
            path,
            text: skeleton.unwrap_or(text),
        });
    }
    Ok(files)
}

fn paths(
    index: &mut Index,
    base: &Sha,
    change: &Change,
    context: Context,
    rankings: &Rankings,
) -> Result<Vec<String>> {
    let mut ranked = |ranker, top_k| {
        let query = match super::issue(change) {
            "" => format!("{}\n{}", change.title, change.description),
            issue => issue.to_owned(),
        };
        let search = Search {
            repository: index.repository().path().to_owned(),
            commit: base.clone(),
            query,
            ranker,
            top_k,
            reads_skeletons: context.is_skeleton,
        };
        rankings.best_paths(index, search)
    };
    let touched = |later: &[String]| {
        let own = Diff::parse(&change.diff)
            .files()
            .into_iter()
            .map(str::to_owned)
            .collect::<Vec<_>>();
        // A diff can name any path, and libgit2 fails on some that cannot be in a tree.
        let is_in_tree =
            |path: &String| path.split('/').all(|part| !["", ".", ".."].contains(&part));
        own.into_iter()
            .chain(later.iter().cloned())
            .filter(is_in_tree)
            .filter(|path| !change.is_left_out(path))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    };
    match (context.source, &change.task) {
        (Source::None, _) => Ok(Vec::new()),
        (Source::Oracle, _) => Ok(touched(&[])),
        (Source::OracleMerged, Some(task)) => Ok(touched(&task.merged_files)),
        (Source::OracleMerged, None) => {
            Err(Error::input("only a task instance has a merged patch")
                .hint("use the context `oracle`"))
        }
        (Source::Bm25(k), _) => ranked(Ranker::Bm25, k),
        (Source::Code(k), _) => ranked(Ranker::Code, k),
        (Source::All(k), _) => Ok(index.all_files(base)?.into_iter().take(k).collect()),
    }
}
