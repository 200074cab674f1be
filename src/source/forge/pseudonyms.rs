//! Replaces logins by names that hold within one PR. No key exists that could undo it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::{Captures, Regex};

use super::fetched::GHOST;
use crate::model::pull_request::PullRequest;

/// An e-mail address, which stays, or else a word that could be a login.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let name = "[[:alnum:]](?:[[:alnum:]_.-]*[[:alnum:]])?";
    Regex::new(&format!(
        "[[:alnum:]][[:alnum:]_.+%-]*@[[:alnum:]][[:alnum:].-]*|(@?)({name})"
    ))
    .expect("the pattern is valid")
});

#[derive(Default)]
struct Names {
    /// By login, in lower case.
    given: HashMap<String, String>,
    /// Those who wrote something. A word is surely a login only if it is one of these.
    writers: HashSet<String>,
    people: usize,
    bots: usize,
}

/// The filter knows some bots by their logins, so those get the account type first.
pub fn apply(pr: &mut PullRequest, bot_usernames: &[String]) {
    let mut names = Names::default();
    names.given.insert(key(&pr.author), "author".to_owned());
    names.given.insert(GHOST.to_owned(), GHOST.to_owned());
    pr.author = names.of(&pr.author, false);
    for comment in pr
        .review_threads
        .iter_mut()
        .flat_map(|thread| &mut thread.comments)
    {
        let is_bot = comment.is_by_bot(bot_usernames);
        if is_bot {
            comment.author_type = Some("bot".to_owned());
        }
        comment.author = names.of(&comment.author, is_bot);
    }
    names.writers = names.given.keys().cloned().collect();
    let comments = pr
        .review_threads
        .iter_mut()
        .flat_map(|thread| &mut thread.comments)
        .map(|it| &mut it.body);
    let earlier = pr
        .revisions
        .iter_mut()
        .flatten()
        .flat_map(|it| it.title.iter_mut().chain(&mut it.description));
    let texts = [&mut pr.title]
        .into_iter()
        .chain(&mut pr.body)
        .chain(earlier)
        .chain(comments);
    names.replace_in(texts.collect(), bot_usernames);

    // Issues come last, so that the PR's own texts, which enter requests, are the same with and without them.
    let mut texts = Vec::new();
    for issue in pr
        .closing
        .iter_mut()
        .flat_map(|closing| &mut closing.issues)
    {
        let comments = issue
            .comments
            .iter_mut()
            .map(|comment| (&mut comment.author, &mut comment.body));
        for (author, body) in comments.chain([(&mut issue.author, &mut issue.body)]) {
            names.writers.insert(key(author));
            *author = names.of(
                author,
                bot_usernames.iter().any(|bot| key(bot) == key(author)),
            );
            texts.push(body);
        }
        texts.push(&mut issue.title);
    }
    names.replace_in(texts, bot_usernames);

    let course = pr
        .closing
        .iter_mut()
        .flat_map(|closing| &mut closing.course);
    names.replace_in(
        course
            .flat_map(|it| &mut it.commits)
            .map(|commit| &mut commit.message)
            .collect(),
        bot_usernames,
    );
}

fn key(login: &str) -> String {
    login.trim_end_matches("[bot]").to_lowercase()
}

impl Names {
    fn of(&mut self, login: &str, is_bot: bool) -> String {
        let (kind, count) = if is_bot {
            ("bot", &mut self.bots)
        } else {
            ("person", &mut self.people)
        };
        let next = || {
            *count += 1;
            format!("{kind}-{count}")
        };
        self.given.entry(key(login)).or_insert_with(next).clone()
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
        let is_code = |(event, range)| {
            matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))).then_some(range)
        };
        let code: Vec<Range<usize>> = Parser::new(text)
            .into_offset_iter()
            .filter_map(is_code)
            .collect();
        let replace = |found: &Captures| {
            let (whole, Some(word)) = (found.get_match(), found.get(2)) else {
                return found[0].to_owned();
            };
            let (before, after) = (&text[..whole.start()], &text[whole.end()..]);
            // A sentence may go on after a login without a space.
            let start = word
                .as_str()
                .split('.')
                .next()
                .filter(|start| self.given.contains_key(&key(start)));
            let login = start
                .filter(|_| !self.given.contains_key(&key(word.as_str())))
                .unwrap_or(word.as_str());
            let (is_known, is_marked) =
                (self.given.contains_key(&key(login)), !found[1].is_empty());
            let is_scope = after
                .strip_prefix('/')
                .is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
            let is_writer = self.writers.contains(&key(login));
            let is_no_word =
                login.contains(char::is_alphabetic) && !login.chars().all(char::is_alphabetic);
            let is_login = match (
                is_marked,
                code.iter().any(|code| code.contains(&whole.start())),
            ) {
                (_, true) => is_marked && is_writer && !is_scope,
                (true, false) => {
                    !is_scope
                        && (is_known
                            || !before.ends_with("node_modules/")
                                && login.contains(char::is_alphabetic))
                }
                // A login that is also a plain word counts only as the first part of a link's path.
                (false, false) => is_known && follows_host(before) || is_writer && is_no_word,
            };
            if !is_login {
                return found[0].to_owned();
            }
            let name = self.of(login, bots.iter().any(|bot| key(bot) == key(login)));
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
        let mut names = Names::default();
        names.of("reviewer-1", false);
        names.of("will", false);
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
