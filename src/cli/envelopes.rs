//! `relo envelopes`

use std::path::PathBuf;

use serde_json::{Value, json};

use super::global::{Global, Projects};
use super::output;
use crate::backend::reply;
use crate::config::Prices;
use crate::envelope::deleted;
use crate::envelope::store::{Entry, Store};
use crate::envelope::{Envelope, merge};
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::role::Role;
use crate::model::slot::Slot;
use crate::pipeline::gc;
use crate::workspace::json;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the recorded calls
    #[command(after_help = "Example:\n  relo envelopes list shelfmark --role judge")]
    List {
        #[command(flatten)]
        projects: Projects,
        /// Only the calls of this role
        #[arg(long, value_parser = Role::ALL.map(Role::name), ignore_case = true)]
        role: Option<String>,
    },
    /// Print one call with its answer
    #[command(after_help = "Example:\n  relo envelopes show 3fa91c0e")]
    Show {
        /// The key, or the start of it
        key: String,
    },
    /// Check both hashes of every envelope
    #[command(after_help = "Example:\n  relo envelopes check")]
    Check,
    /// List the envelopes that no run uses, and with -y delete them
    #[command(after_help = "Example:\n  relo envelopes gc -y")]
    Gc,
    /// Copy the envelopes of other stores into this one
    #[command(after_help = "Example:\n  relo envelopes merge shard-1/data shard-2/data")]
    Merge {
        /// Stores, or data roots that hold one
        #[arg(required = true, value_name = "DIR")]
        stores: Vec<PathBuf>,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<Exit> {
    // Only a config can say what is needed, so `gc` never assumes one.
    let workspace = if matches!(command, Command::Gc) {
        global.workspace()?
    } else {
        global.workspace_for_reading()?
    };
    let store = workspace.store();
    let prices = &workspace.config.prices;
    if !store.exists() && !matches!(command, Command::Merge { .. }) {
        let error = Error::new(
            Exit::NotRecorded,
            format!("there is no envelope store at {}", shown(store.folder())),
        );
        return Err(
            error.hint("restore that folder, or record answers with `relo run --backend live`")
        );
    }
    if store.carried_path().exists()
        && !store.folder().exists()
        && !matches!(command, Command::Merge { .. })
    {
        let error = Error::in_file(
            &store.carried_path(),
            "these answers have no requests yet, so they are no envelopes",
        );
        return Err(error.hint("run `relo collect`, and then `relo run`"));
    }
    match command {
        Command::List { projects, role } => {
            workspace.config.chosen_projects(&projects.names)?;
            list(global, &store, prices, &projects.names, role.as_deref())
        }
        Command::Show { key } => show(global, &store, &key.to_lowercase()),
        Command::Check => check(global, &store),
        Command::Gc => collect_garbage(global, &store, prices, gc::find(&workspace).await?),
        Command::Merge { stores } => merge(global, &store, &stores),
    }
}

fn cost(envelope: &Envelope, prices: &Prices) -> Option<f64> {
    reply::read(envelope, prices).ok()?.charge.cost_usd
}

fn summary(entry: &Entry, envelope: &Envelope, prices: &Prices) -> Value {
    let request = envelope.request();
    json!({
        "key": entry.key,
        "slot": envelope.notes.slot,
        "role": request.role,
        "agent": request.agent,
        "model": Some(&request.model).filter(|model| !model.is_empty()),
        "take": request.take,
        "attempt": request.attempt,
        "cost_usd": cost(envelope, prices),
        "served_model": reply::read(envelope, prices).ok().and_then(|reply| reply.served_model),
        "recorded_at": envelope.notes.recorded_at,
        "is_rival": entry.is_rival,
    })
}

fn line(entry: &Entry, envelope: &Envelope) -> String {
    let request = envelope.request();
    let mut notes = String::new();
    if request.take > 1 {
        notes += &format!(", take {}", request.take);
    }
    if request.attempt > 1 {
        notes += &format!(", attempt {}", request.attempt);
    }
    if entry.is_rival {
        notes += ", rival";
    }
    let answerer = format!("{} {}", request.agent, request.model);
    format!(
        "{}  {}  ({}{notes})\n",
        &entry.key.as_str()[..12],
        envelope.notes.slot,
        answerer.trim()
    )
}

/// One envelope in a listing.
struct Row {
    order: RowOrder,
    line: String,
    summary: Value,
}

/// A listing is sorted by these fields, from first to last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RowOrder {
    role_position: Option<usize>,
    slot: String,
    take: u32,
    attempt: u32,
}

fn list(
    global: &Global,
    store: &Store,
    prices: &Prices,
    projects: &[String],
    role: Option<&str>,
) -> Result<Exit> {
    let mut rows = Vec::new();
    for entry in store.entries()?.0 {
        let envelope = entry.load()?;
        let request = envelope.request();
        let slot = &envelope.notes.slot;
        let is_in_project = Slot::parse(slot).is_some_and(|slot| projects.contains(&slot.project));
        if (projects.is_empty() || is_in_project)
            && role.is_none_or(|role| role.eq_ignore_ascii_case(&request.role))
        {
            let order = RowOrder {
                role_position: Role::named(&request.role).map(Role::position),
                slot: slot.clone(),
                take: request.take,
                attempt: request.attempt,
            };
            rows.push(Row {
                order,
                line: line(&entry, &envelope),
                summary: summary(&entry, &envelope, prices),
            });
        }
    }
    rows.sort_by(|a, b| a.order.cmp(&b.order));
    let summaries: Vec<&Value> = rows.iter().map(|row| &row.summary).collect();
    global.result(&json!({ "envelopes": summaries }), || {
        rows.iter().map(|row| row.line.as_str()).collect()
    })?;
    Ok(Exit::Done)
}

fn show(global: &Global, store: &Store, start: &str) -> Result<Exit> {
    let mut found = store.entries()?.0;
    found.retain(|entry| !entry.is_rival && entry.key.as_str().starts_with(start));
    let [entry] = &found[..] else {
        return Err(Error::input(format!(
            "{} with a key that starts with `{start}`",
            counted(found.len(), "envelope")
        ))
        .hint("`relo envelopes list` shows the keys"));
    };
    let envelope = entry.load()?;
    if global.json {
        output::print_json(&json::pretty(&envelope))?;
        return Ok(Exit::Done);
    }
    let request = envelope.request();
    let answer = reply::read(&envelope, &Prices::default())?
        .text
        .unwrap_or_else(|reason| format!("({reason})"));
    let tree = if request.tree.is_empty() {
        String::new()
    } else {
        format!("tree {}\n", request.tree)
    };
    let mut page = format!(
        "{}{}, recorded {}\n{tree}",
        line(entry, &envelope),
        shown(&entry.path),
        envelope.notes.recorded_at
    );
    let parts = [
        ("system prompt", &request.system_prompt),
        ("user prompt", &request.user_prompt),
        ("answer", &answer),
    ];
    for (name, text) in parts {
        page += &format!("\n--- {name} ---\n{}\n", text.trim_end());
    }
    output::print(&page)?;
    Ok(Exit::Done)
}

fn check(global: &Global, store: &Store) -> Result<Exit> {
    let (entries, strays) = store.entries()?;
    let mut damaged = Vec::new();
    for entry in &entries {
        if let Err(error) = entry.load() {
            damaged.push(error.message);
        }
    }
    for path in &strays {
        damaged.push(format!("{} is not named by a key", shown(path)));
    }
    let rivals: Vec<String> = entries
        .iter()
        .filter(|entry| entry.is_rival)
        .map(|entry| shown(&entry.path))
        .collect();
    for rival in &rivals {
        global.warn(format_args!(
            "{rival} is a second answer to its request; the first stands"
        ));
    }
    global.result(
        &json!({"envelopes": entries.len(), "damaged": damaged, "rivals": rivals}),
        || {
            format!(
                "{} checked, {} damaged\n",
                counted(entries.len(), "envelope"),
                damaged.len()
            )
        },
    )?;
    if damaged.is_empty() {
        Ok(Exit::Done)
    } else {
        Err(Error::new(Exit::CheckFailed, damaged.join("\nerror: ")))
    }
}

fn merge(global: &Global, store: &Store, folders: &[PathBuf]) -> Result<Exit> {
    let folders: Vec<PathBuf> = folders.iter().map(|folder| global.path(folder)).collect();
    let merged = merge::into(store, &folders, global.dry_run)?;
    global.result(&merged, || {
        let rivals: String = merged
            .rivals
            .iter()
            .map(|rival| format!("two answers for {rival}: the first stands, and both are kept\n"))
            .collect();
        let added = if global.dry_run { "to add" } else { "added" };
        format!(
            "{rivals}{} {added}, {} already here\n",
            counted(merged.added, "envelope"),
            merged.already_here
        )
    })?;
    Ok(Exit::Done)
}

fn collect_garbage(
    global: &Global,
    store: &Store,
    prices: &Prices,
    garbage: gc::Garbage,
) -> Result<Exit> {
    let unneeded = &garbage.unneeded;
    let deletes = global.yes && !global.dry_run;
    if deletes {
        deleted::note(store, unneeded.iter().map(|(_, envelope)| envelope))?;
        for (entry, envelope) in unneeded {
            // What it cost still counts against `total_budget`.
            store.note_unrecorded_cost(
                cost(envelope, prices).unwrap_or(0.0),
                &envelope.notes.slot,
            )?;
            entry.delete()?;
        }
    }
    let summaries: Vec<Value> = unneeded
        .iter()
        .map(|(entry, envelope)| summary(entry, envelope, prices))
        .collect();
    global.result(
        &json!({"unneeded": summaries, "deleted": deletes, "spared": garbage.spared}),
        || {
            let list: String = unneeded
                .iter()
                .map(|(entry, envelope)| line(entry, envelope))
                .collect();
            let verb = if deletes {
                "deleted"
            } else if unneeded.is_empty() {
                "to delete"
            } else {
                "to delete with -y"
            };
            format!(
                "{list}{} {verb}; {} of other takes or projects spared\n",
                counted(unneeded.len(), "envelope"),
                garbage.spared
            )
        },
    )?;
    Ok(Exit::Done)
}
