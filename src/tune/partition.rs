//! Which PRs are for tuning and which for testing: by the pin, or at first use by the ratio or the date.

use jiff::Timestamp;

use crate::error::{Error, Result, counted, shown};
use crate::model::metadata::Metadata;
use crate::model::pull_request::PullRequest;
use crate::model::time::Moment;
use crate::stage::Project;
use crate::workspace::layout;
use crate::workspace::pin::{Boundary, Pin};

const TRIAL_RATIO: f64 = 0.5;

/// Each list is oldest first, and holds no excluded PR.
pub struct Partition {
    pub tuning: Vec<PullRequest>,
    pub test: Vec<PullRequest>,
    /// How many PRs were collected after the pin and merged before its cutoff. They are in neither list.
    pub unused: usize,
    pub boundary: Boundary,
    /// When the last tuning PR was merged, whether or not it is excluded.
    pub cutoff: Option<Timestamp>,
    /// Set unless the stored pin was followed.
    pub new_pin: Option<Pin>,
}

pub fn divide(project: &Project, prs: Vec<PullRequest>, moves_pin: bool) -> Result<Partition> {
    let boundary = boundary(project);
    let stored = if moves_pin || project.is_trial() {
        None
    } else {
        Pin::load(&project.files.path(layout::PIN))?
    };
    let mut prs = within_study(project, prs)?;
    prs.sort_by_key(PullRequest::merge_order);
    match stored {
        Some(pin) => by_pin(project, prs, boundary, &pin),
        None => by_boundary(project, prs, boundary),
    }
}

/// Leaves out what was merged after the experiment's end. A split by date has no place for an undated PR.
pub fn within_study(project: &Project, mut prs: Vec<PullRequest>) -> Result<Vec<PullRequest>> {
    let split = &project.config().split;
    let is_by_date = split.tuning_until.is_some() || split.test_until.is_some();
    if is_by_date && let Some(undated) = prs.iter().find(|pr| pr.merged_at.is_none()) {
        let problem = format!(
            "{}: PR {} has no `merged_at`, so no date can place it",
            project.name, undated.number
        );
        return Err(Error::input(problem)
            .hint("add the date to its file, or put the PR in the project's `exclude`"));
    }
    prs.retain(|pr| !split.is_after_end(pr));
    if let Some(end) = &split.test_until
        && prs.is_empty()
    {
        return Err(Error::input(format!(
            "{}: no PR was merged by `split.test_until`, {end}",
            project.name
        ))
        .hint(format!(
            "collect earlier ones with `relo collect {} --merged-before {end}`",
            project.name
        )));
    }
    Ok(prs)
}

pub fn last_merge(prs: &[PullRequest]) -> Option<Timestamp> {
    prs.iter()
        .filter_map(|pr| pr.merged_at.as_ref())
        .map(Moment::end)
        .max()
}

fn boundary(project: &Project) -> Boundary {
    let split = &project.config().split;
    if project.is_trial() {
        return Boundary::TuningRatio(TRIAL_RATIO);
    }
    let Some(date) = &split.tuning_until else {
        return Boundary::TuningRatio(split.ratio());
    };
    if split.tuning_ratio.is_some() {
        project.warn("`split.tuning_until` decides, so `split.tuning_ratio` has no effect");
    }
    Boundary::TuningUntil(date.clone())
}

fn by_boundary(
    project: &Project,
    mut prs: Vec<PullRequest>,
    boundary: Boundary,
) -> Result<Partition> {
    // Excluded PRs keep their places, so that the split is the same with and without them.
    if !project.is_trial() {
        for pr in project.excluded_prs()? {
            if !project.config().split.is_after_end(&pr) {
                prs.push(pr);
            }
        }
        prs.sort_by_key(PullRequest::merge_order);
    }
    let tuning_count = match &boundary {
        // The margin keeps 100 x 0.29 from coming out just under 29.
        Boundary::TuningRatio(ratio) => (prs.len() as f64 * ratio + 1e-9) as usize,
        Boundary::TuningUntil(date) => {
            prs.partition_point(|pr| pr.merged_at.is_none() || pr.is_merged_by(date))
        }
    };
    let mut test = prs.split_off(tuning_count);
    let mut tuning = prs;
    let last_merged_at = tuning.last().and_then(|pr| pr.merged_at.clone());
    let pin = Pin::new(
        boundary.clone(),
        last_merged_at,
        tuning.iter().map(|pr| pr.number).collect(),
    );
    let cutoff = last_merge(&tuning);
    for list in [&mut tuning, &mut test] {
        list.retain(|pr| !project.exclusions().has_pr(pr.number));
    }
    Ok(Partition {
        tuning,
        test,
        unused: 0,
        boundary,
        cutoff,
        new_pin: if project.is_trial() { None } else { Some(pin) },
    })
}

fn by_pin(
    project: &Project,
    prs: Vec<PullRequest>,
    boundary: Boundary,
    pin: &Pin,
) -> Result<Partition> {
    let path = project.files.path(layout::PIN);
    let resplit = format!(
        "split again with `relo split {} --resplit`, which needs new rules and reviews",
        project.name
    );
    if pin.boundary != boundary {
        let (problem, setting) = boundary_change(&pin.boundary, &boundary);
        return Err(
            Error::in_file(&path, problem).hint(format!("restore the {setting}, or {resplit}"))
        );
    }
    let (tuning, mut test): (Vec<_>, Vec<_>) = prs
        .into_iter()
        .partition(|pr| pin.tuning_prs.contains(&pr.number));
    let is_excluded = |number: &u64| project.exclusions().has_pr(*number);
    let is_absent =
        |number: &&u64| !is_excluded(number) && !tuning.iter().any(|pr| pr.number == **number);
    if let Some(absent) = pin.tuning_prs.iter().find(is_absent) {
        let problem = format!("tuning PR {absent} is no longer among the collected PRs");
        return Err(Error::in_file(&path, problem).hint(format!("restore its file, or {resplit}")));
    }

    let mut last = tuning.last().map(PullRequest::merge_order);
    let mut cutoff = last_merge(&tuning);
    if let Some(number) = pin.tuning_prs.last()
        && is_excluded(number)
    {
        last = Some((pin.cutoff.as_ref().map(Moment::instant), *number));
        cutoff = cutoff.max(pin.cutoff.as_ref().map(Moment::end));
    }
    let is_too_early = |pr: &PullRequest| {
        Some(pr.merge_order()) < last
            || matches!(&boundary, Boundary::TuningUntil(date) if pr.is_merged_by(date))
    };
    let unused = test.drain(..test.partition_point(is_too_early)).len();
    if unused > 0 {
        project.warn(format!(
            "the pinned split leaves out {} merged before its cutoff; to use them, {resplit}",
            counted(unused, "PR")
        ));
    }
    Ok(Partition {
        tuning,
        test,
        unused,
        boundary,
        cutoff,
        new_pin: None,
    })
}

/// What differs, and what to call the pinned setting.
fn boundary_change(pinned: &Boundary, configured: &Boundary) -> (String, &'static str) {
    let (was, setting) = match pinned {
        Boundary::TuningRatio(ratio) => (format!("a tuning_ratio of {ratio}"), "ratio"),
        Boundary::TuningUntil(date) => (format!("a tuning_until of {date}"), "date"),
    };
    let is = match (pinned, configured) {
        (Boundary::TuningRatio(_), Boundary::TuningRatio(ratio)) => ratio.to_string(),
        (_, Boundary::TuningRatio(_)) => "none".to_owned(),
        (_, Boundary::TuningUntil(date)) => format!("a tuning_until of {date}"),
    };
    (
        format!("the split is pinned at {was}, and the config has {is}"),
        setting,
    )
}

/// A pin is permanent, so it must not come from an incomplete collection. The filter checks this too, so that no model
/// is paid for PRs that cannot be split yet.
pub fn require_whole_collection(project: &Project) -> Result<()> {
    let path = layout::metadata(layout::COLLECTED);
    if project
        .inputs
        .json::<Metadata>(&path)?
        .is_some_and(|metadata| metadata.status == "incomplete")
    {
        let problem = format!(
            "{}: the collection is incomplete, so it cannot be split yet",
            shown(&project.inputs.path(&path))
        );
        return Err(
            Error::input(problem).hint(format!("finish it with `relo collect {}`", project.name))
        );
    }
    Ok(())
}
