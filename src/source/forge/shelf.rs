//! A project's `1_collected`: which PRs it holds, and the record of how they were collected.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde_json::Value;

use super::pseudonyms;
use super::token::Token;
use crate::config::{Config, ProjectSettings};
use crate::error::{Error, Result};
use crate::model::collection::{Holdings, Params, Record};
use crate::model::pull_request::{PullRequest, Thread, pr_name};
use crate::model::time::Moment;
use crate::workspace::{json, text};

const RECORD: &str = "metadata.json";

pub struct Held {
    pub merged_at: Option<Moment>,
    pub holdings: Holdings,
}

pub struct Shelf {
    folder: PathBuf,
    pub record: Record,
    pub prs: BTreeMap<u64, Held>,
    is_changed: bool,
}

impl Shelf {
    /// Reads what is there, and writes nothing. `params` are those of this run.
    pub fn open(folder: PathBuf, repo: &str, mut params: Params) -> Result<Self> {
        let (mut record, mut prs) = (Record::default(), BTreeMap::new());
        for name in text::names_in(&folder)?
            .iter()
            .filter(|name| name.ends_with(".json"))
        {
            let path = folder.join(name);
            let content = text::read(&path)?.unwrap_or_default();
            if name == RECORD {
                record = json::parse(&path, &content)?;
                continue;
            }
            let damaged = |error: Error| {
                error.hint("restore the file, or delete it to have it fetched again")
            };
            let pr: PullRequest = json::parse(&path, &content).map_err(damaged)?;
            if !pr.project.eq_ignore_ascii_case(repo) {
                return Err(Error::in_file(
                    &path,
                    format!("it is a PR of {}, not of {repo}", pr.project),
                )
                .hint("give each repository a project of its own"));
            }
            prs.insert(pr.number, held(&pr));
        }
        if params.pseudonymize && !record.params.pseudonymize && !prs.is_empty() {
            return Err(Error::in_file(
                &folder,
                "it holds PRs with real logins, which pseudonymized ones must not join",
            )
            .hint("move the folder away, or collect into a new project"));
        }
        params.pseudonymize |= record.params.pseudonymize;
        let keeps_more = params.linked_issues && !record.params.linked_issues;
        if keeps_more || params.min_review_threads < record.params.min_review_threads {
            record.outputs.passed_over.clear();
        }
        record.params = params;
        let is_changed = record.status != "complete";
        let mut shelf = Self {
            folder,
            record,
            prs,
            is_changed,
        };
        // Files may have come from elsewhere, or been deleted.
        let (noted, newest) = (shelf.record.outputs.complete_until.take(), shelf.newest());
        shelf.record.outputs.complete_until = newest.map(|newest| {
            noted
                .filter(|it| it.instant() < newest.instant())
                .unwrap_or(newest)
        });
        Ok(shelf)
    }

    /// Notes in the record what is being collected.
    pub fn describe(&mut self, name: &str, project: &ProjectSettings, is_public: bool) {
        self.record.step = "collect".to_owned();
        self.record.project = name.to_owned();
        self.record.platform = project.platform.to_lowercase();
        self.record.repo = project.repo.clone();
        self.record.visibility = if is_public { "public" } else { "private" }.to_owned();
    }

    fn newest(&self) -> Option<Moment> {
        self.prs
            .values()
            .filter_map(|pr| pr.merged_at.as_ref())
            .max_by_key(|merged| merged.instant())
            .cloned()
    }

    pub fn begin(&mut self) -> Result<()> {
        text::sweep(&self.folder);
        "incomplete".clone_into(&mut self.record.status);
        self.save()
    }

    fn file_of(&self, pr: &PullRequest) -> (PathBuf, Value) {
        let mut stored = json::value(pr);
        if let Some(closing) = &pr.closing {
            stored["closing"] = json::value(closing);
        }
        (
            self.folder.join(format!("{}.json", pr_name(pr.number))),
            stored,
        )
    }

    pub fn put(&mut self, pr: &PullRequest, token: &Token) -> Result<Holdings> {
        let (path, stored) = self.file_of(pr);
        text::write(&path, &token.hidden(&json::pretty(&stored)))?;
        self.prs.insert(pr.number, held(pr));
        self.is_changed = true;
        self.save().map(|()| self.prs[&pr.number].holdings)
    }

    pub fn pass_over(&mut self, number: u64) -> Result<()> {
        self.record.outputs.passed_over.insert(number);
        self.save()
    }

    /// A cutoff leaves the later PRs unseen, so a run with one vouches for none of them.
    pub fn finish(&mut self, cutoff: Timestamp) -> Result<()> {
        let merges = self
            .prs
            .values()
            .filter_map(|pr| pr.merged_at.clone())
            .filter(|it| it.instant() <= cutoff);
        let until = &mut self.record.outputs.complete_until;
        *until = merges.chain(until.take()).max_by_key(Moment::instant);
        "complete".clone_into(&mut self.record.status);
        if self.is_changed {
            self.record.completed_at = Some(format!("{:.0}", Timestamp::now()));
        }
        self.save()
    }

    fn record_file(&mut self) -> (PathBuf, Value) {
        self.record.outputs.total_mrs = self.prs.len();
        self.record.outputs.collected.extend(self.prs.keys());
        (self.folder.join(RECORD), json::value(&self.record))
    }

    fn save(&mut self) -> Result<()> {
        let (path, record) = self.record_file();
        text::write(&path, &json::pretty(&record))
    }
}

type File = (PathBuf, Value);

/// For PRs that came from a file and not from the forge: the record as it will be, and their own files.
/// They are pseudonymized where collected ones would be. Nothing is written.
pub fn brought_in(
    prs: Vec<PullRequest>,
    folder: PathBuf,
    config: &Config,
    name: &str,
) -> Result<(File, Vec<File>)> {
    let (project, path) = (&config.projects[name], folder.join(RECORD));
    let stored = text::read(&path)?
        .map(|content| json::parse::<Record>(&path, &content))
        .transpose()?;
    let params = stored.map_or(
        Params {
            linked_issues: true,
            ..Params::default()
        },
        |record| record.params,
    );
    let mut shelf = Shelf::open(
        folder,
        &project.repo,
        Params {
            pseudonymize: config.collection.pseudonymize,
            ..params
        },
    )?;
    let record = &mut shelf.record;
    if record.step.is_empty() {
        (record.step, record.project, record.status) =
            ("import".to_owned(), name.to_owned(), "complete".to_owned());
        (record.platform, record.repo) = (project.platform.clone(), project.repo.clone());
        // The files do not say that the repository is public.
        "private".clone_into(&mut record.visibility);
    }
    let mut files = Vec::new();
    for mut pr in prs {
        if shelf.record.params.pseudonymize {
            pseudonyms::apply(&mut pr, &config.filter.bot_usernames);
        }
        shelf.prs.insert(pr.number, held(&pr));
        files.push(shelf.file_of(&pr));
    }
    if shelf.record.outputs.complete_until.is_none() {
        shelf.record.outputs.complete_until = shelf.newest();
    }
    Ok((shelf.record_file(), files))
}

fn held(pr: &PullRequest) -> Held {
    let (heads, revisions) = (pr.threads_by_head(), pr.revisions.as_ref());
    // Where the forge has lost even the ids, there is no telling how many revisions they were.
    let mut openings = pr.review_threads.iter().filter_map(Thread::opening);
    let has_unnamed =
        openings.any(|comment| comment.file_path.is_some() && comment.commit_sha.is_none());
    let kept = revisions.map_or(heads.len(), Vec::len);
    let lost_revisions = heads.len().saturating_sub(kept) + usize::from(has_unnamed);
    let holdings = Holdings {
        prs: 1,
        threads: pr.review_threads.len(),
        revisions: kept,
        lost_revisions,
    };
    Held {
        merged_at: pr.merged_at.clone(),
        holdings,
    }
}
