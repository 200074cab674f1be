//! Changes to the reviewer in daily use. They are in no result, so `diff` can only point to them.

use super::Source;
use crate::error::Result;
use crate::pipeline::branch::reviewer;
use crate::workspace::{layout, text};

pub(super) fn warnings(first: &Source, second: &Source) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    let usual = |side: &Source| reviewer::condition(&side.workspace.config, None).ok();
    if first.workspace.config.default_condition != second.workspace.config.default_condition
        && let (Some(old), Some(new)) = (usual(first), usual(second))
        && old != new
    {
        let (old, new) = (old.name(), new.name());
        warnings.push(format!(
            "`default_condition` was {old} and is {new}, which this does not compare; `relo diff {old} {new}` does"
        ));
    }
    if edits_and_updates(first)? != edits_and_updates(second)? {
        warnings.push(
            "the edits or updates of the rules have changed, and no result measures those"
                .to_owned(),
        );
    }
    Ok(warnings)
}

/// The texts of those of its files that are there.
fn edits_and_updates(side: &Source) -> Result<Vec<String>> {
    let config = &side.workspace.config;
    let mut paths = vec![config.folder.join(layout::RULE_EDITS)];
    for project in config.projects.keys() {
        for rule_set in &config.learned_snapshots() {
            paths.push(
                side.workspace
                    .root
                    .join(project)
                    .join(layout::updated_rules(rule_set)),
            );
        }
    }
    let mut texts = Vec::new();
    for path in paths {
        texts.extend(text::read(&path)?.as_deref().map(text::normalized));
    }
    Ok(texts)
}
