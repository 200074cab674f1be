//! The caps of a live run, from the command line and from the config's `total_budget`.

use crate::backend::estimate::Estimator;
use crate::backend::meter::Caps;
use crate::config::Agent;
use crate::error::{Error, Result};
use crate::model::plan::Plan;
use crate::stage::Workspace;

/// Refuses a cap on cost that it could not keep.
pub fn of(
    workspace: &Workspace,
    plan: &Plan,
    estimator: &Estimator,
    max_cost: Option<f64>,
    max_calls: Option<usize>,
) -> Result<Caps> {
    let config = &workspace.config;
    let mut caps: Vec<(f64, String)> = max_cost.map(|usd| (usd, format!("--max-cost {usd}"))).into_iter().collect();
    if let Some(budget) = config.total_budget {
        let spent = estimator.spent() + workspace.store().unrecorded_cost()?;
        caps.push((
            budget.0 - spent,
            format!("total_budget {}, of which ${spent:.2} was spent before this run", budget.0),
        ));
    }
    let cost = caps.into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    for stage in plan.stages.iter().filter(|_| cost.is_some()) {
        let (agent, price) = (config.agent_named(&stage.agent).ok(), config.prices.get(&stage.agent, &stage.model));
        let counts_tokens = matches!(agent, Some(Agent::Codex { .. } | Agent::Gemini { .. } | Agent::Http(_)));
        if !matches!(agent, Some(Agent::ClaudeCode { .. }))
            && !price.is_some_and(|price| counts_tokens || price.of(None).is_some())
        {
            let name = if stage.model.is_empty() || !counts_tokens { &stage.agent } else { &stage.model };
            let example = if counts_tokens { "{input: 1.25, output: 10}" } else { "{per_call: 0.05}" };
            return Err(Error::input(format!(
                "a cap on cost cannot be kept, since agent {} has no price",
                stage.agent
            ))
            .hint(format!("add `prices: {{{name}: {example}}}` to the config, or use --max-calls")));
        }
    }
    Ok(Caps { cost, calls: max_calls })
}
