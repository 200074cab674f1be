//! Stage 5, first half: candidate rules from each tuning PR.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::split;
use crate::error::Result;
use crate::model::case::place;
use crate::model::metadata::Reason;
use crate::model::pull_request::{PullRequest, Thread};
use crate::model::role::{Role, Scope};
use crate::model::rules::{RuleEntry, one_line};
use crate::model::spend::Provenance;
use crate::model::time::Moment;
use crate::prompt::{self, answer, description};
use crate::stage::history::History;
use crate::stage::{Answered, Halt, Project, Question, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

const DESCRIPTION_LIMIT: usize = 2_000;
/// Shared among a PR's revisions.
const DIFF_LIMIT: usize = 60_000;
const TRIAL_PRS: usize = 2;

#[derive(Serialize)]
struct Extraction<'a> {
    pr_number: u64,
    source_mr_date: &'a Option<Moment>,
    candidates: Vec<String>,
    /// Always empty. The original artifact's files have it.
    analysis: [(); 0],
    #[serde(flatten)]
    provenance: Provenance,
}

pub async fn derive(project: &Project<'_>) -> Result<(), Halt> {
    let unit = Unit::extraction();
    if project.keeps(&unit)? {
        return Ok(());
    }
    let optimizer = &project.config().optimizer;
    let (after, before) = (
        optimizer.merged_after.as_ref(),
        optimizer.merged_before.as_ref(),
    );
    let mut prs = split::tuning_prs(project)?;
    prs.retain(|pr| {
        (pr.failure.is_some() || !pr.review_threads.is_empty())
            && is_merged_within(pr, after, before)
    });
    if project.is_trial() {
        prs.truncate(TRIAL_PRS);
    }
    let history = History::of(project);
    let values = prs
        .iter()
        .map(|pr| values(project, &history, pr))
        .collect::<Result<Vec<_>>>()?;
    let asked: Vec<_> = prs.iter().zip(&values).collect();
    let answers = project
        .each(&asked, async |(pr, values)| {
            extract(project, pr, values).await
        })
        .await?;

    let (mut output, mut tally) = (Output::default(), Tally::default());
    for (pr, answered) in prs.iter().zip(answers) {
        if let Ok((candidates, provenance)) = tally.count(answered) {
            let extraction = Extraction {
                pr_number: pr.number,
                source_mr_date: &pr.merged_at,
                candidates,
                analysis: [],
                provenance,
            };
            output.json(
                layout::pull_request(layout::EXTRACTION, pr.number),
                &extraction,
            );
        }
    }
    let metadata = project
        .metadata("extraction", &Scope::of(Role::Extract), tally)?
        .param(
            "merged_after",
            after.map(|after| after.instant().to_string()),
        )
        .param(
            "merged_before",
            before.map(|before| before.end().to_string()),
        )
        .output("total_mrs", prs.len());
    project.finish(unit, output, &metadata);
    Ok(())
}

/// Both ends are inclusive. With either, an undated PR is out.
fn is_merged_within(pr: &PullRequest, after: Option<&Moment>, before: Option<&Moment>) -> bool {
    let merged = pr.merged_at.as_ref().map(Moment::instant);
    after.is_none_or(|after| merged.is_some_and(|at| at >= after.instant()))
        && before.is_none_or(|before| merged.is_some_and(|at| at <= before.end()))
}

/// Each thread beside the revision that it was written on, and not beside the code that fixed it.
fn values(project: &Project, history: &History, pr: &PullRequest) -> Result<Value> {
    let revisions = history.commented(pr)?;
    let threads_on = |head| -> Vec<Value> {
        let found_head = |thread: &Thread| {
            revisions
                .iter()
                .map(|revision| &revision.head_sha)
                .find(|head| thread.head() == Some(head))
        };
        let threads = pr
            .review_threads
            .iter()
            .filter(|thread| found_head(thread) == head);
        threads
            .map(|thread| thread_values(thread, pr, &project.config().filter.bot_usernames))
            .collect()
    };
    let shown: Vec<Value> = revisions
        .iter()
        .map(|revision| {
            let (diff, is_cut) = prompt::cut(revision.diff.trim_end_matches('\n'), DIFF_LIMIT / revisions.len());
            json!({"diff": diff, "diff_is_cut": is_cut, "threads": threads_on(Some(&revision.head_sha))})
        })
        .collect();
    let first = revisions.first();
    let description = first
        .and_then(|revision| revision.description.as_deref())
        .or(pr.body.as_deref());
    Ok(json!({
        "project": pr.project,
        "title": first.and_then(|revision| revision.title.as_ref()).unwrap_or(&pr.title),
        "description": prompt::cut(&description::by_author(description), DESCRIPTION_LIMIT).0,
        "revisions": shown,
        "other_threads": threads_on(None),
    }))
}

fn thread_values(thread: &Thread, pr: &PullRequest, bots: &[String]) -> Value {
    let posts = thread
        .comments
        .iter()
        .enumerate()
        .filter(|(at, post)| *at == 0 || !post.is_by_bot(bots));
    let posts: Vec<Value> = posts
        .map(|(_, post)| {
            let part = if post.is_by(&pr.author) {
                "author"
            } else {
                "reviewer"
            };
            json!({"by": format!("{} ({part})", post.author), "body": post.body.trim()})
        })
        .collect();
    let place = thread
        .opening()
        .map(|opening| place(opening.file_path.as_deref(), opening.line_number));
    json!({"place": place, "posts": posts})
}

async fn extract(
    project: &Project<'_>,
    pr: &PullRequest,
    values: &Value,
) -> Result<Answered<Vec<String>>, Halt> {
    #[derive(Deserialize)]
    struct Answer {
        candidates: Vec<RuleEntry>,
    }
    let (scope, item) = (Scope::of(Role::Extract), pr.name());
    if pr.failure.is_some() {
        return Ok(Answered::without_call(
            scope.slot(project.name, &item),
            Err(Reason::InputFailed),
        ));
    }
    let read = |reply: &str| {
        let answer: Answer = answer::parse(reply, &["candidates"])?;
        Ok(answer
            .candidates
            .iter()
            .map(|entry| one_line(entry.text()))
            .filter(|text| !text.is_empty())
            .collect())
    };
    project
        .ask(Question::new(&scope, &item, values), read)
        .await
}
