//! The paths that a rule applies to, as globs that a tool can be given.

use std::collections::BTreeSet;

use crate::envelope::hash_text;
use crate::model::rules::Rule;

/// The glob of rules that have no scope.
pub const EVERY_PATH: &str = "**";
pub const KEY_LENGTH: usize = 6;
const LONGEST_PATTERN: usize = 200;

#[derive(Clone, PartialEq, Eq)]
pub struct Scope {
    globs: BTreeSet<String>,
}

impl Scope {
    /// `None` if the rule applies everywhere, or if one of its patterns is not plain enough to hand to a tool.
    pub fn for_rule(rule: &Rule) -> Option<Self> {
        let mut globs = BTreeSet::new();
        for pattern in &rule.distilled.paths {
            globs.extend(globs_for(pattern)?);
        }
        (!globs.is_empty()).then_some(Self { globs })
    }

    /// All its globs as one.
    pub fn glob(&self) -> String {
        match self.globs.len() {
            1 => self.joined(","),
            _ => format!("{{{}}}", self.joined(",")),
        }
    }

    /// What tells its file or entry from the others, even after the user has changed the glob there.
    pub fn key(&self) -> String {
        key_of(&self.glob())
    }

    pub fn in_markdown(&self) -> String {
        format!("`{}`", self.joined("`, `"))
    }

    pub fn joined(&self, separator: &str) -> String {
        Vec::from_iter(self.globs.iter().map(String::as_str)).join(separator)
    }
}

pub fn key_of(glob: &str) -> String {
    hash_text(glob)[..KEY_LENGTH].to_owned()
}

/// A model wrote the pattern. It is taken only if it has no sign that means something to YAML or Markdown, and none on
/// which the tools differ. A glob that matched nothing would silence its rule, so a loose pattern is read widely.
fn globs_for(pattern: &str) -> Option<Vec<String>> {
    let pattern = pattern
        .trim()
        .trim_start_matches("./")
        .trim_start_matches('/');
    let is_plain = pattern.len() <= LONGEST_PATTERN
        && pattern
            .chars()
            .all(|c| c.is_alphanumeric() || "/*?._-".contains(c))
        && !["..", "--", "//"]
            .iter()
            .any(|signs| pattern.contains(signs));
    let names_something = pattern.contains(char::is_alphanumeric);
    if !is_plain || !names_something {
        return None;
    }
    let name = pattern.rsplit('/').next()?;
    let has_wildcard = name.contains(['*', '?']);
    let has_extension = name.trim_start_matches('.').contains('.');
    Some(if name.is_empty() {
        vec![format!("{pattern}**")]
    } else if has_wildcard && name == pattern {
        vec![format!("**/{}", pattern.replace("**", "*"))]
    } else if has_wildcard || has_extension {
        vec![pattern.to_owned()]
    } else {
        // It may be a file or a folder.
        vec![pattern.to_owned(), format!("{pattern}/**")]
    })
}

/// Whether the text is the front matter that we wrote for the scope with this key, however it is quoted now.
pub fn is_our_front_matter(text: &str, key: &str) -> bool {
    let globs = text
        .split(|c: char| c.is_whitespace() || ",\"'".contains(c))
        .filter(|word| !matches!(*word, "" | "-" | "---" | "applyTo:" | "paths:"))
        .map(str::to_owned)
        .collect();
    Scope { globs }.key() == key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_pattern_is_read_widely_and_an_odd_one_is_not_taken() {
        for (pattern, globs) in [
            ("src/**/*.ts", "src/**/*.ts"),
            ("./docs/", "docs/**"),
            ("/CHANGELOG.md", "CHANGELOG.md"),
            ("*.py", "**/*.py"),
            ("hooks/commit-msg", "hooks/commit-msg hooks/commit-msg/**"),
            (".github", ".github .github/**"),
        ] {
            assert_eq!(globs_for(pattern).unwrap().join(" "), globs);
        }
        for pattern in [
            "", "**/*", "../a", "!a", "*.{c,h}", "a b", "a\"", "a\nb", "a---",
        ] {
            assert_eq!(globs_for(pattern), None, "{pattern}");
        }
    }
}
