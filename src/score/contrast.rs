//! Lays two reviewers' results side by side, comment by comment. They may come from different workspaces.

use super::comparisons;
use super::comparisons::SetUp;
use super::leaderboard;
use super::observations;
use super::observations::{Observed, ObservedCase};
use super::sample::Sample;
use super::settings;
use super::settings::Settings;
use crate::error::{Error, Result};
use crate::model::case::ReferenceComment;
use crate::model::condition::Condition;
use crate::model::contrast::{Contrast, Moved, Precision, SettingChange};
use crate::model::evaluation::{ByName, rate};
use crate::model::leaderboard::Scoring;
use crate::stage::Project;

/// One condition with its trials, in some projects.
pub struct Side {
    label: String,
    trials: usize,
    /// Set if it is ranked by F-score.
    scoring: Option<Scoring>,
    cases: ByName<ObservedCase>,
    /// By project: the reviewer's, and the judge's.
    settings: ByName<[Settings; 2]>,
    /// By project, its `exclude`.
    excluded: ByName<ByName<String>>,
}

impl Side {
    pub fn observe(label: String, projects: &[Project], chosen: &[Condition]) -> Result<Self> {
        let scoring = projects
            .iter()
            .find(|it| it.is_benchmark())
            .map(|it| it.workspace.scoring.clone());
        let mut side = Self {
            label,
            trials: projects.first().map_or(0, |it| it.own(chosen).len()),
            scoring,
            cases: ByName::new(),
            settings: ByName::new(),
            excluded: ByName::new(),
        };
        for project in projects {
            let trials = &project.own(chosen);
            if trials.len() != side.trials {
                return Err(Error::input(format!(
                    "{} has another number of trials in {}",
                    side.label, project.name
                ))
                .hint("choose one with --project"));
            }
            let cases = observations::observe(
                project,
                &crate::review::cases::cases(project)?,
                trials,
                &mut Vec::new(),
            )?;
            side.cases.extend(
                cases
                    .into_iter()
                    .filter(|it| !it.is_not_run[0])
                    .map(|it| (format!("{}/{}", it.project, it.case.id), it)),
            );
            side.excluded.insert(
                project.name.to_owned(),
                project.exclusions().reasons().clone(),
            );
            let mut reviewer = settings::of_reviewer(project, &trials[0])?;
            reviewer.insert("trials", trials.len().to_string());
            side.settings.insert(
                project.name.to_owned(),
                [reviewer, settings::of_judge(project, &trials[0])?],
            );
        }
        Ok(side)
    }
}

pub fn of(first: &Side, second: &Side) -> Contrast {
    let shared = first
        .cases
        .iter()
        .filter_map(|(name, old)| Some((name, old, second.cases.get(name)?)));
    let (whole, failed): (Vec<_>, Vec<_>) =
        shared.partition(|(_, old, new)| old.judged.iter().chain(&new.judged).all(Option::is_some));
    let (mut joined, mut gained, mut lost, mut changed_references) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (name, old, new) in &whole {
        let pairs = pairs(&old.case.references, &new.case.references);
        if [old, new]
            .iter()
            .any(|side| side.references.len() > pairs.len())
        {
            changed_references.push((*name).clone());
        }
        for (before, after) in &pairs {
            let moved = moved([(old, *before), (new, *after)]);
            let [(was, of_old), (is, of_new)] = moved.caught;
            match (is * of_old).cmp(&(was * of_new)) {
                std::cmp::Ordering::Greater => gained.push(moved),
                std::cmp::Ordering::Less => lost.push(moved),
                std::cmp::Ordering::Equal => {}
            }
        }
        let both = |(before, after): &(usize, usize)| Observed {
            outcomes: [
                &old.references[*before].outcomes[..],
                &new.references[*after].outcomes,
            ]
            .concat(),
            ..new.references[*after].clone()
        };
        joined.push(ObservedCase {
            references: pairs.iter().map(both).collect(),
            judged: [&old.judged[..], &new.judged].concat(),
            ..(*new).clone()
        });
    }
    let set_up = |side: &Side, start: usize| SetUp {
        name: side.label.clone(),
        trials: (start..start + side.trials).collect(),
    };
    let only_in = |side: &Side, other: &Side| {
        side.cases
            .keys()
            .filter(|name| !other.cases.contains_key(*name))
            .cloned()
            .collect()
    };
    let comments_per_case = [first, second].map(|side| {
        let reviews = whole
            .iter()
            .flat_map(|(name, ..)| side.cases[*name].judged.iter().flatten());
        rate(
            reviews
                .clone()
                .map(|(review, _)| review.comments().count())
                .sum(),
            reviews.count(),
        )
    });
    let (old, new) = (set_up(first, 0), set_up(second, first.trials));
    let precision = second.scoring.as_ref().map(|scoring| {
        // Each side's false positives were found against its own golden comments.
        let same = Sample::of(
            joined
                .iter()
                .zip(&whole)
                .filter(|(_, (_, old, new))| has_same_references(old, new))
                .map(|(it, _)| it),
        );
        Precision {
            scoring: scoring.clone(),
            tallies: [&old, &new].map(|side| leaderboard::tally(&same, &side.trials, scoring)),
            gap: leaderboard::gap(
                &same,
                [(&new.name, &new.trials), (&old.name, &old.trials)],
                scoring,
            ),
        }
    });
    Contrast {
        comparison: comparisons::compare(&Sample::of(&joined), &old, &new),
        precision,
        projects: first.settings.keys().cloned().collect(),
        shared_cases: whole.len(),
        only_in_first: only_in(first, second),
        only_in_second: only_in(second, first),
        failed_cases: failed.into_iter().map(|(name, ..)| name.clone()).collect(),
        excluded: excluded(first, second),
        comments_per_case,
        reviewer_changes: changes(first, second, 0),
        judge_changes: changes(first, second, 1),
        changed_references,
        gained,
        lost,
        gates: Vec::new(),
    }
}

fn excluded(first: &Side, second: &Side) -> ByName<ByName<String>> {
    let mut by_project: ByName<ByName<String>> = ByName::new();
    for (project, reasons) in first.excluded.iter().chain(&second.excluded) {
        if !reasons.is_empty() {
            by_project
                .entry(project.clone())
                .or_default()
                .extend(reasons.clone());
        }
    }
    by_project
}

fn is_same(a: &ReferenceComment, b: &ReferenceComment) -> bool {
    (&a.file_path, a.line_number, &a.body, a.severity)
        == (&b.file_path, b.line_number, &b.body, b.severity)
}

fn has_same_references(old: &ObservedCase, new: &ObservedCase) -> bool {
    let (old, new) = (&old.case.references, &new.case.references);
    old.len() == new.len() && old.iter().zip(new).all(|(a, b)| is_same(a, b))
}

/// The places of the comments that both lists have.
fn pairs(old: &[ReferenceComment], new: &[ReferenceComment]) -> Vec<(usize, usize)> {
    let mut free: Vec<usize> = (0..new.len()).collect();
    let partner = |(before, comment)| {
        Some((
            before,
            free.remove(
                free.iter()
                    .position(|after| is_same(comment, &new[*after]))?,
            ),
        ))
    };
    old.iter().enumerate().filter_map(partner).collect()
}

fn moved(sides: [(&ObservedCase, usize); 2]) -> Moved {
    let verdicts = sides.map(|(case, at)| {
        case.judged
            .iter()
            .flatten()
            .map(|(review, judgment)| (review, &judgment.verdicts[at]))
            .collect::<Vec<_>>()
    });
    let caught = [0, 1].map(|side| {
        (
            verdicts[side]
                .iter()
                .filter(|(_, it)| it.is_match())
                .count(),
            verdicts[side].len(),
        )
    });
    let better = usize::from(caught[1].0 * caught[0].1 > caught[0].0 * caught[1].1);
    let ai_comment = verdicts[better].iter().find_map(|(review, verdict)| {
        review
            .comments()
            .find(|(index, _)| Some(*index) == verdict.matched_ai_comment_index)
            .map(|(_, it)| it.comment.clone())
    });
    let (case, at) = sides[1];
    let reference = &case.case.references[at];
    Moved {
        project: case.project.clone(),
        id: case.case.id.reference(at),
        file_path: reference.file_path.clone(),
        line_number: reference.line_number,
        body: reference.body.clone(),
        caught,
        ai_comment,
        why_missed: verdicts[1 - better]
            .iter()
            .find(|(_, it)| !it.is_match())
            .map(|(_, it)| it.reasoning.clone()),
    }
}

/// A change that is the same in several projects is listed once.
fn changes(first: &Side, second: &Side, role: usize) -> Vec<SettingChange> {
    let mut changes = indexmap::IndexMap::<_, Vec<String>>::new();
    for (project, old) in &first.settings {
        for (setting, was) in &old[role] {
            if let Some(is) = second.settings[project][role]
                .get(setting)
                .filter(|is| *is != was)
            {
                changes
                    .entry((*setting, was.clone(), is.clone()))
                    .or_default()
                    .push(project.clone());
            }
        }
    }
    changes
        .into_iter()
        .map(|((setting, first, second), projects)| SettingChange {
            projects,
            setting,
            first,
            second,
        })
        .collect()
}
