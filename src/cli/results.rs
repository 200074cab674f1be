//! `relo results`

use super::global::{Global, Projects};
use super::scoring::ScoringArgs;
use crate::error::{Error, Exit, Result};
use crate::model::condition::{self, Condition};
use crate::model::rule_set_name::RuleSetName;
use crate::model::scorecard::Average;
use crate::score::measure::{Evaluation, measure};
use crate::score::{results, rule_counts};
use crate::view::{self, results::Reading};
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
    let conditions = workspace.config.chosen_conditions(&args.conditions)?;
    let mut evaluations = Vec::new();
    for project in &projects {
        let own_conditions = project.own(&conditions);
        if own_conditions.is_empty() && !args.conditions.is_empty() {
            continue;
        }
        let cases = review::cases::cases(project)?;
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
        evaluations.push(evaluation);
    }
    require_counted(&args.volumes, &evaluations, &conditions)?;
    let results = results::conclude(&projects, &evaluations)?;
    let reading = if args.as_published {
        Reading::AsPublished
    } else {
        Reading::Corrected
    };
    global.result(&results, || {
        view::results::full(&results, reading).markdown()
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
