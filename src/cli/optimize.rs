//! `relo optimize`

use super::derive;
use super::global::{Global, Projects};
use crate::error::{Exit, Result};
use crate::model::rule_set_name::{RuleSetName, Volume};
use crate::model::time::Moment;
use crate::pipeline::Goal;
use crate::tune::consolidate;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    projects: Projects,
    /// Only extract candidate rules
    #[arg(long, conflicts_with = "consolidate_only")]
    extract_only: bool,
    /// Only consolidate the candidates that are there
    #[arg(long)]
    consolidate_only: bool,
    /// all, most_recent_N, or both (all and most_recent_100) [default: the config's learned conditions, else both]
    #[arg(long, value_name = "RANGE", value_parser = parse_range)]
    mr_range: Option<Range>,
    /// Extract only from PRs merged by this date, inclusive
    #[arg(long, value_name = "DATE", conflicts_with = "consolidate_only")]
    merged_before: Option<Moment>,
    /// Extract only from PRs merged from this date on
    #[arg(long, value_name = "DATE", conflicts_with = "consolidate_only")]
    merged_after: Option<Moment>,
}

#[derive(Clone, Copy)]
enum Range {
    One(Volume),
    Both,
}

fn parse_range(text: &str) -> Result<Range, &'static str> {
    match text {
        "all" => Ok(Range::One(Volume::All)),
        "both" => Ok(Range::Both),
        _ => match text.strip_prefix("most_recent_").map(str::parse) {
            Some(Ok(count)) if count > 0 => Ok(Range::One(Volume::MostRecent(count))),
            _ => Err("expected all, both, or most_recent_N as in most_recent_100"),
        },
    }
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let mut config = global.load_config()?;
    if args.merged_before.is_some() || args.merged_after.is_some() {
        global.warn("`run` and `verify` go by the config: to keep these dates, set them under `optimizer:` too");
    }
    config.optimizer.merged_before = args.merged_before.or(config.optimizer.merged_before.take());
    config.optimizer.merged_after = args.merged_after.or(config.optimizer.merged_after.take());
    let all = consolidate::full_pass(&config.snapshots());
    let recent = RuleSetName::usual();
    let configured = config.learned_snapshots();
    let snapshots = if args.extract_only {
        Vec::new()
    } else if global.trial {
        vec![recent]
    } else {
        match args.mr_range {
            None if !configured.is_empty() => configured.clone(),
            None | Some(Range::Both) => vec![all, recent],
            Some(Range::One(Volume::All)) => vec![all],
            Some(Range::One(volume)) => vec![RuleSetName::learned(volume)],
        }
    };
    for snapshot in &snapshots {
        if !global.trial && !configured.contains(snapshot) {
            global.warn(format_args!(
                "add {} to `conditions:`, or the next `run` removes its snapshot",
                snapshot.name()
            ));
        }
    }
    let goal = Goal::Optimize {
        extracts: !args.consolidate_only && snapshots != [RuleSetName::lore()],
        snapshots,
    };
    derive::run(
        global,
        &global.workspace_with(config)?,
        &args.projects,
        &goal,
    )
    .await
}
