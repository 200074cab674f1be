//! The path to a review tool. A run is recorded and replayed as a model's call is, but it has no templates.

use super::{Answered, Asker, Halt};
use crate::envelope::Request;
use crate::envelope::tool::{ToolInput, ToolRun};
use crate::error::{Error, Result};
use crate::model::metadata::Reason;
use crate::model::pull_request::Sha;
use crate::model::slot::Scope;
use crate::workspace::json;

/// All that a tool is given for one case.
pub struct ToolCall<'a> {
    pub input: ToolInput,
    pub rules: &'a str,
    pub tree: Option<&'a Sha>,
}

impl Asker<'_> {
    /// There is only one attempt. If `read` fails, the fault is most often in the settings that it goes by, and
    /// those can be mended without running the tool again.
    pub async fn run_tool<T>(
        &self,
        scope: &Scope,
        item: &str,
        given: ToolCall<'_>,
        read: impl FnOnce(&ToolRun) -> Result<T>,
    ) -> Result<Answered<T>, Halt> {
        let request = Request {
            system_prompt: given.rules.to_owned(),
            user_prompt: json::pretty(&given.input),
            tree: given.tree.map(Sha::to_string).unwrap_or_default(),
            ..self.blank_request(scope)?
        };
        let call = self.call(scope, item, request);
        let unit = scope.to_string();
        self.note_asked(&unit, &call);
        let is_ours = self.is_in_shard(scope, item);
        let Some(envelope) = self.envelope(&unit, &call, is_ours).await? else {
            return Ok(Answered {
                slot: call.slot,
                value: Err(Reason::NotRecorded),
                attempts: Vec::new(),
            });
        };
        let reply = self.read_reply(&unit, &call, &envelope)?;
        let outcome = match serde_json::from_str(&envelope.response().output) {
            Ok(run) => read(&run),
            Err(_) => Err(Error::input("it is not a run of a tool")),
        };
        let value = outcome.map_err(|error| {
            let key = call.key.short();
            let complaint = format!(
                "{}: envelope {key} is unusable: {}",
                call.slot, error.message
            );
            self.log().warnings.insert(complaint);
            Reason::UnreadableOutput
        });
        Ok(Answered {
            slot: call.slot,
            value,
            attempts: vec![reply.charge],
        })
    }
}
