//! Whether the results that `diff` compares are those that each side's config, prompts and inputs give.

mod daily_use;
mod unrun_edits;

use indexmap::IndexSet;

use super::{Compared, Source, is_same_folder};
use crate::config::{Agent, InputWord};
use crate::error::{Error, Exit, Result, counted};
use crate::model::condition::Condition;
use crate::model::recipe::Recipe;
use crate::model::role::Role;
use crate::pipeline::{self, Goal, open};
use crate::review::reviewer;
use crate::stage::Project;
use crate::workspace::layout::Unit;

/// Why a comparison may not be about what the two configs say.
#[derive(Default)]
pub struct Doubts {
    /// Results that are older than an edit. No gate passes with one.
    pub stale: Vec<Error>,
    /// An agent's address or paths have changed. Only the user knows whether it is still the same agent.
    pub moved: Vec<Error>,
    pub warnings: IndexSet<String>,
    /// Where a gate could not see an edit, if there were one.
    pub blind_spots: IndexSet<String>,
}

/// The part of a side that has to be current.
#[derive(Default)]
struct Extent {
    projects: Vec<String>,
    conditions: Vec<Condition>,
}

impl Extent {
    fn add(&mut self, projects: &[String], conditions: Vec<Condition>) {
        for project in projects {
            if !self.projects.contains(project) {
                self.projects.push(project.clone());
            }
        }
        self.conditions.extend(conditions);
    }
}

impl Doubts {
    /// `conditions` and `projects` are those that the user chose.
    pub async fn find(
        first: &Source,
        second: &Source,
        comparisons: &[Compared],
        conditions: &[String],
        projects: &[String],
    ) -> Result<Self> {
        let mut old = Extent::default();
        let mut new = Extent::default();
        for compared in comparisons {
            old.add(&compared.contrast.projects, first.trials(&compared.old)?);
            new.add(&compared.contrast.projects, second.trials(&compared.new)?);
        }
        // A condition or a project that is new has no contrast, but it is an edit too.
        if conditions.is_empty() && first.condition.is_none() && second.condition.is_none() {
            let all = second.workspace.config.all_conditions();
            new.add(&second.project_names(projects)?, all);
        }

        let mut doubts = Self::default();
        if second.has_config {
            doubts.add_side(second, &new).await?;
        } else {
            doubts.blind_spots.insert(format!(
                "{} comes without a config, so the gate cannot tell whether its results are current",
                second.name(&new)
            ));
        }
        if !first.has_config {
            return Ok(doubts);
        }
        if is_same_folder(&first.workspace.root, &second.workspace.root) {
            doubts.add_side(first, &old).await?;
            return Ok(doubts);
        }
        if let Some(error) = staleness(first, &old).await {
            if first.checkout.is_some() {
                // Nobody can run a past revision, and a refusal would block the very change that mends it.
                doubts.warnings.insert(error.headline().to_owned());
            } else {
                doubts.stale.push(error);
            }
        }
        if second.has_config {
            doubts.warnings.extend(daily_use::warnings(first, second)?);
            for compared in comparisons {
                unrun_edits::find(first, second, compared, &mut doubts)?;
            }
        }
        Ok(doubts)
    }

    async fn add_side(&mut self, side: &Source, extent: &Extent) -> Result<()> {
        let Some(error) = staleness(side, extent).await else {
            return self.note_gaps(side, extent);
        };
        self.stale.push(error);
        // Whatever keeps the gaps from being listed has just been reported.
        let _ = self.note_gaps(side, extent);
        Ok(())
    }

    /// Notes what can be edited on this side without changing any request.
    fn note_gaps(&mut self, side: &Source, extent: &Extent) -> Result<()> {
        for project in open::for_reading(&side.workspace, &extent.projects)? {
            let conditions = project.own(&extent.conditions);
            for condition in &conditions {
                if !condition.is_imported && !project.is_adopted(&Unit::reviews(condition))? {
                    self.warnings
                        .extend(reviewer::lost_text_warning(&project, condition)?);
                }
            }
            let mut adopted = Vec::new();
            for unit in project.units(&conditions) {
                let is_compared = unit.role() != Some(Role::Categorize) && !unit.is_supplied;
                if is_compared && project.is_adopted(&unit)? {
                    adopted.push(unit.name);
                } else if is_compared && let Some(scope) = &unit.scope {
                    self.note_command(&project, &project.asker.agent(scope));
                }
            }
            if !adopted.is_empty() {
                self.blind_spots.insert(format!(
                    "{}: the gate cannot tell whether adopted stages follow from the config and prompts: {}",
                    project.name,
                    adopted.join(", ")
                ));
            }
        }
        Ok(())
    }

    fn note_command(&mut self, project: &Project, agent: &str) {
        let config = project.config();
        let (argv, inputs) = match config.agent_named(agent) {
            Ok(Agent::Command(command)) => {
                if config.recipe == Recipe::One {
                    self.blind_spots.insert(format!(
                        "in recipe 1, the `argv` and `env` of agent {agent} are in no key, so the gate passes an edit to \
                         them that was never run; `relo upgrade` puts them in"
                    ));
                }
                (command.argv, command.inputs)
            }
            Ok(Agent::Tool(tool)) => {
                if tool.version.is_none() {
                    self.blind_spots.insert(format!(
                        "tool {agent} states no `version`, so the gate cannot see that it was upgraded"
                    ));
                }
                (tool.argv, tool.inputs)
            }
            _ => return,
        };
        for word in &argv {
            let is_own_file = !word.starts_with('/') && config.folder.join(word).is_file();
            if is_own_file && InputWord::find(word, &inputs).is_none() {
                self.blind_spots.insert(format!(
                    "agent {agent} names {word}, which is not among its `inputs`, so the gate cannot see an edit to it"
                ));
            }
        }
    }
}

/// Why the side's results cannot be taken as current, if they cannot.
async fn staleness(side: &Source, extent: &Extent) -> Option<Error> {
    let error = derive_and_compare(side, extent).await.err()?;
    let name = side.name(extent);
    let problem = match error.exit {
        Exit::NotRecorded => format!("the results of {name} are stale"),
        _ => format!("the results of {name} may be stale"),
    };
    Some(error.at(problem))
}

async fn derive_and_compare(side: &Source, extent: &Extent) -> Result<()> {
    let workspace = &side.workspace;
    let goal = Goal::Verdicts(extent.conditions.clone());
    let asking = open::replaying(workspace);
    let derivation = pipeline::derive(workspace, &extent.projects, &asking, &goal).await?;
    derivation.require_answers()?;
    let differences = derivation.differences()?.len();
    if differences == 0 {
        return Ok(());
    }
    let files = counted(differences, "file");
    Err(Error::input(format!(
        "they are not those that its config and prompts give, in {files}"
    ))
    .hint("`relo verify` there shows the differences, and `relo run` brings the files up to date"))
}

impl Source {
    /// What messages call this side: its place, or else its conditions.
    fn name(&self, extent: &Extent) -> String {
        if !self.place.is_empty() {
            return format!("`{}`", self.place);
        }
        let set_ups: IndexSet<&str> = extent.conditions.iter().map(Condition::set_up).collect();
        Vec::from_iter(set_ups).join(", ")
    }
}
