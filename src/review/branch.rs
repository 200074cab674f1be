//! Makes a case of the user's branch, and has a condition review it as it reviews any other.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::cases::Cases;
use super::itemize;
use crate::envelope::hash_json;
use crate::error::Result;
use crate::git::branch::Branch;
use crate::model::case::{Case, CaseId, CaseOrigin, Change};
use crate::model::condition::Condition;
use crate::model::generated;
use crate::model::recipe::Recipe;
use crate::model::review::Review;
use crate::recipe::review::shown_description;
use crate::stage::{Halt, Project};
use crate::workspace::{json, text};

/// What stands in for a pull request's title and description.
#[derive(Serialize, Deserialize)]
pub struct Heading {
    title: String,
    description: String,
}

impl Heading {
    /// The first commit's subject is the title, and all else that the commits say is the description.
    pub fn from_commits(branch: &Branch) -> Self {
        let messages: Vec<&str> = branch.messages.iter().map(|it| it.trim()).collect();
        let all = text::normalized(&messages.join("\n\n"));
        let (title, description) = all.split_once('\n').unwrap_or((&all, ""));
        let title = match title {
            "" => "Changes that are not committed yet",
            subject => subject,
        };
        Self {
            title: title.to_owned(),
            description: description.trim().to_owned(),
        }
    }

    /// The one with which these very files were first reviewed. With it, committing them, or rewording a commit, asks
    /// no model again. A file that cannot be read costs no more than a new review.
    pub fn remembered(folder: &Path, branch: &Branch) -> Option<Self> {
        let content = text::read(&folder.join(file_name(branch))).ok()??;
        serde_json::from_str(&content).ok()
    }

    pub fn remember(&self, folder: &Path, branch: &Branch) -> Result<()> {
        text::write(&folder.join(file_name(branch)), &json::pretty(self))
    }
}

fn file_name(branch: &Branch) -> String {
    format!(
        "headings/{}.json",
        hash_json(&[&branch.ends.old, &branch.ends.new])
    )
}

pub fn change(branch: &Branch, heading: &Heading, recipe: Recipe) -> Result<Change> {
    let Branch {
        repository, ends, ..
    } = branch;
    let diff = repository.diff(&ends.old, &ends.new)?;
    // The base says what is generated, so that a change cannot hide its own code.
    let attributed = repository.generated_files(&ends.old, &diff);
    Ok(Change {
        title: heading.title.clone(),
        description: shown_description(Some(&heading.description)),
        shortened: generated::shorten(recipe, &diff, &attributed),
        diff,
        tree: Some(repository.tree_of(&ends.new)?),
        base: Some(ends.old.clone()),
        repo: None,
        task: None,
        numbered: Default::default(),
    })
}

/// `None` if no attempt gave a valid review.
pub async fn derive(
    project: &Project<'_>,
    condition: &Condition,
    change: &Change,
) -> Result<Option<Review>, Halt> {
    let case = Case {
        id: CaseId::try_from("branch".to_owned()).expect("the name is plain"),
        origin: CaseOrigin::Imported {
            labels: Default::default(),
            has_change: true,
            url: None,
        },
        title: change.title.clone(),
        references: Vec::new(),
    };
    let cases = Cases::only(project, case.clone(), change.clone());
    super::derive(project, &cases, condition, async |_, _, _| {}).await?;
    itemize::derive(project, &cases, condition).await?;
    Ok(super::stored(project, condition, &case)?)
}
