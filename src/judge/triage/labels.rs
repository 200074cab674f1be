//! A rater's labels of triaged comments, and how far triage agrees with them.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Triaged;
use crate::error::{Error, Result, counted};
use crate::metrics::kappa;
use crate::model::triage::{self, Kind, Label, NamedComment, SortedComment, TriageAgreement};
use crate::review::cases;
use crate::stage::Project;
use crate::workspace::{json, layout, text};

const FORMAT: u32 = 1;

pub type Labels = BTreeMap<NamedComment, Label>;

/// `triage_labels.json`
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    labels: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    #[serde(flatten)]
    comment: NamedComment,
    label: Label,
    /// A rater's own notes are kept.
    #[serde(flatten)]
    other_fields: serde_json::Map<String, serde_json::Value>,
}

fn entries(project: &Project) -> Result<Vec<Entry>> {
    let path = project.inputs.path(layout::TRIAGE_LABELS);
    match text::read(&path)? {
        Some(content) => Ok(json::parse_versioned::<File>(&path, &content, FORMAT)?.labels),
        None => Ok(Vec::new()),
    }
}

pub fn load(project: &Project) -> Result<Labels> {
    let mut labels = Labels::new();
    for Entry { comment, label, .. } in entries(project)? {
        let case = comment.case.clone();
        if let Some(earlier) = labels.insert(comment.normalized(), label)
            && earlier != label
        {
            let problem = format!("a comment on {case} is labelled both `{earlier}` and `{label}`");
            return Err(Error::in_file(
                &project.inputs.path(layout::TRIAGE_LABELS),
                problem,
            ));
        }
    }
    Ok(labels)
}

/// Adds one label to the file, or changes it.
pub fn save(project: &Project, comment: &NamedComment, label: Label) -> Result<()> {
    let mut labels = entries(project)?;
    let mut is_new = true;
    for entry in &mut labels {
        if entry.comment.clone().normalized() == *comment {
            entry.label = label;
            is_new = false;
        }
    }
    if is_new {
        labels.push(Entry {
            comment: comment.clone(),
            label,
            other_fields: serde_json::Map::new(),
        });
    }
    let file = File {
        format: FORMAT,
        labels,
    };
    text::write(
        &project.inputs.path(layout::TRIAGE_LABELS),
        &json::pretty(&file),
    )
}

/// The comments of one PR, by whether the rater and triage find that they hold.
#[derive(Clone, Copy, Default)]
struct Outcomes {
    both_hold: usize,
    only_rater_holds: usize,
    only_triage_holds: usize,
    both_wrong: usize,
}

/// Compares all projects' labels with their triage. Intervals resample PRs.
pub fn agreement(projects: &[&Project]) -> Result<TriageAgreement> {
    let mut found = TriageAgreement::default();
    let mut by_pr: BTreeMap<(&str, String), Outcomes> = BTreeMap::new();
    for project in projects {
        let labels = load(project)?;
        let cases = cases::cases(project)?;
        let mut seen = BTreeSet::new();
        for (_, triaged) in super::required(project, &cases)? {
            for (sorted, comment) in triaged.comments() {
                let named = NamedComment::new(&triaged.case.id, comment);
                // Several conditions can write the very same comment, but its label is still one observation.
                if !seen.insert(named.clone()) {
                    continue;
                }
                found.triaged += 1;
                let Some(&label) = labels.get(&named) else {
                    continue;
                };
                found.labeled += 1;
                found.by_label.entry(label).or_default().add(sorted.kind);
                if let Some(rater_holds) = label.holds() {
                    let pr = (project.name, triaged.case.id.pr().to_owned());
                    let outcomes = by_pr.entry(pr).or_default();
                    outcomes.add(rater_holds, holds(&triaged, sorted));
                }
            }
        }
        let unused = labels.keys().filter(|named| !seen.contains(named)).count();
        if unused > 0 {
            project.warn(format!(
                "not counted: {} of comments that are not triaged now",
                counted(unused, "label")
            ));
        }
    }
    let by_pr: Vec<Outcomes> = by_pr.into_values().collect();
    summarize(&mut found, &by_pr);
    Ok(found)
}

/// A repeat holds if the comment that it repeats does, and a matched comment always holds.
fn holds(triaged: &Triaged, sorted: &SortedComment) -> bool {
    let original = triage::original(&triaged.sorted, sorted.index);
    let mut all = triaged.sorted.iter();
    !all.any(|other| Some(other.index) == original && other.kind == Kind::Wrong)
}

impl Outcomes {
    fn add(&mut self, rater_holds: bool, triage_holds: bool) {
        match (rater_holds, triage_holds) {
            (true, true) => self.both_hold += 1,
            (true, false) => self.only_rater_holds += 1,
            (false, true) => self.only_triage_holds += 1,
            (false, false) => self.both_wrong += 1,
        }
    }
}

fn summarize(found: &mut TriageAgreement, by_pr: &[Outcomes]) {
    let mut tables = Vec::new();
    for pr in by_pr {
        found.both_hold += pr.both_hold;
        found.only_rater_holds += pr.only_rater_holds;
        found.only_triage_holds += pr.only_triage_holds;
        found.both_wrong += pr.both_wrong;
        let table = [
            pr.both_hold,
            pr.only_rater_holds,
            pr.only_triage_holds,
            pr.both_wrong,
        ];
        tables.push(table.map(|count| count as f64));
    }
    found.n_prs = by_pr.len();
    (found.agreement, found.kappa) = kappa::agreement_and_kappa(&tables);
}
