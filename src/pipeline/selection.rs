//! For a report: which part of a project's history its figures rest on, and whose comments they are.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{Result, counted};
use crate::model::case::Case;
use crate::model::funnel::LeftOut;
use crate::model::time::Moment;
use crate::stage::Project;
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
    let test_prs = counted(split.test_count, "PR");
    let mut note = match &split.cutoff {
        Some(cutoff) => format!(
            "{} merged up to {} were set aside to learn from. The cases were chosen from {test_prs} merged later",
            counted(split.tuning_count, "PR"),
            cutoff.date()
        ),
        None => format!("the cases were chosen from {test_prs}"),
    };
    let reasons = reasons_for_leaving_out(&split.revisions_left_out);
    if !reasons.is_empty() {
        note += &format!(
            ". A PR can get comments on several versions. Left out: {}",
            reasons.join(", and ")
        );
    }
    Ok(Some(note))
}

fn reasons_for_leaving_out(left_out: &LeftOut) -> Vec<String> {
    let reasons = [
        (left_out.final_revision, "merged with no further change"),
        (left_out.predates_tuning, "reviewed before that date"),
        (left_out.lost, "whose code is lost"),
        (left_out.empty_diff, "with an empty diff"),
        (left_out.later_revision, "after a PR's first"),
    ];
    reasons
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!("{} {why}", counted(count, "version")))
        .collect()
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
