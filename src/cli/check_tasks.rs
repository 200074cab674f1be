//! `relo check-tasks`

use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::{StreamExt, stream};
use serde_json::json;

use super::global::Global;
use crate::backend::agents::process;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::task::{Checked, Outcome, Task};
use crate::source::swe_bench;
use crate::tasks::{self, Checker, Shell, Specs};
use crate::view;

#[derive(clap::Args)]
pub struct Args {
    /// Candidates, as JSON lines or a JSON array. The valid ones go to the file that -o names [default: FILE-valid.jsonl]
    #[arg(value_name = "FILE")]
    file: PathBuf,
    /// How to install and test, by repository and version (YAML or JSON)
    #[arg(long, value_name = "FILE")]
    specs: PathBuf,
    /// A folder of clones named owner__name. They are never changed
    #[arg(long, value_name = "DIR")]
    repo_cache: PathBuf,
    /// A sandbox's command, put before each one that is run. {dir} stands for the folder that must be writable in it
    #[arg(long, value_name = "CMD")]
    wrapper: Option<String>,
    /// Give the commands this variable, such as PIP_INDEX_URL; can be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pass_env: Vec<String>,
    /// How often the tests run before and after the patch
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u16).range(1..))]
    repeats: u16,
    /// Seconds for each install and each run of the tests
    #[arg(long, value_name = "S", default_value_t = 1800, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Where each candidate's log goes [default: FILE-logs]
    #[arg(long, value_name = "DIR")]
    log_dir: Option<PathBuf>,
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    let file = global.path(&args.file);
    let specs = global.path(&args.specs);
    let candidates = swe_bench::read(&file)?;
    let out = match &global.out {
        Some(out) => global.path(out),
        None => beside(&file, "-valid.jsonl"),
    };
    let log_dir = match &args.log_dir {
        Some(log_dir) => global.path(log_dir),
        None => beside(&file, "-logs"),
    };
    if out.is_dir() || is_same_file(&out, &file) || is_same_file(&out, &specs) {
        return Err(Error::in_file(&out, "it is a folder or an input")
            .hint("give -o a file for the valid instances"));
    }
    let checker = Checker {
        specs: Specs::read(&specs)?,
        shell: Shell::new(
            args.wrapper.as_deref(),
            &args.pass_env,
            Duration::from_secs(args.timeout.into()),
        )?,
        repo_cache: global.path(&args.repo_cache),
        log_dir,
        repeats: args.repeats,
    };
    if global.dry_run || !global.allow_exec {
        let plan = checker.plan(&candidates);
        global.result(&json!({"plan": plan}), || {
            view::tasks::plan(&plan, args.wrapper.as_deref())
        })?;
        if global.dry_run {
            return Ok(Exit::Done);
        }
        return Err(
            Error::input("checking tasks runs a stranger's code, and nothing was run")
                .hint("pass --allow-exec, with a --wrapper unless you trust these repositories"),
        );
    }
    if args.wrapper.is_none() {
        global
            .warn("without --wrapper, the repositories' code can read and change all that you can");
    }
    let checked =
        process::unless_interrupted(check_all(global, &checker, &candidates, &out)).await?;
    let count = |outcome| {
        checked
            .iter()
            .filter(|candidate| candidate.finding.outcome == outcome)
            .count()
    };
    let valid = count(Outcome::Valid);
    let errors = count(Outcome::Error);
    let summary = json!({"valid": valid, "errors": errors, "results": checked});
    global.result(&summary, || {
        let closing = format!(
            "Wrote {} to {}. Logs: {}",
            counted(valid, "valid instance"),
            shown(&out),
            shown(&checker.log_dir)
        );
        view::tasks::checked(&checked, closing)
    })?;
    Ok(if errors > 0 {
        Exit::Incomplete
    } else {
        Exit::Done
    })
}

/// The path next to `file` whose name is the file's stem followed by `ending`.
fn beside(file: &Path, ending: &str) -> PathBuf {
    let stem = file.file_stem().unwrap_or_default();
    file.with_file_name(format!("{}{ending}", stem.display()))
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    match (first.canonicalize(), second.canonicalize()) {
        (Ok(first), Ok(second)) => first == second,
        _ => false,
    }
}

/// Writes `out` after each valid candidate, so that a run which is cut short keeps what it found.
async fn check_all(
    global: &Global,
    checker: &Checker,
    candidates: &[Task],
    out: &Path,
) -> Result<Vec<Checked>> {
    let git = checker.prepare().await?;
    let warn = |line: String| global.warn(line);
    let checks = stream::iter(candidates).map(|task| checker.check(task, &git, &warn));
    let mut checks = checks.buffered(global.jobs.map_or(1, usize::from));
    let mut all = Vec::new();
    let mut valid = Vec::new();
    while let Some(checked) = checks.next().await {
        global.note(format_args!(
            "[{}/{}] {}",
            all.len() + 1,
            candidates.len(),
            view::tasks::line(&checked)
        ));
        if checked.finding.outcome == Outcome::Valid {
            valid.push(tasks::instance(&candidates[all.len()], &checked.finding));
            swe_bench::write(out, &valid)?;
        }
        all.push(checked);
    }
    swe_bench::write(out, &valid)?;
    Ok(all)
}
