//! Replay: the store and nothing else. It starts no process, opens no socket and writes nothing.

use super::{Answering, Backend, Call, Why};
use crate::envelope::store::Store;

pub struct Replay(pub Store);

impl Backend for Replay {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(async move {
            self.0
                .answer_to(&call.key, &call.request)?
                .ok_or(Why::NotRecorded.into())
        })
    }
}
