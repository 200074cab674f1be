//! How far a project has come, from its files alone.

use crate::backend::reply::ClaudeResult;
use crate::config::CaseSource;
use crate::envelope::hash_json;
use crate::error::{Result, counted};
use crate::model::evaluation::StepSpend;
use crate::model::metadata::{Metadata, entries};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::status::{StageStatus, State, Status};
use crate::review::{by_tool, reviewer};
use crate::score::costs;
use crate::stage::Project;
use crate::workspace::files::{Files, Origin};
use crate::workspace::layout::{self, Unit};

pub fn read(project: &Project) -> Result<Status> {
    let conditions = &project.config().conditions;
    let mut stages = vec![input_stage(project)?];
    for unit in project.units(conditions) {
        stages.push(stage(project, &unit)?);
    }
    stages.push(stage(project, &Unit::evaluation())?);
    let spend =
        StepSpend::joined(costs::by_step(project, conditions, ClaudeResult::tokens)?.values());
    Ok(Status {
        stages,
        known_cost_usd: spend.known_cost(),
        cost_usd: spend.cost(),
    })
}

/// The status of what was collected or imported.
fn input_stage(project: &Project) -> Result<StageStatus> {
    let inputs = &project.inputs;
    let (command, count, noun) = match project.case_source() {
        CaseSource::Imported => {
            let folder = if inputs.path(layout::IMPORTED_INSTANCES).is_dir() {
                layout::IMPORTED_INSTANCES
            } else {
                layout::IMPORTED_CASES
            };
            ("import", files_like(inputs, folder, "")?, "case")
        }
        CaseSource::History => (
            "collect",
            files_like(inputs, layout::COLLECTED, "pr_")?,
            "PR",
        ),
    };
    let mut status = StageStatus {
        stage: command.to_owned(),
        state: State::Pending,
        holds: String::new(),
        failures: 0,
        stale: None,
        take: 1,
        agent: None,
    };
    if count > 0 {
        status.state = State::Input;
        status.holds = counted(count, noun);
    }
    Ok(status)
}

fn stage(project: &Project, unit: &Unit) -> Result<StageStatus> {
    let state = match project.files.origin(unit)? {
        Origin::Absent => State::Pending,
        Origin::Ours => State::Derived,
        Origin::Foreign => State::Adopted,
    };
    let metadata = project
        .files
        .json::<Metadata>(&unit.metadata)?
        .unwrap_or_default();
    let take = project.takes.get(&unit.name);
    Ok(StageStatus {
        stage: unit.name.clone(),
        state,
        holds: if state == State::Pending {
            String::new()
        } else {
            holds(project, unit, &metadata)?
        },
        failures: metadata.failures.len(),
        stale: unit
            .scope
            .as_ref()
            .and_then(|scope| staleness(project, scope, &metadata)),
        take: take.number().get(),
        agent: take.agent,
    })
}

/// Counts the JSON files under `folder` whose names begin with `start`.
fn files_like(files: &Files, folder: &str, start: &str) -> Result<usize> {
    let is_like = |path: &&String| {
        path.ends_with(".json")
            && path
                .rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with(start))
    };
    Ok(files.list(folder)?.iter().filter(is_like).count())
}

fn holds(project: &Project, unit: &Unit, metadata: &Metadata) -> Result<String> {
    let files = |start, noun| {
        Ok(counted(
            files_like(&project.files, &unit.paths[0], start)?,
            noun,
        ))
    };
    let stated = |counts: &[(Option<usize>, &str)]| {
        let counts = counts
            .iter()
            .filter_map(|&(count, noun)| Some(counted(count?, noun)));
        Ok(counts.collect::<Vec<_>>().join(", "))
    };
    match unit.role() {
        Some(Role::Filter | Role::Label | Role::Extract) => files("pr_", "PR"),
        Some(Role::Consolidate) => stated(&[(metadata.get(entries::CONSOLIDATED_RULES), "rule")]),
        Some(Role::Categorize) => stated(&[(metadata.get(entries::CATEGORIZED_RULES), "rule")]),
        Some(Role::Itemize) => files(layout::ISSUES_FILE, "review"),
        Some(Role::Triage) => files(layout::TRIAGE_FILE, "review"),
        Some(Role::Review) => files(layout::REVIEW, "revision"),
        Some(Role::Rerank | Role::Describe) => Ok(String::new()),
        Some(Role::Judge) if files_like(&project.files, &unit.paths[0], layout::RUBRIC)? > 0 => {
            files(layout::RUBRIC, "revision")
        }
        Some(Role::Judge | Role::Rate) => files(layout::VERDICTS, "revision"),
        None => stated(&[
            (metadata.get(entries::TUNING_PRS), "tuning PR"),
            (metadata.get(entries::TEST_PRS), "test PR"),
            (metadata.get(entries::TESTABLE_REVISIONS), "revision"),
            (
                metadata.get(entries::REFERENCE_COMMENTS),
                "reference comment",
            ),
        ]),
    }
}

/// Says why a unit is out of date, if its prompt or its context has changed since it was made.
fn staleness(project: &Project, scope: &Scope, metadata: &Metadata) -> Option<String> {
    if let Some(then) = metadata.get(entries::READING_HASH) {
        let tool = project
            .config()
            .tool_of(project.config().reviewer(scope)?)?;
        let has_changed = then != by_tool::reading_hash(&tool);
        return has_changed
            .then(|| "the tool's `output`, `fields` or `scope` has changed".to_owned());
    }
    let prompts = &project.workspace.prompts;
    let templates = project.templates(scope);
    let name = templates.system;
    let then = *metadata.prompt_versions.get(name)?;
    let now = prompts.version(templates);
    if then != now {
        return Some(format!("made with version {then} of {name}, now {now}"));
    }
    if let Some(condition) = project.config().reviewer(scope) {
        let then = metadata
            .get(entries::CONTEXT)
            .unwrap_or_else(|| "none".to_owned());
        if then != condition.context.to_string() {
            return Some(format!(
                "made with the context {then}, now {}",
                condition.context
            ));
        }
    }
    let wording = match project.config().reviewer(scope) {
        Some(condition) => reviewer::wording_hash(project, condition).ok()?,
        None => hash_json(&prompts.wording(templates).ok()?),
    };
    if *metadata.prompt_sha256.get(name)? != wording {
        return Some(format!("the wording of {name} has changed"));
    }
    None
}
