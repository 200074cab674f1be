//! Which conditions and judges a project has: the config's lists, or its own.

use indexmap::IndexMap;

use super::{CaseSource, Config, ProjectSettings, Settings, TriageSample, chosen, tool};
use crate::error::Result;
use crate::model::baseline::Primary;
use crate::model::condition::{self, Condition, Output};
use crate::model::judge::{Judge, Method};
use crate::model::judging::Judging;
use crate::model::recipe::Recipe;
use crate::model::role::Role;
use crate::model::rule_set_name::RuleSetName;
use crate::model::slot::Scope;

/// The agent and the model that a condition or a judge names for itself.
#[derive(Default)]
pub(super) struct OwnChoices<'a> {
    pub agent: Option<&'a str>,
    pub model: Option<&'a str>,
}

/// Makes `thorough` and `lore` the built-in reviewers, in every list of conditions.
pub(super) fn name_built_ins(settings: &mut Settings, recipe: Recipe) {
    let projects = settings.projects.values_mut();
    let own_lists = projects.filter_map(|project| project.conditions.as_mut());
    for condition in own_lists.flatten().chain(&mut settings.conditions) {
        condition.take_built_in_meaning(recipe);
    }
}

impl Config {
    /// The config as one project sees it: it is the only project, and the lists hold its conditions and judges.
    /// A benchmark has no conditions but those that it names.
    pub fn for_project(&self, name: &str) -> Self {
        let mut own = self.clone();
        own.projects.retain(|key, _| key == name);
        let Some(project) = self.projects.get(name) else {
            own.conditions = Vec::new();
            own.judges = Vec::new();
            return own;
        };
        own.conditions = self.conditions_of(project);
        own.judges = project
            .judges
            .clone()
            .unwrap_or_else(|| self.judges.clone());
        own.triage = project.triage.unwrap_or(self.triage);
        let default_method = match project.case_source() {
            CaseSource::History => Method::SameConcern,
            CaseSource::Imported => Method::SameIssue,
        };
        for judge in &mut own.judges {
            judge.method.get_or_insert(default_method);
        }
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
        let mut conditions = project.conditions.as_deref().unwrap_or(inherited).to_vec();
        tool::mark_prose(self, &mut conditions);
        for name in &project.imported {
            conditions.push(Condition::imported(name));
        }
        conditions
    }

    pub fn put_first_judge_in_charge(&mut self) {
        if let Some(judge) = self.judges.first().cloned() {
            for condition in &mut self.conditions {
                condition.first_judge = judge.clone();
            }
        }
    }

    /// The conditions of all projects, with each name once.
    pub fn all_conditions(&self) -> Vec<Condition> {
        if self.is_of_one_project {
            return self.conditions.clone();
        }
        let mut by_name = IndexMap::new();
        for project in self.projects.values() {
            for condition in self.conditions_of(project) {
                by_name.insert(condition.name().to_owned(), condition);
            }
        }
        by_name.into_values().collect()
    }

    /// Its conditions, and the control, which can review a branch even if it is not among them.
    pub fn conditions_for_daily_use(&self) -> Vec<Condition> {
        let mut known = self.all_conditions();
        let control = Condition::control(self.recipe);
        for condition in self.conditions.iter().chain([&control]) {
            if !known.contains(condition) {
                known.push(condition.clone());
            }
        }
        known
    }

    /// The named conditions with their trials, or all if none is named, in the config's order.
    pub fn chosen_conditions(&self, names: &[String]) -> Result<Vec<Condition>> {
        let all = self.all_conditions();
        let named = chosen("condition", all.iter(), |condition| condition.name(), names)?;
        let is_chosen = |condition: &&Condition| {
            named
                .iter()
                .any(|named| named == condition || named.name() == condition.set_up())
        };
        Ok(all.iter().filter(is_chosen).cloned().collect())
    }

    /// Whether the project makes the comparison that `primary` names.
    pub fn has_primary(&self, project: &str) -> bool {
        self.for_project(project).primary_comparison().is_some()
    }

    /// The config must be a project's own view.
    pub fn primary_comparison(&self) -> Option<Primary> {
        if self.projects.values().any(ProjectSettings::is_benchmark) {
            return None;
        }
        Primary::find(self.primary.as_ref()?, &self.conditions)
    }

    /// Each of `conditions` under each judge.
    pub fn under_every_judge<'a>(&'a self, conditions: &'a [Condition]) -> Vec<Judging<'a>> {
        let mut judgings = Vec::new();
        for condition in conditions {
            for judge in &self.judges {
                judgings.push(Judging::new(condition, judge));
            }
        }
        judgings
    }

    /// The sample on which a condition is triaged, if it is. Only its first trial is.
    pub fn triage_sample(&self, condition: &Condition) -> Option<TriageSample> {
        let has_verdicts = condition.first_judge.method().gives_verdicts();
        if condition.trial() == 1 && has_verdicts {
            self.triage.0
        } else {
            None
        }
    }

    pub fn snapshots(&self) -> Vec<RuleSetName> {
        condition::snapshots(&self.all_conditions())
    }

    /// The snapshots that are learned from the tuning PRs.
    pub fn learned_snapshots(&self) -> Vec<RuleSetName> {
        self.snapshots()
            .into_iter()
            .filter(RuleSetName::is_learned)
            .collect()
    }

    /// The condition whose reviewer makes the scope's calls.
    pub fn reviewer(&self, scope: &Scope) -> Option<&Condition> {
        if scope.role != Role::Review {
            return None;
        }
        let name = scope.condition.as_deref()?;
        self.conditions
            .iter()
            .find(|condition| condition.name() == name)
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
    pub(super) fn own_choices(&self, scope: &Scope) -> OwnChoices<'_> {
        if let Some(condition) = self.reviewer(scope) {
            return OwnChoices {
                agent: condition.agent.as_deref(),
                model: condition.model.as_deref(),
            };
        }
        if scope.role == Role::Judge
            && let Some(judge) = self.judge(scope)
        {
            return OwnChoices {
                agent: judge.agent.as_deref(),
                model: judge.model.as_deref(),
            };
        }
        OwnChoices::default()
    }

    /// The agent that the scope's condition, judge or role has for itself.
    pub fn own_agent(&self, scope: &Scope) -> Option<&str> {
        let role_agent = self.roles.get(scope.role.name()).map(String::as_str);
        self.own_choices(scope).agent.or(role_agent)
    }
}
