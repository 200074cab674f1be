//! The real problems that no reference comment names, and their promotion to reference comments.

use super::labels;
use crate::error::{Error, Result};
use crate::model::triage::{Find, Kind, Label, NamedComment};
use crate::review::cases;
use crate::review::promoted::{self, Promotion};
use crate::stage::Project;
use crate::workspace::layout::Unit;

/// Every triaged comment, of whatever kind.
fn triaged(project: &Project) -> Result<Vec<Find>> {
    let labels = labels::load(project)?;
    let cases = cases::cases(project)?;
    let mut all = Vec::new();
    for (condition, triaged) in super::required(project, &cases)? {
        for (sorted, comment) in triaged.comments() {
            let comment = NamedComment::new(&triaged.case.id, comment);
            all.push(Find {
                name: format!("{}/{}/{}", condition.name(), triaged.case.id, sorted.index),
                condition: condition.name().to_owned(),
                label: labels.get(&comment).copied(),
                comment,
                kind: sorted.kind,
                reasoning: sorted.reasoning.clone(),
            });
        }
    }
    Ok(all)
}

/// The comments that are real problems by the rater's label, or else by triage.
pub fn list(project: &Project) -> Result<Vec<Find>> {
    let mut finds = triaged(project)?;
    finds.retain(|find| match find.label {
        None | Some(Label::Valid) => find.kind == Kind::Real,
        Some(label) => label == Label::Real,
    });
    Ok(finds)
}

/// The promotions that these names stand for. A person may promote a comment of any kind.
pub fn chosen(project: &Project, names: &[String]) -> Result<Vec<Promotion>> {
    require_own_verdicts(project)?;
    let all = triaged(project)?;
    let mut chosen: Vec<Promotion> = Vec::new();
    for name in names {
        let Some(find) = all.iter().find(|find| find.name == *name) else {
            return Err(Error::input(format!(
                "`{name}` is no triaged comment of {}",
                project.name
            ))
            .hint(format!(
                "`relo validate promote {}` lists the finds",
                project.name
            )));
        };
        if chosen.iter().all(|other| other.comment != find.comment) {
            chosen.push(Promotion {
                comment: find.comment.clone(),
                found_by: find.condition.clone(),
            });
        }
    }
    Ok(chosen)
}

pub fn promote(project: &Project, chosen: &[Promotion]) -> Result<()> {
    let mut all = promoted::load(project)?;
    all.extend_from_slice(chosen);
    promoted::save(project, all)
}

/// A new reference comment needs a verdict under every condition, and nobody can ask a judge from elsewhere.
fn require_own_verdicts(project: &Project) -> Result<()> {
    let config = project.config();
    for judging in config.under_every_judge(&config.conditions) {
        if judging.judge.is_imported() || project.is_adopted(&Unit::judgments(judging))? {
            return Err(Error::input(format!(
                "{}: the verdicts of judge `{}` came from elsewhere, so a new reference comment could get none",
                project.name, judging.judge.name
            ))
            .hint("promote in a project whose judges can all be asked again"));
        }
    }
    Ok(())
}
