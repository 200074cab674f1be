//! `rule-edits.json`. It stands beside the config, so that it outlasts all that is in the data root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{json, layout, text};
use crate::error::{Error, Result};
use crate::model::rule_edits::RuleEdits;

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: u32,
    projects: BTreeMap<String, RuleEdits>,
}

pub struct EditsFile {
    pub path: PathBuf,
    by_project: BTreeMap<String, RuleEdits>,
}

impl EditsFile {
    /// `folder` is the config's.
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(layout::RULE_EDITS);
        let mut by_project = BTreeMap::new();
        if let Some(content) = text::read(&path)? {
            by_project = json::parse_versioned::<Stored>(&path, &content, FORMAT)?.projects;
        }
        for (project, edits) in &by_project {
            let mut ids = BTreeSet::new();
            let mut own = edits.own.iter();
            if let Some(rule) = own.find(|rule| !ids.insert(rule.id.to_uppercase())) {
                let problem = format!("two rules of {project} have the id {}", rule.id);
                return Err(Error::in_file(&path, problem).hint("give one of them another"));
            }
        }
        Ok(Self { path, by_project })
    }

    pub fn projects(&self) -> impl Iterator<Item = &str> {
        self.by_project.keys().map(String::as_str)
    }

    pub fn edits(&self, project: &str) -> RuleEdits {
        self.by_project.get(project).cloned().unwrap_or_default()
    }

    pub fn store(mut self, project: &str, edits: RuleEdits) -> Result<()> {
        self.by_project.insert(project.to_owned(), edits);
        self.by_project.retain(|_, edits| !edits.is_empty());
        let stored = Stored {
            format: FORMAT,
            projects: self.by_project,
        };
        text::write(&self.path, &json::pretty(&stored))
    }
}
