//! The one path from a stage to a model: build the request, ask, validate, and try again.

use serde::Serialize;

use super::{Halt, Miss, Project};
use crate::backend::replay::Replay;
use crate::backend::{Backend, Call, Unanswered, Why, reply};
use crate::envelope::{Envelope, Request};
use crate::error::Result;
use crate::model::metadata::{Failure, Reason};
use crate::model::pull_request::Sha;
use crate::model::role::Scope;
use crate::model::spend::{Charge, Provenance};

/// What a stage wants to know.
pub struct Question<'a, V> {
    pub scope: &'a Scope,
    /// Which of the scope's calls this is, such as `pr_12`.
    pub item: &'a str,
    /// What decides its shard, so that the calls of one case stay together.
    pub share: &'a str,
    /// For the role's user template.
    pub values: V,
    /// In place of the role's system prompt.
    pub system_prompt: Option<&'a str>,
    /// What stands before the user prompt.
    pub preface: &'a str,
    /// What the agent may read.
    pub tree: Option<&'a Sha>,
}

impl<'a, V> Question<'a, V> {
    pub fn new(scope: &'a Scope, item: &'a str, values: V) -> Self {
        Self {
            scope,
            item,
            share: item,
            values,
            system_prompt: None,
            preface: "",
            tree: None,
        }
    }
}

/// A settled call: a valid answer, or a failure that replay will meet again.
pub struct Answered<T> {
    slot: String,
    value: Result<T, Reason>,
    attempts: Vec<Charge>,
}

impl<T> Answered<T> {
    pub fn valid(&self) -> Option<&T> {
        self.value.as_ref().ok()
    }

    /// Several calls as one outcome, which fails if any of them has.
    pub fn joined(slot: String, parts: Vec<Answered<T>>) -> Answered<Vec<T>> {
        let attempts = parts
            .iter()
            .flat_map(|part| part.attempts.clone())
            .collect();
        Answered {
            slot,
            value: parts.into_iter().map(|part| part.value).collect(),
            attempts,
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Answered<U> {
        Answered {
            slot: self.slot,
            value: self.value.map(change),
            attempts: self.attempts,
        }
    }

    /// An outcome that took no call.
    pub fn without_call(slot: String, value: Result<T, Reason>) -> Self {
        Self {
            slot,
            value,
            attempts: Vec::new(),
        }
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
        answered
            .value
            .map(|value| (value, provenance))
            .inspect_err(|reason| self.fail(answered.slot, *reason))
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
        let (mut attempts, mut complaint) = (Vec::new(), None);
        let unit = question.scope.to_string();
        self.log()
            .asked
            .entry(unit.clone())
            .or_default()
            .insert(call.slot.clone());
        let is_ours = self
            .asking
            .shard
            .is_none_or(|shard| shard.owns(question.scope.role, self.name, question.share));
        loop {
            // Whoever answers the next attempt by hand should know what was wrong with the last.
            let outcome = self.envelope(&unit, &call, is_ours).await;
            let Some(envelope) =
                outcome.inspect_err(|_| self.log().warnings.extend(complaint.take()))?
            else {
                return Ok(Answered {
                    slot: call.slot,
                    value: Err(Reason::NotRecorded),
                    attempts,
                });
            };
            let reply = reply::read(&envelope, &self.config().prices)?;
            self.log()
                .costs
                .extend(reply.charge.cost_usd.map(|cost| (call.key.clone(), cost)));
            attempts.push(reply.charge);
            let is_last = call.request.attempt >= self.config().attempts.get().into();
            let value = reply.text.and_then(|text| {
                read(&text).map_err(|problem| {
                    complaint = Some(format!(
                        "{}: envelope {} is unusable: {problem}",
                        call.slot,
                        call.key.short()
                    ));
                    Reason::Malformed
                })
            });
            // A retry is longer still, so it cannot help a prompt that was too long.
            if is_last || matches!(value, Ok(_) | Err(Reason::TooLong)) {
                self.log()
                    .warnings
                    .extend(complaint.filter(|_| value.is_err()));
                return Ok(Answered {
                    slot: call.slot,
                    value,
                    attempts,
                });
            }
            if call.request.attempt == 1 {
                call.request.user_prompt = format!(
                    "{}\n\n{}",
                    call.request.user_prompt,
                    self.workspace.prompts.retry()?
                );
            }
            call.request.attempt += 1;
            call.key = call.request.key();
        }
    }

    fn first_call(&self, question: &Question<'_, impl Serialize>) -> Result<Call> {
        let (config, prompts, role) = (self.config(), &self.workspace.prompts, question.scope.role);
        let names = self.prompt_names(question.scope);
        let mut request = Request {
            system_prompt: question
                .system_prompt
                .map_or_else(|| prompts.system(names), Ok)?
                .to_owned(),
            user_prompt: question.preface.to_owned() + &prompts.user(names, &question.values)?,
            tree: question.tree.map(Sha::to_string).unwrap_or_default(),
            ..self.blank_request(question.scope)?
        };
        // A case without files leaves tools nothing to read.
        request.tools.retain(|_| question.tree.is_some());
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
    async fn envelope(
        &self,
        unit: &str,
        call: &Call,
        is_ours: bool,
    ) -> Result<Option<Envelope>, Halt> {
        let outcome = if is_ours {
            self.asking.backend.answer(call).await
        } else {
            Replay(self.workspace.store()).answer(call).await
        };
        let is_a_new_choice = self.take(unit) != self.takes.get(unit);
        if is_a_new_choice
            && matches!(
                outcome,
                Ok(_)
                    | Err(Unanswered {
                        why: Why::Awaited,
                        ..
                    })
            )
        {
            self.asking
                .chosen
                .iter()
                .try_for_each(|chosen| chosen.store())?;
        }
        let mut log = self.log();
        match outcome.map_err(|unanswered| unanswered.why) {
            Ok(envelope) => {
                log.used
                    .insert(call.key.clone(), envelope.response_sha256().to_owned());
                return Ok(Some(envelope));
            }
            Err(Why::Fatal(error)) => return Err(error.into()),
            Err(Why::NotRecorded) if !is_ours => log.deferred.extend([call.key.clone()]),
            Err(Why::Capped) => log.capped.extend([call.key.clone()]),
            Err(Why::NotRecorded) if self.asking.is_lenient => return Ok(None),
            Err(Why::NotRecorded) => log.misses.push(Miss {
                slot: call.slot.clone(),
                key: call.key.clone(),
                request: call.request.clone(),
            }),
            Err(Why::Awaited) => log.awaited.extend([call.key.clone()]),
            Err(
                Why::Transient { cause, .. } | Why::Limited { cause, .. } | Why::Abandoned(cause),
            ) => log.unanswered.extend([(call.slot.clone(), cause)]),
        }
        Err(Halt::Waiting)
    }
}
