//! What `run`, `verify` and `results` show on a terminal, here a pseudo-terminal of 80 columns.

use std::fs::File;
use std::io::{Read, Write};
use std::process::{Command, Stdio};

use insta::assert_snapshot;
use nix::pty::{Winsize, openpty};

use crate::env::Env;

/// Runs a command with a terminal as its stdout, and returns whether it succeeded and what it wrote there.
pub fn on_terminal(mut command: Command, has_stderr_too: bool) -> (bool, String) {
    let size = Winsize {
        ws_row: 24,
        ws_col: 80,
        ws_xpixel: 0,
        ws_ypixel: 0,
    };
    let terminal = openpty(&size, None).unwrap();
    let mut screen = File::from(terminal.master);
    let mut own_end = File::from(terminal.slave);
    command
        .stdout(own_end.try_clone().unwrap())
        .stderr(Stdio::null());
    if has_stderr_too {
        command.stderr(own_end.try_clone().unwrap());
    }
    let running = std::thread::spawn(move || {
        let status = command.status().unwrap();
        // Another test's child may inherit the terminal and keep it open, so a mark ends the output.
        own_end.write_all(b"\0").unwrap();
        (status, own_end)
    });
    let mut bytes = Vec::new();
    while bytes.last() != Some(&0) {
        let mut piece = [0; 4096];
        let length = screen.read(&mut piece).unwrap();
        bytes.extend(&piece[..length]);
    }
    bytes.pop();
    let (status, _) = running.join().unwrap();
    let text = String::from_utf8(bytes).unwrap();
    (status.success(), text.replace("\r\n", "\n"))
}

impl Env {
    #[track_caller]
    pub fn on_terminal(&self, line: &str) -> String {
        let (has_succeeded, text) = on_terminal(self.command(line), false);
        assert!(has_succeeded, "{line}: {text}");
        text
    }
}

fn sample() -> Env {
    let env = Env::empty();
    env.ok("relo init --sample .");
    env
}

#[test]
fn verify_opens_with_the_answer() {
    let shown = sample().on_terminal("relo verify");
    let readme = include_str!("../../README.md");
    crate::manual::assert_shows(crate::manual::blocks(readme, "text")[0], &shown);
    assert_snapshot!(shown, @r"
    Verified: every result follows from 407 recorded answers. Read it with the 1
    disclosure below.

    Disclosures
    - shelfmark, tidegauge, golden: the changes and the reference comments are
      synthetic and model-written, so the figures say nothing about real code review

    Results
    thorough against generic, within 5 comments: cannot tell
      84.7% against 80.5%: +4.2 points (95% interval -1.6 to +9.8)
    tuned_all against thorough, within 5 comments: cannot tell
      83.1% against 84.7%: -1.7 points (95% interval -8.1 to +4.8)
    lore against thorough, within 5 comments: cannot tell
      88.1% against 84.7%: +3.4 points (95% interval -2.2 to +8.8)

    Condition           Recall within 5 comments  95% interval  Comments counted
    generic (2 trials)                     80.5%      69 to 89               3.6
    thorough                               84.7%      73 to 92               5.0
    tuned_all                              83.1%      72 to 91               3.3
    lore                                   88.1%      77 to 94               5.0

    Recall is the share of the 59 review comments on 22 changes of shelfmark and
    tidegauge that a reviewer also made.

    Leaderboard of golden, within 5 comments
    prose ranks first in golden, with an F1 of 77.8% within 5 comments. prose
    against generic, within 5 comments: cannot tell.

    Condition     F1  Precision  Recall
    prose      77.8%      77.8%   77.8%
    generic    75.0%      68.2%   83.3%

    - These figures are within 5 comments of each review. A later comment neither
      catches anything nor counts against it.

    Notes
    - intervals resample whole PRs, and are rough where there are fewer than 30
    - a scorecard and triage cover all of a review's comments, whatever the budget

    Run digest: dabe453fd4707ba751fde67de0f474b8ad49824ef174af2d76e6ec9193a93f94

    `--all` shows every table, and `relo report` the comments behind them.
    ");
}

#[test]
fn every_line_fits_and_all_loses_no_figure() {
    let env = sample();
    let all = env.on_terminal("relo results --all");
    for output in [
        &all,
        &env.on_terminal("relo status"),
        &env.on_terminal("relo run --dry-run"),
    ] {
        for line in output.lines() {
            assert!(console::measure_text_width(line) <= 80, "{line}");
        }
    }
    let words: std::collections::HashSet<&str> = all.split_whitespace().collect();
    let piped = env.ok("relo results").stdout;
    let figures = piped
        .split_whitespace()
        .filter(|word| word.contains(|c: char| c.is_ascii_digit()));
    for figure in figures {
        assert!(words.contains(figure), "{figure}");
    }
}

#[test]
fn run_and_results_give_the_same_few_lines_and_a_program_gets_the_tables() {
    let env = Env::recorded();
    let results = env.on_terminal("relo results");
    assert_snapshot!(results, @r"
    tuned_2 against generic: cannot tell
      100.0% against 50.0%: +50.0 points (95% interval -39.8 to +100.0)
    tuned_all against generic: cannot tell
      100.0% against 50.0%: +50.0 points (95% interval -39.8 to +100.0)

    Condition  Recall  95% interval  Comments a change
    generic     50.0%      0 to 100                1.0
    tuned_2    100.0%     34 to 100                1.0
    tuned_all  100.0%     34 to 100                1.0

    Recall is the share of the 2 review comments on 2 changes of demo that a
    reviewer also made.

    Notes
    - intervals resample whole PRs, and are rough where there are fewer than 30

    `--all` shows every table, and `relo report` the comments behind them.
    ");
    let (summary, _) = results.split_once("`--all`").unwrap();
    assert!(env.on_terminal("relo run").starts_with(summary));
    assert!(
        env.ok("relo run")
            .stdout
            .starts_with("## Recall\n\n| Project ")
    );
    assert_eq!(
        env.on_terminal("relo results --json"),
        env.ok("relo results --json").stdout
    );
}

#[test]
fn a_plan_ends_with_the_cost_and_lists_calls_only_on_request() {
    let env = Env::tiny();
    let line = "relo run --backend claude-code --dry-run";
    assert_snapshot!(env.on_terminal(line), @r#"
    Plan
    Stage        Agent                                Calls  Estimate
    filter       claude-code claude-sonnet-4-6            6     $0.05
    label        claude-code claude-sonnet-4-6      about 6     $0.06
    extract      claude-code claude-sonnet-4-6      about 4     $0.17
    consolidate  claude-code claude-opus-4-6        about 3     $0.75
    categorize   claude-code claude-sonnet-4-6      about 2     $0.08
    review       claude-code claude-sonnet-4-6[1m]  about 6     $1.26
    judge        claude-code claude-opus-4-6[1m]    about 6     $1.02

    With at most 2 reference comments in 2 PRs, a comparison will probably end in
    "cannot tell". To detect 5 points takes about 820 comments. This assumes that
    two conditions differ by chance on one comment in five.

    A live run would make 6 calls, and later about 27 more that depend on answers
    not yet known, for about $3.40.
    "#);
    assert!(!env.ok(line).stdout.contains("filter demo/pr_1"));
    let all = env
        .ok(&format!("{line} --all"))
        .says("- filter demo/pr_1\n");
    assert!(all.stdout.lines().last().unwrap().contains("for about $"));
}

#[test]
fn only_the_answer_has_colour_and_data_brings_none() {
    let mut env = Env::recorded();
    env.edit(
        "reviewlore.yaml",
        "subject_repo: repo",
        r#"subject_repo: repo, exclude: {99: "\e[2J"}"#,
    );
    env.ok("relo verify --update");
    env.set("TERM", "xterm");
    let coloured = env.on_terminal("relo verify");
    assert!(
        coloured.starts_with("\u{1b}[32m\u{1b}[1mVerified: "),
        "{coloured:?}"
    );
    assert!(!env.on_terminal("relo results").contains("\u{1b}[2J"));
    env.set("NO_COLOR", "1");
    assert_eq!(
        env.on_terminal("relo verify"),
        console::strip_ansi_codes(&coloured)
    );
}

#[test]
fn a_long_list_of_differences_is_cut() {
    let env = Env::recorded();
    env.edit("reviewlore.yaml", "tuned_2, ", "");
    let lines = |line| on_terminal(env.command(line), false).1.lines().count();
    assert_eq!(lines("relo verify"), 31);
    assert_eq!(
        lines("relo verify --all"),
        env.run("relo verify").exits(1).stdout.lines().count()
    );
}
