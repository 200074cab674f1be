//! One sample's folder: what a rater reads, and the checkout.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{SAMPLES, WORKTREE};
use crate::error::{Error, Result};
use crate::git::clones;
use crate::judge::case_studies::{Judged, Judgments};
use crate::model::case::Change;
use crate::model::review::{AiComment, Review};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::validation::Question;
use crate::model::validation::manifest::Sample;
use crate::review::saved_context::SavedContext;
use crate::workspace::{json, layout, text};

const PROMPT: &str = "judge_system_prompt.md";
const INFO: &str = "sample_info.json";

const README: &str = "\
# Rating this sample

`relo validate rate` shows these files and saves your verdicts. To rate by hand instead:

1. Read `judge_system_prompt.md`, which says what counts as a match.
2. `context.json` has the diff and the reference comments, and `review.json` has the AI comments.
3. In each entry of `verdicts.json`, set `verdict` to `\"match\"` or `\"no_match\"`. For a match, set
   `matched_ai_comment_index` to the `index` of the AI comment. `reasoning` is optional.

To stay blind, open neither `sample_info.json` nor the manifest until you have finished.
";

pub struct Folder<'a> {
    pub(super) sample: &'a Sample,
    pub(super) pool: &'a Judgments<'a>,
    pub(super) judged: &'a Judged,
    pub(super) path: PathBuf,
}

impl<'a> Folder<'a> {
    pub(super) fn new(
        sample: &'a Sample,
        pool: &'a Judgments<'a>,
        judged: &'a Judged,
    ) -> Result<Self> {
        let path = super::home(pool.project.workspace)
            .join(SAMPLES)
            .join(sample.name());
        // A sample that someone else packed must not lead a write out of the data root.
        if let Some(link) = path.ancestors().take(2).find(|folder| folder.is_symlink()) {
            return Err(
                Error::in_file(link, "it is a link").hint("put the folder itself in its place")
            );
        }
        Ok(Self {
            sample,
            pool,
            judged,
            path,
        })
    }

    pub(super) fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.path.join(name);
        text::read(&path)?
            .map(|content| json::parse(&path, &content))
            .transpose()
    }

    /// Whether the copies that the rater reads, if there are any, say what the project's files say now.
    pub(super) fn has_current_copies(&self) -> Result<bool> {
        // Reviews from elsewhere were given their `index` after some samples were drawn.
        let comments = |review: &Review| -> Vec<_> {
            review
                .comments()
                .map(|(_, comment)| {
                    (
                        comment.file_path.clone(),
                        comment.line_number,
                        comment.comment.clone(),
                    )
                })
                .collect()
        };
        if let Some(copy) = self.read::<Review>(layout::REVIEW)?
            && comments(&copy) != comments(&self.judged.review)
        {
            return Ok(false);
        }
        let context = self.read::<SavedContext>(layout::CONTEXT)?;
        Ok(context.is_none_or(|copy| copy.has_references_of(&self.judged.case)))
    }

    pub(super) fn change(&self) -> Result<Option<&Change>> {
        let found = self
            .pool
            .cases
            .with_any_changes()?
            .find(|(case, _)| case.id == self.judged.case.id);
        Ok(found.expect("a judged case is one of the project's").1)
    }

    /// `None` for adopted reviews that came with neither their diff nor a repository.
    pub fn diff(&self) -> Result<Option<String>> {
        let copied = self
            .read::<SavedContext>(layout::CONTEXT)?
            .and_then(|copy| copy.diff)
            .filter(|diff| !diff.is_empty());
        if copied.is_some() {
            return Ok(copied);
        }
        if let Some(saved) = self.pool.project.saved_diff(&self.judged.case.id)? {
            return Ok(Some(saved));
        }
        let change = self.change().ok().flatten();
        Ok(change.map(|change| change.diff.clone()))
    }

    /// Writes the files that are not there, and changes none that is.
    pub(super) fn fill(&self) -> Result<()> {
        let review = &self.judged.review;
        let prompts = &self.pool.project.workspace.prompts;
        // The copy leaves out the review's envelope key, which would reveal its condition.
        let mut numbered = review.comments().map(|(index, comment)| {
            json::value(&AiComment {
                index: Some(index),
                ..comment.clone()
            })
        });
        let inline: Vec<Value> = numbered
            .by_ref()
            .take(review.inline_comments.len())
            .collect();
        let review =
            json!({"inline_comments": inline, "general_comments": numbered.collect::<Vec<_>>()});
        let workspace =
            json!({"folders": [{"path": "."}], "settings": {"files.exclude": {INFO: true}}});
        for (name, content) in [
            (INFO, json::derived(&self.info())),
            (layout::CONTEXT, json::derived(&self.context()?)),
            (layout::REVIEW, json::derived(&review)),
            (layout::VERDICTS, json::pretty(&self.blank_labels())),
            ("README.md", README.to_owned()),
            ("workspace.code-workspace", json::pretty(&workspace)),
        ] {
            write_if_absent(&self.path.join(name), &content)?;
        }
        // Adopted verdicts may come without their prompt, and can be rated all the same.
        match prompts.system(self.pool.project.templates(&Scope::for_role(Role::Rate))) {
            Ok(prompt) => write_if_absent(&self.path.join(PROMPT), &format!("{prompt}\n"))?,
            Err(_) if self.path.join(PROMPT).exists() => {}
            Err(error) => self
                .pool
                .project
                .warn(format!("the samples have no {PROMPT}: {}", error.message)),
        }
        Ok(())
    }

    fn info(&self) -> Value {
        let mut info = json::value(&Sample {
            verdicts: Vec::new(),
            ..self.sample.clone()
        });
        if let Some(fields) = info.as_object_mut() {
            fields.shift_remove("verdicts");
        }
        info["verdict_sample_keys"] = self
            .sample
            .verdicts
            .iter()
            .map(|drawn| drawn.sample_key.as_str())
            .collect();
        info
    }

    fn context(&self) -> Result<Value> {
        let case = &self.judged.case;
        let change = self.change().ok().flatten();
        let mut context = json::value(&super::entries::revision(case));
        context["title"] = json!(change.map_or(&case.title, |change| &change.title));
        context["description"] = json!(
            change
                .map(|change| change.description.as_str())
                .or(case.description())
        );
        context["diff"] = json!(self.diff()?.unwrap_or_default());
        context["human_comments"] = json!(case.references);
        Ok(context)
    }

    /// Exports the reviewed tree, unless it is there, and returns its folder.
    pub fn checkout(&self) -> Result<PathBuf> {
        let project = self.pool.project;
        let target = self.path.join(WORKTREE);
        if !target.exists() {
            let repository = project.config().subject_repo(project.name).ok_or_else(|| {
                Error::input("the project has no `subject_repo`")
                    .hint("set it to a clone of the project's repository")
            })?;
            let tree = self
                .change()?
                .and_then(|change| change.tree.as_ref())
                .ok_or_else(|| Error::input("this case has no files to check out"))?;
            let repository = clones::with_tree(&repository, tree.as_str())?;
            write_if_absent(
                &self.path.with_file_name(".gitignore"),
                &format!("{WORKTREE}*/\n"),
            )?;
            // Half an export must not pass for a whole one.
            let unwritable = |error| Error::in_file(&target, error);
            fs::create_dir_all(&self.path).map_err(unwritable)?;
            let partial = tempfile::Builder::new()
                .prefix(WORKTREE)
                .tempdir_in(&self.path)
                .map_err(unwritable)?;
            repository.export(tree.as_str(), &partial.path().join(WORKTREE), &[])?;
            fs::rename(partial.path().join(WORKTREE), &target).map_err(unwritable)?;
        }
        Ok(target)
    }

    /// All that a rater may know of one of the sample's verdicts.
    pub fn question(&self, index: usize) -> Question<'a> {
        let Judged { case, review, .. } = self.judged;
        Question {
            sample: self.sample.name(),
            title: &case.title,
            reference: &case.references[index],
            comments: review.comments().collect(),
        }
    }
}

fn write_if_absent(path: &Path, content: &str) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        Ok(())
    } else {
        text::write(path, content)
    }
}
