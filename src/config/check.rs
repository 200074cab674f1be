//! Checks the rules of a config that its types cannot express.

use super::{BackendChoice, Config, Platform, ProjectSettings, chosen, tool};
use crate::error::{Error, Result};
use crate::model::condition::{Condition, Output};
use crate::model::folder_name;
use crate::model::judge::Calls;
use crate::model::recipe::Recipe;
use crate::model::results::POOLED;
use crate::model::role::Role;

/// Refuses a newer recipe before the rest is read, since it may come with keys that this release does not know.
pub fn stated_recipe(yaml: &str) -> Result<()> {
    #[derive(serde::Deserialize)]
    struct Stated {
        recipe: u32,
    }
    match serde_saphyr::from_str::<Stated>(yaml) {
        Ok(stated) if stated.recipe > Recipe::NEWEST_NUMBER => Err(newer_recipe(stated.recipe)),
        _ => Ok(()),
    }
}

pub fn newer_recipe(number: u32) -> Error {
    let newest = Recipe::NEWEST_NUMBER;
    let problem = format!("recipe {number} is newer than this release, whose newest is {newest}");
    Error::input(problem).hint("upgrade relo")
}

pub fn check(config: &Config, own_agent: Option<&str>) -> Result<()> {
    check_agents(config, own_agent)?;
    for condition in &config.conditions {
        check_tool_condition(config, condition)?;
    }
    if config.projects.is_empty() {
        return Err(Error::input("projects: name at least one project"));
    }
    if let Some(tuning) = &config.split.tuning_until
        && let Some(test) = &config.split.test_until
        && test.end() <= tuning.end()
    {
        return Err(Error::input(
            "split: `test_until` must be later than `tuning_until`, or nothing is left to test",
        ));
    }
    for (name, project) in &config.projects {
        check_project(config, name, project, own_agent)?;
    }
    check_primary(config).map_err(|error| error.at("primary"))?;
    check_default_condition(config).map_err(|error| error.at("default_condition"))?;
    check_expectations(config)
}

fn check_default_condition(config: &Config) -> Result<()> {
    let known = config.conditions_for_daily_use();
    let named = config.default_condition.as_slice();
    chosen("condition", known.iter(), Condition::name, named).map(drop)
}

fn check_primary(config: &Config) -> Result<()> {
    let Some(name) = &config.primary else {
        return Ok(());
    };
    if config.projects.keys().any(|it| config.has_primary(it)) {
        return Ok(());
    }
    let mut set_ups = config.all_conditions();
    set_ups.retain(|condition| condition.trial() == 1);
    let names = std::slice::from_ref(name);
    chosen("condition", set_ups.iter(), Condition::name, names)?;
    Err(
        Error::input(format!("`{name}` is compared with no baseline")).hint(
            "name the condition that is put to the test; a benchmark's conditions are ranked, and have no baseline",
        ),
    )
}

fn check_project(
    config: &Config,
    name: &str,
    project: &ProjectSettings,
    own_agent: Option<&str>,
) -> Result<()> {
    folder_name::check_project_name(name)
        .map_err(|problem| Error::input(problem).at("projects"))?;
    let in_project = |error: Error| error.at(format!("projects.{name}"));
    if Platform::from_name(&project.platform_as_written).is_none() {
        let known = Platform::ALL.map(Platform::name);
        let error = Error::unknown("platform", &project.platform_as_written, known);
        return Err(error.at(format!("projects.{name}.platform")));
    }
    if !project.is_benchmark() {
        if project.repo.is_empty() {
            return Err(in_project(Error::input("it needs a `repo`, as owner/name")));
        }
        if project.complete == Some(true) {
            let error =
                Error::input("complete: people's comments are no full list of a change's flaws");
            return Err(in_project(
                error.hint("remove the key, which is for golden sets"),
            ));
        }
        for key in project.exclude.reasons().keys() {
            if key.parse::<u64>().is_err() {
                let error = Error::input(format!("exclude: `{key}` is not the number of a PR"));
                return Err(in_project(error.hint("write it as {123: \"the reason\"}")));
            }
        }
    }
    let has_own_lists =
        project.conditions.is_some() || project.judges.is_some() || !project.imported.is_empty();
    let checked = check_conditions_and_judges(&config.for_project(name), project, own_agent);
    if has_own_lists {
        checked.map_err(in_project)
    } else {
        checked
    }
}

fn check_baseline(condition: &Condition, conditions: &[Condition]) -> Result<()> {
    let others = conditions
        .iter()
        .filter(|other| other.trial() == 1 && other.set_up() != condition.set_up());
    chosen(
        "baseline",
        others,
        Condition::name,
        condition.baseline.as_slice(),
    )
    .map(drop)
}

/// Checks that `expect:` names only projects and conditions that exist.
fn check_expectations(config: &Config) -> Result<()> {
    for (project, expected) in &config.expect {
        let names: Vec<String> = expected.keys().cloned().collect();
        if project == POOLED {
            chosen(
                "condition",
                config.all_conditions().iter(),
                Condition::name,
                &names,
            )
            .map_err(|error| error.at(format!("expect.{POOLED}")))?;
            continue;
        }
        config
            .chosen_projects(std::slice::from_ref(project))
            .map_err(|error| error.at("expect"))?;
        let own = config.for_project(project);
        chosen("condition", own.conditions.iter(), Condition::name, &names)
            .map_err(|error| error.at(format!("expect.{project}")))?;
    }
    Ok(())
}

/// `config` is the project's own view of the config.
fn check_conditions_and_judges(
    config: &Config,
    project: &ProjectSettings,
    own_agent: Option<&str>,
) -> Result<()> {
    let conditions = &config.conditions;
    let judges = &config.judges;
    if conditions.is_empty() && !project.is_benchmark() {
        return Err(Error::input(
            "conditions: name at least one condition, such as `generic`",
        ));
    }
    if judges.is_empty() {
        return Err(Error::input(
            "judges: name at least one judge, or leave the key out",
        ));
    }
    check_listed_once("condition", conditions.iter().map(Condition::name))?;
    check_listed_once("judge", judges.iter().map(|judge| judge.name.as_str()))?;
    for name in &project.imported {
        folder_name::check_folder_name("condition", name).map_err(Error::input)?;
    }
    for judge in judges {
        folder_name::check_folder_name("judge", &judge.name).map_err(Error::input)?;
    }
    if project.is_benchmark()
        && let Some(snapshot) = config.learned_snapshots().first()
    {
        let error = Error::input(format!(
            "conditions: imported cases have no history to learn {} from",
            snapshot.name()
        ));
        return Err(error.hint("give the condition a rules file instead"));
    }
    if project.is_benchmark()
        && let Some(bot) = conditions.iter().find(|it| it.author.is_some())
    {
        let error = Error::input(format!(
            "conditions: {}: imported cases have no collected PRs to take an `author` from",
            bot.name()
        ));
        return Err(error.hint("import its comments with `relo import reviews --author`"));
    }
    if let Some(judge) = judges
        .iter()
        .find(|judge| judge.calls == Calls::Pair && !judge.method().properties().can_ask_by_pair)
    {
        return Err(Error::input(format!(
            "judges: {}: `calls: pair` needs `method: same_issue` or `same_place`",
            judge.name
        )));
    }
    if let Some(judge) = judges.iter().find(|judge| {
        judge.method().is_computed() && (judge.agent.is_some() || judge.model.is_some())
    }) {
        return Err(Error::input(format!(
            "judges: {}: a rule asks no model, so it takes no `agent` or `model`",
            judge.name
        )));
    }
    if project.is_partial()
        && let Some(judge) = judges
            .iter()
            .find(|judge| judge.method().gives_rule_score())
    {
        let error = Error::input(format!(
            "judges: {}: a rule's score counts every unmatched comment as wrong, which `complete: false` denies",
            judge.name
        ));
        return Err(error.hint("use `method: same_issue` or `same_place`"));
    }
    let known = config.agent_names(own_agent);
    for condition in conditions {
        check_built_in(config, condition)
            .and_then(|()| check_baseline(condition, conditions))
            .map_err(|error| error.at(format!("conditions: {}", condition.set_up())))?;
        if let Some(agent) = &condition.agent {
            check_agent_is_known(agent, &known)
                .map_err(|error| error.at(format!("conditions: {}", condition.name())))?;
        }
    }
    // These are as they are written. In the project's view, a tool's prose has set a condition's `output`.
    for condition in project.conditions.iter().flatten() {
        check_tool_condition(config, condition)?;
    }
    for judge in judges {
        if let Some(agent) = &judge.agent {
            check_agent_is_known(agent, &known)
                .and_then(|()| config.refuse_tool(agent))
                .map_err(|error| error.at(format!("judges: {}", judge.name)))?;
        }
    }
    Ok(())
}

/// `thorough` and `lore` are a model's reviews, with the comments in a list.
fn check_built_in(config: &Config, condition: &Condition) -> Result<()> {
    let is_listing_model = config.tool_of(condition).is_none() && condition.output == Output::Json;
    if condition.built_in.is_none() || is_listing_model {
        return Ok(());
    }
    Err(Error::input(
        "that is the name of a built-in reviewer, which is no tool and takes no `output`",
    )
    .hint("choose another name"))
}

fn check_tool_condition(config: &Config, condition: &Condition) -> Result<()> {
    let Some(tool) = config.tool_of(condition) else {
        return Ok(());
    };
    tool::check_condition(condition, &tool)
        .map_err(|error| error.at(format!("conditions: {}", condition.set_up())))
}

/// Letter case is ignored, because some file systems take two spellings for one folder.
fn check_listed_once<'a>(kind: &str, names: impl Iterator<Item = &'a str>) -> Result<()> {
    let mut seen: Vec<&str> = Vec::new();
    for name in names {
        if seen
            .iter()
            .any(|earlier| earlier.eq_ignore_ascii_case(name))
        {
            return Err(Error::input(format!("{kind}s: `{name}` is listed twice")));
        }
        seen.push(name);
    }
    Ok(())
}

fn check_agent_is_known(name: &str, known: &[&str]) -> Result<()> {
    if known.contains(&name) {
        Ok(())
    } else {
        Err(Error::unknown("agent", name, known.iter().copied()))
    }
}

/// Checks `agents:` and `prices:`, and the keys outside of conditions and judges that choose an agent.
fn check_agents(config: &Config, own_agent: Option<&str>) -> Result<()> {
    for (name, agent) in &config.agents {
        folder_name::check_folder_name("agent", name)
            .map_err(|problem| Error::input(problem).at("agents"))?;
        if ["live", "replay"].contains(&&*name.to_lowercase()) {
            return Err(Error::input(format!(
                "agents: `{name}` is the name of a backend; choose another"
            )));
        }
        agent
            .agent(name)
            .map_err(|error| error.at(format!("agents.{name}")))?;
    }
    for (name, price) in &config.prices.0 {
        price
            .check()
            .map_err(|error| error.at(format!("prices.{name}")))?;
    }
    if let Some(role) = config.roles.keys().find(|role| Role::named(role).is_none()) {
        return Err(Error::unknown("role", role, Role::ALL.map(Role::name)).at("roles"));
    }
    let known = config.agent_names(own_agent);
    let check_answers_questions =
        |agent| check_agent_is_known(agent, &known).and_then(|()| config.refuse_tool(agent));
    check_answers_questions(&config.agent).map_err(|error| error.at("agent"))?;
    for (role, agent) in &config.roles {
        check_answers_questions(agent).map_err(|error| error.at(format!("roles.{role}")))?;
    }
    BackendChoice::named(&config.backend.name, &known).map_err(|error| error.at("backend.name"))?;
    Ok(())
}
