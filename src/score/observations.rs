//! Joins cases, reviews and verdicts into what the scores are computed from.

use crate::cores;
use crate::error::Result;
use crate::judge::verdicts;
use crate::metrics;
use crate::model::case::{AuthorKind, Case, ReferenceComment};
use crate::model::condition::Condition;
use crate::model::diff::Diff;
use crate::model::metadata::Failure;
use crate::model::review::Review;
use crate::model::verdict::Judgment;
use crate::review::cases::Cases;
use crate::stage::Project;

/// One case under every condition. Lists by condition hold `None` where the case failed.
#[derive(Clone, Debug)]
pub struct ObservedCase {
    pub project: String,
    pub case: Case,
    pub judged: Vec<Option<(Review, Judgment)>>,
    /// Where that is `None` with no failure behind it: the condition was not run on the case, or not shown to this judge.
    pub is_not_run: Vec<bool>,
    pub references: Vec<Observed>,
}

impl ObservedCase {
    /// Under only these of its conditions.
    pub fn under(&self, conditions: &[usize]) -> Self {
        fn pick<T: Clone>(all: &[T], places: &[usize]) -> Vec<T> {
            places.iter().map(|at| all[*at].clone()).collect()
        }
        Self {
            project: self.project.clone(),
            case: self.case.clone(),
            judged: pick(&self.judged, conditions),
            is_not_run: pick(&self.is_not_run, conditions),
            references: self
                .references
                .iter()
                .map(|it| Observed {
                    outcomes: pick(&it.outcomes, conditions),
                    ..it.clone()
                })
                .collect(),
        }
    }
}

impl Observed {
    pub fn is_caught(&self, condition: usize) -> Option<bool> {
        Some(self.outcomes[condition]?.is_caught)
    }

    /// How many of these conditions caught it. `None` unless all were judged.
    pub fn catches(&self, conditions: &[usize]) -> Option<usize> {
        conditions
            .iter()
            .map(|at| self.is_caught(*at).map(usize::from))
            .sum()
    }
}

/// One reference comment under every condition.
#[derive(Clone, Debug)]
pub struct Observed {
    pub category: String,
    pub author_kind: AuthorKind,
    /// Whether the change touches its file. `None` if the diff is not at hand.
    pub is_reachable: Option<bool>,
    pub outcomes: Vec<Option<Outcome>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub is_caught: bool,
    pub has_comment_on_its_line: bool,
    /// The best ROUGE-L, chrF++ and Dice score among the review's comments, where they are wanted.
    pub similarities: Option<[f64; 3]>,
}

/// `failures` holds those that the stages list, and gains one for each case that nothing accounts for.
pub fn observe(
    project: &Project,
    cases: &Cases,
    conditions: &[Condition],
    failures: &mut Vec<Failure>,
) -> Result<Vec<ObservedCase>> {
    conditions
        .iter()
        .try_for_each(|condition| verdicts::check_rules(project, condition))?;
    let first = project.config().judges.first();
    let is_first_judge = conditions
        .iter()
        .all(|it| first.is_none_or(|first| first.name == it.judge.name));
    let observed = cores::each(cases.all.len(), |at| {
        let (case, mut unlisted) = (&cases.all[at], Vec::new());
        let judged = conditions
            .iter()
            .map(|condition| verdicts::stored(project, condition, case, failures, &mut unlisted));
        let judged = judged.collect::<Result<Vec<_>>>()?;
        let references = references(
            case,
            cases.known_diff(at)?.as_deref(),
            &judged,
            is_first_judge,
        );
        let is_not_run = conditions
            .iter()
            .map(|it| project.is_not_run(it, case) || !project.is_judged(it))
            .collect();
        Ok((
            ObservedCase {
                project: project.name.to_owned(),
                case: case.clone(),
                judged,
                is_not_run,
                references,
            },
            unlisted,
        ))
    });
    let (observed, unlisted): (_, Vec<_>) = observed.into_iter().collect::<Result<_>>()?;
    failures.extend(unlisted.into_iter().flatten());
    Ok(observed)
}

fn references(
    case: &Case,
    diff: Option<&str>,
    judged: &[Option<(Review, Judgment)>],
    is_first_judge: bool,
) -> Vec<Observed> {
    let diff = diff.map(Diff::parse);
    let touched = diff.as_ref().map(Diff::files);
    // An instance's references are whole threads with their speakers' tags, and have a measure of their own.
    let is_scored = |it: &&ReferenceComment| is_first_judge && it.position.is_none();
    let scored: Vec<&str> = case
        .references
        .iter()
        .filter(is_scored)
        .map(|it| &*it.body)
        .collect();
    let comments = judged.iter().map(|it| {
        it.iter()
            .flat_map(|it| it.0.comments())
            .map(|it| &*it.1.comment)
            .collect()
    });
    let mut similarities = metrics::best_scores(&scored, &comments.collect::<Vec<_>>()).into_iter();
    let observed = |(index, reference): (usize, &ReferenceComment)| {
        let similarities = is_scored(&reference).then(|| similarities.next()).flatten();
        let place = (&reference.file_path, reference.line_number);
        let outcome = |(at, judged): (usize, &Option<(Review, Judgment)>)| {
            let (review, judgment) = judged.as_ref()?;
            Some(Outcome {
                is_caught: judgment.verdicts[index].is_match(),
                has_comment_on_its_line: place.1.is_some()
                    && review
                        .comments()
                        .any(|(_, comment)| (&comment.file_path, comment.line_number) == place),
                similarities: similarities.as_ref().map(|by_condition| by_condition[at]),
            })
        };
        Observed {
            category: reference.category.clone(),
            author_kind: reference.author_kind,
            is_reachable: reference
                .file_path
                .as_deref()
                .map_or(Some(true), |file| Some(touched.as_ref()?.contains(file))),
            outcomes: judged.iter().enumerate().map(outcome).collect(),
        }
    };
    case.references.iter().enumerate().map(observed).collect()
}
