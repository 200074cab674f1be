//! `verify`: the same derivation as `run`, compared instead of written.

use std::collections::BTreeMap;

use serde::Serialize;

use super::audit::{self, Findings};
use super::block::{self, Block};
use super::expectations::{self, Claim};
use super::{Derivation, Goal, disclosures, listed_inputs, open, pages, repair, stored_diffs};
use crate::cores;
use crate::error::{Result, counted, shown};
use crate::model::disclosure::{BLOCK, Disclosure, Kind};
use crate::model::results::{POOLED, Results};
use crate::review::given_diffs::{self, GivenDiff};
use crate::stage::{Project, Workspace};
use crate::view::artifact::Study;
use crate::workspace::layout::Unit;

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub passed: bool,
    /// Absent if adopted files contradict each other, so that nothing could be scored.
    pub results: Option<Results>,
    /// Absent if no envelope was used.
    pub digest: Option<String>,
    pub envelopes_used: usize,
    /// The texts of the disclosures about takes.
    pub takes: Vec<String>,
    /// Each is a unified diff or a line, and ends with a line end.
    pub differences: Vec<String>,
    /// What was checked besides the derived files.
    pub checked: Vec<String>,
    /// The texts of the disclosures about what was not checked.
    pub not_checked: Vec<String>,
    pub disclosures: Vec<Disclosure>,
    pub claims: Vec<Claim>,
    pub unmet_expectations: Vec<String>,
    /// With `--update`.
    pub files_updated: usize,
    /// Those of the disclosures that follow from the study's files, and so hold for every copy of it.
    #[serde(skip)]
    pub study_disclosures: Vec<Disclosure>,
    #[serde(skip)]
    pub has_checked_block: bool,
    /// Whether `--update` would settle some of the differences.
    #[serde(skip)]
    pub can_update: bool,
    /// Whether the differences are those of a study's inputs from its list of them.
    #[serde(skip)]
    pub has_changed_inputs: bool,
    /// Whether those inputs still give every request and every figure of the study.
    #[serde(skip)]
    pub holds_despite_inputs: bool,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Verification {
    /// Whether it would also pass `--strict`.
    pub fn passes_strictly(&self) -> bool {
        self.passed
            && self.has_checked_block
            && !self.disclosures.iter().any(Disclosure::wants_a_reason)
    }

    /// Judges it as `--strict` does, which also looks at a report that belongs to no artifact.
    pub fn tighten(&mut self, workspace: &Workspace) -> Result<()> {
        if self.passed {
            let findings = pages::compare_loose_report(workspace)?;
            self.disclosures.extend(findings.not_checked);
            self.not_checked = self.texts(Kind::NotChecked);
        }
        self.passed = self.passes_strictly();
        Ok(())
    }

    fn texts(&self, kind: Kind) -> Vec<String> {
        self.disclosures
            .iter()
            .filter(|disclosure| disclosure.kind == kind)
            .map(|disclosure| disclosure.text.clone())
            .collect()
    }
}

/// With `updates`, derived files, the checked block and an artifact's pages are rewritten and not compared.
pub async fn verify(
    workspace: &Workspace,
    named: &[String],
    updates: bool,
) -> Result<Verification> {
    let mut changed_inputs = Vec::new();
    for name in &open::projects(workspace, named)?.names {
        changed_inputs.extend(listed_inputs::differences(workspace, name)?);
    }
    if changed_inputs.is_empty() {
        return replay_and_compare(workspace, named, updates).await;
    }
    // The changed inputs are the cause of whatever else fails, so they are all that is shown.
    let mut verification = match replay_and_compare(workspace, named, false).await {
        Ok(replayed) if replayed.passed => replayed,
        _ => Verification::default(),
    };
    verification.holds_despite_inputs = verification.passed;
    verification.has_changed_inputs = true;
    verification.passed = false;
    verification.differences = changed_inputs;
    Ok(verification)
}

async fn replay_and_compare(
    workspace: &Workspace,
    named: &[String],
    updates: bool,
) -> Result<Verification> {
    let selection = open::projects(workspace, named)?;
    let mut asking = if updates {
        open::replaying(workspace)
    } else {
        open::only_replaying(workspace)
    };
    asking.keeps_to_last_run = true;
    let mut verification = Verification::default();
    let mut findings = Findings::default();
    for name in &selection.without_data {
        findings.did_not_check(
            format!("{name}/data"),
            &format!("{name}: it has no data here"),
        );
    }
    let mut diffs = BTreeMap::new();
    for name in &selection.names {
        let project = Project::open(workspace, name, asking.clone())?;
        repair::reclaim_split(&project)?;
        findings.add(audit::inputs(&project)?);
        let repository = workspace.config.subject_repo(name);
        // The derivation reports a file that cannot be read.
        if repository.is_some_and(|path| path.exists())
            && let Ok(collected) = given_diffs::collected(&project, &project.inputs)
        {
            diffs.insert(name.clone(), collected);
        }
    }
    if !findings.differences.is_empty() {
        return Ok(conclude(workspace, verification, findings));
    }

    let compare_ahead = move || {
        for collected in diffs.values() {
            stored_diffs::compare_ahead(collected);
        }
        diffs
    };
    let (diffs, derivation) = tokio::join!(
        biased;
        cores::in_background(compare_ahead),
        super::derive(workspace, &selection.names, &asking, &Goal::Everything),
    );
    let derivation = derivation?;
    derivation.require_answers()?;
    let results = derivation
        .results()?
        .expect("with every answer, every project is evaluated");
    verification.digest = derivation.digest()?;
    verification.envelopes_used = derivation.used().len();
    verification.warnings = derivation.warnings();
    verification.study_disclosures = disclosures::gather(workspace, &derivation.projects)?;
    check_what_is_not_derived(&derivation, diffs, &mut findings).await?;

    // Nothing is rewritten while the inputs contradict each other.
    let is_sound = findings.differences.is_empty();
    let updates = updates && is_sound;
    if updates {
        verification.files_updated = derivation.write()?;
    } else {
        findings.differences.extend(derivation.differences()?);
    }
    if !workspace.is_trial {
        let block = Block {
            derivation: &derivation,
            results: &results,
            is_whole: named.is_empty() || named.len() == workspace.config.projects.len(),
        };
        check_block(&block, updates, &mut verification, &mut findings)?;
        check_pages(&block, updates, &mut verification, &mut findings)?;
        let checked =
            expectations::check(&workspace.config, &derivation.evaluations, &results, named);
        verification.unmet_expectations = checked.unmet;
        verification.claims = checked.claims;
    }
    verification.can_update = is_sound && !findings.differences.is_empty();
    verification.results = Some(results);
    Ok(conclude(workspace, verification, findings))
}

fn conclude(
    workspace: &Workspace,
    mut verification: Verification,
    findings: Findings,
) -> Verification {
    let mut all = verification.study_disclosures.clone();
    for disclosure in findings.not_checked {
        if !disclosures::is_among(&disclosure, &all) {
            all.push(disclosure);
        }
    }
    all.sort_by_key(|disclosure| disclosure.kind);
    disclosures::give_reasons(&workspace.config, &mut all);
    verification.disclosures = all;
    Verification {
        passed: findings.differences.is_empty() && verification.unmet_expectations.is_empty(),
        takes: verification.texts(Kind::Take),
        not_checked: verification.texts(Kind::NotChecked),
        differences: findings.differences,
        checked: findings.checked,
        ..verification
    }
}

/// Checks the files that the derivation or another command only reads. `diffs` are those that have been read from
/// the PR files already, by project.
async fn check_what_is_not_derived(
    derivation: &Derivation<'_>,
    mut diffs: BTreeMap<String, Vec<GivenDiff>>,
    findings: &mut Findings,
) -> Result<()> {
    check_carried_answers(derivation, findings)?;
    for (project, evaluation) in derivation.projects.iter().zip(&derivation.evaluations) {
        if project.log().adopted.contains(&Unit::evaluation().name) {
            let cases = crate::review::cases::cases(project)?;
            audit::metrics(project, &cases, evaluation, findings)?;
        }
        check_stored_diffs(project, diffs.remove(project.name), findings)?;
        check_ratings(project, findings).await?;
        super::update::check(project, findings).await?;
    }
    Ok(())
}

fn check_carried_answers(derivation: &Derivation, findings: &mut Findings) -> Result<()> {
    let store = &derivation.workspace.store;
    let used = derivation.used();
    for (key, carried) in store.carried()? {
        if let Some(hash) = used.get(key)
            && *hash != carried.response_sha256
        {
            findings.differences.push(format!(
                "{}: it has another answer than envelope {}\n",
                shown(&store.carried_path()),
                key.short()
            ));
        }
    }
    Ok(())
}

fn check_stored_diffs(
    project: &Project,
    collected: Option<Vec<GivenDiff>>,
    findings: &mut Findings,
) -> Result<()> {
    let name = project.name;
    let comparison = stored_diffs::compare(project, collected)?;
    findings.differences.extend(comparison.differences);
    if comparison.compared > 0 {
        let diffs = counted(comparison.compared, "stored diff");
        findings
            .checked
            .push(format!("{name}: {diffs} against the repository"));
    }
    if comparison.not_compared > 0 {
        let diffs = counted(comparison.not_compared, "stored diff");
        findings.did_not_check(
            format!("{name}/diffs"),
            &format!(
                "{name}: {diffs} could not be compared with the repository, for want of the commits"
            ),
        );
    }
    Ok(())
}

/// A second model's ratings of the judge are in no run, and may be left from older reviews. So ratings that do not
/// follow from the answers are disclosed, and are no difference.
async fn check_ratings(project: &Project<'_>, findings: &mut Findings) -> Result<()> {
    let unit = Unit::ratings();
    if project.files.list(&unit.paths[0])?.is_empty() || project.is_adopted(&unit)? {
        return Ok(());
    }
    let name = project.name;
    let names = [name.to_owned()];
    let asking = open::replaying(project.workspace);
    let follow = match super::derive(project.workspace, &names, &asking, &Goal::Rate).await {
        Ok(rated) => !rated.is_waiting() && rated.differences()?.is_empty(),
        Err(_) => false,
    };
    if follow {
        let text = format!("{name}: the second model's ratings against its recorded answers");
        findings.checked.push(text);
    } else {
        findings.did_not_check(
            format!("{name}/ratings"),
            &format!("{name}: the second model's ratings do not follow from the recorded answers"),
        );
    }
    Ok(())
}

fn check_block(
    block: &Block,
    updates: bool,
    verification: &mut Verification,
    findings: &mut Findings,
) -> Result<()> {
    verification.has_checked_block = true;
    match block.compare_or_update(updates)? {
        block::Outcome::Holds => {}
        block::Outcome::Rewritten => verification.files_updated += 1,
        block::Outcome::Differs(difference) => findings.differences.push(difference),
        block::Outcome::Absent => {
            verification.has_checked_block = false;
            let text = format!(
                "{}: there is no checked block; `relo verify --update` writes one",
                shown(&block.path())
            );
            findings.did_not_check(BLOCK, &text);
        }
    }
    if verification.files_updated > 0 && !block.is_whole {
        verification.warnings.push(format!(
            "the {POOLED} lines change only with `relo verify --update` of all projects"
        ));
    }
    Ok(())
}

fn check_pages(
    block: &Block,
    updates: bool,
    verification: &mut Verification,
    findings: &mut Findings,
) -> Result<()> {
    let workspace = block.derivation.workspace;
    if !block.is_whole {
        findings.add(pages::passed_over(workspace)?);
        return Ok(());
    }
    // The report is made from the stored files, so those must hold first.
    if !findings.differences.is_empty() {
        return Ok(());
    }
    let study = Study {
        results: block.results,
        digest: verification.digest.as_deref(),
        disclosures: &verification.study_disclosures,
        is_answers_only: workspace.store.carried_path().exists(),
    };
    if updates {
        verification.files_updated += pages::update(workspace, &study)?;
    }
    findings.add(pages::compare(workspace, &study)?);
    Ok(())
}
