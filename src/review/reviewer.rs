//! What a condition tells its reviewer: the system prompt, with the rules in it.

use std::path::Path;

use crate::envelope::{hash_json, hash_text};
use crate::error::{Error, Result, shown};
use crate::model::condition::{Condition, Output, Rules};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::prompt;
use crate::stage::{Project, Snapshot};
use crate::workspace::text;

const QUOTED_CHARACTERS: usize = 60;

pub struct Briefing {
    pub system_prompt: String,
    pub rules_hash: Option<String>,
}

/// `None` if its rules could not be learned.
pub fn briefing(project: &Project, condition: &Condition) -> Result<Option<Briefing>> {
    let rules = rules(project, condition)?;
    let prompts = &project.workspace.prompts;
    if rules.is_none() && has_failed_rules(project, condition)? {
        return Ok(None);
    }
    if let Some(warning) = lost_text_warning(project, condition)? {
        project.warn(warning);
    }
    let base = base_prompt(project, condition)?;
    let system_prompt = match &rules {
        // `lore` gets its rules in the user prompt, with their ids and beside the precedents.
        Some(rules) if !condition.is_lore() => prompts.with_rules(&base, rules)?,
        _ => base,
    };
    Ok(Some(Briefing {
        system_prompt,
        rules_hash: rules.as_deref().map(hash_text),
    }))
}

/// Whether its rules could not be learned. It is an error if nobody has tried yet.
pub fn has_failed_rules(project: &Project, condition: &Condition) -> Result<bool> {
    let Some(snapshot) = condition.snapshot() else {
        return Ok(false);
    };
    match project.snapshot(snapshot)? {
        Snapshot::Learned(_) => Ok(false),
        Snapshot::Failed => Ok(true),
        Snapshot::Absent => Err(project.no_snapshot(snapshot)),
    }
}

/// Says so if the condition's rules take the place of text in its system prompt.
pub fn lost_text_warning(project: &Project, condition: &Condition) -> Result<Option<String>> {
    let has_rules_section = condition.rules != Rules::None && !condition.is_lore();
    if !has_rules_section || project.config().tool_of(condition).is_some() {
        return Ok(None);
    }
    let base = base_prompt(project, condition)?;
    let Some(line) = prompt::lost_line(project.config().recipe, &base) else {
        return Ok(None);
    };
    let file = match &condition.prompt {
        Some(path) => shown(&project.config().folder.join(path)),
        None => {
            let name = templates(project, condition).system;
            project.workspace.prompts.origin(name)
        }
    };
    let (start, _) = prompt::cut(line, QUOTED_CHARACTERS);
    Ok(Some(format!(
        "{file}: in recipe 1, no condition with rules gets the text under `{}`, which begins \"{start}\". \
         Move it above that heading, or run `relo upgrade`",
        prompt::RULES_HEADING
    )))
}

/// Its system prompt, still without the rules.
fn base_prompt(project: &Project, condition: &Condition) -> Result<String> {
    let prompts = &project.workspace.prompts;
    match own_prompt(project, condition)? {
        Some(own) => Ok(own),
        None => Ok(prompts.system(templates(project, condition))?.to_owned()),
    }
}

/// The text of its rules, if it has any and they are there.
pub fn rules(project: &Project, condition: &Condition) -> Result<Option<String>> {
    if let Rules::File(path) = &condition.rules {
        return file(project, condition, "rules", path).map(Some);
    }
    let Some(snapshot) = condition.snapshot() else {
        return Ok(None);
    };
    match project.snapshot(snapshot)? {
        Snapshot::Learned(rules) => Ok(Some(rules.markdown())),
        Snapshot::Absent | Snapshot::Failed => Ok(None),
    }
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
    let prompts = &project.workspace.prompts;
    let own = own_prompt(project, condition)?;
    let mut wording = prompts.wording(templates(project, condition))?;
    if let Some(own) = &own {
        // The system prompt comes first.
        wording[0] = own;
    }
    if condition.context.has_files() || condition.output == Output::Defects {
        wording.push(prompts.text(prompt::CONTEXT)?);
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
