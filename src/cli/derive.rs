//! What `run` and the single stages share: choose the backend, derive, write, and report.

use std::collections::BTreeSet;

use serde_json::json;

use super::global::{Global, Projects};
use super::{output, record};
use crate::backend::meter::Spent;
use crate::config::BackendChoice;
use crate::envelope::Key;
use crate::envelope::store::digest;
use crate::error::{Error, Exit, Result, counted};
use crate::pipeline::{self, Derivation, Goal, Outcome, open};
use crate::stage::{Asking, Workspace};
use crate::view;
use crate::view::results::Reading;

const EXCLUDE: &str = "a PR that always fails can go in the project's `exclude`";

/// What a run added to the store.
pub struct Recording {
    pub keys: BTreeSet<Key>,
    pub spent: Spent,
    /// Whether it also writes the stages' files.
    pub writes: bool,
    /// Whether it has stored a raised take, which another `--force` would raise again.
    pub has_raised_take: bool,
}

impl Recording {
    pub fn resume(&self) -> String {
        format!(
            "run the command again{} to go on",
            if self.has_raised_take {
                ", without --force,"
            } else {
                ""
            }
        )
    }

    pub fn spent_now(&self) -> String {
        let Spent {
            known_cost_usd,
            unpriced_answers,
            ..
        } = self.spent;
        let unpriced = if unpriced_answers > 0 {
            format!(", {unpriced_answers} of them at an unknown cost")
        } else {
            String::new()
        };
        format!(
            "spent now: ${known_cost_usd:.2} for {}{unpriced}",
            counted(self.keys.len(), "new answer")
        )
    }
}

pub async fn run(
    global: &Global,
    workspace: &Workspace,
    projects: &Projects,
    goal: &Goal,
) -> Result<Exit> {
    run_in(
        global,
        workspace,
        &global.project_names(workspace, &projects.names)?,
        goal,
    )
    .await
}

pub async fn run_in(
    global: &Global,
    workspace: &Workspace,
    names: &[String],
    goal: &Goal,
) -> Result<Exit> {
    let replaying = open::replaying(workspace);
    let choice = global.backend_choice(&workspace.config)?;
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
        let (plan, estimator) = record::plan(workspace, names, &planning, goal).await?;
        global.result(&plan, || {
            let mut document = view::plan::table(&plan);
            document.list(plan.calls.iter().map(|call| &call.slot));
            document.markdown()
        })?;
        if let Err(refusal) = record::caps(global, workspace, &plan, &estimator) {
            global.warn(refusal);
        }
        return Ok(Exit::Done);
    }
    if choice != BackendChoice::Replay {
        return record::run(global, workspace, names, planning, goal).await;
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
    let derivation = pipeline::derive(workspace, names, &asking, goal).await?;
    derivation.require_answers()?;
    finish(
        global,
        &derivation,
        goal,
        &Recording {
            keys: BTreeSet::new(),
            spent: Spent::default(),
            writes: true,
            has_raised_take: false,
        },
    )
}

pub fn finish(
    global: &Global,
    derivation: &Derivation,
    goal: &Goal,
    recording: &Recording,
) -> Result<Exit> {
    let files_changed = if recording.writes {
        derivation.write()?
    } else {
        0
    };
    derivation
        .warnings()
        .iter()
        .for_each(|warning| global.warn(warning));
    let (used, mut outcome) = (derivation.used(), derivation.outcome());
    let results = derivation.results().filter(|_| recording.writes);
    if !recording.writes {
        // A shard answers for its own calls. What they add up to is for the run that writes the results.
        outcome = Outcome {
            derived: Vec::new(),
            failures: Vec::new(),
            ..outcome
        };
    }
    let saved = derivation.known_cost_without(&recording.keys);
    let digest = (matches!(goal, Goal::Everything) && results.is_some() && !used.is_empty())
        .then(|| digest(&used));
    let summary = json!({
        "complete": outcome.is_complete(),
        "stages": outcome,
        "calls_recorded": recording.keys.len(),
        "spent": recording.spent,
        "saved_usd": saved,
        "envelopes_used": used.len(),
        "files_changed": files_changed,
        "digest": digest,
        "results": results,
    });
    let text = || match &results {
        Some(results) if matches!(goal, Goal::Evaluate) => {
            view::results::full(results, Reading::Corrected).markdown()
        }
        Some(results) => {
            view::results::brief(results).markdown()
                + &digest.map_or(String::new(), |digest| format!("\nRun digest: {digest}\n"))
        }
        None => {
            let derived = outcome
                .derived
                .iter()
                .map(|unit| format!("{unit}: derived\n"));
            derived
                .chain(
                    outcome
                        .adopted
                        .iter()
                        .map(|unit| format!("{unit}: adopted, and kept as it is\n")),
                )
                .collect()
        }
    };
    // `localize` and `export` have results of their own to print.
    if !matches!(goal, Goal::Rerank(_) | Goal::Describe(_)) {
        global.result(&summary, text)?;
    }
    let (answers, files) = (
        counted(used.len(), "answer"),
        counted(files_changed, "file"),
    );
    global.note(format_args!(
        "{answers} used, {} of them new; {files} changed",
        recording.keys.len()
    ));
    if recording.spent.known_cost_usd > 0.0 || saved > 0.0 {
        global.note(format_args!(
            "{}; replay saved ${saved:.2}",
            recording.spent_now()
        ));
    }
    if outcome.deferred > 0 {
        global.note(format_args!(
            "left to other shards: {}",
            counted(outcome.deferred, "call")
        ));
    }
    if results.is_none() {
        outcome
            .failures
            .iter()
            .for_each(|failure| output::say(format_args!("failed: {failure}")));
    }
    say_what_is_missing(&outcome, recording);
    Ok(if outcome.is_complete() {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}

fn say_what_is_missing(outcome: &Outcome, recording: &Recording) {
    outcome
        .unanswered
        .iter()
        .for_each(|(slot, cause)| output::say(format_args!("no answer: {slot}: {cause}")));
    let (what, hint) = if let Some(cap) = &recording.spent.stopped_by {
        (
            format!(
                "stopped by {cap}, with at least {} left",
                counted(outcome.capped, "call")
            ),
            format!("allow more, and {}", recording.resume()),
        )
    } else if !outcome.unanswered.is_empty() {
        (
            format!(
                "{} got no answer",
                counted(outcome.unanswered.len(), "call")
            ),
            format!("{}; {EXCLUDE}", recording.resume()),
        )
    } else if !outcome.failures.is_empty() {
        let hint = "for unusable answers, raise `attempts` in the config and run live, which asks again for those alone";
        (
            format!(
                "{} without a valid result",
                counted(outcome.failures.len(), "item")
            ),
            format!("{hint}; {EXCLUDE}"),
        )
    } else {
        return;
    };
    output::say(format_args!("incomplete: {what}\nhint: {hint}"));
}
