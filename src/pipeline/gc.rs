//! Finds the envelopes that nothing needs any more.

use std::collections::HashSet;

use super::{Goal, open};
use crate::envelope::Envelope;
use crate::envelope::store::Entry;
use crate::error::Result;
use crate::model::case::CaseId;
use crate::model::condition::Condition;
use crate::model::role::Role;
use crate::model::slot::{Scope, Slot};
use crate::stage::Workspace;

pub struct Garbage {
    pub unneeded: Vec<(Entry, Envelope)>,
    /// Not used by a run, and kept all the same.
    pub spared: usize,
}

/// Refuses unless every project replays completely, since only then is it known what they use.
pub async fn find(workspace: &Workspace) -> Result<Garbage> {
    let names = open::projects(workspace, &[])?.names;
    let derivation = super::derive(
        workspace,
        &names,
        &open::replaying(workspace),
        &Goal::Everything,
    )
    .await?;
    derivation
        .require_answers()
        .map_err(|error| error.at("nothing is deleted until every project replays completely"))?;
    let used = derivation.used();
    let mut unused = Vec::new();
    for entry in workspace
        .store()
        .entries()?
        .0
        .into_iter()
        .filter(|entry| !used.contains_key(&entry.key))
    {
        unused.push((entry.load()?, entry));
    }
    let config_of = |name: &str| {
        derivation
            .projects
            .iter()
            .find(|it| it.name == name)
            .map(|it| it.config())
    };
    // Scopes that have had more than one take: as takes.json says now, or as it once said.
    let is_other_take = |it: &&Envelope| {
        let own = Slot::parse(&it.notes.slot)
            .and_then(|slot| config_of(&slot.project)?.own_agent(&slot.scope));
        it.request().take > 1 || it.request().agent != own.unwrap_or(&workspace.config.agent)
    };
    let other_takes = unused
        .iter()
        .map(|(envelope, _)| envelope)
        .filter(is_other_take);
    let mut retaken: HashSet<(String, Scope)> = other_takes
        .filter_map(|envelope| Slot::parse(&envelope.notes.slot))
        .map(|slot| (slot.project, slot.scope))
        .collect();
    for project in &derivation.projects {
        retaken.extend(
            project
                .takes
                .iter()
                .filter_map(|(unit, _)| Some((project.name.to_owned(), Scope::named(unit)?))),
        );
    }
    let feeds = |project: &str, earlier: &Scope, later: &Scope| {
        let condition = config_of(project).and_then(|config| {
            config
                .conditions
                .iter()
                .find(|condition| Some(condition.name()) == later.condition.as_deref())
        });
        let rules = condition
            .and_then(Condition::snapshot)
            .map(|it| Scope::within(Role::Consolidate, it.name()));
        earlier.feeds(later) || rules.as_ref() == Some(earlier)
    };
    // What `run` does not derive is spared too.
    let is_unneeded = |envelope: &Envelope| {
        let Some(slot) = Slot::parse(&envelope.notes.slot) else {
            return false;
        };
        slot.scope.role.properties().is_derived_by_run
            && names.contains(&slot.project)
            && !is_of_excluded_pr(workspace, &slot)
            && !retaken.iter().any(|(project, retaken)| {
                *project == slot.project && feeds(project, retaken, &slot.scope)
            })
    };
    let unneeded: Vec<_> = unused
        .iter()
        .filter(|(envelope, _)| is_unneeded(envelope))
        .map(|(envelope, entry)| (entry.clone(), envelope.clone()))
        .collect();
    Ok(Garbage {
        spared: unused.len() - unneeded.len(),
        unneeded,
    })
}

/// Whether a call was about a PR that is now excluded. Its answer is needed again if the PR is taken back in.
pub fn is_of_excluded_pr(workspace: &Workspace, slot: &Slot) -> bool {
    if slot.scope.role == Role::Consolidate {
        return false;
    }
    let pr = slot.item.split('/').next().unwrap_or_default();
    let exclusions = &workspace.config.projects[&slot.project].exclude;
    CaseId::try_from(pr.to_owned()).is_ok_and(|case| exclusions.has_case(&case))
}
