//! Tables about rules.

use super::document::Document;
use super::figures::{UNDEFINED, count, share};
use crate::model::evaluation::{ByName, RuleCount};
use crate::model::results::Results;
use crate::model::rules::{Categorization, CategorySummary, Counts, top_ten};
use crate::model::taxonomy::DIMENSIONS;

/// How many rules each snapshot has, and of what kinds.
pub(super) fn counts(document: &mut Document, results: &Results) {
    let all = || {
        results.projects.iter().flat_map(|(project, metrics)| {
            metrics
                .rules
                .iter()
                .map(move |(name, rules)| (project, name, rules))
        })
    };
    let rows = all().map(|(project, snapshot, rules)| {
        let within = |name: &str| {
            rules
                .by_dimension
                .as_ref()
                .map_or(UNDEFINED.to_owned(), |by| by[name].to_string())
        };
        let first = [
            project.clone(),
            snapshot.clone(),
            count(rules.source_mr_count),
            rules.n_rules.to_string(),
        ];
        first
            .into_iter()
            .chain(DIMENSIONS.iter().map(|dimension| within(dimension.name)))
            .collect()
    });
    let header = [
        "Project",
        "Snapshot",
        "From PRs",
        "Rules",
        "Defect",
        "Maintainability",
        "Performance",
        "Style",
    ];
    document.section("Rules", &header, 2, rows);

    let categorized = || {
        all().filter_map(|(project, snapshot, rules)| {
            Some((project, snapshot, rules.categories.as_ref()?))
        })
    };
    let rows = categorized().map(|(project, snapshot, summary)| {
        [vec![project.clone(), snapshot.clone()], kinds(summary)].concat()
    });
    document.section(
        "Kinds of rule",
        &[&["Project", "Snapshot"], &KINDS[..]].concat(),
        2,
        rows,
    );

    let mut by_snapshot: ByName<Counts> = ByName::new();
    for (_, snapshot, summary) in categorized() {
        for (category, count) in &summary.by_category {
            let sum = by_snapshot
                .entry(snapshot.clone())
                .or_default()
                .entry(category.clone())
                .or_default();
            *sum = sum.saturating_add(*count);
        }
    }
    let rows = by_snapshot.iter().flat_map(|(snapshot, counts)| {
        commonest(counts).map(|row| [vec![snapshot.clone()], row].concat())
    });
    document.section(
        "Commonest rule categories",
        &["Snapshot", "Category", "Rules"],
        2,
        rows,
    );
}

const KINDS: [&str; 4] = [
    "Project-specific",
    "Lintable",
    "Partly lintable",
    "Needs a model",
];

fn kinds(summary: &CategorySummary) -> Vec<String> {
    let part = |counts: &Counts, kind: &str| {
        share(counts.get(kind).copied().unwrap_or(0), summary.n_rules)
    };
    let lintability = ["lintable", "partially_lintable", "requires_llm"]
        .map(|kind| part(&summary.by_lintability, kind));
    [part(&summary.by_generalizability, "project_specific")]
        .into_iter()
        .chain(lintability)
        .collect()
}

fn commonest(counts: &Counts) -> impl Iterator<Item = Vec<String>> {
    top_ten(counts)
        .into_iter()
        .map(|(category, count)| vec![category.to_owned(), count.to_string()])
}

/// Snapshots take the most recent PRs, so two that took equally many took the same ones.
pub(super) fn same_sources(rules: &ByName<RuleCount>) -> impl Iterator<Item = String> {
    rules.iter().enumerate().filter_map(|(at, (name, own))| {
        let prs = own.source_mr_count?;
        let (twin, _) = rules.iter().take(at).find(|(_, other)| other.source_mr_count == Some(prs))?;
        Some(format!(
            "{twin} and {name} were learned from the same {prs} PRs, so a gap between them says nothing about volume"
        ))
    })
}

/// `<snapshot>_categorized.md`
pub fn categorized(
    project: &str,
    snapshot: &str,
    summary: &CategorySummary,
    rules: &[Categorization],
) -> Document {
    let mut document = Document::default();
    document.section(
        &format!("The {} rules of {project}/{snapshot}", summary.n_rules),
        &KINDS,
        0,
        [kinds(summary)],
    );
    document.section(
        "Commonest categories",
        &["Category", "Rules"],
        1,
        commonest(&summary.by_category),
    );
    for group in rules.chunk_by(|a, b| a.dimension == b.dimension) {
        document.heading(group[0].dimension);
        document.list(group.iter().map(|rule| {
            let sources: String = rule
                .source_prs
                .iter()
                .map(|number| format!(", PR {number}"))
                .collect();
            format!(
                "{} *({}, {}, {}{sources})*",
                rule.rule, rule.category, rule.generalizability, rule.lintability
            )
        }));
    }
    document
}
