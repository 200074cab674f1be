//! The review of the user's branch as a job. It has a data root of its own in git's folder, which holds only answers.

mod comments;
pub mod reviewer;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::comments::Sources;
use self::reviewer::Reviewer;
use super::job::{Job, unless_waiting};
use super::{Derivation, Goal, open};
use crate::config::{self, Config, ProjectSettings};
use crate::error::{Error, Result};
use crate::git::branch::{Branch, Withheld, WorkingCopy};
use crate::model::branch_review::BranchReview;
use crate::model::case::Change;
use crate::model::condition::Output;
use crate::model::diff::Diff;
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::prompt;
use crate::review;
use crate::review::branch::Heading;
use crate::stage::{Asking, GivenRules, Project, Workspace};
use crate::workspace::layout::{self, Unit};

/// What the calls are filed under if no project is known.
const NO_PROJECT: &str = "local";

/// The config of a clone that has none. Its folder is our own, so no `prompts/` of the clone is taken for ours.
pub fn built_in_config(clone: &WorkingCopy) -> Result<Config> {
    let yaml = format!("recipe: 2\nbudget: 5\nprojects: {{{NO_PROJECT}: {{platform: imported}}}}");
    Config::parse(&own_root(clone).join(config::FILE_NAME), &yaml, None)
}

fn own_root(clone: &WorkingCopy) -> PathBuf {
    clone.git_folder().join("reviewlore")
}

pub struct ReviewOfBranch<'a> {
    reviewer: &'a Reviewer<'a>,
    /// Its config has just the reviewer's project and condition, with the branch as the subject repository.
    pub workspace: Workspace,
    base: &'a str,
    branch: Branch,
    heading: Heading,
    change: Change,
    given_rules: Option<GivenRules>,
}

impl<'a> ReviewOfBranch<'a> {
    /// `is_fresh` passes over the title with which the same files were reviewed before.
    pub fn new(
        experiment: &Workspace,
        reviewer: &'a Reviewer<'a>,
        clone: WorkingCopy,
        base: &'a str,
        is_fresh: bool,
    ) -> Result<Self> {
        let root = own_root(&clone);
        let withheld = withheld(experiment, &clone.top);
        let branch = clone.branch(base, &withheld)?;
        let heading = match Heading::remembered(&root, &branch) {
            Some(remembered) if !is_fresh => remembered,
            _ => Heading::from_commits(&branch),
        };

        let mut config = experiment.config.clone();
        let subject = std::path::absolute(branch.repository_path())
            .map_err(|error| Error::in_file(branch.repository_path(), error))?;
        let mut settings = ProjectSettings::default();
        settings.subject_repo = subject.to_string_lossy().into_owned();
        settings.conditions = Some(vec![reviewer.condition.clone()]);
        config.projects = [(name_of(reviewer).to_owned(), settings)].into();
        // A missing answer is no failed case here, since there are no others to score.
        config.backend.replay.strict = true;
        let mut workspace = open::workspace(config, Some(root), false)?;
        workspace.other_stores.clone_from(&experiment.other_stores);
        if experiment.root != workspace.root {
            workspace.other_stores.push(experiment.store());
        }
        Ok(Self {
            reviewer,
            base,
            change: review::branch::change(&branch, &heading, workspace.config.recipe)?,
            given_rules: reviewer.given_rules()?,
            workspace,
            branch,
            heading,
        })
    }

    pub fn has_changes(&self) -> bool {
        !self.change.diff.trim().is_empty()
    }

    pub fn untracked_files(&self) -> &BTreeSet<String> {
        &self.branch.files.untracked
    }

    /// The agent that answered when the condition was measured, or else the config's.
    pub fn usual_agent(&self) -> String {
        let scope = Scope::within(Role::Review, self.reviewer.condition.name());
        let measured = self.reviewer.experiment.as_ref();
        let chosen = measured.and_then(|project| project.takes.get(&scope.to_string()).agent);
        chosen.unwrap_or_else(|| self.workspace.config.agent.clone())
    }

    /// Call it before a model is asked, so that the same files can be answered from the store from then on.
    pub fn remember_heading(&self) -> Result<()> {
        self.heading.remember(&self.workspace.root, &self.branch)
    }

    fn project<'p>(&'p self, workspace: &'p Workspace, asking: Asking) -> Result<Project<'p>> {
        let mut project = Project::for_importing(workspace, name_of(self.reviewer), asking)?;
        project.given_rules.clone_from(&self.given_rules);
        Ok(project)
    }

    /// What the user is shown of `review`. `asking` says who answered.
    pub fn outcome(
        &self,
        review: &Review,
        asking: Asking,
        shows_all: bool,
    ) -> Result<BranchReview> {
        let config = &self.workspace.config;
        let condition = &self.reviewer.condition;
        let mut ranked = review.ranked_as_written();
        let made = ranked.len();
        if let Some(budget) = config.comment_budget
            && !shows_all
        {
            ranked.truncate(budget.get());
        }
        let diff = Diff::parse(&self.change.diff);
        let shortened = self.change.shortened.iter();
        let sources = Sources {
            reviewer: self.reviewer,
            precedents: self
                .given_rules
                .as_ref()
                .map_or(&[], |given| &given.precedents),
            branch: &self.branch,
            diff: &diff,
        };
        let experiment = self.reviewer.experiment.as_ref();
        Ok(BranchReview {
            project: experiment.map(|project| project.name.to_owned()),
            condition: condition.name().to_owned(),
            base: self.base.to_owned(),
            merge_base: self.branch.fork.clone(),
            comments: sources.explain(review, &ranked)?,
            comments_beyond_budget: made - ranked.len(),
            files: diff.files().into_iter().map(str::to_owned).collect(),
            generated_files: shortened.flat_map(|it| it.left_out.clone()).collect(),
            files_left_out: self.branch.files.left_out.iter().cloned().collect(),
            measurement: self
                .reviewer
                .measurement(&self.project(&self.workspace, asking)?)?,
        })
    }
}

fn name_of<'a>(reviewer: &Reviewer<'a>) -> &'a str {
    let experiment = reviewer.experiment.as_ref();
    experiment.map_or(NO_PROJECT, |project| project.name)
}

/// A workspace in the clone holds past reviews and dropped rules, which are no part of the code. And what `init` has
/// written is no change of the user's until they add it.
fn withheld(experiment: &Workspace, top: &Path) -> Withheld {
    let config = &experiment.config;
    let mut always = vec![
        config.folder.join(&config.backend.relay.dir),
        config.folder.join(layout::RULE_EDITS),
        config.folder.join(layout::SUBJECT_REPOS),
        open::trial_root(&experiment.main_root),
    ];
    // The data root can be a folder that also has files of the user's.
    let shared = [
        layout::ENVELOPES,
        layout::ANSWERS,
        layout::UNRECORDED_COSTS,
        layout::VALIDATION,
    ];
    for name in config.projects.keys().map(String::as_str).chain(shared) {
        always.push(experiment.root.join(name));
        // CI takes the workspace from the base branch, and the clone has a copy.
        always.push(top.join(&config.output_dir).join(name));
    }
    always.push(top.join(layout::RULE_EDITS));
    let mut while_untracked = vec![
        config.path.clone(),
        config.folder.join(layout::EXPECTED_OUTPUT),
    ];
    for (file, _) in prompt::built_in_files(config.recipe) {
        while_untracked.push(config.folder.join("prompts").join(file));
    }
    Withheld::new(top, &always, &while_untracked)
}

impl Job for ReviewOfBranch<'_> {
    const IS_ABOUT_PRS: bool = false;

    /// `None` while an answer is missing, or if none was valid.
    type Output = Option<Review>;

    async fn derive<'a>(
        &'a self,
        workspace: &'a Workspace,
        asking: &Asking,
    ) -> Result<(Derivation<'a>, Self::Output)> {
        let project = self.project(workspace, asking.clone())?;
        project.choose_takes(&self.units(&project))?;
        let condition = &project.config().conditions[0];
        let review =
            unless_waiting(review::branch::derive(&project, condition, &self.change).await)?;
        project.files.discard();
        Ok((Derivation::without_results(project), review.flatten()))
    }

    fn units(&self, project: &Project) -> Vec<Unit> {
        let condition = &project.config().conditions[0];
        let mut units = vec![Unit::reviews(condition)];
        if condition.output == Output::Markdown {
            units.push(Unit::issues(condition));
        }
        units
    }

    fn later_calls(&self, project: &Project, unit: &Unit) -> Option<usize> {
        let is_asked = project.log().asked.contains_key(&unit.name);
        Some(if is_asked { 0 } else { 1 })
    }

    fn goal(&self) -> Option<&Goal> {
        None
    }
}
