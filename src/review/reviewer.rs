//! What a condition tells its reviewer: the system prompt, with the rules in it.

use std::path::Path;

use crate::envelope::{hash_json, hash_text};
use crate::error::{Error, Result};
use crate::model::condition::{Condition, Output, Rules};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::prompt;
use crate::stage::{Project, Snapshot};
use crate::workspace::text;

pub struct Briefing {
    pub system_prompt: String,
    pub rules_hash: Option<String>,
}

/// `None` if its rules could not be learned.
pub fn briefing(project: &Project, condition: &Condition) -> Result<Option<Briefing>> {
    let (rules, prompts) = (rules(project, condition)?, &project.workspace.prompts);
    if let Some(snapshot) = condition.snapshot().filter(|_| rules.is_none()) {
        return match project.snapshot(snapshot)? {
            Snapshot::Failed => Ok(None),
            _ => Err(project.no_snapshot(snapshot)),
        };
    }
    let base = own_prompt(project, condition)?.map_or_else(
        || {
            prompts
                .system(templates(project, condition))
                .map(str::to_owned)
        },
        Ok,
    )?;
    let system_prompt = rules
        .as_ref()
        .map_or(Ok(base.clone()), |rules| prompts.with_rules(&base, rules))?;
    Ok(Some(Briefing {
        system_prompt,
        rules_hash: rules.as_deref().map(hash_text),
    }))
}

/// The text of its rules, if it has any and they are there.
pub fn rules(project: &Project, condition: &Condition) -> Result<Option<String>> {
    if let Rules::File(path) = &condition.rules {
        return file(project, condition, "rules", path).map(Some);
    }
    Ok(
        match condition
            .snapshot()
            .map(|snapshot| project.snapshot(snapshot))
            .transpose()?
        {
            Some(Snapshot::Learned(rules)) => Some(rules.markdown()),
            _ => None,
        },
    )
}

/// Fails if a file that the condition names cannot be used.
pub fn check_files(project: &Project, condition: &Condition) -> Result<()> {
    if let Rules::File(path) = &condition.rules {
        file(project, condition, "rules", path)?;
    }
    own_prompt(project, condition).map(drop)
}

/// The hash of all the wording that its reviews are built from, apart from the rules.
pub fn wording_hash(project: &Project, condition: &Condition) -> Result<String> {
    let (own, mut wording) = (
        own_prompt(project, condition)?,
        project
            .workspace
            .prompts
            .wording(templates(project, condition))?,
    );
    wording[0] = own.as_deref().unwrap_or(wording[0]);
    if condition.context.has_files() || condition.output == Output::Defects {
        wording.push(project.workspace.prompts.text(prompt::CONTEXT)?);
    }
    Ok(hash_json(&wording))
}

fn templates(project: &Project, condition: &Condition) -> prompt::Templates {
    project.templates(&Scope::within(Role::Review, condition.name()))
}

fn own_prompt(project: &Project, condition: &Condition) -> Result<Option<String>> {
    condition
        .prompt
        .as_ref()
        .map(|path| file(project, condition, "prompt", path))
        .transpose()
}

fn file(project: &Project, condition: &Condition, key: &str, path: &Path) -> Result<String> {
    let path = project.config().folder.join(path);
    let problem = match text::read(&path)?.map(|text| text::normalized(&text)) {
        Some(text) if !text.is_empty() => return Ok(text),
        Some(_) => "it is empty",
        None => "no such file",
    };
    let others = if key == "rules" {
        "; other values are `none`, `tuned_all` and `tuned_N`"
    } else {
        ""
    };
    let hint = format!(
        "condition {} names it as its `{key}`, relative to the config{others}",
        condition.set_up()
    );
    Err(Error::in_file(&path, problem).hint(hint))
}
