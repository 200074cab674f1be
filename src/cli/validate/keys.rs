//! The rater's keys: single presses at a terminal, and else the characters of standard input.

use std::io::{self, IsTerminal, Read};

use console::{Key, Term};

use crate::cli::output;
use crate::error::{Error, Exit, Result};

pub const HELP: &str = "number: that AI comment matches | n: no match | s: skip | b: back | d: diff | c: checkout | q: quit";

const CTRL_D: char = '\u{4}';

pub enum Action {
    Match(usize),
    NoMatch,
    Skip,
    Back,
    Diff,
    Checkout,
    Quit,
}

pub struct Keys {
    /// `None` if the keys come from a pipe or a file.
    terminal: Option<Term>,
}

impl Keys {
    pub fn new() -> Self {
        let terminal = if io::stdin().is_terminal() {
            [Term::stderr(), Term::stdout()]
                .into_iter()
                .find(Term::is_term)
        } else {
            None
        };
        Self { terminal }
    }

    /// Reads one key, in lower case. The end of the input reads as `q`.
    pub fn next(&self) -> Result<char> {
        let unreadable = |error| Error::input(format!("cannot read a key: {error}"));
        let key = match &self.terminal {
            Some(terminal) => match terminal.read_key_raw().map_err(unreadable)? {
                Key::CtrlC => {
                    return Err(Error::new(
                        Exit::Interrupted,
                        "interrupted; every verdict given is saved",
                    ));
                }
                Key::Char(CTRL_D) => 'q',
                Key::Char(key) => key,
                Key::Enter => '\n',
                _ => '?',
            },
            None => match io::stdin().lock().bytes().next() {
                Some(byte) => char::from(byte.map_err(unreadable)?),
                None => 'q',
            },
        };
        Ok(key.to_ascii_lowercase())
    }

    /// Reads keys until they make an action. `numbers` are the numbers of the AI comments. If the
    /// digits so far could begin a longer number, as 1 begins 12, it waits for another digit or Enter.
    pub fn action(&self, numbers: &[usize]) -> Result<Action> {
        let mut digits = String::new();
        loop {
            let key = self.next()?;
            if key.is_ascii_digit() {
                digits.push(key);
                let may_continue = numbers
                    .iter()
                    .map(usize::to_string)
                    .any(|number| number != digits && number.starts_with(&digits));
                if may_continue {
                    output::say(format_args!("{digits}... another digit, or Enter"));
                    continue;
                }
            }
            let typed = std::mem::take(&mut digits);
            let ends_number = key.is_ascii_digit() || key.is_whitespace();
            if !typed.is_empty() && ends_number {
                if let Some(number) = numbers.iter().find(|number| number.to_string() == typed) {
                    return Ok(Action::Match(*number));
                }
                output::say(format_args!("There is no AI comment {typed}."));
                continue;
            }
            match key {
                'n' => return Ok(Action::NoMatch),
                's' => return Ok(Action::Skip),
                'b' => return Ok(Action::Back),
                'd' => return Ok(Action::Diff),
                'c' => return Ok(Action::Checkout),
                'q' => return Ok(Action::Quit),
                _ if key.is_whitespace() => {}
                _ => output::say(HELP),
            }
        }
    }
}
