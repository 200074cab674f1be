//! A live run: plan, check, ask the user, and record.

use std::path::Path;
use std::sync::Arc;

use super::finish::{Finished, Recording, finish};
use super::global::{Global, variable};
use super::output;
use super::progress::Progress;
use crate::backend::agents::relay::{self, Relay};
use crate::backend::agents::relay_owners::Coverage;
use crate::backend::agents::{self, process};
use crate::backend::estimate::Estimator;
use crate::backend::first_calls::FirstCalls;
use crate::backend::live::{Agents, Live};
use crate::backend::meter::{Caps, Meter};
use crate::backend::{Unanswered, Why};
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::plan::Plan;
use crate::pipeline::caps::Limits;
use crate::pipeline::job::Job;
use crate::pipeline::{Derivation, Goal, caps, plan};
use crate::stage::{Asking, Workspace};
use crate::view;
use crate::view::results::Detail;

/// Lists the calls that the store cannot answer, with an estimator that knows what earlier calls cost.
pub async fn plan(
    workspace: &Workspace,
    asking: &Asking,
    job: &impl Job,
) -> Result<(Plan, Estimator)> {
    let (derivation, _) = job.derive(workspace, asking).await?;
    let estimator = if derivation.misses().is_empty() {
        Estimator::default()
    } else {
        Estimator::from_store(&workspace.store(), &workspace.config.prices)?
    };
    let plan = plan::make(&derivation, job, asking.shard, &estimator)?;
    Ok((plan, estimator))
}

pub fn caps(
    global: &Global,
    workspace: &Workspace,
    plan: &Plan,
    estimator: &Estimator,
) -> Result<Caps> {
    let limits = Limits {
        cost: global.max_cost,
        calls: global.max_calls,
        jobs: global.jobs,
        shard: global.shard,
    };
    caps::decide(workspace, plan, estimator, &limits)
}

pub async fn run<J: Job>(
    global: &Global,
    workspace: &Workspace,
    planning: Asking,
    job: &J,
) -> Result<Finished<J::Output>> {
    // A hook has said yes to the review of a branch, and wants to see only that.
    let is_silent = global.yes && !J::IS_ABOUT_PRS;
    let confirm = |plan: &Plan| {
        if is_silent {
            Ok(())
        } else {
            confirm(global, workspace, plan)
        }
    };
    run_after(global, workspace, planning, job, confirm).await
}

/// `before_calls` runs once the agents and the caps are checked. If it fails, no call is made.
pub async fn run_after<J: Job>(
    global: &Global,
    workspace: &Workspace,
    planning: Asking,
    job: &J,
    before_calls: impl FnOnce(&Plan) -> Result<()>,
) -> Result<Finished<J::Output>> {
    let config = &workspace.config;
    let store = workspace.store();
    let (plan, estimator) = plan(workspace, &planning, job).await?;
    let agents = checked_agents(global, workspace, &plan).await?;
    let meter = Meter::new(caps(global, workspace, &plan, &estimator)?, estimator);
    before_calls(&plan)?;

    let progress = Progress::new(plan.all_calls(), global.quiet);
    let shown_progress = progress.clone();
    let live = Live::new(
        store.clone(),
        agents,
        meter,
        config,
        global.jobs,
        move |event| shown_progress.show(event),
    );
    let first_calls = FirstCalls::new(config, &plan, planning.shard, global.max_calls);
    let live = Arc::new(live.starting_with(first_calls));
    // A shard writes only envelopes.
    let writes = planning.shard.is_none();
    let chosen = if writes { Some(Arc::default()) } else { None };
    let asking = Asking {
        backend: live.clone(),
        chosen,
        is_eager: true,
        ..planning
    };
    // Dropping the derivation ends the agents' programs. Every finished answer is saved.
    let derived = process::unless_interrupted(async {
        live.send_probes().await?;
        job.derive(workspace, &asking).await
    })
    .await;
    progress.finish();
    let recording = Recording {
        keys: live.recorded().await,
        spent: live.meter.spent(),
        writes,
        is_about_prs: J::IS_ABOUT_PRS,
        has_raised_take: global.force
            && asking
                .chosen
                .as_ref()
                .is_some_and(|chosen| chosen.is_stored()),
    };
    let (derivation, output) = derived.map_err(|error| {
        global.note(recording.spent_now());
        if error.exit == Exit::Interrupted {
            error.hint(recording.resume())
        } else {
            error
        }
    })?;

    let relay = Relay::new(config);
    let withdrawn = relay.tidy(
        &store,
        &coverage(workspace, &derivation, job, &live, writes),
    )?;
    if withdrawn > 0 {
        global.note(format_args!(
            "removed from {} as no longer wanted: {}",
            shown(relay.folder()),
            counted(withdrawn, "request")
        ));
    }
    if recording.spent.calls == 0 && !derivation.is_waiting() && !derivation.used().is_empty() {
        global.note(if global.force {
            "no call was made, as this take was recorded before; another --force asks again"
        } else {
            "no call was made, as every answer is already recorded; --force asks again"
        });
    }
    let exit = finish(global, &derivation, job.goal(), &recording)?;
    let awaited = derivation.outcome().awaited;
    if !awaited.is_empty() {
        let requests = counted(awaited.len(), "request");
        let folder = shown(relay.folder());
        let resume = recording.resume();
        output::say(format_args!(
            "waiting for answers to {requests} in {folder}"
        ));
        output::say(format_args!(
            "hint: answer each <key>{} in <key>{}; then {resume}",
            relay::REQUEST,
            relay::ANSWER
        ));
    }
    let output = if recording.writes { Some(output) } else { None };
    Ok(Finished { exit, output })
}

/// What this run can tell of the requests in the relay folder. A shard has seen only a part of each unit, and so
/// covers none.
fn coverage(
    workspace: &Workspace,
    derivation: &Derivation,
    job: &impl Job,
    live: &Live,
    is_unsharded: bool,
) -> Coverage {
    // A trial, an update and the review of a branch each have a store of their own, and share the relay folder.
    let beside_store = workspace.store.folder().parent();
    let root = beside_store.and_then(Path::file_name).unwrap_or_default();
    let mut coverage = Coverage {
        root: root.to_string_lossy().into_owned(),
        awaited: live.awaited(),
        ..Coverage::default()
    };
    if !is_unsharded {
        return coverage;
    }
    for project in &derivation.projects {
        let scopes = job.units(project).into_iter().filter_map(|unit| unit.scope);
        coverage
            .scopes
            .insert(project.name.to_owned(), scopes.collect());
        coverage.capped.extend(project.log().capped.iter().cloned());
    }
    coverage.has_whole_projects =
        matches!(job.goal(), Some(Goal::Everything)) && workspace.judge.is_none();
    coverage.has_whole_study = coverage.has_whole_projects
        && workspace.root == workspace.main_root
        && derivation.projects.len() == workspace.config.projects.len();
    coverage
}

/// Builds every agent, and checks that those which the plan needs can be called.
async fn checked_agents(global: &Global, workspace: &Workspace, plan: &Plan) -> Result<Agents> {
    let config = &workspace.config;
    if config.backend.claude_code.dangerously_skip_permissions {
        global.warn("dangerously_skip_permissions is ignored: the agent always runs confined");
    }
    let token_file = variable("REVIEWLORE_OAUTH_TOKEN_FILE")
        .map(|path| global.path(path))
        .or_else(|| config.token_file());
    let configured = config.agent_names(None).into_iter().map(|name| {
        Ok((
            name.to_owned(),
            agents::named(name, config, token_file.clone(), global.allow_exec)?,
        ))
    });
    let agents: Agents = configured
        .chain(global.own_agent.clone().map(Ok))
        .collect::<Result<_>>()?;
    for (name, agent) in &agents {
        let is_needed = plan.stages.iter().any(|stage| stage.agent == *name);
        if !is_needed {
            continue;
        }
        agent.check().await.map_err(|unanswered| match unanswered {
            Unanswered {
                why: Why::Fatal(error),
                ..
            } => Error {
                exit: Exit::BadInput,
                ..error
            },
            other => Error::input(other.to_string()),
        })?;
    }
    Ok(agents)
}

/// The relay calls nobody, so it needs no confirmation.
pub fn needs_confirmation(workspace: &Workspace, plan: &Plan) -> bool {
    let config = &workspace.config;
    plan.stages
        .iter()
        .any(|stage| config.agent_properties(&stage.agent).needs_confirmation)
}

/// Shows the plan and asks.
fn confirm(global: &Global, workspace: &Workspace, plan: &Plan) -> Result<()> {
    if !needs_confirmation(workspace, plan) {
        return Ok(());
    }
    let table = view::plan::table(plan, global.detail(Detail::Brief));
    if !(global.yes && global.quiet) {
        output::say_document(&table);
    }
    if global.yes {
        return Ok(());
    }
    let agrees = output::agrees(
        "a live run",
        "pass -y, with --max-cost or --max-calls to bound it",
    )?;
    if agrees {
        Ok(())
    } else {
        Err(Error::new(Exit::Incomplete, "no call was made"))
    }
}
