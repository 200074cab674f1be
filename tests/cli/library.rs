//! A program that brings its own agent.

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use reviewlore::{Answering, Backend, Call, Envelope, Response, Unanswered};

use crate::env::Env;

/// Keeps every comment. It is busy the first time, and counts how many calls overlap.
#[derive(Default)]
struct Keeper {
    calls: AtomicUsize,
    in_flight: AtomicUsize,
    most_in_flight: AtomicUsize,
}

impl Backend for Keeper {
    fn answer<'a>(&'a self, call: &'a Call) -> Answering<'a> {
        Box::pin(async move {
            if self.calls.fetch_add(1, Ordering::SeqCst) == 0 {
                return Err(Unanswered::transient("busy"));
            }
            let in_flight = self.in_flight.fetch_add(1, Ordering::SeqCst) + 1;
            self.most_in_flight.fetch_max(in_flight, Ordering::SeqCst);
            tokio::task::yield_now().await;
            self.in_flight.fetch_sub(1, Ordering::SeqCst);
            let answer = r#"{"classifications": [{"index": 0, "actionable": true}]}"#;
            Ok(Envelope::new(
                call.slot(),
                call.request().clone(),
                Response::text(answer, None),
            ))
        })
    }
}

#[test]
fn its_answers_are_recorded_within_the_job_limit_and_replay_without_it() {
    let env = Env::tiny();
    env.configure("backend: {retry_delay: 0}");
    // Two PRs that make the same request.
    env.write(
        "data/demo/1_collected/pr_7.json",
        env.read("data/demo/1_collected/pr_1.json")
            .replace("\"number\": 1", "\"number\": 7"),
    );
    let keeper = Arc::new(Keeper::default());
    let folder = env.path("");
    let line = "relo filter -q -y --jobs 4 --backend keeper --config reviewlore.yaml -o data -C";
    let args = line.split(' ').chain([folder.to_str().unwrap()]);
    assert_eq!(
        reviewlore::run_with_agent(args, "keeper", keeper.clone()),
        ExitCode::SUCCESS
    );
    assert_eq!(
        keeper.calls.load(Ordering::SeqCst),
        6 + 1,
        "six requests, one of them sent twice"
    );
    assert!((2..=4).contains(&keeper.most_in_flight.load(Ordering::SeqCst)));
    env.ok("relo filter")
        .says("6 answers used, 0 of them new; 0 files changed");
}
