//! What every command that asks a model shares: choose the backend, and then plan, replay or record.

use std::collections::BTreeSet;

use super::finish::{Finished, Recording, finish};
use super::global::{Global, Projects};
use super::record;
use crate::backend::meter::Spent;
use crate::config::{BackendChoice, Config};
use crate::error::{Error, Exit, Result};
use crate::pipeline::job::{Job, Stages};
use crate::pipeline::{Goal, open};
use crate::stage::{Asking, Workspace};
use crate::view;
use crate::view::results::Detail;
use crate::workspace::temporary;

pub async fn run(
    global: &Global,
    workspace: &Workspace,
    projects: &Projects,
    goal: &Goal,
) -> Result<Exit> {
    let names = global.project_names(workspace, &projects.names)?;
    if matches!(goal, Goal::Everything) {
        warn_of_unused_conditions(global, &workspace.config);
    }
    if global.dry_run && matches!(goal, Goal::Everything) {
        note_other_agent(global, workspace)?;
    }
    let stages = Stages {
        projects: &names,
        goal,
    };
    Ok(run_job(global, workspace, &stages).await?.exit)
}

/// Whoever has added one condition does not expect the price of the whole experiment.
fn note_other_agent(global: &Global, workspace: &Workspace) -> Result<()> {
    let usual = &workspace.config.agent;
    if let BackendChoice::Live(Some(agent)) = global.backend_choice(&workspace.config)?
        && agent != *usual
        && workspace.store.exists()
    {
        global.note(format_args!(
            "--backend {agent} uses no answer of {usual}; to keep those, give a condition `agent: {agent}` and use `--backend live`"
        ));
    }
    Ok(())
}

/// A benchmark takes no condition from the top of the config, which is easily overlooked.
fn warn_of_unused_conditions(global: &Global, config: &Config) {
    let used = config.all_conditions();
    for condition in &config.conditions {
        if condition.agent.is_some() && condition.trial() == 1 && !used.contains(condition) {
            global.warn(format_args!(
                "condition {} stands at the top of the config, where no project takes it; list it under a project's `conditions`",
                condition.name()
            ));
        }
    }
}

pub async fn run_job<J: Job>(
    global: &Global,
    workspace: &Workspace,
    job: &J,
) -> Result<Finished<J::Output>> {
    let choice = global.backend_choice(&workspace.config)?;
    run_job_by(global, workspace, job, choice).await
}

pub async fn run_job_by<J: Job>(
    global: &Global,
    workspace: &Workspace,
    job: &J,
    choice: BackendChoice,
) -> Result<Finished<J::Output>> {
    let replaying = open::replaying(workspace);
    let planning = match &choice {
        BackendChoice::Live(agent) => Asking {
            agent: agent.clone(),
            is_forced: global.force,
            shard: global.shard,
            is_eager: true,
            ..replaying.clone()
        },
        BackendChoice::Replay => Asking {
            shard: global.shard,
            is_eager: true,
            ..replaying.clone()
        },
    };
    if global.dry_run {
        let (plan, estimator) = record::plan(workspace, &planning, job).await?;
        global.show(&plan, || {
            view::plan::table(&plan, global.detail(Detail::Brief))
        })?;
        if let Err(refusal) = record::caps(global, workspace, &plan, &estimator) {
            global.warn(refusal);
        }
        return Ok(Finished {
            exit: Exit::Done,
            output: None,
        });
    }
    temporary::sweep(&workspace.config.folder);
    if choice != BackendChoice::Replay {
        return record::run(global, workspace, planning, job).await;
    }
    if global.shard.is_some() {
        return Err(
            Error::input("--shard divides live calls, and replay makes none")
                .hint("add --backend live"),
        );
    }
    if global.force {
        global.note("--force changes nothing under replay, which derives everything again and keeps what is adopted");
    }
    let asking = Asking {
        is_lenient: !workspace.config.backend.replay.strict,
        ..replaying
    };
    let (derivation, output) = job.derive(workspace, &asking).await?;
    derivation.require_answers()?;
    let recording = Recording {
        keys: BTreeSet::new(),
        spent: Spent::default(),
        writes: true,
        is_about_prs: J::IS_ABOUT_PRS,
        has_raised_take: false,
    };
    Ok(Finished {
        exit: finish(global, &derivation, job.goal(), &recording)?,
        output: Some(output),
    })
}
