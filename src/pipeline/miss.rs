//! Explains why replay has no answer: there is no store, the call is new, or its request has changed.

use std::collections::BTreeSet;

use crate::envelope::{Envelope, Request};
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::condition::Rules;
use crate::model::role::Role;
use crate::model::slot::Slot;
use crate::recipe;
use crate::stage::{Miss, Workspace};
use crate::view::changed_lines;
use crate::workspace::json;

const MOST_LINES_SHOWN: usize = 24;

pub fn check(workspace: &Workspace, misses: &[Miss]) -> Result<()> {
    let Some(first) = misses.first() else {
        return Ok(());
    };
    let store = workspace.store();
    let project_of = |miss: &Miss| Slot::parse(&miss.slot).map(|slot| slot.project);
    let run = match project_of(first) {
        Some(name)
            if misses
                .iter()
                .all(|miss| project_of(miss).as_ref() == Some(&name)) =>
        {
            format!("run {name}")
        }
        _ => "run".to_owned(),
    };
    let record = match Role::named(&first.request.role) {
        Some(role) if !role.properties().is_derived_by_run => {
            "the same command and `--backend live`".to_owned()
        }
        _ => format!("`relo {run} --backend live`"),
    };
    let error = |message| Error::new(Exit::NotRecorded, message);
    if !store.exists() {
        return Err(error(format!(
            "there is no envelope store at {}, so nothing can be replayed",
            shown(store.folder())
        ))
        .hint(format!(
            "restore that folder, or record answers with {record}"
        )));
    }
    let last = closest_envelope(workspace, first)?;
    let which = if misses.len() == 1 {
        ":"
    } else {
        "; the first is"
    };
    let headline = format!(
        "no recorded answer for {}{which} {}",
        counted(misses.len(), "call"),
        first.slot
    );
    let Some(last) = last else {
        let message = format!(
            "{headline}\n  the store has no envelope {}, and no earlier one for that call",
            first.key.short()
        );
        let hint = format!("restore the envelope if it was deleted, or record it with {record}");
        return Err(error(message).hint(hint));
    };
    let changes = changes(workspace, &last, &first.request);
    let hint = format!("undo the edit, or record new answers with {record}");
    Err(error(format!("{headline}{changes}")).hint(hint))
}

/// The latest envelope for the same call and attempt. One of the same agent and take is preferred.
fn closest_envelope(workspace: &Workspace, miss: &Miss) -> Result<Option<Envelope>> {
    let mut earlier = Vec::new();
    for entry in workspace.store().entries()?.0 {
        if entry.is_rival {
            continue;
        }
        let envelope = entry.load()?;
        if envelope.notes.slot == miss.slot && envelope.request().attempt == miss.request.attempt {
            earlier.push(envelope);
        }
    }
    Ok(earlier.into_iter().max_by_key(|envelope| {
        let request = envelope.request();
        let is_same_take = request.agent == miss.request.agent && request.take == miss.request.take;
        (is_same_take, envelope.notes.recorded_at.clone())
    }))
}

/// Says how a request differs from the one in `last`. Each line starts with a line break.
fn changes(workspace: &Workspace, last: &Envelope, new: &Request) -> String {
    let old = last.request();
    let mut lines = Vec::new();
    let differs = |what: String| {
        format!(
            "its request differs from envelope {} in {what}",
            last.key().short()
        )
    };
    let (system, user) = match Slot::parse(&last.notes.slot) {
        Some(_) if workspace.config.tool_named(&new.agent).is_some() => (
            "the rules that the tool is given".to_owned(),
            "the change that the tool is given".to_owned(),
        ),
        Some(slot) => {
            let config = workspace.config_of(&slot.project);
            let templates = recipe::templates(&config, &slot.scope);
            let prompts = &workspace.prompts;
            let reviewer = config.reviewer(&slot.scope);
            let mut files = vec![match reviewer.and_then(|it| it.prompt.as_ref()) {
                Some(own) => shown(&config.folder.join(own)),
                None => prompts.origin(templates.system),
            }];
            if let Some(Rules::File(rules)) = reviewer.map(|it| &it.rules) {
                files.push(shown(&config.folder.join(rules)));
            }
            (
                format!("the system prompt ({})", files.join(", or ")),
                format!(
                    "the user prompt ({}, or the data in it)",
                    prompts.origin(templates.user)
                ),
            )
        }
        None => ("the system prompt".to_owned(), "the user prompt".to_owned()),
    };
    for (what, old, new) in [
        (format!("{system}:"), &old.system_prompt, &new.system_prompt),
        (format!("{user}:"), &old.user_prompt, &new.user_prompt),
    ] {
        if old != new {
            lines.push(differs(what));
            lines.extend(changed_lines(old, new, MOST_LINES_SHOWN));
        }
    }
    let old = json::value(old);
    let new = json::value(new);
    let fields: BTreeSet<&String> = [&old, &new]
        .into_iter()
        .filter_map(|request| request.as_object())
        .flat_map(|object| object.keys())
        .collect();
    for field in fields {
        if field.ends_with("_prompt") || old[field] == new[field] {
            continue;
        }
        if field == "agent_sha256" {
            let what = "`agent_sha256`, which covers the agent's `type`, `argv` and `env` from recipe 2 on";
            lines.push(differs(what.to_owned()));
            continue;
        }
        let was = old
            .get(field)
            .map_or("not set".to_owned(), ToString::to_string);
        let is = new
            .get(field)
            .map_or("not set".to_owned(), ToString::to_string);
        lines.push(differs(format!("`{field}`: it was {was} and is {is}")));
    }
    lines.iter().map(|line| format!("\n  {line}")).collect()
}
