//! The changes that were made by hand in a section and that an export would undo, and how to keep them.

use indexmap::IndexSet;

use super::inert::{inert, unescaped};
use super::record::{self, Entry, Found, checksum};
use super::{Content, Draft, OwnText};
use crate::error::{Error, Result, counted, shown};
use crate::model::rules::Rule;

/// How alike a new line and a missing one must be, by their pairs of letters, to be shown as one that was reworded.
const LEAST_LIKENESS: f64 = 0.5;

/// A line that the export has to offer.
pub struct Offered<'a> {
    text: String,
    /// It has none if it is a line of the user's own text.
    rule: Option<&'a Rule>,
    /// Whether this export writes it anywhere.
    is_written: bool,
    /// As we would write it, and as a person would.
    checksums: [String; 2],
}

impl<'a> Offered<'a> {
    pub fn rule(rule: &'a Rule, is_scoped: bool, is_written: bool) -> Self {
        let text = if is_scoped {
            rule.text.clone()
        } else {
            rule.instruction()
        };
        Self {
            checksums: [checksum(&inert(&text)), checksum(&text)],
            text,
            rule: Some(rule),
            is_written,
        }
    }

    pub fn own_line(text: String) -> Self {
        Self {
            checksums: [checksum(&text), checksum(&text)],
            text,
            rule: None,
            is_written: true,
        }
    }

    fn was_written_as(&self, entry: &Entry) -> bool {
        let id = self.rule.and_then(record::lasting_id);
        self.checksums[0] == entry.checksum || (id.is_some() && id == entry.id.as_deref())
    }

    fn id(&self) -> &str {
        match self.rule {
            Some(rule) if !rule.distilled.id.is_empty() => &rule.distilled.id,
            _ => "ID",
        }
    }
}

/// One difference between a section and what the export would make of it.
enum Change {
    Added {
        line: String,
    },
    Deleted {
        id: String,
        old: String,
    },
    /// `text` is the line without the words that an export adds to a rule.
    Reworded {
        id: String,
        old: String,
        line: String,
        text: String,
    },
    Reordered,
}

/// What an export would undo in the sections of one file.
#[derive(Default)]
pub struct Undone {
    by_hand: Vec<Change>,
    /// In a section without a record, nothing tells a change by hand from a change of the rules.
    /// So each line that goes is kept after a `-`, and each that comes after a `+`.
    unexplained: Vec<String>,
}

impl Undone {
    pub fn compare(&mut self, found: &Found, offered: &[Offered]) {
        let present: IndexSet<String> = found.lines.iter().map(|line| checksum(line)).collect();
        let is_offered = |sum: &String| offered.iter().any(|line| line.checksums.contains(sum));
        let lost = found
            .lines
            .iter()
            .filter(|line| !is_offered(&checksum(line)));
        let absent = offered.iter().filter(|line| {
            line.is_written && !line.checksums.iter().any(|sum| present.contains(sum))
        });
        let Some(record) = &found.record else {
            if !found.lines.is_empty() {
                self.unexplained
                    .extend(lost.map(|line| format!("- {line}")));
                self.unexplained
                    .extend(absent.map(|line| format!("+ {}", line.text)));
            }
            return;
        };
        let recorded: IndexSet<&String> = record.iter().map(|entry| &entry.checksum).collect();
        let added = lost.filter(|line| !recorded.contains(&checksum(line)));
        let deleted = absent.filter(|line| {
            let mut missing = record
                .iter()
                .filter(|entry| !present.contains(&entry.checksum));
            missing.any(|entry| line.was_written_as(entry))
        });
        self.by_hand.extend(paired(added, deleted.collect()));

        let next: IndexSet<&String> = offered.iter().map(|line| &line.checksums[0]).collect();
        let is_in_all =
            |sum: &&String| present.contains(*sum) && recorded.contains(sum) && next.contains(sum);
        let has_order_of = |other: &IndexSet<&String>| {
            let theirs = other.iter().copied().filter(is_in_all);
            present.iter().filter(is_in_all).eq(theirs)
        };
        if !has_order_of(&recorded) && !has_order_of(&next) {
            self.by_hand.push(Change::Reordered);
        }
    }

    /// What is overwritten, so that nothing goes unseen.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.by_hand.is_empty() {
            let changes = listed(&self.by_hand);
            warnings.push(format!(
                "`--force` undoes what was changed by hand:{changes}"
            ));
        }
        if !self.unexplained.is_empty() {
            warnings.push(format!(
                "its section has no checksums, so a change by hand looks like a change of the rules. \
                 These lines go (-) and come (+); to keep a change of yours, make it with `relo rules`:\n  {}",
                self.unexplained.join("\n  ")
            ));
        }
        warnings
    }
}

/// Takes an added line for a rewording of the missing line that is most like it.
fn paired<'a>(added: impl Iterator<Item = &'a String>, mut missing: Vec<&Offered>) -> Vec<Change> {
    let mut changes = Vec::new();
    for line in added {
        let line = record::without_citation(line).to_owned();
        let nearest = missing
            .iter()
            .map(|old| strsim::sorensen_dice(&old.text, &line))
            .enumerate()
            .filter(|(_, likeness)| *likeness >= LEAST_LIKENESS)
            .max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((index, _)) = nearest else {
            changes.push(Change::Added { line });
            continue;
        };
        let old = missing.remove(index);
        let scope_words = old.rule.and_then(|rule| old.text.strip_prefix(&rule.text));
        let text = scope_words.and_then(|words| line.strip_suffix(words));
        changes.push(Change::Reworded {
            id: old.id().to_owned(),
            old: old.text.clone(),
            text: text.unwrap_or(&line).to_owned(),
            line,
        });
    }
    changes.extend(missing.into_iter().map(|old| Change::Deleted {
        id: old.id().to_owned(),
        old: old.text.clone(),
    }));
    changes
}

fn listed(changes: &[Change]) -> String {
    let lines = changes.iter().map(|change| match change {
        Change::Added { line } => format!("\n  added:    {line}"),
        Change::Deleted { old, .. } => format!("\n  deleted:  {old}"),
        Change::Reworded { old, line, .. } => format!("\n  reworded: {old}\n        to: {line}"),
        Change::Reordered => "\n  the order of the lines".to_owned(),
    });
    lines.collect()
}

/// The command that makes the same change to the rules.
fn command(change: &Change) -> Option<String> {
    let (verb, id, text) = match change {
        // The heading of a scope is no rule.
        Change::Added { line } if line.starts_with(record::HEADING) => return None,
        Change::Added { line } => ("add", None, Some(unescaped(line))),
        Change::Deleted { id, .. } => ("drop", Some(id), None),
        Change::Reworded { id, text, .. } => ("edit", Some(id), Some(unescaped(text))),
        Change::Reordered => return None,
    };
    let mut words = vec!["relo", "rules", verb];
    words.extend(id.map(String::as_str));
    if let Some(text) = &text {
        if text.starts_with('-') {
            words.push("--");
        }
        words.push(text);
    }
    shlex::try_join(words).ok()
}

/// Fails if any draft would undo a change that was made by hand.
pub fn refuse(drafts: &[Draft], content: &Content) -> Result<()> {
    let mut problems = Vec::new();
    let mut commands = IndexSet::new();
    for draft in drafts {
        let changes = &draft.undone.by_hand;
        if !changes.is_empty() {
            problems.push(format!(
                "{}: the export would undo {} made by hand in its section:{}",
                draft.path,
                counted(changes.len(), "change"),
                listed(changes)
            ));
            commands.extend(changes.iter().filter_map(command));
        }
    }
    if problems.is_empty() {
        return Ok(());
    }
    let otherwise = "move your text outside the marks, or overwrite it with `--force`";
    let hint = match content {
        Content::Rules(_) if !commands.is_empty() => format!(
            "to keep a change, make it to the rules too (`relo rules list` shows their ids):\n  {}\n\
             Or {otherwise}",
            Vec::from_iter(commands).join("\n  ")
        ),
        Content::Text(OwnText {
            path: Some(path), ..
        }) => {
            format!(
                "to keep a change, make it in {} too. Or {otherwise}",
                shown(path)
            )
        }
        _ => otherwise.to_owned(),
    };
    Err(Error::input(problems.join("\n")).hint(hint))
}
