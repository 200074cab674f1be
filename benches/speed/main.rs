//! Times replay, and another tool that does the same job. All text is generated, and all answers are scripted.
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
    let known = all.map(|(name, _)| name);
    for name in &named {
        assert!(
            known.contains(&name.as_str()),
            "the benchmarks are {known:?}"
        );
    }
    let mut rows = Vec::new();
    for (name, measure) in all {
        if !named.is_empty() && !named.iter().any(|wanted| wanted == name) {
            continue;
        }
        fs::create_dir(folder.path().join(name)).expect("a folder can be made");
        rows.push(measure(&folder.path().join(name)));
    }
    // The results come last, so that the recordings' output does not bury them.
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

fn compare_with_peer(ours: f64, theirs: Option<f64>, variable: &str) -> String {
    match theirs {
        Some(theirs) => format!(
            "the peer takes {theirs:.1} s, {:.0} times as long",
            theirs / ours
        ),
        None => format!("{variable} names no peer"),
    }
}

/// Records the workspace, and returns the paths of its envelopes. Replay needs only the agent's name, so the
/// config then declares it as a relay.
fn record(folder: &Path, min_answer_bytes: usize) -> Vec<PathBuf> {
    scripted::record(folder, min_answer_bytes);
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
            .filter_map(|envelope| envelope.pointer(pointer)?.as_str())
            .map(str::len)
            .sum::<usize>()
            / envelopes.len()
    };
    let prompt = mean("/request/system_prompt") + mean("/request/user_prompt");
    let answer = mean("/response/output");
    let ours = median(&|| timed(folder, &["run"])).as_secs_f64();
    let theirs =
        peer("RELO_PEER_REPLAY", &CALLS.to_string()).and_then(|timing| timing["wall_s"].as_f64());
    let what = format!(
        "{} calls ({prompt} B prompt, {answer} B answer)",
        envelopes.len()
    );
    format!(
        "replay and score {what}: {ours:.3} s; {}",
        compare_with_peer(ours, theirs, "RELO_PEER_REPLAY")
    )
}

/// Times the scoring of text pairs. Each golden comment of a benchmark is paired with every candidate that the
/// benchmark's first judge saw for the same PR.
fn pairs(folder: &Path) -> String {
    let Ok(benchmark) = std::env::var("RELO_GOLDEN_BENCHMARK") else {
        return "ROUGE-L and chrF++: RELO_GOLDEN_BENCHMARK names no benchmark".to_owned();
    };
    let mut judges = files(&Path::new(&benchmark).join("results"));
    judges.retain(|path| path.ends_with("candidates.json"));
    let candidates = read(judges.iter().min().expect("it has a judge"));
    let mut lines = Vec::new();
    let items = |list: &Value| list.as_array().cloned().unwrap_or_default();
    for pr in files(&Path::new(&benchmark).join("golden_comments"))
        .iter()
        .flat_map(|path| items(&read(path)))
    {
        let url = pr["url"].as_str().expect("a PR has a URL");
        let Some(by_tool) = candidates[url].as_object() else {
            continue;
        };
        for candidate in by_tool.values().flat_map(items) {
            for golden in items(&pr["comments"]) {
                let pair = serde_json::json!({"reference": golden["comment"], "candidate": candidate["text"]});
                lines.push(format!("{pair}\n"));
            }
        }
    }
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
        compare_with_peer(ours, theirs, "RELO_PEER_SCORES")
    )
}

fn verify(folder: &Path) -> String {
    let paper = verify_at(&folder.join("paper"), 1, None);
    let tenfold = verify_at(&folder.join("tenfold"), 10, Some(paper.seconds));
    format!("{}\n{}", paper.row, tenfold.row)
}

struct Measurement {
    seconds: f64,
    row: String,
}

/// Times `verify` on a workspace of `times` the paper's size. It is compared with `paper_seconds` if that is given,
/// and otherwise with hashing the same files.
fn verify_at(folder: &Path, times: usize, paper_seconds: Option<f64>) -> Measurement {
    workspaces::histories(folder, times);
    let calls = record(folder, 1_000).len();
    let all = files(folder);
    let bytes: u64 = all
        .iter()
        .map(|path| path.metadata().expect("the file is there").len())
        .sum();
    let ours = median(&|| timed(folder, &["verify"])).as_secs_f64();
    let (theirs, name) = match paper_seconds {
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
    let row = format!(
        "verify {what}: {ours:.2} s in {mebibytes:.0} MiB; {:.1} times as long as {name} ({theirs:.2} s)",
        ours / theirs
    );
    Measurement { seconds: ours, row }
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
