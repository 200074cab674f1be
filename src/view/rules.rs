//! Tables about rules.

use super::document::Document;
use super::figures::{UNDEFINED, count, share};
use crate::model::evaluation::{ByName, RuleCount};
use crate::model::results::Results;
use crate::model::rule_set_name::LORE;
use crate::model::rules::{Categorization, CategorySummary, Counts, top_ten};
use crate::model::taxonomy::DIMENSIONS;

/// The columns that `kinds` fills.
const KINDS: [&str; 4] = [
    "Project-specific",
    "Lintable",
    "Partly lintable",
    "Needs a model",
];

struct Snapshot<'a> {
    project: &'a str,
    name: &'a str,
    rules: &'a RuleCount,
}

/// How many rules each snapshot has, and of what kinds.
pub(super) fn sections(document: &mut Document, results: &Results) {
    let mut snapshots = Vec::new();
    for (project, metrics) in &results.projects {
        for (name, rules) in &metrics.rules {
            snapshots.push(Snapshot {
                project,
                name,
                rules,
            });
        }
    }
    sizes_section(document, &snapshots);
    kinds_section(document, &snapshots);
    categories_section(document, &snapshots);
}

fn sizes_section(document: &mut Document, snapshots: &[Snapshot]) {
    let mut rows = Vec::new();
    for Snapshot {
        project,
        name,
        rules,
    } in snapshots
    {
        let mut row = vec![
            (*project).to_owned(),
            (*name).to_owned(),
            count(rules.source_mr_count),
            rules.n_rules.to_string(),
        ];
        for dimension in DIMENSIONS.iter() {
            row.push(match &rules.by_dimension {
                Some(counts) => counts[dimension.name].to_string(),
                None => UNDEFINED.to_owned(),
            });
        }
        rows.push(row);
    }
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
}

fn kinds_section(document: &mut Document, snapshots: &[Snapshot]) {
    let mut rows = Vec::new();
    for snapshot in snapshots {
        if let Some(summary) = &snapshot.rules.categories {
            let mut row = vec![snapshot.project.to_owned(), snapshot.name.to_owned()];
            row.extend(kinds(summary));
            rows.push(row);
        }
    }
    let mut header = vec!["Project", "Snapshot"];
    header.extend(KINDS);
    document.section("Kinds of rule", &header, 2, rows);
}

/// Snapshots of the same name are added up over the projects.
fn categories_section(document: &mut Document, snapshots: &[Snapshot]) {
    let mut by_snapshot: ByName<Counts> = ByName::new();
    for snapshot in snapshots {
        let Some(summary) = &snapshot.rules.categories else {
            continue;
        };
        for (category, count) in &summary.by_category {
            let counts = by_snapshot.entry(snapshot.name.to_owned()).or_default();
            let sum = counts.entry(category.clone()).or_default();
            *sum = sum.saturating_add(*count);
        }
    }
    let mut rows = Vec::new();
    for (name, counts) in &by_snapshot {
        for mut row in commonest(counts) {
            row.insert(0, name.clone());
            rows.push(row);
        }
    }
    document.section(
        "Commonest rule categories",
        &["Snapshot", "Category", "Rules"],
        2,
        rows,
    );
}

fn kinds(summary: &CategorySummary) -> Vec<String> {
    let share_of = |counts: &Counts, kind: &str| {
        share(counts.get(kind).copied().unwrap_or(0), summary.n_rules)
    };
    vec![
        share_of(&summary.by_generalizability, "project_specific"),
        share_of(&summary.by_lintability, "lintable"),
        share_of(&summary.by_lintability, "partially_lintable"),
        share_of(&summary.by_lintability, "requires_llm"),
    ]
}

fn commonest(counts: &Counts) -> impl Iterator<Item = Vec<String>> {
    top_ten(counts)
        .into_iter()
        .map(|(category, count)| vec![category.to_owned(), count.to_string()])
}

/// A note for each snapshot that was learned from the same PRs as an earlier one. Snapshots take the most recent
/// PRs, so two that took equally many took the same ones.
pub(super) fn same_sources(snapshots: &ByName<RuleCount>) -> Vec<String> {
    let mut notes = Vec::new();
    // `lore` differs from the others in its method, and not in its volume.
    let snapshots: Vec<_> = snapshots.iter().filter(|(name, _)| *name != LORE).collect();
    for (index, (name, rules)) in snapshots.iter().enumerate() {
        let Some(prs) = rules.source_mr_count else {
            continue;
        };
        let mut earlier = snapshots.iter().take(index);
        if let Some((twin, _)) = earlier.find(|(_, other)| other.source_mr_count == Some(prs)) {
            notes.push(format!(
                "{twin} and {name} were learned from the same {prs} PRs, so a gap between them says nothing about volume"
            ));
        }
    }
    notes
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
    for group in rules.chunk_by(|first, second| first.dimension == second.dimension) {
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
