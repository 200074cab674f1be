//! A second model as the rater. It is asked the judge's question, and its labels are kept in `ratings/`.

use super::labels::Labels;
use super::{Folder, Validation, pools, required_manifest};
use crate::error::{Error, Result};
use crate::judge;
use crate::judge::case_studies::Judged;
use crate::model::judging::Judging;
use crate::model::metadata::{Metadata, entries};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::validation::Label;
use crate::model::verdict::{self, Judgment};
use crate::stage::{self, Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

pub async fn rate_by_model(project: &Project<'_>) -> Result<(), Halt> {
    let unit = Unit::ratings();
    let scope = &Scope::for_role(Role::Rate);
    let manifest = required_manifest(project.workspace)?;
    if project.keeps(&unit)? {
        return Ok(());
    }
    let pools = pools(std::slice::from_ref(project))?;
    let folders = Validation::open(&manifest, &pools)?.folders;
    let answers = stage::all(folders.iter().map(|folder| async move {
        let Judged {
            condition,
            case,
            review,
            ..
        } = folder.judged;
        judge::judge(
            project,
            scope,
            &format!("{}/{}", condition.name(), case.id),
            case,
            folder.change()?,
            review,
        )
        .await
    }))
    .await?;

    let mut output = Output::default();
    let mut tally = Tally::default();
    for (Folder { judged, .. }, answered) in folders.iter().zip(answers) {
        if let Ok((verdicts, provenance)) = tally.count(answered) {
            let review_sha256 = Some(judge::review_hash(&judged.review));
            let references_sha256 = Some(judge::references_hash(&judged.case));
            output.json(
                path(judged),
                &Judgment {
                    verdicts,
                    review_sha256,
                    references_sha256,
                    provenance,
                    ..Judgment::default()
                },
            );
        }
    }
    let metadata = project
        .metadata("rate", scope, tally)?
        .with(entries::RATER, rater(project)?);
    project.finish(unit, output, &metadata);
    Ok(())
}

fn path(judged: &Judged) -> String {
    layout::case_file(
        layout::RATINGS,
        &judged.condition,
        &judged.case.id,
        layout::VERDICTS,
    )
}

fn named(agent: &str, model: &str) -> String {
    if model.is_empty() {
        agent.to_owned()
    } else {
        format!("{agent} with {model}")
    }
}

fn rater(project: &Project) -> Result<String> {
    project
        .asker
        .blank_request(&Scope::for_role(Role::Rate))
        .map(|request| named(&request.agent, &request.model))
}

/// The rater's agent and model, if they also judge some condition.
pub fn shared_with_judge(project: &Project) -> Result<Option<String>> {
    let config = project.config();
    let rater = rater(project)?;
    // An agent on the command line replaces the rater, and not the judge whose verdicts are stored.
    let mut judges = config.conditions.iter().map(|condition| {
        let scope = Judging::by_first_judge(condition).scope();
        let recorded = project.takes.get(&scope.to_string()).agent;
        let agent = config
            .own_agent(&scope)
            .or(recorded.as_deref())
            .unwrap_or(&config.agent);
        named(agent, &config.model(&scope, agent).unwrap_or_default())
    });
    Ok(judges.find(|judge| *judge == rater))
}

impl Folder<'_> {
    /// Labels that are left from another review of the case count as none.
    pub(super) fn model_labels(&self) -> Result<Labels> {
        let files = &self.pool.project.files;
        let path = path(self.judged);
        let is_current = |judgment: &Judgment| {
            judgment.review_sha256 == Some(judge::review_hash(&self.judged.review))
                && judgment.references_sha256 == Some(judge::references_hash(&self.judged.case))
        };
        let Some(Judgment { verdicts, .. }) = files.json(&path)?.filter(is_current) else {
            return Ok(Labels::new());
        };
        verdict::check(&verdicts, &self.judged.case.references, &self.judged.review).map_err(
            |problem| {
                Error::in_file(&files.path(&path), problem)
                    .hint("derive it again with `relo validate rate --model-rater`")
            },
        )?;
        let mut labels = Labels::new();
        for verdict in &verdicts {
            let label = match verdict.matched_ai_comment_index {
                Some(index) => Label::Match(Some(index)),
                None => Label::NoMatch,
            };
            labels.insert(verdict.human_comment_index, label);
        }
        Ok(labels)
    }

    /// Who gave the model's labels.
    pub(super) fn model_rater(&self) -> Result<Option<String>> {
        let metadata = self
            .pool
            .project
            .files
            .json::<Metadata>(&Unit::ratings().metadata)?;
        Ok(metadata.and_then(|metadata| metadata.get(entries::RATER)))
    }
}
