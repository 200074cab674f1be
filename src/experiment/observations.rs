//! Joins cases, reviews and verdicts into what the scores are computed from.
//! A verdict that is not about the review and the references at hand is an error, never a score.

use super::{Cases, judge, review, reviewer};
use crate::cores;
use crate::envelope::hash_text;
use crate::error::{Error, Result};
use crate::metrics::Reference;
use crate::model::case::{AuthorKind, Case, ReferenceComment};
use crate::model::condition::Condition;
use crate::model::diff::Diff;
use crate::model::imported::SavedJudgment;
use crate::model::metadata::{Failure, Metadata, Reason};
use crate::model::review::Review;
use crate::model::role::{Role, Scope};
use crate::model::verdict::{self, Judgment};
use crate::stage::Project;
use crate::workspace::files::Origin;
use crate::workspace::layout::{self, Unit};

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
                .map(|it| Observed { outcomes: pick(&it.outcomes, conditions), ..it.clone() })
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
        conditions.iter().map(|at| self.is_caught(*at).map(usize::from)).sum()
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
    conditions.iter().try_for_each(|condition| check_rules(project, condition))?;
    let first = project.config().judges.first();
    let is_first_judge = conditions.iter().all(|it| first.is_none_or(|first| first.name == it.judge.name));
    let observed = cores::each(cases.all.len(), |at| {
        let (case, mut unlisted) = (&cases.all[at], Vec::new());
        let judged = conditions.iter().map(|condition| judged(project, condition, case, failures, &mut unlisted));
        let judged = judged.collect::<Result<Vec<_>>>()?;
        let references = references(case, cases.known_diff(at)?.as_deref(), &judged, is_first_judge);
        let is_not_run = conditions.iter().map(|it| project.is_not_run(it, case) || !project.is_judged(it)).collect();
        Ok((
            ObservedCase { project: project.name.to_owned(), case: case.clone(), judged, is_not_run, references },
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
    let observed = |(index, reference): (usize, &ReferenceComment)| {
        // An instance's reference is a whole thread with its speakers' tags, and has a measure of its own.
        let prepared = (is_first_judge && reference.position.is_none()).then(|| Reference::new(&reference.body));
        let outcome = |(review, judgment): &(Review, Judgment)| {
            outcome(reference, prepared.as_ref(), review, judgment.verdicts[index].is_match())
        };
        Observed {
            category: reference.category.clone(),
            author_kind: reference.author_kind,
            is_reachable: reference
                .file_path
                .as_deref()
                .map_or(Some(true), |file| Some(touched.as_ref()?.contains(file))),
            outcomes: judged.iter().map(|judged| judged.as_ref().map(outcome)).collect(),
        }
    };
    case.references.iter().enumerate().map(observed).collect()
}

fn outcome(reference: &ReferenceComment, prepared: Option<&Reference>, review: &Review, is_caught: bool) -> Outcome {
    let comments = || review.comments().map(|(_, comment)| comment);
    let best = |score: &dyn Fn(&str) -> f64| comments().map(|comment| score(&comment.comment)).fold(0.0, f64::max);
    let place = (&reference.file_path, reference.line_number);
    Outcome {
        is_caught,
        has_comment_on_its_line: place.1.is_some()
            && comments().any(|comment| (&comment.file_path, comment.line_number) == place),
        similarities: prepared.map(|prepared| {
            [Reference::rouge_l, Reference::chrf, Reference::dice].map(|metric| best(&|text| metric(prepared, text)))
        }),
    }
}

fn check_rules(project: &Project, condition: &Condition) -> Result<()> {
    project.check_held_out(condition)?;
    if let Some(snapshot) = condition.snapshot()
        && project.files.origin(&Unit::consolidation(&snapshot))? == Origin::Ours
        && project.files.origin(&Unit::reviews(condition))? == Origin::Foreign
    {
        let folder = project.files.path(&layout::of_condition(layout::REVIEWS, condition));
        return Err(Error::in_file(
            &folder,
            "stale: these adopted reviews were made with rules that have since been replaced",
        )
        .hint(ask_again(project, "review", condition)));
    }
    let path = Unit::reviews(condition).metadata;
    let metadata = project.files.json::<Metadata>(&path)?.unwrap_or_default();
    let Some(used) = metadata.params.get(reviewer::RULES_HASH).and_then(|hash| hash.as_str()) else { return Ok(()) };
    if reviewer::rules(project, condition)?.is_some_and(|rules| hash_text(&rules) != used) {
        let problem = format!("stale: these reviews were made with other rules than {} has now", condition.name());
        return Err(Error::in_file(&project.files.path(&path), problem).hint(project.run_first("review")));
    }
    Ok(())
}

fn ask_again(project: &Project, command: &str, condition: &Condition) -> String {
    format!(
        "{command} again with `relo {command} {} --condition {} --backend live --force`",
        project.name,
        condition.name()
    )
}

pub(super) fn judged(
    project: &Project,
    condition: &Condition,
    case: &Case,
    listed: &[Failure],
    unlisted: &mut Vec<Failure>,
) -> Result<Option<(Review, Judgment)>> {
    if project.is_not_run(condition, case) || !project.is_judged(condition) {
        return Ok(None);
    }
    let mut fail = |scopes: &[Scope], reason| {
        let slots: Vec<String> = scopes.iter().map(|scope| scope.slot(project.name, case.id.as_str())).collect();
        if !listed.iter().any(|failure| slots.contains(&failure.slot)) {
            unlisted.push(Failure { slot: slots[0].clone(), reason });
        }
        Ok(None)
    };
    if condition.judge.is_imported() {
        return match project.saved_judgment(condition, case) {
            Some(Some(saved)) => imported(project, condition, case, saved).map(Some),
            saved => fail(
                &[judge::scope_of(condition)],
                if saved.is_some() { Reason::FailedElsewhere } else { Reason::NotRun },
            ),
        };
    }
    let path = layout::of_case(layout::JUDGMENTS, condition, &case.id, layout::VERDICTS);
    let review = review::stored(project, condition, case)?;
    let Some(judgment) = project.files.json::<Judgment>(&path)? else {
        let reviewing = [Role::Review, Role::Itemize].map(|role| Scope::within(role, condition.name()));
        return match review {
            Some(_) => fail(&[judge::scope_of(condition)], Reason::NotRun),
            None => fail(&reviewing[usize::from(condition.is_imported)..], Reason::NotRun),
        };
    };
    let in_file = |problem: String| Error::in_file(&project.files.path(&path), problem);
    let review = review
        .ok_or_else(|| in_file("the review that it judged is missing".to_owned()).hint(project.run_first("review")))?;
    let review_path = layout::of_case(layout::REVIEWS, condition, &case.id, layout::REVIEW);
    let stale = |what: &str| in_file(format!("stale: it judged {what}"));
    match &judgment.review_sha256 {
        None if project.files.is_ours(&review_path)? => {
            return Err(stale("a review that has since been replaced").hint(ask_again(project, "judge", condition)));
        }
        Some(judged) if *judged != judge::review_hash(&review) => {
            return Err(stale("another review").hint(project.run_first("judge")));
        }
        _ if judgment.references_sha256.as_ref().is_some_and(|judged| *judged != judge::references_hash(case)) => {
            return Err(stale("against other reference comments").hint(project.run_first("judge")));
        }
        _ => {}
    }
    verdict::check(&judgment.verdicts, &case.references, &review).map_err(in_file)?;
    Ok(Some((review, judgment)))
}

fn imported(
    project: &Project,
    condition: &Condition,
    case: &Case,
    saved: &SavedJudgment,
) -> Result<(Review, Judgment)> {
    let review = Review::of(&saved.comments);
    let is_of_these = saved.verdicts.iter().map(|it| &it.human_summary).eq(case.references.iter().map(|it| &it.body));
    let checked = match is_of_these && saved.also_matched.iter().all(|index| review.has_comment(*index)) {
        true => verdict::check(&saved.verdicts, &case.references, &review),
        false => Err("stale: it judged other comments".to_owned()),
    };
    let path = project.inputs.path(&layout::imported_judgments(&condition.judge.name));
    checked.map_err(|problem| {
        Error::in_file(&path, format!("{} on {}: {problem}", condition.name(), case.id))
            .hint("import the benchmark again, with --force")
    })?;
    Ok((
        review,
        Judgment { verdicts: saved.verdicts.clone(), also_matched: saved.also_matched.clone(), ..Judgment::default() },
    ))
}
