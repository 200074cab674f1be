//! Which conditions and judges a project has: the config's lists, or its own.

use super::{CaseSource, Config, ProjectSettings, chosen};
use crate::error::Result;
use crate::model::condition::{self, Condition, Output};
use crate::model::judge::{Judge, Method};
use crate::model::judging::Judging;
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::slot::Scope;

impl Config {
    /// The config as one project sees it: its conditions and judges are the lists, and it is the only project.
    /// A benchmark has no conditions but those that it names.
    pub fn of_project(&self, name: &str) -> Self {
        let mut own = self.clone();
        own.projects.retain(|key, _| key == name);
        let Some(project) = self.projects.get(name) else {
            (own.conditions, own.judges) = (Vec::new(), Vec::new());
            return own;
        };
        own.conditions = self.conditions_of(project);
        own.judges = project
            .judges
            .clone()
            .unwrap_or_else(|| self.judges.clone());
        let usual = match project.case_source() {
            CaseSource::History => Method::SameConcern,
            CaseSource::Imported => Method::SameIssue,
        };
        own.judges
            .iter_mut()
            .for_each(|judge| judge.method = judge.method.or(Some(usual)));
        // The first judge is the one whose verdicts count.
        own.judges
            .sort_by_key(|judge| !judge.method().gives_verdicts());
        own.is_of_one_project = true;
        own.put_first_judge_in_charge();
        own
    }

    fn conditions_of(&self, project: &ProjectSettings) -> Vec<Condition> {
        let inherited: &[Condition] = match project.case_source() {
            CaseSource::History => &self.conditions,
            CaseSource::Imported => &[],
        };
        let imported = project
            .imported
            .iter()
            .map(|name| Condition::imported(name));
        project
            .conditions
            .as_deref()
            .unwrap_or(inherited)
            .iter()
            .cloned()
            .chain(imported)
            .collect()
    }

    pub fn put_first_judge_in_charge(&mut self) {
        if let Some(judge) = self.judges.first().cloned() {
            self.conditions
                .iter_mut()
                .for_each(|condition| condition.first_judge = judge.clone());
        }
    }

    /// Of all projects, each name once.
    pub fn all_conditions(&self) -> Vec<Condition> {
        if self.is_of_one_project {
            return self.conditions.clone();
        }
        let all = self
            .projects
            .values()
            .flat_map(|project| self.conditions_of(project));
        all.map(|it| (it.name().to_owned(), it))
            .collect::<indexmap::IndexMap<_, _>>()
            .into_values()
            .collect()
    }

    /// The named conditions with their trials, or all if none is named, in the config's order.
    pub fn chosen_conditions(&self, names: &[String]) -> Result<Vec<Condition>> {
        let all = self.all_conditions();
        let named = chosen("condition", all.iter(), |condition| condition.name(), names)?;
        let is_chosen = |it: &&Condition| {
            named
                .iter()
                .any(|named| named == it || named.name() == it.set_up())
        };
        Ok(all.iter().filter(is_chosen).cloned().collect())
    }

    /// Each of `conditions` under each judge.
    pub fn under_every_judge<'a>(&'a self, conditions: &'a [Condition]) -> Vec<Judging<'a>> {
        conditions
            .iter()
            .flat_map(|condition| {
                self.judges
                    .iter()
                    .map(|judge| Judging::new(condition, judge))
            })
            .collect()
    }

    pub fn snapshots(&self) -> Vec<RuleSetName> {
        condition::snapshots(&self.all_conditions())
    }

    /// Those of them that are learned from the tuning PRs.
    pub fn learned_snapshots(&self) -> Vec<RuleSetName> {
        self.snapshots()
            .into_iter()
            .filter(RuleSetName::is_learned)
            .collect()
    }

    /// The condition whose reviewer makes the scope's calls.
    pub fn reviewer(&self, scope: &Scope) -> Option<&Condition> {
        self.conditions
            .iter()
            .find(|it| scope.role == Role::Review && scope.condition.as_deref() == Some(it.name()))
    }

    /// The form in which the scope's reviewer answers.
    pub fn review_output(&self, scope: &Scope) -> Output {
        self.reviewer(scope)
            .map(|condition| condition.output)
            .unwrap_or_default()
    }

    /// The judge that makes the scope's calls, or that a rater stands in for.
    pub fn judge(&self, scope: &Scope) -> Option<&Judge> {
        match scope.role {
            Role::Judge => {
                let name = scope.judge_name()?;
                self.judges.iter().find(|judge| judge.name == name)
            }
            Role::Rate => self.judges.first(),
            _ => None,
        }
    }

    /// The agent and the model that the scope's condition or judge has for itself.
    pub(super) fn own_choices(&self, scope: &Scope) -> Option<(&Option<String>, &Option<String>)> {
        let of_judge = self
            .judge(scope)
            .filter(|_| scope.role == Role::Judge)
            .map(|it| (&it.agent, &it.model));
        self.reviewer(scope)
            .map(|it| (&it.agent, &it.model))
            .or(of_judge)
    }

    /// The agent that the scope's condition, judge or role has for itself.
    pub fn own_agent(&self, scope: &Scope) -> Option<&str> {
        self.own_choices(scope)
            .and_then(|(agent, _)| agent.as_ref())
            .or(self.roles.get(scope.role.name()))
            .map(String::as_str)
    }
}
