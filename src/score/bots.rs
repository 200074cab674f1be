//! Counts how far the reviews of each bot fit the cases.

use super::grid::Grid;
use crate::model::bot::BotCoverage;
use crate::model::condition::Condition;
use crate::model::evaluation::ByName;
use crate::stage::Project;

/// By condition, for those that have an `author`.
pub fn coverage(project: &Project, grid: &Grid) -> ByName<BotCoverage> {
    let mut by_condition = ByName::new();
    for condition in &grid.conditions {
        if let Some(author) = &condition.author {
            let coverage = count(project, grid, condition, author);
            by_condition.insert(condition.name().to_owned(), coverage);
        }
    }
    by_condition
}

fn count(project: &Project, grid: &Grid, condition: &Condition, author: &str) -> BotCoverage {
    let mut coverage = BotCoverage {
        author: author.to_owned(),
        ..BotCoverage::default()
    };
    for case in grid.cases_under_first_judge() {
        let Some(bot) = project.bot_review(condition, case.case) else {
            coverage.not_run_cases += 1;
            continue;
        };
        coverage.comments_carried_over += bot.carried_over;
        coverage.comments_outdated += bot.outdated;
        if bot.is_before_a_person {
            coverage.cases_with_bot_before_person += 1;
        }
        if bot.is_after_a_person {
            coverage.cases_with_person_before_bot += 1;
        }
        if bot.review.comments.is_empty() {
            coverage.silent_cases += 1;
            continue;
        }
        coverage.cases_with_comments += 1;
        for is_caught in case.references().filter_map(|it| it.is_caught(condition)) {
            coverage.reference_comments_in_those += 1;
            if is_caught {
                coverage.caught_in_those += 1;
            }
        }
    }
    coverage
}
