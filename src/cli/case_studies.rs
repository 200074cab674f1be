//! `relo case-studies`

use serde::Serialize;

use super::global::{Global, Projects};
use crate::config::Config;
use crate::error::{Error, Exit, Result, shown};
use crate::judge::case_studies::save_study;
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::model::rule_set_name::RuleSetName;
use crate::score::case_studies;
use crate::score::grid::Grid;
use crate::stage::Project;
use crate::view::{self, document::Document};
use crate::workspace::layout;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Sort the reference comments by whether the judge and ROUGE-L agree on them
    #[command(
        after_help = "Example:\n  relo case-studies recall-similarity shelfmark --condition generic"
    )]
    RecallSimilarity {
        #[command(flatten)]
        projects: Projects,
        /// Only these conditions [default: tuned_100 if it is a condition, else all]
        #[arg(long, value_name = "A,B", value_delimiter = ',')]
        condition: Vec<String>,
    },
    /// List the reference comments that one condition caught and another missed
    #[command(
        after_help = "Example:\n  relo case-studies lost-comments shelfmark --cond-b tuned_8"
    )]
    LostComments {
        #[command(flatten)]
        projects: Projects,
        /// The condition that caught them [default: generic if it is a condition, else the first]
        #[arg(long, value_name = "NAME")]
        cond_a: Option<String>,
        /// The condition that missed them [default: tuned_100 if it is a condition, else the last]
        #[arg(long, value_name = "NAME")]
        cond_b: Option<String>,
    },
}

pub fn run(global: &Global, command: Command) -> Result<Exit> {
    let workspace = global.workspace_for_reading()?;
    let config = &workspace.config;
    match command {
        Command::RecallSimilarity {
            projects,
            mut condition,
        } => {
            let usual = Condition::named_after(&RuleSetName::usual());
            if condition.is_empty() && config.conditions.contains(&usual) {
                condition.push(usual.name().to_owned());
            }
            let study = Study {
                file: case_studies::RECALL_VS_SIMILARITY,
                conditions: &config.chosen_conditions(&condition)?,
                fewest_conditions: 1,
                compute: &case_studies::recall_vs_similarity,
                render: &view::case_studies::recall_vs_similarity,
            };
            study.run(global, &global.projects(&workspace, &projects.names)?)
        }
        Command::LostComments {
            projects,
            cond_a,
            cond_b,
        } => {
            let a = catching_condition(config, cond_a.as_deref(), cond_b.as_deref())?;
            let b = missing_condition(config, cond_b.as_deref(), a.name())?;
            let study = Study {
                file: case_studies::LOST_COMMENTS,
                conditions: &[a.clone(), b.clone()],
                fewest_conditions: 2,
                compute: &|grid| case_studies::lost_comments(grid, &a, &b),
                render: &|document, lost| {
                    view::case_studies::lost_comments(document, lost, a.name(), b.name())
                },
            };
            study.run(global, &global.projects(&workspace, &projects.names)?)
        }
    }
}

/// The condition of `--cond-a`. Without that flag it is `generic`, or else the first.
fn catching_condition(
    config: &Config,
    named: Option<&str>,
    other: Option<&str>,
) -> Result<Condition> {
    match named {
        Some(name) => named_condition(config, name, other),
        None => usual_or_first(config.conditions.iter(), &Condition::generic(), other),
    }
}

/// The condition of `--cond-b`. Without that flag it is the usual snapshot, or else the last.
fn missing_condition(config: &Config, named: Option<&str>, other: &str) -> Result<Condition> {
    match named {
        Some(name) => named_condition(config, name, Some(other)),
        None => usual_or_first(
            config.conditions.iter().rev(),
            &Condition::named_after(&RuleSetName::usual()),
            Some(other),
        ),
    }
}

fn named_condition(config: &Config, name: &str, other: Option<&str>) -> Result<Condition> {
    let trials = config.chosen_conditions(&[name.to_owned()])?;
    if other == Some(name) {
        return Err(needs_two_conditions());
    }
    trials.into_iter().next().ok_or_else(needs_two_conditions)
}

fn usual_or_first<'a>(
    conditions: impl Iterator<Item = &'a Condition>,
    usual: &Condition,
    other: Option<&str>,
) -> Result<Condition> {
    let candidates: Vec<&Condition> = conditions
        .filter(|condition| Some(condition.name()) != other)
        .collect();
    let found = candidates.iter().find(|condition| **condition == usual);
    match found.or(candidates.first()) {
        Some(&condition) => Ok(condition.clone()),
        None => Err(needs_two_conditions()),
    }
}

fn needs_two_conditions() -> Error {
    Error::input("lost comments take two different conditions")
        .hint("name two of the config's conditions with --cond-a and --cond-b")
}

pub fn save(global: &Global, project: &Project, file: &str, study: &impl Serialize) -> Result<()> {
    if !global.dry_run {
        save_study(project, file, study)?;
        global.note(format_args!(
            "in full: {}",
            shown(&project.files.path(layout::CASE_STUDIES).join(file))
        ));
    }
    Ok(())
}

/// A kind of study, whose result in one project is a `T`.
struct Study<'a, T> {
    file: &'a str,
    conditions: &'a [Condition],
    /// Projects can differ in their conditions. One with fewer of `conditions` than this is left out.
    fewest_conditions: usize,
    compute: &'a dyn Fn(&Grid) -> T,
    render: &'a dyn Fn(&mut Document, &T),
}

impl<T: Serialize> Study<'_, T> {
    fn run(&self, global: &Global, projects: &[Project]) -> Result<Exit> {
        let mut studied = Vec::new();
        let mut studies: ByName<T> = ByName::new();
        let mut is_complete = true;
        for project in projects {
            let conditions = project.own(self.conditions);
            if conditions.len() < self.fewest_conditions {
                continue;
            }
            let verdicts = case_studies::load(project, &conditions)?;
            is_complete &= verdicts.is_complete;
            studies.insert(project.name.to_owned(), (self.compute)(&verdicts.grid));
            studied.push(project);
        }
        if studied.is_empty() {
            return Err(Error::input("none of these projects has those conditions")
                .hint("name some of a project's own, which `relo status` lists"));
        }

        global.result(&serde_json::json!({ "projects": studies }), || {
            let mut document = Document::default();
            for study in studies.values() {
                (self.render)(&mut document, study);
            }
            for project in &studied {
                document.list(view::notes::exclusions(
                    project.name,
                    project.exclusions().reasons(),
                ));
            }
            document.markdown()
        })?;
        for project in studied {
            save(global, project, self.file, &studies[project.name])?;
        }
        global.print_warnings(projects);
        Ok(if is_complete {
            Exit::Done
        } else {
            Exit::Incomplete
        })
    }
}
