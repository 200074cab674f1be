//! Finds the envelopes that nothing needs any more.
//!
//! These are spared although no run uses them:
//! - the answers of other takes and other agents, and what may have followed from them;
//! - rivals of envelopes in use, and the answers about an excluded PR;
//! - roles that `run` does not derive, and projects that are not in the config or have no data.

use std::collections::{HashMap, HashSet};

use super::{Derivation, Goal, open};
use crate::config::Config;
use crate::envelope::store::Entry;
use crate::envelope::{Envelope, hash_json};
use crate::error::Result;
use crate::model::case::CaseId;
use crate::model::condition::Condition;
use crate::model::role::Role;
use crate::model::slot::{Scope, Slot};
use crate::stage::Workspace;

pub struct Garbage {
    pub unneeded: Vec<(Entry, Envelope)>,
    /// How many envelopes are kept although no run uses them.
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
    let mut sharing = Sharing::default();
    for entry in workspace.store().entries()?.0 {
        let envelope = entry.load()?;
        sharing.add(&envelope, &derivation);
        if !used.contains_key(&entry.key) {
            unused.push((entry, envelope));
        }
    }
    let retaken = retaken_scopes(&derivation, &unused);
    let is_unneeded = |envelope: &Envelope| {
        let Some(slot) = Slot::parse(&envelope.notes.slot) else {
            return false;
        };
        let rests_on_retaken = |(project, scope): &(String, Scope)| {
            if *project == slot.project {
                return feeds(config_of(&derivation, project), scope, &slot.scope);
            }
            // The other project may know the same call under another condition's name.
            scope.role.leads_to(slot.scope.role) && sharing.is_between(project, &slot.project)
        };
        slot.scope.role.properties().is_derived_by_run
            && names.contains(&slot.project)
            && !is_of_excluded_pr(workspace, &slot)
            && !retaken.iter().any(rests_on_retaken)
    };
    let unused_count = unused.len();
    let mut unneeded = unused;
    unneeded.retain(|(_, envelope)| is_unneeded(envelope));
    Ok(Garbage {
        spared: unused_count - unneeded.len(),
        unneeded,
    })
}

/// Which projects have asked the same thing. Their envelope names only the one that asked first, so it can be an
/// earlier take of any of them.
#[derive(Default)]
struct Sharing {
    /// By the hash of what was asked, whatever the take and the agent.
    askers: HashMap<String, HashSet<String>>,
}

impl Sharing {
    fn add(&mut self, envelope: &Envelope, derivation: &Derivation) {
        let request = envelope.request();
        let asked = hash_json(&[&request.system_prompt, &request.user_prompt, &request.tree]);
        let askers = self.askers.entry(asked).or_default();
        askers.extend(Slot::parse(&envelope.notes.slot).map(|slot| slot.project));
        for project in &derivation.projects {
            if project.log().used.contains_key(envelope.key()) {
                askers.insert(project.name.to_owned());
            }
        }
    }

    fn is_between(&self, one: &str, other: &str) -> bool {
        self.askers
            .values()
            .any(|askers| askers.contains(one) && askers.contains(other))
    }
}

fn config_of<'a>(derivation: &'a Derivation<'_>, name: &str) -> Option<&'a Config> {
    let project = derivation
        .projects
        .iter()
        .find(|project| project.name == name)?;
    Some(project.config())
}

/// The scopes that have had more than one take, each with its project's name.
/// `takes.json` names the current ones, and the unused envelopes show the earlier ones.
fn retaken_scopes(
    derivation: &Derivation,
    unused: &[(Entry, Envelope)],
) -> HashSet<(String, Scope)> {
    let mut retaken = HashSet::new();
    for (_, envelope) in unused {
        let Some(slot) = Slot::parse(&envelope.notes.slot) else {
            continue;
        };
        let own_agent =
            config_of(derivation, &slot.project).and_then(|config| config.own_agent(&slot.scope));
        let usual_agent = own_agent.unwrap_or(&derivation.workspace.config.agent);
        let request = envelope.request();
        if request.take > 1 || request.agent != usual_agent {
            retaken.insert((slot.project, slot.scope));
        }
    }
    for project in &derivation.projects {
        for (unit, _) in project.takes.iter() {
            if let Some(scope) = Scope::named(unit) {
                retaken.insert((project.name.to_owned(), scope));
            }
        }
    }
    retaken
}

/// Whether the requests of `later` are built from the answers of `earlier`.
fn feeds(config: Option<&Config>, earlier: &Scope, later: &Scope) -> bool {
    let is_later = |condition: &&Condition| Some(condition.name()) == later.condition.as_deref();
    let condition = config.and_then(|config| config.conditions.iter().find(is_later));
    let consolidation = condition
        .and_then(Condition::snapshot)
        .map(|snapshot| Scope::within(Role::Consolidate, snapshot.name()));
    earlier.feeds(later) || consolidation.as_ref() == Some(earlier)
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
