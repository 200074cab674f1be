//! Puts a condition's rules into the files that review tools read.

mod coderabbit;
mod file;
mod hand_edits;
#[cfg(any(test, fuzzing))]
pub mod in_memory;
mod inert;
mod lintable;
mod own_text;
mod place;
mod precedence;
mod record;
mod scope;
mod scoped_files;
mod section;
mod target;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
pub use inert::inert;
pub use lintable::lintable;
pub use own_text::OwnText;
pub use place::{Place, places};
use serde::Serialize;
pub use target::Target;

use self::file::File;
use self::hand_edits::{Offered, Undone};
use self::scope::Scope;
use self::section::Item;
use self::target::Limit;
use crate::error::{Error, Result, shown};
use crate::model::rules::{Rule, RuleSet};
use crate::workspace::saved::{self, Saved};

/// What there is to write.
pub enum Content {
    Rules(RuleSet),
    Text(OwnText),
}

/// What to write, and how.
pub struct Export<'a> {
    /// `project/snapshot` or `project/condition`, for the note at the top of the section.
    pub origin: String,
    pub content: &'a Content,
    /// The texts of the rules to leave to a linter.
    pub lintable: BTreeSet<String>,
    pub is_cited: bool,
    pub max_bytes: Option<usize>,
    /// Whether to undo what was changed by hand.
    pub is_forced: bool,
}

/// One file as it will be.
#[derive(Serialize)]
pub struct Draft<'a> {
    pub path: String,
    pub targets: Vec<Target>,
    pub changed: bool,
    /// Whether it is the file of a scope that has no rules any more.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    pub written: Vec<&'a Rule>,
    pub left_out: Vec<LeftOut<'a>>,
    /// Whether its tool gets every rule, in this file or in those of the scopes.
    #[serde(skip)]
    pub is_whole: bool,
    #[serde(skip)]
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    saved: Saved,
    #[serde(skip)]
    undone: Undone,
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

/// A file by the first place that led to it, and all the tools that read it.
struct Destination<'a> {
    place: &'a Place,
    targets: BTreeSet<Target>,
}

impl<'a> Export<'a> {
    /// One draft for each file. Paths that are links to one file share a draft, which keeps the limits of all.
    pub fn drafts(&self, places: &[Place]) -> Result<Vec<Draft<'a>>> {
        let mut by_real_path = IndexMap::new();
        for place in places {
            let real = saved::real_path(&place.path)?;
            self.check_is_not_source(&real)?;
            let own_target = Target::from_path(&real);
            let destination = by_real_path.entry(real).or_insert(Destination {
                place,
                targets: BTreeSet::new(),
            });
            destination.targets.extend(own_target);
            destination.targets.extend(place.target);
        }
        let mut drafts = Vec::new();
        for Destination { place, targets } in by_real_path.into_values() {
            drafts.extend(self.drafts_at(place, Vec::from_iter(targets))?);
        }
        if !self.is_forced {
            hand_edits::refuse(&drafts, self.content)?;
        }
        Ok(drafts)
    }

    /// What a new file of this target would hold.
    pub fn alone(&self, target: Target) -> Result<Vec<Draft<'a>>> {
        let file = File {
            path: PathBuf::from("-"),
            targets: vec![target],
            saved: Saved::default(),
            front_matter: String::new(),
            key: None,
        };
        self.fill(file, Vec::new(), &self.items(target == Target::Coderabbit)?)
    }

    fn check_is_not_source(&self, real: &Path) -> Result<()> {
        if let Content::Text(text) = self.content
            && let Some(source) = &text.path
            && saved::real_path(source)? == real
        {
            let problem = format!("it is the file that {} reads", self.origin);
            return Err(
                Error::in_file(real, problem).hint("it needs no export; name only other files")
            );
        }
        Ok(())
    }

    /// The draft of a tool's own file, and then those of its scopes.
    fn drafts_at(&self, place: &Place, targets: Vec<Target>) -> Result<Vec<Draft<'a>>> {
        let path = &place.path;
        let main = main_file(path, targets.clone())?;
        let can_scope = match targets[..] {
            [Target::Coderabbit] => true,
            [only] => place.repository.is_some() && scoped_files::are_read_by(only),
            // Another tool that reads the same file would miss the rules that were moved out of it.
            _ => false,
        };
        let items = self.items(can_scope)?;
        let mut scoped = Vec::new();
        if let Some(repository) = &place.repository {
            for target in &targets {
                scoped.extend(scoped_files::find(repository, *target, &items)?);
            }
        }
        let mut drafts = self.fill(main, scoped, &items)?;
        let main = &mut drafts[0];
        for target in targets {
            main.warnings.extend(target.warnings(path, &main.text));
            if place.repository.is_none() {
                main.warnings.extend(scoped_files::warning(target, path));
            }
        }
        main.warnings.extend(precedence::warning(path));
        Ok(drafts)
    }

    fn items(&self, can_scope: bool) -> Result<Vec<Item<'a>>> {
        match self.content {
            Content::Text(text) => Ok(vec![Item::whole_text(&text.rule, text.markdown()?)]),
            Content::Rules(rules) => {
                let item = |rule: &'a Rule| {
                    let scope = if can_scope {
                        Scope::for_rule(rule)
                    } else {
                        None
                    };
                    Item::listed(rule, scope, self.is_cited)
                };
                Ok(rules.rules().iter().map(item).collect())
            }
        }
    }

    /// Gives each file the items of its scope. The main file gets all others.
    fn fill(&self, main: File, scoped: Vec<File>, items: &[Item<'a>]) -> Result<Vec<Draft<'a>>> {
        let keys: BTreeSet<String> = scoped.iter().filter_map(|file| file.key.clone()).collect();
        let mut drafts = Vec::new();
        let mut sections = Vec::new();
        for file in [main].into_iter().chain(scoped) {
            let is_its_own = |item: &&Item| item.key().filter(|key| keys.contains(key)) == file.key;
            let own: Vec<&Item> = items.iter().filter(is_its_own).collect();
            let path = shown(&file.path);
            let (draft, found) = file.draft(self, &own).map_err(|error| error.at(path))?;
            drafts.push(draft);
            sections.push(found);
        }
        let written: Vec<&Rule> = drafts
            .iter()
            .flat_map(|draft| draft.written.clone())
            .collect();
        if written.is_empty() {
            return Err(self.nothing_to_write(&drafts).at(&drafts[0].path));
        }
        for (draft, found) in drafts.iter_mut().zip(sections) {
            draft.is_whole = written.len() == items.len();
            for section in found {
                let offered = self.offered(section.key.is_some(), &written)?;
                draft.undone.compare(&section, &offered);
            }
            draft.warnings = draft.undone.warnings();
        }
        Ok(drafts)
    }

    fn offered(&self, is_scoped: bool, written: &[&Rule]) -> Result<Vec<Offered<'a>>> {
        Ok(match self.content {
            Content::Text(text) => {
                let lines = record::lines(&text.markdown()?);
                lines.into_iter().map(Offered::own_line).collect()
            }
            Content::Rules(rules) => {
                let offered = |rule| Offered::rule(rule, is_scoped, written.contains(&rule));
                rules.rules().iter().map(offered).collect()
            }
        })
    }

    fn nothing_to_write(&self, drafts: &[Draft]) -> Error {
        let mut left_out = drafts.iter().flat_map(|draft| &draft.left_out);
        let limit = left_out.find_map(|rule| match rule.reason {
            Reason::TooLarge { limit } => Some(limit),
            Reason::Lintable => None,
        });
        match (limit, self.content) {
            (Some(limit), Content::Rules(_)) => {
                Error::input(format!("no rule fits within {limit}"))
                    .hint("shorten the file's other text, or raise `--max-bytes` if you gave it")
            }
            (Some(limit), Content::Text(text)) => {
                Error::input(format!("{} do not fit within {limit}", text.name))
                    .hint("such a text is never cut; shorten it, or the file's other text")
            }
            (None, _) => Error::input("every rule is lintable, so none is left to write")
                .hint("leave out `--skip-lintable`"),
        }
    }
}

fn main_file(path: &Path, targets: Vec<Target>) -> Result<File> {
    let is_yaml = targets.contains(&Target::Coderabbit);
    if is_yaml && targets.len() > 1 {
        let problem = "one file would be both CodeRabbit's YAML and another tool's Markdown";
        return Err(Error::in_file(path, problem).hint("give each a file of its own"));
    }
    let mut saved = place::read(path, is_yaml)?;
    let is_new = !path.exists() && !path.is_symlink();
    if is_new && let Some(target) = Target::from_path(path) {
        saved.text += &precedence::opening(target, path)?;
    }
    Ok(File {
        path: path.to_owned(),
        targets,
        saved,
        front_matter: target::front_matter(path).to_owned(),
        key: None,
    })
}

/// Writes the drafts that change something. No file is replaced or removed until all new text is on the disk.
pub fn write(drafts: &[Draft]) -> Result<()> {
    let changed = drafts
        .iter()
        .filter(|draft| draft.changed && !draft.removed);
    let staged = changed
        .map(|draft| draft.saved.stage(&draft.text))
        .collect::<Result<Vec<_>>>()?;
    for file in staged {
        file.publish()?;
    }
    for draft in drafts.iter().filter(|draft| draft.removed) {
        draft.saved.remove()?;
    }
    Ok(())
}
