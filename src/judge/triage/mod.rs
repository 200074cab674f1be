//! Triage: a model sorts the comments that the first judge matched to no reference comment.
//!
//! There is one call for each review that has such comments, and only a condition's first trial is triaged. Since it
//! rests on the first judge, `results --judge` leaves its table out. A failed call leaves its case out of that table
//! alone.

pub mod finds;
pub mod labels;
mod sample;

use serde::{Deserialize, Serialize};

use self::sample::Choice;
use super::verdicts;
use crate::envelope::hash_json;
use crate::error::{Error, Result};
use crate::model::case::{Case, Change};
use crate::model::condition::Condition;
use crate::model::judging::Judging;
use crate::model::metadata::{Failure, Reason, entries};
use crate::model::review::{AiComment, Review};
use crate::model::role::Role;
use crate::model::slot::Scope;
use crate::model::spend::Provenance;
use crate::model::triage::SortedComment;
use crate::recipe::triage::Triage;
use crate::review::cases::Cases;
use crate::stage::{Halt, Project, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::{self, Unit};

/// `7_triage/<condition>/<case>/triage.json`
#[derive(Serialize, Deserialize)]
struct File {
    comments: Vec<SortedComment>,
    /// Of the review, and of which of its comments were matched and asked about.
    review_sha256: String,
    #[serde(flatten)]
    provenance: Provenance,
}

/// A judged review of a sampled case.
struct Candidate<'a> {
    case: &'a Case,
    review: Review,
    choice: Choice,
}

/// A review of a sampled case, with its triage.
pub struct Triaged<'a> {
    pub case: &'a Case,
    pub review: Review,
    pub n_matched: usize,
    pub n_best_matches: usize,
    pub n_unmatched: usize,
    /// All unmatched comments, or a sample of them if there are very many.
    pub sorted: Vec<SortedComment>,
}

impl Candidate<'_> {
    fn hash(&self) -> String {
        let review = super::review_hash(&self.review);
        hash_json(&(review, &self.choice.matched, &self.choice.asked))
    }

    fn path(&self, condition: &Condition) -> String {
        layout::case_file(
            layout::TRIAGE,
            condition,
            &self.case.id,
            layout::TRIAGE_FILE,
        )
    }
}

pub async fn derive(
    project: &Project<'_>,
    cases: &Cases<'_>,
    condition: &Condition,
) -> Result<(), Halt> {
    let unit = Unit::triage(condition);
    if project.config().triage_sample(condition).is_none() || project.keeps(&unit)? {
        return Ok(());
    }
    if !cases.all.is_empty() && !cases.all.iter().any(Case::has_change) {
        project.warn(format!(
            "nothing is triaged, since no case has a diff; fetch them with `relo collect {}`",
            project.name
        ));
    }
    let candidates = candidates(project, cases, condition)?;
    let mut asked: Vec<(&Candidate, &Change)> = Vec::new();
    for (case, change) in cases.with_changes()? {
        let candidate = candidates
            .iter()
            .find(|candidate| candidate.case.id == case.id);
        if let Some(candidate) = candidate
            && !candidate.choice.asked.is_empty()
        {
            asked.push((candidate, change));
        }
    }

    let scope = Scope::within(Role::Triage, condition.name());
    let ask = async |&(candidate, change): &(&Candidate, &Change)| {
        let Choice { asked, matched, .. } = &candidate.choice;
        let tree = project.asker.readable_tree(&scope, change);
        let question = Triage::new(change, &candidate.review, asked, matched, tree);
        let item = candidate.case.id.as_str();
        project.asker.ask(&scope, item, &question).await
    };
    let answers = project.each(&asked, ask).await?;

    let mut output = Output::default();
    let mut tally = Tally::default();
    for ((candidate, _), answered) in asked.iter().zip(answers) {
        if let Ok((comments, provenance)) = tally.count(answered) {
            let file = File {
                comments,
                review_sha256: candidate.hash(),
                provenance,
            };
            output.json(candidate.path(condition), &file);
        }
    }
    let processed = asked.len() - tally.failures.len();
    let metadata = project
        .metadata("triage", &scope, tally)?
        .with(entries::REVISIONS_PROCESSED, processed);
    project.finish(unit, output, &metadata);
    Ok(())
}

/// The sampled cases that have verdicts. The earlier stages account for the others.
fn candidates<'a>(
    project: &Project,
    cases: &'a Cases,
    condition: &Condition,
) -> Result<Vec<Candidate<'a>>> {
    let Some(sample) = project.config().triage_sample(condition) else {
        return Ok(Vec::new());
    };
    let sampled = sample::cases(&cases.all, sample);
    let judging = Judging::by_first_judge(condition);
    let mut candidates = Vec::new();
    for case in cases.all.iter().filter(|case| sampled.contains(&case.id)) {
        if let Some((review, judgment)) =
            verdicts::stored(project, judging, case, &[], &mut Vec::new())?
        {
            let choice = sample::comments(case, &review, &judgment, sample);
            candidates.push(Candidate {
                case,
                review,
                choice,
            });
        }
    }
    Ok(candidates)
}

/// A condition's triaged reviews. One that lacks its triage is left out, and added to `failures` unless it is there.
pub fn stored<'a>(
    project: &Project,
    cases: &'a Cases,
    condition: &Condition,
    failures: &mut Vec<Failure>,
) -> Result<Vec<Triaged<'a>>> {
    let mut all = Vec::new();
    for candidate in candidates(project, cases, condition)? {
        let Some(sorted) = read(project, condition, &candidate)? else {
            let scope = Scope::within(Role::Triage, condition.name());
            let slot = scope.slot(project.name, candidate.case.id.as_str());
            if !Failure::is_listed(&slot, failures) {
                failures.push(Failure::new(&slot, Reason::NotRun));
            }
            continue;
        };
        all.push(Triaged {
            case: candidate.case,
            review: candidate.review,
            n_matched: candidate.choice.matched.len(),
            n_best_matches: candidate.choice.n_best_matches,
            n_unmatched: candidate.choice.n_unmatched,
            sorted,
        });
    }
    Ok(all)
}

fn read(
    project: &Project,
    condition: &Condition,
    candidate: &Candidate,
) -> Result<Option<Vec<SortedComment>>> {
    if candidate.choice.asked.is_empty() {
        return Ok(Some(Vec::new()));
    }
    let path = candidate.path(condition);
    let Some(file) = project.files.json::<File>(&path)? else {
        return Ok(None);
    };
    let indices = file.comments.iter().map(|sorted| &sorted.index);
    if file.review_sha256 != candidate.hash() || !indices.eq(&candidate.choice.asked) {
        let problem = "stale: it sorted other comments than are unmatched now";
        return Err(
            Error::in_file(&project.files.path(&path), problem).hint(project.run_first("judge"))
        );
    }
    Ok(Some(file.comments))
}

/// Every condition's triaged reviews, for a command that has nothing to do without them.
pub fn required<'a>(
    project: &'a Project,
    cases: &'a Cases,
) -> Result<Vec<(&'a Condition, Triaged<'a>)>> {
    if project.config().triage.0.is_none() {
        return Err(Error::input(format!("{} is not triaged", project.name))
            .hint("add `triage: true` to the config, and run `relo run --backend live`"));
    }
    let mut all = Vec::new();
    let mut lacking = Vec::new();
    for condition in &project.config().conditions {
        for triaged in stored(project, cases, condition, &mut lacking)? {
            all.push((condition, triaged));
        }
    }
    if all.is_empty() {
        let folder = project.files.path(layout::TRIAGE);
        return Err(
            Error::in_file(&folder, "no review is triaged yet").hint(project.run_first("run"))
        );
    }
    if !lacking.is_empty() {
        let slots: Vec<String> = lacking.into_iter().map(|failure| failure.slot).collect();
        project.warn(format!(
            "left out for want of an answer: {}",
            slots.join(", ")
        ));
    }
    Ok(all)
}

impl Triaged<'_> {
    /// Each sorted comment, with what it says.
    pub fn comments(&self) -> impl Iterator<Item = (&SortedComment, &AiComment)> {
        self.review.comments().filter_map(|(index, comment)| {
            let sorted = self.sorted.iter().find(|sorted| sorted.index == index)?;
            Some((sorted, comment))
        })
    }
}
