//! What `run` and the single stages share: choose the backend, derive, write, and report.

use std::io::IsTerminal;
use std::sync::Arc;

use serde_json::json;

use super::global::{Global, Projects, variable};
use super::output;
use crate::backend::claude_code::ClaudeCode;
use crate::backend::live::Live;
use crate::backend::relay::{self, Relay};
use crate::backend::{Backend, process};
use crate::config::{BackendChoice, CLAUDE_CODE, RELAY};
use crate::envelope::store::digest;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::pipeline::{self, Derivation, Goal, open};
use crate::report;
use crate::report::results::Reading;
use crate::stage::{Asking, Workspace};

pub async fn run(global: &Global, workspace: &Workspace, projects: &Projects, goal: &Goal) -> Result<Exit> {
    let selection = open::projects(workspace, &projects.names)?;
    selection.without_data.iter().for_each(|name| global.note(format_args!("{name}: skipped, as it has no data")));
    let names = &selection.names;
    let choice = BackendChoice::named(
        &global.backend().unwrap_or_else(|| workspace.config.backend.name.clone()),
        &global.agents(),
    )?;
    let replaying = open::replaying(workspace);
    let BackendChoice::Live(agent) = choice else {
        if global.force {
            global
                .note("--force changes nothing under replay, which derives everything again and keeps what is adopted");
        }
        let asking = Asking { is_lenient: !workspace.config.backend.replay.strict && !global.dry_run, ..replaying };
        let derivation = pipeline::derive(workspace, names, &asking, goal).await?;
        if global.dry_run {
            return print_plan(global, &derivation);
        }
        derivation.require_answers()?;
        return finish(global, &derivation, goal, 0);
    };

    let planning = Asking { agent, is_forced: global.force, ..replaying };
    let plan = pipeline::derive(workspace, names, &planning, goal).await?;
    if global.dry_run {
        return print_plan(global, &plan);
    }
    confirm(global, &plan)?;
    drop(plan);
    record(global, workspace, names, planning, goal).await
}

async fn record(
    global: &Global,
    workspace: &Workspace,
    names: &[String],
    planning: Asking,
    goal: &Goal,
) -> Result<Exit> {
    let (config, store, is_quiet) = (&workspace.config, pipeline::store(workspace), global.quiet);
    if config.backend.claude_code.dangerously_skip_permissions {
        global.warn("dangerously_skip_permissions is ignored: the agent always runs confined");
    }
    let relay = Arc::new(Relay::new(&config.folder.join(&config.backend.relay.dir)));
    let token_file =
        variable("REVIEWLORE_OAUTH_TOKEN_FILE").map(|path| global.path(path)).or_else(|| config.token_file());
    let built_in: [(String, Arc<dyn Backend>); 2] =
        [(CLAUDE_CODE.into(), Arc::new(ClaudeCode { token_file })), (RELAY.into(), relay.clone())];
    let agents = global.own_agent.clone().into_iter().chain(built_in).collect();
    let progress = move |line: &str| {
        if !is_quiet {
            output::say(line);
        }
    };
    let live = Arc::new(Live::new(store.clone(), agents, config, global.jobs, progress));
    let asking = Asking { backend: live.clone(), chosen: Some(Arc::default()), ..planning };
    // Dropping the derivation ends the agents' programs. Every finished answer is already saved.
    let derivation = tokio::select! {
        biased;
        Ok(()) = process::interrupted() => return Err(Error::new(Exit::Interrupted, "interrupted").hint(resume(global))),
        derivation = pipeline::derive(workspace, names, &asking, goal) => derivation?,
    };
    relay.tidy(&store)?;
    if live.recorded() == 0 && !derivation.is_waiting() && !derivation.used().is_empty() {
        global.note(if global.force {
            "no call was made, as this take was recorded before; another --force asks again"
        } else {
            "no call was made, as every answer is already recorded; --force asks again"
        });
    }
    let exit = finish(global, &derivation, goal, live.recorded())?;
    let awaited = derivation.outcome().awaited;
    if !awaited.is_empty() {
        let (requests, folder) = (counted(awaited.len(), "request"), shown(relay.folder()));
        output::say(format_args!("waiting for answers to {requests} in {folder}"));
        output::say(format_args!(
            "hint: answer each <key>{} in <key>{}; then {}",
            relay::REQUEST,
            relay::ANSWER,
            resume(global)
        ));
    }
    Ok(exit)
}

fn resume(global: &Global) -> String {
    format!("run the command again{} to go on", if global.force { ", without --force," } else { "" })
}

/// On a terminal, asks before the first call that costs money.
fn confirm(global: &Global, plan: &Derivation) -> Result<()> {
    let paid = plan.misses().iter().filter(|miss| miss.request.agent != RELAY).count();
    if paid == 0 || global.yes || !std::io::stdin().is_terminal() {
        return Ok(());
    }
    output::say(format_args!(
        "This makes {}, and any that depend on their answers. Go on? [y/N]",
        counted(paid, "live call")
    ));
    let mut reply = String::new();
    let agrees =
        std::io::stdin().read_line(&mut reply).is_ok() && matches!(reply.trim().to_lowercase().as_str(), "y" | "yes");
    if agrees { Ok(()) } else { Err(Error::new(Exit::Incomplete, "no call was made")) }
}

fn print_plan(global: &Global, plan: &Derivation) -> Result<Exit> {
    let (misses, files) = (plan.misses(), plan.changed_files()?);
    let calls: Vec<_> = misses.iter().map(|miss| json!({"slot": miss.slot, "key": miss.key})).collect();
    global.result(&json!({"calls": calls, "files_changed": files}), || {
        let more = if misses.is_empty() { "" } else { ", and then any that depend on their answers" };
        let list: String = misses.iter().map(|miss| format!("{}\n", miss.slot)).collect();
        let (calls, files) = (counted(misses.len(), "call"), counted(files, "file"));
        format!("{list}A live run would make {calls}{more}. The recorded answers change {files}.\n")
    })?;
    Ok(Exit::Done)
}

fn finish(global: &Global, derivation: &Derivation, goal: &Goal, recorded: usize) -> Result<Exit> {
    let files_changed = derivation.write()?;
    derivation.warnings().iter().for_each(|warning| global.warn(warning));
    let (results, used) = (derivation.results(), derivation.used());
    let outcome = derivation.outcome();
    let digest = (matches!(goal, Goal::Everything) && results.is_some() && !used.is_empty()).then(|| digest(&used));
    let summary = json!({
        "complete": outcome.is_complete(),
        "stages": outcome,
        "calls_recorded": recorded,
        "envelopes_used": used.len(),
        "files_changed": files_changed,
        "digest": digest,
        "results": results,
    });
    global.result(&summary, || match &results {
        Some(results) if matches!(goal, Goal::Evaluate) => {
            report::results::full(results, Reading::Corrected).markdown()
        }
        Some(results) => {
            report::results::brief(results).markdown()
                + &digest.map_or(String::new(), |digest| format!("\nRun digest: {digest}\n"))
        }
        None => {
            let derived = outcome.derived.iter().map(|unit| format!("{unit}: derived\n"));
            derived.chain(outcome.adopted.iter().map(|unit| format!("{unit}: adopted, and kept as it is\n"))).collect()
        }
    })?;
    global.note(format_args!(
        "{} used, {recorded} of them new; {} changed",
        counted(used.len(), "answer"),
        counted(files_changed, "file")
    ));
    if results.is_none() {
        outcome.failures.iter().for_each(|failure| output::say(format_args!("failed: {failure}")));
    }
    outcome.unanswered.iter().for_each(|(slot, cause)| output::say(format_args!("no answer: {slot}: {cause}")));
    if !outcome.unanswered.is_empty() {
        output::say(format_args!(
            "incomplete: {} got no answer\nhint: {}",
            counted(outcome.unanswered.len(), "call"),
            resume(global)
        ));
    } else if !outcome.failures.is_empty() {
        output::say(format_args!("incomplete: {} without a valid result", counted(outcome.failures.len(), "item")));
        output::say(
            "hint: for unusable answers, raise `attempts` in the config and run live, which asks again for those alone",
        );
    }
    Ok(if outcome.is_complete() { Exit::Done } else { Exit::Incomplete })
}
