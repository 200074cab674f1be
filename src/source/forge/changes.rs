//! Fetches the PRs of a golden set from their addresses, so that our own conditions can review them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Serialize;

use super::local_clone::{LocalClone, RemoteRef};
use super::site::ForgeKind;
use super::{CollectOptions, Forge, Site, Tell};
use crate::config::ProjectSettings;
use crate::error::{Error, Result};
use crate::git::{Repository, clones};
use crate::model::case::CaseId;
use crate::model::imported::{Commits, ImportedCase, ImportedChange};
use crate::model::pull_request::Sha;
use crate::source::commit_change::CommitChange;
use crate::source::records::{self, PrAddress};
use crate::workspace::{json, layout, text};

#[derive(Default, Serialize)]
pub struct Changes {
    pub fetched: usize,
    pub already_here: usize,
    pub without_url: Vec<CaseId>,
    /// The cause of each failure.
    pub failed: BTreeMap<CaseId, String>,
}

/// Fetches the commits that each case names, or else its PR's last revision. One PR that is gone does not keep the others from being fetched.
pub async fn fetch_changes(
    options: &CollectOptions<'_>,
    cases: Vec<ImportedCase>,
    tell: Tell<'_>,
) -> Result<Changes> {
    let config = options.config;
    let project = options.project();
    if options.pseudonymize || options.merged_before.is_some() {
        return Err(Error::input(
            "--pseudonymize and --merged-before are for a repository's history, and these cases are imported",
        ));
    }
    let mut changes = Changes::default();
    let mut forges = BTreeMap::new();
    let total = cases.len();
    for (mut case, number) in cases.into_iter().zip(1..) {
        if is_here(options, &case) {
            changes.already_here += 1;
            continue;
        }
        let Some(address) = case.url.as_deref().and_then(records::pr_address) else {
            changes.without_url.push(case.id);
            continue;
        };
        let site = match trusted_site(project, &address) {
            Ok(site) => site,
            Err(error) => {
                changes.failed.insert(case.id, error.message);
                continue;
            }
        };
        if !options.is_dry_run {
            let is_own_forge =
                is_named(project, &address) || (project.url.is_none() && !address.is_gitlab);
            let token_env = if is_own_forge {
                project.token_env.as_deref()
            } else {
                None
            };
            let forge = match forges.entry((address.root.clone(), address.is_gitlab)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    Forge::connect(site, token_env, &config.folder, &config.collection, tell)
                        .await?,
                ),
            };
            if let Err(error) = fetch_change(options, forge, &address, &mut case).await {
                changes.failed.insert(case.id, error.message);
                continue;
            }
            let path = options
                .root
                .join(options.name)
                .join(layout::imported_case(&case.id));
            text::write(&path, &json::pretty(&case))?;
            tell(format!("[{number}/{total}] {}", case.id));
        }
        changes.fetched += 1;
    }
    Ok(changes)
}

/// Even `--force` leaves a change alone that came with the golden set, which has no tree, or that its commits fix.
fn is_here(options: &CollectOptions, case: &ImportedCase) -> bool {
    let Some(change) = &case.change else {
        return false;
    };
    let Some(tree) = &change.tree else {
        return true;
    };
    if case.commits.is_none() {
        return !options.is_forced;
    }
    if case.url.is_none() {
        return true;
    }
    let subject = options.config.subject_repo(options.name);
    let clone = subject.and_then(|subject| clones::find(&subject, case.repo()));
    let repository = clone.and_then(|clone| Repository::open(&clone).ok());
    repository.is_some_and(|repository| repository.has_tree(tree))
}

/// A golden set can be a stranger's, and must not choose where a token goes.
pub fn trusted_site(project: &ProjectSettings, address: &PrAddress) -> Result<Site> {
    let root = &address.root;
    let platform = if address.is_gitlab {
        ForgeKind::GitLab
    } else {
        ForgeKind::GitHub
    };
    let site = Site::on_platform(platform, Some(root))
        .map_err(|_| Error::input(format!("{root} is not the address of a forge")))?;
    if is_named(project, address) || (site.is_public() && site.is_encrypted()) {
        return Ok(site);
    }
    Err(Error::input(format!(
        "it is on {root}; to fetch from there, give the project `url: {root}`"
    )))
}

fn is_named(project: &ProjectSettings, address: &PrAddress) -> bool {
    project.url.as_ref().is_some_and(|url| {
        url.trim_end_matches('/')
            .eq_ignore_ascii_case(&address.root)
    })
}

async fn fetch_change(
    options: &CollectOptions<'_>,
    forge: &Forge<'_>,
    address: &PrAddress,
    case: &mut ImportedCase,
) -> Result<()> {
    let site = &forge.api().site;
    let token = &forge.api().token;
    site.check_repo(&address.repo)?;
    let mut clone = options
        .config
        .subject_repo(options.name)
        .ok_or_else(|| Error::input("the project has no `subject_repo`"))?;
    if let Some(repo) = case.repo()
        && clones::is_folder_of_clones(&clone)
    {
        clone.push(repo.folder());
    }
    let remote = site.clone_url(&address.repo);
    let open_clone = || LocalClone::open(&clone, &remote, &options.config.folder, token.clone());
    if let Some(commits) = &case.commits {
        let pr_head = RemoteRef::pr_head(&site.platform.head_ref(address.number), address.number);
        let fetched = fetch_commits(&open_clone()?, pr_head, commits).await?;
        fetched.give_to(case);
    } else {
        let fetched = forge.fetch(&address.repo, address.number).await?;
        case.change = Some(fetched.last_revision(&open_clone()?).await?);
    }
    if token.is_in(&json::pretty(&case.change)) {
        return Err(Error::input("the PR holds the token, so it is not stored"));
    }
    Ok(())
}

/// The commits that a golden set names need not be their PR's last.
async fn fetch_commits(
    local_clone: &LocalClone,
    pr_head: RemoteRef,
    commits: &Commits,
) -> Result<CommitChange> {
    let ids = commits.full_ids().ok_or_else(|| {
        Error::input(format!(
            "only full ids can be fetched, and not `{commits}`; import it again with --subject-repo"
        ))
    })?;
    local_clone
        .fetch_through(&[pr_head], &Vec::from_iter(&ids))
        .await?;
    let repository = &local_clone.repository;
    if let Some(lost) = ids.iter().find(|id| !repository.has_commit(id)) {
        let problem = format!("the git remote no longer has commit {lost}");
        return Err(Error::input(problem));
    }
    for id in &ids {
        repository.keep(id)?;
    }
    CommitChange::read(repository, commits)
}

impl super::FetchedPr {
    async fn last_revision(&self, local_clone: &LocalClone) -> Result<ImportedChange> {
        let pr = &self.pr;
        let repository = &local_clone.repository;
        let lost = || Error::input("the git remote no longer has its last head and its base");
        let head = pr.final_head_sha.as_ref().ok_or_else(lost)?;
        let bases: Vec<&Sha> = self.reported_bases(head).chain(&self.target).collect();
        let mut wanted = vec![head];
        wanted.extend(&bases);
        local_clone.fetch(pr, &self.head_ref, &wanted).await?;
        let base = bases
            .iter()
            .filter_map(|candidate| repository.merge_base(candidate, head))
            .find(|base| base != head)
            .ok_or_else(lost)?;
        repository.keep(head)?;
        Ok(ImportedChange {
            description: pr.body.clone(),
            diff: repository.diff(&base, head)?,
            tree: Some(repository.tree_of(head)?),
            head_sha: Some(head.clone()),
            merge_base_sha: Some(base),
            task: None,
        })
    }
}
