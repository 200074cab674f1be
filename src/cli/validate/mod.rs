//! `relo validate`

mod destination;
mod keys;
mod rate;
mod triage;

use self::destination::Destination;
use super::case_studies::save;
use super::derive;
use super::global::{Global, Projects};
use crate::config::BackendChoice;
use crate::error::{Exit, Result, counted};
use crate::judge::case_studies;
use crate::judge::validation;
use crate::judge::validation::{Validation, setup};
use crate::model::evaluation::ByName;
use crate::model::validation::Audit;
use crate::pipeline::{Goal, open};
use crate::stage::{Asking, Project, Workspace};
use crate::view;
use crate::workspace::json;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draw a sample of the judge's verdicts, or add to it
    #[command(after_help = "Example:\n  relo validate setup --target 20")]
    Setup {
        /// How many verdicts to draw. It can only grow [default: the manifest's, else 54]
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        target: Option<u32>,
        /// The seed of the draw. The first setup locks it [default: the manifest's, else 42]
        #[arg(long, value_name = "N", allow_negative_numbers = true)]
        seed: Option<i64>,
    },
    /// Rate the sample blind, with one key for each verdict
    #[command(after_help = "Example:\n  relo validate rate")]
    Rate {
        /// Have a second model rate it. Its labels are kept apart, and called model-labelled
        #[arg(long)]
        model_rater: bool,
        /// Label the triaged comments, in place of the judge's verdicts
        #[arg(long, conflicts_with = "model_rater")]
        triage: bool,
    },
    /// Show how much of the sample is rated
    #[command(after_help = "Example:\n  relo validate status")]
    Status {
        /// Of the triaged comments
        #[arg(long)]
        triage: bool,
    },
    /// Measure how far the labels agree with the judge
    #[command(after_help = "Example:\n  relo validate compare")]
    Compare {
        /// With the triage, in place of the judge
        #[arg(long)]
        triage: bool,
        #[command(flatten)]
        destination: Destination,
    },
    /// List the misses that have an AI comment on the same line, and break the agreement down
    #[command(after_help = "Example:\n  relo validate audit --json audit.json")]
    Audit {
        /// Count only the first so many labels
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        n: Option<u32>,
        #[command(flatten)]
        destination: Destination,
    },
    /// List the real problems that triage found, or make some of them reference comments
    #[command(after_help = "Example:\n  relo validate promote widgets")]
    Promote {
        /// The project
        project: String,
        /// The finds to promote, as the list names them
        #[arg(value_name = "FIND")]
        finds: Vec<String>,
    },
}

pub async fn run(global: &Global, command: Command) -> Result<Exit> {
    if let Command::Rate {
        model_rater: true, ..
    } = command
    {
        return rate_by_model(global).await;
    }
    if let Command::Compare { destination, .. } | Command::Audit { destination, .. } = &command {
        destination.check(global)?;
    }
    let workspace = global.workspace_for_reading()?;
    let named = match &command {
        Command::Promote { project, .. } => vec![project.clone()],
        _ => Vec::new(),
    };
    let projects = global.projects(&workspace, &named)?;
    let outcome = match command {
        Command::Setup { target, seed } => {
            let options = setup::Options {
                target: target.map(|target| target as usize),
                seed,
                writes: !global.dry_run,
            };
            let drawn = setup::run(&workspace, &projects, &options);
            drawn.and_then(|drawn| {
                global.result(&drawn, || view::validation::setup(&drawn).markdown())
            })
        }
        Command::Rate { triage: true, .. } => triage::status(global, &projects, !global.dry_run),
        Command::Status { triage: true } => triage::status(global, &projects, false),
        Command::Compare {
            triage: true,
            destination,
        } => triage::compare(global, &projects, &destination),
        Command::Promote { finds, .. } => triage::promote(global, &projects[0], &finds),
        Command::Rate { .. } => status(global, &workspace, &projects, !global.dry_run),
        Command::Status { .. } => status(global, &workspace, &projects, false),
        Command::Compare { destination, .. } => {
            compare(global, &workspace, &projects, &destination)
        }
        Command::Audit { n, destination } => audit(global, &workspace, &projects, n, &destination),
    };
    global.print_warnings(&projects);
    outcome?;
    if named.is_empty() {
        warn_of_absent_projects(global, &workspace, &projects)?;
    }
    Ok(Exit::Done)
}

fn warn_of_absent_projects(
    global: &Global,
    workspace: &Workspace,
    projects: &[Project],
) -> Result<()> {
    let Some(manifest) = validation::manifest(workspace)? else {
        return Ok(());
    };
    let has_data = |name: &str| projects.iter().any(|project| project.name == name);
    let absent = manifest
        .samples
        .iter()
        .filter(|sample| !has_data(&sample.project))
        .count();
    if absent > 0 {
        global.warn(format_args!(
            "not counted: {} of projects that have no data here",
            counted(absent, "sample")
        ));
    }
    Ok(())
}

fn status(
    global: &Global,
    workspace: &Workspace,
    projects: &[Project],
    rates_first: bool,
) -> Result<()> {
    let manifest = validation::required_manifest(workspace)?;
    let pools = validation::pools(projects)?;
    let validation = Validation::open(&manifest, &pools)?;
    if rates_first {
        rate::run(&validation)?;
    }
    let status = validation.status()?;
    global.result(&status, || view::validation::status(&status).markdown())
}

fn compare(
    global: &Global,
    workspace: &Workspace,
    projects: &[Project],
    destination: &Destination,
) -> Result<()> {
    let manifest = validation::required_manifest(workspace)?;
    let pools = validation::pools(projects)?;
    let comparison = Validation::open(&manifest, &pools)?.compare(None)?;
    let document = view::validation::comparison(&comparison);
    if !global.dry_run {
        let files = [
            (validation::AGREEMENT, json::derived(&comparison)),
            (validation::AGREEMENT_REPORT, document.markdown()),
        ];
        case_studies::save(&validation::home(workspace), &files)?;
    }
    destination.deliver(global, &comparison, &document)
}

fn audit(
    global: &Global,
    workspace: &Workspace,
    projects: &[Project],
    first: Option<u32>,
    destination: &Destination,
) -> Result<()> {
    let pools = validation::required_pools(projects)?;
    let manifest = validation::manifest(workspace)?;
    let first = first.map(|count| count as usize);
    let compared = manifest.map(|manifest| Validation::open(&manifest, &pools)?.compare(first));
    let mut studies = ByName::new();
    for pool in &pools {
        studies.insert(
            pool.project.name.to_owned(),
            case_studies::same_line_audit(pool),
        );
    }
    let audit = Audit {
        pooled: studies.values().map(|study| study.pooled).sum(),
        projects: studies,
        agreement: compared.transpose()?,
    };
    destination.deliver(global, &audit, &view::validation::audit(&audit))?;
    for (project, study) in projects.iter().zip(audit.projects.values()) {
        save(global, project, case_studies::SAME_LINE_AUDIT, study)?;
    }
    Ok(())
}

async fn rate_by_model(global: &Global) -> Result<Exit> {
    let workspace = global.workspace()?;
    let agent = if let BackendChoice::Live(agent) = global.backend_choice(&workspace.config)? {
        agent
    } else {
        None
    };
    // This warning has to come before any money is spent.
    for name in &open::projects(&workspace, &[])?.names {
        let asking = Asking {
            agent: agent.clone(),
            ..open::replaying(&workspace)
        };
        let project = Project::open(&workspace, name, asking)?;
        if let Some(both) = validation::shared_with_judge(&project)? {
            global.warn(format_args!(
                "the rater and the judge are both {both}, so their agreement shows only that it repeats itself; \
                 set `models.rater` or `roles: {{rate: AGENT}}`"
            ));
            break;
        }
    }
    let all_projects = Projects { names: Vec::new() };
    let exit = match derive::run(global, &workspace, &all_projects, &Goal::Rate).await {
        Err(error) if error.exit == Exit::NotRecorded => {
            return Err(error.hint(
                "record the rater's answers with `relo validate rate --model-rater --backend live`",
            ));
        }
        outcome => outcome?,
    };
    if exit == Exit::Done && !global.dry_run && global.shard.is_none() {
        global
            .note("`relo validate compare` shows the agreement with these model-labelled verdicts");
    }
    Ok(exit)
}
