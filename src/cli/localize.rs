//! `relo localize`

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::RangedU64ValueParser;
use indicatif::ProgressBar;

use super::derive;
use super::global::Global;
use crate::error::{Error, Exit, Result, shown};
use crate::localize;
use crate::localize::Retrieval;
use crate::localize::rerank;
use crate::localize::rerank::Reranking;
use crate::model::localization::{Instance, Ranker, Results, Settings};
use crate::pipeline::job::Questions;
use crate::recipe;
use crate::retrieval::Options;
use crate::source::dataset;
use crate::source::dataset::hub::{Hub, Split};
use crate::source::localization::{Record, clones, select};
use crate::view::localization as report;
use crate::workspace::layout::Unit;
use crate::workspace::{json, text};

#[derive(clap::Args)]
pub struct Args {
    /// SWE-bench instances or mcp-brain's records, as JSON lines, a JSON array or Parquet. Or a huggingface.co name
    #[arg(long, value_name = "FILE|OWNER/NAME")]
    dataset: PathBuf,
    /// The split of a huggingface.co dataset
    #[arg(long, value_name = "NAME", default_value = "test")]
    split: String,
    /// Holds a clone, bare or not, at OWNER__NAME for each repository
    #[arg(long, value_name = "DIR")]
    repo_cache: PathBuf,
    /// First download the dataset and clone the repositories, where they are missing
    #[arg(long)]
    prepare: bool,
    /// How files are ranked
    #[arg(long, value_name = "NAME", value_enum, default_value_t)]
    ranker: Ranker,
    /// Have a model reorder the top 20 files. Its answers are recorded, and replay
    #[arg(
        long,
        visible_alias = "use-semantic",
        overrides_with = "no_use_semantic"
    )]
    rerank: bool,
    #[arg(long, hide = true)]
    no_use_semantic: bool,
    /// Write a Markdown and an HTML report here. For this command, --out is the JSON results file
    #[arg(long, value_name = "DIR")]
    report_dir: Option<PathBuf>,
    /// Only the first N instances
    #[arg(long, value_name = "N", value_parser = positive())]
    limit: Option<usize>,
    /// How many files are ranked for each instance
    #[arg(long, value_name = "N", default_value_t = Options::default().top_k, value_parser = positive())]
    top_k: usize,
    /// How many imports away from the best matches the code ranker looks
    #[arg(long, value_name = "N", default_value_t = Options::default().max_hops)]
    max_hops: usize,
    /// An instance that takes longer is an error
    #[arg(long, value_name = "SECONDS", default_value = "180", value_parser = seconds)]
    timeout: Duration,
    /// Rank test files too, and count those in a patch as gold
    #[arg(long)]
    include_tests: bool,
}

fn positive() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected seconds above 0";
    match text.parse::<f64>() {
        Ok(seconds) if seconds > 0.0 => Duration::try_from_secs_f64(seconds).map_err(|_| EXPECTED),
        _ => Err(EXPECTED),
    }
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    let repo_cache = global.path(&args.repo_cache);
    let out = results_file(global, args)?;
    // Only reranking asks a model, and so needs a workspace to record the answers in.
    let workspace = if args.rerank {
        Some(global.workspace_without_projects()?)
    } else {
        None
    };
    let Some(records) = records(global, args, &repo_cache).await? else {
        return Ok(Exit::Done);
    };
    let dataset = select(records, args.include_tests, args.limit)
        .map_err(|error| error.at(shown(&args.dataset)))?;
    if args.prepare && !clone_missing(global, &dataset.instances, &repo_cache) {
        return Ok(Exit::Done);
    }

    let started = Instant::now();
    let retrieval = Retrieval {
        repo_cache: &repo_cache,
        ranker: args.ranker,
        options: Options {
            top_k: if args.rerank {
                args.top_k.max(recipe::rerank::FILES)
            } else {
                args.top_k
            },
            max_hops: args.max_hops,
            includes_tests: args.include_tests,
            ..Options::default()
        },
        timeout: args.timeout,
        threads: global.jobs.map(usize::from),
    };
    let bar = if global.quiet {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(dataset.instances.len() as u64)
    };
    let mut rankings = retrieval.rank(dataset.instances, || bar.inc(1));
    bar.finish_and_clear();
    if let Some(workspace) = &workspace {
        let reranking = Reranking::new(&retrieval, &rankings)?;
        let job = Questions {
            project: rerank::PROJECT,
            unit: Unit::reranking(),
            questions: &reranking.questions,
        };
        let finished = derive::run_job(global, workspace, &job).await?;
        let Some(answers) = finished.output.flatten() else {
            return Ok(finished.exit);
        };
        reranking.apply(answers, &mut rankings);
        for ranking in &mut rankings {
            if let Ok(files) = &mut ranking.files {
                files.truncate(args.top_k);
            }
        }
    }
    let results = localize::score(rankings, settings(args), dataset.skipped, started.elapsed());

    global.result(&results, || report::text(&results))?;
    write(global, args, out, &results)?;
    Ok(if results.summary.errors > 0 {
        Exit::Incomplete
    } else {
        Exit::Done
    })
}

fn results_file(global: &Global, args: &Args) -> Result<Option<PathBuf>> {
    let Some(out) = global.out.as_ref().map(|out| global.path(out)) else {
        return Ok(None);
    };
    let is_dataset = out
        .canonicalize()
        .is_ok_and(|out| global.path(&args.dataset).canonicalize().ok() == Some(out));
    if out.is_dir() || is_dataset {
        let problem = if is_dataset {
            "it is the dataset"
        } else {
            "it is a folder"
        };
        return Err(Error::in_file(&out, problem)
            .hint("for localize, --out names the results file, such as results.json"));
    }
    Ok(Some(out))
}

/// Reads the dataset, after downloading it if need be. Returns `None` if a dry run skips the download.
async fn records(global: &Global, args: &Args, repo_cache: &Path) -> Result<Option<Vec<Record>>> {
    let path = global.path(&args.dataset);
    let Some(name) = dataset::hub_name(&args.dataset, &path) else {
        return dataset::read(&path).map(Some);
    };
    let split = Split::new(name.clone(), &args.split, &repo_cache.join("datasets"))?;
    if !split.is_downloaded()? {
        if !args.prepare {
            let problem = format!("{name} is neither a file nor a downloaded dataset");
            let hint = format!(
                "--prepare downloads its `{}` split from huggingface.co",
                args.split
            );
            return Err(Error::input(problem).hint(hint));
        }
        if global.dry_run {
            global.note(format_args!(
                "would download {name}, and clone the repositories that it names"
            ));
            return Ok(None);
        }
        split
            .download(&Hub::from_environment(&|line| global.note(line))?)
            .await?;
        global.note(format_args!(
            "downloaded {name}, pinned in {}",
            shown(&split.pin_path())
        ));
    }
    split
        .records()?
        .iter()
        .map(dataset::Record::typed)
        .collect::<Result<_>>()
        .map(Some)
}

/// Clones the repositories that the cache lacks. Returns false if a dry run skips a clone, since
/// the run cannot go on without it. A clone that fails becomes an error on each of its instances.
fn clone_missing(global: &Global, instances: &[Instance], repo_cache: &Path) -> bool {
    let missing = clones::missing(
        instances
            .iter()
            .map(|instance| (&instance.repo, &instance.base_commit)),
        repo_cache,
    );
    for (repo, commits) in &missing {
        if global.dry_run {
            global.note(format_args!("would clone {repo}"));
            continue;
        }
        global.note(format_args!("cloning {repo}"));
        if let Err(error) = clones::clone(repo, commits, repo_cache) {
            global.warn(error.at(format_args!("cannot clone {repo}")));
        }
    }
    missing.is_empty() || !global.dry_run
}

fn settings(args: &Args) -> Settings {
    Settings {
        dataset: args.dataset.display().to_string(),
        repo_cache: args.repo_cache.display().to_string(),
        limit: args.limit,
        top_k: args.top_k,
        max_hops: args.max_hops,
        use_semantic: args.rerank,
        ranker: args.ranker,
        include_tests: args.include_tests,
    }
}

/// Reports are named after the run, so that two runs can share a folder.
fn report_name(args: &Args, out: Option<&Path>) -> String {
    let stem = |path: &Path| {
        path.file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let name = match out {
        Some(out) => stem(out),
        None => {
            let suffix = if args.rerank { "_reranked" } else { "" };
            format!("{}_{}{suffix}", stem(&args.dataset), args.ranker)
        }
    };
    name.strip_suffix("_results").unwrap_or(&name).to_owned()
}

fn write(global: &Global, args: &Args, out: Option<PathBuf>, results: &Results) -> Result<()> {
    let name = report_name(args, out.as_deref());
    let mut files = Vec::new();
    if let Some(out) = out {
        files.push((out, json::derived(results)));
    }
    if let Some(folder) = &args.report_dir {
        let folder = global.path(folder);
        files.push((
            folder.join(format!("{name}_report.md")),
            report::markdown(results),
        ));
        files.push((
            folder.join(format!("{name}_report.html")),
            report::html(results),
        ));
    }
    for (path, content) in files {
        if global.dry_run {
            global.note(format_args!("would write {}", shown(&path)));
        } else {
            text::write(&path, &content)?;
            global.note(format_args!("wrote {}", shown(&path)));
        }
    }
    Ok(())
}
