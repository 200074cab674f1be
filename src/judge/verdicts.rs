//! Reads a case's review with its verdicts. A verdict that is not about the review and the references at hand is an
//! error, never a score.

use crate::envelope::hash_text;
use crate::error::{Error, Result};
use crate::model::case::Case;
use crate::model::condition::Condition;
use crate::model::imported::SavedJudgment;
use crate::model::judging::Judging;
use crate::model::metadata::{Failure, Metadata, Reason, entries};
use crate::model::review::Review;
use crate::model::role::Role;
use crate::model::slot::{Scope, Slot};
use crate::model::verdict::{self, Judgment};
use crate::review::reviewer;
use crate::stage::Project;
use crate::workspace::files::Origin;
use crate::workspace::layout::{self, Unit};
use crate::{judge, review};

pub fn check_rules(project: &Project, condition: &Condition) -> Result<()> {
    project.check_held_out(condition)?;
    if let Some(snapshot) = condition.snapshot()
        && project.files.origin(&Unit::consolidation(snapshot))? == Origin::Ours
        && project.files.origin(&Unit::reviews(condition))? == Origin::Foreign
    {
        let folder = project
            .files
            .path(&layout::condition_folder(layout::REVIEWS, condition));
        return Err(Error::in_file(
            &folder,
            "stale: these adopted reviews were made with rules that have since been replaced",
        )
        .hint(ask_again(project, "review", condition)));
    }
    let path = Unit::reviews(condition).metadata;
    let metadata = project.files.json::<Metadata>(&path)?.unwrap_or_default();
    let Some(used) = metadata.get(entries::RULES_HASH).flatten() else {
        return Ok(());
    };
    if reviewer::rules(project, condition)?.is_some_and(|rules| hash_text(&rules) != used) {
        let problem = format!(
            "stale: these reviews were made with other rules than {} has now",
            condition.name()
        );
        return Err(
            Error::in_file(&project.files.path(&path), problem).hint(project.run_first("review"))
        );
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

pub fn stored(
    project: &Project,
    judging: Judging<'_>,
    case: &Case,
    listed: &[Failure],
    unlisted: &mut Vec<Failure>,
) -> Result<Option<(Review, Judgment)>> {
    if project.is_not_run(judging, case) || !project.is_judged(judging) {
        return Ok(None);
    }
    let mut fail = |scopes: &[Scope], reason| {
        let slots: Vec<Slot> = scopes
            .iter()
            .map(|scope| scope.slot(project.name, case.id.as_str()))
            .collect();
        if !slots.iter().any(|slot| Failure::is_listed(slot, listed)) {
            unlisted.push(Failure::new(&slots[0], reason));
        }
        Ok(None)
    };
    if judging.judge.is_imported() {
        return match project.saved_judgment(judging, case) {
            Some(Some(saved)) => imported(project, judging, case, saved).map(Some),
            Some(None) => fail(&[judging.scope()], Reason::FailedElsewhere),
            None => fail(&[judging.scope()], Reason::NotRun),
        };
    }
    let path = layout::judgment_file(judging, &case.id, layout::VERDICTS);
    let review = review::stored(project, judging.condition, case)?;
    let Some(mut judgment) = project.files.json::<Judgment>(&path)? else {
        if review.is_some() {
            return fail(&[judging.scope()], Reason::NotRun);
        }
        let itemizing = Scope::within(Role::Itemize, judging.condition.name());
        if judging.condition.is_imported {
            return fail(&[itemizing], Reason::NotRun);
        }
        let reviewing = Scope::within(Role::Review, judging.condition.name());
        return fail(&[reviewing, itemizing], Reason::NotRun);
    };
    let in_file = |problem: String| Error::in_file(&project.files.path(&path), problem);
    let review = review.ok_or_else(|| {
        in_file("the review that it judged is missing".to_owned()).hint(project.run_first("review"))
    })?;
    let review_path =
        layout::case_file(layout::REVIEWS, judging.condition, &case.id, layout::REVIEW);
    let stale = |what: &str| in_file(format!("stale: it judged {what}"));
    match &judgment.review_sha256 {
        None if project.files.is_ours(&review_path)? => {
            return Err(
                stale("a review that has since been replaced").hint(ask_again(
                    project,
                    "judge",
                    judging.condition,
                )),
            );
        }
        Some(judged) if *judged != judge::review_hash(&review) => {
            return Err(stale("another review").hint(project.run_first("judge")));
        }
        _ => {}
    }
    if let Some(judged) = &judgment.references_sha256
        && *judged != judge::references_hash(case)
    {
        return Err(stale("against other reference comments").hint(project.run_first("judge")));
    }
    verdict::check(&judgment.verdicts, &case.references, &review).map_err(in_file)?;
    if let Some(imported) = project.imported_review(judging.condition, case) {
        judgment.also_matched = imported.duplicates_of(&judgment.matched());
    }
    Ok(Some((review, judgment)))
}

fn imported(
    project: &Project,
    judging: Judging<'_>,
    case: &Case,
    saved: &SavedJudgment,
) -> Result<(Review, Judgment)> {
    let review = Review::from_comments(&saved.comments);
    let judged_texts = saved.verdicts.iter().map(|verdict| &verdict.human_summary);
    let reference_texts = case.references.iter().map(|reference| &reference.body);
    let is_current = judged_texts.eq(reference_texts)
        && saved
            .also_matched
            .iter()
            .all(|index| review.has_comment(*index));
    let checked = if is_current {
        verdict::check(&saved.verdicts, &case.references, &review)
    } else {
        Err("stale: it judged other comments".to_owned())
    };
    let path = project
        .inputs
        .path(&layout::imported_judgments(&judging.judge.name));
    checked.map_err(|problem| {
        Error::in_file(
            &path,
            format!("{} on {}: {problem}", judging.condition.name(), case.id),
        )
        .hint("import the benchmark again, with --force")
    })?;
    Ok((
        review,
        Judgment {
            verdicts: saved.verdicts.clone(),
            also_matched: saved.also_matched.clone(),
            ..Judgment::default()
        },
    ))
}
