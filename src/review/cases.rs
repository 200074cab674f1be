//! Builds the cases: from the split and the labelled PRs, or from what was imported.

use std::borrow::Cow;
use std::sync::OnceLock;

use crate::config::CaseSource;
use crate::cores;
use crate::error::{Error, Result};
use crate::model::case::{
    AuthorKind, Case, CaseOrigin, Change, ReferenceComment, TestableRevision,
};
use crate::model::generated;
use crate::model::imported::{GoldenComment, ImportedCase, unify_spellings};
use crate::model::pull_request::{PullRequest, Sha};
use crate::model::recipe::Recipe;
use crate::model::taxonomy::UNKNOWN;
use crate::recipe::review::shown_description;
use crate::stage::history::History;
use crate::stage::{self, Project};
use crate::workspace::layout;

/// A project's cases. Their changes are loaded only for a stage that asks a model.
pub struct Cases<'a> {
    project: &'a Project<'a>,
    pub all: Vec<Case>,
    /// One for each case.
    changes: OnceLock<Result<Vec<Option<Change>>>>,
    pub context_files: crate::review::context::Cache,
}

pub fn cases<'a>(project: &'a Project<'a>) -> Result<Cases<'a>> {
    let (mut all, changes) = match project.case_source() {
        CaseSource::Imported => {
            let (all, changes) = imported(project)?;
            (all, OnceLock::from(Ok(changes)))
        }
        CaseSource::History => (held_out(project)?, OnceLock::new()),
    };
    super::promoted::add_to(&mut all, project)?;
    if project.is_trial() {
        all.truncate(1);
    }
    if all.is_empty() {
        project.warn("no held-out revision has a reference comment, so there is nothing to review");
    }
    Ok(Cases {
        project,
        all,
        changes,
        context_files: Default::default(),
    })
}

fn imported(project: &Project) -> Result<(Vec<Case>, Vec<Option<Change>>)> {
    let found = stage::imported_cases(&project.inputs)?;
    if found.is_empty() {
        let hint = format!("run `relo import golden PATH --project {}`", project.name);
        return Err(project.inputs.missing(layout::IMPORTED_CASES, hint));
    }
    let mut included = project.without_excluded(found)?;
    unify_spellings(included.iter_mut());
    let recipe = project.config().recipe;
    let cases = included.into_iter();
    Ok(cases.map(|case| case_and_change(case, recipe)).unzip())
}

fn case_and_change(imported: ImportedCase, recipe: Recipe) -> (Case, Option<Change>) {
    let repo = imported.repo().cloned();
    let change = imported.change.map(|change| Change {
        title: imported.title.clone(),
        description: shown_description(change.description.as_deref()),
        shortened: generated::shorten(recipe, &change.diff, &[]),
        diff: change.diff,
        tree: change.tree,
        base: change.merge_base_sha,
        repo,
        task: change.task,
        numbered: OnceLock::new(),
    });
    let case = Case {
        id: imported.id,
        origin: CaseOrigin::Imported {
            labels: imported.labels,
            has_change: change.is_some(),
            url: imported.url,
        },
        title: imported.title,
        references: imported
            .references
            .into_iter()
            .map(golden_reference)
            .collect(),
    };
    (case, change)
}

fn golden_reference(golden: GoldenComment) -> ReferenceComment {
    ReferenceComment {
        body: golden.body,
        author: String::new(),
        author_kind: AuthorKind::Human,
        file_path: golden.file_path,
        line_number: golden.line_number,
        is_resolved: None,
        category: golden.category.unwrap_or_else(|| UNKNOWN.to_owned()),
        dimension: UNKNOWN.to_owned(),
        severity: golden.severity,
        span: golden.span,
        labels: golden.labels,
        position: golden.position,
    }
}

fn held_out(project: &Project) -> Result<Vec<Case>> {
    let mut all: Vec<Case> = Vec::new();
    let testable = project.testable_revisions()?;
    let by_pr = Vec::from_iter(testable.chunk_by(|left, right| left.pr_number == right.pr_number));
    let prs = cores::try_map(&by_pr, |revisions| project.labeled(revisions[0].pr_number))?;
    for (revisions, pr) in by_pr.into_iter().zip(prs) {
        for revision in revisions {
            let id = revision.id();
            let references = references(project, &pr, &revision.head_sha);
            if all.iter().any(|case| case.id == id) {
                return Err(Error::in_file(
                    &project.files.path(layout::TESTABLE_REVISIONS),
                    format!("it lists {id} twice"),
                ));
            }
            if !references.is_empty() {
                all.push(Case {
                    id,
                    origin: CaseOrigin::HeldOut {
                        revision: revision.clone(),
                        description: pr.body.clone(),
                    },
                    title: pr.title.clone(),
                    references,
                });
            }
        }
    }
    Ok(all)
}

fn references(project: &Project, pr: &PullRequest, head: &Sha) -> Vec<ReferenceComment> {
    let label = |label: &Option<String>| label.clone().unwrap_or_else(|| UNKNOWN.to_owned());
    let threads = pr
        .review_threads
        .iter()
        .filter(|thread| thread.head() == Some(head));
    threads
        .filter_map(|thread| Some((thread, thread.opening()?)))
        .map(|(thread, comment)| ReferenceComment {
            body: match &thread.repeats {
                Some(meant) => format!(
                    "{}\n\n[This refers to the comment at {}, which says:]\n{}",
                    comment.body.trim(),
                    meant.place,
                    meant.body
                ),
                None => comment.body.clone(),
            },
            author: comment.author.clone(),
            author_kind: if comment.is_by_bot(&project.config().filter.bot_usernames) {
                AuthorKind::Bot
            } else {
                AuthorKind::Human
            },
            file_path: comment.file_path.clone(),
            line_number: comment.line_number,
            is_resolved: thread.is_resolved,
            category: label(&comment.category),
            dimension: label(&comment.dimension),
            severity: None,
            span: None,
            labels: Default::default(),
            position: None,
        })
        .collect()
}

impl<'a> Cases<'a> {
    /// One case that is none of the project's.
    pub fn only(project: &'a Project<'a>, case: Case, change: Change) -> Self {
        Self {
            project,
            all: vec![case],
            changes: OnceLock::from(Ok(vec![Some(change)])),
            context_files: Default::default(),
        }
    }

    /// The diff of the case at this index, as far as it is known without the repository: an instance's own, or the one
    /// that a reviewer was given.
    pub fn known_diff(&self, index: usize) -> Result<Option<Cow<'_, str>>> {
        let loaded = self
            .changes
            .get()
            .and_then(|changes| changes.as_ref().ok()?[index].as_ref());
        match loaded.filter(|change| change.task.is_some()) {
            Some(change) => Ok(Some(Cow::Borrowed(&change.diff))),
            None => Ok(self
                .project
                .saved_diff(&self.all[index].id)?
                .map(Cow::Owned)),
        }
    }

    /// Each case that has a change, with it.
    pub fn with_changes(&self) -> Result<impl Iterator<Item = (&Case, &Change)>> {
        Ok(self
            .with_any_changes()?
            .filter_map(|(case, change)| Some((case, change?))))
    }

    pub fn with_any_changes(&self) -> Result<impl Iterator<Item = (&Case, Option<&Change>)>> {
        let load = || {
            let history = History::new(self.project);
            let mut changes = Vec::new();
            for case in &self.all {
                let change = match case.revision() {
                    Some(revision) => Some(self.change(&history, case, revision)?),
                    None => None,
                };
                changes.push(change);
            }
            Ok(changes)
        };
        let changes = self
            .changes
            .get_or_init(load)
            .as_ref()
            .map_err(Error::clone)?;
        Ok(self.all.iter().zip(changes.iter().map(Option::as_ref)))
    }

    fn change(&self, history: &History, case: &Case, chosen: &TestableRevision) -> Result<Change> {
        let revision = history.testable(chosen, || self.project.saved_diff(&case.id))?;
        if revision.diff.trim().is_empty() {
            return Err(Error::input(format!(
                "{}: {} has an empty diff, so there is nothing to review",
                self.project.name, case.id
            )));
        }
        Ok(Change {
            title: revision.title.unwrap_or_else(|| case.title.clone()),
            description: shown_description(revision.description.as_deref().or(case.description())),
            shortened: generated::shorten(
                self.project.config().recipe,
                &revision.diff,
                &revision.generated,
            ),
            diff: revision.diff,
            tree: Some(revision.tree),
            base: Some(revision.merge_base_sha),
            repo: None,
            task: None,
            numbered: OnceLock::new(),
        })
    }
}
