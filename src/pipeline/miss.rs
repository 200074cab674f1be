//! Explains why replay has no answer: there is no store, the call is new, or its request has changed.

use crate::envelope::{Envelope, Request};
use crate::error::{Error, Exit, Result, counted, shown};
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
    let project = Slot::parse(&first.slot)
        .map(|slot| slot.project)
        .unwrap_or_default();
    let record = match Role::named(&first.request.role) {
        Some(role) if !role.properties().is_derived_by_run => {
            "the same command and `--backend live`".to_owned()
        }
        _ => format!("`relo run {project} --backend live`"),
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
    let mut earlier = Vec::new();
    for entry in store.entries()?.0.iter().filter(|entry| !entry.is_rival) {
        earlier.extend(Some(entry.load()?).filter(|envelope| {
            envelope.notes.slot == first.slot && envelope.request().attempt == first.request.attempt
        }));
    }
    let is_same_take = |it: &Envelope| {
        (&it.request().agent, it.request().take) == (&first.request.agent, first.request.take)
    };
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
    Err(
        match earlier
            .iter()
            .max_by_key(|it| (is_same_take(it), &it.notes.recorded_at))
        {
            Some(last) => error(format!(
                "{headline}{}",
                changes(workspace, last, &first.request)
            ))
            .hint(format!(
                "undo the edit, or record new answers with {record}"
            )),
            None => error(format!(
                "{headline}\n  the store has no envelope {}, and no earlier one for that call",
                first.key.short()
            ))
            .hint(format!(
                "restore the envelope if it was deleted, or record it with {record}"
            )),
        },
    )
}

fn changes(workspace: &Workspace, last: &Envelope, new: &Request) -> String {
    let (old, mut lines) = (last.request(), Vec::new());
    let differs = |what: String| {
        format!(
            "its request differs from envelope {} in {what}",
            last.key().short()
        )
    };
    let (system, user) = match Slot::parse(&last.notes.slot) {
        Some(slot) => {
            let templates = recipe::templates(&workspace.config_of(&slot.project), &slot.scope);
            let prompts = &workspace.prompts;
            (
                prompts.origin(templates.system),
                prompts.origin(templates.user),
            )
        }
        None => Default::default(),
    };
    for (what, old, new) in [
        (
            format!("the system prompt ({system}):"),
            &old.system_prompt,
            &new.system_prompt,
        ),
        (
            format!("the user prompt ({user}, or the data in it):"),
            &old.user_prompt,
            &new.user_prompt,
        ),
    ] {
        if old != new {
            lines.push(differs(what));
            lines.extend(changed_lines(old, new, MOST_LINES_SHOWN));
        }
    }
    let (old, new) = (json::value(old), json::value(new));
    let fields: std::collections::BTreeSet<&String> = [&old, &new]
        .into_iter()
        .filter_map(|it| it.as_object())
        .flat_map(|it| it.keys())
        .collect();
    for field in fields
        .into_iter()
        .filter(|field| !field.ends_with("_prompt") && old[field] != new[field])
    {
        let [was, is] = [&old, &new].map(|request| {
            request
                .get(field)
                .map_or("not set".to_owned(), ToString::to_string)
        });
        lines.push(differs(format!("`{field}`: it was {was} and is {is}")));
    }
    lines.iter().map(|line| format!("\n  {line}")).collect()
}
