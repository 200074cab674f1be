//! The end of a replayed or a live run: write what was derived, and report it.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::json;

use super::global::Global;
use super::output;
use crate::backend::meter::Spent;
use crate::config::Agent;
use crate::envelope::Key;
use crate::error::{Exit, Result, counted};
use crate::model::metadata::{Failure, Reason};
use crate::model::results::Results;
use crate::model::slot::Slot;
use crate::pipeline::{Derivation, Goal, Outcome};
use crate::view;
use crate::view::document::Document;
use crate::view::results::Detail;

const RAISE_ATTEMPTS: &str = "for unusable answers, raise `attempts` in the config and run live, which asks again for those alone";
const REJECTED: &str = "a call that failed like this would be rejected again, so mend what its line names, or choose another agent or model";
const MEND_PROGRAM: &str = "a `command` agent printed no usable answer, so mend its program; `relo envelopes show KEY` has what it printed";
const MEND_TOOL: &str = "mend the tool or its `argv`, `ok_exit` or `backend.timeout`; to score its other cases without these, \
    set `backend: {replay: {strict: false}}` and run without `--backend live`";
const EXCLUDE: &str = "a PR that always fails can go in the project's `exclude`";

/// How a job ended.
pub struct Finished<T> {
    pub exit: Exit,
    /// `None` after a dry run or a shard, neither of which has a result.
    pub output: Option<T>,
}

/// What a run added to the store.
pub struct Recording {
    pub keys: BTreeSet<Key>,
    pub spent: Spent,
    /// Whether it also writes the stages' files.
    pub writes: bool,
    /// Whether it has stored a raised take, which another `--force` would raise again.
    pub has_raised_take: bool,
    /// As [`crate::pipeline::job::Job::IS_ABOUT_PRS`].
    pub is_about_prs: bool,
}

impl Recording {
    pub fn resume(&self) -> String {
        let caveat = if self.has_raised_take {
            ", without --force,"
        } else {
            ""
        };
        format!("run the command again{caveat} to go on")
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

/// Without a goal it prints no result, since the command has one of its own.
pub fn finish(
    global: &Global,
    derivation: &Derivation,
    goal: Option<&Goal>,
    recording: &Recording,
) -> Result<Exit> {
    let files_changed = if recording.writes {
        derivation.write()?
    } else {
        0
    };
    for warning in derivation.warnings() {
        global.warn(warning);
    }
    let used = derivation.used();
    let mut outcome = derivation.outcome();
    let results = if recording.writes {
        derivation.results()?
    } else {
        None
    };
    if !recording.writes {
        // A shard reports only its own calls. The run that writes the results reports what was derived and what failed.
        outcome = Outcome {
            derived: Vec::new(),
            failures: Vec::new(),
            ..outcome
        };
    }
    let saved = derivation.known_cost_without(&recording.keys);
    let is_whole_run = matches!(goal, Some(Goal::Everything)) && results.is_some();
    let digest = if is_whole_run {
        derivation.digest()?
    } else {
        None
    };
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
    match (goal, &results) {
        (None, _) => {}
        (Some(goal), Some(results)) => {
            global.show(&summary, || {
                document(global, goal, results, digest.as_deref())
            })?;
        }
        // A person wants to read what is missing, and not the dozens of stages that are done.
        (Some(Goal::Everything), None) if global.detail(Detail::Brief) == Detail::Summary => {
            global.result(&summary, String::new)?;
        }
        (Some(_), None) => global.result(&summary, || units(&outcome))?,
    }
    if recording.is_about_prs {
        let answers = counted(used.len(), "answer");
        let files = counted(files_changed, "file");
        global.note(format_args!(
            "{answers} used, {} of them new; {files} changed",
            recording.keys.len()
        ));
    }
    if recording.spent.known_cost_usd > 0.0 || saved > 0.0 {
        global.note(format_args!(
            "{}; replay saved ${saved:.2}",
            recording.spent_now()
        ));
    }
    if let Some(summary) = recording.spent.prompt_cache.summary() {
        global.note(summary);
    }
    if outcome.deferred > 0 {
        global.note(format_args!(
            "left to other shards: {}",
            counted(outcome.deferred, "call")
        ));
    }
    if results.is_none() {
        for failure in &outcome.failures {
            output::say(format_args!("failed: {failure}"));
        }
    }
    say_what_is_missing(derivation, &outcome, recording);
    Ok(if outcome.is_complete() {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}

fn document(global: &Global, goal: &Goal, results: &Results, digest: Option<&str>) -> Document {
    let detail = global.detail(match goal {
        Goal::Evaluate => Detail::Full,
        _ => Detail::Brief,
    });
    let mut document = view::results::shown(results, detail);
    if let Some(digest) = digest {
        document.paragraph(format!("Run digest: {digest}"));
    }
    if detail == Detail::Summary {
        document.paragraph(view::results::MORE);
    }
    document
}

fn units(outcome: &Outcome) -> String {
    let mut lines = String::new();
    for unit in &outcome.derived {
        lines += &format!("{unit}: derived\n");
    }
    for unit in &outcome.adopted {
        lines += &format!("{unit}: adopted, and kept as it is\n");
    }
    lines
}

fn say_what_is_missing(derivation: &Derivation, outcome: &Outcome, recording: &Recording) {
    for (slot, cause) in &outcome.unanswered {
        output::say(format_args!("no answer: {slot}: {cause}"));
    }
    let or_exclude = |remedy: &str| {
        if recording.is_about_prs {
            format!("{remedy}; {EXCLUDE}")
        } else {
            remedy.to_owned()
        }
    };
    let what;
    let hint;
    if let Some(cap) = &recording.spent.stopped_by {
        let calls = counted(outcome.capped, "call");
        what = format!("stopped by {cap}, with at least {calls} left");
        hint = format!("allow more, and {}", recording.resume());
    } else if !outcome.unanswered.is_empty() {
        let calls = counted(outcome.unanswered.len(), "call");
        what = format!("{calls} got no answer");
        let is_by_tool = |slot: &String| matches!(agent_of(derivation, slot), Some(Agent::Tool(_)));
        hint = if outcome.unanswered.keys().all(is_by_tool) {
            or_exclude(MEND_TOOL)
        } else if outcome.has_rejection {
            or_exclude(REJECTED)
        } else {
            or_exclude(&recording.resume())
        };
    } else if !outcome.failures.is_empty() {
        let items = counted(outcome.failures.len(), "item");
        what = format!("{items} without a valid result");
        hint = or_exclude(&remedies(derivation, &outcome.failures));
    } else {
        return;
    }
    output::say(format_args!("incomplete: {what}\nhint: {hint}"));
}

/// What can be done about these failures. One that only follows from another needs no remedy of its own.
fn remedies(derivation: &Derivation, failures: &[Failure]) -> String {
    let mut remedies = IndexSet::new();
    for failure in failures {
        let remedy = match failure.reason {
            Reason::InputFailed | Reason::NotRun => continue,
            Reason::Empty | Reason::Malformed if is_by_command(derivation, failure) => MEND_PROGRAM,
            reason => reason.remedy().unwrap_or(RAISE_ATTEMPTS),
        };
        remedies.insert(remedy);
    }
    if remedies.is_empty() {
        return RAISE_ATTEMPTS.to_owned();
    }
    Vec::from_iter(remedies).join("; ")
}

/// Whether the call went to a program of the user's, which will print the same however often it is asked.
fn is_by_command(derivation: &Derivation, failure: &Failure) -> bool {
    matches!(agent_of(derivation, &failure.slot), Some(Agent::Command(_)))
}

fn agent_of(derivation: &Derivation, slot: &str) -> Option<Agent> {
    let slot = Slot::parse(slot)?;
    let mut projects = derivation.projects.iter();
    let project = projects.find(|project| project.name == slot.project)?;
    let agent = project.asker.agent(&slot.scope);
    project.config().agent_named(&agent).ok()
}
