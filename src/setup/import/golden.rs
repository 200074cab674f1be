//! Brings a golden set into a project, with the tools' reviews and the judgments that come with it.

use serde_json::{Value, json};

use super::{Destination, Import, Summary, check_cases};
use crate::error::{Error, Result};
use crate::source::golden::Benchmark;
use crate::stage;
use crate::workspace::layout;

pub fn golden(benchmark: Benchmark, to: &Destination) -> Result<(Import, Summary)> {
    let project = to.project;
    let mut summary = Summary {
        conditions: benchmark.reviews.keys().cloned().collect(),
        judges: benchmark.judgments.keys().cloned().collect(),
        warnings: benchmark.warnings,
        ..Summary::default()
    };
    let judges: Vec<Value> = summary
        .judges
        .iter()
        .map(|name| json!({"name": name, "method": "imported"}))
        .collect();
    let (mut import, config) = Import::listing(to, &summary.conditions, &judges)?;
    if !config.projects[project].is_benchmark() {
        return Err(
            Error::input(format!("project {project} is a repository's history"))
                .hint("give the golden set a name of its own"),
        );
    }
    let files = to.files(config)?;
    if !files.list(layout::IMPORTED_INSTANCES)?.is_empty() {
        return Err(
            Error::input(format!("project {project} holds task instances"))
                .hint("give the golden set a name of its own"),
        );
    }
    let stored = stage::imported_cases(&files)?;
    check_cases(
        stored
            .iter()
            .map(|case| &case.id)
            .chain(benchmark.cases.keys()),
    )?;
    summary.other_cases = stored
        .iter()
        .map(|case| case.id.clone())
        .filter(|id| !benchmark.cases.contains_key(id))
        .collect();
    for mut case in benchmark.cases.into_values() {
        summary.cases += 1;
        summary.golden_comments += case.references.len();
        // What `collect` has fetched stays.
        if case.change.is_none()
            && let Some(earlier) = stored.iter().find(|earlier| earlier.id == case.id)
        {
            case.change = earlier.change.clone();
        }
        import.file(
            files.path(&layout::imported_case(&case.id)),
            &case,
            Some("another version of this case"),
        )?;
    }
    for (tool, reviews) in &benchmark.reviews {
        summary.comments += reviews
            .reviews
            .values()
            .map(|review| review.comments.len())
            .sum::<usize>();
        import.file(
            files.path(&layout::imported_reviews(tool)),
            reviews,
            Some("other reviews by this tool"),
        )?;
    }
    for (judge, saved) in &benchmark.judgments {
        import.file(
            files.path(&layout::imported_judgments(judge)),
            saved,
            Some("other judgments by this judge"),
        )?;
    }
    Ok((import, summary))
}
