//! The order of calls, shards, and runs that are killed or run twice at once.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::env::{Env, Files};
use crate::program::universal_answer;

const LIVE: &str = "relo run --backend live -y -q";

/// All files in the data root. Each envelope's time and slot are blanked, since they depend on the order of calls.
fn outcome(env: &Env) -> Files {
    let mut files = env.files("data");
    for (path, mut envelope) in env.envelopes() {
        envelope["recorded_at"] = Value::Null;
        envelope["slot"] = Value::Null;
        files.insert(path, envelope.to_string().into());
    }
    files
}

fn undisturbed() -> (Files, Duration) {
    let env = Env::with_command("");
    let started = Instant::now();
    env.ok(LIVE);
    (outcome(&env), started.elapsed())
}

#[test]
fn a_case_is_judged_before_the_other_reviews_are_done() {
    let env = Env::with_command("");
    env.edit("reviewlore.yaml", "0.7", "0");
    env.edit("reviewlore.yaml", ", tuned_2, tuned_all", "");
    let run = env
        .ok("relo run --backend live -y --jobs 1")
        .says("[24/24] recorded judge");
    let roles: Vec<&str> = run
        .stderr
        .lines()
        .filter_map(|line| line.split_once("] recorded ")?.1.split(' ').next())
        .collect();
    assert_eq!(roles[12..16], ["review", "review", "judge", "review"]);
}

#[test]
fn a_usage_limit_is_waited_out_unless_it_is_too_far_off() {
    let env = Env::tiny();
    let limit = r#"if [ ! -e "$here/reset" ]; then echo $(($(date +%s) + WAIT)) >"$here/reset"; fi
        if [ "$(date +%s)" -lt "$(cat "$here/reset")" ]; then
          echo "{\"rate_limit_info\": {\"resetsAt\": $(cat "$here/reset")}}"
          echo '{"type": "result", "is_error": true, "api_error": "usage_limit_reached", "result": "Limit"}'; exit 1
        fi"#;
    let answer = json!({"type": "result", "result": universal_answer()}).to_string();
    env.configure("backend: {retries: 0}");
    env.install("claude", &answer, 0, &limit.replace("WAIT", "100000"));
    env.run("relo filter --backend claude-code -y --jobs 1")
        .exits(4)
        .says("more than `backend.max_wait` allows");
    env.remove("reset");
    env.install("claude", &answer, 0, &limit.replace("WAIT", "3"));
    env.ok("relo filter --backend claude-code -y --jobs 1")
        .says("Limit; trying again in");
    assert_eq!(env.calls(), 1 + 1 + 6, "nothing is sent during the wait");
}

#[test]
fn shards_write_only_envelopes_and_merge_into_the_unsharded_run() {
    let whole = Env::with_command("");
    let shards = [1, 2, 3].map(|_| Env::with_command(""));
    let round = || {
        for (shard, number) in shards.iter().zip(1..) {
            for (path, bytes) in whole.files("data/envelopes") {
                shard.write(&path, bytes);
            }
            let before = shard.files("data/demo");
            shard.ok(&format!("{LIVE} --shard {number}/3"));
            shard.assert_files("data/demo", &before);
        }
        let merge = whole
            .command("relo envelopes merge")
            .args(shards.iter().map(|shard| shard.path("data")))
            .output()
            .unwrap();
        assert!(merge.status.success(), "{merge:?}");
    };
    for _ in 0..3 {
        round();
    }
    whole.ok(&format!("{LIVE} --shard sequential"));
    round();
    whole.ok("relo run");
    assert!(outcome(&whole) == undisturbed().0);
    let calls = shards.each_ref().map(Env::calls);
    assert!(
        calls.iter().filter(|calls| **calls > 0).count() > 1,
        "{calls:?}"
    );
    assert_eq!(
        calls.iter().sum::<usize>() + whole.calls(),
        whole.envelopes().len()
    );
}

#[test]
fn merge_keeps_and_reports_two_answers_and_copies_nothing_from_a_damaged_store() {
    let ours = Env::with_command("");
    let theirs = Env::with_command("echo Thinking.");
    ours.ok("relo filter --backend live -y");
    theirs.ok("relo run --backend live -y");
    for (path, bytes) in theirs.files("data/envelopes") {
        ours.write(&format!("theirs/{path}"), bytes);
    }
    let last = format!("theirs/{}", theirs.envelopes().pop_last().unwrap().0);
    ours.edit(&last, "Thinking.", "Thinking!");
    ours.run("relo envelopes merge theirs/data")
        .exits(1)
        .says(&last);
    assert_eq!(ours.envelopes().len(), 6);

    ours.edit(&last, "Thinking!", "Thinking.");
    ours.ok("relo envelopes merge theirs/data/envelopes")
        .says("filter demo/pr_1: the first stands, and both are kept");
    assert_eq!(ours.envelopes().len(), 6 + theirs.envelopes().len());
    ours.ok("relo filter").says("0 files changed");
    ours.ok("relo envelopes merge theirs/data")
        .says("0 envelopes added");
    ours.run("relo envelopes merge bin")
        .exits(2)
        .says("it holds no envelopes");
}

#[test]
fn two_runs_at_once_pay_for_each_call_once() {
    let env = Env::with_command("sleep 0.05");
    let runs = [(); 2].map(|()| env.command(LIVE).stdout(Stdio::null()).spawn().unwrap());
    let succeeded = runs.map(|mut run| run.wait().unwrap().success());
    assert_eq!(succeeded, [true; 2]);
    assert!(outcome(&env) == undisturbed().0);
    assert_eq!(env.calls(), env.envelopes().len());
}

#[test]
fn killed_at_200_moments_a_run_loses_nothing_and_repeats_no_recorded_call() {
    let (expected, duration) = undisturbed();
    let mut kills = 0;
    let mut seed = 1_u64;
    while kills < 200 {
        let mut env = Env::with_command(r#"printf '%s' "$input" >"$here/asked/$RUN.$$""#);
        env.write("asked/.keep", "");
        env.write("tmp/.keep", "");
        env.set("TMPDIR", env.path("tmp").to_str().unwrap());
        let mut stored_after: Vec<BTreeSet<String>> = Vec::new();
        loop {
            let mut command = env.command(LIVE);
            let mut run = command
                .env("RUN", stored_after.len().to_string())
                .stdout(Stdio::null())
                .spawn()
                .unwrap_or_else(|error| panic!("{error}"));
            stored_after.push(BTreeSet::new());
            seed = seed
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            // Later tries get longer, so that the run ends however slow the machine has become.
            let random_fraction = (seed >> 40) as f64 / f64::from(1 << 24);
            let longest_fraction = 0.3 + stored_after.len() as f64 / 20.0;
            std::thread::sleep(duration.mul_f64(random_fraction * longest_fraction));
            run.kill().unwrap();
            let status = run.wait().unwrap();
            *stored_after.last_mut().unwrap() = env.files("data/envelopes").into_keys().collect();
            match status.code() {
                None => kills += 1,
                Some(code) => {
                    assert_eq!(code, 0);
                    break;
                }
            }
        }
        assert!(outcome(&env) == expected);
        env.ok("relo envelopes check");
        for (path, input) in env.files("asked") {
            // A call that was cut off has left no whole request.
            let Ok(input) = serde_json::from_slice::<Value>(&input) else {
                continue;
            };
            let key = serde_json::from_value::<reviewlore::Request>(input["request"].clone())
                .unwrap()
                .key();
            let (run, _) = path["asked/".len()..].split_once('.').unwrap();
            let run: usize = run.parse().unwrap();
            if run > 0 {
                let was_stored = stored_after[run - 1]
                    .iter()
                    .any(|stored| stored.contains(key.as_str()));
                assert!(!was_stored, "{key} was asked again");
            }
        }
    }
}
