//! What the recall took: comments, money and tokens.

use super::document::Document;
use super::figures::{UNKNOWN, cost, count, estimate, share_within};
use super::results::by_condition;
use crate::model::results::Results;

pub fn of_recall(document: &mut Document, results: &Results) {
    let rows = by_condition(results, |scores, condition| {
        let (counts, estimates) = (&scores.counts[condition], &scores.estimates[condition]);
        let is_priced = estimates.cost_per_case.value.is_some() || counts.cases == 0;
        vec![
            estimate(estimates.comments_per_case, 1),
            share_within(
                counts.matched_ai_comments,
                counts.ai_comments,
                estimates.matched_share.interval,
            ),
            if is_priced {
                estimate(estimates.cost_per_catch, 2)
            } else {
                UNKNOWN.to_owned()
            },
            share_within(
                counts.same_line_no_match,
                counts.total - counts.matches,
                estimates.same_line_share.interval,
            ),
        ]
    });
    let header = [
        "Project",
        "Condition",
        "Comments a case",
        "Matched",
        "Dollars a catch",
        "Misses with one on the line",
    ];
    if document.section("The price of recall", &header, 2, rows) {
        document.paragraph(
            "An AI comment that matched no reference comment is unmatched. It need not be wrong.",
        );
    }
}

pub fn spend(document: &mut Document, results: &Results) {
    let mut rows = Vec::new();
    // What was imported whole has cost nothing here.
    for (project, metrics) in results
        .projects
        .iter()
        .filter(|(_, it)| it.tokens["all_steps"].n_calls != Some(0) || !it.is_benchmark)
    {
        for (step, tokens) in metrics
            .tokens
            .iter()
            .filter(|(step, _)| *step != "grand_total")
        {
            let (step, usd) = match metrics.costs.get(step) {
                Some(usd) => (step.as_str(), cost(*usd, 0.0)),
                None => (
                    "total",
                    cost(metrics.costs["grand_total"], metrics.known_cost_usd),
                ),
            };
            rows.push(vec![
                project.clone(),
                step.to_owned(),
                count(tokens.n_calls),
                usd,
                count(tokens.input_tokens),
                count(tokens.output_tokens),
            ]);
        }
    }
    if results.projects.len() > 1 {
        let all = || {
            results
                .projects
                .values()
                .map(|metrics| (metrics, &metrics.tokens["all_steps"]))
        };
        rows.push(vec![
            crate::model::results::POOLED.to_owned(),
            "total".to_owned(),
            count(
                all()
                    .map(|(_, tokens)| tokens.n_calls)
                    .sum::<Option<usize>>(),
            ),
            cost(
                all().map(|(metrics, _)| metrics.costs["grand_total"]).sum(),
                all().map(|(metrics, _)| metrics.known_cost_usd).sum(),
            ),
            count(
                all()
                    .map(|(_, tokens)| tokens.input_tokens.map(u128::from))
                    .sum::<Option<u128>>(),
            ),
            count(
                all()
                    .map(|(_, tokens)| tokens.output_tokens.map(u128::from))
                    .sum::<Option<u128>>(),
            ),
        ]);
    }
    document.section(
        "Cost",
        &[
            "Project",
            "Step",
            "Calls",
            "Cost",
            "Tokens in",
            "Tokens out",
        ],
        2,
        rows,
    );
}
