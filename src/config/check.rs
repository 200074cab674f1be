//! What the config's types alone cannot say.

use super::{BackendChoice, Config, Platform, ProjectSettings, chosen};
use crate::error::{Error, Result};
use crate::model::condition::Condition;
use crate::model::folder_name;
use crate::model::judge::Calls;
use crate::model::recipe::Recipe;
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
    let problem =
        format!("recipe {number} is newer than this release, which knows recipe {newest}");
    Error::input(problem).hint("upgrade relo")
}

pub fn check(settings: &Config, own_agent: Option<&str>) -> Result<()> {
    agents(settings, own_agent)?;
    if settings.projects.is_empty() {
        return Err(Error::input("projects: name at least one project"));
    }
    if let (Some(tuning), Some(test)) = (&settings.split.tuning_until, &settings.split.test_until)
        && test.end() <= tuning.end()
    {
        return Err(Error::input(
            "split: `test_until` must be later than `tuning_until`, or nothing is left to test",
        ));
    }
    for (name, project) in &settings.projects {
        folder_name::check_project_name(name)
            .map_err(|problem| Error::input(problem).at("projects"))?;
        let at = |error: Error| error.at(format!("projects.{name}"));
        if Platform::from_name(&project.platform_as_written).is_none() {
            let known = Platform::ALL.map(Platform::name);
            return Err(
                Error::unknown("platform", &project.platform_as_written, known)
                    .at(format!("projects.{name}.platform")),
            );
        }
        if project.repo.is_empty() && !project.is_benchmark() {
            return Err(at(Error::input("it needs a `repo`, as owner/name")));
        }
        let is_no_number = |key: &&String| key.parse::<u64>().is_err();
        if let Some(key) = project
            .exclude
            .reasons()
            .keys()
            .find(is_no_number)
            .filter(|_| !project.is_benchmark())
        {
            let error = Error::input(format!("exclude: `{key}` is not the number of a PR"));
            return Err(at(error.hint("write it as {123: \"the reason\"}")));
        }
        let has_own_lists = project.conditions.is_some()
            || project.judges.is_some()
            || !project.imported.is_empty();
        lists(&settings.of_project(name), project, own_agent)
            .map_err(|error| if has_own_lists { at(error) } else { error })?;
    }
    for (project, expected) in &settings.expect {
        chosen(
            "project",
            settings.projects.keys(),
            |name| name,
            std::slice::from_ref(project),
        )
        .map_err(|error| error.at("expect"))?;
        let names: Vec<String> = expected.keys().cloned().collect();
        chosen(
            "condition",
            settings.of_project(project).conditions.iter(),
            Condition::name,
            &names,
        )
        .map_err(|error| error.at(format!("expect.{project}")))?;
    }
    Ok(())
}

/// The conditions and judges of one project.
fn lists(config: &Config, project: &ProjectSettings, own_agent: Option<&str>) -> Result<()> {
    let (conditions, judges) = (&config.conditions, &config.judges);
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
    let names: [Vec<&str>; 2] = [
        conditions.iter().map(Condition::name).collect(),
        judges.iter().map(|it| &*it.name).collect(),
    ];
    for (kind, names) in ["condition", "judge"].iter().zip(names) {
        // Some file systems take two spellings for one folder.
        let is_repeat = |(at, name): &(usize, &&str)| {
            names[..*at]
                .iter()
                .any(|earlier| earlier.eq_ignore_ascii_case(name))
        };
        if let Some((_, twice)) = names.iter().enumerate().find(is_repeat) {
            return Err(Error::input(format!("{kind}s: `{twice}` is listed twice")));
        }
    }
    for (kind, name) in project
        .imported
        .iter()
        .map(|it| ("condition", it))
        .chain(judges.iter().map(|it| ("judge", &it.name)))
    {
        folder_name::check_folder_name(kind, name).map_err(Error::input)?;
    }
    if let Some(snapshot) = config
        .learned_snapshots()
        .first()
        .filter(|_| project.is_benchmark())
    {
        let error = Error::input(format!(
            "conditions: imported cases have no history to learn {} from",
            snapshot.name()
        ));
        return Err(error.hint("give the condition a rules file instead"));
    }
    if let Some(judge) = judges
        .iter()
        .find(|judge| judge.calls == Calls::Pair && !judge.method().properties().can_ask_by_pair)
    {
        return Err(Error::input(format!(
            "judges: {}: `calls: pair` needs `method: same_issue`",
            judge.name
        )));
    }
    if let Some(judge) = judges
        .iter()
        .find(|it| it.method().is_by_rule() && (it.agent.is_some() || it.model.is_some()))
    {
        return Err(Error::input(format!(
            "judges: {}: a rule asks no model, so it takes no `agent` or `model`",
            judge.name
        )));
    }
    let known = config.agent_names(own_agent);
    let of_conditions = conditions
        .iter()
        .map(|it| (format!("conditions: {}", it.name()), &it.agent));
    for (place, agent) in of_conditions.chain(
        judges
            .iter()
            .map(|it| (format!("judges: {}", it.name), &it.agent)),
    ) {
        if let Some(name) = agent
            .as_ref()
            .filter(|name| !known.contains(&name.as_str()))
        {
            return Err(Error::unknown("agent", name, known).at(place));
        }
    }
    Ok(())
}

fn agents(config: &Config, own_agent: Option<&str>) -> Result<()> {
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
    let of_roles = config
        .roles
        .iter()
        .map(|(role, agent)| (format!("roles.{role}"), agent));
    for (place, name) in [("agent".to_owned(), &config.agent)]
        .into_iter()
        .chain(of_roles)
    {
        if !known.contains(&name.as_str()) {
            return Err(Error::unknown("agent", name, known).at(place));
        }
    }
    BackendChoice::named(&config.backend.name, &known)
        .map(drop)
        .map_err(|error| error.at("backend.name"))
}
