//! Finds the recorded answers that no result uses, and tells them apart by PR, condition, trial and take.
//!
//! Whether an answer is used goes by its key. Its slot, which no hash covers, only decides how it is described.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Subject, exclusion_name};
use crate::cores;
use crate::envelope::deleted;
use crate::error::{Result, counted};
use crate::model::case::CaseId;
use crate::model::condition::set_up_and_trial;
use crate::model::disclosure::{Disclosure, Kind, listed};
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::slot::Slot;
use crate::pipeline::ledgers;
use crate::stage::{Project, Workspace};
use crate::workspace::files::Files;
use crate::workspace::layout::{self, Unit};

struct Answer {
    key: String,
    slot: String,
    take: u32,
    /// As its request has it, if that is here.
    trial: Option<u32>,
    /// A second answer to a request that was answered already.
    is_rival: bool,
}

/// Why no result uses an answer.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Cause {
    /// With the key in `exclude`.
    Excluded(String),
    PrIsGone,
    NotAsked,
    Adopted,
    OtherTake(u32),
    OtherRequest,
    Rival,
    OtherCommand,
    Deleted,
}

/// The answers that one sentence tells of.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Group {
    /// There is none if the slot names no project of the config.
    project: Option<String>,
    cause: Cause,
    /// There is none if the cause concerns no one condition, or the stage has no conditions.
    condition: Option<String>,
}

/// What a project's files say of its units, which are given by name.
#[derive(Default)]
struct Usage {
    keys: HashSet<String>,
    derived: BTreeSet<String>,
    adopted: BTreeSet<String>,
}

pub fn answers(workspace: &Workspace, subjects: &[Subject]) -> Result<Vec<Disclosure>> {
    let usages = cores::try_map(subjects, |subject| usage(subject.project))?;
    let is_used = |key: &str| usages.iter().any(|usage| usage.keys.contains(key));
    let mut unused = not_used(workspace, is_used)?;

    // The projects that were not asked for have their own answers, and may share some of these.
    let mut others = Vec::new();
    for name in workspace.config.projects.keys() {
        let is_subject = subjects.iter().any(|subject| subject.project.name == name);
        if !is_subject && workspace.root.join(name).is_dir() {
            others.push(name);
        }
    }
    let is_of_others =
        |slot: &str| Slot::parse(slot).is_some_and(|slot| others.contains(&&slot.project));
    unused.retain(|answer| !is_of_others(&answer.slot));
    for name in &others {
        if !unused.is_empty() {
            let keys = ledgers::all_keys(&Files::new(workspace.root.join(name)))?;
            unused.retain(|answer| answer.is_rival || !keys.contains(&answer.key));
        }
    }

    let place_of = |slot: &str| {
        let slot = Slot::parse(slot)?;
        let is_its_project = |subject: &Subject| subject.project.name == slot.project;
        Some((subjects.iter().position(is_its_project)?, slot))
    };
    let mut groups: BTreeMap<Group, Vec<String>> = BTreeMap::new();
    for answer in unused {
        let group = match place_of(&answer.slot) {
            Some((index, slot)) => {
                let cause = cause(&subjects[index], &usages[index], &slot, &answer);
                Group::new(Some(slot), cause)
            }
            None => Group::new(None, Cause::NotAsked),
        };
        groups.entry(group).or_default().push(answer.slot);
    }
    for slot in deleted::slots(&workspace.store)? {
        if !is_of_others(&slot) {
            let group = Group::new(place_of(&slot).map(|(_, slot)| slot), Cause::Deleted);
            groups.entry(group).or_default().push(slot);
        }
    }
    Ok(groups
        .into_iter()
        .map(|(group, slots)| group.disclosure(slots))
        .collect())
}

fn usage(project: &Project) -> Result<Usage> {
    let mut units = project.units(&project.config().conditions);
    units.push(Unit::ratings());
    if project.tries_usual_rules() {
        units.extend(Unit::for_snapshot(&RuleSetName::usual()));
    }
    let mut usage = Usage::default();
    for unit in units {
        if project.is_adopted(&unit)? {
            usage.adopted.insert(unit.name);
        } else if let Some(keys) = ledgers::keys_in(&project.files, &unit.metadata)? {
            usage.keys.extend(keys);
            usage.derived.insert(unit.name);
        }
    }
    Ok(usage)
}

/// Loading an envelope checks its hashes, so a damaged one is an error even if nothing uses it.
fn not_used(workspace: &Workspace, is_used: impl Fn(&str) -> bool) -> Result<Vec<Answer>> {
    let (mut entries, _) = workspace.store.entries()?;
    entries.retain(|entry| entry.is_rival || !is_used(entry.key.as_str()));
    let mut answers = cores::try_map(&entries, |entry| {
        entry.load().map(|envelope| Answer {
            key: entry.key.to_string(),
            take: envelope.request().take,
            trial: Some(envelope.request().trial),
            slot: envelope.notes.slot,
            is_rival: entry.is_rival,
        })
    })?;
    let stored: HashSet<_> = entries.iter().map(|entry| &entry.key).collect();
    for (key, carried) in workspace.store.carried()? {
        if !is_used(key.as_str()) && !stored.contains(key) {
            answers.push(Answer {
                key: key.to_string(),
                slot: carried.notes.slot.clone(),
                take: carried.take.unwrap_or(1),
                trial: None,
                is_rival: false,
            });
        }
    }
    Ok(answers)
}

fn cause(subject: &Subject, usage: &Usage, slot: &Slot, answer: &Answer) -> Cause {
    let project = subject.project;
    let role = slot.scope.role;
    let unit = slot.scope.to_string();
    if answer.is_rival {
        Cause::Rival
    } else if matches!(role, Role::Rerank | Role::Describe) {
        Cause::OtherCommand
    } else if let Some(key) = exclusion(project, slot)
        && has_its_trial(slot, answer)
    {
        Cause::Excluded(key)
    } else if usage.adopted.contains(&unit) {
        Cause::Adopted
    } else if !usage.derived.contains(&unit) {
        Cause::NotAsked
    } else if is_gone(subject, slot) {
        Cause::PrIsGone
    } else if answer.take != project.takes.get(&unit).number().get() {
        Cause::OtherTake(answer.take)
    } else {
        Cause::OtherRequest
    }
}

/// Whether a review's slot names the trial that its request has.
fn has_its_trial(slot: &Slot, answer: &Answer) -> bool {
    let (_, stated) = set_up_and_trial(slot.scope.condition.as_deref().unwrap_or_default());
    slot.scope.role != Role::Review || answer.trial.is_none_or(|trial| trial == stated)
}

/// The part of a slot that names its PR, or its imported case.
fn pr_in(slot: &Slot) -> &str {
    slot.item.split('/').next().unwrap_or_default()
}

/// The key in `exclude` that names the call's PR.
fn exclusion(project: &Project, slot: &Slot) -> Option<String> {
    if slot.scope.role == Role::Consolidate {
        return None;
    }
    let case = CaseId::try_from(pr_in(slot).to_owned()).ok()?;
    let mut keys = project.exclusions().reasons().keys();
    let key = keys.find(|key| case.is_named_by(key))?;
    // Otherwise an invented PR, with edited slots, could lend its reason to any answer.
    let is_here = project.is_benchmark() || has_pr_file(project, slot);
    is_here.then(|| key.clone())
}

fn has_pr_file(project: &Project, slot: &Slot) -> bool {
    let path = format!("{}/{}.json", layout::COLLECTED, pr_in(slot));
    project.inputs.path(&path).exists()
}

/// Whether the call was about a case or a PR that the project no longer has.
fn is_gone(subject: &Subject, slot: &Slot) -> bool {
    match slot.scope.role {
        Role::Review | Role::Itemize | Role::Judge | Role::Triage => {
            let mut cases = subject.cases.all.iter();
            !cases.any(|case| layout::is_within(&slot.item, case.id.as_str()))
        }
        Role::Filter | Role::Label | Role::Extract => !has_pr_file(subject.project, slot),
        Role::Consolidate | Role::Categorize | Role::Rate | Role::Rerank | Role::Describe => false,
    }
}

impl Group {
    fn new(slot: Option<Slot>, cause: Cause) -> Self {
        let Some(slot) = slot else {
            return Self {
                project: None,
                cause,
                condition: None,
            };
        };
        let condition = match cause {
            Cause::Excluded(_) | Cause::PrIsGone | Cause::Deleted => None,
            _ => slot.scope.condition,
        };
        Self {
            project: Some(slot.project),
            cause,
            condition,
        }
    }

    fn disclosure(self, mut slots: Vec<String>) -> Disclosure {
        slots.sort();
        let answers = counted(slots.len(), "recorded answer");
        let Some(project) = &self.project else {
            return self.of_no_project(&answers).about(slots);
        };
        let parsed: Vec<Slot> = slots.iter().filter_map(|slot| Slot::parse(slot)).collect();
        let stages = distinct(parsed.iter().map(stage));
        let unused = format!("no result uses {answers}");
        let text = match &self.cause {
            Cause::Excluded(_) => format!("{unused} about {}, which is excluded", prs(&parsed)),
            Cause::PrIsGone => format!(
                "{unused} about PRs or revisions that are no longer among its cases or inputs: {}",
                prs(&parsed)
            ),
            Cause::NotAsked => format!("{unused} of {stages}, which the config does not ask for"),
            Cause::Adopted => format!("{unused} of {stages}, where adopted files are used instead"),
            Cause::OtherTake(take) => format!("{unused} from take {take} of {stages}"),
            Cause::OtherRequest => format!(
                "{unused} of {stages}, which had another prompt, model or input than the results have"
            ),
            Cause::Rival => format!("{unused} of {stages}, where a request was answered twice"),
            Cause::OtherCommand => {
                format!("{answers} of {stages} went into no stage that `verify` derives")
            }
            Cause::Deleted => format!("`envelopes gc` deleted {answers} of {stages}"),
        };
        let text = format!("{project}: {text}");
        Disclosure::new(Kind::UnusedAnswers, self.name(project), &text).about(slots)
    }

    fn name(&self, project: &str) -> String {
        match (&self.cause, &self.condition) {
            (Cause::Excluded(key), _) => exclusion_name(project, key),
            (Cause::PrIsGone, _) => format!("{project}/unused/prs"),
            (Cause::Deleted, _) => format!("{project}/unused/deleted"),
            (_, Some(condition)) => format!("{project}/unused/{condition}"),
            (_, None) => format!("{project}/unused/stages"),
        }
    }

    fn of_no_project(&self, answers: &str) -> Disclosure {
        let text = match self.cause {
            Cause::Deleted => {
                format!("`envelopes gc` deleted {answers} of projects that are not here")
            }
            _ => format!("no result uses {answers} of projects that are not here"),
        };
        Disclosure::new(Kind::UnusedAnswers, "unused", &text)
    }
}

/// `review/generic`, or `review/generic@2 (trial 2)`.
fn stage(slot: &Slot) -> String {
    let scope = &slot.scope;
    match set_up_and_trial(scope.condition.as_deref().unwrap_or_default()) {
        (_, 1) => scope.to_string(),
        (_, trial) => format!("{scope} (trial {trial})"),
    }
}

fn prs(slots: &[Slot]) -> String {
    distinct(slots.iter().map(|slot| pr_in(slot).to_owned()))
}

fn distinct(names: impl Iterator<Item = String>) -> String {
    listed(&Vec::from_iter(names.collect::<BTreeSet<_>>()))
}
