//! What each step cost: from our ledgers, or from what adopted files state.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::backend::reply::ClaudeResult;
use crate::error::Result;
use crate::model::condition::Condition;
use crate::model::evaluation::{ByName, StepSpend};
use crate::model::metadata::Metadata;
use crate::model::role::Role;
use crate::model::spend::{Charge, Tokens};
use crate::stage::Project;
use crate::workspace::layout::{self, Unit};

/// The original artifact's `raw.json`. Its parsed files repeat the cost.
#[derive(Deserialize)]
pub struct RawCall {
    #[serde(default)]
    pub raw_output: String,
    pub cost_usd: Option<f64>,
}

/// By step. An answer that two conditions share is charged once. `tokens` reads an adopted call's.
pub fn by_step(
    project: &Project,
    conditions: &[Condition],
    tokens: fn(&ClaudeResult) -> Option<Tokens>,
) -> Result<ByName<StepSpend>> {
    let (mut steps, mut seen) = (ByName::<StepSpend>::new(), BTreeSet::new());
    for unit in project.units(conditions) {
        let Some(role) = unit.role() else { continue };
        let spend = match project.files.json::<Metadata>(&unit.metadata)? {
            Some(Metadata {
                ledger: Some(mut charges),
                ..
            }) => {
                charges.retain(|charge| seen.insert(charge.envelope.clone()));
                StepSpend {
                    charges,
                    is_lumped: false,
                }
            }
            _ if matches!(role, Role::Review | Role::Judge) => {
                adopted_calls(project, &unit, tokens)?
            }
            Some(metadata) => StepSpend {
                charges: vec![Charge {
                    cost_usd: metadata.cost_usd(),
                    ..Charge::default()
                }],
                is_lumped: true,
            },
            None if project.files.list(&unit.paths[0])?.is_empty() => continue,
            None => StepSpend {
                charges: vec![Charge::default()],
                is_lumped: true,
            },
        };
        let step = steps.entry(step_name(role).to_owned()).or_default();
        *step = StepSpend::joined([&*step, &spend]);
    }
    Ok(steps)
}

fn step_name(role: Role) -> &'static str {
    match role {
        Role::Extract => "extraction",
        Role::Consolidate => "consolidation",
        other => other.name(),
    }
}

fn adopted_calls(
    project: &Project,
    unit: &Unit,
    tokens: fn(&ClaudeResult) -> Option<Tokens>,
) -> Result<StepSpend> {
    let files = project.files.list(&unit.paths[0])?;
    let mut charges = Vec::new();
    for path in &files {
        let Some((folder, name)) = path.rsplit_once('/') else {
            continue;
        };
        let stands_in = [layout::REVIEW, layout::VERDICTS].contains(&name)
            && !files.contains(&format!("{folder}/{}", layout::RAW));
        if let Some(call) = (name == layout::RAW || stands_in)
            .then(|| project.files.json::<RawCall>(path))
            .transpose()?
            .flatten()
        {
            let tokens = ClaudeResult::find(&call.raw_output)
                .as_ref()
                .and_then(tokens);
            charges.push(Charge {
                cost_usd: call.cost_usd,
                tokens,
                ..Charge::default()
            });
        }
    }
    Ok(StepSpend {
        charges,
        is_lumped: false,
    })
}
