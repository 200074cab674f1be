//! Which files a command line names, and whether rules can go into them without harm.

use std::path::{Path, PathBuf, is_separator};

use super::section;
use super::target::{Target, name_of};
use crate::error::{Error, Result};
use crate::workspace::saved;

const MARKDOWN: [&str; 3] = ["md", "markdown", "mdc"];
const YAML: [&str; 2] = ["yaml", "yml"];
/// A program would try to parse even a new file with such an extension.
const DATA_AND_CODE: [&str; 26] = [
    "yaml", "yml", "json", "jsonc", "jsonl", "toml", "ini", "cfg", "xml", "csv", "mdx", "c", "cpp",
    "cs", "go", "h", "java", "js", "kt", "php", "py", "rb", "rs", "sh", "ts", "tsx",
];
/// A `.txt` file with one of these words in its name is not prose.
const PARSED_TEXTS: [&str; 4] = ["requirements", "constraints", "cmakelists", "robots"];
/// Coding agents read these as prose.
const PROSE_NAMES: [&str; 4] = [".cursorrules", ".windsurfrules", ".clinerules", ".rules"];

/// A file to write.
pub struct Place {
    pub(super) path: PathBuf,
    /// Without one, the file gets plain Markdown.
    pub(super) target: Option<Target>,
    /// The folder that was named, in which more files may be made.
    pub(super) repository: Option<PathBuf>,
}

/// The file of each target if `path` is a repository's folder, and else the one file.
pub fn places(path: &Path, targets: &[Target]) -> Result<Vec<Place>> {
    if path.is_dir() {
        if targets.is_empty() {
            return Err(Error::input(format!("{} is a folder", path.display()))
                .hint("say which tools to write for, as in `--for review,agents`"));
        }
        let place = |target: &Target| {
            Ok(Place {
                path: target.path_in(path)?,
                target: Some(*target),
                repository: Some(path.to_owned()),
            })
        };
        return targets.iter().map(place).collect();
    }
    // With `--for`, a mistyped folder must not become a file.
    let is_file = path.exists() || is_prose(path) || has_extension(path, &YAML);
    if path.to_string_lossy().ends_with(is_separator) || (!targets.is_empty() && !is_file) {
        return Err(Error::in_file(path, "there is no such folder")
            .hint("name the repository's folder with `--for`, or a file such as RULES.md"));
    }
    let target = match targets {
        [] => Target::from_path(path),
        [only] => Some(*only),
        _ => {
            return Err(Error::in_file(path, "a file takes one target")
                .hint("give `--for` one, or name the repository's folder"));
        }
    };
    Ok(vec![Place {
        path: path.to_owned(),
        target,
        repository: None,
    }])
}

/// Reads the file that `path` leads to, unless its kind is not the one that would be written.
pub fn read(path: &Path, is_yaml: bool) -> Result<saved::Saved> {
    let real = saved::real_path(path)?;
    if real.exists() && !real.is_file() {
        return Err(Error::in_file(path, "it is not a regular file").hint("`-` is stdout"));
    }
    let saved = saved::Saved::read(real.clone())?;
    let is_tools_file = Target::from_path(path).is_some();
    if is_yaml {
        if is_tools_file || has_extension(&real, &YAML) {
            return Ok(saved);
        }
        return Err(
            Error::in_file(path, "CodeRabbit's form is YAML, and this is no YAML file")
                .hint("name a .yaml file, or leave out `--for`"),
        );
    }
    if has_extension(&real, &DATA_AND_CODE) {
        return Err(Error::in_file(&real, "Markdown would damage a file of this kind").hint(
            "name a Markdown file or `-`; for CodeRabbit's YAML under another name, add `--for coderabbit`",
        ));
    }
    let has_marks = || matches!(section::marked(&saved.text), Ok(Some(_)));
    if is_tools_file || is_prose(&real) || saved.text.trim().is_empty() || has_marks() {
        return Ok(saved);
    }
    Err(
        Error::in_file(&real, "it may not be prose, and Markdown could damage it").hint(format!(
            "name another file, or put the lines `{}` and `{}` where the rules go",
            section::BEGIN,
            section::END
        )),
    )
}

fn is_prose(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    let is_parsed = PARSED_TEXTS.iter().any(|word| name.contains(word));
    has_extension(path, &MARKDOWN)
        || (has_extension(path, &["txt"]) && !is_parsed)
        || PROSE_NAMES.contains(&name.as_str())
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let extension = path.extension().unwrap_or_default();
    extensions
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
