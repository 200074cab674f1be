//! The one path from a stage to a model: build the request, ask, validate, and try again.

use serde::Serialize;

use super::{Halt, Miss, Project};
use crate::backend::{Call, Unanswered, Why, reply};
use crate::envelope::{Envelope, Request};
use crate::error::Result;
use crate::model::metadata::{Failure, Reason};
use crate::model::pull_request::Sha;
use crate::model::role::{Role, Scope};
use crate::model::spend::{Charge, Provenance};

const READ_ONLY_TOOLS: [&str; 3] = ["read", "grep", "glob"];

/// What a stage wants to know.
pub struct Question<'a, V> {
    pub scope: &'a Scope,
    /// Which of the scope's calls this is, such as `pr_12`.
    pub item: &'a str,
    /// For the role's user template.
    pub values: V,
    /// In place of the role's system prompt.
    pub system_prompt: Option<&'a str>,
    /// What the agent may read.
    pub tree: Option<&'a Sha>,
}

impl<'a, V> Question<'a, V> {
    pub fn new(scope: &'a Scope, item: &'a str, values: V) -> Self {
        Self { scope, item, values, system_prompt: None, tree: None }
    }
}

/// A settled call: a valid answer, or a failure that replay will meet again.
pub struct Answered<T> {
    slot: String,
    value: Result<T, Reason>,
    attempts: Vec<Charge>,
}

impl<T> Answered<T> {
    /// An outcome that took no call.
    pub fn without_call(slot: String, value: Result<T, Reason>) -> Self {
        Self { slot, value, attempts: Vec::new() }
    }
}

/// The charges and failures of one unit.
#[derive(Default)]
pub struct Tally {
    pub ledger: Vec<Charge>,
    pub failures: Vec<Failure>,
}

impl Tally {
    /// The only way to the value of a call, so that no charge or failure goes uncounted.
    pub fn count<T>(&mut self, answered: Answered<T>) -> Result<(T, Provenance), Reason> {
        let provenance = Provenance::of(&answered.attempts);
        self.ledger.extend(answered.attempts);
        answered.value.map(|value| (value, provenance)).inspect_err(|reason| self.fail(answered.slot, *reason))
    }

    pub fn fail(&mut self, slot: String, reason: Reason) {
        self.failures.push(Failure { slot, reason });
    }
}

impl Project<'_> {
    /// Asks until `read` accepts an answer or the attempts are used up. What `read` says of a bad
    /// answer is shown to the user and never to the model, so its wording can change no key.
    pub async fn ask<T>(
        &self,
        question: Question<'_, impl Serialize>,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Answered<T>, Halt> {
        let mut call = self.first_call(&question)?;
        let mut attempts = Vec::new();
        loop {
            let Some(envelope) = self.envelope(&call).await? else {
                return Ok(Answered { slot: call.slot, value: Err(Reason::NotRecorded), attempts });
            };
            let reply = reply::read(&envelope)?;
            attempts.push(reply.charge);
            let is_last = call.request.attempt >= self.config().attempts.get().into();
            let value = reply.text.and_then(|text| {
                read(&text).map_err(|problem| {
                    if is_last {
                        self.log().warnings.insert(format!(
                            "{}: envelope {} is unusable: {problem}",
                            call.slot,
                            call.key.short()
                        ));
                    }
                    Reason::Malformed
                })
            });
            // A retry is longer still, so it cannot help a prompt that was too long.
            if is_last || matches!(value, Ok(_) | Err(Reason::TooLong)) {
                return Ok(Answered { slot: call.slot, value, attempts });
            }
            if call.request.attempt == 1 {
                call.request.user_prompt =
                    format!("{}\n\n{}", call.request.user_prompt, self.workspace.prompts.retry()?);
            }
            call.request.attempt += 1;
            call.key = call.request.key();
        }
    }

    fn first_call(&self, question: &Question<'_, impl Serialize>) -> Result<Call> {
        let (config, prompts, role) = (self.config(), &self.workspace.prompts, question.scope.role);
        let take = self.take(&question.scope.to_string());
        let agent = take.agent.as_ref().unwrap_or(&config.agent);
        let is_simple = matches!(role, Role::Filter | Role::Label | Role::Categorize);
        let request = Request {
            role: role.name().to_owned(),
            agent: agent.clone(),
            model: config.model(role, agent).unwrap_or_default(),
            effort: if is_simple { "low" } else { "high" }.to_owned(),
            system_prompt: question.system_prompt.map_or_else(|| prompts.system(role), Ok)?.to_owned(),
            user_prompt: prompts.user(role, &question.values)?,
            tools: question.tree.map(|_| READ_ONLY_TOOLS.map(str::to_owned).into()).unwrap_or_default(),
            tree: question.tree.map(Sha::to_string).unwrap_or_default(),
            take: take.number().get(),
            ..Request::default()
        };
        Ok(Call {
            key: request.key(),
            request,
            slot: question.scope.slot(self.name, question.item),
            budget_usd: config.budget(role),
            timeout: config.timeout(role),
            repository: config.subject_repo(self.name),
        })
    }

    /// `None` if the answer is not recorded and that is tolerated.
    async fn envelope(&self, call: &Call) -> Result<Option<Envelope>, Halt> {
        let outcome = self.asking.backend.answer(call).await;
        if matches!(outcome, Ok(_) | Err(Unanswered(Why::Awaited))) {
            self.asking.chosen.iter().try_for_each(|chosen| chosen.store())?;
        }
        let mut log = self.log();
        match outcome.map_err(|unanswered| unanswered.0) {
            Ok(envelope) => {
                log.used.insert(call.key.clone(), envelope.response_sha256().to_owned());
                return Ok(Some(envelope));
            }
            Err(Why::Fatal(error)) => return Err(error.into()),
            Err(Why::NotRecorded) if self.asking.is_lenient => return Ok(None),
            Err(Why::NotRecorded) => {
                log.misses.push(Miss { slot: call.slot.clone(), key: call.key.clone(), request: call.request.clone() })
            }
            Err(Why::Awaited) => log.awaited.extend([call.key.clone()]),
            Err(Why::Transient(cause) | Why::Abandoned(cause)) => log.unanswered.extend([(call.slot.clone(), cause)]),
        }
        Err(Halt::Waiting)
    }
}
