//! Counts the rules of each snapshot that a project's conditions review with.

use serde::Deserialize;

use crate::error::Result;
use crate::model::evaluation::{ByName, RuleCount};
use crate::model::metadata::{Metadata, entries};
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::{CategorySummary, RuleSet};
use crate::model::taxonomy::DIMENSIONS;
use crate::stage::{Project, Snapshot};
use crate::workspace::layout::{self, Unit};

#[derive(Deserialize)]
struct Categorized {
    summary: Option<CategorySummary>,
}

pub fn by_snapshot(project: &Project, snapshots: &[RuleSetName]) -> Result<ByName<RuleCount>> {
    let mut counts = ByName::new();
    for snapshot in snapshots {
        if let Some(count) = count(project, snapshot)? {
            counts.insert(snapshot.name().to_owned(), count);
        }
    }
    Ok(counts)
}

/// Where the rules themselves are not at hand, their metadata may still state how many there were.
fn count(project: &Project, snapshot: &RuleSetName) -> Result<Option<RuleCount>> {
    let path = Unit::consolidation(snapshot).metadata;
    let metadata = project.files.json::<Metadata>(&path)?.unwrap_or_default();
    let rules = match project.snapshot(snapshot)? {
        Snapshot::Learned(rules) => Some(rules),
        Snapshot::Failed | Snapshot::Absent => None,
    };
    let counted = rules.as_ref().map(|rules| rules.rules().len());
    let Some(n_rules) = counted.or(metadata.get(entries::CONSOLIDATED_RULES)) else {
        return Ok(None);
    };
    let categorized = project
        .files
        .json::<Categorized>(&layout::categorized(snapshot.name(), ".json"))?;
    Ok(Some(RuleCount {
        n_rules: n_rules as u64,
        source_mr_count: metadata.get(entries::SOURCE_PRS).map(|count| count as u64),
        by_dimension: rules.as_ref().map(by_dimension),
        categories: categorized.and_then(|categorized| categorized.summary),
    }))
}

fn by_dimension(rules: &RuleSet) -> ByName<usize> {
    DIMENSIONS
        .iter()
        .map(|dimension| {
            (
                dimension.name.to_owned(),
                rules.within(dimension.name).count(),
            )
        })
        .collect()
}
