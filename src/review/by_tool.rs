//! Stage 6 for a condition whose agent is a tool: it is run on each case, and its findings are narrowed to its scope.

use serde_json::json;

use super::cases::Cases;
use super::context::Preface;
use super::{context_file, reviewer};
use crate::config::tool::{OutputForm, ToolSettings, placeholder};
use crate::envelope::tool::{ToolInput, ToolRun};
use crate::envelope::{hash_json, hash_text};
use crate::error::{Error, Result, counted};
use crate::model::case::{Case, Change};
use crate::model::condition::Condition;
use crate::model::diff::Diff;
use crate::model::finding_scope::OutOfScope;
use crate::model::metadata::{Metadata, Reason, entries};
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::source::reviews::tool_output::{self, ToolReview};
use crate::stage::{Answered, Halt, Project, Tally, ToolCall};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// One condition's tool, in one project.
struct Reviewer<'a> {
    project: &'a Project<'a>,
    tool: &'a ToolSettings,
    scope: Scope,
    rules: Option<String>,
    has_failed_rules: bool,
}

struct Narrowed {
    review: Review,
    /// How many findings were out of scope.
    left_out: usize,
}

/// `on_review` is given each review as soon as there is one.
pub async fn derive(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
    tool: &ToolSettings,
    on_review: impl AsyncFn(&Case, &Change, &Review) + Sync,
) -> Result<(), Halt> {
    let reviewer = Reviewer {
        project,
        tool,
        scope: Scope::within(Role::Review, condition.name()),
        rules: reviewer::rules(project, condition)?,
        has_failed_rules: reviewer::has_failed_rules(project, condition)?,
    };
    let changes: Vec<(&Case, &Change)> = cases.with_changes()?.collect();
    reviewer.check_checkouts(condition, &changes)?;
    let run = async |&(case, change): &(&Case, &Change)| {
        let answered = reviewer.review(case, change).await?;
        if let Some(narrowed) = answered.valid() {
            on_review(case, change, &narrowed.review).await;
        }
        Ok(answered)
    };
    let answers = project.each(&changes, run).await?;
    let reviews: Vec<&Narrowed> = answers.iter().filter_map(Answered::valid).collect();
    reviewer.warn_if_unvarying(&reviews);

    let mut output = Output::default();
    let mut tally = Tally::default();
    let mut out_of_scope = OutOfScope::new(tool.scope);
    for (&(case, change), answered) in changes.iter().zip(answers) {
        let Ok((Narrowed { review, left_out }, provenance)) = tally.count(answered) else {
            continue;
        };
        out_of_scope.left_out += left_out;
        out_of_scope.kept += review.comments().count();
        let path = |file| layout::case_file(layout::REVIEWS, condition, &case.id, file);
        output.json(
            path(layout::REVIEW),
            &Review {
                provenance,
                ..review
            },
        );
        output.json(
            path(layout::CONTEXT),
            &context_file(condition, case, change, &Preface::default()),
        );
        if let Some(rules) = &reviewer.rules {
            output.text(path(layout::SYSTEM_PROMPT), format!("{rules}\n"));
        }
    }
    let failed = tally.failures.len();
    let mut metadata = Metadata::new("review", project.name, tally.failures)
        .param("trial", project.is_trial())
        .param("conditions", [condition.name()])
        .charged(tally.ledger)
        .with(entries::ANSWERED_BY, project.answerer(&reviewer.scope))
        .with(
            entries::RULES_HASH,
            reviewer.rules.as_deref().map(hash_text),
        )
        .with(entries::READING_HASH, reading_hash(tool))
        .with(entries::REVISIONS_PROCESSED, changes.len() - failed)
        .with(entries::REVISIONS_FAILED, failed);
    // Prose is narrowed once it is divided into issues.
    if tool.output != OutputForm::Markdown {
        metadata = metadata.with(entries::OUT_OF_SCOPE, out_of_scope);
    }
    project.finish(Unit::reviews(condition), output, &metadata);
    Ok(())
}

/// The hash of the settings that decide a tool's reviews, but enter no key.
pub fn reading_hash(tool: &ToolSettings) -> String {
    hash_json(&json!([tool.output, tool.fields, tool.scope]))
}

fn has_checkout(change: &Change) -> bool {
    change.base.is_some() && change.tree.is_some()
}

impl Reviewer<'_> {
    /// Fails if the tool can run on no case, and warns if it runs on some without their files.
    fn check_checkouts(&self, condition: &Condition, changes: &[(&Case, &Change)]) -> Result<()> {
        let without = changes
            .iter()
            .filter(|(_, change)| !has_checkout(change))
            .count();
        let name = condition.set_up();
        if without > 0 && !self.tool.needs_checkout() {
            let cases = counted(without, "case");
            self.project.warn(format_args!(
                "in {cases} without a checkout, the tool of {name} has only the diff, and runs in an empty folder"
            ));
        } else if without > 0 && without == changes.len() {
            let project = self.project.name;
            let problem =
                format!("{project}: no case has a checkout for the tool of {name} to run in");
            return Err(Error::input(problem).hint(format!(
                "set the project's `subject_repo` and run `relo collect {project}`; \
                 a tool that takes {{diff}}, and neither {{base}} nor {{head}}, needs none"
            )));
        }
        Ok(())
    }

    /// A tool that is set up wrongly often exits as if all were well. It then says nothing, or always the same.
    fn warn_if_unvarying(&self, reviews: &[&Narrowed]) {
        let said = |narrowed: &Narrowed| {
            let comments: Vec<_> = narrowed.review.comments().collect();
            json!([narrowed.review.text, comments])
        };
        let [first, _, ..] = reviews else {
            return;
        };
        if reviews.iter().any(|other| said(other) != said(first)) {
            return;
        }
        let is_silent = first.review.text.is_none() && first.review.comments().next().is_none();
        let what = if is_silent {
            "has no finding in scope on any"
        } else {
            "says the same on all"
        };
        self.project.warn(format_args!(
            "{}: the tool {what} of its {} cases; check that it did its work, with `relo envelopes list --role review` and `show`",
            self.scope,
            reviews.len()
        ));
    }

    /// Of the case, only its name is used here. All that the tool learns is in `change`.
    async fn review(&self, case: &Case, change: &Change) -> Result<Answered<Narrowed>, Halt> {
        let item = case.id.as_str();
        let not_run = |reason| {
            let slot = self.scope.slot(self.project.name, item);
            Ok(Answered::without_call(slot, Err(reason)))
        };
        if self.has_failed_rules {
            return not_run(Reason::InputFailed);
        }
        let (base, tree) = match (&change.base, &change.tree) {
            (Some(base), Some(tree)) => (Some(base.clone()), Some(tree)),
            _ if self.tool.needs_checkout() => return not_run(Reason::NoCheckout),
            _ => (None, None),
        };
        let given = ToolCall {
            input: ToolInput {
                title: change.title.clone(),
                description: change.description.clone(),
                base,
                diff: self
                    .tool
                    .uses(placeholder::DIFF)
                    .then(|| change.diff.clone()),
            },
            rules: self.rules.as_deref().unwrap_or_default(),
            tree,
        };
        let read = |run: &ToolRun| self.read(run, change);
        self.project
            .asker
            .run_tool(&self.scope, item, given, read)
            .await
    }

    fn read(&self, run: &ToolRun, change: &Change) -> Result<Narrowed> {
        if !self.tool.ok_exit.contains(&run.exit_code) {
            let code = run.exit_code;
            return Err(Error::input(format!(
                "the tool exited with {code}, which its `ok_exit` no longer lists"
            )));
        }
        let files = Diff::parse(&change.diff).into_files();
        let recipe = self.project.config().recipe;
        let ToolReview {
            mut review,
            warnings,
        } = tool_output::read(recipe, self.tool, &run.output, &files)?;
        for warning in warnings {
            self.project.warn(format_args!("{}: {warning}", self.scope));
        }
        let left_out = self.tool.scope.narrow(&mut review.comments, &change.diff);
        Ok(Narrowed {
            review: Review {
                text: review.text,
                ..Review::from_comments(&review.comments)
            },
            left_out,
        })
    }
}
