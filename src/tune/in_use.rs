//! The rules in daily use: a snapshot, then its updates, and then the team's edits.

use super::edits::Edited;
use super::update::Updated;
use crate::error::{Error, Result};
use crate::model::daily_rules::{Origin, PastComment, RuleInUse, Unmeasured};
use crate::model::precedent::Precedent;
use crate::model::rule_edits::RuleEdits;
use crate::model::rule_set_name::RuleSetName;
use crate::model::rules::{Rule, RuleSet};
use crate::stage::{Project, Snapshot};
use crate::workspace::layout;
use crate::workspace::rule_edits::EditsFile;

pub struct RulesInUse {
    pub name: RuleSetName,
    /// The rules that the experiment measures.
    pub snapshot: RuleSet,
    pub edited: Edited,
    /// How many PRs the updates have learned from.
    pub updated_from: usize,
    newer_precedents: Vec<Precedent>,
}

impl RulesInUse {
    pub fn new(project: &Project, name: &RuleSetName, is_as_learned: bool) -> Result<Self> {
        if is_as_learned {
            Self::as_learned(project, name)
        } else {
            Self::load(project, name)
        }
    }

    /// The snapshot alone, without updates and edits.
    pub fn as_learned(project: &Project, name: &RuleSetName) -> Result<Self> {
        let snapshot = match project.snapshot(name)? {
            Snapshot::Learned(rules) => rules.with_ids(),
            Snapshot::Absent => return Err(project.no_snapshot(name)),
            Snapshot::Failed => {
                let (name, project) = (name.name(), project.name);
                let problem = format!("snapshot `{name}` of {project} could not be learned");
                return Err(Error::input(problem).hint(format!(
                    "learn it again with `relo optimize {project}`, or name another rule set with `--condition`"
                )));
            }
        };
        Ok(Self {
            name: name.clone(),
            edited: Edited::new(snapshot.clone(), RuleEdits::default()),
            snapshot,
            updated_from: 0,
            newer_precedents: Vec::new(),
        })
    }

    pub fn load(project: &Project, name: &RuleSetName) -> Result<Self> {
        let mut in_use = Self::as_learned(project, name)?;
        let mut learned = in_use.snapshot.clone();
        match Updated::load(project, name)? {
            Some(updated) if updated.is_current(project, &in_use.snapshot) => {
                in_use.updated_from = updated.prs().count();
                in_use.newer_precedents = updated.precedents;
                learned = RuleSet::new(updated.rules.into_iter().map(Rule::from));
            }
            Some(_) => project.warn(format_args!(
                "the updates of {} are not used, as it was learned again or one of their PRs is excluded; `relo rules update` makes them anew",
                name.name()
            )),
            None => {}
        }
        let file = EditsFile::load(&project.config().folder)?;
        let known = &project.workspace.config.projects;
        for other in file.projects().filter(|name| !known.contains_key(*name)) {
            project.warn(format_args!(
                "{} has edits for {other}, which is no project of the config",
                layout::RULE_EDITS
            ));
        }
        in_use.edited = Edited::new(learned, file.edits(project.name));
        Ok(in_use)
    }

    /// How they differ from the snapshot, if they do.
    pub fn departure(&self) -> Option<Unmeasured> {
        let all = self.edited.all();
        let is_edited = all.iter().any(|rule| rule.origin != Origin::Learned);
        match (is_edited, self.updated_from > 0) {
            (true, true) => Some(Unmeasured::EditedAndUpdated),
            (true, false) => Some(Unmeasured::Edited),
            (false, true) => Some(Unmeasured::Updated),
            (false, false) => None,
        }
    }

    /// The past comments that a reviewer may be shown, oldest first. Those behind a dropped rule would bring it back.
    pub fn precedents(&self, project: &Project) -> Result<Vec<Precedent>> {
        let mut withheld = Vec::new();
        for rule in self.edited.all() {
            if rule.origin == Origin::Dropped {
                withheld.extend(rule.rule.precedents);
            }
        }
        let dropped = self.edited.edits.dropped.iter();
        withheld.extend(dropped.flat_map(|noted| noted.precedents.iter().cloned()));
        let mut precedents = self.all_precedents(project)?;
        precedents.retain(|precedent| !withheld.contains(&precedent.id));
        Ok(precedents)
    }

    fn all_precedents(&self, project: &Project) -> Result<Vec<Precedent>> {
        let mut precedents = Vec::new();
        if self.name.is_lore() {
            precedents = project.precedents()?;
        }
        precedents.extend(self.newer_precedents.iter().cloned());
        Ok(precedents)
    }

    /// The comments that a rule came from. Where it names only a PR, they are all the kept comments of that PR.
    pub fn sources(&self, project: &Project, rule: &RuleInUse) -> Result<Vec<PastComment>> {
        let mut cited = self.all_precedents(project)?;
        cited.retain(|precedent| rule.rule.precedents.contains(&precedent.id));
        let mut comments = Vec::new();
        for &number in &rule.rule.source_prs {
            let of_pr = cited.iter().filter(|it| it.pr_number == number);
            let mut found: Vec<_> = of_pr.map(|it| past_comment(project, it)).collect();
            if found.is_empty() {
                found = kept_comments(project, number)?;
            }
            comments.extend(found);
        }
        Ok(comments)
    }
}

pub fn past_comment(project: &Project, precedent: &Precedent) -> PastComment {
    PastComment {
        id: precedent.id.clone(),
        pr_number: precedent.pr_number,
        url: project.config().projects[project.name].pr_url(precedent.pr_number),
        place: precedent.place(),
        line: precedent.line.clone(),
        body: precedent.body.clone(),
    }
}

/// Rules that came from elsewhere can name a PR that is not here.
fn kept_comments(project: &Project, number: u64) -> Result<Vec<PastComment>> {
    let path = layout::pull_request(layout::LABELED, number);
    if !project.files.path(&path).exists() {
        return Ok(Vec::new());
    }
    let mut comments = Vec::new();
    for (thread, place) in project.labeled(number)?.review_threads.iter().zip(1..) {
        if let Some(opening) = thread.opening() {
            let precedent = Precedent::new(number, place, opening);
            comments.push(past_comment(project, &precedent));
        }
    }
    Ok(comments)
}
