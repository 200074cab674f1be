//! `relo validate rate`: one verdict after another, each saved as it is given.

use super::keys::{self, Action, Keys};
use crate::cli::output::say;
use crate::error::{Result, shown};
use crate::judge::validation::{Folder, Validation};
use crate::model::diff::Diff;
use crate::model::validation::Label;
use crate::view::validation::question;

struct Item<'a> {
    folder: &'a Folder<'a>,
    index: usize,
    label: Option<Label>,
}

pub fn run(validation: &Validation) -> Result<()> {
    let mut items = Vec::new();
    for folder in &validation.folders {
        let labels = folder.labels()?;
        items.extend(folder.indices().map(|index| Item {
            folder,
            index,
            label: labels.get(&index).copied(),
        }));
    }
    let count = items.len();
    say("Does an AI comment raise the same concern as the reference comment?");
    let keys = Keys::new();
    let mut current = next_unrated(&items, 0);
    let mut visited = Vec::new();
    loop {
        let action = match items.get(current) {
            Some(item) => ask(&keys, item, current + 1, count)?,
            // We do not quit at the end, so that the rater can still correct the last verdict.
            None => {
                say("\nThat was the last one. b: back | q: quit");
                keys.action(&[])?
            }
        };
        let label = match action {
            Action::Back => {
                current = visited.pop().unwrap_or(current.saturating_sub(1));
                continue;
            }
            _ if current == count => return Ok(()),
            Action::Match(number) => Label::Match(Some(number)),
            Action::NoMatch => Label::NoMatch,
            Action::Skip => {
                visited.push(current);
                current += 1;
                continue;
            }
            _ => return Ok(()),
        };
        let item = &mut items[current];
        item.folder.save_label(item.index, label)?;
        item.label = Some(label);
        say(format_args!("Saved: {}.", question::said(label)));
        visited.push(current);
        current = next_unrated(&items, current + 1);
    }
}

/// The index of the first unrated item from `start` on, or the number of items if there is none.
fn next_unrated(items: &[Item], start: usize) -> usize {
    (start..items.len())
        .find(|index| items[*index].label.is_none())
        .unwrap_or(items.len())
}

/// Shows one item and returns the rater's action. Requests for the diff or a checkout are served here.
fn ask(keys: &Keys, item: &Item, position: usize, count: usize) -> Result<Action> {
    let question = item.folder.question(item.index);
    let diff = item.folder.diff()?;
    let diff = diff.as_deref().map(Diff::parse);
    let numbers: Vec<usize> = question
        .comments
        .iter()
        .map(|(number, _)| *number)
        .collect();
    say(question::screen(
        &question,
        position,
        count,
        diff.as_ref(),
        item.label,
    ));
    loop {
        say(keys::HELP);
        match keys.action(&numbers)? {
            Action::Diff => match &diff {
                Some(diff) => say(format_args!("{}\n", diff.numbered())),
                None => say(format_args!("{}\n", question::NO_DIFF)),
            },
            Action::Checkout => match item.folder.checkout() {
                Ok(path) => say(format_args!("The checkout is in {}", shown(&path))),
                Err(error) => say(format_args!("There is no checkout: {error}")),
            },
            action => return Ok(action),
        }
    }
}
