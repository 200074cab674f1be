//! The reviews of the conditions that have an `author`, which are that bot's comments on the collected PRs.

mod reviews;

use std::collections::{BTreeMap, BTreeSet};

pub use self::reviews::BotReview;
use super::Project;
use crate::error::{Error, Result, counted};
use crate::model::bot::{self, SeenBot};
use crate::model::case::{AuthorKind, Case, CaseId};
use crate::model::collection::Record;
use crate::model::condition::Condition;
use crate::model::pull_request::{Comment, PullRequest, Thread};
use crate::workspace::layout;

#[derive(Default)]
pub(super) struct Bots {
    /// By condition. The bot was not run on a case that is absent.
    reviews: BTreeMap<String, BTreeMap<CaseId, BotReview>>,
    /// The diff of each commented revision. A bot leaves no `context.json` that would hold it.
    diffs: BTreeMap<CaseId, String>,
}

impl Bots {
    /// It reads nothing unless a condition has an `author`.
    pub fn load(project: &Project) -> Result<Self> {
        let config = project.config();
        let mut bots = Self::default();
        if config.conditions.iter().all(|it| it.author.is_none()) {
            return Ok(bots);
        }
        let mut prs = project.prs_with_bots_named()?;
        // A study's results must not change with PRs that are collected after its end.
        prs.retain(|pr| !config.split.is_after_end(pr));
        if prs.is_empty() {
            return Ok(bots);
        }
        for condition in &config.conditions {
            let Some(author) = &condition.author else {
                continue;
            };
            check_author(project, author, &prs).map_err(|error| {
                error.at(format!("{}: condition {}", project.name, condition.name()))
            })?;
            let reviews = reviews::by_case(&prs, author, &config.filter.bot_usernames);
            bots.reviews.insert(condition.name().to_owned(), reviews);
        }
        for pr in prs {
            for revision in pr.revisions.into_iter().flatten() {
                let case = CaseId::of_revision(pr.number, &revision.head_sha);
                bots.diffs.insert(case, revision.diff);
            }
        }
        Ok(bots)
    }

    pub fn diff(&self, case: &CaseId) -> Option<&String> {
        self.diffs.get(case)
    }
}

fn openings(prs: &[PullRequest]) -> impl Iterator<Item = &Comment> {
    let threads = prs.iter().flat_map(|pr| &pr.review_threads);
    threads.filter_map(Thread::opening)
}

/// An author that matched nothing would pass for a bot that found nothing.
fn check_author(project: &Project, author: &str, prs: &[PullRequest]) -> Result<()> {
    let listed = &project.config().filter.bot_usernames;
    let is_pseudonymized = project.is_pseudonymized()?;
    let collect_again = format!("`relo collect {} --force`", project.name);
    if is_pseudonymized {
        let login = bot::bare_login(author);
        let unnamed = prs
            .iter()
            .filter(|pr| !pr.named_bots().contains_key(&login))
            .count();
        if unnamed > 0 {
            let problem = format!(
                "`{author}` has only a pseudonym in {}, collected before the condition was added",
                counted(unnamed, "PR")
            );
            return Err(Error::input(problem).hint(format!("fetch again with {collect_again}")));
        }
    }
    let own: Vec<&Comment> = openings(prs)
        .filter(|comment| bot::is_meant_by(author, &comment.author, comment.is_by_bot(listed)))
        .collect();
    if own.is_empty() && is_pseudonymized {
        return Err(
            Error::input(format!("no bot `{author}` opened a thread")).hint(format!(
                "correct the login or list it in `filter.bot_usernames`, and run {collect_again}"
            )),
        );
    }
    if own.is_empty() {
        let seen = seen_in(project, prs, false);
        let logins = seen.iter().filter_map(|seen| seen.author.as_deref());
        let mut error = Error::unknown("bot", author, logins);
        error.message += ": no collected PR has a thread of that account";
        return Err(error);
    }
    if let Some(comment) = own.iter().find(|comment| !comment.is_by_bot(listed)) {
        let problem = format!(
            "`{}` is not marked as a bot, so its own comments would be reference comments",
            comment.author
        );
        return Err(Error::input(problem).hint(format!(
            "list `{}` in `filter.bot_usernames`",
            comment.author
        )));
    }
    if own.iter().all(|comment| comment.commit_sha.is_none()) {
        let problem = format!("no thread of `{author}` is on a diff, so none reviews a revision");
        return Err(Error::input(problem)
            .hint("save its reviews as files, and bring them in with `relo import reviews`"));
    }
    Ok(())
}

/// The most active bot comes first.
fn seen_in(project: &Project, prs: &[PullRequest], is_pseudonymized: bool) -> Vec<SeenBot> {
    let config = project.config();
    let mut by_author: BTreeMap<Option<String>, Vec<u64>> = BTreeMap::new();
    for pr in prs {
        for comment in pr.review_threads.iter().filter_map(Thread::opening) {
            let is_review = comment.file_path.is_some() && !comment.is_by(&pr.author);
            if is_review && comment.is_by_bot(&config.filter.bot_usernames) {
                let author = bot_name(pr, comment, is_pseudonymized);
                by_author.entry(author).or_default().push(pr.number);
            }
        }
    }
    let mut seen = Vec::new();
    for (author, threads) in by_author {
        let has_this_author = |condition: &&Condition| match (&condition.author, &author) {
            (Some(named), Some(login)) => bot::is_meant_by(named, login, true),
            _ => false,
        };
        let condition = config.conditions.iter().find(has_this_author);
        seen.push(SeenBot {
            condition: condition.map(|condition| condition.name().to_owned()),
            author,
            threads: threads.len(),
            prs: BTreeSet::from_iter(threads).len(),
        });
    }
    seen.sort_by_key(|bot| std::cmp::Reverse(bot.threads));
    seen
}

/// The name of a comment's bot as its forge shows it. `None` if it has only a pseudonym, which holds in no other PR.
pub fn bot_name(pr: &PullRequest, comment: &Comment, is_pseudonymized: bool) -> Option<String> {
    let login = &comment.author;
    if is_pseudonymized && !pr.named_bots().contains_key(login) {
        return None;
    }
    // An account that only the config lists as a bot has no `[bot]`, and pseudonyms do not tell the two apart.
    let is_github_app = pr.platform == "github" && !is_pseudonymized && comment.is_by_bot(&[]);
    if is_github_app {
        Some(format!("{}[bot]", login.trim_end_matches("[bot]")))
    } else {
        Some(login.clone())
    }
}

impl Project<'_> {
    pub fn is_pseudonymized(&self) -> Result<bool> {
        let record: Option<Record> = self.inputs.json(&layout::metadata(layout::COLLECTED))?;
        Ok(record.is_some_and(|record| record.params.pseudonymize))
    }

    pub fn has_collected_prs(&self) -> Result<bool> {
        let record = layout::metadata(layout::COLLECTED);
        let paths = self.inputs.list(layout::COLLECTED)?;
        Ok(paths
            .iter()
            .any(|path| path.ends_with(".json") && *path != record))
    }

    /// The collected PRs, if there are any. The bots that conditions name have their logins in place of pseudonyms.
    pub fn prs_with_bots_named(&self) -> Result<Vec<PullRequest>> {
        if !self.has_collected_prs()? {
            return Ok(Vec::new());
        }
        let mut prs = self.pull_requests(layout::COLLECTED, &self.run_first("collect"))?;
        for pr in &mut prs {
            pr.restore_named_bots();
        }
        Ok(prs)
    }

    pub fn seen_bots(&self) -> Result<Vec<SeenBot>> {
        let prs = self.prs_with_bots_named()?;
        Ok(seen_in(self, &prs, self.is_pseudonymized()?))
    }

    /// `None` if the condition is no bot, or the bot was not run on the case.
    pub fn bot_review(&self, condition: &Condition, case: &Case) -> Option<&BotReview> {
        self.bots.reviews.get(condition.name())?.get(&case.id)
    }

    /// The filter keeps bots out of the reference comments, but a stage from elsewhere or from before may not have.
    pub fn check_is_no_reference(&self, condition: &Condition, case: &Case) -> Result<()> {
        let Some(author) = &condition.author else {
            return Ok(());
        };
        let is_own_reference = case.references.iter().any(|reference| {
            let is_bot = reference.author_kind == AuthorKind::Bot;
            bot::is_meant_by(author, &reference.author, is_bot)
        });
        if !is_own_reference {
            return Ok(());
        }
        let problem = format!(
            "{}: `{author}` wrote a reference comment of {}, so {} would be scored against itself",
            self.name,
            case.id,
            condition.name()
        );
        Err(Error::input(problem).hint(format!(
            "filter again with `relo run {} --backend live`, and add --force if that stage is adopted",
            self.name
        )))
    }
}
