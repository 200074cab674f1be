//! For a report: which part of a project's history its figures rest on, and whose comments they are.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{Result, counted};
use crate::model::case::Case;
use crate::model::funnel::LeftOut;
use crate::model::time::Moment;
use crate::stage::Project;
use crate::view::funnel::revisions_left_out;
use crate::workspace::layout::Unit;

/// With fewer reference comments, one writer's share says nothing.
const FEWEST_FOR_A_SHARE: usize = 10;

#[derive(Deserialize)]
struct SplitMetadata {
    outputs: SplitOutputs,
}

#[derive(Deserialize)]
struct SplitOutputs {
    tuning_count: usize,
    test_count: usize,
    cutoff: Option<Moment>,
    revisions_left_out: LeftOut,
}

pub fn notes(project: &Project, cases: &[Case]) -> Result<Vec<String>> {
    if project.is_benchmark() {
        return Ok(Vec::new());
    }
    let notes = [split_note(project)?, main_writer_note(project, cases)?];
    Ok(notes
        .into_iter()
        .flatten()
        .map(|note| format!("{}: {note}", project.name))
        .collect())
}

/// An adopted split does not say what it left out.
fn split_note(project: &Project) -> Result<Option<String>> {
    let path = Unit::split().metadata;
    if !project.files.is_ours(&path)? {
        return Ok(None);
    }
    let Some(SplitMetadata { outputs: split }) = project.files.json(&path)? else {
        return Ok(None);
    };
    let mut note = format!("the cases come from {}", counted(split.test_count, "PR"));
    if let Some(cutoff) = &split.cutoff {
        note += &format!(
            ", merged after the {} for tuning, which end on {}",
            split.tuning_count,
            cutoff.date()
        );
    }
    let mut left_out = revisions_left_out(&split.revisions_left_out).to_vec();
    left_out.retain(|(count, _)| *count > 0);
    if !left_out.is_empty() {
        let reasons: Vec<String> = left_out
            .iter()
            .map(|(count, why)| format!("{why}: {count}"))
            .collect();
        note += &format!(
            ". Some of their commented revisions are not cases ({})",
            reasons.join(", ")
        );
    }
    Ok(Some(note))
}

/// In many projects one or two people do most of the reviewing.
fn main_writer_note(project: &Project, cases: &[Case]) -> Result<Option<String>> {
    // A pseudonym holds within one PR, so comments cannot be counted by it.
    if project.is_pseudonymized()? {
        return Ok(None);
    }
    let mut by_writer: BTreeMap<&str, usize> = BTreeMap::new();
    for reference in cases.iter().flat_map(|case| &case.references) {
        *by_writer.entry(&reference.author).or_default() += 1;
    }
    let total: usize = by_writer.values().sum();
    let most = by_writer.values().copied().max().unwrap_or(0);
    if total < FEWEST_FOR_A_SHARE || most * 2 < total {
        return Ok(None);
    }
    Ok(Some(format!(
        "one person wrote {most} of the {total} reference comments, so recall largely measures agreement with them"
    )))
}
