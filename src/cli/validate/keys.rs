//! The rater's keys: single presses at a terminal, and else the characters of standard input.

use std::io::{self, IsTerminal, Read};

use console::{Key, Term};

use crate::cli::output;
use crate::error::{Error, Exit, Result};

pub const HELP: &str = "number: that AI comment matches | n: no match | s: skip | b: back | d: diff | c: checkout | q: quit";

pub enum Action {
    Match(usize),
    NoMatch,
    Skip,
    Back,
    Diff,
    Checkout,
    Quit,
}

pub struct Keys(Option<Term>);

impl Keys {
    pub fn new() -> Self {
        let terminal = [Term::stderr(), Term::stdout()]
            .into_iter()
            .find(Term::is_term);
        Self(terminal.filter(|_| io::stdin().is_terminal()))
    }

    /// The end of the input quits.
    fn next(&self) -> Result<char> {
        let unreadable = |error| Error::input(format!("cannot read a key: {error}"));
        let key = match &self.0 {
            Some(terminal) => match terminal.read_key_raw().map_err(unreadable)? {
                Key::CtrlC => {
                    return Err(Error::new(
                        Exit::Interrupted,
                        "interrupted; every verdict given is saved",
                    ));
                }
                Key::Char('\u{4}') => 'q',
                Key::Char(key) => key,
                Key::Enter => '\n',
                _ => '?',
            },
            None => io::stdin()
                .lock()
                .bytes()
                .next()
                .transpose()
                .map_err(unreadable)?
                .map_or('q', char::from),
        };
        Ok(key.to_ascii_lowercase())
    }

    /// `numbers` are those of the AI comments. One that begins a longer one waits for a digit or for Enter.
    pub fn action(&self, numbers: &[usize]) -> Result<Action> {
        let mut digits = String::new();
        loop {
            let key = self.next()?;
            if key.is_ascii_digit() {
                digits.push(key);
                if numbers
                    .iter()
                    .map(usize::to_string)
                    .any(|it| it != digits && it.starts_with(&digits))
                {
                    output::say(format_args!("{digits}... another digit, or Enter"));
                    continue;
                }
            }
            let typed = std::mem::take(&mut digits);
            return Ok(match key {
                _ if !typed.is_empty() && (key.is_ascii_digit() || key.is_whitespace()) => {
                    match numbers.iter().find(|number| number.to_string() == typed) {
                        Some(number) => Action::Match(*number),
                        None => {
                            output::say(format_args!("There is no AI comment {typed}."));
                            continue;
                        }
                    }
                }
                'n' => Action::NoMatch,
                's' => Action::Skip,
                'b' => Action::Back,
                'd' => Action::Diff,
                'c' => Action::Checkout,
                'q' => Action::Quit,
                _ if key.is_whitespace() => continue,
                _ => {
                    output::say(HELP);
                    continue;
                }
            });
        }
    }
}
