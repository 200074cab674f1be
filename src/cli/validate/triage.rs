//! `relo validate` with `--triage`, and `relo validate promote`.

use super::destination::Destination;
use super::keys::Keys;
use crate::cli::global::Global;
use crate::cli::output::say;
use crate::envelope::hash_json;
use crate::error::{Error, Result, counted};
use crate::judge::triage::{self, Triaged, finds, labels};
use crate::model::case::Change;
use crate::model::diff::Diff;
use crate::model::triage::{Label, NamedComment};
use crate::review::cases::{self, Cases};
use crate::stage::Project;
use crate::view::validation::triage as view;

const HELP: &str = "r: real problem | m: fair but minor | w: wrong | a: already said | s: skip | b: back | d: diff | q: quit";

/// The projects that are triaged. If none is, all stay, so that the user gets the error that says so.
fn triaged<'a>(projects: &'a [Project<'a>]) -> Vec<&'a Project<'a>> {
    let mut triaged: Vec<&Project> = projects.iter().collect();
    if projects
        .iter()
        .any(|project| project.config().triage.0.is_some())
    {
        triaged.retain(|project| project.config().triage.0.is_some());
    }
    triaged
}

pub fn status(global: &Global, projects: &[Project], rates_first: bool) -> Result<()> {
    let projects = triaged(projects);
    if rates_first {
        rate(&projects)?;
    }
    let agreement = labels::agreement(&projects)?;
    let counts = serde_json::json!({"triaged": agreement.triaged, "labeled": agreement.labeled});
    global.result(&counts, || view::progress(&agreement))
}

pub fn compare(global: &Global, projects: &[Project], destination: &Destination) -> Result<()> {
    let agreement = labels::agreement(&triaged(projects))?;
    if agreement.labeled == 0 {
        return Err(Error::input("no triaged comment has a label")
            .hint("label some with `relo validate rate --triage`"));
    }
    destination.deliver(global, &agreement, &view::agreement(&agreement))
}

pub fn promote(global: &Global, project: &Project, names: &[String]) -> Result<()> {
    if names.is_empty() {
        let finds = finds::list(project)?;
        let listed = serde_json::json!({"finds": finds});
        return global.result(&listed, || view::finds(project.name, &finds));
    }
    let chosen = finds::chosen(project, names)?;
    let verb = if global.dry_run {
        "Would promote"
    } else {
        finds::promote(project, &chosen)?;
        "Promoted"
    };
    global.result(&serde_json::json!({"promoted": chosen}), || {
        format!(
            "{verb} {}. Such a case must be judged again: {}\n",
            counted(chosen.len(), "comment"),
            global.command(&format!("run {} --backend live", project.name))
        )
    })
}

struct Item<'a> {
    project: &'a Project<'a>,
    review: &'a Triaged<'a>,
    change: &'a Change,
    index: usize,
    comment: NamedComment,
    label: Option<Label>,
}

enum Action {
    Label(Label),
    Skip,
    Back,
    Quit,
}

fn rate(projects: &[&Project]) -> Result<()> {
    let cases: Vec<Cases> = projects
        .iter()
        .map(|project| cases::cases(project))
        .collect::<Result<_>>()?;
    let mut reviews = Vec::new();
    for (project, cases) in projects.iter().zip(&cases) {
        reviews.push(triage::required(project, cases)?);
    }
    let mut items = Vec::new();
    for ((project, cases), reviews) in projects.iter().zip(&cases).zip(&reviews) {
        let given = labels::load(project)?;
        for (case, change) in cases.with_changes()? {
            for (_, review) in reviews
                .iter()
                .filter(|(_, review)| review.case.id == case.id)
            {
                for (sorted, comment) in review.comments() {
                    let comment = NamedComment::new(&case.id, comment);
                    items.push(Item {
                        project,
                        review,
                        change,
                        index: sorted.index,
                        label: given.get(&comment).copied(),
                        comment,
                    });
                }
            }
        }
    }
    // In this order the conditions are mixed, and whoever stops early has still labelled a random sample.
    items.sort_by_cached_key(|item| hash_json(&(&item.comment, item.project.name)));
    items.dedup_by(|a, b| a.comment == b.comment && a.project.name == b.project.name);
    rate_items(&mut items)
}

fn rate_items(items: &mut [Item]) -> Result<()> {
    say("What would a maintainer make of this comment?");
    let keys = Keys::new();
    let mut visited = Vec::new();
    let mut current = next_unlabelled(items, 0);
    while let Some(item) = items.get(current) {
        match ask(&keys, item, current + 1, items.len())? {
            Action::Quit => break,
            Action::Back => {
                current = visited.pop().unwrap_or(current.saturating_sub(1));
                continue;
            }
            Action::Skip => {}
            Action::Label(label) => {
                labels::save(item.project, &item.comment, label)?;
                items[current].label = Some(label);
                say(format_args!("Saved: {label}."));
            }
        }
        visited.push(current);
        current = next_unlabelled(items, current + 1);
    }
    Ok(())
}

fn next_unlabelled(items: &[Item], start: usize) -> usize {
    (start..items.len())
        .find(|index| items[*index].label.is_none())
        .unwrap_or(items.len())
}

fn ask(keys: &Keys, item: &Item, position: usize, count: usize) -> Result<Action> {
    let diff = Diff::parse(&item.change.diff);
    let question = view::Question {
        title: &item.change.title,
        review: &item.review.review,
        index: item.index,
        comment: &item.comment,
    };
    say(view::screen(&question, position, count, &diff, item.label));
    say(HELP);
    loop {
        match keys.next()? {
            'r' => return Ok(Action::Label(Label::Real)),
            'm' => return Ok(Action::Label(Label::Minor)),
            'w' => return Ok(Action::Label(Label::Wrong)),
            'a' => return Ok(Action::Label(Label::Repeat)),
            's' => return Ok(Action::Skip),
            'b' => return Ok(Action::Back),
            'q' => return Ok(Action::Quit),
            'd' => say(format_args!("{}\n\n{HELP}", diff.numbered())),
            key if key.is_whitespace() => {}
            _ => say(HELP),
        }
    }
}
