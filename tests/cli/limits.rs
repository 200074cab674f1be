//! Input past a limit, and a stranger's workspace. Each command runs under a cap on processor time and on memory.

use crate::env::{Env, Transcript};
use crate::tiny::collected;

impl Env {
    /// The system ends it after 20 s of processor time, and refuses it more than 1.5 GiB of data.
    fn capped(&self, line: &str) -> Transcript {
        let relo = self.command(line);
        let mut shell = std::process::Command::new("/bin/sh");
        shell
            .args([
                "-c",
                "ulimit -t 20 && ulimit -d 1572864 && exec \"$@\"",
                "sh",
            ])
            .arg(relo.get_program())
            .args(relo.get_args());
        shell
            .current_dir(self.path(""))
            .env_clear()
            .env("PATH", self.path("bin"))
            .env("RAYON_NUM_THREADS", "2");
        Transcript::capture(shell.stdin(std::process::Stdio::null()))
    }
}

#[test]
fn a_file_that_is_too_large_or_endless_is_refused() {
    let env = Env::tiny();
    let sized = |path: &str, bytes| {
        std::fs::File::create(env.path(path))
            .unwrap()
            .set_len(bytes)
            .unwrap()
    };
    sized(&collected(1), 3 << 30);
    env.capped("relo run")
        .exits(2)
        .says("pr_1.json: it is over 256 MiB, which is the limit for a file");
    sized("instances.jsonl", 5 << 30);
    env.capped("relo import swe-care instances.jsonl --project care")
        .exits(2)
        .says("it is over 4096 MiB");
    env.remove("reviewlore.yaml");
    std::os::unix::fs::symlink("/dev/zero", env.path("reviewlore.yaml")).unwrap();
    env.capped("relo verify")
        .exits(2)
        .says("reviewlore.yaml: it is over 256 MiB");
}

#[test]
fn an_agent_that_never_stops_printing_gives_no_answer() {
    let env = Env::with_command("exec yes");
    env.capped("relo filter --backend live -y --max-calls 1")
        .exits(4)
        .says("it is over 32 MiB, which is the limit for an answer");
    assert!(env.files("data/envelopes").is_empty());
}

#[test]
fn deep_nesting_and_aliases_are_refused() {
    let env = Env::tiny();
    let deep = "[".repeat(100_000);
    let config = env.read("reviewlore.yaml");
    let aliases: String = (1..12)
        .map(|level| {
            format!(
                "      a{level}: &a{level} [{}]\n",
                format!("*a{}, ", level - 1).repeat(9)
            )
        })
        .collect();
    let many = (0..40)
        .map(|index| format!("m{index}"))
        .collect::<Vec<_>>()
        .join(", ");
    for (yaml, problem) in [
        (
            format!("agents:\n  relay:\n    parameters:\n      a0: &a0 [x]\n{aliases}"),
            "too many values, or aliases that expand to too many",
        ),
        (
            format!("agents: {{relay: {{parameters: {{a: {deep}"),
            "nested too deeply",
        ),
        (
            format!(
                "  other: {{platform: imported, conditions: [{{agent: [{many}], model: [{many}]}}]}}"
            ),
            "at most 1000 conditions",
        ),
    ] {
        env.write("reviewlore.yaml", format!("{config}{yaml}"));
        env.capped("relo status").exits(2).says(problem);
    }
    env.write("reviewlore.yaml", config);
    env.edit(&collected(1), "{", &format!("{{\"deep\": {deep}"));
    env.capped("relo run")
        .exits(2)
        .says("pr_1.json: recursion limit exceeded");
}

#[test]
fn a_tangled_answer_is_unusable_and_not_slow() {
    for piece in ["{\"classifications\": [", "{", "\"===FINAL_OUTPUT_BEGIN==="] {
        let env = Env::with_command("");
        env.configure("attempts: 1");
        env.write("stdout", piece.repeat(20_000));
        env.capped("relo filter --backend live -y --max-calls 1")
            .exits(4)
            .says("is unusable");
    }
}

#[test]
fn verify_runs_nothing_whatever_the_config_says() {
    let env = Env::with_command("");
    env.ok("relo run --backend live -y");
    env.configure("backend: {name: live}");
    let calls = env.calls();
    env.ok("relo verify");
    env.remove(env.envelopes().keys().next().unwrap());
    env.capped("relo verify").exits(3);
    assert_eq!(env.calls(), calls);
}
