//! `relo results`

use serde_json::json;

use super::global::{Global, Projects};
use super::scoring::ScoringArgs;
use crate::error::{Error, Exit, Result};
use crate::model::condition::{self, Condition};
use crate::model::evaluation::ByName;
use crate::model::rule_set_name::RuleSetName;
use crate::model::scorecard::Average;
use crate::pipeline::listed_inputs;
use crate::score::measure::{Evaluation, measure};
use crate::score::misses::Misses;
use crate::score::{acted_on, results, rule_counts};
use crate::stage::Project;
use crate::view::{self, results::Detail, results::Reading};
use crate::workspace::layout;
use crate::{judge, review};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Projects,
    /// The same as naming them, as a list
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    projects: Vec<String>,
    /// Only these conditions
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    conditions: Vec<String>,
    /// Count the rules of these snapshots, as in 100,200 [default: those of the conditions]
    #[arg(long, value_name = "N,M", value_delimiter = ',', value_parser = |volume: &str| format!("tuned_{volume}").parse::<RuleSetName>())]
    volumes: Vec<RuleSetName>,
    #[command(flatten)]
    scoring: ScoringArgs,
    /// Break a leaderboard down by these: repository, language, severity, category, one of the cases' or the comments' labels, or `label` for all of those
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    by: Vec<String>,
    /// Print the tables by the original artifact's definitions, and scores by SWE-CARE's average
    #[arg(long, conflicts_with = "json")]
    as_published: bool,
    /// Print only how often each commenter was acted on. That needs nothing but `collect`
    #[arg(long, conflicts_with_all = ["conditions", "volumes", "by", "as_published"])]
    acted_on: bool,
}

pub fn run(global: &Global, args: Args) -> Result<Exit> {
    let mut workspace = global.workspace_for_reading()?;
    args.scoring.apply(&mut workspace)?;
    workspace.scoring.average = Average::chosen(args.as_published);
    workspace.scoring.by = args
        .by
        .iter()
        .map(|facet| facet.trim().to_lowercase())
        .collect();
    let projects = global.projects(&workspace, &[args.named.names, args.projects].concat())?;
    for project in &projects {
        listed_inputs::require_collected(&workspace, project.name)?;
    }
    if args.acted_on {
        return only_acted_on(global, &projects);
    }
    let conditions = workspace.config.chosen_conditions(&args.conditions)?;
    let mut evaluations = Vec::new();
    let mut misses = ByName::new();
    for project in &projects {
        let own_conditions = project.own(&conditions);
        if own_conditions.is_empty() && !args.conditions.is_empty() {
            continue;
        }
        let cases = match review::cases::cases(project) {
            Err(error) if listed_inputs::is_never_run(&project.files) => return Err(error),
            Err(error) if is_only_collected(project)? => {
                return Err(error.hint(format!(
                    "run `{}` first, or pass --acted-on for the rates that need no model",
                    global.command(&format!("run {} --backend live", project.name))
                )));
            }
            cases => cases?,
        };
        let mut evaluation = measure(project, &cases, &own_conditions)?;
        // Those that the metrics hold are printed among the notes.
        if evaluation.metrics.script_warnings.is_empty() {
            for warning in judge::scripts::warnings(project.config(), &cases.all) {
                global.warn(format_args!("{}: {warning}", project.name));
            }
        }
        if !args.volumes.is_empty() {
            evaluation.metrics.rules = rule_counts::by_snapshot(project, &args.volumes)?;
        }
        let counts = Misses::load(project, &cases, &evaluation.grid)?.counts();
        misses.insert(project.name.to_owned(), counts);
        evaluations.push(evaluation);
    }
    require_counted(&args.volumes, &evaluations, &conditions)?;
    let mut results = results::conclude(&projects, &evaluations)?;
    results.misses = misses;
    results.acted_on = acted_on::by_project(&projects)?;
    let reading = if args.as_published {
        Reading::AsPublished
    } else {
        Reading::Corrected
    };
    // Whoever names a table, or the original's definitions, wants more than the summary.
    let wants_tables = args.as_published || !args.by.is_empty() || !args.volumes.is_empty();
    global.show(&results, || {
        if wants_tables {
            return view::results::full(&results, reading);
        }
        let detail = global.detail(Detail::Full);
        let mut document = view::results::shown(&results, detail);
        if detail == Detail::Summary {
            document.paragraph(view::results::MORE);
        }
        document
    })?;
    let is_complete = results
        .projects
        .values()
        .all(|metrics| metrics.failures.is_empty());
    Ok(if is_complete {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}

fn only_acted_on(global: &Global, projects: &[Project]) -> Result<Exit> {
    let mut results = results::conclude(projects, &[])?;
    results.acted_on = acted_on::by_project(projects)?;
    if results.acted_on.is_empty() {
        return Err(
            Error::input("no collected PR has a review comment to count").hint(format!(
                "the rate is of a repository's history, which `{}` fetches",
                global.command("collect")
            )),
        );
    }
    global.show(&json!({"acted_on": results.acted_on}), || {
        view::results::only_acted_on(&results)
    })?;
    Ok(Exit::Done)
}

/// Whether it has PRs, and has never had cases.
fn is_only_collected(project: &Project) -> Result<bool> {
    let later_stages = [
        layout::SPLIT,
        layout::REVIEWS,
        layout::JUDGMENTS,
        layout::EVALUATION,
    ];
    let has_later_stage = later_stages
        .iter()
        .any(|stage| project.files.path(stage).exists());
    Ok(!has_later_stage && project.has_collected_prs()?)
}

/// Each snapshot that `--volumes` names must exist in some project.
fn require_counted(
    volumes: &[RuleSetName],
    evaluations: &[Evaluation],
    conditions: &[Condition],
) -> Result<()> {
    for volume in volumes {
        let is_counted = evaluations
            .iter()
            .any(|evaluation| evaluation.metrics.rules.contains_key(volume.name()));
        if !is_counted {
            let known = condition::snapshots(conditions);
            return Err(Error::unknown(
                "snapshot",
                volume.name(),
                known.iter().map(RuleSetName::name),
            ));
        }
    }
    Ok(())
}
