//! The AI comments that a person has made reference comments. They are an input, in `promoted.json`.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::case::{AuthorKind, Case, ReferenceComment};
use crate::model::taxonomy::UNKNOWN;
use crate::model::triage::NamedComment;
use crate::stage::Project;
use crate::workspace::{json, layout, text};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    references: Vec<Promotion>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Promotion {
    #[serde(flatten)]
    pub comment: NamedComment,
    /// The condition whose review it is from.
    pub found_by: String,
}

pub fn load(project: &Project) -> Result<Vec<Promotion>> {
    let path = project.inputs.path(layout::PROMOTED);
    match text::read(&path)? {
        Some(content) => Ok(json::parse_versioned::<File>(&path, &content, FORMAT)?.references),
        None => Ok(Vec::new()),
    }
}

pub fn save(project: &Project, references: Vec<Promotion>) -> Result<()> {
    let file = File {
        format: FORMAT,
        references,
    };
    text::write(&project.inputs.path(layout::PROMOTED), &json::pretty(&file))
}

/// Adds the promoted comments after each case's own reference comments.
pub fn add_to(cases: &mut [Case], project: &Project) -> Result<()> {
    // A trial has a split of its own.
    if project.is_trial() {
        return Ok(());
    }
    let refuse = |problem: String| Error::in_file(&project.inputs.path(layout::PROMOTED), problem);
    let mut seen = Vec::new();
    for Promotion { comment, found_by } in load(project)? {
        let comment = comment.normalized();
        let id = &comment.case;
        if project.exclusions().has_case(id) {
            continue;
        }
        let Some(case) = cases.iter_mut().find(|case| case.id == *id) else {
            return Err(refuse(format!("{id} is no case of the project")).hint("remove its entry"));
        };
        if comment.comment.is_empty() {
            return Err(refuse(format!("a comment on {id} is blank")));
        }
        if seen.contains(&comment) {
            return Err(refuse(format!("it lists a comment on {id} twice")));
        }
        seen.push(comment.clone());
        case.references.push(ReferenceComment {
            body: comment.comment,
            author: found_by,
            author_kind: AuthorKind::Promoted,
            file_path: comment.file_path,
            line_number: comment.line_number,
            is_resolved: None,
            category: UNKNOWN.to_owned(),
            dimension: UNKNOWN.to_owned(),
            severity: None,
            position: None,
            span: None,
            labels: Default::default(),
        });
    }
    Ok(())
}
