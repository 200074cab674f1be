//! Puts a snapshot's rules into the files that review tools read.

mod coderabbit;
mod inert;
mod lintable;
mod outline;
mod precedence;
mod section;
mod target;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
pub use inert::inert;
pub use lintable::lintable;
use serde::Serialize;
pub use target::Target;

use self::target::Limit;
use crate::error::{Error, Result, shown};
use crate::model::rules::Rule;
use crate::workspace::saved::{self, Saved};

/// The rules to write, and how.
pub struct Export<'a> {
    /// `project/snapshot`, for the note at the top of the section.
    pub origin: String,
    pub rules: &'a [Rule],
    /// The indices of the rules to leave to a linter.
    pub lintable: BTreeSet<usize>,
    pub is_cited: bool,
    pub max_bytes: Option<usize>,
}

/// One file as it will be.
#[derive(Serialize)]
pub struct Draft<'a> {
    pub path: String,
    pub targets: Vec<Target>,
    pub changed: bool,
    pub written: Vec<&'a Rule>,
    pub left_out: Vec<LeftOut<'a>>,
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    saved: Saved,
}

#[derive(Serialize)]
pub struct LeftOut<'a> {
    #[serde(flatten)]
    pub rule: &'a Rule,
    #[serde(flatten)]
    pub reason: Reason,
}

#[derive(Clone, Copy, Serialize)]
#[serde(tag = "reason", rename_all = "snake_case")]
pub enum Reason {
    Lintable,
    TooLarge { limit: Limit },
}

/// A file by the first path that led to it, and all the tools that read it.
struct Destination<'a> {
    path: &'a Path,
    targets: BTreeSet<Target>,
}

struct Rendered {
    /// The whole file.
    text: String,
    /// The Markdown in it: the whole file, or the instructions of CodeRabbit's entry.
    markdown: String,
}

impl<'a> Export<'a> {
    /// One draft for each file. Paths that are links to one file share a draft, which keeps the limits of all.
    pub fn drafts(&self, places: &[(Target, PathBuf)]) -> Result<Vec<Draft<'a>>> {
        let mut by_real_path = IndexMap::new();
        for (target, path) in places {
            let real = saved::real_path(path)?;
            let own_target = Target::from_path(&real);
            let destination = by_real_path.entry(real).or_insert(Destination {
                path,
                targets: BTreeSet::new(),
            });
            destination.targets.extend(own_target);
            destination.targets.insert(*target);
        }
        let mut drafts = Vec::new();
        for (real, Destination { path, targets }) in by_real_path {
            let is_new = !real.exists() && !path.is_symlink();
            let mut saved = Saved::read(real)?;
            if is_new {
                for target in &targets {
                    saved.text += &precedence::opening(*target, path)?;
                }
            }
            let mut draft = self.draft(path, Vec::from_iter(targets), saved)?;
            for target in &draft.targets {
                let mut warnings = target.warnings(path, &draft.text);
                warnings.extend(precedence::warning(*target, path));
                for warning in warnings {
                    draft.warnings.push(format!("{}: {warning}", draft.path));
                }
            }
            drafts.push(draft);
        }
        Ok(drafts)
    }

    /// What a new file of this target would hold.
    pub fn alone(&self, target: Target) -> Result<Draft<'a>> {
        self.draft(Path::new("-"), vec![target], Saved::default())
    }

    fn draft(&self, path: &Path, targets: Vec<Target>, saved: Saved) -> Result<Draft<'a>> {
        let in_file = |error: Error| error.at(shown(path));
        let is_yaml = targets.contains(&Target::Coderabbit);
        if is_yaml && targets.len() > 1 {
            let error = Error::input(
                "a link makes one file both CodeRabbit's YAML and another tool's Markdown",
            );
            return Err(in_file(error.hint("give each a file of its own")));
        }
        let entry = if is_yaml {
            let yaml = coderabbit::inheriting_if_empty(&saved.text, saved.newline());
            Some(coderabbit::Entry::find(&yaml, saved.newline()).map_err(in_file)?)
        } else {
            None
        };
        let slot = match &entry {
            Some(entry) => section::Slot::find(&entry.instructions, "\n"),
            None if saved.text.is_empty() => section::Slot::find(target::front_matter(path), "\n"),
            None => section::Slot::find(&saved.text, saved.newline()),
        };
        let slot = slot.map_err(in_file)?;

        let items: Vec<String> = self
            .rules
            .iter()
            .map(|rule| section::item(rule, self.is_cited))
            .collect();
        let render = |kept: &BTreeSet<usize>| {
            let kept_items = kept
                .iter()
                .map(|&index| (self.rules[index].dimension, &*items[index]));
            let markdown = slot.filled(&self.origin, kept_items);
            let text = match &entry {
                Some(entry) => entry.filled(&markdown),
                None => markdown.clone(),
            };
            Rendered { text, markdown }
        };
        let own_limits = targets.iter().filter_map(|target| target.limit());
        let limits: Vec<Limit> = own_limits.chain(self.max_bytes.map(Limit::Bytes)).collect();
        let (kept, left_out) = self.fit(|kept| {
            let Rendered { text, markdown } = render(kept);
            limits.iter().copied().find(|limit| match *limit {
                Limit::Bytes(most) => saved.encoded(&text).len() > most,
                Limit::Characters(most) => markdown.chars().count() > most,
            })
        });
        if kept.is_empty() {
            return Err(in_file(nothing_to_write(&left_out)));
        }

        let Rendered { text, markdown } = render(&kept);
        if let Some(entry) = entry {
            entry.check(&text, &markdown).map_err(in_file)?;
        }
        let written = kept.iter().map(|&index| &self.rules[index]).collect();
        let changed = text != saved.text;
        Ok(Draft {
            path: shown(path),
            targets,
            changed,
            written,
            left_out,
            warnings: Vec::new(),
            text,
            saved,
        })
    }

    /// Takes each rule that still fits, those with most source PRs first.
    fn fit(
        &self,
        exceeded: impl Fn(&BTreeSet<usize>) -> Option<Limit>,
    ) -> (BTreeSet<usize>, Vec<LeftOut<'a>>) {
        let mut ranked: Vec<(usize, &Rule)> = self.rules.iter().enumerate().collect();
        ranked.sort_by_key(|(_, rule)| Reverse(rule.source_prs.len()));
        let mut kept = BTreeSet::new();
        let mut left_out = Vec::new();
        for (index, rule) in ranked {
            if self.lintable.contains(&index) {
                left_out.push(LeftOut {
                    rule,
                    reason: Reason::Lintable,
                });
                continue;
            }
            kept.insert(index);
            if let Some(limit) = exceeded(&kept) {
                kept.remove(&index);
                left_out.push(LeftOut {
                    rule,
                    reason: Reason::TooLarge { limit },
                });
            }
        }
        (kept, left_out)
    }
}

fn nothing_to_write(left_out: &[LeftOut]) -> Error {
    let limit = left_out.iter().find_map(|rule| match rule.reason {
        Reason::TooLarge { limit } => Some(limit),
        Reason::Lintable => None,
    });
    match limit {
        Some(limit) => Error::input(format!("no rule fits within {limit}"))
            .hint("shorten the file's other text, or raise `--max-bytes` if you gave it"),
        None => Error::input("every rule is lintable, so none is left to write")
            .hint("leave out `--skip-lintable`"),
    }
}

/// Writes the drafts that change something. No file is replaced until all are on the disk.
pub fn write(drafts: &[Draft]) -> Result<()> {
    let changed = drafts.iter().filter(|draft| draft.changed);
    let staged = changed
        .map(|draft| draft.saved.stage(&draft.text))
        .collect::<Result<Vec<_>>>()?;
    for file in staged {
        file.publish()?;
    }
    Ok(())
}
