//! Remembers which units wait for each request in the relay folder, so that a run withdraws only its own.
//!
//! An owner is stored as a hash with the request's key, so the file does not show which requests share a condition.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::envelope::{Key, hash_text};
use crate::error::Result;
use crate::model::role::Role;
use crate::model::slot::{Scope, Slot};
use crate::workspace::{json, text};

const FILE: &str = ".owners.json";

/// What a run has looked at, and which requests it found that it wants.
#[derive(Default)]
pub struct Coverage {
    /// The name of the data root, since a trial shares the relay folder with the study.
    pub root: String,
    /// For each project, the scopes that were derived as far as the answers allow.
    pub scopes: BTreeMap<String, Vec<Scope>>,
    /// Whether those are all that `relo run` derives in these projects.
    pub has_whole_projects: bool,
    /// Whether they are also all the projects of the study.
    pub has_whole_study: bool,
    /// For each request that was handed out, the slots that wait for it.
    pub awaited: BTreeMap<Key, BTreeSet<String>>,
    /// The requests that a cap kept from being handed out.
    pub capped: BTreeSet<Key>,
}

impl Coverage {
    fn mark(&self, key: &Key, project: &str, scope: Option<&Scope>) -> String {
        let scope = scope.map(Scope::to_string).unwrap_or_default();
        hash_text(&format!("{key} {} {project} {scope}", self.root))
    }

    fn covers(&self, key: &Key, owner: &Owner, is_derived_by_run: bool) -> bool {
        self.scopes.iter().any(|(project, scopes)| {
            if self.has_whole_projects && is_derived_by_run {
                return owner.project == self.mark(key, project, None);
            }
            let is_owner = |scope| owner.scope == self.mark(key, project, Some(scope));
            scopes.iter().any(is_owner)
        })
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
struct Owner {
    project: String,
    scope: String,
}

pub struct Owners {
    path: PathBuf,
    by_key: BTreeMap<String, BTreeSet<Owner>>,
}

impl Owners {
    /// A file that cannot be read counts as empty, so that fewer requests are withdrawn.
    pub fn load(folder: &Path) -> Self {
        let path = folder.join(FILE);
        let content = text::read(&path).ok().flatten().unwrap_or_default();
        Self {
            path,
            by_key: serde_json::from_str(&content).unwrap_or_default(),
        }
    }

    pub fn add(&mut self, coverage: &Coverage) {
        for (key, slots) in &coverage.awaited {
            let owners = self.by_key.entry(key.to_string()).or_default();
            for slot in slots.iter().filter_map(|slot| Slot::parse(slot)) {
                owners.insert(Owner {
                    project: coverage.mark(key, &slot.project, None),
                    scope: coverage.mark(key, &slot.project, Some(&slot.scope)),
                });
            }
        }
    }

    /// Forgets the owners that the run has found not to want the request, and says whether none is left.
    pub fn is_unwanted(&mut self, key: &Key, role: &str, coverage: &Coverage) -> bool {
        if coverage.awaited.contains_key(key) || coverage.capped.contains(key) {
            return false;
        }
        let is_derived_by_run =
            Role::named(role).is_some_and(|role| role.properties().is_derived_by_run);
        match self.by_key.get_mut(key.as_str()) {
            Some(owners) => {
                owners.retain(|owner| !coverage.covers(key, owner, is_derived_by_run));
                owners.is_empty()
            }
            None => coverage.has_whole_study && is_derived_by_run,
        }
    }

    /// Stores the owners of the requests that are still open.
    pub fn save(mut self, open: &BTreeSet<Key>) -> Result<()> {
        self.by_key
            .retain(|key, _| Key::parse(key).is_some_and(|key| open.contains(&key)));
        if self.by_key.is_empty() {
            // A file that stays behind names no open request, and so does no harm.
            let _ = std::fs::remove_file(&self.path);
            return Ok(());
        }
        text::write(&self.path, &json::pretty(&serde_json::json!(self.by_key)))
    }
}
