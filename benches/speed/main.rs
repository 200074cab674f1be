//! Replay, each figure beside its peer in the same run. All text is generated, and all answers are scripted.
//!
//!     cargo bench --bench speed [-- [calls] [pairs] [verify] [swe-care] [--keep]]
//!
//! It needs `openssl`, and GNU `time` for the memory. docs/speed.md says how to name the two Python peers.

mod generated;
mod scripted;
mod swe_care;
mod workspaces;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use generated::{median, timed};
use serde_json::Value;

const CALLS: usize = 1_000;
const RELO: &str = env!("CARGO_BIN_EXE_relo");

fn main() {
    let named: Vec<String> = std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
        .collect();
    let is_kept = std::env::args().any(|argument| argument == "--keep");
    let folder = tempfile::Builder::new()
        .prefix("relo-bench-")
        .disable_cleanup(is_kept)
        .tempdir();
    let folder = folder.expect("a temporary folder can be made");
    let all: [(&str, Benchmark); 4] = [
        ("calls", calls),
        ("pairs", pairs),
        ("verify", verify),
        ("swe-care", swe_care::measure),
    ];
    assert!(
        named.iter().all(|name| all.iter().any(|it| it.0 == name)),
        "the benchmarks are {:?}",
        all.map(|it| it.0)
    );
    let mut rows = Vec::new();
    for (name, measure) in all
        .iter()
        .filter(|(name, _)| named.is_empty() || named.iter().any(|it| it == name))
    {
        fs::create_dir(folder.path().join(name)).expect("a folder can be made");
        rows.push(measure(&folder.path().join(name)));
    }
    // After all that the recordings print.
    println!("\n{}", rows.join("\n"));
}

type Benchmark = fn(&Path) -> String;

/// The last line of JSON that a peer's command prints, on either stream. `None` if the variable names no command.
fn peer(variable: &str, argument: &str) -> Option<Value> {
    let words = shlex::split(&std::env::var(variable).ok()?).expect("the variable holds a command");
    Some(timing(
        Command::new(&words[0]).args(&words[1..]).arg(argument),
    ))
}

fn timing(command: &mut Command) -> Value {
    let output = command.output().expect("the program starts");
    assert!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    let last = String::from_utf8_lossy(&output.stderr)
        .lines()
        .last()
        .and_then(|line| serde_json::from_str(line).ok());
    last.or_else(|| serde_json::from_slice(&output.stdout).ok())
        .expect("it prints its timing as JSON")
}

fn beside(ours: f64, theirs: Option<f64>, variable: &str) -> String {
    theirs.map_or(format!("{variable} names no peer"), |it| {
        format!("the peer takes {it:.1} s, {:.0} times as long", it / ours)
    })
}

/// Records the workspace, and gives its envelopes' files. Replay knows the agent by its name alone.
fn record(folder: &Path, least: usize) -> Vec<PathBuf> {
    scripted::record(folder, least);
    let config = folder.join("reviewlore.yaml");
    let mut settings = read(&config);
    settings["agents"] = serde_json::json!({"scripted": {"type": "relay"}});
    fs::write(config, settings.to_string()).expect("the config can be written");
    timed(folder, &["verify", "--update"]);
    files(&folder.join("data/envelopes"))
}

fn read(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).expect("the file can be read")).expect("it is JSON")
}

fn files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .flat_map(|entry| files(&entry.expect("the folder can be read").path()))
            .collect(),
        Err(_) => vec![path.to_owned()],
    }
}

fn calls(folder: &Path) -> String {
    workspaces::golden_set(folder, CALLS);
    let envelopes: Vec<Value> = record(folder, 2_048)
        .iter()
        .map(|path| read(path))
        .collect();
    let mean = |pointer| {
        envelopes
            .iter()
            .filter_map(|it| it.pointer(pointer)?.as_str())
            .map(str::len)
            .sum::<usize>()
            / envelopes.len()
    };
    let (prompt, answer) = (
        mean("/request/system_prompt") + mean("/request/user_prompt"),
        mean("/response/output"),
    );
    let ours = median(&|| timed(folder, &["run"])).as_secs_f64();
    let theirs = peer("RELO_PEER_REPLAY", &CALLS.to_string()).and_then(|it| it["wall_s"].as_f64());
    let what = format!(
        "{} calls ({prompt} B prompt, {answer} B answer)",
        envelopes.len()
    );
    format!(
        "replay and score {what}: {ours:.3} s; {}",
        beside(ours, theirs, "RELO_PEER_REPLAY")
    )
}

/// Each golden comment of a golden benchmark with each candidate that is listed for its first judge.
fn pairs(folder: &Path) -> String {
    let Ok(benchmark) = std::env::var("RELO_GOLDEN_BENCHMARK") else {
        return "ROUGE-L and chrF++: RELO_GOLDEN_BENCHMARK names no benchmark".to_owned();
    };
    let mut judges = files(&Path::new(&benchmark).join("results"));
    judges.retain(|path| path.ends_with("candidates.json"));
    let (candidates, mut lines) = (
        read(judges.iter().min().expect("it has a judge")),
        Vec::new(),
    );
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    for pr in files(&Path::new(&benchmark).join("golden_comments"))
        .iter()
        .flat_map(|path| items(&read(path)))
    {
        let by_tool = candidates[pr["url"].as_str().expect("a PR has a URL")].as_object();
        for candidate in by_tool
            .into_iter()
            .flat_map(|it| it.values())
            .flat_map(items)
        {
            let pair = |golden: &Value| serde_json::json!({"reference": golden["comment"], "candidate": candidate["text"]});
            lines.extend(
                items(&pr["comments"])
                    .iter()
                    .map(|golden| format!("{}\n", pair(golden))),
            );
        }
    }
    // Each reference is prepared once for the pairs that follow one another.
    lines.sort();
    let path = folder.join("pairs.jsonl");
    fs::write(&path, lines.concat()).expect("the pairs can be written");
    let seconds = |timing: Value| timing["seconds"].as_f64();
    let once =
        || seconds(timing(Command::new(RELO).arg("score").arg(&path))).expect("it states its time");
    let ours = median(&|| std::time::Duration::from_secs_f64(once())).as_secs_f64();
    let theirs = peer("RELO_PEER_SCORES", &path.to_string_lossy()).and_then(seconds);
    format!(
        "ROUGE-L and chrF++ of {} pairs: {ours:.3} s; {}",
        lines.len(),
        beside(ours, theirs, "RELO_PEER_SCORES")
    )
}

fn verify(folder: &Path) -> String {
    let (seconds, paper) = verify_at(&folder.join("paper"), 1, None);
    format!(
        "{paper}\n{}",
        verify_at(&folder.join("tenfold"), 10, Some(seconds)).1
    )
}

/// Gives the seconds too. `smaller` is those of the paper's size.
fn verify_at(folder: &Path, times: usize, smaller: Option<f64>) -> (f64, String) {
    workspaces::histories(folder, times);
    let (calls, all) = (record(folder, 1_000).len(), files(folder));
    let bytes: u64 = all
        .iter()
        .map(|path| path.metadata().expect("the file is there").len())
        .sum();
    let ours = median(&|| timed(folder, &["verify"])).as_secs_f64();
    let (theirs, name) = match smaller {
        Some(seconds) => (seconds, "the paper's size"),
        None => (
            median(&|| hashing(folder, &all)).as_secs_f64(),
            "openssl dgst",
        ),
    };
    let mut measured = Command::new("time");
    measured
        .args(["--format", "%M", RELO, "verify", "-q"])
        .current_dir(folder);
    let mebibytes = timing(&mut measured)
        .as_f64()
        .expect("GNU time prints a number")
        / 1024.0;
    let what = format!(
        "{calls} calls, {} files, {} MB",
        all.len(),
        bytes / 1_000_000
    );
    (
        ours,
        format!(
            "verify {what}: {ours:.2} s in {mebibytes:.0} MiB; {:.1} times as long as {name} ({theirs:.2} s)",
            ours / theirs
        ),
    )
}

fn hashing(folder: &Path, files: &[PathBuf]) -> std::time::Duration {
    let mut openssl = Command::new("openssl");
    let relative = files
        .iter()
        .map(|path| path.strip_prefix(folder).expect("it is in the folder"));
    openssl
        .args(["dgst", "-sha256"])
        .args(relative)
        .current_dir(folder)
        .stdout(Stdio::null());
    let started = Instant::now();
    assert!(openssl.status().expect("openssl starts").success());
    started.elapsed()
}
