//! The plan of a live run, from a derivation that could use only the recorded answers.
//!
//! Calls that depend on answers not yet known are forecast from the collected PRs. The forecast leaves out retries.

use std::cell::LazyCell;

use super::job::Job;
use super::{Derivation, Goal};
use crate::backend::context_window;
use crate::backend::estimate::{Basis, Estimator};
use crate::config::CaseSource;
use crate::error::Result;
use crate::metrics::power;
use crate::model::judge::Calls;
use crate::model::plan::{Plan, PlannedCall, PlannedStage, Power};
use crate::model::role::Role;
use crate::model::rule_set_name::{LORE, RuleSetName, Volume};
use crate::model::shard::Shard;
use crate::model::slot::{Scope, Slot};
use crate::score::comparisons;
use crate::stage::{self, Miss, Project};
use crate::tune::{distill, funnel};
use crate::workspace::layout::{self, Unit};

pub fn make(
    derivation: &Derivation,
    job: &impl Job,
    shard: Option<Shard>,
    estimator: &Estimator,
) -> Result<Plan> {
    let misses = derivation.misses();
    let mut stages = Vec::new();
    let mut too_large = Vec::new();
    let mut tools = Vec::new();
    for project in &derivation.projects {
        if project.log().misses.is_empty() {
            continue;
        }
        let sizes = LazyCell::new(|| Sizes::estimate(project));
        for unit in job.units(project) {
            let is_done =
                project.log().derived.contains(&unit.name) || project.is_adopted(&unit)?;
            if is_done {
                continue;
            }
            let Some(scope) = &unit.scope else {
                continue;
            };
            let is_own = |miss: &&Miss| {
                Slot::parse(&miss.slot)
                    .is_some_and(|slot| slot.project == project.name && slot.scope == *scope)
            };
            let own: Vec<&Miss> = misses.iter().filter(is_own).collect();
            let later = job
                .later_calls(project, &unit)
                .unwrap_or_else(|| later_calls(project, &unit, scope, &sizes));
            let later = match shard {
                Some(shard) if shard.takes(scope.role) => later.div_ceil(shard.count as usize),
                Some(_) => 0,
                None => later,
            };
            let blank = project.asker.blank_request(scope)?;
            if own.is_empty() && later == 0 {
                continue;
            }
            let config = project.config();
            if config.tool_named(&blank.agent).is_some() && !tools.contains(&blank.agent) {
                tools.push(blank.agent.clone());
            }
            for miss in &own {
                too_large.extend(context_window::overflow(config, &miss.slot, &miss.request));
            }
            let requests = own
                .iter()
                .map(|miss| &miss.request)
                .chain(std::iter::repeat_n(&blank, later));
            stages.push(PlannedStage {
                project: project.name.to_owned(),
                stage: unit.name.clone(),
                agent: blank.agent.clone(),
                model: blank.model.clone(),
                model_key: config.model_key(scope, &blank.agent),
                calls: own.len(),
                later_calls: later,
                estimated_cost_usd: requests
                    .map(|request| Some(estimator.cost(request)?.0))
                    .sum(),
                is_from_earlier_calls: estimator
                    .cost(&blank)
                    .is_some_and(|(_, basis)| basis == Basis::EarlierCalls),
            });
        }
    }
    // The user's consent and the caps are based on the stages, so every call must belong to one.
    assert_eq!(
        stages.iter().map(|stage| stage.calls).sum::<usize>(),
        misses.len(),
        "a job names every unit that it asks"
    );
    Ok(Plan {
        estimated_cost_usd: stages
            .iter()
            .filter_map(|stage| stage.estimated_cost_usd)
            .fold(0.0, |sum, cost| sum + cost),
        calls: misses
            .into_iter()
            .map(|miss| PlannedCall {
                slot: miss.slot,
                key: miss.key.to_string(),
            })
            .collect(),
        files_changed: if shard.is_some() {
            0
        } else {
            derivation.changed_files()?
        },
        power: job.goal().and_then(|goal| expected_power(derivation, goal)),
        stages,
        too_large,
        tools,
    })
}

fn expected_power(derivation: &Derivation, goal: &Goal) -> Option<Power> {
    let mut sizes = Vec::new();
    let compares = |project: &&Project| {
        project.has_tuning_stages() && comparisons::set_ups(&project.config().conditions).len() > 1
    };
    for project in derivation.projects.iter().filter(compares) {
        // A split on disk may be older than the collected PRs, so it counts only if this run uses it.
        let is_split = !matches!(goal, Goal::Everything)
            || project.log().derived.contains(&Unit::split().name)
            || project.is_adopted(&Unit::split()).ok()?;
        let revisions = if is_split {
            project.testable_revisions().ok()?
        } else {
            funnel::expected_cases(project).ok()?
        };
        for pr in revisions.chunk_by(|a, b| a.pr_number == b.pr_number) {
            let comments: usize = pr.iter().map(|revision| revision.thread_count).sum();
            sizes.push(comments);
        }
    }
    if sizes.is_empty() || !matches!(goal, Goal::Everything | Goal::Experiment { .. }) {
        return None;
    }
    let n_prs = sizes.len();
    let n_comments = sizes.iter().sum();
    Some(Power {
        n_prs,
        n_comments,
        smallest_detectable: power::smallest_detectable(
            power::USUAL_VARIANCE,
            0.0,
            &sizes,
            power::Level::SINGLE,
        ),
        to_detect: power::needed(
            power::USUAL_VARIANCE,
            0.0,
            n_comments as f64 / n_prs as f64,
            power::Level::SINGLE,
            0.0,
        ),
    })
}

/// How large each stage will be at most, going by the collected PRs until the split is known.
#[derive(Default)]
struct Sizes {
    prs: usize,
    tuning_prs: usize,
    tuning_threads: usize,
    cases: usize,
}

impl Sizes {
    fn estimate(project: &Project) -> Self {
        let mut sizes = match funnel::count(project) {
            Ok(counts) => Self {
                prs: counts.prs,
                tuning_prs: counts.tuning_prs,
                tuning_threads: counts.tuning_threads,
                cases: counts.testable_revisions,
            },
            Err(_) => Self::default(),
        };
        if let Ok(list) = project.split_list(layout::TUNING_LIST) {
            sizes.tuning_prs = list.len();
        }
        match project.case_source() {
            CaseSource::Imported => {
                let mut cases = stage::imported_cases(&project.inputs).unwrap_or_default();
                cases.retain(|case| !project.exclusions().has_case(&case.id));
                sizes.cases = cases.len();
            }
            CaseSource::History => {
                if let Ok(revisions) = project.testable_revisions() {
                    sizes.cases = revisions.len();
                }
            }
        }
        if project.is_trial() {
            sizes.tuning_prs = 2;
            sizes.cases = 1;
        }
        sizes
    }
}

/// The calls of a unit whose requests cannot be built yet.
fn later_calls(project: &Project, unit: &Unit, scope: &Scope, sizes: &Sizes) -> usize {
    let asked = project
        .log()
        .asked
        .get(&unit.name)
        .map_or(0, |slots| slots.len());
    let expected = match scope.role {
        Role::Consolidate if scope.condition.as_deref() == Some(LORE) => {
            sizes.tuning_threads.div_ceil(distill::BATCH_SIZE)
        }
        Role::Consolidate => {
            let volume = scope
                .condition
                .as_ref()
                .and_then(|name| RuleSetName::from_name(name).volume());
            let prs = if let Some(Volume::MostRecent(count)) = volume {
                count.min(sizes.tuning_prs)
            } else {
                sizes.tuning_prs
            };
            prs.div_ceil(project.config().optimizer.batch_size.get())
        }
        Role::Judge => expected_judge_calls(project, scope, asked, sizes.cases),
        Role::Triage if asked == 0 => {
            let sample = project.config().triage.0;
            sample.map_or(0, |sample| sizes.cases.min(sample.cases.get()))
        }
        Role::Triage => asked,
        // The other stages ask all that they ask at once.
        _ if asked > 0 => asked,
        Role::Filter | Role::Label => sizes.prs,
        Role::Extract => sizes.tuning_prs,
        Role::Categorize => 1,
        Role::Review | Role::Itemize => sizes.cases,
        Role::Rate | Role::Rerank | Role::Describe => 0,
    };
    expected.saturating_sub(asked)
}

/// How many calls a judge makes in all, when `asked` of them are known already.
fn expected_judge_calls(project: &Project, scope: &Scope, asked: usize, cases: usize) -> usize {
    let config = project.config();
    if let Some(judge) = config.judge(scope) {
        if judge.method().is_computed() {
            return 0;
        }
        if asked == 0 && judge.calls == Calls::Pair {
            // A review that is still to come has about five comments, and a case about three golden ones.
            return 15 * cases;
        }
    }
    let review = Scope::within(Role::Review, scope.condition.as_deref().unwrap_or_default());
    let is_reviewed_here = config
        .reviewer(&review)
        .is_some_and(|condition| !condition.is_imported);
    if is_reviewed_here || asked == 0 {
        cases
    } else {
        asked
    }
}
