//! Which stages a command derives, and in what order.

use crate::error::{Error, Result};
use crate::experiment::evaluate::{self, Evaluation};
use crate::experiment::{self, Cases, judge, review};
use crate::model::condition::{Condition, GENERIC, Volume};
use crate::model::metadata::Metadata;
use crate::stage::{self, Halt, Project, Snapshot};
use crate::tune::{categorize, consolidate, extract, filter, label, split};
use crate::workspace::files::{Origin, Output};
use crate::workspace::layout::{self, Unit};

#[derive(Clone, Debug)]
pub enum Goal {
    Everything,
    Filter,
    Label,
    Split,
    Optimize { extracts: bool, snapshots: Vec<Condition> },
    Categorize(Vec<Condition>),
    Experiment { conditions: Vec<Condition>, reviews: bool, judges: bool },
    Evaluate,
}

pub async fn derive(project: &Project<'_>, goal: &Goal) -> Result<Option<Evaluation>, Halt> {
    match goal {
        Goal::Everything => return everything(project).await.map(Some),
        Goal::Filter => filter::derive(project).await?,
        Goal::Label => label::derive(project).await?,
        Goal::Split => split::derive(project)?,
        Goal::Optimize { extracts, snapshots } => optimize(project, *extracts, snapshots).await?,
        Goal::Categorize(snapshots) => {
            drop(stage::all(snapshots.iter().map(|it| categorize::derive(project, it))).await?)
        }
        Goal::Experiment { conditions, reviews, judges } => experiment(project, conditions, *reviews, *judges).await?,
        Goal::Evaluate => return Ok(Some(evaluate::derive(project, &experiment::cases(project)?)?)),
    }
    Ok(None)
}

async fn everything(project: &Project<'_>) -> Result<Evaluation, Halt> {
    if is_needed(project, &Unit::filter(), &Unit::label())? {
        filter::derive(project).await?;
    }
    label::derive(project).await?;
    split::derive(project)?;
    let cases = experiment::cases(project)?;
    let (tuned, generic): (Vec<_>, Vec<_>) =
        project.config().conditions.iter().cloned().partition(Condition::has_rules);
    // The generic condition needs no rules, so it does not wait for them.
    let (generic, tuned) = tokio::join!(
        stage::all(generic.iter().map(|it| review_and_judge(project, &cases, it))),
        tuned_conditions(project, &cases, tuned)
    );
    stage::all([generic.map(drop), tuned].map(std::future::ready)).await?;
    remove_unconfigured(project)?;
    summarize(project)?;
    Ok(evaluate::derive(project, &cases)?)
}

async fn tuned_conditions(project: &Project<'_>, cases: &Cases<'_>, conditions: Vec<Condition>) -> Result<(), Halt> {
    if project.is_trial() {
        let snapshot = Condition::tuned(Volume::MostRecent(100));
        optimize(project, true, std::slice::from_ref(&snapshot)).await?;
        return categorize::derive(project, &snapshot).await;
    }
    let (mut learned, mut needs_extraction) = (Vec::new(), false);
    for condition in &conditions {
        let consolidation = Unit::consolidation(condition);
        if condition.volume().is_some() && is_needed(project, &consolidation, &Unit::reviews(condition))? {
            needs_extraction |= !project.is_adopted(&consolidation)?;
            learned.push(condition);
        }
    }
    if needs_extraction
        || !project.keeps(&Unit::extraction())? && !learned.is_empty() && is_ours(project, &Unit::extraction())?
    {
        extract::derive(project).await?;
    } else {
        remove_if_ours(project, Unit::extraction())?;
    }
    let learned = &learned;
    let one = |condition| async move {
        if learned.contains(&condition) {
            consolidate::derive(project, condition).await?;
        }
        // Rules from elsewhere are categorised only if someone has asked for it before.
        let unit = Unit::categorization(condition.name());
        let is_wanted =
            is_ours(project, &Unit::consolidation(condition))? || project.files.origin(&unit)? != Origin::Absent;
        let categorized = async { if is_wanted { categorize::derive(project, condition).await } else { Ok(()) } };
        let (categorized, judged) = tokio::join!(categorized, review_and_judge(project, cases, condition));
        stage::all([categorized, judged].map(std::future::ready)).await
    };
    stage::all(conditions.iter().map(one)).await.map(drop)
}

async fn review_and_judge(project: &Project<'_>, cases: &Cases<'_>, condition: &Condition) -> Result<(), Halt> {
    review::derive(project, cases, condition).await?;
    judge::derive(project, cases, condition).await
}

async fn optimize(project: &Project<'_>, extracts: bool, snapshots: &[Condition]) -> Result<(), Halt> {
    if extracts {
        extract::derive(project).await?;
    }
    stage::all(snapshots.iter().map(|snapshot| consolidate::derive(project, snapshot))).await.map(drop)
}

async fn experiment(project: &Project<'_>, conditions: &[Condition], reviews: bool, judges: bool) -> Result<(), Halt> {
    let cases = &experiment::cases(project)?;
    let one = |condition: &'_ Condition| {
        let condition = condition.clone();
        async move {
            let lacks_rules = condition.has_rules() && matches!(project.snapshot(&condition)?, Snapshot::Absent);
            let unit = Unit::reviews(&condition);
            let cannot_start = if reviews {
                lacks_rules && !project.is_adopted(&unit)?
            } else {
                project.files.origin(&unit)? == Origin::Absent
            };
            if cannot_start && conditions.len() > 1 {
                let (lacking, command) = if reviews { ("snapshot", "optimize") } else { ("reviews", "review") };
                project.warn(format!(
                    "{} is skipped, as it has no {lacking}: {}",
                    condition.name(),
                    project.run_first(command)
                ));
                project.log().skipped.insert(unit.name);
                return Ok(());
            }
            if reviews {
                review::derive(project, cases, &condition).await?;
            }
            if judges { judge::derive(project, cases, &condition).await } else { Ok(()) }
        }
    };
    stage::all(conditions.iter().map(one)).await?;
    Ok(summarize(project)?)
}

/// A unit that is absent is not missed if what is made from it is adopted.
fn is_needed(project: &Project, unit: &Unit, made_from_it: &Unit) -> Result<bool> {
    Ok(project.files.origin(unit)? != Origin::Absent || !project.is_adopted(made_from_it)?)
}

fn is_ours(project: &Project, unit: &Unit) -> Result<bool> {
    Ok(project.files.origin(unit)? == Origin::Ours)
}

fn remove_if_ours(project: &Project, unit: Unit) -> Result<()> {
    if is_ours(project, &unit)? {
        project.files.replace(unit, Output::default());
    }
    Ok(())
}

/// Removes what was derived for conditions that the config no longer has. Their envelopes stay.
fn remove_unconfigured(project: &Project) -> Result<()> {
    let configured = &project.config().conditions;
    for condition in project.files.conditions()?.iter().filter(|it| !configured.contains(it) && !project.is_trial()) {
        Unit::of_condition(condition).into_iter().try_for_each(|unit| remove_if_ours(project, unit))?;
    }
    if !configured.contains(&consolidate::full_pass(configured)) {
        remove_if_ours(project, Unit::folder("full_pass", layout::FULL_PASS))?;
    }
    Ok(())
}

/// The metadata above the conditions of the review and judge stages: the sum of theirs.
fn summarize(project: &Project) -> Result<()> {
    for (step, stage) in [("review", layout::REVIEWS), ("judge", layout::JUDGMENTS)] {
        let mut parts = Vec::new();
        for condition in &project.config().conditions {
            let metadata =
                project.files.json::<Metadata>(&layout::metadata(&layout::of_condition(stage, condition)))?;
            parts.extend(
                metadata.filter(|metadata| metadata.ledger.is_some()).map(|metadata| (condition.name(), metadata)),
            );
        }
        let unit = Unit::summary(step, stage);
        let Some((_, first)) = parts.first().filter(|_| parts.len() == project.config().conditions.len()) else {
            continue;
        };
        let sum = |output| parts.iter().filter_map(|(_, part)| part.count(output)).sum::<u64>();
        let mut summary =
            Metadata::new(step, project.name, parts.iter().flat_map(|(_, part)| part.failures.clone()).collect())
                .param("conditions", parts.iter().map(|(name, _)| name).collect::<Vec<_>>())
                .param("trial", project.is_trial())
                .output("revisions_processed", sum("revisions_processed"))
                .output("revisions_failed", sum("revisions_failed"));
        summary.prompt_versions = first.prompt_versions.clone();
        let mut output = Output::default();
        output.json(&unit.metadata, &summary);
        project.files.replace(unit, output);
    }
    Ok(())
}

/// A condition that is neither built in nor on disk is a misspelling. It is found before any call.
pub fn check_conditions(project: &Project, goal: &Goal) -> Result<()> {
    let conditions = match goal {
        Goal::Filter | Goal::Label | Goal::Split | Goal::Optimize { .. } => return Ok(()),
        Goal::Categorize(conditions) | Goal::Experiment { conditions, .. } => conditions,
        Goal::Everything | Goal::Evaluate => &project.config().conditions,
    };
    for condition in conditions.iter().filter(|it| it.has_rules() && it.volume().is_none()) {
        if matches!(project.snapshot(condition)?, Snapshot::Absent)
            && project.files.origin(&Unit::reviews(condition))? == Origin::Absent
        {
            let digits: String = condition.name().chars().filter(char::is_ascii_digit).collect();
            let tuned = format!("tuned_{}", digits.parse::<usize>().ok().filter(|count| *count > 0).unwrap_or(100));
            return Err(Error::unknown("condition", condition.name(), [GENERIC, &tuned, "tuned_all"])
                .at(crate::error::shown(&project.config().path)));
        }
    }
    Ok(())
}
