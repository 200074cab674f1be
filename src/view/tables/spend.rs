//! The calls, money and tokens that each step of each project took.

use super::Reading;
use crate::model::evaluation::{Metrics, TokenCount};
use crate::model::results::{POOLED, Results};
use crate::model::role::Role;
use crate::view::table::{Cell, Columns, Table};

/// Among the costs this key is the sum of all steps, but among the tokens it is only review and judge together.
const GRAND_TOTAL: &str = "grand_total";
/// The key of the sum of all steps among the tokens.
const ALL_STEPS: &str = "all_steps";

/// `None` is unknown.
#[derive(Clone, Copy)]
struct Row<'a> {
    project: &'a str,
    step: &'a str,
    calls: Option<u128>,
    cost: Option<f64>,
    known_cost: f64,
    input_tokens: Option<u128>,
    output_tokens: Option<u128>,
}

impl<'a> Row<'a> {
    fn for_step(project: &'a str, step: &'a str, tokens: &TokenCount, cost: Option<f64>) -> Self {
        Self {
            project,
            step,
            calls: tokens.n_calls.map(|calls| calls as u128),
            cost,
            known_cost: 0.0,
            input_tokens: tokens.input_tokens.map(u128::from),
            output_tokens: tokens.output_tokens.map(u128::from),
        }
    }

    fn for_project(project: &'a str, metrics: &Metrics) -> Self {
        Self {
            known_cost: metrics.known_cost_usd,
            ..Self::for_step(
                project,
                "total",
                &metrics.tokens[ALL_STEPS],
                metrics.costs[GRAND_TOTAL],
            )
        }
    }

    fn sum(project: &'a str, rows: &[Row]) -> Self {
        Self {
            project,
            step: "total",
            calls: rows.iter().map(|row| row.calls).sum(),
            cost: rows.iter().map(|row| row.cost).sum(),
            known_cost: rows
                .iter()
                .map(|row| row.cost.unwrap_or(row.known_cost))
                .sum(),
            input_tokens: rows.iter().map(|row| row.input_tokens).sum(),
            output_tokens: rows.iter().map(|row| row.output_tokens).sum(),
        }
    }
}

pub fn table(results: &Results, reading: Reading) -> Table {
    let categorizing = Role::Categorize.name();
    let mut rows = Vec::new();
    let mut totals = Vec::new();
    for (project, metrics) in &results.projects {
        let mut steps = Vec::new();
        for (step, tokens) in &metrics.tokens {
            if step != GRAND_TOTAL && step != ALL_STEPS {
                steps.push(Row::for_step(project, step, tokens, metrics.costs[step]));
            }
        }
        // The original artifact leaves the categorising of rules out of its costs.
        let total = if reading == Reading::AsPublished && metrics.tokens.contains_key(categorizing)
        {
            steps.retain(|row| row.step != categorizing);
            Row::sum(project, &steps)
        } else {
            Row::for_project(project, metrics)
        };
        totals.push(total);
        // A benchmark that was imported with its reviews and judgments has cost nothing here.
        if !(metrics.is_benchmark && total.calls == Some(0)) {
            rows.extend(steps);
            rows.push(total);
        }
    }
    if totals.len() > 1 {
        rows.push(Row::sum(POOLED, &totals));
    }
    let mut columns = Columns::new(&rows);
    columns.add("Project", |row| row.project);
    columns.add("Step", |row| row.step);
    columns.add("Calls", |row| Cell::Total(row.calls));
    columns.add("Cost", |row| Cell::TotalCost {
        total: row.cost,
        known: row.known_cost,
    });
    columns.add("Tokens in", |row| Cell::Total(row.input_tokens));
    columns.add("Tokens out", |row| Cell::Total(row.output_tokens));
    Table::new("spend", "Cost", columns)
}
