//! The files in which Claude Code and Copilot find the rules for some paths only.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::file::File;
use super::place;
use super::scope::{KEY_LENGTH, Scope};
use super::section::{self, Item};
use super::target::{self, Target};
use crate::error::{Result, shown};
use crate::workspace::text;

const WORDS_IN_A_NAME: usize = 3;

pub fn are_read_by(target: Target) -> bool {
    Tool::for_target(target).is_some()
}

/// The file of each scope that has items, and those that an earlier export made.
pub fn find(repository: &Path, target: Target, items: &[Item]) -> Result<Vec<File>> {
    let Some(tool) = Tool::for_target(target) else {
        return Ok(Vec::new());
    };
    let mut by_path = BTreeMap::new();
    for (key, path) in tool.existing(repository)? {
        by_path.insert(path, (key, None));
    }
    for scope in items.iter().filter_map(|item| item.scope.as_ref()) {
        by_path.insert(tool.path(repository, scope), (scope.key(), Some(scope)));
    }
    let mut files = Vec::new();
    for (path, (key, scope)) in by_path {
        target::check_is_within(&path, repository)?;
        let saved = place::read(&path, false)?;
        let is_unmarked = matches!(section::marked(&saved.text), Ok(None));
        if scope.is_none() && is_unmarked {
            continue;
        }
        files.push(File {
            path,
            targets: vec![target],
            saved,
            front_matter: scope.map_or(String::new(), |scope| tool.front_matter(scope)),
            key: Some(key),
        });
    }
    Ok(files)
}

/// An export to one file leaves the files of scopes as they are, though the tool reads them too.
pub fn warning(target: Target, path: &Path) -> Option<String> {
    let repository = target.repository_of(path)?;
    let files = Tool::for_target(target)?.existing(repository).ok()?;
    let (_, first) = files.first()?;
    Some(format!(
        "the tool also reads {}, which only an export with `--for` updates",
        shown(first)
    ))
}

/// A tool that takes a Markdown file for each scope.
#[derive(Clone, Copy)]
enum Tool {
    Claude,
    Copilot,
}

impl Tool {
    fn for_target(target: Target) -> Option<Self> {
        match target {
            Target::Claude => Some(Self::Claude),
            Target::Copilot => Some(Self::Copilot),
            _ => None,
        }
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Claude => ".claude/rules",
            Self::Copilot => ".github/instructions",
        }
    }

    fn ending(self) -> &'static str {
        match self {
            Self::Claude => ".md",
            Self::Copilot => ".instructions.md",
        }
    }

    fn path(self, repository: &Path, scope: &Scope) -> PathBuf {
        let glob = scope.glob().to_ascii_lowercase();
        let mut parts: Vec<String> = glob
            .split(|c: char| !c.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(WORDS_IN_A_NAME)
            .map(str::to_owned)
            .collect();
        parts.dedup();
        parts.push(scope.key());
        let name = format!("reviewlore-{}{}", parts.join("-"), self.ending());
        repository.join(self.folder()).join(name)
    }

    fn front_matter(self, scope: &Scope) -> String {
        match self {
            Self::Claude => format!("---\npaths:\n  - \"{}\"\n---\n", scope.joined("\"\n  - \"")),
            Self::Copilot => format!("---\napplyTo: \"{}\"\n---\n", scope.joined(",")),
        }
    }

    /// The files that are named as an export names them, each after its key.
    fn existing(self, repository: &Path) -> Result<Vec<(String, PathBuf)>> {
        static STEM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(&format!(
                "^reviewlore-(?:[a-z0-9]+-)*([0-9a-f]{{{KEY_LENGTH}}})$"
            ))
            .expect("the pattern is valid")
        });
        let folder = repository.join(self.folder());
        if !folder.is_dir() {
            return Ok(Vec::new());
        }
        let mut files = Vec::new();
        for name in text::names_in(&folder)? {
            if let Some(stem) = name.strip_suffix(self.ending())
                && let Some(parts) = STEM.captures(stem)
            {
                files.push((parts[1].to_owned(), folder.join(&name)));
            }
        }
        Ok(files)
    }
}
