//! `verify`: the same derivation as `run`, compared instead of written.

use std::collections::BTreeMap;

use serde::Serialize;

use super::audit;
use super::audit::Findings;
use super::{Derivation, Goal, expectations, listed_inputs, open};
use crate::envelope::Key;
use crate::envelope::store::digest;
use crate::error::{Result, shown};
use crate::model::results::{POOLED, Results};
use crate::stage::{Project, Workspace};
use crate::view::checked;
use crate::workspace::changes::unified_diff;
use crate::workspace::layout::{EXPECTED_OUTPUT, Unit};
use crate::workspace::text;

#[derive(Debug, Default, Serialize)]
pub struct Verification {
    pub passed: bool,
    /// Absent if adopted files contradict each other, so that nothing could be scored.
    pub results: Option<Results>,
    /// Absent if no envelope was used.
    pub digest: Option<String>,
    pub envelopes_used: usize,
    /// What was recorded again, or by an agent other than the config's.
    pub takes: Vec<String>,
    #[serde(flatten)]
    pub findings: Findings,
    pub unmet_expectations: Vec<String>,
    /// With `--update`.
    pub files_updated: usize,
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

/// With `updates`, derived files and the checked block are rewritten and not compared.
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
    verification.findings.differences = changed_inputs;
    Ok(verification)
}

async fn replay_and_compare(
    workspace: &Workspace,
    named: &[String],
    updates: bool,
) -> Result<Verification> {
    let selection = open::projects(workspace, named)?;
    let asking = open::replaying(workspace);
    let mut verification = Verification::default();
    let findings = &mut verification.findings;
    for name in &selection.without_data {
        findings
            .not_checked
            .push(format!("{name}: it has no data here"));
    }
    for name in &selection.names {
        audit::inputs(&Project::open(workspace, name, asking.clone())?, findings)?;
    }
    if !findings.differences.is_empty() {
        return Ok(verification);
    }

    let derivation = super::derive(workspace, &selection.names, &asking, &Goal::Everything).await?;
    derivation.require_answers()?;
    let used = derivation.used();
    let results = derivation
        .results()?
        .expect("with every answer, every project is evaluated");
    check_store(workspace, &used, findings)?;
    for (project, evaluation) in derivation.projects.iter().zip(&derivation.evaluations) {
        if project.log().adopted.contains(&Unit::evaluation().name) {
            audit::metrics(
                project,
                &crate::review::cases::cases(project)?,
                evaluation,
                findings,
            )?;
        }
    }

    let is_sound = findings.differences.is_empty();
    if updates && is_sound {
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
        if block.compare_or_update(updates && is_sound, findings)? {
            verification.files_updated += 1;
        }
        if verification.files_updated > 0 && !block.is_whole {
            verification.warnings.push(format!(
                "the {POOLED} lines change only with `relo verify --update` of all projects"
            ));
        }
        verification.unmet_expectations =
            expectations::unmet(&workspace.config, &derivation.evaluations, named);
    }
    Ok(Verification {
        passed: verification.findings.differences.is_empty()
            && verification.unmet_expectations.is_empty(),
        can_update: is_sound && !verification.findings.differences.is_empty(),
        digest: if used.is_empty() {
            None
        } else {
            Some(digest(&used))
        },
        envelopes_used: used.len(),
        takes: derivation.projects.iter().flat_map(takes).collect(),
        warnings: [derivation.warnings(), verification.warnings.clone()].concat(),
        results: Some(results),
        ..verification
    })
}

/// Loads the envelopes that replay did not read, so that a damaged one is an error, and compares the
/// carried answers with the ones that were used.
fn check_store(
    workspace: &Workspace,
    used: &BTreeMap<Key, String>,
    findings: &mut Findings,
) -> Result<()> {
    for entry in workspace.store().entries()?.0 {
        if entry.is_rival || !used.contains_key(&entry.key) {
            entry.load()?;
        }
    }
    for (key, carried) in workspace.store.carried()? {
        if let Some(hash) = used.get(key)
            && *hash != carried.response_sha256
        {
            let file = shown(&workspace.store.carried_path());
            findings.differences.push(format!(
                "{file}: it has another answer than envelope {}\n",
                key.short()
            ));
        }
    }
    Ok(())
}

fn takes(project: &Project) -> Vec<String> {
    let described = project.takes.iter().map(|(unit, take)| {
        let agent = take
            .agent
            .as_ref()
            .map_or(String::new(), |agent| format!(", answered by {agent}"));
        format!(
            "{}: {unit} is on take {}{agent}",
            project.name,
            take.number()
        )
    });
    described.collect()
}

/// The checked block of the expected output, as this derivation gives it.
struct Block<'a> {
    derivation: &'a Derivation<'a>,
    results: &'a Results,
    /// Whether every project was derived. If not, the lines of the others are left as they are.
    is_whole: bool,
}

impl Block<'_> {
    fn lines(&self) -> Vec<String> {
        let digest = |used: BTreeMap<Key, String>| {
            if used.is_empty() {
                "none".to_owned()
            } else {
                digest(&used)
            }
        };
        let mut lines = Vec::new();
        for (project, (name, metrics)) in
            self.derivation.projects.iter().zip(&self.results.projects)
        {
            lines.extend(checked::project_lines(
                name,
                metrics,
                &digest(project.log().used.clone()),
            ));
        }
        if self.is_whole && self.results.projects.len() > 1 {
            lines.extend(checked::pool_lines(
                self.results,
                &digest(self.derivation.used()),
            ));
        }
        lines
    }

    /// Returns whether it rewrote the file.
    fn compare_or_update(&self, updates: bool, findings: &mut Findings) -> Result<bool> {
        let path = self
            .derivation
            .workspace
            .config
            .folder
            .join(EXPECTED_OUTPUT);
        let page = text::read(&path)?.map(|page| text::normalized(&page));
        let stored = page.as_deref().and_then(checked::stored);
        let mut lines = self.lines();
        if !self.is_whole {
            let others = stored
                .iter()
                .flatten()
                .filter(|line| !self.results.projects.contains_key(checked::owner(line)));
            lines.extend(others.cloned());
            let projects = &self.derivation.workspace.config.projects;
            lines.sort_by_key(|line| {
                projects
                    .get_index_of(checked::owner(line))
                    .unwrap_or(usize::MAX)
            });
        }
        match stored {
            Some(stored) if stored == lines => {}
            _ if updates => {
                text::write(&path, &checked::page_with(page.as_deref(), &lines))?;
                return Ok(true);
            }
            Some(stored) => findings.differences.extend(unified_diff(
                &shown(&path),
                &(stored.join("\n") + "\n"),
                &(lines.join("\n") + "\n"),
            )),
            None => findings.not_checked.push(format!(
                "{}: there is no checked block; `relo verify --update` writes one",
                shown(&path)
            )),
        }
        Ok(false)
    }
}
