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
    /// The verdicts of these conditions, and every stage that they rest on.
    Verdicts(Vec<Condition>),
    Evaluate,
    /// A second model rates the validation sample.
    Rate,
}

impl Goal {
    /// Whether the project has the stages of this goal. A benchmark has no tuning stages.
    pub(super) fn applies_to(&self, project: &Project) -> bool {
        !self.is_tuning() || project.has_tuning_stages()
    }

    fn is_tuning(&self) -> bool {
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
        if !self.applies_to(project) {
            return Vec::new();
        }
        match self {
            Goal::Everything => {
                let steps = Self::steps_of_everything(project);
                steps.iter().flat_map(|step| step.units(project)).collect()
            }
            Goal::Filter => vec![Unit::filter()],
            Goal::Label => vec![Unit::label()],
            Goal::Optimize {
                extracts,
                snapshots,
            } => {
                let mut units = Vec::new();
                if *extracts {
                    units.push(Unit::extraction());
                }
                units.extend(snapshots.iter().map(Unit::consolidation));
                units
            }
            Goal::Categorize(snapshots) => snapshots
                .iter()
                .map(|snapshot| Unit::categorization(&categorize::label(project, snapshot)))
                .collect(),
            Goal::Experiment {
                conditions,
                reviews,
                judges,
            } => {
                let mut units = project.units(&project.own(conditions));
                units.retain(|unit| match unit.role() {
                    Some(Role::Review | Role::Itemize) => *reviews,
                    Some(Role::Judge | Role::Triage) => *judges,
                    _ => false,
                });
                units
            }
            Goal::Verdicts(conditions) => project.units(&project.own(conditions)),
            Goal::Split { .. } => vec![Unit::split()],
            Goal::Evaluate => Vec::new(),
            Goal::Rate => vec![Unit::ratings()],
        }
    }

    /// The goals that `Everything` consists of in this project.
    fn steps_of_everything(project: &Project) -> [Goal; 6] {
        let config = project.config();
        let mut learned = config.learned_snapshots();
        if project.tries_usual_rules() {
            learned.push(RuleSetName::usual());
        }
        // Rules from elsewhere are categorised only if someone has asked for that before.
        let mut categorized = learned.clone();
        for rule_set in config.snapshots() {
            let unit = Unit::categorization(rule_set.name());
            if !rule_set.is_learned() && matches!(project.files.origin(&unit), Ok(Origin::Ours)) {
                categorized.push(rule_set);
            }
        }
        [
            Goal::Filter,
            Goal::Label,
            Goal::Split { moves_pin: false },
            Goal::Optimize {
                extracts: learned.iter().any(RuleSetName::needs_extraction),
                snapshots: learned,
            },
            Goal::Categorize(categorized),
            Goal::Experiment {
                conditions: config.conditions.clone(),
                reviews: true,
                judges: true,
            },
        ]
    }

    /// Finds a missing prompt, a missing rules file or a misspelt condition before any call is made.
    /// A condition counts as misspelt if it is neither built in nor on disk.
    pub(super) fn check_conditions(&self, project: &Project) -> Result<()> {
        if !self.applies_to(project) {
            return Ok(());
        }
        let config = project.config();
        let conditions = match self {
            Goal::Filter
            | Goal::Label
            | Goal::Split { .. }
            | Goal::Optimize { .. }
            | Goal::Rate => return Ok(()),
            Goal::Categorize(snapshots) => &snapshots.iter().map(Condition::named_after).collect(),
            Goal::Experiment { conditions, .. } | Goal::Verdicts(conditions) => {
                &project.own(conditions)
            }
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
                return Err(unknown_condition(project, condition));
            }
        }
        Ok(())
    }
}

fn unknown_condition(project: &Project, condition: &Condition) -> Error {
    // The suggestion keeps the number that the user typed, if there is one.
    let digits: String = condition
        .name()
        .chars()
        .filter(char::is_ascii_digit)
        .collect();
    let count = match digits.parse::<usize>() {
        Ok(count) if count > 0 => count,
        _ => 100,
    };
    let tuned = format!("tuned_{count}");
    let error = Error::unknown(
        "condition",
        condition.name(),
        [GENERIC, &tuned, "tuned_all"],
    );
    let config = project.config();
    if config.conditions.contains(condition) {
        error.at(shown(&config.path))
    } else {
        error
    }
}
