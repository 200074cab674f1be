//! A download from a dataset hub that is busy.

use std::sync::Mutex;

use super::mock::{Reply, server};
use crate::env::Transcript;
use crate::localize::shop::shop;

/// The hub gives these replies in turn, and then lists a dataset that has only the split `dev`.
fn prepare_after(replies: Vec<Reply>) -> Transcript {
    let replies = Mutex::new(replies.into_iter());
    let address = server::serve(None, move |_| {
        let listing = Reply::new(200, r#"{"default": {"dev": ["0.parquet"]}}"#);
        replies.lock().unwrap().next().unwrap_or(listing)
    });
    let mut env = shop();
    env.set("HF_ENDPOINT", format!("http://{address}"));
    env.run("relo localize --dataset demo/issues --repo-cache repos --prepare")
}

#[test]
fn a_rate_limit_or_a_servers_error_is_waited_out_but_not_for_ever() {
    let limited =
        |seconds: u32| Reply::new(429, "").header("ratelimit", format!("\"api\";r=0;t={seconds}"));
    let busy = Reply::new(503, "").header("retry-after", 0);
    prepare_after(vec![limited(0), busy.clone()])
        .says("429 Too Many Requests; trying again in 0 s")
        .says("503 Service Unavailable; trying again in 0 s")
        .exits(2)
        .says("dev");
    prepare_after(vec![busy; 4]).exits(4).says("HTTP 503");
    prepare_after(vec![limited(9999)]).exits(4).says("HTTP 429");
}
