//! One file: which rules it has room for, and its text with them.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use super::record::Found;
use super::scope;
use super::section::{Item, Rendered, Section, Slot};
use super::target::{Limit, Target};
use super::{Draft, Export, LeftOut, Reason, coderabbit};
use crate::error::{Result, shown};
use crate::model::rules::Rule;
use crate::workspace::saved::Saved;

pub struct File {
    pub path: PathBuf,
    pub targets: Vec<Target>,
    pub saved: Saved,
    /// What it starts with if it is empty.
    pub front_matter: String,
    /// The key of its scope, if it is for the rules of one scope.
    pub key: Option<String>,
}

impl File {
    /// The file with as many of the items as fit, and its sections as they are now.
    pub fn draft<'a>(
        self,
        export: &Export<'a>,
        items: &[&Item<'a>],
    ) -> Result<(Draft<'a>, Vec<Found>)> {
        let slot = self.slot()?;
        let found = match &slot {
            Some(slot) => Vec::from_iter(slot.section.as_deref().map(Found::read)),
            None => coderabbit::sections(&self.saved.text)?,
        };
        let own_limits = self.targets.iter().filter_map(|target| target.limit());
        let limits: Vec<Limit> = own_limits
            .chain(export.max_bytes.map(Limit::Bytes))
            .collect();
        let (kept, left_out) = fit(items, &export.lintable, |kept| {
            let rendered = self.render(slot.as_ref(), &export.origin, kept)?;
            Ok(limits.iter().copied().find(|limit| match *limit {
                Limit::Bytes(most) => self.saved.encoded(&rendered.text).len() > most,
                Limit::Characters(most) => rendered.characters > most,
            }))
        })?;
        let text = self.render(slot.as_ref(), &export.origin, &kept)?.text;
        let removed = kept.is_empty() && slot.is_some_and(|slot| self.is_all_ours(&slot));
        let draft = Draft {
            path: shown(&self.path),
            targets: self.targets,
            changed: removed || text != self.saved.text,
            removed,
            written: kept.iter().map(|item| item.rule).collect(),
            left_out,
            is_whole: false,
            warnings: Vec::new(),
            text,
            saved: self.saved,
            undone: Default::default(),
        };
        Ok((draft, found))
    }

    /// Where the section of a Markdown file goes. CodeRabbit's YAML has none.
    fn slot(&self) -> Result<Option<Slot>> {
        if self.targets.contains(&Target::Coderabbit) {
            Ok(None)
        } else if self.saved.text.is_empty() {
            Slot::find(&self.front_matter, "\n").map(Some)
        } else {
            Slot::find(&self.saved.text, self.saved.newline()).map(Some)
        }
    }

    fn render(&self, slot: Option<&Slot>, origin: &str, items: &[&Item]) -> Result<Rendered> {
        let Some(slot) = slot else {
            return coderabbit::with_items(&self.saved.text, self.saved.newline(), origin, items);
        };
        let text = if items.is_empty() && slot.section.is_none() {
            self.saved.text.clone()
        } else {
            slot.filled(&Section {
                origin,
                key: self.key.as_deref(),
                items,
            })
        };
        let characters = text.chars().count();
        Ok(Rendered { text, characters })
    }

    /// Whether an export made it for a scope, and nobody has added to it since.
    fn is_all_ours(&self, slot: &Slot) -> bool {
        let Some(key) = &self.key else {
            return false;
        };
        slot.section.is_some()
            && !self.path.is_symlink()
            && scope::is_our_front_matter(&slot.text_around(), key)
    }
}

/// Takes each item that still fits: first those that the user wrote, and then those with most source PRs.
fn fit<'i, 'a>(
    items: &[&'i Item<'a>],
    lintable: &BTreeSet<String>,
    exceeded: impl Fn(&[&Item]) -> Result<Option<Limit>>,
) -> Result<(Vec<&'i Item<'a>>, Vec<LeftOut<'a>>)> {
    let chosen = |indices: &BTreeSet<usize>| Vec::from_iter(indices.iter().map(|&at| items[at]));
    let mut ranked: Vec<(usize, &Rule)> = items.iter().map(|item| item.rule).enumerate().collect();
    ranked.sort_by_key(|(_, rule)| Reverse((is_users_own(rule), rule.source_prs.len())));
    let is_lintable = |rule: &Rule| lintable.contains(&rule.text) && !is_users_own(rule);
    let wanted: Vec<&Item> = items
        .iter()
        .copied()
        .filter(|item| !is_lintable(item.rule))
        .collect();
    let has_room_for_all = exceeded(&wanted)?.is_none();

    let mut kept = BTreeSet::new();
    let mut left_out = Vec::new();
    for (index, rule) in ranked {
        if is_lintable(rule) {
            left_out.push(LeftOut {
                rule,
                reason: Reason::Lintable,
            });
            continue;
        }
        kept.insert(index);
        if !has_room_for_all && let Some(limit) = exceeded(&chosen(&kept))? {
            kept.remove(&index);
            left_out.push(LeftOut {
                rule,
                reason: Reason::TooLarge { limit },
            });
        }
    }
    Ok((chosen(&kept), left_out))
}

fn is_users_own(rule: &Rule) -> bool {
    rule.distilled.id.starts_with('U') && rule.source_prs.is_empty()
}
