//! `relo report`

use std::path::PathBuf;

use serde::Serialize;

use super::global::{Global, Projects};
use super::scoring::ScoringArgs;
use crate::error::{Exit, Result, counted, shown};
use crate::model::report::Report;
use crate::model::scorecard::Average;
use crate::pipeline::{open, report};
use crate::score::leaderboard::BREAKDOWNS;
use crate::view::{html, paper};
use crate::workspace::text;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    named: Projects,
    /// Only these conditions
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    conditions: Vec<String>,
    #[command(flatten)]
    scoring: ScoringArgs,
    /// Rank scores by SWE-CARE's average, in which its unreleased reward model counts 0
    #[arg(long)]
    as_published: bool,
    /// Where to write the page [default: report.html beside the config]
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write each table as Markdown, CSV and LaTeX, and each plot as SVG, in this folder
    #[arg(long, value_name = "DIR")]
    paper: Option<PathBuf>,
}

#[derive(Serialize)]
struct Written {
    html: String,
    paper: Vec<String>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let mut workspace = global.workspace_for_reading()?;
    args.scoring.apply(&mut workspace)?;
    workspace.scoring.average = Average::chosen(args.as_published);
    workspace.scoring.by = BREAKDOWNS.map(str::to_owned).into();
    let names = global.project_names(&workspace, &args.named.names)?;
    let conditions = workspace.config.chosen_conditions(&args.conditions)?;
    let report = report::gather(
        &workspace,
        &names,
        &conditions,
        &open::replaying(&workspace),
    )?;

    // A trial's page must not take the place of the experiment's.
    let usual = global.config_path().with_file_name(if global.trial {
        "report-trial.html"
    } else {
        "report.html"
    });
    let page = args.html.as_ref().map_or(usual, |path| global.path(path));
    let folder = args.paper.as_ref().map(|folder| global.path(folder));
    let mut files = Vec::new();
    if let Some(folder) = &folder {
        files.extend(paper::files(&report).map(|(name, text)| (folder.join(name), text)));
    }
    if !global.dry_run {
        text::write(&page, &html::page(&report))?;
        for (path, content) in &files {
            text::write(path, content)?;
        }
    }

    let written = Written {
        html: shown(&page),
        paper: files.iter().map(|(path, _)| shown(path)).collect(),
    };
    global.result(&written, || {
        let verb = if global.dry_run {
            "Would write"
        } else {
            "Wrote"
        };
        let paper = folder.map(|folder| {
            format!(
                ", and {} in {}",
                counted(files.len(), "file"),
                shown(&folder)
            )
        });
        format!(
            "{}\n{verb} {}{}.\n",
            html::answer(&report.results),
            written.html,
            paper.unwrap_or_default()
        )
    })?;
    Ok(warn_of_failures(global, &report))
}

fn warn_of_failures(global: &Global, report: &Report) -> Exit {
    let n_failures = report.failures().count();
    if n_failures == 0 {
        return Exit::Done;
    }
    let mut warning = format!("the report lists {}", counted(n_failures, "failure"));
    // A scorecard does include failures: it scores a missing review 0.
    if report.results.scorecards().next().is_none() {
        warning += ", which no figure includes";
    }
    global.warn(warning);
    Exit::Incomplete
}
