//! Sentences about bots: those that a collection saw, what a bot's recall rests on, and what the acted-on rate lacks.

use super::document::Document;
use crate::error::counted;
use crate::model::acted_on::Outcome;
use crate::model::bot::{BotCoverage, SeenBot, bare_login};
use crate::model::disclosure::plain_line;
use crate::model::folder_name::plain_name;
use crate::model::results::Results;

/// Each bot, with the line that makes it a condition.
pub fn seen(document: &mut Document, project: &str, bots: &[SeenBot]) {
    if bots.is_empty() {
        return;
    }
    document.heading(format!("Bots in {project}"));
    document.list(bots.iter().map(|bot| plain_line(&seen_line(project, bot))));
}

fn seen_line(project: &str, bot: &SeenBot) -> String {
    let size = format!(
        "{} in {}",
        counted(bot.threads, "thread"),
        counted(bot.prs, "PR")
    );
    match (&bot.author, &bot.condition) {
        (Some(author), Some(condition)) => {
            format!("{author} opened {size}. It is the condition {condition}.")
        }
        (Some(author), None) => format!(
            "{author} opened {size}. To score it, add to `conditions`: {{name: {}, author: {author:?}}}",
            plain_name(&bare_login(author))
        ),
        (None, _) => format!(
            "Bots with pseudonyms opened {size}. To score one, add {{name: NAME, author: \"LOGIN\"}} to \
             `conditions`, and run `relo collect {project} --force`."
        ),
    }
}

/// What a reader must know beside the recall of a bot.
pub(super) fn coverage_notes(condition: &str, coverage: &BotCoverage) -> Vec<String> {
    let mut first = format!(
        "{condition} is what {} wrote on the PRs: it has comments in {}",
        plain_line(&coverage.author),
        counted(coverage.cases_with_comments, "case")
    );
    if coverage.silent_cases > 0 {
        first += &format!(
            ", where it caught {} of {}, and none in {} from the time when it was active, whose reference comments \
             count as missed",
            coverage.caught_in_those,
            coverage.reference_comments_in_those,
            counted(coverage.silent_cases, "case")
        );
    }
    if coverage.not_run_cases > 0 {
        first += &format!(
            "; it counts as not run on {} from before its first comment or after its last",
            counted(coverage.not_run_cases, "case")
        );
    }
    let mut notes = vec![first];
    if coverage.comments_carried_over + coverage.comments_outdated > 0 {
        notes.push(format!(
            "{condition} is credited with {} from earlier pushes; those whose lines had changed by then do not count ({})",
            counted(coverage.comments_carried_over, "comment"),
            coverage.comments_outdated
        ));
    }
    if coverage.cases_with_bot_before_person > 0 {
        notes.push(format!(
            "warning: in {}, people commented after {condition} had; they seldom repeat what they have read, so its \
             recall is likely too low",
            counted(coverage.cases_with_bot_before_person, "case")
        ));
    }
    if coverage.cases_with_person_before_bot > 0 {
        notes.push(format!(
            "warning: in {}, {condition} commented after a person had, and may have read the reference comments",
            counted(coverage.cases_with_person_before_bot, "case")
        ));
    }
    notes
}

/// For each project whose clone lacks code that its acted-on rates need, how to get it.
pub(super) fn lacking_code_notes(results: &Results) -> Vec<String> {
    let mut notes = Vec::new();
    for (project, acted_on) in &results.acted_on {
        let lacking = acted_on.count(Outcome::CodeNotAtHand);
        if lacking > 0 {
            notes.push(format!(
                "{project}: for {lacking} of {}, the clone cannot tell whether the lines changed; \
                 `relo collect {project} --commits-only` fetches any commits that it lacks",
                counted(acted_on.threads.len(), "comment")
            ));
        }
    }
    notes
}
