//! `rules update` as a job, and `verify`'s check of what it has stored.

use std::cell::Cell;

use super::audit::Findings;
use super::job::{Job, unless_waiting};
use super::{Derivation, Goal, listed_inputs, open};
use crate::error::{Error, Result};
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::stage::{Asking, Project, Workspace};
use crate::tune::in_use::RulesInUse;
use crate::tune::update::{self, Updated, Updates};
use crate::workspace::layout::{self, Unit};

pub struct Update<'a> {
    project: &'a str,
    rule_set: &'a RuleSetName,
    /// Whether it also learns from the PRs that no update has had yet.
    takes_new_prs: bool,
    /// How many calls will fold those in, as far as the last derivation could tell.
    batches: Cell<usize>,
}

impl<'a> Update<'a> {
    pub fn new(project: &'a str, rule_set: &'a RuleSetName) -> Self {
        Self {
            project,
            rule_set,
            takes_new_prs: true,
            batches: Cell::default(),
        }
    }

    /// The same workspace, with the store of the project's updates in place of the experiment's.
    pub fn workspace(&self, experiment: &Workspace) -> Result<Workspace> {
        let mut own = open::again(experiment)?;
        let store = open::update_store(&own.root, self.project);
        own.other_stores
            .retain(|other| other.folder() != store.folder());
        own.other_stores
            .push(std::mem::replace(&mut own.store, store));
        Ok(own)
    }
}

impl Job for Update<'_> {
    /// How many PRs are new to the rules. `None` while some answer is missing.
    type Output = Option<usize>;

    async fn derive<'a>(
        &'a self,
        workspace: &'a Workspace,
        asking: &Asking,
    ) -> Result<(Derivation<'a>, Self::Output)> {
        listed_inputs::require_collected(workspace, self.project)?;
        let project = Project::for_importing(workspace, self.project, asking.clone())?;
        let project = project.with_takes_in(layout::DAILY_TAKES)?;
        if !project.has_tuning_stages() || !self.rule_set.is_learned() {
            let name = self.rule_set.name();
            let problem = format!("{}: {name} was not learned from its PRs", self.project);
            return Err(Error::input(problem).hint("name a learned condition with `--condition`"));
        }
        let snapshot = RulesInUse::as_learned(&project, self.rule_set)?.snapshot;
        let mut updates = Updates::stored(&project, self.rule_set, &snapshot)?;
        let mut new_prs = 0;
        if self.takes_new_prs {
            new_prs = updates.add_new(&project)?;
        }
        if new_prs == 0 && Updated::load(&project, self.rule_set)?.is_none() {
            return Ok((Derivation::without_results(project), Some(0)));
        }
        self.batches.set(updates.last_batches());
        project.choose_takes(&self.units(&project))?;
        let done = unless_waiting(updates.derive(&project).await)?;
        let is_learned = done.is_some() && project.log().failures.is_empty();
        if is_learned && self.takes_new_prs {
            update::pin_the_end(&project)?;
        }
        Ok((Derivation::without_results(project), done.map(|()| new_prs)))
    }

    fn units(&self, _: &Project) -> Vec<Unit> {
        vec![
            Unit::filter_for_update(self.rule_set),
            Unit::update(self.rule_set),
        ]
    }

    fn later_calls(&self, project: &Project, unit: &Unit) -> Option<usize> {
        if unit.role() == Some(Role::Filter) {
            return Some(0);
        }
        // A batch can be asked only when the one before it is answered.
        if project.log().asked.contains_key(&unit.name) {
            Some(self.batches.get().saturating_sub(1))
        } else {
            Some(self.batches.get())
        }
    }

    fn goal(&self) -> Option<&Goal> {
        None
    }
}

/// No result rests on the updated rules. So if they do not follow from their answers, that is disclosed, and is no
/// difference.
pub(super) async fn check(project: &Project<'_>, findings: &mut Findings) -> Result<()> {
    let name = project.name;
    for rule_set in &project.config().learned_snapshots() {
        if !project
            .files
            .path(&layout::updated_rules(rule_set))
            .exists()
        {
            continue;
        }
        let job = Update {
            takes_new_prs: false,
            ..Update::new(name, rule_set)
        };
        let workspace = job.workspace(project.workspace)?;
        let updates = format!("{name}: the updates of {}", rule_set.name());
        let doubt = match job.derive(&workspace, &open::replaying(&workspace)).await {
            Ok((derived, _)) if follow(&derived)? => {
                let text = format!("{updates} against their recorded answers");
                findings.checked.push(text);
                continue;
            }
            Ok(_) => {
                "do not follow from the recorded answers; `relo rules update` derives them again"
                    .to_owned()
            }
            Err(error) => format!("cannot be checked: {}", error.headline()),
        };
        findings.did_not_check(format!("{name}/updates"), &format!("{updates} {doubt}"));
    }
    Ok(())
}

fn follow(derived: &Derivation) -> Result<bool> {
    Ok(!derived.outcome().derived.is_empty() && derived.differences()?.is_empty())
}
