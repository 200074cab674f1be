//! Finds the envelopes that nothing needs any more.

use super::{Goal, open};
use crate::envelope::Envelope;
use crate::envelope::store::Entry;
use crate::error::Result;
use crate::model::role::Scope;
use crate::stage::{Project, Workspace};

pub struct Garbage {
    pub unneeded: Vec<(Entry, Envelope)>,
    /// Not used by a run, and kept all the same.
    pub spared: usize,
}

/// Refuses unless every project replays completely, since only then is it known what they use.
pub async fn find(workspace: &Workspace) -> Result<Garbage> {
    let names = open::projects(workspace, &[])?.names;
    let derivation = super::derive(workspace, &names, &open::replaying(workspace), &Goal::Everything).await?;
    derivation
        .require_answers()
        .map_err(|error| error.at("nothing is deleted until every project replays completely"))?;
    let (used, mut garbage) = (derivation.used(), Garbage { unneeded: Vec::new(), spared: 0 });
    for entry in super::store(workspace).entries()?.0.into_iter().filter(|entry| !used.contains_key(&entry.key)) {
        let envelope = entry.load()?;
        if is_spared(&envelope, &derivation.projects) {
            garbage.spared += 1;
        } else {
            garbage.unneeded.push((entry, envelope));
        }
    }
    Ok(garbage)
}

/// Spares what `run` does not derive, every other take, and all that may have followed from one.
fn is_spared(envelope: &Envelope, projects: &[Project]) -> bool {
    let Some((name, scope)) = Scope::of_slot(&envelope.notes.slot) else { return true };
    let Some(project) = projects.iter().find(|project| project.name == name) else { return true };
    let request = envelope.request();
    request.take > 1
        || request.agent != project.config().agent
        || project.takes.iter().any(|(retaken, _)| retaken.feeds(&scope))
}
