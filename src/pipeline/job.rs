//! Work that can be planned, replayed or recorded. Its two usual kinds are stages, and a command's own questions.

use super::{Derivation, Goal, listed_inputs};
use crate::error::Result;
use crate::model::metadata::Reason;
use crate::model::slot::Scope;
use crate::recipe::Question;
use crate::stage::{self, Asking, Halt, NamedQuestion, Project, Tally, Workspace};
use crate::workspace::files::Output;
use crate::workspace::layout::Unit;

/// Work that asks a model. A live run does it twice: from the store to make the plan, and then live.
pub trait Job {
    /// Whether it works on collected PRs or cases, so that it can change their files, and one that fails can be excluded.
    const IS_ABOUT_PRS: bool = true;

    /// What the command gets back, besides the files that are written.
    type Output;

    /// Does the work as far as the answers allow.
    async fn derive<'a>(
        &'a self,
        workspace: &'a Workspace,
        asking: &Asking,
    ) -> Result<(Derivation<'a>, Self::Output)>;

    /// The units that it may ask for. The plan lists them, and `--force` applies to them.
    fn units(&self, project: &Project) -> Vec<Unit>;

    /// How many calls of a unit are still to come after those that can be built now. `None` leaves that to be
    /// estimated from the size of the experiment.
    fn later_calls(&self, _: &Project, _: &Unit) -> Option<usize> {
        None
    }

    /// `None` if it derives no stage, and so its command has a result of its own to print.
    fn goal(&self) -> Option<&Goal>;
}

/// `None` while some answer is missing.
pub(super) fn unless_waiting<T>(outcome: Result<T, Halt>) -> Result<Option<T>> {
    match outcome {
        Ok(done) => Ok(Some(done)),
        Err(Halt::Waiting) => Ok(None),
        Err(Halt::Error(error)) => Err(error),
    }
}

/// Derives a goal in each of some projects.
pub struct Stages<'a> {
    pub projects: &'a [String],
    pub goal: &'a Goal,
}

impl Job for Stages<'_> {
    type Output = ();

    async fn derive<'a>(
        &'a self,
        workspace: &'a Workspace,
        asking: &Asking,
    ) -> Result<(Derivation<'a>, ())> {
        let derivation = super::derive(workspace, self.projects, asking, self.goal).await?;
        Ok((derivation, ()))
    }

    fn units(&self, project: &Project) -> Vec<Unit> {
        self.goal.units(project)
    }

    fn goal(&self) -> Option<&Goal> {
        Some(self.goal)
    }
}

/// Asks questions whose answers the command uses itself. Only their ledger is written.
pub struct Questions<'a, Q> {
    /// What the slots, the takes and the ledger are filed under.
    pub project: &'a str,
    pub unit: Unit,
    pub questions: &'a [NamedQuestion<Q>],
}

/// For each question, its answer or why no attempt gave a valid one.
pub type Answers<Q> = Vec<Result<<Q as Question>::Answer, Reason>>;

impl<Q: Question> Questions<'_, Q> {
    async fn ask(&self, project: &Project<'_>) -> Result<Answers<Q>, Halt> {
        let scope = Scope::for_role(Q::ROLE);
        let calls = self
            .questions
            .iter()
            .map(|named| project.asker.ask(&scope, &named.item, &named.question));
        let mut tally = Tally::default();
        let mut answers = Vec::new();
        for answered in stage::all(calls).await? {
            answers.push(tally.count(answered).map(|(answer, _)| answer));
        }
        let metadata = project.metadata(Q::ROLE.name(), &scope, tally)?;
        project.finish(self.unit.clone(), Output::default(), &metadata);
        Ok(answers)
    }
}

impl<Q: Question> Job for Questions<'_, Q> {
    /// `None` while some answer is missing.
    type Output = Option<Answers<Q>>;

    async fn derive<'a>(
        &'a self,
        workspace: &'a Workspace,
        asking: &Asking,
    ) -> Result<(Derivation<'a>, Self::Output)> {
        listed_inputs::require_collected(workspace, self.project)?;
        let project = Project::open(workspace, self.project, asking.clone())?;
        project.choose_takes(&self.units(&project))?;
        let answers = unless_waiting(self.ask(&project).await)?;
        Ok((Derivation::without_results(project), answers))
    }

    fn units(&self, _: &Project) -> Vec<Unit> {
        vec![self.unit.clone()]
    }

    fn goal(&self) -> Option<&Goal> {
        None
    }
}
