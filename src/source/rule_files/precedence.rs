//! A tool reads only the first of its files that exists, so a new file can switch off what a team already has.

use std::path::{Path, PathBuf};

use super::Target;
use super::target::name_of;
use crate::error::{Error, Result, shown};
use crate::workspace::text;

/// In the order in which CodeRabbit looks for them.
const CODERABBIT_FILES: [&str; 3] = [
    ".coderabbit.yaml",
    ".coderabbit.yml",
    ".coderabbit.config.ts",
];
/// If a folder has any of these, Claude Code reads no `AGENTS.md` for it or below it.
const CLAUDE_FILES: [&str; 2] = ["CLAUDE.md", ".claude/CLAUDE.md"];
const AGENTS_FILES: [&str; 2] = ["AGENTS.md", ".claude/AGENTS.md"];
/// Their files are not the team's own.
const FOREIGN_FOLDERS: [&str; 3] = ["node_modules", "target", "vendor"];

/// The text that a new file at `path` must start with, so that the tool goes on reading what it reads today. It is
/// an error if no text can do that.
pub fn opening(target: Target, path: &Path) -> Result<String> {
    let path = std::path::absolute(path).map_err(|error| Error::in_file(path, error))?;
    if target == Target::Claude {
        return agents_imports(&path);
    }
    let Some(outranked) = outranked_file(target, &path) else {
        return Ok(String::new());
    };
    let hint = match target {
        // The folder switches the file off, so if it is there already, one more file in it changes nothing.
        Target::Greptile if !text::names_where(parent(&path), |_| true)?.is_empty() => {
            return Ok(String::new());
        }
        Target::Greptile => "first move its settings to .greptile/config.json",
        _ => {
            "add the entry that `relo export rules - --for coderabbit` prints to that file, \
              or use `--for agents`, whose file CodeRabbit reads too"
        }
    };
    let problem = format!(
        "with this new file, the tool would ignore {}",
        shown(&outranked)
    );
    Err(Error::in_file(&path, problem).hint(hint))
}

/// What the tool already ignores because of this file, which an earlier export may have made.
pub fn warning(path: &Path) -> Option<String> {
    let target = Target::from_path(path)?;
    let outranked = outranked_file(target, &std::path::absolute(path).ok()?)?;
    Some(format!(
        "it outranks {}, which the tool ignores",
        shown(&outranked)
    ))
}

fn outranked_file(target: Target, path: &Path) -> Option<PathBuf> {
    let candidates = match target {
        Target::Coderabbit => {
            let name = name_of(path);
            let lower = CODERABBIT_FILES
                .iter()
                .skip_while(|known| **known != name)
                .skip(1);
            lower.map(|name| path.with_file_name(name)).collect()
        }
        Target::Greptile => vec![parent(path).with_file_name("greptile.json")],
        _ => Vec::new(),
    };
    candidates.into_iter().find(|candidate| candidate.is_file())
}

/// A line that imports each `AGENTS.md` which Claude Code reads as long as there is no `CLAUDE.md` at `path`.
fn agents_imports(path: &Path) -> Result<String> {
    let mut folder = parent(path);
    let mut way_up = String::new();
    if name_of(folder) == ".claude" {
        folder = parent(folder);
        way_up += "../";
    }
    let mut imports = String::new();
    for above in up_to_repository(folder) {
        if has_any(above, &CLAUDE_FILES) {
            return Ok(String::new());
        }
        for name in AGENTS_FILES {
            if above.join(name).is_file() {
                imports += &format!("@{way_up}{name}\n");
            }
        }
        way_up += "../";
    }
    if let Some(nested) = nested_agents_file(folder) {
        let problem = format!(
            "with this new file, Claude Code would ignore {}",
            shown(&nested)
        );
        return Err(Error::in_file(path, problem).hint(
            "use `--for agents`, whose file Claude Code reads too, \
             or first put a CLAUDE.md with the line `@AGENTS.md` beside that one",
        ));
    }
    Ok(imports)
}

/// `folder` and those above it in its repository. Outside a repository, only `folder`.
fn up_to_repository(folder: &Path) -> impl Iterator<Item = &Path> {
    let depth = folder.ancestors().position(is_repository).unwrap_or(0);
    folder.ancestors().take(depth + 1)
}

/// An `AGENTS.md` in a subfolder that has no `CLAUDE.md`. Importing it would apply it to the whole repository.
fn nested_agents_file(folder: &Path) -> Option<PathBuf> {
    let is_own = |name: &str| !name.starts_with('.') && !FOREIGN_FOLDERS.contains(&name);
    // A folder that we may not read holds nothing that the tool reads.
    for name in text::names_where(folder, is_own).unwrap_or_default() {
        let below = folder.join(name);
        if !below.is_dir()
            || below.is_symlink()
            || is_repository(&below)
            || has_any(&below, &CLAUDE_FILES)
        {
            continue;
        }
        let agents = below.join("AGENTS.md");
        if agents.is_file() {
            return Some(agents);
        }
        if let Some(deeper) = nested_agents_file(&below) {
            return Some(deeper);
        }
    }
    None
}

fn has_any(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
