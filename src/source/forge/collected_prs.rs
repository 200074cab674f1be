//! A project's `1_collected`: which PRs it holds, and the record of how they were collected.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::Value;

use super::pseudonyms;
use super::token::Token;
use crate::config::{Config, ProjectSettings};
use crate::error::{Error, Result};
use crate::model::collection::{Params, Record, StoredCounts};
use crate::model::pull_request::{PullRequest, Thread, pr_name};
use crate::model::time::Moment;
use crate::workspace::{json, text};

const RECORD: &str = "metadata.json";

/// A file's path and content. It is not written yet.
type File = (PathBuf, Value);

/// What a run needs to know of a PR that is already stored.
pub struct StoredPr {
    pub merged_at: Option<Moment>,
    pub counts: StoredCounts,
}

impl StoredPr {
    fn new(pr: &PullRequest) -> Self {
        let heads = pr.threads_by_head().len();
        let revisions = pr.revisions.as_ref().map_or(heads, Vec::len);
        let mut lost_revisions = heads.saturating_sub(revisions);
        // If the forge has lost even the commit ids, we cannot tell how many revisions they were, and count one.
        let mut openings = pr.review_threads.iter().filter_map(Thread::opening);
        if openings.any(|comment| comment.file_path.is_some() && comment.commit_sha.is_none()) {
            lost_revisions += 1;
        }
        Self {
            merged_at: pr.merged_at.clone(),
            counts: StoredCounts {
                prs: 1,
                threads: pr.review_threads.len(),
                revisions,
                lost_revisions,
            },
        }
    }
}

pub struct CollectedPrs {
    folder: PathBuf,
    pub record: Record,
    pub prs: BTreeMap<u64, StoredPr>,
    is_changed: bool,
}

impl CollectedPrs {
    /// Reads what is there, and writes nothing. `params` are those of this run.
    pub fn open(folder: PathBuf, repo: &str, mut params: Params) -> Result<Self> {
        let mut record = Record::default();
        let mut prs = BTreeMap::new();
        for name in &text::names_in(&folder)? {
            if !name.ends_with(".json") {
                continue;
            }
            let path = folder.join(name);
            if name == RECORD {
                record = json::parse(&path, &text::read(&path)?.unwrap_or_default())?;
                continue;
            }
            let pr = read_pr(&path)?;
            if !pr.project.eq_ignore_ascii_case(repo) {
                return Err(Error::in_file(
                    &path,
                    format!("it is a PR of {}, not of {repo}", pr.project),
                )
                .hint("give each repository a project of its own"));
            }
            prs.insert(pr.number, StoredPr::new(&pr));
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
        let mut stored = Self {
            folder,
            record,
            prs,
            is_changed,
        };
        // Files may have come from elsewhere, or been deleted, so the record cannot reach past the newest file.
        let recorded = stored.record.outputs.complete_until.take();
        stored.record.outputs.complete_until = match (recorded, stored.newest()) {
            (Some(recorded), Some(newest)) if recorded.instant() < newest.instant() => {
                Some(recorded)
            }
            (_, newest) => newest,
        };
        Ok(stored)
    }

    /// Notes in the record what is being collected.
    pub fn describe(&mut self, name: &str, project: &ProjectSettings, is_public: bool) {
        self.record.step = "collect".to_owned();
        self.record.project = name.to_owned();
        self.record.platform = project.platform().name().to_owned();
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

    fn pr_file(&self, pr: &PullRequest) -> File {
        let mut content = json::value(pr);
        if let Some(closing) = &pr.closing {
            content["closing"] = json::value(closing);
        }
        let path = self.folder.join(format!("{}.json", pr_name(pr.number)));
        (path, content)
    }

    pub fn put(&mut self, pr: &PullRequest, token: &Token) -> Result<StoredCounts> {
        let (path, content) = self.pr_file(pr);
        if self.record.is_from_gitlab() {
            self.record_internal_notes(pr, &path)?;
        }
        text::write(&path, &token.redact(&json::pretty(&content)))?;
        self.prs.insert(pr.number, StoredPr::new(pr));
        self.is_changed = true;
        self.save()?;
        Ok(self.prs[&pr.number].counts)
    }

    /// Records whether the PR's earlier file held a comment or an issue that `fetched` lacks. If so, the recorded
    /// answers may go on quoting an internal note, however often the PR is fetched again.
    fn record_internal_notes(&mut self, fetched: &PullRequest, path: &Path) -> Result<()> {
        let number = fetched.number;
        let outputs = &mut self.record.outputs;
        if outputs.without_internal_notes.contains(&number)
            || outputs.held_internal_notes.contains(&number)
        {
            return Ok(());
        }
        let is_clean = if self.prs.contains_key(&number) {
            comment_and_issue_ids(&read_pr(path)?).is_subset(&comment_and_issue_ids(fetched))
        } else {
            // A file that was deleted can no longer be compared.
            !outputs.collected.contains(&number)
        };
        if is_clean {
            outputs.without_internal_notes.insert(number);
            return Ok(());
        }
        outputs.held_internal_notes.insert(number);
        // It is saved at once, since the file that shows it is about to be replaced.
        self.save()
    }

    pub fn pass_over(&mut self, number: u64) -> Result<()> {
        self.record.outputs.passed_over.insert(number);
        self.save()
    }

    /// Marks the collection as complete. The run did not look at PRs merged after `cutoff`, so those do not
    /// advance `complete_until`.
    pub fn finish(&mut self, cutoff: Timestamp) -> Result<()> {
        let merges = self
            .prs
            .values()
            .filter_map(|pr| pr.merged_at.clone())
            .filter(|merged| merged.instant() <= cutoff);
        let until = &mut self.record.outputs.complete_until;
        *until = merges.chain(until.take()).max_by_key(Moment::instant);
        "complete".clone_into(&mut self.record.status);
        if self.is_changed {
            self.record.completed_at = Some(format!("{:.0}", Timestamp::now()));
        }
        self.save()
    }

    fn record_file(&mut self) -> File {
        self.record.outputs.total_mrs = self.prs.len();
        self.record.outputs.collected.extend(self.prs.keys());
        (self.folder.join(RECORD), json::value(&self.record))
    }

    fn save(&mut self) -> Result<()> {
        let (path, record) = self.record_file();
        text::write(&path, &json::pretty(&record))
    }
}

/// Reads the folder's PR files, one at a time.
pub fn read_prs(folder: &Path) -> Result<impl Iterator<Item = Result<PullRequest>>> {
    let mut names = text::names_in(folder)?;
    names.retain(|name| name.ends_with(".json") && name != RECORD);
    Ok(names.into_iter().map(|name| read_pr(&folder.join(name))))
}

fn read_pr(path: &Path) -> Result<PullRequest> {
    json::parse(path, &text::read(path)?.unwrap_or_default())
        .map_err(|error| error.hint("restore the file, or delete it to have it fetched again"))
}

fn comment_and_issue_ids(pr: &PullRequest) -> BTreeSet<String> {
    let mut ids = BTreeSet::new();
    for comment in pr.review_threads.iter().flat_map(|thread| &thread.comments) {
        ids.insert(comment.other.get("id").unwrap_or(&Value::Null).to_string());
    }
    for issue in pr.closing.iter().flat_map(|closing| &closing.issues) {
        ids.insert(format!("{}#{}", issue.repo, issue.number));
    }
    ids
}

/// For PRs that came from a file and not from the forge: the record as it will be, and their own files.
/// They are pseudonymized where collected ones would be. Nothing is written.
pub fn import_prs(
    prs: Vec<PullRequest>,
    folder: PathBuf,
    config: &Config,
    name: &str,
) -> Result<(File, Vec<File>)> {
    let project = &config.projects[name];
    let path = folder.join(RECORD);
    let mut params = match text::read(&path)? {
        Some(content) => json::parse::<Record>(&path, &content)?.params,
        None => Params {
            linked_issues: true,
            ..Params::default()
        },
    };
    params.pseudonymize = config.collection.pseudonymize;
    let mut stored = CollectedPrs::open(folder, &project.repo, params)?;
    let record = &mut stored.record;
    if record.step.is_empty() {
        record.step = "import".to_owned();
        record.project = name.to_owned();
        record.status = "complete".to_owned();
        record.platform = project.platform_as_written.clone();
        record.repo = project.repo.clone();
        // The files do not say that the repository is public.
        "private".clone_into(&mut record.visibility);
    }
    let mut files = Vec::new();
    for mut pr in prs {
        if stored.record.params.pseudonymize {
            pseudonyms::apply(&mut pr, config, name);
        }
        stored.prs.insert(pr.number, StoredPr::new(&pr));
        files.push(stored.pr_file(&pr));
    }
    if stored.record.outputs.complete_until.is_none() {
        stored.record.outputs.complete_until = stored.newest();
    }
    Ok((stored.record_file(), files))
}
