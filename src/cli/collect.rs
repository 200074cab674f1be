//! `relo collect`

use super::global::Global;
use super::output;
use crate::backend::agents::process;
use crate::error::{Error, Exit, Result, counted};
use crate::model::collection::Summary;
use crate::model::evaluation::ByName;
use crate::model::funnel::Funnel;
use crate::model::time::Moment;
use crate::pipeline::open;
use crate::source::forge::{self, Changes, CollectOptions, Restored, Tell};
use crate::source::input_list::InputList;
use crate::source::swe_care::{self, clones::Clones};
use crate::stage::{self, Project, Workspace};
use crate::tune::funnel;
use crate::view::{self, document::Document};
use crate::workspace::files::Files;

const RESUME: &str = "every finished PR is saved; run the command again to go on. \
    A PR that always fails can go in the project's `skip_prs`";

#[derive(clap::Args)]
pub struct Args {
    /// Keys under `projects:` in the config [default: all]
    #[arg(value_name = "PROJECT")]
    names: Vec<String>,
    /// Only PRs merged up to this date or time (ISO 8601, inclusive, UTC without a zone)
    #[arg(long, value_name = "DATE")]
    merged_before: Option<Moment>,
    /// Replace logins and @mentions before anything is stored
    #[arg(long)]
    pseudonymize: bool,
}

#[derive(serde::Serialize)]
struct Collected {
    #[serde(flatten)]
    summary: Summary,
    funnel: Option<Funnel>,
}

/// By project, for each kind of project.
#[derive(Default, serde::Serialize)]
struct Outcomes {
    projects: ByName<Collected>,
    benchmarks: ByName<Changes>,
    instances: ByName<Clones>,
    /// The projects of a study that came without its inputs.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    studies: ByName<Restored>,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let (workspace, mut outcomes) = (global.workspace()?, Outcomes::default());
    for name in workspace.config.chosen_projects(&args.names)? {
        let options = CollectOptions {
            config: &workspace.config,
            name,
            root: &workspace.root,
            merged_before: args.merged_before.as_ref(),
            pseudonymize: args.pseudonymize,
            is_trial: global.trial,
            is_forced: global.force,
            is_dry_run: global.dry_run,
        };
        let tell = |line: String| global.note(format_args!("{name}: {line}"));
        let files = Files::new(workspace.root.join(name));
        if let Some(list) = InputList::load(&files)? {
            let is_all_here =
                !list.prs.is_empty() && list.paths().all(|path| files.path(&path).exists());
            if global.force || !is_all_here {
                ask_about_strangers_config(global, &options)?;
            }
            if !workspace.config.projects[name].is_benchmark() {
                let restored =
                    process::unless_interrupted(forge::restore(&options, &list, &tell)).await;
                outcomes
                    .studies
                    .insert(name.clone(), restored.map_err(|error| error.at(name))?);
                continue;
            }
        }
        if !workspace.config.projects[name].is_benchmark() {
            outcomes.projects.insert(
                name.clone(),
                history(global, &workspace, &options, &tell).await?,
            );
            continue;
        }
        let cases = stage::imported_cases(&files)?;
        if cases.iter().any(|it| it.task().is_some()) {
            let clones = swe_care::clones::fetch(&options, &cases, &tell);
            outcomes
                .instances
                .insert(name.clone(), clones.map_err(|error| error.at(name))?);
        } else {
            let changes =
                process::unless_interrupted(forge::fetch_changes(&options, cases, &tell)).await;
            outcomes
                .benchmarks
                .insert(name.clone(), changes.map_err(|error| error.at(name))?);
        }
    }
    global.result(&outcomes, || text(global, &outcomes))?;
    let mismatches = outcomes
        .studies
        .values()
        .map(|restored| restored.mismatches.len())
        .sum();
    if mismatches > 0 {
        let problem = format!(
            "the source no longer has {} as the study had it",
            counted(mismatches, "PR")
        );
        return Err(Error::new(Exit::CheckFailed, problem)
            .hint("`relo verify` says whether the results still follow"));
    }
    let is_whole = outcomes.benchmarks.values().all(|it| it.failed.is_empty())
        && outcomes.instances.values().all(|it| it.failed.is_empty());
    Ok(if is_whole {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}

fn ask_about_strangers_config(global: &Global, options: &CollectOptions) -> Result<()> {
    let cautions = forge::cautions(options);
    if cautions.is_empty() || global.yes || global.dry_run {
        return Ok(());
    }
    output::say(format_args!(
        "This study's config has `collect` {}.",
        cautions.join(", and ")
    ));
    if output::agrees("following it", "pass -y if you trust it")? {
        return Ok(());
    }
    Err(Error::new(Exit::Incomplete, "nothing was fetched"))
}

async fn history(
    global: &Global,
    workspace: &Workspace,
    options: &CollectOptions<'_>,
    tell: Tell<'_>,
) -> Result<Collected> {
    let resumable = |error: Error| match error.hint.is_none() && error.exit != Exit::BadInput {
        true => error.hint(RESUME),
        false => error,
    };
    let summary = process::unless_interrupted(forge::collect(options, tell)).await;
    let summary = summary.map_err(|error| resumable(error).at(options.name))?;
    let project = Project::open(workspace, options.name, open::replaying(workspace))?;
    // The PRs are safely stored by now, so what keeps them from being split is only worth a warning.
    let funnel = (summary.stored.prs > 0 && !global.dry_run).then(|| funnel::count(&project));
    Ok(Collected {
        summary,
        funnel: funnel.and_then(|funnel| funnel.inspect_err(|error| global.warn(error)).ok()),
    })
}

fn text(global: &Global, outcomes: &Outcomes) -> String {
    let Outcomes {
        projects,
        benchmarks,
        instances,
        studies,
    } = outcomes;
    let mut document = Document::default();
    for (name, Collected { summary, funnel }) in projects {
        view::collection::project(&mut document, name, summary, global.dry_run);
        funnel
            .iter()
            .for_each(|funnel| view::funnel::section(&mut document, name, funnel));
    }
    for (
        name,
        Changes {
            fetched,
            already_here,
            without_url,
            failed,
        },
    ) in benchmarks
    {
        let verb = if global.dry_run {
            "to fetch"
        } else {
            "fetched"
        };
        let (without_url, count) = (without_url.len(), failed.len());
        document.paragraph(format!(
            "{name}: {} {verb}, {already_here} already here, {without_url} without a URL, {count} failed.",
            counted(*fetched, "PR")
        ));
        document.list(
            failed
                .iter()
                .map(|(case, cause)| format!("{case}: {cause}")),
        );
    }
    for (
        name,
        Clones {
            cloned,
            already_here,
            failed,
        },
    ) in instances
    {
        let verb = if global.dry_run { "to clone" } else { "cloned" };
        document.paragraph(format!(
            "Repositories of {name}: {cloned} {verb}, {already_here} already here, {} failed.",
            failed.len()
        ));
        document.list(
            failed
                .iter()
                .map(|(repo, cause)| format!("{repo}: {cause}")),
        );
    }
    for (name, restored) in studies {
        let verb = if global.dry_run {
            "to fetch"
        } else {
            "fetched"
        };
        document.paragraph(format!(
            "{name}: the study lists {}: {} {verb}, {} already here.",
            counted(restored.listed, "PR"),
            restored.fetched,
            restored.already_here
        ));
        let commented = restored.commented_since.iter();
        document.list(
            commented.map(|number| format!("PR {number} has newer comments, which are left out")),
        );
        document.list(&restored.mismatches);
    }
    if !studies.is_empty()
        && !global.dry_run
        && studies
            .values()
            .all(|restored| restored.mismatches.is_empty())
    {
        document.paragraph(format!(
            "Each has the hashes that the study lists. Next: {}",
            global.command("verify")
        ));
    }
    if projects
        .values()
        .filter_map(|it| it.funnel.as_ref())
        .any(|funnel| funnel.reference_comments > 0)
    {
        let next = global.command(if global.trial {
            "run --backend live --trial"
        } else {
            "run --backend live"
        });
        document.paragraph(format!("Next: {next}, which shows the cost and asks first"));
    }
    document.markdown()
}
