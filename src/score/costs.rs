//! What each step cost: from our ledgers, or from what adopted files state.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::backend::reply::ClaudeResult;
use crate::error::Result;
use crate::model::condition::Condition;
use crate::model::evaluation::{ByName, StepSpend, TokenCount};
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

/// Reads the tokens of an adopted call from its raw output.
type ReadTokens = fn(&ClaudeResult) -> Option<Tokens>;

/// What each step was charged. An answer that two conditions share is charged once.
pub fn by_step(
    project: &Project,
    conditions: &[Condition],
    read_tokens: ReadTokens,
) -> Result<ByName<StepSpend>> {
    let mut steps = ByName::<StepSpend>::new();
    let mut charged_envelopes = BTreeSet::new();
    for unit in project.units(conditions) {
        let Some(role) = unit.role() else { continue };
        let spend = match project.files.json::<Metadata>(&unit.metadata)? {
            Some(Metadata {
                ledger: Some(mut charges),
                ..
            }) => {
                charges.retain(|charge| charged_envelopes.insert(charge.envelope.clone()));
                StepSpend {
                    charges,
                    is_lumped: false,
                }
            }
            _ if matches!(role, Role::Review | Role::Judge) => {
                adopted_calls(project, &unit, read_tokens)?
            }
            Some(metadata) => lump_sum(metadata.cost_usd()),
            None if project.files.list(&unit.paths[0])?.is_empty() => continue,
            None => lump_sum(None),
        };
        let step = steps.entry(step_name(role).to_owned()).or_default();
        *step = StepSpend::joined([&*step, &spend]);
    }
    Ok(steps)
}

/// The `costs` of `metrics.json`. They also list the steps that ask no model.
pub fn dollars(steps: &ByName<StepSpend>, all_steps: &StepSpend) -> ByName<Option<f64>> {
    let mut costs = ByName::new();
    for (step, spend) in steps {
        costs.insert(step.clone(), spend.cost());
    }
    for free_step in ["collect", "split", "evaluate"] {
        costs.insert(free_step.to_owned(), Some(0.0));
    }
    costs.insert("grand_total".to_owned(), all_steps.cost());
    costs
}

/// The `tokens` of `metrics.json`. As in the original artifact, their grand total is of reviewing and judging alone.
pub fn tokens(steps: &ByName<StepSpend>, all_steps: &StepSpend) -> ByName<TokenCount> {
    let mut tokens = ByName::new();
    for (step, spend) in steps {
        tokens.insert(step.clone(), spend.tokens());
    }
    let experiment = StepSpend::joined(steps.get("review").into_iter().chain(steps.get("judge")));
    tokens.insert("grand_total".to_owned(), experiment.tokens());
    tokens.insert("all_steps".to_owned(), all_steps.tokens());
    tokens
}

/// One charge for a whole adopted stage, whose single calls are not known.
fn lump_sum(cost_usd: Option<f64>) -> StepSpend {
    StepSpend {
        charges: vec![Charge {
            cost_usd,
            ..Charge::default()
        }],
        is_lumped: true,
    }
}

fn step_name(role: Role) -> &'static str {
    match role {
        Role::Extract => "extraction",
        Role::Consolidate => "consolidation",
        other => other.name(),
    }
}

fn adopted_calls(project: &Project, unit: &Unit, read_tokens: ReadTokens) -> Result<StepSpend> {
    let files = project.files.list(&unit.paths[0])?;
    let mut charges = Vec::new();
    for path in &files {
        let Some((folder, name)) = path.rsplit_once('/') else {
            continue;
        };
        // A parsed file repeats the cost, so it counts only where the raw call is missing.
        let stands_in_for_raw = [layout::REVIEW, layout::VERDICTS].contains(&name)
            && !files.contains(&format!("{folder}/{}", layout::RAW));
        if name != layout::RAW && !stands_in_for_raw {
            continue;
        }
        if let Some(call) = project.files.json::<RawCall>(path)? {
            let tokens = ClaudeResult::find(&call.raw_output)
                .as_ref()
                .and_then(read_tokens);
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
