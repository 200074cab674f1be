//! What a command asks to have derived.

use crate::error::{Error, Result, shown};
use crate::model::condition::{Condition, GENERIC};
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::review::reviewer;
use crate::stage::{Project, Snapshot};
use crate::tune::categorize;
use crate::workspace::files::Origin;
use crate::workspace::layout::Unit;

#[derive(Clone, Debug)]
pub enum Goal {
    Everything,
    Filter,
    Label,
    Split {
        moves_pin: bool,
    },
    Optimize {
        extracts: bool,
        snapshots: Vec<RuleSetName>,
    },
    Categorize(Vec<RuleSetName>),
    Experiment {
        conditions: Vec<Condition>,
        reviews: bool,
        judges: bool,
    },
    Evaluate,
    /// A second model rates the validation sample.
    Rate,
}

impl Goal {
    pub(super) fn is_tuning(&self) -> bool {
        matches!(
            self,
            Goal::Filter
                | Goal::Label
                | Goal::Split { .. }
                | Goal::Optimize { .. }
                | Goal::Categorize(_)
        )
    }

    /// The units that `--force` and an agent's name apply to.
    pub(super) fn units(&self, project: &Project) -> Vec<Unit> {
        match self {
            _ if project.is_benchmark() && self.is_tuning() => Vec::new(),
            Goal::Everything => {
                let conditions = project.config().conditions.clone();
                let mut snapshots = project.config().learned_snapshots();
                let is_categorized = |rule_set: &&RuleSetName| {
                    !rule_set.is_learned()
                        && matches!(
                            project.files.origin(&Unit::categorization(rule_set.name())),
                            Ok(Origin::Ours)
                        )
                };
                let supplied = project
                    .config()
                    .snapshots()
                    .iter()
                    .filter(is_categorized)
                    .cloned()
                    .collect();
                snapshots.extend(project.is_trial().then(RuleSetName::usual));
                let steps = [
                    Goal::Filter,
                    Goal::Label,
                    Goal::Split { moves_pin: false },
                    Goal::Optimize {
                        extracts: !snapshots.is_empty(),
                        snapshots: snapshots.clone(),
                    },
                    Goal::Categorize([snapshots, supplied].concat()),
                    Goal::Experiment {
                        conditions,
                        reviews: true,
                        judges: true,
                    },
                ];
                steps.iter().flat_map(|step| step.units(project)).collect()
            }
            Goal::Filter => vec![Unit::filter()],
            Goal::Label => vec![Unit::label()],
            Goal::Optimize {
                extracts,
                snapshots,
            } => extracts
                .then(Unit::extraction)
                .into_iter()
                .chain(snapshots.iter().map(Unit::consolidation))
                .collect(),
            Goal::Categorize(snapshots) => snapshots
                .iter()
                .map(|it| Unit::categorization(&categorize::label(project, it)))
                .collect(),
            Goal::Experiment {
                conditions,
                reviews,
                judges,
            } => {
                let conditions = project.own(conditions);
                let units =
                    Unit::of_judgings(&project.config().under_every_judge(&conditions)).into_iter();
                let is_asked = |unit: &Unit| match unit.role() {
                    Some(Role::Review | Role::Itemize) => *reviews,
                    role => *judges && role == Some(Role::Judge),
                };
                units.filter(is_asked).collect()
            }
            Goal::Split { .. } => vec![Unit::split()],
            Goal::Evaluate => Vec::new(),
            Goal::Rate => vec![Unit::ratings()],
        }
    }

    /// A condition that is neither built in nor on disk is a misspelling. It is found before any call,
    /// and so is a missing prompt or rules file.
    pub(super) fn check_conditions(&self, project: &Project) -> Result<()> {
        let config = project.config();
        let conditions = match self {
            Goal::Filter | Goal::Label | Goal::Split { .. } | Goal::Optimize { .. } => {
                return Ok(());
            }
            Goal::Rate => return Ok(()),
            Goal::Categorize(_) if project.is_benchmark() => return Ok(()),
            Goal::Categorize(snapshots) => &snapshots.iter().map(Condition::named_after).collect(),
            Goal::Experiment { conditions, .. } => &project.own(conditions),
            Goal::Everything | Goal::Evaluate => &config.conditions,
        };
        for condition in conditions {
            let reviews = Unit::reviews(condition);
            if !project.is_adopted(&reviews)? {
                reviewer::check_files(project, condition)?;
            }
            if let Some(snapshot) = condition.snapshot()
                && !snapshot.is_learned()
                && project.files.origin(&reviews)? == Origin::Absent
                && matches!(project.snapshot(snapshot)?, Snapshot::Absent)
            {
                let digits: String = condition
                    .name()
                    .chars()
                    .filter(char::is_ascii_digit)
                    .collect();
                let tuned = format!(
                    "tuned_{}",
                    digits
                        .parse::<usize>()
                        .ok()
                        .filter(|count| *count > 0)
                        .unwrap_or(100)
                );
                let error = Error::unknown(
                    "condition",
                    condition.name(),
                    [GENERIC, &tuned, "tuned_all"],
                );
                return Err(if config.conditions.contains(condition) {
                    error.at(shown(&config.path))
                } else {
                    error
                });
            }
        }
        Ok(())
    }
}
