//! A live run tries each model once before it makes any other call, so that it fails before it spends.
//!
//! Where the plan knows a request for a model, that is the first call. A model that only later stages need gets a
//! *probe*, which is a question of one line whose answer is not kept.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use tokio::sync::watch;

use super::{Call, Unanswered, Why};
use crate::config::{Agent, Config};
use crate::envelope::Request;
use crate::error::{Error, Exit};
use crate::model::plan::{Plan, PlannedStage};
use crate::model::role::{LONG_CONTEXT, Role};
use crate::model::shard::Shard;
use crate::model::slot::Scope;

/// The role in a probe's request. No envelope has it.
pub const PROBE: &str = "probe";

/// An agent and a model that the run will need.
struct Needed {
    probe: Call,
    /// The places in the config that choose the model.
    keys: IndexSet<String>,
    has_known_request: bool,
}

#[derive(Default)]
pub struct FirstCalls {
    needed: Vec<Needed>,
    sends_probes: bool,
    /// Whether the run has other agents or models than one.
    has_several: bool,
    progress: watch::Sender<Progress>,
}

#[derive(Default)]
struct Progress {
    /// The models whose first call has started, as indexes into `needed`.
    started: BTreeSet<usize>,
    in_flight: usize,
}

/// Holds back all but first calls until it is dropped.
pub struct FirstCall<'a> {
    progress: &'a watch::Sender<Progress>,
    /// If the call gets no answer, this tells whether the request or the model is at fault. A run with one model
    /// needs none, since it has nothing else to spend on.
    pub probe: Option<&'a Call>,
}

impl Drop for FirstCall<'_> {
    fn drop(&mut self) {
        self.progress
            .send_modify(|progress| progress.in_flight -= 1);
    }
}

impl FirstCalls {
    pub fn new(
        config: &Config,
        plan: &Plan,
        shard: Option<Shard>,
        max_calls: Option<usize>,
    ) -> Self {
        let mut needed: Vec<Needed> = Vec::new();
        let mut has_untried_agent = false;
        for stage in &plan.stages {
            if !can_be_tried(config, &stage.agent) {
                has_untried_agent = true;
                continue;
            }
            let is_same = |other: &&mut Needed| other.is(&stage.agent, &stage.model);
            match needed.iter_mut().find(is_same) {
                Some(same) => {
                    same.keys.insert(stage.model_key.clone());
                    same.has_known_request |= stage.calls > 0;
                }
                None => needed.push(Needed {
                    probe: probe(config, stage),
                    keys: IndexSet::from([stage.model_key.clone()]),
                    has_known_request: stage.calls > 0,
                }),
            }
        }
        // A long context is what an account most often lacks, so it is tried first.
        needed.sort_by_key(|needed| !needed.probe.request.model.ends_with(LONG_CONTEXT));

        let probes = needed.iter().filter(|needed| !needed.has_known_request);
        // If probes used up the cap on calls, no run would ever get further.
        let leaves_calls = max_calls.is_none_or(|max_calls| max_calls > probes.count());
        let is_first_shard = shard.is_none_or(|shard| shard.number <= 1);
        Self {
            sends_probes: leaves_calls && is_first_shard,
            has_several: needed.len() > 1 || has_untried_agent,
            needed,
            progress: watch::Sender::default(),
        }
    }

    /// The probes that are sent before the run starts.
    pub fn probes(&self) -> Vec<&Call> {
        if !self.sends_probes {
            return Vec::new();
        }
        let later = self
            .needed
            .iter()
            .filter(|needed| !needed.has_known_request);
        later.map(|needed| &needed.probe).collect()
    }

    /// Returns at once for a model's first call. Any other call waits until no first call is in flight.
    pub async fn wait_for_turn(&self, request: &Request) -> Option<FirstCall<'_>> {
        let index = self.needed.iter().position(|needed| {
            needed.has_known_request && needed.is(&request.agent, &request.model)
        });
        if let Some(index) = index
            && !self.progress.borrow().started.contains(&index)
        {
            self.progress.send_modify(|progress| {
                progress.started.insert(index);
                progress.in_flight += 1;
            });
            return Some(FirstCall {
                progress: &self.progress,
                probe: self.has_several.then_some(&self.needed[index].probe),
            });
        }
        // The first calls of other models may be just behind this one.
        let known = self.needed.iter().filter(|needed| needed.has_known_request);
        let started = self.progress.borrow().started.len();
        if started < known.count() {
            tokio::task::yield_now().await;
        }
        let mut progress = self.progress.subscribe();
        let _ = progress.wait_for(|progress| progress.in_flight == 0).await;
        None
    }

    /// Adds the config's keys to a hint that speaks of the model.
    pub fn with_keys(&self, request: &Request, mut unanswered: Unanswered) -> Unanswered {
        let is_its_model = |needed: &&Needed| needed.is(&request.agent, &request.model);
        if let Why::Fatal(Error {
            hint: Some(hint), ..
        }) = &mut unanswered.why
            && hint.contains("model")
            && let Some(needed) = self.needed.iter().find(is_its_model)
        {
            let keys = Vec::from_iter(needed.keys.iter().map(String::as_str));
            *hint += &format!("; to change the model, set {}", keys.join(" and "));
        }
        unanswered
    }

    /// Why the run stops when a probe got no answer.
    pub fn failure(&self, probe: &Call, unanswered: Unanswered) -> Unanswered {
        if matches!(unanswered.why, Why::Fatal(_) | Why::Capped) {
            return unanswered;
        }
        let error = Error::new(Exit::Incomplete, format!("{}: {unanswered}", probe.slot)).hint(
            "this model did not answer a question of one line; unless the service is only busy, check the name and the agent's settings",
        );
        self.with_keys(&probe.request, error.into())
    }
}

impl Needed {
    fn is(&self, agent: &str, model: &str) -> bool {
        self.probe.request.agent == agent && self.probe.request.model == model
    }
}

/// The relay calls nobody. A user's own program was written for the roles' requests, and may fail on any other.
/// A tool takes no question at all.
fn can_be_tried(config: &Config, agent: &str) -> bool {
    match config.agent_named(agent) {
        Ok(Agent::ClaudeCode { .. } | Agent::Codex { .. } | Agent::Gemini { .. }) => true,
        Ok(Agent::Http(_)) => true,
        Ok(Agent::Relay | Agent::Command(_) | Agent::Tool(_)) | Err(_) => false,
    }
}

fn probe(config: &Config, stage: &PlannedStage) -> Call {
    let agent = &stage.agent;
    let effort = if config.agent_properties(agent).takes_effort {
        "low"
    } else {
        ""
    };
    let request = Request {
        role: PROBE.to_owned(),
        agent: agent.clone(),
        model: stage.model.clone(),
        effort: effort.to_owned(),
        parameters: config.agent_settings(agent).parameters(agent),
        system_prompt: "You confirm that you can be reached.".to_owned(),
        user_prompt: "Reply with the word OK.".to_owned(),
        ..Request::default()
    };
    let role = Scope::named(&stage.stage).map_or(Role::Filter, |scope| scope.role);
    Call {
        key: request.key(),
        slot: format!("{PROBE} of {agent} {}", stage.model)
            .trim_end()
            .to_owned(),
        request,
        budget_usd: config.budget(role),
        timeout: config.timeout(role),
        repository: None,
    }
}
