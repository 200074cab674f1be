//! `relo collect`

mod commits;
mod internal_notes;

pub(super) use self::internal_notes::warn_of_internal_notes;
use super::global::Global;
use super::output;
use crate::backend::agents::process;
use crate::error::{Error, Exit, Result, counted};
use crate::model::bot::SeenBot;
use crate::model::collection::Summary;
use crate::model::evaluation::ByName;
use crate::model::funnel::Funnel;
use crate::model::time::Moment;
use crate::pipeline::open;
use crate::source::forge::{self, Changes, CollectOptions, FetchedCommits, Restored, Tell};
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
    /// Only fetch the commits of the stored PRs that the clone lacks. It needs no token, and changes no data
    #[arg(long, conflicts_with_all = ["merged_before", "pseudonymize"])]
    commits_only: bool,
}

#[derive(serde::Serialize)]
struct Collected {
    #[serde(flatten)]
    summary: Summary,
    funnel: Option<Funnel>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    bots: Vec<SeenBot>,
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
    /// The projects whose clone lacked commits, and with `--commits-only` all of them.
    #[serde(skip_serializing_if = "ByName::is_empty")]
    commits: ByName<FetchedCommits>,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    let mut outcomes = Outcomes::default();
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
        let list = InputList::load(&Files::new(workspace.root.join(name)))?;
        if let Some(list) = &list
            && (global.force
                || !is_all_here(list, &options)
                || !commits::find(&options)?.is_empty())
        {
            ask_about_strangers_config(global, &options)?;
        }
        if args.commits_only {
            clone_instances(&options, &tell, &mut outcomes)?;
        } else {
            collect_project(global, &workspace, &options, list, &tell, &mut outcomes).await?;
        }
        let missing = commits::find(&options)?;
        if args.commits_only || !missing.is_empty() {
            let fetched = commits::fetch(&missing, &options, &tell).await?;
            outcomes.commits.insert(name.clone(), fetched);
        }
        warn_of_internal_notes(global, &workspace, name)?;
    }
    global.show(&outcomes, || document(global, &outcomes))?;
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
    let is_complete = outcomes
        .benchmarks
        .values()
        .all(|changes| changes.failed.is_empty())
        && outcomes
            .instances
            .values()
            .all(|clones| clones.failed.is_empty());
    Ok(if is_complete {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}

/// `list` is that of a study which came without its inputs.
async fn collect_project(
    global: &Global,
    workspace: &Workspace,
    options: &CollectOptions<'_>,
    list: Option<InputList>,
    tell: Tell<'_>,
    outcomes: &mut Outcomes,
) -> Result<()> {
    let name = options.name.to_owned();
    let in_project = |error: Error| error.at(options.name);
    if workspace.config.projects[&name].is_benchmark() {
        let cases = stage::imported_cases(&Files::new(workspace.root.join(&name)))?;
        if cases.iter().any(|case| case.task().is_some()) {
            let clones = swe_care::clones::fetch(options, &cases, tell);
            outcomes.instances.insert(name, clones.map_err(in_project)?);
        } else {
            let changes =
                process::unless_interrupted(forge::fetch_changes(options, cases, tell)).await;
            outcomes
                .benchmarks
                .insert(name, changes.map_err(in_project)?);
        }
    } else if let Some(list) = list {
        let restored = process::unless_interrupted(forge::restore(options, &list, tell)).await;
        outcomes.studies.insert(name, restored.map_err(in_project)?);
    } else {
        let collected = collect_history(global, workspace, options, tell).await?;
        outcomes.projects.insert(name, collected);
    }
    Ok(())
}

/// Cloning the repositories of task instances changes no data, so `--commits-only` does it too.
fn clone_instances(options: &CollectOptions, tell: Tell, outcomes: &mut Outcomes) -> Result<()> {
    let cases = commits::imported_cases(options)?;
    if cases.iter().any(|case| case.task().is_some()) {
        let clones = swe_care::clones::fetch(options, &cases, tell);
        let clones = clones.map_err(|error| error.at(options.name))?;
        outcomes.instances.insert(options.name.to_owned(), clones);
    }
    Ok(())
}

fn is_all_here(list: &InputList, options: &CollectOptions) -> bool {
    let files = Files::new(options.root.join(options.name));
    !list.prs.is_empty() && list.paths().all(|path| files.path(&path).exists())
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

async fn collect_history(
    global: &Global,
    workspace: &Workspace,
    options: &CollectOptions<'_>,
    tell: Tell<'_>,
) -> Result<Collected> {
    let resumable = |error: Error| {
        if error.hint.is_none() && error.exit != Exit::BadInput {
            error.hint(RESUME)
        } else {
            error
        }
    };
    let summary = process::unless_interrupted(forge::collect(options, tell)).await;
    let summary = summary.map_err(|error| resumable(error).at(options.name))?;
    let mut collected = Collected {
        summary,
        funnel: None,
        bots: Vec::new(),
    };
    if collected.summary.stored.prs == 0 || global.dry_run {
        return Ok(collected);
    }
    // The PRs are safely stored, so an error in splitting them or in a condition is only worth a warning.
    let project = match Project::open(workspace, options.name, open::replaying(workspace)) {
        Ok(project) => project,
        Err(error) => {
            global.warn(error);
            Project::for_importing(workspace, options.name, open::replaying(workspace))?
        }
    };
    match funnel::count(&project) {
        Ok(counts) => collected.funnel = Some(counts),
        Err(error) => global.warn(error),
    }
    // If the PRs cannot be read, counting the funnel has just said so.
    collected.bots = project.seen_bots().unwrap_or_default();
    Ok(collected)
}

fn document(global: &Global, outcomes: &Outcomes) -> Document {
    let mut document = Document::default();
    for (name, collected) in &outcomes.projects {
        view::collection::project(&mut document, name, &collected.summary, global.dry_run);
        if let Some(funnel) = &collected.funnel {
            view::funnel::section(&mut document, name, funnel);
        }
    }
    let fetch_verb = if global.dry_run {
        "to fetch"
    } else {
        "fetched"
    };
    for (name, changes) in &outcomes.benchmarks {
        describe_changes(&mut document, name, changes, fetch_verb);
    }
    let clone_verb = if global.dry_run { "to clone" } else { "cloned" };
    for (name, clones) in &outcomes.instances {
        describe_clones(&mut document, name, clones, clone_verb);
    }
    for (name, restored) in &outcomes.studies {
        describe_study(&mut document, name, restored, fetch_verb);
    }
    for (name, fetched) in &outcomes.commits {
        commits::describe(&mut document, name, fetched, fetch_verb);
    }
    for (name, collected) in &outcomes.projects {
        view::bots::seen(&mut document, name, &collected.bots);
    }
    suggest_next_command(&mut document, global, outcomes);
    document
}

fn describe_changes(document: &mut Document, name: &str, changes: &Changes, verb: &str) {
    document.paragraph(format!(
        "{name}: {} {verb}, {} already here, {} without a URL, {} failed.",
        counted(changes.fetched, "PR"),
        changes.already_here,
        changes.without_url.len(),
        changes.failed.len()
    ));
    let failures = changes.failed.iter();
    document.list(failures.map(|(case, cause)| format!("{case}: {cause}")));
}

fn describe_clones(document: &mut Document, name: &str, clones: &Clones, verb: &str) {
    document.paragraph(format!(
        "Repositories of {name}: {} {verb}, {} already here, {} failed.",
        clones.cloned,
        clones.already_here,
        clones.failed.len()
    ));
    let failures = clones.failed.iter();
    document.list(failures.map(|(repo, cause)| format!("{repo}: {cause}")));
}

fn describe_study(document: &mut Document, name: &str, restored: &Restored, verb: &str) {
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

fn suggest_next_command(document: &mut Document, global: &Global, outcomes: &Outcomes) {
    let studies = &outcomes.studies;
    let all_match = studies
        .values()
        .all(|restored| restored.mismatches.is_empty());
    if !studies.is_empty() && !global.dry_run && all_match {
        document.paragraph(format!(
            "Each has the hashes that the study lists. Next: {}",
            global.command("verify")
        ));
    }
    let has_references = outcomes
        .projects
        .values()
        .filter_map(|collected| collected.funnel.as_ref())
        .any(|funnel| funnel.reference_comments > 0);
    if has_references {
        let next = global.command(if global.trial {
            "run --backend live --trial"
        } else {
            "run --backend live"
        });
        document.paragraph(format!("Next: {next}, which shows the cost and asks first"));
    }
}
