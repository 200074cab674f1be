//! Printing. Results go to stdout, and everything else to stderr. Control characters are replaced
//! or escaped, so that data cannot send commands to the terminal. A closed pipe is not an error.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::LazyLock;

use console::Term;
use regex::{Captures, Regex};
use serde::Serialize;

use super::Global;
use crate::error::{Error, Result};
use crate::view::document::Document;
use crate::view::results::Detail;
use crate::view::screen::{Screen, printable};
use crate::workspace::json;

pub fn print(text: &str) -> Result<()> {
    write(&printable(text))
}

/// JSON must escape only the control characters below a space, but a terminal also acts on those from DEL up.
/// So we escape those too. They can occur only inside a string, where an escape means the same.
pub fn print_json(json: &str) -> Result<()> {
    static HIGH_CONTROL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[\x7f-\x9f]").expect("the pattern is valid"));
    let escaped = |found: &Captures| {
        String::from_iter(found[0].chars().map(|c| format!("\\u{:04x}", u32::from(c))))
    };
    write(&HIGH_CONTROL.replace_all(json, escaped))
}

fn write(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::input(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// The width of a terminal that does not tell its own, and of paragraphs that go to none.
const USUAL_WIDTH: usize = 80;
/// Longer lines are hard to read.
const WIDEST: usize = 100;

/// `None` if it is no terminal.
fn screen(term: &Term, has_colour: bool) -> Option<Screen> {
    let columns = term.size_checked().map(|(_, columns)| columns.into());
    term.is_term().then(|| Screen {
        width: columns.unwrap_or(USUAL_WIDTH).min(WIDEST),
        has_colour,
    })
}

fn stdout_screen() -> Option<Screen> {
    screen(&Term::stdout(), console::colors_enabled())
}

/// How many columns a paragraph may take.
pub fn width() -> usize {
    stdout_screen().map_or(USUAL_WIDTH, |screen| screen.width)
}

pub fn say_document(document: &Document) {
    match screen(&Term::stderr(), console::colors_enabled_stderr()) {
        // As in `say`, there is no better place to report that stderr is closed.
        Some(screen) => drop(writeln!(io::stderr(), "{}", screen.render(document))),
        None => say(document.markdown()),
    }
}

pub fn say(line: impl Display) {
    // There is no better place to report that stderr is closed.
    let _ = writeln!(io::stderr(), "{}", printable(&line.to_string()));
}

/// Asks on the terminal whether to go on with `what`.
pub fn agrees(what: &str, hint: &str) -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Err(Error::input(format!(
            "{what} needs your leave, and there is no terminal to ask on"
        ))
        .hint(hint));
    }
    say("Go on? [y/N]");
    let mut reply = String::new();
    if io::stdin().read_line(&mut reply).is_err() {
        return Ok(false);
    }
    Ok(matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"))
}

pub fn error(error: &Error) {
    say(format_args!("error: {error}"));
}

impl Global {
    /// Prints `value` with `--json`, and else what `text` renders.
    pub fn result(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        if self.json {
            print_json(&json::pretty(&json::rounded(value)))
        } else {
            print(&text())
        }
    }

    /// As [`Self::result`], for a document. It is fitted to a terminal, and is Markdown anywhere else.
    pub fn show(&self, value: &impl Serialize, document: impl FnOnce() -> Document) -> Result<()> {
        match stdout_screen() {
            Some(screen) if !self.json => write(&screen.render(&document())),
            _ => self.result(value, || document().markdown()),
        }
    }

    /// How much of the results to show. `when_piped` is what programs get without `--all`.
    pub fn detail(&self, when_piped: Detail) -> Detail {
        if self.all {
            Detail::All
        } else if stdout_screen().is_some() {
            Detail::Summary
        } else {
            when_piped
        }
    }

    pub fn note(&self, line: impl Display) {
        if !self.quiet {
            say(line);
        }
    }

    pub fn warn(&self, line: impl Display) {
        self.note(format_args!("warning: {line}"));
    }
}
