//! `relo diff`

use indexmap::IndexSet;

use super::global::Global;
use super::scoring::ScoringArgs;
use crate::error::{Error, Exit, Result, counted};
use crate::model::contrast::Contrast;
use crate::pipeline::diff::{self, Compared, Doubts, Here, Source};
use crate::score::gates::Gates;
use crate::view;
use crate::view::contrast::setting;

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
    /// Compare although the judge, the reference comments, the budget or the place of an agent differ
    #[arg(long)]
    allow_different: bool,
    /// Exit 1 if the conclusion is "worse"
    #[arg(long)]
    fail_if_worse: bool,
    /// Exit 1 if recall, or the F-score of a complete benchmark, drops by more than this, whether or not that could be chance
    #[arg(long, value_name = "POINTS", value_parser = points)]
    max_drop: Option<f64>,
    /// Exit 1 if recall drops by more than this, on a benchmark too, whether or not that could be chance
    #[arg(long, value_name = "POINTS", value_parser = points)]
    max_recall_drop: Option<f64>,
}

impl Args {
    fn gates(&self) -> Gates {
        Gates {
            fails_if_worse: self.fail_if_worse,
            max_drop: self.max_drop,
            max_recall_drop: self.max_recall_drop,
        }
    }

    fn is_gated(&self) -> bool {
        self.gates().any()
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
        home: &global.home(),
        config: &global.config_path(),
        open: &open,
    };
    let mut first = Source::named(&args.first, &here)?;
    let mut second = Source::named(&args.second, &here)?;
    args.scoring.apply(&mut first.workspace)?;
    args.scoring.apply(&mut second.workspace)?;
    let mut warnings = IndexSet::new();
    if let Some(problem) = diff::share_budget(&mut first, &mut second) {
        warnings.insert(weigh_budgets(args, problem)?);
    }
    let mut comparisons = diff::compare(&first, &second, &args.conditions, &args.projects)?;
    if args.conditions.is_empty() {
        let dropped = diff::dropped(&first, &second, &args.projects)?;
        warnings.extend(weigh_dropped(args, &dropped)?);
    }
    for Compared { contrast, .. } in &mut comparisons {
        require_comparable(contrast, args.allow_different)?;
        let (_, difference, _) = contrast.headline();
        if args.gates().any_by_headline() && difference.is_none() {
            return Err(
                Error::input("the scores cannot be compared, so no gate can pass")
                    .hint("that takes PRs whose golden comments are the same on both sides"),
            );
        }
        contrast.gates = args.gates().apply(contrast);
    }
    let doubts = Doubts::find(
        &first,
        &second,
        &comparisons,
        &args.conditions,
        &args.projects,
    )
    .await?;
    if let Some(refusal) = refusal(args, &doubts) {
        for warning in &doubts.warnings {
            global.warn(warning);
        }
        return Err(refusal.clone());
    }
    warnings.extend(as_warnings(args, doubts));

    let warnings = Vec::from_iter(warnings);
    for warning in &warnings {
        global.warn(warning);
    }
    let contrasts: Vec<Contrast> = comparisons
        .into_iter()
        .map(|compared| compared.contrast)
        .collect();
    let found = serde_json::json!({ "comparisons": contrasts, "warnings": warnings });
    global.result(&found, || view::contrast::markdown(&contrasts, &warnings))?;
    exit_status(args, &contrasts)
}

/// A change must not move the bar that its own gate goes by, unless the user allows it.
fn weigh_budgets(args: &Args, problem: String) -> Result<String> {
    if args.is_gated() && !args.allow_different {
        return Err(Error::input(problem)
            .hint("pass --allow-different to score both as the second is scored"));
    }
    Ok(format!("{problem}; here both are scored as the second is"))
}

/// A condition that only the first side has is an error under a gate, and otherwise a warning.
fn weigh_dropped(args: &Args, dropped: &[String]) -> Result<Option<String>> {
    if dropped.is_empty() {
        return Ok(None);
    }
    let problem = format!("{} no longer has {}", args.second, dropped.join(", "));
    if args.is_gated() {
        return Err(Error::input(problem).hint(
            "a gate cannot vouch for that: choose what to compare with --condition or --project",
        ));
    }
    Ok(Some(problem))
}

/// The first doubt that stops a gate.
fn refusal<'a>(args: &Args, doubts: &'a Doubts) -> Option<&'a Error> {
    if !args.is_gated() {
        None
    } else if args.allow_different {
        doubts.stale.first()
    } else {
        doubts.stale.first().or(doubts.moved.first())
    }
}

fn as_warnings(args: &Args, doubts: Doubts) -> Vec<String> {
    let mut warnings = Vec::new();
    for error in doubts.stale.iter().chain(&doubts.moved) {
        warnings.push(error.headline().to_owned());
    }
    warnings.extend(doubts.warnings);
    if args.is_gated() {
        warnings.extend(doubts.blind_spots);
    }
    warnings
}

fn exit_status(args: &Args, contrasts: &[Contrast]) -> Result<Exit> {
    let mut gates = contrasts.iter().flat_map(|contrast| &contrast.gates);
    if let Some(gate) = gates.find(|gate| !gate.passed) {
        return Err(Error::new(
            Exit::CheckFailed,
            format!("the gate {} is not met by {}", gate.name, gate.measure),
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
