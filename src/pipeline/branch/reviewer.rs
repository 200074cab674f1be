//! Which project and condition serve for daily use, and the rules that this reviewer has.

use crate::config::Config;
use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::daily_rules::{Measurement, Origin, RuleInUse, Unmeasured};
use crate::model::rules::{Rule, RuleSet};
use crate::score::measured;
use crate::stage::{GivenRules, Project};
use crate::tune::in_use::RulesInUse;

/// The condition of this name, or else the config's `default_condition`, or else the control, which need not be
/// among the config's. `config` is a project's own view, if a project is known.
pub fn condition(config: &Config, named: Option<&str>) -> Result<Condition> {
    let control = Condition::control(config.recipe);
    let name = named.or(config.default_condition.as_deref());
    let name = name.unwrap_or(control.name());
    let known = config.conditions_for_daily_use();
    let Some(condition) = known.iter().find(|condition| condition.name() == name) else {
        return Err(Error::unknown(
            "condition",
            name,
            known.iter().map(Condition::name),
        ));
    };
    if condition.is_imported {
        return Err(Error::input(format!(
            "the reviews of {name} came from elsewhere, so it cannot be asked for one"
        ))
        .hint("name another with `--condition`"));
    }
    Ok(condition.clone())
}

/// The projects that the user may mean: the named one, or else those with a history. If `repo`, which is the clone's,
/// is that of some of them, only those are meant.
pub fn projects<'a>(
    config: &'a Config,
    named: Option<&str>,
    repo: Option<&str>,
) -> Result<Vec<&'a str>> {
    let mut names = config.chosen_projects(named.map(str::to_owned).as_slice())?;
    if named.is_none() {
        names.retain(|name| !config.projects[*name].is_benchmark());
    }
    let is_of_clone = |name: &&String| {
        repo.is_some_and(|repo| config.projects[*name].repo.eq_ignore_ascii_case(repo))
    };
    if names.iter().any(is_of_clone) {
        names.retain(is_of_clone);
    }
    Ok(names.into_iter().map(String::as_str).collect())
}

/// The one of `projects`, for a reviewer that draws on its history.
pub fn only_project<'a>(projects: &[&'a str], how_to_name: &str) -> Result<&'a str> {
    match projects {
        [only] => Ok(only),
        [] => Err(Error::input(
            "no project of the config has a history to learn from",
        )),
        _ => Err(
            Error::input(format!("there are {} projects", projects.len()))
                .hint(format!("{how_to_name}: {}", projects.join(", "))),
        ),
    }
}

/// A condition in daily use.
pub struct Reviewer<'a> {
    /// The project that it was measured on and has learned from, if one is known.
    pub experiment: Option<Project<'a>>,
    pub condition: Condition,
    /// Only a condition with a snapshot has them.
    pub rules: Option<RulesInUse>,
}

impl<'a> Reviewer<'a> {
    /// With `is_as_learned`, its rules are without updates and edits.
    pub fn new(
        experiment: Option<Project<'a>>,
        condition: Condition,
        is_as_learned: bool,
    ) -> Result<Self> {
        let mut rules = None;
        if let (Some(project), Some(name)) = (&experiment, condition.snapshot()) {
            rules = Some(RulesInUse::new(project, name, is_as_learned)?);
            project.check_held_out(&condition)?;
        }
        Ok(Self {
            experiment,
            condition,
            rules,
        })
    }

    /// What it is shown of the project's history.
    pub(super) fn given_rules(&self) -> Result<Option<GivenRules>> {
        let (Some(project), Some(in_use)) = (&self.experiment, &self.rules) else {
            return Ok(None);
        };
        let mut given = GivenRules {
            rules: in_use.edited.kept(),
            precedents: Vec::new(),
        };
        if self.condition.is_lore() {
            let mut rules = in_use.edited.all();
            rules.retain(|rule| rule.origin != Origin::Dropped);
            given.rules = RuleSet::new(rules.into_iter().map(with_its_standing));
            given.precedents = in_use.precedents(project)?;
        }
        Ok(Some(given))
    }

    /// `in_use` is the project in which it reviews.
    pub(super) fn measurement(&self, in_use: &Project) -> Result<Measurement> {
        match &self.experiment {
            Some(experiment) => {
                measurement(experiment, in_use, &self.condition, self.rules.as_ref())
            }
            None => Ok(Measurement::NotMeasured {
                why: Unmeasured::NoResults,
            }),
        }
    }
}

/// What `experiment` has measured of the condition, as it reviews in `in_use` with these rules.
pub fn measurement(
    experiment: &Project,
    in_use: &Project,
    condition: &Condition,
    rules: Option<&RulesInUse>,
) -> Result<Measurement> {
    match rules.and_then(RulesInUse::departure) {
        Some(why) => Ok(Measurement::NotMeasured { why }),
        None => measured::measurement(experiment, in_use, condition),
    }
}

/// `lore` is told in how many PRs each rule was raised, and would take one that the team added for the least of them.
/// Its template cannot say this, since the recipe has frozen it.
fn with_its_standing(in_use: RuleInUse) -> Rule {
    let mut rule = Rule::from(in_use.rule);
    if in_use.origin == Origin::Added {
        rule.text += " (The maintainers wrote this rule themselves, and want it checked.)";
    }
    rule
}
