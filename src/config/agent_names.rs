//! An agent can be named in any letter case. Its name enters requests, so it gets one spelling.

use super::schema::Settings;
use crate::model::condition::Condition;
use crate::model::judge::Judge;

pub fn spell_as_defined(settings: &mut Settings) {
    let mut names = vec![&mut settings.agent];
    names.extend(settings.roles.values_mut());
    let mut conditions: Vec<&mut Condition> = settings.conditions.iter_mut().collect();
    let mut judges: Vec<&mut Judge> = settings.judges.iter_mut().collect();
    for project in settings.projects.values_mut() {
        conditions.extend(project.conditions.iter_mut().flatten());
        judges.extend(project.judges.iter_mut().flatten());
    }
    names.extend(
        conditions
            .into_iter()
            .filter_map(|condition| condition.agent.as_mut()),
    );
    names.extend(judges.into_iter().filter_map(|judge| judge.agent.as_mut()));

    let agents = &settings.agents;
    for name in names {
        if agents.contains_key(name.as_str()) {
            continue;
        }
        let lower = name.trim().to_lowercase();
        let defined = agents
            .keys()
            .find(|defined| defined.to_lowercase() == lower);
        *name = defined.cloned().unwrap_or(lower);
    }
}
