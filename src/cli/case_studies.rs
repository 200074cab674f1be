//! `relo case-studies`

use serde::Serialize;

use super::global::{Global, Projects};
use crate::config::Config;
use crate::error::{Error, Exit, Result, shown};
use crate::judge::case_studies;
use crate::judge::case_studies::Judgments;
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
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
    let (config, usual) = (&workspace.config, Condition::usual_snapshot());
    match command {
        Command::RecallSimilarity {
            projects,
            mut condition,
        } => {
            if condition.is_empty() && config.conditions.contains(&usual) {
                condition.push(usual.name().to_owned());
            }
            let (conditions, file) = (
                config.chosen_conditions(&condition)?,
                case_studies::RECALL_VS_SIMILARITY,
            );
            let (study, render) = (
                case_studies::recall_vs_similarity,
                view::case_studies::recall_vs_similarity,
            );
            each(
                global,
                &global.projects(&workspace, &projects.names)?,
                &conditions,
                file,
                study,
                render,
            )
        }
        Command::LostComments {
            projects,
            cond_a,
            cond_b,
        } => {
            let pair @ [a, b] = &pair(config, cond_a.as_deref(), cond_b.as_deref())?;
            each(
                global,
                &global.projects(&workspace, &projects.names)?,
                pair,
                case_studies::LOST_COMMENTS,
                |judgments| case_studies::lost_comments(judgments, a, b),
                |document, study| {
                    view::case_studies::lost_comments(document, study, a.name(), b.name())
                },
            )
        }
    }
}

/// Two different conditions: those named, and else the usual ones.
fn pair(config: &Config, a: Option<&str>, b: Option<&str>) -> Result<[Condition; 2]> {
    let choose = |named: Option<&str>, other: Option<&str>, usual: Condition, is_last: bool| {
        let mut rest = config
            .conditions
            .iter()
            .filter(|it| Some(it.name()) != other)
            .cloned();
        let chosen = match named {
            Some(name) => config
                .chosen_conditions(&[name.to_owned()])?
                .into_iter()
                .next()
                .filter(|_| named != other),
            None => rest.clone().find(|it| *it == usual).or_else(|| {
                if is_last {
                    rest.next_back()
                } else {
                    rest.next()
                }
            }),
        };
        chosen.ok_or_else(|| {
            Error::input("lost comments take two different conditions")
                .hint("name two of the config's conditions with --cond-a and --cond-b")
        })
    };
    let first = choose(a, b, Condition::generic(), false)?;
    let second = choose(b, Some(first.name()), Condition::usual_snapshot(), true)?;
    Ok([first, second])
}

pub fn save(global: &Global, project: &Project, file: &str, study: &impl Serialize) -> Result<()> {
    if !global.dry_run {
        case_studies::save_study(project, file, study)?;
        global.note(format_args!(
            "in full: {}",
            shown(&project.files.path(layout::CASE_STUDIES).join(file))
        ));
    }
    Ok(())
}

fn each<T: Serialize>(
    global: &Global,
    projects: &[Project],
    conditions: &[Condition],
    file: &str,
    study: impl Fn(&Judgments) -> T,
    render: impl Fn(&mut Document, &T),
) -> Result<Exit> {
    // Projects can differ in their conditions. A study covers those that have what it needs.
    let needed = if file == case_studies::LOST_COMMENTS {
        conditions.len()
    } else {
        1
    };
    let studied = projects
        .iter()
        .filter(|project| project.own(conditions).len() >= needed);
    let all = studied
        .clone()
        .map(|project| Judgments::require(project, &project.own(conditions)))
        .collect::<Result<Vec<_>>>()?;
    if all.is_empty() {
        return Err(Error::input("none of these projects has those conditions")
            .hint("name some of a project's own, which `relo status` lists"));
    }
    let studies: ByName<T> = all
        .iter()
        .map(|it| (it.project.name.to_owned(), study(it)))
        .collect();
    global.result(&serde_json::json!({ "projects": studies }), || {
        let mut document = Document::default();
        studies
            .values()
            .for_each(|study| render(&mut document, study));
        for project in studied.clone() {
            document.list(view::notes::exclusions(
                project.name,
                project.exclusions().reasons(),
            ));
        }
        document.markdown()
    })?;
    studied
        .zip(studies.values())
        .try_for_each(|(project, study)| save(global, project, file, study))?;
    global.warn_of(projects);
    Ok(if all.iter().all(|it| it.lacking.is_empty()) {
        Exit::Done
    } else {
        Exit::Incomplete
    })
}
