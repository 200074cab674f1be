//! Fetches the commits that stored files name and the clone lacks. It needs git alone, and writes only in the clone.
//!
//! An ordinary clone has none of the reviewed heads of a PR that was squashed, rebased or force-pushed.
//!
//! Imported PR files without `revisions` are not served. Commits that the remote no longer has are reported, and
//! are no error.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;

use super::changes::trusted_site;
use super::collected_prs::read_prs;
use super::local_clone::{LocalClone, RemoteRef};
use super::site::ForgeKind;
use super::token::Token;
use super::{CollectOptions, Site, Tell};
use crate::config::{Platform, ProjectSettings};
use crate::error::{Error, Result, counted};
use crate::git::{Repository, clones};
use crate::model::imported::ImportedCase;
use crate::model::pull_request::{PullRequest, Sha};
use crate::source::records;
use crate::workspace::layout;

#[derive(Default, Serialize)]
pub struct FetchedCommits {
    /// In a dry run, those that would be fetched.
    pub fetched: usize,
    /// The PRs or cases with a commit that the remote no longer has.
    pub lost: Vec<String>,
}

/// The commits that one PR or case lacks.
struct Gap {
    name: String,
    commits: BTreeSet<Sha>,
    /// Where the forge keeps its last head. Gerrit has no such ref.
    head_ref: Option<RemoteRef>,
}

#[derive(Default)]
pub struct MissingCommits {
    by_remote: BTreeMap<String, Vec<Gap>>,
}

impl MissingCommits {
    /// `cases` are the project's imported ones. Nothing is fetched or written.
    pub fn find(options: &CollectOptions, cases: &[ImportedCase]) -> Result<Self> {
        let mut missing = Self::default();
        let Some(path) = options.config.subject_repo(options.name) else {
            return Ok(missing);
        };
        // If there is something else than a repository, fetching into it says so.
        let clone = Repository::open(&path).ok();
        let project = options.project();
        for pr in read_prs(&options.root.join(options.name).join(layout::COLLECTED))? {
            missing.add_pr(project, &pr?, clone.as_ref())?;
        }
        // Everything here is fetched into one clone. A folder of several is filled case by case, with the changes.
        if clones::is_folder_of_clones(&path) {
            return Ok(missing);
        }
        for case in cases {
            missing.add_case(project, case, clone.as_ref());
        }
        Ok(missing)
    }

    pub fn is_empty(&self) -> bool {
        self.by_remote.is_empty()
    }

    fn add_pr(
        &mut self,
        project: &ProjectSettings,
        pr: &PullRequest,
        clone: Option<&Repository>,
    ) -> Result<()> {
        let mut commits = lacking(clone, needed_commits(pr));
        // The acted-on rate reads the last head and the merge. One of the two can have been lost all along, so we ask
        // for them only if both are lacking, or together with other commits.
        let ends = || pr.final_head_sha.iter().chain(&pr.merge_commit_sha);
        let has_an_end = ends().any(|end| clone.is_some_and(|clone| clone.has_commit(end)));
        let has_revisions = pr.revisions.iter().flatten().next().is_some();
        if !commits.is_empty() || (has_revisions && !has_an_end) {
            commits.extend(lacking(clone, ends()));
        }
        if commits.is_empty() {
            return Ok(());
        }
        let kind = match project.platform() {
            Platform::GitHub => Some(ForgeKind::GitHub),
            Platform::GitLab => Some(ForgeKind::GitLab),
            Platform::Gerrit | Platform::Imported => None,
        };
        let remote = match (&project.clone_url, kind) {
            (Some(remote), _) => remote.clone(),
            (None, Some(kind)) => {
                let site = Site::on_platform(kind, project.url.as_deref())?;
                site.check_repo(&project.repo)?;
                site.clone_url(&project.repo)
            }
            (None, None) => {
                return Err(Error::input(
                    "the project has no `clone_url` to fetch its commits from",
                )
                .hint("set it to the address that you clone from, or to the path of a mirror"));
            }
        };
        self.by_remote.entry(remote).or_default().push(Gap {
            name: format!("PR {}", pr.number),
            commits,
            head_ref: kind.map(|kind| head_ref(kind, pr.number)),
        });
        Ok(())
    }

    /// Only a case whose tree is missing counts, and only if it is on a forge that `collect` would fetch it from.
    fn add_case(
        &mut self,
        project: &ProjectSettings,
        case: &ImportedCase,
        clone: Option<&Repository>,
    ) {
        let Some(change) = &case.change else { return };
        let Some(tree) = &change.tree else { return };
        let commits = lacking(clone, change.head_sha.iter().chain(&change.merge_base_sha));
        let has_tree = clone.is_some_and(|clone| clone.has_tree(tree));
        if has_tree || commits.is_empty() || case.task().is_some() {
            return;
        }
        if let Some(address) = case.url.as_deref().and_then(records::pr_address)
            && let Ok(site) = trusted_site(project, &address)
            && site.check_repo(&address.repo).is_ok()
        {
            let remote = site.clone_url(&address.repo);
            self.by_remote.entry(remote).or_default().push(Gap {
                name: case.id.to_string(),
                commits,
                head_ref: Some(head_ref(site.platform, address.number)),
            });
        }
    }

    pub async fn fetch(
        &self,
        options: &CollectOptions<'_>,
        tell: Tell<'_>,
    ) -> Result<FetchedCommits> {
        let mut outcome = FetchedCommits::default();
        let Some(path) = options.config.subject_repo(options.name) else {
            return Ok(outcome);
        };
        for (remote, gaps) in &self.by_remote {
            let count = all_commits(gaps).len();
            if options.is_dry_run {
                outcome.fetched += count;
                continue;
            }
            tell(format!(
                "fetching {} that the clone lacks",
                counted(count, "commit")
            ));
            fetch_gaps(&path, remote, &options.config.folder, gaps, &mut outcome).await?;
        }
        Ok(outcome)
    }
}

async fn fetch_gaps(
    path: &Path,
    remote: &str,
    folder: &Path,
    gaps: &[Gap],
    outcome: &mut FetchedCommits,
) -> Result<()> {
    let local_clone = LocalClone::open(path, remote, folder, Token::none())?;
    let repository = &local_clone.repository;
    let all = all_commits(gaps);
    // One fetch for all is much faster, but fails if a single commit is gone. Any other cause shows again below.
    let _ = local_clone.fetch_by_id(&all).await;
    for gap in gaps {
        let wanted = Vec::from_iter(&gap.commits);
        local_clone
            .fetch_through(gap.head_ref.as_slice(), &wanted)
            .await
            .map_err(|error| error.at(&gap.name))?;
        if !lacking(Some(repository), wanted).is_empty() {
            outcome.lost.push(gap.name.clone());
        }
    }
    for commit in all {
        if repository.has_commit(commit) {
            repository.keep(commit)?;
            outcome.fetched += 1;
        }
    }
    Ok(())
}

/// The commits that a later command reads. The head of a revision that was lost at collection is not among them.
fn needed_commits(pr: &PullRequest) -> Vec<&Sha> {
    let mut commits = Vec::new();
    for revision in pr.revisions.iter().flatten() {
        commits.extend([&revision.head_sha, &revision.merge_base_sha]);
    }
    if let Some(base) = pr
        .closing
        .as_ref()
        .and_then(|closing| closing.base_sha.as_ref())
    {
        commits.push(base);
        commits.extend(&pr.final_head_sha);
        commits.extend(pr.course().and_then(|course| course.target_sha.as_ref()));
    }
    commits
}

fn lacking<'a>(
    clone: Option<&Repository>,
    commits: impl IntoIterator<Item = &'a Sha>,
) -> BTreeSet<Sha> {
    let is_lacking = |commit: &&Sha| clone.is_none_or(|clone| !clone.has_commit(commit));
    commits.into_iter().filter(is_lacking).cloned().collect()
}

fn all_commits(gaps: &[Gap]) -> BTreeSet<&Sha> {
    gaps.iter().flat_map(|gap| &gap.commits).collect()
}

fn head_ref(kind: ForgeKind, number: u64) -> RemoteRef {
    RemoteRef::pr_head(&kind.head_ref(number), number)
}
