//! Stage 5, first half: candidate rules from each tuning PR.

use serde::Serialize;

use super::split;
use crate::model::generated;
use crate::model::metadata::{Reason, entries};
use crate::model::pull_request::PullRequest;
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::spend::Provenance;
use crate::model::time::Moment;
use crate::recipe::extract::Extract;
use crate::stage::history::History;
use crate::stage::{Answered, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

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
    let after = optimizer.merged_after.as_ref();
    let before = optimizer.merged_before.as_ref();
    let mut prs = split::prs_to_learn_from(project)?;
    if project.is_trial() {
        prs.truncate(TRIAL_PRS);
    }
    let history = History::new(project);
    let bots = &project.config().filter.bot_usernames;
    let mut asked = Vec::new();
    for pr in &prs {
        let mut revisions = history.commented(pr)?;
        for revision in &mut revisions {
            let recipe = project.config().recipe;
            if let Some(shortened) = generated::shorten(recipe, &revision.diff, &revision.generated)
            {
                revision.diff = shortened.text;
            }
        }
        asked.push((pr, Extract::new(pr, &revisions, bots)));
    }
    let answers = project
        .each(&asked, async |(pr, question)| {
            extract(project, pr, question).await
        })
        .await?;

    let mut output = Output::default();
    let mut tally = Tally::default();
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
        .metadata("extraction", &Scope::for_role(Role::Extract), tally)?
        .param(
            "merged_after",
            after.map(|after| after.instant().to_string()),
        )
        .param(
            "merged_before",
            before.map(|before| before.end().to_string()),
        )
        .with(entries::PR_COUNT, prs.len());
    project.finish(unit, output, &metadata);
    Ok(())
}

async fn extract(
    project: &Project<'_>,
    pr: &PullRequest,
    question: &Extract<'_>,
) -> Result<Answered<Vec<String>>, Halt> {
    let scope = Scope::for_role(Role::Extract);
    let item = pr.name();
    if pr.failure.is_some() {
        return Ok(Answered::without_call(
            scope.slot(project.name, &item),
            Err(Reason::InputFailed),
        ));
    }
    project.asker.ask(&scope, &item, question).await
}
