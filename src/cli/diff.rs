//! `relo diff`

use super::global::Global;
use super::scoring::ScoringArgs;
use crate::error::{Error, Exit, Result, counted};
use crate::model::contrast::{Contrast, Gate};
use crate::model::estimate::Conclusion;
use crate::pipeline::diff::{self, Here, Source};
use crate::view::contrast::setting;
use crate::view::{self, document::Document};

#[derive(clap::Args)]
pub struct Args {
    /// The baseline: a condition, a folder of results, or a git revision. A folder or revision may end in :CONDITION
    #[arg(value_name = "A")]
    first: String,
    /// What is compared with it, in the same form. `.` is this workspace as it is now
    #[arg(value_name = "B")]
    second: String,
    /// Of two folders or revisions, only this condition; can be repeated [default: each that both have]
    #[arg(long = "condition", value_name = "NAME")]
    conditions: Vec<String>,
    /// Only this project; can be repeated [default: all that both have, pooled]
    #[arg(long = "project", value_name = "NAME")]
    projects: Vec<String>,
    #[command(flatten)]
    scoring: ScoringArgs,
    /// Compare although the judge or the reference comments differ
    #[arg(long)]
    allow_different: bool,
    /// Exit 1 if the conclusion is "worse"
    #[arg(long)]
    fail_if_worse: bool,
    /// Exit 1 if recall, or the F-score of a benchmark, drops by more than this, whether or not that could be chance
    #[arg(long, value_name = "POINTS", value_parser = points)]
    max_drop: Option<f64>,
}

impl Args {
    fn is_gated(&self) -> bool {
        self.fail_if_worse || self.max_drop.is_some()
    }
}

fn points(text: &str) -> Result<f64, &'static str> {
    let points = text
        .trim_end_matches('%')
        .parse()
        .ok()
        .filter(|points| (0.0..=100.0).contains(points));
    points.ok_or("expected percentage points from 0 to 100, as in 2.5")
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    let open = || global.workspace_for_reading();
    let here = Here {
        folder: &global.path(""),
        config: &global.config_path(),
        open: &open,
    };
    let mut first = Source::named(&args.first, &here)?;
    let mut second = Source::named(&args.second, &here)?;
    args.scoring.apply(&mut first.workspace)?;
    args.scoring.apply(&mut second.workspace)?;
    let mut contrasts = diff::contrasts(&first, &second, &args.conditions, &args.projects)?;
    if args.conditions.is_empty() {
        report_dropped(
            global,
            args,
            &diff::dropped(&first, &second, &args.projects)?,
        )?;
    }
    for (_, contrast) in &mut contrasts {
        require_comparable(contrast, args.allow_different)?;
        let (_, difference, _) = contrast.headline();
        if args.is_gated() && difference.is_none() {
            return Err(
                Error::input("the F-scores cannot be compared, so no gate can pass")
                    .hint("that takes PRs whose golden comments are the same on both sides"),
            );
        }
        contrast.gates = gates(args, contrast);
    }
    if args.is_gated() {
        second.require_current(&contrasts).await?;
    }
    let contrasts: Vec<Contrast> = contrasts
        .into_iter()
        .map(|(_, contrast)| contrast)
        .collect();
    global.result(&serde_json::json!({ "comparisons": contrasts }), || {
        let mut document = Document::default();
        for contrast in &contrasts {
            view::contrast::section(&mut document, contrast);
        }
        document.markdown()
    })?;
    exit_status(args, &contrasts)
}

/// A condition that only the first side has is an error under a gate, and otherwise a warning.
fn report_dropped(global: &Global, args: &Args, dropped: &[String]) -> Result<()> {
    if dropped.is_empty() {
        return Ok(());
    }
    let problem = format!("{} no longer has {}", args.second, dropped.join(", "));
    if args.is_gated() {
        return Err(Error::input(problem).hint(
            "a gate cannot vouch for that: choose what to compare with --condition or --project",
        ));
    }
    global.warn(problem);
    Ok(())
}

fn exit_status(args: &Args, contrasts: &[Contrast]) -> Result<Exit> {
    let mut gates = contrasts.iter().flat_map(|contrast| &contrast.gates);
    if let Some(gate) = gates.find(|gate| !gate.passed) {
        return Err(Error::new(
            Exit::CheckFailed,
            format!("the gate {} is not met", gate.name),
        ));
    }
    let mut uncompared = 0;
    for contrast in contrasts {
        uncompared += contrast.failed_cases.len();
        // The cases that the second side was not run on could hold the very losses that a gate is meant to find.
        if args.is_gated() {
            uncompared += contrast.only_in_first.len();
        }
    }
    if uncompared > 0 {
        let cases = counted(uncompared, "case");
        return Err(Error::new(
            Exit::Incomplete,
            format!("{cases} could not be compared, for want of a review or verdict"),
        ));
    }
    Ok(Exit::Done)
}

fn require_comparable(contrast: &Contrast, allows_different: bool) -> Result<()> {
    let comparison = &contrast.comparison;
    let sides = format!("{} and {}", comparison.baseline, comparison.condition);
    if !allows_different && let Some(problem) = difference_in_judging(contrast) {
        return Err(Error::input(format!("{sides} {problem}"))
            .hint("that can move recall by itself: judge both alike, or pass --allow-different"));
    }
    if comparison.evidence.n_comments == 0 {
        return Err(
            Error::input(format!("{sides} share no judged reference comment"))
                .hint("`relo status` shows what has been run"),
        );
    }
    Ok(())
}

fn difference_in_judging(contrast: &Contrast) -> Option<String> {
    if let Some(change) = contrast.judge_changes.first() {
        return Some(format!(
            "had different judges: the {} is {} and {}",
            change.setting,
            setting(&change.first),
            setting(&change.second)
        ));
    }
    let case = contrast.changed_references.first()?;
    Some(format!("have different reference comments, as in {case}"))
}

fn gates(args: &Args, contrast: &Contrast) -> Vec<Gate> {
    let (conclusion, difference, _) = contrast.headline();
    let mut gates = Vec::new();
    if args.fail_if_worse {
        gates.push(Gate {
            name: "--fail-if-worse".to_owned(),
            passed: conclusion != Conclusion::Worse,
            is_statistical: true,
        });
    }
    if let Some(most) = args.max_drop {
        let drop = -100.0 * difference.unwrap_or(0.0);
        gates.push(Gate {
            name: format!("--max-drop {most}"),
            // The margin absorbs rounding, and is far below one comment.
            passed: drop <= most + 1e-9,
            is_statistical: false,
        });
    }
    gates
}
