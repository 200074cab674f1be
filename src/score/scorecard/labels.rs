//! Names each condition as SWE-CARE does: by its model and its setting.

use crate::error::Result;
use crate::model::condition::Condition;
use crate::model::folder_name::plain_name;
use crate::model::metadata::{Metadata, entries};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::stage::Project;
use crate::workspace::layout::Unit;

/// The setting of imported reviews that name none.
const UNKNOWN: &str = "unknown";

pub struct Labels {
    pub model: String,
    pub setting: String,
}

impl Labels {
    /// Labels also name files, so two clash if they differ only in case or in characters that a file name drops.
    fn clash_with(&self, other: &Self) -> bool {
        let is_alike =
            |a: &str, b: &str| plain_name(a).to_lowercase() == plain_name(b).to_lowercase();
        is_alike(&self.model, &other.model) && is_alike(&self.setting, &other.setting)
    }
}

/// Gives each condition labels that tell it from all others of the project. Where two set-ups have the same model and
/// setting, the condition's name stands in for the model.
pub fn label<'a>(
    project: &Project,
    conditions: &'a [Condition],
) -> Result<Vec<(&'a Condition, Labels)>> {
    let mut configured = Vec::new();
    for condition in &project.config().conditions {
        configured.push((condition, own_labels(project, condition)?));
    }
    let mut labelled = Vec::new();
    for condition in conditions {
        let mut labels = own_labels(project, condition)?;
        let is_shared = configured.iter().any(|(other, other_labels)| {
            other.set_up() != condition.set_up() && labels.clash_with(other_labels)
        });
        if is_shared {
            labels.model = condition.name().to_owned();
        } else {
            let trial_suffix = &condition.name()[condition.set_up().len()..];
            labels.model += trial_suffix;
        }
        labelled.push((condition, labels));
    }
    Ok(labelled)
}

/// What the stored reviews were made with, which can differ from what the config says.
fn own_labels(project: &Project, condition: &Condition) -> Result<Labels> {
    if condition.is_imported {
        let [model, setting] = project.imported_source(condition);
        return Ok(Labels {
            model: model.unwrap_or_else(|| condition.name().to_owned()),
            setting: setting.unwrap_or_else(|| UNKNOWN.to_owned()),
        });
    }
    let Some(metadata) = project
        .files
        .json::<Metadata>(&Unit::reviews(condition).metadata)?
    else {
        return Ok(Labels {
            model: project.answerer(&Scope::within(Role::Review, condition.name())),
            setting: condition.context.to_string(),
        });
    };

    Ok(Labels {
        model: metadata
            .get(entries::ANSWERED_BY)
            .unwrap_or_else(|| condition.set_up().to_owned()),
        setting: metadata
            .get(entries::CONTEXT)
            .unwrap_or_else(|| "none".to_owned()),
    })
}
