//! The calls, money and tokens that each step of each project took.

use crate::model::evaluation::{Metrics, TokenCount};
use crate::model::results::{POOLED, Results};
use crate::view::table::{Cell, Columns, Table};

/// Among the costs this key is the sum of all steps, but among the tokens it is only review and judge together.
const GRAND_TOTAL: &str = "grand_total";
/// The key of the sum of all steps among the tokens.
const ALL_STEPS: &str = "all_steps";

/// `None` is unknown.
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

    fn for_all_projects(results: &Results) -> Self {
        let totals: Vec<Row> = results
            .projects
            .iter()
            .map(|(project, metrics)| Row::for_project(project, metrics))
            .collect();
        Self {
            project: POOLED,
            step: "total",
            calls: totals.iter().map(|total| total.calls).sum(),
            cost: totals.iter().map(|total| total.cost).sum(),
            known_cost: totals.iter().map(|total| total.known_cost).sum(),
            input_tokens: totals.iter().map(|total| total.input_tokens).sum(),
            output_tokens: totals.iter().map(|total| total.output_tokens).sum(),
        }
    }
}

pub fn table(results: &Results) -> Table {
    let mut rows = Vec::new();
    for (project, metrics) in &results.projects {
        // A benchmark that was imported with its reviews and judgments has cost nothing here.
        if metrics.is_benchmark && metrics.tokens[ALL_STEPS].n_calls == Some(0) {
            continue;
        }
        for (step, tokens) in &metrics.tokens {
            match step.as_str() {
                GRAND_TOTAL => {}
                ALL_STEPS => rows.push(Row::for_project(project, metrics)),
                _ => rows.push(Row::for_step(project, step, tokens, metrics.costs[step])),
            }
        }
    }
    if results.projects.len() > 1 {
        rows.push(Row::for_all_projects(results));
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
