//! `relo upgrade`

use super::global::Global;
use super::{output, record};
use crate::config::BackendChoice;
use crate::error::{Error, Exit, Result, counted};
use crate::model::plan::Plan;
use crate::model::recipe::Recipe;
use crate::model::upgrade::{Report, State};
use crate::pipeline::upgrade::Upgrade;
use crate::pipeline::{open, verify};
use crate::stage::{Asking, Workspace};
use crate::view;

pub async fn run(global: &Global) -> Result<Exit> {
    if global.force || global.trial || global.shard.is_some() {
        return Err(
            Error::input("--force, --trial and --shard mean nothing to an upgrade")
                .hint("upgrade first, and then pass them to `relo run`"),
        );
    }
    let old = global.workspace()?;
    let Some(upgrade) = Upgrade::prepare(&old, Recipe::NEWEST)? else {
        return say_current(global);
    };
    let workspace = &upgrade.workspace;
    let choice = global.backend_choice(&workspace.config)?;
    let planning = Asking {
        agent: match &choice {
            BackendChoice::Live(agent) => agent.clone(),
            BackendChoice::Replay => None,
        },
        is_eager: true,
        ..open::replaying(workspace)
    };
    let (plan, _) = record::plan(workspace, &planning, &upgrade).await?;
    let mut report = Report {
        plan,
        ..upgrade.report()?
    };
    let accepts_differences = has_differences(global, &old, &upgrade).await?;
    if global.dry_run {
        global.result(&report, || view::upgrade::intention(&report, global.all))?;
        return Ok(Exit::Done);
    }
    if global.json {
        global.note(view::upgrade::intention(&report, global.all));
    } else {
        output::print(&view::upgrade::intention(&report, global.all))?;
    }
    if accepts_differences {
        ask_leave(
            global,
            "replacing results that do not verify",
            "`relo verify` shows the differences; pass -y to accept them",
        )?;
    }

    let needs_calls = !report.plan.calls.is_empty();
    if needs_calls && choice != BackendChoice::Replay {
        if !record(global, &upgrade, planning).await? {
            return say_unfinished(global, report);
        }
    } else if upgrade.projects.is_empty() || (needs_calls && !workspace.store.exists()) {
        // Nothing was ever recorded here, so there are no results to bring along.
        upgrade.begin()?;
        upgrade.end()?;
        return say_done(global, report);
    } else if needs_calls {
        if !upgrade.is_resumed {
            ask_leave(
                global,
                "an upgrade that needs new answers",
                "record them as you upgrade with `--backend live`, or pass -y to record them later",
            )?;
        }
        upgrade.begin()?;
        return say_unfinished(global, report);
    } else {
        upgrade.begin()?;
    }

    let verification = upgrade.write_results().await?;
    for warning in &verification.warnings {
        global.warn(warning);
    }
    let differences = &verification.differences;
    if !differences.is_empty() {
        output::say(differences.concat());
        return Err(Error::new(
            Exit::CheckFailed,
            "the upgrade is unfinished, as the stored files do not hold",
        )
        .hint(format!(
            "mend them, and run `{}` again",
            global.command("upgrade")
        )));
    }
    report.digest = verification.digest;
    say_done(global, report)?;
    require_expectations(&verification.unmet_expectations)
}

/// Whether the stored results fail under the old recipe. Writing the new ones would hide that.
async fn has_differences(global: &Global, old: &Workspace, upgrade: &Upgrade) -> Result<bool> {
    if upgrade.is_resumed || upgrade.projects.is_empty() {
        return Ok(false);
    }
    let verification = match verify::verify(old, &[], false).await {
        Err(error) if error.exit == Exit::NotRecorded => {
            global.warn("answers are missing under the present recipe too, so not every call is the upgrade's doing");
            return Ok(false);
        }
        outcome => outcome?,
    };
    if verification.has_changed_inputs {
        return Err(
            Error::new(Exit::CheckFailed, "the inputs are not those of the study")
                .hint("`relo verify` lists the differences"),
        );
    }
    let count = verification.differences.len();
    if count > 0 {
        global.warn(format_args!(
            "the stored results do not verify under the present recipe: {}",
            counted(count, "difference")
        ));
    }
    Ok(count > 0)
}

/// Begins the upgrade and makes its calls. Returns whether every answer is there.
async fn record(global: &Global, upgrade: &Upgrade, planning: Asking) -> Result<bool> {
    let workspace = &upgrade.workspace;
    let begin = |plan: &Plan| {
        if record::needs_confirmation(workspace, plan) {
            ask_leave(
                global,
                "a live run",
                "pass -y, with --max-cost or --max-calls to bound it",
            )?;
        }
        upgrade.begin()
    };
    let finished = record::run_after(global, workspace, planning, upgrade, begin).await?;
    Ok(finished.output == Some(true))
}

fn ask_leave(global: &Global, what: &str, hint: &str) -> Result<()> {
    if global.yes || output::agrees(what, hint)? {
        Ok(())
    } else {
        Err(Error::new(Exit::Incomplete, "nothing was changed"))
    }
}

fn require_expectations(unmet: &[String]) -> Result<Exit> {
    if unmet.is_empty() {
        return Ok(Exit::Done);
    }
    let lines: Vec<String> = unmet
        .iter()
        .map(|line| format!("expectation not met: {line}"))
        .collect();
    Err(Error::new(Exit::CheckFailed, lines.join("\nerror: ")).hint(
        "an upgrade never edits `expect:`, so change it yourself if the new results are right",
    ))
}

fn say_current(global: &Global) -> Result<Exit> {
    let newest = Recipe::NEWEST_NUMBER;
    let report = Report {
        from: newest,
        to: newest,
        ..Report::default()
    };
    global.result(&report, || {
        format!("This workspace is on recipe {newest}, which is the newest. Nothing was changed.\n")
    })?;
    Ok(Exit::Done)
}

fn say_unfinished(global: &Global, mut report: Report) -> Result<Exit> {
    report.state = State::Unfinished;
    global.result(&report, || {
        format!(
            "\nThe config now names recipe {}, and answers are still missing. Finish with `{}`.\n",
            report.to,
            global.command("upgrade --backend live")
        )
    })?;
    Ok(Exit::Incomplete)
}

fn say_done(global: &Global, mut report: Report) -> Result<Exit> {
    report.state = State::Done;
    global.result(&report, || match &report.digest {
        Some(digest) => format!("\nUpgraded to recipe {}. Run digest: {digest}\n", report.to),
        None => format!("\nUpgraded to recipe {}.\n", report.to),
    })?;
    Ok(Exit::Done)
}
