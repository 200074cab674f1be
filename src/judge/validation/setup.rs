//! Draws the sample, or more of it. What was drawn before stays as it is.
//!
//! A stratum holds one project's matches, or its misses, over all conditions. The target is divided evenly among the
//! strata, rounding up. Once a stratum has gained or lost verdicts, the target can grow only if the old draw still
//! comes first in the new order.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::entries::{blank, fields, prompt_version, sample, save};
use super::{MANIFEST, SAMPLES, Validation, home, review_name, start_again};
use crate::error::{Error, Result};
use crate::judge::case_studies::{Judged, Judgments};
use crate::metrics::agreement::draw;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::validation::manifest::{
    CLASSES, Manifest, class_name, sample_key, sample_name, stratum_name,
};
use crate::model::validation::{Cell, Setup};
use crate::model::verdict::Finding;
use crate::recipe;
use crate::stage::{Project, Workspace};

const SEED: i64 = 42;
const TARGET: usize = 54;
const TRIAL_TARGET: usize = 3;

/// What is not given is as the manifest has it.
pub struct Options {
    pub target: Option<usize>,
    pub seed: Option<i64>,
    pub writes: bool,
}

pub fn run<'a>(
    workspace: &Workspace,
    projects: &'a [Project<'a>],
    options: &Options,
) -> Result<Setup> {
    let pools = super::required_pools(projects)?;
    let old = super::manifest(workspace)?;
    let mut manifest = old
        .clone()
        .unwrap_or_else(|| blank(options.seed.unwrap_or(SEED)));
    let usual = if workspace.is_trial {
        TRIAL_TARGET
    } else {
        TARGET
    };
    let target = options
        .target
        .unwrap_or(old.as_ref().map_or(usual, |old| old.pooled_target));
    let locked = |problem: String, flag: &str| {
        Error::in_file(&home(workspace).join(MANIFEST), problem)
            .hint(format!("leave out {flag}, or {}", start_again()))
    };
    if options
        .seed
        .is_some_and(|seed| seed != manifest.master_seed)
    {
        return Err(locked(
            format!("the seed is locked at {}", manifest.master_seed),
            "--seed",
        ));
    }
    if target < manifest.pooled_target {
        return Err(locked(
            format!(
                "the target is {}, and can only grow",
                manifest.pooled_target
            ),
            "--target",
        ));
    }

    let before = manifest.samples.len();
    let is_new = |pool: &Judgments| {
        !manifest
            .strata
            .contains_key(&stratum_name(pool.project.name, Finding::Match))
    };
    if target > manifest.pooled_target || pools.iter().any(is_new) {
        extend(&mut manifest, workspace, &pools, target)?;
        if options.writes {
            save(workspace, &manifest)?;
        }
    }
    // After the manifest, so that running again completes a setup that was cut short.
    let validation = Validation::open(&manifest, &pools)?;
    if options.writes {
        for folder in &validation.folders {
            folder.fill()?;
        }
    }
    Ok(Setup {
        master_seed: manifest.master_seed,
        pooled_target: manifest.pooled_target,
        strata: (manifest.strata.iter())
            .map(|(name, stratum)| {
                (
                    name.clone(),
                    Cell {
                        pool_size: stratum.pool_size,
                        drawn: stratum.sample_keys.len(),
                    },
                )
            })
            .collect(),
        n_samples: manifest.samples.len(),
        n_new_samples: manifest.samples.len() - before,
        n_expected: manifest
            .samples
            .iter()
            .map(|sample| sample.verdicts.len())
            .sum(),
    })
}

fn extend(
    manifest: &mut Manifest,
    workspace: &Workspace,
    pools: &[Judgments],
    target: usize,
) -> Result<()> {
    // A project that was drawn from keeps its share of the target, even if its data is not here.
    let mut cells: BTreeSet<String> = manifest.strata.keys().cloned().collect();
    cells.extend(
        pools
            .iter()
            .flat_map(|pool| CLASSES.map(|class| stratum_name(pool.project.name, class))),
    );
    let per_cell = target.div_ceil(cells.len());
    let mut chosen = IndexMap::new();
    for (pool, class) in pools
        .iter()
        .flat_map(|pool| CLASSES.map(|class| (pool, class)))
    {
        let project = pool.project;
        let name = stratum_name(project.name, class);
        let seed = draw::stratum_seed(manifest.master_seed, project.name, class_name(class));
        let mut verdicts = shuffled(pool, class, seed);
        let stratum = manifest.strata.entry(name.clone()).or_default();
        let pool_size = verdicts.len();
        let own_target = per_cell.max(stratum.sample_keys.len());
        verdicts.truncate(own_target);
        let keys: Vec<_> = verdicts
            .iter()
            .map(|(judged, index)| sample_key(&review_name(project, judged), *index))
            .collect();
        if !keys.starts_with(&stratum.sample_keys) {
            let problem = format!(
                "the verdicts of {name} have changed since the draw, so it cannot be continued"
            );
            return Err(
                Error::in_file(&home(workspace).join(MANIFEST), problem).hint(format!(
                    "restore the conditions and verdicts as they were, or {}",
                    start_again()
                )),
            );
        }
        stratum.pool_size = pool_size;
        stratum.sample_keys = keys;
        let facts = json!({"per_cell_seed": seed, "per_cell_target": own_target, "census": own_target >= pool_size});
        stratum.other.extend(fields(facts));
        for (judged, _) in verdicts {
            chosen.insert(review_name(project, judged), (project, judged));
        }
    }
    chosen.retain(|review, _| {
        !manifest
            .samples
            .iter()
            .any(|sample| sample.review() == review)
    });
    let mut chosen: Vec<_> = chosen.into_values().collect();
    draw::shuffle(&mut chosen, draw::order_seed(manifest.master_seed));
    let mut id = manifest
        .samples
        .iter()
        .map(|sample| sample.sample_id)
        .max()
        .unwrap_or(0);
    for (project, judged) in chosen {
        id = id.saturating_add(1);
        let folder = home(workspace).join(SAMPLES).join(sample_name(id));
        if folder.exists() {
            return Err(Error::in_file(
                &folder,
                "the manifest does not list it, so its labels are for some other review",
            )
            .hint(format!("restore the manifest, or {}", start_again())));
        }
        manifest.samples.push(sample(id, project, judged));
    }
    manifest.pooled_target = target;
    manifest.other.insert(
        "derived_per_cell_target_at_latest_setup".to_owned(),
        per_cell.into(),
    );
    manifest
        .other
        .entry("judge_prompt_version_at_setup")
        .or_insert(
            workspace
                .prompts
                .version(recipe::templates(
                    &workspace.config,
                    &Scope::for_role(Role::Judge),
                ))
                .into(),
        );
    if let Value::Object(projects) = manifest.other.entry("projects").or_insert(json!({})) {
        for pool in pools {
            projects
                .entry(pool.project.name)
                .or_insert(json!({"judge_prompt_version_at_run": prompt_version(pool)?}));
        }
    }
    manifest.check().map_err(|problem| {
        Error::in_file(&home(workspace).join(MANIFEST), problem).hint(start_again())
    })
}

/// A stratum's whole pool, in the order in which it is drawn.
fn shuffled<'a>(pool: &'a Judgments, class: Finding, seed: u64) -> Vec<(&'a Judged, usize)> {
    let mut own = Vec::new();
    for judged in &pool.all {
        for verdict in &judged.verdicts {
            if verdict.verdict == class {
                own.push((judged, verdict.human_comment_index));
            }
        }
    }
    own.sort_by_key(|(judged, index)| (judged.condition.name(), &judged.case.id, *index));
    draw::shuffle(&mut own, seed);
    own
}
