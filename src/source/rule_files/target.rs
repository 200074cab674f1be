//! The review tools: where each looks for rules, and how much it reads.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use serde::Serialize;

use super::coderabbit;
use crate::error::{Error, Result, shown};
use crate::workspace::saved;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Review,
    Claude,
    Agents,
    Copilot,
    Bugbot,
    Coderabbit,
    Greptile,
    Gemini,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Limit {
    /// Of the whole file, as it is encoded.
    Bytes(usize),
    /// Of the Markdown: the whole file, or each of CodeRabbit's entries.
    Characters(usize),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bytes(most) => write!(f, "{most} bytes"),
            Self::Characters(most) => write!(f, "{most} characters"),
        }
    }
}

const SCOPED_COPILOT: &str = ".instructions.md";
const SHORT_CODERABBIT: &str = ".coderabbit.yml";

impl Target {
    fn usual_path(self) -> &'static Path {
        Path::new(match self {
            Self::Review => "REVIEW.md",
            Self::Claude => "CLAUDE.md",
            Self::Agents => "AGENTS.md",
            Self::Copilot => ".github/copilot-instructions.md",
            Self::Bugbot => ".cursor/BUGBOT.md",
            Self::Coderabbit => ".coderabbit.yaml",
            Self::Greptile => ".greptile/rules.md",
            Self::Gemini => ".gemini/styleguide.md",
        })
    }

    /// The target that reads a file of this name, in any letter case.
    pub fn from_path(path: &Path) -> Option<Self> {
        let folder = || std::path::absolute(path).ok()?.parent().map(name_of);
        match &*name_of(path).to_lowercase() {
            SHORT_CODERABBIT => Some(Self::Coderabbit),
            name if name.ends_with(SCOPED_COPILOT) => Some(Self::Copilot),
            "rules.md" if folder()?.eq_ignore_ascii_case(".greptile") => Some(Self::Greptile),
            "rules.md" => None,
            name => {
                let mut all = <Self as clap::ValueEnum>::value_variants().iter().copied();
                all.find(|target| name_of(target.usual_path()).eq_ignore_ascii_case(name))
            }
        }
    }

    /// The target's file in a repository.
    pub fn path_in(self, repository: &Path) -> Result<PathBuf> {
        let usual = repository.join(self.usual_path());
        let short = repository.join(SHORT_CODERABBIT);
        let path = if self == Self::Coderabbit && !usual.exists() && short.exists() {
            short
        } else {
            usual
        };
        check_is_within(&path, repository)?;
        Ok(path)
    }

    /// The folder in which `path` is the target's usual one.
    pub(super) fn repository_of(self, path: &Path) -> Option<&Path> {
        let usual = self.usual_path();
        if !path.ends_with(usual) {
            return None;
        }
        path.ancestors().nth(usual.components().count())
    }

    pub(super) fn limit(self) -> Option<Limit> {
        match self {
            Self::Review => Some(Limit::Bytes(149_999)),
            Self::Agents => Some(Limit::Bytes(32 * 1024)),
            Self::Bugbot => Some(Limit::Characters(30_000)),
            Self::Coderabbit => Some(Limit::Characters(20_000)),
            Self::Claude | Self::Copilot | Self::Greptile | Self::Gemini => None,
        }
    }

    /// What may keep the tool from heeding this file, though it is within the limit.
    pub(super) fn warnings(self, path: &Path, text: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        let name = name_of(path);
        let usual = name_of(self.usual_path());
        let lines = text.lines().count();
        if name != usual && name.eq_ignore_ascii_case(&usual) {
            warnings.push(format!(
                "the tool looks for `{usual}`, and letter case may matter to it"
            ));
        }
        match self {
            Self::Claude if lines >= 200 => {
                warnings.push(format!("{lines} lines; Claude Code advises under 200"))
            }
            Self::Copilot if lines > 1000 => {
                warnings.push(format!("{lines} lines; Copilot advises at most 1000"))
            }
            Self::Agents if path.with_file_name("AGENTS.override.md").exists() => {
                warnings.push("Codex reads the AGENTS.override.md beside it instead".to_owned());
            }
            Self::Coderabbit if coderabbit::replaces_other_settings(text) => warnings.push(
                "it has no settings, yet switches off those of CodeRabbit's dashboard; add `inheritance: true` to keep them"
                    .to_owned(),
            ),
            _ => {}
        }
        warnings
    }
}

/// A link in a repository was made by its authors and not by the user, so it may lead only to another of its files.
pub fn check_is_within(path: &Path, repository: &Path) -> Result<()> {
    let real = saved::real_path(path)?;
    if is_in_work_tree(&real, repository) {
        return Ok(());
    }
    let problem = format!(
        "a link leads to {}, which is not among the folder's own files",
        shown(&real)
    );
    Err(Error::in_file(path, problem)
        .hint("to write there all the same, name the file and leave out `--for`"))
}

/// Whether `path`, of which the end may not exist yet, lies in `folder` and not in a `.git` there.
fn is_in_work_tree(path: &Path, folder: &Path) -> bool {
    let real = path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.join(rest))
    });
    let (Some(real), Ok(folder)) = (real, folder.canonicalize()) else {
        return false;
    };
    let is_plain = |part: Component| match part {
        Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
        _ => false,
    };
    real.strip_prefix(folder)
        .is_ok_and(|inside| inside.components().all(is_plain))
}

/// What a new file starts with. Copilot applies a scoped file only to the paths that it names.
pub fn front_matter(path: &Path) -> &'static str {
    if name_of(path).to_lowercase().ends_with(SCOPED_COPILOT) {
        "---\napplyTo: \"**\"\n---\n"
    } else {
        ""
    }
}

pub fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}
