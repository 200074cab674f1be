//! How close a live run comes to the ideal time: 1,000 calls to a scripted agent that takes 200 ms, 32 at once.
//!
//!     cargo bench --bench live

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

const CALLS: u32 = 1_000;
const JOBS: u32 = 32;
const LATENCY: Duration = Duration::from_millis(200);
const RUNS: usize = 5;

fn main() {
    if std::env::args().any(|arg| arg == "agent") {
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink())
            .expect("the request can be read");
        std::thread::sleep(LATENCY);
        let classification = json!({"index": 0, "actionable": true, "reasoning": "Scripted."});
        println!("{}", json!({"classifications": [classification]}));
        return;
    }
    let mut times: Vec<f64> = (0..RUNS).map(|_| timed_run().as_secs_f64()).collect();
    times.sort_by(f64::total_cmp);
    let ideal = (LATENCY * CALLS / JOBS).as_secs_f64();
    let median = times[RUNS / 2];
    println!("{CALLS} calls, {JOBS} at once: ideal {ideal:.2} s, runs {times:.2?}");
    println!(
        "the median is {:.1}% over the ideal",
        (median / ideal - 1.0) * 100.0
    );
}

/// Times the whole process: planning, the calls, syncing each envelope, and writing the stage.
fn timed_run() -> Duration {
    let folder = tempfile::tempdir().expect("a temporary folder can be made");
    write_workspace(folder.path()).expect("the workspace can be written");
    let mut relo = Command::new(env!("CARGO_BIN_EXE_relo"));
    relo.args([
        "filter",
        "--backend",
        "live",
        "-y",
        "-q",
        "--jobs",
        &JOBS.to_string(),
    ])
    .current_dir(&folder)
    .stdout(Stdio::null());
    let started = Instant::now();
    assert!(relo.status().expect("relo starts").success());
    started.elapsed()
}

fn write_workspace(folder: &Path) -> std::io::Result<()> {
    let agent =
        json!({"type": "command", "argv": [std::env::current_exe()?, "agent"], "inputs": []});
    let config = json!({"agent": "scripted", "agents": {"scripted": agent}, "projects": {"p": {"platform": "github", "repo": "example/p"}}});
    fs::write(folder.join("reviewlore.yaml"), config.to_string())?;
    let collected = folder.join("data/p/1_collected");
    fs::create_dir_all(&collected)?;
    for number in 1..=CALLS {
        let threads =
            json!([{"comments": [{"author": "reviewer-1", "body": "This can overflow."}]}]);
        let pr = json!({"platform": "github", "project": "example/p", "number": number, "title": format!("Change {number}"),
            "author": "author-1", "base_ref": "main", "review_threads": threads});
        fs::write(collected.join(format!("pr_{number}.json")), pr.to_string())?;
    }
    Ok(())
}
