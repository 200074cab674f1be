//! The plan of a live run, from a derivation that could use only the recorded answers.

use super::job::Job;
use super::{Derivation, Goal};
use crate::backend::estimate::{Basis, Estimator};
use crate::error::Result;
use crate::metrics::power;
use crate::model::slot::{Scope, Slot};

use crate::model::judge::Calls;
use crate::model::plan::{Plan, PlannedCall, PlannedStage, Power};
use crate::model::role::Role;
use crate::model::rule_set_name::{RuleSetName, Volume};
use crate::model::shard::Shard;
use crate::score::comparisons;
use crate::stage::{self, Miss, Project};
use crate::tune::funnel;
use crate::workspace::layout::{self, Unit};

pub fn make(
    derivation: &Derivation,
    job: &impl Job,
    shard: Option<Shard>,
    estimator: &Estimator,
) -> Result<Plan> {
    let (misses, mut stages) = (derivation.misses(), Vec::new());
    for project in derivation
        .projects
        .iter()
        .filter(|project| !project.log().misses.is_empty())
    {
        let sizes = Sizes::estimate(project);
        for unit in job.units(project) {
            let is_done =
                project.log().derived.contains(&unit.name) || project.is_adopted(&unit)?;
            let Some(scope) = unit.scope.as_ref().filter(|_| !is_done) else {
                continue;
            };
            let is_own = |miss: &&Miss| {
                Slot::parse(&miss.slot)
                    .is_some_and(|slot| slot.project == project.name && slot.scope == *scope)
            };
            let own: Vec<&Miss> = misses.iter().filter(is_own).collect();
            let later = later_calls(project, &unit, scope, &sizes);
            let later = match shard {
                Some(shard) if !shard.takes(scope.role) => 0,
                shard => later.div_ceil(shard.map_or(1, |shard| shard.count as usize)),
            };
            let blank = project.asker.blank_request(scope)?;
            let requests = own
                .iter()
                .map(|miss| &miss.request)
                .chain(std::iter::repeat_n(&blank, later));
            stages.extend((!own.is_empty() || later > 0).then(|| {
                PlannedStage {
                    project: project.name.to_owned(),
                    stage: unit.name.clone(),
                    agent: blank.agent.clone(),
                    model: blank.model.clone(),
                    calls: own.len(),
                    later_calls: later,
                    estimated_cost_usd: requests
                        .map(|request| Some(estimator.cost(request)?.0))
                        .sum(),
                    is_from_earlier_calls: estimator
                        .cost(&blank)
                        .is_some_and(|(_, basis)| basis == Basis::EarlierCalls),
                }
            }));
        }
    }
    // The user's leave and the caps rest on the stages, so no call may stand outside them.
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
    })
}

fn expected_power(derivation: &Derivation, goal: &Goal) -> Option<Power> {
    let mut sizes = Vec::new();
    let compares = |project: &&Project| {
        !project.is_benchmark() && comparisons::set_ups(&project.config().conditions).len() > 1
    };
    for project in derivation.projects.iter().filter(compares) {
        // A split on disk may be older than the collected PRs, so it counts only if this run stands on it.
        let is_split = !matches!(goal, Goal::Everything)
            || project.log().derived.contains(&Unit::split().name)
            || project.is_adopted(&Unit::split()).ok()?;
        let revisions = if is_split {
            project.testable_revisions()
        } else {
            funnel::expected_cases(project)
        }
        .ok()?;
        let prs = revisions.chunk_by(|a, b| a.pr_number == b.pr_number);
        sizes.extend(prs.map(|pr| pr.iter().map(|it| it.thread_count).sum::<usize>()));
    }
    let (n_prs, n_comments) = (sizes.len(), sizes.iter().sum());
    (n_prs > 0 && matches!(goal, Goal::Everything | Goal::Experiment { .. })).then(|| Power {
        n_prs,
        n_comments,
        smallest_detectable: power::smallest_detectable(power::USUAL_VARIANCE, 0.0, &sizes),
        to_detect: power::needed(power::USUAL_VARIANCE, 0.0, n_comments as f64 / n_prs as f64),
    })
}

/// How large each stage will be at most, going by the collected PRs until the split is known.
struct Sizes {
    prs: usize,
    tuning_prs: usize,
    cases: usize,
}

impl Sizes {
    fn estimate(project: &Project) -> Self {
        let (prs, tuning_prs, cases) = funnel::count(project).map_or((0, 0, 0), |it| {
            (it.prs, it.tuning_prs, it.testable_revisions)
        });
        let tuning_prs = project
            .split_list(layout::TUNING_LIST)
            .map_or(tuning_prs, |list| list.len());
        let imported = project.is_benchmark().then(|| {
            let cases = stage::imported_cases(&project.inputs).unwrap_or_default();
            cases
                .iter()
                .filter(|case| !project.exclusions().has_case(&case.id))
                .count()
        });
        let cases = imported.unwrap_or_else(|| {
            project
                .testable_revisions()
                .map_or(cases, |cases| cases.len())
        });
        if project.is_trial() {
            Self {
                prs,
                tuning_prs: 2,
                cases: 1,
            }
        } else {
            Self {
                prs,
                tuning_prs,
                cases,
            }
        }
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
        Role::Judge
            if project
                .config()
                .judge(scope)
                .is_some_and(|it| it.method().is_by_rule()) =>
        {
            0
        }
        // A review that is still to come has about five comments, and a case about three golden ones.
        Role::Judge
            if asked == 0
                && project
                    .config()
                    .judge(scope)
                    .is_some_and(|it| it.calls == Calls::Pair) =>
        {
            15 * sizes.cases
        }
        Role::Judge
            if project
                .config()
                .reviewer(&review_of(scope))
                .is_some_and(|it| !it.is_imported)
                || asked == 0 =>
        {
            sizes.cases
        }
        Role::Judge => asked,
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

fn review_of(judging: &Scope) -> Scope {
    Scope::within(
        Role::Review,
        judging.condition.as_deref().unwrap_or_default(),
    )
}
