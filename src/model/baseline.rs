//! Which condition each one is compared with.

use super::condition::{Condition, GENERIC};

/// What a condition is compared with unless it is a learned one: `generic`, or without it the first condition. Beside
/// a control, that is never a learned one.
pub fn common(conditions: &[Condition]) -> Option<&Condition> {
    let has_control = conditions.iter().any(Condition::is_control);
    let generic = conditions.iter().find(|other| other.name() == GENERIC);
    generic.or_else(|| {
        conditions
            .iter()
            .find(|other| !(has_control && other.is_learned()))
    })
}

/// A condition can name its baseline. Otherwise a learned one is compared with the control, if there is one, and the
/// common baseline with nothing.
pub fn for_condition<'a>(
    condition: &Condition,
    conditions: &'a [Condition],
) -> Option<&'a Condition> {
    let is_named = |other: &&Condition| Some(other.name()) == condition.baseline.as_deref();
    if let Some(named) = conditions.iter().find(is_named) {
        return Some(named);
    }
    if condition.is_learned()
        && let Some(control) = control_for(condition, conditions)
    {
        return Some(control);
    }
    common(conditions).filter(|common| common.set_up() != condition.set_up())
}

/// Of several controls, the one that differs from the condition only in what it knows, or else the first.
fn control_for<'a>(learned: &Condition, conditions: &'a [Condition]) -> Option<&'a Condition> {
    let controls = || conditions.iter().filter(|other| other.is_control());
    let alike = controls().find(|control| {
        control.agent == learned.agent
            && control.model == learned.model
            && control.context == learned.context
    });
    alike.or_else(|| controls().next())
}

/// The comparison that a config names in advance, by the names of its two conditions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Primary {
    pub baseline: String,
    pub condition: String,
}

impl Primary {
    /// It is `None` unless `name` is one of the conditions, and has a baseline among them.
    pub fn find(name: &str, conditions: &[Condition]) -> Option<Self> {
        let condition = conditions.iter().find(|known| known.set_up() == name)?;
        Some(Self {
            baseline: for_condition(condition, conditions)?.name().to_owned(),
            condition: condition.name().to_owned(),
        })
    }

    /// The test is two-sided, so the order of the two does not matter.
    pub fn is_between(&self, first: &Condition, second: &Condition) -> bool {
        let names = [first.name(), second.name()];
        names.contains(&self.baseline.as_str()) && names.contains(&self.condition.as_str())
    }
}
