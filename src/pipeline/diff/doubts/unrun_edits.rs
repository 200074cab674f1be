//! Edits that change no request, and so leave each side current by itself. They show only between two sides, as a
//! setting that differs while the answers are the same.

use std::collections::BTreeSet;

use super::Doubts;
use crate::envelope::hash_json;
use crate::error::{Error, Result};
use crate::model::metadata::Metadata;
use crate::model::recipe::Recipe;
use crate::model::slot::Scope;
use crate::pipeline::diff::{Compared, Source};
use crate::pipeline::open;
use crate::review::reviewer;
use crate::stage::Project;
use crate::workspace::layout::Unit;

const ASK_AGAIN: &str = "ask again with `--backend live --force`";

pub(super) fn find(
    first: &Source,
    second: &Source,
    compared: &Compared,
    doubts: &mut Doubts,
) -> Result<()> {
    let names = &compared.contrast.projects;
    let old_projects = open::for_reading(&first.workspace, names)?;
    let new_projects = open::for_reading(&second.workspace, names)?;
    for (old, new) in old_projects.iter().zip(&new_projects) {
        let old_units = old.units(&old.own(&first.trials(&compared.old)?));
        for unit in new.units(&new.own(&second.trials(&compared.new)?)) {
            let Some(scope) = &unit.scope else {
                continue;
            };
            if unit.is_supplied || old_units.iter().all(|other| other.name != unit.name) {
                continue;
            }
            if new.is_adopted(&unit)? {
                doubts
                    .stale
                    .extend(edit_to_adopted(old, new, &unit, scope)?);
            } else if !envelopes(old, &unit)?.is_disjoint(&envelopes(new, &unit)?) {
                find_edits_to_agent(old, new, scope, doubts);
            }
        }
    }
    Ok(())
}

fn envelopes(project: &Project, unit: &Unit) -> Result<BTreeSet<String>> {
    let metadata: Metadata = project.files.json(&unit.metadata)?.unwrap_or_default();
    let charges = metadata.ledger.into_iter().flatten();
    Ok(charges.filter_map(|charge| charge.envelope).collect())
}

/// The two sides share answers in this scope, so it has the same agent on both.
fn find_edits_to_agent(old: &Project, new: &Project, scope: &Scope, doubts: &mut Doubts) {
    let agent = new.asker.agent(scope);
    let configured = &new.config().agent;
    let is_overruled = new.config().own_agent(scope).is_none() && agent != *configured;
    if is_overruled && *configured != old.config().agent {
        doubts.stale.push(
            Error::input(format!(
                "the config's agent is now {configured}, but {}'s takes.json still has {agent} answer",
                new.name
            ))
            .hint(format!("record its answers with `--backend {configured}`")),
        );
    }

    let before = old.config().agent_settings(&agent);
    let after = new.config().agent_settings(&agent);
    let has_same_paths = before.argv() == after.argv()
        || without_folder(before.argv(), old) == without_folder(after.argv(), new);
    let setting = if before.definition(&agent) != after.definition(&agent) {
        "`type`, `argv` or `env`"
    } else if before.base_url() != after.base_url() {
        "`base_url`"
    } else if !has_same_paths {
        "paths in the `argv`"
    } else {
        return;
    };
    let problem =
        format!("the two sides differ in the {setting} of agent {agent}, but share its answers");
    match new.config().recipe {
        Recipe::One => {
            doubts
                .warnings
                .insert(format!("{problem}, so that edit was not run; {ASK_AGAIN}"));
        }
        _ => doubts.moved.push(Error::input(problem).hint(format!(
            "{ASK_AGAIN}, or pass --allow-different if the agent has only moved"
        ))),
    }
}

/// The words as they would be written from within the workspace.
fn without_folder(argv: &[String], project: &Project) -> Vec<String> {
    let Ok(folder) = project.config().folder.join(".").canonicalize() else {
        return argv.to_vec();
    };
    let folder = format!("{}/", folder.display());
    argv.iter().map(|word| word.replace(&folder, "")).collect()
}

/// An adopted unit is never asked for, so no edit reaches it.
fn edit_to_adopted(
    old: &Project,
    new: &Project,
    unit: &Unit,
    scope: &Scope,
) -> Result<Option<Error>> {
    let before = SetUp::read(old, scope);
    let after = SetUp::read(new, scope);
    if !after.differs_from(&before) || !has_same_files(old, new, unit)? {
        return Ok(None);
    }
    let problem = format!(
        "{} {} is adopted, so the edit to its prompts, rules, agent or model was not run",
        new.name, unit.name
    );
    Ok(Some(Error::input(problem).hint(ASK_AGAIN)))
}

/// What a scope's requests would be made from. A part is `None` if its files are not there, as they need not be for an
/// adopted unit.
struct SetUp {
    answerer: String,
    wording: Option<String>,
    rules: Option<Option<String>>,
}

impl SetUp {
    fn read(project: &Project, scope: &Scope) -> Self {
        let config = project.config();
        let agent = project.asker.agent(scope);
        let settings = config.agent_settings(&agent);
        let condition = config.reviewer(scope);
        let answerer = hash_json(&serde_json::json!({
            "agent": agent,
            "definition": settings.definition(&agent),
            "model": config.model(scope, &agent),
            "parameters": settings.parameters(&agent),
            "has_tools": settings.has_tools(&agent),
            "context": condition.map(|condition| condition.context.to_string()),
        }));
        let wording = match condition {
            Some(condition) => reviewer::wording_hash(project, condition).ok(),
            None => {
                let texts = project.workspace.prompts.wording(project.templates(scope));
                texts.ok().as_ref().map(hash_json)
            }
        };
        Self {
            answerer,
            wording,
            rules: condition.and_then(|condition| reviewer::rules(project, condition).ok()),
        }
    }

    fn differs_from(&self, other: &Self) -> bool {
        self.answerer != other.answerer
            || are_known_to_differ(self.wording.as_ref(), other.wording.as_ref())
            || are_known_to_differ(self.rules.as_ref(), other.rules.as_ref())
    }
}

fn are_known_to_differ<T: PartialEq>(first: Option<T>, second: Option<T>) -> bool {
    first.is_some() && second.is_some() && first != second
}

/// Whether the sides share files of the unit, and agree in all of those.
fn has_same_files(old: &Project, new: &Project, unit: &Unit) -> Result<bool> {
    let mut shares_any = false;
    for path in &unit.paths {
        for file in old.files.list(path)?.intersection(&new.files.list(path)?) {
            if !file.ends_with(".json") || *file == unit.metadata {
                continue;
            }
            let before: Option<serde_json::Value> = old.files.json(file)?;
            if before != new.files.json(file)? {
                return Ok(false);
            }
            shares_any = true;
        }
    }
    Ok(shares_any)
}
