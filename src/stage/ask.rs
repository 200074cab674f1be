//! The one path to a model: build the request, ask, read the answer, and try again if it is unusable.

use std::sync::{Arc, Mutex, MutexGuard};

use super::answered::Answered;
use super::log::{Log, Miss};
use super::{Halt, Workspace};
use crate::backend::replay::Replay;
use crate::backend::reply::{self, Reply};
use crate::backend::{Backend, Call, Unanswered, Why};
use crate::config::Config;
use crate::envelope::{Envelope, Request};
use crate::error::Result;
use crate::model::metadata::Reason;
use crate::model::pull_request::Sha;
use crate::model::role::Role;
use crate::model::shard::Shard;
use crate::model::slot::Scope;
use crate::recipe::Question;
use crate::workspace::takes::{Chosen, Take, Takes};

/// How calls are answered in one derivation.
#[derive(Clone)]
pub struct Asking {
    pub backend: Arc<dyn Backend>,
    /// In place of the config's agent.
    pub agent: Option<String>,
    /// Raise the take of all that is derived, and replace what was adopted.
    pub is_forced: bool,
    /// Set in a live run, which must leave its takes and agent for later runs to replay.
    pub chosen: Option<Arc<Chosen>>,
    /// Whether an answer that is not recorded counts as a failed call, and not as an error.
    pub is_lenient: bool,
    /// Set for a live run and its plan, where a case is judged as soon as it is reviewed. Otherwise every answer is
    /// just read from the store, and so the work can be spread over the cores.
    pub is_eager: bool,
    /// Only this shard's calls go to the backend. The others are answered from the store or not at all.
    pub shard: Option<Shard>,
    /// Whether PRs that were collected after the last run are left out, so that no answer about them is wanted.
    pub keeps_to_last_run: bool,
}

/// Puts questions to a backend, and logs what became of them. It reads and writes no stage's files.
pub struct Asker<'a> {
    /// What its calls are filed under, which is usually a project.
    name: &'a str,
    /// It supplies the prompts and the store.
    pub(super) workspace: &'a Workspace,
    pub(super) config: Config,
    /// As they were when the run began.
    takes: Takes,
    pub(super) asking: Asking,
    log: Mutex<Log>,
}

/// A question, with what tells its call from the others of its scope.
pub struct NamedQuestion<Q> {
    pub item: String,
    pub question: Q,
}

impl<'a> Asker<'a> {
    pub fn new(
        name: &'a str,
        workspace: &'a Workspace,
        config: Config,
        takes: Takes,
        asking: Asking,
    ) -> Self {
        Self {
            name,
            workspace,
            config,
            takes,
            asking,
            log: Mutex::default(),
        }
    }

    pub(super) fn use_takes(&mut self, takes: Takes) {
        self.takes = takes;
    }

    pub fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("no holder of the lock panics")
    }

    /// The take and agent that this run uses for a unit, by its name.
    pub fn take(&self, unit: &str) -> Take {
        let mut take = self.takes.get(unit);
        if self.asking.is_forced {
            take.take = Some(take.number().saturating_add(1));
        }
        if let Some(agent) = &self.asking.agent {
            let is_replaceable =
                Scope::named(unit).is_some_and(|scope| self.config.own_agent(&scope).is_none());
            take.agent = if is_replaceable && *agent != self.config.agent {
                Some(agent.clone())
            } else {
                None
            };
        }
        take
    }

    /// Asks until the question accepts an answer or the attempts are used up. `item` says which of
    /// the scope's calls this is, such as `pr_12`.
    pub async fn ask<Q: Question>(
        &self,
        scope: &Scope,
        item: &str,
        question: &Q,
    ) -> Result<Answered<Q::Answer>, Halt> {
        self.ask_in_group(scope, item, item, question).await
    }

    /// As [`Self::ask`], where a case takes several calls. All calls of one `group` go to the same shard.
    pub async fn ask_in_group<Q: Question>(
        &self,
        scope: &Scope,
        group: &str,
        item: &str,
        question: &Q,
    ) -> Result<Answered<Q::Answer>, Halt> {
        assert!(
            scope.role == Q::ROLE || (scope.role, Q::ROLE) == (Role::Rate, Role::Judge),
            "only a rater asks another role's question"
        );
        let mut call = self.first_call(scope, item, question)?;
        let unit = scope.to_string();
        self.note_asked(&unit, &call);
        let is_ours = self.is_in_shard(scope, group);

        let mut attempts = Vec::new();
        let mut complaint = None;
        let value = loop {
            let envelope = match self.envelope(&unit, &call, is_ours).await {
                Ok(Some(envelope)) => envelope,
                Ok(None) => break Err(Reason::NotRecorded),
                Err(halt) => {
                    // Whoever answers the next attempt by hand should know what was wrong with the last.
                    self.log().warnings.extend(complaint);
                    return Err(halt);
                }
            };
            let reply = self.read_reply(&unit, &call, &envelope)?;
            attempts.push(reply.charge);

            let reason = match reply
                .text
                .map(|text| question.read(self.config.recipe, &text))
            {
                Ok(Ok(answer)) => break Ok(answer),
                Ok(Err(problem)) => {
                    let key = call.key.short();
                    complaint = Some(format!(
                        "{}: envelope {key} is unusable: {problem}",
                        call.slot
                    ));
                    Reason::Malformed
                }
                Err(reason) => reason,
            };
            let is_last = call.request.attempt >= self.config.attempts.get().into();
            // A retry is longer still, so it cannot help a prompt that was too long. And it has the same `max_tokens`.
            if is_last || matches!(reason, Reason::TooLong | Reason::OutputLimit) {
                self.log().warnings.extend(complaint);
                break Err(reason);
            }
            self.prepare_retry(&mut call)?;
        };
        Ok(Answered {
            slot: call.slot,
            value,
            attempts,
        })
    }

    pub(super) fn note_asked(&self, unit: &str, call: &Call) {
        let mut log = self.log();
        let slots = log.asked.entry(unit.to_owned()).or_default();
        slots.insert(call.slot.clone());
    }

    pub(super) fn is_in_shard(&self, scope: &Scope, group: &str) -> bool {
        self.asking
            .shard
            .is_none_or(|shard| shard.owns(scope.role, self.name, group))
    }

    /// Reads an answer, and logs its cost and what is in doubt about it.
    pub(super) fn read_reply(&self, unit: &str, call: &Call, envelope: &Envelope) -> Result<Reply> {
        let reply = reply::read_by(self.config.recipe, envelope, &self.config.prices)?;
        let own_unit = format!("{} {unit}", self.name);
        self.log().caveats.note(own_unit, call, &reply);
        if let Some(cost) = reply.charge.cost_usd {
            self.log().costs.insert(call.key.clone(), cost);
        }
        Ok(reply)
    }

    fn first_call<Q: Question>(&self, scope: &Scope, item: &str, question: &Q) -> Result<Call> {
        let prompts = &self.workspace.prompts;
        let templates = Q::templates(self.config.recipe);
        let attachments = question.attachments();
        let system_prompt = match attachments.system_prompt {
            Some(own) => own,
            None => prompts.system(templates)?,
        };
        let mut request = Request {
            system_prompt: system_prompt.to_owned(),
            user_prompt: attachments.preface.to_owned() + &prompts.user(templates, question)?,
            tree: attachments.tree.map(Sha::to_string).unwrap_or_default(),
            ..self.blank_request(scope)?
        };
        // A case without files leaves tools nothing to read.
        if attachments.tree.is_none() {
            request.tools.clear();
        }
        Ok(self.call(scope, item, request))
    }

    pub(super) fn call(&self, scope: &Scope, item: &str, request: Request) -> Call {
        Call {
            key: request.key(),
            request,
            slot: scope.slot(self.name, item).to_string(),
            budget_usd: self.config.budget(scope.role),
            timeout: self.config.timeout(scope.role),
            repository: self.config.subject_repo(self.name),
        }
    }

    fn prepare_retry(&self, call: &mut Call) -> Result<()> {
        let request = &mut call.request;
        if request.attempt == 1 {
            request.user_prompt += "\n\n";
            request.user_prompt += self.workspace.prompts.retry()?;
        }
        request.attempt += 1;
        call.key = request.key();
        Ok(())
    }

    /// `None` if the answer is not recorded and that is tolerated.
    pub(super) async fn envelope(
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
        let outcome = outcome.map_err(|Unanswered { why, .. }| why);

        // A new take or agent is stored as soon as an answer or a relayed request rests on it.
        let is_new_choice = self.take(unit) != self.takes.get(unit);
        if is_new_choice
            && matches!(outcome, Ok(_) | Err(Why::Awaited))
            && let Some(chosen) = &self.asking.chosen
        {
            chosen.store()?;
        }

        let key = call.key.clone();
        let mut log = self.log();
        match outcome {
            Ok(envelope) => {
                log.used.insert(key, envelope.response_sha256().to_owned());
                return Ok(Some(envelope));
            }
            Err(Why::Fatal(error)) => return Err(error.into()),
            Err(Why::NotRecorded) if !is_ours => log.deferred.extend([key]),
            Err(Why::Capped) => log.capped.extend([key]),
            Err(Why::NotRecorded) if self.asking.is_lenient => return Ok(None),
            Err(Why::NotRecorded) => log.misses.push(Miss {
                slot: call.slot.clone(),
                key,
                request: call.request.clone(),
            }),
            Err(Why::Awaited) => log.awaited.extend([key]),
            Err(Why::Transient { cause, .. } | Why::Limited { cause, .. }) => {
                log.unanswered.insert(call.slot.clone(), cause);
            }
            Err(Why::Abandoned(cause)) => {
                log.unanswered.insert(call.slot.clone(), cause);
                log.has_rejection = true;
            }
        }
        Err(Halt::Waiting)
    }
}
