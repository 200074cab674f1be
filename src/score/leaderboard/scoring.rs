//! How one project is scored: as the command line says, as far as the project's golden comments allow.

use crate::error::{Error, Result};
use crate::model::case::Case;
use crate::model::leaderboard::{RankedBy, Scoring};
use crate::model::profile::Profile;
use crate::model::taxonomy::UNKNOWN;
use crate::stage::Project;

pub fn of_project<'a>(project: &Project, cases: impl Iterator<Item = &'a Case>) -> Result<Scoring> {
    let mut scoring = project.workspace.scoring.clone();
    scoring.budget = project.config().comment_budget;
    let settings = project.config().projects.get(project.name);
    if settings.is_some_and(|settings| settings.is_partial()) {
        scoring.ranked_by = RankedBy::Recall;
    }
    if !project.is_benchmark() {
        scoring.profile = None;
    }
    if scoring.profile.is_some() {
        check_categories(cases).map_err(|error| error.at(project.name))?;
    }
    Ok(scoring)
}

/// A golden comment that is in no profile would drop out of every figure unnoticed.
fn check_categories<'a>(cases: impl Iterator<Item = &'a Case>) -> Result<()> {
    for case in cases {
        for (reference, number) in case.references.iter().zip(1..) {
            let has = match reference.category.as_str() {
                known if Profile::All.has(known) => continue,
                UNKNOWN => "no category".to_owned(),
                other => format!("the category `{other}`"),
            };
            let problem = format!(
                "golden comment {number} of {} has {has}, so it is in no profile",
                case.id
            );
            return Err(Error::input(problem).hint(format!(
                "leave out --profile, or give each golden comment a `category` from {}",
                Profile::All.categories().join(", ")
            )));
        }
    }
    Ok(())
}
