//! Fetches the PRs of a golden set from their addresses, so that our own conditions can review them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use serde::Serialize;

use super::subject::Subject;
use super::{Forge, Order, Site, Tell};
use crate::error::{Error, Result};
use crate::model::case::CaseId;
use crate::model::imported::{ImportedCase, ImportedChange};
use crate::source::records::{self, PrAddress};
use crate::workspace::{json, layout, text};

#[derive(Default, Serialize)]
pub struct Changes {
    pub fetched: usize,
    pub already_here: usize,
    pub without_url: Vec<CaseId>,
    /// With the cause.
    pub failed: BTreeMap<CaseId, String>,
}

/// Each case's last revision. One PR that is gone does not keep the others from being fetched.
pub async fn fetch_changes(
    order: &Order<'_>,
    cases: Vec<ImportedCase>,
    tell: Tell<'_>,
) -> Result<Changes> {
    let (config, project) = (order.config, &order.config.projects[order.name]);
    if order.pseudonymize || order.merged_before.is_some() {
        return Err(Error::input(
            "--pseudonymize and --merged-before are for a repository's history, and these cases are imported",
        ));
    }
    let (mut changes, mut forges, total) = (Changes::default(), BTreeMap::new(), cases.len());
    for (mut case, number) in cases.into_iter().zip(1..) {
        if case
            .change
            .as_ref()
            .is_some_and(|it| !order.is_forced || it.tree.is_none())
        {
            changes.already_here += 1;
            continue;
        }
        let Some(address) = case.url.as_deref().and_then(records::pr_address) else {
            changes.without_url.push(case.id);
            continue;
        };
        let Ok(site) = Site::new(
            if address.is_gitlab {
                "gitlab"
            } else {
                "github"
            },
            Some(&address.root),
        ) else {
            changes.failed.insert(
                case.id,
                format!("{} is not the address of a forge", address.root),
            );
            continue;
        };
        // A golden set can be a stranger's, and must not choose where a token goes.
        let is_named = project.url.as_ref().is_some_and(|url| {
            url.trim_end_matches('/')
                .eq_ignore_ascii_case(&address.root)
        });
        let is_trusted = is_named || (site.is_public() && site.is_encrypted());
        if !is_trusted {
            changes.failed.insert(
                case.id,
                format!(
                    "it is on {0}; to fetch from there, give the project `url: {0}`",
                    address.root
                ),
            );
            continue;
        }
        if !order.is_dry_run {
            let token_env = project
                .token_env
                .as_deref()
                .filter(|_| is_named || project.url.is_none() && !address.is_gitlab);
            let forge = match forges.entry((address.root.clone(), address.is_gitlab)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(
                    Forge::connect(site, token_env, &config.folder, &config.collection, tell)
                        .await?,
                ),
            };
            match change(order, forge, &address).await {
                Ok(change) => case.change = Some(change),
                Err(error) => {
                    changes.failed.insert(case.id, error.message);
                    continue;
                }
            }
            text::write(
                &order
                    .root
                    .join(order.name)
                    .join(layout::imported_case(&case.id)),
                &json::pretty(&case),
            )?;
            tell(format!("[{number}/{total}] {}", case.id));
        }
        changes.fetched += 1;
    }
    Ok(changes)
}

async fn change(
    order: &Order<'_>,
    forge: &Forge<'_>,
    address: &PrAddress,
) -> Result<ImportedChange> {
    let (site, token) = (&forge.api().site, &forge.api().token);
    site.check_repo(&address.repo)?;
    let clone = order
        .config
        .subject_repo(order.name)
        .ok_or_else(|| Error::input("the project has no `subject_repo`"))?;
    let fetched = forge.fetch(&address.repo, address.number).await?;
    let subject = Subject::open(
        &clone,
        &site.clone_url(&address.repo),
        &order.config.folder,
        token.clone(),
    )?;
    let change = fetched.last_revision(&subject).await?;
    if token.is_in(&json::pretty(&change)) {
        return Err(Error::input("the PR holds the token, so it is not stored"));
    }
    Ok(change)
}

impl super::Fetched {
    async fn last_revision(&self, subject: &Subject) -> Result<ImportedChange> {
        let (pr, repository) = (&self.pr, &subject.repository);
        let lost = || Error::input("the git remote no longer has its last head and its base");
        let head = pr.final_head_sha.as_ref().ok_or_else(lost)?;
        let bases: Vec<_> = self.told_bases(head).chain(&self.target).collect();
        subject
            .fetch(pr, &self.head_ref, &[&[head], &bases[..]].concat())
            .await?;
        let base = bases
            .iter()
            .filter_map(|it| repository.merge_base(it, head))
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
