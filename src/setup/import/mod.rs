//! Brings outside files into a workspace. All is read and checked before anything is written.

mod case_finder;
pub mod golden;
mod paths;
pub mod raw_prs;
pub mod reviews;
pub mod swe_care;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use crate::config::{Config, edit};
use crate::error::{Error, Result, shown};
use crate::model::case::CaseId;
use crate::model::finding_scope::OutOfScope;
use crate::model::folder_name;
use crate::model::imported::{FORMAT, ImportedReview, ImportedReviews};
use crate::source::records::LONGEST_CASE_ID;
use crate::workspace::files::Files;
use crate::workspace::saved::{self, Saved};
use crate::workspace::{json, text};

const NEW_CONFIG: &str = "# A ReviewLore workspace. Paths are relative to this file, and an unknown key is an error.\nrecipe: 2\n\n";

/// The project that an import goes into. Neither it nor the config need exist yet.
pub struct Destination<'a> {
    pub config: PathBuf,
    pub project: &'a str,
    pub is_forced: bool,
    /// Gives the data root of a config.
    pub root: Box<dyn Fn(Config) -> Result<PathBuf> + 'a>,
}

/// What an import will write.
pub struct Import {
    saved_config: Saved,
    new_config: String,
    files: Vec<(PathBuf, String)>,
    is_forced: bool,
}

/// What the import of a golden set, or of a tool's reviews, brings in.
#[derive(Default, Serialize)]
pub struct Summary {
    pub cases: usize,
    pub golden_comments: usize,
    pub conditions: Vec<String>,
    pub judges: Vec<String>,
    pub comments: usize,
    /// Reviews that are one long text, still to be divided by a model.
    pub in_prose: usize,
    pub silent_cases: usize,
    pub not_run_cases: usize,
    /// With `--scope`: how many findings it left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of_scope: Option<OutOfScope>,
    /// With `--skip-unknown`: where each entry stands that is about no case of the project.
    /// With `--skip-unreadable`: where each record stands whose commits cannot be read, and why.
    pub skipped: Vec<String>,
    /// The cases of a golden set that come with a checkout, read from their commits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_commits: Option<usize>,
    /// Those whose commits no clone has yet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub without_commits: Vec<CaseId>,
    /// Whether the project has a condition that is not imported.
    #[serde(skip)]
    pub has_own_condition: bool,
    /// Imported earlier, and not in this golden set.
    pub other_cases: Vec<CaseId>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Destination<'_> {
    fn files(&self, config: Config) -> Result<Files> {
        Ok(Files::new((self.root)(config)?.join(self.project)))
    }
}

impl Import {
    /// Also returns the config as it will be. `edit` makes its text from the present text and what that holds.
    fn new(
        to: &Destination,
        edit: impl FnOnce(&str, &Value) -> Result<String>,
    ) -> Result<(Self, Config)> {
        folder_name::check_project_name(to.project).map_err(Error::input)?;
        let path = &to.config;
        let saved = Saved::read(saved::real_path(&to.config)?)?;
        let old = if saved.text.trim().is_empty() {
            NEW_CONFIG
        } else {
            &saved.text
        };
        // It need not be a whole config yet. But where it cannot be added to, the config's parser names the fault.
        let before = match serde_saphyr::from_str(old) {
            Ok(before) if edit::can_hold(&before, to.project) => before,
            _ => {
                Config::parse(path, old, None)?;
                Value::Null
            }
        };
        let new = edit(old, &before).map_err(|error| error.at(shown(path)))?;
        let config = Config::parse(path, &new, None)?;
        Ok((
            Self {
                saved_config: saved,
                new_config: new,
                files: Vec::new(),
                is_forced: to.is_forced,
            },
            config,
        ))
    }

    /// The config gains the project, and the tools and judges that it lacks.
    fn listing(to: &Destination, tools: &[String], judges: &[Value]) -> Result<(Self, Config)> {
        Self::new(to, |old, before| {
            let project = to.project;
            let listed = |key: &str| {
                before["projects"][project][key]
                    .as_array()
                    .cloned()
                    .unwrap_or_default()
            };
            let tools = tools
                .iter()
                .map(|name| json!(name))
                .filter(|name| !listed("imported").contains(name));
            let judges = judges.iter().filter(|new| {
                !listed("judges")
                    .iter()
                    .any(|judge| judge["name"] == new["name"])
            });
            let lists = [
                ("imported", tools.collect()),
                ("judges", judges.cloned().collect::<Vec<_>>()),
            ];
            let is_whole = before["projects"].get(project).is_some()
                && lists.iter().all(|(_, items)| items.is_empty());
            if is_whole {
                Ok(old.to_owned())
            } else {
                edit::extend(old, project, &lists)
            }
        })
    }

    /// Plans to write a file. `replaces` describes what a different file at `path` would hold. If it
    /// is given, replacing such a file needs `--force`.
    fn file(
        &mut self,
        path: PathBuf,
        content: &impl Serialize,
        replaces: Option<&str>,
    ) -> Result<()> {
        let new = json::value(content);
        let old = text::read(&path)?
            .map(|old| json::parse::<Value>(&path, &old))
            .transpose()?;
        if let Some(old) = old {
            if old == new {
                return Ok(());
            }
            if !self.is_forced
                && let Some(what) = replaces
            {
                let problem = format!("it holds {what}, so nothing was imported");
                return Err(
                    Error::in_file(&path, problem).hint("pass --force to replace what differs")
                );
            }
        }
        self.files.push((path, json::pretty(&new)));
        Ok(())
    }

    /// The config comes last, so that it never names what is not there.
    pub fn apply(&self) -> Result<()> {
        let staged = if self.new_config == self.saved_config.text {
            None
        } else {
            Some(self.saved_config.stage(&self.new_config)?)
        };
        for (path, content) in &self.files {
            text::write(path, content)?;
        }
        if let Some(staged) = staged {
            staged.publish()?;
        }
        Ok(())
    }
}

/// Each of a project's cases needs a file and a folder of its own, on any file system.
fn check_cases<'a>(ids: impl Iterator<Item = &'a CaseId>) -> Result<()> {
    let mut by_lower_case = BTreeMap::new();
    for id in ids {
        let name = id.as_str().to_lowercase();
        let twin = *by_lower_case.entry(name.clone()).or_insert(id);
        let problem = if twin != id {
            format!("it differs from `{twin}` only in letter case")
        } else if name.contains('/') {
            // What stands before a `/` is taken for the PR, so an owner's cases would be resampled as one.
            "it holds a `/`".to_owned()
        } else if id.as_str().len() > LONGEST_CASE_ID {
            format!("it is longer than {LONGEST_CASE_ID} bytes")
        } else if text::is_backup(&name) || name == "metadata.json" {
            "its folder would be taken for a file".to_owned()
        } else {
            continue;
        };
        return Err(
            Error::input(format!("`{id}` cannot name a case: {problem}"))
                .hint("rename it, as in owner__name-12"),
        );
    }
    Ok(())
}

/// The reviews stored at `path` with `new` among them, and what that would replace.
fn merged(
    path: &Path,
    new: BTreeMap<CaseId, ImportedReview>,
) -> Result<(ImportedReviews, Option<&'static str>)> {
    let mut all: ImportedReviews = match text::read(path)? {
        Some(stored) => json::parse_versioned(path, &stored, FORMAT)?,
        None => ImportedReviews::default(),
    };
    let mut is_replaced = false;
    for (id, review) in new {
        match all.reviews.get(&id) {
            // Release 0.1.0 stored no spans, and the same file must still import over what it stored.
            Some(old) if *old == review || *old == without_spans(&review) => continue,
            Some(_) => is_replaced = true,
            None => {}
        }
        all.reviews.insert(id, review);
    }
    Ok((
        all,
        is_replaced.then_some("another review of the same case"),
    ))
}

fn without_spans(review: &ImportedReview) -> ImportedReview {
    let mut review = review.clone();
    for comment in &mut review.comments {
        comment.span = None;
    }
    review
}
