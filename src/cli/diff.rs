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
    let (mut first, mut second) = (
        Source::named(&args.first, &here)?,
        Source::named(&args.second, &here)?,
    );
    [&mut first, &mut second]
        .into_iter()
        .try_for_each(|it| args.scoring.apply(&mut it.workspace))?;
    let mut contrasts = diff::contrasts(&first, &second, &args.conditions, &args.projects)?;
    let is_gated = args.fail_if_worse || args.max_drop.is_some();
    let dropped = if args.conditions.is_empty() {
        diff::dropped(&first, &second, &args.projects)?
    } else {
        Vec::new()
    };
    if !dropped.is_empty() {
        let problem = format!("{} no longer has {}", args.second, dropped.join(", "));
        if is_gated {
            return Err(Error::input(problem)
                .hint("a gate cannot vouch for that: choose what to compare with --condition or --project"));
        }
        global.warn(problem);
    }
    for (_, contrast) in &mut contrasts {
        require_comparable(contrast, args.allow_different)?;
        if is_gated && contrast.headline().1.is_none() {
            return Err(
                Error::input("the F-scores cannot be compared, so no gate can pass")
                    .hint("that takes PRs whose golden comments are the same on both sides"),
            );
        }
        contrast.gates = gates(args, contrast);
    }
    if is_gated {
        second.require_current(&contrasts).await?;
    }
    let contrasts: Vec<Contrast> = contrasts
        .into_iter()
        .map(|(_, contrast)| contrast)
        .collect();
    global.result(&serde_json::json!({ "comparisons": contrasts }), || {
        let mut document = Document::default();
        contrasts
            .iter()
            .for_each(|contrast| view::contrast::section(&mut document, contrast));
        document.markdown()
    })?;
    if let Some(gate) = contrasts
        .iter()
        .flat_map(|it| &it.gates)
        .find(|gate| !gate.passed)
    {
        return Err(Error::new(
            Exit::CheckFailed,
            format!("the gate {} is not met", gate.name),
        ));
    }
    // What the second side was spared could hold the very losses that a gate is to find.
    match contrasts
        .iter()
        .map(|it| it.failed_cases.len() + if is_gated { it.only_in_first.len() } else { 0 })
        .sum()
    {
        0 => Ok(Exit::Done),
        failed => Err(Error::new(
            Exit::Incomplete,
            format!(
                "{} could not be compared, for want of a review or verdict",
                counted(failed, "case")
            ),
        )),
    }
}

fn require_comparable(contrast: &Contrast, allows_different: bool) -> Result<()> {
    let sides = format!(
        "{} and {}",
        contrast.comparison.baseline, contrast.comparison.condition
    );
    let judge = contrast.judge_changes.first().map(|it| {
        format!(
            "had different judges: the {} is {} and {}",
            it.setting,
            setting(&it.first),
            setting(&it.second)
        )
    });
    let references = contrast
        .changed_references
        .first()
        .map(|case| format!("have different reference comments, as in {case}"));
    match judge.or(references) {
        Some(problem) if !allows_different => Err(Error::input(format!("{sides} {problem}"))
            .hint("that can move recall by itself: judge both alike, or pass --allow-different")),
        _ if contrast.comparison.evidence.n_comments == 0 => Err(Error::input(format!(
            "{sides} share no judged reference comment"
        ))
        .hint("`relo status` shows what has been run")),
        _ => Ok(()),
    }
}

fn gates(args: &Args, contrast: &Contrast) -> Vec<Gate> {
    let (conclusion, difference, _) = contrast.headline();
    let drop = -100.0 * difference.unwrap_or(0.0);
    let worse = args.fail_if_worse.then(|| Gate {
        name: "--fail-if-worse".to_owned(),
        passed: conclusion != Conclusion::Worse,
        is_statistical: true,
    });
    // The margin absorbs rounding, and is far below one comment.
    let most = |most| Gate {
        name: format!("--max-drop {most}"),
        passed: drop <= most + 1e-9,
        is_statistical: false,
    };
    worse.into_iter().chain(args.max_drop.map(most)).collect()
}
