//! Fetches the PRs of a golden set from their addresses, so that our own conditions can review them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Serialize;

use super::local_clone::LocalClone;
use super::site::ForgeKind;
use super::{CollectOptions, Forge, Site, Tell};
use crate::config::ProjectSettings;
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::imported::{ImportedCase, ImportedChange};
use crate::model::pull_request::Sha;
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

/// Fetches each case's last revision. One PR that is gone does not keep the others from being fetched.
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
        // A change without a tree came with the golden set, so even `--force` leaves it alone.
        if let Some(change) = &case.change
            && (!options.is_forced || change.tree.is_none())
        {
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
            match fetch_change(options, forge, &address).await {
                Ok(change) => case.change = Some(change),
                Err(error) => {
                    changes.failed.insert(case.id, error.message);
                    continue;
                }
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
) -> Result<ImportedChange> {
    let site = &forge.api().site;
    let token = &forge.api().token;
    site.check_repo(&address.repo)?;
    let clone = options
        .config
        .subject_repo(options.name)
        .ok_or_else(|| Error::input("the project has no `subject_repo`"))?;
    let fetched = forge.fetch(&address.repo, address.number).await?;
    let local_clone = LocalClone::open(
        &clone,
        &site.clone_url(&address.repo),
        &options.config.folder,
        token.clone(),
    )?;
    let change = fetched.last_revision(&local_clone).await?;
    if token.is_in(&json::pretty(&change)) {
        return Err(Error::input("the PR holds the token, so it is not stored"));
    }
    Ok(change)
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
