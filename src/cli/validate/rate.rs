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
    let unrated_from = |items: &[Item], from| {
        (from..count)
            .find(|at| items[*at].label.is_none())
            .unwrap_or(count)
    };
    say("Does an AI comment raise the same concern as the reference comment?");
    let (keys, mut at, mut visited) = (Keys::new(), unrated_from(&items, 0), Vec::new());
    loop {
        let action = match items.get(at) {
            Some(item) => ask(&keys, item, at + 1, count)?,
            // The last verdict may be a slip too.
            None => {
                say("\nThat was the last one. b: back | q: quit");
                keys.action(&[])?
            }
        };
        let label = match action {
            Action::Back => {
                at = visited.pop().unwrap_or(at.saturating_sub(1));
                continue;
            }
            _ if at == count => return Ok(()),
            Action::Match(number) => Label::Match(Some(number)),
            Action::NoMatch => Label::NoMatch,
            Action::Skip => {
                visited.push(at);
                at += 1;
                continue;
            }
            _ => return Ok(()),
        };
        items[at].folder.save_label(items[at].index, label)?;
        items[at].label = Some(label);
        say(format_args!("Saved: {}.", question::said(label)));
        visited.push(at);
        at = unrated_from(&items, at + 1);
    }
}

/// Shows a verdict's screen, and what else is asked for, until a key leaves it.
fn ask(keys: &Keys, item: &Item, position: usize, count: usize) -> Result<Action> {
    let (question, diff) = (item.folder.question(item.index), item.folder.diff()?);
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
            Action::Diff => say(diff
                .as_ref()
                .map_or(question::NO_DIFF.to_owned(), Diff::numbered)
                + "\n"),
            Action::Checkout => match item.folder.checkout() {
                Ok(path) => say(format_args!("The checkout is in {}", shown(&path))),
                Err(error) => say(format_args!("There is no checkout: {error}")),
            },
            action => return Ok(action),
        }
    }
}
