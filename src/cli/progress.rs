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
    /// `total` is the number of calls planned. The bar grows if more calls are made.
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
        match event {
            Event::Note(note) => self.say(&note),
            Event::Recorded { slot, spent_usd } => {
                let done = self.bar.position() + 1;
                let total = self.bar.length().unwrap_or(0).max(done);
                self.bar.set_length(total);
                self.bar.set_position(done);
                let mut status = format!("{done}/{total}");
                if spent_usd > 0.0 {
                    let spent = format!("${spent_usd:.2} spent");
                    self.bar.set_message(format!("{spent}, "));
                    status += &format!(", {spent}");
                } else {
                    self.bar.set_message("");
                }
                if self.bar.is_hidden() {
                    self.say(&format!("[{status}] recorded {slot}"));
                }
            }
        }
    }

    /// Prints a line above the bar.
    fn say(&self, line: &str) {
        if !self.is_quiet {
            self.bar.suspend(|| output::say(line));
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}
