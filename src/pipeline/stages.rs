//! Which stages a command derives, and in what order.

use std::sync::Mutex;

use futures_util::future::Either;

use super::Goal;
use super::tidy::{is_ours, remove_if_ours, remove_unconfigured, summarize};
use crate::error::Result;
use crate::model::condition::{self, Condition};
use crate::model::judging::Judging;
use crate::model::rule_set_name::RuleSetName;
use crate::review::cases::Cases;
use crate::review::itemize;
use crate::score::evaluate;
use crate::score::evaluate::Evaluation;
use crate::stage::{self, Halt, Project, Snapshot};
use crate::tune::{categorize, consolidate, extract, filter, label, split};
use crate::workspace::files::Origin;
use crate::workspace::layout::Unit;
use crate::{judge, review};

pub async fn derive(project: &Project<'_>, goal: &Goal) -> Result<Option<Evaluation>, Halt> {
    if !goal.applies_to(project) {
        project.warn("its cases are imported, so it has no tuning stages");
        return Ok(None);
    }
    match goal {
        Goal::Everything => return everything(project).await.map(Some),
        Goal::Filter => filter::derive(project).await?,
        Goal::Label => label::derive(project).await?,
        Goal::Split { moves_pin } => split::derive(project, *moves_pin)?,
        Goal::Rate => judge::validation::rate_by_model(project).await?,
        Goal::Optimize {
            extracts,
            snapshots,
        } => optimize(project, *extracts, snapshots).await?,
        Goal::Categorize(snapshots) => {
            each(snapshots, |snapshot| categorize::derive(project, snapshot)).await?
        }
        Goal::Experiment {
            conditions,
            reviews,
            judges,
        } => experiment(project, &project.own(conditions), *reviews, *judges).await?,
        Goal::Verdicts(conditions) => verdicts(project, &project.own(conditions)).await?,
        Goal::Evaluate => {
            let cases = review::cases::cases(project)?;
            return Ok(Some(evaluate::derive(project, &cases)?));
        }
    }
    Ok(None)
}

async fn filter_label_and_split(project: &Project<'_>) -> Result<(), Halt> {
    if project.has_tuning_stages() {
        if is_needed(project, &Unit::filter(), &Unit::label())? {
            filter::derive(project).await?;
        }
        label::derive(project).await?;
        split::derive(project, false)?;
    }
    Ok(())
}

/// The verdicts do not rest on a categorisation, so one is derived only if it is there already.
async fn verdicts(project: &Project<'_>, conditions: &[Condition]) -> Result<(), Halt> {
    filter_label_and_split(project).await?;
    let snapshots = condition::snapshots(conditions);
    let mut learned = Vec::new();
    for snapshot in &snapshots {
        if is_learned_here(project, snapshot)? {
            learned.push(snapshot.clone());
        }
    }
    let extracts = learned.iter().any(RuleSetName::needs_extraction);
    optimize(project, extracts, &learned).await?;
    let cases = review::cases::cases(project)?;
    each(conditions, |condition| {
        review_and_judge(project, &cases, condition)
    })
    .await?;
    for snapshot in &snapshots {
        if is_ours(project, &Unit::categorization(snapshot.name()))? {
            categorize::derive(project, snapshot).await?;
        }
    }
    Ok(())
}

async fn everything(project: &Project<'_>) -> Result<Evaluation, Halt> {
    filter_label_and_split(project).await?;
    let cases = review::cases::cases(project)?;
    if project.config().conditions.is_empty() {
        project.warn(
            "it has no condition to score: import reviews, or give it `conditions:` in the config",
        );
    }
    let snapshots = project.config().snapshots();
    let (consolidated, distilled): (Vec<_>, Vec<_>) = snapshots
        .iter()
        .cloned()
        .partition(|snapshot| !snapshot.is_lore());
    let untuned = reviewing_with(project, None);
    let with_rules = |snapshots| {
        each(snapshots, |snapshot| {
            learn_and_review(project, &cases, snapshot)
        })
    };
    // A condition waits only for the rules that it needs.
    both(
        each(&untuned, |condition| {
            review_and_judge(project, &cases, condition)
        }),
        both(with_rules(&distilled), async {
            extract_if_needed(project, &consolidated).await?;
            with_rules(&consolidated).await
        }),
    )
    .await?;
    remove_unconfigured(project)?;
    summarize(project)?;
    Ok(evaluate::derive(project, &cases)?)
}

fn reviewing_with(project: &Project, snapshot: Option<&RuleSetName>) -> Vec<Condition> {
    project
        .config()
        .conditions
        .iter()
        .filter(|condition| condition.snapshot() == snapshot)
        .cloned()
        .collect()
}

async fn extract_if_needed(project: &Project<'_>, snapshots: &[RuleSetName]) -> Result<(), Halt> {
    if project.tries_usual_rules() && project.has_tuning_stages() {
        let snapshot = RuleSetName::usual();
        optimize(project, true, std::slice::from_ref(&snapshot)).await?;
        return categorize::derive(project, &snapshot).await;
    }
    for snapshot in snapshots {
        if snapshot.needs_extraction() && is_learned_here(project, snapshot)? {
            return extract::derive(project).await;
        }
    }
    Ok(remove_if_ours(project, Unit::extraction())?)
}

async fn learn_and_review(
    project: &Project<'_>,
    cases: &Cases<'_>,
    snapshot: &RuleSetName,
) -> Result<(), Halt> {
    let is_learned_here = is_learned_here(project, snapshot)?;
    if is_learned_here {
        consolidate::derive(project, snapshot).await?;
    }
    let conditions = reviewing_with(project, Some(snapshot));
    let reviews = each(&conditions, |condition| {
        review_and_judge(project, cases, condition)
    });
    // Rules from elsewhere are categorised only if someone has asked for that before.
    if is_learned_here || is_ours(project, &Unit::categorization(snapshot.name()))? {
        both(categorize::derive(project, snapshot), reviews).await
    } else {
        reviews.await
    }
}

async fn review_and_judge(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
) -> Result<(), Halt> {
    let judging = Judging::by_first_judge(condition);
    let is_ready_to_judge = condition.output != condition::Output::Markdown
        && judging.judge.method().asks_for_verdicts();
    let is_eager = project.is_eager()
        && is_ready_to_judge
        && !project.is_adopted(&Unit::judgments(judging))?;
    let early = Mutex::new(Vec::new());
    let judge_now = async |case: &_, change: &_, review: &_| {
        if is_eager {
            let outcome = judge::ahead(project, judging, case, change, review).await;
            early
                .lock()
                .expect("no holder of the lock panics")
                .push(outcome);
        }
    };
    let reviewed = review::derive(project, cases, condition, judge_now).await;
    // A judge's call that got no answer just now is not sent again.
    let early = early.into_inner().expect("no holder of the lock panics");
    stage::all(early.into_iter().chain([reviewed]).map(std::future::ready)).await?;
    itemize::derive(project, cases, condition).await?;
    judge_by_all(project, cases, condition).await
}

async fn judge_by_all(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
) -> Result<(), Halt> {
    let judgings = project
        .config()
        .under_every_judge(std::slice::from_ref(condition));
    each(&judgings, |&judging| judge::derive(project, cases, judging)).await?;
    judge::triage::derive(project, cases, condition).await
}

async fn optimize(
    project: &Project<'_>,
    extracts: bool,
    snapshots: &[RuleSetName],
) -> Result<(), Halt> {
    if extracts {
        extract::derive(project).await?;
    }
    each(snapshots, |snapshot| consolidate::derive(project, snapshot)).await
}

async fn experiment(
    project: &Project<'_>,
    conditions: &[Condition],
    reviews: bool,
    judges: bool,
) -> Result<(), Halt> {
    let cases = &review::cases::cases(project)?;
    let mut ready = Vec::new();
    for condition in conditions {
        // A condition that was asked for alone gets the stage's own error instead.
        if conditions.len() == 1 || !is_skipped(project, condition, reviews)? {
            ready.push(condition.clone());
        }
    }
    each(&ready, |condition| async move {
        match (reviews, judges) {
            (true, true) => review_and_judge(project, cases, condition).await,
            (true, false) => {
                review::derive(project, cases, condition, async |_, _, _| {}).await?;
                itemize::derive(project, cases, condition).await
            }
            (false, _) => judge_by_all(project, cases, condition).await,
        }
    })
    .await?;
    Ok(summarize(project)?)
}

/// Passes over a condition whose input is not there yet, and says so.
fn is_skipped(project: &Project, condition: &Condition, reviews: bool) -> Result<bool> {
    let unit = Unit::reviews(condition);
    let lacks_rules = match condition.snapshot() {
        Some(snapshot) => matches!(project.snapshot(snapshot)?, Snapshot::Absent),
        None => false,
    };
    let (lacking, command) = if reviews && lacks_rules && !project.is_adopted(&unit)? {
        ("snapshot", "optimize")
    } else if !reviews && !condition.is_imported && project.files.origin(&unit)? == Origin::Absent {
        ("reviews", "review")
    } else {
        return Ok(false);
    };
    project.warn(format!(
        "{} is skipped, as it has no {lacking}: {}",
        condition.name(),
        project.run_first(command)
    ));
    project.log().skipped.insert(unit.name);
    Ok(true)
}

async fn each<'a, T, F>(items: &'a [T], work: impl Fn(&'a T) -> F) -> Result<(), Halt>
where
    F: Future<Output = Result<(), Halt>>,
{
    stage::all(items.iter().map(work)).await.map(drop)
}

async fn both(
    a: impl Future<Output = Result<(), Halt>>,
    b: impl Future<Output = Result<(), Halt>>,
) -> Result<(), Halt> {
    stage::all([Either::Left(a), Either::Right(b)])
        .await
        .map(drop)
}

fn is_learned_here(project: &Project, snapshot: &RuleSetName) -> Result<bool> {
    let unit = Unit::consolidation(snapshot);
    let mut is_wanted = false;
    for condition in reviewing_with(project, Some(snapshot)) {
        is_wanted |= is_needed(project, &unit, &Unit::reviews(&condition))?;
    }
    Ok(is_wanted && snapshot.is_learned() && !project.is_adopted(&unit)?)
}

/// A unit is needed unless it is absent and the unit that is made from it is adopted.
fn is_needed(project: &Project, unit: &Unit, made_from_it: &Unit) -> Result<bool> {
    Ok(project.files.origin(unit)? != Origin::Absent || !project.is_adopted(made_from_it)?)
}
