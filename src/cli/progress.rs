//! How far a live run has come: a bar on a terminal, and else a line for each answer.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::output;
use crate::backend::live::Event;

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    is_quiet: bool,
}

impl Progress {
    /// `total` is the plan's, and grows if more calls are made.
    pub fn new(total: usize, is_quiet: bool) -> Self {
        let is_drawn = total > 0 && !is_quiet && std::io::stderr().is_terminal();
        let bar = if is_drawn {
            ProgressBar::new(0)
        } else {
            ProgressBar::hidden()
        };
        bar.set_length(total as u64);
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} calls, {msg}about {eta} left");
        bar.set_style(style.expect("the template is valid"));
        if is_drawn {
            bar.enable_steady_tick(Duration::from_secs(1));
        }
        Self { bar, is_quiet }
    }

    pub fn show(&self, event: Event) {
        let line = match event {
            Event::Note(note) => Some(note),
            Event::Recorded { slot, spent_usd } => {
                let done = self.bar.position() + 1;
                let total = self.bar.length().unwrap_or(0).max(done);
                let spent = (spent_usd > 0.0).then(|| format!("${spent_usd:.2} spent"));
                self.bar.set_length(total);
                self.bar.set_position(done);
                self.bar.set_message(
                    spent
                        .as_ref()
                        .map_or(String::new(), |spent| format!("{spent}, ")),
                );
                let spent = spent.map_or(String::new(), |spent| format!(", {spent}"));
                self.bar
                    .is_hidden()
                    .then(|| format!("[{done}/{total}{spent}] recorded {slot}"))
            }
        };
        if let Some(line) = line.filter(|_| !self.is_quiet) {
            self.bar.suspend(|| output::say(line));
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
