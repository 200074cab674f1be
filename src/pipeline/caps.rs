//! The caps of a live run, from the command line and from the config's `total_budget`.

use crate::backend::estimate::Estimator;
use crate::backend::meter::Caps;
use crate::config::{Config, CostReport};
use crate::error::{Error, Result};
use crate::model::plan::{Plan, PlannedStage};
use crate::model::shard::Shard;
use crate::stage::Workspace;

/// What the command line says.
pub struct Limits {
    pub cost: Option<f64>,
    pub calls: Option<usize>,
    pub jobs: Option<u16>,
    pub shard: Option<Shard>,
}

/// Chooses the lowest cap on cost, and refuses it if some agent's calls have no known cost.
pub fn decide(
    workspace: &Workspace,
    plan: &Plan,
    estimator: &Estimator,
    limits: &Limits,
) -> Result<Caps> {
    let config = &workspace.config;
    let mut caps: Vec<(f64, String)> = Vec::new();
    if let Some(usd) = limits.cost {
        caps.push((usd, format!("--max-cost {usd}")));
    }
    if let Some(budget) = config.total_budget {
        let mut spent = estimator.spent() + workspace.store().unrecorded_cost()?;
        for store in &workspace.other_stores {
            spent += Estimator::from_store(store, &config.prices)?.spent();
            spent += store.unrecorded_cost()?;
        }
        // Shards spend side by side, so each gets its part of what is left.
        let shards = limits.shard.map_or(1, |shard| shard.count);
        caps.push((
            (budget.0 - spent) / shards as f64,
            format!(
                "total_budget {}, of which ${spent:.2} was spent before this run",
                budget.0
            ),
        ));
    }
    let cost = caps
        .into_iter()
        .min_by(|(first, _), (second, _)| first.total_cmp(second));
    if cost.is_some() {
        // Most tools cost nothing, and the plan says how a cap counts them.
        for stage in plan
            .stages
            .iter()
            .filter(|stage| !plan.tools.contains(&stage.agent))
        {
            require_known_cost(config, stage)?;
        }
    }
    let workers = u32::from(config.concurrency.extraction_workers.get())
        + u32::from(config.concurrency.review_workers.get());
    Ok(Caps {
        cost,
        calls: limits.calls,
        jobs: limits.jobs.map_or(workers, u32::from),
    })
}

fn require_known_cost(config: &Config, stage: &PlannedStage) -> Result<()> {
    let cost_report = config.agent_properties(&stage.agent).cost_report;
    let price = config.prices.get(&stage.agent, &stage.model);
    let is_cost_known = match cost_report {
        CostReport::Dollars => true,
        CostReport::Tokens => price.is_some(),
        CostReport::Nothing => price.is_some_and(|price| price.cost(None).is_some()),
    };
    if is_cost_known {
        return Ok(());
    }
    let counts_tokens = cost_report == CostReport::Tokens;
    let name = if stage.model.is_empty() || !counts_tokens {
        &stage.agent
    } else {
        &stage.model
    };
    let example = if counts_tokens {
        "{input: 1.25, output: 10}"
    } else {
        "{per_call: 0.05}"
    };
    Err(Error::input(format!(
        "a cap on cost cannot be kept, since agent {} has no price",
        stage.agent
    ))
    .hint(format!(
        "add `prices: {{{name}: {example}}}` to the config, or use --max-calls"
    )))
}
