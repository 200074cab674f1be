//! Replaces logins by names that hold within one PR. No key exists that could undo it, but for the bots that
//! conditions name.
//!
//! Mentions are replaced in titles, descriptions, comments, commit messages and linked issues. So is the bare login
//! of someone who wrote in the PR, if it starts a link's path or holds a digit or a hyphen. Code, `@scope/pkg` and
//! e-mail addresses stay, except for a mention in code of someone who wrote in the PR.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::{Captures, Regex};

use super::fetched::GHOST;
use crate::config::Config;
use crate::model::bot::{NAMED_BOTS, NamedBots, bare_login};
use crate::model::pull_request::PullRequest;
use crate::workspace::json;

/// An e-mail address, which stays, or else a word that could be a login.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[[:alnum:]](?:[[:alnum:]_.-]*[[:alnum:]])?";
    Regex::new(&format!(
        "[[:alnum:]][[:alnum:]_.+%-]*@[[:alnum:]][[:alnum:].-]*|(@?)({name})"
    ))
    .expect("the pattern is valid")
});

#[derive(Default)]
struct Pseudonyms {
    /// By login, in lower case.
    given: HashMap<String, String>,
    /// Those who wrote something. A word is surely a login only if it is one of these.
    writers: HashSet<String>,
    people: usize,
    bots: usize,
}

/// The filter knows some bots only by their logins, so those are marked as bots before their logins are replaced.
pub fn apply(pr: &mut PullRequest, config: &Config, project: &str) {
    let bot_usernames = &config.filter.bot_usernames;
    let conditions = config.for_project(project).conditions.clone();
    let authors = conditions.iter().filter_map(|it| it.author.as_deref());
    let mut named_bots: NamedBots = authors.map(|author| (bare_login(author), None)).collect();
    let mut names = Pseudonyms::default();
    names
        .given
        .insert(bare_login(&pr.author), "author".to_owned());
    names.given.insert(GHOST.to_owned(), GHOST.to_owned());
    pr.author = names.pseudonym(&pr.author, false);
    for thread in &mut pr.review_threads {
        for comment in &mut thread.comments {
            let is_bot = comment.is_by_bot(bot_usernames);
            if is_bot {
                comment.author_type = Some("bot".to_owned());
            }
            let pseudonym = names.pseudonym(&comment.author, is_bot);
            if is_bot && let Some(named) = named_bots.get_mut(&bare_login(&comment.author)) {
                *named = Some(pseudonym.clone());
            }
            comment.author = pseudonym;
        }
    }
    if !named_bots.is_empty() {
        pr.other
            .insert(NAMED_BOTS.to_owned(), json::value(&named_bots));
    }
    names.writers = names.given.keys().cloned().collect();

    let mut texts = vec![&mut pr.title];
    texts.extend(&mut pr.body);
    for revision in pr.revisions.iter_mut().flatten() {
        texts.extend(&mut revision.title);
        texts.extend(&mut revision.description);
    }
    for thread in &mut pr.review_threads {
        texts.extend(thread.comments.iter_mut().map(|comment| &mut comment.body));
    }
    names.replace_in(texts, bot_usernames);

    // Issues come last, so that the PR's own texts, which enter requests, are the same with and without them.
    let Some(closing) = &mut pr.closing else {
        return;
    };
    let mut texts = Vec::new();
    for issue in &mut closing.issues {
        for comment in &mut issue.comments {
            names.replace_writer(&mut comment.author, bot_usernames);
            texts.push(&mut comment.body);
        }
        names.replace_writer(&mut issue.author, bot_usernames);
        texts.push(&mut issue.body);
        texts.push(&mut issue.title);
    }
    names.replace_in(texts, bot_usernames);

    if let Some(course) = &mut closing.course {
        let messages = course.commits.iter_mut().map(|commit| &mut commit.message);
        names.replace_in(messages.collect(), bot_usernames);
    }
}

fn is_listed(login: &str, bots: &[String]) -> bool {
    bots.iter().any(|bot| bare_login(bot) == bare_login(login))
}

impl Pseudonyms {
    fn knows(&self, login: &str) -> bool {
        self.given.contains_key(&bare_login(login))
    }

    fn replace_writer(&mut self, login: &mut String, bots: &[String]) {
        self.writers.insert(bare_login(login));
        *login = self.pseudonym(login, is_listed(login, bots));
    }

    /// The pseudonym of a login. One that has none yet gets the next number.
    fn pseudonym(&mut self, login: &str, is_bot: bool) -> String {
        let (kind, count) = if is_bot {
            ("bot", &mut self.bots)
        } else {
            ("person", &mut self.people)
        };
        let next = || {
            *count += 1;
            format!("{kind}-{count}")
        };
        self.given
            .entry(bare_login(login))
            .or_insert_with(next)
            .clone()
    }

    fn replace_in(&mut self, texts: Vec<&mut String>, bots: &[String]) {
        // The first round meets everyone who is mentioned, so that the second knows them wherever they appear.
        for text in &texts {
            self.replaced(text, bots);
        }
        for text in texts {
            *text = self.replaced(text, bots);
        }
    }

    fn replaced(&mut self, text: &str, bots: &[String]) -> String {
        let mut code: Vec<Range<usize>> = Vec::new();
        for (event, range) in Parser::new(text).into_offset_iter() {
            if matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) {
                code.push(range);
            }
        }
        let replace = |found: &Captures| {
            let Some(word) = found.get(2) else {
                return found[0].to_owned();
            };
            let whole = found.get_match();
            let before = &text[..whole.start()];
            let after = &text[whole.end()..];
            // A sentence may go on after a login without a space.
            let login = match word.as_str().split_once('.') {
                Some((start, _)) if self.knows(start) && !self.knows(word.as_str()) => start,
                _ => word.as_str(),
            };
            let is_known = self.knows(login);
            let is_writer = self.writers.contains(&bare_login(login));
            let has_at_sign = !found[1].is_empty();
            let has_letter = login.contains(char::is_alphabetic);
            let is_package_scope = after
                .strip_prefix('/')
                .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            let is_in_code = code.iter().any(|code| code.contains(&whole.start()));
            let is_login = if is_in_code {
                has_at_sign && is_writer && !is_package_scope
            } else if has_at_sign {
                let looks_like_login = has_letter && !before.ends_with("node_modules/");
                !is_package_scope && (is_known || looks_like_login)
            } else {
                // A login that is also a plain word counts only as the first part of a link's path.
                let is_no_word = has_letter && !login.chars().all(char::is_alphabetic);
                (is_known && follows_host(before)) || (is_writer && is_no_word)
            };
            if !is_login {
                return found[0].to_owned();
            }
            let name = self.pseudonym(login, is_listed(login, bots));
            format!("{}{name}{}", &found[1], &word.as_str()[login.len()..])
        };
        WORD.replace_all(text, replace).into_owned()
    }
}

fn follows_host(before: &str) -> bool {
    before
        .strip_suffix('/')
        .and_then(|rest| rest.rsplit_once('/'))
        .is_some_and(|(start, _)| start.ends_with(":/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(text: &str) -> String {
        let mut names = Pseudonyms::default();
        names.pseudonym("reviewer-1", false);
        names.pseudonym("will", false);
        names.writers = names.given.keys().cloned().collect();
        names.replaced(text, &["Helper[bot]".to_owned()])
    }

    #[test]
    fn logins_are_replaced() {
        for (text, expected) in [
            ("@Reviewer-1, ask @some.one.", "@person-1, ask @person-3."),
            (
                "_@will_ (@will/@other) @will.Thanks 请@will看",
                "_@person-2_ (@person-2/@person-3) @person-2.Thanks 请@person-2看",
            ),
            ("@helper rebase", "@bot-1 rebase"),
            (
                "reviewer-1 will see https://example.com/will/fork",
                "person-1 will see https://example.com/person-2/fork",
            ),
            (
                "`TODO(@will)`, `will` @Override `@Override`",
                "`TODO(@person-2)`, `will` @person-3 `@Override`",
            ),
            ("a stray ` and @will", "a stray ` and @person-2"),
        ] {
            assert_eq!(replaced(text), expected);
        }
    }

    #[test]
    fn code_and_addresses_are_left_alone() {
        for text in [
            "Add `@Override` or ``a ` @b``",
            "```java\n@Override\n```\n\n~~~\n@Test\n~~~\n\n    @Indented",
            "> ```suggestion\n> @Inject\n> ```",
            "Use @scope/pkg, pkg@1.2.3 @2.0 or node_modules/@types",
            "Write to some.one+x@example.com",
        ] {
            assert_eq!(replaced(text), text);
        }
    }
}
